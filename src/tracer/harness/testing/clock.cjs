// A fake clock, for the fake timers of every runner.

"use strict";

const { replace } = require("./mocks.cjs");

const global = /** @type {any} */ (globalThis);
const { Date: RealDate, setImmediate: realImmediate } = global;

/** @typedef {{ id: number, run: () => void, due: number, wait?: number, isImmediate: boolean }} Timer */

/** Lets every promise job run. */
const flush = () => new Promise((resolve) => realImmediate(resolve));

/** Replaces the globals that `names` lists. `most` timers in one go are taken for an endless chain.
 * @type {(names: string[], start: number, most: number) => any} */
function install(names, start, most) {
  /** `now` is the time since the start. `offset` makes a date of it. */
  let [now, offset, lastId, isFiring] = [0, start, 0, false];
  /** @type {Timer[]} */
  let timers = [];
  /** @type {(() => void)[]} */
  let ticks = [];

  /** @type {(callback: Callable, delay: any, args: unknown[], kind: string) => object} */
  function set(callback, delay, args, kind) {
    const wait = Math.max(0, Math.trunc(delay) || 0) % 2 ** 31;
    const isImmediate = kind === "immediate";
    // A timer that is set by a timer, with no delay, waits for the next millisecond.
    const timer = { id: ++lastId, run: () => callback(...args), due: now + (wait || Number(isFiring && !isImmediate)), wait: kind === "interval" ? wait : undefined, isImmediate };
    timers.push(timer);
    let isHeld = true;
    const handle = {
      ref: () => ((isHeld = true), handle),
      unref: () => ((isHeld = false), handle),
      hasRef: () => isHeld,
      refresh: () => (clear(handle), timers.push(Object.assign(timer, { due: now + wait })), handle),
      [Symbol.toPrimitive]: () => timer.id,
    };
    return handle;
  }
  /** @param {unknown} handle */
  const clear = (handle) => void (timers = timers.filter(({ id }) => id !== Number(handle)));

  const date = () => offset + now;
  const FakeDate = new Proxy(RealDate, {
    apply: () => String(new RealDate(date())),
    construct: (target, args, newTarget) => Reflect.construct(target, args.length === 0 ? [date()] : args, newTarget),
    get: (target, key) => (key === "now" && !Object.hasOwn(target.now, "mock") ? date : target[key]),
  });
  /** @type {Record<string, [object, string, unknown]>} */
  const fakes = {
    setTimeout: [global, "setTimeout", /** @type {Callable} */ ((job, delay, ...args) => set(job, delay, args, "timeout"))],
    setInterval: [global, "setInterval", /** @type {Callable} */ ((job, delay, ...args) => set(job, delay, args, "interval"))],
    setImmediate: [global, "setImmediate", /** @type {Callable} */ ((job, ...args) => set(job, 0, args, "immediate"))],
    clearTimeout: [global, "clearTimeout", clear],
    clearInterval: [global, "clearInterval", clear],
    clearImmediate: [global, "clearImmediate", clear],
    Date: [global, "Date", FakeDate],
    performance: [global.performance, "now", () => now],
    nextTick: [global.process, "nextTick", /** @type {Callable} */ ((job, ...args) => void ticks.push(() => job(...args)))],
    queueMicrotask: [global, "queueMicrotask", /** @type {Callable} */ ((job) => void ticks.push(job))],
  };
  const undoings = names.filter((name) => name in fakes).map((name) => replace(...fakes[name]));

  function runTicks() {
    for (let at = 0; at < ticks.length; at++) ticks[at]();
    ticks = [];
  }
  const soonest = () => timers.reduce((best, it) => (it.due < best.due || (it.due === best.due && (it.isImmediate === best.isImmediate ? it.id < best.id : it.isImmediate)) ? it : best), timers[0]);

  /** Fires the timers that are due by `end`, and yields after each.
   * @param {number} end @param {number} count */
  function* fire(end, count = Infinity) {
    runTicks();
    for (let fired = 0; fired < count && timers.length > 0 && soonest().due <= end; fired++) {
      if (end === Infinity && fired >= most) throw new Error(`Aborting after running ${most} timers, assuming an infinite loop!`);
      const timer = soonest();
      now = Math.max(now, timer.due);
      if (timer.wait === undefined) clear(timer.id);
      else timer.due += Math.max(timer.wait, 1);
      try {
        isFiring = true;
        timer.run();
      } finally {
        isFiring = false;
      }
      runTicks();
      yield;
    }
    if (end < Infinity) now = Math.max(now, end);
  }

  /** @type {Record<string, (amount: any) => Iterable<unknown>>} */
  const moves = {
    advanceTimersByTime: (milliseconds) => fire(now + Math.trunc(milliseconds)),
    runAllTimers: () => fire(Infinity),
    runOnlyPendingTimers: () => fire(timers.reduce((last, { due }) => Math.max(last, due), now)),
    *advanceTimersToNextTimer(steps = 1) {
      for (let step = 0; step < steps && timers.length > 0; step++) yield* fire(soonest().due);
    },
  };
  /** @type {Record<string, unknown>} */
  const clock = {
    runAllTicks: runTicks,
    clearAllTimers: () => void ([timers, ticks] = [[], []]),
    getTimerCount: () => timers.length + ticks.length,
    setSystemTime: (/** @type {any} */ time) => void (offset = +new RealDate(time ?? 0) - now),
    now: date,
    uninstall: () => undoings.reverse().forEach((undo) => undo()),
  };
  for (const [name, move] of Object.entries(moves)) {
    clock[name] = (/** @type {unknown} */ amount) => void [...move(amount)];
    clock[`${name}Async`] = async (/** @type {unknown} */ amount) => {
      await flush();
      for (const _ of move(amount)) await flush();
    };
  }
  return clock;
}

const TIMERS = ["setTimeout", "setInterval", "setImmediate", "clearTimeout", "clearInterval", "clearImmediate"];

module.exports = { install, RealDate, TIMERS };
