// `node:querystring`.

"use strict";

const { lacking } = require("bbcheck:host");
const { coded, unsupported } = require("./errors.cjs");

/** @param {any} value */
function escape(value) {
  const text = typeof value === "object" ? String(value) : `${value}`;
  if (text.isWellFormed()) return encodeURIComponent(text);
  // Node joins half a pair to whatever follows it.
  if (!text.slice(0, -1).isWellFormed()) unsupported("`querystring.escape` on half a surrogate pair");
  throw coded(URIError, "ERR_INVALID_URI", "URI malformed");
}

/** @type {(text: string, decodesSpaces?: boolean) => string} */
function unescape(text, decodesSpaces) {
  try {
    return decodeURIComponent(text);
  } catch {
    if (typeof text !== "string") unsupported("`querystring.unescape` on what is no string");
    const { encodingOf, utf8 } = require("./encodings.cjs");
    const spaced = decodesSpaces ? text.replaceAll("+", " ") : text;
    return utf8.decode(encodingOf("latin1").encode(spaced.replace(/%([\da-f]{2})/gi, (_, hex) => String.fromCharCode(parseInt(hex, 16)))));
  }
}

/** @param {unknown} value */
const textOf = (value) => (["string", "bigint", "boolean"].includes(typeof value) || Number.isFinite(value) ? String(value) : "");

/** @type {(fields: any, separator?: string, equals?: string, options?: any) => string} */
function stringify(fields, separator, equals, options) {
  if (typeof fields !== "object" || fields === null) return "";
  const encode = typeof options?.encodeURIComponent === "function" ? options.encodeURIComponent : querystring.escape;
  const pairs = Object.keys(fields).flatMap((name) => {
    const [start, value] = [encode(name) + (equals || "="), fields[name]];
    return Array.from(Array.isArray(value) ? value : [value], (item) => start + encode(textOf(item)));
  });
  return pairs.join(separator || "&");
}

/** @type {(query: unknown, separator?: string, equals?: string, options?: any) => object} */
function parse(query, separator, equals, options) {
  const fields = Object.create(null);
  if (typeof query !== "string" || query === "") return fields;
  const [between, within] = [String(separator || "&"), String(equals || "=")];
  if (!/^[^\w%+]{2}$/.test(between + within) || between === within || options?.decodeURIComponent || querystring.unescape !== unescape) {
    unsupported("`querystring.parse` with unusual separators or another decoder");
  }
  const most = typeof options?.maxKeys === "number" ? options.maxKeys : 1000;
  /** @param {string} text */
  const decode = (text) => (/%[\da-f]{2}/i.test(text) ? unescape(text) : text);
  for (const pair of query.replaceAll("+", " ").split(between, Number.isInteger(most) && most > 0 && most < 2 ** 32 ? most : undefined)) {
    if (pair === "") continue;
    // Whether Node decodes such text depends on the escapes around it.
    if (/[\x80-\uffff]/.test(pair) && /%(?![\da-f]{2})/i.test(pair)) unsupported("`querystring.parse` on a stray `%` among letters outside ASCII");
    const at = pair.includes(within) ? pair.indexOf(within) : pair.length;
    const [name, value] = [decode(pair.slice(0, at)), decode(pair.slice(at + 1))];
    if (Array.isArray(fields[name])) fields[name].push(value);
    else fields[name] = name in fields ? [fields[name], value] : value;
  }
  return fields;
}

const querystring = { unescapeBuffer: lacking("querystring.unescapeBuffer"), unescape, escape, stringify, encode: stringify, parse, decode: parse };
module.exports = querystring;
