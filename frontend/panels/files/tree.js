// The file tree. Only the rows in view exist, so its cost does not grow with the project.

import { byId, element, on } from "../../lib/dom.js";
import { go } from "../../lib/route.js";
import { state, whileShown } from "../../lib/state.js";

/** @typedef {{path: string, label: string, level: number, folder: boolean}} Row */

const ROW_HEIGHT = 28;
const SPARE_ROWS = 10;
const OPEN_AT_FIRST_UP_TO = 60;
const tree = byId("tree");
const canvas = byId("tree-rows");
const filter = byId("file-filter", HTMLInputElement);

/** @type {Map<string, boolean>} Folders that were opened or closed, as "project/path". */
const toggled = new Map();
/** @type {Row[]} */
let everything = [];
/** @type {typeof state.files} What `everything` was made from. */
let listed = [];
/** @type {Row[]} */
let rows = [];
let cursor = 0;
let revealed = "";

const keyOf = (/** @type {string} */ path) => `${state.route.project}/${path}`;
const isOpen = (/** @type {string} */ path) =>
  toggled.get(keyOf(path)) ?? state.files.length <= OPEN_AT_FIRST_UP_TO;
const foldersOf = (/** @type {string} */ path) =>
  [...path.matchAll(/\//g)].map(({ index }) => path.slice(0, index));

/** Every folder and file, folders first within each. @param {string[]} paths */
function outline(paths) {
  const folders = new Set(paths.flatMap(foldersOf));
  const entries = [...folders, ...paths].map((path) => {
    const parts = path.split("/");
    const folder = folders.has(path);
    const marked = parts.map((part, at) => (folder || at < parts.length - 1 ? "0" : "1") + part);
    const order = marked.map((part) => `${part.toLowerCase()}\x01${part}`).join("\0");
    return { order, row: { path, label: parts[parts.length - 1], level: parts.length, folder } };
  });
  return entries.sort((a, b) => (a.order < b.order ? -1 : 1)).map(({ row }) => row);
}

function list() {
  const needle = filter.value.trim().toLowerCase();
  let closedAt = Infinity;
  rows = needle
    ? everything
        .filter(({ path, folder }) => !folder && path.toLowerCase().includes(needle))
        .map((row) => ({ ...row, level: 1 }))
    : everything.filter(({ path, level, folder }) => {
        if (level > closedAt) return false;
        closedAt = folder && !isOpen(path) ? level : Infinity;
        return true;
      });
  cursor = Math.max(0, Math.min(cursor, rows.length - 1));
  canvas.style.height = `${rows.length * ROW_HEIGHT}px`;
  byId("tree-empty").hidden = !(tree.hidden = rows.length === 0);
  byId("tree-empty").textContent = needle ? "No file matches." : "No files yet.";
}

function draw() {
  const first = Math.max(0, Math.floor(tree.scrollTop / ROW_HEIGHT) - SPARE_ROWS);
  const length = Math.ceil(innerHeight / ROW_HEIGHT) + 2 * SPARE_ROWS;
  const indexes = new Set([...Array.from({ length }, (_, offset) => first + offset), cursor]);
  canvas.replaceChildren(...[...indexes].filter((index) => rows[index]).map(rowView));
  if (rows.length) tree.setAttribute("aria-activedescendant", `tree-row-${cursor}`);
}

/** @param {number} index */
function rowView(index) {
  const { path, label, level, folder } = rows[index];
  const view = element("div", "clip", label);
  if (filter.value.trim()) view.append(element("span", "muted", path.slice(0, -label.length)));
  Object.assign(view, { id: `tree-row-${index}`, role: "treeitem", title: path, ariaLevel: level });
  if (folder) view.ariaExpanded = String(isOpen(path));
  view.ariaSelected = String(path === state.route.params.get("path"));
  view.classList.toggle("cursor", index === cursor);
  view.classList.toggle("unsaved", state.drafts.has(keyOf(path)));
  view.style.top = `${index * ROW_HEIGHT}px`;
  view.style.setProperty("--level", String(level));
  on(view, "click", () => activate(index));
  return view;
}

/** @param {number} index */
function activate(index) {
  const { path, folder } = rows[index];
  if (folder) {
    toggled.set(keyOf(path), !isOpen(path));
    list();
  } else {
    go("files", { path });
  }
  moveTo(index);
}

/** @param {number} index */
function moveTo(index) {
  cursor = Math.max(0, Math.min(index, rows.length - 1));
  const top = cursor * ROW_HEIGHT;
  tree.scrollTop = Math.min(
    top,
    Math.max(tree.scrollTop, top + 2 * ROW_HEIGHT - tree.clientHeight),
  );
  draw();
}

on(tree, "keydown", (event) => {
  const { path, folder, level } = rows[cursor];
  const page = Math.floor(tree.clientHeight / ROW_HEIGHT);
  const parent = () => rows.findLastIndex((row, index) => index < cursor && row.level < level);
  /** @type {Record<string, () => void>} */
  const keys = {
    ArrowDown: () => moveTo(cursor + 1),
    ArrowUp: () => moveTo(cursor - 1),
    PageDown: () => moveTo(cursor + page),
    PageUp: () => moveTo(cursor - page),
    Home: () => moveTo(0),
    End: () => moveTo(rows.length),
    ArrowRight: () => folder && (isOpen(path) ? moveTo(cursor + 1) : activate(cursor)),
    ArrowLeft: () => (folder && isOpen(path) ? activate(cursor) : level > 1 && moveTo(parent())),
    Enter: () => activate(cursor),
  };
  if (event.altKey || event.metaKey || !keys[event.key]) return;
  event.preventDefault();
  keys[event.key]();
});
on(tree, "scroll", draw);
on(window, "resize", draw);
on(filter, "input", () => {
  list();
  moveTo(0);
});
on(filter, "keydown", ({ key }) => key === "Enter" && rows.length && activate(cursor));

whileShown("files", ["files", "drafts"], () => {
  if (listed !== state.files) everything = outline((listed = state.files).map(({ path }) => path));
  const path = state.route.params.get("path") ?? "";
  const moved = revealed !== keyOf(path);
  revealed = keyOf(path);
  if (moved) for (const folder of foldersOf(path)) toggled.set(keyOf(folder), true);
  list();
  if (moved && path) moveTo(rows.findIndex((row) => row.path === path));
  else draw();
});
