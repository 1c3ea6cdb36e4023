//! Files, folders, standard input and task files.

use crate::support::Project;

const SPEC: (&str, &str) = ("spec.yaml", "entry: 'twice*'\nconstraints: { A: Is kind. }");
const GOOD: &str = "const twice = (n) => 2 * n;\n";
const BROKEN: &str = "// é\nconst twice = (é) => 2 * ;\n";

#[test]
fn a_folder_skips_what_is_ignored_or_lacks_the_entry() {
    let project = Project::new(&[
        SPEC,
        (".gitignore", "built/"),
        ("a/one.js", GOOD),
        ("b/one.js", GOOD),
        ("two.ts", GOOD),
        ("built/three.js", GOOD),
        ("node_modules/four.js", GOOD),
        ("other.js", "function twine() {}"),
    ]);
    assert_eq!(
        project.run("lint --spec spec.yaml --format json").column("candidates", "name"),
        ["a/one.js", "b/one.js", "two"]
    );
    let named = project.run("lint other.js --spec spec.yaml");
    assert!(named.status == 2 && named.stderr.contains("other.js does not declare `twice*`"));
}

#[test]
fn finding_no_candidate_is_an_error() {
    let project = Project::new(&[SPEC, ("other.js", "let x;"), ("empty/notes.txt", "")]);
    for path in [".", "empty", "missing.js"] {
        assert_eq!(project.run(&format!("lint {path} --spec spec.yaml")).status, 2, "{path}");
    }
}

#[test]
fn a_file_gives_the_same_result_however_it_was_saved() {
    let project = Project::new(&[SPEC]);
    let utf16 = |to_bytes: fn(u16) -> [u8; 2]| format!("\u{feff}{BROKEN}").encode_utf16().flat_map(to_bytes).collect();
    let saved: [Vec<u8>; 6] = [
        BROKEN.into(),
        format!("\u{feff}{BROKEN}").into(),
        BROKEN.replace('\n', "\r\n").into(),
        utf16(u16::to_le_bytes),
        utf16(u16::to_be_bytes),
        format!("{}```\nThat doubles it.", BROKEN.replace("// é", "```js")).into(),
    ];
    for bytes in saved {
        project.write("a.js", bytes);
        let run = project.run("lint a.js --spec spec.yaml --format short");
        assert!(run.status == 1 && run.stdout.starts_with("a.js:2:26: error[syntax] syntax: "), "{}", run.stdout);
    }
}

#[test]
fn an_answer_pasted_with_its_prose_is_read_from_standard_input() {
    let answer = format!("Here's the code:\n\n```javascript\n{GOOD}```\n\nRun it:\n```sh\nnode a.js\n```\n");
    let run = Project::new(&[SPEC]).pipe("lint - --spec spec.yaml --format json", &answer);
    assert_eq!((run.status, run.column("candidates", "entry")), (0, vec!["twice".to_owned()]));
}

#[test]
fn one_bad_file_neither_hides_the_others_nor_passes() {
    let deep = format!("twice = {}", "[".repeat(100_000));
    let project = Project::new(&[SPEC, ("good.js", GOOD), ("deep.js", &deep)]);
    project.write("latin.js", b"// caf\xe9");
    let run = project.run("lint . --spec spec.yaml --format json");
    assert_eq!((run.status, run.column("candidates", "name")), (2, vec!["good".to_owned()]));
    assert!(run.stderr.contains("levels deep") && run.stderr.contains("latin.js: line 1 is not valid UTF-8"));
}

#[test]
fn a_task_file_names_its_candidates_and_places_point_into_it() {
    let task = "\
id: doubling
artifacts:
  - { id: notes, type: note, content: twice as good }
  - { id: query, type: code, content: SELECT * FROM t }
  - { id: alone, type: code, content: 'const twice = (n) => n + n' }
  - id: several
    type: code
    content: |
      // ---- try-1 ----
      function twiceA(n) { return n * 2; }
      function twiceB(n) { return n << 1; }
  - id: flawed
    type: code
    content: |
      // try-2: fine
      function twiceC(n) { return n * 2; }
      // try-3
      function twiceD(n) { return n * ; }
";
    let run = Project::new(&[SPEC, ("task.yml", task)]).run("lint task.yml --spec spec.yaml --format json");
    assert_eq!(run.column("candidates", "name"), ["alone", "try-1", "twiceB", "try-2", "try-3"]);
    let finding = ["candidate", "file", "line", "column"].map(|field| run.column("findings", field).concat());
    assert_eq!(finding, ["try-3", "task.yml", "18", "39"]);
}

#[test]
fn a_drawn_line_is_clipped_and_cannot_steer_the_terminal() {
    let line = format!("let a = '{}\u{1b}[2J' +;", "é".repeat(70_000));
    let run = Project::new(&[("a.js", &line)]).run("lint a.js");
    assert_eq!(run.status, 1);
    assert!(
        run.stdout.contains("a.js:1:70017") && run.stdout.len() < 2000 && !run.stdout.contains('\u{1b}'),
        "{}",
        run.stdout
    );
}
