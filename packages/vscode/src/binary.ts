// Decides which bbcheck to run.

import fs from "node:fs";
import os from "node:os";
import path from "node:path";

export interface Workspace {
  folders: string[];
  /** Each value of `bbcheck.path`, with the folder that it is for. A window with no folder has one too. */
  settings: { value: string; folder?: string }[];
  isTrusted: boolean;
}

const WINDOWS = process.platform === "win32";
const NAME = WINDOWS ? "bbcheck.exe" : "bbcheck";
// The package's launcher is passed over, since it needs a Node on PATH.
const IN_PACKAGE = path.join("node_modules/bbcheck/native", `${process.platform}-${process.arch}`, NAME);
const IN_VENV = path.join(".venv", WINDOWS ? "Scripts" : "bin", NAME);

/** The binary's absolute path, or else what to tell the user. */
export function findBinary(workspace: Workspace): { binary: string } | { problem: string } {
  const named = workspace.settings
    .filter(({ value }) => value !== "")
    .map(({ value, folder }) => resolve(value, folder))
    .filter((file) => mayRun(workspace, file));
  if (named.length > 0) {
    // To fall back would hide the mistake behind some other version's findings.
    const binary = named.find((file) => path.isAbsolute(file) && isExecutable(file));
    return binary ? { binary } : { problem: `bbcheck.path names ${named[0]}, which is not an executable file. Correct or clear the setting.` };
  }

  const inProject = workspace.isTrusted
    ? workspace.folders.flatMap(ancestors).flatMap((folder) => [path.join(folder, IN_PACKAGE), path.join(folder, IN_VENV)])
    : [];
  // On Windows, `npm install --global` puts only scripts on PATH, with the package beside them.
  const onPath = searchPath(workspace).flatMap((folder) =>
    (WINDOWS ? [NAME, IN_PACKAGE] : [NAME]).map((name) => path.resolve(workspace.folders[0] ?? "", folder, name)),
  );
  const binary = [...inProject, ...onPath].find((file) => isExecutable(file) && mayRun(workspace, file));
  if (binary) return { binary };
  return {
    problem: workspace.isTrusted
      ? "bbcheck was not found in node_modules, in .venv or on PATH. Install it and try again, or set bbcheck.path."
      : "bbcheck was not found outside this workspace, which is not trusted. Trust it to run the project's copy, or install bbcheck on PATH.",
  };
}

/** The entries of PATH that programs may be taken from. */
export function searchPath(workspace: Workspace): string[] {
  return (process.env.PATH ?? "").split(path.delimiter).filter((folder) => folder !== "" && mayRun(workspace, folder));
}

function resolve(value: string, folder: string | undefined): string {
  if (/^~[/\\]/.test(value)) return path.join(os.homedir(), value.slice(2));
  return folder === undefined ? value : path.resolve(folder, value);
}

function mayRun({ folders, isTrusted }: Workspace, file: string): boolean {
  if (isTrusted) return true;
  if (!path.isAbsolute(file)) return false;
  // A link may lead into the workspace, or be in it and lead out, so every step of the path is held to this.
  const roots = folders.map(real);
  return !ancestors(file).some((step) => ancestors(real(step)).some((place) => roots.some((root) => path.relative(root, place) === "")));
}

/** The path itself, and then each folder above it. */
function ancestors(file: string): string[] {
  const parent = path.dirname(file);
  return parent === file ? [file] : [file, ...ancestors(parent)];
}

function real(file: string): string {
  try {
    return fs.realpathSync.native(file);
  } catch {
    return file;
  }
}

function isExecutable(file: string): boolean {
  try {
    fs.accessSync(file, fs.constants.X_OK);
    return fs.statSync(file).isFile();
  } catch {
    return false;
  }
}
