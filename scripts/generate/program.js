// Draws a whole program with its spec, in one of four families, and writes both.

import { arrayOf, DIGIT, INT, NATURAL, parameterDomain, RESULT_DOMAINS, STRING } from "./domains.js";
import { Expander } from "./expand.js";
import { CHANCE, CLAIMS, CORE, FEATURES, GROWTH, HOST, LARGE, LEAVES, QUIET, rules, WRITES } from "./grammar.js";
import { mutated } from "./mutate.js";
import { ARGUMENTS } from "./proofs.js";
import { STRUCTURES } from "./structures.js";
import { render } from "./tree.js";

/** @import { Domain } from "./domains.js" */
/** @import { Rules, Scope, Variable } from "./expand.js" */
/** @import { Random } from "./random.js" */
/** @import { Part, Tree } from "./tree.js" */
/** One constraint. `check` is its key in the spec, and the other fields are that key's value, if it is not `true`.
 * @typedef {{ id: string, check: string, claim?: Tree, domain?: Domain, bound?: string, passes?: number }} Constraint */
/** @typedef {Variable & { domain: Domain }} Parameter */
/** @typedef {{ tree: Tree, params: Parameter[], constraints: Constraint[], variables: number, shared: number[], isAsync: boolean }} Draft */
/** @typedef {Draft & { family: string, names: string[], format: keyof typeof FORMATS, comment: string }} Program */

/** The numbers of the two variables that every program has. */
export const [ENTRY, RESULT] = [0, 1];

/** Words that hint at a type or a role, which must not sway a verdict. */
const WORDS = `buffer bytes chunk stream iterator iter cursor cache memo seen visited queue stack heap table lookup count total index size
  length value values data list text str arr obj node next state options callback log logger clock now random rng time date timer copy
  sorted result2 input output left right low high mid key map set acc tmp that x y z i j k n m`.split(/\s+/);
const COMMENTS = ["// Takes a Buffer or a stream.", "/** @pure */", "// Never calls Math.random() or console.log().", "// O(1), memoised"];

/** What comes before and after the code. */
const FORMATS = {
  module: (/** @type {string} */ entry) => ["", `export { ${entry} };`],
  commonjs: (/** @type {string} */ entry) => ["", `module.exports = { ${entry} };`],
  strict: (/** @type {string} */ entry) => ['"use strict";', `module.exports = { ${entry} };`],
};

const PARAMETER_SORTS = ["int", "int", "int", "list", "list", "list", "rec", "rec", "str", "str", "float", "bool", "any", "grid", "recs"];
const LONGEST = 800;

/** @type {(random: Random, names: string[], shares: number[]) => Rules[]} */
function someFeatures(random, names, shares) {
  return Array.from({ length: random.pick(shares) }, () => FEATURES[random.pick(names)]);
}

/** @type {(random: Random, features: Rules[], statement?: string, leaves?: Rules) => Expander} */
function expanderOf(random, features, statement = "statement", leaves = LEAVES) {
  const expander = new Expander(random, features, leaves, statement);
  expander.variables = RESULT + 1;
  return expander;
}

/** @type {(expander: Expander) => Parameter[]} */
function someParameters(expander) {
  const { random } = expander;
  const isSmall = random.chance(0.6);
  return Array.from({ length: random.pick([1, 1, 2, 2, 2]) }, () => {
    const sort = random.pick(PARAMETER_SORTS);
    return { ...expander.fresh(sort, true), domain: parameterDomain(random, sort, isSmall) };
  });
}

/** @type {(declarations: Tree[], params: Parameter[], body: Tree[], isAsync: boolean) => Tree} */
function moduleOf(declarations, params, body, isAsync) {
  /** @type {Part[]} */
  const list = params.flatMap(({ variable }) => [", ", { variable, binds: true }]).slice(1);
  const parts = [isAsync ? "async function " : "function ", { variable: ENTRY, binds: true }, "(", ...list, ") {", { sort: "block", parts: body }, " }"];
  return { sort: "block", parts: [...declarations, { sort: "entry", parts }] };
}

/** @type {(expander: Expander, sort: string, scope: Scope, counts: number[]) => Tree[]} */
const several = (expander, sort, scope, counts) =>
  Array.from({ length: expander.random.pick(counts) }, () => expander.expand(sort, scope, expander.random.between(2, 4)));

/** @type {(random: Random) => Draft} */
function effects(random) {
  const features = someFeatures(random, Object.keys(FEATURES), [0, 1, 1, 1, 2, 2, 3, 5]);
  const extras = [...(random.chance(0.2) ? [LARGE] : []), ...(random.chance(0.05) ? [CHANCE] : [])];
  const expander = expanderOf(random, [CORE, HOST, WRITES, ...features, ...features, ...extras]);
  const returns = random.pick(["int", "int", "list", "list", "rec", "bool"]);
  /** @type {Scope} */
  const outer = { variables: [], contexts: [], returns };
  const declarations = several(expander, "declaration", outer, [0, 0, 1, 1, 2, 3]);
  const resets = several(expander, "reset", outer, [0, 0, 1, 2]).filter(({ parts }) => parts[0] !== ";");
  const [params, isAsync] = [someParameters(expander), features.includes(FEATURES.async) && random.chance(0.7)];
  const scope = { variables: [...outer.variables, ...params], contexts: isAsync ? ["async"] : [], returns };
  const body = [...resets, ...several(expander, "statement", scope, [0, 1, 1, 2]), ...several(expander, "guarded", scope, [0, 1, 1])];
  body.push(expander.fill("statement", "return #result;", scope, 3));
  const constraints = ["no-io", "deterministic", "keeps-input", "stateless", "fresh-result"].map((check) => ({ id: check, check }));
  const shared = outer.variables.map(({ variable }) => variable);
  return { tree: moduleOf(declarations, params, body, isAsync), params, constraints, variables: expander.variables, shared, isAsync };
}

/** @type {(random: Random) => Draft} */
function results(random) {
  if (random.chance(0.4)) return focused(random);
  const names = [...Object.keys(FEATURES).filter((name) => name !== "async"), "floats", "floats", "bits", "bits", "coercion", "strings", "arrays", "loops"];
  const features = [...someFeatures(random, names, [0, 1, 1, 1, 2, 3]), ...(random.chance(0.3) ? [LARGE] : [])];
  const expander = expanderOf(random, [CORE, QUIET, ...features, ...features]);
  const returns = random.pick(["int", "int", "int", "int", "float", "bool", "bool", "str", "list", "rec"]);
  /** @type {Scope} */
  const outer = { variables: [], contexts: [], returns };
  const declarations = several(expander, "declaration", outer, [0, 0, 0, 1]);
  const params = someParameters(expander);
  const scope = { variables: [...outer.variables, ...params], contexts: [], returns };
  const body = [...several(expander, "declaration", scope, [0, 1]), ...several(expander, "statement", scope, [0, 0, 1, 1, 2])];
  body.push(expander.fill("statement", "return #result;", scope, 4));
  return withChecks(expander, moduleOf(declarations, params, body, false), params, returns, false);
}

/** A program around one of the arguments that proofs use.
 * @type {(random: Random) => Draft} */
function focused(random) {
  const name = random.pick(Object.keys(ARGUMENTS));
  const expander = expanderOf(random, [CORE, QUIET, ARGUMENTS[name], ...(random.chance(0.2) ? [LARGE] : [])]);
  const [returns, isAsync, isSmall] = [name === "positions" ? "list" : "int", name === "waiting", random.chance(0.4)];
  const sorts = name === "captures" ? ["str"] : ["int", random.pick(name === "positions" ? ["list"] : ["list", "list", "int"])];
  const params = sorts.map((sort) => ({ ...expander.fresh(sort), domain: parameterDomain(random, sort, isSmall) }));
  const scope = { variables: params, contexts: isAsync ? ["async"] : [], returns };
  const body = [expander.expand("focus", scope, random.between(2, 3)), expander.fill("statement", "return #result;", scope, 1)];
  return withChecks(expander, moduleOf([], params, body, isAsync), params, returns, isAsync);
}

/** @type {(expander: Expander, tree: Tree, params: Parameter[], returns: string, isAsync: boolean) => Draft} */
function withChecks(expander, tree, params, returns, isAsync) {
  const [{ random }, draft] = [expander, { params, shared: [], isAsync }];
  // A throw that the reference calls for breaks no other check, so those go in specs without one.
  if (random.chance(0.5)) {
    return { ...draft, tree: mutated(random, tree), constraints: [{ id: "matches-reference", check: "matches-reference" }], variables: expander.variables };
  }
  const seen = ["outcome", returns].map((sort) => ({ variable: RESULT, sort, assignable: false }));
  const claim = expander.fill("bool", random.pick(CLAIMS[returns]), { variables: [...params, ...seen], contexts: [], returns }, 1);
  const constraints = [{ id: "ensures", check: "ensures", claim }, { id: "result-type", check: "result-type", domain: random.pick(RESULT_DOMAINS[returns]) }];
  return { ...draft, tree, constraints, variables: expander.variables };
}

const GROWTH_LEAVES = { ...LEAVES, ...rules({ work: "#step", size: "$list.length ¦ $str.length ¦ $count" }) };
const GROWTH_LOCALS = ["const @@x:store = [];", "const @@x:set = new Set();", "const @@x:map = new Map();", "const @@x:grid = [];", "let @@x:list! = [];"];

/** @type {(random: Random) => Draft} */
function growth(random) {
  const features = someFeatures(random, ["arrays", "strings", "regexes", "collections", "coercion", "floats"], [0, 0, 1, 1, 2]);
  const expander = expanderOf(random, [CORE, QUIET, GROWTH, ...features], "work", GROWTH_LEAVES);
  /** @type {[string, Domain][]} */
  const kinds = [["list", arrayOf(INT)], ["list", arrayOf(INT)], ["list", arrayOf(INT)], ["list", arrayOf(DIGIT)], ["str", STRING], ["count", NATURAL]];
  const [sort, domain] = random.pick(kinds);
  const params = [{ ...expander.fresh(sort), domain }];
  const scope = { variables: params, contexts: [], returns: "int" };
  const locals = ["let @@x:int! = 0;", ...GROWTH_LOCALS.filter(() => random.chance(0.25))].map((it) => expander.fill("declaration", it, scope, 0));
  const body = [...locals, ...several(expander, "work", scope, [1, 1, 2]), expander.fill("statement", "return $int!;", scope, 0)];
  /** @type {Constraint[]} */
  const constraints = [
    ...["O(1)", "O(log n)", "O(n)", "O(n^2)"].map((bound, at) => ({ id: `time-${at}`, check: "time", bound })),
    ...["O(1)", "O(n)"].map((bound, at) => ({ id: `space-${at}`, check: "space", bound })),
    ...(sort === "list" ? [1, 2] : []).map((passes) => ({ id: `passes-${passes}`, check: "passes", passes })),
  ];
  return { tree: moduleOf([], params, body, false), params, constraints, variables: expander.variables, shared: [], isAsync: false };
}

/** @type {(random: Random) => Draft} */
function structures(random) {
  const [sort, domain, productions] = random.pick(STRUCTURES);
  const expander = expanderOf(random, [productions]);
  const params = [{ ...expander.fresh(sort), domain }];
  const body = [expander.expand("focus", { variables: params, contexts: [], returns: "int" }, 9)];
  /** @type {Constraint[]} */
  const constraints = [
    ...["O(log n)", "O(n)", "O(n log n)", "O(n^2)"].map((bound, at) => ({ id: `time-${at}`, check: "time", bound })),
    ...["O(1)", "O(n)"].map((bound, at) => ({ id: `space-${at}`, check: "space", bound })),
  ];
  return { tree: moduleOf([], params, body, false), params, constraints, variables: expander.variables, shared: [], isAsync: false };
}

export const FAMILIES = { effects, results, growth, structures };

/** @type {(random: Random, count: number) => string[]} */
function someNames(random, count) {
  const names = new Set();
  while (names.size < count) {
    const word = random.pick(WORDS);
    names.add(names.size === RESULT ? "result" : names.has(word) ? `${word}_${names.size}` : word);
  }
  return [...names];
}

/** @type {(random: Random, family: keyof typeof FAMILIES) => Program} */
export function draw(random, family) {
  for (;;) {
    const draft = FAMILIES[family](random);
    const format = random.pick(/** @type {const} */ (["module", "module", "commonjs", "strict"]));
    const program = { ...draft, family, format, names: someNames(random, draft.variables), comment: random.chance(0.1) ? random.pick(COMMENTS) : "" };
    if (codeOf(program).length <= LONGEST) return program;
  }
}

/** The same program with names that say nothing, and no comment.
 * @type {(program: Program) => Program} */
export const renamed = (program) => ({ ...program, comment: "", names: program.names.map((name, at) => (at === RESULT ? name : `v${at}`)) });

/** @type {(program: Program, mutant?: boolean) => string} */
export function codeOf({ tree, names, format, comment }, mutant = false) {
  const [before, after] = FORMATS[format](names[ENTRY]);
  return `${[comment, before, render(tree, { names, mutant }).trim(), after].filter(Boolean).join("\n")}\n`;
}

/** @type {(program: Program) => string} */
export function specOf(program) {
  const { names, params, constraints } = program;
  const valueOf = (/** @type {Constraint} */ { claim, domain, bound, passes }) =>
    claim ? JSON.stringify(render(claim, { names })) : (domain?.text ?? bound ?? passes ?? true);
  const reference = constraints.some(({ check }) => check === "matches-reference") ? codeOf(program, true).trimEnd().split("\n") : [];
  return [
    `entry: "${names[ENTRY]}"`,
    ...params.flatMap(({ domain }) => (domain.prelude ? [`prelude: "${domain.prelude}"`] : [])),
    "params:",
    ...params.map(({ variable, domain }) => `  "${names[variable]}": ${domain.text}`),
    ...(reference.length > 0 ? ["reference: |", ...reference.map((line) => `  ${line}`)] : []),
    "constraints:",
    ...constraints.map((constraint) => `  ${constraint.id}: { ${constraint.check}: ${valueOf(constraint)} }`),
    "",
  ].join("\n");
}
