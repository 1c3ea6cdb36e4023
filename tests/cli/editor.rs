//! The language server, at the level of the protocol.

use std::io::BufReader;
use std::process::{Child, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use lsp_server::Message;
use serde_json::{Value, json};

use crate::support::{Project, assert_has, bbcheck};

const SPEC: &str = "entry: admit\nparams: { age: int }\nconstraints:\n  A: { guards: [{ when: age < 18, returns: minor }] }\n  \
                    B: { otherwise: adult }\n  C: { pure: true }\n";
const GOOD: &str = "function admit(age) {\n  /* 😀é */ if (age < 18) return 'minor';\n  return 'adult';\n}\n";

struct Editor {
    project: Project,
    server: Child,
    inbox: Receiver<Value>,
    version: i64,
}

impl Editor {
    fn start(files: &[(&str, &str)]) -> Self {
        let document = json!({
            "hover": { "contentFormat": ["markdown", "plaintext"] },
            "codeAction": { "codeActionLiteralSupport": {}, "isPreferredSupport": true },
            "publishDiagnostics": { "relatedInformation": true, "tagSupport": { "valueSet": [1] } },
        });
        Self::with(json!({ "textDocument": document }), files)
    }

    fn with(capabilities: Value, files: &[(&str, &str)]) -> Self {
        let project = Project::new(files);
        let mut server = bbcheck(project.path(), "lsp").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let (mut output, (sender, inbox)) = (BufReader::new(server.stdout.take().unwrap()), channel());
        std::thread::spawn(move || {
            while Message::read(&mut output).is_ok_and(|it| it.is_some_and(|it| sender.send(json!(it)).is_ok())) {}
        });
        let mut editor = Self { project, server, inbox, version: 0 };
        assert_eq!(
            editor.ask("initialize", json!({ "capabilities": capabilities, "rootUri": editor.uri("") }))["result"]["capabilities"]
                ["hoverProvider"],
            true
        );
        editor.tell("initialized", json!({}));
        editor
    }

    fn send(&mut self, message: Value) {
        serde_json::from_value::<Message>(message).unwrap().write(self.server.stdin.as_mut().unwrap()).unwrap();
    }

    fn tell(&mut self, method: &str, params: Value) {
        self.send(json!({ "method": method, "params": params }));
    }

    fn wait_for(&self, is_it: impl Fn(&Value) -> bool) -> Value {
        std::iter::repeat_with(|| self.inbox.recv_timeout(Duration::from_secs(120)).expect("no answer"))
            .find(is_it)
            .unwrap()
    }

    fn ask(&mut self, method: &str, params: Value) -> Value {
        self.send(json!({ "id": method, "method": method, "params": params }));
        self.wait_for(|message| message["id"] == method)
    }

    fn uri(&self, name: &str) -> String {
        format!("file://{}/{}", self.project.path().display(), name.replace(' ', "%20"))
    }

    fn open(&mut self, name: &str, text: &str) -> Vec<Value> {
        let item = json!({ "uri": self.uri(name), "languageId": if name.contains('.') { "" } else { "javascript" }, "version": self.version, "text": text });
        self.tell("textDocument/didOpen", json!({ "textDocument": item }));
        self.diagnostics(name)
    }

    fn edit(&mut self, name: &str, change: Value) {
        self.version += 1;
        let document = json!({ "uri": self.uri(name), "version": self.version });
        self.tell("textDocument/didChange", json!({ "textDocument": document, "contentChanges": [change] }));
    }

    fn diagnostics(&self, name: &str) -> Vec<Value> {
        self.wait_for(|message| message["params"]["uri"] == self.uri(name))["params"]["diagnostics"]
            .as_array()
            .unwrap()
            .clone()
    }

    fn actions(&mut self, name: &str, line: u32, only: Value) -> Value {
        let (start, document) = (json!({ "line": line, "character": 0 }), json!({ "uri": self.uri(name) }));
        let context = json!({ "diagnostics": [], "only": only });
        let params = json!({ "textDocument": document, "range": { "start": start, "end": start }, "context": context });
        self.ask("textDocument/codeAction", params)["result"].clone()
    }

    fn apply(&mut self, name: &str, action: &Value) -> Vec<Value> {
        let edit = &action["edit"]["changes"][self.uri(name)][0];
        self.edit(name, json!({ "range": edit["range"], "text": edit["newText"] }));
        self.diagnostics(name)
    }

    /// `|` marks the cursor.
    fn complete(&mut self, text: &str) -> Vec<Value> {
        let before = text.split('|').next().unwrap();
        let position =
            json!({ "line": before.matches('\n').count(), "character": before.rsplit('\n').next().unwrap().len() });
        self.open("a.ts", &text.replace('|', ""));
        let params = json!({ "textDocument": { "uri": self.uri("a.ts") }, "position": position });
        self.ask("textDocument/completion", params)["result"].as_array().cloned().unwrap_or_default()
    }

    fn hover(&mut self, name: &str, line: u32, character: u32) -> Value {
        let params =
            json!({ "textDocument": { "uri": self.uri(name) }, "position": { "line": line, "character": character } });
        self.ask("textDocument/hover", params)["result"].clone()
    }
}

impl Drop for Editor {
    fn drop(&mut self) {
        self.server.wait().unwrap();
    }
}

#[test]
fn unsaved_text_gets_diagnostics_in_utf16_columns_and_a_fix() {
    let mut editor = Editor::start(&[("my app/spec.yaml", SPEC), ("my app/a.js", GOOD)]);
    let name = "my app/a.js";
    assert!(editor.open(name, &GOOD.replace('\n', "\r\n")).is_empty());
    let at = json!({ "line": 1, "character": 21 });
    editor.edit(name, json!({ "range": { "start": at, "end": at }, "text": "=" }));
    let found = editor.diagnostics(name);
    assert_eq!((found.len(), &found[0]["code"], &found[0]["severity"]), (1, &json!("A"), &json!(1)));
    assert_eq!(
        found[0]["range"],
        json!({ "start": { "line": 1, "character": 16 }, "end": { "line": 1, "character": 25 } })
    );

    assert_eq!(editor.actions(name, 3, Value::Null), json!([]));
    let (actions, all) = (editor.actions(name, 1, Value::Null), editor.actions(name, 3, json!(["source.fixAll"])));
    assert_eq!((&actions[0]["title"], &actions[0]["edit"]), (&json!("Fix A: write `<` for `<=`"), &all[0]["edit"]));
    assert!(editor.apply(name, &actions[0]).is_empty());
    assert_eq!(editor.project.read(name), GOOD);
}

#[test]
fn a_finding_has_its_related_places_and_can_be_ignored() {
    let mut editor = Editor::start(&[]);
    let code =
        "\u{feff}let seen = 0;\n/** @bbcheck { stateless: true } */\nexport function next() {\n\treturn ++seen;\n}\n";
    let found = editor.open("a.ts", code);
    assert_eq!(found[0]["code"], "stateless");
    let line = found[0]["range"]["start"]["line"].as_u64().unwrap() as u32;
    assert_eq!(found[0]["relatedInformation"][0]["location"]["uri"], editor.uri("a.ts"));
    let actions = editor.actions("a.ts", line, Value::Null);
    assert_eq!(actions[0]["title"], "Ignore stateless on this line");
    assert!(editor.apply("a.ts", &actions[0]).iter().all(|left| left["code"] != "stateless"));
}

#[test]
fn a_change_to_the_spec_refreshes_the_code_whether_it_is_saved_or_not() {
    let mut editor = Editor::start(&[]);
    assert!(editor.open("a.js", GOOD).is_empty());
    editor.project.write("spec.yaml", SPEC.replace("18", "21"));
    assert_eq!(editor.diagnostics("a.js")[0]["code"], "A");
    assert!(editor.open("spec.yaml", SPEC).is_empty());

    editor.edit("spec.yaml", json!({ "text": SPEC.replace("pure", "pur") }));
    assert_eq!(editor.diagnostics("a.js")[0]["relatedInformation"][0]["location"]["uri"], editor.uri("spec.yaml"));
    let mistake = &editor.diagnostics("spec.yaml")[0];
    assert_eq!(mistake["range"]["start"], json!({ "line": 5, "character": 7 }));
    assert_has(mistake["message"].as_str().unwrap(), "did you mean `pure`?");

    editor.tell("textDocument/didClose", json!({ "textDocument": { "uri": editor.uri("spec.yaml") } }));
    assert!(editor.diagnostics("spec.yaml").is_empty());
    assert_eq!(editor.diagnostics("a.js")[0]["code"], "A");
    editor.project.write("bbcheck.yaml", "ignore: [a.js]");
    while !editor.diagnostics("a.js").is_empty() {}
    assert!(editor.open("compose.yaml", "services: [").is_empty());
}

#[test]
fn hover_shows_what_is_inferred_and_each_status() {
    let mut editor = Editor::start(&[("spec.yaml", SPEC)]);
    editor.open("a.js", &format!("{}const twice = (all) => [...all, ...all].sort();\n", GOOD.replace("18", "19")));
    let text = |hover: Value| hover["contents"]["value"].as_str().unwrap().to_owned();
    let admit = text(editor.hover("a.js", 0, 11));
    for part in ["- A **violated**", "- C **proved**", "- effects: pure", "- time: `O(1)`", "- space: `O(1)`"] {
        assert_has(&admit, part);
    }
    assert_has(&text(editor.hover("a.js", 4, 0)), "`twice`");
    assert_eq!((editor.hover("a.js", 2, 4), editor.hover("a.js", 99, 99)), (Value::Null, Value::Null));
}

#[test]
fn half_typed_code_and_odd_messages_do_no_harm() {
    let mut editor = Editor::start(&[("spec.yaml", SPEC)]);
    let code = format!("/** @bbcheck {{ pure: true }} */\n// bbcheck-ignore A: é\n{GOOD}for (;;) {{}}\n");
    editor.open("a.js", "");
    for (end, _) in code.char_indices() {
        editor.edit("a.js", json!({ "text": code[..end] }));
        assert!(
            editor.diagnostics("a.js").iter().all(|it| !it["message"].as_str().unwrap().contains("a bug in bbcheck"))
        );
    }
    editor.tell("textDocument/didChange", json!({ "textDocument": 3 }));
    assert_eq!(editor.ask("textDocument/hover", json!({}))["error"]["code"], -32602);
    assert_eq!(editor.ask("textDocument/rename", json!({}))["error"]["code"], -32601);

    (0..200).for_each(|_| editor.edit("a.js", json!({ "text": GOOD })));
    editor.edit("a.js", json!({ "text": "function admit(" }));
    assert_eq!(
        editor.wait_for(|it| it["params"]["version"] == editor.version)["params"]["diagnostics"][0]["code"],
        "syntax"
    );
    editor.ask("shutdown", Value::Null);
    editor.tell("exit", Value::Null);
    assert_eq!(editor.server.wait().unwrap().code(), Some(0));
}

#[test]
fn a_plain_client_gets_plain_text_and_a_command_that_edits() {
    let mut editor = Editor::with(json!({ "workspace": { "applyEdit": true } }), &[("spec.yaml", SPEC)]);
    assert_eq!(editor.open("a.js", &GOOD.replace('<', "<="))[0].get("relatedInformation"), None);
    let contents = &editor.hover("a.js", 0, 10)["contents"];
    assert_eq!(contents["kind"], "plaintext");
    assert_has(contents["value"].as_str().unwrap(), "- A violated");
    let command = editor.actions("a.js", 1, Value::Null)[0].clone();
    editor.send(json!({ "id": "run", "method": "workspace/executeCommand", "params": command }));
    let asked = editor.wait_for(|message| message["method"] == "workspace/applyEdit");
    assert_eq!(editor.apply("a.js", &asked["params"]), Vec::<Value>::new());
}

#[test]
fn a_document_is_checked_under_its_own_path_whatever_that_holds() {
    let bad = GOOD.replace('<', "<=");
    let mut editor =
        Editor::start(&[("app/[id]/(x)/spec.yaml", SPEC), ("run.js", "export const now = () => Date.now();")]);
    assert_eq!(editor.open("app/[id]/(x)/a.js", &bad).len(), 1);
    assert_eq!(editor.open("app/[id]/(x)/script", &bad).len(), 1);
    editor.open("run", "export const now = () => 1;");
    let user = "import { now } from './run.js';\n/** @bbcheck { pure: true } */\nexport const age = (t) => now() - t;";
    assert_eq!(editor.open("b.js", user)[0]["code"], "pure");
}

#[test]
fn an_action_pins_what_is_proved_of_the_function_on_its_line() {
    let mut editor = Editor::start(&[]);
    editor
        .open("a.ts", "const one = () => 1;\nfunction has(list: number[]): boolean {\n  return list.includes(1);\n}\n");
    assert_eq!(editor.actions("a.ts", 2, Value::Null), json!([]));
    assert_eq!(editor.actions("a.ts", 1, json!(["quickfix"])), json!([]));
    let action = editor.actions("a.ts", 1, Value::Null)[0].clone();
    let edit = &action["edit"]["changes"][editor.uri("a.ts")][0];
    assert_eq!(action["title"], "Pin what is proved");
    assert_eq!(edit["newText"], "/** @bbcheck { pure: true, time: O(n), space: O(1) } */\n");
    assert!(editor.apply("a.ts", &action).is_empty());
    assert_eq!(editor.actions("a.ts", 2, Value::Null), json!([]));
}

#[test]
fn a_tag_completes_and_its_mistakes_are_marked() {
    let mut editor = Editor::start(&[]);
    let code = "\nexport function f(rows: number[], k: number) {}\n";
    for (comment, wanted, unwanted) in [
        ("/** @bb| */", "@bbcheck", "pure: true"),
        ("/** @bbcheck {| */", " pure: true", "order: "),
        ("// @bbcheck { pure: true, ti| }", "time: ", "pure: true"),
        ("/**\n * @bbcheck { forbid: [a, b],\n *   al| }\n */", "allocates: false", "forbid: "),
        ("/** @bbcheck { time: O(n| } */", "O(n + k)", "true"),
        ("/** @bbcheck { covers:| } */", " rows", "O(n)"),
        ("/** @bbcheck { rules: [dead-check, | */", "loop-bound", "pure: true"),
    ] {
        let offers = editor.complete(&format!("{comment}{code}"));
        let has = |text| offers.iter().any(|it| it["textEdit"]["newText"] == text);
        assert!(has(wanted) && !has(unwanted), "{comment}: {offers:?}");
    }
    for elsewhere in ["/** @bbcheck { pure: true } | */", "const s = '@bbcheck { |';", "/* @bbcheck { */ let a = {|};"]
    {
        assert_eq!(editor.complete(&format!("{elsewhere}{code}")), Vec::<Value>::new());
    }
    let mistake = &editor.open("b.ts", &format!("/** @bbcheck {{ pur: true }} */{code}"))[0];
    assert_eq!(mistake["range"]["start"], json!({ "line": 0, "character": 15 }));
    assert_has(mistake["message"].as_str().unwrap(), "did you mean `pure`?");
}

#[test]
fn hover_on_a_call_shows_the_callee_in_whichever_file() {
    let library = "export const order = (all: number[]) => all.sort();\nexport class Bag { size() { return 1; } static now() { return Date.now(); } }";
    let mut editor = Editor::start(&[("lib.ts", library), ("index.ts", "export * from './lib';")]);
    let lines = [
        "import { order as sorted, Bag } from './index';",
        "import * as lib from './lib';",
        "sorted([]);",
        "lib.order([]);",
        "const bag = new Bag(); bag.size();",
        "Bag.now();",
        "class Own { a() { return 1; } b() { return this.a(); } }",
        "function shadow(sorted: () => void) {",
        "sorted(); }",
    ];
    editor.open("a.ts", &lines.join("\n"));
    for (line, character, part) in [
        (2, 1, "`order`\n\n- effects: mutates input"),
        (3, 5, "`order`"),
        (4, 28, "`Bag.size`"),
        (5, 5, "`Bag.now`\n\n- effects: clock or random"),
        (6, 48, "`Own.a`"),
    ] {
        assert_has(editor.hover("a.ts", line, character)["contents"]["value"].as_str().unwrap_or("none"), part);
    }
    assert_eq!(editor.hover("a.ts", 8, 1), Value::Null);
    for code in [
        "class A { static f() { return Date.now(); } f() {} }\nnew A().f();",
        "const owner = { f() {} }; owner.f = () => Date.now();\nowner.  f();",
        "class A { f() {} } A.prototype.f = () => Date.now();\nnew A().f();",
    ] {
        let mut editor = Editor::start(&[]);
        editor.open("a.js", code);
        assert_eq!(editor.hover("a.js", 1, 8), Value::Null, "{code}");
    }
}

#[test]
fn an_undecided_contract_is_a_hint() {
    let code = "import { send } from 'absent';\n/** @bbcheck { no-io: true } */\nexport const tell = (it) => send(it);";
    let hint = &Editor::start(&[]).open("a.js", code)[0];
    assert_eq!(
        (&hint["severity"], &hint["code"], &hint["range"]["start"]["line"]),
        (&json!(4), &json!("no-io"), &json!(2))
    );
    assert_has(hint["message"].as_str().unwrap(), "no-io is undecided for `tell`");
}

#[test]
fn a_helper_is_marked_where_it_breaks_the_contract_of_a_closed_file() {
    let helper = "export const order = (all) => [...all].sort();\n";
    let user = "import { order } from './lib/order.js';\n/** @bbcheck { pure: true } */\nexport const least = (all) => order(all)[0];";
    let mut editor = Editor::start(&[("lib/order.js", helper), ("least.js", user)]);
    let name = "lib/order.js";
    editor.open(name, &helper.replace("[...all]", "all"));
    let is_mark = |it: &Value| it["code"] == "pure";
    let mark = std::iter::repeat_with(|| editor.diagnostics(name)).flatten().find(is_mark).unwrap();
    assert_eq!(mark["range"]["start"], json!({ "line": 0, "character": 30 }));
    assert_has(mark["message"].as_str().unwrap(), "`least` breaks pure");
    assert_eq!(mark["relatedInformation"][0]["location"]["uri"], editor.uri("least.js"));
    editor.edit(name, json!({ "text": helper }));
    assert!(editor.diagnostics(name).is_empty());
    assert!(editor.open("least.js", user).is_empty());
    editor.edit(name, json!({ "text": helper.replace("[...all]", "all") }));
    while !editor.diagnostics(name).iter().any(is_mark) {}
}
