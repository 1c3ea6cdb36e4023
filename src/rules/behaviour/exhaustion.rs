//! A domain with few inputs is decided by following every one of them.

use std::rc::Rc;

use super::Behaviour;
use super::stepping::Stage;
use super::trial::Trial;
use crate::analysis::symbolic::sorts::{Sort, SortId};
use crate::base::js_value::Data;

const MOST_INPUTS: usize = 300;
/// Beyond this, a tail call may have overflowed the stack.
const MOST_ITERATIONS: u32 = 3000;

impl Behaviour<'_> {
    /// Whether every input is sure to meet every check on results. One that does not is added to the trials.
    pub(super) fn holds_of_each_input(&self, trials: &mut Vec<Trial>) -> bool {
        let inputs = self.params.iter().map(|sort| self.members(*sort)).collect::<Option<Vec<_>>>();
        let Some(inputs) = inputs.and_then(|each| product(&each, MOST_INPUTS)) else { return false };
        self.stepping.begin(Stage::EachInput);
        inputs.iter().all(|args| match self.is_required(args) {
            Some(true) => self.trial(&self.subject, args, &|_| true).is_some_and(|trial| {
                let holds = trial.is_flawless && trial.iterations < MOST_ITERATIONS;
                // A proof covers -0, though a spec that asks for a whole number seldom means it.
                let is_fair = self.is_admitted(args) && !args.iter().any(Data::holds_negative_zero);
                trials.extend(Some(trial).filter(|trial| !trial.failures.is_empty() && is_fair));
                holds
            }),
            is_required => is_required.is_some(),
        })
    }

    /// Every value of a sort, if they are few.
    fn members(&self, id: SortId) -> Option<Vec<Data>> {
        let all: Vec<Data> = match &*self.terms.sort(id) {
            Sort::Constant(value) => vec![value.clone()],
            Sort::Boolean => vec![Data::Bool(false), Data::Bool(true)],
            Sort::Number(range) => range.whole_numbers(MOST_INPUTS)?.into_iter().map(Data::Number).collect(),
            Sort::Union(options) => options.iter().map(|it| self.members(*it)).collect::<Option<Vec<_>>>()?.concat(),
            Sort::Tuple(parts) => {
                let parts: Vec<Vec<Data>> = parts.iter().map(|part| self.members(*part)).collect::<Option<_>>()?;
                product(&parts, MOST_INPUTS)?.into_iter().map(Data::array).collect()
            }
            Sort::Record(fields, false) => {
                let values = fields.iter().map(|(_, is_optional, sort)| self.members(*sort).filter(|_| !is_optional));
                let record =
                    |row: Vec<Data>| Data::Record(Rc::new(fields.iter().map(|it| it.0.clone()).zip(row).collect()));
                product(&values.collect::<Option<Vec<_>>>()?, MOST_INPUTS)?.into_iter().map(record).collect()
            }
            _ => return None,
        };
        (all.len() <= MOST_INPUTS).then_some(all)
    }
}

/// Each way to take one from each list, unless there are more than `most`.
pub(super) fn product<T: Clone>(lists: &[Vec<T>], most: usize) -> Option<Vec<Vec<T>>> {
    lists.iter().try_fold(vec![Vec::new()], |rows, list| {
        let longer =
            rows.iter().flat_map(|row| list.iter().map(move |last| [&row[..], std::slice::from_ref(last)].concat()));
        (rows.len() * list.len() <= most).then(|| longer.collect())
    })
}
