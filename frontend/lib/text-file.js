// A text box knows only "\n". This remembers what else a file held, and gives it back on saving.

const BOM = "\uFEFF";

export class TextFile {
  /** @param {string} stored The file's text, with its line endings and byte-order mark. @param {string} etag */
  constructor(stored, etag) {
    this.stored = stored;
    this.etag = etag;
    this.saved = stored.replace(/^\uFEFF/, "").replace(/\r\n?/g, "\n");
    /** As the editor has it. */
    this.text = this.saved;
  }

  /** Null if editing would damage the bytes. @param {{bytes: ArrayBuffer, etag: string}} file */
  static decode({ bytes, etag }) {
    try {
      const stored = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true }).decode(bytes);
      return stored.includes("\0") ? null : new TextFile(stored, etag);
    } catch {
      return null;
    }
  }

  get dirty() {
    return this.text !== this.saved;
  }

  /** A line that was there keeps its own ending, and a new one takes the file's most common. */
  encode() {
    const bom = this.stored.startsWith(BOM) ? BOM : "";
    const pieces = this.stored.slice(bom.length).split(/(\r\n?|\n)/);
    /** @type {Map<string, string[]>} The endings of each line's text, last first. */
    const endings = new Map();
    /** @type {Record<string, number>} */
    const uses = { "\n": 0, "\r\n": 0, "\r": 0 };
    for (let index = pieces.length - 2; index > 0; index -= 2) {
      const [line, ending] = [pieces[index - 1], pieces[index]];
      if (!endings.get(line)?.push(ending)) endings.set(line, [ending]);
      uses[ending]++;
    }
    const usual = Object.keys(uses).sort((a, b) => uses[b] - uses[a])[0];
    const lines = this.text.split("\n");
    const last = lines.pop();
    return bom + lines.map((line) => line + (endings.get(line)?.pop() ?? usual)).join("") + last;
  }
}
