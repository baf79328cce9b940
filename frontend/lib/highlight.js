import { element } from "./dom.js";

/** @typedef {{text: string, className: string}[]} Line */

// The library takes some milliseconds for each thousand characters, and blocks the page meanwhile.
const MAX_CHARACTERS = 150_000;
/** @type {Record<string, string>} */
const ENTITIES = { "&amp;": "&", "&lt;": "<", "&gt;": ">", "&quot;": '"', "&#x27;": "'" };
const LIBRARY = "../vendor/highlight.js/highlight.min.js";

/**
 * The coloured pieces of each line, or null if the file's kind is unknown or it is too long.
 * @param {string} text @param {string} path @returns {Promise<Line[] | null>}
 */
export async function highlight(text, path) {
  if (text.length > MAX_CHARACTERS) return null;
  const { default: hljs } = await import(LIBRARY);
  const language = path.split(/[./]/).at(-1);
  return hljs.getLanguage(language) ? linesOf(hljs.highlight(text, { language }).value) : null;
}

/** Reads the library's spans as data, so that they never become markup. @param {string} markup */
function linesOf(markup) {
  /** @type {Line[]} */
  const lines = [[]];
  const scopes = [""];
  for (const [piece, scope] of markup.matchAll(/<span class="([^"]*)">|<\/span>|\n|[^<\n]+/g)) {
    if (scope !== undefined) scopes.push(scope);
    else if (piece === "</span>") scopes.pop();
    else if (piece === "\n") lines.push([]);
    else {
      const text = piece.replace(/&[#\w]+;/g, (entity) => ENTITIES[entity]);
      lines[lines.length - 1].push({ text, className: scopes[scopes.length - 1] });
    }
  }
  return lines;
}

/** @param {Line} line */
export const nodesOf = (line) =>
  line.map(({ text, className }) => (className ? element("span", className, text) : text));
