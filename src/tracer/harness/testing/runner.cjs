// All that `@jest/globals` or `vitest` exports.

"use strict";

const host = require("bbcheck:host");
const { install, RealDate, TIMERS } = require("./clock.cjs");
const newExpect = require("./expect.cjs");
const { mocks, replace } = require("./mocks.cjs");
const suites = require("./suites.cjs");

const tests = /** @type {Tests} */ (host.tests);

const { setTimeout: realTimeout } = /** @type {any} */ (globalThis);
const MOVES = ["advanceTimersByTime", "runAllTimers", "runOnlyPendingTimers", "advanceTimersToNextTimer"].flatMap((name) => [name, `${name}Async`]);

/** @param {boolean} isVitest */
function fakeTimers(isVitest) {
  /** @type {any} */
  let clock;
  /** @type {Record<string, Callable>} */
  const timers = {
    useFakeTimers(options = {}) {
      if (options === "legacy" || options.legacyFakeTimers || options.advanceTimers || options.shouldAdvanceTime) host.lack("it uses a kind of fake timers that the tracer lacks");
      const now = +(options.now ?? (isVitest && clock ? clock.now() : RealDate.now()));
      clock?.uninstall();
      const usual = [...TIMERS, "Date", "performance", ...(isVitest ? [] : ["nextTick", "queueMicrotask"])];
      clock = install(options.toFake ?? usual.filter((name) => !options.doNotFake?.includes(name)), now, options.timerLimit ?? options.loopLimit ?? (isVitest ? 1e4 : 1e5));
    },
    useRealTimers() {
      clock?.uninstall();
      clock = undefined;
    },
    setSystemTime(time) {
      if (isVitest) clock ??= install(["Date"], 0, 0);
      clock.setSystemTime(time);
    },
    async waitFor(job, options) {
      const { timeout = 1000, interval = 50 } = typeof options === "number" ? { timeout: options } : (options ?? {});
      for (let waited = 0; ; waited += interval) {
        clock?.advanceTimersByTime(interval);
        try {
          return await job();
        } catch (error) {
          if (waited >= timeout) throw error;
          tests.caught(error);
        }
        await new Promise((resolve) => realTimeout(resolve, interval));
      }
    },
    isFakeTimers: () => clock !== undefined,
    getRealSystemTime: () => RealDate.now(),
    now: () => Date.now(),
  };
  for (const name of [...MOVES, "runAllTicks", "clearAllTimers", "getTimerCount"]) {
    timers[name] = (amount) => {
      // Jest only warns.
      if (!clock && isVitest && name !== "clearAllTimers") throw new Error("Timers are not mocked.");
      return clock?.[name](amount);
    };
  }
  return timers;
}

/** @type {(isVitest: boolean, automock: Callable) => Record<string, Callable>} */
function moduleMocks(isVitest, automock) {
  const importer = () => /** @type {() => Importer} */ (tests.importer)();
  let resets = 0;
  /** @type {(specifier: string, make: (() => unknown) | undefined) => void} */
  function set(specifier, make) {
    if (!importer().mock(specifier, make)) tests.mocks[specifier.replace("node:", "")] = make;
  }
  /** @type {Callable} */
  function mock(specifier, factory) {
    if (typeof specifier !== "string") host.lack("it names a module to mock by `import()`, which the tracer lacks");
    const { actual, has } = importer();
    /** @type {[any, number] | undefined} */
    let made;
    const make = () => {
      const beside = specifier.startsWith(".") ? [specifier.replace(/[^/]*$/, "__mocks__/$&")] : [`./__mocks__/${specifier}`, `../__mocks__/${specifier}`];
      const manual = factory ? undefined : beside.find(has);
      if (manual) return actual(manual);
      const exports = typeof factory === "function" ? factory(async () => actual(specifier)) : automock(actual(specifier));
      if (typeof exports?.then === "function" || factory?.spy) host.lack("it mocks a module with an `async` factory or with `spy`, which the tracer lacks");
      return isVitest && factory ? { ...exports, __esModule: true } : exports;
    };
    set(specifier, () => (made = made?.[1] === resets ? made : [make(), resets])[0]);
  }
  /** @param {string} specifier */
  const unmock = (specifier) => set(specifier, undefined);
  return {
    mock, doMock: mock, unmock, dontMock: unmock, doUnmock: unmock,
    requireActual: (specifier) => importer().actual(specifier),
    importActual: async (specifier) => importer().actual(specifier),
    requireMock: (specifier) => importer().require(specifier),
    resetModules: () => ((resets += Number(!isVitest)), tests.forgetModules()),
    hoisted: (job) => job(),
  };
}

/** `vi.stubGlobal` or `vi.stubEnv`, and what undoes all its calls.
 * @type {(owner: () => object) => Callable[]} */
function stubs(owner) {
  /** @type {(() => void)[]} */
  const undoings = [];
  return [(name, value) => void undoings.unshift(replace(owner(), name, value)), () => undoings.splice(0).forEach((undo) => undo())];
}

/** @param {boolean} isVitest */
module.exports = function runner(isVitest) {
  const [plan, { automock, ...functions }] = [newExpect(isVitest), mocks(isVitest)];
  const settings = { timeout: 5000, beforeEach: () => tests.resets.forEach((name) => members[name]()) };
  const [[stubGlobal, unstubAllGlobals], [stubEnv, unstubAllEnvs]] = [stubs(() => globalThis), stubs(() => /** @type {any} */ (globalThis).process.env)];
  /** @type {Record<string, Callable>} */
  const members = {
    ...functions, ...fakeTimers(isVitest), ...moduleMocks(isVitest, automock), stubGlobal, unstubAllGlobals, stubEnv, unstubAllEnvs,
    setTimeout: (time) => void (settings.timeout = time),
    setConfig: ({ testTimeout, ...others }) => void (Object.keys(others).length > 0 ? host.lack("it changes the settings of Vitest") : (settings.timeout = testTimeout)),
  };
  // Most of them give the object itself, so that calls can be chained.
  const chained = Object.entries(members).map(([name, member]) => [name, (/** @type {unknown[]} */ ...args) => member(...args) ?? tools]);
  const tools = host.partial(isVitest ? "vi" : "jest", Object.fromEntries(chained));
  const exports = { expect: plan.expect, [isVitest ? "vi" : "jest"]: tools, ...(isVitest && { vitest: tools, expectTypeOf: tests.inert, assertType: tests.inert }) };
  if (isVitest) Object.defineProperty(exports, "assert", { get: () => new Proxy(() => {}, { get: (_, name) => plan.chai().assert[name], apply: (_, __, args) => plan.chai().assert(...args) }) });
  for (const [name, get] of Object.entries(suites(isVitest, plan, settings))) Object.defineProperty(exports, name, { get, enumerable: true });
  return host.partial(isVitest ? "vitest" : "@jest/globals", exports);
};
