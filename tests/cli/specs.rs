//! Mistakes in a spec, and the ways to write one.

use crate::support::Project;

const CODE: &str = "function total(prices) { return prices.length; }";

#[test]
fn a_mistake_is_placed_and_explained() {
    for (spec, place, advice) in [
        ("entry: total\nconstraint: {}", "2:1", "did you mean `constraints`?"),
        ("constraints:\n  A: { statless: true }", "2:8", "did you mean `stateless`?"),
        ("constraints:\n  A: { text: One, two }", "2:19", "a comma ends the value"),
        ("constraints:\n  A: { pure: false }", "2:14", "can only be `true`"),
        ("constraints:\n  A: { time: O(q) }", "2:14", "`q`"),
        ("constraints:\n  A: { ensures: result > }", "2:17", "not a JavaScript expression"),
        ("constraints:\n  A:\n    ensures: !result x", "3:14", "unknown tag"),
        ("constraints:\n  A: { rules: [loop-bounds] }", "2:16", "did you mean `loop-bound`?"),
        ("constraints:\n  A: { matches-reference: true }", "2:27", "needs a `reference`"),
        ("constraints:\n  A: {}\n  A: {}", "3:3", "given twice"),
        ("constraints:\n  one: {}\n  B: { order: [ome] }", "3:16", "did you mean `one`?"),
        ("params: { prices: any }\nconstraints:\n  A: { covers: price }", "3:16", "did you mean `prices`?"),
        ("params: { n: integer }", "1:14", "did you mean `int`?"),
        ("params: { n: { int: [3, 1] } }", "1:21", "lower bound comes first"),
        ("params: { s: { string: '(' } }", "1:24", "invalid regular expression"),
        ("reference: |\n  (a) => {\n    return a +;\n  }", "3:15", "does not parse"),
        ("reference: { file: gone.js }", "1:20", "cannot read `gone.js`"),
        ("examples:\n  - { args: [1] }", "2:5", "either `returns` or `throws`"),
        ("constraints:\n\tA: {}", "2:", "not tabs"),
    ] {
        let run = Project::new(&[("spec.yaml", spec), ("a.js", CODE)]).run("lint a.js --spec spec.yaml");
        let is_helpful = run.stderr.contains(&format!("spec.yaml:{place}")) && run.stderr.contains(advice);
        assert!(run.status == 2 && is_helpful && run.stdout.is_empty(), "{spec}\n{}", run.stderr);
    }
}

#[test]
fn json_and_windows_files_are_specs_too() {
    let project = Project::new(&[("a.js", CODE)]);
    for spec in [
        "{\n\t\"name\": \"\\ud83d\\ude00\",\n\t\"constraints\": {\"A\": {\"text\": \"Is kind.\"}}\n}",
        "{\n\t\"constraints\": {\n\t\t\"A\": {\"text\":\"Is kind.\"}}\n}",
        "\u{feff}entry: total\r\nconstraints:\r\n  A: Is kind.\r\n",
    ] {
        project.write("spec", spec);
        let run = project.run("lint a.js --spec spec --format json");
        assert_eq!(run.column("candidates", "constraints"), [r#"{"A":"unknown"}"#]);
    }
}

#[test]
fn what_is_left_open_is_said_and_counts_only_when_strict() {
    let spec = "constraints: { A: Is kind., B: { text: Reads well., manual: true } }\n\
                examples: [{ args: [[]], returns: 0, for: A }]";
    let project = Project::new(&[("spec.yaml", spec), ("a.js", CODE)]);
    let run = project.run("lint a.js --spec spec.yaml");
    assert_eq!(run.status, 0);
    let closing = "1 of 1 constraint undecided, 1 example not run, 1 to check by hand; use `--trace`\n";
    assert!(run.stdout.contains("manual[B] Reads well.") && run.stdout.ends_with(closing), "{}", run.stdout);
    assert_eq!(project.run("lint a.js --spec spec.yaml --strict").status, 3);
}
