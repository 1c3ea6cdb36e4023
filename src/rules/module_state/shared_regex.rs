//! A regex whose `lastIndex` outlives a call.

use super::ID;
use crate::analysis::value_graph::{Call, Event, Graph, Loop, Node, Value};
use crate::builtins::Member;
use crate::frontend::ir::{ExprId, Kind, Program};
use crate::rules::Finding;
use crate::rules::warnings::Code;

pub(super) fn keeps_position(flags: &str) -> bool {
    flags.contains(['g', 'y'])
}

fn flags_of(program: &Program, regex: ExprId) -> Option<&str> {
    match &program[regex].kind {
        Kind::Regex { flags, .. } => Some(flags),
        Kind::New { args, .. } | Kind::Call { args, .. } if program.constructed(regex) == Some("RegExp") => {
            program.key_name(args.get(1)?.value).map(|flags| flags.as_str())
        }
        _ => None,
    }
}

fn is_search(call: &Call) -> bool {
    matches!(call.method(), Some(Member::Test | Member::Exec))
}

/// A search that leaves `lastIndex` behind for a search of another text.
pub(super) fn shared_regex(code: &Code, graph: &Graph, event: &Event) -> Option<Finding> {
    let call = event.as_call().filter(|call| is_search(call))?;
    let (regex, text, program) = (call.receiver?, *call.args.first()?, code.program);
    let (site, holder) = match graph[regex] {
        Node::Shared(site, holder) if graph.depends_on_parameter(text) => (site, holder),
        Node::Made { site, within, .. } if within != event.within => {
            let is_item =
                |it: Value| matches!(graph[it], Node::Item(id) | Node::Head(id, _) if Some(id) == event.within);
            let is_stepped = event
                .within
                .and_then(|id| graph[id].test)
                .is_some_and(|test| graph.depends_on(test, |it| it == call.result));
            Some((site, None)).filter(|_| graph.mentions(text, is_item) && !is_stepped)?
        }
        _ => return None,
    };
    let flags = flags_of(program, site).filter(|flags| keeps_position(flags))?;
    let is_position = |id: &ExprId| match program[*id].kind {
        Kind::Member { key, .. } | Kind::SetMember { key, .. } => {
            program.key_name(key).is_some_and(|it| it == "lastIndex")
        }
        _ => false,
    };
    let mentions = holder.map_or(Some(&[][..]), |var| code.mentions(var))?;
    let is_managed = graph.events().any(|it| is_position(&it.at) && it.operands().first() == Some(&regex))
        || mentions.iter().filter_map(|id| code.uses.around(*id)).any(|it| is_position(&it));
    let resets = |it: &Call| {
        matches!(it.method(), Some(Member::Replace | Member::ReplaceAll | Member::Match))
            && it.args.first() == Some(&regex)
    };
    let is_drained = graph.loops().any(|(_, repeated)| drains(graph, repeated, call));
    // A helper is judged where it is called, and a recursion may be what runs the search to its end.
    let recurses =
        graph.calls().any(|(_, it)| matches!(graph[it.callee], Node::Function(own) if Some(own) == graph.function));
    if is_managed
        || is_drained
        || recurses
        || (holder.is_some() && code.is_helper(graph))
        || graph.calls().any(|(_, it)| resets(it))
    {
        return None;
    }
    let (name, flag) = (code.quote(code.object_of(event.at)), if flags.contains('g') { 'g' } else { 'y' });
    let message =
        format!("{name} has the `{flag}` flag, so after a match the next search starts part of the way into its text");
    let mut finding = code.finding(ID, event, message, "leaves `lastIndex` behind");
    let is_searched = |id: &ExprId| {
        code.uses
            .around(*id)
            .and_then(|it| program.as_method_call(code.uses.around(it)?))
            .is_some_and(|it| it.1 == "test")
    };
    let is_only_tested = holder.is_some_and(|var| !code.is_exported(var)) && mentions.iter().all(is_searched);
    if let (true, Kind::Regex { pattern, .. }) = (
        is_only_tested && mentions.len() == 1 && event.through.is_none() && !code.is_called_here(graph) && flag == 'g',
        &program[site].kind,
    ) {
        finding.edits.push((program.place(program[site].span), format!("/{pattern}/{}", flags.replace('g', ""))));
    }
    let help = if is_only_tested {
        format!("drop the `{flag}` flag")
    } else {
        "set `lastIndex = 0` before each search, or use a regex without the flag here".into()
    };
    Some(finding.related(code.place(site), "one regex for every search").help(help))
}

/// Whether a loop goes on with this search until it fails, which sets `lastIndex` back.
fn drains(graph: &Graph, repeated: &Loop, first: &Call) -> bool {
    let is_same = |it: &&Call| is_search(it) && it.receiver == first.receiver;
    let Some(search) = graph.events_of(repeated).filter_map(Event::as_call).find(is_same) else { return false };
    let is_result = |test: Value| {
        // A count of matches may take the first by itself.
        let counts = [first, search].iter().all(|it| it.member == Some(Member::Test));
        let is_found = |it: Value| {
            graph.origins(it).contains(&search.result) && (counts || graph.origins(it).contains(&first.result))
        };
        match graph[test] {
            Node::Binary(_, left, right) => is_found(left) || is_found(right),
            _ => is_found(test),
        }
    };
    let decides = |test: Value| graph.conjuncts(test, true).iter().any(|it| is_result(it.0));
    let is_new_text = search.args.iter().any(|text| {
        graph.mentions(*text, |it| matches!(graph[it], Node::Item(id) if std::ptr::eq(&graph[id], repeated)))
    });
    let exits = repeated.exits.iter().map(|exit| graph.guards(*exit).next().is_some_and(|last| decides(last.test)));
    !is_new_text
        && (repeated.test.is_some_and(decides) || !repeated.exits.is_empty())
        && exits.into_iter().all(|is_at_end| is_at_end)
}
