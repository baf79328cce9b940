export function stepsText(steps) {
  return `${Math.round(steps)} steps`;
}
