//! The flags and formats for a CI service.

use serde_json::{Value, json};

use crate::support::{Project, assert_has};

const OPEN: &str =
    "import { send } from 'absent';\n/** @bbcheck { no-io: true } */\nexport const tell = (it) => send(it);\n";
const BROKEN: &str = "/** @bbcheck { pure: true, space: O(1) } */\nexport const take = (list) => list.pop();\n";
const WARNED: &str = "[].sort((a, b) => a > b);\n";

#[test]
fn strict_lists_each_undecided_constraint_at_its_place_in_every_format() {
    let project = Project::new(&[("a.js", OPEN)]);
    for (format, place) in [
        ("pretty", "a.js:3:14: error[no-io] undecided"),
        ("short", "a.js:3:14: error[no-io] undecided"),
        ("github", "::error title=bbcheck no-io undecided,file=a.js,line=3"),
        ("sarif", r#""startLine":3,"startColumn":14"#),
        ("gitlab", r#""path":"a.js","lines":{"begin":3"#),
        ("junit", "a.js:3:14"),
        ("markdown", "at `a.js:3:14`"),
        ("json", r#""column": 14"#),
        ("jsonl", r#""line":3,"column":14"#),
    ] {
        let [plain, strict] = ["", "--strict"].map(|flag| project.run(&format!("lint --format {format} {flag}")));
        assert_eq!((plain.status, plain.stdout.contains(place), strict.status), (0, false, 3), "{format}");
        assert_has(&strict.stdout, place);
        assert_has(&strict.stdout, "cannot be followed");
    }
}

#[test]
fn warnings_fail_a_run_only_when_they_are_denied() {
    let project = Project::new(&[("a.js", WARNED), ("b.js", OPEN)]);
    let statuses = ["", "--deny-warnings", "--deny-warnings --strict", "--deny-warnings b.js"];
    assert_eq!(statuses.map(|flags| project.run(&format!("lint {flags}")).status), [0, 1, 1, 0]);
    assert_has(&project.run("lint --deny-warnings").stderr, "1 warning, and `--deny-warnings` allows none");
}

#[test]
fn junit_fails_the_cases_that_fail_the_run() {
    let project = Project::new(&[("a.js", BROKEN), ("b.js", OPEN), ("c.js", WARNED), ("clean/d.js", "")]);
    for (flags, counts) in [
        ("", r#"tests="4" failures="1" errors="0" skipped="1""#),
        ("--strict --deny-warnings", r#"tests="4" failures="3" errors="0" skipped="0""#),
        ("absent.js", r#"tests="1" failures="0" errors="1" skipped="0""#),
        ("clean", r#"tests="1" failures="0" errors="0" skipped="0""#),
    ] {
        assert_has(
            &project.run(&format!("lint --format junit {flags}")).stdout,
            &format!(r#"<testsuites name="bbcheck" {counts}>"#),
        );
    }
    assert_has(
        &project.run("lint --format junit").stdout,
        r#"<testcase name="take pure" classname="a.js" file="a.js" line="2">"#,
    );
}

#[test]
fn fingerprints_are_unique_and_survive_a_move_but_not_an_edit() {
    let project = Project::new(&[]);
    let prints = |code: String| {
        project.write("a.js", code);
        let (sarif, gitlab) = (project.run("lint --format sarif").json(), project.run("lint --format gitlab").json());
        let results = sarif["runs"][0]["results"].as_array().unwrap().iter();
        let prints: Vec<Value> = results.map(|it| it["partialFingerprints"]["bbcheckFinding/v1"].clone()).collect();
        assert_eq!(prints, Vec::from_iter(gitlab.as_array().unwrap().iter().map(|it| it["fingerprint"].clone())));
        prints
    };
    let code = format!("{BROKEN}{WARNED}{WARNED}");
    let first = prints(code.clone());
    assert!(first.len() == 3 && first[1] != first[2], "{first:?}");
    assert_eq!(prints(format!("\n\n{}", code.replace("a > b", "a>b"))), first);
    assert_ne!(prints(code.replace("pop", "shift"))[0], first[0]);
    let issue = &project.run("lint --format gitlab").json()[0];
    assert_eq!((&issue["check_name"], &issue["severity"]), (&json!("input-mutation"), &json!("major")));
    assert_eq!(project.run("lint absent.js --format gitlab").json()[0]["severity"], "blocker");
    assert_eq!(Project::new(&[("a.js", "")]).run("lint --format gitlab").json(), json!([]));
}

#[test]
fn a_report_does_not_depend_on_how_a_path_is_written_or_on_a_missing_one() {
    let project = Project::new(&[("a.js", BROKEN), ("clean.js", "")]);
    let whole = project.path().canonicalize().unwrap().join("a.js");
    let issues = |path: &str| project.run_with("lint --format gitlab", &[path]).json();
    assert_eq!([issues("./a.js"), issues(whole.to_str().unwrap())], [issues("a.js"), issues("a.js")]);
    assert_eq!(project.run("lint absent.js clean.js --format json").json()["findings"], json!([]));
    let log = project.run("lint absent.js --format sarif").json();
    assert_eq!(log["runs"][0]["invocations"][0]["executionSuccessful"], false);
}
