// Times `bbcheck scan` on a generated log beside `rg -U` with the same regex, and measures its memory. It needs
// ripgrep and GNU time, and room for the log in the temporary folder.
//
//     node scripts/bench-scan.js BINARY [MEGABYTES]

import { spawnSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";

const ROUNDS = 3;
const [binary, megabytes = "1024"] = process.argv.slice(2);
const regex = JSON.parse(fs.readFileSync(new URL("../rules/status-contradiction.json", import.meta.url), "utf8")).log_regex;

let state = 1;
/** @param {number} count */
const below = (count) => (state = (state * 48271) % 2147483647) % count;

/** About a megabyte of a build log. One line in `spacing` is a success, and none but the last is contradicted.
 * @param {number} spacing */
function block(spacing) {
  const verbs = ["fetching", "compiling", "linking", "uploading", "checking"];
  const lines = Array.from({ length: 13000 }, (_, at) => {
    const words = at % spacing === 0 ? "OK: stored" : at % spacing === 10 ? "ERROR retrying" : `INFO ${verbs[below(verbs.length)]}`;
    return `2031-04-0${1 + below(9)}T10:${10 + below(50)}:${10 + below(50)}Z worker-${below(32)} ${words} package-${below(1e5)} in ${below(900)} ms (cache ${below(1e6)})\n`;
  });
  return Buffer.from(`${lines.join("")}MERGED: change ${below(1e4)}\nORPHAN commit is not on main\n`);
}

/** @type {(program: string, words: string[]) => { seconds: number, megabytes: number, output: string }} */
function measure(program, words) {
  const { status, stdout, stderr } = spawnSync("time", ["-f", "%e %M", program, ...words], { encoding: "utf8", maxBuffer: 1 << 30 });
  if (status !== 0 && status !== 1) throw new Error(`${program} ended with ${status}: ${stderr}`);
  const [seconds, kilobytes] = (stderr.trim().split("\n").at(-1) ?? "").split(" ").map(Number);
  return { seconds, megabytes: kilobytes / 1024, output: stdout };
}

const scratch = fs.mkdtempSync(path.join(os.tmpdir(), "bbcheck-bench-"));
const log = path.join(scratch, "build.log");
try {
  for (const spacing of [1000, 20]) {
    const blocks = Array.from({ length: 8 }, () => block(spacing));
    const file = fs.openSync(log, "w");
    let planted = 0;
    for (let bytes = 0; bytes < Number(megabytes) * 2 ** 20; planted++) bytes += fs.writeSync(file, blocks[planted % blocks.length]);
    fs.closeSync(file);
    // The two take turns, so that other load on the machine falls on both.
    const rounds = Array.from({ length: ROUNDS }, () => [
      measure(binary, ["scan", log, "--format", "short"]),
      measure("rg", ["-U", "--line-number", "--no-config", regex, log]),
    ]);
    const hits = rounds[0][0].output.split("\n").length - 1;
    if (hits !== planted) throw new Error(`${planted} hits were planted, and ${hits} found`);
    const [ours, theirs] = [0, 1].map((side) => rounds.map((round) => round[side]).toSorted((a, b) => a.seconds - b.seconds)[ROUNDS >> 1]);
    const peak = Math.max(...rounds.map(([own]) => own.megabytes));
    console.log(
      `${megabytes} MB, 1 line in ${spacing} a success, ${hits} hits: scan ${ours.seconds} s in ${peak.toFixed(0)} MB, `
        + `rg ${theirs.seconds} s in ${theirs.megabytes.toFixed(0)} MB, ratio ${(ours.seconds / theirs.seconds).toFixed(2)}`,
    );
  }
} finally {
  fs.rmSync(scratch, { recursive: true });
}
