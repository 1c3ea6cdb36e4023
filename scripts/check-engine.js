// Holds the tracer's built-ins against Node's where QuickJS and V8 differ, on generated expressions.
//
//     node scripts/check-engine.js BINARY [COUNT]
//
// COUNT is for each topic. An answer of `unknown` is no disagreement, but each topic has a share that must be decided.

import { agree, below, pick, random, report, times } from "./agree.js";
import { ORDINARY, UNSURE } from "./engine-cases.js";

process.env.TZ = "UTC";
const [binary, count = 200] = process.argv.slice(2);
const quote = JSON.stringify;
/** @type {(pieces: readonly string[], most: number) => string} */
const jumble = (pieces, most) => times(below(most + 1), () => pick(pieces)).join("");
const number = () => pick([random() * 2 - 1, random() * 20 - 10, below(1000), below(30), random() * 1e6, Math.exp(random() * 100 - 50), 1 + random() / 10, below(1e5) / 1000]);
const oddNumber = () => pick(["0", "-0", "1", "-1", "NaN", "Infinity", "-Infinity", "5e-324", "1e308", "0.5", "2", "10", "1e21", "1e-7", "2 ** 53", `Math.PI * ${below(80)} / 2`, `1e${below(600) - 300}`, `1 + ${random()} / 1e9`, `${random()}e10`]);
const anyNumber = () => `(${random() < 0.2 ? oddNumber() : number()})`;

/** Sorts a seeded list, and gives a digest of the comparisons and of the result.
 * @type {(seed: number, length: number, shape: string, order: (a: any, b: any, next: () => number) => any, how: string) => unknown} */
function sorted(seed, length, shape, order, how) {
  const next = () => (seed = (seed * 48271) % 2147483647);
  let digest = 0;
  const note = (/** @type {number} */ item) => (digest = (digest * 31 + item) % 2147483647);
  /** @type {any} */
  let items = [];
  for (let at = 0, key = 0, slope = 1; at < length; at++) {
    if (next() % 70 === 0) [key, slope] = [next() % 400, (next() % 5) - 2];
    key = shape === "runs" ? key + slope : next() % (shape === "few" ? 4 : 1000);
    if (shape !== "gaps" || next() % 5 > 0) items[at] = shape === "gaps" && key % 7 === 0 ? undefined : key * 4096 + at;
  }
  if (how.startsWith("typed")) items = Int32Array.from(items);
  const result = items[how.endsWith("copy") ? "toSorted" : "sort"]((/** @type {number} */ a, /** @type {number} */ b) => (note(a), note(b), order(a >> 12, b >> 12, next)));
  for (let at = 0; at < length; at++) note(at in result ? (result[at] ?? 1) : 2);
  return digest;
}
/** @param {() => unknown} job */
function failure(job) {
  try {
    return job();
  } catch (error) {
    return String(error);
  }
}

const ORDERS = ["a - b", "b - a", "a > b", "a < b ? -1 : 1", "a > b ? 1 : -1", "next() % 3 - 1", "next() % 40 ? a - b : -1", "String(a - b)", "NaN", "-1"];
const DATES = ["M/D/Y", "N D, Y", "D N Y", "W, D N Y H:I:I Z", "W N D Y H:I:I Z (Some Time)", "Y/M/D H:I", "Y-M-D", "Y-M-D H:I:I", "Y-M-DTH:I:I.FZ", "Y-M-DTH:IZ", "M-D-Y H:I A", "D.M.Y", "N Y", "Y-M", "D-N-Y"];
/** @type {Record<string, () => unknown>} */
const FIELDS = {
  Y: () => pick([1900 + below(200), 1900 + below(200), below(100), "0001", "+012345", "-000001", 275760]),
  M: () => String(below(14)).padStart(pick([1, 2, 2]), "0"),
  D: () => String(below(33)).padStart(pick([1, 2, 2]), "0"),
  H: () => String(below(26)).padStart(pick([1, 2, 2]), "0"),
  I: () => pick(["00", "05", "30", "59", "00", "17", "60", "7"]),
  F: () => pick(["0", "5", "123", "0456", "123456789", "000"]),
  N: () => pick(["Jan", "february", "MAR", "Sept", "Dec.", "Maybe", "Foo"]),
  W: () => pick(["Mon", "Tuesday", ""]),
  Z: () => pick(["Z", "GMT", "UTC", "EST", "pdt", "+0530", "-08:00", "GMT+1", "GMT-0700", "CET", ""]),
  A: () => pick(["AM", "pm"]),
};
const dateText = () => (random() < 0.6 ? pick(DATES) : jumble([..."YMDHINZA  --::/.,+T()", "Y-M-D", "H:I"], 8)).replace(/[A-Z]/g, (letter) => String(FIELDS[letter]?.() ?? letter));
const bytes = () => `Uint8Array.of(${jumble(["97,", "239,187,191,", "195,169,", "226,130,172,", "240,159,152,128,", "240,159,", "128,", "237,160,", "224,", "244,144,", "192,", "255,", "152,128,"], 4)})`;
const asciiText = () => quote(jumble([..."aAbBzZ019 _-.", "10", "007", String.fromCharCode(32 + below(95)), String.fromCharCode(9 + below(5))], 4));
const JSON_PIECES = [..."{}[],:\" \n\\-.e0x", '"a"', '{"a":', '{"a":1,', "[1,", "12", "true", "nul", "\\u12", "é", '"a long piece of text"'];
const REGEX_USES = ["R.test(S)", "R.exec(S)", "S.match(R)", "S.replace(R, '$1')", "S.replace(R, () => RegExp.$1)", "S.split(R)", "S.search(R)", "[...S.matchAll(/(b)/g)]", "new Date('1/2/2003')"];
const regexUse = () => pick(REGEX_USES).replace(/\bR\b/, pick(["/(a)(b)?/", "/(\\d+)/g", "/b/", "/(x)|(a)/g"])).replace("S", quote(jumble([..."ab1 "], 6)));
const FUNCTIONS = "sin cos tan asin acos atan sinh cosh tanh exp expm1 log log2 log10 cbrt sqrt round fround".split(" ");

/** Each topic's maker of expressions, and the share that must be decided.
 * @type {Record<string, [() => string, number?]>} */
const TOPICS = {
  sorts: [() => `sorted(${1 + below(1e9)}, ${below(pick([8, 70, 300, 1200]))}, "${pick(["runs", "runs", "few", "many", "gaps"])}", (a, b, next) => ${pick(ORDERS)}, "${pick(["", "", "", "copy", "typed", "typed copy"])}")`],
  numerals: [() => `[${times(5, () => `${anyNumber()}.${pick([`toString(${2 + below(35)})`, `toString(${2 + below(35)})`, `toFixed(${below(25)})`, `toPrecision(${1 + below(25)})`, `toExponential(${below(20)})`])}`)}]`],
  "results of Math": [() => `[${times(8, () => pick([`Math.${pick(FUNCTIONS)}(${anyNumber()})`, `Math.${pick(FUNCTIONS)}(${anyNumber()})`, `${anyNumber()} ** ${anyNumber()}`, `Math.${pick(["pow", "atan2", "hypot"])}(${anyNumber()}, ${anyNumber()})`]))}]`, 0.8],
  dates: [() => `[${times(4, () => pick(["Date.parse($)", "String(new Date($))"]).replace("$", quote(dateText())))}]`, 0.9],
  collations: [() => `[${times(5, () => `${asciiText()}.localeCompare(${asciiText()}${pick(["", "", ", 'en'", ", undefined, { numeric: true }", ", 'en-US', { sensitivity: 'base' }", ", 'en', { sensitivity: 'case', numeric: true }"])})`)}]`],
  "local numerals": [() => `${pick([anyNumber(), anyNumber(), `(-${below(1e9)}n)`])}.toLocaleString(${pick(["", "'en-US'", `'en', { minimumFractionDigits: ${below(6)} }`, `undefined, { maximumFractionDigits: ${below(6)}, useGrouping: false }`, "'en-US', { style: 'currency', currency: 'USD' }", "'en-US', { style: 'currency', currency: 'USD', maximumFractionDigits: 0 }"])})`],
  encodings: [() => pick([
    `failure(() => new TextDecoder("utf-8", { fatal: ${random() < 0.3}, ignoreBOM: ${random() < 0.5} }).decode(${bytes()}))`,
    `((decoder) => [${times(3, () => `decoder.decode(${bytes()}, { stream: ${random() < 0.7} })`)}])(new TextDecoder())`,
    `((target) => [new TextEncoder().encodeInto(${quote(jumble(["a", "é", "€", "😀", "\ud800"], 4))}, target), [...target]])(new Uint8Array(${below(9)}))`,
    `${pick(["atob", "btoa"])}(${quote(jumble([..."YWJj9+/= \né*€"], 6))})`,
  ])],
  "JSON errors": [() => `[${times(4, () => `failure(() => JSON.parse(${quote(jumble(JSON_PIECES, 7))}))`)}]`],
  "last matches": [() => `[/(.)/.test("-"), ${times(3, regexUse)}, RegExp.$1, RegExp.$2, RegExp.lastMatch, RegExp.lastParen, RegExp.leftContext, RegExp["$'"], RegExp.input]`],
};

const options = { setup: `${sorted}\n${failure}` };
for (const [topic, [make, share]] of Object.entries(TOPICS)) report(topic, agree(binary, times(Number(count), make), options), share);
report("ordinary expressions", agree(binary, ORDINARY, options));
report("expressions that may be unknown", agree(binary, UNSURE, options), 0);
