// The matchers of `expect`. Each gives whether it holds, or that and what to report in place of the value itself.

"use strict";

const { tests } = require("bbcheck:host");
const { demand, isClose } = require("./asymmetric.cjs");
const { equals: equalsBy, isMatcher, isObject } = require("./equality.cjs");
const { isMock } = require("./mocks.cjs");

/** @typedef {(this: { isPromised: boolean }, actual: any, ...args: any[]) => boolean | [boolean, unknown]} Match */

/** @type {(value: unknown) => boolean} */
const isNumeric = (value) => typeof value === "number" || typeof value === "bigint";
/** @type {(test: (a: number, b: number) => boolean) => Match} */
const ordering = (test) => (actual, bound) => (demand(isNumeric(actual) && isNumeric(bound), "numbers"), test(actual, bound));

/** @param {any} mock */
const recordOf = (mock) => (demand(isMock(mock), "a mock function"), mock.mock);
/** @type {(test: (calls: any[][], ...args: any[]) => boolean) => Match} */
const onCalls = (test) => (mock, ...args) => [test(recordOf(mock).calls, ...args), mock.mock.calls];
/** @type {(test: (results: { type: string, value: unknown }[], ...args: any[]) => boolean) => Match} */
const onResults = (test) => (mock, ...args) => [test(recordOf(mock).results, ...args), mock.mock.results];

/** @type {(path: string | PropertyKey[]) => PropertyKey[]} */
const keysOf = (path) => (Array.isArray(path) ? path : path.replace(/\[(\w+)\]/g, ".$1").replace(/^\.(?=.)/, path.startsWith("[") ? "" : ".").split("."));

const ALIASES = {
  toBeCalled: "toHaveBeenCalled", toBeCalledTimes: "toHaveBeenCalledTimes", toBeCalledWith: "toHaveBeenCalledWith",
  lastCalledWith: "toHaveBeenLastCalledWith", nthCalledWith: "toHaveBeenNthCalledWith", toReturn: "toHaveReturned",
  toReturnTimes: "toHaveReturnedTimes", toReturnWith: "toHaveReturnedWith", lastReturnedWith: "toHaveLastReturnedWith",
  nthReturnedWith: "toHaveNthReturnedWith", toThrowError: "toThrow",
};

/** @type {(rules: import("./equality.cjs").Rules) => Record<string, Match>} */
function matchers(rules) {
  const { isVitest } = rules;
  /** @type {(actual: unknown, expected: unknown) => boolean} */
  const equals = (actual, expected) => equalsBy(actual, expected, rules);
  /** @type {(call: unknown[] | undefined, args: unknown[]) => boolean} */
  const hasArguments = (call, args) => call?.length === args.length && equals(call, args);
  /** @type {(result: { type: string, value: unknown } | undefined, value: unknown) => boolean} */
  const gave = (result, value) => result?.type === "return" && equals(result.value, value);

  /** @type {(thrown: any, expected: any) => boolean} */
  function isAsDescribed(thrown, expected) {
    if (expected === undefined) return true;
    if (typeof expected === "function") return thrown instanceof expected;
    if (isMatcher(expected)) return expected.asymmetricMatch(thrown);
    if (isVitest && expected instanceof Error) return equals(thrown, expected);
    const message = typeof thrown?.message === "string" ? thrown.message : String(thrown);
    demand(!isVitest || typeof thrown === "string" || typeof thrown?.message === "string" || !expected || expected.test, "an error or a text");
    if (typeof expected === "string") return isVitest && expected === "" ? message === "" : message.includes(expected);
    if (typeof expected?.test === "function") return expected.test(message);
    demand(isObject(expected), "a text, a regex, a class or an error");
    /** @type {(error: any) => string} */
    const chainOf = (error) => (error.cause instanceof Error ? `${error.message}\0${chainOf(error.cause)}` : error.message);
    return isObject(thrown) && chainOf(thrown) === chainOf(expected);
  }

  /** @type {Record<string, Match>} */
  const all = {
    toBe: Object.is,
    toEqual: equals,
    toStrictEqual: (actual, expected) => equalsBy(actual, expected, { ...rules, isStrict: true }),
    toMatchObject(actual, expected) {
      demand(isVitest || (isObject(actual) && isObject(expected)), "objects");
      return equalsBy(actual, expected, { ...rules, isSubset: true });
    },
    toBeCloseTo(actual, expected, digits = 2) {
      demand(isVitest || (typeof actual === "number" && typeof expected === "number"), "numbers");
      return isClose(actual, expected, digits);
    },
    toBeDefined: (actual) => actual !== undefined,
    toBeUndefined: (actual) => actual === undefined,
    toBeNull: (actual) => actual === null,
    toBeNaN: Number.isNaN,
    toBeTruthy: (actual) => Boolean(actual),
    toBeFalsy: (actual) => !actual,
    toBeGreaterThan: ordering((a, b) => a > b),
    toBeGreaterThanOrEqual: ordering((a, b) => a >= b),
    toBeLessThan: ordering((a, b) => a < b),
    toBeLessThanOrEqual: ordering((a, b) => a <= b),
    toBeInstanceOf: (actual, type) => (demand(typeof type === "function", "a constructor"), actual instanceof type),
    toHaveLength(actual, length) {
      const own = isVitest && (actual instanceof Map || actual instanceof Set) ? actual.size : actual?.length;
      return demand(typeof own === "number", "something with a length"), own === length;
    },
    toContain(actual, item) {
      demand(actual !== undefined && actual !== null && (isVitest || typeof actual !== "string" || typeof item === "string"), "a list, or two texts");
      return (typeof actual === "string" ? actual : Array.from(actual)).indexOf(item) >= 0;
    },
    toContainEqual: (actual, item) => Array.from(actual).some((own) => equals(own, item)),
    toMatch(actual, pattern) {
      demand(typeof actual === "string", "a text");
      return typeof pattern === "string" ? actual.includes(pattern) : new RegExp(pattern).test(actual);
    },
    toHaveProperty(actual, path, ...value) {
      demand(actual !== undefined && actual !== null, "an object");
      const keys = isVitest && typeof path === "string" && Object.hasOwn(actual, path) ? [path] : keysOf(path);
      const [owner, key] = [keys.slice(0, -1).reduce((inner, name) => inner?.[name], actual), keys[keys.length - 1]];
      const isThere = owner?.[key] !== undefined || (Object(owner) === owner && key in owner);
      return isThere && (value.length === 0 || equals(owner[key], value[0]));
    },
    toThrow(actual, expected) {
      if (this.isPromised && typeof actual !== "function") {
        return [(isVitest || actual instanceof Error) && isAsDescribed(actual, expected), actual];
      }
      demand(typeof actual === "function", "a function");
      try {
        actual();
      } catch (thrown) {
        tests?.caught(thrown);
        return [isAsDescribed(thrown, expected), thrown];
      }
      return [false, NO_ERROR];
    },
    toHaveBeenCalled: onCalls((calls) => calls.length > 0),
    toHaveBeenCalledTimes: onCalls((calls, count) => calls.length === count),
    toHaveBeenCalledWith: onCalls((calls, ...args) => calls.some((call) => hasArguments(call, args))),
    toHaveBeenLastCalledWith: onCalls((calls, ...args) => hasArguments(calls.at(-1), args)),
    toHaveBeenNthCalledWith: onCalls((calls, nth, ...args) => hasArguments(calls[nth - 1], args)),
    toHaveReturned: onResults((results) => results.some(({ type }) => type === "return")),
    toHaveReturnedTimes: onResults((results, count) => results.filter(({ type }) => type === "return").length === count),
    toHaveReturnedWith: onResults((results, value) => results.some((result) => gave(result, value))),
    toHaveLastReturnedWith: onResults((results, value) => gave(results.at(-1), value)),
    toHaveNthReturnedWith: onResults((results, nth, value) => gave(results[nth - 1], value)),
  };
  for (const [alias, name] of Object.entries(ALIASES)) all[alias] = all[name];
  /** @type {Record<string, Match>} */
  const ofVitest = {
    toBeTypeOf: (actual, type) => typeof actual === type,
    toBeOneOf: (actual, options) => options.some((/** @type {unknown} */ option) => equals(actual, option)),
    toSatisfy: (actual, test) => Boolean(test(actual)),
    toHaveBeenCalledOnce: onCalls((calls) => calls.length === 1),
    toHaveBeenCalledExactlyOnceWith: onCalls((calls, ...args) => calls.length === 1 && hasArguments(calls[0], args)),
  };
  return isVitest ? { ...all, ...ofVitest } : all;
}

const NO_ERROR = Symbol("no error");

module.exports = { matchers, NO_ERROR };
