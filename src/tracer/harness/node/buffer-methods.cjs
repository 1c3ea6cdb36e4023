// The methods of `Buffer` that copy, compare, search, fill and print bytes.

"use strict";

const { ENCODINGS, encodingOf, findEncoding, utf8 } = require("./encodings.cjs");
const { checkIndex, checkType, coded, joined, nativeError, outOfRange, shown, unsupported, wrongType } = require("./errors.cjs");

const MAX_LENGTH = 2 ** 32;
const BYTES = "an instance of Buffer or Uint8Array";
const typedArrayTag = /** @type {Callable} */ (Object.getOwnPropertyDescriptor(Object.getPrototypeOf(Uint8Array.prototype), Symbol.toStringTag)?.get);

/** @type {(value: unknown) => value is Uint8Array} */
const isBytes = (value) => typedArrayTag.call(value) === "Uint8Array";

/** @type {(value: unknown, name: string) => void} */
function checkBytes(value, name) {
  if (!isBytes(value)) throw wrongType(name, BYTES, value);
}

/** A plain view of some of the bytes of another.
 * @type {(view: ArrayBufferView, start?: number, end?: number) => Uint8Array} */
const bytesOf = (view, start, end) => new Uint8Array(view.buffer, view.byteOffset, view.byteLength).subarray(start, end);

/** @type {(a: Uint8Array, b: Uint8Array) => number} */
function order(a, b) {
  const shared = Math.min(a.length, b.length);
  let at = 0;
  while (at < shared && a[at] === b[at]) at++;
  return Math.sign(at < shared ? a[at] - b[at] : a.length - b.length);
}

/** @type {(bytes: Uint8Array, sought: any, from: any, label: unknown, isForward: boolean) => number} */
function search(bytes, sought, from, label, isForward) {
  if (typeof from === "string") [from, label] = [undefined, from];
  let start = Number.isNaN(+from) ? (isForward ? 0 : bytes.length) : Math.trunc(+from) || 0;
  if (start < 0) start += bytes.length;
  let needle = sought;
  if (typeof sought === "number") {
    needle = [sought & 255];
  } else if (typeof sought === "string" || isBytes(sought)) {
    const encoding = label === undefined ? utf8 : typeof sought === "string" ? encodingOf(label) : findEncoding(label);
    if (encoding?.name === "ucs2") unsupported("a search of a `Buffer` in UTF-16");
    if (typeof sought === "string" && !sought.isWellFormed()) unsupported("a search of a `Buffer` for half a surrogate pair");
    if (typeof sought === "string") needle = encoding?.encode(sought);
  } else {
    throw wrongType("value", `one of type number or string or ${BYTES}`, sought);
  }
  if (needle.length === 0) return Math.min(Math.max(start, 0), bytes.length);
  const plain = bytesOf(bytes);
  for (let at = isForward ? Math.max(start, 0) : start; at >= 0; at += isForward ? 1 : -1) {
    at = isForward ? plain.indexOf(needle[0], at) : plain.lastIndexOf(needle[0], at);
    if (at < 0 || order(plain.subarray(at, at + needle.length), needle) === 0) return at;
  }
  return -1;
}

/** @type {(bytes: Uint8Array, value: any, start?: any, end?: any, label?: any) => Uint8Array} */
function fill(bytes, value, start, end, label) {
  let encoding = utf8;
  if (typeof value === "string") {
    if (start === undefined || typeof start === "string") [start, end, label] = [undefined, undefined, start];
    else if (typeof end === "string") [end, label] = [undefined, end];
    if (label !== undefined && label !== null && label !== "") {
      checkType(label, "encoding", "string");
      encoding = encodingOf(label);
    }
  }
  if (start !== undefined) {
    checkIndex(start, "offset", MAX_LENGTH);
    if (end !== undefined) checkIndex(end, "end", bytes.length);
    if (start >= (end ?? bytes.length)) return bytes;
  }
  const part = start === undefined ? bytesOf(bytes) : bytesOf(bytes, start, end);
  const pattern = typeof value === "string" && value !== "" ? encoding.encode(value) : ArrayBuffer.isView(value) ? bytesOf(value) : undefined;
  if (!pattern) {
    part.fill(value);
  } else if (part.length > 0) {
    if (pattern.length === 0) throw coded(TypeError, "ERR_INVALID_ARG_VALUE", joined("The argument 'value' is invalid. Received ", typeof value === "string" && value.length > 100 ? undefined : shown(value)));
    part.set(pattern.subarray(0, part.length));
    for (let done = pattern.length; done < part.length; done *= 2) part.copyWithin(done, 0, done);
  }
  return bytes;
}

/** Writes as many whole characters as fit.
 * @type {(room: Uint8Array, text: string, encoding: import("./encodings.cjs").Encoding) => number} */
function writeText(room, text, encoding) {
  if (typeof text !== "string") throw nativeError(TypeError, "ERR_INVALID_ARG_TYPE", "argument must be a string");
  const bytes = encoding.encode(text);
  let count = Math.min(bytes.length, room.length);
  if (encoding.name === "ucs2") count -= count % 2;
  if (encoding === utf8) while (bytes[count] >> 6 === 2) count--;
  room.set(bytes.subarray(0, count));
  return count;
}

/** @type {(bytes: Uint8Array, size: number) => Uint8Array} */
function swap(bytes, size) {
  if (bytes.length % size !== 0) throw coded(RangeError, "ERR_INVALID_BUFFER_SIZE", `Buffer size must be a multiple of ${size * 8}-bits`);
  const plain = bytesOf(bytes);
  for (let at = 0; at < plain.length; at += size) plain.subarray(at, at + size).reverse();
  return bytes;
}

/** @param {any} value */
const wholePart = (value) => (Math.abs(+value) <= Number.MAX_SAFE_INTEGER ? Math.floor(+value) : Number.isInteger(value) ? value : 0);

/** @type {Record<string, Callable> & ThisType<Uint8Array>} */
const methods = {
  copy(target, targetStart, sourceStart, sourceEnd) {
    if (!ArrayBuffer.isView(target)) throw wrongType("target", BYTES, target);
    if (!isBytes(target)) unsupported("`Buffer.prototype.copy` into another kind of view");
    const [to, start, end] = [wholePart(targetStart), wholePart(sourceStart), sourceEnd === undefined ? this.length : wholePart(sourceEnd)];
    if (to < 0) throw outOfRange("targetStart", ">= 0", to);
    if (start < 0 || start > this.length) throw outOfRange("sourceStart", `>= 0 && <= ${this.length}`, start);
    if (end < 0) throw outOfRange("sourceEnd", ">= 0", end);
    if (to >= target.length) return 0;
    const part = bytesOf(this, start, Math.min(end, start + target.length - to));
    target.set(part, to);
    return part.length;
  },
  /** @type {(this: Uint8Array, label?: any, start?: any, end?: any) => string} */
  toString(label, start, end) {
    const part = bytesOf(this, Math.max(Math.trunc(start), 0), end === undefined ? end : Math.max(Math.trunc(end), 0));
    return part.length === 0 ? "" : (label === undefined ? utf8 : encodingOf(label)).decode(part);
  },
  equals(other) {
    checkBytes(other, "otherBuffer");
    return this.length === other.length && order(this, other) === 0;
  },
  inspect() {
    const { INSPECT_MAX_BYTES: most } = require("node:buffer");
    if (Reflect.ownKeys(this).length > this.length) unsupported("`util.inspect` on a `Buffer` with properties");
    const rest = this.length - most;
    const pairs = encodingOf("hex").decode(bytesOf(this, 0, most)).replace(/..(?!$)/g, "$& ");
    return `<${this.constructor.name} ${pairs}${rest > 0 ? ` ... ${rest} more byte${rest > 1 ? "s" : ""}` : ""}>`;
  },
  compare(target, targetStart = 0, targetEnd = target?.length, sourceStart = 0, sourceEnd = undefined) {
    checkBytes(target, "target");
    checkIndex(targetStart, "targetStart", MAX_LENGTH);
    checkIndex(targetEnd, "targetEnd", target.length);
    checkIndex(sourceStart, "sourceStart", MAX_LENGTH);
    if (sourceEnd !== undefined) checkIndex(sourceEnd, "sourceEnd", this.length);
    return order(bytesOf(this, sourceStart, sourceEnd), bytesOf(target, targetStart, targetEnd));
  },
  indexOf(sought, from, label) {
    return search(this, sought, from, label, true);
  },
  lastIndexOf(sought, from, label) {
    return search(this, sought, from, label, false);
  },
  includes(sought, from, label) {
    return search(this, sought, from, label, true) >= 0;
  },
  fill(value, start, end, label) {
    return fill(this, value, start, end, label);
  },
  write(text, offset, length, label) {
    if (offset === undefined) return writeText(bytesOf(this), text, utf8);
    if (length === undefined && typeof offset === "string") [offset, label] = [0, offset];
    checkIndex(offset, "offset", this.length);
    if (typeof length === "string") [length, label] = [undefined, length];
    if (length !== undefined) checkIndex(length, "length", this.length);
    return writeText(bytesOf(this, offset, offset + (length ?? this.length)), text, label ? encodingOf(label) : utf8);
  },
  toJSON() {
    return { type: "Buffer", data: Array.from(this) };
  },
  swap16() {
    return swap(this, 2);
  },
  swap32() {
    return swap(this, 4);
  },
  swap64() {
    return swap(this, 8);
  },
};
methods.toLocaleString = methods.toString;

// Node does not document these, so only calls that stay in bounds are answered.
for (const encoding of ENCODINGS) {
  /** @type {(bytes: Uint8Array, start: number, end?: number) => Uint8Array} */
  const within = (bytes, start, end = bytes.length) =>
    Number.isInteger(start) && Number.isInteger(end) && start >= 0 && start <= end && end <= bytes.length
      ? bytesOf(bytes, start, end)
      : unsupported(`\`${encoding.name}Slice\` or \`${encoding.name}Write\` out of bounds`);
  methods[`${encoding.name}Slice`] = function (start = 0, end = undefined) {
    return encoding.decode(within(this, start, end));
  };
  methods[`${encoding.name}Write`] = function (text, offset = 0, length = undefined) {
    return writeText(within(this, offset, length === undefined ? length : offset + length), text, encoding);
  };
}

module.exports = { MAX_LENGTH, methods, isBytes, checkBytes, bytesOf, order, fill };
