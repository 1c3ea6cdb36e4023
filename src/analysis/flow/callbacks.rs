//! The loops in which built-ins call their callbacks.

use super::coercion::{CONVERTERS, Hint};
use super::expressions::Arguments;
use super::interpreter::{Interpreter, Target};
use super::iteration::{BUILT_IN_LOOP, Traversal};
use super::library::Use;
use super::lineage::Place;
use super::log::*;
use super::state::Key;
use super::value::{Value, kinds, provenance};
use crate::base::check_result::Cause;
use crate::base::interval::Interval;
use crate::builtins::{Calls, Gives, Holds, Member, Owner, Shape};
use crate::solver::linear::Lin;

/// The part of a call that holds what its callback returns.
pub const RESULTS: u64 = 10;

impl Use {
    pub fn callback(&self) -> Value {
        self.args.get(usize::from(self.row.calls == Calls::Replace && !self.is(Member::Stringify)))
    }

    /// What the callback gets as `this`.
    pub fn callback_receiver(&self) -> Value {
        let takes_one = matches!(self.row.calls, Calls::Each | Calls::Until) && !self.is(Member::GroupBy);
        if takes_one && self.owner() != Owner::Iterator { self.args.get(1) } else { Value::undefined() }
    }

    pub fn is_backward(&self) -> bool {
        matches!(self.member(), Some(Member::ReduceRight | Member::FindLast | Member::FindLastIndex))
    }

    /// The searches give a hole as `undefined`, and the other methods of an array pass over it.
    pub fn skips_holes(&self) -> bool {
        let is_search = self.row.calls == Calls::Until && self.row.gives != Gives::Bool;
        matches!(self.builtin, crate::builtins::Builtin::Method(Owner::Array, _)) && !is_search
    }
}

impl Interpreter<'_> {
    /// Runs the callback as the built-in would, and gives what it returns.
    pub fn run_callback(&mut self, call: &Use, count: &Lin) -> Value {
        let Use { subject, row, span, .. } = call;
        let (span, callback) = (*span, call.callback());
        if !self.has_callback(call, &callback) {
            return Value::default();
        }
        let (frame, slot) = (self.frame(), Key::Accumulator(span));
        let start = match row.calls {
            Calls::Reduce if call.args.fixed.len() > 1 => call.args.get(1),
            Calls::Reduce => self.elements(subject, span).join(&call.args.more.clone().unwrap_or_default().0),
            _ => Value::default(),
        };
        // Results wait in an object of their own, so that what the callback creates is seen to be kept.
        let results = self.allocate(ObjectKind::Data(Shape::Iterator), span, RESULTS);
        let start = self.measured(start);
        self.state.set(frame, slot.clone(), start);
        let traversal = self.traversal_by(call, count);
        self.traverse(traversal, &mut |this, position| {
            let first = this.log.symbols.len();
            let (given, may_skip) = this.callback_arguments(call, position, count);
            let step = |this: &mut Self| (this.take_step(call, &callback, given.clone(), results), Value::default()).1;
            match may_skip {
                true if subject.objects().all(|list| this.log[list].filled) => this.possibly(step),
                true => this.maybe(step),
                false => step(this),
            };
            if call.is(Member::Every) {
                this.note_accepted(span, first);
            }
        });
        let accumulator = self.load(frame, &slot, span).unwrap_or_default();
        let (kept, first) = (self.load(results, &Key::Items, span).unwrap_or_default(), self.log.symbols.len());
        let kept = if self.is_tracing() && kept.is(kinds::NUMBER) { self.measured(kept) } else { kept };
        let kept = self.as_read(kept, &Value::object(results), Place::Each, first, span);
        self.state.remove(frame, &slot);
        self.state.forget(results);
        self.log.holdings.retain(|(holder, ..)| *holder != results);
        match row.calls {
            Calls::Reduce => accumulator,
            Calls::Compare => Value::default(),
            _ if kept.is_never() => Value::undefined(),
            _ => kept,
        }
    }

    fn has_callback(&mut self, call: &Use, callback: &Value) -> bool {
        let may_be_text = call.row.calls == Calls::Replace;
        let is_function = callback.may_be(kinds::FOREIGN)
            || callback.objects().any(|object| self.is_callable(object) || (self.is_untyped(object) && !may_be_text));
        match call.row.calls {
            Calls::Never | Calls::Later => return false,
            // Without a comparator, a sort compares its elements as text.
            Calls::Compare if callback.may_be(kinds::UNDEFINED) => {
                let element = self.elements(&call.subject, call.span);
                self.may_throw_on_elements(&call.subject);
                self.notice_declared_hooks(&element, &CONVERTERS, call.span);
                if element.objects().any(|object| !self.is_untyped(object)) {
                    self.maybe(|this| this.primitive(&element, Hint::Text, call.span));
                    self.record(call.span, EventKind::UnknownCost("sorting objects by their text".into()));
                }
            }
            // An argument may be a function as well as the text that it is taken for.
            _ if may_be_text && callback.objects().any(|it| self.may_be_given_function(it)) => {
                self.may_throw();
                let what = format!("{}, which may call its argument,", self.program.quote(call.span));
                self.unknown(Cause::UnseenCode, what, &[callback, &call.subject], call.span);
            }
            // It is refused even where there is no element to call it on.
            _ if is_function && !may_be_text && callback.kinds != 0 => self.may_fail_unforeseen(),
            _ if may_be_text || is_function || (call.is(Member::From) && callback.kinds == kinds::UNDEFINED) => {}
            // An untyped subject may have another method of this name.
            _ if call.subject.is_untyped() => self.may_throw(),
            _ => drop(self.throws(Owner::TypeError, call.span)),
        }
        is_function
    }

    fn traversal_by<'c>(&mut self, call: &'c Use, count: &Lin) -> Traversal<'c> {
        let Use { subject, row, span, .. } = call;
        let count = match row.calls {
            Calls::Replace if call.is(Member::Stringify) => {
                let size = self.deep_size(subject, *span);
                self.length_like(size) + 1
            }
            Calls::Replace if self.matches_once(call) => Lin::from(1),
            Calls::Replace => count + 1,
            Calls::Reduce if call.args.fixed.len() < 2 && call.args.more.is_none() => count - 1,
            _ => count.clone(),
        };
        let kind = if row.calls == Calls::Compare { RegionKind::Comparisons } else { RegionKind::Loop };
        let is_counted = !matches!(row.calls, Calls::Compare | Calls::Replace) && call.args.more.is_none();
        let is_live = call.owner() != Owner::String
            && (call.is(Member::From)
                || call.is(Member::GroupBy)
                || !subject.objects().all(|it| self.is_list(it) || self.is_untyped(it)));
        Traversal { kind, label: BUILT_IN_LOOP, source: subject, count, is_live, is_counted, span: *span }
    }

    /// The arguments of one step, without the accumulator, and whether the step may be left out.
    fn callback_arguments(&mut self, call: &Use, step: Value, count: &Lin) -> (Vec<Value>, bool) {
        let Use { subject, span, .. } = call;
        let span = *span;
        let is_keyed = subject.objects().any(|object| matches!(self.shape(object), Some(Shape::Map | Shape::Set)));
        match call.row.calls {
            Calls::Compare => return (vec![self.elements(subject, span), self.elements(subject, span)], false),
            Calls::Replace if call.is(Member::Stringify) => {
                return (vec![Value::of(kinds::STRING), self.anything_in(subject, span)], false);
            }
            Calls::Replace => return (self.replacer_arguments(call), false),
            _ if is_keyed && call.is(Member::ForEach) => {
                return (vec![self.values(subject, span), self.keys(subject, span), subject.clone()], false);
            }
            _ => {}
        }
        let skipped = i128::from(call.row.calls == Calls::Reduce && call.args.fixed.len() < 2);
        let taken = step.measure.clone().unwrap_or_default() + skipped;
        let index = if call.is_backward() { count - &taken - 1 } else { taken };
        let mut position = if call.is_backward() || skipped > 0 { Value::length(index) } else { step };
        let mut element = self.element_at(subject, &position, span);
        if subject.objects().any(|object| self.log[object].shrunk) {
            element = element.or_undefined();
        }
        let is_array = subject.objects().any(|object| self.shape(object) == Some(Shape::Array));
        let may_skip = call.skips_holes() && is_array && element.may_be(kinds::UNDEFINED) && !element.is_untyped();
        if subject.is_untyped() && call.is(Member::ForEach) {
            // It may be a `Map`, whose keys are as open as its values.
            position =
                Value { refs: element.refs.clone(), kinds: kinds::PRIMITIVE, ..position }.flagged(provenance::PRESUMED);
        }
        let whole = (call.row.subject == crate::builtins::Subject::Receiver && call.owner() != Owner::Iterator)
            .then(|| subject.clone());
        ([element, position].into_iter().chain(whole).collect(), may_skip)
    }

    /// A value, or any that it holds at any depth.
    fn anything_in(&mut self, value: &Value, span: crate::frontend::ir::Span) -> Value {
        let held = self
            .reachable(&self.state, value.objects())
            .into_iter()
            .filter(|it| self.shape(*it).is_some() || self.is_untyped(*it) || self.is_callable(*it));
        let held: Vec<ObjectId> = held.collect();
        let any =
            held.iter().fold(value.join(&Value::of(kinds::PRIMITIVE)), |any, object| any.join(&Value::object(*object)));
        held.into_iter()
            .filter(|it| self.is_untyped(*it))
            .collect::<Vec<_>>()
            .into_iter()
            .fold(any, |any, it| any.join(&self.contents(it, span)))
    }

    fn take_step(&mut self, call: &Use, callback: &Value, mut given: Vec<Value>, results: ObjectId) {
        let (span, frame, slot) = (call.span, self.frame(), Key::Accumulator(call.span));
        if call.row.calls == Calls::Reduce {
            given.insert(0, self.load(frame, &slot, span).unwrap_or_default());
        }
        let receiver = if call.is(Member::Stringify) { given[1].clone() } else { call.callback_receiver() };
        let callback = if call.row.calls == Calls::Replace { callback.narrowed(0, true) } else { callback.clone() };
        let mut result = self.call(&callback, &receiver, &Arguments::of(given), span);
        match (call.row.calls, call.row.gives) {
            (Calls::Reduce, _) => {
                let result = self.measured(result);
                return self.state.set(frame, slot, result);
            }
            (Calls::Until, _) => {
                let failed = self.observed(span, |this| this.branch_on_truth(&result, None));
                let stops = if call.is(Member::Every) { failed } else { self.flip(failed) };
                return self.leave(Target::Label(BUILT_IN_LOOP), stops);
            }
            (Calls::Compare, _) => return drop(self.primitive_for_number(&result, span)),
            (Calls::Replace, _) if call.is(Member::Stringify) => {
                self.inspect(&result, span);
                self.record(span, EventKind::UnknownCost("`JSON.stringify` with a replacer function".into()));
            }
            (Calls::Replace, _) => result = self.text_of(&result, span),
            (_, Gives::New(Shape::Record, Holds::Groups)) => result = self.key_of(&result, span),
            (_, Gives::Like(Holds::Some)) => return self.notice_test(result.provenance),
            (_, Gives::Like(_) | Gives::New(..)) => {}
            _ => return,
        }
        self.loads(results, &result, span);
        self.put_one(results, Key::Items, result, true, span);
    }

    /// An iterator's `map` and its kin call their callback only as the result is read.
    pub fn lazily(&mut self, call: &Use) -> Value {
        self.record(call.span, EventKind::RunsLazily("an iterator helper such as `map` or `take`"));
        self.task(true, call.span, |this| {
            let mut made = Value::default();
            this.maybe(|this| (made = this.caught(call.span, |this| this.run(call)).0, Value::default()).1);
            let iterator = this.create(Shape::Iterator, Lin::default(), call.span, 5);
            let (items, length) = (
                this.elements(&made, call.span),
                Value::number_in(Interval::LENGTHS).with_provenance(provenance::LOOSE),
            );
            for object in iterator.objects() {
                this.log.object_mut(object).is_lazy = true;
                this.initialise(object, Key::Items, items.clone(), call.span);
                this.initialise(object, Key::Length, length.clone(), call.span);
            }
            iterator
        })
    }
}
