//! Constants that are built on first use: `table ??= new Set(["a", "b"])`.
//!
//! No call can tell whether it is the first, if every read of the variable is that test or comes after it, and what is
//! built depends on nothing of the call's.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::interpreter::Interpreter;
use super::log::{EventKind, Origin};
use super::value::Value;
use crate::frontend::ir::{BinaryOp, ExprId, Kind, Literal, Node, Program, Span, Stmt, UnaryOp, VarId, VarKind};

struct Initialiser {
    var: VarId,
    test: Span,
    value: ExprId,
}

pub fn find(program: &Program) -> FxHashSet<VarId> {
    // For each variable: its test, and the code that is sure to come after that.
    let mut guarded: FxHashMap<VarId, [Span; 2]> = FxHashMap::default();
    for function in &program.functions {
        for found in function.body.iter().filter_map(|statement| initialiser(program, statement)) {
            let value = program[found.value].span;
            let is_own = |var: &VarId| match program[*var].owner {
                Some(owner) => value.contains(program[owner].span) || program[*var].kind == VarKind::Temporary,
                None => true,
            };
            let var = &program[found.var];
            let starts_unset = match var.first_value {
                Some(first) => is_nothing(program, first) && var.assignments == 2,
                None => var.kind != VarKind::Undeclared && var.assignments == 1,
            };
            if var.owner.is_none() && starts_unset && program.mentioned(Node::Expr(found.value)).iter().all(is_own) {
                guarded.insert(found.var, [found.test, value.between(value.range.end, function.span.range.end)]);
            }
        }
    }
    for expr in program.exprs.iter().take_while(|_| !guarded.is_empty()).collect::<Vec<_>>() {
        if let Kind::Var(var) = expr.kind
            && let Some([test, after]) = guarded.get(&var)
            && !test.contains(expr.span)
            && (!after.contains(expr.span) || may_be_hoisted(program, expr.span, *after))
        {
            guarded.remove(&var);
        }
    }
    let exported = || program.units.iter().flat_map(|unit| &unit.exports).map(|(_, var)| *var);
    guarded.into_keys().filter(|var| !exported().any(|other| other == *var)).collect()
}

/// Whether a read lies in a named function within `code`, which may be called before that is reached.
fn may_be_hoisted(program: &Program, read: Span, code: Span) -> bool {
    let around = std::iter::successors(program.function_at(read), |function| program[*function].parent);
    around.map(|function| &program[function]).any(|it| code.contains(it.span) && !it.name.is_empty())
}

fn is_nothing(program: &Program, id: ExprId) -> bool {
    matches!(program[id].kind, Kind::Literal(Literal::Undefined | Literal::Null))
}

/// The test and the assignment that a statement is sure to make, as `if (!x) x = …` or as `x ??= …`.
fn initialiser(program: &Program, statement: &Stmt) -> Option<Initialiser> {
    let assigns = |var: VarId, test: ExprId, id: ExprId| match program[id].kind {
        Kind::SetVar { var: set, value, .. } if set == var => {
            Some(Initialiser { var, test: program[test].span, value })
        }
        _ => None,
    };
    if let Stmt::If(test, then, otherwise) = statement
        && let ([Stmt::Expr(assignment)], []) = (&then[..], &otherwise[..])
    {
        let tested = match program[*test].kind {
            Kind::Unary(UnaryOp::Not, operand) => operand,
            Kind::Binary(BinaryOp::EqEq | BinaryOp::EqEqEq, operand, other) if is_nothing(program, other) => operand,
            _ => return None,
        };
        return assigns(program.as_var(tested)?, *test, *assignment);
    }
    let mut found = None;
    let (Stmt::Expr(expression) | Stmt::Return(expression, _)) = statement else { return None };
    program.walk_certain(*expression, &mut |id| {
        if let Kind::Binary(BinaryOp::NullishCoalescing | BinaryOp::LogicalOr, test, assignment) = program[id].kind {
            found = found.take().or_else(|| assigns(program.as_var(test)?, test, assignment));
        }
    });
    found
}

impl Interpreter<'_> {
    /// What an earlier call builds for such a variable is the module's from then on, so a change to it is seen.
    pub fn build_constant(&mut self, var: VarId, value: ExprId) -> Value {
        let (first_event, mutable_uses) = (self.log.events.len(), self.mutable_uses);
        let built = self.eval(value);
        let is_noisy =
            |event: &super::log::Event| matches!(event.what, EventKind::Effect(..) | EventKind::Unknown { .. });
        // In `scale = x; table ??= build()`, the first call's argument gets in by way of `scale`.
        if self.mutable_uses != mutable_uses || self.log.events.iter().skip(first_event).any(is_noisy) {
            self.revisions += u32::from(Rc::make_mut(&mut self.lazy_constants).remove(&var));
        }
        for object in self.reachable(&self.state, built.objects()) {
            let info = self.log.object_mut(object);
            if info.origin == Origin::EarlierCall {
                info.origin = Origin::Module;
            }
        }
        built
    }
}
