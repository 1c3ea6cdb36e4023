// Turns text into bytes and back, in each of the encodings of `Buffer`.

"use strict";

const { coded, joined, shown, unsupported } = require("./errors.cjs");

/** @typedef {{ name: string, encode(text: string): Uint8Array, decode(bytes: Uint8Array): string }} Encoding */

const DIGITS = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789";
/** The most arguments that one call is given. */
const CHUNK = 8192;

/** @param {Uint8Array | Uint16Array} units */
function textOf(units) {
  const pieces = [];
  for (let at = 0; at < units.length; at += CHUNK) pieces.push(Reflect.apply(String.fromCharCode, undefined, units.subarray(at, at + CHUNK)));
  return pieces.join("");
}

/** @type {<Units extends Uint8Array | Uint16Array>(text: string, units: Units) => Units} */
function unitsOf(text, units) {
  for (let at = 0; at < text.length; at++) units[at] = text.charCodeAt(at);
  return units;
}

/** @param {string} text */
const lowBytes = (text) => unitsOf(text, new Uint8Array(text.length));

/** @param {Uint8Array} bytes */
function decodeUtf8(bytes) {
  const raw = textOf(bytes);
  try {
    return decodeURIComponent(escape(raw));
  } catch {
    // Each longest start of a sequence that goes no further stands for one U+FFFD.
    const sequence = /[\xc2-\xdf][\x80-\xbf]|(?:\xe0[\xa0-\xbf]|\xed[\x80-\x9f]|[\xe1-\xec\xee\xef][\x80-\xbf])[\x80-\xbf]?|(?:\xf0[\x90-\xbf]|\xf4[\x80-\x8f]|[\xf1-\xf3][\x80-\xbf])[\x80-\xbf]{0,2}|[\x80-\xff]/g;
    return raw.replace(sequence, (found) => (found.length === (found < "\xe0" ? 2 : found < "\xf0" ? 3 : 4) ? decodeURIComponent(escape(found)) : "\ufffd"));
  }
}

/** Node reads only the low byte of each character of hex and base64.
 * @param {string} text */
const narrowed = (text) => (/[\u0100-\uffff]/.test(text) ? textOf(lowBytes(text)) : text);

/** @param {string} text */
function fromHex(text) {
  const digits = narrowed(text);
  const end = digits.search(/[^\da-f]|$/i);
  return new Uint8Array(end >> 1).map((_, at) => parseInt(digits.slice(at * 2, at * 2 + 2), 16));
}

/** @param {Uint8Array} bytes */
const toHex = (bytes) => Array.from(bytes, (byte) => (byte < 16 ? "0" : "") + byte.toString(16)).join("");

/** Both alphabets are read, and other characters are skipped.
 * @param {string} text */
function fromBase64(text) {
  const digits = narrowed(text).split("=", 1)[0].replaceAll("-", "+").replaceAll("_", "/").replace(/[^A-Za-z\d+/]/g, "");
  const alphabet = `${DIGITS}+/`;
  const bytes = new Uint8Array(Math.floor((digits.length * 3) / 4));
  for (let at = 0, filled = 0, bits = 0; at < digits.length; at++) {
    bits = (bits << 6) | alphabet.indexOf(digits[at]);
    if (at % 4 > 0) bytes[filled++] = bits >> (6 - (at % 4) * 2);
  }
  return bytes;
}

/** @type {(bytes: Uint8Array, alphabet: string, padding: string) => string} */
function toBase64(bytes, alphabet, padding) {
  const groups = [];
  for (let at = 0; at < bytes.length; at += 3) {
    const bits = (bytes[at] << 16) | (bytes[at + 1] << 8) | bytes[at + 2];
    groups.push(alphabet[bits >> 18] + alphabet[(bits >> 12) & 63] + alphabet[(bits >> 6) & 63] + alphabet[bits & 63]);
  }
  return groups.join("").slice(0, Math.ceil((bytes.length * 4) / 3)).padEnd(groups.length * 4, padding);
}

/** Each `decode` takes a plain `Uint8Array`, whose methods are not those of `Buffer`.
 * @type {Encoding[]} */
const ENCODINGS = [
  { name: "utf8", encode: (text) => lowBytes(unescape(encodeURIComponent(text.toWellFormed()))), decode: decodeUtf8 },
  { name: "hex", encode: fromHex, decode: toHex },
  { name: "base64", encode: fromBase64, decode: (bytes) => toBase64(bytes, `${DIGITS}+/`, "=") },
  { name: "base64url", encode: fromBase64, decode: (bytes) => toBase64(bytes, `${DIGITS}-_`, "") },
  { name: "latin1", encode: lowBytes, decode: textOf },
  { name: "ascii", encode: lowBytes, decode: (bytes) => textOf(bytes.map((byte) => byte & 127)) },
  {
    name: "ucs2",
    encode: (text) => new Uint8Array(unitsOf(text, new Uint16Array(text.length)).buffer),
    decode: (bytes) => textOf(new Uint16Array(bytes.slice().buffer, 0, bytes.length >> 1)),
  },
];
const ALIASES = new Map([["utf-8", "utf8"], ["binary", "latin1"], ["ucs-2", "ucs2"], ["utf16le", "ucs2"], ["utf-16le", "ucs2"]]);

/** @param {unknown} label */
function findEncoding(label) {
  if (Object(label) === label || typeof label === "symbol") unsupported("an encoding that is not named by a string");
  const lower = String(label).toLowerCase();
  const name = ALIASES.get(lower) ?? lower;
  return ENCODINGS.find((encoding) => encoding.name === name);
}

/** @param {unknown} label */
function encodingOf(label) {
  const encoding = findEncoding(label);
  if (!encoding) throw coded(TypeError, "ERR_UNKNOWN_ENCODING", joined("Unknown encoding: ", typeof label === "string" ? label : shown(label)));
  return encoding;
}

module.exports = { ENCODINGS, utf8: ENCODINGS[0], findEncoding, encodingOf };
