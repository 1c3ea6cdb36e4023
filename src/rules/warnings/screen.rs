//! A quick look at the syntax tree, which empties every function in which no warning can be.
//!
//! Resolving and reducing a file costs as much as parsing it, and few functions have the shapes that warnings are
//! about. Each test here is a loose form of one rule's, and errs towards keeping.

use rustc_hash::FxHashSet;
use swc_atoms::Atom;
use swc_common::Spanned;
use swc_ecma_ast::*;
use swc_ecma_visit::{VisitMut, VisitMutWith};

use super::{contradictory_status, dead_check};
use crate::source::{Range, Source};
use crate::syntax::range_of;

/// A literal with more items than this is a table of data, of which a few stand for all.
const LONG_LITERAL: usize = 16;
const KEPT_ITEMS: usize = 2;

/// Whether anything is left that may draw a warning.
pub fn prune(source: &Source, program: &mut Program) -> bool {
    let mut screen = Screen {
        source,
        shared: shared_names(program),
        has_sort: memchr::memmem::find(source.text.as_bytes(), b"ort(").is_some()
            || memchr::memmem::find(source.text.as_bytes(), b"toSorted(").is_some(),
        has_statuses: contradictory_status::may_report_success(&source.text),
        seen: Seen::default(),
    };
    program.visit_mut_with(&mut screen);
    screen.seen.is_suspect()
}

/// What the function at hand holds.
#[derive(Default)]
struct Seen {
    suspect: bool,
    has_loop: bool,
    /// A halving, or an index beside the counter's own.
    has_arithmetic: bool,
}

impl Seen {
    fn is_suspect(&self) -> bool {
        self.suspect || (self.has_loop && self.has_arithmetic)
    }
}

struct Screen<'a> {
    source: &'a Source,
    /// Top-level variables that could be accumulators or regexes.
    shared: FxHashSet<Atom>,
    has_sort: bool,
    has_statuses: bool,
    seen: Seen,
}

fn shared_names(program: &Program) -> FxHashSet<Atom> {
    let declarations: Vec<&Decl> = match program {
        Program::Script(script) => script.body.iter().filter_map(Stmt::as_decl).collect(),
        Program::Module(module) => {
            let declared = module.body.iter().filter_map(|item| match item {
                ModuleItem::Stmt(statement) => statement.as_decl(),
                ModuleItem::ModuleDecl(item) => item.as_export_decl().map(|export| &export.decl),
            });
            declared.collect()
        }
    };
    let may_leak = |variable: &&VarDeclarator| match variable.init.as_deref().map(Expr::unwrap_parens) {
        Some(Expr::Lit(Lit::Regex(regex))) => regex.flags.contains('g'),
        Some(Expr::New(new)) => new.callee.is_ident_ref_to("RegExp"),
        Some(Expr::Lit(_) | Expr::Array(_) | Expr::Unary(_) | Expr::Ident(_) | Expr::TsAs(_)) => true,
        _ => false,
    };
    let variables = declarations.into_iter().filter_map(Decl::as_var).flat_map(|variables| &variables.decls);
    variables.filter(may_leak).filter_map(|variable| Some(variable.name.as_ident()?.sym.clone())).collect()
}

/// Calls `visit` on the operands of `&&` and `||`, at any depth.
fn each_condition<'e>(test: &'e Expr, visit: &mut impl FnMut(&'e Expr)) {
    match test.unwrap_parens() {
        Expr::Bin(both) if both.op.may_short_circuit() => {
            [&both.left, &both.right].into_iter().for_each(|side| each_condition(side, visit))
        }
        other => visit(other),
    }
}

/// The variable in `x`, `!x`, `x == null` and the like.
fn tested_name(test: &Expr) -> Option<&Ident> {
    let is_nullish = |side: &Expr| matches!(side, Expr::Lit(Lit::Null(_))) || side.is_ident_ref_to("undefined");
    match test.unwrap_parens() {
        Expr::Unary(UnaryExpr { op: UnaryOp::Bang, arg, .. }) => arg.as_ident(),
        Expr::Bin(both) if is_nullish(&both.right) => both.left.as_ident(),
        Expr::Bin(both) if is_nullish(&both.left) => both.right.as_ident(),
        other => other.as_ident(),
    }
}

impl Screen<'_> {
    fn text(&self, node: &impl Spanned) -> &str {
        self.source.slice(range_of(node.span()))
    }

    /// Visits a function, and tells whether its body is worth keeping.
    fn within(&mut self, is_comparator: bool, visit: impl FnOnce(&mut Self)) -> bool {
        let outer = std::mem::take(&mut self.seen);
        visit(self);
        let is_kept = std::mem::replace(&mut self.seen, outer).is_suspect();
        self.seen.suspect |= is_kept;
        is_kept || (is_comparator && self.has_sort)
    }

    /// Visits the items of a literal, and drops the later ones if the rest cannot matter.
    fn shorten<T: VisitMutWith<Self>>(&mut self, items: &mut Vec<T>) {
        let mut count = 0;
        items.retain_mut(|item| {
            let outer = std::mem::take(&mut self.seen);
            item.visit_mut_with(self);
            let own = std::mem::replace(&mut self.seen, outer);
            self.seen.suspect |= own.suspect;
            self.seen.has_arithmetic |= own.has_arithmetic;
            count += 1;
            count <= KEPT_ITEMS || own.suspect || own.has_arithmetic
        });
    }

    fn note_loop(&mut self, test: Option<&Expr>) {
        if let Some(Expr::Bin(test)) = test.map(Expr::unwrap_parens) {
            self.seen.has_loop = true;
            let is_inclusive = matches!(test.op, BinaryOp::LtEq | BinaryOp::GtEq | BinaryOp::Gt);
            self.seen.suspect |= is_inclusive || test.right.is_bin();
        }
    }

    fn is_shared(&self, name: Option<&Ident>) -> bool {
        !self.shared.is_empty() && name.is_some_and(|name| self.shared.contains(&name.sym))
    }

    /// Whether the text from `start` up to a test of `name` may use it as an object.
    fn is_used_since(&self, start: u32, name: &Ident) -> bool {
        let before = self.source.slice(Range { start, end: range_of(name.span).start });
        memchr::memmem::find_iter(before.as_bytes(), name.sym.as_bytes()).any(|at| {
            let (left, right) =
                (before[..at].trim_end(), before[at + name.sym.len()..].trim_start_matches('!').trim_start());
            let is_whole = !before[..at].ends_with(|previous: char| previous.is_alphanumeric() || previous == '.');
            is_whole
                && (right.starts_with(['.', '['])
                    || left.strip_suffix('=').is_some_and(|left| left.trim_end().ends_with('}')))
        })
    }

    /// Whether `later` repeats a condition of `earlier`, or orders or divides the same thing.
    fn may_hide(&self, earlier: &Expr, later: &Expr) -> bool {
        let numeric_subject = |condition: &Expr| {
            let both = condition.as_bin()?;
            let is_number = |side: &Expr| matches!(side, Expr::Lit(Lit::Num(_)) | Expr::Unary(_));
            let subject = if is_number(&both.right) {
                &both.left
            } else {
                Some(&both.right).filter(|_| is_number(&both.left))?
            };
            let dividend =
                subject.as_bin().filter(|remainder| remainder.op == BinaryOp::Mod).map(|remainder| &remainder.left);
            Some((self.text(dividend.unwrap_or(subject)), dividend.is_some() || both.op != BinaryOp::EqEqEq))
        };
        let mut found = self.text(earlier) == self.text(later);
        each_condition(later, &mut |mine| {
            if let Some((subject, is_ordered)) = numeric_subject(mine) {
                each_condition(earlier, &mut |theirs| {
                    found |= self.text(mine) == self.text(theirs)
                        || numeric_subject(theirs)
                            .is_some_and(|(other, is_too)| other == subject && (is_ordered || is_too));
                });
            }
        });
        found
    }

    fn note_checks(&mut self, block: &[Stmt]) {
        let mut earlier: Vec<&Expr> = Vec::new();
        let block = if self.seen.suspect { &[] } else { block };
        for (at, statement) in block.iter().enumerate() {
            let Stmt::If(first) = statement else {
                earlier.clear();
                continue;
            };
            let start = range_of(block[at.saturating_sub(dead_check::REACH)].span()).start;
            let late = match first.test.unwrap_parens() {
                Expr::Bin(both) if both.op.may_short_circuit() => {
                    tested_name(&both.right).map(|name| (range_of(both.span).start, name))
                }
                Expr::Ident(_) => None,
                other => tested_name(other).map(|name| (start, name)),
            };
            let mut is_suspect = late.is_some_and(|(start, name)| self.is_used_since(start, name));
            for link in std::iter::successors(Some(first), |link| link.alt.as_deref()?.as_if_stmt()) {
                is_suspect |= earlier.iter().rev().take(dead_check::REACH).any(|test| self.may_hide(test, &link.test));
                earlier.push(&link.test);
            }
            self.seen.suspect |= is_suspect;
        }
    }
}

impl VisitMut for Screen<'_> {
    fn visit_mut_function(&mut self, function: &mut Function) {
        if !self.within(function.params.len() == 2, |this| function.visit_mut_children_with(this)) {
            // A helper that only prints is what a status may be reported through.
            function
                .body
                .iter_mut()
                .filter(|body| body.stmts.len() > 1 || !self.has_statuses)
                .for_each(|body| body.stmts.clear());
        }
    }

    fn visit_mut_arrow_expr(&mut self, arrow: &mut ArrowExpr) {
        if !self.within(arrow.params.len() == 2, |this| arrow.visit_mut_children_with(this))
            && let ArrowFunctionBody::FunctionBody(body) = &mut *arrow.body
            && (body.stmts.len() > 1 || !self.has_statuses)
        {
            body.stmts.clear();
        }
    }

    fn visit_mut_stmts(&mut self, block: &mut Vec<Stmt>) {
        self.note_checks(block);
        block.visit_mut_children_with(self);
    }

    fn visit_mut_module_item(&mut self, item: &mut ModuleItem) {
        self.seen.suspect |= matches!(item, ModuleItem::Stmt(Stmt::If(_)));
        item.visit_mut_children_with(self);
    }

    fn visit_mut_stmt(&mut self, statement: &mut Stmt) {
        let body = match statement {
            Stmt::For(each) => (self.note_loop(each.test.as_deref()), Some(&*each.body)).1,
            Stmt::While(each) => (self.note_loop(Some(&each.test)), Some(&*each.body)).1,
            Stmt::ForOf(ForOfStmt { body, .. }) | Stmt::If(IfStmt { cons: body, .. }) => Some(&**body),
            _ => None,
        };
        body.into_iter().filter(|body| body.is_if_stmt()).for_each(|body| self.note_checks(std::slice::from_ref(body)));
        statement.visit_mut_children_with(self);
    }

    fn visit_mut_expr(&mut self, expression: &mut Expr) {
        match &*expression {
            Expr::Bin(both) => {
                self.seen.has_arithmetic |=
                    matches!(both.op, BinaryOp::Div | BinaryOp::RShift | BinaryOp::ZeroFillRShift);
            }
            Expr::Cond(first) => {
                let later = std::iter::successors(first.alt.unwrap_parens().as_cond(), |link| {
                    link.alt.unwrap_parens().as_cond()
                });
                self.seen.suspect |= later.take(dead_check::REACH).any(|link| self.may_hide(&first.test, &link.test));
            }
            Expr::Member(member) => {
                self.seen.suspect |= self.has_statuses
                    && member.prop.is_ident()
                    && contradictory_status::may_report_success(self.text(&member.prop));
                self.seen.has_arithmetic |= member.prop.as_computed().is_some_and(|key| key.expr.is_bin());
            }
            Expr::Call(CallExpr { callee: Callee::Expr(callee), .. })
                if let Expr::Member(MemberExpr { obj, prop: MemberProp::Ident(name), .. }) = &**callee =>
            {
                self.seen.suspect |= matches!(&*name.sym, "sort" | "toSorted")
                    || (matches!(&*name.sym, "push" | "test") && self.is_shared(obj.as_ident()));
            }
            Expr::Assign(assignment) => {
                self.seen.suspect |= self.is_shared(assignment.left.as_ident().map(|name| &name.id))
            }
            Expr::Update(update) => self.seen.suspect |= self.is_shared(update.arg.as_ident()),
            Expr::Lit(Lit::Str(_)) | Expr::Tpl(_) if self.has_statuses => {
                self.seen.suspect |= contradictory_status::may_report_success(self.text(expression));
            }
            _ => {}
        }
        expression.visit_mut_children_with(self);
    }

    fn visit_mut_array_lit(&mut self, array: &mut ArrayLit) {
        if array.elems.len() > LONG_LITERAL {
            self.shorten(&mut array.elems)
        } else {
            array.visit_mut_children_with(self)
        }
    }

    fn visit_mut_object_lit(&mut self, object: &mut ObjectLit) {
        if object.props.len() > LONG_LITERAL {
            self.shorten(&mut object.props)
        } else {
            object.visit_mut_children_with(self)
        }
    }

    fn visit_mut_ts_type(&mut self, _: &mut TsType) {}
}
