// The mock functions of Jest and of Vitest.

"use strict";

const { lack } = require("bbcheck:host");

const made = new WeakSet();
/** A function cannot pass for a mock by having its properties.
 * @type {(value: any) => boolean} */
const isMock = (value) => made.has(value);

/** The property as it is found on an object or what that inherits from.
 * @type {(owner: object | null, key: PropertyKey) => PropertyDescriptor | undefined} */
const descriptorOf = (owner, key) => (owner ? (Object.getOwnPropertyDescriptor(owner, key) ?? descriptorOf(Object.getPrototypeOf(owner), key)) : undefined);

/** Gives a property another value, or another getter or setter. The result undoes that.
 * @type {(owner: any, key: PropertyKey, value: unknown, part?: string) => () => void} */
function replace(owner, key, value, part = "value") {
  const [own, found] = [Object.getOwnPropertyDescriptor(owner, key), descriptorOf(owner, key)];
  // The host's objects, such as `console`, have members that can only be read and assigned.
  if (!found || (part === "value" && own?.writable)) {
    const old = owner[key];
    owner[key] = value;
    return () => void (owner[key] = old);
  }
  const { enumerable, get, set } = found;
  if (!Reflect.defineProperty(owner, key, { enumerable, configurable: true, ...(part === "value" ? { writable: true } : { get, set }), [part]: value })) {
    lack(`it replaces \`${String(key)}\` of a module or of a frozen object, which the tracer cannot`);
  }
  return () => void (own ? Object.defineProperty(owner, key, own) : delete owner[key]);
}

/** @param {boolean} isVitest */
function mocks(isVitest) {
  /** @type {any[]} */
  const all = [];
  /** @type {(() => void)[]} */
  let undoings = [];
  let order = 0;
  const blank = () => ({
    calls: /** @type {unknown[][]} */ ([]), results: /** @type {object[]} */ ([]), instances: /** @type {unknown[]} */ ([]),
    contexts: /** @type {unknown[]} */ ([]), invocationCallOrder: /** @type {number[]} */ ([]),
    get lastCall() {
      return this.calls.at(-1);
    },
  });

  /** @type {(original?: Callable, undo?: () => void) => any} */
  function fn(original, undo) {
    let [usual, once, name] = [original, /** @type {Callable[]} */ ([]), isVitest ? "spy" : "jest.fn()"];
    let used = 0;
    /** It calls no method of a list, as that may be the very one that it stands for.
     * @type {any} */
    const mock = function (/** @type {unknown[]} */ ...args) {
      // @ts-expect-error -- It is whatever the caller gives.
      const [record, self, job] = [mock.mock, this, used < once.length ? once[used++] : usual];
      const result = { type: "incomplete", value: undefined };
      const at = record.calls.length;
      record.calls[at] = args;
      record.results[at] = result;
      record.instances[at] = record.contexts[at] = self;
      record.invocationCallOrder[at] = ++order;
      try {
        const isClass = new.target && job && (Object.getOwnPropertyDescriptor(job, "prototype")?.writable === false || (undo && job === original));
        result.value = isClass ? Reflect.construct(job, args) : job?.apply(self, args);
        result.type = "return";
        return result.value;
      } catch (error) {
        Object.assign(result, { type: "throw", value: error });
        throw error;
      }
    };
    /** @type {(job: Callable) => unknown} */
    const always = (job) => ((usual = job), mock);
    /** @type {(job: Callable) => unknown} */
    const next = (job) => (once.push(job), mock);
    /** @type {Record<string, (value: any) => Callable>} */
    const jobs = {
      Implementation: (job) => job,
      ReturnValue: (value) => () => value,
      ResolvedValue: (value) => () => Promise.resolve(value),
      RejectedValue: (value) => () => Promise.reject(value),
    };
    for (const [kind, jobOf] of Object.entries(jobs)) {
      mock[`mock${kind}`] = (/** @type {unknown} */ value) => always(jobOf(value));
      mock[`mock${kind}Once`] = (/** @type {unknown} */ value) => next(jobOf(value));
    }
    Object.assign(mock, {
      _isMockFunction: true,
      mock: blank(),
      mockReturnThis: () => always(/** @this {unknown} */ function () {
        return this;
      }),
      mockName: (/** @type {string} */ given) => ((name = given), mock),
      getMockName: () => name,
      getMockImplementation: () => usual,
      mockClear: () => ((mock.mock = blank()), mock),
      mockReset: () => (([usual, once, used] = [isVitest ? original : undefined, [], 0]), mock.mockClear()),
      mockRestore: () => (mock.mockReset(), undo?.()),
      withImplementation: () => lack("it uses `withImplementation`, which the tracer lacks"),
    });
    Object.defineProperty(mock, "length", { value: original?.length ?? 0 });
    if (undo && original?.prototype) mock.prototype = original.prototype;
    made.add(mock);
    all.push(mock);
    return mock;
  }

  /** @type {(owner: any, key: PropertyKey, part?: "get" | "set") => unknown} */
  function spyOn(owner, key, part) {
    const original = part ? descriptorOf(owner, key)?.[part] : owner[key];
    if (isMock(original)) return original;
    if (typeof original !== "function") throw new TypeError(`there is no function \`${String(key)}\` to spy on`);
    const mock = fn(original, () => undo());
    undoings.push(mock.mockRestore);
    const undo = replace(owner, key, mock, part);
    return mock;
  }

  /** A copy of a module in which each function is a mock that does nothing.
   * @type {(value: any, seen?: Map<unknown, unknown>) => unknown} */
  function automock(value, seen = new Map()) {
    if (Object(value) !== value || seen.has(value)) return seen.get(value) ?? value;
    if (Array.isArray(value)) return [];
    /** An instance has mocks of its own, which call those of the class. @this {any} */
    function furnish() {
      for (const [key, method] of this instanceof copy ? Object.entries(copy.prototype) : []) this[key] = fn(method);
    }
    /** @type {any} */
    const copy = typeof value === "function" ? fn(furnish) : {};
    seen.set(value, copy);
    /** @type {(from: any, to: any) => void} */
    const fill = (from, to) => {
      for (let each = from; each && each !== Object.prototype && each !== Function.prototype; each = Object.getPrototypeOf(each)) {
        for (const key of Object.getOwnPropertyNames(each).filter((it) => !(it in to))) {
          if (each === from || !Object.getOwnPropertyDescriptor(each, key)?.get) to[key] = automock(each[key], seen);
        }
      }
    };
    fill(value, copy);
    for (let each = value.prototype; typeof value === "function" && each && each !== Object.prototype; each = Object.getPrototypeOf(each)) {
      for (const [key, { value: method }] of Object.entries(Object.getOwnPropertyDescriptors(each))) if (typeof method === "function") copy.prototype[key] ??= fn();
    }
    return copy;
  }

  return {
    automock,
    fn: (/** @type {Callable | undefined} */ job) => fn(job),
    spyOn,
    isMockFunction: isMock,
    mocked: (/** @type {unknown} */ value) => value,
    /** @type {(owner: object, key: PropertyKey, value: unknown) => object} */
    replaceProperty(owner, key, value) {
      const restore = replace(owner, key, value);
      return undoings.push(restore), { restore };
    },
    clearAllMocks: () => all.forEach((mock) => mock.mockClear()),
    resetAllMocks: () => all.forEach((mock) => mock.mockReset()),
    restoreAllMocks() {
      if (isVitest) all.forEach((mock) => mock.mockReset());
      for (const undo of undoings.reverse()) undo();
      undoings = [];
    },
  };
}

module.exports = { descriptorOf, isMock, mocks, replace };
