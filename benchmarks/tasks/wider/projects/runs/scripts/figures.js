export const WEEKLY_GOAL_KM = 20;

export function distance(runs) {
  return runs.reduce((sum, run) => sum + run.km, 0);
}

export function pace(runs) {
  const minutes = runs.reduce((sum, run) => sum + run.minutes, 0);
  return minutes / distance(runs);
}

export function longestRun(runs) {
  return runs.reduce((best, run) => Math.max(best, run.km), 0);
}
