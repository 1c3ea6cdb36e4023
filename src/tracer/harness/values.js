// Compares, copies and prints values of any realm, using only the built-ins of the realm that judges.

/** @returns {Values} */
export default function values() {
  const { getPrototypeOf, getOwnPropertySymbols, keys, values: itemsOf, hasOwn, defineProperty, is } = Object;
  const { toString, propertyIsEnumerable } = Object.prototype;
  const { isArray } = Array;
  const own = /** @type {any} */ (globalThis);
  const MAX_SHOWN = 100000;
  const BOXES = ["Number", "String", "Boolean", "BigInt", "Symbol", "Date"];
  const BYTES = ["ArrayBuffer", "SharedArrayBuffer", "DataView"];
  const ERRORS = ["", "Type", "Range", "Syntax", "Reference", "Eval", "URI", "Aggregate"].map((name) => `${name}Error`).concat("DOMException");
  /** Their text is all their content. A realm has them only if its code mentions them. */
  const ADDRESSES = ["URL", "URLSearchParams"];
  /** What they hold cannot be read without using it up. */
  const OPAQUE = ["Promise", "Iterator"];
  const TYPED = new Set(Object.getOwnPropertyNames(globalThis).filter((name) => /^(Big)?(Int|Uint|Float)\d+(Clamped)?Array$/.test(name)));
  const BUILTINS = ["Object", "Array", "Map", "Set", "WeakMap", "WeakSet", "RegExp", ...BOXES, ...BYTES, ...ERRORS, ...ADDRESSES, ...OPAQUE, ...TYPED];
  const WELL_KNOWN = new Map(Object.getOwnPropertyNames(Symbol).map((name) => [own.Symbol[name], name]));
  /** The names of the built-in prototypes of every realm.
   * @type {WeakMap<object, string>} */
  const builtins = new WeakMap();

  /** Reads through this realm's getter, which the value's own class cannot override.
   * @type {(kind: string, name: PropertyKey, value: object) => any} */
  const slot = (kind, name, value) => Reflect.get(own[kind].prototype, name, value);
  /** @type {(value: any, kind: string) => unknown} */
  const unboxed = (value, kind) => own[kind].prototype.valueOf.call(value);
  /** @type {(value: any, kind: string) => any[]} */
  const entriesOf = (value, kind) => [...own[kind].prototype[Symbol.iterator].call(value)];
  /** @type {(value: any, kind: string) => Uint8Array} */
  function bytesOf(value, kind) {
    const size = slot(kind, "byteLength", value);
    if (size === 0) return new Uint8Array(0);
    return kind === "DataView" ? new Uint8Array(slot(kind, "buffer", value), slot(kind, "byteOffset", value), size) : new Uint8Array(value);
  }
  /** @type {(value: object, name: PropertyKey) => boolean} */
  const isListed = (value, name) => propertyIsEnumerable.call(value, name);
  /** @param {object} value */
  function symbolsOf(value) {
    const all = getOwnPropertySymbols(value);
    return all.length === 0 ? all : all.filter((symbol) => isListed(value, symbol));
  }
  /** Whether another realm can have only a look-alike of it.
   * @param {unknown} value */
  const isLocalSymbol = (value) => typeof value === "symbol" && Symbol.keyFor(value) === undefined && !WELL_KNOWN.has(value);

  /** The nearest built-in prototype that a value inherits from.
   * @param {object} value */
  function rootOf(value) {
    let prototype = getPrototypeOf(value);
    while (prototype !== null && !builtins.has(prototype)) prototype = getPrototypeOf(prototype);
    return prototype;
  }
  /** @param {object} value */
  const baseOf = (value) => builtins.get(rootOf(value));
  /** @param {any} prototype */
  const classOf = (prototype) => (hasOwn(prototype, "constructor") ? String(prototype.constructor?.name ?? "") : undefined);

  /** @type {(value: object, kind: string) => boolean} */
  function hasSlotsOf(value, kind) {
    try {
      if (BOXES.includes(kind)) unboxed(value, kind);
      else slot(kind, kind === "RegExp" ? "source" : BYTES.includes(kind) ? "byteLength" : "size", value);
      return true;
    } catch {
      return false;
    }
  }
  const SLOTTED = ["Map", "Set", "RegExp", ...BOXES, ...BYTES];

  /** The built-in that a value really is, whatever it inherits from.
   * @param {object} value */
  function kindOf(value, tag = toString.call(value)) {
    if (isArray(value)) return "Array";
    if (tag === "[object Object]" && builtins.get(getPrototypeOf(value)) === "Object") return "Object";
    const base = baseOf(value) ?? "";
    if (ADDRESSES.includes(base) || OPAQUE.includes(base)) return base;
    if (tag === "[object Object]") return "Object";
    if (tag === "[object AsyncGenerator]") return "Iterator";
    if (SLOTTED.includes(base) && hasSlotsOf(value, base)) return base;
    if (own.Error.isError(value) || ERRORS.includes(base)) return "Error";
    return slot("Int8Array", Symbol.toStringTag, value) ?? SLOTTED.find((kind) => hasSlotsOf(value, kind)) ?? "Object";
  }

  /** @type {Values["compare"]} */
  function compare(left, right, tolerance, tellsZeros = false) {
    if (tellsZeros ? is(left, right) : left === right || isSameList(left, right)) return true;
    return typeof left === "string" || typeof left !== typeof right ? false : walk(left, right, tolerance, tellsZeros, false);
  }

  /** Whether both are plain arrays of the very same items, as an argument is before and after most calls.
   * @type {(a: any, b: any) => boolean} */
  function isSameList(a, b) {
    if (!isArray(a) || !isArray(b) || a.length !== b.length) return false;
    for (let at = a.length - 1; at >= 0; at--) if (a[at] !== b[at] || a[at] === undefined) return false;
    return isPlainList(a) && isPlainList(b);
  }

  /** @param {unknown[]} list */
  const isPlainList = (list) =>
    builtins.get(getPrototypeOf(list)) === "Array" && itemsOf(list).length === list.length && getOwnPropertySymbols(list).length === 0;

  /** @type {(left: unknown, right: unknown, tolerance: number, tellsZeros: boolean, isOneRealm: boolean) => boolean | undefined} */
  function walk(left, right, tolerance, tellsZeros, isOneRealm) {
    let doubtful = false;
    /** Pairs count as equal from when they are first met, so that cycles end and shared parts are compared once.
     * @type {Map<object, object[]> | undefined} */
    let partners;
    /** The lists of `partners` in the order they grew, so that a failed attempt can be taken back.
     * @type {object[][]} */
    const trail = [];

    /** @type {(a: any, b: any) => boolean} */
    function same(a, b) {
      if (a === b) return !tellsZeros || is(a, b);
      if (typeof a !== typeof b || a === null || b === null) return false;
      if (typeof a === "number") {
        const gap = Math.abs(a - b);
        return (a !== a && b !== b) || (gap < Infinity && gap <= tolerance * Math.max(1, Math.abs(a), Math.abs(b)));
      }
      if (typeof a !== "object") return !isOneRealm && (typeof a === "function" || areTwins(a, b)) && (doubtful = true);
      const tag = toString.call(a);
      const kind = kindOf(a, tag);
      if (tag !== toString.call(b) || kind !== kindOf(b, tag)) return false;
      let met = (partners ??= new Map()).get(a);
      if (met === undefined) partners.set(a, (met = []));
      else if (met.includes(b)) return true;
      met.push(b);
      trail.push(met);
      return sameClass(a, b, kind) && (kind === "Object" || sameContent(a, b, kind)) && sameFields(a, b);
    }
    /** @type {(a: any, b: any) => boolean} */
    const areTwins = (a, b) => isLocalSymbol(a) && isLocalSymbol(b) && a.description === b.description;

    /** @type {(a: object, b: object, kind: string) => boolean} */
    function sameClass(a, b, kind) {
      const ours = getPrototypeOf(a);
      const theirs = getPrototypeOf(b);
      if (isOneRealm || ours === null || theirs === null) return ours === theirs;
      if (builtins.has(ours) || builtins.has(theirs)) return builtins.get(ours) === builtins.get(theirs);
      if (kind === "Iterator") return true;
      if (baseOf(a) !== baseOf(b)) return false;
      if (classOf(ours) === undefined && classOf(theirs) === undefined) return same(ours, theirs);
      // Each side declares its own classes, so two names may stand for the same one.
      doubtful ||= classOf(ours) !== classOf(theirs);
      return true;
    }

    /** @type {(a: any, b: any) => boolean} */
    function sameFields(a, b) {
      const names = keys(a);
      if (names.length !== keys(b).length) return false;
      for (let at = 0; at < names.length; at++) if (!propertyIsEnumerable.call(b, names[at]) || !same(a[names[at]], b[names[at]])) return false;
      const ours = symbolsOf(a);
      const theirs = symbolsOf(b);
      return ours.length === theirs.length && (ours.length === 0 || pairUp(ours.map((key) => [key, a[key]]), theirs.map((key) => [key, b[key]])));
    }

    /** @type {(a: any, b: any, kind: string) => boolean} */
    function sameContent(a, b, kind) {
      if (kind === "Array") return a.length === b.length;
      if (kind === "Map" || kind === "Set") return slot(kind, "size", a) === slot(kind, "size", b) && sameEntries(a, b, kind);
      if (kind === "Error") return ["name", "message", "cause", "errors"].every((name) => isListed(a, name) || same(a[name], b[name]));
      if (kind === "RegExp") return a.source === b.source && a.flags === b.flags && a.lastIndex === b.lastIndex;
      // Node 20 holds an invalid date unequal to its copy, which would fault a right answer.
      if (kind === "Date") return isOneRealm ? unboxed(a, kind) === unboxed(b, kind) : is(unboxed(a, kind), unboxed(b, kind));
      if (BOXES.includes(kind)) return same(unboxed(a, kind), unboxed(b, kind));
      if (BYTES.includes(kind)) return bytesOf(a, kind).join() === bytesOf(b, kind).join();
      // Nor does it look into `URLSearchParams`.
      if (kind === "URL" || (kind === "URLSearchParams" && !isOneRealm)) return String(a) === String(b);
      doubtful ||= !isOneRealm && OPAQUE.includes(kind);
      return true;
    }

    /** Keys that can equal only themselves are looked up, and the rest are searched for.
     * @type {(a: any, b: any, kind: string) => boolean} */
    function sameEntries(a, b, kind) {
      const { has, get, forEach } = own[kind].prototype;
      /** @param {unknown} key */
      const isSought = (key) => (typeof key === "number" ? tolerance > 0 && key === key : Object(key) === key || isLocalSymbol(key));
      /** @type {any[][][]} */
      const [ours, theirs] = [[], []];
      let agrees = true;
      forEach.call(a, (/** @type {unknown} */ item, /** @type {unknown} */ key) => {
        if (isSought(key)) ours.push([key, get && item]);
        else agrees &&= has.call(b, key) && (!get || same(item, get.call(b, key)));
      });
      if (!agrees || ours.length === 0) return agrees;
      forEach.call(b, (/** @type {unknown} */ item, /** @type {unknown} */ key) => isSought(key) && theirs.push([key, get && item]));
      /** Once in order, each number meets its partner first.
       * @param {any[][]} entries */
      const ordered = (entries) =>
        entries.filter(([key]) => typeof key === "number").sort((x, y) => x[0] - y[0]).concat(entries.filter(([key]) => typeof key !== "number"));
      return ours.length === theirs.length && (tolerance > 0 ? pairUp(ordered(ours), ordered(theirs)) : pairUp(ours, theirs));
    }

    /** Finds each key and value a partner of its own. It works from the end, where taking one out is cheap.
     * @type {(ours: any[][], theirs: any[][]) => boolean} */
    const pairUp = (ours, theirs) => ours.reverse().every((entry) => {
      const [wasDoubtful, mark] = [doubtful, trail.length];
      for (let at = theirs.length - 1; at >= 0; at--) {
        if (same(entry[0], theirs[at][0]) && same(entry[1], theirs[at][1])) return theirs.splice(at, 1);
        doubtful = wasDoubtful;
        while (trail.length > mark) trail.pop()?.pop();
      }
      return false;
    });
    return same(left, right) && (doubtful ? undefined : true);
  }

  /** A copy of plain data in this realm, whose methods the candidate cannot have patched.
   * @type {(value: any, seen?: Map<unknown, unknown>) => unknown} */
  function adopt(value, seen) {
    if (typeof value !== "object" || value === null) return value;
    if (seen?.has(value)) return seen.get(value);
    const tag = toString.call(value);
    const kind = kindOf(value, tag);
    if (kind !== builtins.get(getPrototypeOf(value)) || tag !== `[object ${kind}]`) return value;
    const isWhole = kind === "Date" || TYPED.has(kind);
    if (!isWhole && kind !== "Array" && kind !== "Object" && kind !== "Map" && kind !== "Set") return value;
    // oxlint-disable-next-line unicorn/no-new-array -- Holes have to stay holes.
    const copy = kind === "Array" ? new Array(value.length) : isWhole ? new own[kind](value) : new own[kind]();
    (seen ??= new Map()).set(value, copy);
    if (kind === "Set") for (const item of entriesOf(value, kind)) copy.add(adopt(item, seen));
    if (kind === "Map") for (const [key, item] of entriesOf(value, kind)) copy.set(adopt(key, seen), adopt(item, seen));
    for (const name of TYPED.has(kind) ? extrasOf(value, copy.length) : fieldsOf(value)) {
      const item = adopt(value[name], seen);
      if (name in copy) defineProperty(copy, name, { value: item, writable: true, enumerable: true, configurable: true });
      else copy[name] = item;
    }
    return copy;
  }

  /** @type {(value: object) => (string | symbol)[]} */
  const fieldsOf = (value) => /** @type {(string | symbol)[]} */ (keys(value)).concat(symbolsOf(value));
  /** The fields of a list besides its items. Most have none, and need no text made for each index.
   * @type {(list: object, items: number) => (string | symbol)[]} */
  const extrasOf = (list, items) => (itemsOf(list).length === items ? symbolsOf(list) : fieldsOf(list).slice(items));

  /** @param {string} text */
  const quote = (text) =>
    JSON.stringify(text).replace(/[\x7f-\xa0\u2000-\u200f\u2028-\u202f\ufeff]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`);
  /** @param {symbol} symbol */
  function symbolText(symbol) {
    if (WELL_KNOWN.has(symbol)) return `Symbol.${WELL_KNOWN.get(symbol)}`;
    return `Symbol${isLocalSymbol(symbol) ? "" : ".for"}(${symbol.description === undefined ? "" : quote(symbol.description)})`;
  }
  /** @param {string | symbol} name */
  const keyText = (name) =>
    typeof name === "symbol" ? `[${symbolText(name)}]` : name === "__proto__" ? '["__proto__"]' : /^[A-Za-z_$][\w$]*$/.test(name) ? name : quote(name);

  /** JavaScript source text for a value.
   * @type {Values["showWith"]} */
  function showWith(root, labelOf) {
    /** @type {object[]} */
    const open = [];
    let room = MAX_SHOWN;
    /** @type {(value: any) => string} */
    function text(value) {
      if (typeof value === "string") return value.length > MAX_SHOWN ? `${quote(value.slice(0, MAX_SHOWN))} /* cut short */` : quote(value);
      if (typeof value === "bigint") return `${value}n`;
      if (typeof value === "symbol") return symbolText(value);
      const label = labelOf?.(value);
      if (label !== undefined) return label;
      if (typeof value === "function") return "function () {}";
      if (typeof value !== "object" || value === null) return is(value, -0) ? "-0" : String(value);
      if (open.includes(value)) return `undefined /* circular, ${open.length - open.indexOf(value)} up */`;
      if (--room < 0 || open.length > 200) return "undefined /* cut short */";
      open.push(value);
      const shown = composite(value, kindOf(value));
      open.pop();
      return shown;
    }
    /** @param {any} value */
    function list(value) {
      const items = [];
      for (let at = 0; at < value.length && room-- > 0; at++) items.push(at in value ? text(value[at]) : "");
      return `[${items.join(", ")}${items.length < value.length ? " /* cut short */" : items.at(-1) === "" ? "," : ""}]`;
    }
    /** @type {(value: any, names: (string | symbol)[], first?: string[]) => string} */
    function literal(value, names, first = []) {
      const fields = first.concat(names.map((name) => `${keyText(name)}: ${text(value[name])}`));
      return fields.length > 0 ? `{ ${fields.join(", ")} }` : "{}";
    }

    /** @type {(value: any, kind: string) => string} */
    function composite(value, kind) {
      const prototype = getPrototypeOf(value);
      if (kind === builtins.get(prototype) && toString.call(value) === `[object ${kind}]`) {
        if (kind === "Object") return literal(value, fieldsOf(value));
        if (kind === "Array" && (value.length > room || (isPlainList(value) && !Array.prototype.includes.call(value, undefined)))) return list(value);
      }
      const base = baseOf(value) ?? "Object";
      const name = prototype === null || builtins.has(prototype) || kind === "Iterator" ? undefined : classOf(prototype);
      const type = name === undefined ? base : `(class ${name.replace(/[^\p{ID_Continue}$]/gu, "")}${base === "Object" ? "" : ` extends ${base}`} {})`;
      const heritage = () => (name === undefined && !builtins.has(prototype) ? text(prototype) : `${type}.prototype`);
      const maker = base.startsWith("Weak") ? base : kind !== "Error" ? kind : ERRORS.includes(base) ? base : "Error";
      const { args, short, fields = fieldsOf(value), hidden = [] } = partsOf(value, kind, maker);
      const tag = value[Symbol.toStringTag];
      if (tag !== undefined && tag !== Reflect.get(rootOf(value) ?? {}, Symbol.toStringTag, value) && !isListed(value, Symbol.toStringTag)) hidden.push(Symbol.toStringTag);
      let made = short ?? `new ${maker}(${args})`;
      if (maker === "Object" && name === undefined && short === undefined) {
        made = literal(value, fields.splice(0), builtins.get(prototype) === "Object" ? [] : [`__proto__: ${heritage()}`]);
      } else if (kind === "Uint8Array" && name === "Buffer") made = `Buffer.from(${args})`;
      else if (name !== undefined && base === maker && args !== undefined) made = `new ${type}(${args})`;
      else if (builtins.get(prototype) !== maker && kind !== "Iterator") made = `Object.setPrototypeOf(${made}, ${heritage()})`;
      for (const key of hidden) made = `Object.defineProperty(${made}, ${text(key)}, { value: ${text(value[key])} })`;
      if (fields.length === 0) return made;
      const isAssignable = fields.every((key) => key !== "__proto__" && key !== Symbol.toStringTag && (key !== "errors" || maker !== "AggregateError"));
      const rest = literal(value, fields);
      return isAssignable ? `Object.assign(${made}, ${rest})` : `Object.defineProperties(${made}, Object.getOwnPropertyDescriptors(${rest}))`;
    }

    /** The arguments of its constructor or a shorter way to write it, and the listed and unlisted fields that those leave out.
     * @type {(value: any, kind: string, maker: string) => { args?: string, short?: string, fields?: (string | symbol)[], hidden?: (string | symbol)[] }} */
    function partsOf(value, kind, maker) {
      if (kind === "Object") return toString.call(value) === "[object Arguments]" ? { short: "(function () { return arguments; })()" } : { args: "" };
      if (kind === "Array" || TYPED.has(kind)) {
        const fields = value.length > room ? [] : extrasOf(value, kind === "Array" ? keys(value).filter((key) => key === String(Number(key) >>> 0)).length : value.length);
        return kind === "Array" ? { short: list(value), fields } : { args: list(value), fields };
      }
      if (kind === "Map" || kind === "Set") return { args: text(entriesOf(value, kind)) };
      if (kind === "RegExp") return { short: `/${value.source}/${value.flags}`, hidden: value.lastIndex === 0 ? [] : ["lastIndex"] };
      if (kind === "BigInt" || kind === "Symbol") return { short: `Object(${text(unboxed(value, kind))})` };
      if (kind === "String") return { args: text(unboxed(value, kind)), fields: extrasOf(value, value.length) };
      if (BOXES.includes(kind)) return { args: text(unboxed(value, kind)) };
      if (ADDRESSES.includes(kind)) return { args: text(String(value)) };
      if (OPAQUE.includes(kind)) return { short: `${kind === "Promise" ? "Promise.resolve()" : "[].values()"} /* unread */` };
      if (kind === "Error") {
        /** @param {string} name */
        const has = (name) => value[name] !== undefined && !isListed(value, name);
        if (maker === "DOMException") return { args: `${text(value.message)}, ${text(value.name)}` };
        const hasText = has("message") && typeof value.message === "string";
        const args = [hasText ? text(value.message) : "undefined", ...(has("cause") ? [literal(value, ["cause"])] : [])];
        if (maker === "AggregateError") args.unshift(has("errors") ? text(value.errors) : "[]");
        const isSaid = { name: value.name === maker, message: hasText, errors: maker === "AggregateError" };
        return { args: args.join(", "), hidden: Object.entries(isSaid).filter(([name, said]) => !said && has(name)).map(([name]) => name) };
      }
      const bytes = text(bytesOf(value, kind));
      if (kind === "SharedArrayBuffer") return { short: `((view) => (view.set(${bytes}), view.buffer))(new Uint8Array(new ${kind}(${value.byteLength})))` };
      return kind === "DataView" ? { args: `${bytes}.buffer` } : { short: `${bytes}.buffer` };
    }
    return text(root);
  }

  /** Learns a realm's built-ins, before any code has run in it.
   * @param {any} global */
  function enrol(global) {
    for (const name of BUILTINS) if (name in global) builtins.set(global[name].prototype, name);
  }
  enrol(globalThis);
  return { enrol, compare, isDeepStrictEqual: (a, b) => walk(a, b, 0, true, true) === true, adopt, show: (value) => showWith(value), showWith, kindOf };
}
