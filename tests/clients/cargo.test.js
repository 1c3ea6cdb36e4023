// Each install compiles bbcheck itself, unoptimised and in the shared target folder, so the dependencies are not built again.

import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { after, beforeEach, test } from "node:test";
import { BAD, Folder, SPEC, assertGuardsCommits, documented, project, target } from "./support.js";

/** A repository whose one commit is this work tree, so that what is tested need not be committed. */
const clone = new Folder();
clone.sh(`git -C "$ROOT" ls-files -z --cached --others --exclude-standard | tar -C "$ROOT" --null --ignore-failed-read -T - -cf - | tar -xf -
  git init -q && git add . && git commit -qm snapshot`);

/** Cargo takes a crate or a git checkout to be unchanged since it last built one, which would test an older bbcheck. */
function forgetBuilds() {
  const records = path.join(target, "debug/.fingerprint");
  for (const name of fs.readdirSync(records).filter((name) => name.startsWith("bbcheck-"))) {
    fs.rmSync(path.join(records, name), { recursive: true });
  }
}
beforeEach(forgetBuilds);
after(forgetBuilds);

function building(folder) {
  Object.assign(folder.env, { CARGO_TARGET_DIR: target, CARGO_INCREMENTAL: "0", CARGO_PROFILE_DEV_OPT_LEVEL: "0" });
  return folder;
}

function assertInstalls(source) {
  const folder = building(new Folder({ "spec.yaml": SPEC, "admit.js": BAD }));
  folder.sh(`${source} --locked --debug --root installed`);
  assert.match(folder.sh("installed/bin/bbcheck judge admit.js --budget 50", 1).stdout, /error\[A\] check-boundary/);
  assert.match(folder.sh("installed/bin/bbcheck explain loop-bound").stdout, /^# loop-bound/);
}

function withPreCommit(folder, id, source = clone) {
  const commit = source.sh("git rev-parse HEAD").stdout.trim();
  const config = documented("hooks.md", "pre-commit")[0].replace("REPOSITORY", source.path).replace("COMMIT", commit);
  folder.write(".pre-commit-config.yaml", config.replace("id: bbcheck", `id: ${id}`));
  folder.env.PRE_COMMIT_HOME = new Folder().path;
  folder.sh("git init -q && git add . && pre-commit install --install-hooks");
  return folder;
}

test("cargo installs from the crate that it packages", () => {
  clone.sh("cargo package --locked --no-verify --target-dir target");
  assertInstalls(`tar xf '${clone.path}'/target/package/bbcheck-*.crate && cargo install --path bbcheck-*`);
});

test("cargo installs from a git URL", () => assertInstalls(`cargo install --git 'file://${clone.path}'`));

test("pre-commit builds the hook from a clone, and guards commits", () => {
  const folder = withPreCommit(building(new Folder()), "bbcheck");
  folder.env.BBCHECK_PROFILE = "dev";
  assertGuardsCommits(folder, `'${path.join(target, "debug/bbcheck")}' lint --fix`);
});

test("pre-commit builds with the locked dependencies or not at all", () => {
  const stale = new Folder();
  stale.sh(`git clone -q '${clone.path}' . && sed -i.bak 's/^version = .*/version = "99.0.0"/' Cargo.toml && git commit -qam stale`);
  const folder = withPreCommit(building(new Folder()), "bbcheck", stale);
  assert.match(folder.sh("git commit -m first", 1).all, /--locked was passed/);
});

test("pre-commit runs the bbcheck on the PATH, on all files too", () => {
  const folder = withPreCommit(project(), "bbcheck-system");
  assertGuardsCommits(folder);
  folder.sh("git commit --no-verify -am stricter");
  assert.match(folder.sh("pre-commit run --all-files", 1).stdout, /error\[A\]/);
  assert.match(folder.sh("git rm -q admit.js && pre-commit run --verbose").all, /dropped-contract/);
});

test("the wheel installs with pip and with pre-commit, where there is no Rust", () => {
  const built = building(new Folder());
  built.sh(`cd '${clone.path}/packages/python' && maturin build --profile dev --out '${built.path}'`);
  const wheel = path.join(built.path, fs.readdirSync(built.path)[0]);
  assert.match(wheel, /bbcheck-[\d.]+-py3-none-.*\.whl$/);

  const withoutRust = (folder) => {
    const folders = folder.env.PATH.split(path.delimiter);
    folder.env.PATH = folders.filter((it) => !fs.existsSync(path.join(it, "cargo"))).join(path.delimiter);
    folder.sh("command -v cargo", 1);
    return folder;
  };
  const user = withoutRust(new Folder({ "spec.yaml": SPEC, "admit.js": BAD }));
  user.sh(`python3 -m venv .venv && .venv/bin/pip install --quiet --no-index '${wheel}'`);
  assert.match(user.sh(".venv/bin/bbcheck judge admit.js --budget 50", 1).stdout, /error\[A\] check-boundary/);
  user.write("grade.py", documented("python.md", "Judging")[0]);
  user.sh(`cp '${clone.path}'/tests/data-set/* .`);
  assert.match(user.sh(".venv/bin/python grade.py").stdout, /^True 1.0\n0.66/);

  const config = documented("hooks.md", "pre-commit")[1].replace("WHEEL", wheel);
  const hooked = withoutRust(new Folder({ ".pre-commit-config.yaml": config }));
  hooked.env.PRE_COMMIT_HOME = new Folder().path;
  hooked.sh("git init -q && git add . && pre-commit install --install-hooks");
  assertGuardsCommits(hooked, `'${user.path}/.venv/bin/bbcheck' lint --fix`);
});
