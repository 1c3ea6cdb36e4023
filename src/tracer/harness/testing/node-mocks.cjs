// The `mock` of `node:test`.

"use strict";

const { partial } = require("bbcheck:host");
const { install } = require("./clock.cjs");
const { descriptorOf, replace } = require("./mocks.cjs");

module.exports = function tracker() {
  /** @type {(() => void)[]} */
  const restorings = [];
  /** @type {any} */
  let clock;

  /** @type {(original: Callable, job: Callable, times: number, undo?: () => void) => Callable} */
  function mocked(original, job, times, undo) {
    /** @type {object[]} */
    let calls = [];
    /** @type {Map<number, Callable>} */
    const once = new Map();
    const restore = () => void ((job = original), undo?.());
    const control = {
      get calls() {
        return [...calls];
      },
      callCount: () => calls.length,
      resetCalls: () => void (calls = []),
      mockImplementation: (/** @type {Callable} */ given) => void (job = given),
      mockImplementationOnce: (/** @type {Callable} */ given, at = calls.length) => void once.set(at, given),
      restore,
    };
    /** @type {(args: unknown[], target: unknown, self: unknown, run: (job: any) => unknown) => any} */
    function logged(args, target, self, run) {
      const [next, call] = [once.get(calls.length) ?? job, { arguments: args, error: /** @type {unknown} */ (undefined), result: /** @type {unknown} */ (undefined), target, this: self }];
      once.delete(calls.length);
      if (calls.length + 1 === times) restore();
      try {
        return (call.result = run(next));
      } catch (error) {
        throw (call.error = error);
      } finally {
        calls.push(target ? { ...call, this: call.result } : call);
      }
    }
    restorings.push(restore);
    return new Proxy(original, {
      apply: (_, self, args) => logged(args, undefined, self, (next) => Reflect.apply(next, self, args)),
      construct: (target, args, newTarget) => logged(args, target, undefined, (next) => Reflect.construct(next, args, newTarget)),
      get: (target, key) => (key === "mock" ? control : Reflect.get(target, key)),
    });
  }

  /** @type {(part: "value" | "get" | "set" | undefined) => Callable} */
  const replacing = (given) => (owner, key, ...rest) => {
    const [job, options] = ["function", "object"].map((type) => rest.find((it) => typeof it === type));
    const part = given ?? (options?.getter ? "get" : options?.setter ? "set" : "value");
    const original = part === "value" ? owner[key] : descriptorOf(owner, key)?.[part];
    if (typeof original !== "function") throw new TypeError(`there is no method \`${String(key)}\` to mock`);
    const mock = mocked(original, job ?? original, options?.times, () => undo());
    const undo = replace(owner, key, mock, part);
    return mock;
  };

  const timers = {
    /** @param {any} options */
    enable(options = {}) {
      const names = (Array.isArray(options) ? options : options.apis) ?? ["setTimeout", "setInterval", "setImmediate", "Date"];
      clock = install(names.flatMap((/** @type {string} */ name) => [name, name.replace("set", "clear")].slice(Number(name === "Date"))), +(options.now ?? 0), Infinity);
    },
    tick: (milliseconds = 1) => clock.advanceTimersByTime(milliseconds),
    runAll: () => clock.runOnlyPendingTimers(),
    setTime: (/** @type {number} */ time) => clock.setSystemTime(time),
    reset: () => void (clock?.uninstall(), (clock = undefined)),
  };
  const restoreAll = () => restorings.toReversed().forEach((restore) => restore());
  return partial("mock", {
    /** @type {Callable} */
    fn(...args) {
      const [original = function () {}, job = original] = args.filter((it) => typeof it === "function");
      return mocked(original, job, args.find((it) => typeof it === "object")?.times);
    },
    method: replacing(undefined),
    getter: replacing("get"),
    setter: replacing("set"),
    timers: partial("mock.timers", timers),
    restoreAll,
    reset: () => void (restoreAll(), restorings.splice(0), timers.reset()),
  });
};
