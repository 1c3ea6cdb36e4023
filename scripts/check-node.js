// Holds the tracer's versions of Node's modules against Node's own on generated calls, and fails where the two disagree.
//
//     node scripts/check-node.js BINARY [COUNT]
//
// COUNT is the number of calls for each module. An answer of `unknown` is no disagreement.

import { createRequire } from "node:module";
import { verdictsOn } from "./agree.js";
import { CALLS, membersCall } from "./node-calls.js";

/** How many calls share a program at first. A program that does not agree is split until its calls stand alone. */
const BATCHES = [25, 5, 1];

/** A text for what a call gives or throws.
 * @type {(call: () => unknown) => Promise<string>} */
async function observe(call) {
  /** @type {(value: any, depth: number) => unknown} */
  function plain(value, depth) {
    if (typeof value === "function") return `function ${value.name}`;
    if (typeof value !== "object" || value === null) return Object.is(value, -0) ? "-0" : `${typeof value} ${String(value)}`;
    if (value instanceof Uint8Array) return `${value.constructor.name} ${value.join()}`;
    if (depth > 4) return "object";
    const fields = Object.keys(value).map((key) => [key, plain(value[key], depth + 1)]);
    if (!(value instanceof Error)) return [Array.isArray(value), fields];
    // The engine words its own errors, and Node words a failed assertion from a diff or from the source.
    const isComparable = "code" in value && !Reflect.get(value, "generatedMessage") && !/^(strictEqual|deepStrictEqual|throws|rejects)$/.test(Reflect.get(value, "operator"));
    return [value.name, isComparable ? String(value) : "", fields.sort()];
  }
  try {
    return JSON.stringify(plain(await call(), 0));
  } catch (error) {
    return `throws ${JSON.stringify(plain(error, 0))}`;
  }
}

/** @typedef {{ module: string, code: string, answer: string, verdict?: string }} Call */

/** @param {Call[]} batch */
const programOf = (batch) => `${observe}
async function agrees() {
${batch.map(({ code, answer }) => `  if ((await observe(() => ${code})) !== ${JSON.stringify(answer)}) return false;`).join("\n")}
  return true;
}`;

// Some calls draw a warning.
process.removeAllListeners("warning");
const require = createRequire(import.meta.url);
/** @type {Call[][]} */
const byModule = [];
for (const [module, make] of Object.entries(CALLS)) {
  const calls = [];
  for (const code of new Set([membersCall(module), ...Array.from({ length: Number(process.argv[3] ?? 100) }, make)])) {
    const run = new Function("require", `return ${code};`);
    calls.push({ module, code, answer: await observe(() => run(require)) });
  }
  byModule.push(calls);
}

let open = byModule;
for (const size of BATCHES) {
  const batches = open.flatMap((calls) => Array.from({ length: Math.ceil(calls.length / size) }, (_, at) => calls.slice(at * size, (at + 1) * size)));
  const verdicts = verdictsOn(process.argv[2], batches.map(programOf));
  batches.forEach((batch, at) => batch.forEach((call) => (call.verdict = verdicts[at])));
  open = batches.filter((_, at) => verdicts[at] !== "conforms");
}

for (const calls of byModule) {
  const [agreeing, disagreeing] = ["conforms", "violates"].map((verdict) => calls.filter((call) => call.verdict === verdict));
  for (const { code, answer } of disagreeing) console.log(`${code}: Node gives ${answer}`);
  const unknown = calls.length - agreeing.length - disagreeing.length;
  console.log(`${calls[0].module}: ${agreeing.length} agree, ${disagreeing.length} disagree, ${unknown} unknown`);
  if (disagreeing.length > 0 || agreeing.length < calls.length * 0.9) process.exitCode = 1;
}
