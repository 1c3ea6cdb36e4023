//! Statements, and the paths through them.

use super::{Kinds, Local, Lowering, Step, Use, When, merge};
use crate::frontend::ir::{Block, ExprId, Label, Span, Stmt, VarId};

impl Lowering<'_> {
    pub(super) fn block(&mut self, block: &[Stmt]) {
        for statement in block {
            if self.environment.is_some() {
                self.statement(statement);
            }
        }
    }

    pub(super) fn statement(&mut self, statement: &Stmt) {
        match statement {
            Stmt::Expr(expression) => drop(self.expression(*expression)),
            Stmt::If(test, then, otherwise) => {
                let arm = |this: &mut Self, is_taken| {
                    this.block(if is_taken { then } else { otherwise });
                    Local::default()
                };
                self.choose(*test, arm);
            }
            Stmt::Loop(repeat) => self.repeat(repeat),
            Stmt::Each(each) => self.each(each),
            Stmt::Labelled(label, block) => self.labelled(*label, |this| this.block(block)),
            Stmt::Break(label) => {
                let path = self.environment.take();
                self.exits
                    .iter_mut()
                    .rfind(|it| it.0 == *label)
                    .into_iter()
                    .for_each(|it| merge(&mut it.1, path.clone()));
                self.when = When::Maybe;
            }
            Stmt::Return(value, span) => {
                let value = self.expression(*value).value;
                self.give(value, *span);
                (self.environment, self.floor) = (None, self.floor.max(When::Maybe));
            }
            Stmt::Throw(value, span) => {
                let value = self.expression(*value).value;
                self.apply(Use::Throw, &value, *span);
                self.emit(Step::Stop, *span);
                self.environment = None;
            }
            Stmt::Try { body, handler, finalizer, span } => self.attempt(body, handler.as_ref(), finalizer, *span),
        }
    }

    /// Lowers a test, and `arm` for each of its outcomes.
    pub(super) fn choose(&mut self, test: ExprId, mut arm: impl FnMut(&mut Self, bool) -> Local) -> Local {
        if let Some(outcome) = self.outcome(test) {
            return arm(self, outcome);
        }
        self.expression(test);
        let (before, exits) = (self.environment.clone(), self.waiting());
        let first = self.maybe(|this| arm(this, true));
        let after = std::mem::replace(&mut self.environment, before);
        let second = self.maybe(|this| arm(this, false));
        merge(&mut self.environment, after);
        if self.waiting() != exits {
            self.when = When::Maybe;
        }
        first.or(&second)
    }

    /// How many of the labelled statements around some path has left.
    fn waiting(&self) -> usize {
        self.exits.iter().filter(|(_, path)| path.is_some()).count()
    }

    pub(super) fn labelled(&mut self, label: Label, lower: impl FnOnce(&mut Self)) {
        let (when, exits) = (self.when, self.waiting());
        self.exits.push((label, None));
        lower(self);
        merge(&mut self.environment, self.exits.pop().and_then(|(_, path)| path));
        self.when = if self.waiting() == exits { when } else { When::Maybe };
    }

    fn attempt(&mut self, body: &Block, handler: Option<&(VarId, Block)>, finalizer: &Block, span: Span) {
        let exits = self.waiting();
        self.attempts.push(self.environment.clone());
        self.block(body);
        if let Some((caught, block)) = handler {
            let stopped = self.attempts.last().cloned().flatten();
            let finished = std::mem::replace(&mut self.environment, stopped);
            self.maybe(|this| {
                let error = Local::from(this.emit(Step::Catch, span));
                this.assign(*caught, error.or(&Kinds::NULLISH.into()), true, span);
                this.block(block);
            });
            merge(&mut self.environment, finished);
        }
        let stopped = self.attempts.pop().flatten();
        if !finalizer.is_empty() {
            let goes_on = self.environment.is_some();
            merge(&mut self.environment, stopped);
            self.block(finalizer);
            // A `break` goes through it too.
            for (_, path) in self.exits.iter_mut().filter(|(_, path)| path.is_some()) {
                merge(path, self.environment.clone());
            }
            self.environment = self.environment.take().filter(|_| goes_on);
        }
        if self.waiting() != exits {
            self.when = When::Maybe;
        }
    }
}
