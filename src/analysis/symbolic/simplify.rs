//! Rewrites that keep a term's meaning and bring different spellings together.

use super::sorts::Sort;
use super::term::{Finding, Op, Term, Terms};
use super::types::kinds;
use crate::base::js_value::{Data, Text};
use crate::base::regex::Units;
use crate::builtins::{Builtin, Member as M, Owner};
use crate::frontend::ir::BinaryOp;
use crate::solver::regular_languages::Language;

/// A table with more entries than this is not spelt out as a choice.
const LONGEST_CHOICE: usize = 32;

const LONGEST_COPIED_CHAIN: usize = 16;

impl Terms {
    /// `None` if the application is already as simple as it gets.
    pub(super) fn simplify(&self, op: &Op, args: &[Term]) -> Option<Term> {
        match op {
            Op::Choose => return self.simplify_choice(args[0], args[1], args[2]),
            Op::Array | Op::Record(_) | Op::Table { .. } => return None,
            _ if args.is_empty() => return None,
            _ => {}
        }
        let constants: Option<Vec<_>> = args.iter().map(|arg| self.data(*arg)).collect();
        if let Some(value) = constants.and_then(|values| self.evaluate(op, &values)) {
            return Some(self.constant(&value));
        }
        self.through_choice(op, args).or_else(|| self.simplify_sequence(op, args)).or_else(|| match *args {
            [only] => self.simplify_unary(op, only),
            [left, right] => self.simplify_binary(op, left, right),
            _ => None,
        })
    }

    fn simplify_choice(&self, condition: Term, then: Term, otherwise: Term) -> Option<Term> {
        let settled = |arm: Term, truth: Term| {
            let node = self.node(arm);
            match node.args[..] {
                [inner, first, second] if node.op == Op::Choose && inner == condition => {
                    if truth == Term::TRUE {
                        first
                    } else {
                        second
                    }
                }
                _ if arm == condition => truth,
                _ => arm,
            }
        };
        let (node, arms) = (self.node(condition), (settled(then, Term::TRUE), settled(otherwise, Term::FALSE)));
        match (condition, then, otherwise) {
            (_, Term::TRUE, Term::FALSE) => Some(condition),
            _ if then == otherwise => Some(then),
            _ if node.op == Op::Choose && node.args[1..] == [Term::FALSE, Term::TRUE] => {
                Some(self.choose(node.args[0], otherwise, then))
            }
            _ if arms != (then, otherwise) => Some(self.choose(condition, arms.0, arms.1)),
            _ => None,
        }
    }

    /// Applies an operator to each arm of a choice, where the arms then simplify.
    fn through_choice(&self, op: &Op, args: &[Term]) -> Option<Term> {
        let at = args.iter().position(|arg| self.node(*arg).op == Op::Choose && !self.kind(*arg).is_bool())?;
        let choice = self.node(args[at]);
        let is_structural =
            at == 0 && matches!(op, Op::Length | Op::Element | Op::Field(_) | Op::Has(_) | Op::Truthy | Op::TypeOf);
        let is_constant = |term: &Term| self.node(*term).args.is_empty() && self.data(*term).is_some();
        let others_constant = args.iter().enumerate().all(|(other, arg)| other == at || is_constant(arg));
        // A long chain that is compared with each of its results would be copied for each.
        let next = |link: &Term| Some(self.node(*link)).filter(|it| it.op == Op::Choose).map(|it| it.args[2]);
        let tells_apart = matches!(op, Op::Identical | Op::LooselyEqual)
            && std::iter::successors(Some(args[at]), next).nth(LONGEST_COPIED_CHAIN).is_none()
            && (choice.kind.kinds.count_ones() > 1 || choice.args[1..].iter().any(is_constant));
        (is_structural || (others_constant && (tells_apart || choice.args[1..].iter().all(is_constant)))).then(|| {
            let with = |arm: Term| self.apply(op.clone(), &[&args[..at], &[arm], &args[at + 1..]].concat());
            self.choose(choice.args[0], with(choice.args[1]), with(choice.args[2]))
        })
    }

    fn simplify_unary(&self, op: &Op, operand: Term) -> Option<Term> {
        let (node, kind, zero) = (self.node(operand), self.kind(operand), self.number(0.0));
        let sort = if let Op::View(sort) = node.op { Some(self.sort(sort)) } else { None };
        let declared = |name: &Text| match sort.as_deref() {
            Some(Sort::Record(fields, is_open)) => {
                Some(fields.iter().find(|field| field.0 == *name).cloned()).filter(|it| it.is_some() || !is_open)
            }
            _ => None,
        };
        Some(match (op, &node.op) {
            (Op::Truthy, _) => match kind.kinds {
                kinds::BOOL => operand,
                kinds::STRING => self.less(zero, self.length(operand)),
                _ if kind.is_ordered() => self.not(self.identical(operand, zero)),
                _ if matches!(node.op, Op::Ref(_)) || !kind.may_be(!(kinds::ARRAY | kinds::RECORD)) => Term::TRUE,
                _ => return None,
            },
            (Op::TypeOf, _) => self.string(match kind.kinds {
                kinds::BOOL => "boolean",
                kinds::NUMBER => "number",
                kinds::STRING => "string",
                kinds::ARRAY | kinds::RECORD => "object",
                _ => return None,
            }),
            (Op::Is(wide), Op::View(narrow)) if self.includes(*wide, *narrow) => Term::TRUE,
            (Op::ToNumber, _) if kind.kinds == kinds::NUMBER => operand,
            (Op::ToNumber, _) if kind.is_bool() => self.choose(operand, self.number(1.0), zero),
            (Op::ToNumber, Op::Element)
                if self.is_character(operand)
                    && (48.0..=57.0).contains(&self.kind(self.code(operand)).range.low)
                    && self.kind(self.code(operand)).range.high <= 57.0 =>
            {
                self.offset(self.code(operand), -48.0)
            }
            (Op::Call(Builtin::Global(Owner::ParseInt | Owner::ParseFloat)), Op::Searched(_, Finding::Numeral(_))) => {
                self.apply(Op::ToNumber, &[operand])
            }
            (Op::ToText, _) if kind.kinds == kinds::STRING => operand,
            (Op::Floor, _) if kind.is_ordered() && kind.range.whole => operand,
            (Op::Negate, Op::Negate) if self.kind(node.args[0]).kinds == kinds::NUMBER => node.args[0],
            (Op::IsInteger, _) if kind.is_integer() => Term::TRUE,
            (Op::IsInteger, _) if !kind.may_be(kinds::NUMBER) => Term::FALSE,
            (Op::Call(Builtin::Static(Owner::Array, M::IsArray)), _) if kind.kinds == kinds::ARRAY => Term::TRUE,
            (Op::Call(Builtin::Static(Owner::Array, M::IsArray)), _) if !kind.may_be(kinds::ARRAY) => Term::FALSE,
            (Op::Length, Op::Array) => self.number(node.args.len() as f64),
            (Op::Length, Op::Push) => self.offset(self.length(node.args[0]), 1.0),
            (Op::Length, Op::Filled) => node.args[0],
            (Op::Length, Op::Store | Op::Call(Builtin::Method(Owner::Array, M::ToReversed))) => {
                self.length(node.args[0])
            }
            (Op::Length, Op::Call(Builtin::Method(Owner::String, M::Slice)))
                if let [whole, from] = node.args[..]
                    && self.as_number(from).is_some_and(|from| from > 0.0 && from.fract() == 0.0) =>
            {
                let length = self.length(whole);
                self.choose(self.less(length, from), zero, self.arithmetic(BinaryOp::Sub, length, from))
            }
            (Op::Length, _) if self.is_character(operand) => self.number(1.0),
            (Op::Field(name), Op::Record(names)) => {
                names.iter().position(|found| found == name).map_or(Term::UNDEFINED, |at| node.args[at])
            }
            (Op::Has(name), Op::Record(names)) => Term(u32::from(names.contains(name))),
            (Op::Field(name), _) => match declared(name)? {
                None => Term::UNDEFINED,
                Some((_, _, sort)) => {
                    let raw = self.apply(Op::Part, &[operand, self.apply(Op::String(name.clone()), &[])]);
                    self.choose(self.apply(Op::Has(name.clone()), &[operand]), self.view(raw, sort), Term::UNDEFINED)
                }
            },
            (Op::Has(name), _) => match declared(name)? {
                Some((_, true, _)) => return None,
                field => Term(u32::from(field.is_some())),
            },
            (Op::InLanguage(Language::EVERYTHING), _) => Term::TRUE,
            (Op::InLanguage(language), _) if self.is_character(operand) => {
                let units = self.languages.borrow_mut().single_units(*language);
                self.is_among(self.code(operand), &units)
            }
            _ => return None,
        })
    }

    fn is_character(&self, term: Term) -> bool {
        let node = self.node(term);
        node.op == Op::Element && self.kind(node.args[0]).kinds == kinds::STRING
    }

    pub(super) fn code(&self, character: Term) -> Term {
        self.apply(Op::Code, &[character])
    }

    pub(super) fn is_among(&self, code: Term, units: &Units) -> Term {
        let between = |(low, high): &(u16, u16)| {
            if low == high {
                return self.identical(code, self.number((*low).into()));
            }
            self.all([self.at_most(self.number((*low).into()), code), self.at_most(code, self.number((*high).into()))])
        };
        self.any(units.ranges().iter().map(between))
    }

    fn simplify_binary(&self, op: &Op, left: Term, right: Term) -> Option<Term> {
        let (first, second) = (self.kind(left), self.kind(right));
        let is_ordered = first.is_ordered() && second.is_ordered();
        let is_nan = |kind: super::Type| !kind.may_be(!(kinds::NUMBER | kinds::UNDEFINED)) && kind.range.is_empty();
        let is_text_with_number =
            matches!((first.kinds, second.kinds), (kinds::STRING, kinds::NUMBER) | (kinds::NUMBER, kinds::STRING));
        let as_code = |term: Term| {
            (self.is_character(term) || self.as_text(term).is_some_and(|text| text.len() == 1)).then(|| self.code(term))
        };
        if let (Op::Less | Op::AtMost | Op::Identical | Op::Same, Some(left), Some(right)) =
            (op, as_code(left), as_code(right))
        {
            return Some(self.apply(op.clone(), &[left, right]));
        }
        Some(match op {
            Op::Less | Op::AtMost if is_nan(first) || is_nan(second) => Term::FALSE,
            Op::Less | Op::AtMost if first.is_bool() || second.is_bool() || is_text_with_number => {
                self.apply(op.clone(), &[self.apply(Op::ToNumber, &[left]), self.apply(Op::ToNumber, &[right])])
            }
            Op::Less if is_ordered && first.range.high < second.range.low => Term::TRUE,
            Op::Less if left == right || (is_ordered && first.range.low >= second.range.high) => Term::FALSE,
            Op::AtMost if is_ordered || first.kinds | second.kinds == kinds::STRING => self.not(self.less(right, left)),
            Op::LooselyEqual if !first.may_be(!kinds::NULLISH) => self.is_nullish(right),
            Op::LooselyEqual if !second.may_be(!kinds::NULLISH) => self.is_nullish(left),
            Op::LooselyEqual if first.kinds == second.kinds && first.kinds.count_ones() == 1 => {
                self.identical(left, right)
            }
            Op::Identical | Op::Same => return self.simplify_equality(op, left, right),
            Op::Max | Op::Min if is_nan(first) || is_nan(second) => self.number(f64::NAN),
            Op::Max if is_ordered => self.choose(self.less(left, right), right, left),
            Op::Min if is_ordered => self.choose(self.less(right, left), right, left),
            Op::Max | Op::Min if right < left => self.apply(op.clone(), &[right, left]),
            Op::Arithmetic(op) => return self.simplify_arithmetic(*op, left, right, is_nan(first) || is_nan(second)),
            Op::Element => return self.simplify_element(left, right),
            Op::Push if self.node(left).op == Op::Array => {
                self.apply(Op::Array, &[&self.node(left).args[..], &[right]].concat())
            }
            _ => return None,
        })
    }

    fn simplify_equality(&self, op: &Op, left: Term, right: Term) -> Option<Term> {
        let (first, second) = (self.node(left), self.node(right));
        let (mine, theirs) = (first.kind, second.kind);
        let is_plain = |kind: super::Type| !kind.nan && !kind.may_be(kinds::OBJECT);
        let only_numbers = mine.kinds & theirs.kinds == kinds::NUMBER && !(mine.nan && theirs.nan && *op == Op::Same);
        let is_apart = mine.range.high < theirs.range.low
            || theirs.range.high < mine.range.low
            || mine.range.is_empty()
            || theirs.range.is_empty();
        let pairwise = |pairs: Vec<(Term, Term)>| self.all(pairs.into_iter().map(|(a, b)| self.same(a, b)));
        Some(match (&first.op, &second.op) {
            (Op::Ref(_), Op::Ref(_)) => Term(u32::from(left == right)),
            (Op::Ref(_), _) | (_, Op::Ref(_)) if mine.may_be(kinds::OBJECT) && theirs.may_be(kinds::OBJECT) => {
                return None;
            }
            _ if mine.kinds & theirs.kinds == 0 || (only_numbers && is_apart) => Term::FALSE,
            _ if left == right && (*op == Op::Same || is_plain(mine)) => Term::TRUE,
            _ if *op == Op::Same && (is_plain(mine) || is_plain(theirs)) => self.identical(left, right),
            (Op::Array, Op::Array) if *op == Op::Same && first.args.len() != second.args.len() => Term::FALSE,
            (Op::Array, Op::Array) if *op == Op::Same => {
                pairwise(first.args.iter().copied().zip(second.args.iter().copied()).collect())
            }
            (Op::Record(names), Op::Record(others)) if *op == Op::Same => {
                let partner = |(name, value): (&Text, &Term)| {
                    Some((*value, second.args[others.iter().position(|other| other == name)?]))
                };
                let pairs: Option<Vec<_>> = names.iter().zip(&first.args).map(partner).collect();
                pairs.filter(|_| names.len() == others.len()).map_or(Term::FALSE, pairwise)
            }
            _ if mine.is_bool() && theirs.is_bool() => self.choose(left, right, self.not(right)),
            _ if right < left => self.apply(op.clone(), &[right, left]),
            _ => return self.equals_constant(left, right).or_else(|| self.equals_constant(right, left)),
        })
    }

    fn equals_constant(&self, term: Term, constant: Term) -> Option<Term> {
        let node = self.node(term);
        match (&node.op, self.as_text(constant)) {
            (Op::Arithmetic(BinaryOp::Mod), _)
                if self.as_number(constant) == Some(0.0) && self.as_number(node.args[1]) == Some(1.0) =>
            {
                (self.kind(node.args[0]).kinds == kinds::NUMBER).then(|| self.apply(Op::IsInteger, &node.args[..1]))
            }
            (_, Some(text)) if text.is_empty() && node.kind.kinds == kinds::STRING => Some(self.not(self.truthy(term))),
            (Op::ToText, Some(text)) if self.kind(node.args[0]).kinds == kinds::NUMBER => {
                let number = Data::String(text.clone()).to_number();
                (Data::Number(number).to_text() != text).then_some(Term::FALSE)
            }
            (_, Some(_)) if self.is_character(term) => Some(Term::FALSE),
            _ => None,
        }
    }

    fn simplify_arithmetic(&self, op: BinaryOp, left: Term, right: Term, has_nan: bool) -> Option<Term> {
        let (first, second) = (self.kind(left), self.kind(right));
        let is_numeric = |kind: super::Type| !kind.may_be(kinds::STRING | kinds::OBJECT);
        let converts = |kind: super::Type| kind.is_bool() || (kind.kinds == kinds::STRING && op != BinaryOp::Add);
        if op == BinaryOp::Add && !(is_numeric(first) && is_numeric(second)) {
            let is_empty = |term| self.as_text(term).is_some_and(|text| text.is_empty());
            return [(left, right), (right, left)]
                .into_iter()
                .find(|(empty, _)| is_empty(*empty))
                .map(|(_, other)| self.apply(Op::ToText, &[other]));
        }
        let is_float = matches!(op, BinaryOp::Add | BinaryOp::Sub | BinaryOp::Mul | BinaryOp::Div | BinaryOp::Mod);
        let commutes =
            matches!(op, BinaryOp::Add | BinaryOp::Mul | BinaryOp::BitAnd | BinaryOp::BitOr | BinaryOp::BitXor);
        let is_infinite = |term| self.as_number(term).is_some_and(f64::is_infinite);
        Some(match op {
            _ if converts(first) || converts(second) => {
                self.arithmetic(op, self.apply(Op::ToNumber, &[left]), self.apply(Op::ToNumber, &[right]))
            }
            _ if has_nan && is_float => self.number(f64::NAN),
            BinaryOp::Add | BinaryOp::Sub if is_infinite(left) && second.is_finite() => left,
            BinaryOp::Add if is_infinite(right) && first.is_finite() => right,
            BinaryOp::Sub if is_infinite(right) && first.is_finite() => self.apply(Op::Negate, &[right]),
            BinaryOp::Mod if first.is_integer() && second.is_integer() && second.range.has(0.0) => {
                let remainder = self.apply(Op::Remainder, &[left, right]);
                self.choose(self.identical(right, self.number(0.0)), self.number(f64::NAN), remainder)
            }
            BinaryOp::Exp if self.as_number(right) == Some(2.0) => self.arithmetic(BinaryOp::Mul, left, left),
            BinaryOp::Mul if self.as_number(right) == Some(0.5) => {
                self.arithmetic(BinaryOp::Div, left, self.number(2.0))
            }
            _ if commutes && right < left => self.arithmetic(op, right, left),
            _ => return None,
        })
    }

    fn simplify_element(&self, sequence: Term, index: Term) -> Option<Term> {
        let node = self.node(sequence);
        let earlier = || self.apply(Op::Element, &[node.args[0], index]);
        Some(match &node.op {
            Op::Array => match (self.as_number(index), node.args.split_last()) {
                (Some(at), _) => node.args.get(at as usize).copied().unwrap_or(Term::UNDEFINED),
                (None, None) => Term::UNDEFINED,
                (None, Some(_)) if node.args.len() > LONGEST_CHOICE => return None,
                (None, Some((last, others))) => others.iter().enumerate().rev().fold(*last, |later, (at, item)| {
                    self.choose(self.identical(index, self.number(at as f64)), *item, later)
                }),
            },
            Op::Element if self.is_character(sequence) => sequence,
            Op::Filled => node.args[1],
            Op::Push => self.choose(self.identical(index, self.length(node.args[0])), node.args[1], earlier()),
            Op::Store => self.choose(self.identical(index, node.args[1]), node.args[2], earlier()),
            Op::View(sort) => match &*self.sort(*sort) {
                Sort::Array { item, .. } => self.view(self.apply(Op::Part, &[sequence, index]), *item),
                _ => return None,
            },
            _ => return None,
        })
    }
}
