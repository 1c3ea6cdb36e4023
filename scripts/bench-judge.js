// Times `bbcheck judge` on one candidate beside a Node process that runs fast-check on it, and measures the memory
// of a batch. The memory part needs Linux.
//
//     node scripts/bench-judge.js BINARY [RECORDS]

import { spawn, spawnSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { fileURLToPath } from "node:url";

const ROUNDS = 15;
const [binary, records = "10000"] = process.argv.slice(2);
const here = path.dirname(fileURLToPath(import.meta.url));
const task = path.join(here, "../tasks/longest-climb");
const spec = path.join(task, "spec.yaml");
const candidates = fs.readdirSync(task).filter((name) => name.endsWith(".js")).map((name) => path.join(task, name));

/** @type {(program: string, words: string[]) => number} */
function milliseconds(program, words) {
  const start = performance.now();
  const { status } = spawnSync(program, words, { stdio: "ignore" });
  if (status !== 0 && status !== 1) throw new Error(`${program} ${words.join(" ")} ended with ${status}`);
  return performance.now() - start;
}

/** @param {number[]} values */
const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

/** The resident megabytes of a process and all its descendants.
 * @type {(pid: number | string) => number} */
function resident(pid) {
  try {
    const own = Number(/VmRSS:\s*(\d+)/.exec(fs.readFileSync(`/proc/${pid}/status`, "utf8"))?.[1] ?? 0) / 1024;
    const children = fs.readdirSync(`/proc/${pid}/task`).flatMap((thread) => fs.readFileSync(`/proc/${pid}/task/${thread}/children`, "utf8").split(" "));
    return children.filter(Boolean).reduce((sum, child) => sum + resident(child), own);
  } catch {
    return 0;
  }
}

for (const file of candidates) {
  // The two take turns, so that other load on the machine falls on both.
  const rounds = Array.from({ length: ROUNDS }, () => [
    milliseconds(binary, ["judge", file, "--spec", spec]),
    milliseconds(process.execPath, [path.join(here, "rival.js"), file]),
  ]);
  const [ours, theirs] = [0, 1].map((side) => median(rounds.map((round) => round[side])));
  console.log(`${path.basename(file)}: judge ${ours.toFixed(0)} ms, fast-check ${theirs.toFixed(0)} ms, ratio ${(ours / theirs).toFixed(2)}`);
}

const scratch = fs.mkdtempSync(path.join(os.tmpdir(), "bbcheck-bench-"));
const batch = path.join(scratch, "batch.jsonl");
const codes = candidates.map((file) => fs.readFileSync(file, "utf8"));
const lines = Array.from({ length: Number(records) }, (_, at) => JSON.stringify({ name: `c${at}`, code: `${codes[at % codes.length]}// ${at}` }));
fs.writeFileSync(batch, lines.join("\n"));
const start = performance.now();
const child = spawn(binary, ["judge", batch, "--spec", spec, "--format", "jsonl"], { stdio: ["ignore", "ignore", "inherit"] });
let peak = 0;
const watch = setInterval(() => (peak = Math.max(peak, resident(child.pid ?? 0))), 100);
await new Promise((resolve) => child.on("close", resolve));
clearInterval(watch);
fs.rmSync(scratch, { recursive: true });
console.log(`batch of ${records}: ${((performance.now() - start) / 1000).toFixed(0)} s, peak ${peak.toFixed(0)} MB with its workers, on ${os.availableParallelism()} cores`);
