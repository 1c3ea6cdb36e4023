// Conforms.
export function longestClimb(steps) {
  let climb = 0;
  let best = 0;
  for (let i = 0; i < steps.length; i++) {
    climb = steps[i] > 0 ? climb + steps[i] : 0;
    best = Math.max(best, climb);
  }
  return best;
}
