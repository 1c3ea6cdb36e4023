//! Moves an input towards what it is compared with, as coverage-guided fuzzers do with a log of comparisons.

use super::Args;
use super::draw::{Generator, MAX_HINTED_LENGTH};
use super::vary::each_argument;
use crate::spec::Value;

/// How many items of a list are looked at.
const MAX_ITEMS: usize = 8;
/// No larger number is put in, unless the code names one.
const LARGEST: f64 = 4_294_967_296.0;

impl Generator<'_> {
    /// Copies of `base` in which one operand of a pair becomes the other, or nearly. At most `limit` of them.
    pub fn towards(&mut self, base: &[Value], pairs: &[(Value, Value)], limit: usize) -> Vec<Args> {
        let largest =
            self.hints.numbers.iter().fold(LARGEST, |most, hint| most.max(hint.abs() + 1.0)).min(self.ceiling);
        let both_ways = || pairs.iter().flat_map(|(a, b)| [(a, b), (b, a)]);
        let fits = |value: &Value| !matches!(value, Value::Number(number) if number.abs() > largest);
        let mut all = Vec::new();
        // An operand that is part of the input as it stands comes first.
        for is_direct in [true, false] {
            let options = |part: &Value| {
                let of_pair = |(from, to)| {
                    if is_direct { replaced(part, from, to) } else { shifted(part, from, to, &self.hints.numbers) }
                };
                both_ways().flat_map(of_pair).filter(|new| new != part && fits(new)).collect()
            };
            let mut found = each_argument(base, MAX_ITEMS, &options);
            let mut seen = rustc_hash::FxHashSet::default();
            found.retain(|args| seen.insert(super::text_of(args)));
            self.thin(&mut found, limit - all.len());
            all.extend(found);
        }
        all
    }
}

fn around(number: f64) -> [f64; 3] {
    [number + 0.0, number + 1.0, number - 1.0]
}

fn resized<T: Clone>(items: &[T], length: f64) -> Option<Vec<T>> {
    let is_fit = (0.0..=MAX_HINTED_LENGTH).contains(&length) && !items.is_empty();
    is_fit.then(|| items.iter().cycle().take(length as usize).cloned().collect())
}

/// `part` with `to` wherever it shows `from`: as itself, its length, a number in its text, or a character's code.
fn replaced(part: &Value, from: &Value, to: &Value) -> Vec<Value> {
    match (part, from, to) {
        (Value::Number(own), Value::Number(from), Value::Number(to)) if own == from => {
            around(*to).map(Value::Number).into()
        }
        (Value::Array(items), Value::Number(from), Value::Number(to)) if items.len() as f64 == *from => {
            around(*to).into_iter().filter_map(|length| resized(items, length)).map(Value::Array).collect()
        }
        (Value::String(text), Value::Number(from), Value::Number(to)) => {
            around(*to).into_iter().flat_map(|to| with_number(text, *from, to)).map(Value::String).collect()
        }
        (Value::String(text), Value::String(from), Value::String(to)) => {
            let (folded, from) = (text.to_ascii_lowercase(), from.to_ascii_lowercase());
            let places = [folded.find(&from), folded.rfind(&from)].into_iter().flatten();
            places.map(|at| Value::String([&text[..at], to, &text[at + from.len()..]].concat())).collect()
        }
        _ => Vec::new(),
    }
}

fn with_number(text: &str, from: f64, to: f64) -> Vec<String> {
    let (mut all, mut at) = (Vec::new(), 0);
    for run in text.as_bytes().chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit()) {
        let (start, width) = (at, run.len());
        at += width;
        if run[0].is_ascii_digit() && text[start..at].parse() == Ok(from) && to >= 0.0 {
            // A field of fixed width needs its zeros, and another may refuse them.
            all.extend([width, 0].map(|width| format!("{}{to:0width$}{}", &text[..start], &text[at..])));
        }
    }
    let characters: Vec<char> = text.chars().collect();
    if characters.len() as f64 == from {
        all.extend(resized(&characters, to).map(String::from_iter));
    }
    let character = |code: f64| char::from_u32(code as u32).filter(|_| (32.0..127.0).contains(&code));
    if let Some((old, new)) = character(from).zip(character(to)).filter(|(old, _)| text.contains(*old)) {
        all.push(text.replacen(old, &new.to_string(), 1));
    }
    all
}

/// A number that may have been added to others, or multiplied by one of the `factors`, before it was compared.
fn shifted(part: &Value, from: &Value, to: &Value, factors: &[f64]) -> Vec<Value> {
    let (Value::Number(from), Value::Number(to)) = (from, to) else { return Vec::new() };
    let own = match part {
        Value::Number(own) => own,
        Value::String(text) => {
            let numbers = text.split(|it: char| !it.is_ascii_digit()).filter_map(|digits| digits.parse::<f64>().ok());
            return numbers
                .take(4)
                .filter_map(|own| with_number(text, own, own + to - from).into_iter().next())
                .map(Value::String)
                .collect();
        }
        _ => return Vec::new(),
    };
    let steps = factors
        .iter()
        .filter(|factor| **factor > 1.0)
        .map(|factor| (to - from) / factor)
        .filter(|it| it.fract() == 0.0);
    steps.take(2).chain([to - from]).map(|step| Value::Number(own + step + 0.0)).collect()
}
