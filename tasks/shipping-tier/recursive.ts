// Conforms.
function narrow(limits: number[], grams: number, from: number, to: number): number {
  if (from === to) return from;
  const tier = Math.floor((from + to) / 2);
  return limits[tier] >= grams ? narrow(limits, grams, from, tier) : narrow(limits, grams, tier + 1, to);
}

export const tierFor = (limits: number[], grams: number): number => narrow(limits, grams, 0, limits.length);
