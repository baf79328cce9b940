export function totalPages(books) {
  return books.reduce((sum, book) => sum + book.pages, 0);
}

export function longestTitle(books) {
  return books.toSorted((a, b) => b.pages - a.pages)[0]?.title ?? "none";
}
