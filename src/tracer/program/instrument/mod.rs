//! Puts probes into a file's text: one at each statement and each branch of an expression.

mod testing;

use rustc_hash::{FxHashMap, FxHashSet};
use swc_common::{Span, Spanned, SyntaxContext};
use swc_ecma_ast::*;
use swc_ecma_visit::{Visit, VisitWith};

pub use self::testing::{ELSEWHERE, Side};
use super::edits::Edits;
use super::{HITS, LINKER, LINKS, METER, ORDER, TESTS, mentions};
use crate::base::source::Range;
use crate::frontend::class_fields;
use crate::frontend::parse::{Parsed, each_binding, module_syntax, range_of};
use crate::tracer::protocol::Build;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum SiteKind {
    Statement,
    /// One arm of `?:`, the right of `&&`, `||` or `??`, or the body of a short arrow.
    Branch,
    /// The start of each turn of a loop.
    Turn,
    /// A call in a test program.
    Call,
}

#[derive(Clone, Debug)]
pub struct Site {
    pub kind: SiteKind,
    pub range: Range,
    /// The part that is its own: an `if` or a loop without its body, or a callee.
    pub head: Range,
    /// Whether it stands in a function and assigns to a top-level variable.
    pub assigns_shared: bool,
}

#[derive(Default)]
pub struct Notes {
    pub sites: Vec<Site>,
    pub patches_realm: bool,
    /// The modules of Node that it asks for by `module.require`.
    pub required: Vec<swc_atoms::Atom>,
    /// Syntax that Node or a compiler has, and the tracer does not.
    pub unsupported: Option<&'static str>,
    /// The names in each call whose result is dropped, if calls are spied on.
    pub ignored: Vec<String>,
    /// Whether it has a top-level `await`.
    pub awaits: bool,
}

#[derive(Clone, Copy, Default)]
pub struct Purpose {
    pub build: Build,
    pub side: Side,
    /// Whether it may have a top-level `await`.
    pub may_await: bool,
    pub is_subject: bool,
    pub spies: bool,
    /// Whether `<` and its like go through `bigints.js`.
    pub orders: bool,
    /// Whether a variable may hold what stands in for a module.
    pub has_stand_ins: bool,
}

pub fn apply(parsed: &Parsed, imports: &FxHashMap<Id, String>, purpose: Purpose, edits: &mut Edits) -> Notes {
    let Purpose { build, is_subject, .. } = purpose;
    let mut top_level = FxHashSet::default();
    for variables in module_syntax::items(&parsed.program).filter_map(|item| item.declaration()?.as_var()) {
        variables.decls.iter().for_each(|it| each_binding(&it.name, &mut |name| top_level.extend([name.to_id()])));
    }
    let has_probes = matches!(build, Build::Metered | Build::Placed) || (build == Build::Covered && is_subject);
    let (build, notes, unresolved) =
        (if has_probes { build } else { Build::Plain }, Notes::default(), parsed.unresolved);
    let mut walk = Walk {
        edits,
        imports,
        top_level,
        unresolved,
        purpose: Purpose { build, ..purpose },
        functions: 0,
        asserts: false,
        notes,
    };
    parsed.program.visit_with(&mut walk);
    walk.notes
}

struct Walk<'a> {
    edits: &'a mut Edits,
    imports: &'a FxHashMap<Id, String>,
    top_level: FxHashSet<Id>,
    unresolved: SyntaxContext,
    purpose: Purpose,
    /// How many functions enclose the place being visited.
    functions: usize,
    /// Whether the innermost of them is a test's, is `async` and makes assertions.
    asserts: bool,
    notes: Notes,
}

impl Walk<'_> {
    /// An expression that records a visit. Code outside any function runs at loading, and is not followed.
    fn probe(&mut self, kind: SiteKind, range: Range, head: Range) -> Option<String> {
        if self.purpose.build == Build::Placed {
            return self.placing_probe(kind, range, head);
        }
        if self.functions == 0 || self.purpose.build == Build::Plain {
            return None;
        }
        let id = if self.purpose.is_subject { self.site(kind, range, head) } else { 0 };
        Some(if self.purpose.build == Build::Metered {
            format!("{METER}.step({id})")
        } else {
            format!("{HITS}[{HITS}[0] = {id}]++")
        })
    }

    /// Adds a site, and gives its probe.
    fn site(&mut self, kind: SiteKind, range: Range, head: Range) -> usize {
        self.notes.sites.push(Site { kind, range, head, assigns_shared: false });
        self.notes.sites.len() + if let Side::Tests(before) = self.purpose.side { before } else { 0 }
    }

    fn within_function(&mut self, asserts: impl FnOnce() -> bool, inner: impl FnOnce(&mut Self)) {
        let own = matches!(self.purpose.side, Side::Tests(_)) && asserts();
        let outer = std::mem::replace(&mut self.asserts, own);
        self.functions += 1;
        inner(self);
        self.functions -= 1;
        self.asserts = outer;
    }

    fn wrap(&mut self, span: Span, open: &str, close: &str, inner: impl FnOnce(&mut Self)) {
        self.edits.insert(range_of(span).start, open);
        inner(self);
        self.edits.insert(range_of(span).end, close);
    }

    fn branch(&mut self, expression: &Expr) {
        let range = range_of(expression.span());
        match self.probe(SiteKind::Branch, range, range) {
            Some(probe) => {
                self.wrap(expression.span(), &format!("({probe}, "), ")", |walk| expression.visit_with(walk))
            }
            None => expression.visit_with(self),
        }
    }

    fn statement(&mut self, statement: &Stmt) {
        let is_inert = match statement {
            Stmt::Expr(directive) => matches!(*directive.expr, Expr::Lit(Lit::Str(_))),
            Stmt::Decl(declaration) => !declaration.is_var(),
            other => other.is_block() || other.is_empty(),
        };
        let range = range_of(statement.span());
        let body = match statement {
            Stmt::If(IfStmt { cons: body, .. })
            | Stmt::While(WhileStmt { body, .. })
            | Stmt::For(ForStmt { body, .. })
            | Stmt::ForIn(ForInStmt { body, .. })
            | Stmt::ForOf(ForOfStmt { body, .. })
            | Stmt::Labeled(LabeledStmt { body, .. }) => Some(body.span()),
            Stmt::Switch(switch) => switch.cases.first().map(|case| case.span),
            Stmt::Try(attempt) => Some(attempt.block.span),
            _ => None,
        };
        let head = match statement {
            Stmt::DoWhile(repeat) => range_of(repeat.test.span()),
            _ => Range { start: range.start, end: body.map_or(range.end, |body| range_of(body).start) },
        };
        if !is_inert && let Some(probe) = self.probe(SiteKind::Statement, range, head) {
            self.edits.insert(range.start, probe + ";");
        }
        statement.visit_with(self);
    }

    /// The body of an `if` or a loop, which needs braces to take a probe.
    fn body(&mut self, body: &Stmt, turn_of: Option<Span>) {
        if self.purpose.build == Build::Plain {
            return self.statement(body);
        }
        let turn = turn_of.map(range_of).and_then(|range| {
            let end = Some(range_of(body.span()).start).filter(|end| *end > range.start + 3).unwrap_or(range.end);
            self.probe(SiteKind::Turn, range, Range { start: range.start, end })
        });
        self.wrap(body.span(), &format!("{{{};", turn.unwrap_or_default()), "}", |walk| walk.statement(body));
    }

    fn function_body(&mut self, body: &FunctionBody, suspends: bool) {
        let range = range_of(body.span);
        let is_directive =
            |statement: &&Stmt| statement.as_expr().is_some_and(|it| matches!(*it.expr, Expr::Lit(Lit::Str(_))));
        let start =
            body.stmts.iter().take_while(is_directive).last().map_or(range.start + 1, |it| range_of(it.span()).end);
        if body.stmts.is_empty()
            && self.purpose.build == Build::Placed
            && let Some(probe) = self.probe(SiteKind::Statement, range, range)
        {
            self.edits.insert(start, probe);
        }
        let counts_depth = self.purpose.build == Build::Metered && !suspends;
        if counts_depth {
            self.edits.insert(start, format!(";{METER}.enter(); try {{"));
        }
        body.visit_with(self);
        if counts_depth {
            self.edits.insert(range.end - 1, format!("}} finally {{ {METER}.leave(); }}"));
        }
    }

    /// Passes a value through a method of the meter.
    fn metered(&mut self, method: &str, value: &Expr) {
        match self.purpose.build {
            Build::Metered => {
                self.wrap(value.span(), &format!(" {METER}.{method}(("), "))", |walk| value.visit_with(walk))
            }
            _ => value.visit_with(self),
        }
    }

    fn is_global(&self, expression: &Expr) -> bool {
        match expression.unwrap_parens() {
            Expr::Member(MemberExpr { obj: inner, .. }) | Expr::TsAs(TsAsExpr { expr: inner, .. }) => {
                self.is_global(inner)
            }
            Expr::Ident(name) => {
                name.ctxt == self.unresolved && name.sym.starts_with(|first: char| first.is_ascii_uppercase())
            }
            _ => false,
        }
    }

    fn note_await(&mut self, awaits: bool) {
        self.notes.awaits |= awaits && self.functions == 0;
        if self.notes.awaits && !self.purpose.may_await {
            self.notes.unsupported = Some("top-level `await`");
        }
    }

    fn note_assignment(&mut self, name: &Ident) {
        if self.functions > 0 && self.top_level.contains(&name.to_id()) {
            let within = self.notes.sites.iter_mut().rfind(|site| site.range.contains(range_of(name.span)));
            within.into_iter().for_each(|site| site.assigns_shared = true);
        }
    }
}

impl Visit for Walk<'_> {
    fn visit_stmts(&mut self, statements: &[Stmt]) {
        statements.iter().for_each(|statement| self.statement(statement));
    }

    fn visit_module_item(&mut self, item: &ModuleItem) {
        match item {
            ModuleItem::Stmt(statement) => self.statement(statement),
            ModuleItem::ModuleDecl(declaration) => declaration.visit_with(self),
        }
    }

    fn visit_ident(&mut self, name: &Ident) {
        if self.purpose.side == Side::Candidate && name.sym.starts_with("$bb$") {
            self.notes.unsupported = Some("a name of the tracer's own");
        }
    }

    fn visit_expr_stmt(&mut self, statement: &ExprStmt) {
        let inner = statement.expr.as_await_expr().map_or(&statement.expr, |awaited| &awaited.arg);
        let callee = inner.as_call().and_then(|call| call.callee.as_expr()).filter(|_| self.purpose.spies);
        let Some(mut callee) = callee else { return statement.visit_children_with(self) };
        while let Expr::Member(member) = &**callee {
            self.notes.ignored.extend(member.prop.as_ident().map(|name| name.sym.to_string()));
            callee = &member.obj;
        }
        self.notes.ignored.extend(callee.as_ident().map(|name| name.sym.to_string()));
        let open = format!(" {LINKER}.sandbox.spy.ignore(");
        self.wrap(inner.span(), &open, ")", |walk| statement.visit_children_with(walk));
    }

    fn visit_if_stmt(&mut self, choice: &IfStmt) {
        choice.test.visit_with(self);
        std::iter::once(&choice.cons).chain(&choice.alt).for_each(|arm| self.body(arm, None));
    }

    fn visit_while_stmt(&mut self, repeat: &WhileStmt) {
        repeat.test.visit_with(self);
        self.body(&repeat.body, Some(repeat.span));
    }

    fn visit_do_while_stmt(&mut self, repeat: &DoWhileStmt) {
        self.body(&repeat.body, Some(repeat.span));
        repeat.test.visit_with(self);
    }

    fn visit_for_stmt(&mut self, repeat: &ForStmt) {
        repeat.init.visit_with(self);
        repeat.test.visit_with(self);
        repeat.update.visit_with(self);
        self.body(&repeat.body, Some(repeat.span));
    }

    fn visit_for_in_stmt(&mut self, repeat: &ForInStmt) {
        repeat.left.visit_with(self);
        self.metered("enumerate", &repeat.right);
        self.body(&repeat.body, Some(repeat.span));
    }

    fn visit_for_of_stmt(&mut self, repeat: &ForOfStmt) {
        self.note_await(repeat.is_await);
        repeat.left.visit_with(self);
        self.metered("iterate", &repeat.right);
        self.body(&repeat.body, Some(repeat.span));
    }

    fn visit_function(&mut self, function: &Function) {
        self.within_function(
            || function.is_async && mentions::asserts(function),
            |walk| {
                function.params.visit_with(walk);
                function
                    .body
                    .iter()
                    .for_each(|body| walk.function_body(body, function.is_async || function.is_generator));
            },
        );
    }

    fn visit_constructor(&mut self, constructor: &Constructor) {
        self.within_function(|| false, |walk| constructor.visit_children_with(walk));
    }

    fn visit_arrow_expr(&mut self, arrow: &ArrowExpr) {
        self.within_function(
            || arrow.is_async && mentions::asserts(arrow),
            |walk| {
                arrow.params.visit_with(walk);
                match &*arrow.body {
                    ArrowFunctionBody::FunctionBody(body) => walk.function_body(body, arrow.is_async),
                    ArrowFunctionBody::Expr(value) if walk.purpose.build == Build::Metered && !arrow.is_async => {
                        walk.wrap(value.span(), &format!("({METER}.enter(), {METER}.leave("), "))", |walk| {
                            walk.branch(value)
                        });
                    }
                    ArrowFunctionBody::Expr(value) => walk.branch(value),
                }
            },
        );
    }

    /// Code can catch a stack overflow that another engine would not have had, so the sandbox sees each error.
    fn visit_catch_clause(&mut self, clause: &CatchClause) {
        let start = range_of(clause.body.span).start;
        let witness = match self.purpose.side {
            Side::Tests(_) => format!("{TESTS}.handled"),
            _ => format!("{LINKER}.caught"),
        };
        match &clause.param {
            Some(Pat::Ident(name)) => self.edits.insert(start + 1, format!("{witness}({});", name.sym)),
            Some(_) => {}
            None => {
                self.edits.insert(start, "($bb$error)");
                self.edits.insert(start + 1, format!("{witness}($bb$error);"));
            }
        }
        clause.visit_children_with(self);
    }

    fn visit_expr(&mut self, expression: &Expr) {
        match expression {
            Expr::Cond(choice) => {
                choice.test.visit_with(self);
                self.branch(&choice.cons);
                self.branch(&choice.alt);
            }
            Expr::Bin(both) if both.op.may_short_circuit() => {
                both.left.visit_with(self);
                self.branch(&both.right);
            }
            Expr::Bin(both) if self.purpose.orders && may_mix_numbers(both) => {
                self.wrap(both.span, &format!(" {ORDER}[\"{}\"]((", both.op), "))", |walk| {
                    both.left.visit_with(walk);
                    walk.edits.part_operands(both);
                    both.right.visit_with(walk);
                })
            }
            Expr::Ident(name) => {
                name.visit_with(self);
                let reaches_realm = matches!(&*name.sym, "globalThis" | "global" | "eval" | "Function");
                self.notes.patches_realm |= reaches_realm && name.ctxt == self.unresolved;
                if let Some(value) = self.imports.get(&name.to_id()) {
                    self.edits.replace(range_of(name.span), value);
                }
            }
            Expr::MetaProp(meta) if meta.kind == MetaPropKind::ImportMeta => {
                self.edits.replace(range_of(meta.span), format!("{LINKS}.meta"))
            }
            Expr::Member(MemberExpr { obj, prop: MemberProp::Computed(key), .. })
                if self.purpose.build == Build::Metered
                    && obj.as_ident().is_some_and(|it| !self.imports.contains_key(&it.to_id())) =>
            {
                let open = format!("{METER}.at({}, (", obj.as_ident().map_or("", |owner| &owner.sym));
                self.wrap(key.expr.span(), &open, "))", |walk| key.expr.visit_with(walk));
            }
            Expr::Unary(UnaryExpr { op: UnaryOp::TypeOf, arg, .. })
                if self.purpose.has_stand_ins && arg.as_ident().is_some_and(|name| name.ctxt != self.unresolved) =>
            {
                self.wrap(arg.span(), &format!(" {LINKS}.known("), ")", |walk| arg.visit_with(walk))
            }
            Expr::Await(awaited) => {
                self.note_await(true);
                match self.purpose.side {
                    Side::Tests(_) => self.returning(awaited.span, awaited.span, |walk, id| {
                        walk.awaited(&awaited.arg, walk.asserts.then_some(id))
                    }),
                    _ => awaited.visit_children_with(self),
                }
            }
            Expr::JSXElement(_) | Expr::JSXFragment(_) => self.notes.unsupported = Some("JSX"),
            Expr::Assign(assign) if self.purpose.build == Build::Metered && is_append(assign) => {
                self.wrap(assign.span, &format!(" {METER}.append("), ")", |walk| assign.visit_children_with(walk))
            }
            Expr::Update(update) => {
                update.arg.as_ident().into_iter().for_each(|name| self.note_assignment(name));
                update.visit_children_with(self);
            }
            _ => expression.visit_children_with(self),
        }
    }

    fn visit_call_expr(&mut self, call: &CallExpr) {
        let method = call.callee.as_expr().and_then(|callee| callee.as_member());
        let named = module_syntax::named_module(&call.args)
            .filter(|_| method.is_some_and(|it| it.prop.is_ident_with("require")));
        self.notes.required.extend(named.filter(|name| nodejs_built_in_modules::is_nodejs_builtin_module(name)));
        let callee = call.callee.as_expr().map(|callee| callee.unwrap_parens());
        match (self.purpose.side, callee.map(|callee| (callee.is_ident_ref_to("eval"), call.args.first()))) {
            (Side::Candidate, Some((true, Some(code)))) => {
                if code.spread.is_some() {
                    self.notes.unsupported = Some("`eval` on a spread");
                }
                self.wrap(code.expr.span(), &format!("{TESTS}.screen("), ")", |walk| call.visit_children_with(walk))
            }
            (Side::Tests(_), Some((false, _))) if let Some(callee) = call.callee.as_expr() => {
                self.call_of_tests(call, callee)
            }
            _ => call.visit_children_with(self),
        }
    }

    /// An imported function is called with no receiver.
    fn visit_callee(&mut self, callee: &Callee) {
        match callee.as_expr().and_then(|it| it.as_ident()).filter(|name| self.imports.contains_key(&name.to_id())) {
            Some(name) => {
                self.edits.replace(range_of(name.span), format!("{LINKS}.detach({})", self.imports[&name.to_id()]))
            }
            None => callee.visit_children_with(self),
        }
    }

    fn visit_pat(&mut self, pattern: &Pat) {
        match pattern {
            // The target of a destructuring assignment is written, not read.
            Pat::Expr(target) => target.as_ref().visit_children_with(self),
            _ => pattern.visit_children_with(self),
        }
    }

    fn visit_prop(&mut self, property: &Prop) {
        if let Prop::Shorthand(name) = property
            && let Some(value) = self.imports.get(&name.to_id())
        {
            self.edits.insert(range_of(name.span).end, format!(": {value}"));
        }
        property.visit_children_with(self);
    }

    fn visit_simple_assign_target(&mut self, target: &SimpleAssignTarget) {
        match target {
            SimpleAssignTarget::Ident(name) => {
                self.note_assignment(name);
                if let Some(shared) = self.imports.get(&name.to_id()).filter(|_| name.ctxt == self.unresolved) {
                    self.edits.replace(range_of(name.span), shared);
                }
                self.notes.patches_realm |= self.is_global(&Expr::Ident(name.id.clone())) && self.functions == 0;
            }
            SimpleAssignTarget::Member(member) => self.notes.patches_realm |= self.is_global(&member.obj),
            _ => {}
        }
        target.visit_children_with(self);
    }

    fn visit_member_prop(&mut self, property: &MemberProp) {
        self.notes.patches_realm |= property.is_ident_with("__proto__") || property.is_ident_with("getPrototypeOf");
        property.visit_children_with(self);
    }

    fn visit_expr_or_spread(&mut self, item: &ExprOrSpread) {
        // As in `Object.assign(Array.prototype, …)`.
        let is_prototype = item.expr.as_member().is_some_and(|member| member.prop.is_ident_with("prototype"));
        self.notes.patches_realm |= is_prototype && self.is_global(&item.expr);
        if item.spread.is_some() { self.metered("spread", &item.expr) } else { item.expr.visit_with(self) }
    }

    fn visit_spread_element(&mut self, spread: &SpreadElement) {
        self.metered("spread", &spread.expr);
    }

    fn visit_class(&mut self, class: &Class) {
        if !class_fields::decorators(class).is_empty() {
            self.notes.unsupported = Some("decorators");
        }
        class.visit_children_with(self);
    }

    fn visit_ts_type(&mut self, _: &TsType) {}
}

/// Whether it may put a negative bigint and a negative double in order. No literal is negative.
fn may_mix_numbers(both: &BinExpr) -> bool {
    matches!(both.op, BinaryOp::Lt | BinaryOp::LtEq | BinaryOp::Gt | BinaryOp::GtEq)
        && !both.left.is_lit()
        && !both.right.is_lit()
}

/// `text += more` or `text = text + more`, unless it plainly adds a number.
fn is_append(assign: &AssignExpr) -> bool {
    let is_number = |added: &Expr| matches!(added, Expr::Lit(Lit::Num(_)));
    match (assign.op, assign.left.as_ident(), assign.right.as_bin()) {
        (AssignOp::AddAssign, ..) => !is_number(&assign.right),
        (AssignOp::Assign, Some(name), Some(sum)) => {
            sum.op == BinaryOp::Add && sum.left.is_ident_ref_to(&*name.sym) && !is_number(&sum.right)
        }
        _ => false,
    }
}
