//! Each limit in docs/limits.md, from inside and from far past it.

use super::{GOOD, SPEC, assert_refused};
use crate::support::{Project, assert_has};

/// A name, and a function's body as its start, what opens a level, the core, and what closes a level.
const NESTINGS: &[(&str, [&str; 4])] = &[
    ("parentheses", ["return ", "(", "xs", ")"]),
    ("arrays", ["return ", "[", "xs", "]"]),
    ("objects", ["return ", "{a:", "xs", "}"]),
    ("blocks", ["", "{", "return xs", "}"]),
    ("arrows", ["return ", "a=>", "xs", ""]),
    ("functions", ["", "function g(){", "", "}"]),
    ("negations", ["return ", "!", "xs", ""]),
    ("sums", ["return ", "xs+", "xs", ""]),
    ("members", ["return ", "", "xs", ".a"]),
    ("calls", ["return ", "", "xs", "()"]),
    ("indexes", ["return ", "", "xs", "[0]"]),
    ("assignments", ["return ", "xs=", "1", ""]),
    ("ternaries", ["return ", "xs?1:", "xs", ""]),
    ("ifs", ["", "if(xs)", "return 1", ""]),
    ("else-ifs", ["", "if(xs){}else ", "return 1", ""]),
    ("templates", ["return ", "`${", "xs", "}`"]),
    ("elements", ["return ", "<a>", "", "</a>"]),
    ("elements with text", ["return ", "<a>x y, z", "", "</a>"]),
    ("type arguments", ["let a: ", "A<B,", "T", ">"]),
    ("else-ifs with no braces", ["", "if(xs)return 1;else ", "return 2", ""]),
    ("optional members", ["return ", "", "xs", "?.a"]),
    ("loops", ["", "for(const x of xs)", "xs++", ""]),
    ("casts", ["return ", "", "xs", " as T"]),
    ("patterns", ["const ", "[", "a", "]"]),
];

fn nested(depth: usize) -> Project {
    let project = Project::new(&[SPEC, GOOD]);
    for (name, [start, open, core, close]) in NESTINGS {
        let end = if *name == "patterns" { " = xs" } else { "" };
        let body = format!("{start}{}{core}{}{end}", open.repeat(depth), close.repeat(depth));
        project.write(&format!("{name}.js"), format!("function total(xs) {{ {body} }}"));
    }
    project
}

#[test]
fn deep_nesting_of_each_kind_is_checked() {
    let run = nested(900).run("lint . --spec given.yaml --format json");
    assert_eq!(run.column("candidates", "entry"), vec!["total"; NESTINGS.len() + 1], "{}", run.stderr);
    assert!(!run.stdout.contains("a bug in bbcheck"), "{}", run.stdout);
}

#[test]
fn nesting_far_past_the_limit_costs_only_its_own_file() {
    let run = nested(200_000).run("judge . --spec given.yaml --format json");
    assert_eq!((run.status, run.column("candidates", "name")), (2, vec!["good".to_owned()]));
    assert_eq!(run.stderr.matches("levels deep").count(), NESTINGS.len(), "{}", run.stderr);
}

#[test]
fn every_command_refuses_code_that_is_too_deep() {
    let deep = format!("function total(xs) {{ return {}xs; }}", "xs+".repeat(1_000_000));
    let project = Project::new(&[SPEC, GOOD, ("deep.js", &deep)]);
    project.write("audited.yaml", "reference: { file: deep.js }\nexamples: [{ args: [1], returns: 1 }]");
    for words in ["lint deep.js", "lint deep.js --fix", "infer deep.js", "init deep.js", "audit --spec audited.yaml"] {
        assert_refused(&project.run(words), "levels deep");
    }
    let compared = project.run("compare deep.js good.js --spec given.yaml");
    assert!(compared.status >= 2, "{}", compared.stdout);
    assert_has(&(compared.stdout + &compared.stderr), "levels deep");
    assert_eq!(project.run("scan deep.js").status, 0, "a scan needs no tree");
}

#[test]
fn a_file_or_a_record_that_is_too_large_costs_only_itself() {
    let padding = " ".repeat(20 << 20);
    let project = Project::new(&[SPEC, GOOD, ("large.js", &padding)]);
    project.write(
        "all.jsonl",
        format!("{{\"code\": \"{padding}\"}}\n{{\"name\": \"next\", \"code\": \"let f = () => 1\"}}"),
    );
    let run = project.run("lint large.js good.js all.jsonl --spec given.yaml --format json");
    assert_eq!(run.column("candidates", "name"), ["good", "next"]);
    assert_refused(&run, "large.js: it is larger than");
    assert_refused(&run, "all.jsonl:1: cannot check this record: it is larger than");
}

#[test]
fn yaml_past_its_limits_is_refused_wherever_it_is_read() {
    let doubling: String = (1..60).map(|n| format!("a{n}: &a{n} [*a{0}, *a{0}]\n", n - 1)).collect();
    for (yaml, cause) in [
        (format!("a0: &a0 x\n{doubling}"), "aliases in this file expand"),
        (format!("a: &a [{}]\nb: [{}]", "1,".repeat(10_000), "*a,".repeat(10_000)), "aliases in this file expand"),
        (format!("a: {}{}{}", "&a [".repeat(90), "1,".repeat(20_000), "]".repeat(90)), "aliases in this file expand"),
        ("a: &a [*a]".into(), "within the node that it names"),
        (format!("a: {}", "[".repeat(200)), "100 levels at most"),
        ("- ".repeat(100_000), "100 levels at most"),
        (format!("a: [{}]", "1,".repeat(3 << 20)), "larger than 2 MB"),
    ] {
        let project =
            Project::new(&[SPEC, GOOD, ("it.yaml", &yaml), ("below/bbcheck.yaml", &yaml), ("below/a.js", "")]);
        assert_refused(&project.run("lint good.js --spec it.yaml"), cause);
        let run = project.run("lint it.yaml good.js --spec given.yaml --format json");
        assert_refused(&run, cause);
        assert_eq!(run.column("candidates", "name"), ["good"]);
        assert_refused(&project.run("lint below"), cause);
    }
}

#[test]
fn a_spec_past_its_limits_is_refused_in_a_few_words() {
    let constraints = |count| (0..count).map(|n| format!("  C{n}: Is kind.\n")).collect::<String>();
    let (long, params) = ("k".repeat(100_000), "params: { a: int, b: int, c: int, d: int, e: int }");
    let lint = |spec: &str| Project::new(&[GOOD, ("it.yaml", spec)]).run("lint good.js --spec it.yaml");
    for (spec, cause) in [
        (format!("examples: [{}]", "1,".repeat(260_000)), "250000 values at most"),
        (format!("constraints:\n{}", constraints(501)), "at most 500 constraints"),
        (format!("constraints:\n  ? {long}\n  : {{}}\n  B: {{ order: [{long}s] }}"), "kkk…kkk"),
        (format!("{params}\nconstraints: {{ A: {{ time: O((a+b+c+d+e)^16) }} }}"), "at most 32 terms"),
        (format!("constraints: {{ A: {{ time: O{} }} }}", "(".repeat(100_000)), "at most 200 characters"),
        ("params: { a: { array: int, length: [1e9, null] } }".into(), "more than 100000 items"),
        (format!("params: {{ a: {}int{} }}", "{ array: ".repeat(90), ", length: [2, 3] }".repeat(90)), "100000 items"),
    ] {
        let run = lint(&spec);
        assert_refused(&run, cause);
        assert!(run.stderr.len() < 6000, "{cause}");
    }
    assert_eq!(lint(&format!("constraints:\n{}", constraints(500))).status, 0);
    assert_eq!(lint("constraints:\n  A: &pure { pure: true }\n  B: *pure").status, 0);
}
