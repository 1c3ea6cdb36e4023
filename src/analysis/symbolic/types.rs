//! What a term can be, as far as its operator and operands tell.

use super::sorts::Sort;
use super::term::{Finding, Op, Term, Terms};
use crate::base::interval::Interval;
use crate::builtins::{Builtin, Gives, Member as M, Owner};
use crate::frontend::ir::BinaryOp;

pub mod kinds {
    pub use crate::analysis::primitives::*;

    pub const ARRAY: u8 = 32;
    pub const RECORD: u8 = 64;
    /// Functions, big integers, symbols and all other objects.
    pub const OTHER: u8 = 128;
    pub const OBJECT: u8 = ARRAY | RECORD | OTHER;
    pub const DATA: u8 = !OTHER;
}

/// Proofs take arrays and strings to be shorter than this.
pub const LONGEST: f64 = ((1 << 30) - 1) as f64;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Type {
    pub kinds: u8,
    /// Of a number, apart from NaN.
    pub range: Interval,
    pub nan: bool,
}

impl Type {
    pub fn of(kinds: u8) -> Self {
        let is_number = kinds & kinds::NUMBER != 0;
        Self { kinds, range: if is_number { Interval::ALL } else { Interval::EMPTY }, nan: is_number }
    }

    fn number(range: Interval, nan: bool) -> Self {
        Self { kinds: kinds::NUMBER, range, nan }
    }

    pub fn is_bool(self) -> bool {
        self.kinds == kinds::BOOL
    }

    /// A number that is not NaN, and so has its place in an order.
    pub fn is_ordered(self) -> bool {
        self.kinds == kinds::NUMBER && !self.nan
    }

    pub fn is_finite(self) -> bool {
        self.is_ordered() && self.range.is_finite()
    }

    pub fn is_integer(self) -> bool {
        self.is_finite() && self.range.whole
    }

    pub fn may_be(self, kinds: u8) -> bool {
        self.kinds & kinds != 0
    }

    fn join(self, other: Self) -> Self {
        Self { kinds: self.kinds | other.kinds, range: self.range.join(other.range), nan: self.nan || other.nan }
    }

    fn as_number(self) -> Self {
        match self.kinds & !(kinds::NUMBER | kinds::UNDEFINED) {
            0 => Self::number(self.range, self.nan || self.may_be(kinds::UNDEFINED)),
            _ => Self::of(kinds::NUMBER),
        }
    }
}

impl Terms {
    pub(super) fn type_of(&self, op: &Op, args: &[Term]) -> Type {
        let arg = |at: usize| self.kind(args[at]);
        let numeric =
            |change: fn(Interval) -> Interval| Type { range: change(arg(0).as_number().range), ..arg(0).as_number() };
        match op {
            Op::Undefined => Type::of(kinds::UNDEFINED),
            Op::Null => Type::of(kinds::NULL),
            Op::Number(bits) if f64::from_bits(*bits).is_nan() => Type::number(Interval::EMPTY, true),
            Op::Number(bits) => Type::number(Interval::point(f64::from_bits(*bits)), false),
            Op::String(_) | Op::TypeOf | Op::ToText => Type::of(kinds::STRING),
            Op::Element if arg(0).kinds == kinds::STRING => Type::of(kinds::STRING),
            Op::Element => Type::of(self.element_kinds(args[0])),
            Op::Param(_) | Op::Field(_) | Op::Part => Type::of(u8::MAX),
            Op::State(_, kinds) => Type::of(*kinds),
            Op::Ref(_) => Type::of(kinds::OTHER),
            Op::Choose => arg(1).join(arg(2)),
            Op::Array | Op::Push | Op::Store | Op::Filled | Op::CodePoints => Type::of(kinds::ARRAY),
            Op::Record(_) | Op::Table { .. } => Type::of(kinds::RECORD),
            Op::View(sort) => match &*self.sort(*sort) {
                Sort::Number(range) => Type::number(*range, false),
                Sort::Boolean => Type::of(kinds::BOOL),
                Sort::String { .. } => Type::of(kinds::STRING),
                Sort::Array { .. } => Type::of(kinds::ARRAY),
                Sort::Record(..) => Type::of(kinds::RECORD),
                _ => Type::of(kinds::OBJECT),
            },
            Op::Length => Type::number(self.length_range(args[0]), false),
            Op::Code => Type::number(self.code_range(args[0]), false),
            Op::ToNumber if matches!(self.node(args[0]).op, Op::Searched(_, Finding::Numeral(_))) => {
                Type::number(Interval::whole(0.0, f64::INFINITY), false)
            }
            Op::ToNumber => arg(0).as_number(),
            Op::Remainder if arg(0).is_finite() && arg(1).is_finite() => {
                Type::number(arg(0).range.remainder(arg(1).range), false)
            }
            Op::Remainder => Type::of(kinds::NUMBER),
            Op::Negate => numeric(Interval::negated),
            Op::Floor => numeric(Interval::rounded),
            Op::Max | Op::Min => Type::number(Interval::ALL, true),
            Op::Arithmetic(op) => arithmetic(*op, arg(0), arg(1)),
            Op::Searched(_, Finding::Has(_)) => Type::of(kinds::BOOL),
            Op::Searched(_, Finding::Group(_) | Finding::Numeral(_) | Finding::Replaced) | Op::Stretch { .. } => {
                Type::of(kinds::STRING)
            }
            Op::Searched(_, Finding::All | Finding::Pieces) => Type::of(kinds::ARRAY),
            Op::Rebind | Op::Without | Op::InPropertyOrder | Op::Listed(_) | Op::Sorted(_) => Type::of(kinds::ARRAY),
            Op::KeyAt { .. } => Type::number(Interval::whole(-1.0, LONGEST), false),
            Op::Opaque(term) => self.kind(*term),
            Op::FoundAt | Op::Searched(_, Finding::Position) => Type::number(Interval::whole(0.0, LONGEST), false),
            Op::Call(builtin) => result_type(*builtin, arg(0)),
            Op::Bool(_) | Op::Is(_) | Op::Truthy | Op::IsInteger | Op::Has(_) | Op::InLanguage(_) | Op::Matches(_) => {
                Type::of(kinds::BOOL)
            }
            Op::Less | Op::AtMost | Op::Identical | Op::LooselyEqual | Op::Same | Op::IsConvertible | Op::IsJson => {
                Type::of(kinds::BOOL)
            }
        }
    }

    fn element_kinds(&self, array: Term) -> u8 {
        let node = self.node(array);
        match node.op {
            Op::Array => node.args.iter().fold(0, |kinds, item| kinds | self.kind(*item).kinds),
            Op::Call(Builtin::Method(Owner::String, M::Split)) | Op::CodePoints => kinds::STRING,
            // With groups, a text that is too long to search could give undefined as well.
            Op::Searched(..) if self.data(node.args[0]).is_none() => kinds::STRING,
            Op::Call(Builtin::Method(Owner::Array, M::Slice | M::ToReversed)) => self.element_kinds(node.args[0]),
            _ if self.has_other_sort() => u8::MAX,
            _ => kinds::DATA,
        }
    }

    fn length_range(&self, sequence: Term) -> Interval {
        let any = Interval::whole(0.0, LONGEST);
        let Op::View(sort) = self.node(sequence).op else { return any };
        match &*self.sort(sort) {
            Sort::Array { length, .. } | Sort::String { length, .. } => {
                Interval::whole(length.low.max(0.0), length.high.min(LONGEST))
            }
            _ => any,
        }
    }

    fn code_range(&self, character: Term) -> Interval {
        let node = self.node(character);
        if let (Op::Element, Some(text)) = (&node.op, node.args.first())
            && let Op::View(sort) = self.node(*text).op
            && let Sort::String { codes, .. } = &*self.sort(sort)
        {
            return *codes;
        }
        Interval::whole(0.0, 65535.0)
    }

    /// Whether a string may hold a character that takes two code units.
    pub fn may_have_pairs(&self, text: Term) -> bool {
        match self.as_text(text) {
            Some(text) => text.iter().any(|unit| (0xd800..0xe000).contains(unit)),
            None => self.code_range(self.apply(Op::Element, &[text, self.number(0.0)])).high >= 55_296.0,
        }
    }
}

/// `subject` is the receiver, or else the first argument.
fn result_type(builtin: Builtin, subject: Type) -> Type {
    use Builtin::{Global, Method, Static};
    match (builtin, builtin.row().map(|row| row.gives)) {
        (Static(Owner::Json, M::Parse), _) => Type::of(u8::MAX),
        (Static(Owner::Math, M::Imul), _) => Type::number(Interval::INT32, false),
        (Static(Owner::Math, M::Round), _) if subject.is_ordered() => Type::number(subject.range.rounded(), false),
        (Method(Owner::Array, _), Some(Gives::Like(_))) | (Method(_, M::Split), _) => Type::of(kinds::ARRAY),
        (Method(Owner::Array | Owner::String, _), Some(Gives::Text)) | (Static(_, M::FromCharCode), _) => {
            Type::of(kinds::STRING)
        }
        (Static(..) | Global(_), Some(Gives::Number)) => Type::of(kinds::NUMBER),
        (_, Some(Gives::Bool)) => Type::of(kinds::BOOL),
        (_, Some(Gives::Position)) => Type::number(Interval::whole(-1.0, LONGEST), false),
        _ => Type::of(u8::MAX),
    }
}

fn arithmetic(op: BinaryOp, left: Type, right: Type) -> Type {
    let textual = kinds::STRING | kinds::OBJECT;
    if op == BinaryOp::Add && (left.may_be(textual) || right.may_be(textual)) {
        let is_text = left.kinds == kinds::STRING || right.kinds == kinds::STRING;
        return Type::of(if is_text { kinds::STRING } else { kinds::STRING | kinds::NUMBER });
    }
    let (left, right) = (left.as_number(), right.as_number());
    let (first, second) = (left.range, right.range);
    let is_tame = left.is_finite() && right.is_finite();
    let is_one_tame = (left.is_finite() && right.is_ordered()) || (left.is_ordered() && right.is_finite());
    match op {
        _ if first.is_empty() || second.is_empty() => Type::of(kinds::NUMBER),
        BinaryOp::Add => Type::number(first.plus(second), !is_one_tame),
        BinaryOp::Sub => Type::number(first.plus(second.negated()), !is_one_tame),
        BinaryOp::Mul => {
            let is_scale = |side: Type| side.is_finite() && !side.range.has(0.0);
            Type::number(first.times(second), !(is_tame || (is_one_tame && (is_scale(left) || is_scale(right)))))
        }
        BinaryOp::Div if !second.has(0.0) => Type::number(first.over(second), !is_one_tame),
        BinaryOp::Mod => Type::number(first.remainder(second), !left.is_finite() || right.nan || second.has(0.0)),
        BinaryOp::BitAnd => Type::number(first.masked(second), false),
        BinaryOp::BitOr | BinaryOp::BitXor => Type::number(first.mixed(second), false),
        BinaryOp::RShift | BinaryOp::ZeroFillRShift if Interval::whole(0.0, i32::MAX.into()).contains(first) => {
            Type::number(Interval { low: 0.0, ..first }, false)
        }
        BinaryOp::LShift | BinaryOp::RShift => Type::number(Interval::INT32, false),
        BinaryOp::ZeroFillRShift => Type::number(Interval::UINT32, false),
        _ => Type::of(kinds::NUMBER),
    }
}
