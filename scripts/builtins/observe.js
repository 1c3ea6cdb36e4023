// Runs a small function under Node, and tells which checks the run breaks.

import { Console } from "node:console";
import { createRequire } from "node:module";
import { Writable } from "node:stream";
import util from "node:util";

/** The text of a script that declares `f`, and the source of an array of arguments for it.
 * @typedef {{ code: string, args: string }} Program */

const silent = new Console(new Writable({ write: (_chunk, _encoding, done) => done() }));
// `console.time` warns of a label that is used twice.
process.removeAllListeners("warning");

/** @type {(code: string) => any} */
export const evaluate = (code) => new Function("require", "console", code)(createRequire(import.meta.url), silent);

/** @type {(value: unknown) => value is Record<string, any>} */
const isObject = (value) => typeof value === "object" && value !== null;

/** @type {(value: object) => boolean} */
const isIterator = (value) => "next" in value && Symbol.iterator in value;

/** Each object that a value holds, with the code that reads it from `from`. This uses up an iterator.
 * @type {(value: Record<string, any>, from: string) => Promise<[string, Record<string, any>][]>} */
async function partsOf(value, from) {
  /** @type {[string, unknown][]} */
  let parts;
  if (value instanceof Promise) parts = [[`(await ${from})`, await value.catch(() => {})]];
  else if (isIterator(value) || value instanceof Set || value instanceof Map) {
    parts = [.../** @type {Iterable<unknown>} */ (value)].map((part, at) => [`[...${from}][${at}]`, part]);
  } else {
    const prototype = Object.getPrototypeOf(value);
    const isInherited = prototype !== null && !Object.hasOwn(prototype, "constructor");
    const keys = [...Object.getOwnPropertyNames(value), ...(isInherited ? Object.keys(prototype) : [])];
    parts = keys.map((key) => [/^\d/.test(key) ? `${from}[${key}]` : `${from}.${key}`, value[key]]);
  }
  return parts.flatMap(([path, part]) => (isObject(part) ? [[path, part]] : []));
}

/** The code that reads each sample item, or copy of one, from a result.
 * @type {(value: unknown, from: string, depth?: number) => Promise<string[]>} */
export async function pathsToItems(value, from, depth = 3) {
  if (!isObject(value) || depth < 0) return [];
  if (Object.hasOwn(value, "sku")) return [from];
  const parts = await partsOf(value, from);
  return (await Promise.all(parts.map(([path, part]) => pathsToItems(part, path, depth - 1)))).flat();
}

/** All that a write could change. This uses up an iterator.
 * @type {(value: unknown) => string} */
function snapshot(value) {
  if (!isObject(value)) return util.inspect(value);
  const content = isIterator(value) ? [.../** @type {Iterable<unknown>} */ (value)] : value;
  return util.inspect([content, Object.isExtensible(value), Object.getPrototypeOf(value)], { showHidden: true, depth: 6 });
}

/** @type {(program: Program) => Promise<{ args: unknown[], result: any }>} */
export async function run({ code, args: source }) {
  const args = evaluate(`return ${source}`);
  const result = evaluate(`${code}\nreturn f;`)(...args);
  if (result instanceof Promise) await result.catch(() => {});
  // A timer must not keep the script alive.
  result?.unref?.();
  return { args, result };
}

/** Whether the run breaks each check. One that a run cannot settle is left out.
 * @type {(program: Program) => Promise<Record<string, boolean | undefined>>} */
export async function observe(program) {
  const { args, result } = await run(program);
  /** @type {unknown[]} */
  const untouched = evaluate(`return ${program.args}`);
  // A result is awaited before it is judged.
  const settled = result instanceof Promise ? await result.catch(() => {}) : result;
  const isArgument = isObject(settled) && args.includes(settled);
  const mutates = args.some((arg, at) => snapshot(arg) !== snapshot(untouched[at]));

  // Only the samples have a `sku`, and no call copies one to the top of its result.
  const isOld = (isArgument && settled === result) || (isObject(result) && Object.hasOwn(result, "sku"));
  const isNewText = typeof result === "string" && result.length > 1 && !untouched.includes(result);
  const allocates = isObject(result) ? !isOld : isNewText || (typeof result === "string" ? undefined : false);
  return { "keeps-input": mutates, "fresh-result": isArgument || (isOld ? undefined : false), allocates };
}
