// `node:buffer`: the ways to make a `Buffer`, and the rest of the module.

"use strict";

const { effect, lacking } = require("bbcheck:host");
const { MAX_LENGTH, bytesOf, checkBytes, fill, isBytes, methods, order } = require("./buffer-methods.cjs");
const { addNumberMethods, outOfBounds } = require("./buffer-numbers.cjs");
const { encodingOf, findEncoding, utf8 } = require("./encodings.cjs");
const { checkIndex, checkType, hide, outOfRange, unsupported, wrongType } = require("./errors.cjs");

const MAX_STRING_LENGTH = 536870888;

/** Makes buffers, as `Buffer` itself has the deprecated signature. */
class Bytes extends Uint8Array {}

/** @type {any} */
const Buffer = function Buffer(/** @type {any} */ value, /** @type {any} */ second, /** @type {any} */ length) {
  effect("io", "the deprecation warning of `Buffer()`");
  if (typeof value !== "number") return from(value, second, length);
  if (typeof second === "string") throw wrongType("string", "of type string", value);
  return alloc(value);
};

/** @type {(value: any) => value is ArrayBuffer} */
const isMemory = (value) => value instanceof ArrayBuffer || value instanceof SharedArrayBuffer;

/** @type {ArrayBuffer | undefined} */
let pool;
let used = 0;

/** Small buffers share their memory as on Node, so code that ignores `byteOffset` goes wrong here too.
 * @param {number} size */
function pooled(size) {
  if (size < 1 || size >= Buffer.poolSize >>> 1) return new Bytes(size);
  if (!pool || used + size > pool.byteLength) {
    // On Node, other code has had its share of the first pool.
    used = pool ? 0 : 8;
    pool = new ArrayBuffer(Buffer.poolSize);
  }
  const buffer = new Bytes(pool, used, size);
  used += Math.ceil(size / 8) * 8;
  return buffer;
}

/** @param {ArrayLike<number>} items */
function copyOf(items) {
  if (items.length <= 0) return new Bytes(0);
  if (!Number.isInteger(items.length)) unsupported("`Buffer.from` on a length that is no integer");
  const buffer = pooled(items.length);
  buffer.set(items);
  return buffer;
}

/** @type {(memory: ArrayBuffer, offset: any, length: any) => Bytes} */
function viewOf(memory, offset, length) {
  const start = +offset || 0;
  const room = memory.byteLength - start;
  if (room < 0) throw outOfBounds("offset");
  if (length !== undefined && +length > room) throw outOfBounds("length");
  return new Bytes(memory, start, length === undefined ? room : Math.max(+length, 0));
}

/** @type {(value: any, second?: any, length?: any) => Bytes} */
function from(value, second, length) {
  if (typeof value === "string") return copyOf((typeof second === "string" && second ? encodingOf(second) : utf8).encode(value));
  if (typeof value === "object" && value !== null) {
    if (isMemory(value)) return viewOf(value, second, length);
    const inner = value.valueOf && value.valueOf();
    if (inner !== value && inner !== null && (typeof inner === "string" || typeof inner === "object")) return from(inner, second, length);
    if (value.length !== undefined || isMemory(value.buffer)) return copyOf(typeof value.length === "number" ? value : []);
    if (value.type === "Buffer" && Array.isArray(value.data)) return copyOf(value.data);
    const text = typeof value[Symbol.toPrimitive] === "function" && value[Symbol.toPrimitive]("string");
    if (typeof text === "string") return from(text, second);
  }
  throw wrongType("first argument", "of type string or an instance of Buffer, ArrayBuffer, or Array or an Array-like Object", value);
}

/** @param {number} size */
function checkedSize(size) {
  checkType(size, "size", "number");
  if (!(size >= 0 && size <= MAX_LENGTH)) throw outOfRange("size", `>= 0 && <= ${MAX_LENGTH}`, size);
  return Math.trunc(size);
}

/** @type {(size: number, value?: unknown, label?: string) => Uint8Array} */
function alloc(size, value, label) {
  const buffer = new Bytes(checkedSize(size));
  return value === undefined || size === 0 ? buffer : fill(buffer, value, 0, buffer.length, label);
}

/** @type {(list: Uint8Array[], length?: number) => Bytes} */
function concat(list, length) {
  if (!Array.isArray(list)) throw wrongType("list", "an instance of Array", list);
  if (list.length === 0) return new Bytes(0);
  if (length !== undefined) checkIndex(length, "length", MAX_LENGTH);
  const whole = pooled(length ?? checkedSize(list.reduce((sum, part) => sum + (part.length || 0), 0)));
  for (let at = 0, filled = 0; at < list.length; at++) {
    checkBytes(list[at], `list[${at}]`);
    const part = bytesOf(list[at], 0, whole.length - filled);
    whole.set(part, filled);
    filled += part.length;
  }
  return whole;
}

/** @type {(value: any, label?: unknown) => number} */
function byteLength(value, label) {
  if (ArrayBuffer.isView(value) || isMemory(value)) return value.byteLength;
  if (typeof value !== "string") throw wrongType("string", "of type string or an instance of Buffer or ArrayBuffer", value);
  const { name } = findEncoding(label) ?? utf8;
  if (name === "utf8") return unescape(encodeURIComponent(value.toWellFormed())).length;
  // The others are reckoned from the length, whether or not the text is valid.
  if (name.startsWith("base64")) return (value.replace(value.length > 2 ? /==?$/ : /=$/, "").length * 3) >>> 2;
  return name === "hex" ? value.length >>> 1 : name === "ucs2" ? value.length * 2 : value.length;
}

/** @type {(view: any, offset?: number, length?: number) => Bytes} */
function copyBytesFrom(view, offset = 0, length = undefined) {
  if (!ArrayBuffer.isView(view) || view instanceof DataView) throw wrongType("view", "an instance of TypedArray", view);
  const { length: count, BYTES_PER_ELEMENT: size } = /** @type {Uint8Array} */ (view);
  if (count > 0) checkIndex(offset, "offset", Number.MAX_SAFE_INTEGER);
  if (count === 0 || offset >= count) return new Bytes(0);
  if (length !== undefined) checkIndex(length, "length", Number.MAX_SAFE_INTEGER);
  return copyOf(bytesOf(view, offset * size, (offset + (length ?? count)) * size));
}

/** @param {number} size */
function allocUnsafeSlow(size) {
  effect("memory", "Buffer.allocUnsafeSlow");
  return new Bytes(checkedSize(size));
}

Object.setPrototypeOf(Buffer, Uint8Array);
Object.defineProperty(Buffer, Symbol.species, { get: () => Bytes, configurable: true });
Object.assign(Buffer, {
  prototype: hide(Bytes.prototype, "constructor", Buffer),
  poolSize: 8192,
  from,
  copyBytesFrom,
  of: (/** @type {number[]} */ ...items) => new Bytes(items),
  alloc,
  // A write by index cannot be seen, so a read of old memory cannot be told from a read of a zero.
  allocUnsafe: (/** @type {number} */ size) => (effect("memory", "Buffer.allocUnsafe"), pooled(checkedSize(size))),
  allocUnsafeSlow,
  isBuffer: (/** @type {unknown} */ value) => value instanceof Buffer,
  compare(/** @type {Uint8Array} */ a, /** @type {Uint8Array} */ b) {
    checkBytes(a, "buf1");
    checkBytes(b, "buf2");
    return order(a, b);
  },
  isEncoding: (/** @type {unknown} */ label) => typeof label === "string" && findEncoding(label) !== undefined,
  concat,
  byteLength,
});

/** @type {Callable} */
function subarray(start, end) {
  const part = bytesOf(this, start, end);
  return new Bytes(/** @type {ArrayBuffer} */ (part.buffer), part.byteOffset, part.length);
}

addNumberMethods(Buffer.prototype);
Object.assign(Buffer.prototype, methods, { subarray, slice: subarray, [Symbol.for("nodejs.util.inspect.custom")]: methods.inspect });
for (const [alias, name] of [["parent", "buffer"], ["offset", "byteOffset"]]) {
  Object.defineProperty(Buffer.prototype, alias, {
    enumerable: true,
    get() {
      return isBytes(this) ? Reflect.get(this, name) : undefined;
    },
  });
}

/** @param {any} input */
function contentOf(input) {
  if (isMemory(input)) return new Uint8Array(input);
  if (ArrayBuffer.isView(input) && !(input instanceof DataView)) return bytesOf(input);
  throw wrongType("input", "an instance of ArrayBuffer, Buffer, or TypedArray", input);
}

/** @param {unknown} input */
function isUtf8(input) {
  const bytes = contentOf(input);
  return order(utf8.encode(utf8.decode(bytes)), bytes) === 0;
}

/** @type {Callable} */
function btoa(input) {
  const text = `${input}`;
  if (arguments.length === 0 || /[\u0100-\uffff]/.test(text)) unsupported("the error of `btoa`");
  return encodingOf("base64").decode(encodingOf("latin1").encode(text));
}

/** @type {Callable} */
function atob(input) {
  const text = `${input}`.replace(/[\t\n\f\r ]/g, "");
  const digits = text.length % 4 === 0 ? text.replace(/==?$/, "") : text;
  if (digits.length % 4 === 1 || /[^A-Za-z\d+/]/.test(digits)) unsupported("the error of `atob`");
  return encodingOf("latin1").decode(encodingOf("base64").encode(digits));
}

module.exports = {
  Buffer,
  SlowBuffer: allocUnsafeSlow,
  transcode: lacking("buffer.transcode"),
  isUtf8,
  isAscii: (/** @type {unknown} */ input) => contentOf(input).every((byte) => byte < 128),
  kMaxLength: MAX_LENGTH,
  kStringMaxLength: MAX_STRING_LENGTH,
  btoa,
  atob,
  constants: { MAX_LENGTH, MAX_STRING_LENGTH },
  INSPECT_MAX_BYTES: 50,
  Blob: lacking("Blob"),
  resolveObjectURL: lacking("buffer.resolveObjectURL"),
  File: lacking("File"),
};
