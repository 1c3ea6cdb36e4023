//! Where a name does not behave as a plain variable. Each such use becomes opaque.

use swc_ecma_ast as ast;

use super::lower::Lowering;
use super::*;

/// A read or an assignment that was reduced before its variable's declaration.
pub(super) struct EarlyUse {
    pub id: ExprId,
    pub function: Option<FnId>,
}

impl Lowering<'_, '_> {
    /// Puts an opaque step before an expression, which stays for those who ask what the code mentions.
    pub fn obscure(&mut self, id: ExprId, what: impl Into<String>) {
        let span = self.linker.program[id].span;
        let opaque = self.opaque(what, span);
        let exprs = &mut self.program().exprs;
        let moved = ExprId(exprs.len() as u32);
        let kind = std::mem::replace(&mut exprs[id.0 as usize].kind, Kind::Sequence(vec![opaque, moved]));
        exprs.push(Expr { kind, span });
    }

    /// The temporal dead zone: `x; let x` throws. Whether a closure runs that early shows only when it is called.
    pub fn close_dead_zone(&mut self, var: VarId) {
        for early in self.early_uses.remove(&var).unwrap_or_default() {
            if early.function == self.scope.function {
                let name = self.linker.program[var].name.clone();
                self.obscure(early.id, format!("the use of `{name}` before its declaration"));
                self.program().early_uses.insert(early.id);
            } else {
                self.var_mut(var).may_be_uninitialised = true;
            }
        }
    }

    /// The name by which a function or a class knows itself. Assigning to it throws or does nothing, or in the case
    /// of a class declaration changes only what code outside the class sees.
    pub fn declare_own_name(&mut self, name: &ast::Ident, kind: VarKind) -> VarId {
        let early = self.resolve(name).and_then(|var| self.early_uses.get(&var)).into_iter().flatten();
        let is_assignment = |id: &ExprId| matches!(self.linker.program[*id].kind, Kind::SetVar { .. });
        for id in early.map(|early| early.id).filter(is_assignment).collect::<Vec<_>>() {
            self.obscure(id, format!("the assignment to `{}`", name.sym));
        }
        let var = self.declare(name, kind, self.scope.loop_depth > 0);
        self.own_names.insert(var);
        var
    }

    /// A jump to a later case skips the declarations of the earlier ones.
    pub fn note_skippable(&mut self, declaration: &ast::Decl) {
        let mut names = Vec::new();
        match declaration {
            ast::Decl::Class(class) => names.push(class.ident.clone()),
            ast::Decl::Var(variables) if variables.kind != ast::VarDeclKind::Var => {
                for declared in &variables.decls {
                    crate::frontend::parse::each_binding(&declared.name, &mut |name| names.push(name.clone()));
                }
            }
            _ => {}
        }
        for name in names {
            if let Some(var) = self.resolve(&name) {
                self.var_mut(var).may_be_uninitialised = true;
            }
        }
    }

    /// In sloppy code, a function in a block is also copied to the variable of that name around it.
    pub fn obscure_block_functions(&mut self) {
        let functions = std::mem::take(&mut self.scope.block_functions);
        for &(own, declaration) in &functions {
            let program = &self.linker.program;
            let is_namesake = |var: &VarId| {
                let info = &program[*var];
                info.name == program[own].name
                    && (info.owner == self.scope.function || info.kind == VarKind::Undeclared)
                    && functions.iter().all(|(other, _)| other != var)
            };
            if self.bindings.values().any(is_namesake) {
                self.obscure(declaration, "a function in a block that is also known outside it");
            }
        }
    }

    /// Whether `node`, or a closure in it, uses a variable that `is_wanted` picks out.
    pub fn mentions(&self, node: Node, is_wanted: impl Fn(&Var) -> bool) -> bool {
        let program = &self.linker.program;
        program.mentioned(node).into_iter().any(|var| is_wanted(&program[var]))
    }
}

pub(super) fn has_strict_directive(statements: &[ast::Stmt]) -> bool {
    statements.iter().take_while(|statement| statement.can_precede_directive()).any(ast::Stmt::is_use_strict)
}
