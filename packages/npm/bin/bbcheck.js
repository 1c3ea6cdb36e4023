#!/usr/bin/env node
// Runs the native binary that this package holds for the current platform.

import { spawn } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { fileURLToPath } from "node:url";

const platform = `${process.platform}-${process.arch}`;
const native = fileURLToPath(new URL("../native", import.meta.url));
const binary = path.join(native, platform, process.platform === "win32" ? "bbcheck.exe" : "bbcheck");

/** @type {(reason: string) => never} */
function fail(reason) {
  console.error(`error: ${reason}\n  help: build bbcheck for this machine with \`cargo install\``);
  process.exit(2);
}

if (!fs.existsSync(binary)) {
  const held = fs.existsSync(native) ? fs.readdirSync(native).join(", ") : "no platform";
  fail(`this package holds bbcheck for ${held}, and not for ${platform}`);
}

const child = spawn(binary, process.argv.slice(2), { stdio: "inherit" });
// An editor stops a language server by signalling the process that it started, which is this one.
for (const signal of /** @type {const} */ (["SIGINT", "SIGTERM", "SIGHUP"])) process.on(signal, () => child.kill(signal));
child.on("error", (error) => fail(`cannot run ${binary}: ${error.message}`));
child.on("exit", (status, signal) => {
  process.exitCode = status ?? 2;
  if (signal) process.removeAllListeners(signal).kill(process.pid, signal);
});
