//! What an event of the abstract walk and one of a replay must share to be the same.

use super::super::log::*;
use super::super::value::Ref;
use crate::builtins::Effect;
use crate::frontend::ir::{Atom, FnId, Span};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Site {
    span: Span,
    kind: SiteKind,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
enum SiteKind {
    WritesArgument(usize),
    WritesInstance,
    ReadsCarried,
    Effect(Effect),
    Uses(Atom),
    Calls(FnId),
    Creates,
    ReturnsArgument(usize),
    ReturnsShared,
    Outcome(bool),
}

/// How a replay got to a site.
#[derive(Clone)]
pub struct Sighting {
    pub calls: Vec<Span>,
    /// The name of the object that it wrote or returned.
    pub name: Atom,
}

impl Site {
    /// `target` is the object that is written or returned.
    pub fn of(log: &Log, event: &Event, target: Option<&Ref>) -> Option<Self> {
        let kind = match (&event.what, target.map(|target| &log[target.object])) {
            (EventKind::Writes(_), Some(Object { origin: Origin::Input(at), .. })) => SiteKind::WritesArgument(*at),
            (EventKind::Writes(_), Some(Object { origin: Origin::Instance, .. })) => SiteKind::WritesInstance,
            (EventKind::Returns { .. }, Some(Object { origin: Origin::Input(at), name, .. }))
                if !name.contains(['.', '[']) =>
            {
                SiteKind::ReturnsArgument(*at)
            }
            (EventKind::Returns { .. }, Some(object)) if object.origin.is_shared() => SiteKind::ReturnsShared,
            (EventKind::ReadsCarried { .. }, _) => SiteKind::ReadsCarried,
            (EventKind::Effect(effect, _), _) => SiteKind::Effect(*effect),
            (EventKind::UsesBuiltin(name) | EventKind::UsesObject(name), _) => SiteKind::Uses(name.clone()),
            (EventKind::CallsFunction(function), _) => SiteKind::Calls(*function),
            (EventKind::Creates { object, .. }, _) if log[*object].origin == Origin::Fresh => SiteKind::Creates,
            (EventKind::Decides(outcome), _) => SiteKind::Outcome(*outcome),
            _ => return None,
        };
        Some(Self { span: event.at.span, kind })
    }

    pub(super) fn writes_instance(&self) -> bool {
        self.kind == SiteKind::WritesInstance
    }

    /// That the test at `span` comes out so.
    pub fn outcome(span: Span, is_true: bool) -> Self {
        Self { span, kind: SiteKind::Outcome(is_true) }
    }
}
