//! Single elements. A container's cell stands for all of them, so what a path learns of one is kept apart.

use std::rc::Rc;

use super::forms::Form;
use super::interpreter::Interpreter;
use super::log::{Origin, Source};
use super::state::{PathCondition, State};
use super::value::{Slot, Table, Value, kinds, provenance, traits};
use crate::base::interval::Interval;
use crate::solver::linear::{Fact, Lin};

const MOST_RECENT: usize = 8;

impl State {
    /// Notes what a path knows of the element that `value` was read from.
    pub fn remember(&mut self, value: &Value) {
        if value.slot.is_some() {
            self.recent.retain(|known| known.slot != value.slot);
            self.recent.truncate(MOST_RECENT);
            self.recent.insert(0, Rc::new(value.clone()));
        }
    }

    /// The same, if nothing has been stored there since it was read.
    pub fn refine(&mut self, value: &Value) {
        if self.recent.iter().any(|known| known.slot == value.slot && known.measure == value.measure) {
            self.remember(value);
        }
        let path = value.lookup.as_ref().filter(|it| !it.presence && !it.is_type).and_then(|it| it.path.clone());
        let is_current = |path: &Form| {
            let is_it = |known: &Value| known.lookup == value.lookup && known.measure == value.measure;
            self.entries.iter().any(|(own, known)| own == path && is_it(known))
        };
        if let Some(path) = path.filter(is_current) {
            self.note_entry(path, value);
        }
    }
}

impl Interpreter<'_> {
    pub fn slot(&self, table: &Value, key: &Value) -> Option<Rc<Slot>> {
        let index = self
            .numeric(key)
            .filter(|_| self.phase == Origin::Fresh && self.replay.is_none() && !key.is(kinds::BOOL))?;
        let Some(object) = table.only_object() else {
            let is_given = table.is(kinds::STRING) && table.texts.is_empty();
            let length = table
                .measure
                .as_ref()?
                .symbols()
                .next()
                .filter(|length| is_given && matches!(self.log[*length].source, Source::Size(_)))?;
            return Some(Rc::new(Slot { table: Table::Text(length), index, row: None }));
        };
        if self.log[object].has_windows || self.log[object].escaped || !self.state.pending.is_empty() {
            return None;
        }
        let row = if self.log[object].many { Some(table.slot.clone()?) } else { None };
        Some(Rc::new(Slot { table: Table::Object(object), index, row }))
    }

    /// `any` is what the table may hold anywhere.
    pub fn recalled(&mut self, table: &Value, key: &Value, any: Value) -> Value {
        let mut value = Value { slot: self.slot(table, key), ..any };
        let known = self.state.recent.iter().find(|known| known.slot == value.slot);
        match known.filter(|known| known.refs.is_empty() && value.refs.is_empty() && known.measure.is_some()) {
            Some(known) if value.is(kinds::NUMBER | kinds::BOOL) => {
                (value.kinds, value.range, value.measure) = (known.kinds, known.range, known.measure.clone());
                (value.pools, value.traits, value.is_nan) = (known.pools.clone(), known.traits, known.is_nan);
                // An index that is known only roughly may be another, or none.
                if key.has(traits::INEXACT | traits::NAN) || key.may_be(kinds::NULLISH) {
                    value = value.flagged(provenance::PRESUMED).with_traits(traits::INEXACT);
                }
            }
            _ => value = self.measured(value),
        }
        self.state.remember(&value);
        value
    }

    /// What holds if `sequence[index]` exists.
    pub fn inside(&self, sequence: &Value, index: &Lin, length: &Lin) -> Option<Rc<[Fact]>> {
        let is_sequence = |object| (self.is_list(object) || self.is_untyped(object)) && !self.log[object].sparse;
        sequence.objects().all(is_sequence).then(|| [index.at_least(0), index.below(length)].into())
    }

    /// Whether a test on the way here has said, in so many words, what `inside` asks of the index.
    pub fn is_inside(&self, sequence: &Value, index: &Value, inside: &[Fact]) -> bool {
        let is_index = index.kinds == kinds::NUMBER && index.refs.is_empty() && !index.has(traits::NAN);
        let is_sequence = match sequence.kinds & !kinds::NULLISH {
            0 => sequence.objects().all(|object| self.is_list(object)),
            kind => kind == kinds::STRING && sequence.refs.is_empty(),
        };
        let is_known =
            |fact: &Fact| matches!(fact, Fact::Positive(room) if !self.is_presumed(room) && self.is_tested(room));
        is_index
            && is_sequence
            && !sequence.is_open()
            && Interval::LENGTHS.contains(index.range)
            && self.is_measured_exactly(index)
            && inside.iter().any(is_known)
    }

    /// Whether one of the latest tests shows on its own that a whole number is positive.
    pub fn is_tested(&self, room: &Lin) -> bool {
        let exceeds = |slack: &Lin, least: i128| (room - slack).as_constant().is_some_and(|gap| gap >= least);
        let shows = |known: &PathCondition| match known {
            PathCondition::Linear(Fact::Positive(slack)) => exceeds(slack, 0),
            PathCondition::Linear(Fact::NonNegative(slack)) => exceeds(slack, 1),
            _ => false,
        };
        room.as_constant().is_some_and(|room| room > 0) || self.state.facts.iter().take(64).any(shows)
    }

    /// Two elements of one sequence that differ have different indexes, unless they may be NaN.
    pub fn are_apart(&self, left: &Value, right: &Value) -> Option<Fact> {
        let (first, second) = left.slot.as_ref().zip(right.slot.as_ref())?;
        let is_current = |value: &Value| {
            self.state.recent.iter().any(|known| known.slot == value.slot && known.measure == value.measure)
        };
        let is_unchanged = match first.table {
            Table::Object(table) => !self.overwritten.contains(&table) && !self.log[table].resized,
            Table::Text(_) => true,
        };
        let is_same = first.table == second.table && first.row == second.row;
        (is_same
            && left.range.whole
            && !left.has(traits::NAN)
            && (is_unchanged || (is_current(left) && is_current(right))))
        .then(|| first.index.equals(&second.index).negated())
    }

    /// `value` is neither undefined nor NaN on this path, so the elements behind it exist.
    pub fn is_present(&mut self, value: &Value) {
        if self.region != super::log::RegionId::ROOT {
            for fact in value.if_present.iter().flat_map(|facts| facts.iter()) {
                self.state.facts.push(PathCondition::Exists(self.region, fact.clone()));
            }
        }
    }
}
