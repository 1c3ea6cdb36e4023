// Gives the shims in `portability/` their tools, and mends the one difference from Node that code can meet without naming it.

/**
 * @param {Sandbox} sandbox
 * @returns {Tools}
 */
export default function portability(sandbox) {
  const { fallShort } = sandbox;
  const { apply, defineProperty, getOwnPropertyDescriptor } = Reflect;
  const { exec } = RegExp.prototype;
  /** @type {Tools["match"]} */
  const match = (pattern, text) => apply(exec, pattern, [text]);
  /** @type {Tools["put"]} */
  const put = (owner, name, value) => void defineProperty(owner, name, { value, writable: true, configurable: true });
  /** @type {Tools["mend"]} */
  function mend(owner, name, body) {
    const original = owner[name];
    const { [name]: method } = {
      /** @param {any[]} args */
      [name](...args) {
        return body(this, args, original);
      },
    };
    defineProperty(method, "length", { value: original.length });
    put(owner, name, method);
  }

  // Stack frames would hand out functions of the realm that judges, so only a shim may ask for them.
  const setHook = /** @type {Callable} */ (getOwnPropertyDescriptor(Error, "prepareStackTrace")?.set);
  defineProperty(Error, "prepareStackTrace", { get() {}, set() {}, configurable: false });

  mend(Function.prototype, "toString", (self, args, original) => {
    let text = apply(original, self, args);
    const native = text.endsWith("[native code]\n}") && match(/^function (?:bound .*|(\w*))\(\) \{\n +\[native code\]\n\}$/, text);
    if (native) return `function ${native[1] ?? ""}() { [native code] }`;
    if (!text.includes("$bb$")) return text;
    text = text.replace(/\$bb\$linker\.caught\(\w+\);/g, "");
    // A runner compiles the code too, so its tests cannot rely on the very text.
    if (sandbox.tests?.hasRunner) text = text.replace(/\$bb\$hits\[0\] (\|\|)?= \d+[;,]?|\$bb\$module\d+|\$bb\$links\.detach/g, "");
    if (text.includes("$bb$")) fallShort("it reads the text of a function, which the tracer rewrites");
    return text;
  });

  /** @type {Tools["defer"]} */
  function defer(owner, name, get) {
    const set = (/** @type {unknown} */ value) => put(owner, name, value);
    defineProperty(owner, name, { get, set, configurable: true });
    return owner;
  }
  return {
    match,
    put,
    mend,
    defer,
    unworded: (error, text) => defer(error, "message", () => (fallShort("it reads the message of a built-in error, which depends on the engine"), text)),
    onError: (hook) => apply(setHook, Error, [hook]),
  };
}
