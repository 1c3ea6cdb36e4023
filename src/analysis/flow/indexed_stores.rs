//! What a store under a number does to an array, apart from setting the element.

use super::interpreter::Interpreter;
use super::log::*;
use super::lookups::key_count;
use super::state::Key;
use super::value::{Value, kinds, provenance, traits};
use crate::base::interval::Interval;
use crate::frontend::ir::Span;
use crate::solver::linear::{Fact, Lin};

impl Interpreter<'_> {
    /// Notes a store under a key that may be no index.
    pub fn note_non_index(&mut self, object: ObjectId, key: &Value) {
        let is_whole = key.kinds == kinds::NUMBER && key.range.whole && !key.has(traits::NAN);
        let may_be_large = key.provenance & provenance::DATA != 0 && key.range.high >= u32::MAX.into();
        if !is_whole || may_be_large || key.range.low < 0.0 {
            self.learn(object, |info| &mut info.has_non_indexes);
        }
    }

    /// A store past the end of an array makes it longer, and one under any other number gives it a property.
    pub fn make_room(&mut self, list: &Value, key: &Value, certain: bool, span: Span) {
        let (object, events) = (list.refs[0].object, self.log.events.len());
        // Of one among many, only the value itself may know the length.
        let is_one_of_many = self.log[object].many && !self.is_untyped(object);
        let length = if is_one_of_many { self.size(list, span) } else { self.own_length(object, span) };
        self.log.events.truncate(events);
        let is_picked = |index: &Lin| self.is_loose(index) || super::branches::is_element(key) || !key.pools.is_empty();
        let index = self.numeric(key).filter(|index| {
            !is_picked(index) || key.range.is_finite() || key.range.low >= 0.0 && key.provenance & provenance::DATA == 0
        });
        let Some(index) = index.filter(|_| !key.may_be(kinds::BOOL) || key.is_untyped()) else {
            return self.scatter(object, key, certain, span);
        };
        let is_whole = key.range.whole || key.is_untyped() || key.is_open();
        if !is_whole || key.range.low < 0.0 {
            let keys = if is_whole { -key.range.low } else { key_count(key) };
            self.record(span, EventKind::MayMissIndexes { object, keys, index: is_whole.then(|| index.clone()) });
        }
        if self.is_made_in_loop(object) {
            self.notice_new_key(object, key);
        }
        let room = &length - &index;
        let is_inside =
            self.is_tested(&room) || length.as_constant().is_some_and(|length| key.range.high < length as f64);
        let may_be_inside = length.as_constant().is_none_or(|length| length > 1) && !self.is_loose(&index);
        if is_inside || (may_be_inside && self.claim(&room - 1, Claim::Always, span)) {
            return;
        }
        let end = self.count_from(key, span) + 1;
        self.record(span, EventKind::Grows { object, length: end.clone(), growth: Growth::AtIndex });
        let mut grown = self.extreme(&length, &end, true, Interval::LENGTHS);
        let is_past_indexes = [key.range.low, key.range.high].iter().any(|it| it.is_finite() && *it >= u32::MAX.into());
        if is_past_indexes || !key.range.whole || key.may_be(kinds::NULLISH) || key.has(traits::NAN | traits::WIDE) {
            let most = grown;
            grown = self.derived(Interval::LENGTHS, &[&length, &most], |it| {
                vec![Fact::any([it.equals(&length), it.equals(&most)])]
            });
        }
        if room.as_constant() != Some(0) {
            self.put(object, Key::Items, Value::undefined(), true, span);
        }
        // What an earlier call did to the length shows in the new one.
        let carried =
            self.state.get(object, &Key::Length).and_then(|old| old.carried).filter(|_| self.replay.is_none());
        self.set_length(object, Value { carried, ..Value::length(grown) }, certain, span);
    }

    /// A store at an index that the data picks. The array becomes a table, whose length says nothing of its size.
    fn scatter(&mut self, object: ObjectId, key: &Value, certain: bool, span: Span) {
        self.learn(object, |info| &mut info.sparse);
        self.put(object, Key::Items, Value::undefined(), true, span);
        self.add_key(object, key, certain, span);
    }
}
