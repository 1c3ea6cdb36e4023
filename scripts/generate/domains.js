// The domains of parameters and results: as a spec writes them, and as sets of values.

import { show } from "./values.js";

/** @import { Random } from "./random.js" */
/** `values` lists a domain that is small enough to be exhausted.
 * @typedef {{ text: string, prelude?: string, values?: unknown[], draw: (random: Random) => unknown, has: (value: any) => boolean }} Domain */

export const MOST_INPUTS = 48;

const INTS = [0, 0, 1, 1, 2, 3, -1, -2, 4, 5, 6, 10, 15, 16, 17, 31, 32, 255, 256, 2 ** 31 - 1, 2 ** 31, -(2 ** 31), 2 ** 32, 2 ** 53 - 1];
const FRACTIONS = [0.5, -0.5, 0.1, 1.5, -1.5, 2.5, 1e21, 1e308, -1e308, 5e-324];
const SPECIALS = [NaN, Infinity, -Infinity, -0];
const STRINGS = ["", "a", "b", "ab", "aa", "ba", "abc", "a,b", ",", " a ", " ", "1", "10", "-0", "1e3", "A", "ß", "İ", "😀", "a\n", "%", "aaab"];

/** @type {(text: string, values: unknown[]) => Domain} */
const finite = (text, values) => ({ text, values, draw: (random) => random.pick(values), has: (value) => values.some((it) => it === value || Object.is(it, value)) });

/** @type {(text: string, samples: unknown[], has: Domain["has"]) => Domain} */
const open = (text, samples, has) => ({ text, draw: (random) => random.pick(samples), has });

/** @type {(low: number, high: number) => Domain} */
const range = (low, high) => finite(`{ int: [${low}, ${high}] }`, Array.from({ length: high - low + 1 }, (_, at) => low + at));

/** @type {(values: unknown[]) => Domain} */
function oneOf(values) {
  const written = (/** @type {unknown} */ value) => (show(value) === JSON.stringify(value) ? show(value) : `!js '${show(value)}'`);
  return finite(`{ one-of: [${values.map(written).join(", ")}] }`, values);
}

/** Each way to take one value from each list, unless a list is missing or there are too many.
 * @type {(lists: (unknown[] | undefined)[]) => unknown[][] | undefined} */
export function product(lists) {
  /** @type {unknown[][]} */
  let rows = [[]];
  for (const list of lists) {
    if (!list || rows.length * list.length > MOST_INPUTS) return undefined;
    rows = rows.flatMap((row) => list.map((value) => [...row, value]));
  }
  return rows;
}

/** @type {(item: Domain, least?: number, most?: number) => Domain} */
export function arrayOf(item, least = 0, most = Infinity) {
  const lengths = Array.from({ length: Math.min(most, least + 5) - least + 1 }, (_, at) => least + at);
  const byLength = most === Infinity ? [undefined] : lengths.map((length) => product(Array.from({ length }, () => item.values)));
  return {
    text: `{ array: ${item.text}${least === 0 && most === Infinity ? "" : `, length: [${least}, ${most === Infinity ? null : most}]`} }`,
    values: byLength.every((rows) => rows !== undefined) ? byLength.flat() : undefined,
    draw: (random) => Array.from({ length: random.pick(lengths) }, () => item.draw(random)),
    has: (value) => Array.isArray(value) && value.length >= least && value.length <= most && Array.from(value).every((it) => item.has(it)),
  };
}

/** @type {(fields: Record<string, Domain>) => Domain} */
function record(fields) {
  const entries = Object.entries(fields);
  const build = (/** @type {unknown[]} */ row) => Object.fromEntries(entries.map(([key], at) => [key, row[at]]));
  return {
    text: `{ object: { ${entries.map(([key, domain]) => `${key}: ${domain.text}`).join(", ")} } }`,
    values: product(entries.map(([, domain]) => domain.values))?.map(build),
    draw: (random) => build(entries.map(([, domain]) => domain.draw(random))),
    has: (value) => typeof value === "object" && value !== null && entries.every(([key, domain]) => domain.has(value[key])),
  };
}

export const INT = open("int", INTS, Number.isInteger);
export const NATURAL = open("{ int: [0, null] }", INTS.filter((it) => it >= 0), (value) => Number.isInteger(value) && value >= 0);
export const DIGIT = range(0, 9);
export const STRING = open("string", STRINGS, (value) => typeof value === "string");
const NUMBER = open("number", [...INTS, ...FRACTIONS], Number.isFinite);
const FLOAT = open("float", [...INTS.slice(0, 8), ...FRACTIONS, ...SPECIALS, ...SPECIALS], (value) => typeof value === "number");
const BOOLEAN = finite("boolean", [false, true]);
const ANY = open("any", [undefined, null, true, 0, 1, NaN, "", "a", "1", [], [1], [2, 1], {}, { a: 1 }], () => true);
const RECORD = record({ a: INT, b: INT, items: arrayOf(INT) });
const TINY_RECORD = record({ a: range(0, 1), b: range(2, 2), items: arrayOf(range(1, 1), 0, 1) });

/** @type {(random: Random, pool: unknown[]) => Domain} */
const few = (random, pool) => oneOf([...new Set(Array.from({ length: random.between(2, 4) }, () => random.pick(pool)))]);

/** For each sort that a parameter may have: its small domains, and its open ones.
 * @type {Record<string, (random: Random) => [Domain[], Domain[]]>} */
const BY_SORT = {
  int: (random) => [[range(0, 3), range(-2, 2), range(0, 1), range(1, 6), few(random, INTS)], [INT, INT, NATURAL, DIGIT]],
  float: (random) => [[few(random, [...FRACTIONS, ...SPECIALS, ...SPECIALS, 1])], [FLOAT, FLOAT, NUMBER]],
  bool: () => [[BOOLEAN], [BOOLEAN]],
  str: (random) => [[few(random, STRINGS), finite(`{ string: "[ab]{0,2}" }`, ["", "a", "b", "aa", "ab", "ba", "bb"])], [STRING]],
  any: (random) => [[few(random, [undefined, null, true, 0, 1, "", "1", NaN])], [ANY]],
  list: () => [[arrayOf(range(0, 1), 0, 2), arrayOf(range(1, 2), 2, 3), arrayOf(range(-1, 1), 1, 2)], [arrayOf(INT), arrayOf(DIGIT, 1), arrayOf(FLOAT)]],
  grid: () => [[arrayOf(arrayOf(range(1, 1), 0, 2), 1, 2)], [arrayOf(arrayOf(INT))]],
  rec: () => [[TINY_RECORD], [RECORD]],
  recs: () => [[arrayOf(TINY_RECORD, 0, 2)], [arrayOf(RECORD)]],
};

/** @type {(random: Random, sort: string, isSmall: boolean) => Domain} */
export const parameterDomain = (random, sort, isSmall) => random.pick(BY_SORT[sort](random)[isSmall ? 0 : 1]);

/** What `result-type` may ask of a result of each sort.
 * @type {Record<string, Domain[]>} */
export const RESULT_DOMAINS = {
  int: [INT, INT, NATURAL, NUMBER, FLOAT, DIGIT],
  float: [NUMBER, FLOAT, INT],
  bool: [BOOLEAN],
  str: [STRING],
  list: [arrayOf(INT), arrayOf(FLOAT), arrayOf(INT, 1), arrayOf(NATURAL)],
  rec: [RECORD],
};
