//! A finding that is recorded or ignored hides no other of its constraint.

use crate::support::Project;

/// `OLD` marks the line of the known defect, and `NEW` the place of the second.
#[track_caller]
fn assert_shows(checks: &str, code: &str, defect: &str) {
    let text = |old, new| format!("/** @bbcheck {{ {checks} }} */\n{code}").replace("OLD", old).replace("NEW", new);
    let id = checks.split(':').next().unwrap();
    for comment in ["", &format!("// bbcheck-ignore {id}: known\n")] {
        let project = Project::new(&[("a.js", &text(comment, ""))]);
        project.run("lint --write-baseline");
        project.write("a.js", format!("// Moved.\n{}", text(comment, "/* Soon. */").replace(" = ", "=")));
        assert_eq!(project.run("lint --format json").outline(), (0, String::new()), "{comment}{code}");
        project.write("a.js", text(comment, defect));
        assert_eq!(project.run("lint").status, 1, "{comment}{defect}");
    }
}

#[test]
fn a_second_cost_shows() {
    let code = "export function f(xs) {\nlet n = 0;\nOLDfor (const x of xs) n += xs.indexOf(x);\nNEW\nreturn n;\n}";
    for defect in [
        "for (const a of xs) for (const b of xs) n += b;",
        "xs.forEach((x) => { n += xs.lastIndexOf(x); });",
        "n += xs.toSorted().length;",
    ] {
        assert_shows("time: O(n), params: { xs: { array: int } }", code, defect);
    }
    let code = "export function f(xs) {\nOLDconst all = [...xs];\nNEW\nreturn all.length;\n}";
    assert_shows("space: O(1), params: { xs: { array: int } }", code, "const seen = xs.slice(1);");
}

#[test]
fn a_second_pass_shows() {
    let code = "export function f(xs) {\nlet n = 0;\nfor (const x of xs) n += x;\nOLDfor (const x of xs) n -= x * x;\nNEW\nreturn n;\n}";
    assert_shows("passes: 1, params: { xs: { array: int } }", code, "for (const x of xs) n *= x;");
    let code = "export function f(xs) {\nlet n = 0;\nOLDfor (const x of xs) n += xs.indexOf(x);\nNEW\nreturn n;\n}";
    assert_shows("passes: 1, params: { xs: { array: int } }", code, "for (const y of xs) n += xs.lastIndexOf(y);");
}

#[test]
fn a_second_effect_of_the_same_kind_shows() {
    assert_shows("no-io: true", "export function f(a) {\nOLDconsole.log(a);\nNEW\n}", "console.log(a + 1);");
    assert_shows("keeps-input: true", "export function f(xs) {\nOLDxs.push(1);\nNEW\n}", "xs.push(1);");
}

#[test]
fn a_second_wrong_result_shows() {
    let code = "export function f(n) {\nOLDif (n < 3) return 'few';\nNEW\nreturn n + 1;\n}";
    for defect in ["if (n > 40) return 0;", "n *= 2;", "if (n % 2) throw new Error();"] {
        assert_shows("ensures: result === n + 1, params: { n: { int: [0, 50] } }", code, defect);
    }
}

#[test]
fn a_recorded_line_comes_back_when_it_gets_costlier() {
    let code = |outer: &str| {
        let tag = "/** @bbcheck { time: O(n), params: { xs: { array: int } } } */";
        format!(
            "{tag}\nexport function f(xs) {{\nlet n = 0;\n{outer}\nfor (const x of xs) n += xs.indexOf(x);\nreturn n;\n}}"
        )
    };
    let project = Project::new(&[("a.js", &code(""))]);
    project.run("lint --write-baseline");
    project.write("a.js", code("n++;"));
    assert_eq!(project.run("lint").status, 0);
    project.write("a.js", code("for (const y of xs)"));
    assert_eq!(project.run("lint").status, 1);
}

#[test]
fn a_recorded_result_comes_back_when_its_table_changes_and_not_when_it_is_formatted() {
    let tag = "/** @bbcheck { params: { n: { int: [0, 20] } }, ensures: result >= 0 } */";
    let code = format!(
        "const rates = {{}};\nrates.high = 1;\nconst less = n => n - 1;\n{tag}\nexport function f(n) {{\nreturn less(n > 9 ? rates.high : n);\n}}"
    );
    let project = Project::new(&[("a.js", &code)]);
    project.run("lint --write-baseline");
    project.write("a.js", code.replace("{};", "{}") + "\nexport const other = (n) => n;");
    assert_eq!(project.run("lint").status, 0);
    project.write("a.js", code.replace("high = 1", "high = -5"));
    assert_eq!(project.run("lint").status, 1);
}

const CALLER: &str =
    "import { h } from './h.js';\n/** @bbcheck { pure: true } */\nexport function f(xs) {\nreturn h(xs);\n}";

#[test]
fn a_silenced_call_hides_no_other_effect_of_its_callee() {
    let helper = |body: &str| format!("export function h(xs) {{\n{body}\nreturn xs.length;\n}}");
    let project = Project::new(&[("a.js", CALLER), ("h.js", &helper("console.log('a');"))]);
    project.run("lint --write-baseline");
    for (body, status) in [
        ("const n = 1;\nconsole.log(\"a\")", 0),
        ("console.log(\n'a',\n); // Known.", 0),
        ("xs.pop();", 1),
        ("console.error(xs);", 1),
    ] {
        project.write("h.js", helper(body));
        assert_eq!(project.run("lint").status, status, "{body}");
    }
    for (names, body, status) in [
        ("pure", "console.log(1);", 0),
        ("pure", "console.log(1);\nxs.pop();", 1),
        ("io-access", "xs.pop();", 1),
        ("io-access, input-mutation", "console.log(1);\nxs.pop();", 0),
    ] {
        project.write("a.js", CALLER.replace("return", &format!("// bbcheck-ignore {names}: known\nreturn")));
        project.write("h.js", helper(body));
        assert_eq!(project.run("lint --no-baseline").status, status, "{names}: {body}");
    }
}

#[test]
fn a_recorded_result_comes_back_when_an_imported_helper_changes() {
    let tag = "/** @bbcheck { params: { n: { int: [0, 9] } }, ensures: result >= 0 } */";
    let helpers = "const STEP = 1;\nconst fee = (n) => n - STEP;\nconst other = () => 7;\n";
    for (import, export) in [
        ("import { fee } from './h.js';", "export { fee, other };\nexport default 7;"),
        ("import { cost as fee } from './all.js';", "export { fee as cost };\nexport { other };"),
        ("import fee from './h.js';", "export default fee;\nexport { other };"),
        ("const { fee } = require('./h.js');", "exports.fee = fee;\nexports.other = other;"),
    ] {
        let (code, helpers) =
            (format!("{import}\n{tag}\nfunction f(n) {{ return fee(n); }}"), helpers.to_owned() + export);
        let project = Project::new(&[("a.js", &code), ("h.js", &helpers), ("all.js", "export * from './h.js';")]);
        project.run("lint --write-baseline");
        project.write("all.js", "export * from './h.js';\nexport const more = 1;");
        project.write("h.js", helpers.replace('7', "8 /* More. */"));
        assert_eq!(project.run("lint").status, 0, "{import}");
        project.write("h.js", helpers.replace('1', "50"));
        assert_eq!(project.run("lint").status, 1, "{import}");
    }
}

#[test]
fn a_baseline_keeps_the_files_that_a_sparse_checkout_leaves_out() {
    let pops = "/** @bbcheck { pure: true } */\nexport const f = (xs) => xs.pop();";
    let project = Project::new(&[("src/a.js", pops), ("src/old.js", pops), ("lib/b.js", pops)]);
    project.run("lint --write-baseline");
    project.commit();
    project.git("rm src/old.js");
    project.git("sparse-checkout set src");
    assert!(!project.path().join("lib/b.js").exists());
    project.run("lint --write-baseline");
    let baseline = project.read("bbcheck-baseline.json");
    assert!(baseline.contains("lib/b.js") && !baseline.contains("old.js"), "{baseline}");
}
