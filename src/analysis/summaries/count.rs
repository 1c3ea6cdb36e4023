//! Orders of growth in the sizes of registers or of nodes.

use std::sync::Arc;

use smallvec::SmallVec;

use super::code::{Kinds, Value};
use crate::frontend::ir::Span;

const MOST_PRODUCTS: usize = 32;
const MOST_FACTORS: usize = 4;

pub const NO_SIZE: &str = "no bound in terms of the input is known for the cost of this";

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Count {
    #[default]
    One,
    Sum(Arc<[Product]>),
    /// With the place that is to blame, where that is not the step which is counted, and a clause that says why.
    Unbounded(Option<Span>, &'static str),
}

/// Sorted.
pub type Product = SmallVec<[Factor; 2]>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Factor {
    pub of: u32,
    pub measure: Measure,
    pub is_log: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Measure {
    /// The number of elements, properties or code units.
    Length,
    /// The absolute value of a number.
    Magnitude,
    /// The length, if it is known for a string. That is what it costs to compare or to print it.
    Text,
    /// The length, if the call has put it together, as V8 then has to flatten it.
    Built,
}

impl Count {
    pub const UNKNOWN: Self = Self::Unbounded(None, NO_SIZE);

    pub fn factor(of: u32, measure: Measure) -> Self {
        Self::Sum(Arc::new([Product::from_slice(&[Factor { of, measure, is_log: false }])]))
    }

    pub fn of(value: &Value, measure: Measure) -> Self {
        let factors = value.ids.iter().map(|id| Self::factor(*id, measure));
        factors.fold(Self::of_kinds(value.kinds, measure), |sum, next| sum.plus(&next))
    }

    pub fn of_kinds(kinds: Kinds, measure: Measure) -> Self {
        let unbounded = match measure {
            Measure::Length => Kinds::KEY | Kinds::TEXT,
            Measure::Magnitude => Kinds::NUMBER | Kinds::STRING,
            Measure::Text | Measure::Built => Kinds::TEXT,
        };
        if kinds.intersects(unbounded) { Self::UNKNOWN } else { Self::One }
    }

    pub fn is_one(&self) -> bool {
        matches!(self, Self::One)
    }

    pub fn products(&self) -> &[Product] {
        if let Self::Sum(products) = self { products } else { &[] }
    }

    pub fn sum(products: impl IntoIterator<Item = Product>) -> Self {
        let mut kept: Vec<Product> = Vec::new();
        for product in products {
            if !kept.iter().any(|other| divides(&product, other)) {
                kept.retain(|other| !divides(other, &product));
                kept.push(product);
            }
        }
        match kept.len() {
            0 => Self::One,
            count if count > MOST_PRODUCTS || kept.iter().any(|it| it.len() > MOST_FACTORS) => Self::UNKNOWN,
            _ => Self::Sum(kept.into()),
        }
    }

    pub fn plus(&self, other: &Self) -> Self {
        match (self, other) {
            (Self::One, only) | (only, Self::One) => only.clone(),
            (first @ Self::Unbounded(..), _) | (_, first @ Self::Unbounded(..)) => first.clone(),
            (Self::Sum(own), Self::Sum(more)) if more.iter().all(|it| own.contains(it)) => self.clone(),
            (Self::Sum(own), Self::Sum(more)) => Self::sum(own.iter().chain(more.iter()).cloned()),
        }
    }

    pub fn times(&self, other: &Self) -> Self {
        let (Self::Sum(own), Self::Sum(more)) = (self, other) else { return self.plus(other) };
        let multiply = |left: &Product, right: &Product| {
            let mut product: Product = left.iter().chain(right).copied().collect();
            product.sort_unstable();
            product
        };
        Self::sum(own.iter().flat_map(|left| more.iter().map(move |right| multiply(left, right))))
    }

    pub fn log(&self) -> Self {
        let Self::Sum(products) = self else { return self.clone() };
        Self::sum(products.iter().flatten().map(|it| Product::from_slice(&[Factor { is_log: true, ..*it }])))
    }

    /// Puts a count in place of each factor.
    pub fn substitute(&self, mut size: impl FnMut(u32, Measure) -> Self) -> Self {
        let Self::Sum(products) = self else { return self.clone() };
        let mut total = Self::One;
        for product in products.iter() {
            let mut part = Self::One;
            for factor in product {
                let size = size(factor.of, factor.measure);
                part = part.times(&if factor.is_log { size.log() } else { size });
            }
            total = total.plus(&part);
        }
        total
    }

    /// Blames a place, if there is no bound and nothing is blamed yet.
    pub fn blaming(self, span: Span) -> Self {
        if let Self::Unbounded(None, reason) = self { Self::Unbounded(Some(span), reason) } else { self }
    }
}

/// Whether each factor of one sorted product is in the other, as often.
fn divides(part: &Product, whole: &Product) -> bool {
    let mut rest = whole.iter();
    part.iter().all(|factor| rest.any(|other| other == factor))
}
