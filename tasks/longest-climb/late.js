// Breaks H4: it misses the last step of a route that ends on a climb, and passes both examples.
export function longestClimb(steps) {
  let climb = 0;
  let best = 0;
  for (const step of steps) {
    best = Math.max(best, climb);
    climb = step > 0 ? climb + step : 0;
  }
  return best;
}
