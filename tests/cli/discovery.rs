//! Finding the spec, ignore comments and baselines.

use crate::support::{Project, assert_has};

const KEEPS: &str = "entry: last\nconstraints: { K: { keeps-input: true } }";
const POPS: &str = "export function last(items) {\n  return items.pop();\n}\n";
const SORTS: &str = "export const rank = (all) => all.toSorted((a, b) => a > b);\n";

fn ids(project: &Project, words: &str) -> Vec<String> {
    project.run(&format!("{words} --format json")).column("findings", "constraint")
}

#[test]
fn a_tag_comes_before_the_settings_and_those_before_a_neighbour() {
    let project = Project::new(&[("src/deep/a.js", POPS), ("src/deep/spec.yaml", &KEEPS.replace('K', "beside"))]);
    assert_eq!(ids(&project, "lint"), ["beside"]);
    project.write("specs/last.yaml", KEEPS.replace('K', "mapped"));
    project.write("bbcheck.yaml", "specs: { 'src/**/*.js': specs/last.yaml }");
    assert_eq!(ids(&project, "lint"), ["mapped"]);
    assert_eq!(project.run_below("src/deep", "lint a.js --format json").column("findings", "constraint"), ["mapped"]);
    project.write("src/own.yaml", "entry: other\nconstraints: { tagged: { pure: true } }");
    project.write("src/deep/a.js", format!("/** @bbcheck ../own.yaml */\n{POPS}"));
    assert_eq!(ids(&project, "lint"), ["tagged"]);
    assert_eq!(ids(&project, "lint --spec src/deep/spec.yaml"), ["beside"]);
    assert_eq!(ids(&project, "judge src/deep/a.js --static"), ["mapped"]);
}

#[test]
fn each_function_of_a_file_has_its_own_checks() {
    let code = "\
/**
 * Takes the last one. The @bbcheck tag below holds it to its word.
 * @param {number[]} items
 * @bbcheck { keeps-input: [items],
 *            space: O(1) }
 */
export function take(items) { return items.pop(); }
export class Till {
  /** @bbcheck { pure: true, ensures: result >= 0 } */
  owed(cents: number) { return cents > 0 ? cents : 0; }
}
const note = '/** @bbcheck missing.yaml */';
export const last = (items) => items[items.length - 1];
";
    for code in [code.to_owned(), code.replace('\n', "\r\n")] {
        let run = Project::new(&[("a.ts", &code), ("spec.yaml", KEEPS)]).run("lint --format json");
        assert_eq!(run.column("candidates", "name"), ["take", "Till.owed", "last"]);
        let statuses = [
            r#"{"keeps-input":"violated","space":"proved"}"#,
            r#"{"pure":"proved","ensures":"proved"}"#,
            r#"{"K":"proved"}"#,
        ];
        assert_eq!(run.column("candidates", "constraints"), statuses);
    }
}

#[test]
fn a_mistake_in_a_tag_or_the_settings_is_placed() {
    for (name, text, place, advice) in [
        ("a.js", "/**\n * @bbcheck { pur: true }\n */\nfunction f() {}", "a.js:2:15", "did you mean `pure`?"),
        ("a.js", "/** @bbcheck gone.yaml */\nfunction f() {}", "a.js:1:5", "no file `gone.yaml`"),
        ("a.js", "/** @bbcheck */\nfunction f() {}", "a.js:1:5", "names no spec"),
        ("a.js", "/** @bbcheck { pure: true } */\nconst n = 1;\nfunction f() {}", "a.js:1:5", "no function"),
        ("bbcheck.yaml", "spec: {}", "bbcheck.yaml:1:1", "did you mean `specs`?"),
        ("bbcheck.yaml", "specs: { b.js: gone.yaml }", "bbcheck.yaml:1:16", "no file `gone.yaml`"),
        ("bbcheck.yaml", "rules: { loop-bounds: off }", "bbcheck.yaml:1:10", "did you mean `loop-bound`?"),
        ("bbcheck.yaml", "rules: { loop-bound: warn }", "bbcheck.yaml:1:22", "did you mean `warning`?"),
        ("spec.yaml", "entry: last\nconstraints: [", "spec.yaml:", "YAML"),
    ] {
        let run = Project::new(&[(name, text), ("b.js", POPS), ("c.js", POPS)]).run("lint");
        let is_told_once = run.stderr.matches(place).count() == 1 && run.stderr.contains(advice);
        assert!(run.status == 2 && is_told_once, "{text}\n{}", run.stderr);
    }
}

#[test]
fn a_spec_that_is_not_for_a_file_leaves_it_to_the_plain_rules() {
    for spec in
        [KEEPS, "openapi: 3.1.0\ninfo:\n  entry: x", "kind: Job\nconstraints: { zone: west }", "a: 1\n---\nb: 2"]
    {
        let project = Project::new(&[("a.js", SORTS), ("b.js", POPS), ("spec.yaml", spec)]);
        let run = project.run("lint a.js --format json");
        assert_eq!((run.status, run.column("findings", "rule")), (0, vec!["boolean-comparator".to_owned()]));
        assert_has(&project.run("judge a.js").stderr, "no spec to judge a.js against");
    }
}

#[test]
fn a_file_that_the_settings_name_has_to_hold_the_entry() {
    let project =
        Project::new(&[("a.js", SORTS), ("last.yaml", KEEPS), ("bbcheck.yaml", "specs: { a.js: last.yaml }")]);
    assert_has(&project.run("lint").stderr, "a.js does not declare `last`");
}

#[test]
fn the_nearest_settings_ignore_files_and_set_severities() {
    let project = Project::new(&[
        ("bbcheck.yaml", "ignore: [dist, '*.min.js']\nrules: { boolean-comparator: error }"),
        ("old/bbcheck.yaml", "rules: { boolean-comparator: off }"),
        ("a.js", SORTS),
        ("old/b.js", SORTS),
        ("dist/c.js", "{"),
        ("lib/d.min.js", "{"),
    ]);
    let run = project.run("lint . dist/c.js --format short");
    assert!(run.status == 1 && run.stdout.starts_with("a.js:1:") && run.stdout.lines().count() == 1, "{}", run.stdout);
    assert_has(&run.stdout, ": error boolean-comparator");
}

#[test]
fn a_comment_silences_lint_and_never_judge() {
    for comment in ["// bbcheck-ignore K: a stack", "/* bbcheck-ignore input-mutation */"] {
        let project =
            Project::new(&[("spec.yaml", KEEPS), ("a.js", &POPS.replace("{\n", &format!("{{\n  {comment}\n")))]);
        let run = project.run("lint --strict --format json");
        assert_eq!((run.status, run.column("findings", "rule").len(), run.status_of("K")), (0, 0, "violated".into()));
        assert_eq!(run.column("candidates", "silenced"), [r#"["K"]"#]);
        assert_has(&run.stderr, "1 finding ignored");
        assert_eq!(project.run("judge a.js --static").status, 1);
    }
}

#[test]
fn a_comment_that_silences_nothing_is_reported() {
    let comments = "{\n  // bbcheck-ignore K, loop-bound: both\n  // bbcheck-ignore input-mutaton\n  // bbcheck-ignore open, counterexample\n";
    let spec = "entry: last\nconstraints: { K: { keeps-input: true }, open: Is kind. }";
    let run = Project::new(&[("spec.yaml", spec), ("a.js", &POPS.replace("{\n", comments))]).run("lint --format json");
    assert_eq!((run.status, run.column("findings", "line")), (0, vec!["2".to_owned(), "3".to_owned()]));
    assert_eq!(run.column("findings", "help"), ["remove the comment", "did you mean `input-mutation`?"]);
}

#[test]
fn a_baseline_hides_old_findings_wherever_they_move() {
    let project = Project::new(&[("src/spec.yaml", KEEPS), ("src/a.js", POPS), ("b.js", SORTS)]);
    assert_has(&project.run("lint --write-baseline").stderr, "recorded 2 findings in bbcheck-baseline.json");
    project.write(
        "src/a.js",
        format!("// Moved.\r\n\r\n{}", POPS.replace("  return items.pop();", "\treturn items.pop( )")),
    );
    assert_has(&project.run("lint").stdout, "2 findings in the baseline");
    assert_eq!(project.run_below("src", "lint a.js").status, 0);
    assert_eq!((project.run("lint --no-baseline").status, project.run("judge src --static").status), (1, 1));

    project.write("b.js", format!("{SORTS}{{\n{}}}", SORTS.replace("export ", "")));
    assert_eq!(project.run("lint --format json").column("findings", "line"), ["3"]);
    project.write("src/a.js", POPS.replace("pop", "shift"));
    assert_eq!(project.run("lint").status, 1);
    project.run("lint src --write-baseline");
    assert_eq!(project.run("lint --format json").column("findings", "line"), ["3"]);
}

#[test]
fn a_baseline_of_version_one_stays_readable_and_nothing_else_is_replaced() {
    let first = r#"{ "version": 1, "findings": [{ "file": "../a.js", "entry": "last", "constraint": "K",
        "rule": "input-mutation", "code": "return items.pop();", "count": 1 }] }"#;
    let project = Project::new(&[("spec.yaml", KEEPS), ("a.js", POPS), ("ci/known.json", first)]);
    assert_eq!((project.run("lint").status, project.run("lint --baseline ci/known.json").status), (1, 0));
    project.write("next.json", r#"{ "version": 2 }"#);
    assert_has(&project.run("lint --baseline next.json").stderr, "upgrade bbcheck");
    assert_eq!((project.run("lint --write-baseline a.js").status, project.read("a.js")), (2, POPS.to_owned()));
    project.write("a.js", "last(");
    assert_eq!((project.run("lint --write-baseline").status, project.run("lint").status), (1, 1));
}

#[test]
fn a_spec_may_name_a_signature_file() {
    let project = Project::new(&[("a.js", POPS), ("s/spec.yaml", "constraints: { S: { rules: [../todo.json] } }")]);
    assert_has(&project.run("lint a.js --spec s/spec.yaml").stderr, "cannot read `../todo.json`");
    project.write("todo.json", r#"{ "log_regex": "TODO" }"#);
    assert_eq!(project.run("lint a.js --spec s/spec.yaml").status, 0);
}
