// Conforms.
function advance(walk, step) {
  const climb = step > 0 ? walk.climb + step : 0;
  return { climb, best: Math.max(walk.best, climb) };
}

export const longestClimb = (steps) => steps.reduce(advance, { climb: 0, best: 0 }).best;
