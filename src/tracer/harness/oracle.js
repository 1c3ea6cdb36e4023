// Holds the outcome of a call against the spec. It runs in a realm of its own, and hands the candidate nothing.

/**
 * @param {Values} values
 * @param {Program} scope The prelude, which the spec's expressions can see.
 * @param {Sandbox["build"]} build
 * @param {string} specText
 */
export default function oracle({ enrol, compare, adopt, show, kindOf }, scope, build, specText) {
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
      run: scope.evaluate(`(equal, result, expected${spec.names.includes("item") ? "" : ", item"}) => (${spec.names}) => (${expression})`),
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

  /** @type {(domain: Domain, value: any) => boolean} */
  function contains(domain, value) {
    switch (domain.kind) {
      case "int": return Number.isInteger(value) && within(value, domain);
      case "number": return Number.isFinite(value) && within(value, domain);
      case "float": return typeof value === "number";
      case "bigint": return typeof value === "bigint";
      case "boolean": return typeof value === "boolean";
      case "any": return true;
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
  /** @param {any} error */
  const thrown = (error) => nameOf(error) + (spec.showsMessages && typeof error?.name === "string" ? `(${show(messageOf(error))})` : "");
  /** @param {Call} call */
  const describe = (call) => (call.state === "returned" ? show(call.value) : call.state === "threw" ? `throws ${thrown(call.value)}` : "diverges");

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
        return [(typeof result === "number" || typeof result === "bigint") && result >= (low ?? -Infinity) && result <= (high ?? Infinity)];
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
    const checks = spec.checks.map((check, at) => {
      try {
        if (check.kind === "other") return SILENT;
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
    return { checks: checks.join(""), wanted, guards: bits(matches), outcomes, agrees, doubt };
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
    /** Takes up an input, and says whether it lies in the domain.
     * @type {(text: string, checksDomain: boolean) => boolean} */
    admit(text, checksDomain) {
      argsText = text;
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
      reference.limit === undefined && (reference.state === "returned"
        || (reference.state === "threw" && nameOf(reference.value) !== "ReferenceError" && (spec.declared || !/^(Type|Range|Syntax)Error$/.test(nameOf(reference.value))))),
    /** @type {(call: Call, reference: Call | undefined, isAdmitted: boolean, rowIndex: number) => string} */
    observe(call, reference, isAdmitted, rowIndex) {
      const row = spec.rows[rowIndex];
      const actual = describe(call);
      return JSON.stringify({
        ending: call.limit === undefined ? call.state : call.starved ? "starved" : "limited",
        limit: call.limit,
        actual,
        expected: reference && describe(reference),
        row: row && meets(call, row),
        hits: hitsOf(call),
        effects: call.effects,
        shown: spec.showsArgs || rowIndex >= spec.rows.length ? args.map(show) : undefined,
        ...effectsOnArgs(call),
        ...(isAdmitted && judge(call, actual, reference, row)),
      });
    },
    /** What the reference gives, if that is not what an example says.
     * @type {(reference: Call, rowIndex: number) => string | undefined} */
    contradiction: (reference, rowIndex) =>
      rowIndex >= spec.rows.length || reference.limit !== undefined || reference.state === "pending" || meets(reference, spec.rows[rowIndex]) ? undefined : describe(reference),
    describe: (/** @type {Call} */ call) => call.limit ?? `it throws while loading: ${String(call.value)}`.toWellFormed(),
    /** Holds a call that came after another against the same call on fresh code.
     * @type {(fresh: Call, earlier: Call, later: Call) => string} */
    repeat: (fresh, earlier, later) =>
      JSON.stringify({
        usable: [fresh, earlier, later].every((call) => call.limit === undefined && call.state !== "pending"),
        differs: agree(fresh, later) === false,
        same_path: hitsOf(fresh).join() === hitsOf(later).join(),
        shares_result: later.state === "returned" && Object(later.value) === later.value && later.value === earlier.value,
        expected: describe(fresh),
        actual: describe(later),
        hits: hitsOf(later),
      }),
  };
}
