// A model's answer as safe elements: code, emphasis and references to the project's files.

import { element, link } from "./dom.js";
import { place } from "./format.js";
import { linkTo } from "./route.js";
import { hasFile } from "./state.js";

const FENCE = /^ *```.*\n([^]*?)(?:\n *``` *$|$(?![^]))/m;
const INLINE = /`([^`\n]+)`|\*\*([^*\n]+)\*\*|[\p{L}\p{N}_./@-]*[\p{L}\p{N}_](?::\d+(?:-\d+)?)?/gu;

/** @param {string} path @param {number | null} [line] */
export const fileLink = (path, line, text = place(path, line)) =>
  link(text, linkTo("files", { path, line }), "path");

/** @param {string} text */
export function prose(text) {
  return text.split(FENCE).flatMap(
    /** @returns {HTMLElement[]} */ (part, index) => {
      if (index % 2) return [Object.assign(element("pre", "code", part), { tabIndex: 0 })];
      const paragraphs = part.split(/\n\s*\n/).filter((paragraph) => paragraph.trim());
      return paragraphs.map((paragraph) => element("p", "", ...inline(paragraph.trim())));
    },
  );
}

/** @param {string} text @returns {(Node | string)[]} */
export function inline(text) {
  const nodes = [];
  let from = 0;
  for (const { 0: whole, 1: code, 2: bold, index } of text.matchAll(INLINE)) {
    const node =
      reference(code ?? whole) ??
      (code && element("code", "", code)) ??
      (bold && element("strong", "", ...inline(bold)));
    if (!node) continue;
    nodes.push(text.slice(from, index), node);
    from = index + whole.length;
  }
  return [...nodes, text.slice(from)];
}

/** @param {string} text */
function reference(text) {
  const [, path, line] = /^(?:\.\/)?(.*?)(?::(\d+)(?:-\d+)?)?$/.exec(text) ?? [];
  return hasFile(path) ? fileLink(path, Number(line), text) : null;
}
