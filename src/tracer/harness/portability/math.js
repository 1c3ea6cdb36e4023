// Gives the functions of `Math` the last digit that they have on Node.

/** @type {(sandbox: Sandbox, tools: Tools, exact: Record<string, (x: number, y: number) => number | undefined>) => void} */
export default function math({ fallShort }, { mend }, exact) {
  const { abs, sqrt } = Math;
  for (const [name, compute] of Object.entries(exact)) {
    mend(Math, name, (_self, args, original) => {
      const x = +args[0];
      return compute(x, original.length > 1 ? +args[1] : 0) ?? (fallShort(`the last digit of \`Math.${name}(${x})\` depends on the engine`), original(x));
    });
  }

  // The squares are scaled by the largest, and each addition makes up for the rounding of the one before.
  mend(Math, "hypot", (_self, args) => {
    let largest = 0;
    let hasNaN = false;
    for (let at = 0; at < args.length; at++) {
      const size = (args[at] = abs(args[at]));
      if (size > largest) largest = size;
      hasNaN ||= size !== size;
    }
    if (largest === Infinity || largest === 0) return largest || (hasNaN ? NaN : 0);
    let sum = 0;
    for (let at = 0, excess = 0; at < args.length; at++) {
      const share = args[at] / largest;
      const term = share * share - excess;
      excess = sum + term - sum - term;
      sum += term;
    }
    return sqrt(sum) * largest;
  });
}
