import { saveWalk } from "../walks.js";

class WalkForm extends HTMLElement {
  connectedCallback() {
    this.innerHTML = `
      <form>
        <input placeholder="Steps">
        <button type="submit">Enter</button>
        <output class="message"></output>
      </form>`;
    this.addEventListener("submit", (event) => this.onSubmit(event));
  }

  onSubmit(event) {
    event.preventDefault();
    const box = this.querySelector("input");
    const steps = Number(box.value);
    if (box.value === "" || Number.isNaN(steps)) {
      this.querySelector(".message").textContent = "That is no number";
      return;
    }
    saveWalk(steps);
    box.value = "";
  }
}

customElements.define("walk-form", WalkForm);
