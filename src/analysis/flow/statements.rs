//! Statements, and the loop over elements that `for…of` shares with `map` and its kin.

use super::log::*;
use super::machine::{Machine, Target};
use super::state::{Key, State};
use super::value::{Value, kinds, taint};
use crate::analysis::builtins::Shape;
use crate::analysis::linear::Lin;
use crate::ir::{Assignment, Block, Each, Label, Loop, Span, Stmt, VarId};

/// The label by which a built-in's loop is left. Written labels count from 1.
pub const BUILT_IN_LOOP: Label = Label(0);

impl Machine<'_> {
    pub fn block(&mut self, block: &[Stmt]) {
        for statement in block {
            if !self.state.live {
                break;
            }
            self.statement(statement);
            self.may_throw_here();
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
                self.land(Target::Label(*label), mark, Value::default());
            }
            Stmt::Break(label) => self.jump(Target::Label(*label), Value::default()),
            Stmt::Return(result, span) => {
                let mut value = self.eval(*result);
                // A memo that marks its gaps with -1 works only if no result is negative.
                if self.stack.last().is_some_and(|call| call.recursion.is_some())
                    && value.is(kinds::NUMBER)
                    && value.range.low == f64::NEG_INFINITY
                    && value.taint & taint::DATA == 0
                    && value.measure.clone().is_some_and(|result| self.claim(result, false, *span))
                {
                    value.range.low = 0.0;
                }
                if self.stack.len() == 1 {
                    let result = self.awaited(&value, *span);
                    let holds = self.reachable(&self.state, result.objects().chain(result.texts.iter().copied()));
                    let is_blank = |object: ObjectId| {
                        self.state.get(object, &Key::Length).is_some_and(|length| length.constant() == Some(0.0))
                    };
                    let gives_up =
                        result.is_same_constant(&result) || (result.kinds == 0 && result.objects().all(is_blank));
                    self.record(
                        *span,
                        What::Returns { value: result.into(), holds: holds.into_iter().collect(), gives_up },
                    );
                }
                self.jump(Target::Return, value);
            }
            Stmt::Throw(error, _) => {
                let value = self.eval(*error);
                self.jump(Target::Throw, value);
            }
            Stmt::Try { body, handler, finalizer, span } => {
                self.try_statement(body, handler.as_ref(), finalizer, *span)
            }
        }
    }

    fn plain_loop(&mut self, repeated: &Loop) {
        let (target, mark) = (Target::Label(repeated.label), self.jumps.len());
        self.repeat(RegionKind::Loop, repeated.span, &mut |this| {
            if let Some(test) = repeated.test {
                let failed = this.branch(test);
                this.leave(target, failed);
            }
            this.block(&repeated.body);
        });
        self.land(target, mark, Value::default());
    }

    fn each_loop(&mut self, each: &Each) {
        let source = self.eval(each.source);
        self.iterate(RegionKind::Loop, each.label, &source, each.span, &mut |this, position| {
            let item =
                if each.keys { this.keys(&source, each.span) } else { this.element_at(&source, &position, each.span) };
            this.assign(each.item, item, Assignment::Declares, each.span);
            this.block(&each.body);
        });
    }

    /// Runs `body` with each position of `source`.
    pub fn iterate(
        &mut self,
        kind: RegionKind,
        label: Label,
        source: &Value,
        span: Span,
        body: &mut dyn FnMut(&mut Self, Value),
    ) {
        let (target, mark, frame) = (Target::Label(label), self.mark(), self.frame());
        let first_event = self.log.events.len();
        self.notice_unseen_elements(source, span);
        let (size, over) = (self.size(source, span), self.sequence(source));
        // `for…of` sees what is appended to an array meanwhile.
        let sees_growth = label != BUILT_IN_LOOP
            && source.only_object().is_some_and(|object| self.is_list(object) && !self.log[object].many);
        self.state.set(frame, Key::Counter(span), Value::number(0.0));
        self.repeat(kind, span, &mut |this| {
            let position = this.load(frame, &Key::Counter(span), span).unwrap_or_default();
            let index = position.measure.clone().unwrap_or_default();
            let length = if sees_growth { this.size(source, span) } else { size.clone() };
            let failed = this.split_on(Some(index.below(&length)), Some(index.at_least(&length)), Test::default());
            this.leave(target, failed);
            this.record(span, What::ReadsElement { index: index.clone(), length, over });
            body(this, position.clone());
            let next =
                Value { measure: Some(index + 1), ..Value::number_in(position.range.plus(Value::number(1.0).range)) };
            this.state.set(frame, Key::Counter(span), next);
        });
        self.land(target, mark.jumps, Value::default());
        self.state.remove(frame, &Key::Counter(span));
        let is_open = |object: ObjectId| match self.shape(object) {
            Some(Shape::Map | Shape::Set) => true,
            _ => !sees_growth && label != BUILT_IN_LOOP && self.is_list(object),
        };
        let grows = |event: &Event| match &event.what {
            What::Grows { object, growth, .. } => {
                !matches!(growth, Growth::AtIndex) && is_open(*object) && source.objects().any(|found| found == *object)
            }
            _ => false,
        };
        if self.log.events[first_event..].iter().any(grows) {
            self.record(span, What::UnknownCost("a loop that adds to the collection that it reads".into()));
        }
    }

    /// The number of elements, entries or code units.
    pub fn size(&mut self, value: &Value, span: Span) -> Lin {
        self.length(value, span).measure.unwrap_or_default()
    }

    pub fn sequence(&self, value: &Value) -> Sequence {
        let built = |object: &ObjectId| self.log[*object].origin == Origin::Fresh;
        match value.objects().chain(value.texts.iter().copied()).find(built) {
            _ if value.taint & taint::MAIN != 0 => Sequence::Main,
            Some(object) => Sequence::Built(Some(object)),
            None if value.refs.is_empty() && value.taint & taint::LOOSE != 0 => Sequence::Built(None),
            None => Sequence::Other,
        }
    }

    /// Almost anything can throw, so a handler must expect every state that its `try` block passes through.
    pub fn may_throw_here(&mut self) {
        if self.state.live
            && let Some(earlier) = self.attempt.take()
        {
            let now = self.state.clone();
            self.blur(&earlier);
            self.attempt = Some(std::mem::replace(&mut self.state, now));
        }
    }

    fn try_statement(&mut self, body: &Block, handler: Option<&(VarId, Block)>, finalizer: &Block, span: Span) {
        let mark = self.jumps.len();
        let outer = self.attempt.replace(self.state.clone());
        self.block(body);
        let interrupted = std::mem::replace(&mut self.attempt, outer).unwrap_or_default();
        let completed = std::mem::replace(&mut self.state, interrupted);
        self.split_on(None, None, Test { doubtful: true, ..Test::default() });
        match handler {
            Some((caught, block)) => {
                let error = self.create(Shape::Error, Lin::default(), span, 0).tainted(taint::LOOSE);
                self.log.events.pop();
                let error = self.land(Target::Throw, mark, error);
                self.assign(*caught, error, Assignment::Declares, span);
                self.block(block);
            }
            None => self.jump(Target::Throw, Value::default()),
        }
        self.merge(Value::default(), completed, Value::default());
        if !finalizer.is_empty() {
            self.finalize(finalizer, mark);
        }
    }

    /// Runs a `finally` block once for all the paths that leave its `try`, then sends each on its way.
    fn finalize(&mut self, finalizer: &Block, mark: usize) {
        let falls_through = self.state.live;
        let leaving = self.jumps.split_off(mark);
        for jump in &leaving {
            self.merge(Value::default(), jump.state.clone(), Value::default());
        }
        self.block(finalizer);
        for jump in leaving {
            let state: State = self.state.clone();
            self.jump(jump.target, jump.value);
            self.state = state;
        }
        self.state.live &= falls_through;
    }
}
