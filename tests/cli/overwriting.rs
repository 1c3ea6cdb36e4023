//! Nothing of the user's is lost to `--output`, to `--fix` or to a full disk.

use std::fs;
use std::os::unix::fs::{MetadataExt, symlink};
use std::process::Command;

use crate::support::{Project, assert_has};

const SPEC: &str =
    "entry: fee\nparams: { age: int }\nconstraints: { A: { guards: [{ when: age < 18, returns: 0 }], otherwise: 5 } }";
const BAD: &str = "export function fee(age) {\n  if (age <= 18) return 0;\n  return 5;\n}\n";

/// Runs a script in which `$0` is the binary, and gives its exit status.
fn sh(project: &Project, script: &str) -> Option<i32> {
    let mut command = Command::new("sh");
    command
        .args(["-c", script, env!("CARGO_BIN_EXE_bbcheck")])
        .current_dir(project.path())
        .output()
        .unwrap()
        .status
        .code()
}

fn names(project: &Project) -> Vec<String> {
    let mut names: Vec<_> =
        project.path().read_dir().unwrap().map(|it| it.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names
}

#[test]
fn a_report_replaces_nothing_that_the_run_reads() {
    let project = Project::new(&[
        ("a.ts", "import './b';\n/** @bbcheck tagged.json */\nexport const one = () => 1;"),
        ("b.ts", ""),
        ("tagged.json", r#"{ "constraints": { "S": { "rules": ["todo.json"] } } }"#),
        ("todo.json", r#"{ "log_regex": "TODO" }"#),
        ("tsconfig.json", "{}"),
        ("known.json", r#"{ "version": 1, "findings": [] }"#),
        ("bbcheck-baseline.json", r#"{ "version": 1, "findings": [] }"#),
        ("logs/run.txt", "started\n"),
    ]);
    symlink("b.ts", project.path().join("soft")).unwrap();
    fs::hard_link(project.path().join("a.ts"), project.path().join("hard")).unwrap();
    project.commit();
    let linted =
        ["soft", "hard", "tagged.json", "todo.json", "tsconfig.json", "bbcheck-baseline.json"].map(|it| ("lint", it));
    let others =
        [("lint --baseline known.json", "known.json"), ("lint --staged", "known.json"), ("scan logs", "logs/run.txt")];
    for (words, name) in linted.into_iter().chain(others) {
        let (before, words) = (project.read(name), words.replace("--staged", "--staged --baseline known.json"));
        assert_has(&project.run(&format!("{words} --output {name}")).stderr, "will not write over");
        assert_eq!(project.read(name), before);
    }
    assert_eq!(
        (sh(&project, "\"$0\" scan - -o logs/run.txt < logs/run.txt"), &*project.read("logs/run.txt")),
        (Some(2), "started\n")
    );
    assert!(!project.run("lint --write-baseline a.ts").stderr.contains("remove"));
}

#[test]
fn a_scan_may_replace_its_own_earlier_report() {
    let project = Project::new(&[("run.log", "OK: saved\nFAIL on reading back\n")]);
    for format in ["pretty", "short", "json", "jsonl", "sarif", "github", "markdown", "pretty"] {
        assert_eq!(project.run(&format!("scan --format {format} --output report.txt")).status, 1, "{format}");
    }
}

#[test]
fn judge_may_replace_its_own_earlier_report_and_nothing_that_it_passes_over() {
    let project = Project::new(&[("spec.yaml", SPEC), ("a.js", BAD), ("more.jsonl", "{\"code\": \"\"}\n")]);
    for (format, name) in [("markdown", "review.md"), ("jsonl", "out.jsonl"), ("short", "out.txt")].repeat(2) {
        let run = project.run(&format!("judge . --static --format {format} --output {name}"));
        assert!(run.status == 1 && run.stderr.contains("1 candidate: 1 violates; 1 file skipped"), "{}", run.stderr);
    }
    project.run("lint --write-baseline known.json");
    for name in ["more.jsonl", "known.json"] {
        assert_has(&project.run(&format!("judge . --static --output {name}")).stderr, "will not write over");
    }
}

#[test]
fn a_descriptor_is_written_to_and_not_replaced() {
    let project = Project::new(&[("all.txt", "earlier\n"), ("a.js", "")]);
    sh(&project, "\"$0\" lint -o /dev/stdout >> all.txt; \"$0\" lint -o /dev/fd/3 3>> all.txt");
    assert_eq!(
        project.read("all.txt").lines().map(|line| &line[..6]).collect::<Vec<_>>(),
        ["earlie", "1 file", "1 file"]
    );
}

#[test]
fn a_fix_keeps_links_and_the_owner() {
    let project = Project::new(&[("spec.yaml", SPEC), ("a.js", BAD), ("real/b.txt", BAD)]);
    let path = |name| project.path().join(name);
    fs::hard_link(path("a.js"), path("twin.txt")).unwrap();
    symlink("real/b.txt", path("b.js")).unwrap();
    // Only root may give a file away. For anyone else, the owner is at stake only in the first file.
    let _ = std::os::unix::fs::chown(path("real/b.txt"), Some(4321), Some(4321));
    let owners = || ["a.js", "b.js"].map(|name| path(name).metadata().map(|it| (it.uid(), it.gid())).unwrap());
    let before = owners();
    assert_eq!((project.run("lint --fix").status, owners()), (0, before));
    assert_eq!([project.read("twin.txt"), project.read("real/b.txt")], [0; 2].map(|_| BAD.replace("<=", "<")));
}

#[test]
fn a_full_disk_leaves_everything_as_it_was() {
    let project = Project::new(&[("given.yaml", SPEC), ("a.js", BAD), ("report.txt", "earlier")]);
    let before = names(&project);
    for words in
        ["init a.js", "lint --spec given.yaml --fix", "lint --spec given.yaml --write-baseline", "lint -o report.txt"]
    {
        assert_eq!(sh(&project, &format!("trap '' XFSZ; ulimit -f 0; \"$0\" {words}")), Some(2), "{words}");
        // The signal ends it, as Ctrl-C would.
        assert_eq!(sh(&project, &format!("ulimit -c 0; ulimit -f 0; exec \"$0\" {words}")), None, "{words}");
        assert_eq!(
            (names(&project), project.read("a.js"), project.read("report.txt")),
            (before.clone(), BAD.into(), "earlier".into())
        );
    }
}

#[test]
fn a_revision_is_compared_with_no_temporary_folder() {
    let project = Project::new(&[("given.yaml", SPEC), ("a.js", &BAD.replace("<=", "<"))]);
    project.commit().write("a.js", BAD);
    let script =
        "unset GIT_DIR GIT_INDEX_FILE; TMPDIR=absent \"$0\" compare HEAD:a.js a.js --spec given.yaml --budget 20";
    assert_eq!(sh(&project, script), Some(0));
}

#[test]
fn a_patch_applies_whatever_path_was_given() {
    let project = Project::new(&[("src/spec.yaml", SPEC), ("src/a.js", BAD)]);
    project
        .commit()
        .write("fix.patch", project.run(&format!("lint --diff {}/src/a.js", project.path().display())).stdout);
    assert_eq!((project.git("apply fix.patch").status, project.run("lint").status), (0, 0));
}
