//! A variable outside the function that carries one call's value into another.

use rustc_hash::FxHashSet;

use super::ID;
use super::shared_default::empties;
use crate::analysis::value_graph::{Action, Event, Graph, Loop, Node, Value};
use crate::builtins::Writes;
use crate::frontend::ir::{BinaryOp, Kind, VarId};
use crate::rules::Finding;
use crate::rules::warnings::Code;

/// The variable outside the function that a place is, or belongs to.
fn outer_variable(graph: &Graph, object: Value, key: Option<Value>) -> Option<VarId> {
    let var = match graph[object] {
        Node::Shared(_, holder) => holder.filter(|_| key.is_none_or(|key| graph.text(key).is_some()))?,
        _ => graph.cell(object, key?)?,
    };
    let (program, own) = (graph.program, graph.program[graph.function?].span);
    Some(var).filter(|var| {
        !own.contains(program[*var].span) && program[*var].owner.is_none_or(|it| !graph.entered.contains(&it))
    })
}

/// Whether two calls of the function can be at work on a variable at once.
pub(super) fn may_overlap(code: &Code, graph: &Graph, store: &Event, var: VarId) -> bool {
    let Some((id, function)) = graph.function.map(|id| (id, &code.program[id])) else { return false };
    // The helpers within one call of a function share its variables with no other call.
    let is_handler = code.program[var].owner.is_none() || code.uses.site(id).is_some_and(|site| code.is_returned(site));
    let is_flag = |it: Value| matches!(graph[it], Node::Load { object, key } if graph.cell(object, key).is_some());
    let is_locked = graph.facts(store.point).iter().any(|(test, holds)| !holds && is_flag(*test));
    let runs_once = || {
        let calls: Vec<_> = code.survey.callers(&function.name).collect();
        !code.is_public(graph) && matches!(calls[..], [only] if only.scope == 0 && !only.is_in_loop)
    };
    is_handler && !is_locked && !function.params.is_empty() && !runs_once()
}

/// A value of this call's that is left in a shared place while other calls run.
pub(super) fn across_await(code: &Code, graph: &Graph, store: &Event) -> Option<Finding> {
    let (object, place) = match store.action {
        _ if empties(graph, store) => (store.target()?, None),
        Action::Write { object, key, value } => (object, Some((key, value))),
        _ => return None,
    };
    let var =
        outer_variable(graph, object, place.map(|it| it.0)).filter(|var| may_overlap(code, graph, store, *var))?;
    let read = |event: &Event| match event.action {
        Action::Read { object: own, key, value } if own == object && place.is_none_or(|it| it.0 == key) => Some(value),
        Action::Return(value) | Action::Iterate(value) if place.is_none() && value == object => Some(value),
        _ => None,
    };
    let (name, is_wait) = (&code.program[var].name, |it: &&Event| matches!(it.action, Action::Await));
    let worded = |event: &Event, message: String, label: &str, wait: &Event| {
        code.finding(ID, event, message, label).related(code.place(wait.at), "other calls run here")
    };
    let declared = |it: Finding| it.related(code.cx.place(code.program[var].span), "one variable for all calls");
    let is_reread =
        |value: Value| graph.before(store).find(|it| read(it).is_some_and(|old| graph.mentions(value, |it| it == old)));
    if let Some((old, value)) = place.and_then(|(_, value)| Some((is_reread(value)?, value))) {
        let wait = graph.after(old).find(is_wait).filter(|wait| graph.dominates(wait, store))?;
        let is_update = matches!(graph[value], Node::Binary(BinaryOp::Add | BinaryOp::Sub, ..) | Node::Made { .. });
        let message = format!(
            "`{name}` is set from what it was before an `await`, so an update that another call made meanwhile is lost"
        );
        let read = Some(old).filter(|old| !graph.span(store).contains(graph.span(old)));
        let finding = worded(store, message, "overwrites it", wait);
        let finding = read.into_iter().fold(finding, |finding, read| finding.related(code.place(read.at), "read here"));
        return is_update
            .then(|| declared(finding.help("wait first, and then read and update the variable in one step")));
    }
    let is_own = |value: Value| {
        graph.depends_on_parameter(value)
            || matches!(graph[value], Node::Made { .. })
            || graph.as_call(value).is_some_and(|it| it.row.is_none_or(|row| row.effect.is_some()))
    };
    let wait = graph.after(store).find(is_wait).filter(|_| place.is_none_or(|it| is_own(it.1)))?;
    let is_renewed = |late: &Event| {
        let is_same_place =
            |it: &&Event| it.written().is_some_and(|(own, key, _)| own == object && Some(key) == place.map(|it| it.0));
        graph.after(wait).filter(is_same_place).any(|it| graph.dominates(it, late))
    };
    let late = graph.after(wait).find(|it| read(it).is_some() && !is_renewed(it))?;
    // To test the variable is to know that calls share it.
    let all: Vec<Value> = graph.events().filter_map(read).filter(|_| place.is_some()).collect();
    let is_tested = graph.events().any(|it| match it.action {
        Action::Test(value) => it.id < store.id && graph.mentions(value, |it| all.contains(&it)),
        Action::Compute(BinaryOp::EqEq | BinaryOp::EqEqEq | BinaryOp::NotEq | BinaryOp::NotEqEq, left, right) => {
            [(left, right), (right, left)].iter().any(|(own, other)| all.contains(own) && !graph.is_constant(*other))
        }
        _ => false,
    });
    let is_argument = place.is_some_and(|(_, value)| {
        graph.alternatives(value).iter().any(|it| matches!(graph[graph.root(*it)], Node::Parameter(_)))
    });
    let shapes_result = graph.results().any(|value| graph.depends_on(value, |it| Some(it) == read(late)));
    let others = code.other_users(graph, var)?.into_iter().collect::<FxHashSet<_>>().len();
    if is_tested || others > usize::from(is_argument && shapes_result) {
        return None;
    }
    let message =
        format!("`{name}` is set before an `await` and read after it, so calls that overlap get each other's value");
    let finding = worded(late, message, "may be another call's", wait).related(code.place(store.at), "set here");
    Some(declared(finding.help("keep the value in a local variable, and pass it to the functions that need it")))
}

/// A result that is added up from the arguments, in a variable that nothing resets.
pub(super) fn running_total(
    code: &Code,
    graph: &Graph,
    update: &Event,
    tried: &mut FxHashSet<VarId>,
) -> Option<Finding> {
    let object = update.target()?;
    let key = if let Action::Write { key, .. } = update.action {
        Some(key).filter(|it| graph.cell(object, *it).is_some())
    } else {
        None
    };
    let var =
        outer_variable(graph, object, key).filter(|var| code.program[*var].owner.is_none() && tried.insert(*var))?;
    let starts_empty = code.program[var].first_value.is_some_and(|first| match &code.program[first].kind {
        Kind::Array(items) => items.is_empty(),
        Kind::Object(properties) => properties.is_empty(),
        kind => key.is_some() && !matches!(kind, Kind::New { .. } | Kind::Call { .. }),
    });
    if !starts_empty || !code.is_only_user(graph, var) {
        return None;
    }
    let reads = graph.events().filter_map(Event::read).filter(|it| (it.0, Some(it.1)) == (object, key));
    let totals: FxHashSet<Value> = reads.map(|it| it.2).chain(key.is_none().then_some(object)).collect();
    let is_total = |value: Value| totals.contains(&value);
    let follows_input = |repeated: &Loop| {
        let mut heads = repeated.source.iter().chain(&repeated.test);
        heads.clone().any(|it| graph.depends_on_parameter(*it)) && !heads.any(|it| graph.depends_on(*it, is_total))
    };
    let recurses = |function| {
        graph
            .calls()
            .any(|(_, call)| !call.is_walked && matches!(graph[call.callee], Node::Function(it) if it == function))
    };
    let is_repeated = |it: &Event| {
        graph.loops_around(it).any(|it| follows_input(it.1))
            || graph.entered.iter().chain(&graph.function).any(|it| recurses(*it))
    };
    let adds = |it: &Event| match &it.action {
        Action::Write { value, .. } if !code.uses.is_discarded(it.at) => matches!(graph[*value], Node::Made { .. }),
        Action::Write { value, .. } => {
            let is_record = key.is_some()
                && graph.guards(it.point).next().is_some_and(|it| {
                    matches!(
                        graph[it.test],
                        Node::Binary(BinaryOp::Lt | BinaryOp::Gt | BinaryOp::LtEq | BinaryOp::GtEq, ..)
                    ) && graph.mentions(it.test, is_total)
                });
            is_record || (graph.mentions(*value, is_total) && graph.as_call(*value).is_none_or(|it| it.row.is_some()))
        }
        Action::Call(call) => call.writes() == Writes::Appends,
        _ => false,
    };
    let is_change = |it: &&Event| it.target() == Some(object) && key.is_none_or(|key| it.operands()[1] == key);
    let is_result = graph.events().any(|it| match it.action {
        Action::Return(value) if key.is_none() => {
            graph.mentions(value, |it| it == object)
                && !matches!(graph[value], Node::Load { key, .. } if !graph.is_constant(key))
        }
        Action::Return(value) => it.within.is_none() && graph.mentions(value, is_total),
        _ => false,
    });
    // A counter that hands out ids is meant to go on.
    let is_handed_out = key.is_some()
        && graph.events().any(|it| {
            it.within.is_some()
                && matches!(it.action, Action::Keep(_) | Action::Write { .. } | Action::Call(_))
                && it.target() != Some(object)
                && it.as_call().is_none_or(|call| call.owner.is_none())
                && it.operands().into_iter().any(is_total)
        });
    let is_leak = is_result && !is_handed_out && graph.events().filter(is_change).all(|it| adds(it) && is_repeated(it));
    if !is_leak || code.is_used_on_load(var) {
        return None;
    }
    let name = &code.program[var].name;
    let message = format!("`{name}` is never reset, so each call's result includes all the earlier ones");
    let finding = code.finding(ID, update, message, "adds to what the last call left");
    Some(
        finding
            .related(code.cx.place(code.program[var].span), "lives as long as the module")
            .help(format!("declare `{name}` inside the function")),
    )
}
