// A compiled assembly has no text to show, so its types and their members stand in for it.

import { byId, element, link, stamp } from "../../lib/dom.js";
import { linkTo } from "../../lib/route.js";

/** @import * as T from "../../lib/types.js" */

/** @param {string} path */
export const isAssembly = (path) => /\.(dll|exe)$/i.test(path);

/**
 * Shows the type that is or holds the symbol named `wanted`; with none, lists the types.
 * @param {T.CodeSymbol[]} symbols @param {string | null} wanted
 */
export function showOutline(symbols, wanted) {
  const parents = new Set(symbols.map(({ parent }) => parent));
  const symbol = symbols.find(({ fullName }) => fullName === wanted);
  const type = symbol && (parents.has(wanted) || !symbol.parent ? wanted : symbol.parent);
  const members = symbols.filter(({ parent, kind }) =>
    type ? parent === type : !parent && kind !== "module",
  );
  const items = members.map(({ kind, signature, fullName, module }) => {
    const item = stamp("outline-member", { kind });
    const target = linkTo("files", { path: module, symbol: fullName });
    item.signature.append(parents.has(fullName) ? link(fullName, target) : signature || fullName);
    if (fullName === wanted) item.root.ariaCurrent = "true";
    return item.root;
  });
  const host = byId("outline");
  host.replaceChildren(element("h3", "path", type || "Types"), element("ul", "plain", ...items));
  host.querySelector("[aria-current]")?.scrollIntoView({ block: "center" });
}
