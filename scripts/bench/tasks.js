// Lays the candidates of a task out as one file each.

import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import YAML from "yaml";

/** The code artifacts of a task file, cut at each banner such as `// ---- name ----`.
 * @type {(file: string) => [string, string][]} */
function artifactsOf(file) {
  /** @type {{ id: string, type: string, content: string }[]} */
  const artifacts = YAML.parse(fs.readFileSync(file, "utf8")).artifacts;
  return artifacts.filter(({ type }) => type === "code").flatMap(({ id, content }) =>
    content.split(/^(?=\/\/ -{3,} )/m).map((code) => /** @type {[string, string]} */ ([`${/^\/\/ -+ (\S+)/.exec(code)?.[1] ?? id}.ts`, code])));
}

/** Calls `visit` with a scratch folder that holds the `spec.yaml` of `task`, and with the name of each candidate there.
 * @type {(task: string, visit: (folder: string, file: string) => void) => void} */
export function eachCandidate(task, visit) {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), "bbcheck-bench-"));
  const taskFile = path.join(task, "task.yaml");
  /** @type {[string, string][]} */
  const files = fs.existsSync(taskFile)
    ? artifactsOf(taskFile)
    : fs.readdirSync(task).filter((name) => /\.[jt]s$/.test(name)).map((name) => [name, fs.readFileSync(path.join(task, name), "utf8")]);
  fs.copyFileSync(path.join(task, "spec.yaml"), path.join(folder, "spec.yaml"));
  for (const [name, code] of files) fs.writeFileSync(path.join(folder, name), code);
  for (const [name] of files) visit(folder, name);
  fs.rmSync(folder, { recursive: true });
}
