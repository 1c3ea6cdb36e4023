// Makes a reference out of a program, by one change that keeps its meaning on most inputs or on all.

import { isTree, nodesOf, replace } from "./tree.js";

/** @import { Random } from "./random.js" */
/** @import { Tree } from "./tree.js" */

const NUMERIC = ["_ | 0", "_ + 0", "_ * 1", "_ >>> 0", "-(-_)", "Math.trunc(_)", "Math.abs(_)", "_ + 1 - 1", "_ * 2 / 2", "_ || 0", "_ ?? 0", "Math.max(_, 0)"];

/** What may be put around an expression of each sort.
 * @type {Record<string, string[]>} */
const WRAPPERS = {
  int: NUMERIC,
  small: NUMERIC,
  float: NUMERIC,
  bool: ["!!_", "_ === true", "_ ? true : false", "!_"],
  str: ['_ + ""', "String(_)", "_.trim()", "_.slice(0)", "_.toLowerCase()"],
  list: ["[..._]", "_.slice()", "_.filter(() => true)", "_.map((it) => it)", "_.toReversed()"],
  rec: ["{ ..._ }"],
  ...Object.fromEntries(["word", "count", "reading", "capture", "combined", "picked"].map((sort) => [sort, NUMERIC])),
  pattern: ["_"],
  cut: ["[..._]", "_.map((it) => it)", "_.toReversed().toReversed()", "_.slice(0, 2)", "_.slice(-3)", "_.toReversed()"],
};

/** Text of a production, and what may replace it. */
const SWAPS = [
  [" < ", " <= "], [" <= ", " < "], [" > ", " >= "], [" >= ", " > "], [" === ", " == "], [" !== ", " != "], [" + ", " - "], [" || ", " ?? "],
  [" ?? ", " || "], [" && ", " || "], [" >> ", " >>> "], [" % ", " & "], ["floor", "trunc"], ["round", "ceil"], ["min", "max"],
  ["slice(", "substring("], ["substring(", "slice("], [String.raw`\d`, "[0-9]"], [String.raw`\d+`, String.raw`\d+?`], ["indexOf", "lastIndexOf"], ["findIndex", "findLastIndex"], ["Number.isNaN", "isNaN"], ["some", "every"],
];

/** @type {Record<string, string>} */
const COMPLEMENTS = { " < ": " >= ", " <= ": " > ", " > ": " <= ", " >= ": " < " };

/** @type {(node: Tree) => ((tree: Tree) => Tree)[]} */
function mutationsOf({ sort, parts }) {
  /** @type {((tree: Tree) => Tree["parts"])[]} */
  const changes = (WRAPPERS[sort] ?? []).map((wrapper) => (tree) => {
    const [before, after] = wrapper.split("_");
    return [before, { sort, parts: tree.parts }, after];
  });
  for (const [old, other] of SWAPS.filter(([text]) => parts.some((part) => typeof part === "string" && part.includes(text)))) {
    changes.push((tree) => tree.parts.map((part) => (typeof part === "string" ? part.replace(old, other) : part)));
  }
  if (parts.length === 3 && isTree(parts[0]) && isTree(parts[2])) {
    const complement = COMPLEMENTS[String(parts[1])];
    changes.push((tree) => tree.parts.toReversed());
    if (complement) changes.push((tree) => ["!(", tree.parts[0], complement, tree.parts[2], ")"]);
  }
  return changes.map((change) => (tree) => ({ sort, parts: change(tree) }));
}

/** The tree, with one node that knows how the reference differs there.
 * @type {(random: Random, tree: Tree) => Tree} */
export function mutated(random, tree) {
  // A change elsewhere than in the final `return` seldom shows in the result.
  const last = /** @type {Tree} */ (nodesOf(tree).findLast(({ parts }) => parts[0] === "return "));
  const focus = nodesOf(tree).find(({ sort }) => sort === "focus");
  const inner = focus ? nodesOf(focus).filter(({ sort }) => sort in WRAPPERS) : [];
  const node = random.pick(inner.length > 0 ? inner : nodesOf(random.chance(0.6) ? last : tree).filter(({ sort }) => sort in WRAPPERS));
  return replace(tree, node, [{ ...node, mutate: random.pick(mutationsOf(node)) }]);
}
