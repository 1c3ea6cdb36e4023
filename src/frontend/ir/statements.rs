//! Statements and declarations.

use swc_common::Spanned;
use swc_ecma_ast as ast;

use super::expressions::bare;
use super::lower::{JumpTarget, Lowering};
use super::patterns::{Binds, LET};
use super::*;
use crate::frontend::parse::module_syntax::is_erased;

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
            let function = self.plain_function(self.named(&declared.ident), &declared.function);
            let declaration = self.initialise(var, function, self.span(&declared.ident));
            if self.scope.block_depth > 0 && !self.is_strict {
                self.scope.block_functions.push((var, declaration));
            }
            out.push(Stmt::Expr(declaration));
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
    pub fn statement(&mut self, statement: &ast::Stmt, names: Vec<Atom>, out: &mut Block) {
        self.scope.block_depth += 1;
        self.nested_statement(statement, names, out);
        self.scope.block_depth -= 1;
    }

    fn nested_statement(&mut self, statement: &ast::Stmt, mut names: Vec<Atom>, out: &mut Block) {
        let span = self.span(statement);
        let header =
            |body: &ast::Stmt| span.between(span.range.start, crate::frontend::parse::range_of(body.span()).start);
        match statement {
            ast::Stmt::Labeled(labelled) => {
                names.push(labelled.label.sym.clone());
                self.statement(&labelled.body, names, out);
            }
            ast::Stmt::While(each) => self.repeat(names, header(&each.body), Some(&each.test), &each.body, None, out),
            ast::Stmt::DoWhile(each) => self.do_while(names, each, out),
            ast::Stmt::For(each) => {
                match &each.init {
                    Some(ast::VarDeclOrExpr::VarDecl(variables)) => self.loop_variables(variables, out),
                    Some(ast::VarDeclOrExpr::Expr(init)) => out.push(Stmt::Expr(self.effect(init))),
                    None => {}
                }
                self.repeat(names, header(&each.body), each.test.as_deref(), &each.body, each.update.as_deref(), out);
            }
            ast::Stmt::ForOf(each) => {
                let lowered = self.each(names, header(&each.body), &each.left, &each.right, &each.body, each.is_await);
                let source =
                    if self.indexed().settings.is_es5 { self.unless_string(lowered.source) } else { lowered.source };
                out.push(Stmt::Each(Each { source, ..lowered }));
            }
            ast::Stmt::ForIn(each) => {
                let lowered = self.each(names, header(&each.body), &each.left, &each.right, &each.body, false);
                if self.indexed().settings.is_es5 {
                    self.obscure(lowered.source, "`for…in`, which lists the methods of classes compiled to ES5,");
                }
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
                self.program().plain_harms.push((Harm::Patch, span));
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

    /// A closure in the head of a `for` keeps a copy of its variables that no iteration changes.
    fn loop_variables(&mut self, variables: &ast::VarDecl, out: &mut Block) {
        let (span, start) = (self.span(variables), out.len());
        self.scope.loop_depth += 1;
        self.variables(variables, out);
        self.scope.loop_depth -= 1;
        let function = self.scope.function;
        let is_kept = |var: &Var| var.captured && var.owner == function && span.contains(var.span);
        if variables.kind == ast::VarDeclKind::Let
            && out[start..].iter().any(|statement| self.mentions(Node::Stmt(statement), is_kept))
        {
            out.push(Stmt::Expr(self.opaque("a closure in the head of a loop", span)));
        }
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
        self.scope.loop_depth += 1;
        let test = test.map(|test| self.expression(test));
        let (label, body) = self.loop_body(names, body);
        let body = [body].into_iter().chain(update.map(|update| Stmt::Expr(self.effect(update)))).collect();
        self.scope.loop_depth -= 1;
        out.push(Stmt::Loop(Loop { label, span: self.trimmed(header), test, body }));
    }

    fn do_while(&mut self, names: Vec<Atom>, each: &ast::DoWhileStmt, out: &mut Block) {
        let (label, body) = self.loop_body(names, &each.body);
        self.scope.loop_depth += 1;
        let test = Stmt::If(self.expression(&each.test), Vec::new(), vec![Stmt::Break(label)]);
        self.scope.loop_depth -= 1;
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
                // The source sees the loop's own variables, for ever in their dead zone.
                let head = self.span(&**variables);
                let is_unready = |var: &Var| var.per_iteration && head.contains(var.span);
                if variables.decls.iter().any(|it| it.init.is_some()) || self.mentions(Node::Expr(source), is_unready) {
                    self.obscure(source, "the head of this loop");
                }
            }
            ast::ForHead::Pat(pattern) => self.bind(pattern, value, Binds::Assignment, span, &mut steps),
            ast::ForHead::UsingDecl(using) => {
                using.decls.iter().for_each(|declared| self.resource(&declared.name, value, span, &mut steps))
            }
        }
        self.scope.loop_depth -= 1;
        let (label, body) = self.loop_body(names, body);
        let body = steps.into_iter().map(Stmt::Expr).chain([body]).collect();
        Each { label, span, item, source, keys: false, body }
    }

    /// Compiled to ES5, `for…of` may go through the code units of a string and not its code points.
    fn unless_string(&mut self, source: ExprId) -> ExprId {
        let (span, mut steps) = (self.linker.program[source].span, Vec::new());
        let source = self.reusable(source, &mut steps);
        let is_string = self.test_for_string(source, span);
        let unknown = self.opaque("a loop over a string, once compiled to ES5,", span);
        steps.push(self.add(Kind::Conditional(is_string, unknown, source), span));
        self.sequence(steps, span)
    }

    fn trimmed(&self, span: Span) -> Span {
        span.between(span.range.start, span.range.start + self.linker.program.text(span).trim_end().len() as u32)
    }

    /// Cases are blocks within blocks: a test leaves the block that its case follows, so falling through is free.
    fn switch(&mut self, names: Vec<Atom>, switch: &ast::SwitchStmt, out: &mut Block) {
        const MOST_CASES: usize = 1000;
        let mut steps = Vec::new();
        let subject = self.expression(&switch.discriminant);
        let subject = self.reusable(subject, &mut steps);
        out.extend(steps.into_iter().map(Stmt::Expr));
        for declaration in switch.cases.iter().flat_map(|case| &case.cons).filter_map(ast::Stmt::as_decl) {
            self.hoist(declaration, out);
            self.note_skippable(declaration);
        }
        let end = self.label();
        if switch.cases.len() > MOST_CASES {
            self.scope.targets.push(JumpTarget { names, on_break: end, on_continue: None, anonymous: true });
            out.push(Stmt::Labelled(end, self.any_cases(switch)));
            return drop(self.scope.targets.pop());
        }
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

    /// Any of the tests and the cases may run, which takes no nesting.
    fn any_cases(&mut self, switch: &ast::SwitchStmt) -> Block {
        let tests = switch.cases.iter().filter_map(|case| case.test.as_ref());
        let mut parts: Vec<Block> = tests.map(|test| vec![Stmt::Expr(self.expression(test))]).collect();
        for case in &switch.cases {
            let mut body = Vec::new();
            case.cons.iter().for_each(|statement| self.statement(statement, Vec::new(), &mut body));
            parts.push(body);
        }
        let span = self.span(&switch.discriminant);
        parts.into_iter().map(|it| Stmt::If(self.opaque("a `switch` of this size", span), it, Vec::new())).collect()
    }

    pub fn declaration(&mut self, declaration: &ast::Decl, out: &mut Block) {
        match declaration {
            ast::Decl::Class(declared) if !declared.declare => {
                let var = self.declare_own_name(&declared.ident, VarKind::Mutable);
                out.push(Stmt::Expr(self.class(self.named(&declared.ident), Some(var), &declared.class)));
            }
            ast::Decl::Var(variables) if !variables.declare => self.variables(variables, out),
            ast::Decl::TsEnum(declared) if !declared.declare => self.enumeration(declared, out),
            ast::Decl::Using(using) => {
                let mut steps = Vec::new();
                for (pattern, init) in using.decls.iter().filter_map(|it| Some((&it.name, it.init.as_ref()?))) {
                    let value = self.expression(init);
                    self.resource(pattern, value, self.span(using), &mut steps);
                }
                out.extend(steps.into_iter().map(Stmt::Expr));
            }
            ast::Decl::TsModule(declared) if !is_erased(declaration) => self.namespace(declared, out),
            _ => {}
        }
    }

    fn variables(&mut self, variables: &ast::VarDecl, out: &mut Block) {
        let mut steps = Vec::new();
        for declared in &variables.decls {
            let (span, name) = (self.span(declared), declared.name.as_ident().map(|name| &name.id));
            let outline = Outline::of_pattern(&declared.name);
            match (&declared.init, name) {
                (None, Some(name)) if variables.kind == ast::VarDeclKind::Var => _ = self.declare_hoisted(name),
                (init, _) => {
                    let value = match init {
                        Some(init) => self.named_value(name.and_then(|name| self.named(name)), init),
                        None => self.literal(Literal::Undefined, span),
                    };
                    let value = self.typed(value, outline.clone().filter(|_| name.is_none()));
                    self.bind(&declared.name, value, Binds::Declaration(variables.kind), span, &mut steps);
                }
            }
            if let Some((outline, var)) = outline.zip(name.and_then(|name| self.bindings.get(&name.to_id()).copied())) {
                self.var_mut(var).outline.get_or_insert(outline);
            }
        }
        out.extend(steps.into_iter().map(Stmt::Expr));
    }
}
