//! A loop that feeds, copies or searches what it builds.

use super::{ID, grows, searches};
use crate::analysis::value_graph::{Action, Event, Graph, Linear, Loop, LoopId, Node, Value};
use crate::builtins::{Member, Writes};
use crate::frontend::ir::{BinaryOp, ExprId, Kind};
use crate::rules::Finding;
use crate::rules::warnings::Code;

/// Whether a loop takes a step for each part of an argument, and so as many as the caller likes.
pub(super) fn follows_input(graph: &Graph, repeated: &Loop) -> bool {
    let made_from = |value: &Value| match graph[*value] {
        Node::Load { object, .. } => Some(object),
        _ => graph.as_call(*value).filter(|call| call.row.is_some() && call.member != Some(Member::Get))?.subject(),
    };
    let limit = repeated.test.and_then(|test| match graph[test] {
        Node::Binary(BinaryOp::Lt | BinaryOp::LtEq, _, limit) => Some(limit),
        _ => graph.as_call(test)?.receiver,
    });
    let is_given =
        |value: Value| std::iter::successors(Some(value), made_from).any(|it| matches!(graph[it], Node::Parameter(_)));
    let without_default = |value: Value| {
        graph.arms(value).filter(|(_, arms)| graph.is_object(arms[0])).map_or(value, |(_, arms)| arms[1])
    };
    repeated.exits.is_empty() && repeated.source.or(limit).map(without_default).is_some_and(is_given)
}

/// A loop that adds to the list that it goes through, in every step.
pub(super) fn feeds_itself(code: &Code, graph: &Graph, repeated: &Loop) -> Option<Finding> {
    let is_unconditional = |it: &&Event| graph.guards_since(repeated.start, it.point).next().is_none();
    let push = graph.events_of(repeated).filter(is_unconditional).find(|it| it.appends())?;
    let (list, program) = (push.target()?, code.program);
    let is_single = matches!(&program[push.at].kind, Kind::Call { args, .. } if args.iter().any(|it| !it.spread));
    let is_chased = match repeated.test.map(|test| &graph[test]) {
        // A built-in stops at the length that it started with.
        None => repeated.source == Some(list) && !repeated.is_built_in,
        Some(&Node::Binary(BinaryOp::Lt | BinaryOp::LtEq, counter, limit)) => {
            let is_fresh =
                graph.events_of(repeated).any(|it| matches!(it.action, Action::Read { value, .. } if value == limit));
            let step = Linear::of_counts(graph).step(counter);
            is_fresh && step == Some(1) && graph.is_length(limit, list)
        }
        _ => false,
    };
    let may_shrink = graph.events_of(repeated).any(|it| {
        it.id != push.id
            && it.target().is_some_and(|it| graph.alike(it, list))
            && it.as_call().is_none_or(|it| it.writes() != Writes::Appends)
    });
    let yields = graph.function.is_some_and(|it| program[it].is_generator);
    let is_left = yields
        || !repeated.exits.is_empty()
        || repeated.end.is_none_or(|end| graph.guards_since(repeated.start, end).next().is_some());
    (is_single && is_chased && !may_shrink && !is_left).then(|| {
        let message = format!(
            "the loop adds to {} in every step while it goes through it, so it never ends",
            code.quote(code.object_of(push.at))
        );
        let finding = code
            .finding(ID, push, message, "one more to visit")
            .related(code.cx.place(repeated.span), "also visits what is added");
        finding.help("loop over a copy, or add to another list")
    })
}

/// Where a value is made as a copy of `old`, and whether the copy has a new entry that no literal names.
fn copy_of(graph: &Graph, repeated: &Loop, new: Value, is_old: &dyn Fn(Value) -> bool) -> Option<ExprId> {
    let is_old = |value: Value| graph.alternatives(value).into_iter().any(is_old);
    let is_extended = graph.events_of(repeated).any(|it| {
        it.target() == Some(new)
            && match &it.action {
                Action::Write { key, .. } => !graph.is_constant(*key),
                _ => it.as_call().and_then(|it| it.method()).is_some_and(grows),
            }
    });
    match &graph[new] {
        Node::Made { site, parts, .. } => {
            let is_new = graph.program.constructed(*site).is_some();
            let is_list = matches!(graph.program[*site].kind, Kind::Array(_));
            let has_new_key =
                |value: Value| graph.parts(value).iter().filter_map(|it| it.key).any(|key| !graph.is_constant(key));
            let copies = parts.iter().any(|it| (it.is_spread || is_new) && is_old(it.value));
            let adds = has_new_key(new)
                || parts.iter().any(|it| !is_old(it.value) && (is_list || (it.is_spread && has_new_key(it.value))));
            let inner = parts.first().filter(|_| is_new).and_then(|it| copy_of(graph, repeated, it.value, &is_old));
            inner.or((copies && (adds || is_extended)).then_some(*site))
        }
        Node::Result(event) => {
            let call = graph[*event].as_call()?;
            match call.method()? {
                Member::Concat if call.receiver.iter().chain(&call.args).any(|it| is_old(*it)) => {
                    Some(graph[*event].at)
                }
                Member::Slice if is_extended && call.args.is_empty() && is_old(call.receiver?) => {
                    Some(graph[*event].at)
                }
                Member::Set | Member::Add => copy_of(graph, repeated, call.receiver?, &is_old),
                _ => None,
            }
        }
        _ => None,
    }
}

/// An accumulator that each step replaces with a longer copy.
pub(super) fn copied_each_step(code: &Code, graph: &Graph, id: LoopId) -> Option<Finding> {
    let repeated = &graph[id];
    let is_collection = |value: Value| graph.origins(value).iter().any(|it| matches!(graph[*it], Node::Made { .. }));
    let mut carried = repeated.carried.iter().filter(|it| is_collection(it.first));
    let (var, copy) = carried.find_map(|it| {
        let nexts = graph.alternatives(it.next);
        // One that is sometimes started afresh need not get long.
        let copies: Option<Vec<ExprId>> = nexts
            .iter()
            .filter(|next| **next != it.head)
            .map(|next| copy_of(graph, repeated, *next, &|old| old == it.head))
            .collect();
        let copy = *copies?.first()?;
        // Joining a few lists now and then is an everyday thing.
        let is_joining = code.program.as_method_call(copy).is_some_and(|(_, name, args)| {
            name == "concat" && !args.iter().any(|it| matches!(code.program[it.value].kind, Kind::Array(_)))
        });
        // Each copy is needed if it is kept, and one that doubles costs no more than its result.
        let is_kept = graph.events_of(repeated).any(|event| match &event.action {
            Action::Keep(value) | Action::Write { value, .. } => *value != it.head && nexts.contains(value),
            Action::Call(call) => {
                !call.is_walked
                    && call.member != Some(Member::Assign)
                    && call.member != Some(Member::Concat)
                    && call.args.iter().any(|it| nexts.contains(it))
            }
            _ => false,
        });
        let doubles = graph.loops().any(|(_, inner)| inner.parent == Some(id) && inner.source == Some(it.head));
        (!is_kept && !doubles && (!is_joining || !nexts.contains(&it.head))).then_some((it.var, copy))
    })?;
    let name = &code.program[var].name;
    let name = if name.is_empty() { "the accumulator".into() } else { format!("`{name}`") };
    let message = format!(
        "each step copies all of {name} to add to it, so the time grows with the square of the number of steps"
    );
    let finding = Finding::new(ID, code.place(copy), message, "copies all the entries so far");
    Some(
        finding
            .related(code.cx.place(repeated.span), "in each step of this loop")
            .help("add to the one collection, with `push`, `set` or an assignment"),
    )
}

/// A list that each step searches before it adds to it.
pub(super) fn searched_each_step(code: &Code, graph: &Graph, id: LoopId) -> Option<Finding> {
    use BinaryOp::*;
    let repeated = &graph[id];
    let (search, push) = graph.events_of(repeated).find_map(|search| {
        let call = search.as_call().filter(|call| call.method().is_some_and(searches))?;
        // Only a search for something equal can be left to a `Set`.
        let is_equality =
            |it: ExprId| matches!(code.program[it].kind, Kind::Binary(EqEq | EqEqEq | NotEq | NotEqEq, ..));
        let is_key = |id| matches!(code.program.results(id)[..], [only] if is_equality(only));
        let is_by_key = call.args.iter().all(|it| !matches!(graph[*it], Node::Function(id) if !is_key(id)));
        let list = call.receiver.filter(|_| {
            is_by_key && search.within == Some(id) && graph.guards_since(repeated.start, search.point).next().is_none()
        })?;
        let first = graph.carried(list).map_or(list, |(_, it)| it.first);
        let is_new =
            matches!(&graph[first], Node::Made { parts, within, .. } if parts.is_empty() && *within == repeated.parent);
        let is_own = is_new && graph.is_list(first);
        let is_capped =
            |it: &Event| graph.guards(it.point).any(|guard| graph.mentions(guard.test, |it| graph.is_length(it, list)));
        let is_decided =
            |it: &Event| graph.guards(it.point).any(|guard| graph.mentions(guard.test, |it| it == call.result));
        let appends = |it: &&Event| it.target() == Some(list) && it.appends() && is_decided(it) && !is_capped(it);
        Some((search, graph.events_of(repeated).filter(|_| is_own).find(appends)?))
    })?;
    let message = format!(
        "each step searches all of {} before it adds to it, so the time grows with the square of the number of steps",
        code.quote(code.object_of(search.at))
    );
    let finding = code
        .finding(ID, search, message, "goes through all the entries so far")
        .related(code.place(push.at), "grows here");
    Some(finding.help("keep what has been seen in a `Set` or a `Map`"))
}
