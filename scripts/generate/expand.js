// Draws a tree from the grammar. A production is JavaScript with these marks:
//
//     #sort         Any text of that sort. `#block` is statements, and `#body` those of a loop. `#routine:sort`, `#steps`
//                   and `#task` are the body of a function that returns that sort, of a generator and of an async function.
//     $sort         A variable in scope. `$sort!` may be assigned.
//     @x:sort       A new variable, in scope from the next `{`, `=>` or `;` to the end of its braces. `@x:sort!` may be
//                   assigned. A later `@x` is the same variable, and without a sort no other production uses it.
//     @@x:sort      The same, but in scope for the statements that follow this one.
//     «text»        Text for the instrumented program alone. A `§` in it is the variable that follows.
//     ?context      At the start: only within a loop, a generator or an async function.

/** @import { Random } from "./random.js" */
/** @import { Part, Tree } from "./tree.js" */
/** The productions of each sort.
 * @typedef {Record<string, string[]>} Rules */
/** @typedef {{ variable: number, sort: string, assignable: boolean }} Variable */
/** @typedef {{ variables: Variable[], contexts: string[], returns: string }} Scope */
/** @typedef {{ mark: string, word: string, sort: string, assignable: boolean }} Token */

const MARK = /«([^»]*)»|(@@|[@$#])([a-z]+)(?::([a-z]+))?(!?)/g;

/** A variable of the first sort also serves as the second.
 * @type {Record<string, string>} */
const WIDER = { count: "int", instance: "rec" };

/** @type {Map<string, { context?: string, tokens: Token[] }>} */
const parsed = new Map();

/** @type {(production: string) => { context?: string, tokens: Token[] }} */
function parse(production) {
  let found = parsed.get(production);
  if (found) return found;
  const [, context, text] = /** @type {RegExpExecArray} */ (/^(?:\?([a-z]+) )?(.*)$/s.exec(production));
  /** @type {Token[]} */
  const tokens = [];
  let end = 0;
  const plain = (/** @type {string} */ word) => word && tokens.push({ mark: "", word, sort: "", assignable: false });
  for (const { 0: whole, 1: probe, 2: mark = "«", 3: word = probe, 4: sort = "", 5: bang, index } of text.matchAll(MARK)) {
    plain(text.slice(end, index));
    tokens.push({ mark, word, sort, assignable: bang === "!" });
    end = index + whole.length;
  }
  plain(text.slice(end));
  parsed.set(production, (found = { context, tokens }));
  return found;
}

/** @type {(scope: Scope, sort: string, assignable?: boolean) => Variable[]} */
const variablesOf = (scope, sort, assignable = false) =>
  scope.variables.filter((it) => (assignable ? it.assignable && it.sort === sort : it.sort === sort || WIDER[it.sort] === sort));

/** @type {(production: string, scope: Scope) => boolean} */
function applies(production, scope) {
  const { context, tokens } = parse(production);
  if (context && !scope.contexts.includes(context)) return false;
  return tokens.every(({ mark, word, assignable }) => mark !== "$" || variablesOf(scope, word, assignable).length > 0);
}

/** The variables that one production binds, and which of them are in scope so far. */
class Bindings {
  /** @type {Map<string, Variable>} */
  byLabel = new Map();
  /** @type {Variable[]} */
  pending = [];
  /** @type {{ bound: Variable, depth: number }[]} */
  active = [];
  /** @type {Variable[]} */
  following = [];
  depth = 0;

  /** @type {(text: string) => void} */
  pass(text) {
    if (this.byLabel.size === 0) return;
    for (const [sign] of text.matchAll(/[{};]|=>/g)) {
      this.depth += Number(sign === "{") - Number(sign === "}");
      if (sign === "}") this.active = this.active.filter(({ depth }) => depth <= this.depth);
      else this.active.push(...this.pending.splice(0).map((bound) => ({ bound, depth: this.depth })));
    }
  }

  /** @type {(outer: Scope) => Scope} */
  within(outer) {
    return this.active.length === 0 ? outer : { ...outer, variables: [...outer.variables, ...this.active.map(({ bound }) => bound)] };
  }
}

export class Expander {
  variables = 0;

  /** `features` are the groups of productions in use, each as often as it should be picked. `leaves` end the descent.
   * @param {Random} random
   * @param {Rules[]} features
   * @param {Rules} leaves
   * @param {string} statement The sort that blocks are made of. */
  constructor(random, features, leaves, statement) {
    this.random = random;
    this.features = features;
    this.leaves = leaves;
    this.statement = statement;
  }

  /** @type {(sort: string, assignable?: boolean) => Variable} */
  fresh(sort, assignable = false) {
    return { variable: this.variables++, sort, assignable };
  }

  /** A statement adds what it declares to `scope`.
   * @type {(sort: string, scope: Scope, depth: number) => Tree} */
  expand(sort, scope, depth) {
    const variables = variablesOf(scope, sort);
    if (variables.length > 0 && this.random.chance(depth > 0 ? 0.3 : 0.75)) {
      return { sort, parts: [{ variable: this.random.pick(variables).variable }] };
    }
    return this.fill(sort, this.choose(sort, scope, depth), scope, depth);
  }

  /** @type {(sort: string, scope: Scope, depth: number) => string} */
  choose(sort, scope, depth) {
    const groups = depth > 0 || !this.leaves[sort] ? this.features.filter((rules) => rules[sort]) : [];
    for (let attempt = 0; attempt < 200; attempt++) {
      const rules = groups.length > 0 && (attempt < 10 || !this.leaves[sort]) ? this.random.pick(groups) : this.leaves;
      if (!rules[sort]) break;
      const production = this.random.pick(rules[sort]);
      if (applies(production, scope)) return production;
    }
    throw new Error(`the grammar has no production for #${sort}`);
  }

  /** @type {(sort: string, production: string, scope: Scope, depth: number) => Tree} */
  fill(sort, production, scope, depth) {
    const bindings = new Bindings();
    const { tokens } = parse(production);
    // A production that only names another sort costs no depth.
    const isAlias = tokens.length === 1 && tokens[0].mark === "#";
    const parts = tokens.map((token) => {
      if (token.mark === "«") return { probe: token.word };
      if (token.mark === "$") return { variable: this.random.pick(variablesOf(scope, token.word, token.assignable)).variable };
      if (token.mark === "#") return this.hole(token, bindings.within(scope), isAlias ? depth : depth - this.random.pick([1, 1, 2]));
      if (token.mark !== "") return this.bind(token, bindings);
      bindings.pass(token.word);
      return token.word;
    });
    if (bindings.following.length > 0) scope.variables = [...scope.variables, ...bindings.following];
    return { sort, parts };
  }

  /** @type {(token: Token, bindings: Bindings) => Part} */
  bind({ mark, word, sort, assignable }, bindings) {
    const known = bindings.byLabel.get(word);
    if (known) return { variable: known.variable };
    const bound = this.fresh(sort, assignable);
    bindings.byLabel.set(word, bound);
    (mark === "@@" ? bindings.following : bindings.pending).push(bound);
    return { variable: bound.variable, binds: true };
  }

  /** @type {(token: Token, scope: Scope, depth: number) => Tree} */
  hole({ word, sort }, scope, depth) {
    switch (word) {
      case "block":
        return this.block({ ...scope }, depth, 1);
      case "body":
        return this.block({ ...scope, contexts: [...scope.contexts, "loop"] }, depth, 1);
      case "routine":
        return this.routine(scope, depth, [], sort || "int");
      case "steps":
        return this.routine(scope, depth, ["generator"], "int");
      case "task":
        return this.routine(scope, depth, ["async"], "int");
      case "result":
        return this.expand(scope.returns, scope, depth);
      default:
        return this.expand(word, scope, depth);
    }
  }

  /** @type {(scope: Scope, depth: number, least: number) => Tree} */
  block(scope, depth, least) {
    const statements = Array.from({ length: least + Number(this.random.chance(0.3)) }, () => this.expand(this.statement, scope, depth));
    return { sort: "block", parts: [{ probe: "$tick();" }, ...statements] };
  }

  /** @type {(outer: Scope, depth: number, contexts: string[], returns: string) => Tree} */
  routine(outer, depth, contexts, returns) {
    const scope = { variables: outer.variables.filter(({ sort }) => sort !== "label"), contexts, returns };
    const block = this.block(scope, depth, Number(this.random.chance(0.7)));
    block.parts.push(this.fill("statement", contexts.includes("generator") ? "yield #int;" : "return #result;", scope, depth + 1));
    return block;
  }
}
