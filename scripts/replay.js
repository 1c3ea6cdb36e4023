// Replays on Node the witnesses that `bbcheck judge` gives for plain functions, and fails if one comes out differently.
//
//     node scripts/replay.js BINARY PATH…
//
// A PATH is a folder that is searched for cases (folders with a `spec.yaml`), or a `.jsonl` file of cases packed as
// `{ name, files }`. Candidates run here with no sandbox, so replay only code that you trust.

import { spawnSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import util from "node:util";
import vm from "node:vm";
import ts from "typescript";
import YAML from "yaml";

/** @typedef {{ args: string[], before?: string[][], actual?: string }} Witness */
/** @typedef {{ rule: string, candidate?: string, line: number, witness?: Witness }} Finding */
/** @typedef {{ name: string, file: string, entry: string | null }} Candidate */

const ENDLESS_AFTER_MS = 1000;

/** @type {(root: string, scratch: string) => string[]} */
function casesIn(root, scratch) {
  if (!root.endsWith(".jsonl")) {
    const names = fs.readdirSync(root, { recursive: true, encoding: "utf8" });
    return names.filter((name) => path.basename(name) === "spec.yaml").map((name) => path.dirname(path.join(root, name))).sort();
  }
  return fs.readFileSync(root, "utf8").split("\n").filter(Boolean).map((line) => {
    const folder = fs.mkdtempSync(path.join(scratch, "case-"));
    for (const [name, text] of Object.entries(JSON.parse(line).files)) fs.writeFileSync(path.join(folder, path.basename(name)), text);
    return folder;
  });
}

/** The candidate's file, or in a task file the artifact that holds the line.
 * @type {(file: string, line: number) => string} */
function codeAt(file, line) {
  const text = fs.readFileSync(file, "utf8");
  if (!/\.ya?ml$/.test(file)) return text;
  const offset = text.split("\n").slice(0, line).join("\n").length;
  const artifacts = /** @type {YAML.YAMLSeq<YAML.YAMLMap>} */ (YAML.parseDocument(text).get("artifacts"));
  return String(artifacts.items.findLast((artifact) => (artifact.range?.[0] ?? 0) < offset)?.get("content"));
}

/** @type {(code: string, entry: string, finding: Finding, witness: Witness) => boolean} */
function agrees(code, entry, finding, { args, before = [], actual = "" }) {
  const compilerOptions = { module: ts.ModuleKind.CommonJS, target: ts.ScriptTarget.ES2022 };
  const [name, method] = entry.split(".");
  const found = `(exports.${name} ?? (typeof ${name === "default" ? "undefined" : name} === "undefined" ? module.exports : eval("${name}")))`;
  const script = `(() => { const module = { exports: {} }, { exports } = module, console = { log() {}, warn() {}, error() {} };
    return (() => { ${ts.transpileModule(code, { compilerOptions }).outputText}
      ;return ((subject) => {
        const call = (list) => ${method ? `new subject().${method}` : "subject"}(...list);
        [${before.map((list) => `[${list}]`)}].forEach((list) => { try { call(list); } catch {} });
        const list = [${args}];
        return [call(list), list];
      })(${found}); })(); })()`;
  try {
    const [result, after] = vm.runInThisContext(script, { timeout: ENDLESS_AFTER_MS });
    if (actual === "diverges" || actual.startsWith("throws ")) return false;
    const claimed = vm.runInThisContext(`(${actual})`);
    return (finding.rule === "input-mutation" ? after : [result]).some((/** @type {unknown} */ value) => value === claimed || util.isDeepStrictEqual(value, claimed));
  } catch (/** @type {any} */ error) {
    return actual === (error?.code === "ERR_SCRIPT_EXECUTION_TIMEOUT" ? "diverges" : `throws ${error?.name}`);
  }
}

const [binary, ...roots] = process.argv.slice(2);
const scratch = fs.mkdtempSync(path.join(os.tmpdir(), "bbcheck-replay-"));
let [replayed, differing] = [0, 0];
for (const folder of roots.flatMap((root) => casesIn(root, scratch))) {
  const specFile = path.join(folder, "spec.yaml");
  const spec = YAML.parse(fs.readFileSync(specFile, "utf8"), { logLevel: "silent" });
  if (spec.driver || spec.prelude) continue;
  const task = path.join(folder, "task.yaml");
  const words = ["judge", fs.existsSync(task) ? task : folder, "--spec", specFile, "--format", "json"];
  /** @type {{ candidates: Candidate[], findings: Finding[] }} */
  const report = JSON.parse(spawnSync(binary, words, { encoding: "utf8", maxBuffer: Infinity }).stdout);
  for (const finding of report.findings) {
    const candidate = report.candidates.find(({ name }) => name === finding.candidate);
    if (!candidate?.entry || finding.witness?.actual === undefined) continue;
    const code = codeAt(candidate.file, finding.line);
    if (/\basync\b|Math\.random|\bDate\b/.test(code)) continue;
    replayed++;
    if (agrees(code, candidate.entry, finding, finding.witness)) continue;
    differing++;
    console.log(`differs: ${candidate.file}, ${candidate.name}: ${JSON.stringify(finding.witness)}`);
  }
}
fs.rmSync(scratch, { recursive: true });
console.log(`${replayed - differing} of ${replayed} witnesses agree with Node ${process.version}`);
process.exitCode = replayed > 0 && differing === 0 ? 0 : 1;
