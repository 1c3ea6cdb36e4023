// One numbered program: how it is drawn, what is wrong with the verdicts on it, and its smallest form.

import { judgeEffects } from "./effects.js";
import { judgeGrowth } from "./growth.js";
import { lint } from "./lint.js";
import { codeOf, draw, renamed } from "./program.js";
import { Random } from "./random.js";
import { judgeResults } from "./results.js";
import { Subject } from "./run.js";
import { shrink } from "./shrink.js";

/** @import { Claim, Judgement } from "./judgement.js" */
/** @import { Answer } from "./lint.js" */
/** @import { FAMILIES, Program } from "./program.js" */
/** @typedef {{ seed: number, number: number, program: Program }} Trial */
/** The judgement on a constraint, or on `renaming` or `answer`, which are about bbcheck's report as a whole.
 * @typedef {Judgement & { id: string, check: string, claim?: Claim }} Row */

/** @type {(keyof typeof FAMILIES)[]} */
const MIX = ["effects", "results", "effects", "growth", "effects", "results", "effects", "structures"];
/** One program in so many is also linted under other names. */
const RENAMED_EVERY = 10;

/** @type {Record<string, (program: Program, claims: Claim[], random: Random) => Promise<Judgement[]>>} */
const JUDGES = { effects: judgeEffects, results: judgeResults, growth: judgeGrowth, structures: judgeGrowth };

/** @type {(program: Program) => Promise<boolean>} */
async function loads(program) {
  if (program.tree.parts.length === 1) return true;
  const variants = program.constraints.some(({ check }) => check === "matches-reference") ? [false, true] : [false];
  for (const mutant of variants) if (!(await new Subject(program, mutant).load())) return false;
  return true;
}

/** @type {(seed: number, number: number, family?: keyof typeof FAMILIES) => Promise<Trial>} */
export async function drawTrial(seed, number, family = MIX[number % MIX.length]) {
  const random = new Random(seed, number);
  for (;;) {
    const program = draw(random, family);
    try {
      if (await loads(program)) return { seed, number, program };
    } catch (cause) {
      throw new Error(`the grammar gave a program that is not JavaScript:\n${codeOf(program)}`, { cause });
    }
  }
}

/** Each trial's answer, and that on its renamed twin if it has one.
 * @type {(binary: string, trials: Trial[]) => Promise<[Answer, Answer | undefined][]>} */
export async function answersFor(binary, trials) {
  const twinned = trials.filter(({ number }) => number % RENAMED_EVERY === 0);
  const answers = await lint(binary, [...trials.map(({ program }) => program), ...twinned.map(({ program }) => renamed(program))]);
  return trials.map((trial, at) => [answers[at], twinned.includes(trial) ? answers[trials.length + twinned.indexOf(trial)] : undefined]);
}

/** @type {(program: Program, claims: Claim[], twin: Answer) => Row} */
function renaming({ constraints }, claims, twin) {
  const statusOf = (/** @type {number} */ at) => (typeof twin === "string" ? twin : twin[at].status);
  const at = claims.findIndex(({ status }, index) => status !== statusOf(index));
  if (at < 0) return { id: "renaming", check: "renaming", outcome: "confirmed" };
  const evidence = `${constraints[at].id} is ${claims[at].status}, but ${statusOf(at)} with other names and no comment`;
  return { id: "renaming", check: "renaming", outcome: "wrong alarm", evidence };
}

/** @type {(trial: Trial, answer: Answer, twin?: Answer) => Promise<Row[]>} */
export async function rowsOf({ seed, number, program }, answer, twin) {
  if (typeof answer === "string") return [{ id: "answer", check: "answer", outcome: "wrong alarm", evidence: answer }];
  const judgements = await JUDGES[program.family](program, answer, new Random(seed, number, 1));
  const rows = program.constraints.map(({ id, check }, at) => ({ id, check, claim: answer[at], ...judgements[at] }));
  return twin ? [...rows, renaming(program, answer, twin)] : rows;
}

/** The smallest program found whose verdict is wrong in the same way, with what is wrong.
 * @type {(binary: string, trial: Trial, fault: Row) => Promise<[Program, Row]>} */
export async function shrunk(binary, trial, fault) {
  let last = fault;
  const isSame = (/** @type {Row} */ row) => row.id === fault.id && row.outcome === fault.outcome;
  /** Runs are cheaper than `lint`, and a proof can be wrong only if a run breaks the check.
   * @type {(program: Program) => Promise<boolean>} */
  const mayShow = async (program) => {
    try {
      new Subject(program);
    } catch {
      return false;
    }
    if (!(await loads(program))) return false;
    if (fault.outcome !== "wrong proof") return true;
    const claims = program.constraints.map(({ id }) => ({ status: id === fault.id ? "proved" : "unknown", said: "" }));
    return (await rowsOf({ ...trial, program }, claims)).some(isSame);
  };
  const program = await shrink(trial.program, async (programs) => {
    const hopeful = [];
    for (const variant of programs) if (await mayShow(variant)) hopeful.push({ ...trial, program: variant });
    const answers = await answersFor(binary, hopeful);
    for (const [at, variant] of hopeful.entries()) {
      const row = (await rowsOf(variant, ...answers[at])).find(isSame);
      if (!row) continue;
      last = row;
      return programs.indexOf(variant.program);
    }
    return -1;
  });
  return [program, last];
}
