// `node:util/types`. A value's kind is told by a built-in method that accepts no other.

"use strict";

const { lacking } = require("bbcheck:host");
const { unsupported } = require("./errors.cjs");

/** @typedef {(value: any) => boolean} Test */

/** @type {(kind: { prototype: object }, member: PropertyKey) => Callable} */
function memberOf(kind, member) {
  const { get, value } = /** @type {PropertyDescriptor} */ (Object.getOwnPropertyDescriptor(kind.prototype, member));
  return get ?? value;
}

/** @type {(kind: { prototype: object }, member: string) => Test} */
const accepting = (kind, member) => (value) => {
  // Plain data is common, and a throw is slow.
  if (typeof value !== "object" || value === null || Array.isArray(value) || Object.getPrototypeOf(value) === Object.prototype) return false;
  try {
    memberOf(kind, member).call(value);
    return true;
  } catch {
    return false;
  }
};

/** For the kinds that only their tag shows.
 * @type {(...tags: string[]) => Test} */
const tagged = (...tags) => (value) => tags.includes(Object.prototype.toString.call(value).slice(8, -1));

const typedArrayTag = memberOf(Object.getPrototypeOf(Uint8Array), Symbol.toStringTag);

/** @type {Record<string, Test>} */
const types = {
  isExternal: () => false,
  isDate: accepting(Date, "getTime"),
  isArgumentsObject: tagged("Arguments"),
  isBigIntObject: accepting(BigInt, "valueOf"),
  isBooleanObject: accepting(Boolean, "valueOf"),
  isNumberObject: accepting(Number, "valueOf"),
  isStringObject: accepting(String, "valueOf"),
  isSymbolObject: accepting(Symbol, "valueOf"),
  isNativeError: (value) => (value instanceof Error && Symbol.toStringTag in value ? unsupported("`isNativeError` on an error with a tag") : tagged("Error")(value)),
  isRegExp: accepting(RegExp, "source"),
  isAsyncFunction: tagged("AsyncFunction", "AsyncGeneratorFunction"),
  isGeneratorFunction: tagged("GeneratorFunction", "AsyncGeneratorFunction"),
  isGeneratorObject: tagged("Generator", "AsyncGenerator"),
  isPromise: (value) => value instanceof Promise && (Promise.resolve.call(value.constructor, value) === value || unsupported("`isPromise` on an imitation")),
  isMap: accepting(Map, "size"),
  isSet: accepting(Set, "size"),
  isMapIterator: tagged("Map Iterator"),
  isSetIterator: tagged("Set Iterator"),
  isWeakMap: accepting(WeakMap, "has"),
  isWeakSet: accepting(WeakSet, "has"),
  isArrayBuffer: accepting(ArrayBuffer, "byteLength"),
  isDataView: (value) => ArrayBuffer.isView(value) && !types.isTypedArray(value),
  isSharedArrayBuffer: accepting(SharedArrayBuffer, "byteLength"),
  isProxy: lacking("util.types.isProxy"),
  isModuleNamespaceObject: lacking("util.types.isModuleNamespaceObject"),
  isAnyArrayBuffer: (value) => types.isArrayBuffer(value) || types.isSharedArrayBuffer(value),
  isBoxedPrimitive: (value) => ["Number", "String", "Boolean", "BigInt", "Symbol"].some((kind) => types[`is${kind}Object`](value)),
  isArrayBufferView: ArrayBuffer.isView,
  isTypedArray: (value) => typedArrayTag.call(value) !== undefined,
  isKeyObject: () => false,
  isCryptoKey: () => false,
};
for (const kind of ["Uint8", "Uint8Clamped", "Uint16", "Uint32", "Int8", "Int16", "Int32", "Float32", "Float64", "BigInt64", "BigUint64"]) {
  types[`is${kind}Array`] = (value) => typedArrayTag.call(value) === `${kind}Array`;
}
module.exports = types;
