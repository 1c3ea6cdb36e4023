import assert from "node:assert/strict";
import { test } from "node:test";
import { Folder, GOOD, SPEC, documented, project } from "./support.js";

test("Neovim shows findings as one types, hovers, and applies code actions", () => {
  const folder = project({ "init.lua": documented("editor.md", "Neovim")[0], "spec.yaml": SPEC, "admit.js": GOOD });
  folder.env.XDG_STATE_HOME = new Folder().path;
  const session = '"${NVIM_BINARY:-nvim}" --headless -n -i NONE -u init.lua -l "$ROOT/tests/clients/neovim/session.lua"';
  const { hover, ...seen } = JSON.parse(folder.sh(session).stdout);
  assert.deepEqual(seen, {
    typed: [{ code: "A", text: "age <= 18" }],
    fixed: GOOD.split("\n")[1],
    stricter: [{ code: "A", text: "18" }],
    ignored: "  // bbcheck-ignore A: TODO say why",
    unfinished: [{ code: "syntax", text: ";" }],
    spec: [{ text: "pur" }],
  });
  assert.match(hover, /effects: pure[^]*time: `O\(1\)`[^]*A \*\*violated\*\*[^]*C \*\*proved\*\*/);
  assert.equal(folder.sh("cat admit.js").stdout, GOOD);
});

test("bash completes a flag", () => {
  const ask = 'COMP_WORDS=(bbcheck lint --sta); COMP_CWORD=2; _bbcheck bbcheck --sta lint; echo "${COMPREPLY[@]}"';
  assert.equal(project().sh(`eval "$(bbcheck completions bash)"; ${ask}`).stdout, "--staged\n");
});

test("the documented hook for a coding agent sends its findings back", () => {
  const [{ command }] = JSON.parse(documented("agents.md", "After each turn")[0]).hooks.Stop[0].hooks;
  const folder = project({ "spec.yaml": SPEC, "admit.js": GOOD });
  folder.sh(`git init -q && git add . && git commit -qm start && ${command}`);
  folder.write("admit.js", GOOD.replace("<", "<="));
  const { stdout, all } = folder.sh(command, 2);
  assert.equal(stdout, "");
  assert.match(all, /^admit\.js:2:\d+: error\[A\] check-boundary/);
});
