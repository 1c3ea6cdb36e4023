//! What a set of decided atoms means, as linear facts.
//!
//! Arithmetic is linear only where doubles are exact. Any other application is a symbol, shared with every
//! application of the same operator to equal operands. Strings and other values are points on the same line.

use crate::builtins::{Builtin, Member as M, Owner};
use rustc_hash::FxHashMap;

use crate::analysis::symbolic::kinds;
use crate::analysis::symbolic::term::{Op, Term, Terms};
use crate::base::interval::Interval;
use crate::base::js_value::Data;
use crate::frontend::ir::BinaryOp;
use crate::solver::linear::{Aim, Answer, Fact, Lin, MAX_SAFE, Model, Solver, Symbol};

/// Halves and quarters of numbers below this are exact.
const FIXED_POINT: f64 = (1_u64 << 40) as f64;

#[derive(Clone)]
pub struct Theory<'t> {
    pub terms: &'t Terms,
    solver: &'t Solver,
    pub facts: Vec<Fact>,
    whole: Vec<bool>,
    pub values: FxHashMap<Term, Lin>,
    applications: Vec<Application>,
    constants: Vec<(Data, Lin)>,
}

#[derive(Clone)]
struct Application {
    op: Op,
    args: Vec<(Term, Lin)>,
    value: Lin,
}

impl<'t> Theory<'t> {
    pub fn new(terms: &'t Terms, solver: &'t Solver) -> Self {
        Self {
            terms,
            solver,
            facts: Vec::new(),
            whole: Vec::new(),
            values: FxHashMap::default(),
            applications: Vec::new(),
            constants: Vec::new(),
        }
    }

    pub fn solve(&self, aim: Aim) -> Answer {
        self.solver.solve(self.facts.iter().rev().collect(), &|symbol| self.whole[symbol as usize], aim)
    }

    /// Whether `seeds` can hold along with the facts that they share symbols with, however indirectly.
    fn solve_near<'f>(&'f self, seeds: impl Iterator<Item = &'f Fact>, others: &'f [Fact]) -> Answer {
        let (mut chosen, mut rest): (Vec<&Fact>, Vec<&Fact>) = (seeds.collect(), others.iter().rev().collect());
        let (mut is_near, mut scanned) = (vec![false; self.whole.len()], 0);
        while scanned < chosen.len() {
            chosen[scanned..].iter().for_each(|fact| fact.each_symbol(&mut |symbol| is_near[symbol as usize] = true));
            scanned = chosen.len();
            chosen.extend(rest.extract_if(.., |fact| {
                let mut touches = false;
                fact.each_symbol(&mut |symbol| touches |= is_near[symbol as usize]);
                touches
            }));
        }
        self.solver.solve(chosen, &|symbol| self.whole[symbol as usize], Aim::Small)
    }

    /// Whether the facts from `first` on can hold, given that the earlier ones can.
    pub fn is_possible_since(&self, first: usize) -> bool {
        let (old, new) = self.facts.split_at(first);
        new.is_empty() || !self.solve_near(new.iter().rev(), old).is_impossible()
    }

    pub fn proves(&self, claim: &Fact) -> bool {
        self.solve_near([claim.negated()].iter(), &self.facts).is_impossible()
    }

    fn symbol(&mut self, whole: bool) -> Lin {
        self.whole.push(whole);
        Lin::symbol(self.whole.len() as Symbol - 1)
    }

    pub fn assume(&mut self, atom: Term, truth: bool) {
        let node = self.terms.node(atom);
        let kinds: Vec<_> = node.args.iter().map(|arg| self.terms.kind(*arg)).collect();
        let is_ordered =
            kinds.iter().all(|kind| kind.is_ordered()) || kinds.iter().all(|kind| kind.kinds == kinds::STRING);
        let is_plain = kinds.iter().any(|kind| !kind.nan && !kind.may_be(kinds::OBJECT));
        let fact = match (&node.op, &node.args[..]) {
            (Op::Less, &[left, right]) if is_ordered => self.value(left).below(self.value(right)),
            (Op::Identical, &[left, right]) if is_plain => self.value(left).equals(self.value(right)),
            (Op::Same, &[left, right]) => self.value(left).equals(self.value(right)),
            (Op::IsInteger, &[number]) if kinds[0].is_finite() => {
                self.value(number).at_most(self.value(self.terms.apply(Op::Floor, &[number])))
            }
            _ => self.value(atom).at_least(1),
        };
        self.facts.push(if truth { fact } else { fact.negated() });
    }

    pub fn value(&mut self, term: Term) -> Lin {
        if let Some(known) = self.values.get(&term) {
            return known.clone();
        }
        let node = self.terms.node(term);
        let value = match self.terms.data(term).filter(|_| node.args.is_empty() && node.op != Op::Array) {
            Some(constant) => self.constant(constant),
            None => self.exact(term).filter(Lin::is_small).unwrap_or_else(|| self.application(term)),
        };
        self.values.insert(term, value.clone());
        value
    }

    fn constant(&mut self, constant: Data) -> Lin {
        let number =
            if let Data::Number(number) = constant { Some(number).filter(|number| !number.is_nan()) } else { None };
        if let Some(exact) = number.and_then(Lin::exact) {
            return exact;
        }
        let symbol = self.symbol(false);
        if let Some(number) = number {
            let (below, above) = (number.floor().min(MAX_SAFE + 1.0), number.ceil().max(-MAX_SAFE - 1.0));
            self.facts.extend(Lin::exact(below).map(|below| symbol.above(below)));
            self.facts.extend(Lin::exact(above).map(|above| symbol.below(above)));
            self.facts.extend(Lin::exact(number * 1024.0).map(|scaled| (&symbol * 1024).equals(scaled)));
        }
        for (other, value) in &self.constants {
            let order = match (&constant, other) {
                (Data::Number(mine), Data::Number(theirs)) => mine.partial_cmp(theirs),
                (Data::String(mine), Data::String(theirs)) => Some(mine.cmp(theirs)),
                _ => None,
            };
            self.facts.extend(order.map(|order| if order.is_lt() { symbol.below(value) } else { symbol.above(value) }));
        }
        self.constants.push((constant, symbol.clone()));
        symbol
    }

    /// Whether a value is known to lie within `range`.
    pub fn is_within(&mut self, term: Term, value: &Lin, range: Interval) -> bool {
        let own = self.terms.kind(term).range;
        let holds = |edge: f64, is_sure: bool, claim: &dyn Fn(Lin) -> Fact| {
            is_sure || Lin::exact(edge).is_some_and(|edge| self.proves(&claim(edge)))
        };
        holds(range.low, own.low >= range.low, &|low| value.at_least(low))
            && holds(range.high, own.high <= range.high, &|high| value.at_most(high))
    }

    /// Whether a term is a whole number, or one divided by a small power of two.
    fn is_fixed_point(&self, term: Term) -> bool {
        let node = self.terms.node(term);
        node.kind.is_integer()
            || match (&node.op, &node.args[..]) {
                (Op::Arithmetic(BinaryOp::Div), &[top, bottom]) => {
                    self.terms.kind(top).is_integer()
                        && self.terms.as_number(bottom).is_some_and(|bottom| [2.0, 4.0, 8.0, 16.0].contains(&bottom))
                }
                (Op::Arithmetic(BinaryOp::Add | BinaryOp::Sub) | Op::Negate, args) => {
                    args.iter().all(|arg| self.is_fixed_point(*arg))
                }
                _ => false,
            }
    }

    /// The linear expression that a term equals exactly, if there is one.
    fn exact(&mut self, term: Term) -> Option<Lin> {
        let (terms, node) = (self.terms, self.terms.node(term));
        match (&node.op, &node.args[..]) {
            (Op::Negate, &[operand]) if node.kind.is_ordered() => Some(-self.value(operand)),
            (Op::Floor, &[operand]) if node.kind.is_finite() => {
                let (inner, sign) = match terms.node(operand) {
                    negated if negated.op == Op::Negate => (terms.node(negated.args[0]), -1),
                    plain => (plain, 1),
                };
                // Rounding a quotient of safe integers never carries it past a whole number.
                if let (Op::Arithmetic(BinaryOp::Div), &[top, bottom]) = (&inner.op, &inner.args[..])
                    && let Some(divisor) = self.positive_constant(bottom)
                    && let Some(top) = self.safe_integer(top)
                {
                    return Some(self.quotient(&(top * sign), divisor));
                }
                let real = self.value(operand);
                Some(self.quotient(&real, 1))
            }
            (Op::Call(Builtin::Static(Owner::Math, M::Imul)), &[left, right]) => {
                self.small_product(left, right).or_else(|| self.small_product(right, left))
            }
            (Op::Arithmetic(op), &[left, right]) => {
                self.truncated_quotient(*op, [left, right]).or_else(|| self.exact_arithmetic(term, *op, left, right))
            }
            _ => None,
        }
    }

    /// `(x / 10) | 0`, and the `~(x / 10)` within `~~`.
    fn truncated_quotient(&mut self, op: BinaryOp, operands: [Term; 2]) -> Option<Lin> {
        let mask = match op {
            BinaryOp::BitOr => 0.0,
            BinaryOp::BitXor => -1.0,
            _ => return None,
        };
        let at = operands.iter().position(|operand| self.terms.as_number(*operand) == Some(mask))?;
        let node = Some(self.terms.node(operands[1 - at])).filter(|node| node.op == Op::Arithmetic(BinaryOp::Div))?;
        let (divisor, top) = (self.positive_constant(node.args[1])?, self.safe_integer(node.args[0])?);
        let fits = self.is_within(node.args[0], &top, Interval::whole(0.0, i32::MAX.into()));
        fits.then(|| self.quotient(&top, divisor)).map(|whole| if op == BinaryOp::BitOr { whole } else { -whole - 1 })
    }

    fn positive_constant(&self, term: Term) -> Option<i128> {
        Lin::exact(self.terms.as_number(term)?)?.as_constant().filter(|constant| (1..1 << 39).contains(constant))
    }

    pub fn safe_integer(&mut self, term: Term) -> Option<Lin> {
        let value = self.terms.kind(term).is_integer().then(|| self.value(term))?;
        self.is_within(term, &value, Interval::whole(-MAX_SAFE, MAX_SAFE)).then_some(value)
    }

    /// `floor(top / divisor)`.
    pub fn quotient(&mut self, top: &Lin, divisor: i128) -> Lin {
        let key = (self.terms.number(divisor as f64), top.clone());
        if let Some(known) =
            self.applications.iter().find(|known| known.op == Op::Floor && known.args[..] == [key.clone()])
        {
            return known.value.clone();
        }
        let quotient = self.symbol(true);
        self.facts.extend([(&quotient * divisor).at_most(top), ((&quotient + 1) * divisor).above(top)]);
        self.applications.push(Application { op: Op::Floor, args: vec![key], value: quotient.clone() });
        quotient
    }

    fn exact_arithmetic(&mut self, term: Term, op: BinaryOp, left: Term, right: Term) -> Option<Lin> {
        if !self.is_fixed_point(left) || !self.is_fixed_point(right) {
            return None;
        }
        let (first, second) = (self.value(left), self.value(right));
        let is_whole = self.terms.kind(left).is_integer() && self.terms.kind(right).is_integer();
        let limit = if is_whole { MAX_SAFE } else { FIXED_POINT };
        let factor = |lin: &Lin| lin.as_constant().filter(|factor| factor.abs() < 1 << 39);
        let result = match op {
            BinaryOp::Add => first + second,
            BinaryOp::Sub => first - second,
            BinaryOp::Mul if is_whole => {
                factor(&first).map(|factor| &second * factor).or(factor(&second).map(|factor| first * factor))?
            }
            BinaryOp::Div if self.is_fixed_point(term) => {
                let part = self.symbol(false);
                self.facts.push((&part * second.as_constant()?).equals(first));
                return Some(part);
            }
            BinaryOp::Mod if is_whole => {
                let divisor = self.positive_constant(right)?;
                self.safe_integer(left)?;
                let sign = [1, -1].into_iter().find(|sign| self.proves(&(&first * *sign).at_least(0)))?;
                return Some(&first - self.quotient(&(&first * sign), divisor) * (divisor * sign));
            }
            BinaryOp::LShift | BinaryOp::RShift | BinaryOp::ZeroFillRShift if is_whole => {
                return self.shifted(op, first, &second);
            }
            BinaryOp::BitOr | BinaryOp::BitXor | BinaryOp::BitAnd => {
                return [(left, right), (right, left)].into_iter().find_map(|(one, other)| {
                    self.masked(op, one, other).or_else(|| (op != BinaryOp::BitAnd).then(|| self.joined(one, other))?)
                });
            }
            _ => return None,
        };
        self.is_within(term, &result, Interval::whole(-limit, limit)).then_some(result)
    }

    fn application(&mut self, term: Term) -> Lin {
        let node = self.terms.node(term);
        let args: Vec<(Term, Lin)> = node.args.iter().map(|arg| (*arg, self.operand(&node.op, *arg))).collect();
        if let Some(known) = self.applications.iter().find(|known| self.is_congruent(known, &node.op, &args, None)) {
            return known.value.clone();
        }
        let kind = node.kind;
        let value = self.symbol((kind.is_ordered() && kind.range.whole) || kind.is_bool());
        if kind.is_ordered() {
            for (edge, is_low) in [(kind.range.low, true), (kind.range.high, false)] {
                if edge.abs() < f64::MAX && (edge.abs() <= MAX_SAFE || (edge > 0.0) == is_low)
                    || edge.fract() != 0.0 && edge.is_finite()
                {
                    let edge = self.value(self.terms.number(edge));
                    self.facts.push(if is_low { value.at_least(edge) } else { value.at_most(edge) });
                }
            }
            self.bound_rounding(&node.op, &args, &value);
        }
        if let Op::KeyAt { .. } = node.op {
            let count = self.value(self.terms.length(node.args[0]));
            self.facts.push(value.below(count));
        }
        self.applications.push(Application { op: node.op.clone(), args, value: value.clone() });
        value
    }

    /// What is known of arithmetic that is not linear. Rounding never turns a result the wrong way.
    fn bound_rounding(&mut self, op: &Op, args: &[(Term, Lin)], result: &Lin) {
        let [(left, first), (right, second)] = args else { return };
        if ![left, right].iter().all(|side| self.terms.kind(**side).is_ordered()) {
            return;
        }
        let follows = |cause: &Lin, effect: Lin| {
            [Fact::any([cause.below(0), effect.at_least(0)]), Fact::any([cause.above(0), effect.at_most(0)])]
        };
        match op {
            Op::Arithmetic(BinaryOp::Add) => {
                self.facts.extend([follows(first, result - second), follows(second, result - first)].concat())
            }
            Op::Arithmetic(BinaryOp::Sub) => {
                let difference = first - second;
                self.facts.extend(
                    [
                        follows(second, first - result),
                        follows(&difference, result.clone()),
                        follows(result, difference),
                    ]
                    .concat(),
                );
            }
            Op::Arithmetic(BinaryOp::Mul) if [left, right].iter().all(|side| self.terms.kind(**side).is_finite()) => {
                for (one, other) in [(first, second), (second, first)] {
                    self.facts.push(Fact::any([one.below(0), one.above(0), result.equals(0)]));
                    self.facts.push(Fact::any([one.below(1), other.below(0), result.at_least(other)]));
                }
            }
            Op::Arithmetic(BinaryOp::Mod) | Op::Remainder => self.bound_remainder(first, second, result),
            _ => {}
        }
    }

    fn bound_remainder(&mut self, top: &Lin, divisor: &Lin, result: &Lin) {
        // An index that wraps around is seldom more than two lengths out.
        if divisor.as_constant().is_none() && self.proves(&top.at_least(0)) && self.proves(&top.below(divisor * 3)) {
            let turns = Fact::any((0..3).map(|turns| result.equals(top - &(divisor * turns))));
            return self.facts.extend([result.at_least(0), result.below(divisor), turns]);
        }
        let below = vec![top.at_least(0), result.at_least(0), result.below(divisor), result.at_most(top)];
        let above = vec![top.below(0), result.at_most(0), result.above(-divisor.clone()), result.at_least(top)];
        self.facts.push(Fact::either([below, above, vec![divisor.at_most(0)]]));
    }

    /// Operands that are not spelt alike are put to the solver only if they are equal in `model`.
    fn is_congruent(&self, known: &Application, op: &Op, args: &[(Term, Lin)], model: Option<&Model>) -> bool {
        let is_equal = |((mine, left), (theirs, right)): (&(Term, Lin), &(Term, Lin))| {
            let kinds = (self.terms.kind(*mine).kinds, self.terms.kind(*theirs).kinds);
            // Values of different kinds can share a point without being equal, unless one kind is open.
            let is_comparable = kinds.0 & kinds.1 != 0;
            let is_apart = model.is_none_or(|model| model.value(&(left - right)) != 0.0)
                || matches!(self.terms.node(*mine).op, Op::Param(_) | Op::String(_));
            mine == theirs || (is_comparable && (left == right || (!is_apart && self.proves(&left.equals(right)))))
        };
        let commutes = matches!(
            op,
            Op::Arithmetic(BinaryOp::Mul | BinaryOp::BitAnd | BinaryOp::BitOr | BinaryOp::BitXor)
                | Op::Max
                | Op::Min
                | Op::Identical
                | Op::Call(Builtin::Static(Owner::Math, M::Imul))
        ) || (*op == Op::Arithmetic(BinaryOp::Add)
            && args.iter().all(|(arg, _)| self.terms.kind(*arg).kinds == kinds::NUMBER));
        // 0 and -0 are one point, but not one divisor, nor one base of a negative power.
        let is_alike = |at: usize| {
            known.args.get(at).is_some_and(|(own, _)| *own == args[at].0)
                || self.proves(&args[at].1.equals(0).negated())
        };
        let is_safe = || match op {
            Op::Arithmetic(BinaryOp::Div) => is_alike(1),
            Op::Arithmetic(BinaryOp::Exp) => is_alike(0) || self.proves(&args[1].1.at_least(0)),
            Op::Call(Builtin::Static(Owner::Math, M::Pow | M::Atan2)) => (0..args.len()).all(is_alike),
            _ => true,
        };
        known.op == *op
            && known.args.len() == args.len()
            && (known.args.iter().zip(args).all(is_equal)
                || (commutes && known.args.iter().rev().zip(args).all(is_equal)))
            && is_safe()
    }

    /// Adds the equalities between applications whose operands have turned out equal, and tells whether there were any.
    pub fn close(&mut self, model: &Model) -> bool {
        let pairs = self
            .applications
            .iter()
            .enumerate()
            .flat_map(|(at, first)| self.applications[at + 1..].iter().map(move |second| (first, second)));
        let is_quotient = |it: &Application| it.op == Op::Floor && self.terms.as_number(it.args[0].0).is_some();
        let is_new = |(first, second): &(&Application, &Application)| {
            first.op == second.op
                && ![*first, *second].into_iter().any(is_quotient)
                && !self.facts.contains(&first.value.equals(&second.value))
                && self.is_congruent(first, &second.op, &second.args, Some(model))
        };
        let found: Vec<Fact> = pairs.filter(is_new).map(|(first, second)| first.value.equals(&second.value)).collect();
        let any = !found.is_empty();
        self.facts.extend(found);
        any
    }
}
