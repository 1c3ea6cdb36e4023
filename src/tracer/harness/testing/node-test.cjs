// `node:test`. Each test starts once those before it are done, and may do so while its file is still loading.

"use strict";

const host = require("bbcheck:host");
const assert = require("node:assert");
const untilDone = require("./done.cjs");
const tracker = require("./node-mocks.cjs");

const { tests } = host;
const { setImmediate: realImmediate } = /** @type {any} */ (globalThis);

/** @typedef {"before" | "after" | "beforeEach" | "afterEach"} Hook */
/** A file, a suite or a test, and the tests within it.
 * @typedef {Record<Hook, Callable[]> & { name: string, parent?: Group, queue: Promise<void>, test?: Test, timeout?: number }} Group */

/** @type {(name: string, parent: Group | undefined, start: Promise<void>) => Group} */
const newGroup = (name, parent, queue) => ({ name, parent, queue, before: [], after: [], beforeEach: [], afterEach: [] });
const root = newGroup("", undefined, Promise.resolve());
/** The suite that is being listed, or else the test that is running. */
let current = root;
if (tests) tests.epilogue = () => enqueue(root, () => runOnce(root, "after"));

/** @type {(group: Group | undefined, hook: Hook) => Callable[]} */
const inherited = (group, hook) => (group ? [...inherited(group.parent, hook), ...group[hook]] : []);

/** @type {(job: Callable, context: object) => unknown} */
const invoke = (job, context) => (job.length < 2 ? job.call(context, context) : untilDone(tests?.current(), (done) => job(context, done)));

/** Runs the hooks that belong to no one test, once.
 * @type {(group: Group | undefined, hook: "before" | "after") => Promise<void>} */
async function runOnce(group, hook) {
  if (!group) return;
  if (hook === "before") await runOnce(group.parent, hook);
  for (const job of group[hook].splice(0)) await invoke(job, { name: group.name });
}

/** Puts a job in line.
 * @type {(group: Group, job: () => Promise<void>) => Promise<void>} */
function enqueue(group, job) {
  return (group.queue = group.queue.then(async () => {
    try {
      await job();
    } catch (error) {
      tests?.fail(group.test, error);
    }
  }));
}

/** Takes a name, options and a body, each optional.
 * @type {(group: Group, args: any[]) => { name: string, options: any, body: Callable }} */
function read(group, args) {
  const [own, options = {}, body = () => {}] = ["string", "object", "function"].map((type) => args.find((arg) => typeof arg === type));
  if (options.concurrency && options.concurrency !== 1) host.lack("it runs tests side by side, which the tracer does not");
  return { name: [group.name, own ?? (body.name || "<anonymous>")].filter(Boolean).join(" > "), options, body };
}

/** @type {(group: Group, args: any[], isLeftOut: boolean) => Promise<void>} */
function addTest(group, args, isLeftOut) {
  if (!tests) return Promise.resolve();
  const { name, options, body } = read(group, args);
  const test = tests.list(name);
  if (isLeftOut || options.skip || options.todo) return tests.skip(test), Promise.resolve();
  return enqueue(group, async () => {
    const [inner, mock] = [{ ...newGroup(name, group, Promise.resolve()), test }, tracker()];
    let [isSkipped, isToDo, planned, made] = [false, false, options.plan, 0];
    const skip = () => void (isSkipped = true);
    /** @type {(job: Callable) => Callable} */
    const counted = (job) => (...given) => (made++, job(...given));
    const context = host.partial("t", {
      name: name.split(" > ").pop(), fullName: name, mock, skip, todo: () => void (isSkipped = isToDo = true), diagnostic() {}, runOnly() {}, ...hooks(() => inner),
      assert: new Proxy({}, { get: (_, key) => counted(assert[key] ?? host.lacking(`t.assert.${String(key)}`)) }),
      plan: (/** @type {number} */ count) => void (planned = count),
      test: counted((...given) => addTest(inner, given, false)),
    });
    /** @param {() => unknown} job */
    const attempt = (job) => tests.attempt(test, job, options.timeout ?? group.timeout ?? Infinity);
    const outer = current;
    tests.begin(test);
    await attempt(() => runOnce(group, "before"));
    for (const hook of inherited(group, "beforeEach")) if (!test.hasFailed) await attempt(() => invoke(hook, context));
    current = inner;
    const run = async () => {
      try {
        await invoke(body, context);
      } catch (error) {
        if (!isToDo) throw error;
        tests.caught(error);
      }
    };
    if (!test.hasFailed) await attempt(run);
    current = outer;
    const isLate = await Promise.race([inner.queue, new Promise((resolve) => realImmediate(resolve, true))]);
    if (isLate && !test.hasFailed) host.lack("a subtest is not awaited, which releases of Node treat differently");
    if (planned !== undefined && planned !== made) tests.fail(test, new Error(`plan expected ${planned} assertions but received ${made}`));
    for (const hook of [...inherited(group, "afterEach").reverse(), ...inner.after]) await attempt(() => invoke(hook, context));
    mock.reset();
    tests.end(test);
    if (isSkipped) tests.skip(test);
  });
}

/** @type {(group: Group, args: any[], isLeftOut: boolean) => Promise<void>} */
function addSuite(group, args, isLeftOut) {
  const { name, options, body } = read(group, args);
  if (!tests || isLeftOut || options.skip || options.todo) return Promise.resolve();
  let start = () => {};
  const [outer, suite] = [current, newGroup(name, group, new Promise((resolve) => (start = resolve)))];
  suite.timeout = options.timeout ?? group.timeout;
  current = suite;
  const filled = body({ name });
  current = outer;
  return enqueue(group, async () => {
    if (filled?.then) host.lack("it has an `async` suite, which the tracer lacks");
    start();
    await suite.queue;
    await runOnce(suite, "after");
  });
}

/** @param {() => Group} group */
function hooks(group) {
  const hook = (/** @type {Hook} */ name) => (/** @type {Callable} */ job) => void group()[name].push(job);
  /** That of a file starts at once. @param {Callable} job */
  function before(job) {
    const started = group() === root && [invoke(job, {})];
    hook("before")(started ? () => started[0] : job);
  }
  return { before, after: hook("after"), beforeEach: hook("beforeEach"), afterEach: hook("afterEach") };
}

/** `only` counts only under a flag of Node's. @param {typeof addTest} add */
function declarer(add) {
  const [taken, leftOut] = [false, true].map((isLeftOut) => (/** @type {unknown[]} */ ...args) => add(current.test && tests?.isLoading() ? root : current, args, isLeftOut));
  return Object.assign(taken, { only: taken, skip: leftOut, todo: leftOut });
}

const [test, suite] = [declarer(addTest), declarer(addSuite)];
module.exports = Object.assign(test, { test, it: test, suite, describe: suite, mock: tracker() }, hooks(() => current));
