//! Functions of a type. Each is pure, takes constant time and never throws.

use super::draw::Generator;
use crate::spec::{Callback, Domain, Value, is_identifier};

impl Generator<'_> {
    pub(super) fn function(&mut self, callback: &Callback) -> Value {
        let (Callback { params, result, .. }, choice) = (callback, self.random.below(4));
        let key = |name: &str| params.first().filter(|_| self.draws_code).and_then(|it| number_from(it, name));
        match (&params[..], key("a").zip(key("b"))) {
            // What a sort does with a comparator that is no order depends on the engine.
            ([first, second], keys) if first == second && result.is_number() => match keys.filter(|_| choice > 0) {
                Some((a, b)) if choice == 1 => Value::Code(format!("(a, b) => {b} - {a}")),
                Some((a, b)) => Value::Code(format!("(a, b) => {a} - {b}")),
                None => Value::Function(Some(Value::Number(0.0).into())),
            },
            ([first, ..], _) if choice == 1 && first == result => Value::Function(None),
            (_, Some((a, _))) if choice == 2 && *result == Domain::String(None) => {
                Value::Code(format!("(a) => `k${{{a}}}`"))
            }
            (_, Some((a, _))) if choice > 0 => {
                let count = 2 + self.random.below(3);
                let results = Value::Array((0..count).map(|_| self.value(result)).collect());
                Value::Code(format!("(a) => {results}[({a} >>> 0) % {count}]"))
            }
            _ => Value::Function(Some(self.value(result).into())),
        }
    }
}

/// An expression that makes a whole number of the value called `name`, whatever that turns out to be.
fn number_from(domain: &Domain, name: &str) -> Option<String> {
    match domain {
        Domain::Int(_) | Domain::Number(_) | Domain::Float => {
            Some(format!("(typeof {name} === \"number\" ? {name} | 0 : 0)"))
        }
        Domain::String(_) | Domain::Array { .. } => number_from(&Domain::Float, &format!("{name}?.length")),
        Domain::Boolean | Domain::Any => Some(format!("({name} ? 1 : 0)")),
        Domain::Object(fields) => {
            let mut named = fields.iter().filter(|field| is_identifier(&field.name));
            named.find_map(|field| number_from(&field.domain, &format!("{name}?.{}", field.name)))
        }
        Domain::Tuple(parts) => number_from(parts.first()?, &format!("{name}?.[0]")),
        _ => None,
    }
}
