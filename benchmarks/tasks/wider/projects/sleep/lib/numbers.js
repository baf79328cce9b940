export function meanHours(nights) {
  let sum = 0;
  for (const night of nights) sum += night.hours;
  return sum / nights.length;
}

export function shortest(nights) {
  if (!nights.length) return 0;
  return Math.min(...nights.map((night) => night.hours));
}

export function asDuration(hours) {
  return hours.toFixed(1) + " h";
}
