//! Unreadable files, links that loop, a closed pipe and Ctrl-C.

use std::os::unix::fs::{PermissionsExt, symlink};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Command, Stdio};
use std::time::Duration;

use super::{GOOD, SPEC, assert_refused};
use crate::support::{Project, assert_has, bbcheck};

#[test]
fn a_link_that_loops_or_dangles_is_an_error_that_hides_nothing() {
    let project = Project::new(&[SPEC, GOOD]);
    for (target, link) in [(".", "here"), ("loop.js", "loop.js"), ("gone.js", "dangling.js")] {
        symlink(target, project.path().join(link)).unwrap();
    }
    for words in ["lint . --spec given.yaml --format json", "judge . --spec given.yaml --format json", "infer ."] {
        let run = project.run(words);
        assert_refused(&run, "loop.js: too many levels of symbolic links");
        assert_refused(&run, "dangling.js: no such file");
        assert!(run.stdout.contains("good.js") && !run.stdout.contains("here/"), "{}", run.stdout);
    }
    for words in ["scan loop.js", "init loop.js", "audit --spec loop.js", "compare loop.js good.js --spec given.yaml"] {
        assert_refused(&project.run(words), "loop.js");
    }
}

#[test]
fn a_file_that_cannot_be_read_is_an_error_that_hides_nothing() {
    let project = Project::new(&[GOOD, ("locked.js", "")]);
    let locked = project.path().join("locked.js");
    std::fs::set_permissions(&locked, std::fs::Permissions::from_mode(0o000)).unwrap();
    // Root may read any file, but nobody can read a folder as one.
    if std::fs::read(&locked).is_err() {
        assert_refused(&project.run("lint"), "locked.js: permission denied");
    }
    project.write("folder.jsonl/notes.txt", "");
    assert_refused(&project.run("lint good.js --spec folder.jsonl"), "is a directory");
    let run = project.run("infer gone.js good.js");
    assert_refused(&run, "cannot read gone.js");
    assert_has(&run.stdout, "total");
}

#[test]
fn a_closed_pipe_is_no_error_and_a_batch_that_it_cuts_short_is_no_pass() {
    let project = Project::new(&[SPEC, GOOD, ("bad.js", "const total = (xs) => xs.pop();")]);
    project.write("all.jsonl", "{\"code\": \"const total = () => 1;\"}\n".repeat(1000));
    for (words, status) in [
        ("lint good.js", 0),
        ("judge bad.js --spec given.yaml", 1),
        ("judge all.jsonl --spec given.yaml --format jsonl", 3),
        ("compare good.js bad.js --spec given.yaml --budget 5", 0),
        ("infer good.js", 0),
        ("scan good.js", 0),
        ("init good.js -o -", 0),
        ("rules", 0),
        ("schema", 0),
        ("completions bash", 0),
    ] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let mut command = bbcheck(project.path(), words);
        let ended = command.stdout(writer.try_clone().unwrap()).stderr(writer).status().unwrap();
        assert_eq!(ended.code(), Some(status), "{words}");
    }
}

/// How many processes of a group are still running.
fn members(group: u32) -> usize {
    let states = std::fs::read_dir("/proc").unwrap().filter_map(|entry| {
        let stat = std::fs::read_to_string(entry.ok()?.path().join("stat")).ok()?;
        let [state, _, id, ..] = stat.rsplit_once(')')?.1.split_whitespace().collect::<Vec<_>>()[..] else {
            return None;
        };
        (id == group.to_string() && state != "Z").then_some(())
    });
    states.count()
}

#[track_caller]
fn wait_until(is_done: impl Fn() -> bool) {
    let is_done_soon = |_| {
        std::thread::sleep(Duration::from_millis(20));
        is_done()
    };
    assert!((0..6000).any(is_done_soon), "it never happened");
}

/// SIGINT, or SIGTERM where tests run as a background job, whose children ignore SIGINT.
fn interrupt() -> i32 {
    let status = std::fs::read_to_string("/proc/self/status").unwrap();
    let ignored = status.lines().find_map(|line| line.strip_prefix("SigIgn:")).unwrap().trim();
    if u64::from_str_radix(ignored, 16).unwrap() & 0b10 == 0 { 2 } else { 15 }
}

#[test]
fn an_interrupted_run_leaves_no_worker_and_no_file() {
    let project = Project::new(&[
        ("given.yaml", "examples: [{ args: [1], returns: 2 }]"),
        ("hang.js", "function twice() { for (;;) new Promise(() => { for (;;); }); }"),
        ("report.txt", "the last report"),
    ]);
    // Ctrl-C signals the whole group. A supervisor may kill the one process, which then cannot tidy up.
    for (signal, target) in [(interrupt(), "-"), (9, "")] {
        let mut command = bbcheck(project.path(), "judge hang.js --spec given.yaml --output report.txt");
        let mut child = command.process_group(0).stderr(Stdio::null()).spawn().unwrap();
        let group = child.id();
        wait_until(|| members(group) > 1);
        assert!(
            Command::new("bash")
                .args(["-c", &format!("kill -{signal} -- {target}{group}")])
                .status()
                .unwrap()
                .success()
        );
        assert_eq!(child.wait().unwrap().signal(), Some(signal));
        wait_until(|| members(group) == 0);
        assert_eq!(project.path().read_dir().unwrap().count(), 3);
        assert_eq!(project.read("report.txt"), "the last report");
    }
}
