// The time and memory that `judge` takes for a long batch.

import { spawn } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";

const RECORDS = 10000;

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

/** @type {(binary: string, task: string) => Promise<void>} */
export async function batch(binary, task) {
  const scratch = fs.mkdtempSync(path.join(os.tmpdir(), "bbcheck-bench-"));
  const file = path.join(scratch, "batch.jsonl");
  const codes = fs.readdirSync(task).filter((name) => name.endsWith(".js")).map((name) => fs.readFileSync(path.join(task, name), "utf8"));
  const lines = Array.from({ length: RECORDS }, (_, at) => JSON.stringify({ name: `c${at}`, code: `${codes[at % codes.length]}// ${at}` }));
  fs.writeFileSync(file, lines.join("\n"));
  const { seconds, peak } = await watched(binary, ["judge", file, "--spec", path.join(task, "spec.yaml"), "--format", "jsonl"]);
  fs.rmSync(scratch, { recursive: true });
  console.log(`batch of ${RECORDS}: ${seconds.toFixed(0)} s, peak ${peak.toFixed(0)} MB with its workers, on ${os.availableParallelism()} cores`);
}

/** The time that a command takes, and the most megabytes that it holds together with its workers.
 * @type {(binary: string, args: string[]) => Promise<{ seconds: number, peak: number }>} */
export async function watched(binary, args) {
  const start = performance.now();
  const child = spawn(binary, args, { stdio: "ignore" });
  let peak = 0;
  const watch = setInterval(() => (peak = Math.max(peak, resident(child.pid ?? 0))), 100);
  const status = await new Promise((resolve) => child.on("close", resolve));
  clearInterval(watch);
  if (![0, 1, 3].includes(status)) throw new Error(`${args.join(" ")} ended with ${status}`);
  return { seconds: (performance.now() - start) / 1000, peak };
}
