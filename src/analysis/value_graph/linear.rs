//! Values as linear expressions, and conditions as facts for the solver.

use super::*;
use crate::solver::linear::{Aim, Fact, Lin, Solver, Symbol};

const DEEPEST: usize = 8;
const WORK: u64 = 2000;

/// Gives each value that is not a sum a symbol.
pub struct Linear<'g> {
    /// What is known of the conditions that choose between values.
    known: Vec<(Value, bool)>,
    graph: &'g Graph<'g>,
    symbols: Vec<Value>,
    /// Whether symbols are whole numbers, and those that are alike are one. If not, they count thousandths.
    is_counting: bool,
}

impl<'g> Linear<'g> {
    /// For positions and lengths, in lists that keep their size.
    pub fn of_counts(graph: &'g Graph<'g>) -> Self {
        Self { graph, known: Vec::new(), symbols: Vec::new(), is_counting: true }
    }

    pub fn of_numbers(graph: &'g Graph<'g>) -> Self {
        Self { graph, known: Vec::new(), symbols: Vec::new(), is_counting: false }
    }

    /// What each turn of its loop adds to a counter, if that is a constant.
    pub fn step(&mut self, counter: Value) -> Option<i128> {
        let (_, carried) = self.graph.carried(counter)?;
        (self.term(carried.next) - self.term(carried.head)).as_constant()
    }

    pub fn symbol(&mut self, value: Value) -> Symbol {
        let known =
            self.symbols.iter().position(|it| *it == value || (self.is_counting && self.graph.alike(*it, value)));
        known.unwrap_or_else(|| {
            self.symbols.push(value);
            self.symbols.len() - 1
        }) as Symbol
    }

    pub fn value(&self, symbol: Symbol) -> Value {
        self.symbols[symbol as usize]
    }

    /// A list stands for its own length.
    pub fn length(&mut self, list: Value) -> Lin {
        Lin::symbol(self.symbol(list))
    }

    pub fn term(&mut self, value: Value) -> Lin {
        self.sum(value, DEEPEST)
    }

    /// The same on the paths through a point.
    pub fn term_at(&mut self, value: Value, point: Point) -> Lin {
        self.known = self.graph.facts(point);
        let term = self.term(value);
        self.known.clear();
        term
    }

    fn sum(&mut self, value: Value, depth: usize) -> Lin {
        let value = self.graph.chosen(value, &self.known);
        let scale = if self.is_counting { 1.0 } else { 1000.0 };
        let exact =
            |number: f64| Lin::exact((number * scale).round()).filter(|_| (number * scale).round() / scale == number);
        match self.graph[value] {
            Node::Constant(Literal::Number(number)) if let Some(constant) = exact(number) => constant,
            Node::Binary(op @ (BinaryOp::Add | BinaryOp::Sub), left, right) if self.is_counting && depth > 0 => {
                let (left, right) = (self.sum(left, depth - 1), self.sum(right, depth - 1));
                if op == BinaryOp::Add { left + right } else { left - right }
            }

            _ if let Some(list) = self.graph.owner_of(value, "length").filter(|_| self.is_counting) => {
                self.length(list)
            }
            _ => Lin::symbol(self.symbol(value)),
        }
    }

    /// `None` unless it is made of comparisons of order and of equality. NaN is not thought of.
    pub fn fact(&mut self, test: Value, holds: bool) -> Option<Fact> {
        self.nested_fact(test, holds, DEEPEST)
    }

    fn nested_fact(&mut self, test: Value, holds: bool, depth: usize) -> Option<Fact> {
        use BinaryOp::*;
        let (graph, depth) = (self.graph, depth.checked_sub(1)?);
        let is_numeric = |value: Value| !graph.is_constant(value) || graph.number(value).is_some();
        let fact = match graph[test] {
            Node::Unary(UnaryOp::Not, operand) => return self.nested_fact(operand, !holds, depth),
            Node::Binary(op @ (LogicalAnd | LogicalOr), left, right) => {
                let parts = [self.nested_fact(left, holds, depth)?, self.nested_fact(right, holds, depth)?];
                return Some(if (op == LogicalAnd) == holds {
                    Fact::either([parts.to_vec()])
                } else {
                    Fact::any(parts)
                });
            }
            Node::Binary(op @ (Lt | LtEq | Gt | GtEq | EqEq | EqEqEq | NotEq | NotEqEq), left, right)
                if is_numeric(left) && is_numeric(right) =>
            {
                let (left, right) = (self.term(left), self.term(right));
                match op {
                    Lt => left.below(right),
                    LtEq => left.at_most(right),
                    Gt => left.above(right),
                    GtEq => left.at_least(right),
                    EqEq | EqEqEq => left.equals(right),
                    _ => left.equals(right).negated(),
                }
            }
            Node::Head(..) | Node::Position(_) if self.is_counting => self.term(test).equals(0).negated(),
            _ => return None,
        };
        Some(if holds { fact } else { fact.negated() })
    }

    pub fn is_possible(&self, facts: &[Fact]) -> Option<bool> {
        let answer = Solver::new(WORK).solve(facts.iter().collect(), &|_| self.is_counting, Aim::Small);
        (answer.is_possible() || answer.is_impossible()).then(|| answer.is_possible())
    }
}
