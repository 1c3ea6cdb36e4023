// Expressions for `check-engine.js`, one on each line, from the corners where engines tend to differ.

/** @param {TemplateStringsArray} text */
const lines = (text) => text.raw[0].trim().split("\n");
/** @param {string} expression */
const messageOf = (expression) => `failure(() => ${expression})`;

/** The tracer must give Node's answer. */
export const ORDINARY = [...lines`
Object.freeze([1, 2]).sort()
Object.freeze([1, 2]).sort((a, b) => a - b)
Object.freeze([1]).sort()
[3, , undefined, 10, "a", null].sort()
[2n, 1n].sort((a, b) => a - b)
[2, 1].sort(null)
Array.prototype.sort.call({ 0: 2, 2: 1, length: 3 }, (a, b) => a - b)
((list) => [failure(() => list.sort(() => { throw 1; })), list])([3, 2, 1])
[...Float64Array.of(0, NaN, -0, -1).sort()]
[[].sort.name, [].sort.length, Object.keys(Array.prototype), Date.name, Date.length, Math.pow.length]
[10 ** -5, 10 ** 308, 5 ** 23, (-8) ** (1 / 3), (-2) ** 1025, 2 ** -1074, 1 ** Infinity, 0 ** -1, (-0) ** 0.5, (-Infinity) ** 0.5]
Array.from({ length: 40 }, (_, at) => [Math.log10(Number("1e" + (at - 10))), Math.log2(2 ** at), Math.cbrt(at ** 3), Math.log(10 ** at) / Math.LN10])
[Math.hypot(), Math.hypot(3, 4, 12), Math.hypot(NaN, Infinity), Math.hypot(NaN, 1), Math.hypot(-0), Math.exp(1), Math.sin("1"), Math.log(), Math.log1p(0)]
[Math.round(-0.5), Math.round(0.49999999999999994), Math.round(2 ** 52 + 1), Math.max(), Math.sign(-0), Math.clz32(-1), Math.imul(2 ** 31, 3)]
[(0.5).toFixed(0), (1.5).toFixed(0), (2.5).toFixed(0), (-0.5).toFixed(0), (1.005).toFixed(2), (-1e-9).toFixed(2), (25).toPrecision(1), (1.25).toExponential(1)]
[parseInt("123456789012345678901234567890"), parseInt("zzzzzzzzzzzz", 36), parseInt("1".repeat(60), 2), parseFloat("1e"), Number("0b11"), Number("1_0"), Number("\u180e")]
[Number("9007199254740993.1"), Number(2n ** 64n + 2049n), BigInt(1e21), BigInt.asIntN(8, 255n), BigInt.asUintN(64, -1n), -7n / 2n, -7n >> 1n]
(1).toString(37)
[new Date(0).toTimeString(), new Date(-1e14).toString(), new Date(-1e14).toUTCString(), new Date(3e14).toISOString(), new Date(NaN) + "", new Date(0) + 1]
[+new Date(["1/2/2003"]), +new Date(Object("May 5 2001")), +new Date(null), +new Date(new Date(5)), +new Date(99, 12, 32), Date.UTC(2000), new Date(0).getTimezoneOffset()]
[new Date(0).constructor === Date, new (class extends Date {})("2 Jan 2003").getDay(), new Date(0).getYear(), new Date(NaN).toJSON()]
["ß".toUpperCase(), "İ".toLowerCase(), "ΑΣ".toLowerCase(), "ǆ".toUpperCase(), "é".normalize("NFD"), "I".toLocaleLowerCase("en-US"), [1234.5, 1e6].toLocaleString()]
["aXb".replace(/x/i, "$'$0$01$<a>$$"), "ab".split(/(?:)/u), "a1".replace(/(?<n>\d)/, "$<n>$2"), /\p{L}/u.test("é"), /(?<=a)b/d.exec("ab").indices, /[\w-.]/.test("-")]
[String(new RegExp("/\n")), String(new RegExp("")), /(a*)*/.exec("b"), /(?:(a)|b)+/.exec("ab"), /\u212a/i.test("k"), /\u212a/iu.test("k"), /a{,2}/.test("a{,2}")]
[Object.keys({ b: 1, 4294967295: 1, 4294967294: 1, 2147483648: 1, 1: 1 }), Object.keys("a".match(/a/)), Object.getOwnPropertyNames(class {})]
[JSON.stringify({ a: [undefined, "\ud800\u2028"], b: {} }, null, "\t"), JSON.parse("[1]", (...args) => args.length), JSON.parse("-0"), JSON.stringify(new Error("a"))]
[String(Object), {}.constructor + 1, String({}.toString), String(Math.max), String((() => {}).bind())]
[new TypeError("a").message, TypeError("a").message, new (class extends RangeError {})("a").message, new TypeError().constructor === TypeError, Object.getOwnPropertyNames(new Error("a"))]
((error) => (Error.captureStackTrace(error), (error.stack = 1), [Object.keys(error), error.stack, error.message]))(new Error("a"))
[Object.keys(new TextEncoder()), String(new TextDecoder()), new TextDecoder().fatal, new TextDecoder().decode()]
((error) => [error.name, error.code, error.message, error instanceof Error, String(error), Object.keys(error)])(new DOMException("a", "AbortError"))
[structuredClone(Object(1n)) + 1n, structuredClone(Object.assign(new Error("a"), { name: "Map" })).name, structuredClone([1, , 2]), structuredClone(/a/g).flags]
structuredClone(() => {})
structuredClone([].values())
[escape("é€"), encodeURI("é[]"), "a".padStart(4, "xy"), "abc".substr(-2, 1), "abc".lastIndexOf("c", NaN), [1, [2, [3]]].flat(Infinity), Array(3).join()]
[...new Set(Object.assign(Object.create({ a: 1 }), { b: 1 }).b ? [0, -0, NaN, NaN] : [])]
`, ...lines`
undefined.a
null.length
[][0][1]
({}).a["b c"]
({}).a[1 + 1]
({}).a.b()
(({}).a.b = 1)
(({}).a[0] = 1)
({}).a.b++
undeclared
[].reduce((a) => a)
new Date(NaN).toISOString()
1n / 0n
decodeURIComponent("%")
encodeURIComponent("\ud800")
JSON.stringify(1n)
JSON.parse(undefined)
JSON.parse({})
btoa("€")
atob("*")
new URL("a")
`.map(messageOf)];

/** The tracer may also say that it cannot tell. */
export const UNSURE = [...lines`
String((a) => a + 1)
(function (a) { if (a) return 1; }).toString().length
new Error("a").stack
((holder) => (Error.captureStackTrace(holder), holder.stack))({})
["é".localeCompare("f"), "a".localeCompare("B", "sv")]
(1234.5).toLocaleString("de-DE")
new Date(0).toLocaleDateString()
new TextDecoder("latin1").decode(Uint8Array.of(233))
Math.sin(1e22)
Math.log1p(0.3)
Math.asinh(0.3)
Date.parse("1 1 2001 10:00:00.00000000001")
`, ...lines`
(({ a }) => a)()
(({ a }) => a)(null)
((list) => { const [a] = list; return a; })()
((value) => { const { a } = value; return a; })()
((list) => { for (const a of list) return a; })()
((value) => { for (const { a } of [value]) return a; })()
((value) => { const { a: { b } } = value; return b; })({})
[...undefined]
Math.max(...undefined)
({}).a[{}]
({}).a["Symbol.iterator"]
({}).a()
delete undefined.a
Object.keys(null)
Array.from(undefined)
new Map([undefined])
Object.fromEntries([null])
new Array(-1)
"a".repeat(-1)
(1).toFixed(101)
BigInt(1.5)
BigInt("a")
1n + 1
1n % 0n
new RegExp("(")
Symbol() + ""
((a) => JSON.stringify((a.a = a)))({})
(() => { a; let a; })()
(() => { const a = 1; a = 2; })()
(() => { "use strict"; undeclared = 1; })()
Object.freeze([]).push(1)
Object.freeze([2, 1]).sort((a, b) => a - b)
Array.prototype.sort.call(null)
new Int8Array(0).reduce((a) => a)
atob("a")
structuredClone(Symbol())
new TextDecoder().decode("a")
new URLSearchParams().get()
new URLSearchParams([[1]])
`.map(messageOf)];
