// Compares, copies and prints values of any realm, using only the built-ins of the realm that judges.

/** @returns {Values} */
export default function values() {
  const { getPrototypeOf, keys, hasOwn, defineProperty } = Object;
  const { isArray } = Array;
  const BOXES = ["Number", "String", "Boolean", "Date"];
  /** Their text is all their content. A realm has them only if its code mentions them. */
  const ADDRESSES = ["URL", "URLSearchParams"];
  const TYPED = /^(Big)?(Int|Uint|Float)\d+(Clamped)?Array$/;
  const KINDS = ["Object", "Array", "Map", "Set", "RegExp", "Error", "Promise", "Iterator", "ArrayBuffer", ...BOXES]
    .concat(Object.getOwnPropertyNames(globalThis).filter((name) => TYPED.test(name)));
  const MAX_SHOWN = 100000;
  const own = /** @type {any} */ (globalThis);
  /** @type {WeakMap<object, string>} */
  const kinds = new WeakMap();

  /** The built-in that a value descends from.
   * @param {object} value */
  function kindOf(value) {
    let prototype = getPrototypeOf(value);
    while (prototype !== null && !kinds.has(prototype)) prototype = getPrototypeOf(prototype);
    return kinds.get(prototype) ?? "Object";
  }

  /** The name of a value's own class, `null` for a bare object, or nothing for a built-in.
   * @type {(value: object) => string | null | undefined} */
  function classOf(value) {
    const prototype = getPrototypeOf(value);
    return prototype === null ? null : kinds.has(prototype) ? undefined : String(prototype.constructor?.name ?? "");
  }

  /** @type {(value: any, kind: string) => any[]} */
  const entriesOf = (value, kind) => [...own[kind].prototype[Symbol.iterator].call(value)];
  /** @type {(value: any, kind: string) => unknown} */
  const unboxed = (value, kind) => own[kind].prototype.valueOf.call(value);

  /** As Node's `util.isDeepStrictEqual`, except that 0 equals -0 and numbers may differ by the tolerance.
   * @type {Values["compare"]} */
  function compare(left, right, tolerance) {
    if (left === right || isSameList(left, right)) return true;
    return typeof left === "string" || typeof left !== typeof right ? false : compareInDepth(left, right, tolerance);
  }

  /** Whether both are plain arrays of the very same items, as an argument is before and after most calls.
   * @type {(a: any, b: any) => boolean} */
  function isSameList(a, b) {
    if (!isArray(a) || !isArray(b) || a.length !== b.length) return false;
    for (let at = a.length - 1; at >= 0; at--) if (a[at] !== b[at] || a[at] === undefined) return false;
    return isPlainList(a) && isPlainList(b);
  }

  /** @param {unknown[]} list */
  const isPlainList = (list) => kinds.get(getPrototypeOf(list)) === "Array" && Object.values(list).length === list.length;

  /** @type {Values["compare"]} */
  function compareInDepth(left, right, tolerance) {
    let doubtful = false;
    /** @type {Map<object, object> | undefined} */
    let open;
    /** @type {(a: any, b: any) => boolean} */
    function same(a, b) {
      if (a === b) return true;
      if (typeof a !== typeof b || a === null || b === null) return false;
      if (typeof a === "number") {
        const gap = Math.abs(a - b);
        return (a !== a && b !== b) || (gap < Infinity && gap <= tolerance * Math.max(1, Math.abs(a), Math.abs(b)));
      }
      if (typeof a === "function" || typeof a === "symbol") return (doubtful = true);
      if (typeof a !== "object") return false;
      const kind = kindOf(a);
      const [classA, classB] = [classOf(a), classOf(b)];
      if (kind !== kindOf(b) || typeof classA !== typeof classB) return false;
      // Each side declares its own classes, so two names may stand for the same one.
      if (classA !== classB || kind === "Iterator" || kind === "Promise") doubtful = true;
      open ??= new Map();
      if (open.get(a) === b) return true;
      open.set(a, b);
      const names = keys(a);
      const result = sameContent(a, b, kind) && names.length === keys(b).length && names.every((name) => hasOwn(b, name) && same(a[name], b[name]));
      open.delete(a);
      return result;
    }
    /** @type {(a: any, b: any, kind: string) => boolean} */
    function sameContent(a, b, kind) {
      if (kind === "Object") return true;
      if (kind === "Array") return a.length === b.length;
      if (kind === "Error") return a.name === b.name && a.message === b.message;
      if (kind === "RegExp") return a.source === b.source && a.flags === b.flags;
      if (ADDRESSES.includes(kind)) return String(a) === String(b);
      if (kind === "ArrayBuffer") return same(new Uint8Array(a), new Uint8Array(b));
      if (BOXES.includes(kind)) return same(unboxed(a, kind), unboxed(b, kind));
      if (kind !== "Map" && kind !== "Set") return true;
      const rest = entriesOf(b, kind);
      const isMatched = (/** @type {unknown} */ entry) => {
        const at = rest.findIndex((other) => same(entry, other));
        return at >= 0 && rest.splice(at, 1).length > 0;
      };
      return entriesOf(a, kind).every(isMatched) && rest.length === 0;
    }
    return same(left, right) && (doubtful ? undefined : true);
  }

  /** A copy of plain data in this realm, whose methods the candidate cannot have patched.
   * @type {(value: any, seen?: Map<unknown, unknown>) => unknown} */
  function adopt(value, seen) {
    if (typeof value !== "object" || value === null || classOf(value) !== undefined) return value;
    seen ??= new Map();
    if (seen.has(value)) return seen.get(value);
    const kind = kindOf(value);
    if (kind === "Date") return new Date(Number(unboxed(value, kind)));
    if (TYPED.test(kind)) return new own[kind](value);
    if (!["Object", "Array", "Map", "Set"].includes(kind)) return value;
    // oxlint-disable-next-line unicorn/no-new-array -- Holes have to stay holes.
    const copy = kind === "Array" ? new Array(value.length) : new own[kind]();
    seen.set(value, copy);
    if (kind === "Set") for (const item of entriesOf(value, kind)) copy.add(adopt(item, seen));
    if (kind === "Map") for (const [key, item] of entriesOf(value, kind)) copy.set(adopt(key, seen), adopt(item, seen));
    for (const name of keys(value)) {
      const item = adopt(value[name], seen);
      if (name === "__proto__") defineProperty(copy, name, { value: item, enumerable: true });
      else copy[name] = item;
    }
    return copy;
  }

  /** @param {string} text */
  const quote = (text) =>
    JSON.stringify(text).replace(/[\x7f-\xa0\u2000-\u200f\u2028-\u202f\ufeff]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`);
  /** @param {string} name */
  const key = (name) => (name === "__proto__" ? '["__proto__"]' : /^[A-Za-z_$][\w$]*$/.test(name) ? name : quote(name));

  /** JavaScript source text for a value.
   * @param {unknown} root */
  function show(root) {
    /** @type {object[]} */
    const open = [];
    let room = MAX_SHOWN;
    /** @type {(value: any) => string} */
    function text(value) {
      if (typeof value === "string") return quote(value.slice(0, MAX_SHOWN));
      if (typeof value === "bigint") return `${value}n`;
      if (typeof value === "symbol") return `Symbol(${quote(value.description ?? "")})`;
      if (typeof value === "function") return "function () {}";
      if (typeof value !== "object" || value === null) return Object.is(value, -0) ? "-0" : String(value);
      if (open.includes(value)) return "undefined /* circular */";
      if (--room < 0 || open.length > 200) return "undefined /* cut short */";
      open.push(value);
      const shown = composite(value, kindOf(value));
      open.pop();
      return shown;
    }
    /** @type {(value: any, kind: string) => string} */
    function composite(value, kind) {
      if (kind === "Array" || TYPED.test(kind)) {
        const items = [];
        for (let at = 0; at < value.length && room-- > 0; at++) items.push(at in value ? text(value[at]) : "");
        const list = `[${items.join(", ")}${items.length < value.length ? " /* cut short */" : items.at(-1) === "" ? "," : ""}]`;
        return kind === "Array" ? list : `new ${kind}(${list})`;
      }
      if (kind === "Map" || kind === "Set") return `new ${kind}(${text(entriesOf(value, kind))})`;
      if (kind === "RegExp") return `/${value.source}/${value.flags}`;
      if (kind === "Error") return `new ${/^\w*Error$/.test(value.name) && value.name in own ? value.name : "Error"}(${text(value.message)})`;
      if (BOXES.includes(kind)) return `new ${kind}(${text(unboxed(value, kind))})`;
      if (ADDRESSES.includes(kind)) return `new ${kind}(${text(String(value))})`;
      const fields = keys(value).map((name) => `${key(name)}: ${text(value[name])}`);
      const name = classOf(value);
      if (name === null) fields.unshift("__proto__: null");
      const literal = fields.length > 0 ? `{ ${fields.join(", ")} }` : "{}";
      return typeof name === "string" ? `Object.assign(new (class ${name.replace(/\W/g, "")} {})(), ${literal})` : literal;
    }
    return text(root);
  }

  /** Learns a realm's built-ins, before any code has run in it.
   * @param {any} global */
  function enrol(global) {
    for (const kind of [...KINDS, ...ADDRESSES]) if (kind in global) kinds.set(global[kind].prototype, kind);
  }
  enrol(globalThis);
  return { enrol, compare, adopt, show, kindOf };
}
