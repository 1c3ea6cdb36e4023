// `util.format`.

"use strict";

const { checkObject, unsupported } = require("./errors.cjs");
const { inspect } = require("./inspect.cjs");

/** Whether `%s` leaves an object to the method that a program has given it.
 * @param {any} value */
function printsItself(value) {
  if (typeof value[Symbol.toPrimitive] === "function" && !(value instanceof Date)) unsupported("`%s` on an object with `Symbol.toPrimitive`");
  if (typeof value.toString !== "function") return false;
  let owner = value;
  while (!Object.hasOwn(owner, "toString")) owner = Object.getPrototypeOf(owner);
  const maker = Object.getOwnPropertyDescriptor(owner, "constructor")?.value;
  if (owner === value || typeof maker !== "function") return true;
  if (["Object", "Array", "Function", "Date", "RegExp", "Error", "Number", "String", "Boolean", "TypedArray"].includes(maker.name)) {
    return maker.name === "TypedArray";
  }
  // Node goes by a list of the globals that it had when it started.
  return maker.name !== "Buffer" && maker.name in globalThis ? unsupported(`\`%s\` on a value of the class \`${maker.name}\``) : true;
}

/** @param {unknown} value */
function asJson(value) {
  try {
    return String(JSON.stringify(value));
  } catch (error) {
    if (error instanceof TypeError && /circular/i.test(error.message)) return "[Circular]";
    throw error;
  }
}

/** @type {(letter: string, value: any, options: object) => string} */
function converted(letter, value, options) {
  const isObject = typeof value === "object" && value !== null;
  switch (letter) {
    case "s":
      if (typeof value === "function") unsupported("`%s` on a function");
      if (typeof value === "number" || typeof value === "bigint") return inspect(value, options);
      return isObject && !printsItself(value) ? inspect(value, { ...options, depth: 0, colors: false, compact: 3 }) : String(value);
    case "j":
      return asJson(value);
    case "o":
      return Object(value) === value ? unsupported("`%o` on an object") : inspect(value, options);
    case "O":
      return inspect(value, options);
    case "c":
      return "";
    default:
      if (typeof value === "symbol") return "NaN";
      if (typeof value === "bigint" && letter !== "f") return inspect(value, options);
      return inspect(letter === "d" ? Number(value) : letter === "i" ? parseInt(value) : parseFloat(value), options);
  }
}

/** @type {(options: object, ...args: unknown[]) => string} */
function formatWithOptions(options, ...args) {
  if (!Array.isArray(options)) checkObject(options, "inspectOptions");
  let next = 1;
  if (typeof args[0] === "string" && args.length > 1) {
    args[0] = args[0].replace(/%([%sjdOoifc])/g, (whole, letter) => (letter === "%" ? "%" : next < args.length ? converted(letter, args[next++], options) : whole));
  }
  args.splice(1, next - 1);
  return args.map((value) => (typeof value === "string" ? value : inspect(value, options))).join(" ");
}

module.exports = { formatWithOptions };
