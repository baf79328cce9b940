const films = [];

export function listFilms() {
  return [...films];
}

export function rateFilm(title, stars) {
  films.push({ title, stars });
  window.dispatchEvent(new Event("rated"));
}
