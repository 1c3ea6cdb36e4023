//! `check-order`: two checks run in the wrong order, or a check runs before its value is normalised.

use swc_common::Spanned;
use swc_ecma_ast as ast;

use super::Finding;
use super::context::RuleContext;
use super::warnings::{Code, Mention, Method, Path, Role, Rule, Survey};
use crate::analysis::value_graph::{Action, Call, Ending, Event, Graph, Linear, Node, Value};
use crate::base::source::Range;
use crate::builtins::{Member, Owner};
use crate::frontend::ir::{BinaryOp, ExprId, Kind, Literal, Span};
use crate::frontend::parse::range_of;

pub const ID: &str = "check-order";

const MOST_CONDITIONS: usize = 8;

/// The guard `first` should have decided, and `second` did. `tests` stand for them, in that order.
pub fn out_of_order(
    cx: &RuleContext,
    visited: &[ExprId],
    [first, second]: [&str; 2],
    tests: [Option<ExprId>; 2],
    at: Span,
    symptom: &str,
) -> Finding {
    let turn = |test: Option<ExprId>| visited.iter().position(|it| Some(*it) == test);
    let (fault, labels, help) = match tests.map(turn) {
        [Some(own), Some(other)] if own < other => (
            format!("the check for {first} comes first, but the one for {second} overrides it"),
            ["matches first, but does not decide", "decides instead"],
            format!("stop at the first check that matches, so that {first} wins over {second}"),
        ),
        [own, other] => (
            format!("the check for {first} comes after the one for {second}"),
            [if own == other { "runs the checks in the wrong order" } else { "checked too late" }, "decides first"],
            format!("test {first} before {second}"),
        ),
    };
    let marks = tests.into_iter().zip(labels).filter_map(|(test, label)| Some((cx.program[test?].span, label)));
    let (here, elsewhere): (Vec<_>, Vec<_>) = marks.partition(|(span, _)| *span == at);
    let label = here.first().map_or("the wrong outcome", |(_, label)| label);
    let finding = Finding::new(ID, cx.place(at), format!("{fault}: {symptom}"), label).help(help);
    elsewhere.into_iter().fold(finding, |finding, (span, label)| finding.related(cx.place(span), label))
}

#[derive(Default)]
pub struct CheckOrder {
    /// The last few conditions.
    conditions: Vec<Range>,
}

/// A way to make several spellings of a value one.
#[derive(Clone, Copy, PartialEq)]
enum Normalising {
    Trims,
    FoldsCase,
    Decodes,
    Resolves,
    RoundsDown,
}

impl Normalising {
    fn of(member: Option<Member>, owner: Option<Owner>) -> Option<Self> {
        use Member::*;
        Option::Some(match (member, owner) {
            (Option::Some(Trim | TrimStart | TrimEnd | TrimLeft | TrimRight), _) => Self::Trims,
            (Option::Some(ToLowerCase | ToUpperCase | ToLocaleLowerCase | ToLocaleUpperCase), _) => Self::FoldsCase,
            (None, Option::Some(Owner::DecodeUri | Owner::DecodeUriComponent | Owner::Unescape)) => Self::Decodes,
            (Option::Some(Normalize | Resolve), Option::Some(Owner::NodePath)) => Self::Resolves,
            (Option::Some(Normalize), None) => Self::Decodes,
            (Option::Some(Floor | Trunc | Round), Option::Some(Owner::Math)) => Self::RoundsDown,
            _ => return None,
        })
    }
}

impl Rule for CheckOrder {
    fn on_condition(&mut self, test: &ast::Expr, _: Range, _: &mut Survey) {
        self.conditions.drain(..self.conditions.len().saturating_sub(MOST_CONDITIONS));
        self.conditions.push(range_of(test.span()));
    }

    fn on_method(&mut self, call: &Method, survey: &mut Survey) {
        let owner = match call.member {
            Member::Floor | Member::Trunc | Member::Round => Some(Owner::Math),
            Member::Normalize | Member::Resolve if !call.args.is_empty() => Some(Owner::NodePath),
            _ => None,
        };
        if Normalising::of(Some(call.member), owner).is_some() {
            let subject = if owner.is_some() { call.args.last().map(|it| &*it.expr) } else { Some(call.receiver) };
            self.note(subject, survey);
        }
    }

    fn on_global(&mut self, owner: Owner, args: &[ast::ExprOrSpread], survey: &mut Survey) {
        if Normalising::of(None, Some(owner)).is_some() {
            self.note(args.first().map(|it| &*it.expr), survey);
        }
    }

    fn in_function(&self, code: &Code, graph: &Graph, findings: &mut Vec<Finding>) {
        for (event, call) in graph.calls() {
            let how = Normalising::of(call.member, call.owner).zip(normalised(call));
            findings.extend(how.and_then(|(how, raw)| checked_too_soon(code, graph, event, how, raw)));
        }
    }
}

impl CheckOrder {
    fn note(&self, subject: Option<&ast::Expr>, survey: &mut Survey) {
        let Some((subject, call)) = subject.and_then(|it| Some((Path::of(it)?, range_of(it.span()).start))) else {
            return;
        };
        let is_checked = |it: &Mention| {
            let is_of_text =
                it.path == subject || matches!(it.role, Role::Called(Some(_))) || it.path.ends_with(&"length".into());
            let is_outer = |test: &Range| (test.start..test.end).contains(&it.at) && test.end <= call;
            it.path.starts_with(subject)
                && is_of_text
                && (it.role != Role::Tested || it.path != subject)
                && self.conditions.iter().any(is_outer)
        };
        if survey.earlier().iter().rev().take(64).any(is_checked) {
            survey.examine();
        } else if survey.earlier().len() < 8 {
            survey.examine_callers(survey.scope);
        }
    }
}

/// How a check turns a value away.
#[derive(Clone, Copy, PartialEq)]
enum Refusal {
    /// It throws, or gives `false`, `null` or a record.
    Plain,
    /// It gives something else that does not come from the value.
    Other,
}

impl Refusal {
    fn of(graph: &Graph, ending: Ending, raws: &[Value]) -> Option<Self> {
        let Ending::Returns(result) = ending else { return (ending == Ending::Throws).then_some(Self::Plain) };
        match &graph[result] {
            Node::Constant(Literal::Bool(false) | Literal::Null) => Some(Self::Plain),
            Node::Made { parts, .. } if parts.iter().any(|it| it.key.is_some()) => Some(Self::Plain),
            Node::Constant(Literal::String(text)) if text.is_empty() => None,
            Node::Constant(Literal::Number(_)) => None,
            _ => (!graph.depends_on(result, |it| raws.contains(&it))).then_some(Self::Other),
        }
    }
}

fn normalised(call: &Call) -> Option<Value> {
    if call.owner.is_some() { call.args.last().copied() } else { call.receiver }
}

/// `event` normalises a value that an earlier check has let through as it came.
fn checked_too_soon(code: &Code, graph: &Graph, event: &Event, how: Normalising, given: Value) -> Option<Finding> {
    let step_back = |value: &Value| {
        graph.as_call(*value).filter(|it| Normalising::of(it.member, it.owner).is_some()).and_then(normalised)
    };
    let raws: Vec<Value> = std::iter::successors(Some(given), step_back).collect();
    let clean = event.as_call()?.result;
    let is_clean = |value: Value| std::iter::successors(Some(value), step_back).any(|it| it == clean);
    let (check, (part, harm)) = graph.before(event).find_map(|check| {
        let Action::Branch(test, endings) = check.action else { return None };
        let guard = graph.guards(event.point).find(|it| it.at == Some(check.at))?;
        let refusal =
            Refusal::of(graph, endings[usize::from(guard.holds)], &raws).filter(|_| graph.is_unconditional(event));
        let harm = graph.conjuncts(test, guard.holds).into_iter().find_map(|(test, holds)| {
            let is_raw = |it: Value| raws.iter().any(|raw| graph.alike(*raw, it));
            stored_otherwise(graph, event, test, &is_raw, &is_clean)
                .or_else(|| slips_through(graph, (test, holds), refusal?, how, &is_raw))
                .map(|harm| (test, harm))
        });
        Some((check, harm?))
    })?;
    let is_checked_again = graph.after(event).any(|it| match it.action {
        Action::Branch(test, _) => {
            graph.mentions(test, |it| it == clean) && is_alike_check(graph, test, check, &is_clean)
        }
        _ => false,
    });
    let is_used =
        graph.after(event).any(|it| !matches!(it.action, Action::Test(_)) && it.operands().into_iter().any(is_clean));
    // Another check, by a regex, a helper or `isInteger`, may be what turns such values away.
    let is_vetted = graph.facts(event.point).into_iter().filter(|it| it.0 != part).any(|(test, _)| {
        let vets = |call: &Call| {
            call.row.is_none() || matches!(call.member, Some(Member::Test | Member::IsInteger | Member::IsSafeInteger))
        };
        graph.as_call(test).is_some_and(|call| vets(call) && call.args.iter().any(|it| raws.contains(it)))
    });
    let is_harmless = matches!(how, Normalising::RoundsDown | Normalising::Decodes)
        && graph.after(event).any(|it| {
            it.operands().contains(&given)
                || it.as_call().is_some_and(|it| it.member == Some(Member::Max) && it.args.contains(&clean))
        });
    (is_used && !is_checked_again && !is_vetted && !is_harmless).then(|| {
        let message = format!(
            "{} looks at the value before {} has changed it, so {harm}",
            code.quote(check.at),
            code.quote(event.at)
        );
        let finding = code
            .finding(ID, check, message, "checks it as it came")
            .related(code.place(event.at), "and this is what is used");
        finding.help("normalise the value first, and check the result")
    })
}

/// Whether a later test may be making up for an earlier one: it is anything but a test of another kind.
fn is_alike_check(graph: &Graph, later: Value, earlier: &Event, is_clean: &dyn Fn(Value) -> bool) -> bool {
    let Action::Branch(earlier, _) = earlier.action else { return true };
    let is_of_length = |test: Value| {
        graph.conjuncts(test, false).iter().all(|(part, _)| match graph[*part] {
            Node::Binary(_, left, right) => {
                graph.owner_of(left, "length").is_some() || graph.text(right).is_some_and(|it| it.is_empty())
            }
            _ => is_clean(*part),
        })
    };
    !is_of_length(later) || is_of_length(earlier)
}

/// A collection that is asked for the value as it came, and is then given it normalised.
fn stored_otherwise(
    graph: &Graph,
    event: &Event,
    test: Value,
    is_raw: &dyn Fn(Value) -> bool,
    is_clean: &dyn Fn(Value) -> bool,
) -> Option<&'static str> {
    let collection = match graph[test] {
        Node::Load { object, key } | Node::Binary(BinaryOp::In, key, object) if is_raw(key) => object,
        _ => {
            graph
                .as_call(test)
                .filter(|it| {
                    matches!(it.method(), Some(Member::Has | Member::Includes | Member::Get))
                        && it.args.first().is_some_and(|it| is_raw(*it))
                })?
                .receiver?
        }
    };
    let stores = |is_key: &dyn Fn(Value) -> bool| {
        graph.after(event).any(|it| {
            it.target().is_some_and(|it| graph.alike(it, collection))
                && it.operands().get(1).is_some_and(|key| is_key(*key))
        })
    };
    (stores(is_clean) && !stores(is_raw)).then_some("another spelling of an entry that is there passes")
}

/// How a value that the test is meant to refuse gets past it. `holds` is how it comes out for those that pass.
fn slips_through(
    graph: &Graph,
    (test, holds): (Value, bool),
    refusal: Refusal,
    how: Normalising,
    is_raw: &dyn Fn(Value) -> bool,
) -> Option<&'static str> {
    use BinaryOp::*;
    let spelt = |text: &str| match how {
        Normalising::Trims => Some("the same text with a space before it passes"),
        Normalising::FoldsCase if text.contains(char::is_alphabetic) => Some("the same text in another case passes"),
        Normalising::Decodes if !text.contains('%') => Some("an encoded form of the same text passes"),
        _ => None,
    };
    match graph[test] {
        Node::Binary(op @ (EqEq | EqEqEq | NotEq | NotEqEq), value, other)
            if is_raw(value)
                && let Some(text) = graph.text(other) =>
        {
            match text.is_empty() {
                _ if holds == matches!(op, EqEq | EqEqEq) => None,
                true => (how == Normalising::Trims).then_some("a text of spaces alone passes, and is then empty"),
                // One text with an answer of its own is a special case.
                false => spelt(text).filter(|_| refusal == Refusal::Plain),
            }
        }
        Node::Binary(Lt | LtEq | Gt | GtEq | EqEq | EqEqEq | NotEq | NotEqEq, measure, _)
        | Node::Load { object: measure, .. } => {
            let measure = if matches!(graph[test], Node::Load { .. }) { test } else { measure };
            let is_length = graph.owner_of(measure, "length").is_some_and(is_raw) && how == Normalising::Trims;
            let mut linear = Linear::of_numbers(graph);
            let own = linear.term(measure);
            let passes = linear.fact(test, holds).or((measure == test && holds).then(|| own.above(0)))?;
            let allows = |fact| linear.is_possible(&[passes.clone(), fact]) == Some(true);
            match how {
                _ if allows(own.equals(0)) => None,
                Normalising::RoundsDown if refusal == Refusal::Plain && is_raw(measure) && allows(own.equals(250)) => {
                    Some("a small fraction passes, and is then 0")
                }
                _ if is_length && allows(own.equals(1000)) => Some("a text of spaces alone passes, and is then empty"),
                _ => (is_length && allows(own.equals(1_000_000))).then_some("spaces count towards the length"),
            }
        }
        Node::Result(_) => {
            let call = graph.as_call(test)?;
            let (receiver, first) = (call.receiver?, *call.args.first()?);
            match (call.method()?, holds) {
                (Member::Has | Member::Includes, false) if is_raw(first) && graph.is_shared(receiver) => spelt("a"),
                (Member::StartsWith, true) if is_raw(receiver) && how == Normalising::Resolves => {
                    Some("a path that climbs out with `..` passes")
                }
                (Member::Includes, false) if is_raw(receiver) && how == Normalising::Trims => None,
                (Member::StartsWith | Member::EndsWith | Member::Includes, false) if is_raw(receiver) => {
                    spelt(graph.text(first).filter(|it| it.trim() == it.as_str())?)
                }
                (Member::Test, false) if is_raw(first) && how == Normalising::Decodes => match graph[receiver] {
                    Node::Made { site, .. } | Node::Shared(site, _)
                        if let Kind::Regex { pattern, .. } = &graph.program[site].kind =>
                    {
                        spelt(pattern)
                    }
                    _ => None,
                },
                _ => None,
            }
        }

        _ => None,
    }
}
