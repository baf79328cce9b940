// The project's own page, on its own origin. Whatever it posts is untrusted, and is read as text.

import { byId, on, stamp } from "../../lib/dom.js";
import { go } from "../../lib/route.js";
import { set, state, watch } from "../../lib/state.js";

const MAX_ERRORS = 3;
const MAX_PAGES = 200;
const pagePicker = byId("preview-page", HTMLSelectElement);
const pointButton = byId("preview-point");
const host = byId("preview-host");

const frame = () => host.querySelector("iframe");
const origin = () => state.project && new URL(state.project.previewUrl).origin;
const isPicking = () => pointButton.ariaPressed === "true";

/** The project's pages, those nearest its root first. */
function pages() {
  const rank = (/** @type {string} */ path) =>
    path.split("/").length * 2 - Number(/(^|\/)index\.html$/.test(path));
  return state.files
    .map(({ path }) => path)
    .filter((path) => /\.html?$/i.test(path) && !/(^|\/)\./.test(path))
    .sort((a, b) => rank(a) - rank(b))
    .slice(0, MAX_PAGES);
}

/** @returns {[title: string, text: string] | null} */
function obstacle() {
  if (!state.files.length) {
    return [
      "Your app will appear here",
      "Describe it in the chat. The preview reloads after each change.",
    ];
  }
  if (!pagePicker.value) {
    return [
      "No page to show",
      "The preview opens projects that have an HTML page and no build step.",
    ];
  }
  if (location.protocol === "https:" && origin()?.startsWith("http:")) {
    return ["The preview needs an address", "Behind HTTPS, start the service with --preview-url."];
  }
  return null;
}

/** @param {string} wanted The page to stay on, if it still exists. */
function load(wanted) {
  const paths = pages();
  pagePicker.replaceChildren(
    ...paths.map((path) => new Option(path, path, false, path === wanted)),
  );
  const [title, text] = obstacle() ?? ["", ""];
  byId("preview-empty-title").textContent = title;
  byId("preview-empty-text").textContent = text;
  byId("preview-empty").hidden = !title;
  byId("preview-tools").hidden = host.hidden = Boolean(title);
  host.replaceChildren();
  setPicking(false);
  set({ previewErrors: [] });
  if (title || !state.project) return;

  const url = new URL(state.project.previewUrl);
  const page = pagePicker.value.replace(/(^|\/)index\.html$/, "$1");
  url.pathname = page.split("/").map(encodeURIComponent).join("/");
  byId("preview-open", HTMLAnchorElement).href = url.href;
  // A new frame each time: navigating the old one would add to the browser's history.
  const fresh = stamp("preview-frame").root;
  fresh.setAttribute("src", url.href);
  on(fresh, "load", () => setPicking(false));
  host.append(fresh);
}

/** Also the greeting, after which the page sends what it has held back. @param {boolean} picking */
function setPicking(picking) {
  pointButton.ariaPressed = String(picking);
  byId("preview-hint").hidden = !picking;
  frame()?.contentWindow?.postMessage({ picking }, origin() ?? "/");
}

/** @param {unknown} value @param {number} limit */
const plain = (value, limit) =>
  typeof value === "string" ? value.replace(/\s+/g, " ").slice(0, limit) : "";

on(window, "message", ({ source, origin: sender, data }) => {
  if (source !== frame()?.contentWindow || sender !== origin()) return;
  const path = plain(data?.path, 300);
  if (data?.type === "error") {
    const text = plain(data.text, 400);
    const errors = state.previewErrors;
    if (errors.length >= MAX_ERRORS || errors.some((error) => error.text === text)) return;
    const line = Number.isInteger(data.line) ? data.line : null;
    set({ previewErrors: [...errors, { text, path, line }] });
  } else if (data?.type === "located") {
    if (pages().includes(path)) pagePicker.value = path;
  } else if (data?.type === "picked" && isPicking()) {
    setPicking(false);
    if (byId("chat").hidden) go("chat");
    set({ pointed: { path, selector: plain(data.selector, 100), text: plain(data.text, 60) } });
  } else if (data?.type === "cancelled" && isPicking()) {
    setPicking(false);
    pointButton.focus();
  }
});

watch(["project"], () => load(""));
watch(["revision"], () => load(pagePicker.value));
watch(["files"], () => frame() || load(""));
on(pagePicker, "change", () => load(pagePicker.value));
on(byId("preview-reload"), "click", () => load(pagePicker.value));
on(pointButton, "click", () => {
  setPicking(!isPicking());
  if (isPicking()) frame()?.focus();
});
on(byId("preview-narrow"), "click", () => {
  byId("preview-narrow").ariaPressed = String(host.classList.toggle("phone"));
});
