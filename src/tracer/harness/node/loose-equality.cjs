// The comparison of `assert.deepEqual`, which takes `==` for primitives and ignores prototypes.

"use strict";

const { unsupported } = require("./errors.cjs");

/** @type {(a: any, b: any) => boolean} */
const looselyEqual = (a, b) => a == b || Object.is(a, b);

/** @type {(value: unknown) => boolean} */
const isObject = (value) => typeof value === "object" && value !== null;

/** @type {(a: unknown, b: unknown, isStrictlyEqual: (a: unknown, b: unknown) => boolean) => boolean} */
function deeplyAlike(left, right, isStrictlyEqual) {
  /** @type {Set<object>} */
  const open = new Set();

  /** @type {(a: any, b: any) => boolean} */
  function alike(a, b) {
    if (a === b) return true;
    if (!isObject(a) || !isObject(b)) return !isObject(a) && !isObject(b) && looselyEqual(a, b);
    const [kind, other] = [a, b].map((value) => Object.prototype.toString.call(value).slice(8, -1));
    const names = Object.keys(a);
    if (kind !== other || names.length !== Object.keys(b).length) return false;
    if (open.has(a)) return isStrictlyEqual(left, right) || unsupported("`assert.deepEqual` on a cycle");
    open.add(a);
    const result = contentAlike(a, b, kind) && names.every((name) => Object.prototype.propertyIsEnumerable.call(b, name) && alike(a[name], b[name]));
    open.delete(a);
    return result;
  }

  /** @type {(a: any, b: any, kind: string) => boolean} */
  function contentAlike(a, b, kind) {
    if (kind === "Object" && !(a instanceof Error || b instanceof Error)) return true;
    if (kind === "Array" || /^(Big)?(Int|Uint)\d+(Clamped)?Array$/.test(kind)) return a.length === b.length;
    if (kind.startsWith("Float") && ArrayBuffer.isView(a)) return Array.prototype.every.call(a, (item, at) => item === b[at]);
    if (kind === "Date" && !Number.isNaN(a.getTime())) return a.getTime() === b.getTime();
    if (kind === "RegExp") return a.source === b.source && a.flags === b.flags && a.lastIndex === b.lastIndex;
    if (kind === "Number" || kind === "String" || kind === "Boolean") return Object.is(a.valueOf(), b.valueOf());
    if (kind === "Error" && (a.name !== b.name || a.message !== b.message)) return false;
    if ([a, b].every((value) => value instanceof Map || value instanceof Set)) {
      if (a.size !== b.size) return false;
      const others = [...b];
      const isIn = (/** @type {any} */ entry) => (kind === "Set" ? b.has(entry) : b.has(entry[0]) && alike(entry[1], b.get(entry[0])));
      const rest = [...a].filter((entry) => !isIn(entry));
      if (rest.length === 0) return true;
      if (rest.some((entry) => !others.some((other) => alike(entry, other)))) return false;
    }
    // As `==` is not transitive, which members Node pairs up depends on its order of search.
    return isStrictlyEqual(a, b) || unsupported(`\`assert.deepEqual\` on values of the kind \`${kind}\``);
  }

  return alike(left, right);
}

module.exports = { looselyEqual, deeplyAlike };
