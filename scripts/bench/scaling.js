// What ten times the input costs.

import { spawnSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { sideBySide, spelt } from "./measure.js";

/** @type {(count: number, line: (at: number) => string) => string} */
const lines = (count, line) => Array.from({ length: count }, (_, at) => line(at)).join("\n");

/** @type {(at: number) => string} */
const total = (at) => `export function total${at}(xs) { let sum = ${at}; for (const x of xs) sum += x; return sum; }`;

const STRUCTURAL = "params: { xs: { array: int } }\nconstraints: { A: { pure: true }, B: { time: O(n) }, C: { space: O(1) } }";

/** Each gives the files of one size, and the words that check them.
 * @type {[string, number, string, (count: number) => Record<string, string>][]} */
const SHAPES = [
  ["files, with a spec", 100, "lint . --spec spec.yaml", (count) => ({
    ...Object.fromEntries(Array.from({ length: count }, (_, at) => [`f${at}.js`, total(at)])),
    "spec.yaml": `entry: "total*"\n${STRUCTURAL}`,
  })],
  ["functions in a file, with no spec", 3000, "lint a.js", (count) => ({ "a.js": lines(count, total) })],
  ["candidates in a file", 100, "lint a.js --spec spec.yaml", (count) => ({ "a.js": lines(count, total), "spec.yaml": `entry: "total*"\n${STRUCTURAL}` })],
  ["candidates in a file, under judge", 16, "judge a.js --spec spec.yaml", (count) => ({ "a.js": lines(count, total), "spec.yaml": `entry: "total*"\n${STRUCTURAL}` })],
  ["tags in a file", 200, "lint a.js", (count) => ({ "a.js": lines(count, (at) => `/** @bbcheck { pure: true } */\n${total(at)}`) })],
  ["mappings in the settings", 250, "lint", (count) => ({
    ...Object.fromEntries(Array.from({ length: count }, (_, at) => [`f${at}.js`, total(at)])),
    "total.yaml": `entry: "total*"\n${STRUCTURAL}`,
    "bbcheck.yaml": `specs:\n${lines(count, (at) => `  f${at}.js: total.yaml`)}`,
  })],
  ["fixes in a file", 20, "lint a.js --spec spec.yaml --diff", (count) => ({
    "a.js": lines(count, (at) => `export function fee${at}(age) { return age <= 18 ? 0 : 5; }`),
    "spec.yaml": 'entry: "fee*"\nparams: { age: int }\nconstraints: { A: { guards: [{ when: age < 18, returns: 0 }], otherwise: 5 } }',
  })],
  ["hits in a source file", 3000, "scan a.js", (count) => ({
    "a.js": lines(count, (at) => `function save${at}(log) { log("SUCCESS"); log("ERROR"); }`),
  })],
  ["functions in a file, under infer", 200, "infer a.js --no-cache", (count) => ({ "a.js": lines(count, total) })],
  ["guards in a function", 20, "lint a.js --spec spec.yaml", (count) => ({
    "a.js": `export function grade(n) {\n${lines(count, (at) => `if (n < ${at * 10}) return ${at};`)}\nreturn -1; }`,
    "spec.yaml": `params: { n: int }\nconstraints:\n  Z: { otherwise: -1 }\n  G:\n    guards:\n${lines(count, (at) => `      - { when: n < ${at * 10}, returns: ${at} }`)}`,
  })],
  ["depth of helpers", 15, "lint a.js --spec spec.yaml", (count) => ({
    "a.js": `${total(0).slice(7)}\n${lines(count, (at) => `function total${at + 1}(xs) { return total${at}(xs) + 1; }`)}`,
    "spec.yaml": `entry: total${count}\n${STRUCTURAL}`,
  })],
];

/** An analysis that gives up is quick, and its time says nothing.
 * @param {string} binary @param {string} words @param {string} folder @param {string} name */
function assertDecided(binary, words, folder, name) {
  const asked = [...words.split(" ").filter((word) => word !== "--diff"), "--format", "json"];
  const { stdout } = spawnSync(binary, asked, { cwd: folder, encoding: "utf8", maxBuffer: Infinity });
  if (JSON.parse(stdout).errors || /"unknown"/.test(stdout)) throw new Error(`${name}: not everything is decided`);
}

/** @param {string} binary */
export function scaling(binary) {
  for (const [name, count, words, filesOf] of SHAPES) {
    const [small, large] = [count, count * 10].map((size) => {
      const folder = fs.mkdtempSync(path.join(os.tmpdir(), "bbcheck-bench-"));
      for (const [file, text] of Object.entries(filesOf(size))) fs.writeFileSync(path.join(folder, file), text);
      assertDecided(binary, words, folder, `${name}, ${size}`);
      const [cost] = sideBySide([[binary, ...words.split(" ")]], folder, 3);
      fs.rmSync(folder, { recursive: true });
      return cost;
    });
    const ratios = `time x${(large.ms / small.ms).toFixed(1)}, memory x${(large.mb / small.mb).toFixed(1)}`;
    console.log(`${name}, ${count} to ${count * 10}: ${spelt(small)} to ${spelt(large)}; ${ratios}`);
  }
}
