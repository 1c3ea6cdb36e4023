//! Statements.

use super::*;
use crate::frontend::ir::{Each, Loop};

impl SymbolicExecutor<'_> {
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
                self.join_jumps(Target::Label(*label), mark, Term::UNDEFINED);
            }
            Stmt::Break(label) => self.jump(Target::Label(*label), Term::UNDEFINED, nowhere),
            Stmt::Return(result, span) => {
                let value = self.eval_at(*result, calls::Position::Returned);
                self.jump(Target::Return, value, *span);
            }
            Stmt::Throw(error, span) => {
                let value = self.eval(*error);
                self.jump(Target::Throw, value, *span);
            }
            Stmt::Try { body, handler, finalizer, span } => {
                let (mark, frame, waiting) =
                    (self.jumps.len(), self.frame() as usize, u32::from(!finalizer.is_empty()));
                self.frames[frame].finalizers += waiting;
                self.block(body);
                if let Some((caught, handler)) = handler {
                    let completed = std::mem::take(&mut self.path);
                    let error = self.join_jumps(Target::Throw, mark, Term::UNDEFINED);
                    self.assign(*caught, error, Assignment::Declares, *span);
                    self.block(handler);
                    self.merge(Term::UNDEFINED, completed, Term::UNDEFINED);
                }
                self.frames[frame].finalizers -= waiting;
                if !finalizer.is_empty() {
                    self.finalize(finalizer, mark);
                }
            }
        }
    }

    /// Runs a `finally` block on each path that has jumped since `mark`, and on the one that goes on.
    fn finalize(&mut self, finalizer: &[Stmt], mark: usize) {
        let completed = std::mem::take(&mut self.path);
        for jump in self.jumps.split_off(mark) {
            self.path = jump.path;
            self.block(finalizer);
            self.jump(jump.target, jump.value, jump.span);
        }
        self.path = completed;
        self.block(finalizer);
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
            let (own, update) = body.split_at(body.len().min(1));
            this.block(own);
            // The update of a `for` works on the next iteration's copy of its variables.
            if !update.is_empty() {
                this.renew_iteration();
                this.block(update);
            }
            if let Some(test) = last_test {
                let condition = this.test(test);
                goes_on(this, condition);
            }
        });
    }

    fn each_statement(&mut self, each: &Each) {
        // `for await` waits even if there is no item.
        let is_async = self.frames[self.frame() as usize].function.is_some_and(|it| self.program[it].is_async);
        if is_async && self.program.contains(&each.body, |kind| matches!(kind, Kind::Await(_))) {
            self.wait_for(Term::UNDEFINED, each.span);
        }
        if each.keys {
            let object = self.eval(each.source);
            self.each_arm(object, each.span, &|this, object| (this.each_key(each, object), Term::UNDEFINED).1);
            return;
        }
        let view = self.program.as_method_call(each.source).filter(|(.., args)| args.is_empty());
        let view = view.and_then(|(list, name, _)| {
            Some((list, name.parse().ok().filter(|it| matches!(it, M::Entries | M::Values))?))
        });
        let source = self.eval(view.map_or(each.source, |(list, _)| list));
        self.each_arm(source, each.span, &|this, source| {
            // An array's own iterators see its changes.
            let (source, is_pair) = match (view, this.class_of(source)) {
                (None, _) => (source, false),
                (Some((_, member)), Some(Owner::Array)) => (source, member == M::Entries),
                (Some((_, member)), Some(class @ (Owner::Map | Owner::Set))) => {
                    (this.call_builtin(Builtin::Method(class, member), source, &[], each.span), false)
                }
                (Some((_, member)), _) => return this.unknown(format!("`{}`", <&str>::from(member)), each.span),
            };
            this.each_item(source, each.label, each.span, &mut |this, element, index| {
                let item = if is_pair { this.new_array(&[index, element]) } else { element };
                this.assign(each.item, item, Assignment::Declares, each.span);
                this.block(&each.body);
            });
            Term::UNDEFINED
        });
    }

    /// `for (key in object)`.
    fn each_key(&mut self, each: &Each, object: Term) {
        if self.prototype_of(object).is_some_and(|prototype| prototype != Term::NULL) {
            self.unknown("the keys that this object inherits", each.span);
        }
        let (keys, before) = (self.keys(object, each.span), self.contents(object));
        self.each_element(keys, false, each.label, each.span, &mut |this, key, _| {
            let is_there =
                if this.contents(object) == before { Term::TRUE } else { this.has_own(object, key, each.span) };
            this.require(is_there, "a key that is deleted during the loop", each.span);
            this.assign(each.item, key, Assignment::Declares, each.span);
            this.block(&each.body);
        });
    }
}
