// Notices when code replaces a built-in, or a member of a library, that tests may rely on.
// It runs after such changes, so it uses no method that it has not taken beforehand.

/**
 * @param {Snapshots} snapshots
 * @returns {Watch}
 */
export default function watch({ copy, isSame }) {
  const { defineProperty, deleteProperty, getOwnPropertyDescriptor, getPrototypeOf, ownKeys, setPrototypeOf } = Reflect;
  const { create, prototype: root } = Object;
  const boxed = Object;
  const global = /** @type {any} */ (globalThis);
  const CLASSES = "Object Function Array String Number Boolean BigInt Symbol RegExp Date Map Set WeakMap WeakSet Promise Error ArrayBuffer";
  const ERRORS = "TypeError RangeError SyntaxError ReferenceError URIError EvalError AggregateError";
  /** To add one of these changes how values compare or print. Any name does if every object inherits it. */
  const HOOKS = create(null);
  for (const key of ["toJSON", "then", "asymmetricMatch", Symbol.toPrimitive, Symbol.iterator, Symbol.toStringTag, Symbol.hasInstance]) HOOKS[key] = true;

  /** @typedef {{ owner: object, name: string, parent: object | null, known: object }} Watched */
  /** @type {Record<number, Watched>} */
  const all = create(null);
  /** The candidate's changes, each with the property that is not in place.
   * @type {Record<number, { watched: Watched, key: PropertyKey, other: PropertyDescriptor | undefined }>} */
  const changes = create(null);
  let [count, changeCount, areApplied] = [0, 0, false];

  /** @type {(owner: object, name: string) => void} */
  const add = (owner, name) => void (all[count++] = { owner, name, parent: getPrototypeOf(owner), known: copy(owner) });
  for (const name of CLASSES.split(" ")) add(global[name].prototype, `${name}.prototype.`);
  for (const name of `${CLASSES} ${ERRORS} JSON Math Reflect`.split(" ")) add(global[name], `${name}.`);
  for (const sample of [[], "", new Map(), new Set()]) add(getPrototypeOf(sample[Symbol.iterator]()) ?? {}, "an iterator's ");
  add(getPrototypeOf(Uint8Array.prototype) ?? {}, "a typed array's ");
  add(global, "");

  /** @type {(owner: object, key: PropertyKey) => PropertyDescriptor | undefined} */
  function read(owner, key) {
    const own = getOwnPropertyDescriptor(owner, key);
    return own && (setPrototypeOf(own, null), own);
  }

  /** Puts another property in place, and gives the one that was there.
   * @type {(watched: Watched, key: PropertyKey, other: PropertyDescriptor | undefined) => PropertyDescriptor | undefined} */
  function exchange(watched, key, other) {
    const own = read(watched.owner, key);
    if (!(other ? defineProperty(watched.owner, key, other) : deleteProperty(watched.owner, key))) throw new TypeError("a built-in has been replaced for good");
    return own;
  }

  /** A new helper harms no test, and neither does a new number in a library.
   * @type {(watched: Watched, key: PropertyKey) => boolean} */
  function hasChanged({ owner, known, parent }, key) {
    const own = read(owner, key);
    const old = read(known, key);
    if (!old) return owner === root || key in HOOKS || (owner !== global && parent !== null && key in parent);
    return old.get ? own?.get !== old.get : boxed(old.value) === old.value && own?.value !== old.value;
  }

  return {
    add(owner, name) {
      const members = ["", "default", "strict", "assert"];
      for (let at = 0; at < members.length; at++) {
        const inner = at === 0 ? owner : read(boxed(owner), members[at])?.value;
        let index = 0;
        while (index < count && all[index].owner !== inner) index++;
        if (index === count && boxed(inner) === inner) add(inner, `${name}.`);
      }
    },
    check(undoes) {
      let first;
      for (let index = 0; index < count; index++) {
        const watched = all[index];
        const { owner, name, known } = watched;
        if (getPrototypeOf(owner) !== watched.parent) {
          first ??= { name: `${name}__proto__`, isAddition: false };
          if (undoes) setPrototypeOf(owner, watched.parent);
          else watched.parent = getPrototypeOf(owner);
        }
        if (isSame(owner, known)) continue;
        const lists = [ownKeys(owner), ownKeys(known)];
        for (let at = 0; at < lists[0].length + lists[1].length; at++) {
          const key = at < lists[0].length ? lists[0][at] : lists[1][at - lists[0].length];
          if (!hasChanged(watched, key)) continue;
          const isAddition = owner === root && !(key in known || key in HOOKS);
          first ??= { name: name + (typeof key === "symbol" ? `[${key.description}]` : key), isAddition };
          if (undoes) changes[changeCount++] = { watched, key, other: exchange(watched, key, read(known, key)) };
        }
        watched.known = copy(owner);
      }
      return first;
    },
    swap(applies) {
      for (let at = 0; at < changeCount && applies !== areApplied; at++) changes[at].other = exchange(changes[at].watched, changes[at].key, changes[at].other);
      areApplied = applies;
    },
  };
}
