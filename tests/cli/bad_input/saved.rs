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
        ("it.yml", spec, "lint größe.js --spec it.yml", "`total` breaks É: Is quick."),
        (
            "it.json",
            "{\n\"constraints\": {\"A\": {\"time\": \"O(1)\"}}\n}\n",
            "lint größe.js --spec it.json",
            "breaks A",
        ),
        ("bbcheck.yml", "rules:\n  loop-bound: error\n", "lint größe.js", "1 error"),
        ("bbcheck-baseline.json", &baseline.replace("CODE", &code), "lint größe.js", "0 warnings"),
        ("tâche.yml", TASK, "lint tâche.yml --spec given.yaml", "tâche.yml:7:"),
        ("all.jsonl", BATCH, "lint all.jsonl --spec given.yaml", "[é:1:"),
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

#[test]
fn an_error_names_the_encoding_wherever_the_file_is_used() {
    let code = "// é\nexport const last = (xs) => xs.pop();\n";
    let latin: Vec<u8> = code.chars().map(|it| it as u8).collect();
    let unmarked: Vec<u8> = code.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for (bytes, cause) in [
        (latin, "line 1 is not valid UTF-8"),
        (unmarked, "UTF-16 without a byte order mark"),
        (b"\x28\xb5\x2f\xfd\x04".to_vec(), "compressed with zstd"),
    ] {
        let user = "import { last } from './odd.js';\nexport const f = (xs) => last(xs);\n";
        let spec = "reference: { file: odd.js }\nconstraints: { R: { matches-reference: true } }";
        let project = Project::new(&[SPEC, GOOD, ("user.js", user), ("it.yaml", spec)]);
        project.write("odd.js", bytes);
        assert_refused(&project.run("lint odd.js"), cause);
        assert_refused(&project.run("lint good.js --spec it.yaml"), cause);
        assert_has(&project.run("lint user.js --spec given.yaml").stdout, cause);
    }
}

#[test]
fn a_batch_is_known_by_what_it_holds() {
    let project = Project::new(&[SPEC, ("all.json", BATCH), ("list.json", "[\n  { \"code\": \"\" },\n  {}\n]\n")]);
    let mut zipper = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    std::io::Write::write_all(&mut zipper, BATCH.as_bytes()).unwrap();
    project.write("all.jsonl.gz", zipper.finish().unwrap());
    for name in ["all.json", "all.jsonl.gz"] {
        let run = project.run(&format!("lint {name} --spec given.yaml --format json"));
        assert_eq!(run.column("candidates", "verdict"), ["violates", "conforms"]);
    }
    let run = project.run("lint list.json --spec given.yaml");
    assert_eq!((run.status, run.stderr.matches("error").count()), (2, 1), "{}", run.stderr);
    assert_refused(&project.pipe("lint - --spec given.yaml", "[{\"code\": \"\"}]"), "a JSON array");
}

#[test]
fn yaml_does_not_guess_at_a_leading_zero_and_takes_any_character_from_json() {
    let spec = |value: &str| format!("examples: [{{ args: [{value}], returns: '007' }}]");
    let project = Project::new(&[("a.js", "const same = (x) => x;"), ("it.yaml", &spec("007"))]);
    assert_refused(&project.run("judge a.js --spec it.yaml"), "`007` could be a number or text");
    project.write("it.yaml", spec("\"007\""));
    assert_eq!(project.run("judge a.js --spec it.yaml --budget 5").status, 0);
    let record = r#"{"code": "const size = (s) => s.length;", "spec": {"examples": [{"args": ["\u007f\u0085"], "returns": 2}]}}"#;
    assert_eq!(project.pipe("judge - --budget 5", record).status, 0);
}
