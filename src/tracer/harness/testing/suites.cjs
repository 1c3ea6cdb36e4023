// `describe`, `test` and the hooks, as Jest and Vitest have them. Loading a file lists its tests, and they run afterwards.

"use strict";

const host = require("bbcheck:host");
const untilDone = require("./done.cjs");
const { rowsOf, titleOf } = require("./tables.cjs");

const tests = /** @type {Tests} */ (host.tests);

/** @typedef {"beforeAll" | "afterAll" | "beforeEach" | "afterEach"} Hook */
/** @typedef {{ skip?: boolean, only?: boolean, todo?: boolean, failing?: boolean, timeout?: number, retry?: number }} Mode */
/** A hook has no `mode`.
 * @typedef {{ job: Callable, timeout?: number, mode?: Mode }} Job */
/** @typedef {{ name: string, mode: Mode, parent?: Suite }} Named */
/** @typedef {Named & Job & { test: Test }} Case */
/** @typedef {Named & Record<Hook, Job[]> & { members: (Suite | Case)[] }} Suite */

/**
 * @param {boolean} isVitest
 * @param {{ expect: Callable, begin(): void, end(): Promise<void> }} plan
 * @param {{ timeout: number, beforeEach(): void }} settings
 */
module.exports = function suites(isVitest, plan, settings) {
  /** @type {(name: string, mode: Mode, parent?: Suite) => Suite} */
  const newSuite = (name, mode, parent) => ({ name, mode, parent, members: [], beforeAll: [], afterAll: [], beforeEach: [], afterEach: [] });
  const root = newSuite("", {});
  let [current, hasOnly, isRunning] = [root, false, false];
  /** Mocha has no `test`. */
  let isJest = false;
  const SKIP = Symbol("skip");

  /** @type {(member: Named | undefined) => Named[]} */
  const lineOf = (member) => (member ? [...lineOf(member.parent), member] : []);
  /** @type {(suite: Suite) => Case[]} */
  const casesOf = (suite) => suite.members.flatMap((member) => ("members" in member ? casesOf(member) : [member]));
  /** @type {(member: Case) => boolean} */
  function isChosen(member) {
    const line = lineOf(member);
    if (line.some(({ mode }) => mode.skip || mode.todo)) return false;
    // In Jest, a suite that is `only` yields to tests of its own that are.
    const focus = /** @type {Suite | undefined} */ (line.findLast(({ mode }) => mode.only));
    return !hasOnly || (focus !== undefined && (isVitest || !focus.members?.some((it) => it.mode.only && "test" in it)));
  }

  /** @type {(isSuite: boolean, given: Mode, title: any, ...rest: any[]) => void} */
  function add(isSuite, given, title, ...rest) {
    if (isRunning) throw new Error("tests cannot be nested, or added once they run");
    const [job, options, timeout] = ["function", "object", "number"].map((type) => rest.find((it) => typeof it === type));
    const mode = { timeout: timeout ?? current.mode.timeout, ...given, ...options, ...(options?.fails && { failing: true }), ...(!job && { todo: true }) };
    const name = [current.name, typeof title === "function" ? title.name : String(title)].filter(Boolean).join(" > ");
    hasOnly ||= Boolean(mode.only) && !lineOf(current).some((it) => it.mode.skip);
    if (job?.[Symbol.toStringTag]?.includes("Generator")) host.lack("a test is a generator, which the tracer lacks");
    if (mode.retry) host.lack("it retries tests, which the tracer does not");
    if (!isSuite) return void current.members.push({ name, mode, parent: current, job, timeout: mode.timeout, test: tests.list(name) });
    const suite = newSuite(name, mode, current);
    current.members.push(suite);
    current = suite;
    if (typeof job?.call(shared)?.then === "function") host.lack("it has an `async` suite, which the tracer lacks");
    current = /** @type {Suite} */ (suite.parent);
  }

  /** The `this` of suites, tests and hooks, as Mocha has it. */
  const shared = { timeout: (/** @type {number} */ time) => void (settings.timeout = Math.max(settings.timeout, time || Infinity)), slow() {}, skip };
  function skip(/** @type {unknown} */ holds) {
    if (holds !== false) throw SKIP;
  }

  /** @type {(isSuite: boolean, mode: Mode) => any} */
  function declarer(isSuite, mode) {
    /** @type {(spreads: boolean) => Callable} */
    const each = (spreads) => (table, ...cells) => (/** @type {unknown} */ title, /** @type {any[]} */ ...rest) => {
      const rows = rowsOf(table, cells);
      if (rows.length === 0 && !isVitest) throw new Error("`each` is given no rows");
      const areLists = rows.every(Array.isArray);
      rows.forEach((row, index) => {
        const args = areLists ? /** @type {unknown[]} */ (row) : [row];
        /** @param {Callable} job */
        const bound = (job) => {
          if (!spreads) return (/** @type {unknown} */ context) => job(row, context);
          return !isVitest && !isSuite && job.length > args.length ? (/** @type {unknown} */ done) => job(...args, done) : () => job(...args);
        };
        add(isSuite, mode, titleOf(title, args, index), ...rest.map((it) => (typeof it === "function" ? bound(it) : it)));
      });
    };
    /** @param {Mode} more */
    const also = (more) => declarer(isSuite, { ...mode, ...more });
    /** @type {Record<string, () => unknown>} */
    const members = {
      each: () => each(true), for: () => each(false), skip: () => also({ skip: true }), only: () => also({ only: true }), todo: () => also({ todo: true }),
      failing: () => also({ failing: true }), fails: () => also({ failing: true }), concurrent: () => also({}), sequential: () => also({}),
      skipIf: () => (/** @type {unknown} */ holds) => also(holds ? { skip: true } : {}), runIf: () => (/** @type {unknown} */ holds) => also(holds ? {} : { skip: true }),
    };
    const known = host.partial(isSuite ? "describe" : "test", members);
    return new Proxy((/** @type {unknown} */ title, /** @type {unknown[]} */ ...rest) => add(isSuite, mode, title, ...rest), { get: (_, name) => known[name]?.() });
  }

  /** The tests that have skipped themselves. @type {Set<Test>} */
  const skipped = new Set();

  /** @type {(test: Test, job: Job, context: object, cleanups?: Job[]) => Promise<void>} */
  const attempt = (test, { job, timeout, mode }, context, cleanups) =>
    tests.attempt(test, async () => {
      try {
        const start = tests.elapsed();
        const given = isVitest || job.length === 0 ? job.call(shared, context) : untilDone(test, (done) => job.call(shared, done));
        if (isJest && mode && given !== undefined && typeof given?.then !== "function") throw new Error("a test can only return a promise");
        const result = await given;
        if (isVitest && tests.elapsed() - start > (timeout ?? settings.timeout)) throw new Error("the test has taken longer than its timeout");
        if (isVitest && typeof result === "function") cleanups?.unshift({ job: result });
      } catch (error) {
        if (error === SKIP) return void skipped.add(test);
        if (mode?.failing) return tests.caught(error);
        throw error;
      }
      if (mode?.failing) throw new Error("the test is meant to fail, and passes");
    }, timeout ?? settings.timeout);

  /** @type {(member: Case) => Promise<void>} */
  async function runCase(member) {
    const { test, timeout } = member;
    const line = /** @type {Suite[]} */ (lineOf(member.parent));
    /** @type {Job[]} */
    const cleanups = [];
    const goesOn = () => !test.hasFailed && !skipped.has(test);
    const context = { expect: plan.expect, task: { name: member.name }, skip, onTestFinished: (/** @type {Callable} */ last) => cleanups.unshift({ job: last }) };
    tests.begin(test);
    plan.begin();
    settings.beforeEach();
    for (const hook of line.flatMap((suite) => suite.beforeEach)) if (goesOn()) await attempt(test, hook, context, cleanups);
    if (goesOn()) await attempt(test, member, context);
    if (goesOn()) await attempt(test, { job: plan.end, timeout }, context);
    const after = line.toReversed().flatMap((suite) => (isVitest ? suite.afterEach.toReversed() : suite.afterEach));
    for (const hook of [...after, ...cleanups]) await attempt(test, hook, context);
    tests.end(test);
    if (skipped.has(test)) tests.skip(test);
  }

  /** A hook that belongs to no one test is charged to the nearest.
   * @type {(hooks: Job[], test: Test, cleanups?: Job[]) => Promise<void>} */
  async function runHooks(hooks, test, cleanups) {
    if (hooks.length === 0) return;
    tests.begin(test);
    for (const hook of hooks) await attempt(test, hook, {}, cleanups);
    tests.end(test);
  }

  /** @type {(suite: Suite) => Promise<void>} */
  async function runSuite(suite) {
    const chosen = casesOf(suite).filter(isChosen);
    if (chosen.length === 0) return;
    /** @type {Job[]} */
    const cleanups = [];
    await runHooks(suite.beforeAll, chosen[0].test, cleanups);
    for (const member of suite.members) {
      if ("members" in member) await runSuite(member);
      else if (isChosen(member)) await runCase(member);
    }
    await runHooks([...(isVitest ? suite.afterAll.toReversed() : suite.afterAll), ...cleanups], chosen[chosen.length - 1].test);
  }

  const run = async () => {
    isRunning = true;
    for (const member of casesOf(root)) if (!isChosen(member)) tests.skip(member.test);
    await runSuite(root);
  };
  /** A file that uses only `expect` is a plain script. @type {<Value>(value: Value) => () => Value} */
  const declared = (value) => () => ((tests.runner = run), value);
  /** @param {Hook} name */
  const hook = (name) => declared((/** @type {Callable} */ job, /** @type {number} */ timeout) => void current[name].push({ job, timeout }));
  const [describe, test] = [declarer(true, {}), declarer(false, {})];
  return {
    describe: declared(describe), suite: declared(describe), context: declared(describe), xdescribe: declared(describe.skip), fdescribe: declared(describe.only),
    test: () => ((isJest = !isVitest), declared(test)()), it: declared(test), xtest: declared(test.skip), xit: declared(test.skip), fit: declared(test.only),
    beforeAll: hook("beforeAll"), before: hook("beforeAll"), afterAll: hook("afterAll"), after: hook("afterAll"),
    beforeEach: hook("beforeEach"), afterEach: hook("afterEach"),
  };
};
