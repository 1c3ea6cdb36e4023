// Values as text, and arguments whose writes are seen.

import { types } from "node:util";

/** The proxies that `watched` made. */
const watchers = new WeakSet();

/** @type {(value: unknown) => value is Record<string, any>} */
export const isObject = (value) => typeof value === "object" && value !== null;

/** @type {(value: unknown) => boolean} */
const isForeignProxy = (value) => types.isProxy(value) && !watchers.has(/** @type {object} */ (value));

/** Source text for plain data, equal for equal values. It runs none of the program's code, and marks the rest as `<opaque>`.
 * @type {(value: unknown, signedZero?: boolean, depth?: number) => string} */
export function show(value, signedZero = true, depth = 0) {
  if (typeof value === "string") return JSON.stringify(value);
  if (typeof value === "function" || depth > 5) return "<opaque>";
  if (!isObject(value)) return signedZero && Object.is(value, -0) ? "-0" : String(value);
  const inner = (/** @type {unknown} */ part) => show(part, signedZero, depth + 1);
  if (types.isMap(value) || types.isSet(value)) return `new ${value.constructor.name}(${inner([...value])})`;
  if (types.isRegExp(value)) return `<opaque>${value}@${value.lastIndex}`;
  const field = (/** @type {string} */ key) => {
    const descriptor = /** @type {PropertyDescriptor} */ (Object.getOwnPropertyDescriptor(value, key));
    return "value" in descriptor ? inner(descriptor.value) : "<opaque>";
  };
  const keys = Object.keys(value);
  if (Array.isArray(value) && keys.length === value.length && keys.every((key, at) => key === `${at}`)) return `[${keys.map(field).join(", ")}]`;
  const fields = `{ ${keys.sort().map((key) => `${JSON.stringify(key)}: ${field(key)}`).join(", ")} }`;
  if (Array.isArray(value)) return `Object.assign(Array(${value.length}), ${fields})`;
  return Object.getPrototypeOf(value) === Object.prototype && !isForeignProxy(value) ? fields : `<opaque>${fields}`;
}

/** @type {(text: string) => boolean} */
export const isOpaque = (text) => text.includes("<opaque>");

/** A deep copy of plain data that tells of each write. A write is idle if it only restates a length, or deletes nothing.
 * @type {(value: unknown, onWrite: (isIdle: boolean) => void) => unknown} */
export function watched(value, onWrite) {
  if (!isObject(value)) return value;
  const copy = Array.isArray(value)
    ? value.map((item) => watched(item, onWrite))
    : Object.fromEntries(Object.entries(value).map(([key, item]) => [key, watched(item, onWrite)]));
  const proxy = new Proxy(/** @type {Record<string, unknown>} */ (copy), {
    defineProperty(target, key, descriptor) {
      const isRestated = key === "length" && descriptor.value === target.length;
      const isDone = Reflect.defineProperty(target, key, descriptor);
      onWrite(isRestated || !isDone);
      return isDone;
    },
    deleteProperty(target, key) {
      onWrite(!Object.hasOwn(target, key));
      return Reflect.deleteProperty(target, key);
    },
    preventExtensions(target) {
      onWrite(false);
      return Reflect.preventExtensions(target);
    },
  });
  watchers.add(proxy);
  return proxy;
}

/** `structuredClone`, which refuses proxies, for values that may hold watched arguments.
 * @type {(value: unknown) => unknown} */
export function clone(value) {
  const copies = new Map();
  /** @type {(part: unknown) => unknown} */
  const unwatched = (part) => {
    if (!isObject(part) || isForeignProxy(part)) return part;
    if (copies.has(part)) return copies.get(part);
    /** @type {Record<string, any>} */
    const copy = Array.isArray(part) ? Object.assign([], { length: part.length }) : {};
    copies.set(part, copy);
    for (const key of Object.keys(part)) copy[key] = unwatched(part[key]);
    return copy;
  };
  return structuredClone(unwatched(value));
}

/** The objects that can be reached through data properties, prototypes and collections, each with how many it holds.
 * @type {(value: unknown, found?: Map<object, number>) => Map<object, number>} */
export function reachable(value, found = new Map()) {
  if (!isObject(value) || found.has(value)) return found;
  const isCollection = types.isMap(value) || types.isSet(value);
  const parts = isCollection ? [...value.values()] : Object.keys(value).map((key) => Object.getOwnPropertyDescriptor(value, key)?.value);
  found.set(value, parts.length);
  for (const part of [...parts, Object.getPrototypeOf(value)]) reachable(part, found);
  return found;
}
