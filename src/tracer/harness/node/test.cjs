// `node:test`, for tests that run in the tracer. Loading a file only lists its tests, and `runAll` runs them in turn.

const assert = require("node:assert");

/** @typedef {"before" | "after" | "beforeEach" | "afterEach"} Hook */
/** @typedef {{ name: string, body: Callable, isSuite: boolean }} Listed */
/** @typedef {Record<Hook, Callable[]> & { name: string, listed: Listed[], parent?: Suite }} Suite */

/** @type {(name: string, parent?: Suite) => Suite} */
const newSuite = (name, parent) => ({ name, parent, listed: [], before: [], after: [], beforeEach: [], afterEach: [] });
const root = newSuite("");
let current = root;
/** @type {{ name: string, error: string | null, assertions: number }[]} */
const results = [];

/** Takes a name, options and a body, each optional. A test that is skipped gives nothing.
 * @type {(args: any[], isSuite: boolean) => Listed[]} */
function listed(args, isSuite) {
  const [name, options, body] = ["string", "object", "function"].map((type) => args.find((arg) => typeof arg === type));
  return !body || options?.skip || options?.todo ? [] : [{ name: name ?? body.name, body, isSuite }];
}

/** @type {(suite: Suite | undefined, hook: Hook) => Callable[]} */
const inherited = (suite, hook) => (suite ? [...inherited(suite.parent, hook), ...suite[hook]] : []);

/** @type {(jobs: Callable[], context?: object) => Promise<void>} */
async function runEach(jobs, context) {
  for (const job of jobs) {
    if (job.length < 2) await job(context);
    else await new Promise((resolve, reject) => job(context, (/** @type {unknown} */ error) => (error ? reject(error) : resolve(undefined))));
  }
}

/** @type {(test: Listed, suite: Suite) => Promise<void>} */
async function runTest({ name, body }, suite) {
  const inner = newSuite(`${suite.name}${name} > `, suite);
  const counted = assert.tally.count;
  let subtests = Promise.resolve();
  let isSkipped = false;
  let error = null;
  const skip = () => void (isSkipped = true);
  const test = (/** @type {any[]} */ ...args) => (subtests = subtests.then(() => runEach(listed(args, false).map((it) => () => runTest(it, inner)))));
  const context = { name, assert, mock, test, skip, todo: skip, diagnostic() {}, plan() {}, ...hooks(() => inner) };
  try {
    await runEach([...inherited(suite, "beforeEach"), body], context);
    await subtests;
    await runEach([...inner.after, ...inherited(suite, "afterEach").reverse()], context);
  } catch (/** @type {any} */ thrown) {
    error = String(thrown?.name ?? "Error");
  }
  if (!isSkipped) results.push({ name: suite.name + name, error, assertions: assert.tally.count - counted });
}

/** @type {(suite: Suite) => Promise<void>} */
async function runSuite(suite) {
  await runEach(suite.before);
  for (const each of suite.listed) {
    if (each.isSuite) {
      current = newSuite(`${suite.name}${each.name} > `, suite);
      await each.body({ name: each.name });
      await runSuite(current);
    } else {
      await runTest(each, suite);
    }
  }
  await runEach(suite.after);
}

/** @param {() => Suite} suite */
function hooks(suite) {
  const hook = (/** @type {Hook} */ name) => (/** @type {Callable} */ job) => void suite()[name].push(job);
  return { before: hook("before"), after: hook("after"), beforeEach: hook("beforeEach"), afterEach: hook("afterEach") };
}

const mock = {
  /** @param {Callable} original */
  fn(original = () => {}) {
    /** @type {{ arguments: unknown[], result: unknown }[]} */
    const calls = [];
    /** @type {Callable} */
    const spy = function (...args) {
      const result = original.apply(this, args);
      calls.push({ arguments: args, result });
      return result;
    };
    return Object.assign(spy, { mock: { calls, callCount: () => calls.length } });
  },
};

/** @param {boolean} isSuite */
function lister(isSuite) {
  const list = (/** @type {any[]} */ ...args) => void current.listed.push(...listed(args, isSuite));
  return Object.assign(list, { only: list, skip() {}, todo() {} });
}

const [test, suite] = [lister(false), lister(true)];
const runAll = () => runSuite(root).then(() => JSON.stringify(results));
module.exports = Object.assign(test, { test, it: test, suite, describe: suite, mock, runAll }, hooks(() => current));
