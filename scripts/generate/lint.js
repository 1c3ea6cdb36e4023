// Asks bbcheck about programs, in a batch.

import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";

import { codeOf, specOf } from "./program.js";

/** @import { Claim, Witness } from "./judgement.js" */
/** @import { Program } from "./program.js" */
/** @typedef {{ constraint?: string, message: string, witness?: Witness }} Finding */
/** @typedef {Partial<Record<"constraints" | "reasons" | "causes", Record<string, string>>> & { findings?: Finding[], error?: string }} Line */
/** A claim for each constraint, or why bbcheck gave none.
 * @typedef {Claim[] | string} Answer */

/** Files and not pipes, so that bbcheck goes on while this process is busy with the batch before.
 * @type {(binary: string, programs: Program[]) => Promise<string[]>} */
async function linesFor(binary, programs) {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), "bbcheck-generate-"));
  const [batch, report] = [path.join(folder, "batch.jsonl"), path.join(folder, "report")];
  try {
    fs.writeFileSync(batch, programs.map((program) => JSON.stringify({ code: codeOf(program), spec: specOf(program) })).join("\n"));
    const output = fs.openSync(report, "w");
    const child = spawn(binary, ["lint", batch, "--format", "jsonl"], { stdio: ["ignore", output, "ignore"] });
    fs.closeSync(output);
    await once(child, "close");
    return fs.readFileSync(report, "utf8").split("\n").slice(0, -1);
  } finally {
    fs.rmSync(folder, { recursive: true });
  }
}

/** @type {(program: Program, line: Line) => Answer} */
function answerOf(program, { constraints = {}, reasons = {}, causes = {}, findings = [], error }) {
  if (error) return error;
  if (constraints.syntax) return `it does not parse: ${findings[0].message}`;
  const failed = Object.keys(causes).find((id) => causes[id] === "internal");
  if (failed) return reasons[failed];
  return program.constraints.map(({ id }) => {
    const finding = findings.find(({ constraint }) => constraint === id);
    return { status: constraints[id], said: finding?.message ?? reasons[id], witness: finding?.witness };
  });
}

/** A crash is narrowed down to its program.
 * @type {(binary: string, programs: Program[]) => Promise<Answer[]>} */
export async function lint(binary, programs) {
  if (programs.length === 0) return [];
  const lines = await linesFor(binary, programs);
  if (lines.length === programs.length) return programs.map((program, at) => answerOf(program, JSON.parse(lines[at])));
  if (programs.length === 1) return ["bbcheck ended without an answer"];
  const half = programs.length >> 1;
  return [...(await lint(binary, programs.slice(0, half))), ...(await lint(binary, programs.slice(half)))];
}
