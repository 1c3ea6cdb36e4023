//! Minified lines, thousands of findings, and text that would steer a terminal.

use serde_json::json;

use super::overrun;
use crate::support::{Project, assert_has};

const FORMATS: [&str; 7] = ["pretty", "short", "json", "jsonl", "sarif", "github", "markdown"];

#[test]
fn thousands_of_findings_on_one_line_are_all_counted_and_few_are_drawn() {
    let line: String = (0..2000).map(|n| overrun(&format!("f{n}"))).collect();
    let project = Project::new(&[("a.js", &line)]);
    let drawn = project.run("lint").stdout;
    assert_has(&drawn, "1800 more findings not shown");
    assert!(drawn.lines().all(|line| line.chars().count() < 400));
    let listed = project.run("lint --format short").stdout;
    assert_eq!(listed.lines().count(), 2000);
    assert_has(&listed, &format!("a.js:1:{}: ", line.rfind("for").unwrap() + 1));
    assert_has(&project.run("lint --write-baseline").stderr, "recorded 2000 findings");
    project.write("a.js", line + &overrun("last"));
    assert_eq!(project.run("lint --format short").stdout.lines().count(), 1);
}

#[test]
fn a_finding_far_into_a_line_is_printed_briefly_in_every_format() {
    let project = Project::new(&[("a.js", &format!("let pad = '{}'; {}", "é".repeat(500_000), overrun("total")))]);
    for format in FORMATS {
        let run = project.run(&format!("lint --format {format}"));
        assert_has(&run.stdout, "loop-bound");
        assert!(run.status == 0 && run.stdout.len() < 20_000, "{format}: {}", run.stdout.len());
    }
}

#[test]
#[cfg(unix)]
fn escape_bytes_in_names_code_and_specs_never_reach_a_terminal() {
    let steering = ['\u{1b}', '\u{7}', '\u{9b}', '\u{202e}'];
    let odd = "\u{1b}[2J\u{7}\u{9b}\u{202e}";
    let code = format!("export function total(xs) {{ console.log('OK: {odd} ERROR'); return '{odd}'; }}");
    let escaped = |spec: serde_json::Value| spec.to_string().replace('\u{9b}', "\\u009b");
    let spec = json!({
        "reference": "(xs) => xs < 1 ? 0 : xs",
        "constraints": { odd: { "text": odd, "pure": true }, "B": { "text": odd, "manual": true } },
        "examples": [{ "id": odd, "args": [1], "returns": 1 }],
    });
    let name = format!("{odd}.js");
    let project = Project::new(&[(&name, &code), ("b.js", "export const total = (xs) => xs;")]);
    project.write("given.yaml", escaped(spec));
    project.write("wrong.yaml", escaped(json!({ odd: 1 })));
    let mut commands = vec![
        format!("infer {name} --why"),
        format!("init {name} -o draft.yaml"),
        format!("lint {name} --spec wrong.yaml"),
        format!("lint gone{name}"),
        format!("compare {name} b.js --spec given.yaml --budget 5"),
        format!("compare {name} b.js --spec given.yaml --budget 5 --format markdown"),
        "audit --spec given.yaml --budget 5".to_owned(),
    ];
    for format in ["pretty", "short", "github", "markdown"] {
        commands.push(format!("judge {name} --spec given.yaml --budget 5 --format {format}"));
        commands.push(format!("scan {name} --format {format}"));
    }
    for words in commands {
        let run = project.run(&words);
        let output = run.stdout + &run.stderr;
        assert!(!output.is_empty() && !output.contains(steering), "{words:?}: {output:?}");
        assert_eq!(run.status == 2, words.starts_with("lint"), "{words:?}: {output}");
    }
}

#[test]
fn one_wrong_guard_among_hundreds_is_found() {
    let lines = |line: &dyn Fn(usize) -> String| (0..400).map(line).collect::<String>();
    let tests = lines(&|at| format!("if (n === {at}) return {};\n", at + usize::from(at == 393)));
    let guards = lines(&|at| format!("      - {{ when: n === {at}, returns: {at} }}\n"));
    let spec = format!("params: {{ n: int }}\nconstraints:\n  G:\n    otherwise: -1\n    guards:\n{guards}");
    let project = Project::new(&[("a.js", &format!("function f(n) {{\n{tests}return -1; }}")), ("given.yaml", &spec)]);
    assert_eq!(project.run("lint a.js --spec given.yaml --format json").witness()["args"], json!(["393"]));
}
