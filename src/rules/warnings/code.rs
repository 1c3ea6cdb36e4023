//! What is left of a file for the rules to look at, and how they point into it.

use std::cell::Cell;

use super::{Name, Survey};
use crate::analysis::value_graph::{Event, Graph, Parent, Uses};
use crate::base::source::{Place, Range};
use crate::frontend::ir::{ExprId, FnId, Kind, Program, Unit, VarId};
use crate::rules::Finding;
use crate::rules::context::RuleContext;

pub struct Code<'a> {
    pub cx: &'a RuleContext<'a>,
    pub program: &'a Program,
    pub unit: &'a Unit,
    pub uses: &'a Uses<'a>,
    pub survey: &'a Survey<'a>,
    /// The first code in which a cap, or a form that the rule cannot read, may have hidden a finding.
    pub cut_short: &'a Cell<Option<Range>>,
}

impl Code<'_> {
    pub fn place(&self, id: ExprId) -> Place {
        self.cx.place(self.program[id].span)
    }

    pub fn quote(&self, id: ExprId) -> String {
        self.cx.quote(self.program[id].span)
    }

    /// What a method is called on, or a property is read from.
    pub fn object_of(&self, id: ExprId) -> ExprId {
        match self.program[id].kind {
            Kind::Call { callee, .. } => self.object_of(callee),
            Kind::Member { object, .. } | Kind::SetMember { object, .. } => object,
            _ => id,
        }
    }

    pub fn finding(&self, rule: &'static str, event: &Event, message: String, label: &str) -> Finding {
        let finding = Finding::new(rule, self.place(event.at), message, label);
        event.through.into_iter().fold(finding, |finding, call| finding.related(self.place(call), "called from here"))
    }

    /// An edit that puts `text` after an expression.
    pub fn insertion(&self, before: ExprId, text: &str) -> (Place, String) {
        let span = self.program[before].span;
        (self.program.place(span.between(span.range.end, span.range.end)), text.to_owned())
    }

    /// Whether a condition is the user's, and not one that a default value or a `?.` was spelt out with.
    pub fn is_written_condition(&self, test: ExprId) -> bool {
        let span = self.program[test].span;
        let is_made = |choice: ExprId| self.program[choice].span == span;
        !self.uses.around(test).is_some_and(is_made)
    }

    /// Whether a value is a function's result, or a part of one.
    pub fn is_returned(&self, id: ExprId) -> bool {
        match self.uses.parent(id) {
            Parent::Expr(parent) => match self.program[parent].kind {
                Kind::SetVar { var, .. } if self.uses.is_discarded(parent) => {
                    self.uses.mentions(var).iter().any(|it| {
                        self.program.as_var(*it).is_some()
                            && self.uses.around(*it).is_none_or(|it| matches!(self.program[it].kind, Kind::Object(_)))
                    })
                }
                Kind::Object(_) | Kind::SetVar { .. } => self.is_returned(parent),
                _ => false,
            },
            parent => parent == Parent::Returned,
        }
    }

    pub fn is_exported(&self, var: VarId) -> bool {
        self.unit.exports.iter().any(|(_, exported)| *exported == var)
    }

    /// Every use of a variable, unless some may have been cut away.
    pub fn mentions(&self, var: VarId) -> Option<&[ExprId]> {
        let home = self.program[var].owner.map_or(self.survey.scopes[0].range, |it| self.program[it].span.range);
        (self.survey.is_watched(Name::of(&self.program[var].name)) || self.survey.is_whole(home))
            .then(|| self.uses.mentions(var))
    }

    /// The functions that use a variable and that the graph's function does not run.
    pub fn other_users(&self, graph: &Graph, var: VarId) -> Option<Vec<FnId>> {
        let users = self.mentions(var)?.iter().filter_map(|id| self.uses.host(self.uses.function(*id)));
        let is_other = |user: &FnId| {
            ![graph.function, self.program[var].owner].contains(&Some(*user)) && !graph.entered.contains(user)
        };
        Some(users.filter(is_other).collect())
    }

    pub fn is_only_user(&self, graph: &Graph, var: VarId) -> bool {
        self.other_users(graph, var).is_some_and(|others| others.is_empty())
    }

    /// Whether it is exported, or the top level does something with it.
    pub fn is_used_on_load(&self, var: VarId) -> bool {
        self.is_exported(var)
            || self.uses.mentions(var).iter().any(|it| self.uses.host(self.uses.function(*it)).is_none())
    }

    /// Whether the graph's function is walked in each of its callers.
    pub fn is_helper(&self, graph: &Graph) -> bool {
        let scope = graph.function.and_then(|id| self.survey.scope_at(self.program[id].span.range));
        !self.is_public(graph) && scope.is_some_and(|scope| scope.is_helper())
    }

    pub fn is_called_here(&self, graph: &Graph) -> bool {
        graph.function.is_some_and(|id| self.survey.callers(&self.program[id].name).next().is_some())
    }

    /// Whether code in other files may choose the arguments of the graph's function.
    pub fn is_public(&self, graph: &Graph) -> bool {
        let is_continuation = |id: &FnId| {
            let call = self.uses.site(*id).and_then(|site| self.program.as_method_call(self.uses.around(site)?));
            call.is_some_and(|(_, name, _)| name == "then")
        };
        graph.function.filter(|id| !is_continuation(id)).map(|id| &self.program[id]).is_some_and(|function| {
            !function.is_restricted && (function.is_method || !self.survey.is_only_called(Name::of(&function.name)))
        })
    }
}
