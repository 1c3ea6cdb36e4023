//! Each file of a folder that could be meant is checked, or is named.

use crate::support::{Project, assert_has};

const SPEC: &str = "entry: last\nconstraints: { K: { keeps-input: true } }";
const POPS: &str = "export function last(items) { return items.pop(); }\n";

#[test]
fn only_what_git_ignores_is_ignored() {
    let project =
        Project::new(&[(".gitignore", "*.js"), ("in/.ignore", "a.js"), ("in/spec.yaml", SPEC), ("in/a.js", POPS)]);
    assert_eq!(project.run_below("in", "lint").status, 1);
    project.git("-C in init");
    assert_eq!(project.run_below("in", "lint").status, 1);
    project.write("in/.gitignore", "b.js");
    project.write("in/b.js", POPS);
    assert_eq!(project.run_below("in", "lint --format json").column("findings", "file"), ["a.js"]);
    project.git("-C in add --force b.js");
    assert_eq!(project.run_below("in", "lint --format json").column("findings", "file"), ["a.js", "b.js"]);
}

#[test]
fn a_hidden_file_is_checked_if_it_has_a_contract() {
    let tagged = format!("/** @bbcheck {{ pure: true }} */\n{POPS}");
    for files in [
        &[(".ci/a.js", &*tagged)][..],
        &[(".ci/spec.yaml", SPEC)],
        &[("bbcheck.yaml", "specs: { .ci/a.js: s.yaml }")],
        &[("bbcheck.yaml", "specs: { '.ci/**': s.yaml }"), (".gitignore", ".ci")],
    ] {
        let project = Project::new(&[&[("s.yaml", SPEC), (".ci/a.js", POPS), (".ci/b.js", "{")], files].concat());
        assert_eq!(project.run("lint --format json").outline(), (1, "input-mutation .ci/a.js".into()), "{files:?}");
    }
}

#[test]
fn judge_takes_a_pasted_answer_and_names_what_it_passes_over_in_every_format() {
    let pasted = format!("Try this:\n\n```js\n{POPS}```\n");
    let project = Project::new(&[
        ("spec.yaml", SPEC),
        (".gitignore", "built.js"),
        ("answer.md", &pasted),
        ("README.md", &pasted),
        ("refusal.md", "I cannot write `last`."),
        ("misnamed.js", &POPS.replace("last", "final")),
        ("built.js", POPS),
        (".draft.js", POPS),
        (".draft.md", &pasted),
        ("more.jsonl", ""),
    ]);
    assert_eq!(project.run("judge . --static --format json").column("candidates", "file"), ["answer.md"]);
    for format in ["pretty", "short", "json", "jsonl", "sarif", "github", "markdown"] {
        let run = project.run(&format!("judge . --static --format {format}"));
        let said = if format == "short" { run.stderr } else { run.stdout };
        ["README.md", "refusal.md", "misnamed.js", "built.js", ".draft.js", ".draft.md", "more.jsonl"]
            .iter()
            .for_each(|it| assert_has(&said, it));
    }
}
