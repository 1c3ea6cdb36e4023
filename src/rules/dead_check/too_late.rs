//! A check that follows the access that it guards.

use super::ID;
use crate::analysis::value_graph::{Action, Ending, Event, Graph, Node, Value};
use crate::builtins::{Builtin, Member, Owner};
use crate::frontend::ir::{BinaryOp, ExprId, Kind, UnaryOp};
use crate::rules::Finding;
use crate::rules::warnings::Code;

/// What a check makes sure of.
#[derive(Clone, Copy)]
enum Assurance {
    /// With whether it would also turn away `""` and `0`.
    Present(Value, bool),
    /// It is of a type, whose methods others lack.
    Typed(Value),
    /// A list has this index, or with `None`, any.
    Reaches(Value, Option<Value>),
    HasKey(Value, Value),
}

impl Assurance {
    fn of(graph: &Graph, test: Value, holds: bool) -> Option<Self> {
        use BinaryOp::*;
        let list = |length: Value| graph.owner_of(length, "length");
        Some(match (&graph[test], holds) {
            (&Node::Binary(op @ (EqEq | EqEqEq | NotEq | NotEqEq), left, right), _) => {
                let (subject, other) = if graph.is_constant(left) { (right, left) } else { (left, right) };
                match (&graph[subject], holds == matches!(op, EqEq | EqEqEq)) {
                    (&Node::Unary(UnaryOp::TypeOf, value), false) if graph.text(other)? == "undefined" => {
                        Self::Present(value, false)
                    }
                    (&Node::Unary(UnaryOp::TypeOf, value), true) if graph.text(other)? != "undefined" => {
                        Self::Typed(value)
                    }
                    (_, false) if graph.is_nullish(other) => Self::Present(subject, false),
                    (_, false) if graph.number(other) == Some(0.0) => Self::Reaches(list(subject)?, None),
                    _ => return None,
                }
            }
            (&Node::Binary(Lt, index, length) | &Node::Binary(Gt, length, index), true)
            | (&Node::Binary(GtEq, index, length) | &Node::Binary(LtEq, length, index), false) => {
                Self::Reaches(list(length)?, Some(index).filter(|it| graph.number(*it) != Some(0.0)))
            }
            (&Node::Binary(Lt, length, one), false) if graph.number(one) == Some(1.0) => {
                Self::Reaches(list(length)?, None)
            }
            (Node::Result(_), true)
                if let Some(call) =
                    graph.as_call(test).filter(|it| matches!(it.member, Some(Member::IsArray | Member::Has))) =>
            {
                match call.method() {
                    Some(_) => Self::HasKey(call.receiver?, *call.args.first()?),
                    None => Self::Typed(*call.args.first()?),
                }
            }
            (_, true) => list(test).map_or(Self::Present(test, true), |list| Self::Reaches(list, None)),
            _ => return None,
        })
    }

    /// Whether an access throws where this does not hold.
    fn is_needed_by(self, graph: &Graph, access: &Event) -> bool {
        let (Action::Read { object, key, .. } | Action::Write { object, key, .. }) = access.action else {
            return false;
        };
        let is_of_primitives = |name: &str| {
            name == "length" || [Owner::String, Owner::Number].into_iter().any(|it| Builtin::method(it, name).is_some())
        };
        match (self, &graph[object]) {
            (Self::Present(value, takes_falsy), _) => {
                object == value
                    && (!takes_falsy || graph.is_list(value) || graph.text(key).is_some_and(|it| !is_of_primitives(it)))
            }
            (Self::Typed(value), _) => object == value && graph.call_of(access).is_some(),
            (Self::Reaches(list, index), &Node::Load { object, key }) => {
                let is_last =
                    matches!(graph[key], Node::Binary(BinaryOp::Sub, length, _) if graph.is_length(length, list));
                object == list && index.map_or(graph.number(key).is_some() || is_last, |index| index == key)
            }
            (Self::HasKey(map, key), _) => graph
                .as_call(object)
                .is_some_and(|it| it.method() == Some(Member::Get) && it.receiver == Some(map) && it.args[..] == [key]),
            _ => false,
        }
    }

    fn subject(self) -> Value {
        let (Self::Present(value, _) | Self::Typed(value) | Self::Reaches(value, _) | Self::HasKey(value, _)) = self;
        value
    }
}

/// A check for a case in which an earlier access has already thrown.
pub(super) fn too_late(
    code: &Code,
    graph: &Graph,
    branch: &Event,
    test: Value,
    endings: [Ending; 2],
) -> Option<Finding> {
    let whole = code.program[branch.at].span;
    let assured = [true, false]
        .into_iter()
        .flat_map(|holds| graph.conjuncts(test, holds).into_iter().map(move |it| (it, endings[usize::from(holds)])));
    assured.into_iter().find_map(|((part, holds), otherwise)| {
        let assurance = Assurance::of(graph, part, holds)?;
        let check = graph
            .before(branch)
            .rev()
            .find(|it| it.through.is_none() && matches!(it.action, Action::Test(own) if own == part))?;
        let access = graph
            .before(check)
            .filter(|it| assurance.is_needed_by(graph, it))
            .find(|it| graph.dominates(it, check) && !it.is_caught)?;
        let subject = assurance.subject();
        let is_same_check = |own: Value| {
            [true, false].into_iter().any(|holds| {
                Assurance::of(graph, own, holds).is_some_and(|it| {
                    it.subject() == subject && std::mem::discriminant(&it) == std::mem::discriminant(&assurance)
                })
            })
        };
        let was_checked = graph.before(access).any(|it| matches!(it.action, Action::Test(own) if is_same_check(own)));
        let is_changed = matches!(assurance, Assurance::Reaches(..) | Assurance::HasKey(..))
            && graph
                .after(access)
                .take_while(|it| it.id < check.id)
                .any(|it| it.target() == Some(subject) || it.as_call().is_some_and(|it| it.row.is_none()));
        // A way out that still uses the value is one case among others, and no guard.
        let leaves = match otherwise {
            Ending::Returns(result) => {
                !graph.mentions(result, |it| it == subject) || matches!(graph[result], Node::Made { .. })
            }
            ending => ending != Ending::GoesOn,
        };
        let is_within = whole.contains(graph.span(access));
        ((leaves || is_within) && !was_checked && !is_changed).then(|| word_late(code, check.at, access))
    })
}

fn word_late(code: &Code, check: ExprId, access: &Event) -> Finding {
    let check = code
        .uses
        .around(check)
        .filter(|it| matches!(code.program[*it].kind, Kind::Unary(UnaryOp::Not, _)))
        .unwrap_or(check);
    let message = format!(
        "{} comes too late: in the case that it looks for, {} has already thrown",
        code.quote(check),
        code.quote(access.at)
    );
    let finding =
        Finding::new(ID, code.place(check), message, "too late").related(code.place(access.at), "throws first");
    let finding =
        access.through.into_iter().fold(finding, |finding, call| finding.related(code.place(call), "called from here"));
    finding.help("move the check above the access, or remove it")
}
