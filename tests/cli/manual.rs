//! The examples of the README and of `--help` do what they say.

use std::path::Path;

use crate::support::{Project, assert_has, run_in};

#[test]
fn the_readme_shows_what_is_printed() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let readme = std::fs::read_to_string(root.join("README.md")).unwrap();
    let blocks: Vec<&str> = readme.split("```").skip(1).step_by(2).map(|it| it.split_once('\n').unwrap().1).collect();
    let tagged = Project::new(&[("median.ts", blocks[0])]).run("lint median.ts --format short");
    assert_eq!(tagged.stdout, blocks[1].split_once('\n').unwrap().1);

    let words = readme.lines().find_map(|line| line.strip_prefix("cargo run --profile quick -- ")).unwrap();
    let run = run_in(root, &format!("{} --format short", words.split('#').next().unwrap()), "");
    assert_eq!(run.status, 1);
    assert_has(blocks[3], &run.stdout);
    let spec = std::fs::read_to_string(root.join("tasks/longest-climb/spec.yaml")).unwrap();
    blocks[2].lines().for_each(|line| assert_has(&spec, line));
}

#[test]
fn each_example_in_the_help_runs() {
    let total = "export function total(list) { let sum = 0; for (const it of list) sum += it; return sum; }\n";
    let spec = "entry: total\nparams: { list: { array: int } }\nreference: (list) => list.reduce((a, b) => a + b, 0)\n\
                constraints: { A: { matches-reference: true } }\nexamples: [{ args: [[1, 2]], returns: 3 }]\n";
    let sources = ["src/total.js", "answers/a.js", "answers/b.js"].map(|name| (name, total));
    let project =
        Project::new(&[&sources[..], &[("spec.yaml", spec), ("total.js", total), ("build.log", "ok\n")]].concat());
    project.write("total.test.js", "console.assert(total([1]) === 1);");
    project.write("samples.jsonl", include_str!("../data-set/samples.jsonl"));
    project.write("problems.jsonl", include_str!("../data-set/problems.jsonl"));
    project.commit();
    for command in
        ["", "lint", "judge", "compare", "scan", "infer", "init", "audit", "explain", "schema", "completions"]
    {
        let help = project.run(&format!("{command} --help")).stdout;
        let examples: Vec<&str> =
            help.lines().filter_map(|line| line.strip_prefix("  bbcheck ")?.split("  ").next()).collect();
        assert!(!examples.is_empty(), "{help}");
        for example in examples {
            let words = shlex::split(example).unwrap();
            let run = project.run_with("", &Vec::from_iter(words.iter().map(String::as_str)));
            assert_ne!(run.status, 2, "{example}: {}", run.stderr);
        }
    }
}
