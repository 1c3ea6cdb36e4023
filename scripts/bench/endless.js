// What a candidate costs that never ends, fills memory or recurses for ever.

import { spawnSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { median, sideBySide } from "./measure.js";

const SPEC = `entry: total
params: { xs: { array: { int: [0, 999] } } }
reference: (xs) => xs.reduce((sum, x) => sum + x, 0)
constraints: { A: { matches-reference: true }, B: { time: O(n) } }
examples: [{ args: [[]], returns: 0 }, { args: [[7]], returns: 7 }, { args: [[120, 35, 6]], returns: 161 }]`;

const BODIES = {
  "no step": "let sum = 0, at = 0; while (at < xs.length) sum += xs[at]; return sum;",
  "wrong way": "let sum = 0; for (let at = 0; at < xs.length; at--) sum += Math.abs(xs[at]); return sum;",
  "steps over its end": "let sum = 0; for (let at = 0; at !== xs.length; at += 2) sum += xs[at] + xs[at + 1]; return sum;",
  "on a rare input": "let sum = 0; for (let x of xs) { sum += x; while (x > 990 && x !== 1) x = 1990 - x; } return sum;",
  "grows its own list": "let sum = 0; for (const x of xs) { sum += x; xs.push(0); } return sum;",
  "fills memory": "const rows = []; while (xs.length > 0) rows.push(new Array(1e5).fill(xs[0])); return 0;",
  "doubles a string": "let text = xs.join(); while (text.length > 0) text += text; return 0;",
  "recurses": "return xs[0] + total(xs.slice(1));",
  "never settles": "return new Promise((resolve) => xs.length === 0 && resolve(0));",
  "polls itself": "return (async () => { while (xs.length > 0) await null; return 0; })();",
};

/** @param {string} binary */
export function endless(binary) {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), "bbcheck-bench-"));
  fs.writeFileSync(path.join(folder, "spec.yaml"), SPEC);
  const words = ["judge", "a.js", "--spec", "spec.yaml"];
  const times = Object.entries(BODIES).map(([name, body]) => {
    fs.writeFileSync(path.join(folder, "a.js"), `function total(xs) { ${body} }`);
    if (spawnSync(binary, words, { cwd: folder }).status !== 1) throw new Error(`${name}: it is not found to violate`);
    const [{ ms }] = sideBySide([[binary, ...words]], folder, 5);
    console.log(`${name}: ${ms.toFixed(0)} ms`);
    return ms;
  });
  fs.rmSync(folder, { recursive: true });
  console.log(`  ${times.length} endless candidates: median ${median(times).toFixed(0)} ms, at most ${Math.max(...times).toFixed(0)} ms`);
}
