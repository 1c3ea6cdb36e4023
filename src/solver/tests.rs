//! The solvers against brute force, on seeded questions.

use super::linear::{Aim, Answer, Fact, Lin, Model, Solver};
use super::regular_languages::{Language, Languages};
use crate::base::regex::Pattern;
use crate::inputs::random::Random;

const SYMBOLS: u32 = 3;
/// Each symbol lies within this distance of zero, so that trying every point settles a question.
const REACH: i32 = 3;

fn fact(random: &mut Random, depth: usize) -> Fact {
    if depth > 0 && random.one_in(4) {
        return Fact::either([vec![fact(random, depth - 1), fact(random, depth - 1)], vec![fact(random, depth - 1)]]);
    }
    let mut small = |reach: usize| random.below(2 * reach + 1) as i128 - reach as i128;
    let lin = (0..SYMBOLS).fold(Lin::from(small(5)), |sum, symbol| sum + Lin::symbol(symbol) * small(3));
    [Fact::NonNegative, Fact::NonNegative, Fact::Positive, Fact::Zero][random.below(4)](lin)
}

fn system(random: &mut Random) -> Vec<Fact> {
    let reach = i128::from(REACH);
    let bounds = (0..SYMBOLS).map(Lin::symbol).flat_map(|it| [it.at_least(-reach), it.at_most(reach)]);
    (0..2 + random.below(4)).map(|_| fact(random, 2)).chain(bounds).collect()
}

/// Every point within reach whose coordinates are multiples of `1 / parts`.
fn grid(parts: i32) -> Vec<Model> {
    let side = 2 * REACH * parts + 1;
    let coordinate = |point: i32, axis| f64::from(point / side.pow(axis) % side - REACH * parts) / f64::from(parts);
    (0..side.pow(SYMBOLS)).map(|point| Model::of((0..SYMBOLS).map(|axis| (axis, coordinate(point, axis))))).collect()
}

fn solve(facts: &[Fact], are_integers: bool, work: u64) -> Answer {
    Solver::new(work).solve(facts.iter().collect(), &|_| are_integers, Aim::Small)
}

fn has_solution(facts: &[Fact], points: &[Model]) -> bool {
    points.iter().any(|point| facts.iter().all(|fact| point.satisfies(fact)))
}

#[test]
fn no_system_with_a_whole_solution_is_impossible_and_most_others_are() {
    let (mut random, points) = (Random(1), grid(1));
    let (mut unsolvable, mut refuted) = (0, 0);
    for facts in (0..600).map(|_| system(&mut random)) {
        let (is_solvable, is_refuted) = (has_solution(&facts, &points), solve(&facts, true, u64::MAX).is_impossible());
        assert!(!(is_solvable && is_refuted), "{facts:?}");
        unsolvable += usize::from(!is_solvable);
        refuted += usize::from(is_refuted);
    }
    assert!(unsolvable > 100 && refuted * 10 > unsolvable * 7, "{refuted} of {unsolvable} are refuted");
}

#[test]
fn nothing_is_rounded_where_symbols_may_be_fractions() {
    let (mut random, halves, whole) = (Random(2), grid(2), grid(1));
    let systems = (0..200).map(|_| system(&mut random));
    let fractional: Vec<_> = systems.filter(|it| !has_solution(it, &whole) && has_solution(it, &halves)).collect();
    assert!(fractional.len() > 5);
    fractional.iter().for_each(|facts| assert!(solve(facts, false, u64::MAX).is_possible(), "{facts:?}"));
}

#[test]
fn running_out_of_work_refutes_nothing() {
    let (mut random, points, mut too_hard) = (Random(3), grid(1), 0);
    for facts in (0..200).map(|_| system(&mut random)).filter(|facts| has_solution(facts, &points)) {
        let answer = solve(&facts, true, 1);
        assert!(!answer.is_impossible(), "{facts:?}");
        too_hard += usize::from(matches!(answer, Answer::TooHard));
    }
    assert!(too_hard > 0);
}

#[test]
fn a_negated_fact_holds_exactly_where_the_fact_does_not() {
    let (mut random, points) = (Random(4), grid(1));
    for fact in (0..60).map(|_| fact(&mut random, 2)) {
        let negated = fact.negated();
        assert!(points.iter().all(|point| point.satisfies(&fact) != point.satisfies(&negated)), "{fact:?}");
    }
}

/// Only single characters are counted, as the engine misses the match of `((b{1,2}){2}){2}` in "bbbb".
fn regex(random: &mut Random, depth: usize) -> String {
    let forms: &[&str] = match depth {
        0 => &["a", "b", "c", ".", "[ab]", "[^a]", "^", "$", "a{2}", "[bc]{1,2}"],
        _ => &["__", "__", "___", "(?:_|_)", "(?:_)*", "(?:_)+", "(?:_)?", "(?=_)_", "(?!_)_"],
    };
    let expand = |part: char, random: &mut Random| {
        let depth = random.below(depth);
        if part == '_' { regex(random, depth) } else { part.into() }
    };
    forms[random.below(forms.len())].chars().map(|part| expand(part, random)).collect()
}

/// A random regex that the solver can take, as a language and for a backtracking engine.
fn language(languages: &mut Languages, random: &mut Random) -> (Language, regress::Regex, String) {
    loop {
        let source = regex(random, 3);
        if let Some(language) = Pattern::parse(&source, "").and_then(|pattern| languages.matched_by(&pattern)) {
            return (language, regress::Regex::new(&source).unwrap(), source);
        }
    }
}

/// Every string of `a`, `b` and `c` up to a length of 4, the shortest first.
fn words() -> Vec<String> {
    let word = |length, code: usize| (0..length).map(|at| ['a', 'b', 'c'][code / 3_usize.pow(at) % 3]).collect();
    (0..=4).flat_map(|length| (0..3_usize.pow(length)).map(move |code| word(length, code))).collect()
}

#[test]
fn the_difference_of_two_regexes_has_the_members_that_an_engine_finds() {
    let (mut random, words, mut empty) = (Random(5), words(), 0);
    for _ in 0..150 {
        let mut languages = Languages::default();
        let [(left, matches, first), (right, excludes, second)] =
            [(); 2].map(|()| language(&mut languages, &mut random));
        let not_right = languages.not(right);
        let difference = languages.and(left, not_right);
        let is_member = |text: &str| matches.find(text).is_some() && excludes.find(text).is_none();
        for word in &words {
            let units = Vec::from_iter(word.encode_utf16());
            assert_eq!(languages.accepts(difference, &units), is_member(word), "/{first}/ less /{second}/ on {word:?}");
        }
        let shortest = words.iter().find(|word| is_member(word)).map(String::len);
        match languages.member(difference, &|_| true, 0).unwrap() {
            Some(units) => {
                let is_shortest = shortest.is_none_or(|length| units.len() <= length);
                assert!(is_shortest && is_member(&String::from_utf16_lossy(&units)), "/{first}/ less /{second}/");
            }
            None => {
                assert_eq!(shortest, None, "/{first}/ less /{second}/");
                empty += 1;
            }
        }
    }
    assert!((10..140).contains(&empty), "{empty} differences are empty");
}
