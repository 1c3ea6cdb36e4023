//! Signatures of the user's own.

use serde_json::{Value, json};

use super::*;

fn with(signature: &Value, name: &str, content: &str) -> Run {
    Project::new(&[("own.json", &signature.to_string()), (name, content)])
        .run(&format!("scan {name} --signatures own.json --format json"))
}

#[test]
fn regexes_are_javascripts() {
    for (regex, expected) in [
        (r"^lost \d+$", "3"),
        (r"sent (?<id>\d+)\n[^]*?lost \k<id>\b", "2"),
        (r"(?<!re)sent (\d+)(?!\d)", "1 2"),
        (r"(?i:LOST)\s\x317|a{,2}", "3"),
        (r"\p{Script=Greek}", "4"),
    ] {
        let run = with(&json!({ "log_regex": regex }), "a.log", "sent 1\nsent 17\nlost 17\nresent 9 λ\n");
        assert_eq!((&*lines(&run), &*run.column("findings", "rule")[0]), (expected, "own"), "{regex}");
    }
}

#[test]
fn an_exclusion_matches_in_the_lines_of_the_hit_or_in_its_statement() {
    let signature = |only: Value| json!({ "log_regex": "up\\W+down", "context_exclusions": [{ "name": "drill", "match": "drill", "only": only }] });
    let log = "drill\nup\ndown\ndrill\n\nup\ndown, in a drill\n";
    assert_eq!(lines(&with(&signature(Value::Null), "a.log", log)), "2");
    assert_eq!(lines(&with(&signature("source".into()), "a.log", log)), "2 6");
    let code = "function drill() {\n  drill([\n    'up', 'down',\n  ]);\n  go('up', 'down');\n  // up, down\n}";
    assert_eq!(lines(&with(&signature("source".into()), "a.js", code)), "5 6");
}

#[test]
fn the_catalogs_exclusions_are_decided_on_the_tree_by_their_names() {
    let signature = json!({ "log_regex": "OK[^]{0,99}FAIL", "context_exclusions": [{ "name": "enum_or_const_array", "match": "enum" }] });
    assert_eq!(lines(&with(&signature, "a.js", "log('OK', 'enum'); log('FAIL');\n\nlet all = ['OK', 'FAIL'];")), "1");
    assert_eq!(lines(&with(&signature, "a.log", "OK enum FAIL")), "");
}

#[test]
fn halves_that_lie_far_apart_keep_their_places() {
    let log = format!("up\n{}down\n", "\n".repeat(9000));
    let project = Project::new(&[("own.json", r#"{ "log_regex": "up[^]*down" }"#), ("a.log", &log)]);
    let drawn = project.run("scan a.log --signatures own.json").stdout;
    assert!(drawn.contains("[a.log:1:1]") && drawn.contains("note: a.log:9002:1: and then this"), "{drawn}");
}

#[test]
fn a_folder_of_signatures_gives_hits_in_order() {
    let first = json!({ "id": "late", "log_regex": "FAIL", "message": "it failed", "fixes": [{ "name": "retry", "cost": "small", "advice": "Try again." }] });
    let project = Project::new(&[
        ("all/a.json", &format!("\u{feff}{first}")),
        ("all/early.json", r#"{ "log_regex": "OK" }"#),
        ("all/package.json", "{}"),
        ("a.log", PAIR),
    ]);
    let run = project.run("scan --signatures all --format json");
    assert_eq!(run.column("findings", "rule"), ["early", "late"]);
    assert_eq!(
        (&*run.column("findings", "message")[1], &*run.column("findings", "help")[1]),
        ("it failed", "Try again (small cost)")
    );
}

#[test]
fn a_bad_signature_is_an_error_that_names_the_file_and_the_field() {
    for (signature, complaint) in [
        (json!({ "log_regex": "(OK" }), "`log_regex` is not a usable regex"),
        (json!({ "log_regex": "(a{1,900}){1,900}" }), "`log_regex` is not a usable regex: it is too large"),
        (json!({ "log_regex": "" }), "`log_regex` is empty"),
        (json!({ "regex": "OK" }), "`log_regex` is missing"),
        (json!("OK"), "`log_regex` is missing"),
        (
            json!({ "log_regex": "a", "context_exclusions": [{ "name": "n", "match": "[z-a]" }] }),
            "`context_exclusions[0].match` is not",
        ),
        (
            json!({ "log_regex": "a", "context_exclusions": [{ "name": "n", "match": "b", "only": "logs" }] }),
            "`context_exclusions[0].only`",
        ),
        (json!({ "log_regex": "a", "fixes": "none" }), "`fixes` must be a list"),
    ] {
        let run = with(&signature, "a.log", PAIR);
        assert!(run.status == 2 && run.stderr.contains("own.json") && run.stderr.contains(complaint), "{}", run.stderr);
    }
    let run = Project::new(&[("own.json", "{\n  \"log_regex\": OK }")]).run("scan --signatures own.json");
    assert!(run.status == 2 && run.stderr.contains("own.json:2:") && run.stderr.contains("not JSON"), "{}", run.stderr);
}

#[test]
fn no_signature_hangs_a_scan() {
    let log = format!("first\n{}!\n", "a".repeat(5000));
    assert_eq!(with(&json!({ "log_regex": "^(a+)+$" }), "a.log", &log).status, 0);
    assert_eq!(lines(&with(&json!({ "log_regex": "x*" }), "a.log", &log)), "1 2");
    let run = with(&json!([{ "log_regex": "(a+)+(?=b)" }, { "log_regex": "!" }]), "a.log", &log);
    assert!(
        run.status == 2 && run.stderr.contains("own.json: `log_regex` takes too long at a.log:2"),
        "{}",
        run.stderr
    );
    assert_eq!(lines(&run), "2");
}

#[test]
fn a_spec_maps_hits_to_constraints() {
    let spec = "entry: try*
constraints:
  S1: { text: Takes nothing back., rules: [status-contradiction] }
  S2: { rules: [rules/todo.json] }
  S3: { rules: [contradictory-status] }";
    let code =
        "function tryA(id) { log('OK: ' + id); if (!has(id)) log('FAIL ' + id); }\nfunction tryB() { /* TODO */ }";
    let project = Project::new(&[
        ("spec.yaml", spec),
        ("rules/todo.json", r#"{ "log_regex": "TODO" }"#),
        ("a.js", code),
        ("a.log", PAIR),
    ]);
    let run = project.run("lint a.js --spec spec.yaml --format json");
    let found = ["candidate", "constraint", "rule"].map(|field| run.column("findings", field).join(" "));
    assert_eq!(found, ["tryA tryA tryB", "S1 S3 S2", "status-contradiction contradictory-status todo"]);
    assert_eq!(
        project.run("scan a.log a.js --spec spec.yaml --format json").column("findings", "constraint"),
        ["S1", "S1", "S2"]
    );
    project.write("rules/todo.json", r#"{ "log_regex": "(" }"#);
    let run = project.run("lint a.js --spec spec.yaml --format json");
    assert!(format!("{}{}", run.stdout, run.stderr).contains("`log_regex` is not a usable regex"));
}
