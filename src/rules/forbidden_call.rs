//! `forbidden-call`: a use of something that the spec bans, under any name.

use super::CheckResult;
use super::context::RuleContext;
use crate::analysis::effects::{Answer, Effects};
use crate::analysis::flow::Flow;
use crate::analysis::flow::log::{EventKind, ObjectId, ObjectKind};
use crate::base::check_result::Cause;
use crate::builtins::{Builtin, Gives, Row, Shape, canonical, is_global};
use crate::frontend::ir::{FnId, Kind, Literal, Program, Span};

pub fn decide(cx: &RuleContext, flow: &Flow, effects: &Effects, names: &[String]) -> CheckResult {
    let banned = |what: &EventKind| {
        names.iter().find(|name| match what {
            EventKind::UsesBuiltin(used) | EventKind::Effect(_, used) => is_named(used, name),
            EventKind::UsesObject(used) => used == name.as_str(),
            // A method has no variable, so it goes by its own name unless some variable does.
            EventKind::CallsFunction(function) if *function != flow.function => {
                let is_taken = is_global(name) || cx.program.vars.iter().any(|var| var.name == name.as_str());
                (cx.program[*function].name == name.as_str() && !is_taken) || is_only_member(flow, *function, name)
            }
            _ => false,
        })
    };
    let answer = effects.occurrences(|what| banned(what).is_some());
    if let (Answer::Never, Some((span, name))) = (&answer, unwatched_property(cx.program, names)) {
        return cx.unknown(
            span,
            Cause::NotModelled,
            &format!(
                "`.{name}` is no built-in method, so its uses are not followed; list the function or \
                      the object by its own name"
            ),
        );
    }
    cx.decide(answer, "it uses nothing that `forbid` lists", |found| {
        let (at, name) = (&found.event.at, banned(&found.event.what)?);
        let message = format!("{} uses `{name}`, which is forbidden", cx.quote(at.span));
        Some(
            cx.finding("forbidden-call", &flow.log, at, message, &format!("`{name}`"))
                .help("write this step without it"),
        )
    })
}

/// A place that spells out a banned `.name` for which no event is logged.
fn unwatched_property<'n>(program: &Program, names: &'n [String]) -> Option<(Span, &'n str)> {
    let is_method = |name: &str| Builtin::all().any(|(it, _)| it.member().is_some() && it.short_name() == name);
    let properties = names.iter().filter_map(|name| name.trim_end_matches("()").strip_prefix('.'));
    properties.filter(|name| !is_method(name)).find_map(|name| {
        let is_it = |kind: &Kind| matches!(kind, Kind::Literal(Literal::String(key)) if key == name);
        program.exprs.iter().find(|expr| is_it(&expr.kind)).map(|expr| (expr.span, name))
    })
}

/// Whether the function is a member of the object of that name and of no other, however the call has got hold of it.
fn is_only_member(flow: &Flow, function: FnId, name: &str) -> bool {
    let log = &flow.log;
    let is_it = |held: ObjectId| matches!(log[held].kind, ObjectKind::Closure { function: own, .. } if own == function);
    let holders = log
        .holdings
        .iter()
        .filter(|(holder, held, _)| is_it(*held) && log[*holder].kind == ObjectKind::Data(Shape::Record));
    holders.map(|(holder, ..)| log[*holder].name == name).reduce(|all, next| all && next).unwrap_or(false)
}

/// `.sort` is any built-in method of that name. An object or a class stands for its members too, and a conversion such as
/// `Number` does not.
fn is_named(used: &str, name: &str) -> bool {
    let name = name.trim_end_matches("()");
    let is_conversion = |row: &Row| !matches!(row.gives, Gives::New(..));
    // A function of Node's goes with or without its module.
    let short = used.strip_prefix("node:").into_iter().flat_map(|path| [Some(path), path.rsplit('.').next()]).flatten();
    if short.into_iter().any(|short| short == name && !is_global(name)) {
        return true;
    }
    match name.strip_prefix('.') {
        Some(method) => used.rsplit(['.', '#']).next() == Some(method) && used != method,
        None if used.split('.').next() == Some(name)
            && !Builtin::parse(name).and_then(Builtin::row).is_some_and(is_conversion) =>
        {
            true
        }
        None => used == canonical(name) || used.split_once('#').is_some_and(|(_, method)| method == name),
    }
}
