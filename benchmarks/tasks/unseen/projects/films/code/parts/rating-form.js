import { rateFilm } from "../library.js";

class RatingForm extends HTMLElement {
  connectedCallback() {
    this.innerHTML = `
      <input id="title" placeholder="Title">
      <input id="stars" placeholder="Stars">
      <button>Rate</button>
      <p class="complaint"></p>`;
    this.querySelector("button").addEventListener("click", () => this.rate());
  }

  rate() {
    const title = this.querySelector("#title").value.trim();
    const stars = parseFloat(this.querySelector("#stars").value);
    if (!title || Number.isNaN(stars)) {
      this.querySelector(".complaint").textContent = "Fill in both boxes";
      return;
    }
    rateFilm(title, stars);
  }
}

customElements.define("rating-form", RatingForm);
