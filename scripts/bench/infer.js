// How much of three packages `infer` decides, and what it costs with an empty cache and after an edit.

import { spawnSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { median, once, sideBySide } from "./measure.js";
import { corpus } from "./packages.js";

const PURITY = ["stateless", "keeps-input", "deterministic", "no-io"];
const EDITS = 5;

/** @type {(functions: any[]) => string} */
function decided(functions) {
  const share = (/** @type {(it: any) => boolean} */ test) => `${((100 * functions.filter(test).length) / functions.length).toFixed(0)}%`;
  const effects = share((it) => PURITY.every((check) => it.effects[check].status !== "unknown" || it.effects[check].given));
  return `${functions.length} functions; effects ${effects}, time ${share((it) => it.time.bound)}, space ${share((it) => it.space.bound)}`;
}

/** @type {(binary: string, oxlint: string) => void} */
export function infer(binary, oxlint) {
  const scratch = fs.mkdtempSync(path.join(os.tmpdir(), "bbcheck-bench-"));
  process.env.BBCHECK_CACHE = path.join(scratch, "cache");
  for (const name of ["eslint", "@babel", "ramda"]) {
    const folder = path.join(scratch, name);
    fs.cpSync(path.join(corpus, name), folder, { recursive: true });
    const cold = once([binary, "infer", "."], folder);
    const [peer] = sideBySide([[oxlint, "--silent", "."]], folder, 3);
    const { functions } = JSON.parse(spawnSync(binary, ["infer", ".", "--format", "json"], { cwd: folder, encoding: "utf8", maxBuffer: 1 << 30 }).stdout);
    /** @type {string[]} */
    const files = [...new Set(functions.map((/** @type {any} */ it) => it.file))].map(String);
    const warm = Array.from({ length: EDITS }, (_, at) => {
      fs.appendFileSync(path.join(folder, files[Math.floor(((at + 0.5) * files.length) / EDITS)]), "\n// edited\n");
      return once([binary, "infer", "."], folder).cpu / cold.cpu;
    });
    console.log(`infer ${name}: ${decided(functions)}`);
    console.log(`  cold: ${(cold.cpu / 1000).toFixed(1)} s of CPU, ${(cold.cpu / peer.cpu).toFixed(0)} times oxlint's, ${cold.mb.toFixed(0)} MB`);
    console.log(`  after an edit: ${Math.min(...warm).toFixed(2)} to ${Math.max(...warm).toFixed(2)} of that, median ${median(warm).toFixed(2)}`);
  }
  fs.rmSync(scratch, { recursive: true });
}
