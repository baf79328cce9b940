export function totalSteps(walks) {
  return walks.reduce((total, walk) => total + walk.steps, 0);
}

export function stepsPerWalk(walks) {
  return totalSteps(walks) / walks.length;
}

export function bestWalk(walks) {
  return walks.length === 0 ? 0 : Math.max(...walks.map((walk) => walk.steps));
}
