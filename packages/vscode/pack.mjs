// Makes the VSIX, and prints its path. The binary gives the version and the schemas, and is not packed.
//
//     node packages/vscode/pack.mjs [--out FOLDER] BINARY

import { execFileSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { createVSIX } from "@vscode/vsce";
import { build } from "esbuild";

const here = fileURLToPath(new URL(".", import.meta.url));
const root = path.join(here, "../..");
const { values, positionals } = parseArgs({ options: { out: { type: "string" } }, allowPositionals: true });
const [binary] = positionals;
if (!binary || !fs.statSync(binary, { throwIfNoEntry: false })?.isFile()) {
  console.error(binary ? `there is no file ${binary}` : "usage: pack.mjs [--out FOLDER] BINARY");
  process.exit(2);
}

/** @param {string[]} words */
const ask = (...words) => execFileSync(path.resolve(binary), words, { encoding: "utf8" });

/**
 * OpenAPI and others use the name `spec.yaml` too, so the schema holds only a file with an `entry`, or with no key
 * that a spec lacks.
 * @param {{ $schema: string, definitions: object, properties: object }} schema
 */
function sparingOtherTools({ $schema, definitions, ...spec }) {
  const isOurs = { not: { type: "array" }, anyOf: [{ required: ["entry"] }, { propertyNames: { enum: Object.keys(spec.properties) } }] };
  // oxlint-disable-next-line unicorn/no-thenable -- it is JSON Schema's keyword
  return { $schema, definitions, if: isOurs, then: spec };
}

/**
 * The licences of the bundled packages, which ask to be passed on with their code.
 * @param {string[]} inputs
 */
function notices(inputs) {
  const packages = new Set(inputs.flatMap((input) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(input) ?? []));
  const texts = [...packages].sort().map((folder) => {
    const licence = fs.readdirSync(path.resolve(here, folder)).find((name) => /^licen[cs]e/i.test(name));
    if (!licence) throw new Error(`${folder} has no licence`);
    return `# ${folder.split("node_modules/").at(-1)}\n\n${fs.readFileSync(path.resolve(here, folder, licence), "utf8")}`;
  });
  return texts.join("\n");
}

const { scripts: _scripts, devDependencies: _tools, ...manifest } = JSON.parse(fs.readFileSync(path.join(here, "package.json"), "utf8"));
const version = ask("--version").trim().split(" ")[1];
const packed = path.resolve(values.out ?? path.join(root, "target/vscode"), `bbcheck-${version}.vsix`);

const stage = fs.mkdtempSync(path.join(os.tmpdir(), "bbcheck-vscode-"));
try {
  const { metafile } = await build({
    absWorkingDir: here,
    entryPoints: ["src/extension.ts"],
    outfile: path.join(stage, manifest.main),
    bundle: true,
    external: ["vscode"],
    platform: "node",
    target: "node20",
    minify: true,
    metafile: true,
  });
  const files = {
    "README.md": fs.readFileSync(path.join(here, "README.md")),
    LICENSE: fs.readFileSync(path.join(root, "LICENSE")),
    "ThirdPartyNotices.txt": notices(Object.keys(metafile.inputs)),
    "schemas/spec.json": JSON.stringify(sparingOtherTools(JSON.parse(ask("schema")))),
    "schemas/config.json": ask("schema", "config"),
  };
  fs.mkdirSync(path.join(stage, "schemas"));
  for (const [name, text] of Object.entries(files)) fs.writeFileSync(path.join(stage, name), text);
  fs.writeFileSync(path.join(stage, "package.json"), JSON.stringify({ ...manifest, version, files: [manifest.main, ...Object.keys(files)] }, null, 2));
  fs.mkdirSync(path.dirname(packed), { recursive: true });
  await createVSIX({ cwd: stage, packagePath: packed, dependencies: false, allowMissingRepository: true });
  console.log(packed);
} finally {
  fs.rmSync(stage, { recursive: true });
}
