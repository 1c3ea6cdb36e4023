//! What a test asks of a table's entry, and how a value answers it.

use std::cmp::Ordering;
use std::rc::Rc;

use super::log::Probe;
use super::value::{Value, kinds, traits};
use crate::base::interval::Interval;

/// What a test asks of an entry.
#[derive(Clone, Debug)]
pub enum Question {
    IsTruthy,
    IsOfKinds(u8),
    Equals(Rc<Value>),
    /// Whether it stands in one of these orders to a number.
    Compares(f64, [Ordering; 2]),
}

impl Question {
    /// The one answer that a value can give.
    pub fn answer(&self, value: &Value) -> Option<bool> {
        if value.may_be(kinds::FOREIGN) || value.is_untyped() {
            return None;
        }
        let is_only = |kinds: u8| value.refs.is_empty() && !value.may_be(!kinds);
        match self {
            Self::IsTruthy if let Some(exact) = value.exact() => Some(exact.is_truthy()),
            Self::IsTruthy if is_only(kinds::NULLISH) => Some(false),
            Self::IsTruthy => {
                let may_be_zero = value.kinds != 0 && (value.range.has(0.0) || value.has(traits::NAN));
                (!value.may_be(kinds::NULLISH) && !may_be_zero).then_some(true)
            }
            Self::IsOfKinds(kinds) => (is_only(*kinds) || !value.may_be(*kinds)).then(|| value.may_be(*kinds)),
            Self::Equals(other) if value.is_same_constant(other) => Some(!value.is_nan),
            Self::Equals(other) if is_only(kinds::NULLISH) => {
                (!other.may_be(kinds::NULLISH | kinds::FOREIGN)).then_some(false)
            }
            // Only values of one kind are told apart, as `==` converts the others.
            Self::Equals(other) => {
                let is_alike = is_only(other.kinds | kinds::NULLISH) && other.is_constant();
                let may_be_it = match (&other.text, &value.options) {
                    (Some(text), Some(options)) => options.contains(text),
                    _ => value.range.meets(Interval::point(other.range.low)),
                };
                (is_alike && !may_be_it).then_some(false)
            }
            Self::Compares(limit, orders) if is_only(kinds::NUMBER | kinds::UNDEFINED) => {
                let (low, high) = (value.range.low, value.range.high);
                let possible = [
                    (Ordering::Less, low < *limit),
                    (Ordering::Equal, value.range.has(*limit)),
                    (Ordering::Greater, high > *limit),
                ];
                let may_give = |answer| possible.iter().any(|(order, may)| *may && orders.contains(order) == answer);
                let may_fail = may_give(false) || value.may_be(kinds::UNDEFINED) || value.has(traits::NAN);
                (!may_give(true) || !may_fail).then_some(!may_fail)
            }
            Self::Compares(..) => None,
        }
    }
}

impl Probe {
    /// Whether only an entry that exists gives this outcome.
    pub fn finds_entry(&self, outcome: bool) -> bool {
        let absent = match self.lookup.presence {
            true => vec![Value::boolean(false), Value::undefined()],
            false => vec![
                Value::undefined(),
                Value::of(if self.lookup.may_be_other { kinds::NULL } else { kinds::UNDEFINED }),
            ],
        };
        absent.iter().all(|value| self.question.answer(value) == Some(!outcome))
    }
}
