// Measures a call: its steps with the hidden costs of built-ins, its memory and depth, and how it uses its arguments.

/**
 * @param {Sandbox} sandbox
 * @param {Heap} heap
 * @param {typeof import("./prices.js").default} pricing Compiled in this realm too.
 * @param {Tariff} tariff
 */
export default function meter(sandbox, { live, peak, used, collect }, pricing, tariff) {
  const { hits } = sandbox;
  const { apply } = Reflect;
  const { indexOf } = Array.prototype;
  const { stringify } = JSON;
  const { keys } = Object;
  const { max } = Math;
  let active = false;
  let watching = false;
  let weighs = false;
  let sampling = false;
  let stepCap = 0;
  let [steps, work, pulls, depth, baseline, floor, nextSample] = [0, 0, 0, 0, 0, 0, 0];
  let found = blank();
  /** The arguments as the entry got them, and for each list or string among them, the indexes read, in order.
   * @type {[unknown[], number[][]]} */
  let [given, reads] = [[], []];

  function blank() {
    return {
      calls: 0, depth: 0, peak: 0, retained: 0, garbage: 0, sampled: 0, sorts: false, capped: false,
      deferred: false, is_async: false, unpriced: false, returns_argument: false, strays: false,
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

  /** @param {any} value */
  const sizeOf = (value) => value?.length ?? value?.size ?? (typeof value === "object" && value !== null ? keys(value).length : 0);

  /** The length of the string that each statement last appended to, until something reads it.
   * @type {[number[], number[]]} */
  let [appenders, appended] = [[], []];
  /** V8 joins the pieces of a string when it is next read.
   * @param {unknown} value */
  function flatten(value) {
    if (typeof value !== "string" || watching) return;
    for (let at = 0; at < appended.length; at++) {
      if (appended[at] === value.length) {
        appended[at] = 0;
        charge(value.length);
      }
    }
  }

  /** @returns {never} */
  function stop() {
    found.capped = true;
    throw new Error("out of steps");
  }

  const prices = pricing(tariff, hits, {
    charge,
    read,
    flatten,
    sizeOf,
    stop,
    isActive: () => active,
    isWatching: () => watching,
    steps: () => steps,
    statements: () => steps - work,
    stepsLeft: () => stepCap - steps - pulls,
    pull: () => void (active && pulls++),
    note: (fact) => void (found[fact] = true),
  });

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
    const [before, after] = [used(), collect()];
    found.sampled = max(found.sampled, after - baseline);
    found.garbage += before - after;
    nextSample = steps * 1.3 + 50;
  }

  sandbox.meter = {
    /** @param {number} probe */
    step(probe) {
      if (!active) return;
      prices.leave();
      if (probe > 0) hits[(hits[0] = probe)]++;
      if (++steps + pulls > stepCap) stop();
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
    /** `for…in` lists every key before its first turn.
     * @param {unknown} value */
    enumerate(value) {
      if (active && !watching && typeof value === "object" && value !== null) charge(keys(value).length);
      return value;
    },
    /** @param {unknown} value */
    append(value) {
      if (!active || typeof value !== "string") return value;
      let at = 0;
      while (at < appenders.length && appenders[at] !== hits[0]) at++;
      appenders[at] = hits[0];
      appended[at] = value.length;
      return value;
    },
    /** @param {unknown} value */
    iterate(value) {
      if (typeof value === "string") read(value, 0, value.length);
      return value;
    },
    /** @type {(owner: any, key: unknown) => unknown} */
    at(owner, key) {
      if (active) flatten(owner);
      if (!watching || !active || typeof key !== "number") return key;
      if (typeof owner === "string") read(owner, key);
      if ((typeof owner === "string" || Array.isArray(owner)) && !(key >= 0 && key < owner.length)) {
        if (made.has(/** @type {object} */ (owner))) found.outside ??= [key, hits[0]];
        else found.strays = true;
      }
      return key;
    },
  };

  function finish() {
    active = false;
    found.peak = peak() - floor;
    if (watching || !weighs) return;
    const before = used();
    found.retained = collect() - baseline;
    found.garbage += before - found.retained - baseline;
  }

  sandbox.around = (entry, self, args) => {
    if (active) return apply(entry, self, args);
    found.calls++;
    given = watching ? args.map(watch) : args;
    reads = given.map(() => []);
    // An async function counts no depth of its own, and its helpers must not pass for the entry.
    depth = Symbol.toStringTag in entry ? 1 : 0;
    baseline = watching || !weighs ? 0 : collect();
    floor = live();
    peak();
    active = true;
    try {
      const result = apply(entry, self, given);
      found.deferred = typeof result === "function" || typeof result?.next === "function";
      found.is_async = typeof result?.then === "function";
      if (found.is_async) depth = 1;
      else finish();
      found.returns_argument ||= Object(result) === result && apply(indexOf, given, [result]) >= 0;
      return result;
    } catch (error) {
      active = false;
      throw error;
    }
  };

  return {
    /** @type {(mode: "Watch" | "Time" | "Count" | "Sample", cap: number) => void} */
    prepare(mode, cap) {
      active = false;
      [watching, weighs, sampling, stepCap] = [mode === "Watch", mode !== "Time", mode === "Sample", cap];
      [steps, work, pulls, nextSample] = [0, 0, 0, 0];
      [appenders, appended] = [[], []];
      prices.reset();
      [found, given, reads, proxies, made] = [blank(), [], [], new WeakMap(), new WeakSet()];
    },
    /** @param {Call} call */
    report(call) {
      if (active) finish();
      const lengths = given.map((value) => (typeof value === "string" || Array.isArray(value) ? value.length : null));
      const returned = call.state === "returned" && call.limit === undefined && !found.capped;
      const outside = found.outside && [String(found.outside[0]), found.outside[1]];
      given = [];
      return stringify({ ...found, outside, returned, limited: call.limit !== undefined && !call.starved, steps: steps + pulls, work, pulls, reads, lengths, hits: Array.from(hits) });
    },
  };
}
