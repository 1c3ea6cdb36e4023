// Generates calls of Node's modules, as the source text of expressions.

import { createRequire } from "node:module";
import { pick } from "./agree.js";

/** @typedef {() => string} Maker */

const require = createRequire(import.meta.url);

/** @type {(...choices: (string | Maker)[]) => string} */
function any(...choices) {
  const choice = pick(choices);
  return typeof choice === "string" ? choice : choice();
}
/** @type {(words: string) => string} */
const word = (words) => pick(words.split(" "));
/** @type {(make: Maker, counts?: number[]) => string[]} */
const some = (make, counts = [0, 1, 2, 3, 4]) => Array.from({ length: pick(counts) }, make);
/** @type {(pieces: string[], counts?: number[]) => string} */
const textOf = (pieces, counts = [0, 1, 2, 3, 5, 8]) => JSON.stringify(some(() => pick(pieces), counts).join(""));
/** Mostly what is asked for, and now and then something else.
 * @type {(make: Maker) => string} */
const mostly = (make) => (pick([...Array(12).keys()]) > 0 ? make() : word("undefined null 1.5 -1 NaN true '2' {} [] 1e10"));
/** The first few of a list of arguments.
 * @type {(least: number, ...makers: Maker[]) => string} */
const args = (least, ...makers) => makers.slice(0, Math.max(least, pick([...makers.keys(), makers.length]))).map(mostly).join(", ");

const text = () => textOf(["a", "b", "ab", " ", "é", "€", "😀", "\n", "'", '"', "`", "\\", "\x00", "\x7f", "0", "1", "a longer piece", "\ud800"]);
const index = () => word("0 0 0 1 1 2 3 4 5 8 -2 20");
const primitive = () => any(text, index, index, () => word("undefined null true false -0 NaN 1.5 1e21 123456 10n '' '1' 'abc' Symbol.iterator"));
const key = () => word("a b c name 'a-b' 1 $ _x aRatherLongNameForAKey ['__proto__'] [Symbol.for('s')]");
const OTHERS = [
  "new Date(0)", "new Date(NaN)", "/a/g", "function f() {}", "() => {}", "async function g() {}", "class A {}", "class B extends Map {}", "new Number(1)",
  "new (class P { x = 1 })()", "new (class L extends Array {})(2)", "new (class M extends Map {})([[1, 2]])", "Object.create(null)", "[1, , , 4]",
  "new Uint8Array(9)", "new Float64Array([1.5, -0])", "Buffer.from('ab')", "new WeakSet()", "{ get a() { return 1; }, set b(_) {} }",
  "((o) => (o.o = [o], o))({})", "Object.assign([1], { a: 2 })", "Object.assign(() => {}, { a: 1 })", "Object.assign(Object.create(null), { a: 1 })",
  "{ toString: () => 'own' }", "{ [Symbol.for('nodejs.util.inspect.custom')]: (depth) => ({ depth }) }",
];

/** @type {(depth?: number) => string} */
function value(depth = 3) {
  if (depth === 0) return primitive();
  const inner = () => value(depth - 1);
  return any(
    primitive, primitive, primitive, () => `(${pick(OTHERS)})`,
    () => `[${some(inner)}]`,
    () => `({${some(() => `${key()}: ${inner()}`)}})`,
    () => any(() => `new Set([${some(inner)}])`, () => `new Map([${some(() => `[${primitive()}, ${inner()}]`)}])`),
    () => `Array.from({ length: ${word("6 7 12 30 101")} }, (_, at) => ${word("at at**3 'x'.repeat(at%9) [at] at%2?at:null")})`,
  );
}

const pathText = () => textOf(["/", "/", "/", "a", "b", "ab", ".", "..", ".js", "//", " "]);
const rooted = () => `"/" + ${pathText()}`;
const pathCall = () =>
  any(
    () => `${word("normalize dirname basename extname parse isAbsolute toNamespacedPath posix.normalize")}(${mostly(pathText)})`,
    () => `${word("normalize dirname extname parse")}(${pathText()})`,
    () => `join(${some(() => mostly(pathText))})`,
    () => `resolve(${[rooted(), ...some(() => mostly(pathText))]})`,
    () => `relative(${any(() => args(2, rooted, rooted), () => `"a/b/c/" + ${pathText()}, "a/b/d/" + ${pathText()}`)})`,
    () => `basename(${args(2, pathText, () => textOf(["a", "b", ".js", ".", "/"], [1, 1, 2]))})`,
    () => `format(${mostly(() => `{${some(() => `${word("root dir base name ext")}: ${pathText()}`)}}`)})`,
  );

const encoding = () => `"${word("utf8 utf8 UTF-8 hex hex base64 base64 base64url latin1 binary ascii utf16le ucs2 utf7")}"`;
const encoded = () => any(text, () => textOf(["61", "f", "0", "A", "YQ", "=", "==", "-", "_", "+", "/", " ", "\n", "z", "é"]));
const bytes = () => `Buffer.from([${some(() => word("0 1 97 97 98 127 128 160 191 195 169 224 226 237 240 159 244 255"), [0, 1, 3, 4, 8, 8, 12])}])`;
const NUMBERS = Object.keys(Buffer.prototype).filter((name) => name.startsWith("read")).map((name) => name.slice(4));

function numberMethod() {
  const name = pick(NUMBERS);
  const place = /^U?[iI]nt.E$/.test(name) ? args(2, index, () => word("1 2 3 4 5 6 7")) : args(0, index);
  const number = name.startsWith("Big") ? word("0n -1n 258n 2n**63n -(2n**64n) 2n**64n") : mostly(() => word("0 1 -1 127 255 256 -129 65535 2**31 2**32 -(2**39) 2**47 2.5"));
  return any(`read${name}(${place})`, `write${name}(${number}, ${place})`);
}

const bufferMethod = () =>
  any(
    numberMethod, numberMethod,
    () => `toString(${args(0, encoding, index, index)})`,
    () => `${word("slice subarray")}(${args(0, index, index)}).fill(7)`,
    () => `${word("indexOf lastIndexOf includes")}(${args(1, () => any("97", "'a'", "'ab'", "''", "'é'", "353", bytes), index, () => word("'utf8' 'latin1' 'hex'"))})`,
    () => `write(${any(() => args(1, encoded, index, index, encoding), () => args(2, encoded, encoding), () => args(3, encoded, index, encoding))})`,
    () => `fill(${any(() => args(1, () => any(encoded, index, bytes), index, index, encoding), () => args(2, encoded, encoding))})`,
    () => `copy(${args(1, () => any("b", bytes), index, index, index)})`,
    () => `compare(${args(1, () => any("b", bytes), index, index, index, index)})`,
    () => any(() => `equals(${mostly(bytes)})`, () => word("swap16() swap32() swap64() toJSON() map((x)=>x+1) filter(Boolean) reverse() inspect() hexSlice()")),
  );
const bufferCall = () =>
  any(
    () => `((b) => [b.${bufferMethod()}, b])(${bytes()})`,
    () => `((b) => [b.${bufferMethod()}, b])(${bytes()})`,
    () => `Buffer.${word("from from byteLength")}(${args(1, encoded, encoding)})`,
    () => `${bytes()}.toString(${encoding()})`,
    () => any(
      () => `Buffer.from(${any(() => value(1), () => `${bytes()}.toJSON()`, () => `new Uint8Array([1, 2, 3, 4]).buffer, ${args(0, () => word("0 1 4 5"), index)}`)})`,
      () => `Buffer.alloc(${[word("0 1 5 5 -1 2.5 '1' NaN"), args(0, () => any(encoded, index, bytes), encoding)]})`,
      () => `Buffer.concat([${some(bytes)}], ${word("undefined undefined 0 3 20 -1 '1'")})`,
      () => `Buffer.${any(() => `compare(${args(2, bytes, bytes)})`, () => `isEncoding(${mostly(encoding)})`, () => `copyBytesFrom(new Uint16Array([1, 258, 3]), ${args(0, index, index)})`)}`,
      () => `require("buffer").${word("isUtf8 isAscii")}(${mostly(bytes)})`,
    ),
  );

const event = () => word("'a' 'a' 'a' 'b' 'error' 'newListener' 'removeListener' E.errorMonitor");
const emitterStep = () =>
  any(
    () => `e.${word("on on once once prependListener prependOnceListener off off")}(${event()}, ${mostly(() => word("f g h"))}) === e`,
    () => `e.${word("on once")}(${event()}, ${word("f g h")}) === e`,
    () => `e.emit(${word("'a' 'a' 'a' 'b' 'b' 'error'")}, ${some(primitive, [0, 1, 2])})`,
    () => any(() => `e.${word("listeners rawListeners listenerCount")}(${event()})`, () => `e.removeAllListeners(${any("", event)}).eventNames()`, () => `e.setMaxListeners(${mostly(index)}).getMaxListeners()`),
  );
const eventsCall = () =>
  any(
    ...Array(3).fill(() => `((E, e = new E(), log = [], f = (...a) => log.push("f", a), g = (...a) => log.push("g", a), h = () => e.off("a", f)) =>
      [${some(emitterStep, [3, 6, 10])}, log, e.eventNames(), e._eventsCount])(require("events"))`),
    () => `(async (E, e = new E(), p = E.once(e, "a")) => [e.emit(${word("'a' 'error'")}, ${primitive()}), await p, e.eventNames()])(require("node:events"))`,
    () => `(async (E, e = new E(), all = E.on(e, "a", { close: ["b"] }), log = []) => {
      ${some(() => `e.emit(${word("'a' 'a' 'b' 'error'")}, ${index()});`).join(" ")} e.emit("b");
      for await (const each of all) log.push(each);
      return [log, e.eventNames()]; })(require("node:events"))`,
  );

const option = () => word("depth:0 depth:null depth:4 breakLength:20 breakLength:Infinity compact:false compact:1 sorted:true maxArrayLength:2 maxStringLength:3");
const TESTS = Object.keys(require("node:util").types).filter((name) => !/Proxy|Namespace/.test(name));
const utilCall = () =>
  any(
    () => `inspect(${value()})`,
    () => `inspect(${value()}, {${some(option)}})`,
    () => `format(${[textOf(["%s", "%s", "%d", "%i", "%f", "%O", "%c", "%%", "%", " ", "x"]), ...some(() => any(primitive, "[1, [2]]", "{ a: { b: 1 } }", "new Map()"))]})`,
    () => `format(${any("'%s'", primitive)}, ${word("1 'a'")} && ${value(0)}, ${value(2)})`,
    () => `types.${pick(TESTS)}(${any(() => pick(OTHERS), "new Error()", "Promise.resolve()", "new Set().keys()", "new ArrayBuffer(1)", primitive)})`,
    () => any(
      () => `isDeepStrictEqual(${pair()})`,
      () => `promisify(${mostly(() => `(a, done) => done(${word("null 0 'no'")}, a, 2)`)})(${primitive()})`,
      () => `promisify(require("util").callbackify(async (a) => { if (${word("true false")}) throw a; return a; }))(${primitive()})`,
      () => `promisify(setTimeout)(1, ${primitive()})`,
    ),
  );

/** Two values that are often the same, or nearly. */
function pair() {
  const first = value(2);
  return `${first}, ${any(first, first.replace(/\b1\b(?![.'])/, "true"), first.replace("null", "undefined"), () => value(1))}`;
}
const message = () => any("", "", "'why'", "new RangeError('mine')");
const thrower = () => any("{}", "{ throw new TypeError('bad'); }", "{ throw Object.assign(new Error('bad'), { code: 1 }); }", "{ throw 'bad'; }");
const wanted = () => any("undefined", "TypeError", "Error", "RangeError", "/bad/", "/good/", "{ message: 'bad' }", "{ message: /b/, code: 1 }", "new TypeError('bad')", "(e) => e.code === 1", "'why'", "1", "{}");
const assertCall = () =>
  any(
    () => `${word("equal notEqual strictEqual notStrictEqual")}(${primitive()}, ${primitive()}, ${message()})`,
    () => `${word("deepEqual notDeepEqual deepStrictEqual notDeepStrictEqual strict.deepEqual")}(${pair()}, ${message()})`,
    () => any(() => `ok(${primitive()}, ${message()})`, () => `fail(${message()})`, () => `ifError(${primitive()})`, () => `${word("match doesNotMatch")}(${mostly(text)}, /a/, ${message()})`),
    () => `${word("throws throws doesNotThrow")}(() => ${thrower()}, ${wanted()}, ${any("", "'why'")})`,
    () => `${word("rejects rejects doesNotReject")}(${mostly(() => `async () => ${thrower()}`)}, ${wanted()})`,
  );

const query = () => textOf(["a", "b", "=", "=", "&", "&", "+", "%20", "%C3%A9", "%ff", "%", "%2", "2", ";", "__proto__"], [0, 2, 5, 9]);
const querystringCall = () =>
  any(
    () => `parse(${mostly(query)}, ${any("", "", "';'", "'&', '=', { maxKeys: 2 }")})`,
    () => `stringify({${some(() => `${key()}: ${any(query, index, () => word("null true NaN 1e21 10n [] [1,'é'] {}"))}`)}}, ${any("", "';', ':'")})`,
    () => `${word("escape unescape")}(${any(query, "'é😀~!*'", index)})`,
  );

/** @type {(specifier: string, make: Maker) => Maker} */
const of = (specifier, make) => () => `require("${word(`${specifier} node:${specifier}`)}").${make()}`;

/** @type {Record<string, Maker>} */
export const CALLS = {
  buffer: bufferCall,
  path: of("path", pathCall),
  events: eventsCall,
  util: of("util", utilCall),
  assert: of("assert", assertCall),
  querystring: of("querystring", querystringCall),
  "timers/promises": of("timers/promises", () => any(() => `setTimeout(1, ${primitive()})`, () => `setImmediate(${primitive()})`, "scheduler.wait(1)", "setImmediate(1, 2)")),
};

/** For each module, a call that lists the members that Node has and that are missing.
 * @param {string} name */
export function membersCall(name) {
  const parts = { buffer: [".Buffer", ".Buffer.prototype"], events: [".prototype"], util: [".types"], assert: [".strict"], path: [".win32"] }[name] ?? [];
  return `[${["", ...parts].map((part) => {
    const owner = part.split(".").slice(1).reduce((outer, inner) => outer[inner], require(name));
    return `${JSON.stringify(Object.keys(owner))}.filter((name) => !(name in require("node:${name}")${part}))`;
  })}]`;
}
