// Keeps one `bbcheck lsp` running for the window. The server finds specs by each file's path, so it serves every folder.

import path from "node:path";
import { setTimeout as pause } from "node:timers/promises";
import * as vscode from "vscode";
import { CloseAction, ErrorAction, type ErrorHandler, type Executable, LanguageClient, RevealOutputChannelOn } from "vscode-languageclient/node";
import { type Workspace, findBinary, searchPath } from "./binary";

const LANGUAGES = ["javascript", "javascriptreact", "typescript", "typescriptreact", "yaml"];
const START_MS = 10_000;

let client: LanguageClient | undefined;
// Granting trust also changes the settings, so restarts come in bursts, and have to take turns.
let turn = Promise.resolve();

export function activate(context: vscode.ExtensionContext): void {
  const log = vscode.window.createOutputChannel("bbcheck", { log: true });
  let latest = 0;
  const restart = () => {
    const ticket = ++latest;
    turn = turn
      .then(stop)
      .then(() => (ticket === latest ? start(context, log) : undefined))
      .catch((error) => log.error(error));
  };
  context.subscriptions.push(
    log,
    vscode.commands.registerCommand("bbcheck.restart", restart),
    vscode.workspace.onDidGrantWorkspaceTrust(restart),
    vscode.workspace.onDidChangeWorkspaceFolders(restart),
    vscode.workspace.onDidChangeConfiguration((change) => change.affectsConfiguration("bbcheck.path") && restart()),
  );
  restart();
}

export function deactivate(): Promise<void> {
  return turn.then(stop);
}

async function start(context: vscode.ExtensionContext, log: vscode.LogOutputChannel): Promise<void> {
  const workspace = readWorkspace();
  const found = findBinary(workspace);
  if ("problem" in found) return void report(found.problem, log);

  const server: Executable = { command: found.binary, args: ["lsp"] };
  if (!workspace.isTrusted) {
    // The binary may be a script or a version manager's shim, which picks a program by PATH or by the current folder.
    server.options = { cwd: context.extensionPath, env: { ...process.env, PATH: searchPath(workspace).join(path.delimiter) } };
  }
  log.info(`Running ${found.binary}`);
  let hasStarted = false;
  const started = new LanguageClient("bbcheck", "bbcheck", server, {
    documentSelector: LANGUAGES.map((language) => ({ scheme: "file", language })),
    outputChannel: log,
    revealOutputChannelOn: RevealOutputChannelOn.Never,
    // A crash is retried, but a binary that never started is not: the errors of each try would bury the one that helps.
    initializationFailedHandler: () => false,
    errorHandler: {
      error: () => ({ action: ErrorAction.Continue, handled: true }),
      closed: () => (hasStarted ? onCrash.closed() : { action: CloseAction.DoNotRestart, handled: true }),
    },
  });
  const onCrash: ErrorHandler = started.createDefaultErrorHandler();
  client = started;
  const starting = started.start().then(
    () => (hasStarted = true),
    () => client === started && void report(`${found.binary} did not start. The bbcheck output says why.`, log),
  );
  // A client cannot be stopped cleanly while it starts, but a binary that never answers must not hold up its replacement.
  await Promise.race([starting, pause(START_MS, undefined, { ref: false })]);
}

async function stop(): Promise<void> {
  const stopped = client;
  client = undefined;
  // This fails for a server that is still starting or does not answer, but the process is ended all the same.
  await stopped?.dispose().catch(() => {});
}

function readWorkspace(): Workspace {
  const folders = (vscode.workspace.workspaceFolders ?? []).map(({ uri }) => uri).filter(({ scheme }) => scheme === "file");
  // The manifest's `restrictedConfigurations` keeps an untrusted workspace's own value out of this.
  const setting = (folder?: vscode.Uri) => ({
    value: vscode.workspace.getConfiguration("bbcheck", folder).get<string>("path") ?? "",
    folder: folder?.fsPath,
  });
  return {
    folders: folders.map(({ fsPath }) => fsPath),
    settings: folders.length > 0 ? folders.map(setting) : [setting()],
    isTrusted: vscode.workspace.isTrusted,
  };
}

async function report(problem: string, log: vscode.LogOutputChannel): Promise<void> {
  log.error(problem);
  const choice = await vscode.window.showErrorMessage(
    problem,
    { title: "Try Again", run: () => vscode.commands.executeCommand("bbcheck.restart") },
    { title: "Open Setting", run: () => vscode.commands.executeCommand("workbench.action.openSettings", "bbcheck.path") },
  );
  await choice?.run();
}
