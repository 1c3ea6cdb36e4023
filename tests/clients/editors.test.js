import assert from "node:assert/strict";
import { test } from "node:test";
import { BAD, Folder, GOOD, SPEC, documented, project } from "./support.js";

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

test("the problem matcher for VS Code reads errors and warnings", () => {
  const [{ command, problemMatcher }] = JSON.parse(documented("editor.md", "VS Code")[0]).tasks;
  const { regexp, ...groups } = problemMatcher.pattern;
  const folder = project({ "spec.yaml": SPEC, "admit.js": BAD, "my lib/rank.js": "[].sort((a, b) => a > b);" });
  const problems = folder.sh(command, 1).stdout.trimEnd().split("\n").map((line) => new RegExp(regexp).exec(line));
  assert.deepEqual(
    problems.map((match) => ["file", "line", "severity", "code"].map((field) => match[groups[field]])),
    [["admit.js", "2", "error", "A"], ["my lib/rank.js", "1", "warning", undefined]],
  );
});

test("bash completes a flag", () => {
  const ask = 'COMP_WORDS=(bbcheck lint --sta); COMP_CWORD=2; _bbcheck bbcheck --sta lint; echo "${COMPREPLY[@]}"';
  assert.equal(project().sh(`eval "$(bbcheck completions bash)"; ${ask}`).stdout, "--staged\n");
});
