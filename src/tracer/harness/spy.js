// Logs the calls that code makes of what it was handed: functions among the arguments, the prelude, and absent modules.

/**
 * @param {Sandbox} sandbox
 * @param {Values["adopt"]} adopt Takes a copy of a call's arguments, which later code may change.
 * @param {string} ignoredText The names in each call whose result is not used, with commas between.
 */
export default function spy(sandbox, adopt, ignoredText) {
  const { apply, construct, getOwnPropertyDescriptor, getPrototypeOf, ownKeys } = Reflect;
  const ignored = ignoredText.split(",");
  /** How deep within an argument a function is looked for. */
  const DEPTH = 4;
  /** What a function of an absent module gives. */
  const NOTHING_KNOWN = Object.create(null);
  /** @type {WeakMap<object, any>[]} */
  const [spies, targets] = [new WeakMap(), new WeakMap()];
  /** Calls that the spied code makes itself are its own affair. */
  let isInside = false;

  /** @type {(path: string, args: unknown[]) => void} */
  function record(path, args) {
    const { log } = sandbox.current();
    if (log && !isInside) log[log.length] = [path, args.map((arg) => adopt(targets.get(/** @type {object} */ (arg)) ?? arg))];
  }

  /** A function that is handed on, as a callback is, belongs to the code that is watched.
   * @type {(job: () => unknown, args: unknown[]) => unknown} */
  function inside(job, args) {
    const was = isInside;
    isInside = !args.some((arg) => typeof arg === "function");
    try {
      return job();
    } finally {
      isInside = was;
    }
  }

  /** Whether a value is a function, an instance of a class of the program, or a record or a list that holds one.
   * @type {(value: any, depth: number) => boolean} */
  function isCollaborator(value, depth) {
    if (typeof value !== "object" || value === null || depth === 0) return typeof value === "function";
    const name = getPrototypeOf(value)?.constructor?.name;
    if (name !== undefined && name !== "Object" && name !== "Array") return !(name in globalThis);
    return ownKeys(value).some((key) => isCollaborator(getOwnPropertyDescriptor(value, key)?.value, depth - 1));
  }

  /** @type {(value: any, path: string, depth?: number) => any} */
  function watched(value, path, depth = DEPTH) {
    if (targets.has(value) || !isCollaborator(value, depth)) return value;
    if (spies.has(value)) return spies.get(value);
    // A frozen object's own members cannot be replaced, so an heir stands in for it.
    const proxy = new Proxy(typeof value === "object" && !Array.isArray(value) && Object.isFrozen(value) ? Object.create(value) : value, {
      get(target, key) {
        const isInherited = key === "constructor" || key === "prototype" || (!Object.hasOwn(value, key) && (typeof value === "function" || Array.isArray(value) || key in Object.prototype));
        const isFixed = getOwnPropertyDescriptor(target, key)?.writable === false;
        return isInherited || isFixed || typeof key === "symbol" ? value[key] : watched(value[key], `${path}.${key}`, depth - 1);
      },
      set: (_, key, item) => Reflect.set(value, key, item),
      apply: (_, self, args) => (record(path, args), inside(() => apply(value, targets.get(self) ?? self, args), args)),
      construct(_, args, heir) {
        // To make an error is no effect.
        if (!(value.prototype instanceof Error)) record(`new ${path}`, args);
        return /** @type {object} */ (inside(() => construct(value, args, targets.get(heir) ?? heir), args));
      },
    });
    spies.set(value, proxy);
    targets.set(proxy, value);
    return proxy;
  }

  /** @type {(path: string, fail: () => never) => any} */
  const recorder = (path, fail) =>
    new Proxy(() => {}, {
      get: (_, name) => (typeof name === "string" && ignored.includes(name) ? recorder(`${path}.${name}`, fail) : fail()),
      apply(_, __, args) {
        // Nothing would call it back.
        if (args.some((arg) => typeof arg === "function")) fail();
        record(path, args);
        sandbox.current().unusedResults++;
        return NOTHING_KNOWN;
      },
    });

  sandbox.spy = {
    watched,
    begin(call) {
      call.log = [];
      return call.args.map((arg, at) => watched(arg, `argument ${at + 1}`));
    },
    scope(prelude) {
      const scope = Object.create(null);
      for (const name of Object.keys(prelude)) {
        if (isCollaborator(prelude[name], DEPTH)) Object.defineProperty(scope, name, { get: () => watched(prelude[name], name) });
      }
      return scope;
    },
    absent: (specifier, name, local, fail) => (ignored.includes(local) ? recorder(`${specifier}#${name}`, fail) : fail()),
    ignore(result) {
      return result === NOTHING_KNOWN ? void sandbox.current().unusedResults-- : result;
    },
  };
}
