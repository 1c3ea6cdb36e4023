//! Signs that growth may stop by itself, as a list of different values does once it has them all.

use super::interpreter::Interpreter;
use super::library::Use;
use super::log::{ObjectId, Origin, RegionId};
use super::lookups::{FEW_KEYS, key_count};
use super::value::{Value, provenance};
use crate::builtins::{Calls, Gives, Holds};

#[derive(Clone, Default)]
pub struct Saturation {
    /// A loop filters a sequence that it builds.
    pub filters: bool,
    /// What the tests in loops that read a related value were computed from.
    tested: u16,
    /// The most values that an operation has narrowed a number down to.
    narrowed: f64,
}

impl Saturation {
    /// Whether a test may come out one way only until the values of the input repeat.
    pub fn awaits_repeats(&self) -> bool {
        self.tested != 0
    }

    /// The same for values that the call makes: how many there may be.
    pub fn own_values(&self) -> Option<f64> {
        (self.tested & provenance::NARROWED != 0).then_some(self.narrowed)
    }
}

/// [`provenance::RELATED`], if an operation on these values earns it.
pub fn relation<'v>(operands: impl IntoIterator<Item = &'v Value>) -> u16 {
    let varying = operands.into_iter().filter(|value| !value.is_constant());
    let (count, from) = varying.fold((0, 0), |(count, from), value| (count + 1, from | value.provenance));
    if count > 1 && from & (provenance::DATA | provenance::NARROWED) != 0 { provenance::RELATED } else { 0 }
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

    /// `from` is the provenance of what a test or a search reads.
    pub fn notice_test(&mut self, from: u16) {
        if from & provenance::RELATED != 0 && self.region != RegionId::ROOT {
            self.log.saturation.tested |= from;
        }
    }

    pub fn notice_filter(&mut self, call: &Use) {
        let is_filter = call.row.gives == Gives::Like(Holds::Some) && call.row.calls == Calls::Each;
        let is_in_loop = |it: ObjectId| self.log[it].origin == Origin::Fresh && self.log[it].region != RegionId::ROOT;
        self.log.saturation.filters |=
            is_filter && self.region != RegionId::ROOT && call.subject.objects().any(is_in_loop);
    }
}
