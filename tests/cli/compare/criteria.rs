//! Each criterion decides, and only on what is its own.

use super::*;

fn with_constraint(constraint: &str, red: &str, blue: &str) -> Value {
    let spec = SPEC.replace("examples:", &format!("  W3: {constraint}\nexamples:"));
    compare(&[("spec.yaml", &spec), ("red.js", red), ("blue.js", blue)])
}

#[test]
fn contract_decides_with_the_failing_input() {
    let report = with_base(BASE, BASE, SORT);
    assert_outcome(
        &report,
        "blue contract",
        "red: breaks W1: `widest([])` gives `-Infinity`, where the spec gives `0`",
    );
    assert_eq!((&report["change"], &report["confidence"]), (&"bug-fix".into(), &"medium".into()));
    assert_eq!(closed(&report), "");
    assert!(report["qualificationEvidence"]["verified"].to_string().contains("passes `widest([])`"));
}

#[test]
fn a_hybrid_needs_each_to_meet_what_the_other_breaks() {
    assert_outcome(&pair(BASE, SKIP), "hybrid contract", "blue: breaks W2");
    assert_outcome(&pair(BASE, "export const widest = (words) => -1;"), "red contract", "blue: breaks W2");
    assert_outcome(
        &pair(BASE, "export const widest = (words) => words.length ? Math.max(...words.map((w) => w.length)) : 1;"),
        "either",
        "W1",
    );
    let both = "{ ensures: words.length !== 1 || result === 9 }";
    assert_outcome(&with_constraint(both, BASE, SKIP), "either", "W3");
}

#[test]
fn an_input_that_breaks_one_is_tried_on_the_other() {
    let spec = "{ entry: f, params: { n: int }, reference: (n) => n, constraints: { F: { matches-reference: true } } }";
    // Only red's text holds the constant, and nothing in blue's leads to it.
    let (red, blue) = (
        "const f = (n) => n === 46657 ? 0 : n;",
        "const f = (n) => n.toString(6).padEnd(9).startsWith(1e6 + 1) ? 0 : n;",
    );
    assert_outcome(
        &compare(&[("spec.yaml", spec), ("red.js", red), ("blue.js", blue)]),
        "either",
        "blue: breaks F: `f(46657)`",
    );
}

#[test]
fn safety_counts_though_the_spec_does_not_ask() {
    let drains = "export function widest(words) { let most = 0; while (words.length) most = Math.max(most, words.pop().length); return most; }";
    assert_outcome(&pair(drains, LOOP), "blue contract", "red: breaks input safety");
    let silent = SPEC.replace("  W1: { text: No words give 0., matches-reference: words.length === 0 }\n", "");
    let throws = "export const widest = (words) => words.map((word) => word.length).reduce((a, b) => Math.max(a, b));";
    let report = compare(&[("spec.yaml", &silent), ("red.js", LOOP), ("blue.js", throws)]);
    assert_outcome(&report, "red contract", "`widest([])` throws TypeError");
}

#[test]
fn work_in_place_is_no_fault_where_the_reference_does_it() {
    let spec = "{ entry: f, params: { xs: { array: int } }, reference: (xs) => xs.reverse(), constraints: { F: { matches-reference: true } } }";
    let report = compare(&[
        ("spec.yaml", spec),
        ("red.js", "const f = (xs) => xs.reverse();"),
        ("blue.js", "const f = (xs) => xs.toReversed();"),
    ]);
    assert_outcome(&report, "either", "meets F");
}

#[test]
fn architecture_decides_on_structure_state_and_portability() {
    let report = with_constraint("{ space: O(1) }", LOOP, SORT);
    assert_outcome(&report, "red architecture", "blue: breaks W3");
    assert_eq!(closed(&report), "safeguardsPreserved");
    let cached = "const seen = new Map();
        export function widest(words) {
          const key = JSON.stringify(words);
          if (!seen.has(key)) seen.set(key, Math.max(0, ...words.map((word) => word.length)));
          return seen.get(key);
        }";
    assert_outcome(&pair(cached, LOOP), "blue architecture", "red: breaks state ownership");
    let bytes = "export const widest = (words) => Math.max(0, ...words.map((word) => Buffer.byteLength(word)));";
    let report = pair(LOOP, bytes);
    assert_outcome(&report, "red architecture", "needs `Buffer`");
    assert_eq!(report["confidence"], "medium");
}

#[test]
fn the_contract_comes_before_architecture() {
    assert_outcome(
        &with_constraint("{ space: O(1) }", &LOOP.replace("at = 0", "at = 1"), SORT),
        "blue contract",
        "red: breaks W2",
    );
}

#[test]
fn compatibility_decides_on_exports_and_signatures() {
    let (base, red) = (format!("{BASE}{BYSTANDER}"), format!("{LOOP}{BYSTANDER}"));
    for (blue, evidence) in [
        (SORT.to_owned(), "drops the export `shout`"),
        (format!("{}{BYSTANDER}", SORT.replace("export ", "")), "drops the export `widest`"),
        (
            format!("{}{BYSTANDER}", SORT.replace("function", "async function")),
            "was a function and is an async function",
        ),
        (format!("{}{BYSTANDER}", SORT.replace("(words) {", "(words, options) {")), "now requires `options`"),
        (format!("{SORT}{}", BYSTANDER.replace("(word, mark)", "(mark, word)")), "another position"),
    ] {
        let report = with_base(&base, &red, &blue);
        assert_outcome(&report, "red compatibility", evidence);
        assert!(closed(&report).starts_with("safeguardsPreserved"));
    }
    let optional = format!(
        "{}{BYSTANDER}",
        SORT.replace("(words) {", "(list, least = 0) { const words = list;").replace("?? 0", "?? least")
    );
    assert_outcome(&with_base(&base, &red, &optional), "either", "both keep");
}

#[test]
fn commonjs_exports_are_exports() {
    let module = |code: &str, names: &str| format!("{}\nmodule.exports = {{ {names} }};", code.replace("export ", ""));
    let both = "widest, shout(word) { return word + '!'; }";
    let report = with_base(&module(BASE, both), &module(LOOP, "widest"), &module(SORT, both));
    assert_outcome(&report, "blue compatibility", "red: drops the export `shout`");
    let report = with_base(&module(BASE, both), &module(LOOP, &both.replace('!', "?")), &module(SORT, both));
    assert_outcome(&report, "blue scope", "red: changes `shout`");
}

#[test]
fn scope_decides_on_unrelated_changes_and_dead_code() {
    let (base, red) = (format!("{BASE}{BYSTANDER}"), format!("{LOOP}{BYSTANDER}"));
    for (blue, evidence) in [
        (format!("{SORT}{}", BYSTANDER.replace("+ mark", "+ mark + mark")), "changes `shout`"),
        (format!("{SORT}{BYSTANDER}function spare() {{ return spare(); }}"), "adds `spare`, which nothing uses"),
        (format!("{SORT}{BYSTANDER}const LIMIT = 4;"), "adds `LIMIT`"),
        (format!("{}{BYSTANDER}", SORT.replace("0; }", "0; words.sort(); }")), "cannot be reached"),
        (
            format!("{}{BYSTANDER}", SORT.replace("{ return", "{ const count = words.length; return")),
            "the unused `count`",
        ),
    ] {
        let report = with_base(&base, &red, &blue);
        assert_outcome(&report, "red scope", evidence);
        assert_eq!(closed(&report), "scopeAppropriate");
    }
    let respelt = "// Loud.\nexport const shout = (text, end) => text.toUpperCase() + end;";
    assert_eq!(closed(&with_base(&base, &red, &format!("{SORT}{respelt}"))), "");
}

#[test]
fn scope_decides_on_duplicated_logic_and_orphans() {
    let helper = LOOP.replace("widest", "longest");
    let reuses = format!("{helper}export const widest = (words) => longest(words);");
    assert_outcome(
        &with_base(&format!("{BASE}{helper}"), &format!("{LOOP}{helper}"), &reuses),
        "blue scope",
        "red: repeats in `widest`",
    );
    let size = "const size = (word) => word.length;\n";
    let uses = |code: &str| format!("{size}{}", code.replace("(word) => word.length", "size"));
    assert_outcome(&with_base(&uses(BASE), &format!("{size}{LOOP}"), &uses(SORT)), "blue scope", "red: leaves `size`");
}

#[test]
fn completeness_decides_on_documentation_and_changesets() {
    let documented = |code: &str| format!("/** The length of the longest word. */\n{code}");
    assert_outcome(
        &with_base(&documented(BASE), LOOP, &documented(SORT)),
        "blue completeness",
        "red: changes `widest` and leaves it undocumented",
    );
    assert_outcome(
        &with_base(BASE, LOOP, &format!("// The better fix, fully verified.\n{SORT}")),
        "either",
        "neither owes",
    );
    assert_outcome(&pair(LOOP, &documented(SORT)), "either", "meets W1");
    let report = compare(&[
        ("spec.yaml", SPEC),
        ("base/a.js", BASE),
        ("base/.changeset/config.json", "{}"),
        ("red/a.js", LOOP),
        ("red/.changeset/config.json", "{}"),
        ("red/.changeset/no-words.md", "---\n'words': patch\n---\n\nGive 0 for no words.\n"),
        ("blue/a.js", SORT),
        ("blue/.changeset/config.json", "{}"),
    ]);
    assert_outcome(&report, "red completeness", "blue: adds no changeset");
    assert_eq!(closed(&report), "", "blue can qualify and lose");
}

#[test]
fn an_unknown_is_listed_and_blocks_only_what_it_could_change() {
    let unseen = "import { most } from 'elsewhere'; export const widest = (words) => most(words);";
    let report = pair(BASE, unseen);
    assert_outcome(&report, "inconclusive", "blue: W1 is unknown");
    assert!(report["confidence"] == "low" && report["uncertainties"][0].as_str().unwrap().contains("elsewhere"));
    assert_outcome(&pair(unseen, &unseen.replace("words", "list")), "either", "is unknown");
    assert_outcome(&with_constraint("Reads well.", LOOP, SORT), "inconclusive", "W3 is unknown");
    assert_outcome(&with_constraint("Reads well.", BASE, SORT), "blue contract", "red: breaks W1");
    assert_outcome(&with_constraint("{ text: Reads well., manual: true }", LOOP, SORT), "either", "meets W1");
}

#[test]
fn the_change_is_classified_by_the_base() {
    for (base, change) in [(BASE, "bug-fix"), (BYSTANDER, "feature"), (LOOP, "refactor")] {
        assert_eq!(with_base(base, LOOP, SORT)["change"], change);
    }
    let report = pair(LOOP, SORT);
    assert_eq!(report["change"], "feature");
    let names: Vec<&Value> =
        report["criteria"].as_array().unwrap().iter().map(|criterion| &criterion["name"]).collect();
    assert_eq!(names, ["contract", "architecture", "verification", "scope"]);
}
