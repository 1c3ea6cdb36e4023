use super::*;

#[test]
fn respellings_are_not_materially_different() {
    for copy in [
        "export const widest = (list) => { let top = 0; for (const w of list) { if (top < w.length) { top = w.length; } } return top; };",
        "export function widest(ws) { var i = 0, m = 0; while (i < ws.length) { if (ws[i].length > m) m = ws[i].length; i += 1; } return m; }",
        "export function widest(ws) { let m = 0; ws.forEach((w) => { if (w.length <= m) return; m = w.length; }); return m; }",
        "export function widest(ws: string[]): number { let m = 0; const n = ws.length; for (let i = 0; n > i; ++i) { const k = ws[i].length; if (k > m) m = k; } return m; }",
        "const size = (w) => w.length; export const widest = (ws) => ws.reduce((m, w) => (size(w) > m ? size(w) : m), 0);",
    ] {
        let report = pair(LOOP, copy);
        assert_eq!((&*closed(&report), &report["recommendation"]), ("materiallyDifferent", &"either".into()), "{copy}");
    }
}

#[test]
fn renaming_is_seen_through_where_nothing_can_be_proved() {
    let red = "class Tally { counts = new Map(); add(n) { this.counts.set(n, 1); } }
        export async function widest(words) { const tally = new Tally(); for (const word of words) tally.add(word.length); return Math.max(0, ...tally.counts.keys()); }";
    let blue = "export async function widest(list) {
          const seen = new Bag(); // Lengths.
          for (let i = 0; i < list.length; i++) seen.add(list[i].length);
          return Math.max(0, ...seen.counts.keys());
        }
        class Bag { counts = new Map(); add(size) { this.counts.set(size, 1); } }";
    assert_eq!(closed(&pair(red, blue)), "materiallyDifferent");
}

#[test]
fn other_approaches_are_materially_different() {
    let recursive = "export function widest(words) { return words.length === 0 ? 0 : Math.max(words[0].length, widest(words.slice(1))); }";
    for other in [SORT, recursive] {
        assert_eq!(closed(&pair(LOOP, other)), "", "{other}");
    }
}

#[test]
fn a_table_is_not_a_respelt_chain_of_checks() {
    let spec = "{ entry: f, params: { n: int }, reference: '(n) => ({ isOpen: n !== 3 && n !== 7, n })', constraints: { F: { matches-reference: true } } }";
    let chain = "function f(n) { if (n === 3 || n === 7) return { isOpen: false, n }; return { isOpen: true, n }; }";
    let table = "const SHUT = [3, 7]; const f = (n) => ({ isOpen: !SHUT.includes(n), n });";
    assert_eq!(closed(&compare(&[("spec.yaml", spec), ("red.js", chain), ("blue.js", table)])), "");
}

#[test]
fn a_narrower_problem_is_not_the_same() {
    let narrow = SORT.replace("{ return", "{ if (words.length > 4) throw new RangeError('too many'); return");
    assert_eq!(closed(&pair(LOOP, &narrow)), "sameProblem verified");
    let report = pair(BASE, &SORT.replace("widest", "broadest"));
    assert_outcome(&report, "red contract", "blue: does not declare `widest`");
    assert!(closed(&report).starts_with("sameProblem"));
}

#[test]
fn a_throw_that_the_spec_calls_for_is_no_refusal() {
    let spec = "{ entry: f, params: { n: int }, constraints: { G: { guards: [{ when: n < 0, throws: RangeError }], otherwise: 1 } } }";
    let (red, blue) = (
        "function f(n) { if (n < 0) throw new RangeError(); return 1; }",
        "function f(n) { return Array(Math.min(n, 0)).length + 1; }",
    );
    assert_eq!(closed(&compare(&[("spec.yaml", spec), ("red.js", red), ("blue.js", blue)])), "");
}

#[test]
fn a_bug_fix_may_not_regress() {
    let report = with_base(BASE, LOOP, SKIP);
    assert_outcome(&report, "red contract", "blue: breaks W2");
    assert_eq!(closed(&report), "verified safeguardsPreserved");
    assert_eq!(closed(&with_base(BASE, LOOP, BASE)), "verified");
}

#[test]
fn error_handling_outside_the_domain_has_to_stay() {
    for check in [
        "if (!Array.isArray(words)) throw new TypeError('not a list');",
        "if (words.some((word) => typeof word !== 'string')) throw new TypeError('not a word');",
        "if (words.length > 6) throw new RangeError('too many');",
        "if (!words) return null;",
    ] {
        let checked = |code: &str| code.replace("(words) {", &format!("(words) {{ {check}"));
        let report = with_base(&checked(BASE), &checked(SORT), LOOP);
        assert_outcome(&report, "red compatibility", "blue: drops the base's error handling");
        assert_eq!(closed(&report), "safeguardsPreserved");
    }
}

#[test]
fn a_throw_that_is_the_bug_need_not_stay() {
    let base = BASE.replace("(words) {", "(words) { if (!words.length) throw new RangeError('no words');");
    assert_eq!(closed(&with_base(&base, LOOP, SORT)), "");
}
