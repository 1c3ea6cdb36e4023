// `expect.any` and the other matchers that stand within an expected value.

"use strict";

const { tests } = require("bbcheck:host");
const { isObject, ownMatchers } = require("./equality.cjs");

class Matcher {
  #test;
  /** @param {string} name @param {unknown[]} args @param {(value: any) => boolean} test */
  constructor(name, args, test) {
    this.#test = test;
    ownMatchers.add(this);
    tests?.label(this, () => `expect.${name}(${args.map((arg) => tests?.show(arg)).join(", ")})`);
  }
  /** @param {unknown} value */
  asymmetricMatch(value) {
    return this.#test(value);
  }
}

const TYPES = new Map(/** @type {[unknown, string][]} */ ([[String, "string"], [Number, "number"], [Function, "function"], [Boolean, "boolean"], [BigInt, "bigint"], [Symbol, "symbol"]]));

/** @type {(actual: number, expected: number, digits: number) => boolean} */
const isClose = (actual, expected, digits) => actual === expected || Math.abs(expected - actual) < 10 ** -digits / 2;

/** @type {(holds: boolean, what: string) => void} */
function demand(holds, what) {
  if (!holds) throw new TypeError(`the matcher needs ${what}`);
}

/** Each takes its arguments, and gives a test of a value.
 * @type {(equals: (actual: unknown, expected: unknown) => boolean) => Record<string, (...args: any[]) => (value: any) => boolean>} */
const asymmetricTests = (equals) => ({
  anything: () => (value) => value !== undefined && value !== null,
  any(type) {
    demand(type !== undefined, "a constructor");
    return (value) => (type === Object ? typeof value === "object" : typeof value === TYPES.get(type) || value instanceof type);
  },
  arrayContaining: (items) => (value) => {
    demand(Array.isArray(items), "an array");
    return items.length === 0 || (Array.isArray(value) && items.every((/** @type {unknown} */ item) => value.some((own) => equals(own, item))));
  },
  objectContaining: (fields) => (value) => {
    demand(isObject(fields), "an object");
    return Reflect.ownKeys(fields).every((key) => Boolean(value) && key in Object(value) && equals(value[key], fields[key]));
  },
  stringContaining: (part) => (value) => typeof value === "string" && value.includes(part),
  stringMatching: (pattern) => (value) => typeof value === "string" && new RegExp(pattern).test(value),
  closeTo: (near, digits = 2) => (value) => (typeof value === "number" || value instanceof Number) && isClose(+value, near, digits),
});

module.exports = { Matcher, asymmetricTests, demand, isClose };
