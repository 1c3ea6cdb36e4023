//! Folders, revisions, bad input and the formats.

use std::process::Command;

use super::*;
use crate::support::run_in;

const INDEX: &str = "export { widest } from './lib/widest.js';\n";
const USES_HELPER: &str =
    "import { size } from './size.js';\nexport const widest = (words) => Math.max(0, ...words.map(size));\n";

#[test]
fn folders_are_read_with_their_imports() {
    let files = |helper| {
        [
            ("spec.yaml", SPEC),
            ("base/index.js", INDEX),
            ("base/lib/widest.js", BASE),
            ("base/ci.yml", "on: push\n"),
            ("red/index.js", INDEX),
            ("red/lib/widest.js", LOOP),
            ("red/ci.yml", "on: never\n"),
            ("red/node_modules/other/index.js", "export function widest("),
            ("blue/index.js", INDEX),
            ("blue/lib/widest.js", USES_HELPER),
            ("blue/lib/size.js", helper),
            ("blue/ci.yml", "on: push\r\n"),
        ]
    };
    let report = compare(&files("export const size = (word) => word.length;"));
    assert_outcome(&report, "blue scope", "red: changes ci.yml");
    assert_eq!(closed(&report), "");
    assert_outcome(
        &compare(&files("export const size = (word) => word.length || 1;")),
        "red contract",
        "blue: breaks W2",
    );
}

#[test]
fn revisions_are_read_without_touching_the_work_tree_or_the_index() {
    let folder = tempfile::tempdir().unwrap();
    let git = |words: &str| {
        let mut command = Command::new("git");
        command.args(["-c", "user.name=Test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"]);
        let output = command
            .args(words.split(' '))
            .current_dir(folder.path())
            .env_remove("GIT_DIR")
            .env_remove("GIT_INDEX_FILE")
            .output()
            .unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    };
    let write = |name: &str, text: &str| std::fs::write(folder.path().join(name), text).unwrap();
    std::fs::create_dir(folder.path().join("lib")).unwrap();
    git("init -q");
    write("lib/size.js", "export const size = (word) => word.length;");
    for (tag, code) in [("old", BASE), ("skips", SKIP), ("fixed", USES_HELPER)] {
        write("lib/widest.js", code);
        git("add .");
        git(&format!("commit -qm {tag}"));
        git(&format!("tag {tag}"));
    }
    write("spec.yaml", SPEC);
    write("lib/size.js", "export const size = () => 7;");
    let state = || {
        [".git/index", ".git/HEAD", "lib/size.js", "lib/widest.js"]
            .map(|name| std::fs::read(folder.path().join(name)).unwrap())
    };
    let before = state();
    let run = |words: &str| {
        run_in(folder.path(), &format!("compare {words} --spec spec.yaml --format json --budget 150"), "")
    };
    assert_outcome(&run("skips fixed --base old").json(), "blue contract", "(old:lib/widest.js:1)");
    assert_outcome(&run(". HEAD --base HEAD~2").json(), "blue contract", "red: breaks W2");
    assert_outcome(&run("skips:lib/widest.js fixed:lib --base old").json(), "blue contract", "(skips:lib/widest.js:1)");
    let inside = run_in(
        &folder.path().join("lib"),
        "compare fixed . --base old --spec ../spec.yaml --format json --budget 150",
        "",
    );
    assert_outcome(&inside.json(), "red contract", "(widest.js:2)");
    assert!(before == state());
    for (words, complaint) in
        [("fixed nowhere", "knows no revision `nowhere`"), ("fixed old:gone.js", "`old` has no `gone.js`")]
    {
        let run = run(words);
        assert!(run.status == 2 && run.stdout.is_empty() && run.stderr.contains(complaint), "{}", run.stderr);
    }
}

#[test]
fn a_side_that_does_not_parse_loses() {
    let broken = "export function widest(words) { return";
    let report = pair("export const widest = () => -1;", broken);
    assert_outcome(&report, "red contract", "blue: does not parse");
    assert_eq!(closed(&report), "sameProblem verified safeguardsPreserved scopeAppropriate");
    assert_outcome(
        &pair(broken, "import { widest as w } from 'elsewhere'; export const widest = w;"),
        "blue contract",
        "red: does not parse",
    );
    assert_outcome(&pair(broken, "widest("), "inconclusive", "does not parse");
    let report = compare(&[("spec.yaml", SPEC), ("red/a.js", LOOP), ("red/b.js", "let ="), ("blue/a.js", BASE)]);
    assert_outcome(&report, "blue contract", "red/b.js:1");
}

#[test]
fn wrong_calls_are_clear_errors() {
    let project = Project::new(&[
        ("spec.yaml", SPEC),
        ("a.js", LOOP),
        ("b.js", BYSTANDER),
        ("two/a.js", LOOP),
        ("two/b.js", SORT),
    ]);
    for (words, complaint) in [
        ("a.js gone.js --spec spec.yaml", "`gone.js` is not a file, a folder or a git revision"),
        ("a.js a.js", "give `--spec`"),
        ("b.js b.js --spec spec.yaml", "neither b.js nor b.js declares `widest`"),
        ("a.js two --spec spec.yaml", "two/a.js:1, two/b.js:1"),
        ("a.js b.js --spec spec.yaml --output a.js", "will not write over"),
    ] {
        let run = project.run(&format!("compare {words}"));
        assert!(run.status == 2 && run.stderr.contains(complaint), "{words}: {}", run.stderr);
    }
}

#[test]
fn files_are_read_as_they_are_saved() {
    let project = Project::new(&[("spec.yaml", SPEC), ("red.js", LOOP)]);
    let text = format!("\u{feff}{}", LOOP.replace('\n', "\r\n"));
    project.write("blue.js", text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>());
    assert_eq!(
        closed(&project.run("compare red.js blue.js --spec spec.yaml --format json --budget 50").json()),
        "materiallyDifferent"
    );
}

#[test]
fn the_formats_give_the_answer_first_and_keep_text_as_text() {
    let spec = SPEC.replace("W1:", "'<b>@all':");
    let project = Project::new(&[
        ("spec.yaml", &spec),
        ("red.js", "export const widest = () => '`\\u001b[2J';"),
        ("blue.js", LOOP),
    ]);
    let [pretty, markdown] = ["pretty", "markdown"].map(|format| {
        project.run(&format!("compare red.js blue.js --spec spec.yaml --budget 50 --format {format}")).stdout
    });
    assert!(pretty.starts_with("Recommendation: take blue, on contract") && !pretty.contains('\x1b'), "{pretty}");
    assert!(
        markdown.starts_with("## Recommendation: take blue")
            && markdown.contains("- **contract**: prefers blue, and decides")
    );
    assert!(!markdown.contains("<b>") && !markdown.contains("@all"), "{markdown}");
}
