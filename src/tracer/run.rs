//! One input, and what came of it.

use super::protocol::{Ending, Observation};
use crate::base::source::Range;
use crate::inputs::{self, Args};
use crate::spec::Value;

pub struct Run {
    pub args: Args,
    pub text: String,
    /// The example that it is.
    pub row: Option<usize>,
    pub seen: Observation,
    /// Why Node gives no answer either, if that is known.
    pub no_answer: Option<NoAnswer>,
    /// Whether it showed something that no earlier run had.
    pub is_novel: bool,
}

/// A loop comes with its head, if that is in the candidate's own file.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum NoAnswer {
    NeverSettles,
    Endless(Option<Range>),
    FillsMemory(Option<Range>),
    OverflowsStack,
    /// It takes more steps than Node does in the time that it has.
    TooSlow,
    /// It takes more memory than `limits` allows.
    TooBig,
}

impl Run {
    pub fn new(args: Args, text: String, row: Option<usize>, seen: Observation) -> Self {
        let no_answer = (seen.ending == Ending::Stalled).then_some(NoAnswer::NeverSettles);
        Self { args, text, row, seen, no_answer, is_novel: false }
    }

    pub fn has_outcome(&self) -> bool {
        self.no_answer.is_some() || matches!(self.seen.ending, Ending::Returned | Ending::Threw | Ending::Exited)
    }

    /// Whether it ran out of fuel, stack or memory.
    pub fn is_exhausted(&self) -> bool {
        matches!(self.seen.ending, Ending::Pending | Ending::Overflowed | Ending::Starved)
    }

    /// Whether an example or a check other than a guard fails on it.
    pub fn fails(&self) -> bool {
        self.has_outcome() && (self.seen.row == Some(false) || self.seen.checks.contains('f'))
    }

    /// Whether it reached the site at this position.
    pub fn hit(&self, site: usize) -> bool {
        self.seen.hits.get(site + 1).is_some_and(|count| *count > 0)
    }

    /// The probe that it passed last, or 0.
    pub fn last_probe(&self) -> usize {
        self.seen.hits.first().map_or(0, |last| *last as usize)
    }

    pub fn weight(&self) -> f64 {
        self.seen.shown.as_ref().map_or_else(|| inputs::weight(&self.args), |shown| shown.concat().len() as f64)
    }

    /// Whether any sensible program would be done with it at once.
    pub fn is_small(&self) -> bool {
        fn is_small(value: &Value) -> bool {
            match value {
                Value::Number(number) => !number.is_finite() || number.abs() <= 20.0,
                Value::BigInt(number) => number.abs() <= 20,
                Value::String(text) => text.len() <= 16,
                Value::Array(items) => items.len() <= 8 && items.iter().all(is_small),
                Value::Object(fields) => fields.iter().all(|(_, item)| is_small(item)),
                Value::Code(_) => false,
                _ => true,
            }
        }
        match &self.seen.shown {
            Some(shown) => shown.iter().all(|js| is_small(&Value::read(js))),
            None => self.args.iter().all(is_small),
        }
    }
}
