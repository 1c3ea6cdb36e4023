//! `lint --fix` and `lint --diff`.

use crate::support::{Project, assert_has};

const GUARDS: &str = "\
entry: admit
params: { age: int, paid: int }
constraints:
  A: { guards: [{ when: age < 18, returns: too-young }] }
  P: { guards: [{ when: paid < 5, returns: unpaid }] }
  O: { order: [A, P] }
  R: { otherwise: welcome, result-one-of: [welcome, unpaid, too-young] }
";
const AGE: &str = "  // The law.\n  if (age < 18) return 'too-young'; // é\n";
const PAID: &str = "  if (paid < 5) return 'unpaid';\n";

fn admit(checks: &[&str]) -> String {
    format!("function admit(age, paid) {{\n{}  return 'welcome';\n}}\n", checks.concat())
}

fn fixed(spec: &str, code: &str) -> (i32, String) {
    let project = Project::new(&[("spec.yaml", spec), ("a.js", code)]);
    (project.run("lint --fix --strict").status, project.read("a.js"))
}

#[test]
fn a_boundary_a_token_and_an_order_are_mended_alone_or_together() {
    let good = admit(&[AGE, PAID]);
    let misspell = |code: &str| code.replace("'unpaid'", "'unpayed'");
    for bad in [
        good.replace("age <", "age <="),
        good.replace('5', "6"),
        misspell(&good),
        admit(&[PAID, AGE]),
        misspell(&good).replace("age <", "age <="),
        admit(&[PAID, AGE]).replace("age <", "age <="),
    ] {
        let (status, code) = fixed(GUARDS, &bad);
        assert_eq!((status, code.replace("<= 17", "< 18").replace("<= 4", "< 5")), (0, good.clone()), "{bad}");
    }
}

#[test]
fn checks_are_reordered_however_they_are_chained() {
    for shape in [
        "function admit(age, paid) { if (#1) { return $1; } else if (#2) { return $2; } else { return 'welcome'; } }",
        "const admit = (age, paid) => #1 ? $1 : #2 ? $2 : 'welcome';",
        "function admit(age, paid) { switch (true) { case #1: return $1; case #2: return $2; default: return 'welcome'; } }",
    ] {
        let fill = |age: &str, paid: &str| {
            let with = |text: &str, at: &str, test, token| {
                text.replace(&format!("#{at}"), test).replace(&format!("${at}"), token)
            };
            with(&with(shape, age, "age < 18", "'too-young'"), paid, "paid < 5", "'unpaid'")
        };
        assert_eq!(fixed(GUARDS, &fill("2", "1")), (0, fill("1", "2")));
    }
}

#[test]
fn updates_are_swapped_and_a_loop_bound_is_moved() {
    let good = "function peak(steps) {\n  let at = 0, top = 0;\n  for (let i = 0; i < steps.length; i++) {\n    \
                at += steps[i];\n    top = Math.max(top, at);\n  }\n  return top;\n}\n";
    let spec = format!(
        "entry: peak\nparams: {{ steps: {{ array: {{ int: [-9, 9] }} }} }}\nreference: {good:?}\n\
         constraints: {{ M: {{ matches-reference: true }} }}"
    );
    let swapped =
        good.replace("at += steps[i];\n    top = Math.max(top, at);", "top = Math.max(top, at);\n    at += steps[i];");
    for bad in [swapped, good.replace("i < ", "i <= "), good.replace("i = 0", "i = 1")] {
        assert_eq!(fixed(&spec, &bad), (0, good.to_owned()), "{bad}");
    }
}

#[test]
fn an_edit_that_is_not_proved_or_breaks_another_constraint_is_not_made() {
    let bad = admit(&[AGE, PAID]).replace("age <", "age <=");
    let contrary = format!("{GUARDS}  E: {{ ensures: \"age !== 18 || result === 'too-young'\" }}\n");
    assert_eq!(fixed(&contrary, &bad), (1, bad.clone()));
    let unprovable = GUARDS.replace("too-young }] }", "too-young }], ensures: mystery(result) }");
    assert_eq!(fixed(&unprovable, &bad), (1, bad.clone()));
    let excused = bad.replace("The law.", "bbcheck-ignore A: on purpose");
    assert_eq!(fixed(GUARDS, &excused).1, excused);
}

#[test]
fn a_string_in_a_test_is_respelt_but_never_swapped_for_one_that_cannot_match() {
    let spec = "entry: door\nparams: { role: { one-of: [guest, staff, owner] } }\n\
                constraints: { G: { guards: [{ when: role === 'guest', returns: shut }], otherwise: open } }";
    let good = "function door(role) {\n  if (role === 'guest') return 'shut';\n  return 'open';\n}\n";
    assert_eq!(fixed(spec, &good.replace("guest", "guests")), (0, good.to_owned()));
    let extra = good.replace("  return 'open'", "  if (role === 'staff') return 'shut';\n  return 'open'");
    assert_eq!(fixed(spec, &extra), (1, extra.clone()));
}

#[test]
fn comments_move_with_arms_and_rows() {
    let arms = |first: &str, second: &str| {
        format!("function admit(age, paid) {{\n  {first}\n  else {second}\n  return 'welcome';\n}}\n")
    };
    let (age, paid) = ("if (age < 18) return 'too-young'; // law", "if (paid < 5) return 'unpaid';");
    assert_eq!(fixed(GUARDS, &arms(paid, age)), (0, arms(age, paid)));
    let rows = |rows: [&str; 2]| {
        let walk = "function admit(age, paid) { for (const [fails, why] of ROWS) if (fails(age, paid)) return why; return 'welcome'; }";
        format!("const ROWS = [\n{}];\n{walk}", rows.concat())
    };
    let (age, paid) = ("  // law\n  [(a) => a < 18, 'too-young'],\n", "  [(a, p) => p < 5, 'unpaid'], // fee\n");
    assert_eq!(fixed(GUARDS, &rows([paid, age])), (0, rows([age, paid])));
}

#[test]
fn what_other_code_relies_on_is_not_edited() {
    let entry = admit(&["  if (under(age, 18)) return 'too-young';\n", PAID]);
    let helper = "const under = (value, limit) => value <= limit;\n";
    assert_eq!(fixed(GUARDS, &format!("{helper}{entry}")).0, 0);
    for shared in [
        format!("{helper}function fits(kg) {{ return under(kg, 30); }}\n"),
        format!("{helper}const light = (kg) => under(kg, 30);\nconsole.log(light(30));\n"),
        format!("export {helper}"),
    ] {
        assert_has(&fixed(GUARDS, &format!("{shared}{entry}")).1, &shared);
    }
}

#[test]
fn a_file_keeps_its_encoding_and_line_ends() {
    let project = Project::new(&[("spec.yaml", GUARDS)]);
    let forms: [fn(&str) -> Vec<u8>; 3] = [
        |text| format!("\u{feff}{}", text.replace('\n', "\r\n")).into(),
        |text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        |text| format!("Here it is:\n```js\n{text}```").into(),
    ];
    for saved in forms {
        project.write("a.js", saved(&admit(&[PAID, AGE]).replace("age <", "age <=")));
        assert_has(&project.run("lint --fix").stderr, "fixed a.js:");
        assert_eq!(std::fs::read(project.path().join("a.js")).unwrap(), saved(&admit(&[AGE, PAID])));
    }
}

#[cfg(unix)]
#[test]
fn a_link_stays_a_link_and_a_script_stays_executable() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let project = Project::new(&[("spec.yaml", GUARDS), ("bin/real", &admit(&[PAID, AGE]))]);
    let (real, link) = (project.path().join("bin/real"), project.path().join("a.js"));
    std::fs::set_permissions(&real, PermissionsExt::from_mode(0o750)).unwrap();
    symlink(&real, &link).unwrap();
    assert_eq!((project.run("lint --fix").status, project.read("bin/real")), (0, admit(&[AGE, PAID])));
    assert!(link.is_symlink() && real.metadata().unwrap().permissions().mode() & 0o777 == 0o750);
}

#[test]
fn a_diff_changes_nothing_and_git_applies_it() {
    let saved = |checks| format!("\u{feff}{}", admit(checks).replace('\n', "\r\n"));
    let project = Project::new(&[("spec.yaml", GUARDS), ("a.js", &saved(&[PAID, AGE]))]);
    assert_eq!((project.run("lint --diff --output fix.patch").status, project.read("a.js")), (1, saved(&[PAID, AGE])));
    assert_eq!((project.git("apply fix.patch").status, project.read("a.js")), (0, saved(&[AGE, PAID])));
    let again = project.run("lint --diff");
    assert_eq!((again.status, again.stdout.as_str()), (0, ""));
}

#[test]
fn each_of_many_candidates_is_mended_and_a_shared_helper_is_not() {
    let spec = "entry: fee*\nparams: { age: int }\nconstraints: { A: { guards: [{ when: age < 18, returns: 0 }], otherwise: 5 } }";
    let own = |at: usize| format!("// é\nexport function fee{at}(age) {{ if (age <= 18) return 0; return 5; }}\n");
    let shared = "const young = (age) => age <= 18;\nexport const feeShared = (age) => young(age) ? 0 : 5;\nexport const other = (n) => young(n);\n";
    let code: String = (0..110).map(own).collect();
    let project = Project::new(&[("spec.yaml", spec), ("a.js", &format!("{code}{shared}"))]);
    let run = project.run("lint --fix");
    assert!(run.status == 1 && run.stderr.contains("fixed a.js:220 for A"), "{}", run.stderr);
    assert_eq!(project.read("a.js"), code.replace("<=", "<") + shared);
}

#[test]
fn a_constant_is_replaced_only_by_the_one_that_the_spec_allows() {
    let spec =
        |check: &str| format!("entry: f\nparams: {{ n: {{ int: [0, 9] }} }}\nconstraints: {{ C: {{ {check} }} }}");
    let code = "export function f(n) {\n  if (n % 9) return n;\n  return -1;\n}\n";
    for check in ["ensures: result >= 0", "result-range: [0, 9]", "result-never: [-1]", "ensures: result % 10 >= 0"] {
        assert_eq!(fixed(&spec(check), code), (1, code.to_owned()), "{check}");
    }
    let exact = spec("matches-reference: true") + "\nreference: (n) => n % 9";
    assert_eq!(fixed(&exact, code), (0, code.replace("-1", "0")));
}
