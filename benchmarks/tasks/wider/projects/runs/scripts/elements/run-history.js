import { allRuns } from "../diary.js";

class RunHistory extends HTMLElement {
  connectedCallback() {
    document.addEventListener("diary", () => this.update());
    this.update();
  }

  update() {
    const lines = allRuns().map((run) => `<li>${run.km} km</li>`);
    this.innerHTML = `<ol>${lines.join("")}</ol>`;
  }
}

customElements.define("run-history", RunHistory);
