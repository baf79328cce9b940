export function energy(calories) {
  return `${calories} kcal`;
}
