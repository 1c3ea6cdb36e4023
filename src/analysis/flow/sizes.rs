//! Two kinds of size. A [`Lin`] is true of every run, and may rule a path out. An [`Order`] is right only up to a
//! constant factor, and can feed a bound and nothing else.

use std::ops::Add;

use super::interpreter::Interpreter;
use super::log::*;
use super::state::Key;
use super::value::{Value, kinds};
use crate::base::interval::Interval;
use crate::frontend::ir::{PROTO, Span};
use crate::solver::linear::{Lin, Symbol};

/// How many levels of a structure are measured.
const DEEPEST: u8 = 3;

#[derive(Clone, Debug)]
pub struct Order(Lin);

impl Order {
    pub fn constant() -> Self {
        Self(Lin::from(1))
    }

    pub fn is_constant(&self) -> bool {
        self.0.as_constant().is_some()
    }

    /// For the analysis of cost, which asks only how it grows.
    pub(in crate::analysis) fn growth(&self) -> &Lin {
        &self.0
    }
}

impl From<Lin> for Order {
    fn from(size: Lin) -> Self {
        Self(size)
    }
}

impl Add for Order {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(self.0 + other.0)
    }
}

impl Interpreter<'_> {
    /// Logs that a built-in takes time in proportion to `size`.
    pub fn work(&mut self, name: &str, subject: &Value, size: impl Into<Order>, kind: Work, span: Span) {
        let size = Order(size.into().0.substitute(|symbol| match &self.log[symbol].source {
            Source::Grows(order) => Some(order.0.clone()),
            _ => None,
        }));
        if !size.is_constant() {
            self.record(span, EventKind::Work { name: name.into(), size, kind, over: self.sequence(subject) });
        }
    }

    pub fn times(&mut self, left: Order, right: Order) -> Order {
        let one_if_constant = |order: Order| if order.is_constant() { Lin::from(1) } else { order.0 };
        Order(self.product(one_if_constant(left), one_if_constant(right), Interval::LENGTHS))
    }

    /// A length that grows as `order` does.
    pub fn length_like(&mut self, order: Order) -> Lin {
        let length = self.symbol(Source::Grows(order.clone()), Interval::LENGTHS, self.is_loose(&order.0));
        self.usually(&length, length.equals(&order.0));
        length
    }

    /// A length of which nothing is known.
    pub fn any_length(&mut self) -> Lin {
        self.symbol(Source::Derived, Interval::LENGTHS, true)
    }

    /// A count that the input decides, from none up to `most`.
    pub fn up_to(&mut self, most: &Lin) -> Lin {
        self.derived(Interval::LENGTHS, &[most], |count| vec![count.at_most(most)])
    }

    pub fn at_least_zero(&mut self, count: Lin) -> Lin {
        let is_positive = |(symbol, factor): &(Symbol, i128)| {
            *factor > 0 && self.log[*symbol].facts.contains(&Lin::symbol(*symbol).at_least(0))
        };
        if count.constant >= 0 && count.terms().iter().all(is_positive) {
            return count;
        }
        self.extreme(&count, &Lin::default(), true, Interval::LENGTHS)
    }

    /// The length of a text in another form or encoding, in which one unit becomes 18 at most.
    pub fn recoded(&mut self, size: &Lin) -> Lin {
        self.up_to(&(size * 18 + 4))
    }

    /// The order of a string's length.
    pub fn order_of_text(&mut self, text: &Value, span: Span) -> Order {
        if text.range.is_finite() { Order::constant() } else { self.size(text, span).into() }
    }

    /// How much a walk through everything under a value visits. An element of unknown type counts as one step.
    pub fn deep_size(&mut self, value: &Value, span: Span) -> Order {
        Order(self.size_below(value, span, 0))
    }

    fn size_below(&mut self, value: &Value, span: Span, depth: u8) -> Lin {
        let is_long = value.may_be(kinds::FOREIGN) || value.may_be_unlimited_text();
        if value.refs.is_empty() {
            return if is_long { self.size(value, span) } else { Lin::from(1) };
        }
        self.spend(value.refs.len());
        if depth > DEEPEST || value.is_untyped() || value.objects().any(|it| self.is_untyped(it)) || self.fuel == 0 {
            return self.any_length();
        }
        let mut total = if is_long { self.size(&value.narrowed(kinds::STRING, false), span) } else { Lin::from(1) };
        for found in &value.refs {
            let own: Vec<Key> = self.state.cells(found.object).iter().map(|(key, _)| key.clone()).collect();
            for key in own.into_iter().filter(|key| *key != Key::Length && *key != Key::Name(PROTO.into())) {
                self.spend(1);
                let part = self.load(found.object, &key, span).unwrap_or_default();
                let part = self.measured(part);
                let mut size = self.size_below(&part, span, depth + 1);
                if matches!(key, Key::Items | Key::Keys) {
                    let count = self.size(&value.part(found), span);
                    size = self.product(count, size, Interval::LENGTHS);
                    if let &[(product, 1)] = size.terms()
                        && part.is(kinds::STRING)
                        && matches!(self.log[product].source, Source::Product(..))
                    {
                        self.record(span, EventKind::Totals(product, found.object));
                    }
                }
                total = if (&total + &size).is_small() { total + size } else { self.any_length() };
            }
        }
        total
    }
}
