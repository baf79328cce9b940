import { listFilms } from "../library.js";
import { meanStars, starLabel } from "../scores.js";

class RatingDigest extends HTMLElement {
  connectedCallback() {
    window.addEventListener("rated", () => this.redraw());
    this.redraw();
  }

  redraw() {
    const films = listFilms();
    this.innerHTML = `<p>Mean: ${starLabel(meanStars(films))}</p>`;
  }
}

customElements.define("rating-digest", RatingDigest);
