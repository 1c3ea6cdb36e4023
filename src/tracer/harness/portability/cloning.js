// `structuredClone`.

const ERRORS = new Set(["Eval", "Range", "Reference", "Syntax", "Type", "URI"].map((name) => `${name}Error`));

/** @type {Shim} */
export default function cloning({ fallShort }, { put, unworded }) {
  const global = /** @type {any} */ (globalThis);
  const UNCLONABLE = [Promise, WeakMap, WeakSet, WeakRef, Symbol, Iterator];

  /** A copy of an object whose own properties are left behind, or nothing for another.
   * @type {(value: any, seen: Map<unknown, unknown>) => unknown} */
  function cloneOfBuiltin(value, seen) {
    if (value instanceof ArrayBuffer) return value.slice(0);
    if (ArrayBuffer.isView(value)) {
      const view = /** @type {any} */ (value);
      return new global[view[Symbol.toStringTag]](clone(view.buffer, seen), view.byteOffset, view.length ?? view.byteLength);
    }
    if (Error.isError(value)) {
      const copy = new global[ERRORS.has(value.name) ? value.name : "Error"](Object.hasOwn(value, "message") ? value.message : undefined);
      seen.set(value, copy);
      if (Object.hasOwn(value, "cause")) put(copy, "cause", clone(value.cause, seen));
      return copy;
    }
    if (value instanceof BigInt) return Object(value.valueOf());
    const kind = /** @type {any[]} */ ([Date, RegExp, Number, String, Boolean]).find((builtin) => value instanceof builtin);
    return kind && new kind(value.valueOf());
  }

  /** @type {(value: any, seen: Map<unknown, unknown>) => unknown} */
  function clone(value, seen) {
    if (typeof value === "function" || typeof value === "symbol" || (typeof value === "object" && UNCLONABLE.some((kind) => value instanceof kind))) {
      throw unworded(new global.DOMException("", "DataCloneError"), "the value could not be cloned");
    }
    if (typeof value !== "object" || value === null) return value;
    if (seen.has(value)) return seen.get(value);
    const tag = value[Symbol.toStringTag];
    if (tag === "DOMException" || tag === "SharedArrayBuffer" || tag === "URL" || tag === "URLSearchParams") fallShort(`it clones a ${tag}, which the tracer cannot`);
    const whole = cloneOfBuiltin(value, seen);
    if (whole) return seen.set(value, whole).get(value);
    /** @type {any} */
    // oxlint-disable-next-line unicorn/no-new-array -- Holes have to stay holes.
    const copy = Array.isArray(value) ? new Array(value.length) : value instanceof Map ? new Map() : value instanceof Set ? new Set() : {};
    seen.set(value, copy);
    if (value instanceof Map) value.forEach((item, key) => copy.set(clone(key, seen), clone(item, seen)));
    else if (value instanceof Set) value.forEach((item) => copy.add(clone(item, seen)));
    else for (const key of Object.keys(value)) {
      Object.defineProperty(copy, key, { value: clone(value[key], seen), writable: true, enumerable: true, configurable: true });
    }
    return copy;
  }
  put(global, "structuredClone", (/** @type {unknown} */ value, /** @type {any} */ options) => {
    if (options?.transfer) fallShort("it transfers a buffer, which the tracer cannot");
    return clone(value, new Map());
  });
}
