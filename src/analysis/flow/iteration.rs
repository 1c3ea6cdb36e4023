//! The one way through an iterable, and the loop that `for…of` shares with `map` and its kin.

use super::branches::Outcomes;
use super::interpreter::{Interpreter, Target};
use super::lineage::Lineage;
use super::log::*;
use super::state::Key;
use super::value::{Ref, Value, kinds, provenance};
use crate::base::check_result::Cause;
use crate::base::interval::Interval;
use crate::builtins::{Part, Shape};
use crate::frontend::ir::{Label, Span};
use crate::solver::linear::{Lin, Symbol};

/// The label by which a built-in's loop is left. Written labels count from 1.
pub const BUILT_IN_LOOP: Label = Label(0);

const HIGH_SURROGATES: Interval = Interval::whole(55_296.0, 56_319.0);

/// A loop over the positions of a sequence.
pub struct Traversal<'a> {
    pub kind: RegionKind,
    pub label: Label,
    pub source: &'a Value,
    pub count: Lin,
    /// It goes on to what is added meanwhile, as `for…of` does.
    pub is_live: bool,
    /// Unless it is left, it takes exactly that many steps.
    pub is_counted: bool,
    pub span: Span,
}

impl Interpreter<'_> {
    /// Starts to iterate over a value, and gives the number of elements that it will yield.
    pub fn open(&mut self, source: &Value, span: Span) -> Lin {
        self.note_use(source, Uses::LIST);
        self.flatten(source, span);
        if source.may_be(!kinds::STRING) && !source.may_be(kinds::FOREIGN) {
            self.may_throw();
        }
        self.notice_declared_hooks(source, &["＠iterator", "＠asyncIterator"], span);
        let mut is_custom = source.may_be(kinds::FOREIGN);
        for object in source.objects() {
            is_custom |= !self.is_iterable(object) || !self.hook(object, "＠iterator", span).is_empty();
        }
        if is_custom {
            let (cause, what) = match source.may_be(kinds::FOREIGN) {
                true => (Cause::UnseenCode, "a loop over a value from unreadable code"),
                false => (Cause::NotModelled, "a custom iterator"),
            };
            self.unknown(cause, what.into(), &[source], span);
            self.may_throw();
            return self.any_length();
        }
        let size = self.size(source, span);
        for found in
            source.refs.iter().filter(|found| self.shape(found.object) == Some(Shape::Iterator)).collect::<Vec<_>>()
        {
            self.consume(found, span);
        }
        if source.is_untyped() || !source.may_be(kinds::STRING) || !source.alphabet.meets(HIGH_SURROGATES) {
            return size;
        }
        let points = self
            .derived(Interval::LENGTHS, &[&size], |points| vec![points.at_most(&size), (points * 2).at_least(&size)]);
        self.usually(&points, points.equals(&size));
        points
    }

    fn is_iterable(&self, object: ObjectId) -> bool {
        self.is_untyped(object)
            || !self.is_weak(object)
                && matches!(
                    self.shape(object),
                    Some(Shape::Array | Shape::Typed | Shape::Map | Shape::Set | Shape::Iterator)
                )
    }

    /// Reading an iterator uses it up, and runs whatever code is behind it.
    fn consume(&mut self, iterator: &Ref, span: Span) {
        let object = iterator.object;
        let Object { origin, region, is_lazy, .. } = self.log[object];
        if origin != self.phase {
            self.writes(iterator, span);
            if is_lazy {
                self.unknown(
                    Cause::SharedState,
                    "an iterator that was started before the call".into(),
                    &[&Value::object(object)],
                    span,
                );
            }
        }
        if self.load(object, &Key::Position, span).is_some() || region != self.region {
            self.record(span, EventKind::RunsLazily("an iterator that is read in parts"));
        }
        self.put(object, Key::Position, Value::number_in(Interval::LENGTHS), true, span);
        if let Some(reason) = self.load(object, &Key::Reason, span) {
            self.maybe(|this| (this.jump(Target::Throw, reason), Value::default()).1);
        }
    }

    /// What iterating over a value yields, once it has been opened.
    pub fn elements(&mut self, source: &Value, span: Span) -> Value {
        if source.may_be(kinds::FOREIGN) || !source.objects().all(|object| self.is_iterable(object)) {
            return Value::foreign();
        }
        let mut any = Value::default();
        if source.may_be(kinds::STRING)
            && !(source.is_untyped() && source.objects().any(|object| self.is_untyped(object)))
        {
            self.record(span, EventKind::MayAllocate);
            any = self.any_character(source);
            if any.alphabet.meets(HIGH_SURROGATES) {
                (any.range, any.measure) = (Interval::whole(1.0, 2.0), None);
            }
        }
        for found in &source.refs {
            let part = source.part(found);
            let mut element = match (self.shape(found.object), self.log[found.object].view) {
                (_, Some(part)) => {
                    let viewed = self.viewed(found.object, span);
                    self.parts(&viewed, part, span)
                }
                (Some(Shape::Set), _) => self.values(&part, span),
                (Some(Shape::Map), _) => self.parts(&part, Part::Entries, span),
                _ => self.contents(found.object, span),
            };
            element.refs.iter_mut().for_each(|inner| inner.branches = found.branches.clone());
            any = any.join(&element);
        }
        // An empty collection runs no iteration, which the loop's own test says.
        if any.is_never() { Value::undefined() } else { self.measured(any) }
    }

    fn parts(&mut self, table: &Value, part: Part, span: Span) -> Value {
        match part {
            Part::Keys => self.keys(table, span),
            Part::Values if table.objects().any(|object| self.shape(object) == Some(Shape::Iterator)) => {
                self.elements(table, span)
            }
            Part::Values => self.values(table, span),
            Part::Entries => {
                let (key, value) = (self.keys(table, span), self.values(table, span));
                self.pair(key, if value.is_never() { Value::undefined() } else { value }, span)
            }
        }
    }

    /// Runs `body` once for each element of a list.
    pub fn visit_each(&mut self, list: &Value, span: Span, body: &mut dyn FnMut(&mut Self)) {
        let count = self.size(list, span);
        let each = Traversal {
            kind: RegionKind::Loop,
            label: BUILT_IN_LOOP,
            source: list,
            count,
            is_live: false,
            is_counted: true,
            span,
        };
        self.traverse(each, &mut |this, _| body(this));
    }

    /// Runs `body` with each position.
    pub fn traverse(&mut self, each: Traversal, body: &mut dyn FnMut(&mut Self, Value)) {
        let Traversal { kind, label, source, count, is_live, is_counted, span } = each;
        let (target, mark, frame) = (Target::Label(label), self.mark(), self.frame());
        let (first_event, over) = (self.log.events.len(), self.sequence(source));
        let sees_length =
            is_live && source.sure_object().is_some_and(|object| self.is_list(object) && !self.log[object].many);
        let read = self.read_by(source, span);
        self.state.set(frame, Key::Counter(span), Value::number(0.0));
        self.repeat(kind, span, &mut |this| {
            let position = this.load(frame, &Key::Counter(span), span).unwrap_or_default();
            let index = position.measure.clone().unwrap_or_default();
            let length = if sees_length { this.size(source, span) } else { count.clone() };
            let may_change = is_live && !sees_length && read.iter().any(|object| this.log[*object].resized);
            let may_end_early = !is_counted || (may_change && read.iter().any(|object| this.log[*object].shrunk));
            let fails = (!may_end_early).then(|| index.at_least(&length));
            let is_exact = !this.is_presumed(&length) && (!may_change || length.as_constant() == Some(0));
            let failed =
                this.split_on(Outcomes { holds: Some(index.below(&length)), fails, is_exact }, Test::default());
            this.leave(target, failed);
            this.record(span, EventKind::ReadsElement { index: index.clone(), length, over });
            body(this, position.clone());
            let next =
                Value { measure: Some(index + 1), ..Value::number_in(position.range.plus(Interval::point(1.0))) };
            this.state.set(frame, Key::Counter(span), next);
        });
        self.join_jumps(target, mark.jumps, Value::default());
        self.state.remove(frame, &Key::Counter(span));
        let grows = |event: &Event| match &event.what {
            EventKind::Grows { object, growth, .. } => {
                let is_in_place =
                    matches!(growth, Growth::AtIndex) && !matches!(self.log[*object].origin, Origin::Fresh);
                is_live && !sees_length && !is_in_place && read.contains(object)
            }
            _ => false,
        };
        let events = &self.log.events[first_event.min(self.log.events.len())..];
        // What was made after the source got its value is another object.
        let is_newer = |own: Symbol| {
            source.identity.is_some_and(|it| it < own) && matches!(self.log.lineages.get(&own), Some(Lineage::New))
        };
        let may_be_source = |event: &Event| matches!(event.what, EventKind::Alters(object, own) if read.contains(&object) && !own.is_some_and(is_newer));
        let is_untouched = self.is_tracing() && read.len() == source.refs.len() && !events.iter().any(may_be_source);
        if events.iter().any(grows) && !is_untouched {
            self.record(span, EventKind::UnknownCost("a loop that adds to the collection that it reads".into()));
        }
    }

    /// The collections that a loop over `source` reads, itself or through an iterator.
    fn read_by(&mut self, source: &Value, span: Span) -> Vec<ObjectId> {
        let mut read: Vec<ObjectId> = source.objects().collect();
        for iterator in source.objects().filter(|object| self.log[*object].view.is_some()).collect::<Vec<_>>() {
            read.extend(self.viewed(iterator, span).objects());
        }
        read
    }

    pub fn sequence(&self, value: &Value) -> Sequence {
        let built = |object: &ObjectId| self.log[*object].origin == Origin::Fresh;
        let is_row = |object: ObjectId| {
            let is_within = |main: &ObjectId| self.is_list(*main) && self.log[*main].origin == self.log[object].origin;
            self.is_list(object) && self.main_objects.iter().any(is_within)
        };
        match value.held().find(built) {
            _ if value.provenance & provenance::COPIED == provenance::MAIN => Sequence::Main,
            _ if value.provenance & provenance::MAIN != 0
                || value.objects().any(|it| self.main_objects.contains(&it)) =>
            {
                Sequence::PerhapsMain
            }
            Some(object) => Sequence::Built(Some(object)),
            None if value.refs.is_empty() && value.provenance & provenance::LOOSE != 0 => Sequence::Built(None),
            None if value.objects().any(is_row) => Sequence::Row,
            None => Sequence::Other,
        }
    }
}
