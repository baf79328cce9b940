export function meanStars(films) {
  return films.reduce((sum, film) => sum + film.stars, 0) / films.length;
}

export function topScore(films) {
  return Math.max(0, ...films.map((film) => film.stars));
}

export function starLabel(stars) {
  return `${stars.toFixed(1)} stars`;
}
