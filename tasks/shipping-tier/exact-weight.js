// Breaks T1: a parcel that weighs just the limit pays for the next tier.
export function tierFor(limits, grams) {
  let from = 0;
  let to = limits.length;
  while (from < to) {
    const tier = (from + to) >>> 1;
    if (grams >= limits[tier]) from = tier + 1;
    else to = tier;
  }
  return from;
}
