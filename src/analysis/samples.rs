//! Boundary inputs: small members of the domains, with the constants that the code and the spec mention.

use std::rc::Rc;

use super::symbolic::sorts::{Sort, SortId};
use super::symbolic::term::{Op, Term, Terms};
use crate::base::interval::Interval;
use crate::base::js_value::{Data, Text};
use crate::base::regex::Units;

const MOST_ELEMENTS: f64 = 400.0;

pub struct Sampler<'t> {
    terms: &'t Terms,
    numbers: Vec<f64>,
    texts: Vec<Text>,
    seed: u64,
    /// How varied the values of the current sample are. The first samples have many ties.
    spread: usize,
    /// How many more elements the current sample may have.
    room: f64,
}

impl<'t> Sampler<'t> {
    pub fn new(terms: &'t Terms, roots: impl IntoIterator<Item = Term>) -> Self {
        let (mut numbers, mut texts) = (Vec::new(), Vec::new());
        for node in terms.parts(roots).into_iter().map(|part| terms.node(part)) {
            match &node.op {
                Op::Number(bits) if f64::from_bits(*bits).is_finite() => {
                    numbers.extend([0.0, -1.0, 1.0].map(|by| f64::from_bits(*bits) + by))
                }
                Op::String(text) => texts.push(text.clone()),
                Op::InLanguage(language) => texts.extend(
                    terms.languages.borrow_mut().member(*language, &|_| true, 0).ok().flatten().map(Text::from),
                ),
                _ => {}
            }
        }
        Self { terms, numbers, texts, seed: 0x9e37_79b9_7f4a_7c15, spread: 0, room: 0.0 }
    }

    fn draw(&mut self, below: usize) -> usize {
        self.seed = self.seed.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (self.seed >> 33) as usize % below.max(1)
    }

    /// `count` argument lists, from the plainest on. They may repeat.
    pub fn samples(&mut self, params: &[SortId], count: usize) -> Vec<Vec<Data>> {
        let sample = |at: usize| {
            (self.spread, self.room) = (1 + at * 12 / count, MOST_ELEMENTS);
            params.iter().map(|sort| self.value(*sort)).collect()
        };
        (0..count).map(sample).collect()
    }

    fn value(&mut self, id: SortId) -> Data {
        match &*self.terms.sort(id) {
            Sort::Constant(value) => value.clone(),
            Sort::Boolean => Data::Bool(self.draw(2) == 1),
            Sort::Number(range) => Data::Number(self.number(*range)),
            Sort::String { pattern: Some(pattern), .. } => {
                Data::String(pattern.sample(&mut |below| self.draw(below)).into())
            }
            Sort::String { .. } => Data::String(self.text()),
            Sort::Union(options) if options.is_empty() => Data::Undefined,
            Sort::Union(options) => {
                let at = if self.draw(2) == 0 && options.len() == 4 { 3 } else { self.draw(options.len()) };
                self.value(options[at])
            }
            Sort::Tuple(parts) => Data::array(parts.iter().map(|part| self.value(*part)).collect::<Vec<_>>()),
            Sort::Record(fields, _) => {
                let field = |(name, optional, sort): &(Text, bool, SortId)| {
                    (!optional || self.draw(4) > 0).then(|| (name.clone(), self.value(*sort)))
                };
                Data::Record(Rc::new(fields.iter().filter_map(field).collect()))
            }
            Sort::Array { item, length, sorted, unique } => {
                let count =
                    (length.low.max(0.0) + self.draw(2 + self.spread.min(7)) as f64).min(length.high).min(self.room);
                self.room -= count;
                let mut items: Vec<Data> = (0..count as usize).map(|_| self.value(*item)).collect();
                // Preconditions often ask for order.
                if *sorted || self.draw(3) == 0 {
                    items.sort_by(compare);
                }
                if *unique {
                    items.dedup_by(|left, right| left.same(right, 0.0));
                }
                Data::array(items)
            }
            Sort::Other => {
                if self.draw(2) == 0 {
                    Data::array([])
                } else {
                    Data::Record(Rc::default())
                }
            }
        }
    }

    fn number(&mut self, range: Interval) -> f64 {
        let origin = 0.0_f64.max(range.low).min(range.high);
        for _ in 0..8 {
            let number = match self.draw(if self.spread > 3 { 12 } else { 6 }) {
                0..4 => origin + self.draw(self.spread + 2) as f64,
                4 => origin - self.draw(self.spread + 2) as f64,
                5 if !range.whole => origin + self.draw(11) as f64 / 10.0,
                6 if !range.whole => origin + self.draw(10_000) as f64 / 100.0,
                7 => [range.low, range.high, range.high - 1.0][self.draw(3)],
                8 | 9 if !self.numbers.is_empty() => {
                    let at = self.draw(self.numbers.len());
                    self.numbers[at]
                }
                10 if self.draw(3) == 0 => [2_147_483_648.0, 4_294_967_296.0 + 1000.0, -2_147_483_649.0][self.draw(3)],
                10 => origin + self.draw(range.high.clamp(1.0, 1e6) as usize) as f64,
                _ => origin + self.draw(100) as f64,
            };
            // The ends of an open domain overflow most code, which is seldom what a spec is about.
            if range.has(number) && (!range.whole || number.fract() == 0.0) && number.abs() < 1e15 {
                return number;
            }
        }
        origin
    }

    fn text(&mut self) -> Text {
        let plain = Units::all().samples();
        let mut units = Vec::new();
        for _ in 0..self.draw(self.spread + 2) {
            let at = self.draw(self.texts.len() * 3);
            match self.texts.get(at).cloned() {
                Some(known) => units.extend(known.iter()),
                None if self.spread > 6 && self.draw(8) == 0 => {
                    units.extend(["\n", "😀", "É", "\t"][self.draw(4)].encode_utf16())
                }
                None => units.push(plain[self.draw((self.spread * 2).min(13))]),
            }
        }
        units.into()
    }
}

fn compare(left: &Data, right: &Data) -> std::cmp::Ordering {
    match (left, right) {
        (Data::String(left), Data::String(right)) => left.cmp(right),
        _ => rank(left).total_cmp(&rank(right)),
    }
}

/// A record sorts by its first number.
fn rank(value: &Data) -> f64 {
    match value {
        Data::Record(fields) => {
            fields.iter().map(|(_, part)| rank(part)).find(|rank| !rank.is_nan()).unwrap_or(f64::NAN)
        }
        Data::Array(items) => items.first().map_or(f64::NAN, rank),
        Data::String(_) => f64::NAN,
        other => other.to_number(),
    }
}

/// Values one step simpler than this one.
pub fn simpler(value: &Data) -> Vec<Data> {
    fn without<T: Clone>(items: &[T]) -> impl Iterator<Item = Vec<T>> {
        (0..items.len().min(40)).map(|at| [&items[..at], &items[at + 1..]].concat())
    }
    match value {
        Data::Number(number) => [0.0, 1.0, -1.0, number.trunc(), (number / 2.0).trunc(), number - number.signum()]
            .map(Data::Number)
            .to_vec(),
        Data::String(text) => without(text).map(|units| Data::String(units.into())).collect(),
        Data::Array(items) => {
            let changed = |at: usize| {
                simpler(&items[at]).into_iter().map(move |item| [&items[..at], &[item], &items[at + 1..]].concat())
            };
            without(items).chain((0..items.len().min(12)).flat_map(changed)).map(Data::array).collect()
        }
        Data::Record(fields) => {
            let changed = |at: usize| {
                simpler(&fields[at].1)
                    .into_iter()
                    .map(move |part| [&fields[..at], &[(fields[at].0.clone(), part)], &fields[at + 1..]].concat())
            };
            without(fields)
                .chain((0..fields.len()).flat_map(changed))
                .map(|fields| Data::Record(Rc::new(fields)))
                .collect()
        }
        _ => Vec::new(),
    }
}
