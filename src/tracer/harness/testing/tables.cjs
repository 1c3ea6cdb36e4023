// The rows of `each`, and the titles that they give.

"use strict";

const host = require("bbcheck:host");

const tests = /** @type {Tests} */ (host.tests);

/** The rows of a list, or of a table in a template.
 * @type {(table: any, cells: unknown[]) => unknown[]} */
function rowsOf(table, cells) {
  if (!Array.isArray(table)) throw new TypeError("`each` needs an array or a template");
  if (!("raw" in table)) return table;
  const headings = table[0].replace(/\s/g, "").split("|");
  const row = (/** @type {number} */ start) => Object.fromEntries(headings.map((/** @type {string} */ name, /** @type {number} */ at) => [name, cells[start + at]]));
  return Array.from({ length: cells.length / headings.length }, (_, at) => row(at * headings.length));
}

/** @type {(title: unknown, args: any[], index: number) => string} */
function titleOf(title, args, index) {
  const left = [...args];
  /** @param {unknown} value */
  const plain = (value) => (typeof value === "string" ? value : tests.show(value));
  const formatted = String(title).replace(/%[sdifjoOp#$%]/g, (mark) => {
    if ("#$%".includes(mark[1])) return mark === "%%" ? "%" : String(index + Number(mark === "%$"));
    if (left.length === 0) return mark;
    const value = left.shift();
    return mark === "%j" ? tests.show(value).replaceAll(", ", ",") : mark === "%p" ? tests.show(value) : plain(value);
  });
  if (typeof args[0] !== "object" || args[0] === null) return formatted;
  return formatted.replace(/\$(#|\w+(?:\.\w+)*)/g, (mark, path) => {
    const keys = path.split(".");
    if (path === "#") return String(index);
    return keys[0] in args[0] ? plain(keys.reduce((/** @type {any} */ value, /** @type {string} */ key) => value?.[key], args[0])) : mark;
  });
}

module.exports = { rowsOf, titleOf };
