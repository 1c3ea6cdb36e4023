// Holds the verdicts on results against first calls, and replays their witnesses.

import { inputOf, inputsOf, judge, showInput } from "./judgement.js";
import { RESULT } from "./program.js";
import { functionOf, Subject } from "./run.js";
import { render } from "./tree.js";
import { isOpaque, show, watched } from "./values.js";

/** @import { Breach, Claim, Judgement, Witness } from "./judgement.js" */
/** @import { Constraint, Program } from "./program.js" */
/** @import { Random } from "./random.js" */
/** @import { Call } from "./run.js" */
/** The breach of a constraint by a call that ended, if there is one.
 * @typedef {(input: unknown[], call: Call) => Promise<Breach | undefined>} Oracle */

const SAMPLE = 32;
const FUEL_FOR_WITNESS = 200_000;

/** @type {(subject: Subject, input: unknown[], fuel?: number) => Promise<Call | undefined>} */
async function firstCall(subject, input, fuel) {
  const instance = await subject.load();
  return instance && subject.call(instance, input, { fuel });
}

/** The outcome as results are compared, with `0` for `-0`.
 * @type {(call: Call) => string} */
const outcomeOf = (call) => (call.outcome.startsWith("throws") ? call.outcome : show(call.result, false));

/** @type {(program: Program) => Oracle} */
function likeReference(program) {
  const reference = new Subject(program, true);
  return async (input, call) => {
    const expected = await firstCall(reference, input, FUEL_FOR_WITNESS / 10);
    if (!expected || expected.isCut) return { isCertain: false, text: "the reference may not end" };
    const [ours, theirs] = [outcomeOf(call), outcomeOf(expected)];
    const isClear = !isOpaque(ours) && !isOpaque(theirs);
    return ours === theirs && isClear ? undefined : { isCertain: isClear, text: `${showInput(input)} gives ${ours}, and the reference ${theirs}` };
  };
}

/** @type {(program: Program, constraint: Constraint) => Oracle} */
function oracleOf(program, { claim, domain }) {
  if (!claim && !domain) return likeReference(program);
  const { names, params } = program;
  const holds = claim ? functionOf([RESULT, ...params.map(({ variable }) => variable)].map((it) => names[it]), render(claim, { names })) : domain?.has;
  return async (input, { outcome, result }) => {
    const breach = (/** @type {boolean} */ isCertain) => ({ isCertain, text: `${showInput(input)} gives ${outcome}` });
    if (outcome.startsWith("throws")) return breach(true);
    if (isOpaque(outcome)) return breach(false);
    try {
      return holds?.(result, ...input.map((value) => watched(value, () => {}))) ? undefined : breach(true);
    } catch {
      return breach(false);
    }
  };
}

/** @type {(actual: string, call: Call) => boolean} */
function agrees(actual, call) {
  const outcome = outcomeOf(call);
  if (isOpaque(outcome)) return true;
  return /^(throws|diverges)/.test(actual) ? actual === outcome : show(functionOf([], actual)(), false) === outcome;
}

/** @type {(program: Program, subject: Subject, oracle: Oracle, witness: Witness) => Promise<Judgement>} */
async function replay(program, subject, oracle, { args, actual }) {
  const input = inputOf(program, args);
  if (!input) return { outcome: "wrong alarm", evidence: `the witness (${args}) is outside the domain` };
  const call = /** @type {Call} */ (await firstCall(subject, input, FUEL_FOR_WITNESS));
  if (call.isCut) return actual === "diverges" ? { outcome: "confirmed" } : { outcome: "unconfirmed", evidence: "the witness takes too long" };
  const evidence = `the witness ${showInput(input)} gives ${call.outcome}`;
  if (actual !== undefined && !agrees(actual, call)) return { outcome: "wrong alarm", evidence: `${evidence}, and not ${actual}` };
  return (await oracle(input, call)) ? { outcome: "confirmed" } : { outcome: "wrong alarm", evidence: `${evidence}, which is right` };
}

/** @type {(subject: Subject, oracle: Oracle, inputs: unknown[][]) => Promise<Breach | undefined>} */
async function worstBreach(subject, oracle, inputs) {
  let worst;
  for (const input of inputs) {
    const call = /** @type {Call} */ (await firstCall(subject, input));
    const breach = call.isCut ? { isCertain: false, text: "it may not end" } : await oracle(input, call);
    if (breach?.isCertain) return breach;
    worst ??= breach;
  }
  return worst;
}

/** @type {(program: Program, claims: Claim[], random: Random) => Promise<Judgement[]>} */
export async function judgeResults(program, claims, random) {
  const [subject, { inputs, isAll }] = [new Subject(program), inputsOf(program, random, SAMPLE)];
  /** @type {Judgement[]} */
  const judgements = [];
  for (const [at, claim] of claims.entries()) {
    const oracle = () => oracleOf(program, program.constraints[at]);
    if (claim.status === "unknown") judgements.push({ outcome: "unknown" });
    else if (claim.witness) judgements.push(await replay(program, subject, oracle(), claim.witness));
    else judgements.push(judge(claim, await worstBreach(subject, oracle(), inputs), isAll));
  }
  return judgements;
}
