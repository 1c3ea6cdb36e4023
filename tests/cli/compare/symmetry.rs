//! Swapping the sides swaps the recommendation, and changes nothing else about it.

use super::*;

const ROUNDS: usize = 12;

#[test]
fn swapping_the_sides_swaps_the_answer() {
    let entries = [BASE, LOOP, SORT, SKIP, LOOP, SORT, "import { w } from 'far'; export const widest = w;", "widest("];
    let above = ["", "", "/** Finds it. */\n"];
    let below = [
        BYSTANDER,
        BYSTANDER,
        "",
        "export const shout = (word, mark) => mark;",
        "export const shout = 1, spare = 2; let idle;",
    ];
    let mut state = 2024_u64;
    let mut pick = |options: &[&'static str]| {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        options[(state >> 33) as usize % options.len()]
    };
    let mut seen = std::collections::BTreeSet::new();
    for round in 0..ROUNDS {
        let [a, b] = [(); 2].map(|()| [pick(&above), pick(&entries), pick(&below)].concat());
        let project = Project::new(&[
            ("spec.yaml", SPEC),
            ("base.js", &format!("{BASE}{BYSTANDER}")),
            ("a.js", &a),
            ("b.js", &b),
        ]);
        let flags =
            format!("--spec spec.yaml --format json --budget 60 --seed {round} {}", pick(&["", "--base base.js"]));
        let [forth, back] =
            ["a.js b.js", "b.js a.js"].map(|sides| project.run(&format!("compare {sides} {flags}")).json());
        let answers = |report: &Value, is_swapped: bool| {
            let criteria = report["criteria"].as_array().unwrap().iter().map(|criterion| &criterion["prefers"]);
            let rest = ["recommendation", "decidedBy", "confidence", "change"].map(|field| &report[field]);
            let words = criteria.chain(rest).chain([&report["qualification"]["materiallyDifferent"]]);
            let word = |word: &Value| match word.as_str() {
                Some("red") if is_swapped => "blue".into(),
                Some("blue") if is_swapped => "red".into(),
                _ => word.clone(),
            };
            words.map(word).collect::<Vec<Value>>()
        };
        assert_eq!(answers(&forth, false), answers(&back, true), "{a}\nagainst\n{b}");
        seen.insert(forth["decidedBy"].to_string());
    }
    assert!(seen.len() >= 3, "the pairs are too much alike: {seen:?}");
}
