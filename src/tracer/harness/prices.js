// Wraps the built-ins, so that each charges the meter what it costs.

/**
 * @param {Tariff} tariff
 * @param {Uint32Array} hits
 * @param {Meter} meter
 */
export default function prices({ classes: priced, matchSteps }, hits, meter) {
  const { charge, read, flatten, sizeOf, isActive, isWatching } = meter;
  const { apply, construct, getOwnPropertyDescriptor, getPrototypeOf } = Reflect;
  const { max, min, log2, round } = Math;
  /** Whether a priced built-in is running, and has not yet called the program back. */
  let inside = false;

  /** `size` is that of the subject, before the call.
   * @typedef {(self: any, args: any[], result: any, size: number) => number} Cost */
  const { indexOf } = Array.prototype;
  const { indexOf: indexInText } = String.prototype;
  /** @type {(from: unknown, at: number, length: number) => number} */
  const scanned = (from, at, length) => (at < 0 ? length : at + 1) - (typeof from === "number" && from > 0 ? from : 0);

  /** For each probe, how many statements had run when it first made room. */
  const firstRoom = new Float64Array(hits.length);

  /** @type {Record<string, Cost>} */
  const classes = {
    /** Its callback pays, in `run`. */
    until: () => 0,
    view: (_self, _args, result) => (isWatching() ? sizeOf(result) : 0),
    subject: (_self, _args, _result, size) => size,
    result: (_self, _args, result) => sizeOf(result),
    // A test that fails may have stopped at once, and one character is part of the step that read it.
    search: (_self, _args, result, size) => (result === false || size === 1 ? 0 : size),
    room(_self, args, result) {
      // Making room is no pass, a built-in's price covers its result, and a view of a buffer takes none.
      if (isWatching() || inside || args[0] instanceof ArrayBuffer) return 0;
      // Only repeats count, as one large table of fixed size would use up the steps and hide all growth.
      const statements = round(meter.statements()) + 1;
      return (firstRoom[hits[0]] ||= statements) === statements ? 0 : result.length;
    },
    sort(_self, _args, _result, size) {
      if (size > 64) meter.note("sorts");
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
  // A wrapper would take `replace` off the engine's fast path, and it then holds every match in memory.
  refine("RegExp", null);
  refine("#fill #copyWithin", (_self, args, _result, size) => min(args[2] ?? size, size) - (args[1] ?? 0));
  refine("#indexOf", (_self, args, result, size) => scanned(args[1], result, size));
  refine("#lastIndexOf", (_self, args, result, size) => min(args[1] ?? size, size) - result);
  refine("#includes", (self, args, result, size) => scanned(args[1], result && !isWatching() ? apply(indexOf, self, args) : -1, size));
  refine("String#includes", (self, args, _result, size) => scanned(args[1], apply(indexInText, self, args), size));
  refine("#localeCompare", (_self, _args, result, size) => (result === 0 ? size : 0));
  // Trimming reads only the ends, so it is no pass.
  refine("#trim #trimStart #trimEnd #trimLeft #trimRight", (_self, _args, result, size) => (isWatching() ? size - result.length : size));
  refine("#splice", (_self, args, result, size) => max(args[0] < 0 ? -args[0] : size - args[0], result.length));
  refine("#toSpliced #union #symmetricDifference", classes.subject);
  refine("#intersection #isDisjointFrom #isSupersetOf", (_self, args, result, size) => (result && size <= args[0].size ? size : 0));
  refine("TypedArray#set", (_self, args) => sizeOf(args[0]));
  refine("#split", (self, args, _result, size) => {
    if (args[0] === "" && args.length === 1) read(self, 0, size);
    return size;
  });
  // What a regex costs is charged before it runs.
  refine("#test #exec #match #matchAll #search", (_self, _args, _result, size) => (isWatching() ? size : 0));

  const { exec } = RegExp.prototype;
  const { toWellFormed } = String.prototype;
  /** The methods that run a regex, and whether each finds all matches: always, never, or with `g`.
   * @type {Record<string, boolean | undefined>} */
  const matching = { test: false, exec: false, search: false, split: true, match: undefined, replace: undefined, replaceAll: undefined };

  /** Charges the steps of backtracking, and stops a match that would take more than are left.
   * @type {(method: string, regex: unknown, text: unknown) => void} */
  function match(method, regex, text) {
    if (!(regex instanceof RegExp) || typeof text !== "string" || isWatching()) return;
    const findsAll = matching[method] ?? regex.global;
    const start = !findsAll && method !== "search" && (regex.global || regex.sticky) ? regex.lastIndex : 0;
    const most = max(meter.stepsLeft(), 0) + 1;
    const steps = matchSteps(apply(toWellFormed, regex.source, []), regex.flags, apply(toWellFormed, text, []), start, findsAll, most);
    if (steps === undefined) return meter.note("unpriced");
    charge(steps);
    if (steps >= most) meter.stop();
  }

  /** A callback that is a built-in takes no steps of its own.
   * @type {(callback: Callable) => Callable} */
  const counted = (callback) => function (item, at, list) {
    const before = meter.steps();
    const answer = apply(callback, this, [item, at, list]);
    if (meter.steps() === before) charge(1);
    return answer;
  };

  /** Wraps a built-in, if the engine has it.
   * @type {(name: string, cost: Cost, isOnArgument?: boolean) => void} */
  function price(name, cost, isOnArgument = false) {
    const [root, member] = name.split(/[.#]/);
    // Reading a global that the engine lacks would count as a use of it.
    const holder = root === "TypedArray" ? getPrototypeOf(Int8Array) : getOwnPropertyDescriptor(globalThis, root)?.value;
    const owner = member === undefined ? globalThis : name.includes("#") ? holder?.prototype : holder;
    const original = member === undefined ? holder : owner?.[member];
    if (typeof original !== "function") return;
    const isMatch = (root === "RegExp" || root === "String") && Object.hasOwn(matching, member);
    /** @type {(self: any, args: any[], newTarget?: Function) => any} */
    const run = (self, args, newTarget) => {
      const site = hits[0];
      const wasInside = inside;
      const size = !isOnArgument ? (self?.length ?? self?.size) : typeof args[0] === "string" ? args[0].length : 0;
      const text = isOnArgument ? args[0] : self;
      flatten(text);
      if (isMatch) match(member, isOnArgument ? self : args[0], text);
      if (cost === classes.until && typeof args[0] === "function") args[0] = counted(args[0]);
      const { exec: wrapped } = RegExp.prototype;
      // The engine's fast path needs its own `exec`, which would otherwise charge once more.
      if (isMatch) RegExp.prototype.exec = exec;
      inside = true;
      let result;
      try {
        result = newTarget ? construct(original, args, newTarget) : apply(original, self, args);
      } finally {
        inside = wasInside;
        if (isMatch) RegExp.prototype.exec = wrapped;
      }
      hits[0] = site;
      charge(cost(self, args, result, size));
      return result;
    };
    if (member !== undefined || !original.prototype) {
      owner[member ?? root] = /** @type {Callable} */ (function (...args) {
        return isActive() ? run(this, args) : apply(original, this, args);
      });
      return;
    }
    owner[root] = original.prototype.constructor = new Proxy(original, {
      apply: (_, self, args) => (isActive() ? run(self, args) : apply(original, self, args)),
      construct: (_, args, newTarget) => (isActive() ? run(undefined, args, newTarget) : construct(original, args, newTarget)),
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
  // The table gives these a constant cost: the first three for each property or argument, and the rest only need their reads noted.
  price("Object.assign", (_self, args) => sizeOf(args[1]) + sizeOf(args[2]), true);
  price("Function#apply", (_self, args) => sizeOf(args[1]));
  price("Reflect.apply", (_self, args) => sizeOf(args[2]));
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
      meter.pull();
      return apply(next, this, []);
    };
  }
  // An item pays at each `yield*` that it passes through.
  const generators = getPrototypeOf(getPrototypeOf((function* () {})()) ?? {}) ?? {};
  const { next: resume } = /** @type {any} */ (generators);
  Object.assign(generators, {
    /** @param {unknown} value */
    next(value) {
      if (!isWatching()) charge(1);
      return apply(resume, this, [value]);
    },
  });

  return {
    leave() {
      inside = false;
    },
    reset() {
      for (let at = 0; at < firstRoom.length; at++) firstRoom[at] = 0;
    },
  };
}
