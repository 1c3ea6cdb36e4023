// `node:assert`, for tests that run in the tracer. It counts the assertions that are made.

const { compare } = require("./values.js").default();
const tally = { count: 0 };

class AssertionError extends Error {
  name = "AssertionError";
  code = "ERR_ASSERTION";
}

/** @type {(holds: unknown, message?: unknown) => void} */
function ok(holds, message) {
  tally.count++;
  if (!holds) throw message instanceof Error ? message : new AssertionError(String(message ?? "assertion failed"));
}

/** @type {(a: any, b: any) => boolean} */
const looselyEqual = (a, b) => a == b || Object.is(a, b);
/** @type {(a: unknown, b: unknown) => boolean} */
const deeplyEqual = (a, b) => (Object(a) === a ? compare(a, b, 0) !== false : Object.is(a, b));

/** @type {(a: any, b: any) => boolean} */
function deeplyAlike(a, b) {
  if (Object(a) !== a || Object(b) !== b) return Object(a) !== a && Object(b) !== b && looselyEqual(a, b);
  const [kind, other] = [a, b].map((value) => Object.prototype.toString.call(value));
  if (kind !== other || !/Object|Array/.test(kind)) return deeplyEqual(a, b);
  const names = Object.keys(a);
  return names.length === Object.keys(b).length && names.every((name) => Object.hasOwn(b, name) && deeplyAlike(a[name], b[name]));
}

/** Whether what was thrown is as a class, a regex, a function or an object of fields describes it.
 * @type {(error: any, wanted: any) => boolean} */
function fits(error, wanted) {
  if (wanted === undefined || typeof wanted === "string") return true;
  if (wanted instanceof RegExp) return wanted.test(String(error));
  if (typeof wanted === "function") {
    return wanted === Error || wanted.prototype instanceof Error ? error instanceof wanted : wanted(error) === true;
  }
  const names = [...Object.keys(wanted), ...(wanted instanceof Error ? ["name", "message"] : [])];
  return names.every((name) => (wanted[name] instanceof RegExp ? wanted[name].test(error?.[name]) : deeplyEqual(error?.[name], wanted[name])));
}

/** What a job throws, as a list of one or none.
 * @type {(job: Callable) => unknown[]} */
function thrownBy(job) {
  try {
    job();
    return [];
  } catch (error) {
    return [error];
  }
}

/** @type {(job: any) => Promise<unknown[]>} */
const rejectedBy = async (job) => (typeof job === "function" ? job() : job).then(() => [], (/** @type {unknown} */ error) => [error]);

/** @type {(test: (a: any, b: any) => boolean, wanted: boolean) => Callable} */
const asserting = (test, wanted) => (actual, expected, message) => ok(test(actual, expected) === wanted, message);
/** @type {(text: unknown, pattern: RegExp) => boolean} */
const matches = (text, pattern) => typeof text === "string" && pattern.test(text);

/** @type {(equal: (a: any, b: any) => boolean, deepEqual: (a: any, b: any) => boolean) => any} */
const flavour = (equal, deepEqual) =>
  Object.assign(ok.bind(undefined), {
    AssertionError,
    tally,
    ok,
    equal: asserting(equal, true),
    notEqual: asserting(equal, false),
    deepEqual: asserting(deepEqual, true),
    notDeepEqual: asserting(deepEqual, false),
    strictEqual: asserting(Object.is, true),
    notStrictEqual: asserting(Object.is, false),
    deepStrictEqual: asserting(deeplyEqual, true),
    notDeepStrictEqual: asserting(deeplyEqual, false),
    match: asserting(matches, true),
    doesNotMatch: asserting(matches, false),
    fail: (/** @type {unknown} */ message) => ok(false, message),
    ifError: (/** @type {unknown} */ value) => ok(value === undefined || value === null),
    throws: /** @type {Callable} */ ((job, wanted) => ok(thrownBy(job).some((error) => fits(error, wanted)))),
    doesNotThrow: /** @type {Callable} */ ((job) => ok(thrownBy(job).length === 0)),
    rejects: /** @type {Callable} */ (async (job, wanted) => ok((await rejectedBy(job)).some((error) => fits(error, wanted)))),
    doesNotReject: /** @type {Callable} */ (async (job) => ok((await rejectedBy(job)).length === 0)),
  });

const strict = flavour(Object.is, deeplyEqual);
strict.strict = strict;
module.exports = Object.assign(flavour(looselyEqual, deeplyAlike), { strict });
