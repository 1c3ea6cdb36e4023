// Drives code-server in headless Chromium, as a user would.

import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import path from "node:path";
import { setTimeout as pause } from "node:timers/promises";
import { chromium } from "playwright-core";
import { Folder } from "./support.js";

const PATIENCE = 90_000;
const ATTEMPT = { timeout: 10_000 };

const SETTINGS = {
  // Nothing may reach for the network.
  "chat.disableAIFeatures": true,
  "extensions.autoCheckUpdates": false,
  "json.schemaDownload.enable": false,
  "telemetry.telemetryLevel": "off",
  "typescript.disableAutomaticTypeAcquisition": true,
  // Nothing may take the focus, or write a file, unasked.
  "files.autoSave": "off",
  "git.enabled": false,
  "security.workspace.trust.startupPrompt": "never",
  "workbench.secondarySideBar.defaultVisibility": "hidden",
  "workbench.startupEditor": "none",
  // These are for the screenshot.
  "breadcrumbs.enabled": false,
  "editor.minimap.enabled": false,
  "editor.hover.above": false,
  "workbench.colorTheme": "Dark Modern",
};

/** Tries something until it passes. A key that is pressed before its feature has loaded does nothing. */
export async function eventually(attempt) {
  const deadline = Date.now() + PATIENCE;
  for (;;) {
    try {
      return await attempt();
    } catch (error) {
      if (Date.now() > deadline) throw error;
      await pause(100);
    }
  }
}

export class Workbench {
  #home = new Folder();
  #server;
  #browser;
  #address;

  /** Starts an editor that has the extension, with `folders` at the front of its PATH and `settings` as the user's. */
  async start(vsix, folders, settings) {
    const home = this.#home;
    home.write("data/User/settings.json", JSON.stringify({ ...SETTINGS, ...settings }));
    const find = (name) => home.sh(`command -v "${name}" || { echo "${name} is missing: see .ci/clients"; exit 1; }`).stdout.trim();
    const codeServer = find(process.env.CODE_SERVER_BINARY ?? "code-server");
    const executablePath = find(process.env.CHROMIUM_BINARY ?? "chromium");
    const env = {
      HOME: home.path,
      TMPDIR: home.path,
      // code-server needs the Node that lies beside it. The rest of the user's PATH is left out, as it may have a bbcheck.
      PATH: [...folders, path.dirname(codeServer), "/usr/bin", "/bin"].join(path.delimiter),
      PASSWORD: randomUUID(),
      EXTENSIONS_GALLERY: "{}",
      // Without this, extensions get the PATH of a login shell.
      VSCODE_CLI: "1",
    };
    const run = (...words) =>
      spawn(codeServer, ["--user-data-dir", `${home.path}/data`, "--extensions-dir", `${home.path}/extensions`, ...words], {
        cwd: home.path,
        env,
        detached: true,
        stdio: ["ignore", "pipe", "pipe"],
      });
    let said = "";
    const hear = (child) => [child.stdout, child.stderr].forEach((stream) => stream.on("data", (text) => (said += text)));

    const installer = run("--install-extension", vsix);
    hear(installer);
    if ((await once(installer, "close"))[0] !== 0) throw new Error(said);

    // The idle time-out ends the server of a run that was interrupted.
    const quiet = ["--disable-telemetry", "--disable-update-check", "--disable-proxy", "--idle-timeout-seconds", "300"];
    this.#server = run("--bind-addr", "127.0.0.1:0", ...quiet);
    hear(this.#server);
    this.#browser = await chromium.launch({
      executablePath,
      args: ["--disable-gpu", "--disable-quic", "--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"],
    });
    this.#address = await eventually(() => {
      const address = /listening on (http:\/\/127\.0\.0\.1:\d+)/.exec(said)?.[1];
      if (!address) throw new Error(`code-server did not start:\n${said}`);
      return address;
    });
    this.page = await this.#browser.newPage({ viewport: { width: 1250, height: 860 } });
    this.page.setDefaultTimeout(PATIENCE);
    await this.page.goto(`${this.#address}/login`);
    await this.page.locator("input[name=password]").fill(env.PASSWORD);
    await Promise.all([this.page.waitForURL((url) => url.pathname === "/", { waitUntil: "commit" }), this.page.keyboard.press("Enter")]);
  }

  async stop() {
    await this.#browser?.close();
    if (this.#server?.exitCode !== null) return;
    // Its group has the extension hosts and their language servers, which outlive a closed window.
    process.kill(-this.#server.pid, "SIGKILL");
    await once(this.#server, "close");
  }

  /** Opens a window on `{ folder }` or `{ workspace }`, with a file in the editor. */
  open(place, file) {
    const payload = JSON.stringify([["openFile", `vscode-remote://${new URL(this.#address).host}${file}`]]);
    // On a busy machine, a workspace file now and then opens without its folders.
    return eventually(async () => {
      await this.page.goto(`${this.#address}/?${new URLSearchParams({ ...place, payload })}`);
      await this.editor.locator(".view-line").first().waitFor();
      await this.page.locator(".explorer-folders-view").getByText(path.basename(file)).waitFor(ATTEMPT);
    });
  }

  get editor() {
    return this.page.locator(".editor-instance .monaco-editor");
  }

  get restricted() {
    return this.page.locator(".statusbar").getByText("Restricted Mode");
  }

  /** Picks a row of Quick Open: a file's name, or a command's after `>`. */
  pick(text) {
    return eventually(async () => {
      const box = this.page.locator(".quick-input-widget");
      await this.page.keyboard.press("F1");
      await box.locator("input").fill(text, ATTEMPT);
      await box.locator(".label-name").getByText(text.replace(/^>/, ""), { exact: true }).first().click(ATTEMPT);
    });
  }

  async trust() {
    await this.restricted.click();
    await this.page.locator(".workspace-trust-editor").getByRole("button", { name: /^Trust\b/ }).first().click();
    await this.page.locator(".workspace-trust-editor.trusted").waitFor();
    await this.page.locator(".modal-editor-header").getByRole("button", { name: /^Close/ }).click();
  }

  /** Puts the cursor in a word of the editor, presses keys, and waits for what they bring up. */
  invoke(word, keys, result) {
    return eventually(async () => {
      await this.page.keyboard.press("Escape");
      await this.editor.locator(".view-line").getByText(word).first().click(ATTEMPT);
      await this.page.mouse.move(0, 0);
      for (const key of keys) await this.page.keyboard.press(key);
      await result.waitFor(ATTEMPT);
    });
  }

  /** Waits for a row of the Problems panel to come, or with `"detached"` to go. */
  problem(text, state = "visible") {
    return this.page.locator(".markers-panel .monaco-list-row").filter({ hasText: text }).first().waitFor({ state });
  }

  /** Saves a picture of the editor and the panel. The other parts show the scratch folder's name. */
  async screenshot(file) {
    const [editor, panel] = await Promise.all([".part.editor", ".part.panel"].map((part) => this.page.locator(part).first().boundingBox()));
    await this.page.screenshot({ path: file, clip: { ...editor, height: panel.y + panel.height - editor.y }, animations: "disabled" });
  }

  notification(text) {
    return this.page.locator(".notification-list-item").filter({ hasText: text });
  }
}
