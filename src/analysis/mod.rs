//! Facts about a function, each with its evidence. Nothing here knows of constraint ids or of wording for findings.

pub mod cost;
pub mod effects;
pub mod flow;
mod invariants;
mod primitives;
pub mod proof;
mod reasoner;
pub mod repair;
pub mod samples;
pub mod summaries;
pub mod symbolic;
#[cfg(test)]
mod tests;
pub mod value_graph;

use crate::base::check_result::Cause;
use crate::frontend::ir::{Atom, Expr, Kind, Program, Span, UnitId, VarId};
use crate::frontend::parse::{Entry, EntryBinding, Method};

/// What stands in the way of an answer.
#[derive(Clone)]
pub struct Obstacle {
    pub span: Span,
    pub cause: Cause,
    pub reason: String,
}

impl Obstacle {
    pub fn new(span: Span, cause: Cause, reason: impl Into<String>) -> Self {
        Self { span, cause, reason: reason.into() }
    }
}

/// How to reach an entry once its program has loaded.
#[derive(Clone, Debug)]
pub struct Access {
    pub var: VarId,
    pub fields: Vec<Atom>,
    pub method: Option<Method>,
}

impl Access {
    pub fn var(var: VarId) -> Self {
        Self { var, fields: Vec::new(), method: None }
    }

    /// A place where a call may put another function in the entry's place.
    pub fn replacement(&self, program: &Program) -> Option<Span> {
        let is_exports = |id| {
            program.owner_of(id, "exports").is_some()
                || program.as_var(id).is_some_and(|it| program[it].name == "exports")
        };
        let is_write = |expr: &&Expr| match (&expr.kind, self.fields.last()) {
            (Kind::SetVar { var, .. }, None) => *var == self.var,
            (Kind::SetMember { object, key, .. }, Some(name)) => {
                program.key_name(*key) == Some(name)
                    && is_exports(*object)
                    && expr.span.unit == program[self.var].span.unit
            }
            _ => false,
        };
        (program[self.var].assigned_in_function || !self.fields.is_empty()).then_some(())?;
        let writes: Vec<Span> = program.exprs.iter().filter(is_write).map(|expr| expr.span).collect();
        let is_late =
            |write: &&Span| program.functions.iter().any(|it| it.span.contains(**write) && it.span != **write);
        writes.iter().find(is_late).copied().filter(|_| writes.len() > 1)
    }

    pub fn of(program: &Program, unit: UnitId, entry: &Entry) -> Option<Self> {
        let unit = &program[unit];
        let access = match &entry.binding {
            EntryBinding::Local(name) => Self::var(*unit.top_level.get(&Atom::from(name.as_str()))?),
            EntryBinding::Export(name) => match unit.exports.iter().find(|(exported, _)| exported == name.as_str()) {
                Some((_, var)) => Self::var(*var),
                None => {
                    let fields =
                        ["exports", name].into_iter().filter(|field| *field != "default").map(Atom::from).collect();
                    Self { fields, ..Self::var(unit.commonjs?) }
                }
            },
            EntryBinding::DefaultProperty => {
                Self { fields: vec!["exports".into(), "default".into()], ..Self::var(unit.commonjs?) }
            }
        };
        Some(Self { method: entry.method.clone(), ..access })
    }
}
