// A plain text box, which brings undo, selection, input methods and screen readers with it. Its
// text is transparent, and the lines in view are drawn beneath it in colour.

import { byId, element, on } from "../../lib/dom.js";
import { highlight, nodesOf } from "../../lib/highlight.js";

/** @import { Line } from "../../lib/highlight.js" */

const LINE_HEIGHT = 20;
// A shorter text is coloured at each key; a longer one when the typing pauses.
const INSTANT_CHARACTERS = 10_000;
const PAUSE_MS = 300;

export const box = byId("editor-text", HTMLTextAreaElement);
const layer = byId("editor-lines");

let path = "";
let lines = [""];
/** @type {{lines: string[], pieces: Line[]}} The text as it was last coloured. */
let coloured = { lines: [], pieces: [] };
let colouring = 0;
let drawing = 0;
let caretLine = 0;
let tabLeaves = false;

/** Showing the same file again keeps its place. @param {string} filePath @param {string} text */
export function showText(filePath, text) {
  if (filePath === path && text === box.value) return draw();
  const [caret, top] = filePath === path ? [box.selectionStart, box.scrollTop] : [0, 0];
  path = filePath;
  box.value = text;
  box.setSelectionRange(caret, caret);
  box.scrollTo(0, top);
  textChanged(0);
}

/** Puts the caret on `name` in a line, at or after `column`. @param {number} line @param {number} column @param {string} name */
export function reveal(line, column, name) {
  const index = Math.max(0, Math.min(line, lines.length) - 1);
  const text = lines[index];
  const found = name ? [text.indexOf(name, column), text.indexOf(name)] : [];
  const offset = found.find((at) => at >= 0) ?? Math.max(0, text.search(/\S/));
  const caret = lines.slice(0, index).reduce((sum, each) => sum + each.length + 1, offset);
  box.setSelectionRange(caret, caret);
  box.focus();
  box.scrollTop = index * LINE_HEIGHT - box.clientHeight / 3;
  caretMoved();
}

/** @param {number} delay */
function textChanged(delay) {
  const text = box.value;
  lines = text.split("\n");
  caretMoved();
  clearTimeout(colouring);
  const colour = async () => {
    const pieces = await highlight(text, path);
    if (text !== box.value) return;
    coloured = pieces ? { lines, pieces } : { lines: [], pieces: [] };
    draw();
  };
  if (text.length < INSTANT_CHARACTERS) colour();
  else colouring = setTimeout(colour, delay);
}

function caretMoved() {
  const before = box.value.slice(0, box.selectionStart).split("\n");
  caretLine = before.length - 1;
  const column = before[caretLine].length + 1;
  byId("editor-caret").textContent = `Line ${before.length}, column ${column}`;
  draw();
}

/** One key raises several events, which share a single drawing. */
function draw() {
  drawing ||= requestAnimationFrame(drawLines);
}

function drawLines() {
  drawing = 0;
  const first = Math.floor(box.scrollTop / LINE_HEIGHT);
  const shown = lines.slice(first, first + Math.ceil(box.clientHeight / LINE_HEIGHT) + 1);
  layer.style.top = `${first * LINE_HEIGHT - box.scrollTop}px`;
  layer.style.setProperty("--scrolled", `${box.scrollLeft}px`);
  layer.replaceChildren(...shown.map((text, offset) => lineView(text, first + offset)));
}

/** @param {string} text @param {number} index */
function lineView(text, index) {
  // Until it is coloured again, a line keeps the colours that it had before or after the edit.
  const moved = index + coloured.lines.length - lines.length;
  const source = [index, moved].find((at) => coloured.lines[at] === text);
  const nodes = source === undefined ? [text] : nodesOf(coloured.pieces[source]);
  const number = element("span", "number", String(index + 1));
  return element(
    "div",
    index === caretLine ? "current" : "",
    number,
    element("span", "text", ...nodes),
  );
}

/** Unlike setting the value, this joins the box's own undo history. @param {string} text */
const type = (text) => document.execCommand("insertText", false, text);

/** @param {boolean} outwards */
function indent(outwards) {
  const unit = /^\t|^ {2}(?: {2})?/m.exec(box.value)?.[0] ?? "  ";
  const { selectionStart, selectionEnd, value } = box;
  if (!outwards && selectionStart === selectionEnd) return void type(unit);
  const start = value.slice(0, selectionStart).lastIndexOf("\n") + 1;
  const end = selectionStart < selectionEnd ? selectionEnd : `${value}\n`.indexOf("\n", start);
  const block = value.slice(start, end);
  const changed = block.replace(
    outwards ? new RegExp(`^${unit}`, "gm") : /^(?=.)/gm,
    outwards ? "" : unit,
  );
  if (changed === block) return;
  box.setSelectionRange(start, end);
  type(changed);
  if (selectionStart < selectionEnd) box.setSelectionRange(start, start + changed.length);
}

on(box, "keydown", (event) => {
  if (event.isComposing || event.key === "Shift") return;
  if (event.key === "Tab" && !tabLeaves) {
    event.preventDefault();
    indent(event.shiftKey);
  } else if (event.key === "Enter") {
    event.preventDefault();
    const line = box.value.slice(0, box.selectionStart).split("\n").at(-1) ?? "";
    type(`\n${/^\s*/.exec(line)?.[0]}`);
  }
  if (event.key !== "Tab") tabLeaves = event.key === "Escape";
});
// Someone who is only tabbing through the page must not change the file.
on(box, "focus", () => (tabLeaves = true));
on(box, "click", () => (tabLeaves = false));
on(box, "input", () => textChanged(PAUSE_MS));
on(box, "scroll", draw);
new ResizeObserver(draw).observe(box);
on(box, "selectionchange", caretMoved);
