import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { after } from "node:test";
import { fileURLToPath } from "node:url";

export const root = fileURLToPath(new URL("../..", import.meta.url));
export const target = process.env.CARGO_TARGET_DIR ?? path.join(root, "target");
export const binary = path.join(target, "debug/bbcheck");
export const modules = path.join(root, "tests/clients/node_modules");

const scratch = fs.mkdtempSync(path.join(os.tmpdir(), "bbcheck-clients-"));
after(() => fs.rmSync(scratch, { recursive: true }));

export const SPEC = `entry: admit
params: { age: int }
constraints:
  A: { guards: [{ when: age < 18, returns: minor }] }
  B: { otherwise: adult }
  C: { pure: true }
`;
export const GOOD = `export function admit(age) {\n  /* 😀é */ if (age < 18) return "minor";\n  return "adult";\n}\n`;
export const BAD = GOOD.replace("<", "<=");

/** A scratch folder, with a shell that has none of the user's git settings. */
export class Folder {
  path = fs.mkdtempSync(path.join(scratch, "folder-"));
  env = {
    ...Object.fromEntries(Object.entries(process.env).filter(([name]) => !/^(GIT_(DIR|INDEX_FILE|WORK_TREE)|CI)$/.test(name))),
    GIT_CONFIG_GLOBAL: os.devNull,
    GIT_AUTHOR_NAME: "test",
    GIT_AUTHOR_EMAIL: "test@example.com",
    GIT_COMMITTER_NAME: "test",
    GIT_COMMITTER_EMAIL: "test@example.com",
    ROOT: root,
  };

  constructor(files = {}) {
    for (const [name, text] of Object.entries(files)) this.write(name, text);
  }

  write(name, text) {
    fs.mkdirSync(path.dirname(path.join(this.path, name)), { recursive: true });
    fs.writeFileSync(path.join(this.path, name), text, { mode: text.startsWith("#!") ? 0o755 : 0o644 });
  }

  using(...folders) {
    this.env.PATH = [...folders, this.env.PATH].join(path.delimiter);
    return this;
  }

  /** Runs a script, holds it to an exit status, and gives what it printed. */
  sh(script, status = 0) {
    const run = spawnSync("bash", ["-ec", script], { cwd: this.path, env: this.env, encoding: "utf8", timeout: 1_800_000 });
    assert.equal(run.status, status, `${script}\n${run.stdout}${run.stderr}`);
    return { stdout: run.stdout, all: run.stdout + run.stderr };
  }
}

/** A folder with the debug build on its PATH. */
export const project = (files) => new Folder(files).using(path.dirname(binary));

/** The fenced blocks under a heading of a page, so that what the docs say is what is tested. */
export function documented(page, heading) {
  const sections = fs.readFileSync(path.join(root, "docs", page), "utf8").split(/^##+ /m);
  const section = sections.find((text) => text.startsWith(`${heading}\n`));
  return [...section.matchAll(/^```\w*\n(.*?)^```$/gms)].map((match) => match[1]);
}

/** With a hook in place, a violation cannot be committed, and its fix can. */
export function assertGuardsCommits(folder, fix = "bbcheck lint --fix") {
  folder.write("spec.yaml", SPEC);
  folder.write("admit.js", BAD);
  assert.match(folder.sh("git add . && git commit -m bad", 1).all, /error\[A\] check-boundary/);
  folder.sh(`${fix} && git commit -am good`);
  assert.equal(folder.sh("git show HEAD:admit.js").stdout, GOOD);
  folder.write("spec.yaml", SPEC.replace("18", "21"));
  assert.match(folder.sh("git commit -am stricter", 1).all, /admit\.js:2/);
}
