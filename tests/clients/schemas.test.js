import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import Ajv from "ajv";
import Ajv04 from "ajv-draft-04";
import addFormats from "ajv-formats";
import YAML from "yaml";
import { BAD, GOOD, SPEC, documented, modules, project, root } from "./support.js";

const read = (...parts) => fs.readFileSync(path.join(...parts), "utf8");
const parse = (text) => YAML.parse(text, { customTags: [{ tag: "!js", resolve: (code) => code }] });
const assertValid = (validate, value) => assert.ok(validate(value), JSON.stringify([validate.errors, value], null, 1));

test("SARIF logs meet the schema of 2.1.0", () => {
  const schema = JSON.parse(read(modules, "@microsoft/jest-sarif/lib/schemas/sarif-2.1.0-rtm.5.json"));
  const validate = addFormats(new Ajv04({ strict: false, unicodeRegExp: false })).compile(schema);
  const folder = project({ "clean.js": GOOD, "é {0}/a b#.js": "[].sort((a, b) => a > b);", "bad/spec.yaml": "entry: [", "bad/a.js": "{" });
  for (const [words, status, least] of [
    ["lint clean.js", 0, 0],
    ["lint", 2, 2],
    ['lint "$ROOT/tasks"', 1, 9],
    ['judge "$ROOT/tasks/longest-climb" --budget 50', 1, 3],
  ]) {
    const log = JSON.parse(folder.sh(`bbcheck ${words} --format sarif`, status).stdout);
    assertValid(validate, log);
    assert.ok(log.runs[0].results.length >= least, words);
    log.runs[0].results.push({ level: "fatal" });
    assert.ok(!validate(log));
  }
});

test("the schema of a spec agrees with the reader", () => {
  const folder = project({ "admit.js": GOOD });
  const validate = new Ajv({ allowUnionTypes: true }).compile(JSON.parse(folder.sh("bbcheck schema").stdout));
  const tasks = fs.readdirSync(path.join(root, "tasks")).map((name) => read(root, "tasks", name, "spec.yaml"));
  const pages = fs.readdirSync(path.join(root, "rules")).filter((name) => name.endsWith(".md"));
  const onPages = pages.flatMap((name) => [...read(root, "rules", name).matchAll(/^```yaml\n(.*?)^```/gms)].map((match) => match[1]));
  for (const spec of [...tasks, ...onPages, folder.sh("bbcheck init admit.js --output -").stdout]) assertValid(validate, parse(spec));

  for (const [right, wrong] of [["pure", "pur"], ["true", "false"], ["int", "integer"], ["returns", "gives"], ["entry", "entries"]]) {
    folder.write("wrong.yaml", SPEC.replace(right, wrong));
    folder.sh("bbcheck lint admit.js --spec wrong.yaml", 2);
    assert.ok(!validate(parse(SPEC.replace(right, wrong))), wrong);
  }
});

test("the schema of the settings takes the documented ones", () => {
  const validate = new Ajv().compile(JSON.parse(project().sh("bbcheck schema config").stdout));
  assertValid(validate, parse(documented("project.md", "bbcheck.yaml")[0]));
  assert.ok(!validate({ rules: { "loop-bounds": "off" } }));
});

test("JUnit XML is read by a parser, whatever a file is called", () => {
  const folder = project({ "spec.yaml": SPEC, '<a & "b">\u001b\uffff.js': BAD, "c.js": "[].sort((a, b) => a > b);" });
  folder.sh("bbcheck lint --format junit --output report.xml", 1);
  const script = `import json, xml.etree.ElementTree as xml
root = xml.parse("report.xml").getroot()
print(json.dumps([root.get("tests"), root.get("failures"), [it.get("type") for it in root.iter("failure")], root[0].get("name")]))`;
  assert.deepEqual(JSON.parse(folder.sh(`python3 -c '${script}'`).stdout), ["4", "1", ["check-boundary"], '<a & "b">\ufffd\ufffd.js']);
});
