// Times `judge` on a data set beside one Node process per sample, on the same cores. It needs Linux.
//
//     node scripts/bench-data-set.js BINARY [FOLDER]
//
// FOLDER holds `problems.jsonl`, `samples.jsonl` and any packages that they need. Without one, the samples of
// `tests/data-set` are repeated, and memory is measured up to 100,000 of them. Node runs the samples with no sandbox.

import { spawn } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { watched } from "./bench/batch.js";

const SIDE_BY_SIDE = 1000;
const LONG_RUNS = [10_000, 100_000];
/** That of HumanEval's harness. */
const TIMEOUT_MS = 3000;

const [binary, given] = process.argv.slice(2).map((it) => path.resolve(it));
const folder = given ?? path.join(import.meta.dirname, "../tests/data-set");
const scratch = fs.mkdtempSync(path.join(os.tmpdir(), "bbcheck-bench-"));
const cores = os.availableParallelism();
/** @type {(file: string) => any[]} */
const read = (file) => fs.readFileSync(file, "utf8").split("\n").filter(Boolean).map((line) => JSON.parse(line));
const problems = new Map(read(path.join(folder, "problems.jsonl")).map((problem) => [problem.task_id, problem]));
const published = read(path.join(folder, "samples.jsonl"));

/** No two are the same text. @param {number} count */
const repeated = (count) =>
  Array.from({ length: count }, (_, at) => published[at % published.length]).map((it, at) => ({ ...it, completion: it.completion && `${it.completion}// ${at}\n` }));

/** @param {any[]} samples */
async function judged(samples) {
  const [input, output] = ["samples.jsonl", "results.jsonl"].map((name) => path.join(scratch, name));
  fs.writeFileSync(input, samples.map((sample) => `${JSON.stringify(sample)}\n`).join(""));
  const cost = await watched(binary, ["judge", input, "--problems", path.join(folder, "problems.jsonl"), "--format", "jsonl", "--output", output]);
  return { ...cost, passed: read(output).map((result) => result.passed) };
}

/** A failed `console.assert` shows only on standard error. @param {any[]} samples */
async function onNode(samples) {
  const [start, queue] = [performance.now(), samples.entries()];
  /** @type {boolean[]} */
  const passed = [];
  /** @type {(_: unknown, core: number) => Promise<void>} */
  const work = async (_, core) => {
    for (const [at, { task_id: id, completion }] of queue) {
      const file = path.join(scratch, `${core}.js`);
      fs.writeFileSync(file, `${problems.get(id).prompt}${completion}\n${problems.get(id).test}`);
      const env = { NODE_PATH: path.join(folder, "node_modules") };
      const child = spawn(process.execPath, [file], { env, timeout: TIMEOUT_MS, stdio: ["ignore", "ignore", "pipe"] });
      let isQuiet = true;
      child.stderr.on("data", () => (isQuiet = false));
      passed[at] = (await new Promise((resolve) => child.on("close", resolve))) === 0 && isQuiet;
    }
  };
  await Promise.all(Array.from({ length: cores }, work));
  return { seconds: (performance.now() - start) / 1000, passed };
}

const samples = given ? published : repeated(SIDE_BY_SIDE);
const [ours, theirs] = [await judged(samples), await onNode(samples)];
const rate = (/** @type {number} */ seconds, count = samples.length) => `${(count / seconds).toFixed(0)} samples/s`;
console.log(`${samples.length} samples on ${cores} cores: bbcheck ${rate(ours.seconds)}, a Node process each ${rate(theirs.seconds)}`);
console.log(`  ratio ${(theirs.seconds / ours.seconds).toFixed(1)}; the results differ on ${ours.passed.filter((it, at) => it !== theirs.passed[at]).length}`);
for (const count of given ? [] : LONG_RUNS) {
  const { seconds, peak } = await judged(repeated(count));
  console.log(`${count} samples: ${rate(seconds, count)}, peak ${peak.toFixed(0)} MB with its workers`);
}
fs.rmSync(scratch, { recursive: true });
