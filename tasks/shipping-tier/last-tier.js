// Breaks T1: a parcel that is too heavy goes in the last tier.
export function tierFor(limits, grams) {
  let from = 0;
  let to = limits.length - 1;
  while (from < to) {
    const tier = (from + to) >>> 1;
    if (grams > limits[tier]) from = tier + 1;
    else to = tier;
  }
  return from;
}
