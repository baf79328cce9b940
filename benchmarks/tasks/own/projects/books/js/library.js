const books = [];

export function allBooks() {
  return [...books];
}

export function addBook(title, pages) {
  books.push({ title, pages });
  document.dispatchEvent(new Event("library"));
}
