//! Inputs: small ones in turn, random ones, mutations, simpler ones, and large ones of a given size.
//!
//! They are built to lie in the domain. The oracle has the last word, and refuses the few that do not.

mod draw;
mod functions;
mod hints;
mod mutate;
mod near_misses;
mod operands;
mod pumps;
pub mod random;
mod readable;
mod regex_strings;
mod shrink;
mod sized;
mod small;
mod trees;
mod vary;

use std::cmp::Ordering;

pub use draw::Generator;
pub use hints::Hints;
pub use random::Random;
pub use readable::make_readable;
pub use shrink::{simpler, weight};
pub use sized::{Family, Shape, count_of_values, sized_param};
pub use vary::grafts;

use crate::spec::Value;

/// The arguments of one call.
pub type Args = Vec<Value>;

/// The source text of the list.
pub fn text_of(args: &[Value]) -> String {
    format!("[{}]", args.iter().map(Value::to_string).collect::<Vec<_>>().join(", "))
}

/// The order of a `sorted` domain.
fn order(a: &Value, b: &Value) -> Ordering {
    match (a, b) {
        (Value::Number(a), Value::Number(b)) => a.total_cmp(b),
        (Value::BigInt(a), Value::BigInt(b)) => a.cmp(b),
        (Value::Bool(a), Value::Bool(b)) => a.cmp(b),
        (Value::String(a), Value::String(b)) => a.encode_utf16().cmp(b.encode_utf16()),
        (Value::Array(a), Value::Array(b)) => {
            a.iter().zip(b).map(|(a, b)| order(a, b)).find(|order| order.is_ne()).unwrap_or(a.len().cmp(&b.len()))
        }
        _ => rank(a).cmp(&rank(b)),
    }
}

fn rank(value: &Value) -> u8 {
    match value {
        Value::Bool(_) => 0,
        Value::Number(_) => 1,
        Value::BigInt(_) => 2,
        Value::String(_) => 3,
        Value::Array(_) => 4,
        _ => 5,
    }
}

/// Gives a list the order and the distinctness that its domain asks for.
pub fn arrange(mut items: Vec<Value>, sorted: bool, unique: bool) -> Value {
    if unique {
        let mut seen = rustc_hash::FxHashSet::default();
        items.retain(|item| seen.insert(item.to_string()));
    }
    if sorted {
        items.sort_by(order);
    }
    Value::Array(items)
}
