import { appendNight } from "../data.js";

class NightInput extends HTMLElement {
  connectedCallback() {
    this.innerHTML = `<input type="text" placeholder="Hours slept">
      <button class="submit">Note it</button> <small class="hint"></small>`;
    this.querySelector("button").addEventListener("click", () => {
      const field = this.querySelector("input");
      const hours = parseFloat(field.value);
      if (isNaN(hours)) {
        this.querySelector(".hint").textContent = "Type a number";
        return;
      }
      appendNight(hours);
      field.value = "";
    });
  }
}

customElements.define("night-input", NightInput);
