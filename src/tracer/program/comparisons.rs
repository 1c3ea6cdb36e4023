//! Routes each comparison, condition and loop of a file through `comparisons.js`.

use swc_common::{Span, Spanned};
use swc_ecma_ast::*;
use swc_ecma_visit::{Visit, VisitWith};

use super::METER;
use super::closed_loops::{self, Facts};
use super::edits::Edits;
use crate::base::source::Range;
use crate::frontend::parse::{Parsed, range_of};

/// `sites` gains an entry for each place that is logged: the head of a loop of the subject's, or nothing.
pub fn apply(parsed: &Parsed, is_subject: bool, sites: &mut Vec<Option<Range>>, edits: &mut Edits) {
    let facts = Facts::of(parsed);
    parsed.program.visit_with(&mut Walk { edits, sites, is_subject, facts, is_in_new: false });
}

struct Walk<'a> {
    edits: &'a mut Edits,
    sites: &'a mut Vec<Option<Range>>,
    is_subject: bool,
    facts: Facts,
    /// Whether the place being visited is the callee of a `new`.
    is_in_new: bool,
}

fn is_comparison(op: BinaryOp) -> bool {
    use BinaryOp::*;
    matches!(op, Lt | LtEq | Gt | GtEq | EqEq | NotEq | EqEqEq | NotEqEq)
}

/// Whether different operands can give one result.
fn is_lossy(op: BinaryOp) -> bool {
    use BinaryOp::*;
    matches!(op, Div | Mod | BitAnd | BitOr | BitXor | LShift | RShift | ZeroFillRShift | In)
}

fn is_chain(value: &Expr) -> bool {
    value.as_ts_non_null().map_or(value.is_opt_chain(), |asserted| is_chain(&asserted.expr))
}

impl Walk<'_> {
    fn site(&mut self, head: Option<Range>) -> usize {
        self.sites.push(head.filter(|_| self.is_subject));
        self.sites.len() - 1
    }

    fn wrap(&mut self, span: Span, open: String, close: &str, inner: impl FnOnce(&mut Self)) {
        self.edits.insert(range_of(span).start, open);
        inner(self);
        self.edits.insert(range_of(span).end, close);
    }

    fn through(&mut self, method: &str, value: &Expr) {
        // A parenthesis would end an optional chain.
        if matches!(value, Expr::Lit(_) | Expr::Fn(_) | Expr::Arrow(_) | Expr::PrivateName(_))
            || (method == "owner" && is_chain(value))
        {
            return value.visit_with(self);
        }
        let open = format!(" {METER}.{method}({}, (", self.site(None));
        self.wrap(value.span(), open, "))", |walk| value.visit_with(walk));
    }

    fn arguments(&mut self, args: &[ExprOrSpread]) {
        args.iter().for_each(|argument| self.through("operand", &argument.expr));
    }

    fn condition(&mut self, test: &Expr) {
        match test.unwrap_parens() {
            Expr::Bin(both) if is_comparison(both.op) => test.visit_with(self),
            Expr::Bin(both) if both.op.may_short_circuit() => {
                self.condition(&both.left);
                self.condition(&both.right);
            }
            Expr::Unary(UnaryExpr { op: UnaryOp::Bang, arg, .. }) => self.condition(arg),
            Expr::Lit(_) => {}
            _ => {
                let open = format!(" {METER}.truth({}, (", self.site(None));
                self.wrap(test.span(), open, "))", |walk| test.visit_with(walk));
            }
        }
    }

    /// `whole` is the loop with its labels.
    fn repeat(&mut self, whole: &Stmt, repeat: &Stmt, body: &Stmt) {
        let (range, inner) = (range_of(repeat.span()), range_of(body.span()));
        let site = self.site(Some(if repeat.is_do_while() { range } else { Range { end: inner.start, ..range } }));
        let turn = match repeat {
            Stmt::ForOf(ForOfStmt { right, .. }) if let Some(list) = self.facts.constant(right, range) => {
                format!("{METER}.walk({site}, {list});")
            }
            Stmt::ForOf(_) | Stmt::ForIn(_) => format!("{METER}.walk({site});"),
            // Whatever pulls from a generator decides how long its loop runs.
            _ if closed_loops::yields(body) => String::new(),
            _ => format!("{METER}.turn({site}, {});", self.facts.is_closed(repeat, body)),
        };
        let body = |walk: &mut Self| walk.wrap(body.span(), format!("{{{turn}"), "}", |walk| body.visit_with(walk));
        self.wrap(whole.span(), format!("{{{METER}.enter({site});"), "}", |walk| match repeat {
            Stmt::While(it) => {
                walk.condition(&it.test);
                body(walk);
            }
            Stmt::DoWhile(it) => {
                body(walk);
                walk.condition(&it.test);
            }
            Stmt::For(it) => {
                it.init.visit_with(walk);
                it.test.iter().for_each(|test| walk.condition(test));
                it.update.visit_with(walk);
                body(walk);
            }
            Stmt::ForOf(ForOfStmt { right, .. }) | Stmt::ForIn(ForInStmt { right, .. }) => {
                right.visit_with(walk);
                body(walk);
            }
            _ => {}
        });
    }
}

impl Visit for Walk<'_> {
    fn visit_stmt(&mut self, whole: &Stmt) {
        let mut statement = whole;
        while let Stmt::Labeled(labelled) = statement {
            statement = &labelled.body;
        }
        match statement {
            Stmt::While(WhileStmt { body, .. })
            | Stmt::DoWhile(DoWhileStmt { body, .. })
            | Stmt::For(ForStmt { body, .. })
            | Stmt::ForIn(ForInStmt { body, .. })
            | Stmt::ForOf(ForOfStmt { body, .. }) => self.repeat(whole, statement, body),
            Stmt::If(choice) => {
                self.condition(&choice.test);
                choice.cons.visit_with(self);
                choice.alt.visit_with(self);
            }
            Stmt::Switch(switch) => {
                self.through("operand", &switch.discriminant);
                switch.cases.visit_with(self);
            }
            // What a call changes is seen where it is read.
            Stmt::Expr(ExprStmt { expr, .. }) if expr.is_call() => expr.as_ref().visit_children_with(self),
            _ => statement.visit_children_with(self),
        }
    }

    fn visit_expr(&mut self, expression: &Expr) {
        match expression {
            Expr::Bin(both) if is_comparison(both.op) => {
                let open = format!(" {METER}[\"{}\"]({}, (", both.op, self.site(None));
                self.wrap(both.span, open, "))", |walk| {
                    both.left.visit_with(walk);
                    walk.edits.part_operands(both);
                    both.right.visit_with(walk);
                });
            }
            Expr::Bin(both) if both.op.may_short_circuit() => {
                self.condition(&both.left);
                both.right.visit_with(self);
            }
            Expr::Bin(both) if is_lossy(both.op) => {
                self.through("operand", &both.left);
                self.through("operand", &both.right);
            }
            Expr::Unary(UnaryExpr { op: UnaryOp::Tilde | UnaryOp::Bang, arg, .. }) => self.through("operand", arg),
            Expr::Assign(assign) if assign.op.to_update().is_some_and(is_lossy) => {
                assign.left.visit_with(self);
                // A member cannot be read twice, so it counts as new.
                let target = assign.left.as_ident().map_or("{}", |name| &name.sym);
                let open = format!("({METER}.operand({}, {target}), ", self.site(None));
                self.wrap(assign.right.span(), open, ")", |walk| walk.through("operand", &assign.right));
            }
            Expr::Cond(choice) => {
                self.condition(&choice.test);
                choice.cons.visit_with(self);
                choice.alt.visit_with(self);
            }
            Expr::Call(CallExpr { callee: Callee::Expr(callee), args, .. }) => {
                match &**callee {
                    Expr::Member(method) => {
                        self.through(if is_chain(&method.obj) { "owner" } else { "operand" }, &method.obj);
                        method.prop.visit_with(self);
                    }
                    Expr::Ident(name) if self.facts.is_own_function(name) || name.sym == "require" => {
                        return args.visit_with(self);
                    }
                    other => other.visit_with(self),
                }
                self.arguments(args);
            }
            Expr::New(new) => {
                let was_in_new = std::mem::replace(&mut self.is_in_new, true);
                new.callee.visit_with(self);
                self.is_in_new = was_in_new;
                self.arguments(new.args.as_deref().unwrap_or_default());
            }
            Expr::Tpl(template) => template.exprs.iter().for_each(|part| self.through("operand", part)),
            _ => expression.visit_children_with(self),
        }
    }

    /// A read, a write or a link of an optional chain.
    fn visit_member_expr(&mut self, member: &MemberExpr) {
        // `new a.B()` would construct the wrapper.
        match (&*member.obj, self.is_in_new) {
            (Expr::This(_), _) | (_, true) => member.obj.visit_with(self),
            (owner, false) => self.through("owner", owner),
        }
        let MemberProp::Computed(key) = &member.prop else { return };
        let Some(owner) = self.facts.variable(&member.obj) else { return self.through("operand", &key.expr) };
        let open = format!("{METER}.index({}, {owner}, (", self.site(None));
        self.wrap(key.expr.span(), open, "))", |walk| key.expr.visit_with(walk));
    }

    /// Its receiver cannot be logged without ending the chain.
    fn visit_opt_call(&mut self, call: &OptCall) {
        call.callee.visit_with(self);
        self.arguments(&call.args);
        let comma = if call.args.is_empty() { "" } else { "," };
        let end = call.args.last().map_or(range_of(call.span).end - 1, |last| range_of(last.span()).end);
        let site = self.site(None);
        self.edits.insert(end, format!("{comma}...{METER}.unseen({site}, [])"));
    }

    fn visit_ts_type(&mut self, _: &TsType) {}

    /// TypeScript works out the members as it compiles.
    fn visit_ts_enum_decl(&mut self, _: &TsEnumDecl) {}
}
