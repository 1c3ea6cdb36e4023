//! Each kind of file gives the same result however it was saved, or else an error that names the cause.

use std::fs::File;

use super::{GOOD, SPEC, assert_refused, overrun};
use crate::support::{Project, assert_has, bbcheck};

fn savings(text: &str) -> Vec<(&'static str, Vec<u8>)> {
    let windows = text.replace('\n', "\r\n");
    let utf16 = |text: &str, to_bytes: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(to_bytes).collect();
    vec![
        ("a byte order mark", format!("\u{feff}{text}").into()),
        ("CRLF", windows.clone().into()),
        ("no last line end", text.trim_end().into()),
        ("UTF-16 LE", utf16(&format!("\u{feff}{windows}"), u16::to_le_bytes)),
        ("UTF-16 BE", utf16(&format!("\u{feff}{text}"), u16::to_be_bytes)),
        ("UTF-16 with no mark", utf16(text, u16::to_le_bytes)),
    ]
}

const TASK: &str =
    "id: é\nartifacts:\n  - id: one\n    type: code\n    content: |\n      // é\n      const f = (xs) => xs.pop();\n";
const BATCH: &str =
    "{\"name\": \"é\", \"code\": \"const f = (xs) => xs.pop();\"}\n{\"code\": \"const f = () => 1;\"}\n";

#[test]
fn every_kind_of_file_is_read_as_windows_saves_it() {
    let spec = "constraints:\n  É:\n    text: >\n      Is\n      quick.\n    time: O(1)\n";
    let baseline =
        r#"{ "version": 1, "findings": [{ "file": "größe.js", "rule": "loop-bound", "code": "CODE", "count": 1 }] }"#;
    let code = overrun("total");
    for (name, text, words, expected) in [
        ("it.yml", spec, "lint größe.js --spec it.yml", "größe breaks É: Is quick."),
        (
            "it.json",
            "{\n\"constraints\": {\"A\": {\"time\": \"O(1)\"}}\n}\n",
            "lint größe.js --spec it.json",
            "breaks A",
        ),
        ("bbcheck.yml", "rules:\n  loop-bound: error\n", "lint größe.js", "1 error"),
        ("bbcheck-baseline.json", &baseline.replace("CODE", &code), "lint größe.js", "0 warnings"),
        ("tâche.yml", TASK, "lint tâche.yml --spec given.yaml", "tâche.yml:7:"),
        ("all.jsonl", BATCH, "lint all.jsonl --spec given.yaml", "é breaks A"),
        ("it.json", "{\n\"log_regex\": \"sum \\\\+=\"\n}\n", "scan größe.js --signatures it.json", "1 hit"),
        ("a.js", "// é\nconst last = (xs) => xs.pop();\n", "infer a.js", "last"),
    ] {
        let project = Project::new(&[SPEC, ("größe.js", &code), (name, text)]);
        let clean = project.run(words);
        assert_has(&format!("{}{}", clean.stdout, clean.stderr), expected);
        for (how, bytes) in savings(text) {
            project.write(name, bytes);
            let run = project.run(words);
            assert_eq!((run.status, &run.stdout), (clean.status, &clean.stdout), "{name} with {how}: {}", run.stderr);
        }
    }
}

#[test]
fn a_piped_batch_is_recognised_however_it_is_encoded() {
    let project = Project::new(&[SPEC]);
    let words = "lint - --spec given.yaml --format short";
    let clean = project.pipe(words, BATCH).stdout;
    assert_has(&clean, "é:1:");
    for (how, bytes) in savings(BATCH).into_iter().chain([("a fence", format!("```json\n{BATCH}```\n").into())]) {
        project.write("piped", bytes);
        let output = bbcheck(project.path(), words).stdin(File::open(project.path().join("piped")).unwrap()).output();
        let output = output.unwrap();
        assert_eq!((output.status.code(), output.stdout), (Some(1), clean.clone().into_bytes()), "{how}");
    }
}

#[test]
fn yaml_that_is_pasted_with_its_fence_keeps_its_places() {
    let fenced = |text| format!("```yaml\n{text}```\n");
    let project = Project::new(&[("given.yaml", &fenced(SPEC.1)), ("task.yaml", &fenced(TASK))]);
    assert_has(&project.run("lint task.yaml --spec given.yaml --format short").stdout, "task.yaml:8:25: error[A]");
    project.write("given.yaml", fenced("entry: f\nconstraint: {}\n"));
    assert_refused(&project.run("lint task.yaml --spec given.yaml"), "given.yaml:3:1");
}

#[test]
fn a_bound_may_be_typed_as_in_a_textbook() {
    let code = "function pairs(xs) { let n = 0; for (const a of xs) for (const b of xs) n += a * b; return n; }";
    let spec = "params: { xs: { array: int } }\nconstraints: { A: { time: O(n²) }, B: { time: O(N) } }";
    let run = Project::new(&[("a.js", code), ("it.yaml", spec)]).run("lint a.js --spec it.yaml --format json");
    assert_eq!(run.column("candidates", "constraints"), [r#"{"A":"proved","B":"violated"}"#]);
}

#[test]
fn what_cannot_be_read_as_it_was_typed_has_its_cause_named() {
    for (spec, cause) in [
        ("entry:\u{a0}total\nconstraints: {}", "line 1 has a no-break space"),
        ("// Totals\n{\n  \"entry\": \"total\"\n}", "not `//`"),
        ("entry: total\nname: a\u{1}b", ":2:8"),
        ("```yaml\nentry: total\n```\nThat is all.", "remove the Markdown fence"),
        ("tolerance: '0.5'", "remove the quotes"),
        ("constraints:\n  A:\n    text:\n", "has no value"),
    ] {
        assert_refused(&Project::new(&[GOOD, ("it.yaml", spec)]).run("lint good.js --spec it.yaml"), cause);
    }
    for (batch, cause) in [
        ("[{\"code\": \"\"}]", "it is a JSON array"),
        ("{\n  \"code\": \"\"\n}", "one record on each line"),
        ("{\"code\": \"\"}\r{\"code\": \"\"}", "not CR alone"),
        ("// Totals\n{\"code\": \"\"}", "no comments"),
    ] {
        assert_refused(&Project::new(&[("all.jsonl", batch)]).run("lint all.jsonl"), cause);
    }
}
