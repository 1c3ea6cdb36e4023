//! What `--staged`, `--changed` and `--since` bring in, and what they miss of the last commit.

use crate::support::{Project, assert_has};

const USER: &str =
    "import { end } from './lib/index.js';\n/** @bbcheck { pure: true } */\nexport const last = (xs) => end(xs);\n";
const KEEPS: &str = "export const end = (xs) => xs[xs.length - 1];\n";
const POPS: &str = "export const end = (xs) => xs.pop();\n";
const HIDES: &str = "import { pick } from 'absent';\nexport const end = (xs) => pick(xs);\n";

fn project(more: &[(&str, &str)]) -> Project {
    let unrelated = "/** @bbcheck { pure: true } */\nexport const drop = (xs) => xs.shift();\n";
    let files =
        [("a.js", USER), ("lib/index.js", "export * from './end';"), ("lib/end.js", KEEPS), ("old.js", unrelated)];
    let project = Project::new(&[&files, more].concat());
    project.commit();
    project
}

/// Makes the edits, where an empty text removes the file, and expects the same of all three flags.
#[track_caller]
fn assert_change(project: &Project, edits: &[(&str, &str)], status: i32, findings: &str) {
    for (name, text) in edits {
        if text.is_empty() { drop(project.git(&format!("rm {name}"))) } else { project.write(name, text) }
    }
    project.git("add --all");
    let listed: Vec<&str> = edits.iter().filter(|(_, text)| !text.is_empty()).map(|(name, _)| *name).collect();
    for flag in ["--staged", "--since HEAD", &format!("--changed {}", listed.join(" "))] {
        let run = project.run(&format!("lint {flag} --format json"));
        assert_eq!(run.outline(), (status, findings.to_owned()), "{flag}\n{}", run.stderr);
    }
}

#[test]
fn a_helper_brings_in_those_that_rest_on_it_and_no_other() {
    assert_change(&project(&[]), &[("lib/end.js", POPS)], 1, "input-mutation a.js");
    assert_change(&project(&[]), &[("lib/end.js", &KEEPS.replace("xs", "all"))], 0, "");
    assert_change(&project(&[]), &[("README.md", "Text.")], 0, "");
    let required = [
        ("lib/index.js", "module.exports = { end: require('./end').end };"),
        ("lib/end.js", "exports.end = (xs) => 1;"),
    ];
    assert_change(&project(&required), &[("lib/end.js", "exports.end = (xs) => xs.pop();")], 1, "input-mutation a.js");
}

#[test]
fn an_import_that_now_leads_elsewhere_is_a_change() {
    let shadowed = [("lib/end/index.js", POPS)];
    assert_change(&project(&shadowed), &[("lib/end.js", "")], 1, "input-mutation a.js");
    let paths = |to: &str| format!(r#"{{ "compilerOptions": {{ "paths": {{ "end": ["./lib/{to}"] }} }} }}"#);
    let aliased =
        [("b.ts", &*USER.replace("./lib/index.js", "end")), ("tsconfig.json", &paths("end.js")), ("lib/pop.js", POPS)];
    assert_change(&project(&aliased), &[("tsconfig.json", &paths("pop.js"))], 1, "input-mutation b.ts");
}

#[test]
fn a_helper_of_the_reference_counts_too() {
    let spec = "entry: twice\nparams: { n: { int: [0, 9] } }\nreference: { file: ../ref.js }\nconstraints: { R: { matches-reference: true } }";
    let project = project(&[
        ("t/spec.yaml", spec),
        ("t/twice.js", "export const twice = (n) => n + n;"),
        ("ref.js", "import { BY } from './by.js';\nexport const twice = (n) => n * BY;"),
        ("by.js", "export const BY = 2;"),
    ]);
    assert_change(&project, &[("by.js", "export const BY = 3;")], 1, "wrong-result t/twice.js");
}

#[test]
fn a_lost_proof_fails_wherever_the_function_has_gone() {
    assert_change(&project(&[]), &[("lib/end.js", HIDES)], 1, "lost-proof a.js");
    assert_change(&project(&[]), &[("lib/end.js", "")], 1, "lost-proof a.js");
    assert_change(&project(&[]), &[("lib/end.js", HIDES), ("a.js", ""), ("b.js", USER)], 1, "lost-proof b.js");
    assert_change(
        &project(&[]),
        &[("lib/end.js", HIDES), ("a.js", &USER.replace("last", "final"))],
        1,
        "lost-proof a.js",
    );
    let weaker = USER.replace("pure", "no-io");
    assert_change(&project(&[("a.js", &weaker)]), &[("lib/end.js", HIDES), ("a.js", USER)], 1, "lost-proof a.js");
    assert_change(&project(&[("lib/end.js", HIDES)]), &[("lib/end.js", &format!("{HIDES}\n"))], 0, "");
}

#[test]
fn a_lost_proof_can_be_accepted() {
    let accepted = USER.replace("export", "// bbcheck-ignore lost-proof: vetted\nexport");
    assert_change(&project(&[]), &[("lib/end.js", HIDES), ("a.js", &accepted)], 0, "");
    let lenient = [("bbcheck.yaml", "rules: { lost-proof: warning }")];
    assert_change(&project(&lenient), &[("lib/end.js", HIDES)], 0, "lost-proof a.js");
}

#[test]
fn a_contract_that_goes_is_told_of() {
    let two = "entry: end\nconstraints: { P: { pure: true }, T: { time: O(1) } }";
    for (before, edit, place) in [
        (None, ("a.js", &*USER.replace("@bbcheck { pure: true }", "Last.")), "a.js"),
        (None, ("a.js", ""), "a.js"),
        (None, ("bbcheck.yaml", "ignore: [a.js]"), "a.js"),
        (Some(("lib/spec.yaml", two)), ("lib/spec.yaml", ""), "lib/end.js"),
        (Some(("lib/spec.yaml", two)), ("lib/spec.yaml", &two.replace(", T: { time: O(1) }", "")), "lib/end.js"),
    ] {
        assert_change(&project(before.as_slice()), &[edit], 0, &format!("dropped-contract {place}"));
    }
    let strict = [("bbcheck.yaml", "rules: { dropped-contract: error }")];
    assert_change(&project(&strict), &[("a.js", "")], 1, "dropped-contract a.js");
}

#[test]
fn a_commit_cannot_leave_a_contract_dangling() {
    let spec = "entry: end\nconstraints: { P: { pure: true } }";
    let mapped = [("end.yaml", spec), ("bbcheck.yaml", "specs: { lib/end.js: end.yaml }")];
    for (files, words, cause) in [
        (&mapped[..], "mv end.yaml last.yaml", "no file `end.yaml`"),
        (&mapped, "mv lib/end.js lib/end.mjs", "no file `lib/end.js`"),
        (&[("lib/spec.yaml", spec)], "mv lib/end.js end.js", "no source file beside this spec declares `end`"),
    ] {
        let project = project(files);
        project.git(words);
        let run = project.run("lint --staged");
        assert!(run.status == 2 && run.stderr.contains(cause), "{words}\n{}", run.stderr);
    }
}

#[test]
fn since_starts_at_the_merge_base_and_takes_in_new_files() {
    let project = project(&[]);
    project.git("switch --create theirs");
    project.write("old.js", "{");
    project.commit().git("switch --create ours HEAD~");
    project.write("lib/end.js", HIDES);
    project.commit().write("new.js", format!("/** @bbcheck {{ pure: true }} */\n{POPS}"));
    assert_eq!(
        project.run("lint --since theirs --format json").outline(),
        (1, "input-mutation new.js, lost-proof a.js".into())
    );
    assert_eq!(project.run("lint --since theirs lib").status, 0);
    assert_has(&project.run("lint --since absent").stderr, "git knows no revision `absent`");
}

#[test]
fn a_function_is_not_mistaken_for_another_with_the_same_tag() {
    let usurped = USER.replace("export", "const other = () => 1;\nexport");
    assert_change(&project(&[]), &[("a.js", &usurped)], 0, "dropped-contract a.js");
    let open = USER.replace("./lib/index.js", "absent").replace("end(xs)", "end(xs, 1)");
    let moves = [("a.js", ""), ("b.js", ""), ("z.js", USER), ("y.js", &open)];
    assert_change(&project(&[("b.js", &open)]), &moves, 0, "");
    assert_change(&project(&[]), &[("a.js", ""), ("y.js", &open.replace("last", "other"))], 0, "dropped-contract a.js");
}

#[test]
fn a_constraint_is_known_by_what_it_asks() {
    let spec = |check: &str| format!("entry: end\nconstraints: {{ C1: {{ {check} }} }}");
    let (pure, quick) = (spec("pure: true"), spec("time: O(1)"));
    let files = [("p.yaml", &*pure), ("q.yaml", &quick), ("bbcheck.yaml", "specs: { lib/end.js: [p.yaml, q.yaml] }")];
    assert_change(&project(&files), &[("bbcheck.yaml", "specs: { lib/end.js: [q.yaml, p.yaml] }")], 0, "");
    assert_change(&project(&files), &[("p.yaml", &spec("no-io: true"))], 0, "dropped-contract lib/end.js");
}

#[test]
fn generated_code_counts_on_both_sides() {
    let user = USER.replace("./lib/index.js", "./built/end.js");
    let files = [(".gitignore", "built"), ("built/end.js", KEEPS), ("b.js", &user)];
    assert_change(&project(&files), &[("b.js", &user.replace("./built/end.js", "absent"))], 1, "lost-proof b.js");
    assert_change(&project(&files), &[("a.js", &user)], 0, "");
}

#[test]
fn what_a_sparse_checkout_lacks_is_no_change() {
    let project =
        project(&[("bbcheck.yaml", "specs: { lib/end.js: s.yaml }"), ("s.yaml", "constraints: { P: { pure: true } }")]);
    project.git("sparse-checkout set elsewhere");
    project.write("a.js", format!("{USER}\n"));
    assert_eq!(project.run("lint --since HEAD --format json").outline(), (0, String::new()));
}

#[test]
fn a_silenced_finding_does_not_switch_off_the_other_checks_of_its_constraint() {
    let logs = USER.replace("end(xs);", "{\n// bbcheck-ignore pure: known\nconsole.log(1);\nreturn end(xs);\n};");
    assert_change(&project(&[("a.js", &logs)]), &[("lib/end.js", HIDES)], 1, "lost-proof a.js");
    assert_change(&project(&[("a.js", &logs)]), &[("lib/end.js", &KEEPS.replace("xs", "all"))], 0, "");
}

#[test]
fn a_comment_accepts_the_loss_that_it_comes_with_and_no_later_one() {
    let code = |reason: &str, more: &str| {
        let tag = "/** @bbcheck { pure: true, time: O(n) } */";
        let start = format!("import {{ on }} from 'absent';\n{tag}\n// bbcheck-ignore lost-proof: {reason}");
        format!("{start}\nexport const host = (text) => {more}new URL(String(text)).host;")
    };
    let before = [("b.js", &*code("URLs", ""))];
    assert_change(&project(&before), &[("b.js", &code("URLs", "on() + "))], 1, "lost-proof b.js");
    assert_change(&project(&before), &[("b.js", &code("URLs, and `on` is pure", "on() + "))], 0, "");
}

#[test]
fn a_comment_that_a_change_leaves_alone_covers_no_more_than_before() {
    let caller = |comment: &str| USER.replace("end(xs);", &format!("{{\n{comment}\nreturn end(xs);\n}};"));
    let helper = |body: &str| format!("export function end(xs) {{\n{body}\nreturn 1;\n}}");
    let (known, logs) = (caller("// bbcheck-ignore pure: it logs"), helper("console.log('a');"));
    let before = || project(&[("a.js", &known), ("lib/end.js", &logs)]);
    let twice = helper("console.log('a');\nconsole.error(xs);");
    assert_change(&before(), &[("lib/end.js", &twice)], 1, "io-access a.js");
    assert_change(&before(), &[("lib/end.js", &helper("xs.pop();"))], 1, "input-mutation a.js");
    assert_change(&before(), &[("lib/end.js", &helper("const n = 1;\nconsole.log(\n\"a\",\n)"))], 0, "");
    assert_change(&before(), &[("a.js", &known.replace("return", "\treturn").replace("\n//", "\n\t//"))], 0, "");
    assert_change(&before(), &[("lib/end.js", &twice), ("a.js", &known.replace("logs", "logs twice"))], 0, "");
    assert_change(&project(&[("a.js", &caller(""))]), &[("lib/end.js", &logs), ("a.js", &known)], 0, "");
}

#[test]
fn a_comment_is_followed_wherever_its_function_goes() {
    let function = |name: &str| {
        let tag = "/** @bbcheck { no-io: true, deterministic: true } */";
        format!("{tag}\nexport function {name}(x) {{\n// bbcheck-ignore no-io: known\nreturn log(x);\n}}\n")
    };
    let (start, f, g) = ("import { log } from './h.js';\n", function("f"), function("g"));
    let helper = |body: &str| format!("export function log(x) {{\nconsole.log('a', x);\n{body}\n}}");
    let code = format!("{start}{f}");
    let before = || project(&[("b.js", &code), ("h.js", &helper(""))]);
    let worse = helper("console.error(x);");
    assert_change(&before(), &[("b.js", ""), ("c.ts", &code), ("h.js", &worse)], 1, "io-access c.ts");
    assert_change(&before(), &[("b.js", ""), ("c.ts", &code)], 0, "");
    assert_change(&before(), &[("b.js", &format!("{start}{g}{f}"))], 0, "");
    assert_change(&before(), &[("h.js", &helper("").replace("(x)", "(y)").replace("'a', x", "'b', y"))], 0, "");
    let stacked = code.replace("return", "// bbcheck-ignore deterministic: new\nreturn");
    let edits = [("b.js", &*stacked), ("h.js", &helper("console.error(Date.now());"))];
    assert_change(&before(), &edits, 1, "io-access b.js");
    let untagged = code.replace("@bbcheck", "");
    assert_change(&project(&[("b.js", &untagged), ("h.js", &helper(""))]), &[("b.js", &code)], 0, "");
}

#[test]
fn a_comment_on_a_rule_covers_no_later_finding() {
    let code = "export function sum(xs) {\nlet s = 0;\n// bbcheck-ignore loop-bound: old\n\
        for (let i = 0; i < xs.length; i++)\ns += xs[i];\nreturn s;\n}";
    let before = project(&[("b.js", code), ("bbcheck.yaml", "rules: { loop-bound: error }")]);
    assert_change(&before, &[("b.js", &code.replace("[i]", "[i + 1]"))], 1, "loop-bound b.js");
}

#[test]
fn a_comment_does_not_cover_a_cost_or_a_result_that_gets_worse() {
    let caller = |tag: &str, name: &str| {
        let start = format!("import {{ h }} from './h.js';\n/** @bbcheck {{ {tag} }} */\nexport function f(xs) {{");
        format!("{start}\n// bbcheck-ignore {name}: known\nreturn h(xs);\n}}")
    };
    let loops = |depth: usize| {
        format!("export function h(xs) {{ let n = 0; {}n += x; return n; }}", "for (const x of xs) ".repeat(depth))
    };
    let slow = caller("params: { xs: { array: int } }, time: O(n)", "time");
    assert_change(&project(&[("b.js", &slow), ("h.js", &loops(2))]), &[("h.js", &loops(3))], 1, "time-bound b.js");
    assert_change(&project(&[("b.js", &slow), ("h.js", &loops(3))]), &[("h.js", &loops(2))], 0, "");

    let wrong = caller("params: { xs: { int: [0, 9] } }, ensures: result >= 0", "ensures");
    let less = |by: &str| format!("export const h = (n) => n - {by};");
    let before = || project(&[("b.js", &wrong), ("h.js", &less("1"))]);
    assert_change(&before(), &[("h.js", &less("50"))], 1, "wrong-result b.js");
    assert_change(&before(), &[("h.js", &less("1; export const other = 2"))], 0, "");

    // No one edit mends this, so the finding stays on the call wherever the helper lies.
    let imported = caller("params: { xs: { int: [0, 1000] } }, ensures: result % 7 !== 6", "ensures");
    let helper = |result: &str| format!("function h(n) {{ return n < 0 ? 0 : {result}; }}");
    let inlined = |result: &str| imported.replace("import { h } from './h.js';", &helper(result));
    let exported = |result: &str| format!("export {}", helper(result));
    assert_change(&project(&[("b.js", &imported), ("h.js", &exported("n"))]), &[("b.js", &inlined("n"))], 0, "");
    let moved = [("b.js", &*imported), ("h.js", &exported("n * 7 + 6"))];
    assert_change(&project(&[("b.js", &inlined("n"))]), &moved, 1, "wrong-result b.js");
}

#[test]
fn a_source_brings_in_the_users_of_what_is_built_from_it() {
    let user = USER.replace("./lib/index.js", "./tool/dist/end.js");
    let project = project(&[
        (".gitignore", "dist"),
        ("tool/package.json", "{}"),
        ("tool/src/end.js", KEEPS),
        ("tool/dist/end.js", POPS),
        ("tool/dist/package.json", "{}"),
        ("b.js", &user),
    ]);
    assert_change(&project, &[("lib/end.js", &KEEPS.replace("xs", "all"))], 0, "");
    assert_change(&project, &[("tool/src/end.js", POPS)], 1, "input-mutation b.js");
}

#[test]
fn a_rule_that_becomes_an_error_brings_in_every_file() {
    let sum = "export function sum(xs) { let all = 0; for (let i = 0; i <= xs.length; i++) all += xs[i]; return all; }";
    let before = [("old.js", sum), (".tools/old.js", sum), ("bbcheck.yaml", "rules: { dead-check: error }")];
    assert_change(&project(&before), &[("bbcheck.yaml", "rules: { loop-bound: error }")], 1, "loop-bound old.js");
    assert_change(&project(&before), &[("bbcheck.yaml", "rules: { dead-check: error, unused-spec: off }")], 0, "");
}
