import { allRuns } from "../diary.js";
import { WEEKLY_GOAL_KM, distance, pace } from "../figures.js";

class RunOverview extends HTMLElement {
  connectedCallback() {
    document.addEventListener("diary", () => this.update());
    this.update();
  }

  update() {
    const runs = allRuns();
    this.textContent = `${distance(runs)} of ${WEEKLY_GOAL_KM} km, at ${pace(runs).toFixed(1)} min/km`;
  }
}

customElements.define("run-overview", RunOverview);
