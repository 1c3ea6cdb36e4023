// Measures a call: its steps with the hidden costs of built-ins, its memory and depth, and how it uses its arguments.

/**
 * @param {Sandbox} sandbox
 * @param {Heap["live"]} live
 * @param {Heap["peak"]} peak
 * @param {Heap["collect"]} collect
 */
export default function meter(sandbox, live, peak, collect) {
  const { hits } = sandbox;
  const { apply } = Reflect;
  const { stringify } = JSON;
  const { keys } = Object;
  const { max, min, log2 } = Math;
  let active = false;
  let watching = false;
  let sampling = false;
  let stepCap = 0;
  let [steps, work, pulls, depth, baseline, nextSample] = [0, 0, 0, 0, 0, 0];
  let found = blank();
  /** The arguments as the entry got them, and for each list or string among them, the indexes read, in order.
   * @type {[unknown[], number[][]]} */
  let [given, reads] = [[], []];

  function blank() {
    return {
      calls: 0, depth: 0, peak: 0, retained: 0, garbage: 0, sampled: 0, sorts: false, capped: false,
      deferred: false, returns_argument: false, strays: false,
      /** @type {[number, number] | undefined} */ write: undefined,
      /** @type {[number, number] | undefined} */ outside: undefined,
    };
  }

  /** Charges the work that a built-in does on behalf of the statement that calls it.
   * @param {number} amount */
  function charge(amount) {
    if (!active || !(amount > 0)) return;
    steps += amount;
    work += amount;
    hits[hits[0]] += amount;
  }

  /** @type {(owner: unknown, from: number, to?: number) => void} */
  function read(owner, from, to = from + 1) {
    if (!active || !watching || !(from >= 0) || from % 1 !== 0) return;
    for (let param = 0; param < given.length; param++) {
      if (given[param] === owner) for (let at = from; at < to; at++) reads[param][reads[param].length] = at;
    }
  }

  /** @typedef {(self: any, args: any[], result: any, before: number) => number} Cost */
  /** @type {(owner: any, names: string, cost: Cost) => void} */
  function price(owner, names, cost) {
    const list = names.split(" ");
    for (let at = 0; at < list.length; at++) {
      const original = owner[list[at]];
      owner[list[at]] = /** @type {Callable} */ (function (...args) {
        if (!active) return apply(original, this, args);
        const site = hits[0];
        const before = this?.length;
        const result = apply(original, this, args);
        hits[0] = site;
        charge(cost(this, args, result, before));
        return result;
      });
    }
  }

  /** @param {any} value */
  const sizeOf = (value) => value?.length ?? value?.size ?? (typeof value === "object" && value !== null ? keys(value).length : 0);
  /** @type {Cost} */
  const whole = (_self, _args, _result, before) => before;
  /** @type {Cost} */
  const produced = (_self, _args, result) => sizeOf(result);
  const typedArrays = Object.getPrototypeOf(Int8Array.prototype);
  const { indexOf } = Array.prototype;
  const { indexOf: indexInText } = String.prototype;
  /** @type {(from: unknown, at: number, length: number) => number} */
  const scanned = (from, at, length) => (at < 0 ? length : at + 1) - (typeof from === "number" && from > 0 ? from : 0);

  for (const lists of [Array.prototype, typedArrays]) {
    price(lists, "join reverse toReversed with map filter forEach reduce reduceRight", whole);
    price(lists, "slice", produced);
    price(lists, "fill", (_self, args, _result, length) => min(args[2] ?? length, length) - (args[1] ?? 0));
    price(lists, "indexOf", (_self, args, result, length) => scanned(args[1], result, length));
    price(lists, "lastIndexOf", (_self, args, result, length) => min(args[1] ?? length, length) - result);
    price(lists, "includes", (self, args, result, length) => scanned(args[1], result && !watching ? apply(indexOf, self, args) : -1, length));
    price(lists, "sort toSorted", (_self, _args, _result, length) => {
      found.sorts ||= length > 64;
      return length * log2(max(length, 1));
    });
  }
  price(Array.prototype, "shift unshift toSpliced", whole);
  price(Array.prototype, "concat flat flatMap", produced);
  price(Array.prototype, "splice", (_self, args, result, length) => max(args[0] < 0 ? -args[0] : length - args[0], result.length));
  price(Array, "from", produced);
  price(Object, "keys values entries", produced);
  price(Object, "assign", (_self, args) => sizeOf(args[1]) + sizeOf(args[2]));
  price(JSON, "stringify", produced);
  price(JSON, "parse", (_self, args) => sizeOf(args[0]));
  price(Set.prototype, "forEach", (self) => self.size);
  price(Map.prototype, "forEach", (self) => self.size);
  price(String.prototype, "toLowerCase toUpperCase replace replaceAll normalize split", (self, args, _result, length) => {
    if (args[0] === "" && args.length === 1) read(self, 0, length);
    return length;
  });
  price(String.prototype, "slice substring substr repeat padStart padEnd", produced);
  price(String.prototype, "indexOf", (_self, args, result, length) => scanned(args[1], result, length));
  price(String.prototype, "lastIndexOf", (_self, args, result, length) => min(args[1] ?? length, length) - result);
  price(String.prototype, "includes", (self, args, _result, length) => scanned(args[1], apply(indexInText, self, args), length));
  price(String.prototype, "charAt charCodeAt codePointAt at", (self, args, _result, length) => {
    read(self, args[0] < 0 ? length + args[0] : (args[0] ?? 0));
    return 0;
  });
  // A regex that can start anywhere and finds nothing has tried everywhere. Otherwise its cost is not known.
  price(RegExp.prototype, "test", (self, args, result) => (watching || (!result && !self.sticky && !self.global && self.source[0] !== "^") ? sizeOf(args[0]) : 0));
  price(String.prototype, "match matchAll search", (_self, args, _result, length) => (watching || args[0]?.global ? length : 0));
  for (const iterable of [[], "", new Set(), new Map()]) {
    const iterators = Object.getPrototypeOf(iterable[Symbol.iterator]());
    const { next } = iterators;
    iterators.next = function () {
      if (active) pulls++;
      return apply(next, this, []);
    };
  }

  /** @type {WeakMap<object, object>} */
  let proxies = new WeakMap();
  /** @type {WeakSet<object>} */
  let made = new WeakSet();
  /** @type {(value: any, param: number) => unknown} */
  function watch(value, param) {
    if (typeof value !== "object" || value === null || made.has(value)) return value;
    if (!Array.isArray(value) && Object.getPrototypeOf(value) !== Object.prototype) return value;
    if (proxies.has(value)) return proxies.get(value);
    /** @param {"set" | "defineProperty" | "deleteProperty"} trap */
    const writing = (trap) => /** @type {Callable} */ ((target, key, item) => {
      if (active) found.write ??= [param, hits[0]];
      return Reflect[trap](target, key, item);
    });
    /** @type {object} */
    const proxy = new Proxy(value, {
      get(target, key) {
        if (typeof key === "string" && Number(key) >= 0) read(proxy, Number(key));
        return watch(target[key], param);
      },
      set: writing("set"),
      defineProperty: writing("defineProperty"),
      deleteProperty: writing("deleteProperty"),
    });
    proxies.set(value, proxy);
    made.add(proxy);
    return proxy;
  }

  function sample() {
    found.sampled = max(found.sampled, collect() - baseline);
    nextSample = steps * 1.3 + 50;
  }

  sandbox.meter = {
    /** @param {number} probe */
    step(probe) {
      if (!active) return;
      if (probe > 0) hits[(hits[0] = probe)]++;
      if (++steps + pulls > stepCap) {
        found.capped = true;
        throw new Error("out of steps");
      }
      if (sampling && steps >= nextSample) sample();
    },
    enter() {
      if (++depth > found.depth) found.depth = depth;
    },
    /** @param {unknown} value */
    leave(value) {
      if (--depth === 0 && sampling && active) sample();
      return value;
    },
    /** @param {unknown} value */
    spread(value) {
      if (typeof value === "string") read(value, 0, value.length);
      if (active) charge(sizeOf(value));
      return value;
    },
    /** @param {unknown} value */
    iterate(value) {
      if (typeof value === "string") read(value, 0, value.length);
      return value;
    },
    /** @type {(owner: any, key: unknown) => unknown} */
    at(owner, key) {
      if (!watching || !active || typeof key !== "number") return key;
      if (typeof owner === "string") read(owner, key);
      if ((typeof owner === "string" || Array.isArray(owner)) && !(key >= 0 && key < owner.length)) {
        if (made.has(/** @type {object} */ (owner))) found.outside ??= [key, hits[0]];
        else found.strays = true;
      }
      return key;
    },
  };

  sandbox.around = (entry, self, args) => {
    if (active) return apply(entry, self, args);
    found.calls++;
    given = watching ? args.map(watch) : args;
    reads = given.map(() => []);
    depth = 0;
    baseline = watching ? 0 : collect();
    const floor = live();
    peak();
    active = true;
    try {
      const result = apply(entry, self, given);
      found.deferred = typeof result === "function" || typeof result?.then === "function" || typeof result?.next === "function";
      active = typeof result?.then === "function";
      found.peak = peak() - floor;
      const before = live();
      found.retained = watching ? 0 : collect() - baseline;
      found.garbage = before - live();
      found.returns_argument ||= Object(result) === result && apply(indexOf, given, [result]) >= 0;
      return result;
    } catch (error) {
      active = false;
      throw error;
    }
  };

  return {
    /** @type {(watches: boolean, samples: boolean, cap: number) => void} */
    prepare(watches, samples, cap) {
      active = false;
      [watching, sampling, stepCap] = [watches, samples, cap];
      [steps, work, pulls, nextSample] = [0, 0, 0, 0];
      [found, given, reads, proxies, made] = [blank(), [], [], new WeakMap(), new WeakSet()];
    },
    /** @param {Call} call */
    report(call) {
      active = false;
      const lengths = given.map((value) => (typeof value === "string" || Array.isArray(value) ? value.length : null));
      const returned = call.state === "returned" && call.limit === undefined && !found.capped;
      const outside = found.outside && [String(found.outside[0]), found.outside[1]];
      given = [];
      return stringify({ ...found, outside, returned, steps: steps + pulls, work, pulls, reads, lengths, hits: Array.from(hits) });
    },
  };
}
