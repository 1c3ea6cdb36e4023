//! `lint --staged`, `lint --changed` and `init --hook`, with the real git.

use crate::support::{Project, assert_has};

const SPEC: &str = "entry: last\nconstraints: { K: { keeps-input: true } }";
const QUIET: &str = "entry: last\nconstraints: { Q: { no-io: true } }";
const BOTH: &str = "entry: last\nconstraints: { Q: { no-io: true }, K: { keeps-input: true } }";
const GOOD: &str = "export const last = (items) => items[items.length - 1];\n";
const BAD: &str = "export const last = (items) => items.pop();\n";

fn repository(files: &[(&str, &str)]) -> Project {
    let project = Project::new(files);
    assert_eq!(project.git("init").status + project.git("add .").status, 0);
    project
}

#[test]
fn staged_reads_the_index_and_not_the_work_tree() {
    let helper = "import { end } from './end.js';\nexport const last = (items) => end(items);\n";
    let end = BAD.replace("last", "end");
    let project = repository(&[("é f/spec.yaml", SPEC), ("é f/a.js", helper), ("é f/end.js", &end), ("lib/b.txt", "")]);
    project.write("é f/end.js", GOOD.replace("last", "end"));
    assert_eq!((project.run("lint").status, project.run("lint --staged").status), (0, 1));
    assert_eq!(project.run_below("lib", "lint --staged --format json").column("findings", "file"), ["../é f/a.js"]);
    assert_eq!(project.run("lint --staged lib").status, 0);
    project.git("add .");
    project.write("é f/a.js", BAD);
    project.write("é f/spec.yaml", "entry: [");
    assert_eq!((project.run("lint").status, project.run("lint --staged").status), (2, 0));
}

#[test]
fn a_changed_spec_brings_its_candidates_and_no_other_file() {
    let project = repository(&[
        ("bbcheck.yaml", "specs: { mapped/*.js: specs/mapped.yaml }"),
        ("specs/mapped.yaml", QUIET),
        ("specs/tagged.yaml", QUIET),
        ("beside/spec.yaml", QUIET),
        ("beside/a.js", BAD),
        ("beside/broken.js", "{"),
        ("mapped/a.js", BAD),
        ("tagged/a.js", &format!("/** @bbcheck ../specs/tagged.yaml */\n{BAD}")),
    ]);
    project.git("commit -m first");
    assert_eq!(project.run("lint --staged").status, 0);
    for (spec, file) in [
        ("beside/spec.yaml", "beside/a.js"),
        ("specs/mapped.yaml", "mapped/a.js"),
        ("specs/tagged.yaml", "tagged/a.js"),
    ] {
        project.write(spec, BOTH);
        project.git("add .");
        assert_eq!(project.run("lint --staged --format json").column("findings", "file"), [file]);
        assert_eq!(
            project.run(&format!("lint --changed {spec} README.md --format json")).column("findings", "file"),
            [file]
        );
        project.git("commit -m stricter");
    }
}

#[test]
fn staged_passes_with_nothing_to_check_and_refuses_a_broken_spec() {
    let project = repository(&[("spec.yaml", SPEC), ("a.js", BAD), ("api/spec.yaml", "openapi: [")]);
    project.git("commit -m first");
    project.git("rm a.js");
    assert_eq!((project.run("lint --staged").status, project.run("lint --staged --spec spec.yaml").status), (0, 0));
    project.write("spec.yaml", SPEC.replace("keeps", "keep"));
    project.git("add .");
    assert_has(&project.run("lint --staged").stderr, "did you mean `keeps-input`?");
    assert_has(&Project::new(&[]).run("lint --staged").stderr, "not a git repository");
}

#[test]
fn a_spec_outside_the_index_counts_only_when_it_is_given() {
    let project = repository(&[("a.js", BAD)]);
    project.write("spec.yaml", SPEC);
    let run = project.run("lint --staged");
    assert!(run.status == 0 && run.stderr.contains("spec.yaml is not in the git index"), "{}", run.stderr);
    assert_eq!(project.run("lint --staged --spec spec.yaml").status, 1);
}

#[test]
fn the_hook_refuses_a_bad_commit_and_takes_a_good_one() {
    let project = repository(&[("spec.yaml", SPEC), ("a.js", BAD)]);
    assert_eq!((project.run("init --hook").status, project.run("init --hook").status), (0, 0));
    let refused = project.git("commit -m bad");
    assert_eq!(refused.status, 1);
    assert_has(&refused.stderr, "error[K] input-mutation");
    project.write("a.js", GOOD);
    assert_eq!(project.git("commit -m unstaged").status, 1);
    assert_eq!(project.git("commit --all -m good").status, 0);
}

#[test]
fn a_hook_that_is_there_is_left_alone() {
    let project = repository(&[("hooks/pre-commit", "make test\n")]);
    project.git("config core.hooksPath hooks");
    let run = project.run("init --hook");
    assert_eq!((run.status, project.read("hooks/pre-commit")), (2, "make test\n".to_owned()));
    assert_has(&run.stderr, "add `bbcheck lint --staged || exit` to it");
}

#[cfg(unix)]
fn set_hook(project: &Project, script: &str, mode: u32) {
    project.write(".git/hooks/pre-commit", script.replace("BBCHECK", env!("CARGO_BIN_EXE_bbcheck")));
    let mode = std::os::unix::fs::PermissionsExt::from_mode(mode);
    std::fs::set_permissions(project.path().join(".git/hooks/pre-commit"), mode).unwrap();
}

#[test]
#[cfg(unix)]
fn the_hook_sees_the_commit_however_git_is_called() {
    let project = repository(&[("app/lib/spec.yaml", SPEC), ("app/lib/a.js", GOOD)]);
    project.commit().git("worktree add linked");
    set_hook(&project, "#!/bin/sh\ncd app && exec 'BBCHECK' lint --staged lib\n", 0o755);
    project.write("app/lib/a.js", BAD);
    project.write("linked/app/lib/a.js", BAD);
    for words in [
        "--literal-pathspecs commit --all",
        "--icase-pathspecs -c diff.relative=true commit --all",
        "commit app/lib/a.js",
        "-C linked commit --all",
        "-C linked/app commit lib/a.js",
    ] {
        assert_has(&project.git(&format!("{words} -m bad")).stderr, "lib/a.js:1:");
    }
}

#[test]
#[cfg(unix)]
fn a_hook_that_git_skips_is_not_said_to_run() {
    let project = repository(&[]);
    set_hook(&project, "#!/bin/sh\nbbcheck lint --staged\n", 0o644);
    let run = project.run("init --hook");
    assert!(run.status == 2 && run.stderr.contains("chmod +x"), "{}", run.stderr);
}

#[test]
fn what_is_only_intended_is_not_in_the_commit() {
    let project = repository(&[("spec.yaml", SPEC), ("a.js", BAD)]);
    project.write("bbcheck.yaml", "ignore: [a.js]");
    project.write("b.js", "{");
    project.git("add --intent-to-add bbcheck.yaml b.js");
    assert_eq!(project.run("lint --staged --format json").outline(), (1, "input-mutation a.js".into()));
}

#[test]
fn a_spec_in_a_submodule_is_read_at_the_commit_that_is_staged() {
    let specs = repository(&[("last.yaml", QUIET)]);
    let project = repository(&[("bbcheck.yaml", "specs: { a.js: specs/last.yaml }"), ("a.js", BAD)]);
    project.git(&format!("-c protocol.file.allow=always submodule add {} specs", specs.commit().path().display()));
    project.write("specs/last.yaml", BOTH);
    assert_eq!(project.run("lint --staged").status, 0);
    project.commit().git("-C specs commit --all -m stricter");
    project.git("add specs");
    assert_eq!(project.run("lint --staged --format json").outline(), (1, "input-mutation a.js".into()));
    std::fs::remove_dir_all(project.path().join("specs")).unwrap();
    project.write("a.js", GOOD);
    project.git("add a.js");
    assert_has(&project.run("lint --staged").stderr, "git submodule update");
}

#[test]
#[cfg(unix)]
fn a_change_is_seen_through_committed_and_installed_links() {
    let user = "import { end } from 'ends';\nexport const last = (items) => end(items);\n";
    let project = Project::new(&[
        (".gitignore", "node_modules"),
        ("node_modules/.keep", ""),
        ("bbcheck.yaml", "specs: { a.js: specs/last.yaml }"),
        ("real/last.yaml", SPEC),
        ("a.js", user),
        ("ends/index.js", &GOOD.replace("last", "end")),
    ]);
    std::os::unix::fs::symlink("real", project.path().join("specs")).unwrap();
    std::os::unix::fs::symlink("../ends", project.path().join("node_modules/ends")).unwrap();
    for (name, text) in [("ends/index.js", BAD.replace("last", "end")), ("real/last.yaml", SPEC.to_owned() + "\n")] {
        project.commit().write(name, text);
        project.git("add .");
        assert_eq!(project.run("lint --staged --format json").outline(), (1, "input-mutation a.js".into()), "{name}");
    }
}

#[test]
fn a_new_commit_of_a_submodule_brings_in_its_contracts() {
    let tagged = |code: &str| format!("/** @bbcheck {{ pure: true }} */\n{code}");
    let (inner, project) = (repository(&[("a.js", &tagged(GOOD))]), repository(&[]));
    project.git(&format!("-c protocol.file.allow=always submodule add {} in", inner.commit().path().display()));
    for (code, expected) in
        [(tagged(BAD), (1, "input-mutation in/a.js")), (BAD.into(), (0, "dropped-contract in/a.js"))]
    {
        project.commit().write("in/a.js", code);
        project.git("-C in commit --all -m next");
        project.git("add in");
        assert_eq!(project.run("lint --staged --format json").outline(), (expected.0, expected.1.into()));
    }
}

#[test]
fn the_hook_checks_a_merge() {
    let user = |body: &str| format!("import {{ end }} from './end.js';\nexport const last = (items) => {body};\n");
    let project =
        repository(&[("spec.yaml", SPEC), ("a.js", &user("items[0]")), ("end.js", &GOOD.replace("last", "end"))]);
    project.commit().git("switch --create theirs");
    project.write("end.js", BAD.replace("last", "end"));
    project.commit().git("switch --create ours HEAD~");
    project.write("a.js", user("end(items)"));
    project.commit().run("init --hook");
    let merge = project.git("merge theirs -m both");
    assert!(merge.status == 1 && merge.stderr.contains("input-mutation"), "{}", merge.stderr);
}
