//! `bbcheck init`.

use crate::support::{Project, assert_has};

const TASK: &str = r#"
id: parcel-fees
title: "Which fee table is right: one of two"
artifacts:
  - id: rules
    type: spec
    content: |
      totalFee(weights, zone: "near" | "far"): number

        F1  SPEED. One pass over `weights`, in O(n) time; an O(n^2) scan is too slow.
        F2  The function keeps its input,
            whatever the zone.
        F3  Memory is O(1). Do not use parseInt(...) or `Array.from`.
        F4  A far parcel costs double. It need not be pure.

      F4 is the one that matters.
  - id: vectors
    type: table
    content: |
      #   weights         zone      expected
      --  --------------  --------  --------
      1   []              "near"    0          # nothing to send
      2   [1, 2]  (two)   "far"     6
      3   a full van      "far"     900
      totalFee([2], "n" + "ear") -> 2
  - id: first
    type: code
    content: |
      const rate = (zone) => (zone === "far" ? 2 : 1);
      function attemptA(weights, zone) { let sum = 0; for (const w of weights) sum += w; return sum * rate(zone); }
  - id: second
    type: code
    content: |
      function attemptB(weights, zone) { let sum = 0; while (weights.length) sum += weights.pop(); return sum * rate(zone); }
"#;

#[test]
fn a_draft_from_code_has_its_types_and_holds_a_worse_version_to_it() {
    let code = "interface Line { cents: number; note?: string }\n\
                export function total(lines: Line[], mode: 'net' | 'gross') {\n  \
                let sum = 0;\n  for (const line of lines) sum += line.cents;\n  return sum;\n}\n";
    let project = Project::new(&[("src/total.ts", code)]);
    assert_has(&project.run("init src/total.ts").stderr, "wrote src/spec.yaml");
    let spec = project.read("src/spec.yaml");
    for line in [
        "entry: total\n",
        "  lines: { array: { object: { cents: number, \"note?\": string } } }\n",
        "  mode: { one-of: [\"net\", \"gross\"] }\n",
        "pure: true\n",
        "passes: 1\n",
        "time: O(n)\n",
        "space: O(1)\n",
    ] {
        assert_has(&spec, line);
    }
    assert!(!spec.contains("guess") && project.run("lint --strict").status == 0);
    project.write("src/total.ts", code.replace("of lines", "of lines.sort()"));
    assert_eq!(project.run("lint").status, 1);
    assert_eq!((project.run("init src/total.ts").status, project.read("src/spec.yaml")), (2, spec));
}

#[test]
fn a_draft_from_plain_javascript_marks_its_guesses_and_says_what_is_left_out() {
    let code = "/** @param {string} [label] */\n// A remark.\n\
                export function log(orders, label, other) {\n  console.log(label, other);\n  \
                return orders.filter((order) => order.name.trim() && order.cents > 0);\n}\nexport function more() {}\n";
    let project = Project::new(&[("a.js", code)]);
    assert_has(&project.run("init a.js").stderr, "name it with `--entry`");
    let spec = project.run("init a.js --entry log --output -").stdout;
    assert_has(&spec, "  orders: { array: { object: { name: string, cents: number } } }  # guess:");
    assert_has(&spec, "  label: { any-of: [string, { one-of: [!js 'undefined'] }] }\n  other: any  # guess:");
    assert_has(&spec, "# `no-io` is left out: ");
    assert!(!spec.contains("pure") && !spec.contains("no-io: true"), "{spec}");
}

#[test]
fn a_draft_from_a_task_has_its_clauses_rows_and_plain_checks() {
    let project = Project::new(&[("task.yaml", TASK)]);
    for words in ["judge task.yaml", "lint task.yaml", "lint task.yaml --spec task.yaml"] {
        assert_has(&project.run(words).stderr, "bbcheck init --from task.yaml");
    }
    assert_has(&project.run("init --from task.yaml").stderr, "4 constraints, 1 of them text only, 3 examples");
    let spec = project.read("spec.yaml");
    for line in [
        "entry: attempt*  # guess:",
        "prelude: { artifact: first, only: [rate] }  # guess:",
        "  weights: { array: int }  # guess:",
        "  zone: { one-of: [\"near\", \"far\"] }\n",
        "    time: O(n)  # guess:",
        "    passes: 1  # guess:",
        "The function keeps its input, whatever the zone.\n    keeps-input: true  # guess:",
        "    space: O(1)  # guess:",
        "    forbid: [parseInt, Array.from]  # guess:",
        "It need not be pure.\nexamples:\n",
        "  - { id: \"2\", args: [[1, 2], \"far\"], returns: 6 }\n",
        "  - { args: [[2], !js '\"n\" + \"ear\"'], returns: 2 }\n",
        "did not parse, and are left out: 1.",
    ] {
        assert_has(&spec, line);
    }
    let run = project.run("judge task.yaml --budget 50 --format json");
    assert_eq!(run.column("candidates", "verdict"), ["inconclusive", "violates"]);

    project.write(
        "task.yaml",
        TASK.replace("F4 is the one", "`weights` is a sorted list of integers, each 1..30. F4 is the one"),
    );
    assert_has(
        &project.run("init task.yaml -o -").stdout,
        "weights: { array: { int: [1, 30] }, sorted: true }  # guess:",
    );
}

/// The lines that are guessed from each clause.
fn guessed(clauses: &[&str]) -> Vec<String> {
    let numbered: String = clauses.iter().enumerate().map(|(at, text)| format!("      C{at} {text}\n")).collect();
    let task = format!(
        "artifacts:\n  - id: a\n    type: spec\n    content: |\n      run(items, load)\n{numbered}  \
         - {{ id: b, type: code, content: 'function run(items, load) {{}}' }}\n"
    );
    let spec = Project::new(&[("task.yaml", &task)]).run("init --from task.yaml -o -").stdout;
    let checks = |clause: &str| {
        assert_has(clause, "text: ");
        clause.lines().filter_map(|line| Some(line.split_once("  # guess:")?.0.trim())).collect::<Vec<_>>().join("; ")
    };
    spec.split("\n  C").skip(1).map(checks).collect()
}

#[test]
fn a_clause_yields_the_checks_that_it_names() {
    let (clauses, checks): (Vec<&str>, Vec<&str>) = [
        ("Stateless and deterministic.", "stateless: true; deterministic: true"),
        ("PURITY: it is `stateless`.", "pure: true"),
        ("It is a pure function.", "pure: true"),
        ("It never does I/O.", "no-io: true"),
        ("Gives a fresh result, without allocating.", "fresh-result: true; allocates: false"),
        ("It must not mutate `items`.", "keeps-input: true"),
        ("Keeps no module state.", "stateless: true"),
        ("At most two passes.", "passes: 2"),
        ("A single-pass fold.", "passes: 1"),
        ("Takes logarithmic time and constant extra memory.", "time: O(log n); space: O(1)"),
        ("Time O(n log n), space O(n).", "time: O(n log n); space: O(n)"),
        ("No `eval`, `sort()` or Date.now.", "forbid: [eval, \".sort\", Date.now]"),
    ]
    .into_iter()
    .unzip();
    assert_eq!(guessed(&clauses), checks);
}

#[test]
fn a_clause_that_names_no_check_or_qualifies_it_stays_as_text() {
    let clauses = [
        "Reads each item exactly once, in a single linear scan, and returns a distinct object.",
        "Written in pure JavaScript.",
        "It is non-deterministic.",
        "It is either stateless or deterministic.",
        "It is pure if `load` is.",
        "Keeps the input order.",
        "It mutates `items`.",
        "No allocation inside the loop.",
        "Takes at least two passes.",
        "Takes O(1) time per item.",
        "Must not take quadratic time.",
        "Takes O(q) time.",
        "Uses a constant-time comparison.",
        "Never returns `NaN`, and has no `name`.",
        "Must not call `Math.round` on a total.",
        "Never calls `load()`.",
        "Matches the reference.",
    ];
    assert_eq!(guessed(&clauses), clauses.map(|_| ""));
}

#[test]
fn the_reference_and_the_rows_are_found_whatever_their_artifacts_are_called() {
    let code = |id: &str| format!("  - {{ id: {id}, type: code, content: 'function twice(n) {{ return n * 2; }}' }}\n");
    let notes = "  - { id: a, type: note, content: \"twice(1) -> 2\\ntwice(2) -> 4\" }\n  \
                 - { id: b, type: note, content: \"Ann ran it.\\nShe wrote:\\ntwice(3) -> 7\\nBob doubts that.\" }\n";
    let draft = |ids: [&str; 3]| {
        let task = format!("artifacts:\n{notes}{}", ids.map(code).concat());
        Project::new(&[("task.yaml", &task)]).run("init --from task.yaml -o -").stdout
    };
    let spec = draft(["take-1", "shipped", "take-2"]);
    assert_has(&spec, "reference: { artifact: shipped }");
    assert!(spec.contains("returns: 4") && !spec.contains("returns: 7"), "{spec}");
    assert!(!draft(["red", "green", "blue"]).contains("reference"));
}
