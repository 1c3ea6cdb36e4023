// Fills in globals that the engine lacks, and notices behaviour that differs between engines.
// It is loaded only for code that mentions one of them.

/**
 * @param {Sandbox} sandbox
 * @param {boolean} checksSorts False while a call is measured, as the check would be counted too.
 */
export default function portability({ fallShort }, checksSorts) {
  const global = /** @type {any} */ (globalThis);
  /** @type {(owner: any, name: string, value: unknown) => void} */
  const put = (owner, name, value) => {
    Object.defineProperty(owner, name, { value, writable: true, configurable: true });
  };

  /** The order that V8 gives a short list: the first run, then binary insertion.
   * @type {(items: unknown[], compare: Callable) => unknown[]} */
  function insertionSort(items, compare) {
    if (items.length < 2) return items;
    const falling = compare(items[1], items[0]) < 0;
    let done = 2;
    while (done < items.length && compare(items[done], items[done - 1]) < 0 === falling) done++;
    if (falling) items.splice(0, done, ...items.slice(0, done).reverse());
    for (; done < items.length; done++) {
      let [low, high] = [0, done];
      while (low < high) {
        const middle = (low + high) >> 1;
        if (compare(items[done], items[middle]) < 0) high = middle;
        else low = middle + 1;
      }
      items.splice(low, 0, items.splice(done, 1)[0]);
    }
    return items;
  }

  // Two algorithms agree on every consistent comparator, so where they differ the engine decides the order.
  const { sort } = Array.prototype;
  put(Array.prototype, "sort", /** @type {Callable} */ (function (compare) {
    if (typeof compare !== "function" || !checksSorts) return sort.call(this, compare);
    const items = Array.from(this);
    const other = items.length < 64 && !items.includes(undefined) ? insertionSort(items.slice(), compare) : undefined;
    sort.call(items, compare);
    if (other ? other.some((item, at) => !Object.is(item, items[at])) : items.length > 1 && typeof compare(items[0], items[1]) === "boolean") {
      fallShort("it sorts with an inconsistent comparator, so the order depends on the engine");
    }
    items.forEach((item, at) => (this[at] = item));
    return this;
  }));
  if (checksSorts) put(Array.prototype, "toSorted", /** @type {Callable} */ (function (compare) {
    return Array.from(this).sort(compare);
  }));

  /** @type {(owner: any, name: string, isPortable?: (self: any, args: any[]) => boolean) => void} */
  const local = (owner, name, isPortable) => {
    const original = owner[name];
    put(owner, name, /** @type {Callable} */ (function (...args) {
      if (!isPortable?.(this, args)) fallShort(`\`${name}\` depends on the locale and the engine`);
      return original.apply(this, args);
    }));
  };
  // Digits and letters of one case have the same order in the usual locales as in Unicode.
  local(String.prototype, "localeCompare", (self, args) => args.length === 1 && (self === args[0] || /^([a-z0-9]*|[A-Z0-9]*)$/.test(`${self}${args[0]}`)));
  for (const name of ["toLocaleLowerCase", "toLocaleUpperCase"]) local(String.prototype, name, (_, args) => args.length === 0);
  for (const owner of [Number, BigInt, Array, Date]) local(owner.prototype, "toLocaleString");
  for (const name of ["toLocaleDateString", "toLocaleTimeString"]) local(Date.prototype, name);

  /** A copy of an object whose own properties are left behind, or nothing for another.
   * @type {(value: any, seen: Map<unknown, unknown>) => unknown} */
  function cloneOfBuiltin(value, seen) {
    if (value instanceof ArrayBuffer) return value.slice(0);
    if (ArrayBuffer.isView(value)) {
      const view = /** @type {any} */ (value);
      return new global[view[Symbol.toStringTag]](clone(view.buffer, seen), view.byteOffset, view.length ?? view.byteLength);
    }
    if (value instanceof Error) return new (global[value.name] ?? Error)(value.message, "cause" in value ? { cause: clone(value.cause, seen) } : {});
    const kind = /** @type {any[]} */ ([Date, RegExp, Number, String, Boolean]).find((builtin) => value instanceof builtin);
    return kind && new kind(value.valueOf());
  }

  /** @type {(value: any, seen: Map<unknown, unknown>) => unknown} */
  function clone(value, seen) {
    if (typeof value === "function" || typeof value === "symbol" || [Promise, WeakMap, WeakSet].some((kind) => value instanceof kind)) {
      throw Object.assign(new Error("the value could not be cloned"), { name: "DataCloneError" });
    }
    if (typeof value !== "object" || value === null) return value;
    if (seen.has(value)) return seen.get(value);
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

  put(global, "TextEncoder", class TextEncoder {
    encoding = "utf-8";
    encode(text = "") {
      const bytes = unescape(encodeURIComponent(String(text).toWellFormed()));
      return Uint8Array.from(bytes, (byte) => byte.charCodeAt(0));
    }
    encodeInto() {
      fallShort("it uses `encodeInto`, which the tracer lacks");
    }
  });
  put(global, "TextDecoder", class TextDecoder {
    encoding = "utf-8";
    constructor(label = "utf-8") {
      if (!/^utf-?8$/i.test(label)) fallShort(`it decodes ${label}, which the tracer cannot`);
    }
    /** @param {any} bytes */
    decode(bytes = []) {
      const view = ArrayBuffer.isView(bytes) ? new Uint8Array(bytes.buffer, bytes.byteOffset, bytes.byteLength) : new Uint8Array(bytes);
      try {
        return decodeURIComponent(Array.from(view, (byte) => `%${byte.toString(16).padStart(2, "0")}`).join("")).replace(/^\ufeff/, "");
      } catch {
        fallShort("it decodes malformed UTF-8, which the tracer cannot");
        return "";
      }
    }
  });
}
