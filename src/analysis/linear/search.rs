//! Choosing among alternatives. One is split only when the current model breaks it.

use super::eliminate::eliminate;
use super::{Answer, Fact, Symbol};

const MOST_BRANCHES: u32 = 250;

/// Alternatives are split in the order given, so the most relevant facts should come first.
pub fn solve(facts: &[&Fact], is_integer: &dyn Fn(Symbol) -> bool) -> Answer {
    search(facts.to_vec(), is_integer, &mut MOST_BRANCHES.clone())
}

fn search(facts: Vec<&Fact>, is_integer: &dyn Fn(Symbol) -> bool, budget: &mut u32) -> Answer {
    let Some(left) = budget.checked_sub(1) else { return Answer::TooHard };
    *budget = left;
    let model = match eliminate(&facts, is_integer) {
        Answer::Possible(model) => model,
        other => return other,
    };
    let broken = facts.iter().enumerate().find_map(|(at, fact)| match fact {
        Fact::Either(alternatives) if !model.satisfies(fact) => Some((at, alternatives)),
        _ => None,
    });
    let Some((at, alternatives)) = broken else { return Answer::Possible(model) };
    let mut answer = Answer::Impossible;
    for chosen in alternatives.iter() {
        let narrowed = facts[..at].iter().copied().chain(chosen).chain(facts[at + 1..].iter().copied()).collect();
        match search(narrowed, is_integer, budget) {
            Answer::Impossible => {}
            Answer::TooHard => answer = Answer::TooHard,
            possible => return possible,
        }
    }
    answer
}
