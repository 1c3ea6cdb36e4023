// Runs a test program on a candidate, and tells the worker how each test ends. The runners are in `testing/`.
// The candidate shares the realm, so what decides a result uses no method that has not been taken beforehand.

/**
 * @param {Sandbox} sandbox
 * @param {TestHost} host
 * @param {string} settings A `TestRun`.
 * @param {any} log What `comparisons.js` gives, in a build that has it.
 * @param {typeof import("./watch.js").default} newWatch These four are compiled in this realm too.
 * @param {typeof import("./test-report.js").default} newReport
 * @param {typeof import("./test-globals.js").default} newGlobals
 * @param {typeof import("./newer.js").default} markNewer
 */
export default function run(sandbox, host, settings, log, newWatch, newReport, newGlobals, markNewer) {
  const { parse } = JSON;
  const { create, defineProperty, is } = Object;
  const global = /** @type {any} */ (globalThis);
  const { Promise, RangeError, ReferenceError } = globalThis;
  const { setTimeout, clearTimeout } = global;
  const then = Function.prototype.call.bind(Promise.prototype.then);
  /** @type {TestRun} */
  const { undoes, showsCall, watchesFrom, milliseconds, hasCandidate, hasRunner, isJest, capsMemory, testsMayPatch, countsTime, resets } = parse(settings);
  const { loop, modules, start } = sandbox.open();
  const call = sandbox.current();
  /** The candidate's last site, or 0 if it has not run since the tests last did. A plain array is the quickest to write. */
  const hits = [0];
  const { tell, asCode, show, aside, label } = newReport(host, call);
  markNewer((name) => hits[0] !== 0 && sandbox.fallShort(`it uses \`${name}\`, which only later releases than Node 20 have`));
  const watch = hasCandidate ? newWatch(host.snapshots) : undefined;
  /** Built-ins are checked this often in a row, and then only now and then. */
  const CLOSE_CHECKS = undoes ? 50000 : 4096;
  /** A test that times a call which takes the tracer this many milliseconds may end otherwise on Node. */
  const NOTICEABLE = 3;
  /** Timers that go on for this many turns and milliseconds, unseen by the tests, are taken never to stop. */
  const [IDLE_TURNS, IDLE_TIME] = [20000, 10000];
  /** The sizes of the logs in which an endless loop is looked for. */
  const WINDOWS = [1200, 40000, 40000];
  const NEVER_SETTLES = "it waits for a promise that never settles";
  const RUNNERS = { __proto__: null, "node:test": true, "@jest/globals": true, vitest: true };

  let [site, candidateSite, ticks, checks, calls, assertions, listed, running, idleTurns, idleSince] = [0, 0, 0, 0, 0, 0, 0, 0, 0, 0];
  let [isOver, isLoaded, isRunnerDone, isCandidateLoaded, hasCandidateRun, hasFailed, hasAnyFailed, hasOverflowed] = [false, false, false, false, false, false, false, false];
  /** @typedef {{ id: number, site: number, args: unknown[], result?: [unknown] }} Made */
  /** The call that the tests have begun. @type {Made | undefined} */
  let pending;
  /** The last in which the candidate ran. @type {Made | undefined} */
  let last;
  /** The tests that have begun and not ended, innermost first. @type {{ test: Test, outer: any } | undefined} */
  let open;
  /** The failed assertions, latest first. @typedef {{ error: unknown, describe: Callable, site: number, isSeen: boolean, earlier?: Raised }} Raised
   * @type {Raised | undefined} */
  let raised;
  /** How often each site waits. @type {Record<number, number>} */
  const waits = create(null);

  // The virtual clock stands still while code computes. With `countsTime`, the tests see it run as the tracer's does.
  let [lastReading, computed, isTimingCandidate] = [Infinity, 0, false];
  const { read } = loop;
  loop.read = () => {
    if (hits[0] !== 0) return read() + computed;
    const now = host.time();
    if (isTimingCandidate && now - lastReading >= NOTICEABLE) {
      tell({ event: "Timed" });
      if (countsTime) computed += now - lastReading;
    }
    lastReading = now;
    isTimingCandidate = false;
    return read() + computed;
  };

  /** Called whenever control is with the tests. A change to a built-in is the candidate's if that has run since. */
  function notice(isForced = false) {
    if (isOver || call.state === "exited") sandbox.exit();
    const isCandidates = hits[0] !== 0;
    if (isCandidates) {
      candidateSite = hits[0];
      hits[0] = 0;
      isTimingCandidate = true;
      if (isCandidateLoaded) last = pending ?? last;
      hasCandidateRun = isCandidateLoaded;
      isCandidateLoaded = true;
    }
    if (isCandidates || isForced || undoes) guard(isCandidates || !testsMayPatch, isForced);
  }

  /** @type {(isCandidates: boolean, isForced: boolean) => void} */
  function guard(isCandidates, isForced) {
    if (!watch) return;
    if (undoes) watch.swap(false);
    if (++checks > CLOSE_CHECKS && (undoes || !(isForced || checks % 256 === 0))) return;
    const change = watch.check(undoes && isCandidates);
    if (change && (isCandidates || !undoes)) tell({ event: "Changed", name: change.name, is_addition: change.isAddition, site: hits[0] || candidateSite });
  }

  /** @param {number} window */
  function logFrom(window) {
    log.resume(WINDOWS[window], () => {
      const progress = log.progress(call);
      tell({ event: "Outlook", progress });
      if (window + 1 < WINDOWS.length && parse(progress).steps < 1e300) return logFrom(window + 1);
      isOver = true;
      sandbox.exit();
    });
  }

  /** @param {number} at */
  function step(at) {
    notice();
    site = at;
    idleTurns = 0;
    host.tick();
    if (++ticks >= (watchesFrom ?? Infinity)) logFrom(0);
  }

  /** @param {unknown} error */
  function find(error) {
    let each = raised;
    while (each && each.error !== error) each = each.earlier;
    if (each) each.isSeen = true;
    return each;
  }

  /** @type {(test: Test | undefined, kind: string, at: number, describe: (show: Show) => Account) => void} */
  function record(test, kind, at, describe) {
    if (isOver || (test ? test.hasFailed : hasFailed)) return;
    if (test) test.hasFailed = true;
    else hasFailed = true;
    hasAnyFailed = true;
    const isInside = hits[0] !== 0;
    const made = isInside ? (pending ?? last) : last;
    tell({ event: "Failed", test: test?.id, kind, site: at, candidate_site: hits[0] || candidateSite, is_inside: isInside, limit: call.limit });
    const account = aside(() => describe(show)) ?? {};
    tell({ event: "Account", expected: account.expected, actual: account.actual, note: account.note });
    if (!made) return;
    const result = made.result && aside(() => show(made.result?.[0]));
    const isSubject = made.result !== undefined && account.subject !== undefined && is(account.subject[0], made.result[0]);
    let isPlain = true;
    for (let index = 0; index < made.args.length; index++) isPlain &&= Object(made.args[index]) !== made.args[index];
    tell({ event: "Call", id: made.id, site: made.site, result, is_subject: isSubject, is_shown: isPlain });
    if (isPlain) showArguments(made.args);
  }

  /** @param {unknown[]} args */
  function showArguments(args) {
    for (let at = 0; at < args.length; at++) tell({ event: "Argument", is_asked: calls === showsCall, text: aside(() => asCode(args[at])) ?? "…" });
  }

  /** @type {(test: Test | undefined, note: string) => void} */
  const complain = (test, note) => record(test, "", site, () => ({ note }));

  /** @type {Tests["fail"]} */
  function fail(test, error) {
    if (call.state === "exited") return;
    sandbox.caught(error);
    // The engine throws `null` when it has no room left even for an error.
    if (capsMemory && error === null && call.limit === "it exceeds the tracer's memory") {
      call.limit = call.starved = undefined;
      return complain(test, "it takes more memory than `limits` allows, or throws null");
    }
    const known = find(error);
    if (known) return record(test, "AssertionError", known.site, known.describe);
    const kind = aside(() => String(/** @type {any} */ (error)?.name ?? "Error")) ?? "Error";
    record(test, kind, site, (text) => ({ note: `${hits[0] === 0 ? "the test" : "it"} throws ${text(error)}` }));
  }

  /** Listeners of the candidate's are never asked, as they could swallow a failed assertion.
   * @param {unknown} error */
  function crash(error) {
    if (isOver || call.state === "exited") return;
    try {
      if (emit("uncaughtException", error)) return tests.caught(error);
    } catch (thrown) {
      error = thrown;
    }
    fail(open?.test, error);
    if (open) open.test.abort?.();
    else if (!isLoaded || listed === 0) finish();
  }

  /** The program is at its end, as the process would be. */
  function finish(isExit = false) {
    if (isOver) return;
    if (call.state === "exited") return complain(open?.test, "it ends the process"), void (isOver = true);
    try {
      notice(true);
      if (!hasFailed) emit("exit", globals.status() ?? 0);
    } catch (error) {
      fail(undefined, error);
    }
    const status = globals.status();
    if (status) complain(undefined, `the program ends with the status ${aside(() => String(status))}`);
    if (listed === 0 && !isExit) for (const at in waits) if (waits[at] > 0) record(undefined, "", +at, () => ({ note: NEVER_SETTLES }));
    let lost = raised;
    while (lost?.isSeen) lost = lost.earlier;
    tell({ event: "Ended", assertions, has_candidate_run: hasCandidateRun, is_candidate_loaded: isCandidateLoaded, lost: lost?.site, limit: call.limit });
    isOver = true;
  }

  /** @type {Callable} */
  function assert(holds, ...words) {
    assertions++;
    const given = () => (words.length === 0 ? "" : `: ${typeof words[0] === "string" ? words[0] : show(words[0])}`);
    if (!holds) record(open?.test, "AssertionError", site, () => ({ note: `\`console.assert\` fails${given()}` }));
  }

  function exit() {
    if (running > 0 || tests.runner) complain(open?.test, "the tests end the process");
    finish(true);
    sandbox.exit();
  }
  const { emit, ...globals } = newGlobals(assert, exit);

  /** What a candidate gets for a runner: its own tests count for nothing, and it cannot reach the real ones. @type {any} */
  const inert = new Proxy(function () {}.bind(undefined), { get: (_, key) => (typeof key === "symbol" || key === "then" ? undefined : inert), apply: () => inert });

  /** @type {Tests} */
  const tests = {
    at(at) {
      step(at);
      pending = undefined;
    },
    enter(at, args) {
      step(site);
      pending = { id: ++calls, site: at, args, result: undefined };
      if (calls !== showsCall) return args;
      showArguments(args);
      isOver = true;
      return sandbox.exit();
    },
    back(at, value) {
      step(at);
      if (last?.site === at) last.result = [value];
      pending = undefined;
      return value;
    },
    awaits(at, value) {
      if (!(value instanceof Promise)) return value;
      const settled = () => void waits[at]--;
      waits[at] = (waits[at] ?? 0) + 1;
      then(value, settled, settled);
      return value;
    },
    // A script that catches its own failures may only print them.
    handled: (error) => (listed > 0 ? tests.caught(error) : sandbox.caught(error)),
    lend(name, get = () => sandbox.lack(`it uses \`${name}\`, which only the tests declare`)) {
      if (!(name in global)) defineProperty(global, name, { get, set: (value) => void defineProperty(global, name, { value, writable: true }), configurable: true });
    },
    caught: (error) => void (sandbox.caught(error), find(error), isOver || notice()),
    screen(code) {
      let isSuspect = false;
      if (typeof code === "string") for (let at = 0; at < code.length; at++) isSuspect ||= code[at] === "\\" || code[at] + code[at + 1] === "b$" || code[at] + code[at + 1] + code[at + 2] === "eva";
      return isSuspect ? sandbox.lack("it evaluates code that could reach into the tracer") : code;
    },
    shared: undefined,
    importer: undefined,
    console: globals.console,
    process: globals.process,

    isAsOnNode(error, message) {
      const isOverflow = error instanceof RangeError && message === "Maximum call stack size exceeded";
      hasOverflowed ||= isOverflow;
      // A script has Node's globals, where a runner may have a browser's too.
      return isOverflow || (error instanceof ReferenceError && !hasRunner);
    },
    crash,
    // A library keeps the built-ins that it finds as it loads.
    beforeLibrary: () => void (hits[0] !== 0 && guard(true, true)),
    share: (exports, name) => watch?.add(exports, name),
    replacement(specifier, { side }) {
      if (side === "candidate" && specifier in RUNNERS) return () => inert;
      const name = specifier.replace("node:", "");
      if (side === "tests" && (name === "console" || name === "process")) return () => tests[name];
      return side ? tests.mocks[name] : undefined;
    },

    count: () => void (hits[0] === 0 && assertions++),
    assertions: () => assertions,
    raise(error, describe) {
      // The candidate may do as it likes with assertions of its own.
      raised = { error, describe, site, isSeen: hits[0] !== 0, earlier: raised };
      return error;
    },

    list(name) {
      tell({ event: "Listed", name });
      return { id: listed++, before: 0, hasFailed: false, abort: undefined };
    },
    begin(test) {
      notice();
      host.refuel(hasAnyFailed);
      open = { test, outer: open };
      test.before = assertions;
      last = undefined;
      candidateSite = 0;
      running++;
      tell({ event: "Began", test: test.id });
    },
    attempt: (test, job, allowed) =>
      new Promise((resolve) => {
        const most = milliseconds !== null && milliseconds < allowed ? milliseconds : allowed;
        let isWaiting = true;
        const stop = (test.abort = () => void ((isWaiting = false), clearTimeout(timer), resolve()));
        const timer = most < 2 ** 31 && setTimeout(() => (complain(test, `it is not done after ${most} ms`), stop()), most);
        (async () => {
          try {
            await job();
          } catch (error) {
            fail(test, error);
          }
          if (isWaiting) stop();
        })();
      }),
    fail,
    end(test) {
      notice(undoes);
      for (let [each, inner] = [open, /** @type {typeof open} */ (undefined)]; each; inner = each, each = each.outer) {
        if (each.test !== test) continue;
        if (inner) inner.outer = each.outer;
        else open = each.outer;
      }
      running--;
      tell({ event: "Done", test: test.id, assertions: assertions - test.before, limit: call.limit });
    },
    skip: (test) => tell({ event: "Skipped", test: test.id }),
    current: () => open?.test,
    runner: undefined,
    epilogue: undefined,
    inert,
    resets,
    hasRunner,
    isLoading: () => !isLoaded,
    elapsed: loop.elapsed,
    mocks: create(null),
    label,
    forgetModules: modules.forget,
    show: (value) => aside(() => show(value)) ?? "",
  };
  sandbox.tests = tests;

  async function proceed() {
    const { env } = global.process;
    if (hasRunner) env.NODE_ENV = "test";
    // Under Jest, Node never sees this copy of the environment.
    const set = (/** @type {unknown} */ zone) => void (isJest || zone === "UTC" || sandbox.fallShort("it sets a time zone, which the tracer lacks"));
    defineProperty(env, "TZ", { set, configurable: true });
    // The candidate keeps its changes for its own code.
    const probes = { get 0() { return hits[0]; }, set 0(at) { watch?.swap(true); hits[0] = at; } };
    const loading = start(undoes ? probes : hits);
    if (loading) await loading;
    isLoaded = true;
    if (tests.runner) await tests.runner();
    isRunnerDone = tests.runner !== undefined;
    await tests.epilogue?.();
  }

  // The worker drives this as it does the sandbox.
  return {
    start() {
      if (watchesFrom === 0) logFrom(0);
      (async () => {
        try {
          await proceed();
        } catch (error) {
          fail(undefined, error);
          finish();
        }
      })();
      loop.runTicks();
    },
    crash,
    /** @param {unknown} reason */
    reject(reason) {
      if (loop.hasTicks()) return false;
      if (!emit("unhandledRejection", reason)) crash(reason);
      return true;
    },
    turn() {
      if (isOver || call.state === "exited" || isRunnerDone) return finish(), false;
      if (loop.runTicks()) return true;
      if (idleTurns++ === 0) idleSince = loop.elapsed();
      if (idleTurns > IDLE_TURNS && loop.elapsed() - idleSince > IDLE_TIME) complain(open?.test, "its timers never let the program end");
      else if (loop.isHeld() && loop.turn()) {
        if (listed > 0 || milliseconds === null || loop.elapsed() <= milliseconds) return true;
        complain(undefined, `it is not done after ${milliseconds} ms`);
      } else if (open?.test.abort && !open.test.hasFailed) return complain(open.test, NEVER_SETTLES), open.test.abort(), true;
      else if (!isLoaded || running > 0) complain(undefined, NEVER_SETTLES);
      return finish(), false;
    },
    starves: sandbox.starves,
    runDry: sandbox.runDry,
    current() {
      if (hasOverflowed) tell({ event: "Overflowed" });
      if (!isOver && call.state === "exited") finish();
      if (!isOver || call.starved) tell({ event: "Exhausted", ticks, site, candidate_site: hits[0], call: pending?.id, is_memory: call.starved !== undefined, limit: call.starved ? undefined : call.limit });
      return call;
    },
  };
}
