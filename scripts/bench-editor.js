// Times the language server's answer to an edit of a 2,000-line file, and `lint` on 5,000 files that have no spec.
//
//     node scripts/bench-editor.js BINARY

import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { pathToFileURL } from "node:url";

const ROUNDS = 21;
const SPEC = `entry: climb0
params: { steps: { array: int } }
constraints: { A: { pure: true }, B: { passes: 1 }, C: { space: O(1) }, D: { time: O(n) } }`;
const binary = path.resolve(process.argv[2]);
const scratch = fs.mkdtempSync(path.join(os.tmpdir(), "bbcheck-bench-"));

/** Ten lines.
 * @type {(index: number, comment: string) => string} */
const climb = (index, comment) => `/** ${comment} */
export function climb${index}(steps) {
  let run = 0, best = 0;
  for (let i = 0; i < steps.length; i++) {
    run = steps[i] > 0 ? run + steps[i] : 0;
    if (run > best) best = run;
  }
  return best + ${index};
}

`;

/** @type {(label: string, round: (index: number) => unknown, rounds?: number) => Promise<void>} */
async function time(label, round, rounds = ROUNDS) {
  const times = [];
  for (let index = 0; index < rounds; index++) {
    const start = performance.now();
    await round(index);
    times.push(performance.now() - start);
  }
  console.log(`${label}: median ${times.toSorted((a, b) => a - b)[rounds >> 1].toFixed(1)} ms`);
}

/** @type {(label: string, spec: string | null, tags: number) => Promise<void>} */
async function timeEdits(label, spec, tags) {
  const folder = fs.mkdtempSync(path.join(scratch, "editor-"));
  if (spec) fs.writeFileSync(path.join(folder, "spec.yaml"), spec);
  const server = spawn(binary, ["lsp"], { stdio: ["pipe", "pipe", "inherit"] });
  /** Every message here draws exactly one in return.
   * @param {object} message */
  const exchange = async (message) => {
    const body = JSON.stringify({ jsonrpc: "2.0", ...message });
    server.stdin.write(`Content-Length: ${Buffer.byteLength(body)}\r\n\r\n${body}`);
    for (let answer = ""; !answer.endsWith("}"); ) answer += (await once(server.stdout, "data"))[0];
  };
  const uri = pathToFileURL(path.join(folder, "a.js")).href;
  const text = Array.from({ length: 200 }, (_, at) => climb(at, at < tags ? "@bbcheck { pure: true }" : "")).join("");
  const range = { start: { line: 9, character: 0 }, end: { line: 9, character: 0 } };
  await exchange({ id: 0, method: "initialize", params: { capabilities: {} } });
  await exchange({ method: "textDocument/didOpen", params: { textDocument: { uri, languageId: "", version: 0, text } } });
  await time(`an edit, ${label}`, (index) => {
    const params = { textDocument: { uri, version: index + 1 }, contentChanges: [{ range, text: ";" }] };
    return exchange({ method: "textDocument/didChange", params });
  });
  server.stdin.end();
}

await timeEdits("with no spec", null, 0);
await timeEdits("with a spec of four constraints", SPEC, 0);
await timeEdits("with ten tagged functions", null, 10);

const tree = path.join(scratch, "tree");
for (let index = 0; index < 5000; index++) {
  const folder = path.join(tree, `part${index % 25}`, `folder${index % 500}`);
  fs.mkdirSync(folder, { recursive: true });
  fs.writeFileSync(path.join(folder, `file${index}.js`), climb(index, ""));
}
await time("lint, 5,000 files of ten lines in 500 folders", () => spawnSync(binary, ["lint"], { cwd: tree }), 5);
fs.rmSync(scratch, { recursive: true });
