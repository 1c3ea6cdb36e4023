// Runs the same test programs in the tracer and under Jest, Vitest and `node --test`, and fails where a test ends differently.
//
//     node scripts/check-runners.js BINARY [--all]
//
// It takes a seventh of the matchers' cases, unless `--all` is given.

import { spawnSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { FILES, JEST, NODE, SHARED, VITEST } from "./runners/behaviours.js";
import { HELPERS, assertions } from "./runners/matchers.js";

const binary = path.resolve(process.argv[2]);
const modules = path.join(import.meta.dirname, "node_modules");
const folder = fs.mkdtempSync(path.join(os.tmpdir(), "bbcheck-runners-"));
/** @type {(name: string, text: string) => void} */
const write = (name, text) => fs.writeFileSync(path.join(folder, name), text);
/** @type {(command: string, ...args: string[]) => string} */
const run = (command, ...args) => spawnSync(command, args, { cwd: folder, encoding: "utf8", maxBuffer: 1 << 30 }).stdout;

/** @typedef {Map<string, boolean | null>} Results */

/** @type {(...command: string[]) => Results} */
function reported(...command) {
  fs.rmSync(path.join(folder, "report.json"), { force: true });
  run(process.execPath, ...command, "--outputFile=report.json");
  const all = JSON.parse(fs.readFileSync(path.join(folder, "report.json"), "utf8")).testResults[0].assertionResults;
  const ran = all.filter((/** @type {any} */ it) => ["passed", "failed"].includes(it.status));
  return new Map(ran.map((/** @type {any} */ it) => [[...it.ancestorTitles, it.title].join(" > "), it.status === "passed"]));
}

/** @type {(file: string) => Results} */
function onNode(file) {
  write("reporter.js", `export default async function* (events) {
    const names = [];
    for await (const { type, data } of events) {
      if (type === "test:start") names.splice(data.nesting, Infinity, data.name);
      if (/pass|fail/.test(type) && !data.skip && data.details.type !== "suite") yield JSON.stringify([names.slice(0, data.nesting + 1).join(" > "), type === "test:pass"]) + "\\n";
    }
  }`);
  return new Map(run(process.execPath, "--no-warnings", "--test", "--test-reporter=./reporter.js", file).trim().split("\n").map((line) => JSON.parse(line)));
}

/** @type {Record<string, (file: string) => Results>} */
const RUNNERS = {
  jest: (file) => reported(path.join(modules, "jest/bin/jest.js"), "--json", "--silent", "--noStackTrace", `--cacheDirectory=${folder}/cache`, file),
  vitest: (file) => reported(path.join(modules, "vitest/vitest.mjs"), "run", "--reporter=json", "--no-cache", file),
  node: onNode,
};

const chosen = assertions().filter((_, at) => process.argv.includes("--all") || at % 7 === 0);
const matchers = [HELPERS, ...chosen.map((it) => `test(${JSON.stringify(it)}, async () => { try { await ${it}; } catch { throw new Error(); } });`)].join("\n");
const imports = ["subject", "store", "logger"].map((name) => `import * as ${name} from "./${name}.js";\n`).join("") + 'import { absent } from "./subject.js";\n';
const ofVitest = 'import { afterAll, afterEach, assert, beforeAll, beforeEach, describe, expect, test, vi } from "vitest";\n';
const programs = [
  ["jest", "features", imports + SHARED.replaceAll("tools.", "jest.") + JEST],
  ["jest", "matchers", `import "./subject.js";\n${matchers}`],
  ["vitest", "features", ofVitest + imports + SHARED.replaceAll("tools.", "vi.") + VITEST],
  ["vitest", "matchers", `${ofVitest}import "./subject.js";\n${matchers}`],
  ["node", "features", NODE],
];

fs.symlinkSync(modules, path.join(folder, "node_modules"));
write("package.json", JSON.stringify({ type: "module", babel: { plugins: ["@babel/plugin-transform-modules-commonjs"] } }));
for (const [name, text] of Object.entries(FILES)) write(name, text);
let differences = 0;
for (const [runner, topic, text] of programs) {
  const file = `${runner}-${topic}.test.js`;
  write(file, text);
  const theirs = RUNNERS[runner](file);
  const [judged] = JSON.parse(run(binary, "judge", "subject.js", "--tests", file, "--format", "json")).candidates;
  /** @type {Results} */
  const ours = new Map(judged.tests.map((/** @type {any} */ it) => [it.name, it.passed]));
  const differing = [...new Set([...theirs.keys(), ...ours.keys()])].filter((name) => ours.get(name) !== theirs.get(name));
  for (const name of differing) console.log(`  ${name}: ${ours.get(name)} in the tracer, ${theirs.get(name)} under ${runner}`);
  console.log(`${runner}, ${topic}: ${differing.length} of ${theirs.size} tests differ`);
  if ([...ours.values()].includes(null)) console.log(`  the tracer fell short: ${judged.reasons.tests ?? "after a failure"}`);
  differences += differing.length + Number(theirs.size === 0);
}
fs.rmSync(folder, { recursive: true });
process.exitCode = Number(differences > 0);
