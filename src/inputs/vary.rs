//! Systematic changes to one part of an input at a time.

use super::Args;
use super::draw::{Generator, MAX_HINTED_LENGTH};
use crate::spec::Value;

/// How many items of a list are varied.
const MAX_ITEMS: usize = 2;
/// The constants that may be a capacity or a threshold, and that random lists seldom outgrow.
const CAPACITIES: std::ops::RangeInclusive<f64> = 12.0..=4096.0;
const MAX_CAPACITIES: usize = 3;

/// Every copy of `value` in which one number or string is replaced by one of those that `options` gives for it.
fn each_leaf(value: &Value, limit: usize, options: &dyn Fn(&Value) -> Vec<Value>) -> Vec<Value> {
    match value {
        Value::Array(items) => {
            let with = |at: usize, new: Value| Value::Array([&items[..at], &[new], &items[at + 1..]].concat());
            let varied =
                |at: usize| each_leaf(&items[at], MAX_ITEMS, options).into_iter().map(move |new| with(at, new));
            (0..items.len().min(limit)).flat_map(varied).collect()
        }
        Value::Object(fields) => {
            let with = |at: usize, new: Value| {
                Value::Object([&fields[..at], &[(fields[at].0.clone(), new)], &fields[at + 1..]].concat())
            };
            let varied =
                |at: usize| each_leaf(&fields[at].1, MAX_ITEMS, options).into_iter().map(move |new| with(at, new));
            (0..fields.len()).flat_map(varied).collect()
        }
        leaf => options(leaf),
    }
}

fn into_args(list: Value) -> Option<Args> {
    if let Value::Array(args) = list { Some(args) } else { None }
}

impl Generator<'_> {
    /// `base` with one number at or beside a constant of the code, or one string that long. At most `limit` of them.
    pub fn boundaries(&mut self, base: &[Value], limit: usize) -> Vec<Args> {
        let mut near: Vec<f64> = self.hints.numbers.iter().flat_map(|hint| [hint - 1.0, *hint, hint + 1.0]).collect();
        near.retain(|number| number.abs() <= self.ceiling);
        near.sort_by(f64::total_cmp);
        near.dedup();
        let options = |leaf: &Value| match leaf {
            Value::Number(_) => near.iter().copied().map(Value::Number).collect(),
            Value::String(text) => {
                let lengths = near
                    .iter()
                    .filter(|length| (0.0..=MAX_HINTED_LENGTH).contains(*length))
                    .map(|length| *length as usize);
                // Cut or grown at either end, since what makes a string valid may stand at the other.
                let front = |length: usize| text.chars().cycle().take(length).collect::<String>();
                let back = |length: usize| {
                    text.chars().rev().cycle().take(length).collect::<Vec<_>>().into_iter().rev().collect()
                };
                lengths.flat_map(|length| [front(length), back(length)]).map(Value::String).collect()
            }
            _ => Vec::new(),
        };
        let mut all: Vec<Args> =
            each_leaf(&Value::Array(base.to_vec()), usize::MAX, &options).into_iter().filter_map(into_args).collect();
        while all.len() > limit {
            all.swap_remove(self.random.below(all.len()));
        }
        all
    }

    /// `base` with each item of a list of `count` repeated until it outnumbers a constant of the code.
    pub fn stretched(&self, base: &[Value], count: usize) -> Vec<Args> {
        let is_fit = |items: &[Value]| items.len() == count && items.windows(2).all(|pair| pair[0] != pair[1]);
        let capacities = self.hints.numbers.iter().rev().filter(|it| CAPACITIES.contains(*it) && it.fract() == 0.0);
        let stretch = |capacity: &f64| {
            base.iter().enumerate().find_map(|(at, arg)| match arg {
                Value::Array(items) if is_fit(items) => {
                    let long = items.iter().flat_map(|item| std::iter::repeat_n(item.clone(), *capacity as usize + 2));
                    Some([&base[..at], &[Value::Array(long.collect())], &base[at + 1..]].concat())
                }
                _ => None,
            })
        };
        capacities.take(MAX_CAPACITIES).filter_map(stretch).collect()
    }
}

/// Every copy of `host` with one argument, or one field of one, taken from `donor`.
pub fn grafts(host: &[Value], donor: &[Value]) -> Vec<Args> {
    let with = |at: usize, new: Value| [&host[..at], &[new], &host[at + 1..]].concat();
    let pairs = host.iter().zip(donor).enumerate();
    pairs.flat_map(|(at, (own, other))| graft(own, other).into_iter().map(move |new| with(at, new))).collect()
}

fn graft(host: &Value, donor: &Value) -> Vec<Value> {
    let (Value::Object(own), Value::Object(other)) = (host, donor) else { return vec![donor.clone()] };
    let mut all = Vec::new();
    for (at, (key, value)) in own.iter().enumerate() {
        let given = other.iter().find(|(name, _)| name == key);
        for new in given.map_or(Vec::new(), |(_, given)| graft(value, given)) {
            all.push(Value::Object([&own[..at], &[(key.clone(), new.clone())], &own[at + 1..]].concat()));
            // Fields that are equal, as a password and its confirmation are, may have to stay so.
            let twin =
                |(name, item): &(String, Value)| (name.clone(), if item == value { new.clone() } else { item.clone() });
            all.push(Value::Object(own.iter().map(twin).collect()));
        }
    }
    all
}
