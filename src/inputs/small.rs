//! The smallest values of a domain, in turn.

use super::draw::Generator;
use super::regex_strings::Style;
use super::{Args, arrange};
use crate::spec::{Domain, Limits, Value};

impl Generator<'_> {
    /// At most `limit` inputs, the smallest first.
    pub fn small_inputs(&mut self, limit: usize) -> Vec<Args> {
        self.change_mood();
        let columns: Vec<_> = self.params.iter().map(|param| self.small(&param.domain, limit)).collect();
        product(&columns, limit)
    }

    fn small(&mut self, domain: &Domain, limit: usize) -> Vec<Value> {
        let mut values: Vec<Value> = match domain {
            Domain::Int(limits) => numbers(*limits, 1.0, limit),
            Domain::Number(limits) => numbers(
                *limits,
                if limits.high.zip(limits.low).is_some_and(|(high, low)| high - low < 3.0) { 0.25 } else { 1.0 },
                limit,
            ),
            Domain::Float => {
                [0.0, 1.0, -1.0, f64::NAN, f64::INFINITY, f64::NEG_INFINITY, -0.0, 0.5, 2.0].map(Value::Number).into()
            }
            Domain::BigInt => [0, 1, -1, 2, 3].map(Value::BigInt).into(),
            Domain::Boolean => vec![Value::Bool(false), Value::Bool(true)],
            Domain::Built(maker, contents) => {
                self.small(contents, limit).into_iter().map(|it| maker.make(it)).collect()
            }
            Domain::Function(callback) => (0..limit.min(4)).map(|_| self.function(callback)).collect(),
            Domain::Recursive(id, body) => {
                let mut trees = body.leaves(*id).map_or(Vec::new(), |leaves| self.small(&leaves, limit.min(3)));
                trees.extend((0..limit.min(12)).map(|turn| self.tree(*id, body, 2 + turn / 3, turn % 3 == 0)));
                trees
            }
            Domain::Again(_) => Vec::new(),
            Domain::Any | Domain::Unread | Domain::Opaque => {
                vec![Value::Number(0.0), Value::String(String::new()), Value::Null, Value::Undefined, Value::Bool(true)]
            }
            Domain::String(None) => {
                let mut letters = vec!["a".to_owned(), "b".to_owned()];
                letters.extend(self.hints.strings.iter().filter(|hint| hint.len() == 1).take(3).cloned());
                letters.extend(["A", "0", " "].map(str::to_owned));
                let words = (0..4).flat_map(|length| product(&vec![letters.clone(); length], limit / 3 + 1));
                words.map(|word| Value::String(word.concat())).collect()
            }
            Domain::String(Some(source)) => {
                let pattern = self.pattern(source);
                let sample = |turn: usize| {
                    pattern.sample(
                        &mut self.random,
                        &Style {
                            repeats: turn.min(1 + turn / 12).min(3),
                            favourites: &['a', 'b', '0', '1'],
                            length: None,
                        },
                    )
                };
                let mut words: Vec<String> = (0..limit.min(48)).map(sample).collect();
                words.sort_by(|a, b| (a.len(), a).cmp(&(b.len(), b)));
                words.dedup();
                words.into_iter().map(Value::String).collect()
            }
            Domain::OneOf(values) => values.iter().map(|js| self.literal(js)).collect(),
            Domain::AnyOf(options) => {
                let columns: Vec<_> = options.iter().map(|option| self.small(option, limit)).collect();
                (0..limit).flat_map(|at| columns.iter().filter_map(move |column| column.get(at).cloned())).collect()
            }
            Domain::Tuple(items) => {
                let columns: Vec<_> = items.iter().map(|item| self.small(item, limit.min(8))).collect();
                product(&columns, limit).into_iter().map(Value::Array).collect()
            }
            Domain::Object(fields) => {
                let column = |field: &crate::spec::Field| {
                    let present = self
                        .small(&field.domain, limit.min(8))
                        .into_iter()
                        .map(|value| Some((field.name.clone(), value)));
                    field.optional.then_some(None).into_iter().chain(present).collect()
                };
                let columns: Vec<Vec<_>> = fields.iter().map(column).collect();
                product(&columns, limit)
                    .into_iter()
                    .map(|row| Value::Object(row.into_iter().flatten().collect()))
                    .collect()
            }
            Domain::Array { item, length, sorted, unique } => {
                let (least, items) = (length.low.unwrap_or(0.0) as usize, self.small(item, 4));
                let counts =
                    (least..least + 5).filter(|count| *count <= 16 && *count as f64 <= length.high.unwrap_or(f64::MAX));
                let rows = counts.flat_map(|count| product(&vec![items.clone(); count], limit / 3 + 1));
                let mut lists: Vec<Value> = Vec::new();
                for list in rows.map(|row| arrange(row, *sorted, *unique)) {
                    lists.extend((!(*sorted || *unique) || !lists.contains(&list)).then_some(list));
                }
                lists
            }
            Domain::Generate(code) => (0..limit.min(12)).map(|turn| self.generated(code, turn / 3)).collect(),
        };
        values.truncate(limit);
        values
    }
}

/// From the value nearest zero, outwards.
fn numbers(limits: Limits, step: f64, limit: usize) -> Vec<Value> {
    let (low, high) = (limits.low.unwrap_or(f64::MIN), limits.high.unwrap_or(f64::MAX));
    let centre = 0f64.clamp(low, high);
    let offsets = (0..limit.min(60)).flat_map(|turn| [turn as f64 * step, -(turn as f64) * step]).skip(1);
    let is_meant = |number: &f64| (low..=high).contains(number) && number.abs() != f64::MIN_POSITIVE;
    offsets.map(|offset| centre + offset + 0.0).filter(is_meant).map(Value::Number).collect()
}

/// Rows that take one item from each column, in order of the sum of their positions.
fn product<T: Clone>(columns: &[Vec<T>], limit: usize) -> Vec<Vec<T>> {
    fn extend<T: Clone>(columns: &[Vec<T>], sum: usize, row: &mut Vec<T>, rows: &mut Vec<Vec<T>>, limit: usize) {
        let Some((column, rest)) = columns.split_first() else { return rows.push(row.clone()) };
        let room: usize = rest.iter().map(|column| column.len() - 1).sum();
        for (at, item) in column.iter().enumerate().take(sum + 1).skip(sum.saturating_sub(room)) {
            if rows.len() < limit {
                row.push(item.clone());
                extend(rest, sum - at, row, rows, limit);
                row.pop();
            }
        }
    }
    let mut rows = Vec::new();
    if columns.iter().all(|column| !column.is_empty()) {
        let greatest: usize = columns.iter().map(|column| column.len() - 1).sum();
        (0..=greatest).for_each(|sum| extend(columns, sum, &mut Vec::new(), &mut rows, limit));
    }
    rows
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_product_is_complete_and_starts_small() {
        assert_eq!(super::product(&[vec![0, 1], vec![0, 1, 2]], 99), [[0, 0], [0, 1], [1, 0], [0, 2], [1, 1], [1, 2]]);
    }
}
