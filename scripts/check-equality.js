// Holds the tracer's comparing, copying and printing of values against Node's `util.isDeepStrictEqual`, on generated pairs.
//
//     node scripts/check-equality.js BINARY [COUNT]

import fs from "node:fs";
import { isDeepStrictEqual } from "node:util";
import { agree, batches, below, judge, pick, random, report, selector, times } from "./agree.js";

const [binary, count = 400] = process.argv.slice(2);
const CLASSES = `class Point {} class List extends Array {} class Table extends Map {} class Failure extends Error {}
const hide = (value, key, item) => Object.defineProperty(value, key, { value: item });
const loop = (value) => Object.assign(value, { self: value });`;

/** Each line holds values that are easily taken for each other. `$` stands for any value. */
const FAMILIES = [
  ["1", "2", "1n", "'1'", "NaN", "0", "null", "undefined", "Symbol.for('a')", "Symbol.for('b')", "Symbol.iterator"],
  ["[$, $]", "[$, , $]", "[$, undefined, $]", "[$, $, ,]", "List.of($, $)", "({ 0: $, 1: $, length: 2 })", "(function () { return arguments; })($, $)", "({ 0: $, 1: $ })"],
  ["[$]", "Object.assign([$], { a: $ })", "Object.assign([$], { [Symbol.for('a')]: $ })", "Object.assign([, $], { a: $ })", "hide([$], Symbol.toStringTag, 'T')"],
  ["({ a: $, b: $ })", "({ b: $, a: $ })", "({ a: $ })", "({ a: $, b: undefined })", "hide({ a: $ }, 'b', $)", "hide({ a: $, c: 1 }, 'b', $)", "({ a: $, ['__proto__']: $ })"],
  ["({ a: $ })", "({ __proto__: null, a: $ })", "Object.assign(new Point(), { a: $ })", "loop({ a: $ })", "Object.setPrototypeOf({ a: $ }, Array.prototype)"],
  ["({ [Symbol.for('a')]: $ })", "({ [Symbol.for('b')]: $ })", "hide({}, Symbol.for('a'), $)", "({})", "({ [Symbol.toStringTag]: 'T' })", "hide({}, Symbol.toStringTag, 'T')"],
  ["new Set([$, $])", "new Set([$, $].reverse())", "new Set([[$], [$], [1]])", "new Set([[1], [1], [$]])", "Object.assign(new Set([$, $]), { a: 1 })", "Object.create(Set.prototype)"],
  ["new Map([[$, $], [1, $]])", "new Map([[$, $], [1, $]].reverse())", "new Table([[$, $], [1, $]])", "new Map([[{}, $], [{}, $]])", "new Map([[$, undefined]])", "Object.create(Map.prototype)"],
  ["new Error('a')", "new Error('b')", "new TypeError('a')", "new Failure('a')", "hide(new Error('a'), 'name', 'N')", "Object.assign(new Error(), { message: 'a' })", "Object.create(Error.prototype)"],
  ["new Error('a', { cause: $ })", "Object.assign(new Error('a'), { cause: $ })", "new AggregateError([$], 'a')", "hide(new Error('a'), 'errors', $)", "new Error('a')"],
  ["/a/g", "/a/", "/b/g", "Object.assign(/a/g, { lastIndex: 1 })", "Object.assign(/a/g, { a: $ })", "Object.create(RegExp.prototype)"],
  ["new Date(1)", "new Date(2)", "Object.assign(new Date(1), { a: $ })", "Object.create(Date.prototype)", "Object.setPrototypeOf(new Date(1), Object.prototype)"],
  ["Object(1)", "Object(2)", "Object(1n)", "Object(2n)", "Object('ab')", "Object.assign(Object('ab'), { a: $ })", "Object(true)", "Object(Symbol.for('a'))", "Object(Symbol.for('b'))"],
  ["Uint8Array.of(1, 2)", "Uint8Array.of(0, 1, 2).subarray(1)", "Int8Array.of(1, 2)", "Buffer.from([1, 2])", "Object.assign(Uint8Array.of(1, 2), { a: $ })", "Float64Array.of(NaN)", "BigInt64Array.of(1n)"],
  ["Uint8Array.of(1).buffer", "Uint8Array.of(2).buffer", "new SharedArrayBuffer(1)", "new DataView(Uint8Array.of(1).buffer)", "new DataView(Uint8Array.of(2, 1).buffer, 1)", "new DataView(Uint8Array.of(2).buffer)"],
  ["new URL('https://a.test')", "new URL('https://a.test/')", "new URL('https://b.test')", "new WeakMap()", "new WeakSet()", "new DOMException('a', 'A')", "new DOMException('a', 'B')"],
];
/** Where `compare` departs from Node on purpose, or cannot tell. */
const OF_ONE_REALM = [
  ["0", "-0", "Object(-0)", "Object(0)", "Float64Array.of(-0)", "Float64Array.of(0)", "new Date(NaN)"],
  ["Point", "List", "() => 1", "Symbol('a')", "({ [Symbol('a')]: $ })", "new (class Point {})()", "new Point()", "Object.create({})"],
  ["new URLSearchParams('a')", "new URLSearchParams('b')", "Promise.prototype", "[1].values()", "[2].values()"],
];

/** Two expressions that differ in few places, if at all.
 * @type {(families: string[][], depth: number) => string[]} */
function pair(families, depth) {
  const family = depth === 0 ? families[0] : pick(families);
  const first = pick(family);
  const parts = times(depth === 0 ? 0 : 3, () => pair(families, below(depth)));
  return [first, random() < 0.1 + 0.1 * depth ? pick(family) : first].map((shape, side) => {
    let next = 0;
    return shape.replaceAll("$", () => parts[next++][side]);
  });
}

const BUFFER = "class Buffer extends Uint8Array {}";
const build = new Function(`${CLASSES}; return (text) => eval(\`(\${text})\`);`)();
/** @param {string} shown */
const rebuild = (shown) => build(shown.replace(/\(class (\w+)( extends \w+)? \{\}\)/g, "$1"));

/** @type {(pairs: string[][]) => import("./agree.js").Result[]} */
function acrossRealms(pairs) {
  const [ours, theirs] = [0, 1].map((side) => selector(pairs.map((texts) => texts[side])));
  const constraints = Object.fromEntries(pairs.flatMap((_, at) => [
    [`R${at}`, { "matches-reference": `at === ${at}` }],
    [`E${at}`, { ensures: `at !== ${at} || equal(result, expected)` }],
  ]));
  const spec = { entry: "run", params: { at: { int: [0, pairs.length - 1] } }, prelude: `${CLASSES}\n${BUFFER}`, reference: theirs, constraints };
  const judged = judge(binary, spec, { "main.cjs": `const run = ${ours};` });
  return pairs.map((texts, at) => {
    const [{ status, reason, actual = "", expected = "" }, copied] = [judged(`R${at}`), judged(`E${at}`)];
    const about = texts.join("  and  ");
    const isEqual = isDeepStrictEqual(build(texts[0]), build(texts[1]));
    if (status === "unknown") return { unknown: `${about}: ${reason}` };
    if (isEqual === (status === "violated")) return { fault: `${about}: ${status}` };
    if (isEqual === (copied.status === "violated")) return { fault: `${about}: their copies are ${copied.status}` };
    const isTrue = (/** @type {string} */ shown, /** @type {number} */ side) => shown.includes("/* circular") || isDeepStrictEqual(rebuild(shown), build(texts[side]));
    return isEqual || (actual !== expected && [actual, expected].every(isTrue)) ? {} : { fault: `${about}: shown as ${actual}  and  ${expected}` };
  });
}

report("pairs across realms", batches(times(Number(count), () => pair(FAMILIES, 1 + below(3))), 25).flatMap(acrossRealms), 0.95);

Object.assign(globalThis, { isDeepStrictEqual });
const calls = times(Number(count), () => `isDeepStrictEqual(${pair([...FAMILIES, ...OF_ONE_REALM, ...OF_ONE_REALM], 1 + below(2))})`);
report("pairs in one realm", agree(binary, calls, {
  setup: `${CLASSES}\n${BUFFER}\nconst { isDeepStrictEqual } = require("./values.mjs").default()`,
  setupOnNode: CLASSES,
  files: { "values.mjs": fs.readFileSync(new URL("../src/tracer/harness/values.js", import.meta.url), "utf8") },
}));
