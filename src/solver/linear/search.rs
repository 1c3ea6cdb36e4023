//! Choosing among alternatives. One is split only when the current model breaks it.

use std::cell::Cell;

use super::eliminate::eliminate;
use super::{Aim, Answer, Fact, Symbol};

const MOST_BRANCHES: u32 = 250;

/// Answers questions until its work is spent, and then finds every one too hard. Work is counted, not timed, so that
/// every run gives the same answers.
pub struct Solver {
    work_left: Cell<u64>,
}

impl Solver {
    /// `work` is in rows handled, of which a release build gets through several million a second.
    pub fn new(work: u64) -> Self {
        Self { work_left: Cell::new(work) }
    }

    pub fn is_spent(&self) -> bool {
        self.work_left.get() == 0
    }

    /// Alternatives are split in the order given, so the most relevant facts should come first.
    pub fn solve(&self, facts: Vec<&Fact>, is_integer: &dyn Fn(Symbol) -> bool, aim: Aim) -> Answer {
        self.search(facts, is_integer, aim, &mut MOST_BRANCHES.clone())
    }

    fn search(&self, facts: Vec<&Fact>, is_integer: &dyn Fn(Symbol) -> bool, aim: Aim, branches: &mut u32) -> Answer {
        let Some(left) = branches.checked_sub(1).filter(|_| !self.is_spent()) else { return Answer::TooHard };
        *branches = left;
        let (answer, work) = eliminate(&facts, is_integer, aim);
        self.work_left.set(self.work_left.get().saturating_sub(work));
        let Answer::Possible(model) = answer else { return answer };
        let broken = facts.iter().enumerate().find_map(|(at, fact)| match fact {
            Fact::Either(alternatives) if !model.satisfies(fact) => Some((at, alternatives)),
            _ => None,
        });
        let Some((at, alternatives)) = broken else { return Answer::Possible(model) };
        let mut answer = Answer::Impossible;
        for chosen in alternatives.iter() {
            let narrowed = facts[..at].iter().copied().chain(chosen).chain(facts[at + 1..].iter().copied()).collect();
            match self.search(narrowed, is_integer, aim, branches) {
                Answer::Impossible => {}
                Answer::TooHard => answer = Answer::TooHard,
                possible => return possible,
            }
        }
        answer
    }
}
