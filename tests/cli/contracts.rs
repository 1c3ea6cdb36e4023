//! A contract applies to something, or the run says that it does not.

use crate::support::{Project, assert_has};

const SPEC: &str = "entry: last\nconstraints:\n  K: { keeps-input: true }\n";
const POPS: &str = "export function last(items) { return items.pop(); }\n";

#[track_caller]
fn assert_refused(files: &[(&str, &str)], cause: &str) {
    let run = Project::new(files).run("lint");
    assert!(run.status == 2 && run.stderr.contains(cause), "{files:?}\n{}{}", run.stdout, run.stderr);
}

#[test]
fn a_spec_whose_function_has_gone_is_an_error() {
    for code in [POPS.replace("last", "final"), "import { last } from 'x';\nlast([]);".into(), "// last\n".into()] {
        assert_refused(&[("spec.yaml", SPEC), ("a.js", &code)], "no source file beside this spec declares `last`");
        let mapped = [("s.yaml", SPEC), ("bbcheck.yaml", "specs: { 'src/**': s.yaml }"), ("src/a.js", &code)];
        assert_refused(&mapped, "no file that `src/**` matches declares `last`");
    }
    for path in ["src/a.js", "a.js", "app/[id]/a.js"] {
        let settings = format!("specs: {{ '{path}': s.yaml }}");
        assert_refused(&[("s.yaml", SPEC), ("bbcheck.yaml", &settings), ("b.js", POPS)], &format!("no file `{path}`"));
    }
}

#[test]
fn a_spec_that_is_used_from_elsewhere_needs_no_neighbour() {
    let tagged = format!("/** @bbcheck ../specs/spec.yaml */\n{POPS}");
    for user in [("src/a.js", &*tagged), ("bbcheck.yaml", "specs: { src/a.js: specs/spec.yaml }")] {
        let project = Project::new(&[("specs/spec.yaml", SPEC), ("specs/other.js", ""), ("src/a.js", POPS), user]);
        assert_eq!(project.run("lint --format json").outline(), (1, "input-mutation src/a.js".into()));
        assert_eq!(project.run("lint specs --format json").outline(), (0, String::new()));
    }
}

#[test]
fn what_may_be_yet_to_come_is_a_warning() {
    for files in [
        &[("s.yaml", SPEC), ("bbcheck.yaml", "specs: { 'lib/*.js': s.yaml }")][..],
        &[("s.yaml", SPEC), ("bbcheck.yaml", "specs: { 'src/*.js': s.yaml }"), ("src/bbcheck.yaml", "")],
        &[("s.yaml", SPEC), ("bbcheck.yaml", "specs: { src/a.js: s.yaml }"), ("src/bbcheck.yaml", "")],
        &[("s.yaml", SPEC), ("bbcheck.yaml", "specs: { src/a.js: s.yaml }\nignore: src")],
        &[("spec.yaml", SPEC)],
        &[("src/spec.yaml", "constraints: { K: { keeps-input: true } }")],
    ] {
        let run = Project::new(&[files, &[("src/a.js", POPS)]].concat()).run("lint --format json");
        assert_eq!((run.status, run.column("findings", "rule")), (0, vec!["unused-spec".to_owned()]), "{files:?}");
    }
}

#[test]
fn a_spec_is_found_however_it_is_saved_and_whatever_is_misspelt() {
    let json = r#"{ "entry": "last", "constraints": { "K": { "keeps-input": true } } }"#;
    let quoted = SPEC.replace("entry:", "? \"entry\"\n:");
    for spec in [format!("# Ours\n{SPEC}").replace('\n', "\r"), format!("~~~json\n{json}\n~~~\n"), quoted] {
        assert_eq!(Project::new(&[("spec.yaml", &spec), ("a.js", POPS)]).run("lint").status, 1, "{spec}");
    }
    for (right, wrong) in [("entry", "ENTRY"), ("entry", "function"), ("constraints", "constrains")] {
        assert_refused(&[("spec.yaml", &SPEC.replace(right, wrong)), ("a.js", POPS)], wrong);
    }
    let settings = "# Ours\rspecs:\r  a.js: s.yaml\r";
    assert_eq!(Project::new(&[("s.yaml", SPEC), ("bbcheck.yaml", settings), ("a.js", POPS)]).run("lint").status, 1);
    assert_refused(&[("bbcheck.yaml", ""), ("bbcheck.yml", ""), ("a.js", POPS)], "both bbcheck.yaml and bbcheck.yml");
}

#[test]
fn brackets_in_a_pattern_match_themselves() {
    for (pattern, path) in [
        ("app/[user-id]/a.js", "app/[user-id]/a.js"),
        ("app/[id]/**", "app/[id]/deep/a.js"),
        ("**/[[...rest]]/*.js", "app/[[...rest]]/a.js"),
        ("app/[ab].js", "app/a.js"),
    ] {
        let project = Project::new(&[
            ("s.yaml", SPEC),
            ("bbcheck.yaml", &format!("specs: {{ '{pattern}': s.yaml }}")),
            (path, POPS),
        ]);
        assert_eq!(project.run("lint --format json").outline(), (1, format!("input-mutation {path}")));
    }
}

#[test]
fn every_spec_with_the_strongest_claim_applies() {
    let quiet = SPEC.replace("keeps-input", "no-io");
    for (names, settings, constraints) in [
        (["a.yaml", "b.yaml"], "specs: { a.js: [a.yaml, b.yaml] }", r#"{"K":"proved","b/K":"violated"}"#),
        (
            ["a.yaml", "b.yaml"],
            "specs: { '*.js': a.yaml, a.js: [b.yaml, a.yaml] }",
            r#"{"K":"proved","b/K":"violated"}"#,
        ),
        (["spec.yaml", "spec.yml"], "", r#"{"K":"proved","spec/K":"violated"}"#),
    ] {
        let project = Project::new(&[(names[0], &quiet), (names[1], SPEC), ("bbcheck.yaml", settings), ("a.js", POPS)]);
        let run = project.run("lint --format json");
        assert_eq!((run.status, run.column("candidates", "constraints")), (1, vec![constraints.to_owned()]));
        assert_eq!(run.column("findings", "candidate"), ["a"]);
    }
}

#[test]
fn a_reexport_is_a_candidate_only_if_its_origin_is_none() {
    for barrel in ["export { last } from './a.js';", "export { default as last } from './a.js';"] {
        let project = Project::new(&[
            ("spec.yaml", SPEC),
            ("a.js", &format!("{POPS}export {{ last as default }};")),
            ("index.js", barrel),
        ]);
        assert_eq!(project.run("lint --format json").column("candidates", "file"), ["a.js"]);
    }
    let project =
        Project::new(&[("spec.yaml", SPEC), ("in/a.js", POPS), ("index.js", "export { last } from './in/a.js';")]);
    assert_eq!(project.run("lint --format json").outline(), (1, "input-mutation index.js".into()));
}

#[test]
fn what_is_nearly_a_tag_is_an_error_and_prose_is_not() {
    let lint = |comment: &str| Project::new(&[("a.js", &format!("/**\n * {comment}\n */\n{POPS}"))]).run("lint");
    for comment in [
        "@bbcheck: { pure: true }",
        "@bbcheck({ pure: true })",
        "@bbcheck=spec.yaml",
        "@BBCheck { pure: true }",
        "@bbchek { pure: true }",
        "@bb-check spec.yaml",
        "bbcheck { pure: true }",
        "@bbcheck pure: true",
        "@bbcheck { no-io: true }, pure: true",
        "@bbcheck { no-io: true }\n * { pure: true }",
    ] {
        let run = lint(comment);
        assert_eq!(run.status, 2, "{comment}");
        assert_has(&run.stderr, "a.js:2:4");
    }
    for comment in [
        "bbcheck: not for this one.",
        "See @bbcheck/docs.",
        "Ask me@bbcheck.test",
        "@bbcheck { no-io: true } as {@link x} needs",
    ] {
        assert_eq!(lint(comment).status, 0, "{comment}");
    }
}

#[test]
fn a_name_in_a_list_and_a_tag_in_a_component_are_not_lost() {
    let spec = |names: &str| format!("entry: [{names}]\nconstraints: {{ K: {{ keeps-input: true }} }}");
    let (code, tagged) = ("export const first = (xs) => xs[0];", "<script>\n/** @bbcheck { pure: true } */\n</script>");
    let each = "specs: { '*.js': ../s.yaml }";
    let both = "specs: { src/a.js: s.yaml, lib/b.js: s.yaml }";
    for (files, place) in [
        (&[("src/spec.yaml", &*spec("first, lats"))][..], "unused-spec src/spec.yaml"),
        (&[("s.yaml", &spec("first, last")), ("bbcheck.yaml", "specs: { 'src/**': s.yaml }")], "unused-spec s.yaml"),
        (&[("s.yaml", &spec("first, last")), ("bbcheck.yaml", both)], ""),
        (&[("s.yaml", &spec("first, last")), ("src/bbcheck.yaml", each), ("lib/bbcheck.yaml", each)], ""),
        (&[("src/List.vue", tagged), ("src/Plain.svelte", "<p>Ask @bbcheck for help</p>")], "unused-spec src/List.vue"),
    ] {
        let project =
            Project::new(&[files, &[("src/a.js", code), ("lib/b.js", &code.replace("first", "last"))]].concat());
        assert_eq!(project.run("lint --format json").outline(), (0, place.to_owned()), "{files:?}");
    }
}
