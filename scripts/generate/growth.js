// Holds the verdicts on time, space and passes against measurements at several sizes. Only a gross excess refutes a
// proof, and nothing refutes a violation, as the worst input may be one that is not tried.

import { judge } from "./judgement.js";
import { meterOf } from "./meter.js";
import { SHAPED_INPUTS } from "./structures.js";

/** @import { Breach, Claim, Judgement } from "./judgement.js" */
/** @import { Measurement } from "./meter.js" */
/** @import { Constraint, Parameter, Program } from "./program.js" */
/** Measures one shape of input at a size.
 * @typedef {(size: number, fuel: number, countsReads?: boolean) => Measurement} Probe */

/** @type {Record<string, (size: number) => number>} */
const BOUNDS = { "O(1)": () => 1, "O(log n)": Math.log2, "O(n)": (size) => size, "O(n log n)": (size) => size * Math.log2(size), "O(n^2)": (size) => size * size };

/** The element at each position.
 * @type {Record<string, (at: number, size: number) => number>} */
const SHAPES = { rising: (at) => at, equal: () => 1, scattered: (at, size) => ((at * 37) % size) - size / 4, zero: () => 0 };

const [SMALL, LARGE, FUEL] = [12, 48, 30_000];
const [LADDER, LADDER_FUEL] = [[16, 64, 256, 1024, 4096], 3_000_000];
/** By how much the cost, divided by the bound, rises when the size is quadrupled. A further factor of n gives 4. */
const [SLIGHT, SUSPECT, GROSS] = [1.04, 1.7, 2.5];

/** @type {(param: Parameter, shape: string, size: number) => unknown} */
function inputOf({ sort, domain }, shape, size) {
  if (sort === "count") return size;
  if (sort in SHAPED_INPUTS) return SHAPED_INPUTS[sort][shape](size);
  const items = Array.from({ length: size }, (_, at) => SHAPES[shape](at, size));
  if (sort === "str") return items.map((item) => "ab,1"[item & 3]).join("");
  return domain.has(items) ? items : items.map((item) => Math.abs(item) % 10);
}

/** @type {(constraint: Constraint, measurement: Measurement, size: number) => number} */
const excess = ({ check, bound = "" }, measurement, size) => (1 + (check === "time" ? measurement.time : measurement.space)) / BOUNDS[bound](size);

/** Climbs until the fuel runs out, so that growth which levels off is seen to.
 * @type {(constraint: Constraint, probe: Probe) => string | undefined} */
function grossGrowth(constraint, probe) {
  const [rises, costs] = [/** @type {number[]} */ ([]), /** @type {string[]} */ ([])];
  let last;
  for (const size of LADDER) {
    let measurement = probe(size, LADDER_FUEL);
    // One rise may be that of a loop which has yet to reach its constant limit, so the next is worth more fuel.
    if (measurement.isCut && rises.length === 1 && rises[0] >= GROSS) measurement = probe(size, 10 * LADDER_FUEL);
    const now = excess(constraint, measurement, size);
    costs.push(`${measurement.isCut ? "over " : ""}${constraint.check === "time" ? measurement.time : measurement.space} at ${size}`);
    if (last === undefined && measurement.isCut) return constraint.check === "time" ? costs[0] : undefined;
    if (last !== undefined && (!measurement.isCut || now / last >= GROSS)) rises.push(now / last);
    if (measurement.isCut) break;
    last = now;
  }
  return rises.length > 0 && rises.slice(-2).every((rise) => rise >= GROSS) ? costs.join(", ") : undefined;
}

/** @type {(constraint: Constraint, claim: Claim, probe: Probe) => Breach | undefined} */
function breachOfBound(constraint, { status }, probe) {
  const [small, large] = [probe(SMALL, FUEL), probe(LARGE, FUEL)];
  const rise = excess(constraint, large, LARGE) / excess(constraint, small, SMALL);
  if (status === "violated") {
    const textRise = constraint.check === "space" ? large.text / (1 + small.text) / BOUNDS[constraint.bound ?? ""](LARGE / SMALL) : 0;
    return large.isCut || Math.max(rise, textRise) > SLIGHT ? { isCertain: false, text: "it outgrows the bound" } : undefined;
  }
  const costs = rise > SUSPECT || (large.isCut && constraint.check === "time") ? grossGrowth(constraint, probe) : undefined;
  return costs === undefined ? undefined : { isCertain: true, text: `${constraint.check} is ${costs}` };
}

/** @type {(constraint: Constraint, claim: Claim, probe: Probe) => Breach | undefined} */
function breachOfPasses({ passes = 0 }, { status }, probe) {
  // A pass over a copy reads nothing of the input.
  if (status === "violated") return probe(LARGE, FUEL).visits > (passes + 0.2) * LARGE ? { isCertain: false, text: "it visits more" } : undefined;
  const exceeds = (/** @type {number} */ size, /** @type {number} */ fuel) => probe(size, fuel, true).reads > (passes + 0.7) * size;
  if (!exceeds(LARGE, FUEL) || !exceeds(1024, LADDER_FUEL)) return undefined;
  return { isCertain: true, text: `${probe(1024, LADDER_FUEL, true).reads} elements are read at 1024` };
}

/** @type {(program: Program, claims: Claim[]) => Promise<Judgement[]>} */
export async function judgeGrowth(program, claims) {
  const [measure, [param], taken] = [meterOf(program), program.params, new Map()];
  /** @type {(shape: string) => Probe} */
  const probeOf = (shape) => (size, fuel, countsReads = false) => {
    const key = `${shape} ${size} ${countsReads}`;
    const known = taken.get(key);
    if (!known || (known.isCut && known.fuel < fuel)) taken.set(key, { ...measure(inputOf(param, shape, size), fuel, countsReads), fuel });
    return taken.get(key);
  };
  return program.constraints.map((constraint, at) => {
    for (const shape of claims[at].status === "unknown" ? [] : Object.keys(SHAPED_INPUTS[param.sort] ?? SHAPES).slice(0, param.sort === "count" ? 1 : undefined)) {
      const breach = (constraint.check === "passes" ? breachOfPasses : breachOfBound)(constraint, claims[at], probeOf(shape));
      if (breach) return judge(claims[at], { ...breach, text: `on ${shape} input, ${breach.text}` }, false);
    }
    return judge(claims[at], undefined, false);
  });
}
