// Sample calls for the entries of the table of built-ins.

import { execFileSync } from "node:child_process";

/** A value as source text, and the domain that a spec gives it.
 * @typedef {{ source: string, domain: unknown }} Sample */
/** An expression over `subject`, `item`, `items` and the callbacks.
 * @typedef {{ entry: string, subject: Sample, expression: string }} Call */

const ITEM = { object: { sku: "int" } };
const LIST = { source: "[{ sku: 3 }, { sku: 1 }, { sku: 2 }]", domain: { array: ITEM } };
const RECORD = { source: "{ a: { sku: 3 }, b: { sku: 1 } }", domain: { object: { a: ITEM, b: ITEM } } };
const TEXT = { source: '" 12 aB,c "', domain: "string" };
const NUMBER = { source: "12", domain: "int" };

/** The parameters that follow `subject`. */
export const EXTRAS = { item: { source: "{ sku: 7 }", domain: ITEM }, items: LIST };

/** They are made at the top level, so that passing one allocates nothing. */
export const CALLBACKS = `const same = (x) => x, second = (x, y) => y, yes = () => true, no = () => false;
const settle = (resolve) => resolve(1), listed = (x) => [x], skuOf = (x) => x.sku, bySku = (x, y) => x.sku - y.sku;`;

/** A value that no domain describes. Its source may use `items`, and so hold the caller's objects.
 * @type {(source: string) => Sample} */
const opaque = (source) => ({ source, domain: "any" });

const TYPED = opaque("Uint8Array.of(3, 1, 2)");

/** The receiver of each owner's methods.
 * @type {Record<string, Sample>} */
export const RECEIVERS = {
  Array: LIST,
  Date: opaque("new Date(1e12)"),
  Function: opaque("(x) => x"),
  Iterator: opaque("items.values()"),
  Map: opaque("new Map([[1, items[0]], [2, items[1]]])"),
  Number: NUMBER,
  Object: RECORD,
  Promise: opaque("Promise.resolve(items[0])"),
  RegExp: opaque("/a/g"),
  Set: opaque("new Set([items[0], items[1], 2])"),
  String: TEXT,
  TextDecoder: opaque("new TextDecoder()"),
  TextEncoder: opaque("new TextEncoder()"),
  TypedArray: TYPED,
  URL: opaque('new URL("file:///a")'),
  URLSearchParams: opaque('new URLSearchParams("b=1&a=1&a=02")'),
};

/** Arguments that bring out what an entry does. The first pattern that matches decides.
 * @type {[RegExp, string[], Sample?][]} */
const ARGUMENTS = [
  [/#(find|findLast|findIndex|findLastIndex|some|every|filter)$/, ["yes"]],
  [/#(map|forEach|then|catch|finally)$/, ["same"]],
  [/#flatMap$/, ["listed"]],
  [/#reduce/, ["second", "same, item"]],
  [/^Array#(sort|toSorted)$/, ["bySku"]],
  [/^Array#(push|unshift|fill|includes|indexOf|lastIndexOf)$/, ["item"]],
  [/^Array#(splice|toSpliced)$/, ["0, 1", "0, 1, item"]],
  [/^Array#concat$/, ["", "item", "items"]],
  [/^Array#with$/, ["0, item"]],
  [/#(with|copyWithin)$/, ["0, 1"]],
  [/Array#(slice|subarray)$/, ["", "1"]],
  [/^TypedArray#set$|^TextDecoder#decode$/, ["bytes"]],
  [/^Function#(call|bind)$/, ["null, item"]],
  [/^Function#apply$/, ["null, items"]],
  [/^Map#set$/, ["1, item", "item, 1"]],
  [/^Set#add$/, ["item"]],
  [/^Set#(union|inter|diff|symm|is)/, ["new Set(items)", "new Set([item])"]],
  [/^URLSearchParams#(get|has|set|append|delete)$/, ['"a"', '"a", "02"']],
  // An untyped subject is taken for an array, whose `sort` throws if it is given a number.
  [/^URLSearchParams#sort$/, [""]],
  [/^String#replace/, ['"a", "xy"', '"a", same']],
  [/^String#(split|match|matchAll|search)$/, ['"a"', "pattern"]],
  [/^String#pad/, ["20"]],
  [/^String#(concat|includes|startsWith|endsWith|localeCompare)$|^RegExp#|^TextEncoder#/, ['"banana"']],
  [/#(at|get|has|delete|fill|take|drop|repeat|slice|substr|substring)$|^Date#set/, ["2"]],
  [/#/, ["", "1"]],

  [/\.groupBy$/, ["subject, skuOf"], LIST],
  [/^Big.*Array\.from$/, ["subject", "subject, same"], opaque("[3n, 1n]")],
  [/^Big.*Array\.of$/, ["subject"], { source: "3n", domain: "bigint" }],
  [/Array\.from$/, ["subject", "subject, same"], LIST],
  [/^(Array(\.of)?|Array\.isArray|Iterator\.from|Set|WeakSet|AggregateError|Promise\..*)$/, ["subject"], LIST],
  [/^(Map|WeakMap)$/, ["[[item, subject]]"], RECORD],
  [/^Object\.fromEntries$/, ['[["a", subject]]'], RECORD],
  [/^Object\.assign$/, ["subject, item", "{}, subject"], RECORD],
  [/\.defineProperty$/, ['subject, "c", { value: item, enumerable: true }'], RECORD],
  [/\.defineProperties$/, ["subject, { c: { value: item, enumerable: true } }"], RECORD],
  [/\.setPrototypeOf$/, ["subject, item"], RECORD],
  [/^Reflect\.apply$/, ["same, null, [subject]"], RECORD],
  [/^Reflect\.construct$/, ["Set, [subject]"], LIST],
  [/^Reflect\.set$/, ['subject, "a", item'], RECORD],
  [/^Reflect\.(get|has|deleteProperty)$|^Object\.hasOwn$/, ['subject, "a"'], RECORD],
  [/^(Object\.|Reflect\.|console\.|structuredClone|JSON\.stringify|Error\.)/, ["subject"], RECORD],
  [/^node:assert\.not/, ["subject, item"], RECORD],
  [/^node:(assert|util)/, ["subject, subject"], RECORD],
  [/Error$/, ['"text"', '"text", { cause: subject }'], RECORD],
  [/^JSON\.parse$/, ["subject"], { ...TEXT, source: `'[{ "sku": 1 }]'` }],
  [/^crypto\.(getRandomValues|randomFillSync)$|^Buffer\.from$/, ["subject"], opaque("new Uint8Array(32)")],
  [/^crypto\.randomInt$/, ["2 ** 40"]],
  [/^node:timers.*setTimeout$/, ["1, subject"], RECORD],
  [/^node:timers/, ["subject"], RECORD],
  [/^Promise$/, ["settle"]],
  [/^(queueMicrotask|set[A-Z].*|requestAnimationFrame)$/, ["no"]],
  [/^BigInt\.as/, ["8, 300n"]],
  [/^URL$/, ['"file:///a"']],
  [/^(Text..coder|Math\.random|process\..*|.*\.now|crypto\.randomUUID|clear.*)$/, [""]],
  [/^Date$/, ["", "subject"]],
  [/^(Math\.|Number\.|BigInt|String\.|crypto\.|Buffer\.alloc|Date\.UTC|.*Array(\.of)?$)/, ["subject", "subject, 20"]],
  [/^/, ["subject"], { ...TEXT, source: '"YWJj"' }],
];

/** What those arguments name, besides the parameters and the callbacks. */
export const CONSTANTS = "const bytes = Uint8Array.of(65, 66), pattern = /a/g;";

/** The only entries from Node's modules that may be called. The others open sockets or start servers. */
const HARMLESS = /^node:(assert|path|util|timers\/promises)(\.|$)|^node:net\.isIP/;

/** The names in the table that are safe to call: `Math.max`, `Array#map`.
 * @type {(binary: string) => string[]} */
export function tableEntries(binary) {
  const names = execFileSync(binary, ["__builtins"], { encoding: "utf8" }).trim().split("\n");
  return names.filter((name) => !name.startsWith("node:") || HARMLESS.test(name));
}

/** The entry's name as code spells it.
 * @type {(entry: string) => string} */
export const spelt = (entry) => entry.replace(/^node:|\/promises/g, "").replace(/^crypto\.(?=random[BIF])/, "nodeCrypto.");

/** Every call that might work. Those that throw are for the caller to drop.
 * @type {(entry: string) => Call[]} */
export function callsOf(entry) {
  const [owner, method] = entry.split("#");
  const [, lists = [], sample = NUMBER] = ARGUMENTS.find(([pattern]) => pattern.test(entry)) ?? [];
  const subject = method ? RECEIVERS[owner] : sample;
  if (!subject) throw new Error(`${entry} has no sample receiver`);
  const callees = method ? [`subject.${method}`] : [spelt(entry), ...(/^[A-Z]\w*$/.test(entry) ? [`new ${entry}`] : [])];
  return callees.flatMap((callee) => lists.map((list) => ({ entry, subject, expression: `${callee}(${list})` })));
}
