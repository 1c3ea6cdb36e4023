//! Pasted answers with several versions, and files with several candidates of one name.

use serde_json::json;

use crate::support::{Project, Run, assert_has};

const SPEC: &str = "entry: triple\nparams: { n: { int: [1, 9] } }\nconstraints: { R: { ensures: result === 3 * n } }";

fn answer(blocks: &[&str]) -> String {
    blocks.iter().map(|block| format!("Next:\n```js\n{block}\n```\n")).collect()
}

fn lint(text: &str, format: &str) -> Run {
    Project::new(&[("spec.yaml", SPEC), ("a.js", text)]).run(&format!("lint a.js --spec spec.yaml --format {format}"))
}

#[track_caller]
fn takes(blocks: &[&str], lines: serde_json::Value) {
    let run = lint(&answer(blocks), "json");
    assert_eq!(
        (run.column("candidates", "verdict"), &run.json()["candidates"][0]["lines"]),
        (vec!["conforms".into()], &lines)
    );
}

#[test]
fn the_last_version_is_the_answer() {
    takes(&["const triple = (n) => n", "const triple = (n) => 3 * n"], json!([[7, 7]]));
    takes(
        &["function triple(n) { return n +", "let triple = (n) => 3 * n", "const shown = triple(2)"],
        json!([[7, 7]]),
    );
    takes(&["exports.triple = (n) => n", "exports.triple = (n) => 3 * n"], json!([[7, 7]]));
    let worse = answer(&["const triple = (n) => 3 * n", "const triple = (n) => n"]);
    assert_eq!(lint(&worse, "json").column("findings", "line"), ["7"]);
    assert_has(&lint(&worse, "pretty").stdout, "note a: the answer has several versions; took line 7");
}

#[test]
fn a_last_version_that_is_cut_short_is_not_replaced_by_a_draft() {
    let run = lint(&answer(&["function triple(n) { return 3 * n }", "function triple(n) { return 3 *"]), "json");
    assert_eq!(run.status_of("syntax"), "violated");
}

#[test]
fn it_takes_what_it_needs_from_the_other_blocks() {
    let draft = "const rates = {}\nrates.factor = 3\nconst triple = (n) => n\nconsole.log(triple(rates.factor))";
    takes(&[draft, "const triple = (n) => rates.factor * n"], json!([[3, 4], [10, 10]]));
    let helpers = ["const times = (a, b) => a", "const times = (a, b) => a * b"];
    takes(&[helpers[0], "const triple = (n) => times(3, n)", helpers[1]], json!([[7, 7], [11, 11]]));
    let local = "function triple(n) { const shown = 3 * n; return shown }";
    takes(&[local, "const shown = triple(1)", "const shown = triple(2)"], json!([[3, 3]]));
}

#[test]
fn blocks_that_do_not_clash_are_one_program() {
    let usage = "import { triple } from './a.js'\ntriple(1)";
    takes(&["const factor = 3", "export const triple = (n) => factor * n", usage], json!(null));
}

#[test]
fn fences_are_found_wherever_markdown_or_a_model_puts_them() {
    for text in [
        "<answer>\n```js\nconst triple = (n) => 3 * n\n```\n</answer>",
        "1. Write:\n\n   ```js\n   const triple = (n) =>\n     3 * n\n   ```",
        "> ```js\n> const triple = (n) =>\n>   3 * n\n> ```",
        "Here it is:\n\n      ```js\n      const triple = (n) => 3 * n\n      ```",
        "````js\n/*\n```\n*/\nconst triple = (n) => 3 * n\n````",
        "Here it is:\r\n~~~ts\r\nconst triple = (n: number) =>\r\n3 * n",
    ] {
        assert_eq!(lint(text, "json").status_of("R"), "held", "{text}");
    }
}

#[test]
fn functions_of_one_name_under_separate_banners_are_separate_candidates() {
    let first = "// ---- first ----\nfunction times(a, b) { return a * b }\nfunction triple(n) { return times(2, n) }";
    let second = "// ---- second ----\nfunction triple(n) { return times(3, n) }";
    let assigned = "// ---- first ----\nvar triple = (n) => n\n// ---- second ----\nvar triple = (n) => 3 * n";
    for text in
        [format!("{first}\n{second}"), assigned.into(), assigned.replace("var", "const"), answer(&[first, second])]
    {
        let run = lint(&text, "json");
        assert_eq!(run.column("candidates", "name"), ["first", "second"], "{text}");
        assert_eq!(run.column("candidates", "verdict"), ["violates", "conforms"], "{text}");
    }
}
