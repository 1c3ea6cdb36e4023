//! Systematic changes to one part of an input at a time.

use super::draw::{Generator, MAX_HINTED_LENGTH};
use super::{Args, Family, Shape, sized_param};
use crate::spec::{Domain, Value};

/// How many items of a list are varied.
const MAX_ITEMS: usize = 2;
/// The constants that may be a capacity or a threshold, and that random lists seldom outgrow.
const CAPACITIES: std::ops::RangeInclusive<f64> = 12.0..=4096.0;
const MAX_CAPACITIES: usize = 3;
/// The constants that may be the most that a search or a counter of fixed width can reach.
const LARGE_CAPACITIES: std::ops::RangeInclusive<f64> = 4097.0..=32768.0;

/// How long a list is whose ends are to be far apart, unless the code has a larger constant.
const FAR: usize = 300;

type Options<'a> = &'a dyn Fn(&Value) -> Vec<Value>;

/// Every copy of `args` in which one part is replaced by one of those that `options` gives for it. Of an inner list,
/// only the first `limit` items are.
pub(super) fn each_argument(args: &[Value], limit: usize, options: Options) -> Vec<Args> {
    each_item(args, args.len(), limit, options)
}

fn each_item(items: &[Value], count: usize, limit: usize, options: Options) -> Vec<Vec<Value>> {
    let with = |at: usize, new: Value| [&items[..at], &[new], &items[at + 1..]].concat();
    let varied = |at: usize| each_part(&items[at], limit, options).into_iter().map(move |new| with(at, new));
    (0..items.len().min(count)).flat_map(varied).collect()
}

fn each_part(value: &Value, limit: usize, options: Options) -> Vec<Value> {
    let mut all = options(value);
    match value {
        Value::Array(items) => all.extend(each_item(items, limit, limit, options).into_iter().map(Value::Array)),
        Value::Object(fields) => {
            let (keys, items): (Vec<String>, Vec<Value>) = fields.iter().cloned().unzip();
            let record = |items: Vec<Value>| Value::Object(keys.iter().cloned().zip(items).collect());
            all.extend(each_argument(&items, limit, options).into_iter().map(record));
        }
        _ => {}
    }
    all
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
        let mut all = each_argument(base, MAX_ITEMS, &options);
        self.thin(&mut all, limit);
        all
    }

    /// Drops inputs at random until there are at most `limit`.
    pub(super) fn thin(&mut self, all: &mut Vec<Args>, limit: usize) {
        while all.len() > limit {
            all.swap_remove(self.random.below(all.len()));
        }
    }

    /// `base` with one argument at an end of the numbers, where its domain is open.
    pub fn vast(&self, base: &[Value]) -> Vec<Args> {
        let is_open = |at: &usize| matches!(self.params[*at].domain, Domain::Number(_) | Domain::Float);
        let with = |at: usize| {
            [1e300, -1e300, 1e-300].map(|new| [&base[..at], &[Value::Number(new)], &base[at + 1..]].concat())
        };
        (0..self.params.len().min(base.len())).filter(is_open).flat_map(with).collect()
    }

    /// Rising lists that are twice as long as a large constant of the code.
    pub fn past_large_constant(&mut self) -> Vec<Args> {
        let largest = self.hints.numbers.iter().copied().filter(|it| LARGE_CAPACITIES.contains(it)).reduce(f64::max);
        let is_list = sized_param(self.params).is_some_and(|at| matches!(self.params[at].domain, Domain::Array { .. }));
        let Some(size) = largest.filter(|_| is_list).map(|it| 2 * it as usize + 2) else { return Vec::new() };
        [0.0, 8.0].map(|others| self.sized(size, Family { shape: Shape::Rising, others })).into()
    }

    /// A long list whose only two equal items are at its ends, which a window or a page misses.
    pub fn far_repeat(&mut self) -> Option<Args> {
        let at = sized_param(self.params).filter(|at| matches!(self.params[*at].domain, Domain::Array { .. }))?;
        let capacity = self.hints.numbers.iter().copied().filter(|it| CAPACITIES.contains(it)).fold(0.0, f64::max);
        let mut args = self.sized(FAR.max(capacity as usize + 3), Family { shape: Shape::Rising, others: 0.0 });
        let Value::Array(items) = &mut args[at] else { return None };
        let [first, .., last] = &mut items[..] else { return None };
        *last = first.clone();
        Some(args)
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
