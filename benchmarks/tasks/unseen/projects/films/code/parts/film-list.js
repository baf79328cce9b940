import { listFilms } from "../library.js";
import { starLabel } from "../scores.js";

class FilmList extends HTMLElement {
  connectedCallback() {
    window.addEventListener("rated", () => this.redraw());
    this.redraw();
  }

  redraw() {
    const rows = listFilms().map((film) => `<li>${film.title}, ${starLabel(film.stars)}</li>`);
    this.innerHTML = `<ul>${rows.join("")}</ul>`;
  }
}

customElements.define("film-list", FilmList);
