// Holds the table of built-ins against Node, and fails where the two disagree.
//
//     node scripts/check-builtins.js BINARY [--verbose]
//
// Each entry is wrapped in small functions. Node shows whether they write to an argument, return one, allocate, or give
// a result through which the caller's objects can be written. `bbcheck lint` is then asked the same. An answer of
// `unknown` is no disagreement; `--verbose` lists those. A newer Node can call more of the entries.

import { spawnSync } from "node:child_process";
import { CALLBACKS, CONSTANTS, EXTRAS, RECEIVERS, callsOf, spelt, tableEntries } from "./builtins/calls.js";
import { evaluate, observe, pathsToItems, run } from "./builtins/observe.js";

/** @typedef {import("./builtins/calls.js").Call} Call */
/** @typedef {import("./builtins/observe.js").Program & { body: string, params: Record<string, unknown> }} Program */
/** @typedef {{ entry: string, program: Program, check: string, isBroken?: boolean }} Question */

const MODULES = { assert: "assert", net: "net", nodeCrypto: "crypto", path: "path", timers: "timers/promises", util: "util" };
const NAMESPACES = `Array ArrayBuffer BigInt Date Error Iterator JSON Map Math Number Object Promise Reflect RegExp Set String
  Symbol TypedArray`.split(/\s+/);

/** @type {(code: string) => string} */
function withImports(code) {
  const used = Object.entries(MODULES).filter(([name]) => new RegExp(`\\b${name}\\b`).test(code));
  return used.map(([name, module]) => `const ${name} = require("node:${module}");\n`).join("") + code;
}

/** A function with this body. Its subject is a parameter or, if `isLocal`, is made inside it.
 * @type {(call: Call, statements: string, isLocal?: boolean) => Program} */
function programOf({ subject }, statements, isLocal = false) {
  const body = isLocal ? `const subject = ${subject.source}; ${statements}` : statements;
  const samples = Object.entries(isLocal ? EXTRAS : { subject, ...EXTRAS });
  const names = samples.map(([name]) => name).join(", ");
  const code = `${CALLBACKS}\n${CONSTANTS}\n${body.includes("await") ? "async " : ""}function f(${names}) { ${body} }`;
  const args = `((item, items) => [${isLocal ? "" : `${subject.source}, `}item, items])(${EXTRAS.item.source}, ${EXTRAS.items.source})`;
  return { body, code: withImports(code), args, params: Object.fromEntries(samples.map(([name, { domain }]) => [name, domain])) };
}

/** What Node shows of one call, or nothing if the call throws.
 * @type {(call: Call) => Promise<Question[]>} */
async function questionsOn(call) {
  const { entry, expression } = call;
  const plain = programOf(call, `return ${expression};`);
  /** @type {Record<string, boolean | undefined>} */
  const observed = await observe(plain).catch(() => ({}));
  // An argument that is a literal allocates, whatever the entry does.
  if (observed.allocates === false && /\(.*([[{]|new )/.test(expression)) delete observed.allocates;
  /** @type {Question[]} */
  const questions = Object.entries(observed).flatMap(([check, isBroken]) => (isBroken === undefined ? [] : [{ entry, program: plain, check, isBroken }]));
  if (questions.length === 0) return [];

  // A subject that no domain describes is made in the function, where its kind is known. Only writes to items remain.
  const isLocal = call.subject.domain === "any";
  const { result } = await run(programOf(call, `return ${expression};`, isLocal));
  for (const path of await pathsToItems(result, "result")) {
    const program = programOf(call, `const result = ${expression}; ${path}.sku = -1;`, isLocal);
    questions.push({ entry, program, check: "keeps-input", isBroken: (await observe(program))["keeps-input"] });
  }
  return questions;
}

/** The status that bbcheck gives to each question, and its reason.
 * @type {(binary: string, questions: Question[]) => { status: string, reason: string }[]} */
function ask(binary, questions) {
  const records = questions.map(({ entry, program: { code, params }, check }) =>
    JSON.stringify({ name: entry, code, spec: { entry: "f", params, constraints: { A: { [check]: check !== "allocates" } } } }),
  );
  const lint = spawnSync(binary, ["lint", "-", "--format", "jsonl"], { input: records.join("\n"), encoding: "utf8", maxBuffer: Infinity });
  const lines = lint.stdout?.split("\n").filter(Boolean) ?? [];
  if (lines.length !== records.length) throw new Error(`${binary} did not answer: ${lint.error?.message ?? lint.stderr}`);
  return lines.map((line) => {
    const { error, constraints, reasons, findings } = JSON.parse(line);
    if (error || constraints.syntax) throw new Error(line);
    return { status: constraints.A, reason: reasons.A ?? findings[0].message };
  });
}

/** @type {(entry: string) => boolean} */
function existsHere(entry) {
  const [owner, method] = entry.split("#");
  const code = method ? `const items = []; return (${RECEIVERS[owner].source}).${method};` : `return ${spelt(entry)};`;
  try {
    return typeof evaluate(withImports(code)) === "function";
  } catch {
    return false;
  }
}

/** The functions and methods that Node has on the standard library's main objects. None of them is called.
 * @type {() => string[]} */
function nodeMembers() {
  const typedArray = Object.getPrototypeOf(Uint8Array);
  /** @type {(holder: object | undefined, prefix: string) => string[]} */
  const functionsOf = (holder, prefix) =>
    Object.entries(Object.getOwnPropertyDescriptors(holder ?? {}))
      .filter(([name, { value }]) => typeof value === "function" && name !== "constructor" && name !== "prototype")
      .map(([name]) => prefix + name);
  return [...new Set([...NAMESPACES, ...Object.keys(RECEIVERS)])].flatMap((name) => {
    const owner = name === "TypedArray" ? typedArray : Reflect.get(globalThis, name);
    // The table lists the statics of typed arrays under each class.
    return [...functionsOf(owner === typedArray ? undefined : owner, `${name}.`), ...functionsOf(name in RECEIVERS ? owner?.prototype : undefined, `${name}#`)];
  });
}

const [binary, ...flags] = process.argv.slice(2);
if (!binary) {
  console.error("usage: node scripts/check-builtins.js BINARY [--verbose]");
  process.exit(2);
}

const entries = tableEntries(binary);
/** @type {Question[]} */
const questions = [];
/** One for each entry and check.
 * @type {Map<string, string>} */
const faults = new Map();
for (const entry of entries.filter(existsHere)) {
  const before = questions.length;
  for (const call of callsOf(entry)) questions.push(...(await questionsOn(call)));
  if (questions.length === before) faults.set(entry, `${entry}: every sample call throws; give it arguments in scripts/builtins/calls.js`);
}

/** Whether another owner's method of the same name breaks the check, which a subject of any kind may have instead.
 * @type {(question: Question) => boolean} */
function namesakeBreaks({ entry, program, check }) {
  const method = entry.split("#")[1];
  const isNamesake = (/** @type {Question} */ other) => other.entry !== entry && other.entry.endsWith(`#${method}`);
  return program.params.subject === "any" && questions.some((other) => isNamesake(other) && other.check === check && other.isBroken);
}

let undecided = 0;
for (const [at, { status, reason }] of ask(binary, questions).entries()) {
  const { entry, program, check, isBroken } = questions[at];
  const line = `${entry}: \`${check}\` is ${status} (${reason}), and under Node it ${isBroken ? "fails" : "holds"}\n    ${program.body}`;
  if (status === "unknown") undecided++;
  if (status === "unknown" && flags.includes("--verbose")) console.log(line);
  if (isBroken ? status === "proved" : status === "violated" && !namesakeBreaks(questions[at])) faults.set(`${entry} ${check}`, line);
}

const unlisted = nodeMembers().filter((member) => !entries.includes(member));
const answers = ask(binary, unlisted.map((entry) => {
  const [call] = callsOf(entry);
  return { entry, program: programOf(call, `${call.expression};`, call.subject.domain === "any"), check: "no-io" };
}));
console.log(`Not in this Node: ${entries.filter((entry) => !existsHere(entry)).join(" ")}\n`);
console.log(`Unknown to bbcheck: ${unlisted.filter((_, at) => answers[at].status === "unknown").join(" ")}\n`);
for (const fault of faults.values()) console.log(fault);
const checked = new Set(questions.map(({ entry }) => entry)).size;
console.log(`${checked} of ${entries.length} entries checked against Node ${process.version}: ${questions.length} questions, ${undecided} undecided, ${faults.size} wrong`);
process.exitCode = checked > 0 && faults.size === 0 ? 0 : 1;
