//! Statements.

use super::interpreter::{Interpreter, Target};
use super::iteration::Traversal;
use super::log::*;
use super::value::{Value, kinds, provenance, traits};
use crate::builtins::{Part, Shape};
use crate::frontend::ir::{Assignment, Each, Loop, Span, Stmt};

impl Interpreter<'_> {
    pub fn block(&mut self, block: &[Stmt]) {
        for statement in block {
            if !self.state.live {
                break;
            }
            self.surely(|this| this.statement(statement));
            self.note_attempt();
        }
    }

    fn statement(&mut self, statement: &Stmt) {
        match statement {
            Stmt::Expr(expression) => drop(self.eval(*expression)),
            Stmt::If(test, then, otherwise) => {
                let failed = self.branch(*test);
                self.block(then);
                let passed = std::mem::replace(&mut self.state, failed);
                self.block(otherwise);
                self.merge(Value::default(), passed, Value::default());
            }
            Stmt::Loop(repeated) => self.plain_loop(repeated),
            Stmt::Each(each) => self.each_loop(each),
            Stmt::Labelled(label, block) => {
                let mark = self.jumps.len();
                self.block(block);
                self.join_jumps(Target::Label(*label), mark, Value::default());
            }
            Stmt::Break(label) => self.jump(Target::Label(*label), Value::default()),
            Stmt::Return(result, span) => {
                let mut value = self.eval(*result);
                // A memo that marks its gaps with -1 works only if no result is negative.
                if self.stack.last().is_some_and(|call| call.recursion.is_some())
                    && value.is(kinds::NUMBER)
                    && value.range.low == f64::NEG_INFINITY
                    && value.provenance & provenance::DATA == 0
                    && value.measure.clone().is_some_and(|result| self.claim(result, Claim::Always, *span))
                {
                    (value.range.low, value.traits) = (0.0, value.traits | traits::INEXACT);
                }
                self.note_result(&value, *span);
                self.jump(Target::Return, value);
            }
            Stmt::Throw(error, _) => {
                let value = self.eval(*error);
                // It may reach the caller, though a replay cannot yet tell.
                if self.replay.is_none() {
                    self.hand_out(&value, self.program[*error].span);
                }
                self.jump(Target::Throw, value);
            }
            Stmt::Try { body, handler, finalizer, span } => {
                self.try_statement(body, handler.as_ref(), finalizer, *span)
            }
        }
    }

    /// Logs what the checked call gives its caller on this path.
    pub fn note_result(&mut self, value: &Value, span: Span) {
        if self.stack.len() != 1 || self.phase != Origin::Fresh || !self.state.live {
            return;
        }
        // A promise that a plain function hands on is the result as much as its value is.
        let mut promises = value.narrowed(0, true);
        let is_plain = !self.program[self.stack[0].function].is_async;
        promises.refs.retain(|it| {
            is_plain
                && self.shape(it.object) == Some(crate::builtins::Shape::Promise)
                && self.log[it.object].origin != Origin::Fresh
        });
        let result = if promises.refs.is_empty() {
            self.settled(value)
        } else if value.sure_object().is_some() {
            promises
        } else {
            self.settled(value).join(&promises)
        };
        let holds = self.reachable(&self.state, result.held());
        let frame = self.frame();
        let (holds, mut state) = (holds.into_iter().collect(), self.state.clone());
        // A string has no cells, by which to tell that it exists.
        self.reachable(&self.state, [frame])
            .into_iter()
            .filter(|object| !self.state.has(*object))
            .for_each(|object| _ = state.cells_mut(object));
        let state = state.into();
        self.record(span, EventKind::Returns { value: result.into(), holds, state });
    }

    fn plain_loop(&mut self, repeated: &Loop) {
        let (target, mark) = (Target::Label(repeated.label), self.jumps.len());
        let mut step = |this: &mut Self| {
            this.count_step(repeated.span);
            if let Some(test) = repeated.test {
                let failed = this.branch(test);
                this.leave(target, failed);
            }
            this.block(&repeated.body);
        };
        if !self.unroll(&mut step) {
            self.give_up();
            self.repeat(RegionKind::Loop, repeated.span, &mut step);
        }
        self.join_jumps(target, mark, Value::default());
    }

    fn each_loop(&mut self, each: &Each) {
        let (source, span) = (self.eval(each.source), each.span);
        let mut step = |this: &mut Self, item: Value| {
            this.count_step(span);
            this.assign(each.item, item, Assignment::Declares, span);
            this.block(&each.body);
        };
        let mark = self.jumps.len();
        if self.unroll_each(&source, each.keys, span, &mut step) {
            self.join_jumps(Target::Label(each.label), mark, Value::default());
        } else if each.keys {
            self.each_key(each, &source, &mut step);
        } else {
            let count = self.open(&source, span);
            let traversal = Traversal {
                kind: RegionKind::Loop,
                label: each.label,
                source: &source,
                count,
                is_live: true,
                is_counted: true,
                span,
            };
            self.traverse(traversal, &mut |this, position| {
                let item = this.element_at(&source, &position, span);
                step(this, item);
            });
        }
        self.finish_tasks(&source);
    }

    /// `for…in` lists the properties of prototypes too, and skips those that are deleted meanwhile.
    fn each_key(&mut self, each: &Each, source: &Value, step: &mut dyn FnMut(&mut Self, Value)) {
        self.note_use(source, Uses::RECORD);
        self.notice_unseen(source, each.span);
        let (mut count, mut holders) = (self.own_count(source, each.span), source.clone());
        let prototypes: Vec<ObjectId> =
            source.objects().flat_map(|object| self.chain(object).into_iter().skip(1)).collect();
        for prototype in prototypes.into_iter().map(Value::object) {
            count = count + self.own_count(&prototype, each.span);
            holders = holders.join(&prototype);
        }
        // The keys are listed first, however soon the loop is left.
        self.work("for…in", &Value::default(), count.clone(), Work::AtMost, each.span);
        let keys = self.create(Shape::Array, count.clone(), each.span, 15);
        keys.objects().for_each(|object| self.log.object_mut(object).view = Some(Part::Keys));
        let traversal = Traversal {
            kind: RegionKind::Loop,
            label: each.label,
            source,
            count,
            is_live: false,
            is_counted: false,
            span: each.span,
        };
        self.traverse(traversal, &mut |this, _| {
            let key = this.own_keys(&holders, each.span);
            step(this, key);
        });
    }
}
