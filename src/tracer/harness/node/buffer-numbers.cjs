// The methods of `Buffer` that read and write numbers.

"use strict";

const { checkType, coded, outOfRange, unsupported } = require("./errors.cjs");

/** @type {(name?: string) => Error} */
const outOfBounds = (name) =>
  coded(RangeError, "ERR_BUFFER_OUT_OF_BOUNDS", name ? `"${name}" is outside of buffer bounds` : "Attempt to access memory outside buffer bounds");

/** @type {(value: number, name: string, low: number, high: number) => void} */
function checkWithin(value, name, low, high) {
  checkType(value, name, "number");
  if (Math.floor(value) !== value) throw outOfRange(name, "an integer", value);
  if (high < 0) throw outOfBounds();
  if (value < low || value > high) throw outOfRange(name, `>= ${low} and <= ${high}`, value);
}

/** @type {(bytes: Uint8Array, offset: number, size: number) => void} */
const checkRoom = (bytes, offset, size) => checkWithin(offset, "offset", 0, bytes.length - size);

/** @type {(bytes: Uint8Array, offset: number, size: number) => DataView} */
function viewAt(bytes, offset, size) {
  checkRoom(bytes, offset, size);
  return new DataView(bytes.buffer, bytes.byteOffset + offset, size);
}

/** @type {(value: number | bigint, size: number, isSigned: boolean) => void} */
function checkFits(value, size, isSigned) {
  const bits = size * 8 - (isSigned ? 1 : 0);
  const limit = isSigned ? 2n ** 63n : 2n ** 64n;
  const [low, high] = size === 8 ? [isSigned ? -limit : 0n, limit - 1n] : [isSigned ? -(2 ** bits) : 0, 2 ** bits - 1];
  if (!(value < low || value > high)) return;
  const suffix = size === 8 ? "n" : "";
  const power = `2${suffix} ** ${bits}${suffix}`;
  const wide = isSigned ? `>= -(${power}) and < ${power}` : `>= 0${suffix} and < ${power}`;
  throw outOfRange("value", size > 4 ? wide : `>= ${low} and <= ${high}`, value);
}

/** @type {(bytes: Uint8Array, offset: number, size: number, isSigned: boolean, isLittle: boolean) => number} */
function readInteger(bytes, offset, size, isSigned, isLittle) {
  checkRoom(bytes, offset, size);
  let value = 0;
  for (let at = 0; at < size; at++) value = value * 256 + bytes[offset + (isLittle ? size - 1 - at : at)];
  return isSigned && value >= 2 ** (size * 8 - 1) ? value - 2 ** (size * 8) : value;
}

/** @type {(bytes: Uint8Array, value: number, offset: number, size: number, isSigned: boolean, isLittle: boolean) => number} */
function writeInteger(bytes, value, offset, size, isSigned, isLittle) {
  if (size === 1) checkType(offset, "offset", "number");
  checkFits(value, size, isSigned);
  checkRoom(bytes, offset, size);
  if (size > 4 && value < 0 && value % 1 !== 0) unsupported("a negative fraction as a wide integer of a `Buffer`");
  for (let at = 0, rest = Math.trunc(value); at < size; at++, rest = Math.floor(rest / 256)) bytes[offset + (isLittle ? at : size - 1 - at)] = rest;
  return offset + size;
}

/** @param {Record<string, Callable>} prototype */
function addNumberMethods(prototype) {
  /** @type {(name: string, read: Callable, write: Callable) => void} */
  function add(name, read, write) {
    const alias = name.replace("UInt", "Uint");
    prototype[`read${name}`] = prototype[`read${alias}`] = read;
    prototype[`write${name}`] = prototype[`write${alias}`] = write;
  }

  /** @type {(name: string, size: number, isSigned: boolean, isLittle: boolean) => void} */
  const addFixed = (name, size, isSigned, isLittle) =>
    add(name, function (offset = 0) {
      return readInteger(this, offset, size, isSigned, isLittle);
    }, function (value, offset = 0) {
      return writeInteger(this, +value, offset, size, isSigned, isLittle);
    });

  /** @type {(name: string, isSigned: boolean, isLittle: boolean) => void} */
  const addSized = (name, isSigned, isLittle) =>
    add(name, function (offset, size) {
      if (offset === undefined) checkType(offset, "offset", "number");
      checkWithin(size, "byteLength", 1, 6);
      return readInteger(this, offset, size, isSigned, isLittle);
    }, function (value, offset, size) {
      checkWithin(size, "byteLength", 1, 6);
      // Node has a default for the sizes that have a method of their own.
      return writeInteger(this, +value, offset === undefined && [1, 2, 4].includes(size) ? 0 : offset, size, isSigned, isLittle);
    });

  /** @type {(name: string, isSigned: boolean, isLittle: boolean) => void} */
  const addBig = (name, isSigned, isLittle) =>
    add(name, function (offset = 0) {
      return viewAt(this, offset, 8)[isSigned ? "getBigInt64" : "getBigUint64"](0, isLittle);
    }, function (value, offset = 0) {
      checkFits(value, 8, isSigned);
      // A value that is no bigint fails here as it does on Node, with the engine's own error.
      viewAt(this, offset, 8).setBigUint64(0, value & (2n ** 64n - 1n), isLittle);
      return offset + 8;
    });

  /** @type {(name: string, size: number, isLittle: boolean) => void} */
  const addFloat = (name, size, isLittle) =>
    add(name, function (offset = 0) {
      return viewAt(this, offset, size)[size === 4 ? "getFloat32" : "getFloat64"](0, isLittle);
    }, function (value, offset = 0) {
      const number = +value;
      viewAt(this, offset, size)[size === 4 ? "setFloat32" : "setFloat64"](0, number, isLittle);
      return offset + size;
    });

  addFixed("Int8", 1, true, true);
  addFixed("UInt8", 1, false, true);
  for (const order of ["LE", "BE"]) {
    const isLittle = order === "LE";
    for (const type of ["Int", "UInt"]) {
      addFixed(`${type}16${order}`, 2, type === "Int", isLittle);
      addFixed(`${type}32${order}`, 4, type === "Int", isLittle);
      addSized(type + order, type === "Int", isLittle);
      addBig(`Big${type}64${order}`, type === "Int", isLittle);
    }
    addFloat(`Float${order}`, 4, isLittle);
    addFloat(`Double${order}`, 8, isLittle);
  }
}

module.exports = { addNumberMethods, outOfBounds };
