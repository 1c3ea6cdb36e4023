// The `console` and the `process` of test files. What decides a result is theirs alone, and the rest is the candidate's too.

/**
 * @param {(holds: unknown, ...words: unknown[]) => void} assert
 * @param {() => void} exit
 */
export default function globals(assert, exit) {
  const { create, setPrototypeOf } = Object;
  const global = /** @type {any} */ (globalThis);
  /** @type {Record<string, Callable[]>} */
  const listeners = create(null);
  /** @type {unknown} */
  let exitCode;

  /** @type {(event: string, ...args: unknown[]) => boolean} */
  function emit(event, ...args) {
    const all = listeners[event] ?? [];
    for (let at = 0; at < all.length; at++) all[at](...args);
    return all.length > 0;
  }

  /** A host object of which the tests have their own version of some members.
   * @type {(name: string, own: Record<PropertyKey, unknown>) => object} */
  function apart(name, own) {
    const [real, first] = [global[name], { ...own }];
    /** What the candidate had before the tests put a mock there. */
    const replaced = create(null);
    return new Proxy(setPrototypeOf(own, null), {
      get: (_, key) => (key in own ? own[key] : global[name][key]),
      set(_, key, value) {
        if (key in own) own[key] = value;
        if (typeof first[key] !== "function") global[name][key] = value;
        else if (value === first[key]) real[key] = replaced[key] ?? real[key];
        else [replaced[key], real[key]] = [replaced[key] ?? real[key], value];
        return true;
      },
    });
  }
  /** @type {(event: string, listener: Callable) => object} */
  const on = (event, listener) => (((listeners[event] ??= [])[listeners[event].length] = listener), process);
  /** @type {object} */
  const process = apart("process", {
    on,
    once: on,
    addListener: on,
    get exitCode() {
      return exitCode;
    },
    set exitCode(code) {
      exitCode = code;
    },
    exit: (/** @type {unknown} */ code) => ((exitCode = code ?? exitCode), exit()),
  });
  return { console: apart("console", { assert }), process, emit, status: () => exitCode || global.process.exitCode };
}
