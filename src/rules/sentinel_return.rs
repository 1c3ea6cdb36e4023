//! `sentinel-return`: a -1, `null` or `undefined` stands for "not found" where a real answer is needed.

use swc_common::Spanned;
use swc_ecma_ast as ast;

use super::Finding;
use super::context::RuleContext;
use super::warnings::{Code, Header, Method, Path, Role, Rule, Survey, bare};
use crate::analysis::value_graph::{Action, Call, Ending, Event, Graph, Linear, Node, Value};
use crate::base::js_value::Data;
use crate::builtins::{self, Gives, Member, Writes};
use crate::frontend::ir::{BinaryOp, ExprId, Kind, Span, UnaryOp};
use crate::frontend::parse::range_of;

pub const ID: &str = "sentinel-return";

/// A result that the spec does not allow. `origin` is the literal that spells it.
pub fn returned(cx: &RuleContext, exit: Span, value: &Data, origin: Option<Span>, symptom: &str) -> Finding {
    let label = if cx.program.text(exit) == "}" { "falls off the end".into() } else { format!("gives `{value}`") };
    let message = format!("{symptom}: the spec allows no \"not found\" value here");
    let finding =
        Finding::new(ID, cx.place(exit), message, label).help("return the result that the spec gives for this case");
    let origin = origin.filter(|origin| !exit.contains(*origin));
    origin.into_iter().fold(finding, |finding, origin| finding.related(cx.place(origin), "that value comes from here"))
}

#[derive(Default)]
pub struct SentinelReturn {
    /// The variables that are given a position or -1, each with its scope and the number of mentions before it.
    positions: Vec<(Path, usize, usize)>,
    /// Where the last search that a variable takes ends.
    taken: u32,
    /// Those of the loops around.
    counters: Vec<Path>,
}

fn finds_position(member: Member) -> bool {
    builtins::methods(member).iter().any(|(_, row)| row.gives == Gives::Position)
}

fn is_search(expression: &ast::Expr) -> bool {
    let name = bare(expression)
        .as_call()
        .and_then(|call| call.callee.as_expr()?.as_member()?.prop.as_ident()?.sym.parse().ok());
    name.is_some_and(finds_position)
}

fn is_minus_one(expression: &ast::Expr) -> bool {
    let negated = bare(expression).as_unary().filter(|it| it.op == ast::UnaryOp::Minus);
    negated.and_then(|it| it.arg.as_lit()?.as_num()).is_some_and(|it| it.value == 1.0)
}

impl Rule for SentinelReturn {
    fn on_value(&mut self, target: Path, value: &ast::Expr, _: bool, survey: &mut Survey) {
        if target.depth == 0 && (is_minus_one(value) || is_search(value)) {
            self.taken = range_of(bare(value).span()).end;
            self.positions.push((target, survey.scope, survey.mentions.len()));
        }
    }

    fn on_method(&mut self, call: &Method, survey: &mut Survey) {
        if !matches!(call.role, Role::Compared | Role::Discarded)
            && call.end != self.taken
            && finds_position(call.member)
        {
            survey.examine();
        }
    }

    fn on_loop(&mut self, header: &Header, survey: &mut Survey) {
        self.counters.truncate(if survey.loop_depth == 0 { 0 } else { 8 });
        let counter = header.test.and_then(|test| Path::of(&test.as_bin()?.left));
        self.counters.extend(counter.or(header.position.and_then(|it| Some(Path::of_name(&it.as_ident()?.sym)))));
    }

    fn on_return(&mut self, result: &ast::Expr, survey: &mut Survey) {
        let is_kept = |path: Path| self.positions.iter().rev().take(4).any(|it| (it.0, it.1) == (path, survey.scope));
        if is_search(result)
            || is_minus_one(result)
            || Path::of(result).is_some_and(is_kept)
            || (survey.loop_depth > 0 && Path::of(result).is_some_and(|it| self.counters.contains(&it)))
        {
            survey.examine_callers(survey.scope);
        }
    }

    fn on_end(&mut self, survey: &mut Survey) {
        for &(path, scope, start) in &self.positions {
            let later = &survey.mentions[start..survey.scopes[scope].mentions.end];
            let has = |role: Role| later.iter().any(|it| it.path == path && it.role == role);
            if !has(Role::Compared) && (has(Role::Read) || has(Role::Tested) || has(Role::Handed)) {
                survey.examine_scope(scope);
            }
        }
    }

    fn in_function(&self, code: &Code, graph: &Graph, findings: &mut Vec<Finding>) {
        let mut seen = Vec::new();
        for event in graph.events() {
            for (value, taken) in uses_of_position(code, graph, event) {
                let search = Search::of(graph, value)
                    .filter(|it| !seen.contains(&value) && it.may_fail_unseen(code, graph, event, taken));
                seen.extend(search.is_some().then_some(value));
                findings.extend(search.and_then(|search| search.word(code, event, taken)));
            }
        }
    }
}

/// What a position is taken for.
#[derive(Clone, Copy, PartialEq)]
enum Taken {
    Truth,
    Nullish,
    /// An index from which -1 counts backwards.
    FromEnd,
    /// One that takes -1 for 0.
    Start,
    End,
    Count,
    /// Of something new, which cannot be negative.
    Size,
    Written,
    Read,
}

fn is_or_zero(code: &Code, test: ExprId) -> bool {
    let mut around = std::iter::successors(code.uses.around(test), |it| code.uses.around(*it)).take(2);
    around.any(|it| match code.program[it].kind {
        Kind::Binary(BinaryOp::LogicalOr, _, other) => code.program.as_number(other) == Some(0.0),
        _ => false,
    })
}

fn uses_of_position(code: &Code, graph: &Graph, event: &Event) -> Vec<(Value, Taken)> {
    match &event.action {
        Action::Test(test) => match graph[*test] {
            _ if event.through.is_some() => Vec::new(),
            Node::Unary(UnaryOp::IsNullish, value) => vec![(value, Taken::Nullish)],
            Node::Binary(BinaryOp::EqEq | BinaryOp::EqEqEq | BinaryOp::NotEq | BinaryOp::NotEqEq, value, other)
                if graph.is_nullish(other) =>
            {
                vec![(value, Taken::Nullish)]
            }
            // `position || 0` changes nothing.
            _ if is_or_zero(code, event.at) => Vec::new(),
            _ => vec![(*test, Taken::Truth)],
        },
        Action::Write { object, key, .. } if graph.cell(*object, *key).is_none() => {
            let element = if let Node::Load { key, .. } = graph[*object] { Some((key, Taken::Read)) } else { None };
            [(*key, Taken::Written)].into_iter().chain(element).collect()
        }
        Action::Read { object, .. } if let Node::Load { key, .. } = graph[*object] => vec![(key, Taken::Read)],
        Action::Keep(length) if let Kind::New { args, .. } = &code.program[event.at].kind => {
            let is_list = code.program.constructed(event.at).is_some_and(|name| name.ends_with("Array"));
            Vec::from_iter((is_list && args.len() == 1).then_some((*length, Taken::Size)))
        }
        Action::Call(call) => match (call.method(), &call.args[..]) {
            (Some(Member::Splice | Member::ToSpliced | Member::At | Member::With), [index, ..])
            | (Some(Member::Slice | Member::Substr), [index]) => vec![(*index, Taken::FromEnd)],
            (Some(Member::Slice), [_, end]) => vec![(*end, Taken::End)],
            (Some(Member::Substring | Member::Substr), [_, count]) => vec![(*count, Taken::Count)],
            (Some(Member::Substring), [start]) => vec![(*start, Taken::Start)],
            (Some(Member::Repeat), [count]) => vec![(*count, Taken::Size)],
            _ => Vec::new(),
        },
        _ => Vec::new(),
    }
}

/// A search whose result may say that it found nothing.
struct Search<'g> {
    value: Value,
    at: ExprId,
    /// The list or the text, and what is looked for.
    inputs: Vec<Value>,
    built_in: Option<&'g Call>,
    gives_minus_one: bool,
}

impl<'g> Search<'g> {
    fn of(graph: &'g Graph, value: Value) -> Option<Self> {
        if let Node::Result(event) = graph[value] {
            let call = graph[event].as_call().filter(|call| call.method().is_some_and(finds_position))?;
            // Many classes have a `search` of their own.
            let is_regex =
                |it: &Value| matches!(graph.site(*it), Some(Kind::Regex { pattern, .. }) if !pattern.contains("|$"));
            let inputs = call.receiver.iter().chain(call.args.first()).copied().collect();
            let search = Self { value, at: graph[event].at, inputs, built_in: Some(call), gives_minus_one: true };
            return (call.member != Some(Member::Search) || call.args.iter().any(is_regex)).then_some(search);
        }
        if !matches!(graph[value], Node::Choice(..) | Node::Head(..)) {
            return None;
        }
        let is_counter = |it: Value| {
            let step = Linear::of_counts(graph).step(it);
            matches!(graph[it], Node::Position(_)) || step.is_some_and(|step| step != 0)
        };
        let kept = |it: Value| {
            graph
                .carried(it)
                .filter(|_| !is_counter(it))
                .map_or(vec![it], |(_, it)| [vec![it.first], graph.alternatives(it.next).to_vec()].concat())
        };
        let all: Vec<Value> = graph.alternatives(value).into_iter().flat_map(kept).collect();
        let miss = *all.iter().find(|it| graph.is_nullish(**it) || graph.number(**it) == Some(-1.0))?;
        let gives_minus_one = !graph.is_nullish(miss);
        let helper = graph.calls().find(|(_, call)| call.is_walked && call.result == value);
        // A comparator gives -1 too.
        let is_rank = all.iter().any(|it| graph.number(*it).is_some_and(|it| it != -1.0));
        let is_found = |it: &Value| {
            is_counter(*it)
                || (gives_minus_one
                    && !is_rank
                    && helper.is_some()
                    && graph.mentions(*it, |it| graph.carried(it).is_some()))
        };
        let found = all.iter().copied().find(is_found)?;
        let (at, inputs) = match helper {
            Some((event, call)) => (event.at, call.receiver.iter().chain(&call.args).copied().collect()),
            None => {
                let hit = graph.events().find(|it| {
                    matches!(it.action, Action::Bind(_, own) if own == found)
                        && it.within.is_some()
                        && graph.guards_since(graph[it.within.unwrap()].start, it.point).next().is_some()
                })?;
                let test = graph.guards(hit.point).next()?.test;
                // The place of a greatest element is missing only from an empty list.
                let is_record = graph.mentions(test, |it| graph.carried(it).is_some() && !is_counter(it));
                (Some(hit.at).filter(|_| !is_record)?, vec![test])
            }
        };
        Some(Self { value, at, inputs, built_in: None, gives_minus_one })
    }

    /// Whether nothing shows that the search has succeeded by the time of `event`.
    fn may_fail_unseen(&self, code: &Code, graph: &Graph, event: &Event, taken: Taken) -> bool {
        use BinaryOp::*;
        let is_it = |it: Value| graph.alike(it, self.value);
        let is_within = |event: &Event| {
            graph
                .carried(self.value)
                .is_some_and(|(own, _)| graph.loops_around(event).any(|it| std::ptr::eq(it.1, own)))
        };
        let is_checked = graph.events().filter(|it| !is_within(it)).any(|it| match it.action {
            Action::Compute(_, _, other) if self.gives_minus_one && graph.is_nullish(other) => false,
            Action::Compute(Lt | LtEq | Gt | GtEq | EqEq | EqEqEq | NotEq | NotEqEq, left, right) => {
                is_it(left) || is_it(right)
            }
            Action::Test(test) if it.id != event.id => match graph[test] {
                Node::Unary(UnaryOp::BitNot | UnaryOp::IsNullish, own) => is_it(own),
                Node::Binary(Add, own, _) | Node::Load { key: own, .. } => is_it(own),
                _ => false,
            },
            _ => false,
        });

        match taken {
            _ if is_checked || is_within(event) || event.is_caught => false,
            Taken::Truth => !self.asks_for_prefix(code, graph, event),
            Taken::Nullish => self.gives_minus_one,
            _ => self.is_open(graph, event, taken) && !self.is_vouched_for(graph, event) && code.is_public(graph),
        }
    }

    /// `!text.indexOf(start)` is an old way to write `startsWith`, unless it is of a list, or it is taken for a miss.
    fn asks_for_prefix(&self, code: &Code, graph: &Graph, test: &Event) -> bool {
        let Some(list) = self.built_in.filter(|it| it.member != Some(Member::FindIndex)).and_then(|it| it.receiver)
        else {
            return false;
        };
        let is_negated =
            code.uses.around(self.at).is_some_and(|it| matches!(code.program[it].kind, Kind::Unary(UnaryOp::Not, _)));
        let is_miss = |it: &Event| match it.action {
            Action::Branch(own, [Ending::Throws, _]) => graph.conjuncts(own, true)[..] == [(self.value, false)],
            _ => false,
        };
        is_negated && !graph.is_list(list) && !graph.after(test).any(is_miss)
    }

    /// Whether a caller can make it fail, by what it has searched or looked for.
    fn is_open(&self, graph: &Graph, event: &Event, taken: Taken) -> bool {
        let (program, is_given) = (graph.program, |it: Value| matches!(graph[graph.root(it)], Node::Parameter(_)));
        let is_kept = |it: Value| matches!(graph[it], Node::Variable(var) if program.is_parameter(var));
        let (Some(_), &[list, sought]) = (self.built_in, &self.inputs[..]) else {
            let is_sought = |it: Value| is_given(it) && !graph.mentions(it, |it| graph.carried(it).is_some());
            return self.inputs.iter().any(|input| match graph[*input] {
                Node::Binary(_, left, right) if !matches!(program[self.at].kind, Kind::Call { .. }) => {
                    is_sought(left) || is_sought(right)
                }
                _ => graph.depends_on_parameter(*input),
            });
        };
        let is_held =
            graph.alternatives(list).into_iter().flat_map(|it| graph.path(it)).all(|it| match graph.as_call(it) {
                Some(call) => {
                    call.member != Some(Member::Get) && call.row.is_some_and(|row| row.gives != Gives::ShortText)
                }
                // A text that the function has put together has what it was given.
                None => !matches!(graph[it], Node::Binary(..)),
            });
        match graph[sought] {
            Node::Function(test) => {
                let is_asked = |it: &Event| {
                    program[test].span.contains(graph.span(it))
                        && it.operands().into_iter().any(|it| is_given(it) || is_kept(it))
                };
                is_held && (is_given(list) || graph.events().any(is_asked))
            }
            // Where a text is cut at a mark, only its maker's own helpers can know that the mark is there.
            Node::Constant(_) | Node::Made { .. } | Node::Shared(..) => {
                let is_outermost = graph.function.is_some_and(|it| program[it].parent.is_none());
                let result = event.as_call().map(|call| call.result);
                let is_result = graph.results().any(|value| graph.flows_into(result, value));
                let is_cut = matches!(taken, Taken::End | Taken::Count)
                    || event.as_call().is_some_and(|it| it.writes() == Writes::Nothing);
                // What stands before the last separator is rightly empty where there is none.
                let is_meant =
                    taken == Taken::Count && self.built_in.is_some_and(|it| it.member == Some(Member::LastIndexOf));
                is_outermost
                    && !is_meant
                    && graph.depends_on_parameter(list)
                    && is_held
                    && (taken == Taken::Size || !is_cut || is_result)
            }
            // An object that is looked for as itself was most likely put there by the same code.
            _ => {
                let is_related = graph.depends_on(sought, |it| graph.alike(it, list))
                    || graph.depends_on(list, |it| it == graph.root(sought));
                is_held
                    && !is_related
                    && taken != Taken::Read
                    && (is_given(list) || event.target().is_some())
                    && (is_given(sought) || is_kept(sought))
            }
        }
    }

    /// Whether the function has asked about the list before, or has added to it.
    fn is_vouched_for(&self, graph: &Graph, event: &Event) -> bool {
        let is_input = |value: Value| self.inputs.iter().any(|it| !graph.is_constant(*it) && graph.alike(*it, value));
        let asks = |test: Value| {
            graph.mentions(test, |it| {
                graph.as_call(it).is_some_and(|call| call.receiver.iter().chain(&call.args).any(|it| is_input(*it)))
            })
        };
        let is_asked_again = |it: &Event| {
            it.at != self.at
                && it.as_call().is_some_and(|call| {
                    call.is_walked
                        && call.args.iter().any(|it| is_input(*it))
                        && graph.guards(event.point).any(|guard| graph.mentions(guard.test, |it| it == call.result))
                })
        };
        let is_once = |test: Value| {
            graph
                .conjuncts(test, true)
                .iter()
                .any(|it| matches!(graph[it.0], Node::Load { object, key } if graph.cell(object, key).is_some()))
        };
        let adds = |it: &Event| it.appends() && it.target().is_some_and(is_input);
        let sought = self.built_in.and_then(|call| call.args.first());
        let inspects = |test: Value| {
            graph.mentions(test, |it| match &graph[it] {
                Node::Load { object, .. } | Node::Binary(BinaryOp::In, object, _) => Some(object) == sought,
                _ => false,
            })
        };
        graph.guards(event.point).any(|it| asks(it.test) || inspects(it.test) || is_once(it.test))
            || graph.before(event).any(|it| adds(it) || is_asked_again(it))
    }

    fn word(&self, code: &Code, event: &Event, taken: Taken) -> Option<Finding> {
        let miss = if self.gives_minus_one { "-1" } else { "no number" };
        let (harm, label) = match (taken, self.gives_minus_one) {
            (Taken::Truth, true) => ("which is truthy, while the first position, 0, is falsy", "tested for truth"),
            (Taken::Truth, false) => ("but the first position, 0, is falsy too", "tested for truth"),
            (Taken::Nullish, _) => ("which is neither `null` nor `undefined`", "never takes the other way"),
            (Taken::FromEnd, true) => ("which here stands for the last position", "counts -1 from the end"),
            (Taken::FromEnd, false) => ("which here stands for the first position", "takes it for 0"),
            (Taken::End, true) => ("which here cuts off the last element or character", "counts -1 from the end"),
            (Taken::Count, true) => ("which here leaves nothing of the text", "takes -1 for 0"),
            (Taken::Start, true) => ("which here gives the whole text", "takes -1 for 0"),
            (Taken::Size, true) => ("so this throws a `RangeError`", "is given -1"),
            (Taken::Written, _) => ("so this writes a property that is no element", "writes outside the list"),
            (Taken::Read, _) => ("so this throws a `TypeError`", "there is no such element"),
            (Taken::Start | Taken::End | Taken::Count | Taken::Size, false) => return None,
        };
        let subject = if matches!(code.program[self.at].kind, Kind::Call { .. }) {
            code.quote(self.at)
        } else {
            "the search".into()
        };
        let mut finding = code.finding(ID, event, format!("{subject} gives {miss} if it finds nothing, {harm}"), label);
        if !code.program[event.at].span.contains(code.program[self.at].span) {
            finding = finding.related(code.place(self.at), "may find nothing");
        }
        Some(finding.help(match (taken, self.gives_minus_one) {
            (Taken::Truth | Taken::Nullish, true) => "compare the result with -1",
            (_, true) => "test for -1 first",
            (_, false) => "compare the result with `undefined` or `null` first",
        }))
    }
}
