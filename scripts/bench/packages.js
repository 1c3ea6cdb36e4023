// Installs the peers and the corpus from npm, under target/bench.

import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { fileURLToPath } from "node:url";

const PEERS = ["oxlint@1.99.0", "@biomejs/biome@2.6.11"];

/** Each package, and the part of it that is source. */
const CORPUS = {
  "@babel/core@7.29.21": "lib",
  "acorn@8.19.2": "dist",
  "core-js@3.52.0": "modules",
  "date-fns@4.4.0": ".",
  "eslint@9.39.5": "lib",
  "express@5.3.0": "lib",
  "lodash@4.18.1": ".",
  "mathjs@15.3.0": "lib/esm",
  "moment@2.31.0": "src",
  "ramda@0.32.0": "es",
  "rxjs@7.8.2": "src",
  "svelte@5.63.0": "src",
  "three@0.188.0": ".",
  "typescript@5.9.3": "lib/typescript.js",
  "webpack@5.114.2": "lib",
};

export const root = path.join(path.dirname(fileURLToPath(import.meta.url)), "../..");
export const home = path.join(root, "target/bench");
export const modules = path.join(home, "node_modules");
export const corpus = path.join(home, "corpus");

/** Minified files, declarations and bundles of the same sources would count twice, or not be code that people read.
 * @type {(file: string) => boolean} */
const isSource = (file) => /\.(js|mjs|ts)$/.test(file) && !/\.min\.js$|\.d\.ts$|[\\/](cdn\.js$|(libs|build|node_modules)[\\/])/.test(file);

/** @type {() => { files: number, bytes: number, lines: number }} */
export function install() {
  if (!fs.existsSync(corpus)) {
    fs.mkdirSync(home, { recursive: true });
    fs.writeFileSync(path.join(home, "package.json"), "{}");
    execFileSync("npm", ["install", "--ignore-scripts", "--no-audit", "--no-fund", ...PEERS, ...Object.keys(CORPUS)], { cwd: home, stdio: "ignore" });
    for (const [release, part] of Object.entries(CORPUS)) {
      const name = release.slice(0, release.lastIndexOf("@"));
      const from = path.join(modules, name, part);
      const filter = (/** @type {string} */ file) => fs.statSync(file).isDirectory() || isSource(file.slice(modules.length));
      fs.cpSync(from, path.join(`${corpus}.partial`, name, part), { recursive: true, filter });
    }
    // A repository of its own keeps the project's ignore files from hiding it.
    execFileSync("git", ["init", "--quiet", `${corpus}.partial`]);
    fs.renameSync(`${corpus}.partial`, corpus);
  }
  const texts = fs.readdirSync(corpus, { recursive: true, encoding: "utf8" }).map((name) => path.join(corpus, name))
    .filter((file) => isSource(file.slice(corpus.length)) && fs.statSync(file).isFile()).map((file) => fs.readFileSync(file, "latin1"));
  const sum = (/** @type {(text: string) => number} */ count) => texts.reduce((total, text) => total + count(text), 0);
  return { files: texts.length, bytes: sum((text) => text.length), lines: sum((text) => text.split("\n").length - 1) };
}
