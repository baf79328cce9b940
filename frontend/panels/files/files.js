// Opens, saves, makes and deletes files. Unsaved text is kept until it is saved or discarded.

import { failedWith } from "../../lib/api.js";
import { ask } from "../../lib/dialogs.js";
import { byId, download, messageOf, on, onPress, toast } from "../../lib/dom.js";
import { size } from "../../lib/format.js";
import { go, linkTo } from "../../lib/route.js";
import { here, projectChanged, set, state, whileShown } from "../../lib/state.js";
import { TextFile } from "../../lib/text-file.js";
import { box, reveal, showText } from "./editor.js";
import { isAssembly, showOutline } from "./outline.js";
import "./tree.js";

const MAX_EDITED_BYTES = 2_000_000;
const saveButton = byId("file-save", HTMLButtonElement);

/** @type {{key: string, path: string, file: TextFile} | null} What the editor holds. */
let open = null;
/** @type {object | null} The route whose line the caret was last put on. */
let arrivedAt = null;

const wantedPath = () => state.route.params.get("path") ?? "";

/** @param {"editor" | "outline" | "file-empty"} view */
function showView(view) {
  for (const id of ["editor", "outline", "file-empty"]) byId(id).hidden = id !== view;
  byId("editor-status").hidden = saveButton.hidden = view !== "editor";
  byId("file-title").textContent = wantedPath();
  if (view !== "editor") open = null;
  showDirty();
}

/** @param {string} title @param {string} text */
function showNote(title, text, downloadable = false) {
  byId("file-empty-title").textContent = title;
  byId("file-empty-text").textContent = text;
  byId("file-download").hidden = !downloadable;
  showView("file-empty");
}

function showDirty() {
  const dirty = open?.file.dirty ?? false;
  byId("file-state").textContent = dirty ? "unsaved" : "";
  saveButton.disabled = byId("file-revert", HTMLButtonElement).disabled = !dirty;
  if (!dirty) byId("file-conflict").hidden = true;
}

/** @param {string} key @param {TextFile} file */
function keepDraft(key, file) {
  const known = state.drafts.has(key);
  if (file.dirty) state.drafts.set(key, file);
  else state.drafts.delete(key);
  if (known !== file.dirty) set({ drafts: state.drafts });
  showDirty();
}

/** Null if there is no such file. @param {string} path */
const read = (path) =>
  here()
    .read(path)
    .catch((error) => (failedWith(error, 404) ? null : Promise.reject(error)));

/** @param {string} path @param {() => boolean} stale */
async function openFile(path, stale) {
  const key = `${state.route.project}/${path}`;
  const bytes = state.files.find((file) => file.path === path)?.size ?? 0;
  if (bytes > MAX_EDITED_BYTES && !state.drafts.has(key)) {
    return showNote("Too large to edit here", `This file holds ${size(bytes)}.`, true);
  }
  const stored = await read(path);
  if (stale()) return;
  const file = state.drafts.get(key) ?? (stored && TextFile.decode(stored));
  if (!file && !stored)
    return showNote("No such file", "It was deleted, or has not been written yet.");
  if (!file)
    return showNote("Not editable here", "This file is binary, or is not UTF-8 text.", true);
  open = { key, path, file };
  showView("editor");
  showText(key, file.text);
  byId("file-conflict").hidden = file.etag === stored?.etag;

  const { params } = state.route;
  if (arrivedAt !== state.route && params.has("line")) {
    reveal(Number(params.get("line")) || 1, Number(params.get("column")), params.get("name") ?? "");
  }
  arrivedAt = state.route;
}

/** @param {NonNullable<typeof open>} target @param {string | null} etag */
async function write({ key, path, file }, etag) {
  const stored = file.encode();
  const saved = new TextFile(stored, await here().write(path, stored, etag));
  Object.assign(file, saved, { text: file.text }); // Typing may have gone on meanwhile.
  keepDraft(key, file);
  toast(`Saved ${path}`);
  await projectChanged();
}

async function save() {
  const target = open;
  if (!target?.file.dirty) return;
  try {
    await write(target, target.file.etag);
  } catch (error) {
    if (!failedWith(error, 412)) throw error;
    byId("file-conflict").hidden = false;
    await ask({
      title: "This file changed on disk",
      text: `${target.path} was changed after you began editing it. Saving now replaces that change with your text.`,
      action: "Save anyway",
      danger: true,
      submit: async () => write(target, (await read(target.path))?.etag ?? null),
    });
  }
}

whileShown("files", ["files"], async (stale) => {
  const path = wantedPath();
  byId("files-split").classList.toggle("chosen", Boolean(path));
  byId("file-tools").hidden = !path;
  byId("file-back", HTMLAnchorElement).href = linkTo("files");
  if (!path)
    return showNote("Pick a file", "Edit it here. Each save is a version that you can undo.");
  try {
    const symbols = isAssembly(path) ? await here().symbols(path) : [];
    if (!symbols.length) return await openFile(path, stale);
    if (stale()) return;
    showView("outline");
    showOutline(symbols, state.route.params.get("symbol"));
  } catch (error) {
    // With the service away, the file that is being edited stays where it is.
    if (open?.key === `${state.route.project}/${path}`) throw error;
    if (!stale()) showNote("This file could not be opened", messageOf(error));
  }
});

on(box, "input", () => {
  if (!open) return;
  open.file.text = box.value;
  keepDraft(open.key, open.file);
});
onPress(saveButton, save);
on(byId("files"), "keydown", (event) => {
  if (event.key !== "s" || !(event.ctrlKey || event.metaKey)) return;
  event.preventDefault();
  saveButton.click();
});
on(window, "beforeunload", (event) => state.drafts.size && event.preventDefault());

onPress(byId("file-download"), async () => {
  const path = wantedPath();
  download(new Blob([(await here().read(path)).bytes]), path.split("/").at(-1) ?? path);
});
on(byId("file-revert"), "click", () =>
  ask({
    title: "Discard your unsaved text?",
    text: "The editor will show the file as it is on disk.",
    action: "Discard",
    danger: true,
    submit() {
      state.drafts.delete(open?.key ?? "");
      go("files", { path: wantedPath() });
    },
  }),
);
on(byId("file-delete"), "click", () =>
  ask({
    title: `Delete ${wantedPath()}?`,
    text: "Undo brings it back, unless it is a secret or an ignored file.",
    action: "Delete",
    danger: true,
    async submit() {
      await here().remove(wantedPath());
      state.drafts.delete(open?.key ?? "");
      go("files");
      await projectChanged();
    },
  }),
);
on(byId("file-new"), "click", () =>
  ask({
    title: "New file",
    field: { label: "Path", value: wantedPath().replace(/[^/]*$/, "") },
    action: "Create",
    async submit(path) {
      if (await read(path)) throw new Error(`${path} already exists. Choose another name.`);
      await here().write(path, "", null);
      await projectChanged();
      go("files", { path, line: 1 });
    },
  }),
);
