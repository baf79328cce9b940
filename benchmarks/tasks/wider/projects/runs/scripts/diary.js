const runs = [];

export function allRuns() {
  return runs.slice();
}

export function record(km, minutes) {
  runs.push({ km, minutes });
  document.dispatchEvent(new CustomEvent("diary"));
}
