// Loads a program in a realm, makes calls of it, and records how each one ends.
// Nothing in here belongs to another realm, so code that patches its built-ins harms only itself.

/**
 * @param {number} probes
 * @param {number} seed
 * @param {string} lacking See `host.js`.
 * @param {typeof import("./events.js").default} eventLoop These three are compiled in this realm too.
 * @param {typeof import("./host.js").default} hostGlobals
 * @param {typeof import("./modules.js").default} moduleSystem
 * @returns {Sandbox}
 */
export default function sandbox(probes, seed, lacking, eventLoop, hostGlobals, moduleSystem) {
  const { apply, deleteProperty, getOwnPropertyDescriptor, ownKeys } = Reflect;
  const { create, prototype: objectPrototype } = Object;
  const { parse } = JSON;
  const { includes } = String.prototype;
  const global = /** @type {any} */ (globalThis);
  /** Node has none of these, but code that uses one was written for a host that does. */
  const FOREIGN = /^([A-Z]\w*|_|\$|window|self|document|navigator|location|(local|session)Storage|readline|print|prompt|alert) is not defined$/;
  /** How many callbacks are run after a call has its answer. */
  const LATE_TURNS = 200;
  const hits = new Uint32Array(probes + 1);
  const { fill, slice } = Object.getPrototypeOf(Uint32Array.prototype);
  /** @returns {Call} */
  const blank = () => ({
    state: "pending", value: undefined, args: [], limit: undefined, starved: undefined, unhandled: undefined,
    isAsync: false, ranDry: false, effects: create(null), hits, log: undefined, unusedResults: 0,
  });
  let call = blank();
  /** @type {Call | undefined} */
  let loading;
  /** A call that overlaps the current one. @type {Call | undefined} */
  let other;
  let lateTurns = 0;
  let patience = Infinity;

  /** @param {boolean} isNewProcess */
  function begin(isNewProcess) {
    apply(fill, hits, [0]);
    loop.restart(isNewProcess);
    host.restart(isNewProcess);
    call = blank();
    other = undefined;
    lateTurns = 0;
  }

  /** @param {string} reason */
  const fallShort = (reason) => {
    if (call.state !== "exited") call.limit ??= reason;
  };

  /** Notes an error that comes from this engine's limits, and that another engine might not raise.
   * @param {any} error */
  function caught(error) {
    // A getter would take this for the program's own reading of the message.
    const message = error instanceof Error ? String(getOwnPropertyDescriptor(error, "message")?.value) : "";
    if (self.tests?.isAsOnNode(error, message)) return;
    if (error === null || /^(Maximum call stack|stack overflow|out of memory|.*(too long|too large|too big)$|too many arg)/.test(message) && /^(Range|Internal)Error$/.test(error.name)) {
      call.starved = message.includes("stack") ? "stack" : "memory";
      fallShort(`it exceeds the tracer's ${call.starved}`);
    } else if (error instanceof ReferenceError && FOREIGN.test(message)) {
      fallShort(`it uses the global \`${message.split(" ")[0]}\`, which nothing declares`);
    }
  }

  /** @type {(own: Call, outcome: Call["state"], value: unknown) => void} */
  function finish(own, outcome, value) {
    if (own.state !== "pending") return;
    if (outcome === "threw") caught(value);
    own.state = outcome;
    own.value = value;
    own.hits = apply(slice, hits, []);
  }

  /** An exception that nothing catches ends the process, even if the call has had its answer.
   * @param {unknown} error */
  function crash(error) {
    if (self.tests) return self.tests.crash(error);
    if (call.state === "exited" || host.handles("uncaughtException", error)) return;
    caught(error);
    call.state = "pending";
    finish(call, "exited", { cause: "exception", error });
  }

  /** @type {(own: Call, job: () => any) => Call} */
  function attempt(own, job) {
    try {
      const value = job();
      own.isAsync = typeof value?.then === "function";
      if (!own.isAsync) finish(own, "returned", value);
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

  /** @type {(own: Call, argsText: string) => Call} */
  const enter = (own, argsText) =>
    attempt(own, () => {
      if (loading?.state === "exited") return finish(own, "exited", { cause: "exit", isAtLoad: true });
      try {
        own.args = build(argsText);
      } catch (error) {
        return fallShort(`an argument cannot be built: ${error}`);
      }
      const args = self.spy ? self.spy.begin(own) : own.args;
      return driver ? driver(subject, ...args) : apply(/** @type {Callable} */ (subject), undefined, args);
    });

  /** @type {Program} */
  let program;
  /** @type {(linker: object) => Program} */
  let link;
  /** @type {Callable | undefined} */
  let subject;
  /** @type {Callable | undefined} */
  let driver;
  let globals = 0;
  const inherited = ownKeys(objectPrototype).length;
  /** @type {Sandbox} */
  const self = {
    hits,
    around: undefined,
    meter: undefined,
    spy: undefined,
    tests: undefined,
    statement: -1,
    fallShort,
    build,
    crash,
    caught,
    scope: () => program,
    current: () => call,
    overlapped: () => other,
    effect(kind, name) {
      if (call.state !== "exited") call.effects[kind] ??= [name, hits[0]];
    },
    lack(reason) {
      fallShort(reason);
      throw new ReferenceError(reason);
    },
    partial: (owner, parts, onUse) =>
      new Proxy(parts, {
        get(_, key) {
          if (typeof key === "symbol" || key === "then" || key === "__esModule") return undefined;
          onUse?.(key);
          return key in parts ? parts[key] : self.lack(`it uses \`${owner}.${key}\`, which the tracer lacks`);
        },
      }),
    idle(owner) {
      /** @returns {object} */
      const method = () => (self.isLoading() ? stream : self.lack(`it reads \`${owner}\`, which has no input in the tracer`));
      const names = ["on", "once", "setEncoding", "resume", "pause", "question", "prompt", "close"];
      const stream = self.partial(owner, { isTTY: undefined, ...Object.fromEntries(names.map((name) => [name, method])) });
      return stream;
    },
    isWaiting: () => loop.isHeld() && loop.hasTurned(),
    isLoading: () => call === loading || loading === undefined,
    exit() {
      finish(call, "exited", { cause: "exit" });
      throw new Error("the process has ended");
    },
    open: () => ({ loop, modules, start: (given) => (program = link({ ...linker, hits: given })).tests?.() }),
    install(given, parts, compile) {
      link = given;
      modules.install(parts, compile);
      globals = Object.getOwnPropertyNames(global).length;
    },
    load() {
      begin(true);
      modules.reset();
      loading = undefined;
      self.statement = -1;
      loading = attempt(call, () => {
        program = link(linker);
        subject = program.subject?.();
        if (program.subject && typeof subject !== "function") fallShort("the entry is not a function");
        try {
          driver = program.driver?.();
        } catch (error) {
          fallShort(`the driver throws while it loads: ${error}`);
        }
        if (subject && self.around) subject = new Proxy(subject, { apply: self.around });
      });
      loop.runTicks();
      return loading;
    },
    start(argsText, overlappedText, milliseconds) {
      begin(false);
      patience = milliseconds ?? Infinity;
      if (overlappedText !== undefined) other = enter(blank(), overlappedText);
      enter(call, argsText);
      loop.runTicks();
    },
    reject(reason) {
      if (loop.hasTicks()) return false;
      if (!host.handles("unhandledRejection", reason) && !host.handles("uncaughtException", reason)) {
        caught(reason);
        call.unhandled ??= { cause: "rejection", error: reason };
      }
      return true;
    },
    turn() {
      if (call.state === "exited") return false;
      if (loop.runTicks()) return true;
      if (call.state !== "pending" && other?.state !== "pending") return lateTurns-- > 0 && loop.isHeld() && loop.turn();
      const isTurned = loop.turn();
      if (loop.elapsed() > patience) finish(call, "exited", { cause: "time" });
      return isTurned;
    },
    linger: () => ((lateTurns = LATE_TURNS), call.state !== "exited" && loop.isHeld()),
    starves: (error) => (caught(error), call.starved !== undefined),
    runDry() {
      if (call.state === "exited") return;
      if (loop.mayBeWaiting()) fallShort("it waits for time to pass, which takes more than the tracer's fuel");
      call.state = "pending";
      call.ranDry = true;
    },
    tidy() {
      const names = Object.getOwnPropertyNames(global);
      for (let at = globals; at < names.length; at++) if (!deleteProperty(global, names[at])) return false;
      return names.length >= globals && ownKeys(objectPrototype).length === inherited;
    },
  };
  const loop = eventLoop(self.effect, crash);
  const host = hostGlobals(self, loop, seed, lacking);
  const modules = moduleSystem(self, () => program?.prelude);
  const linker = { sandbox: self, hits, caught, run: modules.run, define: modules.define, library: modules.library };
  return self;
}
