// Draws small programs from a grammar, and holds the verdicts of `bbcheck lint` against runs on Node.
//
//     node scripts/generate.js BINARY [--seed N] [--count N] [--from N] [--family effects|results|growth|structures] [--shrink N] [--out FOLDER]
//
// It fails if a verdict is wrong. Each such program is saved under `--out` with its spec and the evidence, the first
// `--shrink` of them (wrong proofs first) in shrunk form, and so is each violation that no run shows. A program depends only
// on the seed, its number and `--family`, so `--from NUMBER --count 1` draws it again.

import fs from "node:fs";
import path from "node:path";
import { parseArgs } from "node:util";

import { OUTCOMES } from "./generate/judgement.js";
import { codeOf, FAMILIES, specOf } from "./generate/program.js";
import { answersFor, drawTrial, rowsOf, shrunk } from "./generate/trial.js";

/** @import { Program } from "./generate/program.js" */
/** @import { Row, Trial } from "./generate/trial.js" */

const BATCH = 500;

function readOptions() {
  const text = /** @type {const} */ ({ type: "string" });
  const { values, positionals } = parseArgs({ allowPositionals: true, options: { seed: text, count: text, from: text, family: text, shrink: text, out: text } });
  const [seed, count, from, shrink] = [values.seed ?? 1, values.count ?? 1000, values.from ?? 0, values.shrink ?? Infinity].map(Number);
  const family = /** @type {keyof typeof FAMILIES | undefined} */ (values.family);
  if (positionals.length !== 1 || !(count > 0) || [seed, from, shrink].some(Number.isNaN) || (family && !(family in FAMILIES))) {
    console.error("usage: generate.js BINARY [--seed N] [--count N] [--from N] [--family effects|results|growth|structures] [--shrink N] [--out FOLDER]");
    process.exit(2);
  }
  return { binary: positionals[0], seed, count, from, family, shrink, out: values.out ?? "target/generated" };
}

const options = readOptions();

/** Draws a batch, and starts bbcheck on it.
 * @param {number} first */
async function start(first) {
  const trials = [];
  for (let number = first; number < Math.min(first + BATCH, options.from + options.count); number++) {
    trials.push(await drawTrial(options.seed, number, options.family));
  }
  return { trials, answers: answersFor(options.binary, trials) };
}

/** @type {(trial: Trial, program: Program, row: Row) => string} */
function save({ seed, number }, program, { id, outcome, evidence, claim }) {
  const folder = path.join(options.out, outcome.replace(" ", "-"), `${id}-${seed}-${number}`);
  fs.mkdirSync(folder, { recursive: true });
  fs.writeFileSync(path.join(folder, "candidate.js"), codeOf(program));
  fs.writeFileSync(path.join(folder, "spec.yaml"), specOf(program));
  fs.writeFileSync(path.join(folder, "why.txt"), `${claim ? `lint: ${id} is ${claim.status}: ${claim.said}\n` : ""}Node: ${evidence}\n`);
  return folder;
}

/** @type {(counts: Map<string, number[]>) => void} */
function printTable(counts) {
  const total = OUTCOMES.map((_, at) => [...counts.values()].reduce((sum, row) => sum + row[at], 0));
  const rows = [["check", ...OUTCOMES], ...[...counts].map(([check, row]) => [check, ...row]), ["all", ...total]];
  for (const [check, ...cells] of rows) console.log(String(check).padEnd(18) + cells.map((cell) => String(cell).padStart(13)).join(""));
}

/** How often each check had each outcome.
 * @type {Map<string, number[]>} */
const counts = new Map();
/** @type {[Trial, Row][]} */
const faults = [];

// bbcheck works on one batch while Node runs the one before.
for (let first = options.from, batch = await start(first); batch.trials.length > 0; ) {
  const next = await start((first += BATCH));
  for (const [at, answers] of (await batch.answers).entries()) {
    const trial = batch.trials[at];
    const rows = await rowsOf(trial, ...answers);
    for (const { check, outcome } of rows) {
      if (!counts.has(check)) counts.set(check, OUTCOMES.map(() => 0));
      /** @type {number[]} */ (counts.get(check))[OUTCOMES.indexOf(outcome)]++;
    }
    const [proof, alarm, doubt] = ["wrong proof", "wrong alarm", "unconfirmed"].map((wanted) => rows.find(({ outcome }) => outcome === wanted));
    const fault = proof ?? alarm;
    if (fault) faults.push([trial, fault]);
    if (doubt) save(trial, trial.program, doubt);
  }
  if (process.stderr.isTTY) process.stderr.write(`${first - options.from} programs, ${faults.length} with a wrong verdict\r`);
  batch = next;
}

printTable(counts);
console.log(`${faults.length} of ${options.count} programs have a wrong verdict (seed ${options.seed}, Node ${process.version})`);
faults.sort(([, first], [, second]) => OUTCOMES.indexOf(first.outcome) - OUTCOMES.indexOf(second.outcome));
for (const [at, [trial, fault]] of faults.entries()) {
  const [program, row] = at < options.shrink ? await shrunk(options.binary, trial, fault) : [trial.program, fault];
  console.log(`${save(trial, program, row)}: ${row.evidence}`);
}
process.exitCode = faults.length > 0 ? 1 : 0;
