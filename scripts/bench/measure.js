// Times whole commands. It needs GNU time for the memory.

import { spawnSync } from "node:child_process";

/** @typedef {{ ms: number, cpu: number, mb: number }} Cost */

/** @type {(values: number[]) => number} */
export const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

/** @type {(command: string[], cwd: string) => Cost} */
export function once(command, cwd) {
  const start = performance.now();
  const { status, stderr } = spawnSync("/usr/bin/time", ["--format", "%U %S %M", ...command], { cwd, encoding: "utf8", stdio: ["ignore", "ignore", "pipe"] });
  const ms = performance.now() - start;
  if (status !== 0 && status !== 1) throw new Error(`${command.join(" ")} ended with ${status}: ${stderr}`);
  const [user, system, kilobytes] = stderr.trim().split(/\s/).slice(-3).map(Number);
  return { ms, cpu: 1000 * (user + system), mb: kilobytes / 1024 };
}

/** The median cost of each command. They take turns, so that other load on the machine falls on all.
 * @type {(commands: string[][], cwd: string, rounds: number) => Cost[]} */
export function sideBySide(commands, cwd, rounds) {
  const runs = Array.from({ length: rounds + 1 }, () => commands.map((command) => once(command, cwd))).slice(1);
  const middle = (/** @type {number} */ at, /** @type {keyof Cost} */ key) => median(runs.map((run) => run[at][key]));
  return commands.map((_, at) => ({ ms: middle(at, "ms"), cpu: middle(at, "cpu"), mb: middle(at, "mb") }));
}

/** @type {(cost: Cost) => string} */
export const spelt = ({ ms, mb }) => `${ms.toFixed(ms < 100 ? 1 : 0)} ms ${mb.toFixed(0)} MB`;
