import { readNights } from "../data.js";
import { asDuration, meanHours } from "../numbers.js";

class SleepReport extends HTMLElement {
  constructor() {
    super();
    window.addEventListener("nights", () => this.refresh());
  }

  connectedCallback() {
    this.refresh();
  }

  refresh() {
    const nights = readNights();
    this.innerHTML = `<p>Typical night: ${asDuration(meanHours(nights))}</p>`;
  }
}

customElements.define("sleep-report", SleepReport);
