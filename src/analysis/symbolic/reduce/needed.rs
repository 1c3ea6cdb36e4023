//! The top-level statements that one call depends on. A file may have thousands of functions that it never reaches.

use super::*;
use crate::frontend::ir::Property;

struct Search<'p> {
    program: &'p Program,
    is_needed: Vec<bool>,
    /// Whether it has met an opaque node, whose text may name any function.
    has_hidden_uses: bool,
}

/// All but the declarations of functions that neither the other statements nor the `called` variables lead to.
pub fn statements<'p>(program: &'p Program, mut statements: Vec<&'p Stmt>, called: Vec<VarId>) -> Vec<&'p Stmt> {
    let list = statements.last().and_then(|last| Some((*last, exporting_module(program, last)?)));
    statements.pop_if(|_| list.is_some());
    let mut search = Search { program, is_needed: vec![false; program.vars.len()], has_hidden_uses: false };
    let others = statements.iter().filter(|statement| declared_function(program, statement).is_none());
    search.follow(others.map(|statement| Node::Stmt(statement)).collect(), called);
    if let Some((list, _)) = list.filter(|(_, module)| search.needs(*module)) {
        search.follow(vec![Node::Stmt(list)], Vec::new());
        statements.push(list);
    }
    statements.retain(|statement| declared_function(program, statement).is_none_or(|var| search.needs(var)));
    statements
}

impl<'p> Search<'p> {
    fn needs(&self, var: VarId) -> bool {
        self.has_hidden_uses || self.is_needed[var.0 as usize]
    }

    fn follow(&mut self, mut code: Vec<Node<'p>>, mut vars: Vec<VarId>) {
        let program = self.program;
        loop {
            let new = vars.drain(..).filter(|var| !std::mem::replace(&mut self.is_needed[var.0 as usize], true));
            code.extend(new.filter_map(|var| function_in(program, var)).map(Node::Expr));
            let Some(next) = code.pop() else { return };
            program.walk_deep(next, &mut |node| {
                let Node::Expr(id) = node else { return };
                match program[id].kind {
                    Kind::Var(var) => vars.push(var),
                    Kind::Opaque(_) => self.has_hidden_uses |= program.cause_of_opaque(id) != Cause::UnseenCode,
                    _ => {}
                }
            });
        }
    }
}

/// The function that a top-level variable holds for good.
fn function_in(program: &Program, var: VarId) -> Option<ExprId> {
    program.definition(var).filter(|it| program[var].owner.is_none() && matches!(program[*it].kind, Kind::Function(_)))
}

fn declared_function(program: &Program, statement: &Stmt) -> Option<VarId> {
    let Stmt::Expr(id) = statement else { return None };
    let Kind::SetVar { var, value, how: Assignment::Declares } = program[*id].kind else { return None };
    (function_in(program, var) == Some(value)).then_some(var)
}

/// The variable `module`, if the statement is `module.exports = { … }` with nothing but declared functions.
fn exporting_module(program: &Program, statement: &Stmt) -> Option<VarId> {
    let Stmt::Expr(id) = statement else { return None };
    let Kind::SetMember { object, key, value, .. } = program[*id].kind else { return None };
    let Kind::Object(properties) = &program[value].kind else { return None };
    let is_function = |property: &Property| match *property {
        Property::Value(key, value) => {
            program.key_name(key).is_some()
                && program.as_var(value).is_some_and(|it| function_in(program, it).is_some())
        }
        _ => false,
    };
    let module = program[program[*id].span.unit].commonjs.filter(|module| program.as_var(object) == Some(*module))?;
    let is_list = program.key_name(key)? == "exports" && properties.iter().all(is_function);
    (is_list && program[module].assignments == 1).then_some(module)
}
