//! The 32-bit operators, where they are arithmetic modulo 2^32.

use super::theory::Theory;
use crate::analysis::symbolic::term::{Op, Term};
use crate::base::interval::Interval;
use crate::builtins::{Builtin, Member as M, Owner};
use crate::frontend::ir::BinaryOp;
use crate::solver::linear::Lin;

const WORD: i128 = 1 << 32;

impl Theory<'_> {
    /// The whole number within `range` that has the same low 32 bits.
    fn wrapped(&mut self, value: Lin, range: Interval) -> Lin {
        let low = range.low as i128;
        if self.proves(&value.at_least(low)) && self.proves(&value.below(low + WORD)) {
            return value;
        }
        &value - self.quotient(&(&value - low), WORD) * WORD
    }

    /// The value of an operand, as far as the operator looks at it.
    pub(super) fn operand(&mut self, op: &Op, operand: Term) -> Lin {
        let is_bitwise = matches!(
            op,
            Op::Arithmetic(BinaryOp::BitAnd | BinaryOp::BitOr | BinaryOp::BitXor)
                | Op::Call(Builtin::Static(Owner::Math, M::Imul))
        );
        let (kind, value) = (self.terms.kind(operand), self.value(operand));
        let wraps = is_bitwise && kind.is_integer() && !Interval::INT32.contains(kind.range);
        if wraps { self.wrapped(value, Interval::INT32) } else { value }
    }

    /// A shift by a constant.
    pub(super) fn shifted(&mut self, op: BinaryOp, value: Lin, by: &Lin) -> Option<Lin> {
        let factor = by.as_constant().filter(|bits| (0..32).contains(bits)).map(|bits| 1 << bits)?;
        Some(match op {
            BinaryOp::LShift => self.wrapped(value * factor, Interval::INT32),
            _ => {
                let word = self.wrapped(value, if op == BinaryOp::RShift { Interval::INT32 } else { Interval::UINT32 });
                if factor == 1 { word } else { self.quotient(&word, factor) }
            }
        })
    }

    /// `Math.imul` by a small constant.
    pub(super) fn small_product(&mut self, operand: Term, factor: Term) -> Option<Lin> {
        let factor = Lin::exact(self.terms.as_number(factor)?)?.as_constant().filter(|it| it.abs() < 1 << 20)?;
        let value = self.safe_integer(operand)?;
        Some(self.wrapped(value * factor, Interval::INT32))
    }

    /// `x | 0`, `~x` and `x & 255`.
    pub(super) fn masked(&mut self, op: BinaryOp, operand: Term, mask: Term) -> Option<Lin> {
        let (mask, value) = (Lin::exact(self.terms.as_number(mask)?)?.as_constant()?, self.value(operand));
        let is_whole = self.terms.kind(operand).is_integer();
        if op == BinaryOp::BitAnd && is_whole && (0..1 << 31).contains(&mask) && (mask + 1).count_ones() == 1 {
            return Some(&value - self.quotient(&value, mask + 1) * (mask + 1));
        }
        let is_inverted = match (op, mask) {
            (BinaryOp::BitOr | BinaryOp::BitXor, 0) | (BinaryOp::BitAnd, -1 | 0xffff_ffff) => false,
            (BinaryOp::BitXor, -1) => true,
            _ => return None,
        };
        let word = match is_whole {
            true => self.wrapped(value, Interval::INT32),
            false => self
                .is_within(operand, &value, Interval::whole(0.0, i32::MAX.into()))
                .then(|| self.quotient(&value, 1))?,
        };
        Some(if is_inverted { -word - 1 } else { word })
    }

    /// `high | low` or `high ^ low`, where `low` fits below the bits that `high` may have.
    pub(super) fn joined(&mut self, high: Term, low: Term) -> Option<Lin> {
        let room = 1_u64 << self.zero_bits(high);
        let is_whole = [high, low].iter().all(|side| self.terms.kind(*side).is_integer());
        let rest = (is_whole && room > 1).then(|| self.value(low))?;
        self.is_within(low, &rest, Interval::whole(0.0, (room - 1) as f64)).then_some(())?;
        let sum = self.value(high) + rest;
        Some(self.wrapped(sum, Interval::INT32))
    }

    /// How many of the lowest bits of a whole number are sure to be 0.
    fn zero_bits(&self, term: Term) -> u32 {
        let (terms, node) = (self.terms, self.terms.node(term));
        let constant = |term: &Term| terms.as_number(*term).filter(|it| it.fract() == 0.0 && (0.0..4e9).contains(it));
        let bits = match (&node.op, &node.args[..]) {
            (Op::Arithmetic(BinaryOp::LShift), [_, by]) => constant(by).map_or(0, |by| by as u32 % 32),
            (Op::Arithmetic(BinaryOp::Mul), sides) if sides.iter().all(|side| terms.kind(*side).is_integer()) => {
                sides.iter().find_map(constant).map_or(0, |factor| (factor as u32).trailing_zeros())
            }
            (Op::Arithmetic(BinaryOp::BitOr | BinaryOp::BitXor), &[left, right]) => {
                self.zero_bits(left).min(self.zero_bits(right))
            }
            _ => 0,
        };
        bits.min(31)
    }
}
