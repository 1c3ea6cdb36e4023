//! The state of one file's reduction: variables, temporaries and functions.

use rustc_hash::FxHashMap;
use swc_common::{Spanned, SyntaxContext};
use swc_ecma_ast as ast;

use super::modules::Linker;
use super::*;
use crate::syntax::range_of;

pub(super) struct Lowering<'l, 'a> {
    pub linker: &'l mut Linker<'a>,
    pub unit: UnitId,
    pub unresolved: SyntaxContext,
    pub bindings: FxHashMap<ast::Id, VarId>,
    first_user: FxHashMap<VarId, Option<FnId>>,
    pub scope: Scope,
    pub receiver: Receiver,
    labels: u32,
}

/// What belongs to the function being reduced.
#[derive(Default)]
pub(super) struct Scope {
    pub function: Option<FnId>,
    pub hoisted: Vec<VarId>,
    pub targets: Vec<JumpTarget>,
    pub loop_depth: u32,
}

pub(super) struct JumpTarget {
    pub names: Vec<Atom>,
    pub on_break: Label,
    pub on_continue: Option<Label>,
    /// A plain labelled block is left only by name.
    pub anonymous: bool,
}

/// What `this` and `super` mean here. Arrow functions inherit it.
#[derive(Clone, Default)]
pub(super) struct Receiver {
    pub this: This,
    pub parent_class: Option<VarId>,
    pub is_static: bool,
    /// Field initialisers that wait for the constructor's call of `super`.
    pub pending_fields: Vec<ExprId>,
}

#[derive(Clone, Copy, Default)]
pub(super) enum This {
    #[default]
    Global,
    Of(FnId),
    Class(VarId),
}

impl<'l, 'a> Lowering<'l, 'a> {
    pub fn new(linker: &'l mut Linker<'a>, unit: UnitId, unresolved: SyntaxContext) -> Self {
        let (bindings, first_user, scope, receiver) = Default::default();
        Self { linker, unit, unresolved, bindings, first_user, scope, receiver, labels: 0 }
    }

    pub fn span(&self, node: &impl Spanned) -> Span {
        Span { unit: self.unit, range: range_of(node.span()) }
    }

    pub fn program(&mut self) -> &mut Program {
        &mut self.linker.program
    }

    pub fn unit_mut(&mut self) -> &mut Unit {
        &mut self.linker.program.units[self.unit.0 as usize]
    }

    pub fn function_mut(&mut self, id: FnId) -> &mut Function {
        &mut self.linker.program.functions[id.0 as usize]
    }

    fn var_mut(&mut self, id: VarId) -> &mut Var {
        &mut self.linker.program.vars[id.0 as usize]
    }

    pub fn add(&mut self, kind: Kind, span: Span) -> ExprId {
        if let Kind::SetVar { var, value, how } = kind
            && !(how == Assignment::Declares
                && matches!(self.linker.program[value].kind, Kind::Literal(Literal::Undefined)))
        {
            let var = self.var_mut(var);
            var.assignments += 1;
            var.first_value = var.first_value.or((how == Assignment::Declares).then_some(value));
        }
        let exprs = &mut self.program().exprs;
        exprs.push(Expr { kind, span });
        ExprId(exprs.len() as u32 - 1)
    }

    pub fn literal(&mut self, literal: Literal, span: Span) -> ExprId {
        self.add(Kind::Literal(literal), span)
    }

    pub fn string(&mut self, text: impl Into<Atom>, span: Span) -> ExprId {
        self.literal(Literal::String(text.into()), span)
    }

    pub fn opaque(&mut self, what: impl Into<String>, span: Span) -> ExprId {
        self.add(Kind::Opaque(what.into()), span)
    }

    pub fn field(&mut self, object: ExprId, name: impl Into<Atom>, span: Span) -> ExprId {
        let key = self.string(name, span);
        self.add(Kind::Member { object, key }, span)
    }

    pub fn set_field(&mut self, object: ExprId, key: ExprId, value: ExprId, span: Span) -> ExprId {
        self.add(Kind::SetMember { object, key, value, how: Assignment::Declares }, span)
    }

    pub fn sequence(&mut self, steps: Vec<ExprId>, span: Span) -> ExprId {
        if let [only] = steps[..] { only } else { self.add(Kind::Sequence(steps), span) }
    }

    pub fn label(&mut self) -> Label {
        self.labels += 1;
        Label(self.labels)
    }

    pub fn new_var(&mut self, name: Atom, kind: VarKind, owner: Option<FnId>, span: Span) -> VarId {
        let vars = &mut self.program().vars;
        vars.push(Var {
            name,
            span,
            kind,
            owner,
            per_iteration: false,
            captured: false,
            assigned_in_function: false,
            first_value: None,
            assignments: 0,
        });
        VarId(vars.len() as u32 - 1)
    }

    pub fn temporary(&mut self, span: Span) -> VarId {
        self.new_var(Atom::default(), VarKind::Temporary, self.scope.function, span)
    }

    pub fn read(&mut self, var: VarId, span: Span) -> ExprId {
        self.add(Kind::Var(var), span)
    }

    pub fn initialise(&mut self, var: VarId, value: ExprId, span: Span) -> ExprId {
        self.add(Kind::SetVar { var, value, how: Assignment::Declares }, span)
    }

    /// An expression that can be read several times for `value`, whose evaluation is added to `steps`.
    pub fn reusable(&mut self, value: ExprId, steps: &mut Vec<ExprId>) -> ExprId {
        let Expr { kind, span } = &self.linker.program[value];
        let span = *span;
        match kind {
            Kind::Literal(_) => value,
            Kind::Var(var) if matches!(self.linker.program[*var].kind, VarKind::Const | VarKind::Temporary) => value,
            _ => {
                let temporary = self.temporary(span);
                steps.push(self.initialise(temporary, value, span));
                self.read(temporary, span)
            }
        }
    }

    /// The variable that an identifier names, or `None` for a built-in global.
    pub fn resolve(&mut self, ident: &ast::Ident) -> Option<VarId> {
        let var = match self.bindings.get(&ident.to_id()) {
            Some(var) => *var,
            None if ident.ctxt == self.unresolved => return self.resolve_undeclared(ident),
            None => {
                let var = self.new_var(ident.sym.clone(), VarKind::Undeclared, None, self.span(ident));
                self.bindings.insert(ident.to_id(), var);
                var
            }
        };
        if *self.first_user.entry(var).or_insert(self.scope.function) != self.scope.function {
            self.var_mut(var).captured = true;
        }
        Some(var)
    }

    fn resolve_undeclared(&mut self, ident: &ast::Ident) -> Option<VarId> {
        let span = self.span(ident);
        if let (This::Of(function), "arguments") = (self.receiver.this, &*ident.sym) {
            let var = self.function_mut(function).arguments;
            let var = var.unwrap_or_else(|| self.new_var(ident.sym.clone(), VarKind::Const, Some(function), span));
            return Some(*self.function_mut(function).arguments.insert(var));
        }
        let var = match self.linker.prelude.get(&ident.sym) {
            Some(var) => *var,
            None if globals::is_builtin(&ident.sym) => return None,
            None => self.new_var(ident.sym.clone(), VarKind::Undeclared, None, span),
        };
        self.bindings.insert(ident.to_id(), var);
        Some(var)
    }

    pub fn declare(&mut self, ident: &ast::Ident, kind: VarKind, per_iteration: bool) -> VarId {
        let (span, owner) = (self.span(ident), self.scope.function);
        let id = self.resolve(ident).unwrap_or_else(|| self.temporary(span));
        let var = self.var_mut(id);
        if var.kind == VarKind::Undeclared {
            (var.kind, var.span, var.owner, var.per_iteration) = (kind, span, owner, per_iteration);
            if owner.is_none() && !per_iteration && self.linker.top_context(self.unit) == Some(ident.ctxt) {
                self.unit_mut().top_level.insert(ident.sym.clone(), id);
            }
        }
        id
    }

    pub fn assign_name(&mut self, ident: &ast::Ident, value: ExprId, how: Assignment, span: Span) -> ExprId {
        let Some(var) = self.resolve(ident) else {
            self.program().replaced_global.get_or_insert(span);
            return value;
        };
        self.var_mut(var).assigned_in_function |= self.scope.function.is_some();
        self.add(Kind::SetVar { var, value, how }, span)
    }

    pub fn this(&mut self, span: Span) -> ExprId {
        match self.receiver.this {
            This::Global => self.opaque("`this` outside a function", span),
            This::Class(class) => self.read(class, span),
            This::Of(function) => {
                let var = self.function_mut(function).this;
                let var = var.unwrap_or_else(|| self.new_var("this".into(), VarKind::Const, Some(function), span));
                self.function_mut(function).this = Some(var);
                self.read(var, span)
            }
        }
    }

    /// Creates a function, whose parameters and body `fill` adds. An arrow function has no `receiver` of its own.
    pub fn function_with(
        &mut self,
        name: Option<(Atom, Span)>,
        span: Span,
        receiver: Option<Receiver>,
        fill: impl FnOnce(&mut Self, FnId, &mut Block),
    ) -> ExprId {
        let id = FnId(self.program().functions.len() as u32);
        let first_line =
            self.program().text(span).bytes().take(80).take_while(|byte| byte.is_ascii() && *byte != b'\n');
        let start = span.between(span.range.start, span.range.start + first_line.count() as u32);
        let (name, name_span) = name.unwrap_or((Atom::default(), start));
        let parent = self.scope.function;
        self.program().functions.push(Function {
            name,
            span,
            name_span,
            parent,
            params: Vec::new(),
            rest: None,
            this: None,
            arguments: None,
            body: Vec::new(),
            prologue: 0,
            is_class: false,
            is_async: false,
            is_generator: false,
            has_closures: false,
        });
        if let Some(parent) = parent {
            self.function_mut(parent).has_closures = true;
        }
        let outer_scope = std::mem::replace(&mut self.scope, Scope { function: Some(id), ..Scope::default() });
        let own_receiver = receiver.map(|receiver| Receiver { this: This::Of(id), ..receiver });
        let outer_receiver = own_receiver.map(|receiver| std::mem::replace(&mut self.receiver, receiver));
        let mut body = Vec::new();
        fill(self, id, &mut body);
        if self.function_mut(id).prologue > 0 {
            self.function_mut(id).prologue += self.scope.hoisted.len();
        }
        self.function_mut(id).body = self.with_hoisted_vars(body);
        self.scope = outer_scope;
        if let Some(receiver) = outer_receiver {
            self.receiver = receiver;
        }
        self.add(Kind::Function(id), span)
    }

    pub fn with_hoisted_vars(&mut self, mut body: Block) -> Block {
        for var in std::mem::take(&mut self.scope.hoisted) {
            let span = self.linker.program[var].span;
            let undefined = self.literal(Literal::Undefined, span);
            body.insert(0, Stmt::Expr(self.initialise(var, undefined, span)));
        }
        body
    }

    pub fn function(&mut self, name: Option<(Atom, Span)>, function: &ast::Function, receiver: Receiver) -> ExprId {
        self.function_with(name, self.span(function), Some(receiver), |this, id, body| {
            let lowered = this.function_mut(id);
            (lowered.is_async, lowered.is_generator) = (function.is_async, function.is_generator);
            for param in &function.params {
                this.parameter(id, &param.pat, body);
            }
            this.statements(function.body.iter().flat_map(|body| &body.stmts), body);
        })
    }

    pub fn arrow(&mut self, name: Option<(Atom, Span)>, arrow: &ast::ArrowExpr) -> ExprId {
        self.function_with(name, self.span(arrow), None, |this, id, body| {
            this.function_mut(id).is_async = arrow.is_async;
            for param in &arrow.params {
                this.parameter(id, param, body);
            }
            match &*arrow.body {
                ast::ArrowFunctionBody::FunctionBody(block) => this.statements(block.stmts.iter(), body),
                ast::ArrowFunctionBody::Expr(result) => this.return_value(result, this.span(result), body),
            }
        })
    }

    pub fn named(&self, ident: &ast::Ident) -> Option<(Atom, Span)> {
        Some((ident.sym.clone(), self.span(ident)))
    }
}
