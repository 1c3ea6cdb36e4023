//! Folds terms and loop forms to values, given values for the parameters.

use std::rc::Rc;

use super::term::{Node, Op, Term, Terms};
use super::{Loop, Outcome, Read, Step, SymbolicSummary};
use crate::base::js_value::{self, Data};
use crate::frontend::ir::Span;

/// The iterations that one fold may take, unless it is given more.
pub const FUEL: u32 = 4000;

#[derive(Clone, Debug)]
pub enum Folded {
    Returns(Data),
    /// `message` is `None` if it is not known.
    Throws {
        name: Data,
        message: Option<Data>,
    },
    /// A loop has come back to a state that it was in before.
    Diverges,
    /// It returns an error, where it may have meant to throw it.
    ReturnsError,
    /// Something on the way could not be folded.
    Stuck,
}

/// What a fold passes on its way.
pub enum EvalEvent<'a> {
    Head(&'a Loop),
    End(&'a Loop),
    Read(&'a Read),
}

/// The value of each term, with the time at which it was worked out. It is never cleared: later folds start later.
#[derive(Default)]
pub struct Memo {
    slots: Vec<(u64, Data)>,
    /// It moves on with each fold and each iteration.
    now: u64,
}

pub struct Evaluator<'t> {
    terms: &'t Terms,
    args: Vec<Data>,
    memo: Memo,
    started: u64,
    pub iterations: u32,
    pub fuel: u32,
}

impl Drop for Evaluator<'_> {
    fn drop(&mut self) {
        self.terms.memos.borrow_mut().push(std::mem::take(&mut self.memo));
    }
}

impl<'t> Evaluator<'t> {
    pub fn new(terms: &'t Terms, args: &[Data]) -> Self {
        let mut memo = terms.memos.borrow_mut().pop().unwrap_or_default();
        memo.now += 1;
        Self { terms, args: args.to_vec(), started: memo.now, memo, iterations: 0, fuel: FUEL }
    }

    pub fn is_spent(&self) -> bool {
        self.iterations >= self.fuel
    }

    pub fn value(&mut self, term: Term) -> Option<Data> {
        self.work_out(&self.terms.nodes.borrow(), term)
    }

    fn work_out(&mut self, nodes: &[Rc<Node>], term: Term) -> Option<Data> {
        let node = &*nodes[term.0 as usize];
        if node.constant.is_some() {
            return node.constant.clone();
        }
        let is_fleeting = node.has_state && !matches!(node.op, Op::State(..));
        if let Some((time, known)) = self.memo.slots.get(term.0 as usize)
            && *time >= if is_fleeting { self.memo.now } else { self.started }
        {
            return Some(known.clone());
        }
        let value = match (&node.op, &node.args[..]) {
            (Op::Param(at), _) => return self.args.get(*at).cloned(),
            (Op::Opaque(hidden), _) => return self.work_out(nodes, *hidden),
            (_, []) => return None,
            (Op::Choose, &[condition, then, otherwise]) => {
                let chosen = if self.work_out(nodes, condition)?.is_truthy() { then } else { otherwise };
                self.work_out(nodes, chosen)?
            }
            (op, &[only]) => self.terms.evaluate(op, &[self.work_out(nodes, only)?])?,
            (op, &[left, right]) => match (op, [self.work_out(nodes, left)?, self.work_out(nodes, right)?]) {
                (Op::Less, [Data::Number(left), Data::Number(right)]) => Data::Bool(left < right),
                (Op::Arithmetic(op), [Data::Number(left), Data::Number(right)]) => {
                    Data::Number(js_value::arithmetic(*op, left, right)?)
                }
                (_, operands) => self.terms.evaluate(op, &operands)?,
            },
            (op, args) => {
                let values: Option<Vec<Data>> = args.iter().map(|arg| self.work_out(nodes, *arg)).collect();
                self.terms.evaluate(op, &values?)?
            }
        };
        self.remember(term, value.clone());
        Some(value)
    }

    fn remember(&mut self, term: Term, value: Data) {
        let (slots, at) = (&mut self.memo.slots, term.0 as usize);
        if slots.len() <= at {
            slots.resize(at + 1, (0, Data::Undefined));
        }
        slots[at] = (self.memo.now, value);
    }

    pub fn holds(&mut self, condition: Term) -> Option<bool> {
        Some(self.value(condition)?.is_truthy())
    }

    /// The outcome, and the place that gives it.
    pub fn form(
        &mut self,
        form: &SymbolicSummary,
        watch: &mut dyn FnMut(&mut Self, EvalEvent),
    ) -> (Folded, Option<Span>) {
        if let Err(ending) = self.steps(&form.steps, watch) {
            return ending;
        }
        for exit in &form.exits {
            let outcome = match (self.holds(exit.guard), &exit.outcome) {
                (Some(false), _) => continue,
                (Some(true), Outcome::Returns(value)) => self.value(*value).map(Folded::Returns),
                (Some(true), Outcome::Throws { name, message, .. }) => {
                    let message = self.value(*message).filter(|message| matches!(message, Data::String(_)));
                    self.value(*name).map(|name| Folded::Throws { name, message })
                }
                _ => None,
            };
            return (outcome.unwrap_or(Folded::Stuck), Some(exit.span));
        }
        (Folded::Stuck, None)
    }

    pub fn outcome(&mut self, form: &SymbolicSummary) -> Folded {
        self.form(form, &mut |_, _| {}).0
    }

    pub fn steps(
        &mut self,
        steps: &[Step],
        watch: &mut dyn FnMut(&mut Self, EvalEvent),
    ) -> Result<(), (Folded, Option<Span>)> {
        for step in steps {
            match step {
                Step::Read(read) => watch(self, EvalEvent::Read(read)),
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
        watch: &mut dyn FnMut(&mut Self, EvalEvent),
    ) -> Result<(), (Folded, Option<Span>)> {
        let stuck = || (Folded::Stuck, None);
        let mut values: Vec<Data> =
            repeated.state.iter().map(|var| self.value(var.initial)).collect::<Option<_>>().ok_or_else(stuck)?;
        let mut landmark = None::<Vec<Data>>;
        for count in 1_u32.. {
            self.iterations += 1;
            let is_identical = |(old, new): (&Data, &Data)| match (old, new) {
                (Data::Number(old), Data::Number(new)) => {
                    old.to_bits() == new.to_bits() || old.is_nan() && new.is_nan()
                }
                _ => old.same(new, 0.0) && old.to_string() == new.to_string(),
            };
            if landmark.as_ref().is_some_and(|landmark| landmark.iter().zip(&values).all(is_identical)) {
                return Err((Folded::Diverges, Some(repeated.span)));
            }
            if self.iterations > self.fuel {
                return Err(stuck());
            }
            if count.is_power_of_two() {
                landmark = Some(values.clone());
            }
            self.memo.now += 1;
            repeated.state.iter().zip(values.drain(..)).for_each(|(var, value)| self.remember(var.term, value));
            self.steps(&repeated.body, watch)?;
            watch(self, EvalEvent::Head(repeated));
            if !self.holds(repeated.continues).ok_or_else(stuck)? {
                break;
            }
            for var in &repeated.state {
                values.push(self.value(var.next).ok_or_else(stuck)?);
            }
        }
        watch(self, EvalEvent::End(repeated));
        Ok(())
    }
}
