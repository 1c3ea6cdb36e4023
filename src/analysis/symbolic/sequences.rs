//! Rewrites that look into the contents of collections, and into parts of strings and arrays.

use super::term::{Column, Op, Term, Terms};
use super::types::kinds;
use crate::builtins::{Builtin, Member as M, Owner};
use crate::frontend::ir::BinaryOp;

const SLICE: Op = Op::Call(Builtin::Method(Owner::Array, M::Slice));

impl Terms {
    pub(super) fn simplify_sequence(&self, op: &Op, args: &[Term]) -> Option<Term> {
        self.simplify_collection(op, args)
            .or_else(|| self.simplify_stretch(op, args))
            .or_else(|| self.simplify_suffix(op, args))
    }

    fn simplify_collection(&self, op: &Op, args: &[Term]) -> Option<Term> {
        let node = self.node(args[0]);
        let element = |list: Term| self.apply(Op::Element, &[list, args[1]]);
        let listed = |column: Column, pair: Term| match column {
            Column::Keys => self.column(pair, 0),
            Column::Values => self.column(pair, 1),
            Column::Both => self.apply(Op::Array, &[0, 1].map(|at| self.column(pair, at))),
        };
        let position = || self.as_number(args[1]).map(|at| at as usize).filter(|at| *at < node.args.len());
        Some(match (op, &node.op) {
            (Op::Listed(column), Op::Array) => {
                self.apply(Op::Array, &node.args.iter().map(|pair| listed(*column, *pair)).collect::<Vec<_>>())
            }
            (Op::Without, Op::Array) => {
                self.apply(Op::Array, &[&node.args[..position()?], &node.args[position()? + 1..]].concat())
            }
            (Op::Rebind, Op::Array) => {
                let mut pairs = node.args.clone();
                pairs[position()?] = self.apply(Op::Array, &[self.column(pairs[position()?], 0), args[2]]);
                self.apply(Op::Array, &pairs)
            }
            (Op::Rebind, Op::Push) => {
                let (before, last) = (node.args[0], node.args[1]);
                let changed = self.apply(Op::Push, &[before, self.apply(Op::Array, &[self.column(last, 0), args[2]])]);
                let kept = self.apply(Op::Push, &[self.apply(Op::Rebind, &[before, args[1], args[2]]), last]);
                self.choose(self.identical(args[1], self.length(before)), changed, kept)
            }
            (Op::Rebind, Op::Rebind) if args[1] == node.args[1] => {
                self.apply(Op::Rebind, &[node.args[0], args[1], args[2]])
            }
            (Op::Length, Op::Listed(_) | Op::Rebind | Op::InPropertyOrder) => self.length(node.args[0]),
            (Op::Length, Op::View(_)) if let Op::Sorted(_) = self.node(node.args[0]).op => {
                self.length(self.node(node.args[0]).args[0])
            }
            (Op::Length, Op::Without) => self.offset(self.length(node.args[0]), -1.0),
            (Op::Element, Op::Listed(column)) => listed(*column, element(node.args[0])),
            (Op::Element, Op::Rebind) => {
                let old = element(node.args[0]);
                let new = self.apply(Op::Array, &[self.column(old, 0), node.args[2]]);
                self.choose(self.identical(args[1], node.args[1]), new, old)
            }
            (Op::KeyAt { .. }, Op::Array) if node.args.is_empty() => self.number(-1.0),
            (Op::KeyAt { is_map: true }, Op::Rebind) => self.apply(op.clone(), &[node.args[0], args[1]]),
            (Op::KeyAt { is_map }, Op::Push) => {
                let earlier = self.apply(op.clone(), &[node.args[0], args[1]]);
                let key = if *is_map { self.column(node.args[1], 0) } else { node.args[1] };
                let last = self.choose(self.same(key, args[1]), self.length(node.args[0]), self.number(-1.0));
                self.choose(self.less(earlier, self.number(0.0)), last, earlier)
            }
            _ => return None,
        })
    }

    fn simplify_stretch(&self, op: &Op, args: &[Term]) -> Option<Term> {
        let at = args.iter().position(|arg| matches!(self.node(*arg).op, Op::Stretch { .. }))?;
        let node = self.node(args[at]);
        let Op::Stretch { from, to, is_numeral } = node.op else { return None };
        let codes = || (from..to).map(|at| self.code(self.apply(Op::Element, &[node.args[0], self.number(at.into())])));
        Some(match op {
            Op::Element if at == 0 => self.apply(Op::Element, &[node.args[0], self.offset(args[1], from.into())]),
            Op::Length => self.number((to - from).into()),
            Op::ToNumber | Op::Call(Builtin::Global(Owner::ParseInt | Owner::ParseFloat)) if is_numeral => {
                let shifted = |so_far: Term| self.arithmetic(BinaryOp::Mul, so_far, self.number(10.0));
                let digits = codes().map(|code| self.offset(code, -48.0));
                digits.reduce(|so_far, digit| self.arithmetic(BinaryOp::Add, shifted(so_far), digit))?
            }
            Op::Identical | Op::Same => match self.as_text(args[1 - at])? {
                other if other.len() != (to - from) as usize => Term::FALSE,
                other => {
                    let pairs =
                        codes().zip(other.iter()).map(|(code, unit)| self.identical(code, self.number((*unit).into())));
                    self.all(pairs.collect::<Vec<_>>())
                }
            },
            _ => return None,
        })
    }

    /// `list.slice(from)`, for a whole `from`.
    fn simplify_suffix(&self, op: &Op, args: &[Term]) -> Option<Term> {
        let node = self.node(args[0]);
        let &[whole, from] = &node.args[..] else { return None };
        let is_list = node.op == SLICE && self.kind(whole).kinds == kinds::ARRAY;
        (matches!(op, Op::Length | Op::Element) && is_list && self.kind(from).is_integer()).then_some(())?;
        let (length, zero) = (self.length(whole), self.number(0.0));
        let from_end = self.arithmetic(BinaryOp::Add, length, from);
        let start = self.choose(self.less(from, zero), self.choose(self.less(from_end, zero), zero, from_end), from);
        Some(match args {
            [_] => self.choose(self.less(length, start), zero, self.arithmetic(BinaryOp::Sub, length, start)),
            &[_, at] if self.kind(at).kinds == kinds::NUMBER => {
                self.apply(Op::Element, &[whole, self.arithmetic(BinaryOp::Add, start, at)])
            }
            _ => return None,
        })
    }
}
