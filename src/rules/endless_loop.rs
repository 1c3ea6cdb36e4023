//! `endless-loop`: a loop comes back to the same state, as a bisection does whose step leaves its range as it was.

use swc_ecma_ast as ast;

use super::Finding;
use super::warnings::{Code, Path, Rule, Survey, bare};
use crate::analysis::value_graph::{Action, Carried, Event, Graph, Guard, Loop, Node, Value};
use crate::base::js_value::arithmetic;
use crate::base::source::Place;
use crate::builtins::Member;
use crate::frontend::ir::{BinaryOp, UnaryOp};

pub const ID: &str = "endless-loop";

/// The narrowest ranges on which a bisection may still run.
const RANGES: [[f64; 2]; 3] = [[4.0, 5.0], [5.0, 4.0], [4.0, 4.0]];
/// Their middle is 15.
const WIDE_RANGES: [[f64; 2]; 2] = [[10.0, 20.0], [20.0, 10.0]];
const DEEPEST: usize = 12;

pub fn same_state(place: Place, symptom: String) -> Finding {
    Finding::new(ID, place, symptom, "comes back to the same state").help("make every step shrink what is left")
}

#[derive(Default)]
pub struct EndlessLoop;

/// Whether an expression halves a sum or a difference of two variables.
fn halves(expression: &ast::Expr) -> bool {
    let is_range = |it: &ast::Expr| bare(it).as_bin().is_some_and(|it| matches!(it.op, BinaryOp::Add | BinaryOp::Sub));
    match bare(expression) {
        ast::Expr::Bin(both) => match (both.op, &*both.right) {
            (BinaryOp::Div | BinaryOp::RShift | BinaryOp::ZeroFillRShift, ast::Expr::Lit(ast::Lit::Num(by))) => {
                by.value <= 2.0 && is_range(&both.left)
            }
            _ => halves(&both.left) || halves(&both.right),
        },
        ast::Expr::Call(call) => call.args.first().is_some_and(|it| halves(&it.expr)),
        ast::Expr::Unary(unary) => halves(&unary.arg),
        _ => false,
    }
}

impl Rule for EndlessLoop {
    fn on_value(&mut self, _: Path, value: &ast::Expr, _: bool, survey: &mut Survey) {
        if halves(value) {
            survey.examine();
        }
    }

    fn on_return(&mut self, result: &ast::Expr, survey: &mut Survey) {
        if halves(result) {
            survey.examine_callers(survey.scope);
        }
    }

    fn in_function(&self, code: &Code, graph: &Graph, findings: &mut Vec<Finding>) {
        let word = |step: &Event, what: &str| {
            let message = format!(
                "{} changes nothing once the range is at its narrowest, so {what} never ends",
                code.quote(step.at)
            );
            code.finding(ID, step, message, "makes no progress").help("step past the middle, or round it the other way")
        };
        for (_, repeated) in graph.loops() {
            let found = stalled_step(graph, repeated).map(|step| word(step, "the loop"));
            findings.extend(
                found.map(|it| it.related(code.cx.place(repeated.span), "then goes round with the same range")),
            );
        }
        findings.extend(graph.events().find(|it| stalled_call(graph, it)).map(|call| word(call, "the recursion")));
    }
}

/// Values for the two ends of a range, and for the tests of what lies in it.
struct Trial<'g> {
    graph: &'g Graph<'g>,
    known: Vec<(Value, f64)>,
}

impl<'g> Trial<'g> {
    fn new(graph: &'g Graph<'g>, ends: [Value; 2], range: [f64; 2]) -> Self {
        Self { graph, known: ends.into_iter().zip(range).collect() }
    }

    /// A condition gives 1 or 0.
    fn fold(&self, value: Value, depth: usize) -> Option<f64> {
        use BinaryOp::*;
        let (graph, of) = (self.graph, |operand| self.fold(operand, depth.checked_sub(1)?));
        let truth = |holds: bool| Some(f64::from(u8::from(holds)));
        match graph[value] {
            _ if let Some(known) = self.known.iter().find(|it| it.0 == value) => Some(known.1),
            Node::Choice(test, then, otherwise) => of(if of(test)? != 0.0 { then } else { otherwise }),
            Node::Unary(UnaryOp::Not, operand) => truth(of(operand)? == 0.0),
            Node::Unary(UnaryOp::BitNot, operand) => arithmetic(BitXor, of(operand)?, -1.0),
            Node::Binary(LogicalAnd, left, right) => of(if of(left)? == 0.0 { left } else { right }),
            Node::Binary(LogicalOr, left, right) => of(if of(left)? == 0.0 { right } else { left }),
            Node::Binary(op, left, right) => match (op, self.operands(left, right, depth.checked_sub(1)?)?) {
                (Lt, (left, right)) | (Gt, (right, left)) => truth(left < right),
                (LtEq, (left, right)) | (GtEq, (right, left)) => truth(left <= right),
                (EqEq | EqEqEq, (left, right)) => truth(left == right),
                (NotEq | NotEqEq, (left, right)) => truth(left != right),
                (_, (left, right)) => arithmetic(op, left, right),
            },
            Node::Result(_) => match graph.as_call(value).map(|call| (call.member, &call.args[..]))? {
                (Some(Member::Floor | Member::Trunc), [operand]) => of(*operand).map(f64::floor),
                (Some(Member::Ceil | Member::Round), [operand]) => of(*operand).map(f64::ceil),
                _ => None,
            },
            _ => graph.number(value),
        }
    }

    /// An element is equal to itself, whatever it is.
    fn operands(&self, left: Value, right: Value, depth: usize) -> Option<(f64, f64)> {
        match (&self.graph[left], &self.graph[right]) {
            (&Node::Load { object, key }, &Node::Load { object: other, key: index }) if object == other => {
                (self.fold(key, depth)? == self.fold(index, depth)?).then_some((1.0, 1.0))
            }
            _ => self.fold(left, depth).zip(self.fold(right, depth)),
        }
    }

    fn gives(&self, value: Value, number: f64) -> bool {
        self.fold(value, DEEPEST) == Some(number)
    }

    /// Takes it that these conditions hold, unless one cannot, or rests on a value that `is_moving`.
    fn assume<'a>(&mut self, guards: impl Iterator<Item = &'a Guard>, is_moving: &dyn Fn(Value) -> bool) -> bool {
        let facts: Vec<_> = guards.flat_map(|it| self.graph.conjuncts(it.test, it.holds)).collect();
        facts.into_iter().all(|(test, holds)| match self.fold(test, DEEPEST) {
            Some(truth) => (truth != 0.0) == holds,
            None => {
                self.known.push((test, f64::from(u8::from(holds))));
                !self.graph.mentions(test, is_moving)
            }
        })
    }
}

/// Whether a value is the middle of the range between two others.
fn is_middle(graph: &Graph, value: Value, ends: [Value; 2]) -> bool {
    WIDE_RANGES.into_iter().any(|range| Trial::new(graph, ends, range).gives(value, 15.0))
}

/// The assignment that moves one end of the range to a middle which is that end already.
fn stalled_step<'g>(graph: &'g Graph, repeated: &Loop) -> Option<&'g Event> {
    let test = repeated.test?;
    let ends: Vec<_> = repeated.carried.iter().filter(|it| graph.mentions(test, |own| own == it.head)).collect();
    let ([low, high], end) = (<[_; 2]>::try_from(ends).ok()?, repeated.end?);
    let heads = [low.head, high.head];
    // `!==` holds of a range that is the wrong way round too, which no search gets to.
    let is_lower = |end: &Carried| {
        graph.is_constant(end.first)
            || graph.alternatives(end.next).iter().any(|it| Trial::new(graph, heads, WIDE_RANGES[0]).gives(*it, 16.0))
    };
    let is_upper = |end: &Carried| {
        graph.alternatives(end.next).iter().any(|it| Trial::new(graph, heads, WIDE_RANGES[0]).gives(*it, 14.0))
    };
    let is_before = |lower: &Carried, upper: &Carried| match graph.number(lower.first).zip(graph.number(upper.first)) {
        Some((lower, upper)) => lower < upper,
        None => is_lower(lower) || is_upper(upper),
    };
    let has_order = WIDE_RANGES.iter().any(|range| Trial::new(graph, heads, *range).gives(test, 0.0));
    let is_reached = |[first, second]: &[f64; 2]| {
        has_order || (first < second && is_before(low, high)) || (first > second && is_before(high, low))
    };
    let is_moving = |value: Value| !heads.contains(&value) && repeated.carried.iter().any(|it| it.head == value);
    graph.events_of(repeated).find(|step| {
        let Action::Bind(var, value) = step.action else { return false };
        let ways = match graph[value] {
            Node::Choice(test, then, otherwise) => vec![(then, Some((test, 1.0))), (otherwise, Some((test, 0.0)))],
            _ => vec![(value, None)],
        };
        let stalls = |way: Option<(Value, f64)>, range: [f64; 2]| {
            let mut trial = Trial::new(graph, heads, range);
            if !trial.gives(test, 1.0) || way.is_some_and(|(gate, truth)| trial.gives(gate, 1.0 - truth)) {
                return false;
            }
            trial.known.extend(way);
            let guards = graph.guards_since(repeated.entry, step.point).chain(graph.guards_since(repeated.start, end));
            trial.assume(guards, &is_moving) && trial.gives(low.next, range[0]) && trial.gives(high.next, range[1])
        };
        [low.var, high.var].contains(&var)
            && ways.into_iter().any(|(value, way)| {
                is_middle(graph, value, heads) && RANGES.into_iter().filter(is_reached).any(|range| stalls(way, range))
            })
            && graph.leads_to(step.point, end)
    })
}

/// Whether an event is a call of the function itself, on the range that it was given.
fn stalled_call(graph: &Graph, event: &Event) -> bool {
    let Some(call) =
        event.as_call().filter(|it| matches!(graph[it.callee], Node::Function(id) if Some(id) == graph.function))
    else {
        return false;
    };
    let given = |at: usize| graph.parameter(at);
    let moved: Vec<usize> = (0..call.args.len()).filter(|at| given(*at) != Some(call.args[*at])).collect();
    let ([at], true) = (&moved[..], event.through.is_none()) else { return false };
    (0..call.args.len()).filter_map(|other| Some([given(*at)?, given(other)?])).any(|ends| {
        let stalls = |range: [f64; 2]| {
            let mut trial = Trial::new(graph, ends, range);
            let is_bounded = graph.guards(event.point).any(|it| trial.fold(it.test, DEEPEST).is_some());
            is_bounded && trial.assume(graph.guards(event.point), &|_| false) && trial.gives(call.args[*at], range[0])
        };
        // The lower end is taken to come first. Equal ends are meant to go on only where crossed ones stop.
        let crossed = if ends[0] < ends[1] { RANGES[1] } else { RANGES[0] };
        let stops_crossed = !Trial::new(graph, ends, crossed).assume(graph.guards(event.point), &|_| false);
        let is_ordered = |range: &[f64; 2]| if range[0] == range[1] { stops_crossed } else { *range != crossed };
        is_middle(graph, call.args[*at], ends) && RANGES.into_iter().filter(is_ordered).any(stalls)
    })
}
