// Logs what a call compares. The search learns from that which values matter, and it shows a loop that makes no progress.

/** @param {Sandbox} sandbox */
export default function comparisons(sandbox) {
  const { stringify } = JSON;
  const { abs, min } = Math;
  const { is } = Object;
  const { isArray } = Array;
  const { isView } = ArrayBuffer;
  /** A test decides a branch. A step, such as `%` or a built-in, may turn a changing value into a steady one. */
  const [TEST, STEP, INDEX, TEXT, ENTRY, TURN] = [0, 1, 2, 3, 4, 5];
  /** An event is its site, its kind, two operands and its outcome. */
  const WIDTH = 5;
  /** The most turns in which a loop's tests may come round again. */
  const LONGEST_PERIOD = 64;
  const PAIRS_PER_SITE = 4;
  /** @type {any[]} */
  let log = [];
  /** How often each loop has gone round. @type {number[]} */
  let walked = [];
  let room = 0;
  /** A typed array wraps its numbers round, so that one which rises may not go on rising. */
  let mayWrap = false;
  /** A loop that nothing can end, once it has gone round twice. @type {number | undefined} */
  let closed;
  /** Called when the log is full. @type {() => void} */
  let stop = sandbox.exit;

  /** @type {(site: number, kind: number, a?: unknown, b?: unknown, outcome?: unknown) => any} */
  function note(site, kind, a, b, outcome) {
    if (room === 0) return outcome;
    const at = log.length;
    log[at] = site;
    log[at + 1] = kind;
    log[at + 2] = a;
    log[at + 3] = b;
    log[at + 4] = outcome;
    if (--room === 0) stop();
    return outcome;
  }

  /** What changes when an object of the language does. A match stands for its place, as each is a new array.
   * @param {any} value */
  function stateOf(value) {
    if (typeof value !== "object" || value === null) return value;
    mayWrap ||= isView(value);
    if (isArray(value)) return /** @type {any} */ (value).index ?? value.length;
    if (value instanceof Map || value instanceof Set) return value.size;
    if (value instanceof Date || value instanceof RegExp) return value instanceof Date ? value.getTime() : value.lastIndex;
    // An iterator's place cannot be seen, so it counts as new.
    return Symbol.iterator in value && "next" in value ? {} : value;
  }
  /** An object is put in order by what it converts to. @param {any} value */
  const ranked = (value) => (typeof value !== "object" || value === null ? value : value instanceof Date ? value.getTime() : {});

  const { $bb$order: order } = /** @type {any} */ (globalThis);
  /** @type {Record<string, (site: number, a: any, b: any) => unknown>} */
  const operators = {
    "<": (site, a, b) => note(site, TEST, ranked(a), ranked(b), order ? order["<"](a, b) : a < b),
    "<=": (site, a, b) => note(site, TEST, ranked(a), ranked(b), order ? order["<="](a, b) : a <= b),
    ">": (site, a, b) => note(site, TEST, ranked(a), ranked(b), order ? order[">"](a, b) : a > b),
    ">=": (site, a, b) => note(site, TEST, ranked(a), ranked(b), order ? order[">="](a, b) : a >= b),
    "==": (site, a, b) => note(site, TEST, a, b, a == b),
    "!=": (site, a, b) => note(site, TEST, a, b, a != b),
    "===": (site, a, b) => note(site, TEST, a, b, a === b),
    "!==": (site, a, b) => note(site, TEST, a, b, a !== b),
  };
  sandbox.meter = {
    ...operators,
    /** @type {(site: number, value: any) => unknown} */
    truth: (site, value) => (note(site, TEST, isArray(value) && "index" in value ? value.index : value, 0, !value), value),
    /** @type {(site: number, value: unknown) => unknown} */
    operand: (site, value) => (note(site, STEP, stateOf(value)), value),
    /** A property of a string may stay the same while the string does not, as the length of a numeral does.
     * @type {(site: number, value: unknown) => unknown} */
    owner(site, value) {
      mayWrap ||= isView(value);
      return typeof value === "string" ? note(site, TEXT, value, value.length) ?? value : value;
    },
    /** What cannot be seen counts as new. @type {(site: number, value: unknown) => unknown} */
    unseen: (site, value) => (note(site, STEP, {}), value),
    /** @type {(site: number, owner: any, key: unknown) => unknown} */
    index(site, owner, key) {
      const isList = typeof key === "number" && (typeof owner === "string" || isArray(owner) || isView(owner));
      note(site, isList ? INDEX : STEP, key, isList ? /** @type {any} */ (owner).length : 0);
      return key;
    },
    /** @param {number} site */
    enter: (site) => note(site, ENTRY, (walked[site] = 0)),
    /** @type {(site: number, isClosed: boolean) => void} */
    turn(site, isClosed) {
      note(site, TURN);
      // The first turn of a `do` has not met the test.
      if (!isClosed || room === 0 || ++walked[site] < 2) return;
      [closed, room] = [site, 0];
      stop();
    },
    /** A walk ends, unless it is over a list that grows as fast.
     * @type {(site: number, list: unknown) => void} */
    walk(site, list) {
      const count = ++walked[site];
      if (!isArray(list)) return note(site, STEP, count);
      note(site, TURN);
      note(site, TEST, count, list.length, true);
    },
  };

  /** Whether the operand at `at` has moved in a period by just what it did in the last of all, at `end`.
   * @type {(at: number, end: number, period: number) => boolean} */
  function isEven(at, end, period) {
    const [now, was] = [log[at], log[at - period]];
    if (is(now, was) && is(now, log[end])) return true;
    if (mayWrap || typeof now !== typeof was || typeof now !== typeof log[end] || typeof now !== typeof log[end - period]) return false;
    if (typeof now === "bigint") return is(now - was, log[end] - log[end - period]);
    return typeof now === "number" && abs(now - was - (log[end] - log[end - period])) <= abs(now - was) * 1e-9;
  }

  /** How many more periods can pass before the event at `at` has another outcome. `end` is its like in the last period.
   * @type {(at: number, end: number, period: number) => number} */
  function horizon(at, end, period) {
    const [then, kind, a, b] = [at - period, log[at + 1], log[at + 2], log[at + 3]];
    if (log[at] !== log[then] || kind !== log[then + 1] || log[at + 4] !== log[then + 4]) return 0;
    const [wasA, wasB] = [log[then + 2], log[then + 3]];
    if (is(a, wasA) && is(b, wasB) && is(a, log[end + 2]) && is(b, log[end + 3])) return Infinity;
    if (kind === TEXT) return b > wasB ? Infinity : 0;
    if (kind !== TEST && kind !== INDEX) return 0;
    // No number compares with these in any other way.
    if (kind === TEST && is(a, wasA) && (a === undefined || a !== a) && typeof b === "number") return Infinity;
    if (kind === TEST && is(b, wasB) && (b === undefined || b !== b) && typeof a === "number") return Infinity;
    // Only what moves evenly can be followed further. Any other growth may speed up, or turn round.
    if (!isEven(at + 2, end + 2, period) || !isEven(at + 3, end + 3, period)) return 0;
    if (kind === INDEX) return (a < 0 && a < wasA) || (a >= b && a - b >= wasA - wasB) ? Infinity : 0;
    if (typeof a !== typeof b || (typeof a !== "number" && typeof a !== "bigint")) return 0;
    const [gap, wasGap] = [Number(log[at + 2] - log[at + 3]), Number(wasA - wasB)];
    if (abs(gap) === Infinity) return Infinity;
    const gain = gap === 0 ? -abs(wasGap) : (gap - wasGap) * (gap < 0 ? -1 : 1);
    return gain >= 0 ? Infinity : abs(gap) / -gain;
  }

  /** The loop that has gone round in the last period without having begun in it. @param {number} period */
  function runningLoop(period) {
    const begun = /** @type {boolean[]} */ ([]);
    for (let at = log.length - period; at < log.length; at += WIDTH) if (log[at + 1] === ENTRY) begun[log[at]] = true;
    for (let at = log.length - period; at < log.length; at += WIDTH) if (log[at + 1] === TURN && !begun[log[at]]) return log[at];
    return undefined;
  }

  /** The least number of steps that the call has yet to take, if its last three quarters keep repeating, and its loop.
   * @type {(readsClock: boolean) => [number, number | undefined]} */
  function outlook(readsClock) {
    if (closed !== undefined) return [Infinity, closed];
    if (readsClock) return [0, undefined];
    const last = log.length - WIDTH;
    for (let period = WIDTH, tries = 0; 3 * period <= log.length && tries < 8 * LONGEST_PERIOD; period += WIDTH) {
      if (log[last - period] !== log[last]) continue;
      tries++;
      let least = Infinity;
      for (let at = last; least > 0 && at - period >= log.length / 4; at -= WIDTH) {
        least = min(least, horizon(at, last - ((last - at) % period), period));
      }
      if (least > 0) return [(least * period) / WIDTH, runningLoop(period)];
    }
    return [0, undefined];
  }

  return {
    /** @param {number} events */
    prepare(events) {
      [log, walked, room, mayWrap, closed] = [[], [], events, false, undefined];
    },
    /** Begins a new log in the middle of a run.
     * @type {(events: number, whenFull: () => void) => void} */
    resume(events, whenFull) {
      [log, room, stop] = [[], events, whenFull];
    },
    /** The pairs of numbers and of strings that were compared. */
    operands() {
      const [pairs, counts] = [/** @type {Record<string, unknown>} */ (Object.create(null)), /** @type {number[]} */ ([])];
      const isPlain = (/** @type {any} */ it) => (typeof it === "string" ? it.length <= 64 && it.isWellFormed() : typeof it === "number" && abs(it) < 2 ** 53);
      let all = "";
      for (let at = 0; at < log.length; at += WIDTH) {
        const [site, a, b] = [log[at], log[at + 2], log[at + 3]];
        if (log[at + 1] !== TEST || !isPlain(a) || !isPlain(b) || counts[site] >= PAIRS_PER_SITE) continue;
        const pair = `[${stringify(a)},${stringify(b)}]`;
        if (pair in pairs) continue;
        [pairs[pair], counts[site]] = [true, (counts[site] ?? 0) + 1];
        all += `${all && ","}${pair}`;
      }
      [log, room] = [[], 0];
      return `[${all}]`;
    },
    /** @param {Call} call */
    progress(call) {
      const isCutOff = room === 0 || call.ranDry || call.starved !== undefined;
      const isFair = (call.starved !== undefined || call.limit === undefined) && !sandbox.isWaiting();
      room = 0;
      const [steps, site] = isCutOff && isFair ? outlook(call.effects.clock !== undefined) : [0, undefined];
      log = [];
      return `{"steps":${min(steps, 1e300)},"site":${site ?? null},"is_cut_off":${isCutOff}}`;
    },
  };
}
