// Runs an instrumented program on Node, with a host that only takes notes.

import { setImmediate as settle } from "node:timers/promises";
import vm from "node:vm";

import { ENTRY } from "./program.js";
import { namesIn, render } from "./tree.js";
import { clone, isObject, show, watched } from "./values.js";

/** @import { Program } from "./program.js" */
/** @typedef {{ entry: (...args: unknown[]) => unknown, shared: () => unknown[] }} Instance */

/** What one call did. It is cut if it ran out of fuel, and then says what it did until that point. */
export class Call {
  /** The result as text, `throws NAME`, or `pending`. */
  outcome = "pending";
  /** @type {unknown} */
  result;
  /** @type {unknown[]} */
  args = [];
  /** What it gave to the host.
   * @type {string[]} */
  output = [];
  usesChance = false;
  writesInput = false;
  /** It made an idle write to an argument, or wrote to an argument of an earlier call. */
  touchesInput = false;
  /** The value of each expression, if that was asked for.
   * @type {string[] | undefined} */
  trace;
  isCut = false;
  fuel = FUEL;
  /** @type {(() => unknown)[]} */
  timers = [];
}

const FUEL = 3000;
const LONGEST_VALUE = 500;

/** Thrown into a program to stop it. A `catch` only delays that, as each later step throws it again. */
export const CUT = Symbol("cut");

let current = new Call();

// The programs leave promises rejected.
process.on("unhandledRejection", () => {});

function tick() {
  if (--current.fuel > 0) return;
  current.isCut = true;
  throw CUT;
}

/** @type {<T>(value: T) => T} */
function see(value) {
  if ((typeof value === "string" || Array.isArray(value)) && value.length > LONGEST_VALUE) current.fuel = 0;
  tick();
  current.trace?.push(show(value));
  if (isObject(value) && !makers.has(value)) makers.set(value, current);
  return value;
}

/** The call, or the loading, in which each object was first seen.
 * @type {WeakMap<object, Call>} */
const makers = new WeakMap();

/** Traces whether a variable whose property is used holds an object that an earlier call has left, whatever it holds.
 * @type {<T>(value: T) => T} */
function seeTarget(value) {
  const maker = makers.get(Object(value));
  current.trace?.push(String(maker?.trace !== undefined && maker !== current));
  return value;
}

/** @type {(...values: unknown[]) => void} */
function write(...values) {
  if (!current.isCut) current.output.push(show(values));
}

/** The same in every call, so that two calls can be compared.
 * @type {<T>(value: T) => T} */
function chance(value) {
  current.usesChance ||= !current.isCut;
  return value;
}

const NOW = 1_700_000_000_001;
const console = { log: write, warn: write, error: write };

const HOST = {
  console,
  globalThis: { console },
  process: { stdout: { write }, env: new Proxy({}, { get: () => write() }) },
  performance: { now: () => chance(1) },
  crypto: { randomUUID: () => chance("0") },
  Math: Object.create(Math, { random: { value: () => chance(0.5) } }),
  Date: new Proxy(Date, {
    apply: () => chance("today"),
    construct: (target, args) => Reflect.construct(target, args.length > 0 ? args : [chance(NOW)]),
    get: (target, key) => (key === "now" ? () => chance(NOW) : Reflect.get(target, key)),
  }),
  setTimeout: (/** @type {() => unknown} */ callback) => void (write(), current.timers.push(callback)),
  // Node would end the process if the callback threw.
  queueMicrotask: (/** @type {() => unknown} */ callback) => void Promise.resolve().then(() => callback()),
  structuredClone: clone,
  $tick: tick,
  $see: see,
  $target: seeTarget,
};

/** A function that loads the program afresh. It throws a `SyntaxError` if the program is not JavaScript.
 * @type {(program: Program, globals: object, options?: { mutant?: boolean, context?: vm.Context }) => () => Instance} */
export function compile({ tree, names, format, shared }, globals, { mutant, context } = {}) {
  const bound = shared.length > 0 ? new Set(namesIn(tree).map(({ variable }) => variable)) : new Set();
  const code = `${format === "commonjs" ? "" : '"use strict";'}${render(tree, { names, instrumented: true, mutant })}
    return { entry: ${names[ENTRY]}, shared: () => [${shared.filter((it) => bound.has(it)).map((it) => names[it])}] };`;
  const [load, values] = [vm.compileFunction(code, Object.keys(globals), { parsingContext: context }), Object.values(globals)];
  return () => load(...values);
}

/** A function of `params` for an expression that is not instrumented.
 * @type {(params: string[], expression: string) => Function} */
export const functionOf = (params, expression) => vm.compileFunction(`return (${expression});`, params);

/** @type {(error: unknown) => string} */
const thrown = (error) => `throws ${error instanceof Error ? error.name : `<opaque>${show(error)}`}`;

export class Subject {
  /** @param {Program} program */
  constructor(program, mutant = false) {
    this.fresh = compile(program, HOST, { mutant });
    this.isAsync = program.isAsync;
    this.defers = /async|Promise|queueMicrotask|setTimeout/.test(render(program.tree, program));
  }

  /** `undefined` if the program throws or goes on for too long while it loads.
   * @type {() => Promise<Instance | undefined>} */
  async load() {
    const loading = (current = new Call());
    try {
      const instance = this.fresh();
      if (this.defers) await drain(loading);
      return loading.isCut ? undefined : instance;
    } catch {
      if (this.defers) await drain(loading);
      return undefined;
    }
  }

  /** @type {(instance: Instance, input: unknown[], options?: { traces?: boolean, fuel?: number }) => Promise<Call>} */
  async call(instance, input, { traces = false, fuel = FUEL } = {}) {
    const call = this.start(instance, input, Object.assign(new Call(), { fuel, trace: traces ? [] : undefined }));
    if (this.defers) await drain(call);
    return call;
  }

  /** Two calls, of which the second starts while the first waits. Only their outcomes can be told apart.
   * @type {(instance: Instance, inputs: unknown[][]) => Promise<Call[]>} */
  async overlap(instance, inputs) {
    const calls = inputs.map((input) => this.start(instance, input, new Call()));
    current.timers.unshift(...calls[0].timers.splice(0));
    await drain(current);
    return calls;
  }

  /** @type {(instance: Instance, input: unknown[], call: Call) => Call} */
  start({ entry }, input, call) {
    current = call;
    const onWrite = (/** @type {boolean} */ isIdle) => {
      if (!current.isCut) current[isIdle || current !== call ? "touchesInput" : "writesInput"] = true;
    };
    const returns = (/** @type {unknown} */ result) => void Object.assign(call, { result, outcome: show(result) });
    const throws = (/** @type {unknown} */ error) => void (call.outcome = thrown(error));
    call.args = input.map((value) => watched(value, onWrite));
    try {
      const result = entry(...call.args);
      if (this.isAsync && isObject(result)) result.then(returns, throws);
      else returns(result);
    } catch (error) {
      throws(error);
    }
    return call;
  }
}

/** Runs all that a call has left for later.
 * @type {(call: Call) => Promise<void>} */
async function drain(call) {
  await settle();
  for (const timer of call.timers) {
    if (call.isCut) break;
    Promise.resolve().then(() => (tick(), timer()));
    await settle();
  }
}
