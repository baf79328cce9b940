import { record } from "../diary.js";

class RunEntry extends HTMLElement {
  connectedCallback() {
    this.innerHTML = `
      <input class="km" type="number" placeholder="Kilometres">
      <input class="minutes" type="number" placeholder="Minutes">
      <button class="primary">Log run</button>
      <span class="warning"></span>`;
    this.querySelector("button").onclick = () => this.handleClick();
  }

  handleClick() {
    const km = Number(this.querySelector(".km").value);
    const minutes = Number(this.querySelector(".minutes").value);
    if (!minutes) {
      this.querySelector(".warning").textContent = "How long did it take?";
      return;
    }
    record(km, minutes);
  }
}

customElements.define("run-entry", RunEntry);
