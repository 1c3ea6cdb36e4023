//! What every path to a point has done that can be done only so often.

use std::rc::Rc;

use crate::solver::linear::Symbol;

/// Older clauses are forgotten, which only loses ways to bound a cost.
const MOST_CLAUSES: usize = 16;
const MOST_ALTERNATIVES: usize = 4;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Step {
    /// It has read a part of the value with this identity, which is therefore not null.
    Opens(Symbol),
    /// It has tried to take this element off a list.
    Removes(Symbol),
    /// It has made this store under a key.
    Stores(Symbol),
}

impl Step {
    pub fn symbol(self) -> Symbol {
        let (Self::Opens(symbol) | Self::Removes(symbol) | Self::Stores(symbol)) = self;
        symbol
    }
}

/// Every path has taken at least one step of each clause.
#[derive(Clone, Default)]
pub struct Passed(Option<Rc<[Vec<Step>]>>);

impl Passed {
    pub fn clauses(&self) -> &[Vec<Step>] {
        self.0.as_deref().unwrap_or_default()
    }

    pub fn has(&self, step: Step) -> bool {
        self.clauses().iter().any(|clause| clause[..] == [step])
    }

    pub fn add(&mut self, step: Step) {
        if !self.has(step) {
            *self = Self::latest([self.clauses(), &[vec![step]]].concat());
        }
    }

    /// What holds where two paths meet.
    pub fn join(&self, other: &Self) -> Self {
        if self.0.as_ref().map(Rc::as_ptr) == other.0.as_ref().map(Rc::as_ptr) {
            return self.clone();
        }
        let (mut clauses, mine): (Vec<_>, Vec<_>) =
            self.clauses().iter().cloned().partition(|clause| other.clauses().contains(clause));
        let theirs = || other.clauses().iter().filter(|clause| !self.clauses().contains(clause));
        let either = mine.iter().flat_map(|left| theirs().map(move |right| super::value::union(left, right)));
        let room = MOST_CLAUSES - clauses.len();
        clauses.extend(either.filter(|clause| clause.len() <= MOST_ALTERNATIVES).take(room));
        Self::latest(clauses)
    }

    fn latest(clauses: Vec<Vec<Step>>) -> Self {
        Self((!clauses.is_empty()).then(|| clauses[clauses.len().saturating_sub(MOST_CLAUSES)..].into()))
    }
}
