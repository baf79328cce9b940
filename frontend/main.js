// Puts each panel's markup in its place, then starts the code that looks for it.

const hosts = /** @type {NodeListOf<HTMLElement>} */ (document.querySelectorAll("[data-panel]"));
await Promise.all(
  [...hosts].map(async (host) => {
    const response = await fetch(`panels/${host.id}/${host.id}.html`);
    const markup = new DOMParser().parseFromString(await response.text(), "text/html");
    host.append(...markup.body.children);
  }),
);
await import("./shell.js");

export {};
