//! Generators. The body is walked as a task when the generator is made, and its iterator holds all that it yields.

use super::interpreter::{Interpreter, Target};
use super::log::*;
use super::state::Key;
use super::value::{Value, provenance};
use crate::base::interval::Interval;
use crate::builtins::Shape;
use crate::frontend::ir::{Element, Span};
use crate::solver::linear::Lin;

impl Interpreter<'_> {
    pub fn generator(&mut self, span: Span, body: impl FnOnce(&mut Self) -> Value) -> Value {
        let iterator = self.create(Shape::Iterator, Lin::default(), span, 5);
        let sink = iterator.refs[0].object;
        self.log.object_mut(sink).is_lazy = true;
        self.stack.last_mut().into_iter().for_each(|activation| activation.yields = Some(sink));
        self.task(true, span, |this| {
            let first_event = this.begin_generator(sink, span);
            let (result, thrown) = this.caught(span, body);
            if this.end_generator(sink, first_event, &result, &thrown, span) {
                return iterator.clone();
            }
            let length = Value::number_in(Interval::LENGTHS).with_provenance(provenance::LOOSE);
            for (key, value) in [(Key::Result, result), (Key::Reason, thrown), (Key::Length, length)] {
                if !value.is_never() {
                    this.initialise(sink, key, value, span);
                }
            }
            iterator.clone()
        });
        self.record(span, EventKind::RunsLazily("a generator"));
        iterator
    }

    pub fn yield_to_caller(&mut self, yielded: Element, span: Span) -> Value {
        let Some((function, sink)) = self.stack.last().and_then(|call| Some((call.function, call.yields?))) else {
            return Value::default();
        };
        let mut values = self.arguments(&[yielded]);
        if self.program[function].is_async {
            values.fixed = values.fixed.iter().map(|value| self.resolved(value, span)).collect();
            values.more = values.more.map(|(value, count)| (self.resolved(&value, span), count));
        }
        let is_outermost = self.stack.len() == 1;
        if !self.yield_exactly(sink, &values, span) {
            self.initialise(sink, Key::Items, values.rest(0), span);
            if is_outermost || self.program[function].is_async {
                self.pause(span);
            }
            // The caller need not come back for more.
            let abandoned = self.fork(Test::default());
            self.leave(Target::Return, abandoned);
        }
        // A caller outside may send anything, and `yield*` gives what the inner generator returns.
        if is_outermost || yielded.spread { Value::foreign() } else { Value::undefined() }
    }
}
