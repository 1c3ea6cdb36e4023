//! Statements and declarations.

use swc_common::Spanned;
use swc_ecma_ast as ast;

use super::expressions::bare;
use super::lower::{JumpTarget, Lowering, Receiver};
use super::patterns::{Binds, LET};
use super::*;

impl Lowering<'_, '_> {
    pub fn statements<'s>(&mut self, statements: impl Iterator<Item = &'s ast::Stmt> + Clone, out: &mut Block) {
        for declaration in statements.clone().filter_map(ast::Stmt::as_decl) {
            self.hoist(declaration, out);
        }
        for statement in statements {
            self.statement(statement, Vec::new(), out);
        }
    }

    pub fn hoist(&mut self, declaration: &ast::Decl, out: &mut Block) {
        if let ast::Decl::Fn(declared) = declaration
            && declared.function.body.is_some()
        {
            let var = self.declare(&declared.ident, VarKind::Mutable, self.scope.loop_depth > 0);
            let function = self.function(self.named(&declared.ident), &declared.function, Receiver::default());
            out.push(Stmt::Expr(self.initialise(var, function, self.span(&declared.ident))));
        }
    }

    fn block(&mut self, statement: &ast::Stmt) -> Block {
        let mut block = Vec::new();
        self.statements(std::iter::once(statement), &mut block);
        block
    }

    fn braces(&mut self, block: &ast::BlockStmt) -> Block {
        let mut out = Vec::new();
        self.statements(block.stmts.iter(), &mut out);
        out
    }

    /// `names` are the labels written directly before the statement.
    pub fn statement(&mut self, statement: &ast::Stmt, mut names: Vec<Atom>, out: &mut Block) {
        let span = self.span(statement);
        let header = |body: &ast::Stmt| span.between(span.range.start, crate::syntax::range_of(body.span()).start);
        match statement {
            ast::Stmt::Labeled(labelled) => {
                names.push(labelled.label.sym.clone());
                self.statement(&labelled.body, names, out);
            }
            ast::Stmt::While(each) => self.repeat(names, header(&each.body), Some(&each.test), &each.body, None, out),
            ast::Stmt::DoWhile(each) => self.do_while(names, each, out),
            ast::Stmt::For(each) => {
                self.scope.loop_depth += 1;
                match &each.init {
                    Some(ast::VarDeclOrExpr::VarDecl(variables)) => self.variables(variables, out),
                    Some(ast::VarDeclOrExpr::Expr(init)) => out.push(Stmt::Expr(self.effect(init))),
                    None => {}
                }
                self.scope.loop_depth -= 1;
                self.repeat(names, header(&each.body), each.test.as_deref(), &each.body, each.update.as_deref(), out);
            }
            ast::Stmt::ForOf(each) => {
                let lowered = self.each(names, header(&each.body), &each.left, &each.right, &each.body, each.is_await);
                out.push(Stmt::Each(lowered));
            }
            ast::Stmt::ForIn(each) => {
                let lowered = self.each(names, header(&each.body), &each.left, &each.right, &each.body, false);
                out.push(Stmt::Each(Each { keys: true, ..lowered }));
            }
            ast::Stmt::Switch(switch) => self.switch(names, switch, out),
            _ if !names.is_empty() => {
                let on_break = self.label();
                self.scope.targets.push(JumpTarget { names, on_break, on_continue: None, anonymous: false });
                out.push(Stmt::Labelled(on_break, self.block(statement)));
                self.scope.targets.pop();
            }
            ast::Stmt::Block(block) => self.statements(block.stmts.iter(), out),
            ast::Stmt::Empty(_) | ast::Stmt::Debugger(_) => {}
            ast::Stmt::With(_) => {
                self.program().replaced_global.get_or_insert(span);
                out.push(Stmt::Expr(self.opaque("`with`", span)));
            }
            ast::Stmt::Return(statement) => match &statement.arg {
                Some(result) => self.return_value(result, span, out),
                None => out.push(Stmt::Return(self.literal(Literal::Undefined, span), span)),
            },
            ast::Stmt::Break(jump) => out.extend(self.jump(jump.label.as_ref(), |target| Some(target.on_break))),
            ast::Stmt::Continue(jump) => out.extend(self.jump(jump.label.as_ref(), |target| target.on_continue)),
            ast::Stmt::If(branch) => {
                let test = self.expression(&branch.test);
                let then = self.block(&branch.cons);
                out.push(Stmt::If(test, then, branch.alt.as_ref().map(|alt| self.block(alt)).unwrap_or_default()));
            }
            ast::Stmt::Throw(throw) => out.push(Stmt::Throw(self.expression(&throw.arg), span)),
            ast::Stmt::Try(attempt) => {
                let body = self.braces(&attempt.block);
                let handler = attempt.handler.as_ref().map(|handler| self.handler(handler));
                let finalizer = attempt.finalizer.as_ref().map(|block| self.braces(block)).unwrap_or_default();
                out.push(Stmt::Try { body, handler, finalizer, span });
            }
            ast::Stmt::Decl(declaration) => self.declaration(declaration, out),
            ast::Stmt::Expr(statement) => out.push(Stmt::Expr(self.effect(&statement.expr))),
        }
    }

    /// Each arm of a returned conditional is a return of its own, so that tail calls and results have a place.
    pub fn return_value(&mut self, result: &ast::Expr, span: Span, out: &mut Block) {
        let ast::Expr::Cond(choice) = bare(result) else {
            return out.push(Stmt::Return(self.expression(result), span));
        };
        let (test, mut then, mut otherwise) = (self.expression(&choice.test), Vec::new(), Vec::new());
        self.return_value(&choice.cons, self.span(&choice.cons), &mut then);
        self.return_value(&choice.alt, self.span(&choice.alt), &mut otherwise);
        out.push(Stmt::If(test, then, otherwise));
    }

    fn jump(&self, name: Option<&ast::Ident>, label: impl Fn(&JumpTarget) -> Option<Label>) -> Option<Stmt> {
        let fits = |target: &&JumpTarget| name.map_or(target.anonymous, |name| target.names.contains(&name.sym));
        self.scope.targets.iter().rev().filter(fits).find_map(label).map(Stmt::Break)
    }

    fn handler(&mut self, handler: &ast::CatchClause) -> (VarId, Block) {
        let span = self.span(handler);
        let (caught, mut steps) = (self.temporary(span), Vec::new());
        if let Some(pattern) = &handler.param {
            let value = self.read(caught, span);
            self.bind(pattern, value, LET, self.span(pattern), &mut steps);
        }
        let mut block: Block = steps.into_iter().map(Stmt::Expr).collect();
        self.statements(handler.body.stmts.iter(), &mut block);
        (caught, block)
    }

    fn loop_body(&mut self, names: Vec<Atom>, body: &ast::Stmt) -> (Label, Stmt) {
        let (on_break, on_continue) = (self.label(), self.label());
        self.scope.targets.push(JumpTarget { names, on_break, on_continue: Some(on_continue), anonymous: true });
        self.scope.loop_depth += 1;
        let body = self.block(body);
        self.scope.loop_depth -= 1;
        self.scope.targets.pop();
        (on_break, Stmt::Labelled(on_continue, body))
    }

    fn repeat(
        &mut self,
        names: Vec<Atom>,
        header: Span,
        test: Option<&ast::Expr>,
        body: &ast::Stmt,
        update: Option<&ast::Expr>,
        out: &mut Block,
    ) {
        let test = test.map(|test| self.expression(test));
        let (label, body) = self.loop_body(names, body);
        let body = [body].into_iter().chain(update.map(|update| Stmt::Expr(self.effect(update)))).collect();
        out.push(Stmt::Loop(Loop { label, span: self.trimmed(header), test, body }));
    }

    fn do_while(&mut self, names: Vec<Atom>, each: &ast::DoWhileStmt, out: &mut Block) {
        let (label, body) = self.loop_body(names, &each.body);
        let test = Stmt::If(self.expression(&each.test), Vec::new(), vec![Stmt::Break(label)]);
        out.push(Stmt::Loop(Loop { label, span: self.span(&each.test), test: None, body: vec![body, test] }));
    }

    fn each(
        &mut self,
        names: Vec<Atom>,
        header: Span,
        head: &ast::ForHead,
        source: &ast::Expr,
        body: &ast::Stmt,
        awaits: bool,
    ) -> Each {
        let (span, source) = (self.trimmed(header), self.expression(source));
        let (item, mut steps) = (self.temporary(span), Vec::new());
        let mut value = self.read(item, span);
        if awaits {
            value = self.add(Kind::Await(value), span);
        }
        self.scope.loop_depth += 1;
        match head {
            ast::ForHead::VarDecl(variables) => {
                for declared in &variables.decls {
                    self.bind(&declared.name, value, Binds::Declaration(variables.kind), span, &mut steps);
                }
            }
            ast::ForHead::Pat(pattern) => self.bind(pattern, value, Binds::Assignment, span, &mut steps),
            ast::ForHead::UsingDecl(_) => steps.push(self.opaque("`using`", span)),
        }
        self.scope.loop_depth -= 1;
        let (label, body) = self.loop_body(names, body);
        let body = steps.into_iter().map(Stmt::Expr).chain([body]).collect();
        Each { label, span, item, source, keys: false, body }
    }

    fn trimmed(&self, span: Span) -> Span {
        span.between(span.range.start, span.range.start + self.linker.program.text(span).trim_end().len() as u32)
    }

    /// Cases are blocks within blocks: a test leaves the block that its case follows, so falling through is free.
    fn switch(&mut self, names: Vec<Atom>, switch: &ast::SwitchStmt, out: &mut Block) {
        const MOST_CASES: usize = 1000;
        if switch.cases.len() > MOST_CASES {
            return out.push(Stmt::Expr(self.opaque("a `switch` of this size", self.span(&switch.discriminant))));
        }
        let mut steps = Vec::new();
        let subject = self.expression(&switch.discriminant);
        let subject = self.reusable(subject, &mut steps);
        out.extend(steps.into_iter().map(Stmt::Expr));
        for declaration in switch.cases.iter().flat_map(|case| &case.cons).filter_map(ast::Stmt::as_decl) {
            self.hoist(declaration, out);
        }
        let end = self.label();
        let starts: Vec<Label> = switch.cases.iter().map(|_| self.label()).collect();
        let (mut block, mut default) = (Vec::new(), end);
        for (case, &start) in switch.cases.iter().zip(&starts) {
            let Some(test) = &case.test else {
                default = start;
                continue;
            };
            let value = self.expression(test);
            let matches = self.add(Kind::Binary(BinaryOp::EqEqEq, subject, value), self.span(test));
            block.push(Stmt::If(matches, vec![Stmt::Break(start)], Vec::new()));
        }
        block.push(Stmt::Break(default));
        self.scope.targets.push(JumpTarget { names, on_break: end, on_continue: None, anonymous: true });
        for (case, start) in switch.cases.iter().zip(starts) {
            block = vec![Stmt::Labelled(start, block)];
            for statement in &case.cons {
                self.statement(statement, Vec::new(), &mut block);
            }
        }
        self.scope.targets.pop();
        out.push(Stmt::Labelled(end, block));
    }

    pub fn declaration(&mut self, declaration: &ast::Decl, out: &mut Block) {
        let span = self.span(declaration);
        match declaration {
            ast::Decl::Class(declared) if !declared.declare => {
                let var = self.declare(&declared.ident, VarKind::Mutable, self.scope.loop_depth > 0);
                out.push(Stmt::Expr(self.class(self.named(&declared.ident), Some(var), &declared.class)));
            }
            ast::Decl::Var(variables) if !variables.declare => self.variables(variables, out),
            ast::Decl::TsEnum(declared) if !declared.declare => self.enumeration(declared, out),
            ast::Decl::Using(_) => out.push(Stmt::Expr(self.opaque("`using`", span))),
            ast::Decl::TsModule(module) if !module.declare => out.push(Stmt::Expr(self.opaque("a namespace", span))),
            _ => {}
        }
    }

    fn variables(&mut self, variables: &ast::VarDecl, out: &mut Block) {
        let mut steps = Vec::new();
        for declared in &variables.decls {
            let (span, name) = (self.span(declared), declared.name.as_ident().map(|name| &name.id));
            let value = match (&declared.init, name) {
                (Some(init), _) => self.named_value(name.and_then(|name| self.named(name)), init),
                (None, Some(name)) if variables.kind == ast::VarDeclKind::Var => {
                    self.declare_hoisted(name);
                    continue;
                }
                (None, _) => self.literal(Literal::Undefined, span),
            };
            self.bind(&declared.name, value, Binds::Declaration(variables.kind), span, &mut steps);
        }
        out.extend(steps.into_iter().map(Stmt::Expr));
    }

    fn enumeration(&mut self, declared: &ast::TsEnumDecl, out: &mut Block) {
        let span = self.span(declared);
        let (mut properties, mut next) = (Vec::new(), Some(0.0));
        for member in &declared.members {
            let at = self.span(member);
            let key = match &member.id {
                ast::TsEnumMemberId::Ident(name) => self.string(name.sym.clone(), at),
                ast::TsEnumMemberId::Str(name) => self.string(&*name.value.to_string_lossy(), at),
            };
            let value = match (&member.init, next) {
                (Some(init), _) => self.expression(init),
                (None, Some(number)) => self.literal(Literal::Number(number), at),
                (None, None) => self.opaque("a computed member of an enum", at),
            };
            properties.push(Property::Value(key, value));
            let kind = &self.linker.program[value].kind;
            next = if let Kind::Literal(Literal::Number(number)) = kind { Some(number + 1.0) } else { None };
            if !matches!(kind, Kind::Literal(Literal::String(_))) {
                properties.push(Property::Value(value, key));
            }
        }
        let object = self.add(Kind::Object(properties), span);
        out.push(Stmt::Expr(self.bind_name(&declared.id, object, LET, span)));
    }
}
