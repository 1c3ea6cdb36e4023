//! Signs that growth may stop by itself, as a list of different values does once it has them all.

use super::interpreter::Interpreter;
use super::library::Use;
use super::log::{ObjectId, Origin, RegionId, Source};
use super::lookups::{FEW_KEYS, MANY_KEYS, key_count};
use super::state::Key;
use super::value::{Value, kinds, provenance};
use crate::builtins::{Calls, Gives, Holds};
use crate::solver::linear::Symbol;

const SCARCE: u16 = provenance::FEW | provenance::NARROWED;

#[derive(Clone, Default)]
pub struct Saturation {
    /// A loop filters a sequence that it builds.
    pub filters: bool,
    /// The largest constant that a loop holds a datum, a tally or a length against.
    pub limit: f64,
    /// What the related values that loops test, and the keys that tables gain, were computed from.
    tested: u16,
    /// The most values that an operation has narrowed a number down to.
    narrowed: f64,
}

impl Saturation {
    /// Whether a test may come out one way only until the values of the input repeat.
    pub fn awaits_repeats(&self) -> bool {
        self.tested & SCARCE != 0
    }

    /// Whether a test reads values that the call has narrowed down to a few.
    pub fn is_narrowed(&self) -> bool {
        self.tested & provenance::NARROWED != 0
    }

    /// How many values there may be that the call makes, or lets through a test.
    pub fn own_values(&self) -> Option<f64> {
        let narrowed = self.is_narrowed().then_some(self.narrowed);
        narrowed.into_iter().chain((self.tested != 0).then_some(self.limit)).reduce(f64::max)
    }
}

/// Fractions between near limits count as few, since any spacing of them leaves few.
pub fn marked_if_few(value: Value) -> Value {
    let is_narrow = || value.is(kinds::NUMBER) && value.range.high - value.range.low < FEW_KEYS;
    let is_few = value.provenance & (provenance::DATA | provenance::FEW) == provenance::DATA
        && !value.is_constant()
        && (is_narrow() || key_count(&value) <= FEW_KEYS);
    value.with_provenance(if is_few { provenance::FEW } else { 0 })
}

/// [`provenance::RELATED`], if an operation on these values earns it.
pub fn relation<'v>(operands: impl IntoIterator<Item = &'v Value>) -> u16 {
    let varying = operands.into_iter().filter(|value| !value.is_constant());
    let (count, from) = varying.fold((0, 0), |(count, from), value| (count + 1, from | value.provenance));
    if count > 1 && from & (provenance::DATA | SCARCE) != 0 { provenance::RELATED } else { 0 }
}

impl Interpreter<'_> {
    /// [`provenance::NARROWED`], if the result of an operation on numbers earns it.
    pub fn narrowing<'v>(&mut self, result: &Value, operands: impl IntoIterator<Item = &'v Value>) -> u16 {
        let count = key_count(result);
        if count > FEW_KEYS || result.is_constant() || operands.into_iter().all(|it| key_count(it) <= count) {
            return 0;
        }
        self.log.saturation.narrowed = self.log.saturation.narrowed.max(count);
        provenance::NARROWED
    }

    /// For what is made of a datum by rounding or cutting it, and has fewer values than its range shows.
    pub fn coarsened(&mut self, result: Value, source: &Value) -> Value {
        if source.provenance & provenance::DATA == 0 {
            return result;
        }
        self.log.saturation.narrowed = FEW_KEYS;
        result.with_provenance(provenance::NARROWED)
    }

    /// A piece of a text may be as short as a character. No input repeats the digits of a number, so those are coarse.
    pub fn as_piece(&mut self, piece: Value, text: &Value) -> Value {
        let is_datum = text.provenance & provenance::DATA != 0;
        match text.range.is_finite() && text.provenance & SCARCE == 0 {
            true => self.coarsened(piece, text),
            false => piece.with_provenance(if is_datum { provenance::FEW } else { 0 }),
        }
    }

    /// `from` is the provenance of what a test or a search reads.
    pub fn notice_test(&mut self, from: u16) {
        if from & provenance::RELATED != 0 && self.region != RegionId::ROOT {
            self.log.saturation.tested |= from;
        }
    }

    /// A key that is made of few values may have far fewer than its range allows, and so may tables within tables.
    pub fn notice_new_key(&mut self, table: ObjectId, key: &Value) {
        if key.provenance & SCARCE != 0 && (key_count(key) > FEW_KEYS || self.is_made_in_loop(table)) {
            self.log.saturation.tested |= key.provenance;
        }
    }

    /// The provenance of a table's size, which tells whether a key was new.
    pub fn relation_of_keys(&self, table: &Value) -> u16 {
        let keys = table.objects().filter_map(|object| self.state.get(object, &Key::Keys));
        let from = keys.fold(0, |all, keys| all | keys.provenance) & SCARCE;
        if from == 0 { 0 } else { from | provenance::RELATED }
    }

    /// A test holds `amount` against `limit`.
    pub fn notice_limit(&mut self, amount: &Value, limit: &Value) {
        let is_counter = |symbol: Symbol| match self.log[symbol].source {
            Source::LoopVariable(id) => !self.log[id].heads.iter().any(|head| head.symbol == symbol && head.is_length),
            Source::Size(_) => true,
            _ => false,
        };
        let Some(limit) = limit.constant().map(f64::abs).filter(|it| *it <= FEW_KEYS) else { return };
        let is_count = amount.provenance & (provenance::DATA | provenance::TABLE) == 0
            && amount.measure.as_ref().is_some_and(|measure| measure.symbols().all(is_counter));
        if self.region != RegionId::ROOT && !is_count && key_count(amount) > MANY_KEYS {
            self.log.saturation.limit = self.log.saturation.limit.max(limit);
        }
    }

    pub fn notice_filter(&mut self, call: &Use) {
        let is_filter = call.row.gives == Gives::Like(Holds::Some) && call.row.calls == Calls::Each;
        self.log.saturation.filters |=
            is_filter && self.region != RegionId::ROOT && call.subject.objects().any(|it| self.is_made_in_loop(it));
    }

    pub fn is_made_in_loop(&self, object: ObjectId) -> bool {
        self.log[object].origin == Origin::Fresh && self.log[object].region != RegionId::ROOT
    }
}
