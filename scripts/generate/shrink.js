// Makes a program smaller while it still shows a fault.

import { LEAVES } from "./grammar.js";
import { codeOf } from "./program.js";
import { isExpression, isTree, namesIn, nodesOf, replace } from "./tree.js";

/** @import { Program } from "./program.js" */
/** @import { Part, Tree } from "./tree.js" */

/** How many smaller programs are tried at once. */
const AT_ONCE = 8;

/** What may stand in a node's place, the boldest first.
 * @type {(node: Tree, parent: Tree) => Part[][]} */
function replacementsOf(node, parent) {
  const below = nodesOf(node).slice(1);
  if (isExpression(node)) {
    const simplest = (LEAVES[node.sort] ?? []).slice(0, node.sort === "bool" ? 2 : 1).filter((text) => !/[#$@]/.test(text));
    return [...simplest.map((text) => [{ sort: node.sort, parts: [text] }]), ...below.filter(({ sort }) => sort === node.sort).map((it) => [it])];
  }
  if (parent.sort !== "block" || node.sort === "entry") return [];
  const effects = below.filter(({ sort }) => sort === "effect").map((it) => [{ sort: "statement", parts: [it, ";"] }]);
  return [[], ...below.filter(({ sort }) => sort === "block").map(({ parts }) => parts.filter(isTree)), ...effects];
}

/** @type {(tree: Tree) => boolean} */
function bindsAllItUses(tree) {
  const names = namesIn(tree);
  const bound = new Set(names.filter(({ binds }) => binds).map(({ variable }) => variable));
  return names.every(({ variable }) => bound.has(variable));
}

/** Each smaller program that differs at the node in position `from` or at a later one, with that position.
 * @param {Program} program
 * @param {number} from
 * @returns {Generator<[Program, number]>} */
function* variantsOf(program, from) {
  const [nodes, length] = [nodesOf(program.tree), codeOf(program).length];
  for (let at = Math.max(from, 1); at < nodes.length; at++) {
    const parent = /** @type {Tree} */ (nodes.find(({ parts }) => parts.includes(nodes[at])));
    for (const parts of replacementsOf(nodes[at], parent)) {
      const variant = { ...program, tree: replace(program.tree, nodes[at], parts) };
      if (bindsAllItUses(variant.tree) && codeOf(variant).length < length) yield [variant, at];
    }
  }
}

/** @typedef {(programs: Program[]) => Promise<number>} Search The position of the first that shows the fault, or -1. */

/** @type {(program: Program, from: number, firstFaulty: Search) => Promise<[Program, number] | undefined>} */
async function step(program, from, firstFaulty) {
  const variants = variantsOf(program, from);
  for (;;) {
    const some = Array.from({ length: AT_ONCE }, () => variants.next().value).filter(Boolean);
    if (some.length === 0) return undefined;
    const at = await firstFaulty(some.map(([variant]) => variant));
    if (at >= 0) return some[at];
  }
}

/** @type {(program: Program, firstFaulty: Search) => Promise<Program>} */
export async function shrink(program, firstFaulty) {
  for (let from = 0; ; ) {
    const found = await step(program, from, firstFaulty);
    if (found) [program, from] = found;
    else if (from === 0) return program;
    else from = 0;
  }
}
