// `node:util`.

"use strict";

const { effect, lacking } = require("bbcheck:host");
const { checkType, coded, hide, unsupported, wrongType } = require("./errors.cjs");
const types = require("node:util/types");

const global = /** @type {any} */ (globalThis);
const custom = Symbol.for("nodejs.util.promisify.custom");
/** @type {((a: unknown, b: unknown) => boolean) | undefined} */
let deepEquality;

/** @type {(a: unknown, b: unknown) => boolean} */
const isDeepStrictEqual = (a, b) => (deepEquality ??= require("bbcheck:values").default().isDeepStrictEqual)(a, b);

/** @type {(original: any) => Callable} */
function promisify(original) {
  checkType(original, "original", "function");
  const timer = ["setTimeout", "setImmediate"].find((name) => original === global[name]);
  const ready = timer ? require("node:timers/promises")[timer] : original[custom];
  if (ready) {
    checkType(ready, "util.promisify.custom", "function");
    return Object.defineProperty(ready, custom, { value: ready, configurable: true });
  }
  /** @type {Callable} */
  function promising(...args) {
    return new Promise((resolve, reject) => {
      Reflect.apply(original, this, [...args, (/** @type {unknown} */ error, /** @type {unknown} */ value) => (error ? reject(error) : resolve(value))]);
    });
  }
  Object.setPrototypeOf(promising, Object.getPrototypeOf(original));
  Object.defineProperty(promising, custom, { value: promising, configurable: true });
  return Object.defineProperties(promising, Object.getOwnPropertyDescriptors(original));
}
promisify.custom = custom;

/** @type {(original: Callable) => Callable} */
function callbackify(original) {
  checkType(original, "original", "function");
  /** @type {Callable} */
  function calling(...args) {
    const last = args.pop();
    checkType(last, "last argument", "function");
    const callback = last.bind(this);
    /** @param {unknown} reason */
    const truthy = (reason) => reason || Object.assign(coded(Error, "ERR_FALSY_VALUE_REJECTION", "Promise was rejected with falsy value"), { reason });
    Reflect.apply(original, this, args).then(
      (/** @type {unknown} */ value) => global.process.nextTick(callback, null, value),
      (/** @type {unknown} */ reason) => global.process.nextTick(callback, truthy(reason)),
    );
  }
  const own = Object.getOwnPropertyDescriptors(original);
  if (typeof own.length?.value === "number") own.length.value++;
  if (typeof own.name?.value === "string") own.name.value += "Callbackified";
  return Object.defineProperties(calling, own);
}

/** @type {(child: Function, parent: Function) => void} */
function inherits(child, parent) {
  if (child === undefined || child === null) checkType(child, "ctor", "function");
  if (parent === undefined || parent === null) checkType(parent, "superCtor", "function");
  if (parent.prototype === undefined) throw wrongType("superCtor.prototype", "of type object", undefined);
  hide(child, "super_", parent);
  Object.setPrototypeOf(child.prototype, parent.prototype);
}

/** @type {(original: Callable, message: string, code?: string) => Callable} */
function deprecate(original, message, code) {
  if (code !== undefined) checkType(code, "code", "string");
  let hasWarned = false;
  /** @type {Callable} */
  function deprecated(...args) {
    if (typeof message !== "string") unsupported("`util.deprecate` without a message");
    if (!hasWarned) effect("io", "the warning of `util.deprecate`");
    hasWarned = true;
    return new.target ? Reflect.construct(original, args, new.target) : Reflect.apply(original, this, args);
  }
  if (original.prototype) deprecated.prototype = original.prototype;
  return Object.setPrototypeOf(deprecated, original);
}

/** @param {string} text */
function stripVTControlCharacters(text) {
  checkType(text, "str", "string");
  // oxlint-disable-next-line no-control-regex -- These are what is stripped.
  const [styles, others] = [/\x1b\[(\d{1,4}(;\d{1,4})*)?[mK]/g, /[\x07\x1b\x9b\x9c]/];
  const plain = text.replace(styles, "");
  return others.test(plain) ? unsupported("`util.stripVTControlCharacters` on more than colours") : plain;
}

/** @type {(options: object, ...args: unknown[]) => string} */
const formatWithOptions = (options, ...args) => require("./format.cjs").formatWithOptions(options, ...args);

/** @type {(type: string) => (value: unknown) => boolean} */
const isOfType = (type) => (value) => typeof value === type;

/** @type {Record<string, Callable | object>} */
const util = {
  _extend(/** @type {any} */ target, /** @type {any} */ source) {
    if (typeof source === "object" && source !== null) for (const key of Object.keys(source).reverse()) target[key] = source[key];
    return target;
  },
  callbackify,
  deprecate,
  format: (/** @type {unknown[]} */ ...args) => formatWithOptions({}, ...args),
  formatWithOptions,
  inherits,
  get inspect() {
    return require("./inspect.cjs").inspect;
  },
  isArray: Array.isArray,
  isBoolean: isOfType("boolean"),
  isBuffer: (/** @type {unknown} */ value) => value instanceof Uint8Array && require("node:buffer").Buffer.isBuffer(value),
  isDeepStrictEqual,
  isNull: (/** @type {unknown} */ value) => value === null,
  isNullOrUndefined: (/** @type {unknown} */ value) => value === null || value === undefined,
  isNumber: isOfType("number"),
  isString: isOfType("string"),
  isSymbol: isOfType("symbol"),
  isUndefined: isOfType("undefined"),
  isRegExp: types.isRegExp,
  isObject: (/** @type {unknown} */ value) => typeof value === "object" && value !== null,
  isDate: types.isDate,
  isError: (/** @type {unknown} */ value) => value instanceof Error || types.isNativeError(value),
  isFunction: isOfType("function"),
  isPrimitive: (/** @type {unknown} */ value) => Object(value) !== value,
  promisify,
  stripVTControlCharacters,
  toUSVString: (/** @type {unknown} */ value) => `${value}`.toWellFormed(),
  types,
};
for (const name of [
  "_errnoException", "_exceptionWithHostPort", "debug", "debuglog", "styleText", "getSystemErrorMap", "getSystemErrorName", "log",
  "transferableAbortSignal", "transferableAbortController", "aborted", "parseEnv", "parseArgs", "MIMEType", "MIMEParams",
]) util[name] = lacking(`util.${name}`);
// A realm has these only if its code mentions them.
for (const name of ["TextDecoder", "TextEncoder"]) {
  Object.defineProperty(util, name, { enumerable: true, configurable: true, get: () => global[name] ?? lacking(`util.${name}`) });
}
module.exports = util;
