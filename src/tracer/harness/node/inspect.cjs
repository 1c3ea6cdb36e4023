// `util.inspect` for data, functions and classes. It gives up on errors, whose stacks differ, and on exotic objects.

"use strict";

const { unsupported, withhold } = require("./errors.cjs");
const { counted, inColumns, keyText, primitiveText } = require("./inspect-layout.cjs");
const types = require("node:util/types");

/** How an object is printed, apart from its properties.
 * @typedef {object} Shape
 * @property {string} [label] What is printed in place of empty braces, and before others.
 * @property {string} [prefix] What is printed before the braces.
 * @property {boolean} [isList]
 * @property {(show: (value: unknown) => string, most: number) => string[]} [items] */

const custom = Symbol.for("nodejs.util.inspect.custom");
/** @type {Record<string, any>} */
const defaults = Object.seal({
  showHidden: false, depth: 2, colors: false, customInspect: true, showProxy: false, maxArrayLength: 100,
  maxStringLength: 10000, breakLength: 80, compact: 3, sorted: false, getters: false, numericSeparator: false,
});
/** Classes that Node prints in a way of its own, and that the tracer writes in JavaScript. */
const IMITATED = ["URL", "URLSearchParams", "TextEncoder", "TextDecoder"];
const BUILTINS = ["Object", "Array", "Map", "Set", "Date", "RegExp", "Function", "AsyncFunction", "GeneratorFunction", "AsyncGeneratorFunction"];

/** Thrown where Node's text cannot be told. */
class Beyond {
  /** @param {string} what */
  constructor(what) {
    this.what = what;
  }
}

/** The name of the nearest class, or `null` for a bare object.
 * @param {object} value */
function classOf(value) {
  if (Object.getPrototypeOf(value) === null) return null;
  for (let owner = value; owner !== null; owner = Object.getPrototypeOf(owner)) {
    const maker = Object.getOwnPropertyDescriptor(owner, "constructor")?.value;
    if (typeof maker === "function" && maker.name !== "" && Object(maker.prototype) === maker.prototype && value instanceof maker) return String(maker.name);
  }
  throw new Beyond("an object of no class");
}

/** @type {(items: string[], rest: number) => string[]} */
const withRest = (items, rest) => (rest > 0 ? [...items, `... ${counted(rest, "more item")}`] : items);

/** @type {(list: ArrayLike<unknown>) => Shape["items"]} */
const listItems = (list) => (show, most) => {
  const items = [];
  let at = 0;
  while (at < list.length && items.length < most) {
    const start = at;
    while (at < list.length && !Object.hasOwn(list, at)) at++;
    items.push(at > start ? `<${counted(at - start, "empty item")}>` : propertyText(list, at++, show));
  }
  return withRest(items, list.length - at);
};

/** @type {(entries: Iterable<any>, size: number, isMap: boolean) => Shape["items"]} */
const collectionItems = (entries, size, isMap) => (show, most) => {
  const items = [];
  for (const entry of entries) {
    if (items.length >= most) break;
    items.push(isMap ? `${show(entry[0])} => ${show(entry[1])}` : show(entry));
  }
  return withRest(items, size - items.length);
};

/** @type {(owner: object, key: PropertyKey, show: (value: unknown) => string) => string} */
function propertyText(owner, key, show) {
  const { get, set, value } = Object.getOwnPropertyDescriptor(owner, key) ?? {};
  return get || set ? `[${get && set ? "Getter/Setter" : get ? "Getter" : "Setter"}]` : show(value);
}

/** @type {(value: Function, name: string) => string} */
function functionLabel(value, name) {
  if (!BUILTINS.includes(name) || typeof value.name !== "string") throw new Beyond("a function with a prototype or a name of its own making");
  const isClass = Object.getOwnPropertyDescriptor(value, "prototype")?.writable === false && /^class\b/.test(Function.prototype.toString.call(value));
  if (!isClass) return `[${name}${value.name ? `: ${value.name}` : " (anonymous)"}]`;
  const parent = Object.getPrototypeOf(value).name;
  return `[class ${value.name || "(anonymous)"}${parent ? ` extends ${parent}` : ""}]`;
}

/** @type {(value: any, name: string | null) => Shape} */
function shapeOf(value, name) {
  const tag = value[Symbol.toStringTag];
  if (value instanceof Error) throw new Beyond("an error");
  if (name === null) {
    const isBuiltin = ["isMap", "isSet", "isWeakMap", "isWeakSet", "isAnyArrayBuffer", "isArrayBufferView"].some((test) => types[test](value));
    if (isBuiltin || Object.prototype.toString.call(value) !== "[object Object]") throw new Beyond("a built-in without its prototype");
    return { prefix: "[Object: null prototype] " };
  }
  /** @type {(size: string) => string} */
  const prefix = (size) => `${name}${size} ${tag === undefined || tag === name ? "" : `[${tag}] `}`;
  if (types.isTypedArray(value) && value instanceof Reflect.get(globalThis, tag)) return { prefix: prefix(`(${value.length})`), isList: true, items: listItems(value) };
  if (tag === "Map" && types.isMap(value)) return { prefix: prefix(`(${value.size})`), items: collectionItems(value, value.size, true) };
  if (tag === "Set" && types.isSet(value)) return { prefix: prefix(`(${value.size})`), items: collectionItems(value, value.size, false) };
  if (typeof value === "function" && (tag === undefined || tag === name)) return { label: functionLabel(value, name) };
  if (tag === name && (types.isWeakMap(value) || types.isWeakSet(value))) return { prefix: prefix(""), items: () => ["<items unknown>"] };
  if (tag !== undefined || IMITATED.includes(name)) throw new Beyond(`a value of the class \`${name}\``);
  if (Array.isArray(value) && value instanceof Array) return { prefix: name === "Array" ? "" : prefix(`(${value.length})`), isList: true, items: listItems(value) };
  const kind = Object.prototype.toString.call(value).slice(8, -1);
  if (kind === "Object") return { prefix: name === "Object" ? "" : prefix("") };
  if (kind === name && kind === "Date") return { label: Number.isNaN(value.getTime()) ? "Invalid Date" : value.toISOString() };
  if (kind === name && kind === "RegExp") return { label: RegExp.prototype.toString.call(value) };
  if (kind === name && (kind === "Number" || kind === "Boolean")) return { label: `[${kind}: ${primitiveText(value.valueOf(), 0, defaults)}]` };
  throw new Beyond(`a value of the kind \`${kind}\``);
}

/** @type {(root: unknown, options: Record<string, any>) => string} */
function render(root, options) {
  const { compact, breakLength, sorted } = options;
  const [depth, most] = [options.depth ?? Infinity, Math.max(options.maxArrayLength ?? Infinity, 0)];
  /** @type {object[]} */
  const open = [];
  /** @type {object[]} */
  const referred = [];
  /** The level of the object that was opened last. */
  let lastLevel = 0;

  /** @type {(value: any, level: number) => string} */
  function text(value, level) {
    if (Object(value) !== value) {
      if (compact === true && typeof value === "string" && value.includes("\n")) throw new Beyond("lines of text with `compact: true`");
      return primitiveText(value, level * 2, options);
    }
    const method = options.customInspect && value[custom];
    if (typeof method === "function" && method !== inspect && value.constructor?.prototype !== value) {
      const given = method.call(value, options.depth === null ? null : depth - level, { stylize: (/** @type {string} */ plain) => plain, ...options }, inspect);
      if (given !== value) return typeof given === "string" ? given.replaceAll("\n", `\n${"  ".repeat(level)}`) : text(given, level);
    }
    if (!open.includes(value)) return objectText(value, level);
    if (!referred.includes(value)) referred.push(value);
    return `[Circular *${referred.indexOf(value) + 1}]`;
  }

  /** @type {(value: any, level: number) => string} */
  function objectText(value, level) {
    const name = classOf(value);
    const { label, prefix = "", isList, items } = shapeOf(value, name);
    const isIndex = (/** @type {string | symbol} */ key) => typeof key === "string" && /^(0|[1-9]\d*)$/.test(key) && Number(key) < value.length;
    const keys = Reflect.ownKeys(value).filter((key) => !(isList && isIndex(key)) && Object.prototype.propertyIsEnumerable.call(value, key));
    const [opening, closing] = isList ? [`${prefix}[`, "]"] : [`${prefix}{`, "}"];
    if (keys.length === 0 && (!items || (isList ? value.length : value.size) === 0)) return label ?? opening + closing;
    if (level > depth) {
      if (name === null) return prefix.trimEnd();
      const tag = value[Symbol.toStringTag];
      return name === "RegExp" && label ? label : `[${name}${tag === undefined || tag === name ? "" : ` [${tag}]`}]`;
    }
    if (compact === true) throw new Beyond("an object with `compact: true`");

    open.push(value);
    lastLevel = level;
    const show = (/** @type {unknown} */ item) => text(item, level + 1);
    const [listed, fields] = [items?.(show, most) ?? [], keys.map((key) => `${keyText(key)}: ${propertyText(value, key, show)}`)];
    open.pop();
    const comparator = sorted === true ? undefined : sorted;
    const entries = !sorted ? [...listed, ...fields] : isList ? [...listed, ...fields.sort(comparator)] : [...listed, ...fields].sort(comparator);

    const base = [referred.includes(value) && `<ref *${referred.indexOf(value) + 1}>`, label].filter(Boolean).join(" ");
    const start = base ? `${base} ${opening}` : opening;
    const lines = isList && compact >= 1 && entries.length > 6 ? grouped(value, entries, level) : entries;
    if (compact >= 1 && lastLevel - level < compact && lines.length === entries.length) {
      const line = lines.join(", ");
      const width = level * 2 + base.length + opening.length + line.length + 12;
      if (Math.max(width, width - line.length + lines.length * 3 - 2) <= breakLength && !(base + line).includes("\n")) return `${start} ${line} ${closing}`;
    }
    const newline = `\n${"  ".repeat(level)}`;
    return `${start}${newline}  ${lines.join(`,${newline}  `)}${newline}${closing}`;
  }

  /** @type {(list: unknown[], entries: string[], level: number) => string[]} */
  function grouped(list, entries, level) {
    // Columns go by the width on a terminal, which takes Unicode's tables beyond the Latin letters.
    const cells = entries.length > most ? entries.slice(0, -1) : entries;
    if (cells.some((cell) => /[^\n -~\xa0-\u02ff]/.test(cell))) throw new Beyond("a long list of text that is not Latin");
    if (cells.some((cell) => cell.includes("\n") && cell.length * 3 < breakLength * 2)) throw new Beyond("a long list of short items with line breaks");
    const isNumeric = entries.every((_, at) => typeof list[at] === "number" || typeof list[at] === "bigint");
    return inColumns(entries, cells, isNumeric, breakLength - level * 2, compact);
  }

  const unknown = ["showHidden", "colors", "showProxy", "getters", "numericSeparator"].find((name) => options[name]);
  if (unknown) throw new Beyond(`anything with \`${unknown}\``);
  if (options.stylize && options.stylize("a", "string") !== "a") throw new Beyond("anything with `stylize`");
  return text(root, 0);
}

/** @type {(value: unknown, options: object | undefined, otherwise: (what: string) => undefined) => string | undefined} */
function renderOr(value, options, otherwise) {
  try {
    return render(value, { ...defaults, ...options });
  } catch (error) {
    if (error instanceof Beyond) return otherwise(error.what);
    throw error;
  }
}

/** @type {(value: unknown, options?: any, ...older: any[]) => string} */
function inspect(value, options, ...older) {
  const [depth = defaults.depth, colors = defaults.colors] = older;
  const given = { depth, colors, ...(typeof options === "boolean" ? { showHidden: options } : options) };
  return /** @type {string} */ (renderOr(value, given, (what) => unsupported(`\`util.inspect\` on ${what}`)));
}

inspect.custom = custom;
Object.defineProperty(inspect, "defaultOptions", {
  get: () => defaults,
  set(options) {
    Object.assign(defaults, options);
  },
});
withhold(inspect, "colors", "`util.inspect.colors`");
withhold(inspect, "styles", "`util.inspect.styles`");

/** For the messages of errors, which may never be read.
 * @type {(value: unknown, options?: object) => string | undefined} */
const attempt = (value, options) => renderOr(value, options, () => undefined);

module.exports = { inspect, attempt };
