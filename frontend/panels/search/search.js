// Symbol search. A question becomes keyword paths once; the paths and filters then live in the
// address, so Refine, back and forward never ask the model again.

import { byId, element, on, onPress, stamp } from "../../lib/dom.js";
import { count, place } from "../../lib/format.js";
import { go, linkTo } from "../../lib/route.js";
import { here, set, state, whileShown } from "../../lib/state.js";
import { isAssembly } from "../files/outline.js";

/** @import * as T from "../../lib/types.js" */

const MAX_RESULTS = 200;
const question = byId("question", HTMLInputElement);
const exact = byId("exact", HTMLInputElement);
const direct = byId("direct", HTMLInputElement);
const filterBoxes = [...byId("filters").querySelectorAll("input")];

/** @type {Map<string, string>} What the model said of each question. */
const messages = new Map();
/** The address whose words are in the form. Coming back to it keeps what was typed since. */
let filledFrom = "";

const filters = () =>
  Object.fromEntries(filterBoxes.map(({ name, value }) => [name, value.trim()]));

/** @param {string} title @param {[string, string][]} facts @param {T.Call | null} [call] */
function log(title, facts, call = null) {
  const record = { title, facts: facts.filter(([, text]) => text), call, time: Date.now() / 1000 };
  set({ searchLog: [...state.searchLog, record] });
}

/**
 * @param {string} verb @param {string} asked @param {string[]} paths @param {T.Filters} narrowing
 * @param {T.Call | null} [call]
 */
function search(verb, asked, paths, narrowing, call) {
  const params = new URLSearchParams({ question: asked, ...narrowing });
  for (const mode of [exact, direct]) if (mode.checked) params.set(mode.id, "true");
  for (const path of paths) params.append("q", path);
  /** @type {[string, string][]} */
  const used = filterBoxes.map((box) => [box.labels?.[0].textContent ?? "", narrowing[box.name]]);
  const mode = exact.checked ? "exact" : "fuzzy";
  log(
    `${verb}: ${asked}`,
    [["Keyword paths", paths.join("\n")], ["Matching", mode], ...used],
    call,
  );
  go("search", params);
}

/** @param {T.CodeSymbol} symbol */
function symbolView({ kind, name, fullName, module: path, signature, line, column }) {
  const compiled = isAssembly(path);
  const where = place(path, compiled ? null : line);
  const view = stamp("symbol", { kind, name: fullName, place: where, signature });
  const target = compiled ? { path, symbol: fullName } : { path, line: line || 1, column, name };
  view.link.setAttribute("href", linkTo("files", target));
  on(view.link, "click", () => log(`Jump: ${fullName}`, [["Opened", where]]));
  return view.root;
}

/** @param {string} title @param {string} text */
function showNote(title, text) {
  byId("search-empty").hidden = !title;
  byId("search-empty-title").textContent = title;
  byId("search-empty-text").textContent = text;
}

/** @param {URLSearchParams} params */
function fillForm(params) {
  for (const box of [question, ...filterBoxes]) box.value = params.get(box.name) ?? "";
  for (const mode of [exact, direct]) mode.checked = params.has(mode.id);
}

whileShown("search", ["revision"], async (stale) => {
  const { params, hash } = state.route;
  if (filledFrom !== hash) fillForm(params);
  filledFrom = hash;
  const paths = params.getAll("q");
  const asked = params.get("question");
  byId("refine", HTMLButtonElement).disabled = paths.length === 0;
  byId("search-summary").hidden = !asked;
  byId("search-message").textContent = messages.get(asked ?? "") ?? "";
  byId("keyword-paths").replaceChildren(...paths.map((path) => element("li", "chip", path)));

  const query = new URLSearchParams(
    [...params].filter(([key]) => key !== "question" && key !== "direct"),
  );
  query.set("limit", String(MAX_RESULTS));
  const symbols = paths.length ? await here().search(query) : [];
  if (stale()) return;
  byId("symbols").replaceChildren(...symbols.map(symbolView));
  const best = symbols.length === MAX_RESULTS ? "The best " : "";
  byId("search-count").textContent = best + count(symbols.length, "result");
  if (symbols.length) showNote("", "");
  else if (asked)
    showNote("No symbol matches", "Try fewer words, switch Exact off, or clear a filter.");
  else
    showNote(
      "Find a symbol",
      "Ask in plain words, and the model picks the keywords. With Direct, your own words are used.",
    );
});

onPress(byId("search-form"), async () => {
  const { project } = state;
  const asked = question.value.trim();
  const found = await here().keywords({
    question: asked,
    filters: filters(),
    model: state.model || undefined,
    exact: exact.checked,
    direct: direct.checked,
  });
  messages.set(asked, found.message);
  if (project === state.project) search("Search", asked, found.paths, found.filters, found.call);
});

on(byId("refine"), "click", () => {
  const { params } = state.route;
  search("Refine", params.get("question") ?? "", params.getAll("q"), filters());
});

/** Completes the last entry of a comma-separated list. @param {HTMLInputElement} box */
async function suggest(box) {
  const typed = box.value;
  const [, earlier, last] = /^(.*,\s*|)(.*)$/.exec(typed) ?? [];
  const names = await here().suggestions(box.dataset.suggest ?? "", last.trim());
  if (box.value !== typed || document.activeElement !== box) return;
  byId("suggestions").replaceChildren(...names.map((name) => new Option("", earlier + name)));
}

for (const box of filterBoxes) {
  on(box, "input", () => suggest(box));
  on(box, "focus", () => suggest(box));
  on(box, "keydown", (event) => {
    if (event.key !== "Enter" || question.value.trim() !== state.route.params.get("question"))
      return;
    event.preventDefault();
    byId("refine").click();
  });
}
