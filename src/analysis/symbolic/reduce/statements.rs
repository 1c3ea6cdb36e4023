//! Statements.

use super::*;
use crate::analysis::symbolic::kinds;
use crate::ir::{Assignment, Each, Kind, Loop};

impl Reducer<'_> {
    pub(super) fn block(&mut self, block: &[Stmt]) {
        let mut order: Vec<&Stmt> = block.iter().collect();
        if let Some(Patch::Exchange(first, _)) = self.patch
            && let Some(at) = block.iter().position(|statement| matches!(statement, Stmt::Expr(id) if id == first))
            && at + 1 < block.len()
        {
            order.swap(at, at + 1);
        }
        for statement in order {
            if self.is_live() {
                self.statement(statement);
            }
        }
    }

    fn statement(&mut self, statement: &Stmt) {
        let nowhere = Span { unit: UnitId(0), range: Default::default() };
        match statement {
            Stmt::Expr(expression) => drop(self.eval(*expression)),
            Stmt::If(test, then, otherwise) => {
                let condition = self.test(*test);
                let run = |this: &mut Self, block| (this.block(block), Term::UNDEFINED).1;
                self.either(condition, |this| run(this, then), |this| run(this, otherwise));
            }
            Stmt::Loop(repeated) => self.written_loop(repeated),
            Stmt::Each(each) => self.each_statement(each),
            Stmt::Labelled(label, block) => {
                let mark = self.jumps.len();
                self.block(block);
                self.land(Target::Label(*label), mark, Term::UNDEFINED);
            }
            Stmt::Break(label) => self.jump(Target::Label(*label), Term::UNDEFINED, nowhere),
            Stmt::Return(result, span) => {
                let value = self.returned(*result);
                self.jump(Target::Return, value, *span);
            }
            Stmt::Throw(error, span) => {
                let value = self.eval(*error);
                self.jump(Target::Throw, value, *span);
            }
            Stmt::Try { body, handler: Some((caught, handler)), finalizer, span } if finalizer.is_empty() => {
                let mark = self.jumps.len();
                self.block(body);
                let completed = std::mem::take(&mut self.path);
                let error = self.land(Target::Throw, mark, Term::UNDEFINED);
                self.assign(*caught, error, Assignment::Declares, *span);
                self.block(handler);
                self.merge(Term::UNDEFINED, completed, Term::UNDEFINED);
            }
            Stmt::Try { span, .. } => drop(self.unknown("`finally`", *span)),
        }
    }

    fn written_loop(&mut self, repeated: &Loop) {
        // The test of a `do` loop ends its body.
        let (body, last_test) = match &repeated.body[..] {
            [body @ .., Stmt::If(test, ..)] if repeated.test.is_none() => (body, Some(*test)),
            body => (body, None),
        };
        self.repeat(Some(repeated.label), repeated.span, &mut |this, goes_on| {
            if let Some(test) = repeated.test {
                let condition = this.test(test);
                goes_on(this, condition);
            }
            this.block(body);
            if let Some(test) = last_test {
                let condition = this.test(test);
                goes_on(this, condition);
            }
        });
    }

    fn each_statement(&mut self, each: &Each) {
        let view = self.program.as_method_call(each.source);
        let view =
            view.filter(|(_, name, args)| matches!(*name, "entries" | "values") && args.is_empty() && !each.keys);
        let view = view.filter(|(owner, ..)| !matches!(self.program[*owner].kind, Kind::Global(_)));
        let source = self.eval(view.map_or(each.source, |(list, ..)| list));
        self.each_arm(source, each.span, &|this, source| {
            let source = match view {
                Some((_, name, _)) if this.terms.kind(this.contents(source)).kinds != kinds::ARRAY => {
                    this.unknown(format!("`{name}`"), each.span)
                }
                _ if each.keys => this.keys(source, each.span),
                _ => this.iterable(source, each.span),
            };
            this.each_element(source, false, each.label, each.span, &mut |this, element, index| {
                let item = match view {
                    Some((_, "entries", _)) => this.new_array(&[index, element]),
                    _ => element,
                };
                this.assign(each.item, item, Assignment::Declares, each.span);
                this.block(&each.body);
            });
            Term::UNDEFINED
        });
    }
}
