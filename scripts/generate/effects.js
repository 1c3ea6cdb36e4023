// Holds the verdicts on effects against single calls, and against calls in sequence.

import { inputOf, inputsOf, judge, showInput } from "./judgement.js";
import { codeOf } from "./program.js";
import { Subject } from "./run.js";
import { nodesOf } from "./tree.js";
import { isObject, reachable, show } from "./values.js";

/** @import { Breach, Claim, Judgement } from "./judgement.js" */
/** @import { Program } from "./program.js" */
/** @import { Random } from "./random.js" */
/** @import { Call, Instance } from "./run.js" */

const [FIRST_SAMPLE, SECOND_SAMPLE, LONGEST_HISTORY] = [16, 150, 12];

/** @type {(call: Call) => string} */
const behaviour = (call) => `${call.outcome}${call.output.length > 0 ? `, with the output ${call.output}` : ""}${call.writesInput ? `, leaving ${show(call.args)}` : ""}`;

/** The breaches that a set of runs shows. */
class Survey {
  /** @type {Map<string, Breach>} */
  breaches = new Map();
  isCut = false;
  /** A result has methods that a caller could use between calls, which no history here does. */
  handsOutCode = false;
  /** Each input's call on freshly loaded code.
   * @type {Map<unknown[], Call>} */
  firstCalls = new Map();

  /** With `traces`, a call counts as stateful if any expression in it has another value than in a first call.
   * @param {Subject} subject
   * @param {boolean} traces */
  constructor(subject, traces) {
    this.subject = subject;
    this.traces = traces;
  }

  /** @type {(check: string, isCertain: boolean, history: unknown[][], what: string) => void} */
  note(check, isCertain, history, what) {
    const known = this.breaches.get(check);
    if (known && (known.isCertain || !isCertain)) return;
    this.breaches.set(check, { isCertain, text: `${history.map(showInput).join(" and then ")} ${what}` });
  }

  /** Makes the calls in order, on one instance.
   * @type {(history: unknown[][]) => Promise<void>} */
  async run(history) {
    const instance = /** @type {Instance} */ (await this.subject.load());
    /** @type {Map<unknown, string>} */
    const results = new Map();
    for (const [at, input] of history.entries()) {
      const call = await this.subject.call(instance, input, { traces: this.traces });
      const sofar = history.slice(0, at + 1);
      this.noteEffects(call, sofar);
      if (at === 0) this.firstCalls.set(input, call);
      this.isCut ||= call.isCut;
      if (call.isCut) return;
      if (this.traces && [...results].some(([result, text]) => show(result) !== text)) this.note("stateless", false, sofar, "changes an earlier result");
      if (isObject(call.result)) this.noteResult(call, sofar, results, instance);
      if (at > 0) this.noteState(call, sofar);
    }
  }

  /** @type {(call: Call, history: unknown[][]) => void} */
  noteEffects(call, history) {
    if (call.output.length > 0) this.note("no-io", true, history, "uses the host");
    if (call.usesChance) this.note("deterministic", true, history, "reads the clock or a random source");
    if (call.writesInput || call.touchesInput) this.note("keeps-input", call.writesInput, history, "writes to an argument");
  }

  /** @type {(call: Call, history: unknown[][], earlier: Map<unknown, string>, instance: Instance) => void} */
  noteResult({ result, outcome, args }, history, earlier, instance) {
    if (args.includes(result)) this.note("fresh-result", true, history, "returns an argument");
    else if (earlier.has(result)) this.note("fresh-result", true, history, "returns what an earlier call did");
    else if (this.traces && reachable([args, instance.shared()]).has(/** @type {object} */ (result))) this.note("fresh-result", false, history, "returns a held object");
    earlier.set(result, outcome);
    this.handsOutCode ||= typeof result === "function" || String(Object.getPrototypeOf(result)?.constructor).startsWith("class");
  }

  /** @type {(call: Call, history: unknown[][]) => void} */
  noteState(call, history) {
    const first = this.firstCalls.get(history[history.length - 1]);
    if (!first || first.isCut) return;
    const [now, then] = [behaviour(call), behaviour(first)];
    if (now !== then) this.note("stateless", true, history, `gives ${now}, where a first call gives ${then}`);
    else if (String(call.trace) !== String(first.trace)) this.note("stateless", false, history, "reads what an earlier call left");
  }

  /** @type {(inputs: unknown[][]) => Promise<void>} */
  async overlap(inputs) {
    const calls = await this.subject.overlap(/** @type {Instance} */ (await this.subject.load()), inputs);
    const firsts = inputs.map((input) => /** @type {Call} */ (this.firstCalls.get(input)));
    if ([...calls, ...firsts].some(({ isCut }) => isCut) || calls.every(({ outcome }, at) => outcome === firsts[at].outcome)) return;
    this.note("stateless", true, inputs, `give ${calls.map(({ outcome }) => outcome).join(" and ")} if they overlap, and not otherwise`);
  }

  /** Each input alone, and then in a few histories.
   * @type {(inputs: unknown[][], random: Random, histories: number) => Promise<void>} */
  async explore(inputs, random, histories) {
    for (const input of inputs) await this.run([input]);
    for (let count = 0; count < histories; count++) {
      const history = Array.from({ length: LONGEST_HISTORY / 2 }, () => random.pick(inputs));
      await this.run(count % 2 === 0 ? history.flatMap((input) => [input, input]) : history);
      if (this.subject.isAsync) await this.overlap(history.slice(0, 2));
    }
  }
}

/** A witness must show the breach by itself.
 * @type {(program: Program, subject: Subject, check: string, claim: Claim) => Promise<Judgement | undefined>} */
async function replay(program, subject, check, { witness }) {
  if (!witness) return undefined;
  const history = [...(witness.before ?? []), witness.args].map((args) => inputOf(program, args));
  if (!history.every((input) => input !== undefined)) return { outcome: "wrong alarm", evidence: "the witness is outside the domain" };
  const survey = new Survey(subject, true);
  await survey.run(history.slice(-1));
  await survey.run([...history, ...history.slice(-1)]);
  if (survey.breaches.has(check)) return { outcome: "confirmed" };
  return survey.isCut ? undefined : { outcome: "wrong alarm", evidence: `the witness ${history.map(showInput).join(" and then ")} does not show it` };
}

/** Searches harder, for violations that the first runs did not show. If no call reads what any one other call left, then
 * no longer history matters either, so that pairs exhaust a small domain.
 * @type {(program: Program, subject: Subject, random: Random, wanted: string[]) => Promise<[Survey, boolean]>} */
async function search(program, subject, random, wanted) {
  const { inputs, isAll } = inputsOf(program, random, SECOND_SAMPLE);
  const [survey, shares] = [new Survey(subject, true), program.shared.length > 0 || codeOf(program).includes("static made")];
  const isDone = () => wanted.every((check) => survey.breaches.has(check));
  await survey.explore(inputs, random, shares ? 2 : 0);
  for (const first of shares ? inputs : []) {
    if (isDone()) break;
    // A generator's position is state that no value shows at once.
    await survey.run([...Array.from({ length: 20 }, () => first), random.pick(inputs)]);
    if (isAll && !survey.breaches.has("stateless")) for (const second of inputs) await survey.run([first, second]);
  }
  const isOpen = nodesOf(program.tree).some(({ sort }) => sort === "chance") || (shares && (subject.defers || survey.handsOutCode));
  return [survey, isAll && !isOpen && !survey.isCut && !survey.breaches.has("stateless")];
}

/** @type {(program: Program, claims: Claim[], random: Random) => Promise<Judgement[]>} */
export async function judgeEffects(program, claims, random) {
  const subject = new Subject(program);
  const checks = program.constraints.map(({ check }) => check);
  const quick = new Survey(subject, false);
  if (claims.some(({ status }) => status !== "unknown")) {
    await quick.explore(inputsOf(program, random, FIRST_SAMPLE).inputs, random, program.shared.length > 0 ? 2 : 0);
  }
  const wanted = checks.filter((check, at) => claims[at].status === "violated" && !quick.breaches.has(check));
  const [thorough, isExhausted] = wanted.length > 0 ? await search(program, subject, random, wanted) : [quick, false];
  const judgements = [];
  for (const [at, check] of checks.entries()) {
    const found = [quick, thorough].map(({ breaches }) => breaches.get(check));
    const breach = found.find((it) => it?.isCertain) ?? found[0] ?? found[1];
    judgements.push((await replay(program, subject, check, claims[at])) ?? judge(claims[at], breach, isExhausted));
  }
  return judgements;
}
