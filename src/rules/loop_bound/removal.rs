//! A loop that removes from the list that it goes through.

use super::{ID, measures};
use crate::analysis::value_graph::{Event, Graph, Linear, Loop, LoopId, Node, Value};
use crate::builtins::{Member, Writes};
use crate::frontend::ir::BinaryOp;
use crate::rules::Finding;
use crate::rules::warnings::Code;

/// A removal that moves the next element into a place which the loop has passed.
pub(super) fn removal(code: &Code, graph: &Graph, id: LoopId, counters: &[Value], event: &Event) -> Option<Finding> {
    let (repeated, call, mut linear): (&Loop, _, _) =
        (&graph[id], event.as_call().filter(|it| it.writes() != Writes::Nothing)?, Linear::of_counts(graph));
    let list = call
        .receiver
        .filter(|_| !repeated.may_stop && repeated.end.is_some_and(|end| graph.leads_to(event.point, end)))?;
    // Two calls that are written alike make two lists.
    let is_list = |it: Value| it == list || (graph.alike(it, list) && graph.as_call(graph.root(it)).is_none());
    let is_flag = |it: Value| {
        graph.carried(it).is_some_and(|(_, it)| graph.alternatives(it.next).iter().any(|it| graph.is_constant(*it)))
    };
    if event.within != Some(id)
        || graph.guards_since(repeated.start, event.point).any(|it| graph.mentions(it.test, is_flag))
    {
        return None;
    }
    let steps_on = |counter: &&Value| match (graph.carried(**counter), repeated.test.map(|it| &graph[it])) {
        (Some((_, carried)), Some(&Node::Binary(BinaryOp::Lt | BinaryOp::LtEq, own, limit))) => {
            let step = linear.term_at(carried.next, event.point) - linear.term(carried.head);
            own == **counter && step.as_constant() == Some(1) && graph.mentions(limit, |it| graph.is_length(it, list))
        }
        (carried, _) => carried.is_none() && repeated.source.is_some_and(is_list),
    };
    let counter = *counters.iter().find(steps_on)?;
    let is_current = |it: Value| {
        matches!(graph[it], Node::Item(own) if own == id)
            || matches!(graph[it], Node::Load { object, key } if is_list(object) && key == counter)
    };
    let removes_current = match (call.writes(), &call.args[..]) {
        (Writes::Splices, [index, count]) if graph.number(*count).is_some_and(|count| count >= 1.0) => {
            *index == counter
                || graph.as_call(*index).is_some_and(|search| {
                    search.method() == Some(Member::IndexOf) && search.args.first().copied().is_some_and(is_current)
                })
        }
        (Writes::RemovesOne, []) => {
            let is_live = graph.events_of(repeated).any(|it| measures(graph, it, list));
            is_live && graph.guards_since(repeated.start, event.point).next().is_none()
        }
        _ => false,
    };
    let is_refilled = graph.events_of(repeated).any(|it| {
        it.target().is_some_and(is_list)
            && it.as_call().is_some_and(|it| it.writes() == Writes::Appends || it.args.len() > 2)
    });
    (removes_current && !is_refilled).then(|| {
        let name = code.quote(code.object_of(event.at));
        let harm =
            if call.args.is_empty() { "so the loop stops half way" } else { "so the element after it is skipped" };
        let finding = code.finding(
            ID,
            event,
            format!("this removes from {name} while the loop goes forward through it, {harm}"),
            "shortens the list",
        );
        let help = if call.args.is_empty() {
            "loop while the list is not empty"
        } else {
            "go backwards, step back after a removal, or use `filter`"
        };
        finding.related(code.cx.place(repeated.span), "still moves on by one").help(help)
    })
}
