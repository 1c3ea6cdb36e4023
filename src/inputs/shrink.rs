//! Simpler forms of a failing input. The oracle refuses those that leave the domain.

use super::Args;
use crate::spec::Value;

/// Orders inputs from simple to complex.
pub fn weight(args: &[Value]) -> f64 {
    let of = |value: &Value| match value {
        Value::Number(number) if !number.is_finite() => 3.0,
        Value::Number(number) => {
            let digits = if number.fract() == 0.0 { 0.0 } else { value.to_string().len() as f64 };
            1.0 + number.abs().ln_1p() / 4.0 + digits + if *number < 0.0 { 0.1 } else { 0.0 }
        }
        Value::BigInt(number) => 1.0 + (*number as f64).abs().ln_1p() / 4.0,
        Value::String(text) => 1.0 + text.chars().map(|it| if "aA0".contains(it) { 1.0 } else { 1.1 }).sum::<f64>(),
        Value::Array(items) => 1.0 + weight(items),
        Value::Object(fields) => 1.0 + fields.iter().map(|(_, item)| weight(std::slice::from_ref(item))).sum::<f64>(),
        Value::Bool(true) => 1.1,
        Value::Built(_, inner) | Value::Function(Some(inner)) => 0.5 + weight(std::slice::from_ref(inner)),
        _ => 1.0,
    };
    args.iter().map(of).sum()
}

/// Inputs that are one step simpler, the boldest steps first.
pub fn simpler(args: &[Value]) -> Vec<Args> {
    let mut all = each_simpler(args);
    // Equal numbers often have to stay equal, so they also fall together.
    let mut numbers = Vec::new();
    map_numbers(&Value::Array(args.to_vec()), &mut |number| {
        numbers.push(number);
        number
    });
    numbers.sort_by(f64::total_cmp);
    let repeated: Vec<f64> =
        numbers.chunk_by(|a, b| a == b).filter(|run| run.len() > 1).map(|run| run[0]).take(8).collect();
    for (old, new) in repeated.into_iter().flat_map(|old| smaller(old).into_iter().map(move |new| (old, new))) {
        all.push(
            args.iter().map(|arg| map_numbers(arg, &mut |number| if number == old { new } else { number })).collect(),
        );
    }
    let before = weight(args);
    let mut weighed: Vec<(f64, Args)> =
        all.into_iter().map(|it| (weight(&it), it)).filter(|it| it.0 < before).collect();
    weighed.sort_by(|a, b| a.0.total_cmp(&b.0));
    weighed.into_iter().map(|(_, args)| args).collect()
}

fn map_numbers(value: &Value, change: &mut impl FnMut(f64) -> f64) -> Value {
    match value {
        Value::Number(number) => Value::Number(change(*number)),
        Value::Array(items) => Value::Array(items.iter().map(|item| map_numbers(item, change)).collect()),
        Value::Object(fields) => {
            Value::Object(fields.iter().map(|(key, item)| (key.clone(), map_numbers(item, change))).collect())
        }
        other => other.clone(),
    }
}

/// How many items of a long list are simplified in one round.
const MAX_ITEMS: usize = 24;

fn each_simpler(items: &[Value]) -> Vec<Vec<Value>> {
    let with = |at: usize, new: Value| [&items[..at], &[new], &items[at + 1..]].concat();
    items
        .iter()
        .enumerate()
        .take(MAX_ITEMS)
        .flat_map(|(at, item)| steps(item).into_iter().map(move |new| with(at, new)))
        .collect()
}

/// The list without a stretch of it: halves, quarters, and so on down to single items.
fn shorter<T: Clone>(items: &[T]) -> Vec<Vec<T>> {
    let widths = std::iter::successors(Some(items.len()), |width| Some(width / 2)).take_while(|width| *width > 0);
    let cuts = widths.flat_map(|width| {
        (0..items.len()).step_by(width).take(MAX_ITEMS).map(move |at| (at, (at + width).min(items.len())))
    });
    cuts.map(|(from, to)| [&items[..from], &items[to..]].concat()).collect()
}

fn smaller(number: f64) -> Vec<f64> {
    let rounded = [number.trunc(), (number * 10.0).round() / 10.0];
    let nearer = [0.0, 1.0, number.abs(), (number / 2.0).trunc(), (number * 0.9).trunc(), number - number.signum()];
    rounded.into_iter().chain(nearer).filter(|new| new.is_finite() && *new != number).map(|new| new + 0.0).collect()
}

fn steps(value: &Value) -> Vec<Value> {
    match value {
        Value::Bool(true) => vec![Value::Bool(false)],
        Value::Built(maker, contents) => steps(contents).into_iter().map(|it| maker.make(it)).collect(),
        Value::Number(number) => smaller(*number).into_iter().map(Value::Number).collect(),
        Value::BigInt(number) => [0, number / 2, number - number.signum()].map(Value::BigInt).into(),
        Value::String(text) => {
            let characters: Vec<char> = text.chars().collect();
            let plain = |it: char| {
                if it.is_ascii_digit() {
                    '0'
                } else if it.is_ascii_uppercase() {
                    'A'
                } else {
                    'a'
                }
            };
            let plainer = (0..characters.len().min(MAX_ITEMS))
                .map(|at| [&characters[..at], &[plain(characters[at])], &characters[at + 1..]].concat());
            shorter(&characters).into_iter().chain(plainer).map(|it| Value::String(it.into_iter().collect())).collect()
        }
        Value::Array(items) => shorter(items).into_iter().chain(each_simpler(items)).map(Value::Array).collect(),
        Value::Object(fields) => {
            let (keys, items): (Vec<String>, Vec<Value>) = fields.iter().cloned().unzip();
            let simplified = each_simpler(&items).into_iter().map(|items| keys.iter().cloned().zip(items).collect());
            shorter(fields).into_iter().chain(simplified).map(Value::Object).collect()
        }
        _ => Vec::new(),
    }
}
