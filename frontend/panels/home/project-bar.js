// The open project's name in the masthead, and what can be done to it.

import { ask } from "../../lib/dialogs.js";
import { byId, download, on } from "../../lib/dom.js";
import { go } from "../../lib/route.js";
import { here, state, watch } from "../../lib/state.js";

const picker = byId("project-picker", HTMLSelectElement);

/** Unsaved files follow a renamed project, and go with a deleted one. @param {string} from @param {string} [to] */
function moveDrafts(from, to) {
  for (const [key, draft] of [...state.drafts].filter(([key]) => key.startsWith(`${from}/`))) {
    state.drafts.delete(key);
    if (to) state.drafts.set(to + key.slice(from.length), draft);
  }
}

/** @param {string} id @param {(name: string) => unknown} act */
function onChoose(id, act) {
  on(byId(id), "click", () => {
    byId("project-menu").hidePopover();
    return act(state.route.project);
  });
}

watch(["projects", "project"], () => {
  picker.replaceChildren(...state.projects.map(({ name }) => new Option(name, name)));
  picker.value = state.project?.name ?? "";
  byId("project-rename").hidden = byId("project-delete").hidden = state.fixed;
});

on(picker, "change", () => go("chat", {}, { project: picker.value }));
onChoose("project-export", async (name) => download(await here().export(), `${name}.zip`));
onChoose("project-rename", (name) =>
  ask({
    title: "Rename project",
    field: { label: "Project name", value: name },
    action: "Rename",
    async submit(project) {
      if (project === name) return;
      await here().rename(project);
      moveDrafts(name, project);
      go(state.route.panel, state.route.params, { project, replace: true });
    },
  }),
);
onChoose("project-delete", (name) =>
  ask({
    title: `Delete ${name}?`,
    text: "Its files, versions and chats will be removed from the disk. This cannot be undone.",
    action: "Delete",
    danger: true,
    async submit() {
      await here().delete();
      moveDrafts(name);
      location.replace("#/");
    },
  }),
);
