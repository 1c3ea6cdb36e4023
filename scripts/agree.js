// What the checks of the tracer against Node share: seeded choices, a way to judge many cases at once, and the tally.

import { spawnSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";

let state = 1;
export const random = () => (state = (state * 48271) % 2147483647) / 2147483647;
/** @param {number} limit */
export const below = (limit) => Math.floor(random() * limit);
/** @type {<Item>(items: readonly Item[]) => Item} */
export const pick = (items) => items[below(items.length)];
/** @type {<Item>(length: number, make: (at: number) => Item) => Item[]} */
export const times = (length, make) => Array.from({ length }, (_, at) => make(at));

/** Each case of a batch is a constraint of one candidate, which is far quicker than a candidate for each.
 * @type {<Item>(items: Item[], size: number) => Item[][]} */
export const batches = (items, size) => times(Math.ceil(items.length / size), (at) => items.slice(at * size, (at + 1) * size));
/** A function that gives the value of the expression at an index.
 * @param {string[]} expressions */
export const selector = (expressions) => `(at) => [\n${expressions.map((text) => `() => (${text}),\n`).join("")}][at]()`;

/** The status of a constraint, with its witness or the reason that it is unknown.
 * @typedef {{ status: string, reason?: string, actual?: string, expected?: string }} Judged */

/** What `judge` prints in a folder of these files.
 * @type {(binary: string, words: string[], files: Record<string, string>) => string} */
function judgeAmong(binary, words, files) {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), "bbcheck-agree-"));
  for (const [name, text] of Object.entries(files)) fs.writeFileSync(path.join(folder, name), text);
  const { stdout, stderr } = spawnSync(path.resolve(binary), ["judge", "--spec", "spec.yaml", ...words], { cwd: folder, encoding: "utf8", maxBuffer: 1 << 30 });
  fs.rmSync(folder, { recursive: true });
  if (!stdout) throw new Error(stderr);
  return stdout;
}

/** The verdict on each program, whose function `agrees` is to return true.
 * @type {(binary: string, programs: string[]) => string[]} */
export function verdictsOn(binary, programs) {
  if (programs.length === 0) return [];
  const files = { "spec.yaml": "entry: agrees\nexamples: [{ args: [], returns: true }]", "calls.jsonl": programs.map((code) => JSON.stringify({ code })).join("\n") };
  return judgeAmong(binary, ["calls.jsonl", "--format", "jsonl"], files).trim().split("\n").map((line) => JSON.parse(line).verdict);
}

/** Judges `main.cjs` among the files.
 * @type {(binary: string, spec: object, files: Record<string, string>) => (constraint: string) => Judged} */
export function judge(binary, spec, files) {
  const stdout = judgeAmong(binary, ["main.cjs", "--format", "json"], { ...files, "spec.yaml": JSON.stringify(spec) });
  const { candidates: [{ constraints, reasons }], findings } = JSON.parse(stdout);
  return (id) => ({ status: constraints[id], reason: reasons?.[id], ...findings.find((/** @type {any} */ it) => it.constraint === id)?.witness });
}

/** Text that tells apart what JSON does not.
 * @param {unknown} root */
function spell(root) {
  const text = JSON.stringify([root], (_, value) => {
    if (Object.is(value, -0)) return "<-0>";
    // QuickJS prints a few far powers of two with one digit more than Node, which is not what these checks are about.
    if (typeof value === "number" && isFinite(value) && /e/.test(`${value}`)) return value.toExponential(16);
    return value === undefined || typeof value === "bigint" || (typeof value === "number" && !isFinite(value)) ? `<${value}>` : value;
  });
  return text.split("").map((unit) => (unit > "~" ? `<${unit.charCodeAt(0)}>` : unit)).join("");
}

/** @typedef {{ fault?: string, unknown?: string }} Result */

/** Runs each expression on Node and in the tracer. `setup` is code that precedes it, and `setupOnNode` may stand in for that.
 * @type {(binary: string, expressions: string[], options?: { setup?: string, setupOnNode?: string, files?: Record<string, string> }) => Result[]} */
export function agree(binary, expressions, { setup = "", setupOnNode = setup, files } = {}) {
  return batches(expressions, 100).flatMap((batch) => {
    const onNode = new Function(`${setupOnNode};\nreturn ${selector(batch)}`)();
    const outcomes = batch.map((_, at) => {
      try {
        return { returns: spell(onNode(at)) };
      } catch (error) {
        return { throws: /** @type {Error} */ (error).name };
      }
    });
    const constraints = Object.fromEntries(batch.map((_, at) => [`C${at}`, { text: "Gives what Node gives." }]));
    const spec = { entry: "run", constraints, examples: outcomes.map((outcome, at) => ({ args: [at], ...outcome, for: `C${at}` })) };
    const judged = judge(binary, spec, { ...files, "main.cjs": `${setup};\n${spell}\nconst cases = ${selector(batch)};\nconst run = (at) => spell(cases(at));` });
    return batch.map((text, at) => {
      const { status, reason, actual, expected } = judged(`C${at}`);
      if (status === "violated") return { fault: `${text}\n    Node:   ${expected}\n    tracer: ${actual}` };
      return status === "unknown" ? { unknown: `${text}: ${reason}` } : {};
    });
  });
}

/** Prints the tally, and fails the script on a disagreement or if less than the `share` is decided. `VERBOSE=1` lists some of the rest.
 * @type {(topic: string, results: Result[], share?: number) => void} */
export function report(topic, results, share = 1) {
  const [faults, unknowns] = [results.flatMap(({ fault }) => fault ?? []), results.flatMap(({ unknown }) => unknown ?? [])];
  const agreeing = results.length - faults.length - unknowns.length;
  const isVague = results.length - unknowns.length < share * results.length;
  for (const line of [...faults, ...(isVague || process.env.VERBOSE ? unknowns.slice(0, 20) : [])]) console.log(line);
  console.log(`${results.length} ${topic}: ${agreeing} agree, ${unknowns.length} unknown, ${faults.length} disagree`);
  if (faults.length > 0 || isVague) process.exitCode = 1;
}
