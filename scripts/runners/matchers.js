// Assertions that cross each matcher with values on both sides of its edge cases.

const VALUES = [
  "0", "-0", "1", "1.004", "NaN", "Infinity", "1n", "''", "'ab'", "'1'", "true", "null", "undefined", "[]", "[1]", "[1, [2]]", "[, 1]",
  "[undefined, 1]", "[1, undefined]", "['ab']", "[{ a: 1 }]", "[{ a: 1, b: 2 }]", "{}", "{ a: 1 }", "{ a: 1, b: undefined }", "{ a: 1, b: 2 }",
  "{ a: { b: [1] } }", "{ a: {} }", "{ a: undefined }", "{ 0: 1, length: 1 }", "Object.assign([1], { a: 1 })", "Object.assign(Object.create(null), { a: 1 })",
  "new Point()", "new Bag()", "new Date(0)", "new Date(NaN)", "/a/", "/a/g", "new Set([1])", "new Set([{ a: 1 }, 2])", "new Map([['a', 1]])",
  "new Map([['a', { a: 1 }]])", "new Uint8Array([1])", "new Error('ab')", "new RangeError('ab')", "new Number(1)", "{ [key]: 1 }", "cycle()", "Point",
];
const WILDCARDS = [
  "expect.anything()", "expect.any(Number)", "expect.any(Object)", "expect.any(Point)", "expect.arrayContaining([1])", "expect.objectContaining({ a: 1 })",
  "expect.stringContaining('b')", "expect.stringMatching(/^a/)", "expect.closeTo(1)", "expect.not.arrayContaining([1])", "{ a: expect.any(Number) }",
  "{ a: 1, b: expect.anything() }", "[expect.anything()]",
];
const ARGUMENTS = {
  toEqual: [...VALUES, ...WILDCARDS], toStrictEqual: VALUES, toMatchObject: VALUES.filter((it) => /^[{[]/.test(it)),
  toBe: ["0", "NaN", "'ab'", "{}"], toContain: ["1", "'a'", "'ab'", "{ a: 1 }", "undefined"], toContainEqual: ["1", "{ a: 1 }", "[2]"],
  toHaveLength: ["0", "1", "2"], toBeCloseTo: ["1", "1, 3", "Infinity"], toBeGreaterThan: ["0", "1n"], toBeLessThanOrEqual: ["1"],
  toMatch: ["'a'", "/^b/"], toBeInstanceOf: ["Error", "Array", "Point"],
  toHaveProperty: ["'a'", "'a', 1", "'b'", "'a.b', [1]", "'a.b[0]', 1", "['a', 'b', 0]", "'length'", "'a', undefined"],
  toBeDefined: [""], toBeUndefined: [""], toBeNull: [""], toBeNaN: [""], toBeTruthy: [""], toBeFalsy: [""],
};
const THROWN = ["new Error('ab')", "new RangeError('ab')", "new Error('')", "new Error('ab', { cause: new Error('c') })", "'ab'", "{ message: 'ab' }", "1"];
const WANTED = ["", "'a'", "'x'", "''", "/^ab$/", "Error", "RangeError", "new Error('ab')", "new Error('a')", "new Error('ab', { cause: new Error('d') })", "expect.objectContaining({ message: 'ab' })"];

export const HELPERS = `class Point { a = 1; }
class Bag { a = 1; *[Symbol.iterator]() { yield 1; } }
const key = Symbol("key");
const cycle = () => { const self = { a: 1 }; return Object.assign(self, { self }); };`;

/** @returns {string[]} */
export function assertions() {
  const onValues = Object.entries(ARGUMENTS).flatMap(([name, all]) => all.flatMap((args) => VALUES.map((value) => [`expect(${value})`, `${name}(${args})`])));
  const onErrors = THROWN.flatMap((thrown) => WANTED.flatMap((wanted) =>
    [`expect(() => { throw ${thrown}; })`, `expect(Promise.reject(${thrown})).rejects`].map((subject) => [subject, `toThrow(${wanted})`])));
  // Under `not`, only the matchers that refuse some values say anything new.
  const isPicky = (/** @type {string[]} */ [, matcher]) => !/^to(Be|Equal|StrictEqual)\(/.test(matcher);
  const all = [...onValues, ...onErrors];
  return [...all.map((pair) => pair.join(".")), ...all.filter(isPicky).map((pair) => pair.join(".not."))];
}
