// What runs can say of a verdict.

import { product } from "./domains.js";
import { show } from "./values.js";

/** @import { Program } from "./program.js" */
/** @import { Random } from "./random.js" */
/** @typedef {{ args: string[], before?: string[][], actual?: string }} Witness */
/** What `lint` says of one constraint.
 * @typedef {{ status: string, said: string, witness?: Witness }} Claim */
/** A run that breaks a check. One that is not certain meets a looser reading of the check: it is enough to confirm a
 * violation, and not enough to refute a proof.
 * @typedef {{ isCertain: boolean, text: string }} Breach */
/** @typedef {{ outcome: typeof OUTCOMES[number], evidence?: string }} Judgement */

export const OUTCOMES = /** @type {const} */ (["proved", "confirmed", "unconfirmed", "unknown", "wrong proof", "wrong alarm"]);

/** `isExhausted` says that every input, and every history that could matter, was run to its end.
 * @type {(claim: Claim, breach: Breach | undefined, isExhausted: boolean) => Judgement} */
export function judge({ status }, breach, isExhausted) {
  if (status === "proved") return breach?.isCertain ? { outcome: "wrong proof", evidence: breach.text } : { outcome: "proved" };
  if (status !== "violated") return { outcome: "unknown" };
  if (breach) return { outcome: "confirmed" };
  return isExhausted ? { outcome: "wrong alarm", evidence: "no input of the domain shows it" } : { outcome: "unconfirmed", evidence: "no run shows it" };
}

/** All the inputs, if they are few, and otherwise `count` of them.
 * @type {(program: Program, random: Random, count: number) => { inputs: unknown[][], isAll: boolean }} */
export function inputsOf({ params }, random, count) {
  const all = product(params.map(({ domain }) => domain.values));
  return { inputs: all ?? Array.from({ length: count }, () => params.map(({ domain }) => domain.draw(random))), isAll: all !== undefined };
}

/** @type {(input: unknown[]) => string} */
export const showInput = (input) => `(${input.map((value) => show(value)).join(", ")})`;

/** The arguments that a witness spells, if they are in the domain.
 * @type {(program: Program, args: string[]) => unknown[] | undefined} */
export function inputOf({ params }, args) {
  const input = /** @type {unknown[]} */ (new Function(`return [${args}];`)());
  return params.every(({ domain }, at) => domain.has(input[at])) ? input : undefined;
}
