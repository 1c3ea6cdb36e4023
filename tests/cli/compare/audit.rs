use super::*;

fn audit(spec: &str) -> (i32, Value) {
    let run = Project::new(&[("spec.yaml", spec)]).run("audit --spec spec.yaml --format json --budget 150");
    (run.status, run.json())
}

/// The first report, once it is known that its rows leave no bug uncaught.
fn audit_and_mend(spec: &str) -> Value {
    let (status, report) = audit(spec);
    assert_eq!(status, 1, "{report:#}");
    let rows: String =
        report["rows"].as_array().unwrap().iter().map(|row| format!("  {}\n", row.as_str().unwrap())).collect();
    let (status, mended) = audit(&format!("{spec}{rows}"));
    assert_eq!((status, mended["rows"].as_array().unwrap().len()), (0, 0), "{mended:#}");
    assert!(mended["caught"].as_u64() > report["caught"].as_u64());
    report
}

#[test]
fn the_proposed_rows_catch_the_bugs_that_got_through() {
    let report = audit_and_mend(SPEC);
    assert!(report["rows"].as_array().unwrap().contains(&"- { args: [[]], returns: 0, for: W1 }".into()), "{report:#}");
    let survivor = &report["survivors"][0];
    assert!(
        survivor["file"] == "spec.yaml"
            && survivor["line"] == 4
            && survivor["witness"]["actual"] != survivor["witness"]["expected"]
    );
}

#[test]
fn guards_stand_in_for_a_reference() {
    let report = audit_and_mend(
        "params: { age: { int: [-5, 120] }, name: string }
constraints:
  A: { guards: [{ when: age < 18, returns: minor }] }
  B: { guards: [{ when: age < 0, throws: RangeError }] }
  C: { order: [B, A], otherwise: !js undefined }
examples:
  - { args: [7, Al], returns: minor }\n",
    );
    let rows = report["rows"].to_string();
    assert!(
        rows.contains("throws: RangeError") && rows.contains("args: [18, ") && rows.contains("!js 'undefined'"),
        "{rows}"
    );
}

#[test]
fn a_change_that_no_constraint_forbids_is_told_apart() {
    let (status, report) =
        audit("{ params: { n: { int: [0, 9] } }, reference: (n) => n % 2, constraints: { R: { result-type: int } } }");
    assert!(
        status == 0 && report["survivors"].as_array().unwrap().iter().any(|it| it["constraint"].is_null()),
        "{report:#}"
    );
}

#[test]
fn a_spec_that_cannot_be_audited_is_an_error() {
    for (spec, complaint) in [
        ("constraints: { P: { pure: true } }", "no right answer"),
        (
            "{ params: { n: int }, reference: (n) => n, constraints: { R: { ensures: result > 0 } } }",
            "contradicts itself",
        ),
        ("{ reference: (n) => n, constraints: { R: { matches-reference: true } } }", "no input could be run"),
    ] {
        let run = Project::new(&[("spec.yaml", spec)]).run("audit --spec spec.yaml");
        assert!(run.status == 2 && run.stderr.contains(complaint), "{}", run.stderr);
    }
}
