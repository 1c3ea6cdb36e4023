//! BigInts that are constant and fit in 128 bits, which is enough to follow one input. Any other use is unknown.

use super::*;
use crate::frontend::ir::{Literal, UnaryOp};
use crate::solver::linear::MAX_SAFE;

impl SymbolicExecutor<'_> {
    pub(super) fn big(&self, value: Term) -> Option<i128> {
        if self.terms.kind(value).kinds != kinds::OTHER {
            return None;
        }
        if let (_, Object::Big(number)) = self.object(value)? { Some(number) } else { None }
    }

    fn new_big(&mut self, number: i128) -> Term {
        self.add_object(Object::Big(number), None)
    }

    /// `rounded` is the nearest double, so a large literal is read from its text.
    pub(super) fn big_literal(&mut self, rounded: f64, span: Span) -> Term {
        let digits = self.program.text(span).trim_end_matches('n').replace('_', "");
        let written = digits.strip_prefix("0x").map_or_else(|| digits.parse(), |hex| i128::from_str_radix(hex, 16));
        match Some(rounded as i128)
            .filter(|_| rounded.abs() <= MAX_SAFE)
            .or(written.ok().filter(|it| *it as f64 == rounded))
        {
            Some(number) => self.new_big(number),
            None => self.unknown("a BigInt of this size", span),
        }
    }

    pub(super) fn big_unary(&mut self, op: UnaryOp, operand: Term) -> Option<Term> {
        let number = self.big(operand)?;
        Some(match op {
            UnaryOp::Not => Term(u32::from(number == 0)),
            UnaryOp::IsNullish => Term::FALSE,
            UnaryOp::TypeOf => self.terms.string("bigint"),
            UnaryOp::Numeric => operand,
            UnaryOp::Negate => self.new_big(number.checked_neg()?),
            UnaryOp::BitNot => self.new_big(!number),
            UnaryOp::Plus => return None,
        })
    }

    /// `written` is the expression that gave `right`.
    pub(super) fn big_binary(&mut self, op: BinaryOp, [left, right]: [Term; 2], written: ExprId) -> Option<Term> {
        let terms = self.terms;
        // The 1 within `++` and `--` is of the type of what they change.
        let is_step = || {
            let text = self.program.text(self.program[written].span);
            matches!(self.program[written].kind, Kind::Literal(Literal::Number(1.0)))
                && (text.contains("++") || text.contains("--"))
        };
        let (first, second) = match (self.big(left), self.big(right)) {
            (None, None) => return None,
            (Some(first), Some(second)) => (first, second),
            (Some(first), None) if is_step() => (first, 1),
            (first, second) => {
                let other = terms.as_number(if first.is_some() { right } else { left });
                let other = other.filter(|it| it.fract() == 0.0 && it.abs() <= MAX_SAFE)? as i128;
                let order = first.unwrap_or(other).cmp(&second.unwrap_or(other));
                let is_strict = matches!(op, BinaryOp::EqEqEq | BinaryOp::NotEqEq);
                return if is_strict { Some(Term(u32::from(op == BinaryOp::NotEqEq))) } else { compared(op, order) };
            }
        };
        let bits = u32::try_from(second).ok().filter(|bits| *bits < 127);
        let result = match op {
            BinaryOp::Add => first.checked_add(second),
            BinaryOp::Sub => first.checked_sub(second),
            BinaryOp::Mul => first.checked_mul(second),
            BinaryOp::Div => first.checked_div(second),
            BinaryOp::Mod => first.checked_rem(second),
            BinaryOp::Exp => first.checked_pow(bits?),
            BinaryOp::LShift => first.checked_mul(1 << bits?),
            BinaryOp::RShift => Some(first >> bits?),
            BinaryOp::BitAnd => Some(first & second),
            BinaryOp::BitOr => Some(first | second),
            BinaryOp::BitXor => Some(first ^ second),
            _ => return compared(op, first.cmp(&second)),
        };
        Some(self.new_big(result?))
    }

    /// The conversions to and from a BigInt.
    pub(super) fn big_function(&mut self, builtin: Builtin, first: Term, span: Span) -> Option<Term> {
        let Builtin::Global(function) = builtin else { return None };
        Some(match (function, self.big(first)) {
            (Owner::BigInt, Some(_)) => first,
            (Owner::Number, Some(number)) => self.terms.number(number as f64),
            (Owner::String, Some(number)) => self.terms.string(&number.to_string()),
            (Owner::BigInt, None) => match self.terms.data(first)? {
                Data::Number(number) if number.fract() != 0.0 => self.throw(Owner::RangeError, span),
                Data::Number(number) if number.abs() < 1e38 => self.new_big(number as i128),
                Data::String(digits) => self.new_big(String::from_utf16(&digits).ok()?.parse().ok()?),
                _ => return None,
            },
            _ => return None,
        })
    }
}

fn compared(op: BinaryOp, order: std::cmp::Ordering) -> Option<Term> {
    Some(Term(u32::from(match op {
        BinaryOp::Lt => order.is_lt(),
        BinaryOp::LtEq => order.is_le(),
        BinaryOp::Gt => order.is_gt(),
        BinaryOp::GtEq => order.is_ge(),
        BinaryOp::EqEq | BinaryOp::EqEqEq => order.is_eq(),
        BinaryOp::NotEq | BinaryOp::NotEqEq => order.is_ne(),
        _ => return None,
    })))
}
