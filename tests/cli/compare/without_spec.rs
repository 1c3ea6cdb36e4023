//! Does a refactoring keep the behaviour?

use super::*;

const OLD: &str = "type Band = { low: number; high: number };
export function fit(level: number, band: Band): number {
  if (level < band.low) return band.low;
  if (level > band.high) return band.high;
  return level;
}
export const twice = (text: string) => text + text;
";

fn refactored(base: &str, red: &str, blue: &str) -> Value {
    compare(&[("base.ts", base), ("red.ts", red), ("blue.ts", blue)])
}

#[test]
fn the_answer_is_a_proof_or_a_differing_input() {
    let with =
        |body: &str| format!("export const fit = (v, {{ low, high }}) => {body};\nexport const twice = (s) => s + s;");
    let report =
        refactored(OLD, &with("v < low ? low : v > high ? high : v"), &with("Math.min(Math.max(v, low), high)"));
    assert_outcome(&report, "red contract", "red: keeps the behaviour of `fit` (proved");
    assert_outcome(&report, "red contract", "blue: changes the behaviour of `fit`: `fit(");
    assert!(report["change"] == "refactor" && report["confidence"] == "high" && !report.to_string().contains("twice"));
}

#[test]
fn each_changed_export_is_judged() {
    let (red, blue) = (OLD.replace("text + text", "text"), OLD.replace("return level", "return 0"));
    assert_outcome(&refactored(OLD, &red, &blue), "hybrid contract", "red: changes the behaviour of `twice`");
    assert_outcome(
        &refactored(OLD, OLD, &OLD.replace("export const", "const")),
        "red contract",
        "blue: does not export `twice`",
    );
    assert_outcome(&refactored(OLD, OLD, &OLD.replace("level", "value")), "either", "neither changes an export");
}

#[test]
fn code_that_runs_on_loading_counts_for_what_it_fills() {
    for setup in [
        "const rates = {}; function register(rate) { rates.vat = rate; } register(#);",
        "const rates = {}; const same = rates; same.vat = #;",
        "const rates = {}; class Setup { static { rates.vat = #; } }",
        "let rates; const start = () => (rates = { vat: # }); const started = start();",
    ] {
        let with = |rate| format!("{}\nexport const tax = (net: number) => net * rates.vat;", setup.replace('#', rate));
        assert_outcome(
            &refactored(&with("2"), &with("3"), &with("2")),
            "blue contract",
            "red: changes the behaviour of `tax`",
        );
    }
    let with =
        |order: &str| format!("let n = 0; const id = () => n++; {order}\nexport const first = (_: number) => a;");
    let (old, new) = (with("const a = id(); const b = id();"), with("const b = id(); const a = id();"));
    assert_outcome(&refactored(&old, &new, &old), "blue contract", "red: changes the behaviour of `first`");
}

#[test]
fn a_function_made_async_is_not_said_to_keep_its_behaviour() {
    let report =
        refactored(OLD, &OLD.replace("export function", "export async function").replace("): number", ")"), OLD);
    assert!(!report.to_string().contains("red: keeps the behaviour"), "{report}");
}

#[test]
fn types_may_come_from_a_doc_comment_and_changes_from_a_helper() {
    let main = "import { size } from './size.js';\n/** @param {string[]} words */\nexport const total = (words) => words.reduce((sum, word) => sum + size(word), 0);";
    let size = |body: &str| format!("/** @param {{string}} word */\nexport const size = (word) => {body};");
    let (base, red, blue) = (size("word.length"), size("word.trim().length"), size("word.split('').length"));
    let report = compare(&[
        ("base/a.js", main),
        ("base/size.js", &base),
        ("red/a.js", main),
        ("red/size.js", &red),
        ("blue/a.js", main),
        ("blue/size.js", &blue),
    ]);
    assert_outcome(&report, "blue contract", "red: changes the behaviour of `size`");
    assert_outcome(&report, "blue contract", "red: changes the behaviour of `total`");
}

#[test]
fn what_results_cannot_show_is_unknown() {
    assert_outcome(&refactored(BASE, BASE, LOOP), "inconclusive", "the base gives `words` no type");
    let logs = "export function note(text: string) { console.log(text); }";
    assert_outcome(&refactored(logs, logs, &logs.replace("log(text)", "log('')")), "inconclusive", "also has effects");
    let class = "export class Box { size = 1; }";
    assert_outcome(&refactored(class, class, &class.replace('1', "2")), "inconclusive", "not a plain function");
}
