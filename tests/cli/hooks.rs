//! `lint --staged`, `lint --changed` and `init --hook`, with the real git.

use crate::support::{Project, assert_has};

const SPEC: &str = "entry: last\nconstraints: { K: { keeps-input: true } }";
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
    let lenient = SPEC.replace("keeps-input", "no-io");
    let project = repository(&[
        ("bbcheck.yaml", "specs: { mapped/*.js: specs/mapped.yaml }"),
        ("specs/mapped.yaml", &lenient),
        ("specs/tagged.yaml", &lenient),
        ("beside/spec.yaml", &lenient),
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
        project.write(spec, SPEC);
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
