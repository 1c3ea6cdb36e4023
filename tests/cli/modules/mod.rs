//! Programs of several files, and TypeScript's own constructs, mean to `lint` and to `judge` what they mean on Node.

mod linking;
mod resolution;
mod typescript;

use crate::support::{Project, Run};

type Files<'a> = &'a [(&'a str, &'a str)];

/// Checks the function `f` of the first file. The two constraints say that it gives `value`, and that it does not.
fn run(command: &str, value: &str, files: Files) -> Run {
    let project = Project::new(files);
    let constraints = serde_json::json!({
        "IS": { "ensures": format!("result === {value}") },
        "NOT": { "ensures": format!("result !== {value}") },
    });
    project.write("spec.yaml", format!("entry: f\nparams: {{ n: {{ int: [0, 3] }} }}\nconstraints: {constraints}"));
    project.run(&format!("{command} {} --spec spec.yaml --format json", files[0].0))
}

fn statuses(run: &Run) -> [String; 2] {
    ["IS", "NOT"].map(|id| run.status_of(id))
}

/// Both commands know that `f` gives `value`.
#[track_caller]
fn gives(value: &str, files: Files) {
    let linted = run("lint", value, files);
    assert_eq!(statuses(&linted), ["held", "violated"], "{}", linted.stdout);
    runs_to(value, files);
}

/// The tracer finds that `f` gives `value`, and static analysis says nothing else.
#[track_caller]
fn runs_to(value: &str, files: Files) {
    is_never_wrong("lint", value, files);
    let judged = run("judge --budget 10", value, files);
    assert_eq!(statuses(&judged), ["held", "violated"], "{}", judged.stdout);
    assert_eq!(judged.json()["candidates"][0]["causes"], serde_json::json!({}));
}

#[track_caller]
fn is_never_wrong(command: &str, value: &str, files: Files) {
    let checked = run(command, value, files);
    let [is, not] = statuses(&checked);
    assert!(matches!(&*is, "held" | "unknown") && matches!(&*not, "violated" | "unknown"), "{}", checked.stdout);
}

/// Neither command can tell what `f` gives.
#[track_caller]
fn is_unknown(files: Files) {
    lint_cannot_tell(files);
    cannot_tell("judge --budget 10", files);
}

#[track_caller]
fn lint_cannot_tell(files: Files) {
    cannot_tell("lint", files);
}

#[track_caller]
fn cannot_tell(command: &str, files: Files) {
    let checked = run(command, "undefined", files);
    assert_eq!(statuses(&checked), ["unknown", "unknown"], "{}\n{}", files[0].1, checked.stdout);
}

/// The status of `pure` on `f`, which takes a list, and the reason.
fn purity(files: Files) -> (String, String) {
    let project = Project::new(files);
    project.write("spec.yaml", "entry: f\nparams: { list: { array: int } }\nconstraints: { P: { pure: true } }");
    let run = project.run(&format!("lint {} --spec spec.yaml --format json", files[0].0));
    (run.status_of("P"), run.json()["candidates"][0]["reasons"]["P"].to_string())
}
