//! A shared object that a call changes as if it were its own.

use rustc_hash::FxHashSet;

use super::ID;
use crate::analysis::value_graph::{Action, Call, Event, Graph, Node, Value};
use crate::builtins::{Member, Writes};
use crate::frontend::ir::{BinaryOp, ExprId, Kind, Property, VarId};
use crate::rules::Finding;
use crate::rules::warnings::Code;

/// How a function came by a shared object that it then changes.
#[derive(Clone, Copy, PartialEq)]
enum Route {
    /// Out of a copy of the object that holds it.
    Copy(ExprId),
    /// In place of a value that is missing.
    Fallback,
    Name,
}

/// A write to an object of the module's by a function that takes it for its own.
pub(super) fn shared_default(code: &Code, graph: &Graph, event: &Event) -> Option<Finding> {
    let (target, program) = (event.target()?, code.program);
    let (shared, route) = route_to(graph, event, target)?;
    let (site, var) = match graph[shared] {
        Node::Shared(site, holder) => (site, holder?),
        _ => preset(graph, shared)?,
    };
    let is_data = matches!(program[site].kind, Kind::Object(_) | Kind::Array(_))
        || matches!(program.constructed(site), Some("Map" | "Set"));
    let is_it = |value: Value| value == target || graph.alternatives(value).contains(&shared);
    let is_holder = |value: Value| {
        is_it(value)
            || graph
                .alternatives(value)
                .iter()
                .any(|it| matches!(graph[*it], Node::Shared(_, holder) if holder == Some(var)))
    };
    let is_reused = || is_looked_up(graph, &is_it) || is_scratch(graph, &is_it, site);
    let is_taken_for_own = || match route {
        Route::Copy(_) => true,
        // Code that compares with the object knows that it is shared.
        _ if graph.events().any(|it| matches!(it.action, Action::Compute(_, _, other) if other == shared)) => false,
        Route::Fallback => is_handed_on(graph, event, &is_holder) && !fills_in(graph, event) && !is_reused(),
        Route::Name => {
            let mut inputs = event.operands().into_iter().chain(graph.guards(event.point).map(|it| it.test));
            is_renamed(code, graph, event, shared, var)
                && inputs.any(|it| graph.depends_on_parameter(it))
                && !is_reused()
        }
    };
    if !is_data || program[var].owner.is_some() || !is_taken_for_own() {
        return None;
    }
    let name = &program[var].name;
    let what = if program.definition(var) == Some(site) { format!("`{name}`") } else { format!("a part of `{name}`") };
    let message = format!("{} changes {what}, which every later call starts from", code.quote(event.at));
    let mut finding = code.finding(ID, event, message, "writes to the shared object");
    let help = match (route, program.as_method_call(event.at)) {
        (Route::Copy(copy), _) => {
            finding = finding.related(code.place(copy), "copies one level, and shares all below it");
            "copy this part as well, or use `structuredClone`"
        }
        (Route::Name, Some((_, "assign", _))) => "merge into a new object: put `{}` first",
        _ => "work on a copy, or make a new one in each call",
    };
    Some(finding.related(code.cx.place(program[var].span), "lives as long as the module").help(help))
}

fn route_to(graph: &Graph, event: &Event, target: Value) -> Option<(Value, Route)> {
    let copy_of_shared = |copy: Value| match &graph[copy] {
        Node::Made { site, parts, .. } => parts.iter().filter(|it| it.is_spread).find_map(|part| {
            graph
                .alternatives(part.value)
                .into_iter()
                .find(|it| graph.is_shared(*it))
                .map(|source| (source, Route::Copy(*site)))
        }),
        Node::Result(made) if graph[*made].as_call()?.method() == Some(Member::Slice) => graph[*made]
            .as_call()?
            .receiver
            .filter(|it| graph.is_shared(*it))
            .map(|source| (source, Route::Copy(graph[*made].at))),
        _ => None,
    };
    match graph[target] {
        Node::Item(id) => return copy_of_shared(graph[id].source?),
        Node::Load { object, key } if graph.number(key).is_some() => return copy_of_shared(object),
        Node::Load { .. } if preset(graph, target).is_some() => return Some((target, Route::Name)),
        _ => {}
    }
    graph.alternatives(target).iter().find(|it| graph.is_shared(**it))?;
    let alternatives = graph.alternatives(graph.chosen(target, &graph.facts(event.point)));
    let shared = *alternatives.iter().find(|it| graph.is_shared(**it))?;
    let holder = |value: Value| {
        graph.before(event).rev().find_map(|it| match it.action {
            Action::Read { object, value: read, .. } if read == value => Some(object),
            _ => None,
        })
    };
    let is_spread = |it: &Value| graph.parts(*it).iter().all(|part| part.is_spread || part.value != target);
    let copy =
        std::iter::successors(holder(target), |it| holder(*it)).take(4).filter(is_spread).find_map(copy_of_shared);
    let has_other =
        alternatives.iter().any(|it| !graph.is_shared(*it) && !graph.is_constant(*it) && !graph.is_object(*it));
    Some((shared, copy.map_or(if has_other { Route::Fallback } else { Route::Name }, |it| it.1)))
}

/// For an object that is picked from a shared table of literals, one of those and the table's variable.
fn preset(graph: &Graph, value: Value) -> Option<(ExprId, VarId)> {
    let Node::Load { object, key } = graph[value] else { return None };
    let (Node::Shared(_, holder), Kind::Object(rows)) = (&graph[object], graph.site(object)?) else { return None };
    let Property::Value(_, first) = *rows.first().filter(|_| !graph.is_constant(key))? else { return None };
    Some((first, (*holder)?)).filter(|_| matches!(graph.program[first].kind, Kind::Object(_)))
}

/// Whether a write gives a missing property the same value in every call.
fn fills_in(graph: &Graph, event: &Event) -> bool {
    let Action::Write { object, key, value } = event.action else { return false };
    let is_old = |it: Value| matches!(graph[it], Node::Load { object: own, key: name } if (own, name) == (object, key));
    let is_own = |it: Value| {
        it == object
            || !graph.mentions(it, |it| matches!(graph[it], Node::Parameter(_)))
            || graph.mentions(it, |it| it == object)
    };
    is_own(value) && graph.guards(event.point).next().is_some_and(|it| graph.mentions(it.test, is_old))
}

/// Whether the object is searched by key, as a cache is.
fn is_looked_up(graph: &Graph, is_it: &dyn Fn(Value) -> bool) -> bool {
    graph.events().any(|event| match &event.action {
        Action::Read { object, key, .. } => {
            !graph.is_constant(*key) && graph.depends_on_parameter(*key) && is_it(*object)
        }
        Action::Compute(BinaryOp::In, _, object) => is_it(*object),
        Action::Call(call) => {
            matches!(call.method(), Some(Member::Get | Member::Has)) && call.receiver.is_some_and(is_it)
        }
        _ => false,
    })
}

/// Whether the function goes on to use the object for its own work.
fn is_handed_on(graph: &Graph, write: &Event, is_it: &dyn Fn(Value) -> bool) -> bool {
    graph.events().filter(|it| it.id != write.id).any(|event| match &event.action {
        Action::Return(value) | Action::Keep(value) | Action::Iterate(value) | Action::Write { value, .. } => {
            is_it(*value)
        }
        Action::Call(_) => event.target().is_none_or(|it| !is_it(it)) && event.operands().into_iter().any(is_it),
        Action::Read { object, key, .. } => {
            event.id > write.id
                && is_it(*object)
                && graph.text(*key).is_some_and(|it| it != "length" && it != "size")
                && graph.call_of(event).is_none()
        }
        _ => false,
    })
}

/// Whether the function gives the object a name of its own, or takes the result of merging into it. One that is only
/// returned may be a registry, if other functions use that.
fn is_renamed(code: &Code, graph: &Graph, event: &Event, shared: Value, var: VarId) -> bool {
    let merge = event.through.unwrap_or(event.at);
    let is_merge =
        |(it, call): (&Event, &Call)| it.at == merge && call.result == shared && call.args.first() == Some(&shared);
    let gives_it = !code.uses.is_discarded(merge) && graph.calls().any(is_merge);
    let names = |it: &Event| match it.action {
        Action::Bind(_, value) | Action::Write { value, .. } => it.through.is_none() && value == shared,
        _ => false,
    };
    // Options that each call sets anew leave nothing behind, unless the caller keeps them.
    let is_kept = || {
        graph.events().any(|it| match it.action {
            Action::Return(value) | Action::Keep(value) | Action::Write { value, .. } => value == shared,
            _ => false,
        })
    };
    let is_set_anew = || {
        let place = |it: &Event| it.written().filter(|it| graph.is_constant(it.1)).map(|it| (it.0, it.1));
        place(event).is_some()
            && graph.events().any(|it| place(it) == place(event) && graph.is_unconditional(it))
            && !is_kept()
    };
    let is_captured = || {
        graph
            .events()
            .any(|it| matches!(it.action, Action::Bind(own, value) if value == shared && code.program[own].captured))
    };
    let is_named = || graph.events().any(names) && !is_set_anew() && is_handed_on(graph, event, &|it| it == shared);
    let is_result = |it: &Event| matches!(it.action, Action::Return(_) | Action::Bind(..));
    let is_put_to_use =
        || graph.after(event).any(|it| it.through.is_none() && !is_result(it) && it.operands().contains(&shared));
    let is_private = || code.is_only_user(graph, var) && !code.is_used_on_load(var);
    (gives_it && (is_put_to_use() || is_captured())) || (is_private() && (gives_it || is_named()))
}

/// Whether each call empties the object or sets all that it has, so that nothing is left over.
fn is_scratch(graph: &Graph, is_it: &dyn Fn(Value) -> bool, site: ExprId) -> bool {
    let changes = || graph.events().filter(|it| it.target().is_some_and(is_it));
    let written = |it: &Event| if let Action::Write { key, .. } = it.action { Some(key) } else { None };
    changes().any(|it| empties(graph, it))
        || match &graph.program[site].kind {
            Kind::Object(properties) => {
                let keys: FxHashSet<_> = changes()
                    .filter(|it| graph.is_unconditional(it))
                    .filter_map(written)
                    .filter(|it| graph.is_constant(*it))
                    .collect();
                !properties.is_empty() && keys.len() >= properties.len()
            }
            _ => changes()
                .filter_map(written)
                .any(|key| graph.text(key).is_none() && matches!(graph.program[site].kind, Kind::Array(_))),
        }
}

pub(super) fn empties(graph: &Graph, event: &Event) -> bool {
    match &event.action {
        Action::Write { key, value, .. } => {
            graph.text(*key).is_some_and(|it| it == "length") && graph.number(*value) == Some(0.0)
        }
        Action::Call(call) => {
            call.writes() == Writes::Clears || (call.writes() == Writes::Splices && call.args.len() == 1)
        }
        _ => false,
    }
}
