//! `input-mutation`: a write to an argument, or to anything that it reaches.

use swc_ecma_ast as ast;

use super::context::RuleContext;
use super::warnings::{Code, Method, Path, Role, Rule, Survey, bare};
use super::{CheckResult, Finding};
use crate::analysis::effects::Effects;
use crate::analysis::flow::Flow;
use crate::analysis::summaries::Answer;
use crate::analysis::value_graph::{Action, Call, Event, Graph, Node, Value};
use crate::builtins::{Calls, Gives, Member};
use crate::frontend::ir::Span;

pub const ID: &str = "input-mutation";
pub const PROOF: &str = "no write reaches an argument";
const LABEL: &str = "writes to the caller's object";

pub fn decide(cx: &RuleContext, flow: &Flow, effects: &Effects, params: Option<&[usize]>) -> CheckResult {
    cx.decide(effects.input_writes(params), PROOF, |found| {
        let (at, target) = (&found.event.at, found.target?);
        let path = &flow.log[target.object].name;
        let finding = cx.finding(ID, &flow.log, at, message(cx, at.span, path), LABEL).help(help(path));
        Some(cx.with_trail(finding, &flow.log, target, "it comes in here"))
    })
}

pub fn of_summary(cx: &RuleContext, answer: &Answer) -> CheckResult {
    cx.decide_by_summary(&answer.input_writes, &answer.given, PROOF, |found| {
        cx.finding_of(ID, found, message(cx, found.place(), &found.name), LABEL).help(help(&found.name))
    })
}

fn message(cx: &RuleContext, write: Span, path: &str) -> String {
    let what = path.strip_suffix("[]").map_or(format!("`{path}`"), |list| format!("an element of `{list}`"));
    format!("{} changes {what}, which belongs to the caller", cx.quote(write))
}

fn help(path: &str) -> &'static str {
    match path.contains(['.', '[']) {
        true => "copy this part as well: a spread or `slice` copies one level, and shares all below it",
        false => "work on a copy",
    }
}

#[derive(Default)]
pub struct InputMutation {
    /// The scopes that reorder a list and drop the result.
    in_place: Vec<usize>,
    /// The last variable that was given one of two values.
    chosen: Option<Path>,
}

impl Rule for InputMutation {
    fn on_value(&mut self, target: Path, value: &ast::Expr, _: bool, _: &mut Survey) {
        self.chosen = bare(value).is_cond().then_some(target).or(self.chosen);
    }

    fn on_method(&mut self, call: &Method, survey: &mut Survey) {
        if !matches!(call.member, Member::Sort | Member::Reverse)
            || (Path::of(call.receiver).is_none() && !bare(call.receiver).is_bin())
        {
            return;
        }
        if call.role == Role::Discarded && Path::of(call.receiver) != self.chosen {
            return self.in_place.push(survey.scope);
        }
        survey.examine();
        survey.examine_callers(survey.scope);
    }

    fn on_end(&mut self, survey: &mut Survey) {
        let may_have_props = !self.in_place.is_empty() && survey.scopes.iter().any(|it| it.has_jsx);
        for &scope in self.in_place.iter().filter(|_| may_have_props) {
            survey.examine_scope(scope);
            survey.examine_callers(scope);
        }
    }

    fn in_function(&self, code: &Code, graph: &Graph, findings: &mut Vec<Finding>) {
        let reorders = graph.calls().filter(|(_, call)| matches!(call.method(), Some(Member::Sort | Member::Reverse)));
        findings.extend(reorders.filter_map(|(event, call)| reordered_in_passing(code, graph, event, call)));
    }
}

/// A `sort` or a `reverse` that is taken for one that makes a copy.
fn reordered_in_passing(code: &Code, graph: &Graph, event: &Event, call: &Call) -> Option<Finding> {
    let (list, sorted) = (call.receiver?, call.result);
    // Other classes have a `sort` that takes the name of a field.
    if call.args.len() > 1
        || call.args.iter().any(|it| graph.is_constant(*it) || matches!(graph[*it], Node::Made { .. }))
    {
        return None;
    }
    let is_stored = graph.after(event).any(|it| matches!(it.action, Action::Write { value, .. } if value == sorted));
    let is_used = !is_stored && graph.after(event).any(|it| it.operands().contains(&sorted));
    let is_given = graph.alternatives(list).iter().any(|it| matches!(graph[graph.root(*it)], Node::Parameter(_)));
    let is_lent = is_given || graph.is_shared(list) || graph.root(list) != list;
    let is_again = |it: &Event| {
        it.as_call()
            .is_some_and(|it| matches!(it.method(), Some(Member::Sort | Member::Reverse)) && it.receiver == Some(list))
    };
    let is_named = graph.after(event).any(|it| matches!(it.action, Action::Bind(_, value) if value == sorted));
    let is_listed = is_named
        || graph.after(event).any(|it| needs_order(graph, it, sorted) && !matches!(it.action, Action::Keep(_)));
    // What is sorted and at once taken from may be meant to be read in its new order too.
    let is_mistaken = |read: &Event| match (is_again(read), call.member) {
        (true, _) => is_listed && !code.uses.is_discarded(read.at),
        (_, Some(Member::Reverse)) => is_named || (is_listed && (is_lent || read.as_call().is_some())),
        _ => is_named && is_lent,
    };
    let stale = graph.after(event).find(|it| is_used && needs_order(graph, it, list) && is_mistaken(it));
    let is_read_again = graph.after(event).any(|it| needs_order(graph, it, list));
    // A player has a `reverse` too, and a table a `sort`.
    let has_comparator = call.args.iter().any(|it| matches!(graph[*it], Node::Function(_)));
    let is_prop = (has_comparator || is_listed || is_read_again) && is_prop(code, graph, list);
    let is_result = graph
        .results()
        .flat_map(|it| graph.alternatives(it).into_iter().chain([it]))
        .any(|it| it == sorted || it == list);
    let is_read =
        graph.after(event).any(|it| it.as_call().is_none_or(|it| it.row.is_some()) && needs_order(graph, it, sorted));
    let shapes_result = graph.results().any(|value| graph.depends_on(value, |it| it == sorted));
    let (name, verb) =
        (code.quote(code.object_of(event.at)), if call.member == Some(Member::Sort) { "sorts" } else { "reverses" });
    let is_copy = |it: &Value| {
        graph.as_call(*it).and_then(|call| call.row).is_some_and(|row| matches!(row.gives, Gives::Like(_)))
    };
    let is_copy_otherwise = graph.arms(list).is_some_and(|(_, arms)| arms.iter().any(is_copy) && !is_result);
    let harm = match stale {
        Some(_) => "and it is then read as if it had its old order",
        None if is_given && is_copy_otherwise && code.is_public(graph) => {
            "and where it is no copy, the caller's list changes too"
        }
        None if is_prop => "and it is a prop, which belongs to the parent component",
        None if is_used && is_listed && is_given && is_read && shapes_result && !is_result && code.is_public(graph) => {
            "so the caller's list changes too"
        }
        None => return None,
    };
    let mut finding = code.finding(ID, event, format!("this {verb} {name} in place, {harm}"), "makes no copy");
    let receiver = code.program[code.object_of(event.at)].span;
    let is_plain = code
        .program
        .text(receiver.between(receiver.range.end, graph.span(event).range.end))
        .trim_start()
        .starts_with('.');
    if is_prop && is_used && is_plain && !is_read_again && event.through.is_none() {
        finding.edits.push(code.insertion(code.object_of(event.at), ".slice()"));
    }
    let finding =
        stale.into_iter().fold(finding, |finding, stale| finding.related(code.place(stale.at), "gets the new order"));
    Some(finding.help(format!(
        "copy the list first, with `slice()` or `{}`",
        if verb == "sorts" { "toSorted" } else { "toReversed" }
    )))
}

fn needs_order(graph: &Graph, event: &Event, list: Value) -> bool {
    use Member::*;
    let is_it = |value: &Value| graph.alike(*value, list);
    match &event.action {
        Action::Read { object, key, .. } => is_it(object) && graph.text(*key).is_none(),
        Action::Iterate(value) | Action::Keep(value) => is_it(value),
        Action::Call(call) if call.receiver.iter().any(is_it) => {
            let has_position =
                |it: &Value| matches!(graph[*it], Node::Function(id) if graph.program[id].params.len() > 1);
            let is_pairwise = call.row.is_some_and(|row| matches!(row.calls, Calls::Each | Calls::Until))
                && call.args.iter().any(has_position);
            is_pairwise
                || matches!(
                    call.method(),
                    Option::Some(
                        At | Join | Slice | Map | IndexOf | FindIndex | Find | Concat | Sort | Reverse | ToString
                    )
                )
        }
        Action::Call(call) => call.member == Option::Some(Stringify) && call.args.iter().any(is_it),
        _ => false,
    }
}

/// Whether a list is part of the first argument of a function that draws JSX, or of `this.props`.
fn is_prop(code: &Code, graph: &Graph, list: Value) -> bool {
    let program = code.program;
    let draws = |function: crate::frontend::ir::FnId| {
        code.survey.scope_at(program[function].span.range).is_some_and(|scope| scope.has_jsx)
    };
    let is_props = |var: crate::frontend::ir::VarId| {
        program[var].owner.is_some_and(|owner| program[owner].params.first() == Some(&var) && draws(owner))
    };
    graph.alternatives(list).into_iter().any(|list| match graph[graph.root(list)] {
        Node::Parameter(var) => graph.root(list) != list && is_props(var),
        Node::Variable(var) => {
            let taken_from = program.definition(var).and_then(|it| program.root_of(it));
            taken_from.or(Some(var).filter(|_| graph.root(list) != list)).is_some_and(is_props)
        }
        Node::This => {
            graph.path(list).skip(1).any(|it| graph.owner_of(it, "props").is_some())
                && graph.function.is_some_and(draws)
        }
        _ => false,
    })
}
