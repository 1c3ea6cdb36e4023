// Breaks T1, T2, T3: it looks at every tier, and gives -1 for a parcel that is too heavy.
export function tierFor(limits, grams) {
  for (let tier = 0; tier < limits.length; tier++) {
    if (grams <= limits[tier]) return tier;
  }
  return -1;
}
