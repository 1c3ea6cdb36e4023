// The errors of Node's modules, with their codes and messages, and the checks of arguments that raise them.

"use strict";

const { lack } = require("bbcheck:host");

/** @type {(what: string) => never} */
const unsupported = (what) => lack(`it uses ${what}, which the tracer lacks`);

/** @type {<Owner>(owner: Owner, name: PropertyKey, value: unknown) => Owner} */
const hide = (owner, name, value) => Object.defineProperty(owner, name, { value, writable: true, configurable: true, enumerable: false });

/** A property whose value cannot be told. Only code that reads it is cut off.
 * @type {(owner: object, name: string, what: string) => void} */
function withhold(owner, name, what) {
  Object.defineProperty(owner, name, {
    configurable: true,
    get: () => unsupported(what),
    set(value) {
      hide(this, name, value);
    },
  });
}

/** @this {Error & { code: string }} */
function toString() {
  return `${this.name} [${this.code}]: ${this.message}`;
}

/** An error that Node raises in its native code. Without a message, reading it ends the run.
 * @type {(kind: ErrorConstructor, code: string, message?: string) => Error} */
function nativeError(kind, code, message) {
  const error = Object.assign(new kind(message), { code });
  if (message === undefined) withhold(error, "message", `the message of an \`${code}\` error`);
  return error;
}

/** @type {typeof nativeError} */
const coded = (kind, code, message) => hide(nativeError(kind, code, message), "toString", toString);

/** What `util.inspect` gives, if that can be told.
 * @type {(value: unknown, options?: object) => string | undefined} */
const shown = (value, options) => require("./inspect.cjs").attempt(value, options);

/** @type {(start: string, end: string | undefined) => string | undefined} */
const joined = (start, end) => (end === undefined ? undefined : start + end);

/** @type {(value: any) => string | undefined} */
function received(value) {
  if (value === null || value === undefined) return String(value);
  if (typeof value === "function") return `function ${value.name}`;
  if (typeof value === "object") return value.constructor?.name ? `an instance of ${value.constructor.name}` : shown(value, { depth: -1 });
  if (typeof value !== "string") return `type ${typeof value} (${shown(value)})`;
  const start = value.length > 28 ? `${value.slice(0, 25)}...` : value;
  return `type string (${start.includes("'") ? JSON.stringify(start) : `'${start}'`})`;
}

/** @type {(name: string, wanted: string, value: unknown) => Error} */
function wrongType(name, wanted, value) {
  const subject = name.endsWith(" argument") ? name : `"${name}" ${name.includes(".") ? "property" : "argument"}`;
  return coded(TypeError, "ERR_INVALID_ARG_TYPE", joined(`The ${subject} must be ${wanted}. Received `, received(value)));
}

/** @type {(name: string, range: string, value: number | bigint) => Error} */
function outOfRange(name, range, value) {
  const isLong = (typeof value === "bigint" || Number.isInteger(value)) && Math.abs(Number(value)) > 2 ** 32;
  const digits = Object.is(value, -0) ? "-0" : isLong ? String(value).replace(/(?<=[^-])(?=(...)+$)/g, "_") : String(value);
  const message = `The value of "${name}" is out of range. It must be ${range}. Received ${digits}${typeof value === "bigint" ? "n" : ""}`;
  return coded(RangeError, "ERR_OUT_OF_RANGE", message);
}

/** @type {(value: unknown, name: string, type: "string" | "number" | "function" | "boolean") => void} */
function checkType(value, name, type) {
  if (typeof value !== type) throw wrongType(name, `of type ${type}`, value);
}

/** @type {(value: unknown, name: string) => void} */
function checkObject(value, name) {
  if (typeof value !== "object" || value === null || Array.isArray(value)) throw wrongType(name, "of type object", value);
}

/** @type {(value: number, name: string, high: number) => void} */
function checkIndex(value, name, high) {
  checkType(value, name, "number");
  if (!Number.isInteger(value)) throw outOfRange(name, "an integer", value);
  if (value < 0 || value > high) throw outOfRange(name, `>= 0 && <= ${high}`, value);
}

module.exports = { unsupported, hide, withhold, nativeError, coded, shown, joined, received, wrongType, outOfRange, checkType, checkObject, checkIndex };
