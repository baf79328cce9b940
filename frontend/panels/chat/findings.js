// What the checks said about a change.

import { element, stamp } from "../../lib/dom.js";
import { fileLink, inline } from "../../lib/prose.js";

/** @import * as T from "../../lib/types.js" */

/** @param {T.Finding[]} findings */
export function findingsView(findings) {
  const items = findings.map(({ path, line, message, severity }) => {
    const item = stamp("finding", { severity });
    item.severity.classList.add(severity === "error" ? "bad" : "warn");
    item.text.append(...(path ? [fileLink(path, line), " "] : []), ...inline(message));
    return item.root;
  });
  return items.length ? [element("ul", "plain findings", ...items)] : [];
}

/** @param {T.Check[]} checks */
export function checksView(checks) {
  const tally = ["passed", "failed", "skipped"].flatMap((status) => {
    const total = checks.filter((check) => check.status === status).length;
    return total ? [`${total} ${status}`] : [];
  });
  const items = checks.map(({ name, status, reason }) =>
    element("li", "", element("strong", "", name), ` ${status}${reason ? `: ${reason}` : ""}`),
  );
  const fold = stamp("fold", { summary: tally.join(", ") });
  fold.body.append(element("ul", "plain", ...items));
  return items.length ? [fold.root] : [];
}
