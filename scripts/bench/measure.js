// Times whole commands. It needs GNU time for the memory.

import { spawnSync } from "node:child_process";

/** @typedef {{ ms: number, mb: number }} Cost */

/** @type {(values: number[]) => number} */
export const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

/** @type {(command: string[], cwd: string) => Cost} */
function once(command, cwd) {
  const start = performance.now();
  const { status, stderr } = spawnSync("/usr/bin/time", ["--format", "%M", ...command], { cwd, encoding: "utf8", stdio: ["ignore", "ignore", "pipe"] });
  const ms = performance.now() - start;
  if (status !== 0 && status !== 1) throw new Error(`${command.join(" ")} ended with ${status}: ${stderr}`);
  return { ms, mb: Number(stderr.trim().split("\n").at(-1)) / 1024 };
}

/** The median cost of each command. They take turns, so that other load on the machine falls on all.
 * @type {(commands: string[][], cwd: string, rounds: number) => Cost[]} */
export function sideBySide(commands, cwd, rounds) {
  const runs = Array.from({ length: rounds + 1 }, () => commands.map((command) => once(command, cwd))).slice(1);
  return commands.map((_, at) => ({ ms: median(runs.map((run) => run[at].ms)), mb: median(runs.map((run) => run[at].mb)) }));
}

/** @type {(cost: Cost) => string} */
export const spelt = ({ ms, mb }) => `${ms.toFixed(ms < 100 ? 1 : 0)} ms ${mb.toFixed(0)} MB`;
