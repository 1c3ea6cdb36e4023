// A program as a tree, and its text.

/** A use of a variable, or the place that binds it.
 * @typedef {{ variable: number, binds?: boolean }} Name */
/** Text that only the instrumented program has.
 * @typedef {{ probe: string }} Probe */
/** `mutate` gives what the reference has in this node's place.
 * @typedef {{ sort: string, parts: Part[], mutate?: (tree: Tree) => Tree }} Tree */
/** @typedef {string | Name | Probe | Tree} Part */
/** @typedef {{ names: string[], instrumented?: boolean, mutant?: boolean }} Style */

const STATEMENT_SORTS = new Set(
  `block statement declaration guarded reset work step member entry focus upkeep naming
  visit put keep descend relink trail mark unmark marking slip lower stop climb union`.split(/\s+/),
);

/** @type {(part: Part) => part is Tree} */
export const isTree = (part) => typeof part === "object" && "sort" in part;

/** @type {(tree: Tree) => boolean} */
export const isExpression = (tree) => !STATEMENT_SORTS.has(tree.sort);

/** The tree and all below it, parents first.
 * @type {(tree: Tree, found?: Tree[]) => Tree[]} */
export function nodesOf(tree, found = []) {
  found.push(tree);
  for (const part of tree.parts) if (isTree(part)) nodesOf(part, found);
  return found;
}

/** @type {(tree: Tree) => Name[]} */
export const namesIn = (tree) => nodesOf(tree).flatMap(({ parts }) => parts.filter((part) => typeof part === "object" && "variable" in part));

/** A copy of `tree` with `parts` where `old` stands.
 * @type {(tree: Tree, old: Tree, parts: Part[]) => Tree} */
export const replace = (tree, old, parts) => ({
  ...tree,
  parts: tree.parts.flatMap((part) => (part === old ? parts : [isTree(part) ? replace(part, old, parts) : part])),
});

/** @type {(tree: Tree, style: Style, indent?: string) => string} */
export function render(tree, style, indent = "") {
  const { parts } = style.mutant && tree.mutate ? tree.mutate(tree) : tree;
  if (tree.sort === "block") return parts.map((part) => line(part, style, indent)).join("");
  let text = "";
  for (const [at, part] of parts.entries()) {
    if (!isTree(part)) text += leaf(part, style, parts[at + 1]);
    else if (part.sort === "block") text = `${text.trimEnd()}${render(part, style, `${indent}  `)}\n${indent.slice(1)}`;
    else if (!isExpression(part)) text += render(part, style, indent);
    else if (style.instrumented) text += `$see(${render(part, style)})`;
    else text += bracketed(render(part, style, indent), text, parts.slice(at + 1).find((next) => typeof next === "string") ?? "");
  }
  return text.replaceAll(/^ (?=\})/gm, "");
}

/** @type {(part: Exclude<Part, Tree>, style: Style, next?: Part) => string} */
function leaf(part, style, next) {
  if (typeof part === "string") return part;
  if ("variable" in part) {
    const isTarget = style.instrumented && typeof next === "string" && /^\.\w/.test(next);
    return isTarget ? `$target(${style.names[part.variable]})` : style.names[part.variable];
  }
  const following = typeof next === "object" && "variable" in next ? style.names[next.variable] : "0";
  return style.instrumented ? part.probe.replace("§", following) : "";
}

/** @type {(part: Part, style: Style, indent: string) => string} */
function line(part, style, indent) {
  if (!isTree(part)) return leaf(part, style);
  return part.sort === "block" ? render(part, style, indent) : `\n${indent}${render(part, style, indent)}`;
}

/** An expression keeps its meaning without parentheses if it is one operand, or if the text around it sets it apart.
 * @type {(text: string, before: string, after: string) => string} */
function bracketed(text, before, after) {
  const startsBadly = /^(\{|function|async |class)/.test(text);
  const isApart = /(\(|\[|, |[^=!<>]= |return |\$\{)$/.test(before) && /^[),;\]}]/.test(after);
  const isWhole = before === "" && /^;?$/.test(after) && !(startsBadly && after === ";");
  if (isApart || isWhole) return text;
  return startsBadly || (/^[\d.]/.test(text) && after.startsWith(".")) || !isOperand(text) ? `(${text})` : text;
}

/** Whether no operator stands outside the brackets. A bracket within a string or a regex is always paired.
 * @type {(text: string) => boolean} */
function isOperand(text) {
  let depth = 0;
  for (const character of text) {
    if ("([{".includes(character)) depth++;
    else if (")]}".includes(character)) depth--;
    else if (depth === 0 && " -+!~?/".includes(character)) return false;
  }
  return true;
}
