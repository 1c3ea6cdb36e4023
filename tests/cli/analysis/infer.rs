//! `infer`, which needs no spec.

use crate::support::Project;

const CODE: &str = "let calls = 0;
export function count() { return ++calls; }
export function pairs(xs) { let n = 0; for (const x of xs) if (xs.includes(-x)) n++; return n; }
export const ordered = (xs) => xs.sort((a, b) => a - b);
export class Route { length(steps) { return steps.map(Math.abs).reduce((a, b) => a + b, 0); } }
export function visit(xs, each) { for (const x of xs) each(x); }
";

fn rows(stdout: &str) -> Vec<String> {
    let cells =
        |line: &str| line.split("  ").map(str::trim).filter(|cell| !cell.is_empty()).collect::<Vec<_>>().join("|");
    stdout.lines().map(cells).collect()
}

#[test]
fn the_table_has_a_row_for_each_function() {
    let run = Project::new(&[("a.js", CODE)]).run("infer a.js");
    let rows = rows(&run.stdout);
    for row in [
        "2|count|keeps state|0|O(1)|O(1)",
        "3|pairs|pure|many|O(xs.length^2)|O(1)",
        "4|ordered|mutates input|many|O(xs.length × log xs.length)|O(1)",
        "5|Route.length|pure|2|O(steps.length)|O(steps.length)",
        "6|visit|pure if `each` is|unknown|≤ O(size(xs))|O(1)",
    ] {
        assert!(rows.iter().any(|found| found == row), "{row}\n{}", run.stdout);
    }
    assert_eq!(run.status, 0);
}

#[test]
fn reasons_name_the_derivation_or_the_obstacle() {
    let project = Project::new(&[("a.js", CODE)]);
    let why = project.run("infer a.js --why").stdout;
    assert!(
        why.contains("`includes` at line 3 takes O(xs.length^2)")
            && why.contains("runs: `each`, which its caller supplies"),
        "{why}"
    );
    let report = project.run("infer a.js --format json").json();
    let pairs = report["functions"].as_array().unwrap().iter().find(|it| it["name"] == "pairs").unwrap();
    assert_eq!(pairs["time"]["bound"], "O(n^2)");
    assert_eq!(pairs["time"]["tight"], true);
    assert_eq!(pairs["effects"]["keeps-input"]["status"], "proved");
    assert_eq!(pairs["n"], "xs");
}

#[test]
fn a_broken_file_does_not_hide_the_others() {
    let run = Project::new(&[("a.js", CODE), ("b.js", "function (")]).run("infer .");
    assert!(run.status == 2 && run.stderr.contains("b.js") && run.stdout.contains("pairs"), "{}", run.stderr);
}
