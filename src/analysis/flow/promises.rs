//! Promises and timers: what they settle to, and the work that they leave for later.

use super::expressions::Arguments;
use super::library::Use;
use super::log::*;
use super::machine::{Deferred, Machine};
use super::state::Key;
use super::value::Value;
use crate::analysis::builtins::{Gives, Shape, Subject};
use crate::analysis::linear::Lin;
use crate::ir::{ExprId, Span};

impl Machine<'_> {
    pub fn promise(&mut self, value: &Value, span: Span) -> Value {
        let (settled, promise) = (self.awaited(value, span), self.create(Shape::Promise, Lin::default(), span, 6));
        promise.objects().for_each(|object| self.initialise(object, Key::Items, settled.clone(), span));
        promise
    }

    pub fn awaited(&mut self, value: &Value, span: Span) -> Value {
        let mut result = Value { refs: Vec::new(), ..value.clone() };
        for found in &value.refs {
            let settled = match self.shape(found.object) {
                Some(Shape::Promise) => self.load(found.object, &Key::Items, span).unwrap_or_else(Value::undefined),
                _ => Value { refs: vec![found.clone()], ..value.clone() },
            };
            result = result.join(&if found.doubtful { settled.doubted() } else { settled });
        }
        result
    }

    /// `await operand`. Work that the operand starts, and that settles it, is no longer pending afterwards.
    pub fn wait_for(&mut self, operand: ExprId, span: Span) -> Value {
        let first_event = self.log.events.len();
        let promise = self.eval(operand);
        let is_done = |event: &Event| {
            matches!(event.what, What::Pends { settles: Some(own), .. } if promise.only_object() == Some(own))
                && event.at.region == self.region
        };
        if let Some(at) = self.log.events.iter().skip(first_event).position(is_done) {
            self.log.events.remove(first_event + at);
        }
        self.is_interleaved |= !self.stack.is_empty();
        self.awaited(&promise, span)
    }

    /// Only work that is left again and again can pile up.
    pub fn leave_pending(&mut self, settles: Option<ObjectId>, span: Span) {
        if self.region != RegionId::ROOT {
            let task = self.allocate(ObjectKind::Data(Shape::Promise), span, 14);
            self.record(span, What::Pends { task, settles });
        }
    }

    /// The promise that this value resolves or rejects, if it is one of the two functions that do.
    fn settled_by(&self, function: &Value) -> Option<ObjectId> {
        let bound = function.only_object().filter(|object| self.log[*object].kind == ObjectKind::Bound)?;
        let target = self.state.get(bound, &Key::Keys)?.only_object()?;
        let settles = matches!(&self.log[target].kind, ObjectKind::Builtin(name) if name == "Promise#settle");
        self.state.get(bound, &Key::Index(0)).filter(|_| settles)?.only_object()
    }

    /// A callback that runs later, if at all. It is walked now for its result, and again when the call has ended.
    pub fn defer(&mut self, call: &Use) -> Value {
        let span = call.span;
        let source = match call.row.subject {
            Subject::Receiver => call.subject.clone(),
            Subject::FirstArgument if call.row.gives == Gives::Foreign => Value::foreign(),
            Subject::FirstArgument => call.given.rest(2).or_undefined(),
        };
        let is_function = |(_, value): &(usize, &Value)| value.objects().any(|object| self.is_callable(object));
        let callbacks: Vec<_> = call.given.each().enumerate().filter(is_function).collect();
        let source_if = |is_doubtful: bool| if is_doubtful { source.clone().doubted() } else { source.clone() };
        // A promise's value is not told from its reason, so only the usual way through a chain is sure.
        let is_replaced = call.member == "then" && !call.given.get(0).refs.is_empty();
        let mut results = self.awaited(&source_if(is_replaced), span);
        for &(at, callback) in &callbacks {
            let source = source_if(matches!((call.member, at), ("catch" | "finally", _) | ("then", 1)));
            let given = Arguments::of([self.awaited(&source, span)]);
            let skipped = self.split_on(None, None, Test::default());
            let result = self.call(callback, &Value::undefined(), &given, span);
            results = results.join(&if call.member == "finally" { result.doubted() } else { result });
            self.merge(Value::default(), skipped, Value::default());
            let (function, args) = (callback.clone(), Arguments::of([source]));
            self.deferred.push(Deferred { function, receiver: Value::undefined(), args, span, is_resumed: false });
            self.is_interleaved = true;
        }
        if !callbacks.is_empty() {
            self.leave_pending(self.settled_by(&call.given.get(0)), span);
        }
        if call.member == "setInterval" {
            self.record(span, What::UnknownCost("a repeating timer".into()));
        }
        results
    }
}
