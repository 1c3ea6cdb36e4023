// Measures bbcheck beside fast-check, oxlint and Biome. It installs the last two from npm, with its corpus, and needs Linux.
//
//     node scripts/bench.js BINARY [packages] [candidate] [judge] [endless] [editor] [scaling] [batch] [infer] [TASK/…]
//
// With no part named, all but `batch` and `infer` run. A TASK is a folder to take candidates from, in place of `tasks/*`.

import { spawnSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import YAML from "yaml";
import { batch } from "./bench/batch.js";
import { endless } from "./bench/endless.js";
import { infer } from "./bench/infer.js";
import { median, sideBySide, spelt } from "./bench/measure.js";
import { corpus, install, modules, root } from "./bench/packages.js";
import { harness } from "./bench/rival.js";
import { scaling } from "./bench/scaling.js";
import { eachCandidate } from "./bench/tasks.js";

const binary = path.resolve(process.argv[2]);
const [named, given] = [false, true].map((isPath) => process.argv.slice(3).filter((word) => word.includes("/") === isPath));
const tasks = given.length > 0 ? given : fs.readdirSync(path.join(root, "tasks")).map((name) => path.join(root, "tasks", name));
const oxlint = path.join(modules, ".bin/oxlint");
const biome = path.join(modules, `@biomejs/cli-linux-${os.arch()}/biome`);
const size = install();

/** @type {(words: string[], cwd?: string) => any} */
const report = (words, cwd = corpus) => JSON.parse(spawnSync(binary, [...words, "--format", "json"], { cwd, encoding: "utf8", maxBuffer: 1 << 30 }).stdout);

function packages() {
  const [ours, theirs] = sideBySide([[binary, "lint", "."], [oxlint, "--silent", "."]], corpus, 7);
  console.log(`${size.files} files, ${(size.bytes / 1e6).toFixed(0)} MB, ${os.availableParallelism()} threads: lint ${spelt(ours)}, oxlint ${spelt(theirs)}`);
  console.log(`  ratio ${(ours.ms / theirs.ms).toFixed(2)} in time, ${(ours.mb / theirs.mb).toFixed(2)} in memory`);
  const { findings } = report(["lint", "."]);
  console.log(`  findings in ${size.lines} lines: ${findings.length}`);
  for (const { file, line, rule } of findings) console.log(`    ${file}:${line} ${rule}`);
}

/** @type {(label: string, ratios: number[]) => string} */
const spread = (label, ratios) => `${Math.min(...ratios).toFixed(2)} to ${Math.max(...ratios).toFixed(2)} of ${label}, median ${median(ratios).toFixed(2)}`;

/** Times commands on each candidate of each task. The first is bbcheck's, and the others are its peers'.
 * @type {(peers: string[], commands: (folder: string, file: string) => string[][]) => void} */
function onCandidates(peers, commands) {
  /** @type {number[][]} */
  const all = [];
  for (const task of tasks) {
    eachCandidate(task, (folder, file) => {
      const [ours, ...theirs] = sideBySide(commands(folder, file), folder, 11);
      const ratios = theirs.map(({ ms }, at) => `${(ours.ms / ms).toFixed(2)} of ${peers[at]}'s ${ms.toFixed(0)} ms`);
      console.log(`${path.basename(task)}/${file}: ${ours.ms.toFixed(1)} ms, ${ratios.join(", ")}`);
      all.push(theirs.map(({ ms }) => ours.ms / ms));
    });
  }
  console.log(`  ${all.length} candidates: ${peers.map((peer, at) => spread(peer, all.map((ratios) => ratios[at]))).join("; ")}`);
}

function candidate() {
  onCandidates(["oxlint", "Biome"], (_, file) => [[binary, "lint", file, "--spec", "spec.yaml"], [oxlint, file], [biome, "lint", file]]);
}

function judge() {
  onCandidates(["fast-check"], (folder, file) => {
    const words = [file, "--spec", "spec.yaml"];
    const [spec, code] = ["spec.yaml", file].map((name) => fs.readFileSync(path.join(folder, name), "utf8"));
    const { entry } = report(["lint", ...words], folder).candidates[0];
    fs.writeFileSync(path.join(folder, "rival.mjs"), harness(YAML.parse(spec, { logLevel: "silent" }), code, entry));
    const { stderr } = spawnSync(process.execPath, ["rival.mjs"], { cwd: folder, encoding: "utf8" });
    if (stderr) throw new Error(`the harness for ${file} fails: ${stderr}`);
    return [[binary, "judge", ...words], [process.execPath, "rival.mjs"]];
  });
}

function editor() {
  spawnSync(process.execPath, [path.join(root, "scripts/bench-editor.js"), binary], { stdio: "inherit" });
}

const usual = { packages, candidate, judge, endless: () => endless(binary), editor, scaling: () => scaling(binary) };
/** @type {Record<string, () => unknown>} */
const parts = { ...usual, infer: () => infer(binary, oxlint), batch: () => batch(binary, path.join(root, "tasks/longest-climb")) };
for (const name of named.length > 0 ? named : Object.keys(usual)) {
  if (!(name in parts)) throw new Error(`there is no part "${name}"`);
  await parts[name]();
}
