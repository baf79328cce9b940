import { addBook } from "./library.js";

class BookForm extends HTMLElement {
  connectedCallback() {
    this.innerHTML = `
      <input id="title" placeholder="Title">
      <input id="pages" type="number" placeholder="Pages">
      <button>Save</button>`;
    this.querySelector("button").addEventListener("click", () => this.save());
  }

  save() {
    const title = this.querySelector("#title").value;
    const pages = Number(this.querySelector("#pages").value);
    addBook(title, pages);
  }
}

customElements.define("book-form", BookForm);
