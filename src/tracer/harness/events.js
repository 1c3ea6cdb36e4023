// Node's event loop, on a virtual clock. The worker runs the promise jobs between its turns.

/**
 * @param {Sandbox["effect"]} effect
 * @param {(error: unknown) => void} crash For what a callback throws.
 * @returns {EventLoop}
 */
export default function events(effect, crash) {
  const global = /** @type {any} */ (globalThis);
  const { apply } = Reflect;
  /** Code that waits by polling sees time pass, at about the pace of a slow machine. */
  const [READINGS_PER_MS, ROUNDS_PER_MS] = [1000, 200];
  let [now, readings, rounds, lastId] = [0, 0, 0, 0];
  /** @type {Timeout[]} */
  let timers = [];
  /** Immediates wait for the next check phase, unless they were set before the one that is under way began.
   * @type {[Immediate[], Immediate[], (() => void)[]]} */
  let [waiting, checked, ticks] = [[], [], []];

  /** @type {(callback: unknown, args: unknown[], self?: object) => () => void} */
  function bound(callback, args, self) {
    if (typeof callback === "function") return () => void apply(callback, self, args);
    throw Object.assign(new TypeError('The "callback" argument must be of type function.'), { code: "ERR_INVALID_ARG_TYPE" });
  }

  class Handle {
    #isHeld = true;
    isCleared = false;
    ref() {
      this.#isHeld = true;
      return this;
    }
    unref() {
      this.#isHeld = false;
      return this;
    }
    hasRef() {
      return this.#isHeld;
    }
  }

  class Immediate extends Handle {
    /** @param {unknown} callback @param {unknown[]} args */
    constructor(callback, args) {
      super();
      this.run = bound(callback, args, this);
    }
  }

  class Timeout extends Handle {
    id = ++lastId;
    due = 0;
    /** Node knows a timer by its number only once that has been asked for. */
    isNumbered = false;
    /** @param {unknown} callback @param {any} delay @param {unknown[]} args @param {boolean} repeats */
    constructor(callback, delay, args, repeats) {
      super();
      this.run = bound(callback, args, this);
      const asked = delay * 1;
      this.wait = asked >= 1 && asked < 2 ** 31 ? asked | 0 : 1;
      this.repeats = repeats;
      schedule(this);
    }
    refresh() {
      if (!this.isCleared) schedule(this);
      return this;
    }
    close() {
      clear(this);
      return this;
    }
    [Symbol.toPrimitive]() {
      this.isNumbered = true;
      return this.id;
    }
  }

  /** @param {Timeout} timer */
  function schedule(timer) {
    if (timer.due > 0) timers = timers.filter((other) => other !== timer);
    timer.due = now + timer.wait;
    timers[timers.length] = timer;
  }

  /** @param {unknown} handle */
  function clear(handle) {
    const timer = handle instanceof Timeout ? handle : typeof handle === "object" ? undefined : timers.find(({ id, isNumbered }) => isNumbered && id === Number(handle));
    if (timer === undefined) return;
    timer.isCleared = true;
    timers = timers.filter((other) => other !== timer);
  }

  /** @type {Record<string, Callable>} */
  const globals = {
    setTimeout: (callback, delay, ...args) => (effect("io", "setTimeout"), new Timeout(callback, delay, args, false)),
    setInterval: (callback, delay, ...args) => (effect("io", "setInterval"), new Timeout(callback, delay, args, true)),
    setImmediate: (callback, ...args) => (effect("io", "setImmediate"), (waiting[waiting.length] = new Immediate(callback, args))),
    clearTimeout: clear,
    clearInterval: clear,
    clearImmediate(handle) {
      if (handle instanceof Immediate) handle.isCleared = true;
    },
  };
  Object.assign(global, globals);

  /** @param {() => void} job */
  function run(job) {
    try {
      job();
    } catch (error) {
      crash(error);
    }
  }

  function runTicks() {
    if (ticks.length === 0) return false;
    for (let at = 0; at < ticks.length; at++) run(ticks[at]);
    ticks = [];
    return true;
  }

  /** The callback that is next: the rest of a check phase, then the timers that are due, then a new check phase. */
  function next() {
    if (checked.length > 0) return checked.pop();
    let soonest = timers[0];
    for (let at = 1; at < timers.length; at++) if (timers[at].due < soonest.due) soonest = timers[at];
    if (waiting.length > 0 && !(soonest?.due <= now)) {
      if (++rounds % ROUNDS_PER_MS === 0) now++;
      [checked, waiting] = [waiting.toReversed(), []];
      return checked.pop();
    }
    if (soonest === undefined) return undefined;
    if (soonest.due > now) now = soonest.due;
    if (soonest.repeats) schedule(soonest);
    else timers = timers.filter((other) => other !== soonest);
    return soonest;
  }

  return {
    runTicks,
    hasTicks: () => ticks.length > 0,
    nextTick: (callback, ...args) => void (ticks[ticks.length] = bound(callback, args)),
    turn() {
      const handle = next();
      if (handle !== undefined && !handle.isCleared) run(handle.run);
      runTicks();
      return handle !== undefined;
    },
    read() {
      if (++readings % READINGS_PER_MS === 0) now++;
      return now;
    },
    elapsed: () => now,
    hasTurned: () => now > 0 || rounds > 0,
    isHeld: () => waiting.length + checked.length > 0 || timers.some((timer) => timer.hasRef()),
    mayBeWaiting: () => readings >= READINGS_PER_MS || (rounds >= ROUNDS_PER_MS && timers.length > 0),
    restart(isNewProcess) {
      if (isNewProcess && timers.length + waiting.length + checked.length + ticks.length > 0) [timers, waiting, checked, ticks] = [[], [], [], []];
      if (timers.length === 0) now = lastId = 0;
      readings = rounds = 0;
    },
  };
}
