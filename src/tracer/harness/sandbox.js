// Sets up a realm for code to run in: a virtual clock, seeded randomness, a module system, and a record of effects.
// Nothing in here belongs to another realm, so code that patches its built-ins harms only itself.

/**
 * @param {number} probes
 * @param {number} seed
 * @param {string} lacking The globals of other engines that the code mentions, with commas between.
 * @param {typeof import("./modules.js").default} moduleSystem Compiled in this realm too.
 * @returns {Sandbox}
 */
export default function sandbox(probes, seed, lacking, moduleSystem) {
  const { apply, construct, defineProperty, deleteProperty, getOwnPropertyDescriptor, ownKeys } = Reflect;
  const { create, prototype: objectPrototype } = Object;
  const { parse } = JSON;
  const { includes } = String.prototype;
  const global = /** @type {any} */ (globalThis);
  const START = 1700000000000;
  const hits = new Uint32Array(probes + 1);
  const { fill, slice } = Object.getPrototypeOf(Uint32Array.prototype);
  let now = 0;
  let readings = 0;
  let state = 0;
  let lastTimer = 0;
  /** @type {{ id: number, due: number, every: number, run: () => void }[]} */
  let timers = [];
  let call = begin();

  /** @returns {Call} */
  function begin() {
    apply(fill, hits, [0]);
    now = readings = 0;
    state = seed;
    timers = [];
    return { state: "pending", value: undefined, args: [], limit: undefined, starved: false, effects: create(null), hits };
  }

  /** @type {(kind: string, name: string) => void} */
  const effect = (kind, name) => {
    call.effects[kind] ??= [name, hits[0]];
  };
  /** @param {string} reason */
  const fallShort = (reason) => {
    call.limit ??= reason;
  };
  /** @type {(name: string, reason: string, isIo: boolean) => never} */
  const lack = (name, reason, isIo) => {
    if (isIo) effect("io", name);
    fallShort(reason);
    throw new ReferenceError(reason);
  };

  /** Notes an error that comes from this engine's limits, and that another engine might not raise.
   * @param {any} error */
  function caught(error) {
    // A getter would take this for the program's own reading of the message.
    const message = error instanceof Error ? String(getOwnPropertyDescriptor(error, "message")?.value) : "";
    if (error === null || /^(Maximum call stack|stack overflow|out of memory|.*(too long|too large|too big)$|too many arg)/.test(message) && /^(Range|Internal)Error$/.test(error.name)) {
      fallShort(message.includes("stack") ? "it exceeds the tracer's stack" : "it exceeds the tracer's memory");
      call.starved = true;
    } else if (error instanceof ReferenceError && /^([A-Z]\w*|_|\$) is not defined$/.test(message)) {
      fallShort(`it uses the global \`${message.split(" ")[0]}\`, which nothing declares`);
    }
  }

  /** Time passes for code that waits by reading it.
   * @param {string} name */
  function clock(name) {
    effect("clock", name);
    if (++readings % 1000 === 0) now++;
    return START + now;
  }
  const RealDate = Date;
  RealDate.now = () => clock("Date.now");
  global.Date = RealDate.prototype.constructor = new Proxy(RealDate, {
    apply: () => String(new RealDate(clock("Date"))),
    construct: (target, args, newTarget) => construct(target, args.length === 0 ? [clock("new Date")] : args, newTarget),
  });
  defineProperty(global, "performance", { value: { timeOrigin: START, now: () => clock("performance.now") - START } });
  Math.random = () => {
    effect("clock", "Math.random");
    state = (state * 48271) % 2147483647;
    return state / 2147483647;
  };

  /** @param {unknown} handle */
  const cancel = (handle) => {
    timers = timers.filter(({ id }) => id !== Number(handle));
  };
  /** @type {(name: string, repeats: boolean) => Callable} */
  const timer = (name, repeats) => (callback, delay, ...args) => {
    effect("io", name);
    const wait = name === "setImmediate" ? 0 : delay >= 1 && delay < 2 ** 31 ? +delay : 1;
    const given = name === "setImmediate" ? [delay, ...args] : args;
    const id = ++lastTimer;
    let isHeld = true;
    const start = () => (timers[timers.length] = { id, due: now + wait, every: repeats ? wait : 0, run: () => callback(...given) });
    const handle = {
      id,
      ref: () => ((isHeld = true), handle),
      unref: () => ((isHeld = false), handle),
      hasRef: () => isHeld,
      refresh: () => (cancel(id), start(), handle),
      valueOf: () => id,
    };
    start();
    return handle;
  };
  global.setTimeout = timer("setTimeout", false);
  global.setImmediate = timer("setImmediate", false);
  global.setInterval = timer("setInterval", true);
  global.clearTimeout = global.clearInterval = global.clearImmediate = cancel;
  global.console = new Proxy({}, { get: (_, name) => () => effect("io", `console.${String(name)}`) });
  global.global = global;
  /** @type {Record<string, unknown>} */
  const processParts = { env: {}, argv: [], stdout: { write: () => true }, stderr: { write: () => true } };
  global.process = new Proxy(processParts, {
    get(parts, key) {
      const name = `process.${String(key)}`;
      if (key === "nextTick") return /** @type {Callable} */ ((callback, ...args) => Promise.resolve().then(() => callback(...args)));
      if (key === "hrtime" || key === "uptime") clock(name);
      effect("io", name);
      return parts[String(key)] ?? lack(name, `it uses \`${name}\`, which the tracer lacks`, true);
    },
  });
  for (const name of lacking.split(",").filter(Boolean)) {
    const isIo = ["fetch", "XMLHttpRequest", "WebSocket"].includes(name);
    defineProperty(global, name, {
      configurable: true,
      get: () => lack(name, `it uses \`${name}\`, which the tracer lacks`, isIo),
      set: (value) => defineProperty(global, name, { value, writable: true }),
    });
  }

  /** @type {Program} */
  let program;
  /** @type {(linker: object) => Program} */
  let link;
  /** @type {Callable | undefined} */
  let subject;
  /** @type {Callable | undefined} */
  let driver;
  const modules = moduleSystem(lack, () => program?.prelude);

  /** @type {(own: Call, outcome: Call["state"], value: unknown) => void} */
  function finish(own, outcome, value) {
    if (own.state !== "pending") return;
    if (outcome === "threw") caught(value);
    own.state = outcome;
    own.value = value;
    own.hits = apply(slice, hits, []);
  }

  /** @param {() => any} job */
  function attempt(job) {
    const own = call;
    try {
      const value = job();
      if (typeof value?.then !== "function") finish(own, "returned", value);
      else (async () => finish(own, "returned", await value))().catch((error) => finish(own, "threw", error));
    } catch (error) {
      finish(own, "threw", error);
    }
    return own;
  }

  /** The arguments that a text stands for. Most texts are JSON, which is read several times faster than code.
   * @param {string} text */
  function build(text) {
    try {
      if (!apply(includes, text, ["{"])) return parse(text);
    } catch {
      // It is code.
    }
    return program.evaluate(text);
  }

  let globals = 0;
  const inherited = ownKeys(objectPrototype).length;
  /** @type {Sandbox} */
  const self = {
    hits,
    around: undefined,
    meter: undefined,
    fallShort,
    build,
    scope: () => program,
    current: () => call,
    install(given) {
      link = given;
      globals = Object.getOwnPropertyNames(global).length;
    },
    load() {
      call = begin();
      modules.reset();
      return attempt(() => {
        program = link({ hits, meter: self.meter, caught, run: modules.run, define: modules.define });
        subject = program.subject?.();
        driver = program.driver?.();
        if (program.subject && typeof subject !== "function") throw new TypeError("the entry is not a function");
        if (subject && self.around) subject = new Proxy(subject, { apply: self.around });
      });
    },
    start(argsText) {
      call = begin();
      attempt(() => {
        try {
          call.args = build(argsText);
        } catch (error) {
          fallShort(`an argument cannot be built: ${error}`);
          return undefined;
        }
        return driver ? driver(subject, ...call.args) : apply(/** @type {Callable} */ (subject), undefined, call.args);
      });
    },
    tick() {
      if (call.state !== "pending" || timers.length === 0) return false;
      const next = timers.reduce((soonest, other) => (other.due < soonest.due ? other : soonest));
      timers = timers.filter((other) => other !== next);
      if (next.due > now) now = next.due;
      if (next.every > 0) timers[timers.length] = { ...next, due: now + next.every };
      try {
        next.run();
      } catch (error) {
        finish(call, "threw", error);
      }
      return true;
    },
    /** Removes the globals that code has added. False if the realm cannot be made as new. */
    tidy() {
      const names = Object.getOwnPropertyNames(global);
      for (let at = globals; at < names.length; at++) if (!deleteProperty(global, names[at])) return false;
      return names.length >= globals && ownKeys(objectPrototype).length === inherited;
    },
  };
  return self;
}
