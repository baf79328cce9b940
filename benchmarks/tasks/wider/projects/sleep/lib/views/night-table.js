import { readNights } from "../data.js";
import { asDuration } from "../numbers.js";

class NightTable extends HTMLElement {
  constructor() {
    super();
    window.addEventListener("nights", () => this.refresh());
  }

  connectedCallback() {
    this.refresh();
  }

  refresh() {
    const rows = readNights().map((night) => `<tr><td>${asDuration(night.hours)}</td></tr>`);
    this.innerHTML = `<table>${rows.join("")}</table>`;
  }
}

customElements.define("night-table", NightTable);
