//! Statements.

use super::builder::Builder;
use super::*;
use crate::frontend::ir::{Label, Stmt};

impl<'p> Builder<'p, '_> {
    pub fn block(&mut self, block: &'p [Stmt]) {
        for statement in block {
            if self.state.is_some() {
                self.enclosed(|this| this.statement(statement));
            }
        }
    }

    fn statement(&mut self, statement: &'p Stmt) {
        match statement {
            Stmt::Expr(id) => _ = self.evaluate(*id),
            Stmt::If(test, then, otherwise) => {
                _ = self.branch(*test, |this, holds| this.block(if holds { then } else { otherwise }))
            }
            Stmt::Loop(repeated) => self.while_loop(repeated),
            Stmt::Each(each) => self.for_each(each),
            Stmt::Labelled(label, body) => {
                let start = self.jumps.len();
                self.block(body);
                self.land(Some(*label), start);
            }
            Stmt::Break(label) => self.jump(Some(*label), Ending::Breaks),
            Stmt::Return(id, _) => {
                let value = self.evaluate(*id);
                if self.stack.last() == self.graph.function.as_ref() {
                    self.log(*id, Action::Return(value));
                }
                self.state.iter_mut().for_each(|state| state.result = value);
                self.jump(None, Ending::Returns(value));
            }
            Stmt::Throw(id, _) => {
                self.evaluate(*id);
                (self.state, self.ending) = (None, Ending::Throws);
                self.throws += 1;
            }
            Stmt::Try { body, handler, finalizer, .. } => self.attempt(body, handler.as_ref(), finalizer),
        }
    }

    fn jump(&mut self, label: Option<Label>, ending: Ending) {
        self.jumps.extend(self.state.take().map(|state| (label, state)));
        self.ending = ending;
    }

    /// Gives the condition, and what `arm` gives where that holds and where it does not.
    pub fn branch<T>(&mut self, test: ExprId, mut arm: impl FnMut(&mut Self, bool) -> T) -> (Value, [T; 2]) {
        let condition = self.condition(test);
        let event = self.log(test, Action::Branch(condition, [Ending::GoesOn; 2]));
        let mut other = self.fork(condition, Some(test));
        let mut endings = [Ending::GoesOn; 2];
        let results = [true, false].map(|holds| {
            let is_reached = self.state.is_some();
            let result = arm(self, holds);
            if is_reached && self.state.is_none() {
                endings[usize::from(!holds)] = self.ending;
            }
            std::mem::swap(&mut self.state, &mut other);
            result
        });
        self.join(other);
        event.into_iter().for_each(|id| self.graph.events[id.0 as usize].action = Action::Branch(condition, endings));
        (condition, results)
    }

    fn attempt(&mut self, body: &'p [Stmt], handler: Option<&'p (VarId, Vec<Stmt>)>, finalizer: &'p [Stmt]) {
        let (completes, start) = (self.unknown(), self.jumps.len());
        let failed = handler.and_then(|_| self.fork(completes, None));
        let was_caught = self.is_caught;
        self.is_caught |= handler.is_some();
        self.block(body);
        self.is_caught = was_caught;
        if let Some((caught, handler)) = handler {
            let finished = std::mem::replace(&mut self.state, failed);
            for var in self.assigned_in(body, None).into_iter().chain([*caught]) {
                let unknown = self.unknown();
                self.set(var, unknown);
            }
            self.forget(|_, _| true);
            self.block(handler);
            self.join(finished);
        }
        // What it does on the way out is seen on one such way, where there is no other.
        let is_left = self.state.is_none();
        if let Some((_, state)) = self.jumps[start..].last().filter(|_| is_left) {
            self.state = Some(state.clone());
        }
        self.block(finalizer);
        self.state.take_if(|_| is_left);
    }
}
