// Calls the functions of real libraries on Node, and fails if one shows an effect that `infer` has proved it not to have.
//
//   node scripts/check-effects.js BINARY FOLDER…
//
// Each folder holds ES modules, which are run.

import { spawnSync } from "node:child_process";
import path from "node:path";
import { pathToFileURL } from "node:url";
import { inspect } from "node:util";
import { below, pick, times } from "./agree.js";

/** @typedef {{ name: string, file: string, line: number, effects: Record<string, { status: string }> }} Row */
/** @typedef {{ code: Function, receiver: () => unknown }} Callee */
/** @typedef {() => unknown} Maker */

const CALLS = 60;

/** The checks that the running call has broken. */
let current = new Set();
const print = console.log;

// Before the libraries load, since they may keep a copy of these.
/** @type {[any, string, string][]} */
const taps = [[Math, "random", "deterministic"], [Date, "now", "deterministic"], [console, "log", "no-io"], [console, "warn", "no-io"], [console, "error", "no-io"]];
for (const [owner, name, check] of taps) owner[name] = () => (current.add(check), 0.25);

/** @type {(value: unknown) => string} */
const picture = (value) => inspect(value, { depth: 8, maxArrayLength: 200, customInspect: false });

/** Makers and not values, so that a call can be repeated on fresh arguments.
 * @type {(classes: (new () => object)[], depth?: number) => Maker} */
function argument(classes, depth = 0) {
  const kind = below(depth > 1 ? 2 : 8);
  if (kind < 2) {
    const value = kind === 0 ? pick([0, 1, 2, 3, -1, 0.5, 7]) : pick(["", "a", "b.c", "two words", "12", true, null, undefined]);
    return () => value;
  }
  const parts = times(1 + below(4), () => argument([], depth + 1));
  const numbers = times(pick([3, 4, 16]), () => below(9) - 3);
  if (kind === 2) return () => parts.map((make) => make());
  if (kind === 3) return () => Object.fromEntries(parts.map((make, at) => ["xyzw"[at], make()]));
  if (kind === 4 || classes.length === 0) return () => [...numbers];
  const Class = pick(classes);
  return () => varied(new Class(), numbers);
}

/** A new instance mostly holds zeros, on which many a write changes nothing.
 * @type {(object: any, numbers: number[]) => object} */
function varied(object, numbers) {
  for (const [at, [key, value]] of Object.entries(object).entries()) {
    if (typeof value === "number") object[key] = numbers[at % numbers.length];
    else if (typeof value === "object" && value) varied(value, [...numbers.slice(1), numbers[0]]);
  }
  return object;
}

/** @type {(value: any) => boolean} */
function isPlainClass(value) {
  try {
    return /^class\b/.test(String(value)) && Boolean(new value());
  } catch {
    return false;
  }
}

/** The exported function or method that a row speaks of.
 * @type {(row: Row, exported: any[]) => Callee | undefined} */
function calleeOf({ name }, exported) {
  const [first, method] = name.split(".");
  const owner = exported.find((it) => typeof it === "function" && it.name === first);
  if (!owner) return undefined;
  if (!method) return /^class\b/.test(String(owner)) ? undefined : { code: owner, receiver: () => undefined };
  const code = Object.getOwnPropertyDescriptor(owner.prototype ?? {}, method)?.value;
  if (method === "constructor" || typeof code !== "function" || !isPlainClass(owner)) return undefined;
  return { code, receiver: () => varied(new owner(), [1, 2, 3, 5]) };
}

/** Makes one call. Gives its outcome, and adds the checks that it is seen to break.
 * @type {(callee: Callee, makers: Maker[], broken: Set<string>) => string} */
function watch({ code, receiver }, makers, broken) {
  const [self, args] = [receiver(), makers.map((make) => make())];
  const [selfBefore, argsBefore] = [picture(self), picture(args)];
  current = broken;
  let outcome = "throws";
  try {
    outcome = picture(code.apply(self, args));
  } catch {
    // What it has done before it threw still counts.
  }
  if (picture(self) !== selfBefore) broken.add("stateless");
  if (picture(args) !== argsBefore) broken.add("keeps-input");
  return outcome;
}

/** @type {(binary: string, folder: string) => Promise<boolean>} */
async function check(binary, folder) {
  const { stdout, stderr } = spawnSync(path.resolve(binary), ["infer", ".", "--format", "json"], { cwd: folder, encoding: "utf8", maxBuffer: 1 << 30 });
  if (!stdout) throw new Error(stderr);
  /** @type {Row[]} */
  const rows = JSON.parse(stdout).functions;
  /** @type {Map<string, any[]>} */
  const modules = new Map();
  for (const file of new Set(rows.map((row) => row.file))) modules.set(file, Object.values(await import(pathToFileURL(path.resolve(folder, file)).href)));
  const classes = [...modules.values()].flat().filter(isPlainClass);
  const trials = rows.flatMap((row) => {
    const callee = calleeOf(row, modules.get(row.file) ?? []);
    if (!callee) return [];
    const [calls, broken] = [times(CALLS, () => times(callee.code.length, () => argument(classes))), new Set()];
    return [{ row, callee, calls, broken, outcomes: calls.map((makers) => watch(callee, makers, broken)) }];
  });
  // Every other call has come in between, so a different outcome shows shared state.
  for (const { callee, calls, broken, outcomes } of trials) {
    if (calls.some((makers, at) => watch(callee, makers, broken) !== outcomes[at])) broken.add("stateless");
  }
  const faults = trials.flatMap(({ row, broken }) => [...broken].filter((it) => row.effects[it].status === "proved").map((it) => `${row.file}:${row.line}: ${row.name} breaks ${it}, which was proved`));
  const proofs = trials.flatMap(({ row }) => Object.entries(row.effects)).filter(([name, { status }]) => name !== "fresh-result" && status === "proved");
  const seen = trials.flatMap(({ broken }) => [...broken]);
  for (const fault of faults) print(fault);
  print(`${folder}: ${trials.length} functions called, ${proofs.length} proofs tried, ${seen.length} effects seen, ${faults.length} of them disproving a proof`);
  return faults.length === 0 && proofs.length > 0;
}

const [binary, ...folders] = process.argv.slice(2);
if (folders.length === 0) throw new Error("usage: check-effects.js BINARY FOLDER…");
for (const folder of folders) if (!(await check(binary, folder))) process.exitCode = 1;
