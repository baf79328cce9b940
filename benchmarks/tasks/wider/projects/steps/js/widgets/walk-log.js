import { getWalks } from "../walks.js";
import { stepsText } from "../wording.js";

class WalkLog extends HTMLElement {
  connectedCallback() {
    document.addEventListener("walked", () => this.show());
    this.show();
  }

  show() {
    const items = getWalks().map((walk) => `<li>${stepsText(walk.steps)}</li>`);
    this.innerHTML = `<ol>${items.join("")}</ol>`;
  }
}

customElements.define("walk-log", WalkLog);
