// `expect` of Jest and of Vitest.

"use strict";

const host = require("bbcheck:host");
const { Matcher, asymmetricTests } = require("./asymmetric.cjs");
const { equals } = require("./equality.cjs");
const { matchers, NO_ERROR } = require("./matchers.cjs");

const tests = /** @type {Tests} */ (host.tests);

/** `toHaveBeenCalledWith` as `to have been called with`.
 * @type {(name: string) => string} */
const spelt = (name) => name.replace(/NaN|[A-Z]/g, (word) => ` ${word.length > 1 ? word : word.toLowerCase()}`);

/** @type {(name: string, isNot: boolean, args: unknown[], actual: unknown) => (show: Show) => Account} */
const accountOf = (name, isNot, args, actual) => (show) => {
  const shown = args.map(show).join(", ");
  const isPlain = !isNot && /^to(Be|Equal|StrictEqual)$/.test(name);
  const expected = isPlain ? shown : `it ${isNot ? "not " : ""}${spelt(name)} ${shown}`.trimEnd();
  return { expected, actual: actual === NO_ERROR ? "no error" : show(actual), subject: isPlain ? [actual] : undefined };
};

/** @type {(account: (show: Show) => Account) => Error} */
function failure(account) {
  const error = new Error();
  // Its words are the runner's own, so a test that reads them cannot be followed.
  const get = () => host.lack("it reads the message of a failed `expect`");
  Object.defineProperty(error, "message", { get, set() {}, configurable: true });
  return tests.raise(error, account);
}

/** @param {boolean} isVitest */
module.exports = function newExpect(isVitest) {
  /** @type {import("./equality.cjs").Rules} */
  const rules = { isVitest, testers: [] };
  const own = matchers(rules);
  /** @type {Record<string, Callable>} */
  const custom = Object.create(null);
  /** How many assertions the test has made, and what it has said that it will. */
  const plan = { made: 0, exactly: /** @type {number | undefined} */ (undefined), some: false, pending: /** @type {Promise<unknown>[]} */ ([]) };

  /** @param {unknown} value */
  const text = (value) => tests.show(value);
  const utils = host.partial("this.utils", {
    stringify: text, printExpected: text, printReceived: text, EXPECTED_COLOR: String, RECEIVED_COLOR: String, matcherHint: String, diff: () => "",
  });
  /** @type {(isNot: boolean, promise: string) => object} */
  const contextOf = (isNot, promise) => host.partial("a matcher's `this`", {
    isNot, promise, utils, expand: false, customTesters: rules.testers,
    equals: (/** @type {unknown} */ a, /** @type {unknown} */ b, /** @type {unknown} */ _, /** @type {boolean} */ isStrict) =>
      equals(a, b, { ...rules, isStrict }) || equals(b, a, { ...rules, isStrict }),
  });

  /** @type {(name: string, actual: unknown, args: unknown[], isNot: boolean, promise: string) => unknown} */
  function apply(name, actual, args, isNot, promise) {
    tests.count();
    plan.made++;
    if (name in custom) {
      /** @param {any} result */
      const conclude = (result) => {
        if (Boolean(result.pass) === isNot) throw failure(() => ({ note: `\`${name}\` fails: ${String(result.message?.()).trim()}` }));
      };
      const result = custom[name].call(contextOf(isNot, promise), actual, ...args);
      return typeof result?.then === "function" ? result.then(conclude) : conclude(result);
    }
    let result;
    try {
      result = own[name].call({ isPromised: promise !== "" }, actual, ...args);
    } catch (error) {
      // A value of the wrong type fails under `not` too.
      if (!String(Object.getOwnPropertyDescriptor(Object(error), "message")?.value).startsWith("the matcher needs")) throw error;
      result = isNot;
    }
    const [holds, seen] = Array.isArray(result) ? result : [result, actual];
    if (holds === isNot) throw failure(accountOf(name, isNot, args, seen));
    return undefined;
  }

  /** @type {(name: string, given: any, args: unknown[], isNot: boolean, promise: string) => Promise<unknown>} */
  function applyLater(name, given, args, isNot, promise) {
    const awaited = typeof given === "function" && promise === "rejects" ? given() : given;
    /** @type {(what: string, value: unknown) => never} */
    const refuse = (what, value) => {
      throw failure((show) => ({ expected: `a promise that ${promise}`, actual: what + show(value) }));
    };
    if (typeof awaited?.then !== "function") refuse("", awaited);
    /** @type {(how: string) => (value: unknown) => unknown} */
    const on = (how) => (value) => (tests.caught(value ?? undefined), how === promise ? apply(name, value, args, isNot, promise) : refuse(`one that ${how} with `, value));
    const done = Promise.resolve(awaited).then(on("resolves"), on("rejects"));
    // Vitest waits for those that a test has not.
    if (isVitest) plan.pending.push(done.then(() => undefined, (/** @type {unknown} */ error) => [error]));
    return done;
  }

  /** Vitest's other styles of assertion are those of chai, which is installed with it. */
  const chai = () => (tests.count(), plan.made++, tests.importer?.().actual("chai"));

  /** @type {(actual: unknown, isNot: boolean, promise: string, isSoft: boolean) => object} */
  const chain = (actual, isNot, promise, isSoft) =>
    new Proxy({}, {
      get(_, name) {
        if (typeof name === "symbol" || name === "then") return undefined;
        if (name === "not") return chain(actual, !isNot, promise, isSoft);
        if (name === "resolves" || name === "rejects") return chain(actual, isNot, name, isSoft);
        if (name === "to" && isVitest && !promise) return (isNot ? chai().expect(actual).not : chai().expect(actual)).to;
        if (!(name in custom || Object.hasOwn(own, name))) return host.lack(`it uses \`expect(…).${name}\`, which the tracer lacks`);
        return (/** @type {unknown[]} */ ...args) => {
          try {
            return (promise ? applyLater : apply)(name, actual, args, isNot, promise);
          } catch (error) {
            if (!isSoft) throw error;
            return tests.fail(tests.current(), error);
          }
        };
      },
    });

  /** @type {Record<string, any>} */
  const statics = {
    not: {},
    assertions: (/** @type {number} */ count) => void (plan.exactly = count),
    hasAssertions: () => void (plan.some = true),
    addEqualityTesters: (/** @type {Callable[]} */ more) => void rules.testers.push(...more),
    getState: () => host.partial("expect.getState()", { assertionCalls: plan.made }),
    /** @param {Record<string, Callable>} more */
    extend(more) {
      Object.assign(custom, more);
      for (const name of Object.keys(more)) offer(name, (...args) => (value) => more[name].call(contextOf(false, ""), value, ...args).pass);
    },
  };
  /** @type {(name: string, testOf: (...args: any[]) => (value: unknown) => boolean) => void} */
  function offer(name, testOf) {
    statics[name] = (/** @type {unknown[]} */ ...args) => new Matcher(name, args, testOf(...args));
    statics.not[name] = (/** @type {unknown[]} */ ...args) => new Matcher(`not.${name}`, args, (value) => !testOf(...args)(value));
  }
  for (const [name, testOf] of Object.entries(asymmetricTests((a, b) => equals(a, b, rules)))) offer(name, testOf);
  if (isVitest) {
    statics.soft = (/** @type {unknown} */ actual) => chain(actual, false, "", true);
    statics.unreachable = statics.fail = (/** @type {unknown} */ note) => {
      throw failure(() => ({ note: String(note ?? "code that should be unreachable is reached") }));
    };
  }
  const members = host.partial("expect", statics);

  return {
    expect: new Proxy((/** @type {unknown} */ actual) => chain(actual, false, "", false), { get: (_, name) => members[name] }),
    chai,
    begin: () => void Object.assign(plan, { made: 0, exactly: undefined, some: false, pending: [] }),
    /** Throws if the test has not kept to its plan. */
    async end() {
      for (const outcome of /** @type {any[]} */ (await Promise.all(plan.pending))) if (outcome) throw outcome[0];
      const { made, exactly, some } = plan;
      if (exactly !== undefined ? made === exactly : made > 0 || !some) return;
      throw failure(() => ({ expected: `${exactly ?? "some"} assertions`, actual: String(made) }));
    },
  };
};
