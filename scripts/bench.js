// Measures bbcheck beside oxlint and Biome, which it installs from npm together with its corpus. It needs Linux.
//
//     node scripts/bench.js BINARY [packages] [candidate] [editor] [scaling] [infer]
//
// With no part named, all but `infer` run.

import { spawnSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { sideBySide, spelt } from "./bench/measure.js";
import { corpus, install, modules, root } from "./bench/packages.js";
import { scaling } from "./bench/scaling.js";

const [binary, named] = [path.resolve(process.argv[2]), process.argv.slice(3)];
const oxlint = path.join(modules, ".bin/oxlint");
const biome = path.join(modules, `@biomejs/cli-linux-${os.arch()}/biome`);
const size = install();

/** @type {(words: string[]) => any} */
const report = (words) => JSON.parse(spawnSync(binary, [...words, "--format", "json"], { cwd: corpus, encoding: "utf8", maxBuffer: 1 << 30 }).stdout);

function packages() {
  const [ours, theirs] = sideBySide([[binary, "lint", "."], [oxlint, "--silent", "."]], corpus, 7);
  console.log(`${size.files} files, ${(size.bytes / 1e6).toFixed(0)} MB, ${os.availableParallelism()} threads: lint ${spelt(ours)}, oxlint ${spelt(theirs)}`);
  console.log(`  ratio ${(ours.ms / theirs.ms).toFixed(2)} in time, ${(ours.mb / theirs.mb).toFixed(2)} in memory`);
  const { findings } = report(["lint", "."]);
  console.log(`  findings in ${size.lines} lines: ${findings.length}`);
  for (const { file, line, rule } of findings) console.log(`    ${file}:${line} ${rule}`);
}

function candidate() {
  for (const task of fs.readdirSync(path.join(root, "tasks"))) {
    const folder = fs.mkdtempSync(path.join(os.tmpdir(), "bbcheck-bench-"));
    fs.cpSync(path.join(root, "tasks", task), folder, { recursive: true });
    for (const file of fs.readdirSync(folder).filter((name) => name !== "spec.yaml")) {
      const [ours, ox, native] = sideBySide([[binary, "lint", file, "--spec", "spec.yaml"], [oxlint, file], [biome, "lint", file]], folder, 11);
      const ratios = `${(ours.ms / ox.ms).toFixed(2)} of oxlint's ${ox.ms.toFixed(0)} ms, ${(ours.ms / native.ms).toFixed(2)} of Biome's ${native.ms.toFixed(0)} ms`;
      console.log(`${task}/${file}: ${ours.ms.toFixed(1)} ms, ${ratios}`);
    }
    fs.rmSync(folder, { recursive: true });
  }
}

function editor() {
  spawnSync(process.execPath, [path.join(root, "scripts/bench-editor.js"), binary], { stdio: "inherit" });
}

function infer() {
  /** @type {Map<string, number>} */
  const reasons = new Map();
  for (const folder of ["eslint", "@babel", "ramda"]) {
    const start = performance.now();
    /** @type {{ functions: any[], errors?: string[] }} */
    const { functions, errors = [] } = report(["infer", folder]);
    const share = (/** @type {(it: any) => boolean} */ test) => `${((100 * functions.filter(test).length) / functions.length).toFixed(0)}%`;
    const purity = (/** @type {any} */ it) => ["stateless", "keeps-input", "deterministic", "no-io"].map((check) => it.effects[check].status);
    const effects = share((it) => purity(it).includes("violated") || !purity(it).includes("unknown"));
    const decided = `effects ${effects}, time ${share((it) => it.time.bound)}, space ${share((it) => it.space.bound)}`;
    console.log(`infer ${folder}: ${functions.length} functions in ${((performance.now() - start) / 1000).toFixed(0)} s, ${errors.length} errors; ${decided}`);
    for (const { time } of functions.filter((it) => !it.time.bound)) {
      const reason = time.reason.replace(/ \([^()]*line \d+\)$/, "").replace(/`.*`/, "X");
      reasons.set(reason, (reasons.get(reason) ?? 0) + 1);
    }
  }
  for (const [reason, count] of [...reasons].toSorted((a, b) => b[1] - a[1]).slice(0, 3)) console.log(`  ${count}: ${reason}`);
}

for (const [name, part] of Object.entries({ packages, candidate, editor, scaling: () => scaling(binary), infer })) {
  if (named.includes(name) || (named.length === 0 && name !== "infer")) part();
}
