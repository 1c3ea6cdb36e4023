// Gives the engine's commonest errors Node's messages. Reading the message of another, or any stack, is inconclusive.

/** @type {[RegExp, (found: string[]) => string][]} */
const WORDINGS = [
  // The sandbox knows the engine's limits by these.
  [/^[\w$]+ is not defined$|^Maximum call stack|too (long|large|big)$|^too many arg/, (found) => /** @type {any} */ (found).input],
  [/^cannot (read|set) property '([\w$ -]{0,50})' of (undefined|null)$/, ([, verb, key, base]) => `Cannot ${verb} properties of ${base} (${verb === "set" ? "setting" : "reading"} '${key}')`],
  [/^empty array$/, () => "Reduce of empty array with no initial value"],
  [/^Date value is NaN$/, () => "Invalid time value"],
  [/^(BigInt )?division by zero$/i, () => "Division by zero"],
  [/^BigInt are forbidden in JSON/, () => "Do not know how to serialize a BigInt"],
];

/** @type {Shim} */
export default function errors({ fallShort }, { defer, match, mend, onError, put, unworded }) {
  const { apply, construct, defineProperty, deleteProperty, getOwnPropertyDescriptor, getPrototypeOf, ownKeys } = Reflect;
  const global = /** @type {any} */ (globalThis);
  /** How many of the program's own calls of a constructor are running. */
  let making = 0;
  /** @type {(make: Callable, target: Function, second: unknown, third: unknown) => any} */
  function made(make, target, second, third) {
    making++;
    try {
      return make(target, second, third);
    } finally {
      making--;
    }
  }
  /** The prototypes of the errors that the engine throws. */
  const thrown = new Map();
  for (const name of ["TypeError", "RangeError", "SyntaxError", "ReferenceError", "URIError", "AggregateError"]) {
    put(global, name, new Proxy(global[name], {
      apply: (target, self, args) => made(apply, target, self, args),
      construct: (target, args, newTarget) => made(construct, target, args, newTarget),
    }));
    put(global[name].prototype, "constructor", global[name]);
    thrown.set(global[name].prototype, name);
  }

  const stack = () => (fallShort("it reads the stack of an error, which depends on the engine"), "");
  /** @type {(error: Error, name: string) => unknown} */
  function reword(error, name) {
    const { message } = error;
    if (name === "URIError") return put(error, "message", "URI malformed");
    for (let at = 0; at < WORDINGS.length; at++) {
      const found = match(WORDINGS[at][0], message);
      if (found) return put(error, "message", WORDINGS[at][1](found));
    }
    return unworded(error, message);
  }
  onError((error) => {
    // The engine shows an error of its parsers twice.
    if (getOwnPropertyDescriptor(error, "stack")) return "";
    const name = thrown.get(getPrototypeOf(error));
    if (name && making === 0) reword(error, name);
    // On Node the stack is an error's own, and its first property.
    const others = ownKeys(error);
    defer(error, "stack", stack);
    for (let at = 0; at < others.length; at++) {
      const property = /** @type {PropertyDescriptor} */ (getOwnPropertyDescriptor(error, others[at]));
      if (deleteProperty(error, others[at])) defineProperty(error, others[at], property);
    }
    return "";
  });
  deleteProperty(Error.prototype, "stack");
  mend(Error, "captureStackTrace", (_self, args) => void defer(args[0], "stack", stack));
}
