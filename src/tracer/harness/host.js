// What Node gives a program beside the language: the clock, randomness, `console` and `process`. Each use is noted.

/**
 * @param {Sandbox} sandbox
 * @param {EventLoop} loop
 * @param {number} seed
 * @param {string} lacking The globals of Node that the code mentions and the tracer lacks, with commas between.
 * @returns {Host}
 */
export default function host({ effect, lack, exit, partial, idle }, loop, seed, lacking) {
  const { construct, defineProperty } = Reflect;
  const global = /** @type {any} */ (globalThis);
  const START = 1700000000000;
  let state = seed;
  /** @type {Record<string, Callable[]> | undefined} */
  let listeners;

  /** The milliseconds since the program began.
   * @param {string} name */
  const clock = (name) => (effect("clock", name), loop.read());
  const RealDate = Date;
  RealDate.now = () => START + clock("Date.now");
  global.Date = RealDate.prototype.constructor = new Proxy(RealDate, {
    apply: () => String(new RealDate(START + clock("Date"))),
    construct: (target, args, newTarget) => construct(target, args.length === 0 ? [START + clock("new Date")] : args, newTarget),
  });
  Math.random = () => {
    effect("clock", "Math.random");
    state = (state * 48271) % 2147483647;
    return state / 2147483647;
  };

  const mark = (/** @type {unknown} */ name) => ({ name: `${name}`, entryType: "mark", startTime: clock("performance.mark"), duration: 0 });
  const performance = partial("performance", { timeOrigin: START, now: () => clock("performance.now"), mark, clearMarks() {} });
  defineProperty(global, "performance", { value: performance });
  global.console = new Proxy({}, { get: (own, name) => (/** @type {any} */ (own)[name] ?? (() => effect("io", `console.${String(name)}`))) });
  global.global = global;

  /** @param {number[]} [since] */
  function hrtime(since) {
    const passed = clock("process.hrtime") * 1e6 - (since ? since[0] * 1e9 + since[1] : 0);
    return [Math.floor(passed / 1e9), passed % 1e9];
  }
  hrtime.bigint = () => BigInt(clock("process.hrtime")) * 1000000n;
  /** @type {(event: string, listener: Callable) => object} */
  const on = (event, listener) => (((listeners ??= Object.create(null))[event] ??= []).push(listener), process);
  const stream = (/** @type {string} */ name) => partial(name, { write: () => true, isTTY: undefined });
  /** @type {Record<string, unknown>} */
  const parts = {
    env: {}, argv: ["/node", "/main.js"], exitCode: undefined, browser: undefined, stdout: stream("process.stdout"), stderr: stream("process.stderr"),
    get stdin() {
      return idle("process.stdin");
    },
    versions: { node: "20.0.0" }, nextTick: loop.nextTick, exit, abort: exit, on, once: on, addListener: on, emitWarning() {}, hrtime,
    uptime: () => clock("process.uptime") / 1000,
  };
  let isTouched = false;
  const process = (global.process = partial("process", parts, (key) => {
    isTouched = true;
    if (key !== "nextTick") effect("io", `process.${key}`);
    if (key === "env" || key === "argv") effect("environment", `process.${key}`);
  }));

  for (const name of lacking.split(",").filter((it) => it && !(it in global))) {
    const fail = () => lack(`it uses \`${name}\`, which the tracer lacks`);
    // No instance of these can be had, so `typeof` and `instanceof` have their answers.
    const get = (/** @type {unknown} */ _, /** @type {PropertyKey} */ key) => (key === Symbol.hasInstance ? () => false : fail());
    const type = /^(Blob|File|FormData|Headers|Request|Response)$/.test(name) ? new Proxy(function () {}, { get, apply: fail, construct: fail }) : undefined;
    defineProperty(global, name, {
      configurable: true,
      get: () => (name === "fetch" ? fetch : (type ?? fail())),
      set: (value) => defineProperty(global, name, { value, writable: true }),
    });
  }
  const fetch = () => (effect("io", "fetch"), lack("it uses `fetch`, which the tracer lacks"));

  return {
    restart(isNewProcess) {
      state = seed;
      if (isNewProcess && isTouched) [listeners, parts.env, parts.exitCode, isTouched] = [undefined, {}, undefined, false];
    },
    handles(event, error) {
      const all = listeners?.[event] ?? [];
      for (const listener of all) listener(error);
      return all.length > 0;
    },
  };
}
