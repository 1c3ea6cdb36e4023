// Counts the steps, the live elements and the element reads of one call. Each count errs on the low side, so that it
// can refute a proof.

import { types } from "node:util";
import vm from "node:vm";

import { compile, CUT } from "./run.js";
import { isObject, reachable } from "./values.js";

/** @import { Program } from "./program.js" */

/** An element that was among the last so many to be read is still at hand, and reading it again is free. */
const WINDOW = 16;
/** No input is so large that a walk over it goes this deep. */
const DEEPEST = 4200;

export class Measurement {
  time = 0;
  /** The most elements that one container held, or the deepest recursion. */
  space = 0;
  /** The longest string, which may share its memory with another. */
  text = 0;
  /** The elements of the input that were fetched, at most one in each step of a loop. */
  reads = 0;
  /** The steps of loops and of built-ins, over any data. */
  visits = 0;
  isCut = false;
  depth = 0;
  mayRead = true;
  inBuiltin = false;
  /** @type {Set<string>} */
  recent = new Set();
  /** The longest list of lists.
   * @type {unknown[]} */
  nested = [];

  /** @param {number} fuel
   * @param {unknown} [input] */
  constructor(fuel, input) {
    this.fuel = fuel;
    this.input = input;
  }
}

let current = new Measurement(Infinity);

/** @type {(steps: number) => void} */
function spend(steps) {
  if (!current.isCut) current.time += steps;
  current.isCut = current.time > current.fuel;
  if (current.isCut) throw CUT;
}

/** @type {(count?: number) => void} */
function visit(count = 1) {
  current.visits += count;
  current.mayRead = true;
  spend(count);
}

/** @type {<T>(value: T) => T} */
function see(value) {
  spend(1);
  if (typeof value === "string") current.text = Math.max(current.text, value.length);
  if (current.text > current.fuel) spend(current.fuel);
  if (!isObject(value) || value === current.input) return value;
  // An array with holes may take no memory for them.
  const size = Array.isArray(value) ? (value.length >> 1 in value ? value.length : 0) : types.isMap(value) || types.isSet(value) ? value.size : 0;
  current.space = Math.max(current.space, size);
  if (Array.isArray(value) && isObject(value[0]) && size >= current.nested.length) current.nested = value;
  return value;
}

/** @type {(key: string) => void} */
function read(key) {
  const { recent } = current;
  if (!recent.delete(key) && (current.mayRead || current.inBuiltin)) {
    current.reads++;
    current.mayRead = false;
  }
  recent.add(key);
  if (recent.size > WINDOW) recent.delete(/** @type {string} */ (recent.values().next().value));
}

/** @typedef {(length: number, result: any) => number} Price */
/** The steps of built-ins beyond their callbacks, from the length of the receiver and the result.
 * @type {[string, string, Price][]} */
const PRICES = [
  ["Array.prototype", "indexOf", (length, at) => (at < 0 ? length : at)],
  ["Array.prototype", "lastIndexOf", (length, at) => length - at],
  ["Array.prototype", "includes", (length, isFound) => (isFound ? 0 : length)],
  ["Array.prototype", "slice concat flat splice toReversed toSpliced with", (_, result) => result.length],
  ["Array.prototype", "join reverse fill shift unshift", (length) => length],
  ["Array.prototype", "sort toSorted", (length) => length * Math.log2(1 + length)],
  ["Array.prototype", "map filter flatMap forEach reduce reduceRight some every find findIndex findLast findLastIndex", () => 0],
  ["String.prototype", "split", (_, result) => result.length],
  ["Object", "keys values entries", (_, result) => result.length],
];

/** @type {(original: Function, price: Price) => Function} */
const metered = (original, price) =>
  /** @this {{ length: number }} */
  function (/** @type {unknown[]} */ ...args) {
    const [{ length }, { inBuiltin }] = [this, current];
    if (typeof args[0] === "function") args[0] = visiting(args[0]);
    current.inBuiltin = true;
    try {
      const result = original.apply(this, args);
      visit(price(length, result));
      return see(result);
    } finally {
      current.inBuiltin = inBuiltin;
    }
  };

/** @type {(callback: Function) => (...args: unknown[]) => unknown} */
const visiting = (callback) => (...args) => {
  spend(1);
  current.visits++;
  current.inBuiltin = false;
  const result = callback(...args);
  current.inBuiltin = true;
  return result;
};

/** A realm whose built-ins charge for their work. */
function meteredRealm() {
  const context = vm.createContext();
  for (const [path, names, price] of PRICES) {
    const owner = vm.runInContext(path, context);
    for (const name of names.split(" ")) owner[name] = metered(owner[name], price);
  }
  for (const sample of ["[]", '""', "new Set()", "new Map()"]) {
    const prototype = vm.runInContext(`Object.getPrototypeOf(${sample}[Symbol.iterator]())`, context);
    const { next } = prototype;
    prototype.next = function () {
      visit();
      return next.call(this);
    };
  }
  return context;
}

const context = meteredRealm();
const RealmArray = vm.runInContext("Array", context);
const GLOBALS = {
  // Looking a global up through a context is slow.
  ...vm.runInContext("({ Math, Array, Set, Map, Number, String })", context),
  structuredClone: (/** @type {unknown[]} */ list) => RealmArray.from(list),
  $tick: () => visit(),
  $see: see,
  $target: (/** @type {unknown} */ value) => value,
  $enter: () => void (visit(), (current.space = Math.max(current.space, ++current.depth))),
  $leave: () => void current.depth--,
};

/** @type {(items: unknown[]) => unknown[]} */
const counted = (items) =>
  new Proxy(RealmArray.from(items), {
    get(target, key) {
      if (typeof key === "string" && key < ":" && key in target) read(key);
      return target[key];
    },
  });

/** Reads are counted only on request, as that is slow.
 * @type {(program: Program) => (value: unknown, fuel: number, countsReads: boolean) => Measurement} */
export function meterOf(program) {
  const load = compile(program, GLOBALS, { context });
  return (value, fuel, countsReads) => {
    const input = Array.isArray(value) ? (countsReads ? counted(value) : RealmArray.from(value)) : value;
    const measurement = (current = new Measurement(fuel, input));
    try {
      load().entry(input);
    } catch {
      // What a call has cost until it throws still counts, and a recursion that fills the stack would have gone on.
      measurement.isCut ||= measurement.space > DEEPEST;
    }
    current = new Measurement(Infinity);
    const held = measurement.nested.length > 0 ? [...reachable(measurement.nested, new Map([[input, 0]])).values()] : [];
    measurement.space = Math.max(measurement.space, held.reduce((sum, size) => sum + size, 0));
    return measurement;
  };
}
