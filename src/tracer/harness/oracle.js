// Holds the outcome of a call against the spec. It runs in a realm of its own, and hands the candidate nothing.

/**
 * @param {Values} values
 * @param {Sandbox} sandbox That of this realm, in which the prelude is loaded for the spec's expressions to see.
 * @param {string} specText
 */
export default function oracle({ enrol, compare, adopt, show, kindOf }, sandbox, specText) {
  const [scope, own, { build }] = [sandbox.scope(), sandbox.current(), sandbox];
  /** @type {Spec} */
  const spec = JSON.parse(specText);
  const [HOLDS, FAILS, SILENT, DOUBTFUL] = ["p", "f", "-", "?"];
  /** @type {(a: unknown, b: unknown) => boolean} */
  const equal = (a, b) => compare(a, b, spec.tolerance, spec.tellsZeros) !== false;
  /** @type {Map<string, any>} */
  const compiled = new Map();
  /** @type {unknown[]} */
  let args = [];
  let argsText = "";

  // Every realm has its own instance of the prelude, so its classes are known by name.
  for (const [name, declared] of Object.entries(scope.prelude)) {
    /** @type {(value: any) => boolean} */
    const descends = (value) => Object(value) === value && (value.constructor?.name === name || descends(Object.getPrototypeOf(value)));
    if (typeof declared === "function") Reflect.defineProperty(declared, Symbol.hasInstance, { value: descends });
  }

  /** @type {(text: string, make?: (text: string) => unknown) => any} */
  function once(text, make = (/** @type {string} */ code) => scope.evaluate(`(${code})`)) {
    if (!compiled.has(text)) compiled.set(text, make(text));
    return compiled.get(text);
  }

  /** @type {Map<string, { run: Callable, mutates: boolean }>} */
  const expressions = new Map();

  /** @param {string} expression */
  function compile(expression) {
    const made = {
      run: scope.evaluate(`(equal, result, expected${spec.names.includes("item") ? "" : ", item"}) => (${spec.names}) => (${Object.hasOwn(spec.rewritten, expression) ? spec.rewritten[expression] : expression})`),
      mutates: /\.(sort|reverse|splice|pop|shift|push|unshift|fill)\(/.test(expression),
    };
    expressions.set(expression, made);
    return made;
  }

  /** @type {(expression: string, result?: unknown, expected?: unknown, item?: unknown) => any} */
  function evaluate(expression, result, expected, item) {
    const { run, mutates } = expressions.get(expression) ?? compile(expression);
    if (mutates) return run(equal, adopt(result), adopt(expected), item)(...build(argsText));
    return run(equal, result, expected, item)(...args);
  }

  /** @type {(number: number, limits: { low: number | null, high: number | null }) => boolean} */
  const within = (number, { low, high }) => number >= (low ?? -Infinity) && number <= (high ?? Infinity);

  /** The recursive domains around the one that is being asked about.
   * @type {Map<number, Domain>} */
  const bodies = new Map();

  /** @type {(value: any, kind: string) => unknown} */
  const contentsOf = (value, kind) => (kind === "Date" ? value.getTime() : kind === "Object" ? Object.entries(value) : [...value]);

  /** @type {(domain: Domain, value: any) => boolean} */
  function contains(domain, value) {
    switch (domain.kind) {
      case "int": return Number.isInteger(value) && within(value, domain);
      case "number": return Number.isFinite(value) && within(value, domain);
      case "float": return typeof value === "number";
      case "bigint": return typeof value === "bigint";
      case "boolean": return typeof value === "boolean";
      case "any": return true;
      case "function": return typeof value === "function";
      case "built": return Object(value) === value && kindOf(value) === domain.class && contains(domain.contents, contentsOf(value, domain.class));
      case "recursive": {
        bodies.set(domain.id, domain.body);
        return contains(domain.body, value);
      }
      case "again": return contains(bodies.get(domain.id) ?? { kind: "any" }, value);
      case "string": return typeof value === "string" && (domain.pattern === null || once(`/${domain.pattern}`, () => new RegExp(`^(?:${domain.pattern})$`)).test(value));
      case "one-of": return domain.values.some((text) => compare(once(text), value, 0, spec.tellsZeros) !== false);
      case "any-of": return domain.items.some((option) => contains(option, value));
      case "tuple": return Array.isArray(value) && value.length === domain.items.length && domain.items.every((item, at) => contains(item, value[at]));
      case "object":
        return typeof value === "object" && value !== null && kindOf(value) !== "Array"
          && domain.fields.every((field) => (field.optional && value[field.name] === undefined) || contains(field.domain, value[field.name]));
      case "array": {
        if (!Array.isArray(value) || !within(value.length, domain)) return false;
        for (let at = isPlainRange(domain, value) ? value.length : 0; at < value.length; at++) {
          if (!contains(domain.item, value[at]) || (domain.sorted && at > 0 && precedes(value[at], value[at - 1]))) return false;
        }
        return !domain.unique || new Set(value.map((item) => (item === 0 ? "0" : show(item)))).size === value.length;
      }
    }
  }

  /** A quick way to admit the commonest long input, which is a list of whole numbers in any order.
   * @type {(domain: Domain & { kind: "array" }, list: any[]) => boolean} */
  const isPlainRange = ({ item, sorted }, list) =>
    item.kind === "int" && !sorted && list.length < 10000 && !list.includes(undefined) && list.every(Number.isInteger)
    && Math.min(...list) >= (item.low ?? -Infinity) && Math.max(...list) <= (item.high ?? Infinity);

  /** Lists are in order when their first differing items are.
   * @type {(a: any, b: any) => boolean} */
  function precedes(a, b) {
    if (!Array.isArray(a) || !Array.isArray(b)) return a < b;
    const at = a.findIndex((item, index) => precedes(item, b[index]) || precedes(b[index], item));
    return at < 0 ? a.length < b.length : precedes(a[at], b[at]);
  }

  /** @param {any} error */
  const nameOf = (error) => (typeof error?.name === "string" ? error.name : show(error));
  /** @param {any} error */
  const messageOf = (error) => (typeof error?.message === "string" ? error.message : Object(error) === error ? show(error) : String(error));
  /** A message that depends on the engine is a getter, and is read only where a check asks for it.
   * @param {any} error */
  const thrown = (error) => nameOf(error) + (spec.showsMessages && typeof error?.name === "string" && !Object.getOwnPropertyDescriptor(error, "message")?.get ? `(${show(messageOf(error))})` : "");
  /** @param {End} end */
  const describeEnd = ({ cause, error, isAtLoad }) =>
    cause === "time" ? "waits past the time limit" : cause === "exit" ? `ends the process${isAtLoad ? " while it loads" : ""}`
      : `ends the process with an ${cause === "rejection" ? "unhandled rejection" : "uncaught exception"} (${nameOf(error)})`;
  /** @param {Call} call */
  const describe = ({ state, value }) =>
    state === "returned" ? show(value) : state === "threw" ? `throws ${thrown(value)}` : state === "exited" ? describeEnd(/** @type {End} */ (value)) : "diverges";

  /** Settles what the realm that made a call could not: whether a rejection that it left is the candidate's fault.
   * @type {(call: Call, reference: Call | undefined) => void} */
  function review(call, reference) {
    if (call.unusedResults > 0) call.limit ??= "it uses the result of an import that the tracer cannot load";
    if (call.starved === "memory") call.state = "pending";
    if (call.unhandled === undefined || reference?.unhandled !== undefined || call.state === "exited") return;
    if (spec.hasDriver && reference === undefined) call.limit ??= "a rejection is left unhandled, but perhaps by the driver";
    else [call.state, call.value] = ["exited", call.unhandled];
  }

  /** @type {(call: Call) => string} */
  function endingOf({ state, value, limit, starved, ranDry }) {
    if (starved !== undefined) return starved === "stack" && state === "threw" && nameOf(value) === "RangeError" ? "overflowed" : "starved";
    return limit !== undefined ? "limited" : state === "pending" && !ranDry ? "stalled" : state;
  }

  /** What the reference does and what the candidate does instead, where their effects first differ.
   * @type {(call: Call, reference: Call) => [string, string] | undefined} */
  function otherEffect(call, reference) {
    const [made, wanted] = [call.log ?? [], reference.log ?? []];
    for (let at = 0; at < made.length || at < wanted.length; at++) {
      if (made[at]?.[0] === wanted[at]?.[0] && equal(adopt(made[at][1]), adopt(wanted[at][1]))) continue;
      const spelt = (/** @type {typeof made} */ log) => (at < log.length ? `calls ${log[at][0]}(${Array.from(log[at][1], show).join(", ")})` : `makes no ${at > 0 ? "further " : ""}call`);
      return [spelt(wanted), spelt(made)];
    }
    const at = args.findIndex((_, index) => !equal(call.args[index], reference.args[index]));
    const left = (/** @type {Call} */ side) => `leaves \`${spec.names[at] ?? `argument ${at + 1}`}\` as ${show(side.args[at])}`;
    return at < 0 ? undefined : [left(reference), left(call)];
  }

  /** @type {(call: Call, expected: Expected) => boolean} */
  function meets(call, expected) {
    if ("returns" in expected) return call.state === "returned" && equal(call.value, once(expected.returns));
    const error = /** @type {any} */ (call.value);
    return call.state === "threw" && [null, nameOf(error), error?.constructor?.name].includes(expected.throws)
      && (expected.message === null || new RegExp(expected.message).test(messageOf(error)));
  }

  /** @type {(a: Call, b: Call) => boolean | undefined} */
  function agree(a, b) {
    if (a.state !== b.state) return false;
    if (a.state === "returned") return compare(a.value, b.value, spec.tolerance, spec.tellsZeros);
    return typeof a.value === "object" || typeof b.value === "object" ? nameOf(a.value) === nameOf(b.value) : true;
  }

  /** Whether a check on results holds, and what it asks for where that is a value.
   * @type {(check: Check, result: any, expected: unknown) => [boolean, string?]} */
  function test(check, result, expected) {
    switch (check.kind) {
      case "range": {
        const [low, high] = [check.low, check.high].map((bound) => (bound === null ? undefined : evaluate(bound, result, expected)));
        // The engine can put a negative bigint and a negative double in the wrong order.
        const beside = (/** @type {any} */ bound) => (typeof bound === "number" && bound < 0 ? Number(result) : result);
        return [(typeof result === "number" || typeof result === "bigint") && beside(low) >= (low ?? -Infinity) && beside(high) <= (high ?? Infinity)];
      }
      case "one-of": return [check.values.some((text) => equal(result, once(text)))];
      case "never": return [!check.values.some((text) => compare(result, once(text), 0, spec.tellsZeros))];
      case "type": return [contains(check.domain, result)];
      case "first-index": {
        const items = /** @type {unknown[]} */ (args[check.param]);
        let index = 0;
        while (index < items.length && !evaluate(check.condition, undefined, undefined, items[index])) index++;
        return [compare(result, index, 0, spec.tellsZeros) === true, String(index)];
      }
      case "ensures": return [Boolean(evaluate(check.condition, result, expected))];
      default: return [true];
    }
  }

  /** What is known of results that have been seen before, by their text.
   * @type {Map<string, Recalled>} */
  const recalled = new Map();

  /** The text of a short result without arrays or special objects says all there is to say of it.
   * @type {(call: Call, actual: string) => Recalled} */
  function recall(call, actual) {
    let known = recalled.get(actual);
    if (known === undefined) {
      known = { outcomes: bits(spec.outcomes.map((outcome) => meets(call, outcome))), tests: [] };
      if (call.state === "returned" && actual.length < 200 && !/[[(/]|{}/.test(actual) && recalled.size < 1000) recalled.set(actual, known);
    }
    return known;
  }

  /** @param {boolean[]} flags */
  const bits = (flags) => flags.map(Number).join("");

  /** @type {(call: Call, actual: string, reference: Call | undefined, row: Expected | undefined) => object} */
  function judge(call, actual, reference, row) {
    const { outcomes, tests } = recall(call, actual);
    let undefinedGuard = false;
    const matches = spec.guards.map(({ when }) => {
      try {
        return Boolean(evaluate(when));
      } catch {
        // A later guard may rely on an earlier one, as `user.name` does on `user === null`.
        undefinedGuard = true;
        return false;
      }
    });
    if (undefinedGuard && !matches.includes(true)) return { doubt: "a guard's condition throws" };
    const agrees = reference && agree(call, reference);
    const isCalledFor = call.state === "threw"
      && (reference?.state === "threw" || (row && meets(call, row)) || spec.guards.some(({ outcome }, at) => matches[at] && "throws" in outcome));
    const result = adopt(call.value);
    const expected = reference?.state === "returned" ? adopt(reference.value) : undefined;
    /** @type {Record<number, string>} */
    const wanted = {};
    /** @type {string | undefined} */
    let doubt;
    /** @type {[string, string] | undefined} */
    let difference;
    const checks = spec.checks.map((check, at) => {
      try {
        if (check.kind === "other") return SILENT;
        if (check.kind === "same-effects") {
          if (reference === undefined) return SILENT;
          const isOver = call.state === "returned" || call.state === "threw";
          difference = isOver ? otherEffect(call, reference) : undefined;
          return isOver && difference === undefined ? HOLDS : FAILS;
        }
        if (check.kind === "reference") {
          if (check.condition !== null && !evaluate(check.condition, result, expected)) return SILENT;
          if (agrees === undefined) doubt = "its results cannot be compared; give the spec a `driver` that uses them";
          return agrees === undefined ? DOUBTFUL : agrees ? HOLDS : FAILS;
        }
        if (isCalledFor || (check.kind === "ensures" && reference?.state === "threw" && /\bexpected\b/.test(check.condition))) return SILENT;
        if (call.state !== "returned" && check.kind !== "first-index") return FAILS;
        const isOfResultAlone = check.kind === "one-of" || check.kind === "never" || check.kind === "type";
        const [holds, value] = isOfResultAlone ? (tests[at] ??= test(check, result, expected)) : test(check, result, expected);
        if (value !== undefined) wanted[at] = value;
        return holds && call.state === "returned" ? HOLDS : FAILS;
      } catch (error) {
        // `result.length` throws on a wrong result, which is the candidate's fault. An unknown name is the spec's.
        if (check.kind === "ensures" && nameOf(error) === "TypeError") return FAILS;
        doubt = `the spec's expression throws ${error}`;
        return DOUBTFUL;
      }
    });
    return { checks: checks.join(""), wanted, guards: bits(matches), outcomes, agrees, doubt, other_effect: difference };
  }

  /** @param {Call} call */
  function effectsOnArgs(call) {
    if (!spec.watchesArgs) return {};
    const changed = [];
    for (let at = 0; at < args.length; at++) {
      if (compare(args[at], call.args[at], 0) === false) changed.push([at, show(args[at]), show(call.args[at])]);
    }
    const isObject = call.state === "returned" && Object(call.value) === call.value;
    return { changed, returns_argument: isObject && Array.prototype.includes.call(call.args, call.value) };
  }

  /** @param {Call} call */
  const hitsOf = (call) => [...new Uint32Array(call.hits)];

  return {
    enrol,
    adopt,
    /** Takes up an input, and says whether it lies in the domain.
     * @type {(text: string, checksDomain: boolean) => boolean} */
    admit(text, checksDomain) {
      argsText = text;
      own.limit = undefined;
      args = [];
      try {
        args = build(text);
        if (checksDomain && !spec.domains.every((domain, at) => contains(domain, args[at]))) return false;
        return spec.requires === null || Boolean(evaluate(spec.requires));
      } catch {
        return false;
      }
    },
    /** Whether the reference has an answer. A crash of its own marks the edge of a domain that was only guessed.
     * @param {Call} reference */
    answers: (reference) =>
      reference.limit === undefined && reference.unusedResults === 0 && (reference.state === "returned"
        || (reference.state === "threw" && nameOf(reference.value) !== "ReferenceError" && (spec.declared || !/^(Type|Range|Syntax)Error$/.test(nameOf(reference.value))))),
    /** @type {(call: Call, reference: Call | undefined, isAdmitted: boolean, rowIndex: number) => string} */
    observe(call, reference, isAdmitted, rowIndex) {
      review(call, reference);
      const row = spec.rows[rowIndex];
      const actual = describe(call);
      return JSON.stringify({
        is_async: call.isAsync,
        actual,
        expected: reference && describe(reference),
        row: row && meets(call, row),
        hits: hitsOf(call),
        effects: call.effects,
        shown: spec.showsArgs || rowIndex >= spec.rows.length ? args.map(show) : undefined,
        ...effectsOnArgs(call),
        ...(isAdmitted && judge(call, actual, reference, row)),
        // To judge a result may be to read what depends on the engine, so these come last.
        limit: (call.limit ??= (reference?.limit && `in the reference, ${reference.limit}`) ?? (own.limit && `in the spec, ${own.limit}`)),
        ending: endingOf(call),
      });
    },
    /** What the reference gives, if that is not what an example says.
     * @type {(reference: Call, rowIndex: number) => string | undefined} */
    contradiction: (reference, rowIndex) =>
      rowIndex >= spec.rows.length || reference.state === "pending" || meets(reference, spec.rows[rowIndex]) || reference.limit !== undefined ? undefined : describe(reference),
    /** How the loading of a program ended, and what went wrong. @param {Call} loading */
    loaded(loading) {
      const end = /** @type {End | undefined} */ (loading.state === "exited" ? loading.value : loading.unhandled);
      const isThrown = loading.state === "threw" || (end !== undefined && end.cause !== "exit");
      const error = loading.state === "threw" ? loading.value : end?.error;
      const [setting] = loading.effects.environment ?? [];
      if (setting && loading.state !== "returned") loading.limit ??= `it stops, perhaps for want of something in \`${setting}\``;
      const text = isThrown ? [nameOf(error), Object.getOwnPropertyDescriptor(Object(error), "message")?.value].filter((it) => typeof it === "string").join(": ") : "";
      const ending = endingOf(isThrown && loading.state !== "threw" ? { ...loading, state: "threw", value: error } : loading);
      return JSON.stringify({ ending, detail: (loading.limit ?? text).toWellFormed() });
    },
    /** Holds a call that came after another against the same call on fresh code.
     * @type {(fresh: Call, earlier: Call, later: Call) => string} */
    repeat: (fresh, earlier, later) =>
      JSON.stringify({
        differs: agree(fresh, later) === false,
        usable: [fresh, earlier, later].every((call) => call.limit === undefined && call.state !== "pending" && call.state !== "exited"),
        same_path: hitsOf(fresh).join() === hitsOf(later).join(),
        shares_result: later.state === "returned" && Object(later.value) === later.value && later.value === earlier.value,
        expected: describe(fresh),
        actual: describe(later),
        hits: hitsOf(later),
      }),
  };
}
