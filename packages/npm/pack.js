// Makes the npm package, which wraps one binary for each platform, and prints its path.
//
//     node packages/npm/pack.js [--out FOLDER] [PLATFORM=]BINARY...
//
// PLATFORM is Node's `platform-arch`, such as `darwin-arm64`. The default is this machine's.

import { execSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";

const root = fileURLToPath(new URL("../..", import.meta.url));
const { values, positionals } = parseArgs({ options: { out: { type: "string" } }, allowPositionals: true });
const binaries = positionals.map((word) => {
  const [, platform = `${process.platform}-${process.arch}`, file] = /^(?:(\w+-\w+)=)?(.*)$/s.exec(word) ?? [];
  return { platform, file };
});
const missing = binaries.find(({ file }) => !fs.statSync(file, { throwIfNoEntry: false })?.isFile());
if (missing || binaries.length === 0) {
  console.error(missing ? `there is no file ${missing.file}` : "usage: pack.js [--out FOLDER] [PLATFORM=]BINARY...");
  process.exit(2);
}

const crate = fs.readFileSync(path.join(root, "Cargo.toml"), "utf8");
/** @param {string} key */
const field = (key) => new RegExp(`^${key} = "(.*)"`, "m").exec(crate)?.[1];
const manifest = {
  ...Object.fromEntries(["name", "version", "description", "license"].map((key) => [key, field(key)])),
  type: "module",
  bin: { bbcheck: "bin/bbcheck.js" },
  // Yarn keeps a package zipped unless it says this, and a binary cannot be run from a zip.
  preferUnplugged: true,
  engines: { node: ">=18" },
};

const stage = fs.mkdtempSync(path.join(os.tmpdir(), "bbcheck-npm-"));
try {
  fs.writeFileSync(path.join(stage, "package.json"), `${JSON.stringify(manifest, null, 2)}\n`);
  for (const name of ["packages/npm/bin", "README.md", "LICENSE", "docs", "rules"]) {
    fs.cpSync(path.join(root, name), path.join(stage, path.basename(name)), { recursive: true });
  }
  for (const { platform, file } of binaries) {
    const copy = path.join(stage, "native", platform, platform.startsWith("win32") ? "bbcheck.exe" : "bbcheck");
    fs.cpSync(file, copy, { dereference: true });
    fs.chmodSync(copy, 0o755);
  }
  const name = execSync("npm pack --silent", { cwd: stage, encoding: "utf8" }).trim();
  const packed = path.resolve(values.out ?? path.join(root, "target/npm"), name);
  fs.cpSync(path.join(stage, name), packed);
  console.log(packed);
} finally {
  fs.rmSync(stage, { recursive: true });
}
