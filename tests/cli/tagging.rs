//! `init --tags`, and narrowing `infer`.

use crate::support::{Project, assert_has};

const TAG: &str = "@bbcheck { pure: true, time: O(1), space: O(1) }";
const CODE: &str = "export const f = (n: number): number => n + 1;\n";

#[test]
fn a_tag_goes_into_the_comment_that_is_there_and_a_second_run_changes_nothing() {
    let cases = [
        ("F", "/** T */\nF"),
        ("/** Adds one. */\nF", "/**\n * Adds one.\n * T\n */\nF"),
        (
            "/**\n * Adds one.\n *\n * @example\n *   f(1)\n */\nF",
            "/**\n * Adds one.\n *\n * @example\n *   f(1)\n * T\n */\nF",
        ),
        ("/**\n\tAdds one.\n*/\nF", "/**\n\tAdds one.\n\tT\n*/\nF"),
        ("/** Adds\n * one. **/\nF", "/** Adds\n * one.\n * T **/\nF"),
        ("// Adds one.\nF", "// Adds one.\n// T\nF"),
        ("// eslint-disable-next-line x\nF", "/** T */\n// eslint-disable-next-line x\nF"),
        ("/** Adds. */\n/* @__NO_SIDE_EFFECTS__ */\nF", "/**\n * Adds.\n * T\n */\n/* @__NO_SIDE_EFFECTS__ */\nF"),
        ("// nosemgrep\nF", "/** T */\n// nosemgrep\nF"),
        ("// tslint:disable-next-line:no-any\nF", "/** T */\n// tslint:disable-next-line:no-any\nF"),
        ("let a;\n/* global b */\nF", "let a;\n/** T */\n/* global b */\nF"),
        ("/* eslint-env node */\nF", "/* eslint-env node */\n/** T */\nF"),
        ("/**\n * Adds.\n * @ts-ignore */\nF", "/**\n * Adds.\n * T\n * @ts-ignore */\nF"),
        ("/**\n * @typedef {1} One\n * @param n\n */\nF", "/**\n * @typedef {1} One\n * @param n\n * T\n */\nF"),
        ("/** @license MIT */\nF", "/** @license MIT */\n/** T */\nF"),
        ("/** Sums. */\n\nF", "/** Sums. */\n\n/** T */\nF"),
        ("#!/usr/bin/env node\nF", "#!/usr/bin/env node\n/** T */\nF"),
        ("let é; // of é\nF", "let é; // of é\n/** T */\nF"),
        ("let a; F", "let a; /** T */ F"),
        (
            "/** Adds. */\nexport function g(n: 1): 2;\nexport function g(n: number): number { return n + 1; }\n",
            "/**\n * Adds.\n * T\n */\nexport function g(n: 1): 2;\nexport function g(n: number): number { return n + 1; }\n",
        ),
        (
            "export class A {\n  private p() {}\n  get one(): number { return 1; }\n}\nfunction own() {}\n",
            "export class A {\n  private p() {}\n  /** T */\n  get one(): number { return 1; }\n}\nfunction own() {}\n",
        ),
        (
            "const a = (): void => {},\n  b = (): void => {};\nexport { b };\nexport const c = Math.abs(1);\n",
            "const a = (): void => {},\n  /** T */\n  b = (): void => {};\nexport { b };\nexport const c = Math.abs(1);\n",
        ),
    ];
    let spelt = |text: &str, ending| {
        text.replace(" T", &format!(" {TAG}"))
            .replace("\tT", &format!("\t{TAG}"))
            .replace("\nF", &format!("\n{CODE}"))
            .replace(" F", &format!(" {CODE}"))
            .replace('\n', ending)
    };
    let file = |text: &str, (mark, ending): (&str, &'static str)| {
        format!("{mark}{}", &spelt(&format!("\n{text}"), ending)[ending.len()..])
    };
    for saved in [("", "\n"), ("\u{feff}", "\r\n")] {
        let project = Project::new(&[]);
        cases.iter().enumerate().for_each(|(at, (before, _))| project.write(&format!("{at}.ts"), file(before, saved)));
        for summary in ["tagged 22 functions in 22 files", "tagged 0 functions in 0 files; 22 had a contract already"] {
            assert_has(&project.run("init --tags").stderr, summary);
            for (at, (_, after)) in cases.iter().enumerate() {
                assert_eq!(project.read(&format!("{at}.ts")), file(after, saved));
            }
        }
        assert_eq!(project.run("lint --strict").status, 0);
    }
}

const LIBRARY: [(&str, &str); 3] = [
    ("src/order.ts", "export function ordered(list: number[]) {\n  return list.slice().sort((a, b) => a - b);\n}\n"),
    (
        "src/stats.ts",
        "import { ordered } from './order';\nexport const least = (list: number[]) => ordered(list)[0];\n\
         export function keyed<T, K extends PropertyKey>(list: T[], keyOf: (it: T) => K) {\n  \
         const seen = new Map<K, T>();\n  for (const it of list) seen.set(keyOf(it), it);\n  return seen;\n}\n\
         export const cells = (grid: { row: number[] }[]) => {\n  let sum = 0;\n  for (const { row } of grid) for (const it of row) sum += it;\n  return sum;\n};\n\
         export const stamp = () => Date.now();\n",
    ),
    ("src/stats.test.ts", "export const sample = () => [1];\n"),
];

#[test]
fn tags_pass_lint_and_stop_a_regression_in_a_helper() {
    let project = Project::new(&LIBRARY);
    project.commit();
    project.write("patch", project.run("init --tags --diff src").stdout);
    assert_eq!(project.read("src/order.ts"), LIBRARY[0].1);
    let run = project.run("init --tags src");
    assert_has(
        &run.stderr,
        "src/stats.ts:8: `cells`: `time` is left out, though `infer` gives O(grid.length × grid[i].row.length)",
    );
    assert_eq!((run.status, project.git("apply --check --reverse patch").status), (0, 0));
    assert_eq!(project.read("src/stats.test.ts"), LIBRARY[2].1);
    let stats = project.read("src/stats.ts");
    assert_has(&stats, "time: O(n log n), space: O(n) } */\nexport const least");
    assert_has(&stats, "pure: true, fresh-result: true, time: O(n), space: O(1) } */\nexport function keyed");
    assert_has(
        &stats,
        "{ stateless: true, keeps-input: true, no-io: true, time: O(1), space: O(1) } */\nexport const stamp",
    );
    assert_eq!(project.run("lint --strict").status, 0);

    project.commit().write("src/order.ts", project.read("src/order.ts").replace(".slice()", ""));
    assert_has(
        &project.run("lint --since HEAD --format short").stdout,
        "src/stats.ts:3:42: error[pure] input-mutation",
    );
}

#[test]
fn a_tag_never_displaces_a_spec_and_a_bad_file_is_left_alone() {
    let spec = "entry: f\nconstraints: { A: { ensures: result > 0 } }";
    let class = "/** @bbcheck { no-io: true } */\nexport class A { m() {} }\n";
    let files =
        [("a/spec.yaml", spec), ("a/f.ts", CODE), ("b.js", class), ("c.js", "export const f = ("), ("d.md", "# d")];
    let project = Project::new(&files);
    project.write("e.ts", CODE);
    let run = project.run("init --tags . d.md");
    for part in ["c.js", "cannot tag d.md", "tagged 1 function in 1 file", "2 had a contract already"] {
        assert_has(&run.stderr, part);
    }
    assert_eq!(run.status, 2);
    files.iter().for_each(|(name, text)| assert_eq!(project.read(name), *text));
    assert_has(&project.run("init a").stderr, "bbcheck init --tags");
}

#[test]
fn a_draft_says_why_it_lacks_a_bound_that_infer_gives() {
    let draft = Project::new(&LIBRARY).run("init src/stats.ts --entry cells --output -").stdout;
    assert_has(&draft, "# `time` is left out, though `infer` gives O(grid.length × grid[i].row.length): ");
}

#[test]
fn a_tag_names_the_length_of_a_row() {
    let code = "export function cells(grid: number[][]) {\n  return grid.map((row) => row.indexOf(0));\n}\n";
    let project = Project::new(&[("a.ts", code)]);
    project.run("init --tags");
    assert_has(&project.read("a.ts"), "grid[]");
    assert_eq!(project.run("lint --strict").status, 0);
}

#[test]
fn a_run_with_no_contracts_says_what_to_do_and_a_hook_does_not() {
    let project = Project::new(&[("my src/a.ts", CODE)]);
    assert_has(&project.run_with("lint", &["my src"]).stderr, "`bbcheck init --tags 'my src'`");
    assert!(!project.commit().run("lint --changed").stderr.contains("init"));
    project.run("init --tags");
    assert_eq!(project.run("lint").stderr, "");
}

#[test]
fn infer_starts_here_leaves_out_tests_and_can_be_narrowed() {
    let project = Project::new(&LIBRARY);
    let names =
        |flags: &str| project.run(&format!("infer --format json {flags}")).column("functions", "name").join(" ");
    assert_eq!(names(""), "ordered least keyed cells stamp");
    assert_eq!([names("--tests --function s*"), names("src/stats.test.ts")], ["sample stamp", "sample"]);
    assert_eq!([names("--impure"), names("--superlinear")], ["stamp", "ordered least cells"]);
    assert_eq!(names("--impure --superlinear --function stamp --function least --function keyed"), "least stamp");
    assert_has(&project.run("infer --impure").stdout, "1 shown; 1 test file left out, which `--tests` includes");
    let run = project.run("infer --function leest");
    assert!(run.status == 2 && run.stderr.contains("`least`"), "{}", run.stderr);
}

#[test]
fn a_tag_is_for_the_function_below_it_whatever_else_has_its_name() {
    let (loud, quiet) = ("{ console.log(1); }", "{ return 1; }");
    let layouts = [
        "TAG function a() ONE\nfunction b() TWO\nexport { a as b, b as a };",
        "function b() TWO\nTAG function a() ONE\nexport { b as a };",
        "function a() TWO\nTAG exports.a = function () ONE;",
        "function a() TWO\nmodule.exports = {\nTAG a() ONE };",
        "function a() TWO\nTAG module.exports = function () ONE;",
        "export class A {\nset v(x) TWO\nTAG get v() ONE }",
        "export class A {\nTAG get v() ONE\nset v(x) TWO }",
        "export class A {\nf() TWO\nTAG f = () => ONE; }",
        "export class A {\nTAG f = () => ONE;\nf() TWO }",
        "export class A {\nf(x) TWO\nTAG f() ONE }",
    ];
    for layout in layouts {
        for (own, other, verdict) in [(loud, quiet, "violates"), (quiet, loud, "conforms")] {
            let code =
                layout.replace("TAG", "/** @bbcheck { no-io: true } */").replace("ONE", own).replace("TWO", other);
            let run = Project::new(&[("a.js", &code)]).run("lint --format json");
            assert_eq!(run.column("candidates", "verdict"), [verdict], "{code}");
        }
        let project = Project::new(&[("a.js", &layout.replace("TAG ", "").replace("ONE", loud).replace("TWO", quiet))]);
        assert_eq!((project.run("init --tags").status, project.run("lint --strict").status), (0, 0), "{layout}");
    }
}

#[test]
fn an_exported_function_that_cannot_have_a_tag_is_named() {
    let code = "export const api = { get() {} };\nconst own = { set() {} };\nexport default { put() {} };\n\
                export function Old() {}\nOld.prototype.run = function () {};\nexport class A { #hidden() {} }";
    let said = Project::new(&[("a.js", code)]).run("init --tags").stderr;
    for part in
        ["a.js:1: `api.get` has no tag", "a.js:3: `put` has no", "a.js:5: `Old.run` has no", "3 cannot have a tag"]
    {
        assert_has(&said, part);
    }
}

#[cfg(unix)]
#[test]
fn a_file_with_two_names_is_in_the_patch_once() {
    let project = Project::new(&[("b.ts", CODE)]);
    std::os::unix::fs::symlink("b.ts", project.path().join("a.ts")).unwrap();
    project.commit().write("patch", project.run("init --tags --diff a.ts b.ts").stdout);
    assert_eq!(project.git("apply patch").status, 0);
}

#[test]
fn a_getter_is_read_and_not_called_when_it_is_run() {
    for (member, verdict) in [
        ("get v() { return 1; }", "conforms"),
        ("static get v() { return 1; }", "conforms"),
        ("get v() { return this.n; } n = 1; set v(n) { this.n = n; }", "conforms"),
        ("get v() { return 2; }", "violates"),
    ] {
        let code = format!("export class A {{\n/** @bbcheck {{ ensures: result === 1 }} */\n{member} }}");
        let run = Project::new(&[("a.js", &code)]).run("lint --trace --format json");
        assert_eq!(run.column("candidates", "verdict"), [verdict], "{member}");
    }
}
