// `assert.AssertionError`. Node makes most messages from a diff or from the caller's source, and those are withheld.

"use strict";

const { tests } = require("bbcheck:host");
const { checkObject, hide, shown, withhold } = require("./errors.cjs");

/** @type {(given: unknown, actual: unknown, expected: unknown, operator: unknown) => string | undefined} */
function messageOf(given, actual, expected, operator) {
  const relation = operator === "strictEqual" ? "equal" : operator === "deepStrictEqual" ? "deep-equal" : undefined;
  // These two add their diff even to a message that is given.
  if (given !== undefined && given !== null && !relation) return String(given);
  if (Object(actual) === actual || Object(expected) === expected) return undefined;
  const [left, right] = [String(shown(actual)), String(shown(expected))];
  if (left.length + right.length > 70 || (left + right).includes("\\n")) return undefined;
  if (operator === "==" || operator === "!=") return `${left} ${operator} ${right}`;
  if (operator === "notStrictEqual") return `Expected "actual" to be strictly unequal to:${left.length > 5 ? "\n\n" : " "}${left}`;
  if (left.length + right.length > 12 || left === right || (actual === 0 && expected === 0)) return undefined;
  return relation && `${given || `Expected values to be strictly ${relation}:`}\n\n${left} !== ${right}\n`;
}

/** What a failed assertion wanted and got, for a report on tests.
 * @type {(error: AssertionError, show: Show) => Account} */
function accountOf(error, show) {
  const { actual, expected, operator = "" } = error;
  const note = error.generatedMessage ? undefined : Object.getOwnPropertyDescriptor(error, "message")?.value?.split("\n")[0];
  if (operator === "fail") return { note: note ?? "`assert.fail` is reached" };
  if (/^(throws|rejects)$/.test(operator)) {
    const wanted = typeof expected === "function" ? expected.name : expected === undefined ? "" : `an error like ${show(expected)}`;
    return { expected: wanted || "an error", actual: actual === undefined ? "no error" : show(actual) };
  }
  if (/^(doesNot(Throw|Reject)|ifError)$/.test(operator)) return { expected: "no error", actual: show(actual) };
  const relation = operator === "match" ? "a match of " : operator === "doesNotMatch" ? "no match of " : /^(not|!)/.test(operator) ? "anything but " : "";
  return { expected: relation + show(expected), actual: show(actual), note, subject: [actual] };
}

class AssertionError extends Error {
  /** @param {{ message?: unknown, actual?: unknown, expected?: unknown, operator?: string }} options */
  constructor(options) {
    checkObject(options, "options");
    const { message, actual, expected, operator } = options;
    const text = messageOf(message, actual, expected, operator);
    super(text);
    if (text === undefined) withholdMessage(this);
    this.generatedMessage = !message;
    hide(this, "name", "AssertionError");
    this.code = "ERR_ASSERTION";
    this.actual = actual;
    this.expected = expected;
    this.operator = operator;
    tests?.raise(this, (show) => accountOf(this, show));
  }

  toString() {
    return `${this.name} [${this.code}]: ${this.message}`;
  }
}

/** @param {Error} error */
function withholdMessage(error) {
  withhold(error, "message", "the message that `node:assert` generates");
  return error;
}

module.exports = { AssertionError, withholdMessage };
