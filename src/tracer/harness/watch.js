// Notices when code replaces a built-in, or a member of a library, that tests may rely on.
// It runs after such changes, so it uses no method that it has not taken beforehand.

/** @returns {Watch} */
export default function watch() {
  const { defineProperty, deleteProperty, getOwnPropertyDescriptor, getPrototypeOf, ownKeys, setPrototypeOf } = Reflect;
  const { is, keys } = Object;
  const global = /** @type {any} */ (globalThis);
  const getterOf = Function.prototype.call.bind(global.__lookupGetter__);
  const CLASSES = "Object Function Array String Number Boolean BigInt Symbol RegExp Date Map Set WeakMap WeakSet Promise Error ArrayBuffer";
  /** To add one of these changes how values compare or print. Other additions harm no test. */
  const HOOKS = ["toJSON", "toString", "valueOf", "then", "asymmetricMatch", Symbol.toPrimitive, Symbol.iterator, Symbol.toStringTag];

  /** @typedef {{ owner: any, name: string, parent: object | null, names: PropertyKey[], states: any[], descriptors: any[] }} Watched */
  /** @type {Record<number, Watched>} */
  const all = Object.create(null);
  let count = 0;

  /** A getter stands for its property, as it could give the old value to this code alone.
   * @type {(owner: any, key: PropertyKey) => unknown} */
  const stateOf = (owner, key) => getterOf(owner, key) ?? owner[key];

  /** @type {(owner: any, name: string, names: PropertyKey[]) => void} */
  function add(owner, name, names) {
    for (let at = 0; at < count; at++) if (all[at].owner === owner) return;
    const [states, descriptors] = /** @type {any[][]} */ ([[], []]);
    for (let at = 0; at < names.length; at++) {
      const own = (descriptors[at] = getOwnPropertyDescriptor(owner, names[at]));
      states[at] = own ? (own.get ?? own.value) : stateOf(owner, names[at]);
    }
    all[count++] = { owner, name, parent: getPrototypeOf(owner), names, states, descriptors };
  }

  /** @type {(owner: any, name: string, more: PropertyKey[]) => void} */
  const addWhole = (owner, name, more) => add(owner, name, [...ownKeys(owner), ...more]);
  for (const name of CLASSES.split(" ")) {
    addWhole(global[name].prototype, `${name}.prototype.`, HOOKS);
    addWhole(global[name], `${name}.`, [Symbol.hasInstance]);
  }
  for (const name of ["TypeError", "RangeError", "SyntaxError", "ReferenceError", "URIError", "EvalError", "AggregateError"]) add(global[name], `${name}.`, [Symbol.hasInstance]);
  for (const name of ["JSON", "Math", "Reflect"]) addWhole(global[name], `${name}.`, []);
  for (const sample of [[], "", new Map(), new Set()]) add(getPrototypeOf(sample[Symbol.iterator]()), "an iterator's ", ["next"]);
  addWhole(getPrototypeOf(Uint8Array.prototype), "a typed array's ", ["toJSON"]);
  addWhole(global, "", []);

  /** Every object inherits what is added here, so any name can steer the tests. */
  const root = all[0];
  let rootSize = ownKeys(root.owner).length;
  /** The candidate's changes. @type {Record<number, { watched: Watched, at: number, own: PropertyDescriptor | undefined }>} */
  const changes = Object.create(null);
  let [changeCount, areApplied] = [0, false];

  /** @type {(owner: object, key: PropertyKey, descriptor: PropertyDescriptor | undefined) => void} */
  function put(owner, key, descriptor) {
    if (!(descriptor ? (setPrototypeOf(descriptor, null), defineProperty(owner, key, descriptor)) : deleteProperty(owner, key))) {
      throw new TypeError("a built-in has been replaced for good");
    }
  }

  function noteAdditions() {
    const found = ownKeys(root.owner);
    for (let at = 0; at < found.length && found.length !== rootSize; at++) {
      let known = 0;
      while (known < root.names.length && root.names[known] !== found[at]) known++;
      root.names[known] = found[at];
    }
    rootSize = found.length;
  }
  const ownNames = root.names.length;

  return {
    swap(applies) {
      if (applies === areApplied) return;
      areApplied = applies;
      for (let index = 0; index < changeCount; index++) {
        const change = changes[index];
        const { owner, names, descriptors } = change.watched;
        if (!applies) change.own = getOwnPropertyDescriptor(owner, names[change.at]);
        put(owner, names[change.at], applies ? change.own : descriptors[change.at]);
      }
    },
    add(owner, name) {
      for (const inner of /** @type {any[]} */ ([owner, ...["default", "strict", "assert"].map((key) => getOwnPropertyDescriptor(Object(owner), key)?.value)])) {
        if (Object(inner) === inner) add(inner, `${name}.`, keys(inner));
      }
    },
    check(undoes) {
      let first;
      noteAdditions();
      for (let index = 0; index < count; index++) {
        const watched = all[index];
        const { owner, name, names, states, descriptors } = watched;
        if (getPrototypeOf(owner) !== watched.parent) {
          first ??= { name: `${name}__proto__`, isAddition: false };
          if (undoes) setPrototypeOf(owner, watched.parent);
          else watched.parent = getPrototypeOf(owner);
        }
        for (let at = 0; at < names.length; at++) {
          const key = names[at];
          const state = getterOf(owner, key) ?? owner[key];
          if (state === states[at] || is(state, states[at])) continue;
          first ??= { name: name + (typeof key === "symbol" ? `[${key.description}]` : key), isAddition: watched === root && at >= ownNames };
          if (!undoes) {
            states[at] = state;
            descriptors[at] = getOwnPropertyDescriptor(owner, key);
          } else {
            changes[changeCount++] = { watched, at, own: getOwnPropertyDescriptor(owner, key) };
            put(owner, key, descriptors[at]);
          }
        }
      }
      return first;
    },
  };
}
