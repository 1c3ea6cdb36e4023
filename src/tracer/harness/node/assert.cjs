// `node:assert`.

"use strict";

const { lacking, tests } = require("bbcheck:host");
const { AssertionError, withholdMessage } = require("./assertion-error.cjs");
const { coded, joined, received, shown, unsupported, checkType, wrongType } = require("./errors.cjs");
const { deeplyAlike, looselyEqual } = require("./loose-equality.cjs");

/** @type {((a: unknown, b: unknown) => boolean) | undefined} */
let deepEquality;

/** @type {(a: unknown, b: unknown) => boolean} */
const deeplyEqual = (a, b) => (deepEquality ??= require("bbcheck:values").default().isDeepStrictEqual)(a, b);

/** A failure whose message the program did not give. `text` is missing if it cannot be told.
 * @type {(fields: { actual?: unknown, expected?: unknown, operator: string }, text: string | undefined, generatedMessage: boolean) => Error} */
function failure(fields, text, generatedMessage) {
  const error = Object.assign(new AssertionError({ ...fields, message: text ?? "" }), { generatedMessage });
  return text === undefined ? withholdMessage(error) : error;
}

/** @param {any[]} args */
function check(args) {
  tests?.count();
  const [actual, message] = args;
  if (actual) return;
  const fields = { actual, expected: true, operator: "==" };
  if (message instanceof Error) throw message;
  if (message !== undefined && message !== null) throw failure(fields, String(message), false);
  throw failure(fields, args.length === 0 ? "No value argument passed to `assert.ok()`" : undefined, true);
}

/** @type {(operator: string, test: (a: any, b: any) => boolean, wanted: boolean) => Callable} */
const comparing = (operator, test, wanted) => (...args) => {
  tests?.count();
  if (args.length < 2) throw coded(TypeError, "ERR_MISSING_ARGS", 'The "actual" and "expected" arguments must be specified');
  const [actual, expected, message] = args;
  if (test(actual, expected) !== wanted) throw message instanceof Error ? message : new AssertionError({ actual, expected, message, operator });
};

/** @type {(operator: string, wanted: boolean) => Callable} */
const matching = (operator, wanted) => (actual, expected, message) => {
  tests?.count();
  if (!(expected instanceof RegExp)) throw wrongType("regexp", "an instance of RegExp", expected);
  if (typeof actual === "string" && expected.test(actual) === wanted) return;
  throw message instanceof Error ? message : failure({ actual, expected, operator }, message ? String(message) : undefined, !message);
};

/** @type {Callable} */
function fail(...args) {
  tests?.count();
  if (args.length > 1) unsupported("`assert.fail` with several arguments");
  const [message] = args;
  if (message instanceof Error) throw message;
  throw args.length === 0 || message === undefined || message === null ? failure({ operator: "fail" }, "Failed", true) : new AssertionError({ message, operator: "fail" });
}

/** @param {any} actual */
function ifError(actual) {
  tests?.count();
  if (actual === undefined || actual === null) return;
  const isDescribed = typeof actual === "object" && typeof actual.message === "string";
  const text = isDescribed ? (actual.message === "" && actual.constructor ? actual.constructor.name : actual.message) : shown(actual);
  throw failure({ actual, expected: null, operator: "ifError" }, joined("ifError got unwanted exception: ", text), false);
}

/** What a job throws, as a list of one or none.
 * @type {(job: Callable) => any[]} */
function thrownBy(job) {
  checkType(job, "fn", "function");
  try {
    job();
    return [];
  } catch (error) {
    tests?.caught(error);
    return [error];
  }
}

/** @param {any} value */
const isPromising = (value) => value instanceof Promise || (typeof value === "object" && typeof value?.then === "function" && typeof value.catch === "function");

/** @type {(job: any) => Promise<any[]>} */
async function rejectedBy(job) {
  const promise = typeof job === "function" ? job() : job;
  if (!isPromising(promise)) {
    if (typeof job !== "function") throw wrongType("promiseFn", "of type function or an instance of Promise", job);
    const message = joined('Expected instance of Promise to be returned from the "promiseFn" function but got ', received(promise));
    throw coded(TypeError, "ERR_INVALID_RETURN_VALUE", message && `${message}.`);
  }
  try {
    await promise;
    return [];
  } catch (error) {
    tests?.caught(error);
    return [error];
  }
}

/** Whether what was thrown is as a regex, a class or a function describes it.
 * @type {(error: unknown, wanted: any) => boolean} */
function fits(error, wanted) {
  if (wanted instanceof RegExp) return wanted.test(String(error));
  if (wanted.prototype !== undefined && error instanceof wanted) return true;
  return !Object.prototype.isPrototypeOf.call(Error, wanted) && wanted.call({}, error) === true;
}

/** @type {(error: any, wanted: any) => boolean} */
function hasFields(error, wanted) {
  if (typeof error !== "object" || error === null) return false;
  const names = [...Object.keys(wanted), ...(wanted instanceof Error ? ["name", "message"] : [])];
  if (names.length === 0) throw coded(TypeError, "ERR_INVALID_ARG_VALUE", joined("The argument 'error' may not be an empty object. Received ", shown(wanted)));
  const isMatched = (/** @type {string} */ name) => typeof error[name] === "string" && wanted[name] instanceof RegExp && wanted[name].test(error[name]);
  return names.every((name) => isMatched(name) || (name in error && deeplyEqual(error[name], wanted[name])));
}

/** @type {(operator: string, thrown: any[], rest: any[]) => void} */
function expectError(operator, thrown, rest) {
  tests?.count();
  const [actual] = thrown;
  const [expected, message] = typeof rest[0] === "string" ? [undefined, rest[0]] : rest;
  if (typeof rest[0] === "string" ? rest.length > 1 : expected !== undefined && expected !== null && Object(expected) !== expected) {
    throw wrongType("error", "of type function or an instance of Error, RegExp, or Object", rest[0]);
  }
  if (typeof rest[0] === "string" && thrown.length > 0 && (typeof actual === "object" ? actual?.message : actual) === message) {
    throw coded(TypeError, "ERR_AMBIGUOUS_ARGUMENT");
  }
  if (thrown.length === 0) {
    const details = `${expected?.name ? ` (${expected.name})` : ""}${message ? `: ${message}` : "."}`;
    throw failure({ expected, operator }, `Missing expected ${operator === "throws" ? "exception" : "rejection"}${details}`, false);
  }
  const isByFields = typeof expected !== "function" && !(expected instanceof RegExp);
  if (!expected || (isByFields ? hasFields : fits)(actual, expected)) return;
  const hasDiff = isByFields && (typeof actual !== "object" || actual === null);
  throw failure({ actual, expected, operator }, message && !hasDiff ? String(message) : undefined, !message);
}

/** @type {(operator: string, thrown: any[], rest: any[]) => void} */
function expectNoError(operator, thrown, rest) {
  tests?.count();
  if (thrown.length === 0) return;
  const [actual] = thrown;
  const [expected, message] = typeof rest[0] === "string" ? [undefined, rest[0]] : rest;
  if (expected && typeof expected !== "function" && !(expected instanceof RegExp)) throw wrongType("expected", "of type function or an instance of RegExp", expected);
  if (expected && !fits(actual, expected)) throw actual;
  const start = `Got unwanted ${operator === "doesNotThrow" ? "exception" : "rejection"}${message ? `: ${message}` : "."}`;
  // A message that is withheld has to stay unread.
  const isWithheld = actual instanceof Error && Object.getOwnPropertyDescriptor(actual, "message")?.get;
  throw failure({ actual, expected, operator }, isWithheld ? undefined : `${start}\nActual message: "${actual?.message}"`, false);
}

/** @type {(a: unknown, b: unknown) => boolean} */
const alike = (a, b) => deeplyAlike(a, b, deeplyEqual);
/** @type {Callable} */
const ok = (...args) => check(args);
/** @type {Callable} */
const strict = (...args) => check(args);

/** @type {Record<string, any>} */
const members = {
  fail,
  AssertionError,
  ok,
  equal: comparing("==", looselyEqual, true),
  notEqual: comparing("!=", looselyEqual, false),
  deepEqual: comparing("deepEqual", alike, true),
  notDeepEqual: comparing("notDeepEqual", alike, false),
  deepStrictEqual: comparing("deepStrictEqual", deeplyEqual, true),
  notDeepStrictEqual: comparing("notDeepStrictEqual", deeplyEqual, false),
  strictEqual: comparing("strictEqual", Object.is, true),
  notStrictEqual: comparing("notStrictEqual", Object.is, false),
  throws: /** @type {Callable} */ ((job, ...rest) => expectError("throws", thrownBy(job), rest)),
  rejects: /** @type {Callable} */ (async (job, ...rest) => expectError("rejects", await rejectedBy(job), rest)),
  doesNotThrow: /** @type {Callable} */ ((job, ...rest) => expectNoError("doesNotThrow", thrownBy(job), rest)),
  doesNotReject: /** @type {Callable} */ (async (job, ...rest) => expectNoError("doesNotReject", await rejectedBy(job), rest)),
  ifError,
  match: matching("match", true),
  doesNotMatch: matching("doesNotMatch", false),
  CallTracker: lacking("assert.CallTracker"),
  strict,
};
Object.assign(strict, members, {
  equal: members.strictEqual,
  notEqual: members.notStrictEqual,
  deepEqual: members.deepStrictEqual,
  notDeepEqual: members.notDeepStrictEqual,
});
module.exports = Object.assign(ok, members);
