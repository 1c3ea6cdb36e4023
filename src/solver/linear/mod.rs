//! Linear expressions, facts about them, and whether facts can hold together.

mod eliminate;
mod search;

use std::ops::{Add, Mul, Neg, Sub};
use std::rc::Rc;

use smallvec::SmallVec;

pub use self::search::Solver;

pub type Symbol = u32;

/// `2 lo - hi + 1`. Terms are sorted by symbol.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Lin {
    terms: SmallVec<[(Symbol, i128); 3]>,
    pub constant: i128,
}

impl Lin {
    pub fn symbol(symbol: Symbol) -> Self {
        Self { terms: smallvec::smallvec![(symbol, 1)], constant: 0 }
    }

    /// The constant for a whole number of a size that doubles hold exactly.
    pub fn exact(number: f64) -> Option<Self> {
        (number.fract() == 0.0 && number.abs() <= MAX_SAFE + 1.0).then(|| Self::from(number as i128))
    }

    pub fn terms(&self) -> &[(Symbol, i128)] {
        &self.terms
    }

    pub fn symbols(&self) -> impl Iterator<Item = Symbol> + '_ {
        self.terms.iter().map(|(symbol, _)| *symbol)
    }

    pub fn coefficient(&self, symbol: Symbol) -> i128 {
        self.terms.iter().find(|(found, _)| *found == symbol).map_or(0, |(_, coefficient)| *coefficient)
    }

    /// The symbol that it is, with no factor and nothing added.
    pub fn as_symbol(&self) -> Option<Symbol> {
        if let ([(symbol, 1)], 0) = (self.terms(), self.constant) { Some(*symbol) } else { None }
    }

    pub fn as_constant(&self) -> Option<i128> {
        self.terms.is_empty().then_some(self.constant)
    }

    /// Whether a few more operations are sure not to overflow. Builders stop tracking an expression that is not.
    pub fn is_small(&self) -> bool {
        self.terms.len() <= 12
            && self.constant.abs() < 1 << 62
            && self.terms.iter().all(|(_, coefficient)| coefficient.abs() < 1 << 40)
    }

    pub fn substitute(&self, value_of: impl Fn(Symbol) -> Option<Lin>) -> Lin {
        self.terms.iter().fold(Lin::from(self.constant), |sum, &(symbol, coefficient)| {
            sum + value_of(symbol).unwrap_or_else(|| Lin::symbol(symbol)) * coefficient
        })
    }

    /// `self * own + other * theirs`, unless it overflows.
    fn combine(&self, own: i128, other: &Lin, theirs: i128) -> Option<Lin> {
        // Checked multiplication of 128 bits is a slow call, and nearly every factor is small.
        let times = |value: i128, factor: i128| match (i64::try_from(value), i64::try_from(factor)) {
            (Ok(value), Ok(factor)) => Some(i128::from(value) * i128::from(factor)),
            _ => value.checked_mul(factor),
        };
        let scaled = |left: i128, right: i128| times(left, own)?.checked_add(times(right, theirs)?);
        let (mut terms, mut left, mut right) = (SmallVec::new(), &self.terms[..], &other.terms[..]);
        while !left.is_empty() || !right.is_empty() {
            let first = |side: &[(Symbol, i128)]| side.first().map_or(Symbol::MAX, |(symbol, _)| *symbol);
            let symbol = first(left).min(first(right));
            let take = |side: &mut &[(Symbol, i128)]| match side.split_first() {
                Some((&(first, coefficient), rest)) if first == symbol => {
                    *side = rest;
                    coefficient
                }
                _ => 0,
            };
            let coefficient = scaled(take(&mut left), take(&mut right))?;
            if coefficient != 0 {
                terms.push((symbol, coefficient));
            }
        }
        Some(Lin { terms, constant: scaled(self.constant, other.constant)? })
    }

    pub fn at_least(&self, other: impl Into<Lin>) -> Fact {
        Fact::NonNegative(self - other)
    }

    pub fn at_most(&self, other: impl Into<Lin>) -> Fact {
        Fact::NonNegative(other.into() - self)
    }

    pub fn above(&self, other: impl Into<Lin>) -> Fact {
        Fact::Positive(self - other)
    }

    pub fn below(&self, other: impl Into<Lin>) -> Fact {
        Fact::Positive(other.into() - self)
    }

    pub fn equals(&self, other: impl Into<Lin>) -> Fact {
        Fact::Zero(self - other)
    }
}

pub const MAX_SAFE: f64 = 9_007_199_254_740_991.0;

impl From<i128> for Lin {
    fn from(constant: i128) -> Self {
        Self { terms: SmallVec::new(), constant }
    }
}

impl From<&Lin> for Lin {
    fn from(lin: &Lin) -> Self {
        lin.clone()
    }
}

macro_rules! arithmetic {
    ($($operand:ty),*) => {$(
        impl<T: Into<Lin>> Add<T> for $operand {
            type Output = Lin;
            fn add(self, other: T) -> Lin {
                self.combine(1, &other.into(), 1).expect("operands are small")
            }
        }
        impl<T: Into<Lin>> Sub<T> for $operand {
            type Output = Lin;
            fn sub(self, other: T) -> Lin {
                self.combine(1, &other.into(), -1).expect("operands are small")
            }
        }
        impl Mul<i128> for $operand {
            type Output = Lin;
            fn mul(self, factor: i128) -> Lin {
                self.combine(factor, &Lin::default(), 0).expect("operands are small")
            }
        }
        impl Neg for $operand {
            type Output = Lin;
            fn neg(self) -> Lin {
                self * -1
            }
        }
    )*};
}

arithmetic!(Lin, &Lin);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Fact {
    NonNegative(Lin),
    Positive(Lin),
    Zero(Lin),
    /// All the facts of at least one alternative.
    Either(Rc<[Vec<Fact>]>),
}

impl Fact {
    pub fn either(alternatives: impl IntoIterator<Item = Vec<Fact>>) -> Self {
        Self::Either(alternatives.into_iter().collect())
    }

    pub fn any(facts: impl IntoIterator<Item = Fact>) -> Self {
        Self::either(facts.into_iter().map(|fact| vec![fact]))
    }

    pub fn negated(&self) -> Fact {
        match self {
            Fact::NonNegative(lin) => Fact::Positive(-lin),
            Fact::Positive(lin) => Fact::NonNegative(-lin),
            Fact::Zero(lin) => Fact::any([Fact::Positive(lin.clone()), Fact::Positive(-lin)]),
            Fact::Either(alternatives) => {
                Fact::either([alternatives.iter().map(|facts| Fact::any(facts.iter().map(Fact::negated))).collect()])
            }
        }
    }

    pub fn each_symbol(&self, visit: &mut impl FnMut(Symbol)) {
        match self {
            Fact::NonNegative(lin) | Fact::Positive(lin) | Fact::Zero(lin) => lin.symbols().for_each(visit),
            Fact::Either(alternatives) => alternatives.iter().flatten().for_each(|fact| fact.each_symbol(visit)),
        }
    }
}

/// Which of the allowed values a model gives each symbol.
#[derive(Clone, Copy, Debug, Default)]
pub enum Aim {
    /// The nearest to zero, which makes for small inputs.
    #[default]
    Small,
    /// Ones that seldom coincide, so that what is equal in the model is likely to be equal of necessity.
    Scattered,
}

impl Aim {
    fn pick(self, symbol: Symbol, low: f64, high: f64) -> f64 {
        let near = 0.0_f64.clamp(low, high);
        let step = f64::from(symbol.wrapping_add(1).wrapping_mul(0x9e37_79b9) >> 22);
        match self {
            Self::Small => near,
            Self::Scattered if near < high => near + step % (high - near + 1.0),
            Self::Scattered => near - step % (near - low + 1.0),
        }
    }
}

/// A value for each symbol. It guides searches, and no proof rests on it.
#[derive(Clone, Debug, Default)]
pub struct Model {
    /// In order of symbol.
    values: Vec<(Symbol, f64)>,
    aim: Aim,
}

impl Model {
    pub fn of(values: impl IntoIterator<Item = (Symbol, f64)>) -> Self {
        Self { values: values.into_iter().collect(), aim: Aim::Small }
    }

    pub fn value(&self, lin: &Lin) -> f64 {
        let of = |symbol| match self.values.binary_search_by_key(&symbol, |(found, _)| *found) {
            Ok(at) => self.values[at].1,
            Err(_) => self.aim.pick(symbol, f64::NEG_INFINITY, f64::INFINITY),
        };
        lin.terms.iter().map(|&(symbol, coefficient)| coefficient as f64 * of(symbol)).sum::<f64>()
            + lin.constant as f64
    }

    pub fn satisfies(&self, fact: &Fact) -> bool {
        match fact {
            Fact::NonNegative(lin) => self.value(lin) >= 0.0,
            Fact::Positive(lin) => self.value(lin) > 0.0,
            Fact::Zero(lin) => self.value(lin) == 0.0,
            Fact::Either(alternatives) => {
                alternatives.iter().any(|facts| facts.iter().all(|fact| self.satisfies(fact)))
            }
        }
    }
}

/// Only `Impossible` is exact: a system with no solution in whole numbers may still be called possible.
#[derive(Clone, Debug)]
pub enum Answer {
    Impossible,
    Possible(Model),
    TooHard,
}

impl Answer {
    pub fn is_impossible(&self) -> bool {
        matches!(self, Answer::Impossible)
    }

    pub fn is_possible(&self) -> bool {
        matches!(self, Answer::Possible(_))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn possible(facts: &[Fact], integers: bool) -> bool {
        !Solver::new(u64::MAX).solve(facts.iter().collect(), &|_| integers, Aim::Small).is_impossible()
    }

    #[test]
    fn nothing_whole_lies_between_neighbours() {
        let x = Lin::symbol(0);
        assert!(!possible(&[x.above(1), x.below(2)], true));
        assert!(possible(&[x.above(1), x.below(2)], false));
    }

    #[test]
    fn a_midpoint_is_below_the_upper_end() {
        let [low, high, middle] = [0, 1, 2].map(Lin::symbol);
        let halved = [(&middle * 2).at_most(&low + &high), (&middle * 2 + 1).at_least(&low + &high), low.below(&high)];
        assert!(!possible(&[&halved[..], &[middle.at_least(&high)]].concat(), true));
        assert!(possible(&[&halved[..], &[middle.equals(&low)]].concat(), true));
    }
}
