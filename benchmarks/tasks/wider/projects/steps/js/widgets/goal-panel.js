import { stepsPerWalk } from "../measures.js";
import { getWalks } from "../walks.js";
import { stepsText } from "../wording.js";

class GoalPanel extends HTMLElement {
  connectedCallback() {
    document.addEventListener("walked", () => this.show());
    this.show();
  }

  show() {
    const walks = getWalks();
    this.innerHTML = `<strong>Usual walk: ${stepsText(stepsPerWalk(walks))}</strong>`;
  }
}

customElements.define("goal-panel", GoalPanel);
