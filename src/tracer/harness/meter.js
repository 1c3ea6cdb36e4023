// Measures a call: its steps with the hidden costs of built-ins, its memory and depth, and how it uses its arguments.

/**
 * @param {Sandbox} sandbox
 * @param {Heap["live"]} live
 * @param {Heap["peak"]} peak
 * @param {Heap["collect"]} collect
 * @param {Record<string, string[]>} priced The built-ins of each class of cost, as `prices.rs` names them.
 */
export default function meter(sandbox, live, peak, collect, priced) {
  const { hits } = sandbox;
  const { apply, construct, getOwnPropertyDescriptor, getPrototypeOf } = Reflect;
  const { stringify } = JSON;
  const { keys } = Object;
  const { max, min, log2, round } = Math;
  let active = false;
  let watching = false;
  let sampling = false;
  /** Whether a priced built-in is running, and has not yet called the program back. */
  let inside = false;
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

  /** `size` is that of the subject, before the call.
   * @typedef {(self: any, args: any[], result: any, size: number) => number} Cost */
  /** @param {any} value */
  const sizeOf = (value) => value?.length ?? value?.size ?? (typeof value === "object" && value !== null ? keys(value).length : 0);
  const { indexOf } = Array.prototype;
  const { indexOf: indexInText } = String.prototype;
  /** @type {(from: unknown, at: number, length: number) => number} */
  const scanned = (from, at, length) => (at < 0 ? length : at + 1) - (typeof from === "number" && from > 0 ? from : 0);

  /** For each probe, how many statements had run when it first made room. */
  const firstRoom = new Float64Array(hits.length);

  /** @type {Record<string, Cost>} */
  const classes = {
    subject: (_self, _args, _result, size) => size,
    result: (_self, _args, result) => sizeOf(result),
    // A test that fails may have stopped at once, and one character is part of the step that read it.
    search: (_self, _args, result, size) => (result === false || size === 1 ? 0 : size),
    room(_self, args, result) {
      // Making room is no pass, a built-in's price covers its result, and a view of a buffer takes none.
      if (watching || inside || args[0] instanceof ArrayBuffer) return 0;
      // Only repeats count, as one large table of fixed size would use up the steps and hide all growth.
      const statements = round(steps - work) + 1;
      return (firstRoom[hits[0]] ||= statements) === statements ? 0 : result.length;
    },
    sort(_self, _args, _result, size) {
      found.sorts ||= size > 64;
      return size * log2(max(size, 1));
    },
  };

  /** What a class cannot say, by name. `#name` stands for that method of every owner.
   * @type {Map<string, Cost | null>} */
  const refined = new Map();
  /** @type {(names: string, cost: Cost | null) => void} */
  const refine = (names, cost) => names.split(" ").forEach((name) => refined.set(name, cost));
  // These pay through the built-ins that they call.
  refine("String #toString structuredClone #encode #decode", null);
  // Wrapping either takes `replace` off the engine's fast path, and it then holds every match in memory.
  refine("RegExp #exec", null);
  refine("#fill #copyWithin", (_self, args, _result, size) => min(args[2] ?? size, size) - (args[1] ?? 0));
  refine("#indexOf", (_self, args, result, size) => scanned(args[1], result, size));
  refine("#lastIndexOf", (_self, args, result, size) => min(args[1] ?? size, size) - result);
  refine("#includes", (self, args, result, size) => scanned(args[1], result && !watching ? apply(indexOf, self, args) : -1, size));
  refine("String#includes", (self, args, _result, size) => scanned(args[1], apply(indexInText, self, args), size));
  refine("#localeCompare", (_self, _args, result, size) => (result === 0 ? size : 0));
  // Trimming reads only the ends, so it is no pass.
  refine("#trim #trimStart #trimEnd #trimLeft #trimRight", (_self, _args, result, size) => (watching ? size - result.length : size));
  refine("#splice", (_self, args, result, size) => max(args[0] < 0 ? -args[0] : size - args[0], result.length));
  refine("#toSpliced #union #symmetricDifference", classes.subject);
  refine("#intersection #isDisjointFrom #isSupersetOf", (_self, args, result, size) => (result && size <= args[0].size ? size : 0));
  refine("TypedArray#set", (_self, args) => sizeOf(args[0]));
  refine("#split", (self, args, _result, size) => {
    if (args[0] === "" && args.length === 1) read(self, 0, size);
    return size;
  });
  // A regex that can start anywhere and finds nothing has tried everywhere. Otherwise its cost is not known.
  refine("#test", (self, _args, result, size) => (watching || (!result && !self.sticky && !self.global && self.source[0] !== "^") ? size : 0));
  refine("#match #matchAll #search", (_self, args, _result, size) => (watching || args[0]?.global ? size : 0));

  /** Wraps a built-in, if the engine has it.
   * @type {(name: string, cost: Cost, isOnArgument?: boolean) => void} */
  function price(name, cost, isOnArgument = false) {
    const [root, member] = name.split(/[.#]/);
    // Reading a global that the engine lacks would count as a use of it.
    const holder = root === "TypedArray" ? getPrototypeOf(Int8Array) : getOwnPropertyDescriptor(globalThis, root)?.value;
    const owner = member === undefined ? globalThis : name.includes("#") ? holder?.prototype : holder;
    const original = member === undefined ? holder : owner?.[member];
    if (typeof original !== "function") return;
    /** @type {(self: any, args: any[], newTarget?: Function) => any} */
    const run = (self, args, newTarget) => {
      const site = hits[0];
      const wasInside = inside;
      const size = !isOnArgument ? (self?.length ?? self?.size) : typeof args[0] === "string" ? args[0].length : 0;
      inside = true;
      let result;
      try {
        result = newTarget ? construct(original, args, newTarget) : apply(original, self, args);
      } finally {
        inside = wasInside;
      }
      hits[0] = site;
      charge(cost(self, args, result, size));
      return result;
    };
    if (member !== undefined || !original.prototype) {
      owner[member ?? root] = /** @type {Callable} */ (function (...args) {
        return active ? run(this, args) : apply(original, this, args);
      });
      return;
    }
    owner[root] = original.prototype.constructor = new Proxy(original, {
      apply: (_, self, args) => (active ? run(self, args) : apply(original, self, args)),
      construct: (_, args, newTarget) => (active ? run(undefined, args, newTarget) : construct(original, args, newTarget)),
    });
  }

  for (const [kind, names] of Object.entries(priced)) {
    for (const marked of names) {
      const name = marked.replace("()", "");
      const cost = refined.get(refined.has(name) ? name : name.replace(/^\w+#/, "#"));
      if (cost !== null) price(name, cost ?? classes[kind], name !== marked);
    }
  }
  Number.parseInt = parseInt;
  Number.parseFloat = parseFloat;
  // The table gives these a constant cost: the first for each property, and the rest only need their reads noted.
  price("Object.assign", (_self, args) => sizeOf(args[1]) + sizeOf(args[2]), true);
  for (const name of ["charAt", "charCodeAt", "codePointAt", "at"]) {
    price(`String#${name}`, (self, args, _result, size) => {
      read(self, args[0] < 0 ? size + args[0] : (args[0] ?? 0));
      return 0;
    });
  }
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
        if (typeof key === "string" && +key >= 0) read(proxy, +key);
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
      inside = false;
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
      for (let at = 0; at < firstRoom.length; at++) firstRoom[at] = 0;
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
