//! The formats for CI, `--output`, and the commands that print a schema or a script.

use crate::support::{Project, assert_has};

const SPEC: (&str, &str) = (
    "spec.yaml",
    "entry: top\nconstraints:\n  'K,1': { text: \"100% {0} [a](b) @all <b>\\n::error::x\", keeps-input: true }",
);
const CODE: (&str, &str) = ("a, b#.js", "function top(é) {\n  const all = é;\n  return all.pop();\n}\n");

#[test]
fn sarif_has_places_rules_and_escaped_text() {
    let run = Project::new(&[SPEC, CODE]).run("lint --format sarif");
    let log = &run.json()["runs"][0];
    let result = &log["results"][0];
    assert_eq!((run.status, &result["ruleId"], &result["level"]), (1, &"input-mutation".into(), &"error".into()));
    assert_eq!(log["tool"]["driver"]["rules"][result["ruleIndex"].as_u64().unwrap() as usize]["id"], "input-mutation");
    let place = &result["locations"][0]["physicalLocation"];
    assert_eq!(place["artifactLocation"]["uri"], "a%2C%20b%23.js");
    assert_eq!((&place["region"]["startLine"], &place["region"]["startColumn"]), (&3.into(), &10.into()));
    assert_has(result["message"]["text"].as_str().unwrap(), r"breaks K,1: 100% {{0}} \[a\](b)");
    assert_eq!(result["properties"]["constraint"], "K,1");
}

#[test]
fn sarif_is_whole_with_no_result_and_says_when_an_input_failed() {
    let run = Project::new(&[("a.js", "let a;"), ("b.js", "let b;")]).run("lint a.js b.js gone.js --format sarif");
    let log = &run.json()["runs"][0];
    assert_eq!((run.status, log["results"].as_array().unwrap().len()), (2, 0));
    assert_eq!(log["invocations"][0]["executionSuccessful"], false);
}

#[test]
fn a_github_annotation_is_one_line_whatever_users_wrote() {
    let run = Project::new(&[SPEC, CODE]).run("lint --format github");
    let start = "::error title=bbcheck K%2C1 input-mutation,file=a%2C b#.js,line=3,endLine=3,col=10,endColumn=19::";
    assert!(run.stdout.starts_with(start) && run.stdout.lines().count() == 1, "{}", run.stdout);
    assert_has(&run.stdout, "%0A`top` breaks K,1: 100%25");
}

#[test]
fn markdown_keeps_text_from_becoming_markup() {
    let run = Project::new(&[SPEC, CODE]).run("lint --format markdown");
    assert_has(&run.stdout, "> 100% {0} \\[a\\](b) @\u{200b}all \\<b\\> ::\u{200b}error::x\n");
    for (text, shown) in
        [("+ a", "\\+ a"), ("2. b", "2\\. b"), ("at http://www.a.test", "at http:\u{200b}//www\u{200b}.a.test")]
    {
        let spec = format!("constraints: {{ A: {{ text: '{text}', keeps-input: true }} }}");
        let run = Project::new(&[("given.yaml", &spec), CODE]).run("lint . --spec given.yaml --format markdown");
        assert_has(&run.stdout, &format!("> {shown}\n"));
    }
}

#[test]
fn output_goes_to_a_file_but_never_over_an_input() {
    let project = Project::new(&[SPEC, CODE, ("b.js", "let b;"), ("all.jsonl", "{\"code\": \"1\"}\n")]);
    let run = project.run("lint --format json --output reports/lint.json");
    assert_eq!((run.status, run.stdout.as_str()), (1, ""));
    assert_eq!(project.read("reports/lint.json"), project.run("lint --format json").stdout);
    for (words, kept) in [("lint", "b.js"), ("lint", "spec.yaml"), ("lint all.jsonl", "all.jsonl")] {
        let before = project.read(kept);
        assert_eq!(project.run(&format!("{words} --output {kept}")).status, 2);
        assert_eq!(project.read(kept), before);
    }
    assert_eq!(project.run("lint gone.js --output reports/lint.json").status, 2);
    assert_has(&project.read("reports/lint.json"), "input-mutation");
}

#[test]
fn schemas_and_completions_are_printed() {
    let project = Project::new(&[]);
    assert_eq!(project.run("schema").json()["definitions"]["constraint"]["properties"]["pure"]["const"], true);
    assert!(project.run("schema config").json()["properties"]["rules"]["properties"]["loop-bound"].is_object());
    for shell in ["bash", "zsh", "fish", "powershell", "elvish"] {
        assert_has(&project.run(&format!("completions {shell}")).stdout, "write-baseline");
    }
}
