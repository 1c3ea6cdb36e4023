//! What is known of the result of arithmetic on numbers that are not constants.
//!
//! A measure follows the real numbers. Where doubles may part from them, the result is marked as inexact.

use super::interpreter::Interpreter;
use super::log::*;
use super::state::PathCondition;
use super::value::{SMALL, Value, kinds, provenance, traits};
use crate::analysis::reasoner::Reasoner;
use crate::base::interval::Interval;
use crate::frontend::ir::{BinaryOp, Span};
use crate::solver::linear::{Fact, Lin, MAX_SAFE};

const NOT_NEGATIVE: Interval = Interval { whole: false, ..Interval::LENGTHS };

#[derive(Clone, Copy, PartialEq)]
pub enum Rounding {
    Floor,
    Ceil,
    Round,
    Trunc,
}

/// A number that is computed from others. `is_exact` says that it is not rounded.
pub fn computed(range: Interval, measure: Option<Lin>, mut own: u8, is_exact: bool) -> Value {
    // A zero that is not folded from constants has no known sign.
    if !is_exact || range.magnitude() == 0.0 || own & traits::INFINITE != 0 {
        own |= traits::INEXACT;
    }
    if range.magnitude() <= SMALL {
        own &= !(traits::WIDE | traits::INFINITE);
    } else if own & traits::INEXACT != 0 {
        own |= traits::WIDE;
    }
    Value { measure, ..Value::number_in(range) }.with_traits(own)
}

pub fn nan_if(condition: bool) -> u8 {
    if condition { traits::NAN } else { 0 }
}

impl Interpreter<'_> {
    pub fn arithmetic(&mut self, op: BinaryOp, left: &Value, right: &Value, span: Span) -> Value {
        match op {
            BinaryOp::Add | BinaryOp::Sub => sum(left, right, op == BinaryOp::Sub),
            BinaryOp::Mul if left.constant() == Some(0.5) => self.quotient(right, &Value::number(2.0)),
            BinaryOp::Mul if right.constant() == Some(0.5) => self.quotient(left, &Value::number(2.0)),
            BinaryOp::Mul => self.multiple(left, right),
            BinaryOp::Div => self.quotient(left, right),
            BinaryOp::Mod => self.remainder(left, right),
            BinaryOp::Exp if right.constant() == Some(2.0) => self.multiple(left, left),
            BinaryOp::Exp if right.constant() == Some(0.5) => self.root(left),
            BinaryOp::Exp => {
                // It is not folded, as engines round it in different ways, but it may be a cap all the same.
                left.constant()
                    .zip(right.constant())
                    .into_iter()
                    .for_each(|(a, b)| self.constants.add(&Value::number(a.powf(b).round())));
                let range = if left.range.low > 0.0 { NOT_NEGATIVE } else { Interval::ALL };
                let own =
                    (left.traits | right.traits) & traits::NAN | nan_if(left.range.low < 0.0 && !right.range.whole);
                computed(range, None, own | traits::INFINITE, false).with_provenance(provenance::LOOSE)
            }
            _ => self.bitwise(op, left, right, span),
        }
    }

    fn multiple(&mut self, left: &Value, right: &Value) -> Value {
        let range = left.range.times(right.range);
        let measure = left.measure.clone().zip(right.measure.clone()).map(|(a, b)| self.product(a, b, range));
        let either_way = [(left, right), (right, left)];
        let is_nan = either_way.iter().any(|(one, other)| one.has(traits::INFINITE) && other.range.has(0.0));
        let is_few = either_way.iter().any(|(one, other)| !one.has(traits::WIDE) && other.range.magnitude() <= 16.0);
        let only_turns = either_way.iter().any(|(one, _)| one.constant().is_some_and(|factor| factor.abs() == 1.0));
        let is_exact = only_turns || (range.whole && (range.magnitude() <= MAX_SAFE || is_few));
        let wide = if only_turns { 0 } else { traits::WIDE };
        computed(range, measure, left.traits | right.traits | nan_if(is_nan) | wide, is_exact)
    }

    pub fn product(&mut self, left: Lin, right: Lin, range: Interval) -> Lin {
        match (left.as_constant(), right.as_constant()) {
            (Some(factor), _) => right * factor,
            (_, Some(factor)) => left * factor,
            _ => {
                let product = self.symbol(Source::Product(left.clone(), right.clone()), range, true);
                if range.whole {
                    let grows = vec![product.at_least(&left), product.at_least(&right)];
                    self.define(&product, vec![Fact::either([grows, vec![left.at_most(0)], vec![right.at_most(0)]])]);
                }
                product
            }
        }
    }

    /// Whether the tests on the way here leave it possible for a number to be zero.
    fn may_be_zero(&self, number: &Value) -> bool {
        let is_ruled_out = |own: &Lin| {
            let reasoner = Reasoner::new(&self.log);
            reasoner.solve(&reasoner.at(&self.state.facts), &[own.equals(0)]).is_impossible()
        };
        number.range.has(0.0) && (self.phase != Origin::Fresh || !number.measure.as_ref().is_some_and(is_ruled_out))
    }

    fn quotient(&mut self, left: &Value, right: &Value) -> Value {
        let range = left.range.over(right.range);
        if let Some(exact) = self.cofactor(left, right, range) {
            return exact;
        }
        let measure =
            left.measure.as_ref().zip(right.measure.as_ref()).map(|(top, bottom)| match bottom.as_constant() {
                Some(divisor) if divisor != 0 && divisor.abs() < 1 << 32 => {
                    self.derived(range, &[top], |exact| vec![(exact * divisor).equals(top)])
                }
                _ => {
                    let rough = self.symbol(Source::Derived, range, true);
                    let halved = vec![bottom.at_least(2), (&rough * 2).at_most(top), rough.at_least(0)];
                    let kept = vec![rough.at_most(top), rough.at_least(0), bottom.below(2)];
                    self.define(&rough, vec![Fact::either([halved, kept, vec![bottom.below(1)], vec![top.below(0)]])]);
                    rough
                }
            });
        let by_zero = self.may_be_zero(right);
        let is_nan = (by_zero && left.range.has(0.0)) || (left.has(traits::INFINITE) && right.has(traits::INFINITE));
        let own =
            left.traits | right.traits & traits::NAN | nan_if(is_nan) | if by_zero { traits::INFINITE } else { 0 };
        computed(range, measure, own, false)
    }

    /// A quotient of whole numbers that a test has shown to leave no remainder.
    fn cofactor(&mut self, left: &Value, right: &Value, range: Interval) -> Option<Value> {
        let (top, bottom) = (left.measure.as_ref()?, right.measure.as_ref()?);
        let divides = |known: &PathCondition| {
            let Some(Fact::Zero(rest)) = known.fact() else { return false };
            rest.as_symbol()
                .is_some_and(|it| matches!(&self.log[it].source, Source::Remainder(a, b) if a == top && b == bottom))
        };
        let is_plain = left.range.whole && right.range.whole && left.range.low >= 0.0 && right.range.low >= 2.0;
        (is_plain && self.state.facts.iter().take(16).any(divides)).then_some(())?;
        let range = Interval { whole: true, ..range.rounded() };
        let own = self.symbol(Source::Cofactor, range, true);
        self.define(&own, vec![(&own * 2).at_most(top), Fact::any([own.at_least(1), top.at_most(0)])]);
        Some(computed(range, Some(own), left.traits | right.traits, false))
    }

    fn remainder(&mut self, left: &Value, right: &Value) -> Value {
        // Nobody takes the remainder by 1 of a number that is sure to be whole.
        let range =
            Interval { whole: left.range.whole && right.constant() != Some(1.0), ..left.range }.remainder(right.range);
        let is_nan = left.has(traits::INFINITE) || self.may_be_zero(right);
        let wide = left.traits & right.traits & traits::WIDE;
        let own = (left.traits | right.traits) & (traits::NAN | traits::INEXACT) | wide | nan_if(is_nan);
        let (Some(top), Some(bottom)) = (&left.measure, &right.measure) else {
            return computed(range, None, own, true);
        };
        let rest = self.symbol(Source::Remainder(top.clone(), bottom.clone()), range, true);
        if bottom.as_constant().is_none() {
            let within = |size: Lin| vec![rest.below(&size), rest.above(-size)];
            let sign = Fact::either([vec![rest.at_least(0), rest.at_most(top)], vec![top.below(0), rest.at_most(0)]]);
            self.define(
                &rest,
                vec![Fact::either([within(bottom.clone()), within(-bottom), vec![bottom.equals(0)]]), sign],
            );
        }
        // Every few steps give each remainder of a small constant, but a large divisor makes a test rare.
        let is_rare = right.constant().is_none();
        let is_exact = !self.is_presumed(top) && !self.is_presumed(bottom);
        computed(range, Some(rest), own, is_exact).with_provenance(if is_rare { provenance::LOOSE } else { 0 })
    }

    pub fn root(&mut self, square: &Value) -> Value {
        let measure = square.measure.clone().map(|square| self.symbol(Source::Root(square), NOT_NEGATIVE, true));
        computed(NOT_NEGATIVE, measure, square.traits | nan_if(square.range.low < 0.0), false)
            .with_provenance(square.provenance)
    }

    pub fn rounded(&mut self, number: &Value, how: Rounding) -> Value {
        let range = number.range.rounded();
        if number.range.whole && (number.range != Interval::INTEGERS || !number.has(traits::INEXACT)) {
            let same = Value { measure: number.measure.clone(), ..Value::number_in(range) };
            return same.with_traits(number.traits).with_provenance(number.provenance);
        }
        let measure = number.measure.as_ref().map(|exact| {
            self.derived(range, &[exact], |whole| {
                let down = vec![whole.at_most(exact), (whole + 1).above(exact)];
                let up = vec![whole.at_least(exact), (whole - 1).below(exact)];
                match how {
                    Rounding::Ceil => up,
                    Rounding::Round => vec![(whole * 2 - 1).at_most(exact * 2), (whole * 2 + 1).above(exact * 2)],
                    Rounding::Trunc if number.range.low < 0.0 => {
                        vec![Fact::either([
                            [down, vec![exact.at_least(0)]].concat(),
                            [up, vec![exact.below(0)]].concat(),
                        ])]
                    }
                    _ => down,
                }
            })
        });
        computed(range, measure, number.traits, true).with_provenance(number.provenance)
    }

    /// The larger or smaller of two.
    pub fn extreme(&mut self, left: &Lin, right: &Lin, larger: bool, range: Interval) -> Lin {
        if let Some(difference) = (left - right).as_constant() {
            return if (difference > 0) == larger { left.clone() } else { right.clone() };
        }
        self.derived(range, &[left, right], |result| {
            let beyond = |side: &Lin| if larger { result.at_least(side) } else { result.at_most(side) };
            vec![beyond(left), beyond(right), Fact::any([result.equals(left), result.equals(right)])]
        })
    }

    fn bitwise(&mut self, op: BinaryOp, left: &Value, right: &Value, span: Span) -> Value {
        let shift = right.range.low;
        let is_shift =
            right.range.high == shift && (0.0..31.0).contains(&shift) && right.range.whole && right.traits == 0;
        let scale = Value::number(shift.exp2());
        let shifts_right = matches!(op, BinaryOp::RShift | BinaryOp::ZeroFillRShift);
        let is_linear = is_shift && (shifts_right || op == BinaryOp::LShift || (op == BinaryOp::BitOr && shift == 0.0));
        let is_big = left.kinds == kinds::BIGINT;
        if !is_linear {
            let bits = rough_bits(op, left, right, is_big);
            let sides = left
                .measure
                .as_ref()
                .zip(right.measure.as_ref())
                .filter(|_| op == BinaryOp::BitAnd && bits.range.count() > 2.0);
            let whole = sides.and_then(|(a, b)| {
                [(a, b), (b, a)].into_iter().find(|(own, less)| (*own - *less).as_constant() == Some(1))
            });
            let is_count = [left, right].iter().all(|it| it.range.whole) && !is_big;
            let measure = whole
                .filter(|_| is_count)
                .map(|(own, _)| self.symbol(Source::LowestBitCleared(own.clone()), bits.range, true));
            return Value { measure, ..bits };
        }
        let whole = self.rounded(left, Rounding::Trunc);
        let operand = if op == BinaryOp::LShift { self.multiple(&whole, &scale) } else { whole };
        let room = if op == BinaryOp::ZeroFillRShift { Interval::UINT32 } else { Interval::INT32 };
        let kept = if is_big { operand } else { self.wrapped(&operand, room, span) };
        if !shifts_right || shift == 0.0 {
            return kept;
        }
        let quotient = self.quotient(&kept, &scale);
        // Halving is exact.
        let exact = Value { traits: kept.traits, ..quotient };
        self.rounded(&exact, Rounding::Floor)
    }

    /// A whole number that is brought into 32 bits. NaN and the infinities become 0.
    fn wrapped(&mut self, number: &Value, room: Interval, span: Span) -> Value {
        let is_regular = !number.has(traits::NAN | traits::INFINITE);
        if is_regular && room.contains(number.range) {
            return number.clone();
        }
        let Some(own) = number.measure.clone() else { return rough_bits(BinaryOp::LShift, number, number, false) };
        let (low, high) = (room.low as i128, room.high as i128);
        let is_inside = is_regular
            && !self.is_loose(&own)
            && self.claim(-&own + high, Claim::ForUsualSizes, span)
            && self.claim(&own - low, Claim::ForUsualSizes, span);
        if is_inside {
            return number.clone().with_traits(traits::INEXACT);
        }
        // All of 32 bits is no bound that a user would call constant, so the range is left open.
        let range = match room.contains(number.range) {
            true => number.range.join(Interval::point(0.0)),
            false => {
                if low == 0 {
                    Interval::LENGTHS
                } else {
                    Interval::INTEGERS
                }
            }
        };
        let result = self.derived(range, &[&own], |result| {
            let above = vec![own.above(high), result.below(&own)];
            let options = [vec![result.equals(&own)], above, vec![own.below(low)]];
            vec![Fact::either(options.into_iter().chain((!is_regular).then(|| vec![result.equals(0)])))]
        });
        self.loosen(&result);
        let value = Value { measure: Some(result), ..Value::number_in(range) };
        value.with_traits(number.traits & traits::INEXACT).with_provenance(number.provenance)
    }
}

fn sum(left: &Value, right: &Value, subtracts: bool) -> Value {
    let range = left.range.plus(if subtracts { right.range.negated() } else { right.range });
    let measure = left.measure.clone().zip(right.measure.clone()).map(|(a, b)| if subtracts { a - b } else { a + b });
    let both = left.traits | right.traits;
    let is_step = [left, right].iter().any(|side| side.range.magnitude() <= 1024.0);
    let is_exact = range.whole && (range.magnitude() <= MAX_SAFE || both & traits::WIDE == 0);
    let own =
        nan_if(left.has(traits::INFINITE) && right.has(traits::INFINITE)) | if is_step { 0 } else { traits::WIDE };
    computed(range, measure, both | own, is_exact)
}

fn rough_bits(op: BinaryOp, left: &Value, right: &Value, is_big: bool) -> Value {
    let with_zero = |side: &Value| side.range.rounded().join(Interval::point(0.0));
    let range = match op {
        BinaryOp::BitAnd => with_zero(left).masked(with_zero(right)),
        BinaryOp::BitOr | BinaryOp::BitXor => with_zero(left).mixed(with_zero(right)),
        BinaryOp::ZeroFillRShift => Interval::LENGTHS,
        _ => Interval::INTEGERS,
    };
    let range = if range == Interval::INT32 { Interval::INTEGERS } else { range };
    let is_masked = op == BinaryOp::BitAnd && right.constant() == Some(range.high);
    let own = if is_big {
        traits::WIDE | traits::INEXACT
    } else if is_masked {
        0
    } else {
        (left.traits | right.traits) & traits::INEXACT
    };
    Value::number_in(range).with_traits(own).with_provenance(if range.count() <= 2.0 { 0 } else { provenance::LOOSE })
}
