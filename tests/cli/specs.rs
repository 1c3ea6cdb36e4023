//! Mistakes in a spec, and the ways to write one.

use crate::support::{Project, assert_has};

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

#[test]
fn each_entry_is_held_against_the_reference_of_its_name() {
    let original = "export const up = (n: number) => n + 1;\nexport const loud = (text: string) => text + '!';";
    let spec = "entry: [up, loud]\nreference: { file: old/a.ts }\nconstraints: { C: { matches-reference: true } }";
    for (ending, code) in [("!", 0), ("?", 1)] {
        let candidate = format!("export const loud = (s) => `${{s}}{ending}`;\nexport const up = (n) => 1 + n;");
        let project = Project::new(&[("a.js", &candidate), ("old/a.ts", original), ("spec.yaml", spec)]);
        for command in ["lint", "judge"] {
            let run = project.run(&format!("{command} a.js --spec spec.yaml --format json"));
            assert_eq!(run.status, code, "{}", run.stdout);
            assert_ne!(run.json()["candidates"][1]["constraints"]["C"], "violated");
        }
    }
}

#[test]
fn a_name_in_an_expression_means_each_entry_s_own_parameter() {
    let spec =
        "entry: [a, b]\nreference: { file: old.ts }\nrequires: n >= 0\nconstraints: { C: { matches-reference: true } }";
    let file =
        |body: &str| format!("export const a = (n: 0 | 1) => n;\nexport const b = (lo: -1 | 1, n: -1 | 1) => {body};");
    for (name, status) in [("lo", "violated"), ("n", "proved")] {
        let (old, new) = (file(&format!("({name} < 0 ? 0 : {name})")), file(name));
        let project = Project::new(&[("a.ts", &new), ("old.ts", &old), ("spec.yaml", spec)]);
        let run = project.run("lint a.ts --spec spec.yaml --format json");
        assert_eq!(run.json()["candidates"][1]["constraints"]["C"], status, "{}", run.stdout);
    }
}

#[test]
fn an_entry_is_not_held_against_another_s_reference_when_its_own_cannot_be_found() {
    let spec = "entry: [a, b]\nparams: { x: int }\nreference: { file: old.js }\nconstraints: { C: { matches-reference: true } }";
    for more in [
        "import { b } from './b.js'; export { b };",
        "export * from './b.js';",
        "export const { b } = { b: (x) => x };",
    ] {
        let old = format!("export const a = (x) => x + 1;\n{more}");
        let new = "export const a = (x) => x + 1;\nexport const b = (x) => x + 1;";
        let files = [("a.js", new), ("old.js", &old), ("b.js", "export const b = (x) => x;"), ("spec.yaml", spec)];
        let project = Project::new(&files);
        for entry in ["[a, b]", "['a*', b]", "'?'"] {
            project.write("spec.yaml", spec.replace("[a, b]", entry));
            let run = project.run("lint a.js --spec spec.yaml");
            assert_has(&run.stderr, "cannot tell which function of this code is `b`");
            assert_eq!(run.status, 2);
        }
    }
}

#[test]
fn derived_parameters_prove_nothing_of_the_arguments_that_they_leave_out() {
    let status = |check: &str, code: &str| {
        let tagged = format!("/** @bbcheck {{ {check} }} */\nexport function f{code}");
        let run = Project::new(&[("a.ts", &tagged)]).run("lint a.ts --format json");
        run.status_of(check.split(':').next().unwrap())
    };
    assert_eq!(status("time: O(1)", "(a: number, ...xs: number[]) { return xs.includes(a); }"), "unknown");
    assert_eq!(status("no-io: true", "(a: number) { if (arguments.length > 1) console.log(a); }"), "unknown");
    assert_eq!(status("ensures: result === a", "(a: 1 | 2, ...xs: number[]) { return a + xs.length; }"), "unknown");
    assert_eq!(status("no-io: true", "(a: number, ...xs: number[]) { return a + xs.length; }"), "held");
    let spec =
        "reference: '(a: 1 | 2, ...xs: number[]) => a + xs.length'\nconstraints: { C: { matches-reference: true } }";
    let project = Project::new(&[("a.js", "export const f = (a) => a;"), ("spec.yaml", spec)]);
    assert_eq!(project.run("lint a.js --spec spec.yaml --format json").status_of("C"), "unknown");
}
