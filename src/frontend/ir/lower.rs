//! The state of one file's reduction: variables, temporaries and functions.

use rustc_hash::{FxHashMap, FxHashSet};
use swc_common::{Spanned, SyntaxContext};
use swc_ecma_ast as ast;

use super::linker::Linker;
use super::modules::Names;
use super::scopes::{EarlyUse, has_strict_directive};
use super::*;
use crate::frontend::parse::range_of;

pub(super) struct Lowering<'l, 'a> {
    pub linker: &'l mut Linker<'a>,
    pub unit: UnitId,
    pub unresolved: SyntaxContext,
    pub bindings: FxHashMap<ast::Id, VarId>,
    pub names: Names,
    first_user: FxHashMap<VarId, Option<FnId>>,
    pub early_uses: FxHashMap<VarId, Vec<EarlyUse>>,
    /// `arguments`, and the names by which functions and classes know themselves.
    pub own_names: FxHashSet<VarId>,
    /// The private names in scope, the innermost last, each with its key.
    pub private_scope: Vec<(Atom, Atom)>,
    pub is_strict: bool,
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
    pub block_depth: u32,
    /// The functions that sloppy code declares in blocks, with their declarations.
    pub block_functions: Vec<(VarId, ExprId)>,
    /// The variables that have been declared more than once.
    redeclared: Vec<VarId>,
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
    pub parent_prototype: Option<VarId>,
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
        Self {
            linker,
            unit,
            unresolved,
            bindings: Default::default(),
            names: Names::default(),
            first_user: Default::default(),
            early_uses: Default::default(),
            own_names: Default::default(),
            private_scope: Vec::new(),
            is_strict: false,
            scope: Scope::default(),
            receiver: Receiver::default(),
            labels: 0,
        }
    }

    pub fn set_mode(&mut self, file: &ast::Program) {
        self.is_strict = file.as_script().is_none_or(|script| has_strict_directive(&script.body));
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

    pub fn var_mut(&mut self, id: VarId) -> &mut Var {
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
        let id = ExprId(self.linker.program.exprs.len() as u32);
        if let Kind::Var(var) | Kind::SetVar { var, .. } = kind
            && self.linker.program[var].kind == VarKind::Undeclared
        {
            self.early_uses.entry(var).or_default().push(EarlyUse { id, function: self.scope.function });
        }
        self.program().exprs.push(Expr { kind, span });
        id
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

    /// An opaque value that comes from code which cannot be read.
    pub fn unseen(&mut self, what: impl Into<String>, span: Span) -> ExprId {
        let id = self.opaque(what, span);
        self.program().unseen.insert(id);
        id
    }

    pub fn field(&mut self, object: ExprId, name: impl Into<Atom>, span: Span) -> ExprId {
        let key = self.string(name, span);
        self.add(Kind::Member { object, key }, span)
    }

    pub fn test_for_string(&mut self, value: ExprId, span: Span) -> ExprId {
        let (kind, string) = (self.add(Kind::Unary(UnaryOp::TypeOf, value), span), self.string("string", span));
        self.add(Kind::Binary(BinaryOp::EqEqEq, kind, string), span)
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
            assigned_strictly: false,
            may_be_uninitialised: false,
            first_value: None,
            assignments: 0,
            outline: Default::default(),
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
            self.own_names.insert(var);
            return Some(*self.function_mut(function).arguments.insert(var));
        }
        let var = match self.linker.prelude.get(&ident.sym) {
            Some(var) => *var,
            None if crate::builtins::is_global(&ident.sym) => return None,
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
            if owner.is_none() && !per_iteration && self.linker.file(self.unit.into()).top_level == ident.ctxt {
                self.unit_mut().top_level.insert(ident.sym.clone(), id);
            }
            self.close_dead_zone(id);
        } else {
            self.scope.redeclared.push(id);
        }
        id
    }

    pub fn assign_name(&mut self, ident: &ast::Ident, value: ExprId, how: Assignment, span: Span) -> ExprId {
        if let Some(assignment) = self.assign_aliased(ident, value, how, span) {
            return assignment;
        }
        let Some(var) = self.resolve(ident) else {
            self.program().plain_harms.push((Harm::Patch, span));
            return value;
        };
        self.var_mut(var).assigned_in_function |= self.scope.function.is_some();
        self.var_mut(var).assigned_strictly |= self.is_strict;
        let assignment = self.add(Kind::SetVar { var, value, how }, span);
        if self.own_names.contains(&var) {
            self.obscure(assignment, format!("the assignment to `{}`", ident.sym));
        }
        assignment
    }

    pub fn this(&mut self, span: Span) -> ExprId {
        match self.receiver.this {
            This::Global => self.opaque(GLOBAL_THIS, span),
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
        let (parent, is_strict) = (self.scope.function, self.is_strict);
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
            is_method: false,
            is_restricted: false,
            is_constructor: false,
            is_strict,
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
        self.function_mut(id).is_strict = std::mem::replace(&mut self.is_strict, is_strict);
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
        self.obscure_block_functions();
        for var in std::mem::take(&mut self.scope.hoisted) {
            let span = self.linker.program[var].span;
            let undefined = match &*self.linker.program[var].name {
                "arguments" => self.opaque("a variable named `arguments`", span),
                _ => self.literal(Literal::Undefined, span),
            };
            body.insert(0, Stmt::Expr(self.initialise(var, undefined, span)));
        }
        body
    }

    /// A declaration or an expression with the word `function`.
    pub fn plain_function(&mut self, name: Option<(Atom, Span)>, function: &ast::Function) -> ExprId {
        let id = FnId(self.program().functions.len() as u32);
        let value = self.function(name, function, Receiver::default());
        self.function_mut(id).is_constructor = !function.is_async && !function.is_generator;
        value
    }

    pub fn function(&mut self, name: Option<(Atom, Span)>, function: &ast::Function, receiver: Receiver) -> ExprId {
        self.function_with(name, self.span(function), Some(receiver), |this, id, body| {
            let lowered = this.function_mut(id);
            (lowered.is_async, lowered.is_generator) = (function.is_async, function.is_generator);
            for param in &function.params {
                this.parameter(id, &param.pat, body);
            }
            this.function_body(function.body.as_ref().map_or(&[], |body| &body.stmts), body);
        })
    }

    pub fn arrow(&mut self, name: Option<(Atom, Span)>, arrow: &ast::ArrowExpr) -> ExprId {
        self.function_with(name, self.span(arrow), None, |this, id, body| {
            this.function_mut(id).is_async = arrow.is_async;
            for param in &arrow.params {
                this.parameter(id, param, body);
            }
            match &*arrow.body {
                ast::ArrowFunctionBody::FunctionBody(block) => this.function_body(&block.stmts, body),
                ast::ArrowFunctionBody::Expr(result) => this.return_value(result, this.span(result), body),
            }
        })
    }

    /// `out` holds what the parameters do.
    pub fn function_body(&mut self, statements: &[ast::Stmt], out: &mut Block) {
        self.is_strict |= has_strict_directive(statements);
        // In `function f(x, g = () => x) { var x; }` the body has an `x` of its own.
        let program = &self.linker.program;
        let mentioned = out.iter().flat_map(|statement| program.mentioned(Node::Stmt(statement)));
        let captured: Vec<VarId> = mentioned.filter(|var| program[*var].captured).collect();
        let start = out.len();
        self.statements(statements.iter(), out);
        if let Some(var) = self.scope.redeclared.iter().find(|var| captured.contains(var)) {
            let span = self.linker.program[*var].span;
            out.insert(start, Stmt::Expr(self.opaque("a parameter that the body declares again", span)));
        }
    }

    pub fn named(&self, ident: &ast::Ident) -> Option<(Atom, Span)> {
        Some((ident.sym.clone(), self.span(ident)))
    }
}
