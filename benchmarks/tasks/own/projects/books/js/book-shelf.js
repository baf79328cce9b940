import { allBooks } from "./library.js";

class BookShelf extends HTMLElement {
  connectedCallback() {
    document.addEventListener("library", () => this.draw());
    this.draw();
  }

  draw() {
    const rows = allBooks().map((book) => `<li>${book.title}</li>`);
    this.innerHTML = `<ol>${rows.join("")}</ol>`;
  }
}

customElements.define("book-shelf", BookShelf);
