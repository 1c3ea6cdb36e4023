//! `Map` and `Set`. Each entry has a number, which never changes and is never used again.

use super::super::expressions::Arguments;
use super::super::interpreter::Interpreter;
use super::super::library::Use;
use super::super::log::*;
use super::super::state::Key;
use super::super::value::{Value, kinds};
use crate::builtins::{Builtin, Gives, Member as M, Owner, Part, Shape};
use crate::frontend::ir::Span;
use crate::solver::linear::Lin;

pub const COLLECTIONS: &[Shape] = &[Shape::Map, Shape::Set];

impl Interpreter<'_> {
    pub(super) fn on_collection(&mut self, call: &Use) -> Option<Value> {
        let (span, key) = (call.span, call.args.get(0));
        let member = match (call.builtin, call.row.gives) {
            (Builtin::Global(class), Gives::New(shape @ (Shape::Map | Shape::Set), _)) => {
                return self.collection_from(call, class, shape);
            }
            (Builtin::Method(Owner::Map | Owner::Set, member), _) => member,
            (Builtin::Method(Owner::Iterator, M::Next), _) => return self.step_exactly(&call.subject, span),
            _ => return None,
        };
        let table = self.exact_object(&call.subject, COLLECTIONS)?;
        let target = &call.subject.refs[0];
        Some(match member {
            M::Has => Value::boolean(self.entry_of(table, &key, span)?.is_some()),
            M::Get => self
                .entry_of(table, &key, span)?
                .and_then(|at| self.load(table, &Key::Index(at), span))
                .unwrap_or_else(Value::undefined),
            M::Set | M::Add => {
                (!self.is_weak(table) || key.kinds == 0).then_some(())?;
                let is_new = self.insert(table, &key, (member == M::Set).then(|| call.args.get(1)), span)?;
                if is_new || member == M::Set {
                    self.writes(target, span);
                }
                call.subject.clone()
            }
            M::Delete => {
                let found = self.entry_of(table, &key, span)?;
                if let Some(at) = found {
                    let size = self.exact_length(table, span)?;
                    self.writes(target, span);
                    self.state.cells_mut(table).retain(|(key, _)| *key != Key::Entry(at) && *key != Key::Index(at));
                    self.set_length(table, Value::number(size as f64 - 1.0), true, span);
                }
                Value::boolean(found.is_some())
            }
            M::ForEach => self.visit_entries(call)?,
            _ => return None,
        })
    }

    /// The number of the entry with this key, if there is one.
    fn entry_of(&mut self, table: ObjectId, wanted: &Value, span: Span) -> Option<Option<u32>> {
        self.spend(self.state.cells(table).len() / 8);
        let mut found = None;
        for (key, stored) in self.state.cells(table) {
            if let Key::Entry(at) = key
                && self.exactly_equal(stored, wanted, true)?
            {
                found = Some(*at);
                break;
            }
        }
        found.into_iter().for_each(|at| drop(self.load(table, &Key::Entry(at), span)));
        Some(found)
    }

    /// Tells whether the key is new.
    pub fn insert(&mut self, table: ObjectId, key: &Value, value: Option<Value>, span: Span) -> Option<bool> {
        let number = |this: &Self, key: Key| this.state.get(table, &key).map_or(Some(0.0), |it| it.constant());
        let (next, size, events) = (number(self, Key::Position)?, number(self, Key::Length)?, self.log.events.len());
        let found = self.entry_of(table, key, span)?;
        self.log.events.truncate(events);
        let at = found.unwrap_or(next as u32);
        let key = if key.constant() == Some(0.0) { Value::number(0.0) } else { key.clone() };
        self.put(table, Key::Entry(at), key, true, span);
        value.into_iter().for_each(|value| self.put(table, Key::Index(at), value, true, span));
        if found.is_none() {
            // Nothing can tell how large a weak collection is.
            if !self.is_weak(table) {
                self.peek(table, &Key::Length, span);
            }
            self.state.set(table, Key::Position, Value::number(next + 1.0));
            self.set_length(table, Value::number(size + 1.0), true, span);
        }
        Some(found.is_none())
    }

    fn collection_from(&mut self, call: &Use, class: Owner, shape: Shape) -> Option<Value> {
        let span = call.span;
        let is_empty = call.subject.is_constant() && call.subject.may_be(kinds::NULLISH);
        let items = if is_empty { Vec::new() } else { self.exact_elements(&call.subject, span)? };
        (items.is_empty() || matches!(class, Owner::Map | Owner::Set)).then_some(())?;
        let table = self.create(shape, Lin::default(), span, 0);
        let object = table.refs[0].object;
        self.log.object_mut(object).class = Some(class);
        for item in items {
            let (key, value) = if shape == Shape::Set {
                (item, None)
            } else {
                self.exact_pair(&item, span).map(|(key, value)| (key, Some(value)))?
            };
            if self.insert(object, &key, value.clone(), span).is_none() {
                self.forget_positions(object, span);
                value.into_iter().for_each(|value| self.initialise(object, Key::Items, value, span));
                self.add_key(object, &key, true, span);
            }
        }
        Some(table)
    }

    pub(super) fn exact_pair(&mut self, pair: &Value, span: Span) -> Option<(Value, Value)> {
        self.exact_element(pair, &Value::number(0.0), span)
            .zip(self.exact_element(pair, &Value::number(1.0), span))
            .filter(|_| pair.kinds == 0)
    }

    /// The first entry from this number on: its number, its key and its value, which is not read for the keys alone.
    pub(super) fn entry_from(
        &mut self,
        table: ObjectId,
        from: usize,
        part: Part,
        span: Span,
    ) -> Option<(usize, Value, Value)> {
        let at = self.state.cells(table).iter().find_map(|(key, _)| match key {
            Key::Entry(at) if *at as usize >= from => Some(*at),
            _ => None,
        })?;
        let key = self.load(table, &Key::Entry(at), span)?;
        let value = (part != Part::Keys).then(|| self.load(table, &Key::Index(at), span)).flatten();
        Some((at as usize, key.clone(), value.unwrap_or(key)))
    }

    fn visit_entries(&mut self, call: &Use) -> Option<Value> {
        let (callback, span) = (call.callback(), call.span);
        let mut cursor = self.cursor_over(&call.subject, Part::Entries)?;
        while let Some((key, value)) = self.next_entry(&mut cursor, span) {
            let given = Arguments::of([value, key, call.subject.clone()]);
            self.iteration(|this| this.call(&callback, &call.callback_receiver(), &given, span));
        }
        Some(Value::undefined())
    }
}
