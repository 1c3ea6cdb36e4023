// Breaks H3: the best climb of one route carries over to the next.
let best = 0;

export function longestClimb(steps) {
  let climb = 0;
  for (const step of steps) {
    climb = step > 0 ? climb + step : 0;
    best = Math.max(best, climb);
  }
  return best;
}
