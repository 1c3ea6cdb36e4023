// Productions for walks that no counter limits: over trees and lists, behind marks and memos, up a forest, and by
// backtracking. Each has the forms that a bound can rest on, and slips that only look like them.

import { arrayOf, INT, NATURAL } from "./domains.js";
import { rules } from "./grammar.js";

/** @import { Domain } from "./domains.js" */
/** @import { Rules } from "./expand.js" */

/** `{{ … }}` is the body of a recursive function, and `{+` opens that of a loop.
 * @type {(sorts: Record<string, string>) => Rules} */
function metered(sorts) {
  const marked = (/** @type {string} */ text) =>
    text.replaceAll("{{", "{ «$enter(); try {»").replaceAll("}}", "«} finally { $leave(); }» }").replaceAll("{+", "{ «$tick();»");
  return rules(Object.fromEntries(Object.entries(sorts).map(([sort, text]) => [sort, marked(text)])));
}

/** @type {(text: string, prelude?: string) => Domain} */
const measuredOnly = (text, prelude) => ({ text, prelude, draw: () => undefined, has: () => true });

const TREES = metered({
  focus: `function @f:walk(@n:node) {{ if (!@n) return 0; #relink #visit #visit #relink return 1; }} @f($tree);
    function @f:walk(@n:node) {{ if (@n === null) return 0; #visit return #sum; }} @f($tree);
    const @s:work = [$tree]; while (@s.length > 0) {+ const @n:node = #take; if (!@n) continue; #relink #put #put #relink }
    const @s:work = [$tree]; for (let @i:cursor = 0; @i < @s.length; #advance) {+ const @n:node = @s[#at]; if (@n) { #put #put } }
    const @s:work = [$tree]; for (const @n:node of @s) {+ if (!@n) continue; #put #put }
    let @l:level = [$tree]; while (@l.length) {+ const @s:work = []; for (const @n:node of @l) {+ if (@n) { #put #put } } #descend }
    let @n:node = $tree; const @s:work = []; while (@n || @s.length) {+ while (@n) {+ #keep @n = #child; } @n = @s.pop(); @n = #child; }
    let @n:node = $tree; while (@n) {+ const @c = #child; #relink @n = @c; }
    let @n:node = $tree; while (@n) {+ #relink @n = #child; }
    let @n:node = $tree; let @b:behind = { val: 0, left: null, right: null }; while (@n) {+ #trail #trail @n = #child; }`,
  child: `$node.left ¦ $node.left ¦ $node.right ¦ $node.right ¦ $node.right ¦ $node.left?.left ¦ $node.left?.right ¦ $node.left ?? $node.right
    $node.val > 1 ? $node.left : $node.right ¦ $node.val > 1 ? $node.left : $node`,
  visit: `$walk($node.left); ¦ $walk($node.right); ¦ $walk(#child); ¦ if ($node.val > 0) $walk(#child); else $walk(#child); ¦ ;
    for (const @c of [#child, #child]) {+ $walk(@c); } ¦ for (let @c = #child; @c; @c = @c.left) {+ } ¦ for (let @i = 0; @i < 2; @i++) {+ $walk(#child); }`,
  sum: "$walk($node.right) ¦ 1 + $walk(#child) ¦ $walk($node.left) + $walk($node.right) ¦ $walk(#child) && $walk(#child)",
  take: "$work.pop() ¦ $work.pop() ¦ $work.shift() ¦ $work.length > 2 ? $work.pop() : $work[0]",
  put: `$work.push($node.left); ¦ $work.push($node.right); ¦ $work.push(#child); ¦ $work.push(#child, #child); ¦ $work.push(...[#child]); ¦ ;
    if ($node.left) $work.push($node.left); ¦ $work.unshift(#child); ¦ $work.reverse(); ¦ $work.fill(#child);`,
  keep: "$work.push($node); ¦ $work.push($node); ¦ $work.push($node, $node);",
  advance: "$cursor++ ¦ $cursor++ ¦ $cursor += 2",
  at: "$cursor ¦ $cursor ¦ $cursor ¦ $cursor >> 1 ¦ 0",
  descend: "$level = $work; ¦ $level = $work; ¦ $level = [...$work]; ¦ $level = $work.concat($work); ¦ if ($work.length) $level = $work;",
  relink: `; ¦ ; ¦ ; ¦ $node.val++; ¦ $node.left = $node.right; ¦ [$node.left, $node.right] = [$node.right, $node.left]; ¦ $node.left = null;
    $node.right = $node; ¦ $node.left = $tree; ¦ if ($node.left) $node.left.left = $node; ¦ if ($node.right) $node.right.left = $node.left;`,
  trail: "$behind.left = $node; ¦ $behind = $node; ¦ $behind.right = $behind; ¦ $node.left = $behind; ¦ $behind = $behind.left ?? $behind; ¦ ;",
});

/** The ways to keep marks, each with its tests for a new key and its writes. */
const TABLES = [
  { table: "new Set()", isnew: "!$marks.has(#same)", mark: "$marks.add(#same);", unmark: "$marks.delete(#same); ¦ $marks.clear();" },
  {
    table: "new Map()",
    isnew: "!$marks.has(#same) ¦ $marks.get(#same) === undefined ¦ !$marks.get(#same)",
    mark: "$marks.set(#same, #sign);",
    unmark: "$marks.delete(#same); ¦ $marks.set(#same, undefined);",
  },
  {
    table: "[] ¦ {} ¦ new Array(#size).fill(0) ¦ new Uint8Array(#size) ¦ new Uint8Array(4) ¦ new Array(#size).fill(-1)",
    isnew: "!$marks[#same] ¦ !$marks[#same] ¦ $marks[#same] === undefined ¦ $marks[#same] === 0 ¦ $marks[#same] === -1 ¦ !($marks[#same] > 0) ¦ $marks[#same] !== 1",
    mark: "$marks[#same] = #sign;",
    unmark: "$marks[#same] = 0; ¦ $marks[#same] = undefined; ¦ $marks[#same]--;",
  },
];

const MARKING = {
  same: "$key ¦ $key ¦ $key ¦ $key ¦ $key ¦ $key ¦ $key ¦ $key ¦ $key + 1 ¦ `${$key}` ¦ [$key]",
  sign: "1 ¦ 1 ¦ 1 ¦ 1 ¦ true ¦ 0 ¦ 256 ¦ -1 ¦ $key ¦ NaN",
  marking: "#mark ¦ #mark ¦ #mark ¦ #mark ¦ #mark ¦ if ($key > 1) #mark",
  slip: "; ¦ ; ¦ ; ¦ ; ¦ ; ¦ ; ¦ #unmark ¦ if ($key % 3 === 0) #unmark",
};

const GRAPHS = {
  focus: `const @m:marks = #table; function @f(@k:key) {{ if (!(#isnew)) return; #marking for (const @v of #row) {+ @f(@v); } #slip }} @f(0);
    const @m:marks = #table; function @f(@k:key) {{ if (!(#isnew)) return; for (const @v of #row) {+ @f(@v); } #marking }} @f(0);
    const @m:marks = #table; function @f(@u) {{ { const @k:key = @u; #marking } for (const @v:key of $graph[@u] ?? []) {+ if (#isnew) @f(@v); #slip } }} @f(0);
    const @m:marks = #table; const @q = [0]; while (@q.length) {+ const @k:key = @q.pop(); if (!(#isnew)) continue; #marking @q.push(...#row); #slip }
    const @m:marks = #table; const @q = [0]; for (const @u of @q) {+ for (const @k:key of $graph[@u] ?? []) {+ if (#isnew) { @q.push(@k); #marking #slip } } }
    const @m:marks = #table; const @q = [0]; for (const @u of @q) {+ for (const @k:key of $graph[@u] ?? []) {+ if (#isnew) { @q.push(@k); if (@k > 3) continue; #marking } } }
    function @f(@k:key, @m:marks) {{ if (!(#isnew)) return; #marking for (const @v of #row) {+ @f(@v, @m); } }} for (let @i = 0; @i < #size; @i++) {+ @f(@i, #table); }
    const @d:counts = $graph.map(() => 1); const @q = [0]; for (const @u of @q) {+ for (const @v:key of $graph[@u] ?? []) {+ if (#zero) { @q.push(@v); #again; } } }`,
  row: "($graph[$key] ?? []) ¦ ($graph[$key] ?? []) ¦ ($graph[$key] ?? []) ¦ $graph.keys()",
  zero: "--$counts[$key] === 0 ¦ $counts[$key]-- === 1 ¦ --$counts[$key] <= 0",
  again: "0 ¦ 0 ¦ $counts[$key]++ ¦ $counts[$key] = 1",
  size: "$graph.length",
};

const MEMOS = {
  focus: `const @m:marks = #table; function @f:walk(@k:key) {{ if (@k < 2 || !(#isnew)) return; #lower #lower #marking #slip }} @f($count);
    const @m:marks = #table; function @f:walk(@k:key) {{ if (@k < 2) return; if (#isnew) { #lower #lower if (@k % 2) return; #marking } }} @f($count);
    const @m:marks = #table; function @f:walk(@k:key) {{ if (@k < 1 || !(#isnew)) return; try { #lower #lower #stop #marking } catch {} }} @f($count);
    const @m:marks = #table; function @f(@k:key, @d) {{ if (@k < 1 || @d < 1 || !(#isnew)) return; @f(@k, @d - 1); @f(@k - 1, @d); #marking }} @f($count, $count);
    const @m:marks = #table; function @f(@d) {{ for (let @k:key = 0; @k < $count; @k++) {+ if (#isnew) { #marking @f(@d + 1); #slip } } }} @f(0);`,
  lower: "$walk($key - 1); ¦ $walk($key - 1); ¦ $walk($key - 2); ¦ for (let @j = 0; @j < $key; @j++) {+ $walk(@j); } ¦ $walk($key >> 1);",
  stop: "; ¦ if ($key > 3) throw 0;",
  size: "$count + 1",
};

const FORESTS = metered({
  focus: `const @p:parents = #roots; function @f:find(@x:key) {{ #climb }} for (let @i:first = 1; @i < $list.length; @i++) {+ const @a:left = @f(#pick); const @b:right = @f(#pick); #union }`,
  roots: "Array.from({ length: $list.length }, (@x, @i) => @i) ¦ $list.map((@x, @i) => @i) ¦ $list.map((@x, @i) => @i) ¦ $list.map((@x, @i) => @i ^ 1)",
  climb: `return $parents[$key] === $key ? $key : ($parents[$key] = $find($parents[$key])); ¦ if ($parents[$key] !== $key) $parents[$key] = $find($parents[$key]); return $parents[$key];
    while ($parents[$key] !== $key) {+ $parents[$key] = $parents[$parents[$key]]; $key = $parents[$key]; } return $key;
    while ($parents[$key] !== $key) {+ $key = $parents[$key]; } return $key; ¦ if ($parents[$key] === $key) return $key; $find($parents[$key]); return $parents[$key];
    while ($parents[$key] !== $key) {+ if ($key < 2) $parents[$key] = $parents[$parents[$key]]; $key = $parents[$key]; } return $key;`,
  pick: "$first ¦ $first - 1 ¦ 0",
  union: `$parents[$left] = $right; ¦ $parents[$right] = $left; ¦ if ($left !== $right) $parents[$left] = $right; ¦ $parents[$left] = $first;
    $parents[$left] = $right; $parents[$right] = $left; ¦ $parents[$first] = $left; ¦ $parents[$left] = $right; $parents[$find(0)] = $left;`,
});

const SERIES = metered({
  focus: `for (let @i:key = 1; @i <= $count; #onward) {+ for (let @j = @i; @j <= $count; @j += #stride) {+ } }
    for (let @i:key = 1; @i <= $count; #onward) {+ for (let @j = #stride; @j <= $count; @j *= 2) {+ } }
    let @r = $count + 1; for (let @d = 2; @d * @d <= @r; @d++) {+ while (@r % @d === 0) {+ @r /= @d; } }
    for (let @x = $count; @x !== 0; @x &= @x - 1) {+ } ¦ for (let @x = $count; @x >= 0; @x &= @x - 1) {+ }
    function @f(@s, @d) {{ if (@d === #levels) return; for (let @i = @s; @i < $count; @i++) {+ @f(@i + 1, @d + 1); } }} @f(0, 0);`,
  onward: "$key++ ¦ $key++ ¦ $key += 2",
  stride: "$key ¦ $key ¦ 2 * $key + 1 ¦ 1 ¦ ($key % 2) + 1",
  levels: "1 ¦ 2 ¦ 3",
});

/** @type {(size: number, split: (rest: number, depth: number) => number, depth?: number) => object | null} */
function treeOf(size, split, depth = 0) {
  if (size === 0) return null;
  const left = split(size - 1, depth);
  return { val: depth % 3, left: treeOf(left, split, depth + 1), right: treeOf(size - 1 - left, split, depth + 1) };
}

/** @type {Record<string, Record<string, (size: number) => unknown>>} */
export const SHAPED_INPUTS = {
  tree: {
    "left-leaning": (size) => treeOf(size, (rest) => rest),
    "right-leaning": (size) => treeOf(size, () => 0),
    zigzag: (size) => treeOf(size, (rest, depth) => (depth % 2) * rest),
    balanced: (size) => treeOf(size, (rest) => rest >> 1),
  },
  graph: {
    ladder: (size) => Array.from({ length: size }, (_, at) => [at + 1, at + 2]),
    ring: (size) => Array.from({ length: size }, (_, at) => [(at + 1) % size, at >> 1]),
  },
};

const TREE = measuredOnly('{ type: "Tree | null" }', "interface Tree { val: number; left: Tree | null; right: Tree | null }");
const GRAPH = measuredOnly("{ array: { array: { int: [0, null] }, length: [0, 2] } }");

/** The sort and the domain of a parameter, with the productions that use it.
 * @type {[string, Domain, Rules][]} */
export const STRUCTURES = [
  ...TABLES.flatMap((table) => /** @type {[string, Domain, Rules][]} */ ([
    ["tree", TREE, TREES],
    ["graph", GRAPH, metered({ ...MARKING, ...table, ...GRAPHS })],
    ["count", NATURAL, metered({ ...MARKING, ...table, ...MEMOS })],
  ])),
  ["list", arrayOf(INT), FORESTS],
  ["count", NATURAL, SERIES],
];
