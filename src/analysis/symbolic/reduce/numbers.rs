//! The built-ins on numbers.

use super::loops::BUILT_IN_LOOP;
use super::*;
use crate::analysis::symbolic::term::Finding;
use crate::solver::linear::MAX_SAFE;

/// Node's stack holds somewhat more arguments than this.
const MOST_ARGUMENTS: f64 = 100_000.0;

impl SymbolicExecutor<'_> {
    pub(super) fn numeric_function(&mut self, builtin: Builtin, args: &[Term], span: Span) -> Option<Term> {
        use Builtin::{Global, Static};
        let (terms, first) = (self.terms, args.first().copied().unwrap_or(Term::UNDEFINED));
        let (low, high) = (terms.number(f64::NEG_INFINITY), terms.number(f64::INFINITY));
        let is_finite = |number| terms.all([terms.less(low, number), terms.less(number, high)]);
        let is_nan = |number| terms.not(terms.at_most(number, high));
        let is_whole = |number| terms.apply(Op::IsInteger, &[number]);
        let is_safe = |n| {
            terms.all([
                is_whole(n),
                terms.at_most(terms.number(-MAX_SAFE), n),
                terms.at_most(n, terms.number(MAX_SAFE)),
            ])
        };
        Some(match builtin {
            Static(Owner::Number, M::IsInteger) => self.is_number_and(first, &is_whole, span),
            Static(Owner::Number, M::IsSafeInteger) => self.is_number_and(first, &is_safe, span),
            Static(Owner::Number, M::IsFinite) => self.is_number_and(first, &is_finite, span),
            Static(Owner::Number, M::IsNaN) => self.is_number_and(first, &is_nan, span),
            Global(Owner::IsFinite) => is_finite(self.number(first, span)),
            Global(Owner::IsNaN) => is_nan(self.number(first, span)),
            Global(Owner::Number) if !args.is_empty() => self.number(first, span),
            Global(Owner::ParseInt) => self.parse_int(first, args.get(1).copied().unwrap_or(Term::UNDEFINED), span)?,
            Global(Owner::ParseFloat) => terms.apply(Op::Call(builtin), &[self.string(first, span)]),
            Static(Owner::String, M::FromCharCode) if args.len() == 1 => {
                terms.apply(Op::Call(builtin), &[self.number(first, span)])
            }
            Static(Owner::Math, member) => {
                let numbers: Vec<Term> = args.iter().map(|arg| self.number(*arg, span)).collect();
                self.math(member, *numbers.first()?, &numbers[1..])?
            }
            _ => return None,
        })
    }

    fn is_number_and(&mut self, value: Term, test: &dyn Fn(Term) -> Term, span: Span) -> Term {
        self.require_seen(value, span);
        self.each_arm(value, span, &|this, value| match this.object(value) {
            Some(_) => Term::FALSE,
            None => this.terms.all([this.terms.is_type(value, "number"), test(value)]),
        })
    }

    fn parse_int(&mut self, value: Term, radix: Term, span: Span) -> Option<Term> {
        let terms = self.terms;
        (radix == Term::UNDEFINED || terms.as_number(radix) == Some(10.0)).then_some(())?;
        let operand = self.operand(value, span);
        let is_numeral = matches!(
            terms.node(operand).op,
            Op::Searched(_, Finding::Numeral(_)) | Op::Stretch { is_numeral: true, .. }
        );
        if radix == Term::UNDEFINED && terms.kind(operand).may_be(kinds::STRING | kinds::OBJECT) && !is_numeral {
            let is_hex = terms.test(r"^\s*[+-]?0[xX]", "", terms.apply(Op::ToText, &[operand]));
            self.require(terms.not(is_hex), "`parseInt` of hexadecimal text", span);
        }
        Some(terms.apply(Op::Call(Builtin::Global(Owner::ParseInt)), &[operand]))
    }

    fn math(&mut self, member: M, first: Term, others: &[Term]) -> Option<Term> {
        let terms = self.terms;
        let (zero, negated) = (terms.number(0.0), terms.apply(Op::Negate, &[first]));
        let (floor, ceiling) =
            (terms.apply(Op::Floor, &[first]), terms.apply(Op::Negate, &[terms.apply(Op::Floor, &[negated])]));
        Some(match (member, others) {
            (M::Floor, _) => floor,
            (M::Ceil, _) => ceiling,
            (M::Trunc, _) => terms.choose(terms.less(first, zero), ceiling, floor),
            (M::Abs, _) => self.extreme(M::Max, first, negated),
            (M::Sign, _) => {
                let not_negative = terms.choose(terms.less(zero, first), terms.number(1.0), first);
                terms.choose(terms.less(first, zero), terms.number(-1.0), not_negative)
            }
            (M::Max | M::Min, _) => others.iter().fold(first, |best, next| self.extreme(member, best, *next)),
            (M::Pow, [exponent]) => terms.arithmetic(BinaryOp::Exp, first, *exponent),
            (M::Imul, [other]) => {
                terms.apply(Op::Call(Builtin::Static(Owner::Math, member)), &[first.min(*other), first.max(*other)])
            }
            (M::Round | M::Sqrt | M::Clz32 | M::Fround | M::Log | M::Log2 | M::Log10 | M::Exp | M::Cbrt, _) => {
                terms.apply(Op::Call(Builtin::Static(Owner::Math, member)), &[first])
            }
            _ => return None,
        })
    }

    fn extreme(&mut self, member: M, left: Term, right: Term) -> Term {
        let result = self.terms.apply(if member == M::Max { Op::Max } else { Op::Min }, &[left, right]);
        if self.terms.data(left).zip(self.terms.data(right)).is_none() {
            self.unsigned_zeros.insert(result);
        }
        result
    }

    /// `Math.max(...list)` or `Math.min(...list)`.
    pub(super) fn extreme_of(&mut self, member: M, list: Term, span: Span) -> Term {
        let (terms, list) = (self.terms, self.iterable(list, span));
        if terms.declared_length() > MOST_ARGUMENTS {
            let is_long = terms.less(terms.number(MOST_ARGUMENTS), terms.length(self.contents(list)));
            self.beyond_engine(is_long, &format!("a spread of more than {MOST_ARGUMENTS} arguments"), span);
        }
        let start = terms.number(if member == M::Max { f64::NEG_INFINITY } else { f64::INFINITY });
        let best = self.hidden(start);
        self.each_element(list, false, BUILT_IN_LOOP, span, &mut |this, element, _| {
            let number = this.number(element, span);
            let better = this.extreme(member, this.get(best).unwrap_or(number), number);
            this.set(best, better);
        });
        self.get(best).unwrap_or(Term::UNDEFINED)
    }

    /// Whether the sign of a zero may have been lost on the way to this term.
    pub(super) fn is_unsigned(&self, term: Term) -> bool {
        !self.unsigned_zeros.is_empty() && self.terms.parts([term]).iter().any(|it| self.unsigned_zeros.contains(it))
    }

    /// Dividing by a zero tells its sign.
    pub(super) fn divide(&mut self, top: Term, bottom: Term, span: Span) -> Term {
        let terms = self.terms;
        let number = terms.apply(Op::ToNumber, &[bottom]);
        let may_be_zero = terms.kind(number).range.has(0.0);
        self.has_divided |= may_be_zero;
        if may_be_zero && self.is_unsigned(bottom) {
            self.require(
                terms.not(terms.identical(number, terms.number(0.0))),
                "the difference between 0 and -0",
                span,
            );
        }
        terms.arithmetic(BinaryOp::Div, top, bottom)
    }
}
