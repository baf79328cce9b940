import { totalPages } from "./counts.js";
import { allBooks } from "./library.js";

class ReadingStats extends HTMLElement {
  connectedCallback() {
    document.addEventListener("library", () => this.draw());
    this.draw();
  }

  draw() {
    this.textContent = `${totalPages(allBooks())} pages to read`;
  }
}

customElements.define("reading-stats", ReadingStats);
