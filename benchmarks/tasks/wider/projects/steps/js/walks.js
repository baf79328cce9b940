const SLOT = "walks";

export function getWalks() {
  return JSON.parse(sessionStorage.getItem(SLOT) ?? "[]");
}

export function saveWalk(steps) {
  sessionStorage.setItem(SLOT, JSON.stringify([...getWalks(), { steps }]));
  document.dispatchEvent(new Event("walked"));
}
