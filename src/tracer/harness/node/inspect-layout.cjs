// How `util.inspect` spells primitives and keys, and where it breaks lines.

"use strict";

/** @type {Record<string, string>} */
const ESCAPES = { "\b": "\\b", "\t": "\\t", "\n": "\\n", "\f": "\\f", "\r": "\\r", "\\": "\\\\", "'": "\\'" };

/** @type {(text: string, quote: string) => string} */
const escaped = (text, quote) =>
  text.replace(/[\p{Cc}\p{Cs}\\']/gu, (unit) => {
    if (unit === "'" && quote !== "'") return unit;
    const hex = unit.charCodeAt(0).toString(16);
    return ESCAPES[unit] ?? (hex.length > 2 ? `\\u${hex}` : `\\x${hex.toUpperCase().padStart(2, "0")}`);
  });

/** @param {string} text */
function quoted(text) {
  const quote = ["'", '"', "`"].find((mark) => !text.includes(mark) && !(mark === "`" && text.includes("${"))) ?? "'";
  return quote + escaped(text, quote) + quote;
}

/** @type {(count: number, noun: string) => string} */
const counted = (count, noun) => `${count} ${noun}${count > 1 ? "s" : ""}`;

/** @type {(value: any, indent: number, options: Record<string, any>) => string} */
function primitiveText(value, indent, { maxStringLength, breakLength }) {
  if (typeof value !== "string") return Object.is(value, -0) ? "-0" : typeof value === "bigint" ? `${value}n` : String(value);
  const text = value.slice(0, maxStringLength ?? Infinity);
  const lines = text.length > Math.max(16, breakLength - indent - 4) ? text.split(/(?<=\n)/) : [text];
  const rest = value.length - text.length;
  return lines.map(quoted).join(` +\n${" ".repeat(indent + 2)}`) + (rest > 0 ? `... ${counted(rest, "more character")}` : "");
}

/** @param {string | symbol} key */
function keyText(key) {
  if (typeof key === "symbol") return `[${escaped(String(key), "'")}]`;
  return key === "__proto__" ? "['__proto__']" : /^[A-Za-z_]\w*$/.test(key) ? key : quoted(key);
}

/** Sets many short items in columns. `items` has the cells, and perhaps a last line that counts those left out.
 * @type {(items: string[], cells: string[], isNumeric: boolean, room: number, compact: number) => string[]} */
function inColumns(items, cells, isNumeric, room, compact) {
  const widest = cells.reduce((most, cell) => Math.max(most, cell.length), 0) + 2;
  const total = cells.reduce((sum, cell) => sum + cell.length + 2, 0);
  if (widest * 3 >= room || (total <= widest * 5 && widest > 8)) return items;
  // Node aims at a square, with a character 2.5 times as high as it is wide.
  const typical = Math.max(widest - 3 - Math.sqrt(widest - total / items.length), 1);
  const count = Math.min(Math.round(Math.sqrt(2.5 * typical * cells.length) / typical), Math.floor(room / widest), compact * 4, 15);
  if (count <= 1) return items;
  /** @type {number[]} */
  const widths = [];
  cells.forEach((cell, at) => (widths[at % count] = Math.max(widths[at % count] ?? 0, cell.length)));
  const rows = [];
  for (let start = 0; start < cells.length; start += count) {
    const row = cells.slice(start, start + count);
    const padded = row.map((cell, at) => (isNumeric ? cell.padStart(widths[at]) : cell));
    rows.push(padded.map((cell, at) => (at === row.length - 1 ? cell : `${cell}, `.padEnd(widths[at] + 2))).join(""));
  }
  return [...rows, ...items.slice(cells.length)];
}

module.exports = { counted, primitiveText, keyText, inColumns };
