//! Inputs of a given size, in families that each bring out a different worst case.

use super::draw::Generator;
use super::pumps::Pump;
use super::regex_strings::Style;
use super::{Args, arrange};
use crate::spec::{Domain, Limits, Maker, Param, Value};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Shape {
    /// Distinct values of one magnitude, in no order.
    Scattered,
    Rising,
    Falling,
    Constant,
    /// A few small values, in no order.
    Few,
    /// The numbers below the size, in no order.
    Shuffled,
    /// Values on both sides of zero, in no order.
    Signed,
    /// Rising values, each of them twice.
    Paired,
    /// Rows that each hold the position of the next and their own, which make a path if they are read as a graph.
    Linked,
    /// The text of the pump at this position.
    Pumped(usize),
    /// The model at this position, with its sized argument repeated.
    Like(usize),
}

#[derive(Clone, Copy, Debug)]
pub struct Family {
    pub shape: Shape,
    /// What the numbers beside the sized argument are, as a share of its size. At 0 they stay small.
    pub others: f64,
}

impl Family {
    pub const ALL: [Self; 10] = [
        Self { shape: Shape::Scattered, others: 0.0 },
        Self { shape: Shape::Few, others: 0.5 },
        Self { shape: Shape::Constant, others: 0.0 },
        Self { shape: Shape::Rising, others: 0.5 },
        Self { shape: Shape::Falling, others: 0.0 },
        Self { shape: Shape::Shuffled, others: 0.0 },
        Self { shape: Shape::Signed, others: 0.0 },
        Self { shape: Shape::Paired, others: 0.0 },
        Self { shape: Shape::Constant, others: 8.0 },
        Self { shape: Shape::Few, others: 0.0 },
    ];
}

/// How many texts are tried on which a regex backtracks.
const MOST_PUMPS: usize = 4;
const LONGEST_MODEL: usize = 16;

/// The parameter whose size is `n`: the first list or string, else the first number.
pub fn sized_param(params: &[Param]) -> Option<usize> {
    params.iter().position(|it| it.domain.is_sized()).or_else(|| params.iter().position(|it| it.domain.is_number()))
}

/// How many values the items of a list can take, if that is finite.
pub fn count_of_values(domain: &Domain) -> Option<f64> {
    match domain {
        Domain::Array { item, .. } => count_of_values(item),
        Domain::Int(limits) => Some(limits.high? - limits.low? + 1.0),
        _ => None,
    }
}

impl Generator<'_> {
    /// The families on which a regex of the code backtracks.
    pub fn pumped_families(&mut self) -> Vec<Family> {
        let pumps = self.pumps.get_or_insert_with(|| {
            let Some(Domain::String(pattern)) = sized_param(self.params).map(|at| &self.params[at].domain) else {
                return Vec::new();
            };
            let whole = pattern.as_ref().map(|pattern| regress::Regex::new(&format!("^(?:{pattern})$")));
            let admits = |text: &str| whole.iter().all(|whole| whole.as_ref().is_ok_and(|it| it.find(text).is_some()));
            let of_each = self.hints.regexes.iter().flat_map(|(source, flags)| Pump::all(source, flags, &admits));
            of_each.take(MOST_PUMPS).collect()
        });
        (0..pumps.len()).map(|at| Family { shape: Shape::Pumped(at), others: 0.0 }).collect()
    }

    /// By how much the size must grow for an input to have one more of its parts.
    pub fn period(&self, family: Family) -> usize {
        if let (Shape::Pumped(at), Some(pumps)) = (family.shape, &self.pumps) { pumps[at].period() } else { 1 }
    }

    /// The family that makes a graph search visit everything, if the sized argument has rows of integers.
    pub fn linked_family(&self) -> Option<Family> {
        let Domain::Array { item: row, .. } = &self.params[sized_param(self.params)?].domain else { return None };
        let is_int = |domain: &Domain| matches!(domain, Domain::Int(_));
        let holds_positions = match &**row {
            Domain::Array { item, .. } => is_int(item),
            Domain::Tuple(items) => items.iter().all(is_int),
            _ => false,
        };
        holds_positions.then_some(Family { shape: Shape::Linked, others: 1.0 })
    }

    /// The family of inputs like `model`, if its sized argument is a short list or string.
    pub fn family_like(&mut self, model: &[Value]) -> Option<Family> {
        let length = match model.get(sized_param(self.params)?)? {
            Value::String(text) => text.len(),
            Value::Array(items) => items.len(),
            _ => 0,
        };
        (1..=LONGEST_MODEL).contains(&length).then(|| {
            self.models.push(model.to_vec());
            Family { shape: Shape::Like(self.models.len() - 1), others: 0.0 }
        })
    }

    fn like(&self, model: &[Value], size: usize) -> Args {
        let grown = |(at, (arg, param)): (usize, (&Value, &Param))| match (arg, &param.domain) {
            _ if Some(at) != sized_param(self.params) => arg.clone(),
            (Value::String(text), _) => Value::String(text.chars().cycle().take(size).collect()),
            (Value::Array(items), Domain::Array { sorted, unique, .. }) => {
                arrange(items.iter().cycle().take(size).cloned().collect(), *sorted, *unique)
            }
            _ => arg.clone(),
        };
        model.iter().zip(self.params).enumerate().map(grown).collect()
    }

    pub fn describe(&self, family: Family) -> String {
        let is_tree = sized_param(self.params)
            .is_some_and(|at| self.params[at].domain.holds(&|it| matches!(it, Domain::Recursive(..))));
        let values = match family.shape {
            Shape::Rising | Shape::Falling if is_tree => "nodes in one long chain",
            Shape::Scattered => "scattered values",
            Shape::Rising => "rising values",
            Shape::Falling => "falling values",
            Shape::Constant => "equal values",
            Shape::Few => "a few distinct values",
            Shape::Shuffled => "shuffled values",
            Shape::Signed => "values of both signs",
            Shape::Paired => "values in pairs",
            Shape::Linked => "rows that each point to the next",
            Shape::Like(at) => {
                let model = sized_param(self.params).map(|main| self.models[at][main].to_string());
                return format!("repeats of {}", model.unwrap_or_default());
            }
            Shape::Pumped(at) => return self.pumps.iter().map(|pumps| pumps[at].describe()).collect(),
        };
        values.to_owned()
    }

    /// An input whose sized argument, and every other list or string, has `size` items. A number takes it as its value.
    pub fn sized(&mut self, size: usize, family: Family) -> Args {
        self.is_cut_short = false;
        if let Shape::Like(at) = family.shape {
            return self.like(&self.models[at], size);
        }
        let (params, main) = (self.params, sized_param(self.params));
        let argument = |(index, param): (usize, &Param)| {
            self.random.0 = index as u64;
            let number = match family.shape {
                _ if main != Some(index) && family.others == 0.0 => 3.0,
                _ if main != Some(index) => (size as f64 * family.others).ceil(),
                // All ones in binary, a prime and a power of two are each some method's worst case.
                Shape::Scattered => {
                    (size..).find(|n| (2..).take_while(|d| d * d <= *n).all(|d| n % d != 0)).unwrap_or(size) as f64
                }
                Shape::Few => size as f64 - 1.0,
                _ => size as f64,
            };
            match (family.shape, &self.pumps) {
                (Shape::Pumped(at), Some(pumps)) if main == Some(index) => Value::String(pumps[at].text(size)),
                (shape, _) => self.of_size(&param.domain, size, number, shape),
            }
        };
        params.iter().enumerate().map(argument).collect()
    }

    /// `number` is for where the domain holds a number, and `size` for where it holds a list or a string.
    fn of_size(&mut self, domain: &Domain, size: usize, number: f64, shape: Shape) -> Value {
        let fit = |limits: &Limits| {
            Value::Number(number.clamp(limits.low.unwrap_or(f64::MIN), limits.high.unwrap_or(f64::MAX)))
        };
        match domain {
            Domain::Int(limits) | Domain::Number(limits) => fit(limits),
            Domain::Float | Domain::Any | Domain::Unread | Domain::Opaque => Value::Number(number),
            Domain::Built(maker, contents) => maker.make(self.contents_of_size(*maker, contents, size, number, shape)),
            Domain::Recursive(id, body) => {
                self.change_mood();
                self.tree(*id, body, size, matches!(shape, Shape::Rising | Shape::Falling))
            }
            Domain::Function(_) | Domain::Again(_) => {
                // The same at every size, and another in most families.
                self.random.0 = Family::ALL.iter().position(|it| it.shape == shape).unwrap_or(0) as u64;
                self.change_mood();
                self.value(domain)
            }
            Domain::BigInt => Value::BigInt(number as i128),
            Domain::Boolean => Value::Bool(number % 2.0 == 1.0),
            Domain::OneOf(values) => self.literal(&values[number as usize % values.len()]),
            Domain::AnyOf(options) => {
                let option =
                    options.iter().find(|it| it.is_sized()).unwrap_or(&options[number as usize % options.len()]);
                self.of_size(option, size, number, shape)
            }
            Domain::Generate(code) => self.generated(code, size),
            Domain::String(pattern) => Value::String(self.text(pattern.as_deref(), size, shape)),
            Domain::Tuple(items) => {
                Value::Array(items.iter().map(|item| self.of_size(item, size, number, shape)).collect())
            }
            Domain::Object(fields) => Value::Object(
                fields.iter().map(|it| (it.name.clone(), self.of_size(&it.domain, size, number, shape))).collect(),
            ),
            Domain::Array { item, length, sorted, unique } => {
                // Growth shows only in long lists, so an upper limit is passed, unless it fixes the shape.
                let most = length.high.filter(|high| *high <= 4.0 || length.low == Some(*high)).unwrap_or(f64::MAX);
                let count = (size as f64).clamp(length.low.unwrap_or(0.0), most) as usize;
                let shape = if *unique && matches!(shape, Shape::Constant | Shape::Few | Shape::Paired) {
                    Shape::Shuffled
                } else {
                    shape
                };
                let items = (0..count).map(|at| self.item(item, at, count, number, shape)).collect();
                arrange(items, *sorted, *unique)
            }
        }
    }

    /// The keys of a collection all differ, or it would be smaller than its list.
    fn contents_of_size(&mut self, maker: Maker, contents: &Domain, size: usize, number: f64, shape: Shape) -> Value {
        let (Maker::Map | Maker::Table | Maker::Set, Domain::Array { item, .. }) = (maker, contents) else {
            return self.of_size(contents, size, number, shape);
        };
        let order = if matches!(shape, Shape::Rising | Shape::Falling) { shape } else { Shape::Shuffled };
        let entry = |at: usize| match &**item {
            Domain::Tuple(pair) if maker != Maker::Set => {
                let key = match &pair[0] {
                    Domain::String(Some(_)) => Value::String(at.to_string()),
                    key => self.item(key, at, size, number, order),
                };
                Value::Array(vec![key, self.item(&pair[1], at, size, number, shape)])
            }
            key => self.item(key, at, size, number, order),
        };
        Value::Array((0..size).map(entry).collect())
    }

    fn item(&mut self, domain: &Domain, at: usize, count: usize, offset: f64, shape: Shape) -> Value {
        let key = match shape {
            Shape::Scattered => 100_000 + self.random.below(900_000),
            Shape::Rising | Shape::Linked => at,
            Shape::Falling => count - 1 - at,
            Shape::Constant | Shape::Pumped(_) | Shape::Like(_) => 1,
            Shape::Few => self.random.below(3),
            Shape::Shuffled | Shape::Signed => at * 2_654_435_761 % count,
            Shape::Paired => at / 2,
        };
        match domain {
            Domain::Int(limits) | Domain::Number(limits) => {
                let (low, high) = (limits.low.unwrap_or(f64::MIN), limits.high.unwrap_or(f64::MAX));
                let base = if high > 0.0 { low.max(0.0).ceil() } else { (high - count as f64).max(low).ceil() };
                let base = if shape == Shape::Signed { (base - (count / 2) as f64).max(low).ceil() } else { base };
                let room = (high - base + 1.0).floor().max(1.0);
                let is_ordered = matches!(shape, Shape::Rising | Shape::Falling) && room < count as f64;
                let step = if is_ordered { (key as f64 * room / count as f64).floor() } else { key as f64 % room };
                Value::Number((base + step).clamp(low, high))
            }
            Domain::Boolean if matches!(shape, Shape::Rising | Shape::Falling) => Value::Bool(2 * key >= count),
            Domain::String(None) => Value::String(
                [17_576, 676, 26, 1].iter().map(|place| char::from(b'a' + (key / place % 26) as u8)).collect(),
            ),
            Domain::Array { item, length, sorted, unique } if shape == Shape::Linked => {
                let width = 2f64.min(length.high.unwrap_or(f64::MAX)).max(length.low.unwrap_or(0.0)) as usize;
                arrange(self.links(std::iter::repeat_n(&**item, width), at, count), *sorted, *unique)
            }
            Domain::Tuple(items) if shape == Shape::Linked => Value::Array(self.links(items.iter(), at, count)),
            Domain::String(_) if shape == Shape::Signed => self.of_size(domain, 3, offset, shape),
            // Rows stay short, since only the outer list is `n`.
            Domain::Array { .. } if shape != Shape::Constant => self.of_size(domain, 3, offset, Shape::Few),
            _ => self.of_size(domain, 3, key as f64, if shape == Shape::Constant { shape } else { Shape::Scattered }),
        }
    }

    fn links<'d>(&mut self, cells: impl Iterator<Item = &'d Domain>, at: usize, count: usize) -> Vec<Value> {
        let targets = [(at + 1) % count, at].into_iter().cycle();
        cells.zip(targets).map(|(cell, target)| self.of_size(cell, 1, target as f64, Shape::Linked)).collect()
    }

    fn text(&mut self, pattern: Option<&str>, size: usize, shape: Shape) -> String {
        let shortest = self.hints.strings.iter().map(String::len).min().filter(|length| *length <= 2);
        let hinted: Vec<char> = self
            .hints
            .strings
            .iter()
            .filter(|it| Some(it.len()) == shortest)
            .flat_map(|it| it.chars())
            .take(6)
            .collect();
        let letters: Vec<char> = match shape {
            Shape::Constant => vec!['a'],
            Shape::Few => vec!['a', 'b'],
            Shape::Signed => vec!['1'],
            // The characters that the code looks for, such as brackets, keep it going where letters would not.
            Shape::Shuffled | Shape::Falling if !hinted.is_empty() => hinted,
            _ => ('a'..='z').collect(),
        };
        match pattern {
            Some(source) => {
                let pattern = self.pattern(source);
                let own: Vec<char> = pattern.classes().iter().flat_map(|class| class.iter().take(2)).copied().collect();
                let favourites = match shape {
                    Shape::Few => &own[..own.len().min(2)],
                    Shape::Constant => &own[..own.len().min(1)],
                    // A run of zeros often ends a computation that a run of ones keeps going.
                    Shape::Signed => &own[own.len().min(2).saturating_sub(1)..own.len().min(2)],
                    _ => &letters[..],
                };
                pattern.sample(&mut self.random, &Style { repeats: 2, favourites, length: Some(size) })
            }
            None if matches!(shape, Shape::Rising | Shape::Falling) => {
                (0..size).map(|at| letters[at * letters.len() / size]).collect()
            }
            None => (0..size).map(|_| letters[self.random.below(letters.len())]).collect(),
        }
    }
}
