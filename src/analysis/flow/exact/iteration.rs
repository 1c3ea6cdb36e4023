//! Loops that are taken one step at a time, iterators, and generators.
//!
//! A generator's body is walked when it is made. What it does is held back, and counts once it is read that far.

use super::super::expressions::Arguments;
use super::super::interpreter::{Interpreter, Target};
use super::super::log::*;
use super::super::state::Key;
use super::super::value::Value;
use super::LONGEST_LIST;
use super::collections::COLLECTIONS;
use super::lists::LISTS;
use crate::builtins::{Part, Shape};
use crate::frontend::ir::Span;
use crate::solver::linear::Lin;

/// A generator is followed for this many elements.
const MOST_YIELDS: usize = 64;
/// As the program loads, a longer loop is left to the abstract walk.
const MOST_LOADING_STEPS: usize = 1100;

#[derive(Clone, Default)]
pub struct HeldEvents {
    /// How many events had been logged at each `yield`.
    marks: Vec<usize>,
    /// Each with the position of the element that it precedes.
    events: Vec<(usize, Event)>,
}

pub struct Cursor {
    source: Value,
    part: Part,
    position: usize,
    iterator: Option<Value>,
}

impl Interpreter<'_> {
    /// One call of a callback, or one step of a loop.
    pub(super) fn iteration<T>(&mut self, step: impl FnOnce(&mut Self) -> T) -> T {
        self.spend(1);
        self.surely(step)
    }

    /// The functions that a step makes keep the variables of that step.
    fn loop_step(&mut self, step: impl FnOnce(&mut Self)) {
        let first = self.log.objects.len() as u32;
        self.iteration(step);
        let made = first..self.log.objects.len() as u32;
        self.replay.iter_mut().for_each(|replay| replay.end_iteration(made.clone()));
    }

    /// Repeats `step` for as long as it is sure to be repeated, and tells whether the loop has ended.
    pub fn unroll(&mut self, step: &mut dyn FnMut(&mut Self)) -> bool {
        let mut steps = 0..if self.phase == Origin::Module { MOST_LOADING_STEPS } else { usize::MAX };
        while self.is_unrolling() && self.state.live && self.state.certain && self.fuel > 0 && steps.next().is_some() {
            self.loop_step(&mut *step);
        }
        self.is_unrolling() && !self.state.live
    }

    /// The same for `for…of` and `for…in`.
    pub fn unroll_each(
        &mut self,
        source: &Value,
        over_keys: bool,
        span: Span,
        step: &mut dyn FnMut(&mut Self, Value),
    ) -> bool {
        if over_keys {
            let inherits = source
                .objects()
                .any(|object| self.chain(object).into_iter().skip(1).any(|it| !self.is_class_prototype(it)));
            let Some(keys) = self.exact_keys(source).filter(|_| !inherits) else { return false };
            for key in keys.into_iter().map(Value::string) {
                let key_now = self.key_of(&key, span);
                if self.state.live && self.exactly_has(source, &key_now, true, span) != Some(false) {
                    self.loop_step(|this| step(this, key));
                }
            }
            return true;
        }
        let Some(mut cursor) = self.cursor(source, span) else { return false };
        while let Some(item) = self.next_item(&mut cursor, span) {
            self.loop_step(|this| step(this, item));
        }
        // A loop that is left closes a generator, whose remaining code is then not known.
        if let Some(iterator) = cursor.iterator.and_then(|it| it.sure_object()).filter(|it| self.log[*it].is_lazy) {
            self.log.object_mut(iterator).is_inexact = true;
        }
        true
    }

    fn is_class_prototype(&self, object: ObjectId) -> bool {
        let class = self.state.get(object, &Key::Name("constructor".into())).and_then(|it| it.sure_object());
        let is_class = |class: ObjectId| matches!(self.log[class].kind, ObjectKind::Closure { function, .. } if self.program[function].is_class);
        class.is_some_and(is_class)
    }

    pub(super) fn cursor_over(&mut self, source: &Value, part: Part) -> Option<Cursor> {
        let object = self
            .exact_object(source, LISTS)
            .or_else(|| self.exact_object(source, COLLECTIONS).filter(|it| !self.is_weak(*it)))?;
        self.state.get(object, &Key::Length)?.constant()?;
        Some(Cursor { source: source.clone(), part, position: 0, iterator: None })
    }

    fn cursor(&mut self, source: &Value, span: Span) -> Option<Cursor> {
        if let Some(text) = source.text.as_ref().filter(|_| source.is_constant() && self.is_unrolling()) {
            let events = self.log.events.len();
            let letters =
                self.array(&Arguments::of(text.chars().map(|it| Value::string(it.to_string().into()))), span, 0);
            self.log.events.truncate(events);
            return self.cursor_over(&letters, Part::Values);
        }
        let object = source.sure_object().filter(|object| self.is_unrolling() && self.is_exact(*object))?;
        if !self.hook(object, "＠iterator", span).is_empty() {
            return None;
        }
        let Some(part) = self.log[object].view else {
            return self.cursor_over(
                source,
                if self.shape(object) == Some(Shape::Map) { Part::Entries } else { Part::Values },
            );
        };
        let position = self.load(object, &Key::Position, span).map_or(Some(0.0), |it| it.constant())? as usize;
        let viewed = self.viewed(object, span);
        Some(Cursor { position, iterator: Some(source.clone()), ..self.cursor_over(&viewed, part)? })
    }

    /// The next key and value. It ends the replay if the collection is no longer known.
    pub(super) fn next_entry(&mut self, cursor: &mut Cursor, span: Span) -> Option<(Value, Value)> {
        let object = cursor.source.refs[0].object;
        let length = self.is_exact(object).then(|| self.exact_length(object, span)).flatten();
        if self.state.live && (length.is_none() || self.fuel == 0) {
            self.fuel = 0;
            self.state.live = false;
        }
        let length = length.filter(|_| self.state.live)?;
        let next = match self.is_list(object) {
            true => Some(cursor.position).filter(|at| *at < length).map(|at| {
                let element = (cursor.part != Part::Keys).then(|| self.element(object, at, span)).flatten();
                (at, Value::number(at as f64), element.unwrap_or_else(Value::undefined))
            }),
            false => self.entry_from(object, cursor.position, cursor.part, span),
        };
        let reached = next.as_ref().map_or(cursor.position, |(at, ..)| *at);
        // An iterator that has ended stays so.
        cursor.position = next.as_ref().map_or(u32::MAX as usize, |(at, ..)| at + 1);
        if let Some(iterator) = cursor.iterator.clone() {
            self.writes(&iterator.refs[0], span);
            self.put(iterator.refs[0].object, Key::Position, Value::number(cursor.position as f64), true, span);
            self.release(iterator.refs[0].object, reached, next.is_none(), span);
        }
        next.map(|(_, key, value)| (key, value))
    }

    fn next_item(&mut self, cursor: &mut Cursor, span: Span) -> Option<Value> {
        let (key, value) = self.next_entry(cursor, span)?;
        Some(match cursor.part {
            Part::Keys => key,
            Part::Values => value,
            Part::Entries => self.pair(key, value, span),
        })
    }

    /// All that iterating over a value yields.
    pub fn exact_elements(&mut self, source: &Value, span: Span) -> Option<Vec<Value>> {
        let mut cursor = self.cursor(source, span)?;
        let length = self.state.get(cursor.source.refs[0].object, &Key::Length)?.constant()?;
        (length <= LONGEST_LIST as f64).then_some(())?;
        self.spend(length as usize);
        self.count_steps(span, Some(length));
        let all = std::iter::from_fn(|| self.next_item(&mut cursor, span)).collect();
        self.finish_tasks(source);
        Some(all)
    }

    /// What a pattern binds at a position. It reads each on its own, so it must not use an iterator up.
    pub fn exact_item(&mut self, source: &Value, position: usize, span: Span) -> Option<Value> {
        let mut cursor = self.cursor(source, span)?;
        let iterator = cursor.iterator.take().map(|iterator| iterator.refs[0].object);
        if iterator.is_some_and(|it| {
            self.log[it].is_lazy || self.log[it].span.is_none_or(|made| made.range.start < span.range.start)
        }) {
            return None;
        }
        Some(std::iter::from_fn(|| self.next_item(&mut cursor, span)).nth(position).unwrap_or_else(Value::undefined))
    }

    /// An iterator's `next`.
    pub(super) fn step_exactly(&mut self, iterator: &Value, span: Span) -> Option<Value> {
        let mut cursor = self.cursor(iterator, span)?;
        let has_ended = cursor.position == u32::MAX as usize;
        let item = self.next_item(&mut cursor, span);
        let returned = self.load(iterator.refs[0].object, &Key::Result, span).filter(|_| !has_ended);
        let step = self.create(Shape::Record, Lin::default(), span, 0);
        for (name, part) in [
            ("value", item.clone().or(returned).unwrap_or_else(Value::undefined)),
            ("done", Value::boolean(item.is_none())),
        ] {
            self.initialise(step.refs[0].object, Key::Name(name.into()), part, span);
        }
        Some(step)
    }

    /// An iterator over these values.
    pub(super) fn iterator_over(&mut self, iterator: ObjectId, items: Vec<Value>, span: Span) {
        let events = self.log.events.len();
        let list = self.array(&Arguments::of(items), span, 16);
        self.log.events.truncate(events);
        self.log.object_mut(iterator).view = Some(Part::Values);
        self.initialise(iterator, Key::Source, list, span);
    }

    /// Gives the number of events so far.
    pub fn begin_generator(&mut self, generator: ObjectId, span: Span) -> usize {
        if self.is_unrolling() && self.state.certain {
            self.iterator_over(generator, Vec::new(), span);
            self.replay.iter_mut().for_each(|replay| drop(replay.generators.insert(generator, HeldEvents::default())));
        } else {
            self.state.certain = false;
        }
        self.log.events.len()
    }

    pub fn yield_exactly(&mut self, generator: ObjectId, values: &Arguments, span: Span) -> bool {
        let Some(list) = self.state.get(generator, &Key::Source).and_then(|list| list.sure_object()) else {
            return false;
        };
        if !self.state.certain || values.more.is_some() {
            self.log.object_mut(list).is_inexact = true;
            self.initialise(list, Key::Items, values.rest(0), span);
            let length = Value::length(self.any_length());
            self.set_length(list, length, true, span);
            return true;
        }
        for value in &values.fixed {
            let mark = self.log.events.len();
            self.replay.iter_mut().for_each(|replay| replay.generators.entry(generator).or_default().marks.push(mark));
            if self.append(list, value.clone(), span).is_none_or(|length| length == MOST_YIELDS) {
                self.log.object_mut(list).is_lazy = true;
                self.jump(Target::Return, Value::undefined());
            }
        }
        true
    }

    /// Holds back what the body did, and tells whether it was followed exactly.
    pub fn end_generator(
        &mut self,
        generator: ObjectId,
        first_event: usize,
        result: &Value,
        thrown: &Value,
        span: Span,
    ) -> bool {
        let is_outermost = self.stack.len() == 1;
        let Some(held) = self.replay.as_mut().and_then(|replay| replay.generators.get_mut(&generator)) else {
            return false;
        };
        if !is_outermost {
            let events = (first_event..).zip(self.log.events.drain(first_event.min(self.log.events.len())..));
            held.events = events.map(|(at, event)| (held.marks.partition_point(|mark| *mark <= at), event)).collect();
        }
        self.log.object_mut(generator).is_inexact |= !result.is_never() && !thrown.is_never();
        for (key, value) in
            [(Key::Result, result), (Key::Reason, thrown)].into_iter().filter(|(_, value)| !value.is_never())
        {
            self.initialise(generator, key, value.clone(), span);
        }
        true
    }

    /// A generator has been read up to this position, or to its end.
    fn release(&mut self, generator: ObjectId, position: usize, has_ended: bool, span: Span) {
        let Some(held) = self.replay.as_mut().and_then(|replay| replay.generators.get_mut(&generator)) else { return };
        let due: Vec<Event> = held.events.extract_if(.., |(at, _)| *at <= position).map(|(_, event)| event).collect();
        let is_cut = self.viewed(generator, span).objects().any(|list| self.log[list].is_lazy);
        if has_ended && is_cut {
            (self.fuel, self.state.live) = (0, false);
        }
        if self.state.certain && self.state.live {
            self.log.events.extend(due);
        }
        if let Some(reason) = self.load(generator, &Key::Reason, span).filter(|_| has_ended) {
            self.state.remove(generator, &Key::Reason);
            self.jump(Target::Throw, reason);
        }
    }
}
