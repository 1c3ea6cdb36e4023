//! Folds terms and loop forms to values, given values for the parameters.

use rustc_hash::FxHashMap;

use super::term::{Op, Term, Terms};
use super::{Form, Loop, Outcome, Read, Step};
use crate::analysis::data::Data;
use crate::ir::Span;

/// The iterations that one fold may take.
const FUEL: u32 = 4000;

#[derive(Clone, Debug)]
pub enum Folded {
    Returns(Data),
    Throws(Data),
    /// A loop has come back to a state that it was in before.
    Diverges,
    /// Something on the way could not be folded.
    Stuck,
}

/// What a fold passes on its way.
pub enum Sight<'a> {
    Head(&'a Loop),
    End(&'a Loop),
    Read(&'a Read),
}

pub struct Fold<'t> {
    terms: &'t Terms,
    pub args: Vec<Data>,
    state: FxHashMap<Term, Data>,
    known: FxHashMap<Term, Data>,
    pub iterations: u32,
}

impl<'t> Fold<'t> {
    pub fn new(terms: &'t Terms, args: &[Data]) -> Self {
        Self { terms, args: args.to_vec(), state: FxHashMap::default(), known: FxHashMap::default(), iterations: 0 }
    }

    pub fn value(&mut self, term: Term) -> Option<Data> {
        if let Some(known) = self.known.get(&term) {
            return Some(known.clone());
        }
        let node = self.terms.node(term);
        let value = match (&node.op, &node.args[..]) {
            (Op::Param(at), _) => return self.args.get(*at).cloned(),
            (Op::State(..), _) => return self.state.get(&term).cloned(),
            (_, []) => return self.terms.data(term),
            (Op::Choose, &[condition, then, otherwise]) => {
                let chosen = if self.holds(condition)? { then } else { otherwise };
                self.value(chosen)?
            }
            (op, args) => {
                let values: smallvec::SmallVec<[Data; 3]> =
                    args.iter().map(|arg| self.value(*arg)).collect::<Option<_>>()?;
                self.terms.evaluate(op, &values)?
            }
        };
        self.known.insert(term, value.clone());
        Some(value)
    }

    pub fn holds(&mut self, condition: Term) -> Option<bool> {
        Some(self.value(condition)?.is_truthy())
    }

    /// The outcome, and the place that gives it.
    pub fn form(&mut self, form: &Form, watch: &mut dyn FnMut(&mut Self, Sight)) -> (Folded, Option<Span>) {
        if let Err(ending) = self.steps(&form.steps, watch) {
            return ending;
        }
        for exit in &form.exits {
            let outcome = match (self.holds(exit.guard), &exit.outcome) {
                (Some(false), _) => continue,
                (Some(true), Outcome::Returns(value)) => self.value(*value).map(Folded::Returns),
                (Some(true), Outcome::Throws(name)) => self.value(*name).map(Folded::Throws),
                _ => None,
            };
            return (outcome.unwrap_or(Folded::Stuck), Some(exit.span));
        }
        (Folded::Stuck, None)
    }

    pub fn outcome(&mut self, form: &Form) -> Folded {
        self.form(form, &mut |_, _| {}).0
    }

    pub fn steps(
        &mut self,
        steps: &[Step],
        watch: &mut dyn FnMut(&mut Self, Sight),
    ) -> Result<(), (Folded, Option<Span>)> {
        for step in steps {
            match step {
                Step::Read(read) => watch(self, Sight::Read(read)),
                Step::Loop(repeated) if self.holds(repeated.guard).ok_or((Folded::Stuck, None))? => {
                    self.repeat(repeated, watch)?
                }
                Step::Loop(_) => {}
            }
        }
        Ok(())
    }

    fn repeat(
        &mut self,
        repeated: &Loop,
        watch: &mut dyn FnMut(&mut Self, Sight),
    ) -> Result<(), (Folded, Option<Span>)> {
        let stuck = || (Folded::Stuck, None);
        let mut values: Vec<Data> =
            repeated.state.iter().map(|var| self.value(var.initial)).collect::<Option<_>>().ok_or_else(stuck)?;
        let mut landmark = None::<Vec<Data>>;
        for count in 1_u32.. {
            self.iterations += 1;
            let is_identical = |(old, new): (&Data, &Data)| old.same(new, 0.0) && old.to_string() == new.to_string();
            if landmark.as_ref().is_some_and(|landmark| landmark.iter().zip(&values).all(is_identical)) {
                return Err((Folded::Diverges, Some(repeated.span)));
            }
            if self.iterations > FUEL {
                return Err(stuck());
            }
            if count.is_power_of_two() {
                landmark = Some(values.clone());
            }
            self.state.extend(repeated.state.iter().map(|var| var.term).zip(values));
            self.known.clear();
            self.steps(&repeated.body, watch)?;
            watch(self, Sight::Head(repeated));
            if !self.holds(repeated.continues).ok_or_else(stuck)? {
                break;
            }
            values = repeated.state.iter().map(|var| self.value(var.next)).collect::<Option<_>>().ok_or_else(stuck)?;
        }
        watch(self, Sight::End(repeated));
        Ok(())
    }
}
