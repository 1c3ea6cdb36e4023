// Breaks H2: it keeps a note of every step.
export function longestClimb(steps) {
  const climbs = [];
  let climb = 0;
  let best = 0;
  for (const step of steps) {
    climb = step > 0 ? climb + step : 0;
    climbs.push(climb);
    best = Math.max(best, climb);
  }
  return best;
}
