const STORAGE_KEY = "nights";

export function readNights() {
  return JSON.parse(localStorage.getItem(STORAGE_KEY) || "[]");
}

export function appendNight(hours) {
  const nights = readNights();
  nights.push({ hours, noted: Date.now() });
  localStorage.setItem(STORAGE_KEY, JSON.stringify(nights));
  window.dispatchEvent(new Event("nights"));
}
