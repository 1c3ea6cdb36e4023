import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { before, test } from "node:test";
import Ajv from "ajv";
import YAML from "yaml";
import { BAD, Folder, GOOD, SPEC, binary, documented, project, root } from "./support.js";
import { Workbench, eventually } from "./workbench.js";

const IN_PACKAGE = `node_modules/bbcheck/native/${process.platform}-${process.arch}/bbcheck`;
const ORDERS = `export type Order = { id: string; total: number };

/** @bbcheck { pure: true, time: O(n) } */
export function largestOrder(orders: Order[]): Order | undefined {
  orders.sort((a, b) => b.total - a.total);
  return orders[0];
}

/** @bbcheck { pure: true, time: O(n) } */
export const revenue = (orders: Order[]) => orders.reduce((sum, order) => sum + order.total, 0);
`;

const outside = new Folder({ ran: "" });
/** A bbcheck that leaves its name behind when it is run. */
const wrapper = (name) => `#!/usr/bin/env sh\necho ${name} >> "${outside.path}/ran"\nexec "${binary}" "$@"\n`;
const ran = () => fs.readFileSync(path.join(outside.path, "ran"), "utf8").split("\n").slice(0, -1);
const runs = (name) => eventually(() => assert.equal(ran().at(-1), name));

let vsix;
before(() => {
  const [, pack] = documented("vscode.md", "Packing")[0].split("\n");
  const script = `cd "$ROOT" && ${pack.replace("target/release/bbcheck", `"${binary}"`)} --out "${outside.path}"`;
  vsix = outside.sh(script).stdout.trimEnd().split("\n").at(-1);
});

test("the VSIX gives specs their schema, and spares other tools' files", () => {
  const folder = project();
  folder.sh(`python3 -m zipfile --extract "${vsix}" .`);
  const read = (name) => JSON.parse(fs.readFileSync(path.join(folder.path, "extension", name), "utf8"));
  const { version, contributes } = read("package.json");
  assert.equal(folder.sh("bbcheck --version").stdout, `bbcheck ${version}\n`);
  const schema = (name) => read(contributes.yamlValidation.find(({ fileMatch }) => fileMatch.includes(name)).url);
  for (const ending of ["yaml", "yml"]) {
    assert.deepEqual(schema(`bbcheck.${ending}`), JSON.parse(folder.sh("bbcheck schema config").stdout));
    const validate = new Ajv({ strict: false }).compile(schema(`spec.${ending}`));
    for (const [text, isValid] of [
      [SPEC, true],
      [SPEC.replace("pure", "pur"), false],
      [SPEC.replace("params", "parameters"), false],
      ["constraints: { A: { pur: true } }", false],
      ["openapi: 3.1.0\ninfo: { title: Shop }\npaths: {}", true],
      ["name: shop\nservices: []", true],
      ["- step: build", true],
    ]) {
      assert.equal(validate(YAML.parse(text)), isValid, text);
    }
  }
});

test("the extension works in code-server", async (t) => {
  const folder = new Folder({
    "spec.yaml": SPEC,
    "admit.js": BAD,
    "orders.ts": ORDERS,
    ".vscode/settings.json": JSON.stringify({ "bbcheck.path": `${outside.path}/named` }),
    [IN_PACKAGE]: wrapper("package"),
    ".venv/bin/bbcheck": wrapper("venv"),
    "relative/bbcheck": wrapper("relative"),
    "inside/bbcheck": wrapper("inside"),
    // The wrappers ask `env` for their shell, as an npm launcher does for Node.
    "relative/sh": `#!/bin/sh\necho shell >> "${outside.path}/ran"\nexec /bin/sh "$@"\n`,
  });
  outside.write("named", wrapper("setting"));
  outside.write("installed/bbcheck", wrapper("installed"));
  outside.sh(`mkdir linked && ln -s "${folder.path}/inside/bbcheck" linked`);

  const code = new Workbench();
  t.after(() => code.stop());
  const onPath = ["relative", `${folder.path}/inside`, `${outside.path}/linked`, `${outside.path}/installed`];
  await code.start(vsix, onPath, { "bbcheck.path": "inside/bbcheck" });
  const { page } = code;

  // Each step starts where the last ended, so after a failure the rest would only wait in vain.
  let hasFailed = false;
  const step = (name, body) =>
    t.test(name, { skip: hasFailed }, async () => {
      hasFailed = true;
      await body();
      hasFailed = false;
    });

  await step("an untrusted workspace is checked, and nothing of its own is run", async () => {
    await code.open({ folder: folder.path }, `${folder.path}/admit.js`);
    await code.restricted.waitFor();
    await code.pick(">View: Focus Problems (Errors, Warnings, Infos)");
    await code.problem("check-boundary");
    await code.editor.locator(".squiggly-error").first().waitFor();
    assert.deepEqual(new Set(ran()), new Set(["installed"]));
  });

  await step("with no other binary, a message says what to do", async () => {
    outside.sh("mv installed removed");
    await code.pick(">bbcheck: Restart Server");
    await code.notification("Trust it to run the project's copy").waitFor();
    await code.problem("check-boundary", "detached");
    assert.deepEqual(new Set(ran()), new Set(["installed"]));
  });

  await step("once it is trusted, the setting comes first, then the project, then PATH", async () => {
    await code.pick(">Notifications: Clear All Notifications");
    await code.trust();
    await runs("setting");
    folder.write(".vscode/settings.json", JSON.stringify({ "bbcheck.path": "" }));
    await runs("package");
    for (const [removed, next] of [["node_modules", "venv"], [".venv", "relative"]]) {
      folder.sh(`rm -r ${removed}`);
      await code.pick(">bbcheck: Restart Server");
      await runs(next);
    }
    await code.problem("check-boundary");
    assert.deepEqual(await code.notification("Source: bbcheck").allTextContents(), []);
  });

  await step("a binary that is missing or fails is reported, and can be put right", async () => {
    folder.write(".vscode/settings.json", JSON.stringify({ "bbcheck.path": "tools/bbcheck" }));
    const message = code.notification(`${folder.path}/tools/bbcheck, which is not an executable file`);
    await message.waitFor();
    folder.write("tools/bbcheck", "#!/bin/sh\nexit 2\n");
    await message.getByRole("button", { name: "Try Again" }).click();
    await code.notification("tools/bbcheck did not start").waitFor();
    folder.write("tools/bbcheck", wrapper("tools"));
    await code.pick(">bbcheck: Restart Server");
    await runs("tools");
    await code.pick(">Notifications: Clear All Notifications");
  });

  await step("a fix applies", async () => {
    await code.pick("admit.js");
    await code.problem("check-boundary");
    const fix = page.locator(".action-widget .monaco-list-row.action").first();
    await code.invoke("<=", ["Control+."], fix.filter({ hasText: "Fix A" }));
    await page.keyboard.press("Enter");
    await code.problem("check-boundary", "detached");
    await page.keyboard.press("Control+s");
    await eventually(() => assert.equal(folder.sh("cat admit.js").stdout, GOOD));
  });

  await step("hover shows a cost", async () => {
    await code.pick("orders.ts");
    await code.problem("input-mutation");
    const hover = page.locator(".monaco-hover").filter({ hasText: "time: O(orders.length)" });
    await code.invoke("revenue", ["Control+k", "Control+i"], hover);
    if (process.env.UPDATE_SCREENSHOT) await code.screenshot(path.join(root, "docs/images/vscode.png"));
  });

  await step("a mistake in a spec is shown", async () => {
    folder.write("spec.yaml", SPEC.replace("pure", "pur"));
    await code.pick("spec.yaml");
    await code.editor.getByText("entry").waitFor();
    await code.editor.locator(".squiggly-error").first().waitFor();
  });

  await step("one server, from above any folder, checks them all and fixes on save", async () => {
    const settings = { "bbcheck.path": "", "editor.codeActionsOnSave": { "source.fixAll.bbcheck": "explicit" } };
    const roots = new Folder({
      "both.code-workspace": JSON.stringify({ folders: [{ path: "site" }, { path: "shop/api" }], settings }),
      "site/spec.yaml": SPEC,
      "site/admit.js": BAD,
      "shop/api/orders.ts": ORDERS,
      [`shop/${IN_PACKAGE}`]: wrapper("above"),
    });
    await code.open({ workspace: `${roots.path}/both.code-workspace` }, `${roots.path}/site/admit.js`);
    await code.editor.locator(".squiggly-error").first().waitFor();
    await code.trust();
    await runs("above");
    await code.pick(">View: Focus Problems (Errors, Warnings, Infos)");
    await code.problem("check-boundary");
    await code.pick("orders.ts");
    await code.problem("input-mutation");

    await code.pick("admit.js");
    await code.editor.getByText("minor").click();
    await eventually(async () => {
      await page.keyboard.press("Control+s");
      assert.equal(roots.sh("cat site/admit.js").stdout, GOOD);
    });
  });
});
