// A model's text as it arrives. Only its last lines are on the page, so that the cost of a token
// stays the same however long the reply grows; all of it is kept for the fold.

import { element, onFirstOpen, stamp } from "../../lib/dom.js";
import { count } from "../../lib/format.js";
import { highlight, nodesOf } from "../../lib/highlight.js";

const TAIL_CHARACTERS = 2000;
const TAIL_LINES = 12;
const REDRAW_MS = 80;

export class Stream {
  root = element("pre", "code stream");
  #text = "";
  #tail = "";
  #drawing = 0;

  /** @param {string} piece */
  append(piece) {
    if (!piece) return;
    this.#text += piece;
    this.#tail = (this.#tail + piece).slice(-TAIL_CHARACTERS);
    this.#drawing ||= setTimeout(() => {
      this.#drawing = 0;
      this.root.textContent = this.#tail.trim().split("\n").slice(-TAIL_LINES).join("\n");
    }, REDRAW_MS);
  }

  /**
   * Empties the stream into a closed fold, or into nothing if it holds no words.
   * @param {string} title @param {string} [path] The file whose language colours it.
   */
  fold(title, path = "") {
    const text = this.#text.trim();
    this.#text = this.#tail = this.root.textContent = "";
    if (!/[^\s`]/.test(text)) return [];
    const code = (path && /^(`{3,}).*\n([^]*)\n\1$/m.exec(text)?.[2]) || text;
    const fold = stamp("fold", { summary: `${title}, ${count(code.split("\n").length, "line")}` });
    onFirstOpen(fold.root, async () => {
      const lines = await highlight(code, path);
      const block = element("pre", "code", lines ? "" : code);
      for (const line of lines ?? []) block.append(...nodesOf(line), "\n");
      block.tabIndex = 0;
      fold.body.append(block);
    });
    return [fold.root];
  }
}
