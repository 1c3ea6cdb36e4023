//! Single elements. A container's cell stands for all of them, so what a path learns of one is kept apart.

use std::rc::Rc;

use super::log::{ObjectKind, Origin, Source};
use super::machine::Machine;
use super::state::{Known, State};
use super::value::{Slot, Table, Value, kinds};
use crate::analysis::linear::{Fact, Lin};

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
    }
}

impl Machine<'_> {
    pub fn slot(&self, table: &Value, key: &Value) -> Option<Rc<Slot>> {
        let index = self.numeric(key).filter(|_| self.phase == Origin::Fresh && !key.is(kinds::BOOL))?;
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
                value.pools = known.pools.clone();
            }
            _ if value.constant().is_none() => value = self.measured(value),
            _ => {}
        }
        self.state.remember(&value);
        value
    }

    /// What holds if `sequence[index]` exists.
    pub fn inside(&self, sequence: &Value, index: &Lin, length: &Lin) -> Option<Rc<[Fact]>> {
        let is_sequence = |object| self.is_list(object) || matches!(self.log[object].kind, ObjectKind::Untyped(_));
        sequence.objects().all(is_sequence).then(|| [index.at_least(0), index.below(length)].into())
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
        (is_same && left.range.whole && (is_unchanged || (is_current(left) && is_current(right))))
            .then(|| first.index.equals(&second.index).negated())
    }

    /// The program goes on as if the elements behind `value` exist.
    pub fn relies_on(&mut self, value: &Value) {
        if self.region != super::log::RegionId::ROOT {
            for fact in value.if_present.iter().flat_map(|facts| facts.iter()) {
                self.state.facts.push(Known::Presumed(self.region, fact.clone()));
            }
        }
    }

    /// An element that is merely copied may be meant to be missing, but a sum that takes it in is not meant to be NaN.
    pub fn relies_on_result(&mut self, value: &Value) {
        if !value.may_be(kinds::UNDEFINED) {
            self.relies_on(value);
        }
    }
}
