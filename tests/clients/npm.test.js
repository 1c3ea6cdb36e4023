import assert from "node:assert/strict";
import path from "node:path";
import { test } from "node:test";
import { BAD, Folder, SPEC, assertGuardsCommits, binary, documented, modules } from "./support.js";

const pack = (binaries) => new Folder().sh(`node "$ROOT/packages/npm/pack.js" --out . ${binaries}`).stdout.trim();
const packed = pack(`'${binary}'`);
const FIX = "npx --no bbcheck lint --fix";

/** An empty project that has the package, and no other bbcheck. */
function installed(files = {}, tarball = packed) {
  const folder = new Folder({ "package.json": "{}", ".gitignore": "node_modules", ...files }).using(path.join(modules, ".bin"));
  folder.sh(`git init -q && npm install --save-dev --offline --no-audit --no-fund '${tarball}' && git add . && git commit -qm start`);
  return folder;
}

test("npx runs the package, with its input, its exit status and its tracer", () => {
  const folder = installed({ "spec.yaml": SPEC, "admit.js": BAD });
  assert.match(folder.sh("npx --no bbcheck lint - --format short < admit.js", 1).stdout, /^<stdin>:2:\d+: error\[A\]/);
  assert.match(folder.sh("npx --no bbcheck judge admit.js --budget 50", 1).stdout, /admit +violates/);
});

test("Yarn runs the package from Plug'n'Play", () => {
  const folder = new Folder({ "package.json": "{}", "yarn.lock": "", "spec.yaml": SPEC, "admit.js": BAD });
  Object.assign(folder.env, { YARN_ENABLE_TELEMETRY: "0", YARN_ENABLE_NETWORK: "0", YARN_GLOBAL_FOLDER: new Folder().path });
  folder.using(path.join(modules, ".bin")).sh(`yarn add --dev 'bbcheck@file:${packed}'`);
  assert.match(folder.sh("yarn run bbcheck lint admit.js", 1).stdout, /error\[A\]/);
});

test("the package says so when it has no binary for the platform", () => {
  const folder = installed({}, pack('aix-ppc64="$ROOT/LICENSE"'));
  assert.match(folder.sh("npx --no bbcheck lint", 2).all, /holds bbcheck for aix-ppc64, and not for/);
});

test("the first minute goes as documented", () => {
  const [code, start, regress] = documented("install.md", "The first minute");
  const folder = installed();
  folder.using(path.join(folder.path, "node_modules/.bin")).write("total.js", code);
  folder.sh(start);
  assert.match(folder.sh(regress, 1).all, /error\[pure\] input-mutation[^]*prices\.sort\(\)/);
  folder.sh("sed -i.bak 's/.sort()/ /' total.js && git commit -am mended");
});

for (const [manager, file, setup] of [
  ["husky", ".husky/pre-commit", "husky"],
  ["lint-staged", ".lintstagedrc.json", "printf '#!/bin/sh\\nlint-staged' > .git/hooks/pre-commit; chmod +x .git/hooks/pre-commit"],
  ["lefthook", "lefthook.yml", "lefthook install"],
]) {
  test(`${manager} guards commits with the documented lines`, () => {
    const folder = installed({ [file]: documented("hooks.md", manager)[0] });
    folder.sh(setup);
    assertGuardsCommits(folder, FIX);
  });
}
