//! A check that an earlier one makes unreachable.

use super::{ID, MOST_CONDITIONS};
use crate::analysis::value_graph::{Event, Graph, Linear, Node, Value};
use crate::builtins::Member;
use crate::frontend::ir::{BinaryOp, Kind, Literal, UnaryOp};
use crate::rules::Finding;
use crate::rules::warnings::Code;

/// A test that cannot pass, since every value that would has passed an earlier one.
pub(super) fn shadowed(code: &Code, graph: &Graph, event: &Event, test: Value) -> Option<Finding> {
    let test = match graph[test] {
        Node::Binary(BinaryOp::EqEqEq, subject, case)
            if matches!(graph[subject], Node::Constant(Literal::Bool(true))) =>
        {
            case
        }
        _ => test,
    };
    // A test for null that is not needed does no harm, and compilers write one for each `?.`.
    if matches!(code.uses.around(event.at).map(|it| &code.program[it].kind), Some(Kind::Conditional(..)))
        && graph.mentions(test, |it| graph.is_nullish(it))
    {
        return None;
    }
    graph.is_cut_short.update(|was| was || graph.guards(event.point).nth(MOST_CONDITIONS).is_some());
    let failed =
        graph.guards(event.point).take(MOST_CONDITIONS).filter(|it| !it.holds).filter_map(|it| Some((it.test, it.at?)));
    let (_, earlier) = failed
        .filter(|(_, at)| code.is_written_condition(*at) && code.uses.function(*at) == code.uses.function(event.at))
        .find(|(earlier, _)| implies(graph, test, *earlier, 6))?;
    let (own, other) = (code.quote(event.at), code.quote(earlier));
    let message = match own == other {
        true => format!("{own} is never true here, since the same test has already been made"),
        false => format!("{own} is never true here, since every value that passes it has passed {other}"),
    };
    let finding = code.finding(ID, event, message, "never true").related(code.place(earlier), "takes them first");
    Some(finding.help("put the narrower check first, or correct its condition"))
}

/// Whether every value that passes `narrow` passes `broad` too.
fn implies(graph: &Graph, narrow: Value, broad: Value, depth: usize) -> bool {
    use BinaryOp::*;
    let Some(depth) = depth.checked_sub(1) else { return false };
    let holds = |narrow, broad| implies(graph, narrow, broad, depth);
    match (&graph[narrow], &graph[broad]) {
        _ if narrow == broad => !graph.is_constant(narrow),
        (_, &Node::Binary(EqEqEq, subject, case)) if matches!(graph[subject], Node::Constant(Literal::Bool(true))) => {
            holds(narrow, case)
        }
        _ if is_within_range(graph, narrow, broad) => true,
        (&Node::Binary(LogicalOr, left, right), _) => holds(left, broad) && holds(right, broad),
        (_, &Node::Binary(LogicalAnd, left, right)) => holds(narrow, left) && holds(narrow, right),
        (_, &Node::Binary(LogicalOr, left, right)) if holds(narrow, left) || holds(narrow, right) => true,
        (&Node::Binary(LogicalAnd, left, right), _) => holds(left, broad) || holds(right, broad),
        _ => is_special_case(graph, narrow, broad).unwrap_or(false),
    }
}

/// For tests that compare one value with numbers. NaN passes none of them, so it is no exception.
fn is_within_range(graph: &Graph, narrow: Value, broad: Value) -> bool {
    let mut linear = Linear::of_numbers(graph);
    let is_inequality = |it: Value| {
        matches!(graph[it], Node::Binary(BinaryOp::NotEq | BinaryOp::NotEqEq, ..) | Node::Unary(UnaryOp::Not, _))
    };
    let is_order = |it: Value| {
        matches!(graph[it], Node::Binary(BinaryOp::Lt | BinaryOp::LtEq | BinaryOp::Gt | BinaryOp::GtEq, ..))
    };
    let Some(facts) = linear.fact(narrow, true).zip(linear.fact(broad, false)) else { return false };
    let mut is_one_value = true;
    [&facts.0, &facts.1].into_iter().for_each(|fact| fact.each_symbol(&mut |symbol| is_one_value &= symbol == 0));
    // `"5"` fails `=== 5` and passes `>= 5`, so only an order is broad.
    is_one_value
        && graph.mentions(broad, is_order)
        && !graph.mentions(narrow, is_inequality)
        && linear.is_possible(std::slice::from_ref(&facts.0)) == Some(true)
        && linear.is_possible(&[facts.0, facts.1]) == Some(false)
}

fn is_special_case(graph: &Graph, narrow: Value, broad: Value) -> Option<bool> {
    use BinaryOp::*;
    let equality = |test: Value| {
        if let Node::Binary(EqEq | EqEqEq, left, right) = graph[test] {
            Some(if graph.is_constant(left) { (right, left) } else { (left, right) })
        } else {
            None
        }
    };
    let multiple = |test: Value| match equality(test).map(|(left, zero)| (&graph[left], graph.number(zero)))? {
        (&Node::Binary(Mod, number, divisor), Some(0.0)) => Some((number, graph.number(divisor)?)),
        _ => None,
    };
    let part = |test: Value| {
        graph
            .as_call(test)
            .filter(|it| it.args.len() == 1)
            .and_then(|it| Some((it.method()?, it.receiver?, graph.text(it.args[0])?)))
    };
    let whole = || equality(narrow).and_then(|(subject, text)| Some((Member::Is, subject, graph.text(text)?)));
    if let Some((how, subject, piece)) = part(broad) {
        let (own, _, text) = part(narrow).or_else(whole).filter(|it| it.1 == subject)?;
        return Some(match (how, own) {
            (Member::StartsWith, Member::StartsWith | Member::Is) => text.starts_with(&**piece),
            (Member::EndsWith, Member::EndsWith | Member::Is) => text.ends_with(&**piece),
            // A list has `includes` too.
            (Member::Includes, Member::Includes) => text.contains(&**piece) && !graph.is_list(subject),
            (Member::Includes, Member::StartsWith | Member::EndsWith | Member::Is) => text.contains(&**piece),
            _ => false,
        });
    }
    if let Some(((number, large), (other, small))) = multiple(narrow).zip(multiple(broad)) {
        return Some(number == other && large % small == 0.0);
    }
    let is_array =
        graph.as_call(narrow).filter(|it| it.member == Some(Member::IsArray)).and_then(|it| it.args.first().copied());
    Some(match (&graph[narrow], &graph[broad]) {
        (&Node::Binary(InstanceOf, value, class), &Node::Binary(InstanceOf, other, parent)) => {
            value == other && graph.is_subclass(class, parent)
        }
        (Node::Binary(EqEqEq, ..), &Node::Unary(UnaryOp::Not, value)) => {
            equality(narrow).is_some_and(|(own, constant)| own == value && graph.truth(constant) == Some(false))
        }
        (_, &Node::Binary(NotEq | NotEqEq, value, other)) => is_array == Some(value) && graph.is_nullish(other),
        _ if is_array == Some(broad) => true,
        (_, Node::Binary(EqEq | EqEqEq, ..)) => {
            let (kind, _) = equality(broad).filter(|it| graph.text(it.1).is_some_and(|it| it == "object"))?;
            let null = equality(narrow).filter(|it| {
                matches!((&graph[narrow], &graph[it.1]), (Node::Binary(EqEqEq, ..), Node::Constant(Literal::Null)))
            });
            let Node::Unary(UnaryOp::TypeOf, value) = graph[kind] else { return None };
            is_array.or(null.map(|it| it.0)) == Some(value)
        }
        _ => false,
    })
}
