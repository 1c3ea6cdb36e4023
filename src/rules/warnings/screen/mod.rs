//! A quick look at the syntax tree, which cuts out all that has no bearing on a warning.
//!
//! Resolving and reducing a file costs as much as parsing it, and few functions have the shapes that warnings are
//! about. Each test here is a loose form of one rule's, and errs towards keeping.

mod checks;
mod shapes;

use rustc_hash::FxHashSet;
use swc_atoms::Atom;
use swc_ecma_ast::*;
use swc_ecma_visit::{VisitMut, VisitMutWith};

use self::checks::Checks;
use super::{contradictory_status, dead_check};
use crate::base::source::Source;

/// A literal with more items than this is a table of data, of which a few stand for all.
const LONG_LITERAL: usize = 16;
const KEPT_ITEMS: usize = 2;

/// Whether anything is left that may draw a warning.
pub fn prune(source: &Source, program: &mut Program) -> bool {
    let has = |word: &str| memchr::memmem::find(source.text.as_bytes(), word.as_bytes()).is_some();
    let mut screen = Screen {
        checks: Checks(source),
        shared: shapes::shared_names(program),
        has_sort: has("sort") || has("toSorted"),
        has_statuses: contradictory_status::may_report_success(&source.text),
        seen: Seen::default(),
        kept: 0,
        has_suspect: false,
        has_reporter: false,
    };
    match program {
        Program::Script(script) => screen.sift_statements(&mut script.body),
        Program::Module(module) => screen.sift(&mut module.body, |item| match item {
            ModuleItem::Stmt(statement) => statement.as_decl(),
            ModuleItem::ModuleDecl(item) => item.as_export_decl().map(|export| &export.decl),
        }),
    }
    screen.has_suspect || screen.seen.is_suspect()
}

/// What the function at hand holds, without the functions within it.
#[derive(Default)]
struct Seen {
    suspect: bool,
    /// A shared variable is changed, or a success is named. Both bear on the functions around it too.
    shares: bool,
    succeeds: bool,
    /// A loop whose test compares, one whose test compares two variables, and one that may get to a list's length.
    loops: bool,
    narrows: bool,
    overruns: bool,
    halves: bool,
    indexes: bool,
    /// An index beside a counter's own.
    offsets: bool,
    only_prints: bool,
    /// It takes two arguments in a file that sorts, it gives some result, and it gives one that may be negative.
    may_compare: bool,
    returns: bool,
    ranks: bool,
}

impl Seen {
    /// What a single expression can set, and a rule may be about.
    fn marks(&mut self) -> [&mut bool; 4] {
        [&mut self.suspect, &mut self.shares, &mut self.succeeds, &mut self.indexes]
    }

    fn is_suspect(&self) -> bool {
        self.suspect
            || self.shares
            || self.succeeds
            || (self.loops && self.offsets)
            || (self.narrows && self.halves)
            || (self.overruns && self.indexes)
    }

    /// Whether it is suspect, or may be a helper or a comparator that a suspect uses.
    fn is_needed(&self) -> bool {
        self.is_suspect() || self.only_prints || (self.may_compare && self.returns && !self.ranks)
    }
}

struct Screen<'a> {
    checks: Checks<'a>,
    shared: FxHashSet<Atom>,
    has_sort: bool,
    has_statuses: bool,
    seen: Seen,
    /// Counts the functions that are kept whole, so that what holds one is kept too.
    kept: usize,
    has_suspect: bool,
    /// A helper has been passed that prints a success, which any call by name may now be a call of.
    has_reporter: bool,
}

impl Screen<'_> {
    /// Visits the parts of a function.
    fn within(&mut self, params: usize, only_prints: bool, visit: impl FnOnce(&mut Self)) {
        let own = Seen { only_prints, may_compare: params == 2 && self.has_sort, ..Seen::default() };
        let outer = std::mem::replace(&mut self.seen, own);
        visit(self);
        let own = std::mem::replace(&mut self.seen, outer);
        self.seen.shares |= own.shares;
        self.seen.succeeds |= own.succeeds;
        self.has_reporter |= own.succeeds && own.only_prints;
        self.has_suspect |= own.is_suspect();
        self.kept += usize::from(own.is_needed());
    }

    /// Visits the items of a body. Unless that is needed whole, only those stay on which a kept function may depend.
    fn sift<T: VisitMutWith<Self>>(&mut self, items: &mut Vec<T>, declaration: fn(&T) -> Option<&Decl>) {
        let (first, mut holders) = (self.kept, Vec::new());
        for (at, item) in items.iter_mut().enumerate() {
            let before = self.kept;
            item.visit_mut_with(self);
            holders.extend((self.kept > before).then_some(at));
        }
        let (mut positions, is_needed, has_kept) = (0.., self.seen.is_needed(), self.kept > first);
        items.retain(|item| match declaration(item) {
            _ if positions.next().is_some_and(|at| holders.binary_search(&at).is_ok()) => true,
            Some(Decl::Fn(_)) => false,
            declared => is_needed || (has_kept && declared.is_some_and(shapes::may_be_looked_up)),
        });
    }

    fn sift_statements(&mut self, block: &mut Vec<Stmt>) {
        self.note_checks(block);
        self.sift(block, Stmt::as_decl);
    }

    /// Visits the items of a literal, and drops the later ones if the rest cannot matter.
    fn shorten<T: VisitMutWith<Self>>(&mut self, items: &mut Vec<T>) {
        let mut count = 0;
        items.retain_mut(|item| {
            let (kept, earlier) = (self.kept, self.seen.marks().map(std::mem::take));
            item.visit_mut_with(self);
            count += 1;
            let matters = count <= KEPT_ITEMS || self.kept > kept || self.seen.marks().iter().any(|mark| **mark);
            self.seen.marks().into_iter().zip(earlier).for_each(|(mark, earlier)| *mark |= earlier);
            matters
        });
    }

    fn note_checks(&mut self, block: &[Stmt]) {
        self.seen.suspect = self.seen.suspect || self.checks.may_be_dead(block);
    }

    fn note_loop(&mut self, test: Option<&Expr>, start: Option<&Expr>) {
        if let Some(Expr::Bin(test)) = test.map(Expr::unwrap_parens) {
            self.seen.loops = true;
            self.seen.narrows |= test.left.unwrap_parens().is_ident() && test.right.unwrap_parens().is_ident();
            self.seen.overruns |= shapes::may_reach_length(test, start);
        }
    }

    fn note_result(&mut self, result: &Expr) {
        self.seen.returns = true;
        self.seen.ranks = self.seen.ranks || (self.seen.may_compare && shapes::may_be_negative(result));
    }

    fn only_prints(&self, body: &[Stmt]) -> bool {
        match body {
            [Stmt::Expr(ExprStmt { expr, .. }) | Stmt::Return(ReturnStmt { arg: Some(expr), .. })] => {
                self.has_statuses && shapes::may_print(expr)
            }
            _ => false,
        }
    }

    fn is_shared(&self, name: Option<&Ident>) -> bool {
        !self.shared.is_empty() && name.is_some_and(|name| self.shared.contains(&name.sym))
    }
}

impl VisitMut for Screen<'_> {
    fn visit_mut_function(&mut self, function: &mut Function) {
        let only_prints = function.body.as_ref().is_some_and(|body| self.only_prints(&body.stmts));
        self.within(function.params.len(), only_prints, |this| function.visit_mut_children_with(this));
    }

    fn visit_mut_constructor(&mut self, constructor: &mut Constructor) {
        self.within(0, false, |this| constructor.visit_mut_children_with(this));
    }

    fn visit_mut_arrow_expr(&mut self, arrow: &mut ArrowExpr) {
        let only_prints = match &*arrow.body {
            ArrowFunctionBody::FunctionBody(body) => self.only_prints(&body.stmts),
            ArrowFunctionBody::Expr(result) => self.has_statuses && shapes::may_print(result),
        };
        self.within(arrow.params.len(), only_prints, |this| {
            if let ArrowFunctionBody::Expr(result) = &*arrow.body {
                this.note_result(result);
            }
            arrow.visit_mut_children_with(this);
        });
    }

    fn visit_mut_function_body(&mut self, body: &mut FunctionBody) {
        self.sift_statements(&mut body.stmts);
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
        let body = match &*statement {
            Stmt::For(each) => {
                let declared = each.init.as_ref().and_then(VarDeclOrExpr::as_var_decl);
                let start = declared.filter(|it| it.decls.len() == 1).and_then(|it| it.decls[0].init.as_deref());
                self.note_loop(each.test.as_deref(), start);
                Some(&*each.body)
            }
            Stmt::While(each) => (self.note_loop(Some(&each.test), None), Some(&*each.body)).1,
            Stmt::ForOf(ForOfStmt { body, .. }) | Stmt::If(IfStmt { cons: body, .. }) => Some(&**body),
            Stmt::Return(ReturnStmt { arg: Some(result), .. }) => (self.note_result(result), None).1,
            _ => None,
        };
        body.into_iter().filter(|body| body.is_if_stmt()).for_each(|body| self.note_checks(std::slice::from_ref(body)));
        statement.visit_mut_children_with(self);
    }

    fn visit_mut_expr(&mut self, expression: &mut Expr) {
        match &*expression {
            Expr::Bin(both) => {
                self.seen.halves |= matches!(both.op, BinaryOp::Div | BinaryOp::RShift | BinaryOp::ZeroFillRShift);
            }
            Expr::Cond(first) => {
                let later = std::iter::successors(first.alt.unwrap_parens().as_cond(), |link| {
                    link.alt.unwrap_parens().as_cond()
                });
                self.seen.suspect |=
                    later.take(dead_check::REACH).any(|link| self.checks.may_hide(&first.test, &link.test));
            }
            Expr::Member(MemberExpr { prop: MemberProp::Computed(key), .. }) => {
                self.seen.indexes |= !key.expr.is_lit();
                self.seen.offsets |= shapes::is_offset(&key.expr);
            }
            Expr::Member(MemberExpr { prop: MemberProp::Ident(name), .. }) if self.has_statuses => {
                self.seen.succeeds |= contradictory_status::may_report_success(&name.sym);
            }
            Expr::Call(CallExpr { callee: Callee::Expr(callee), args, .. })
                if let Expr::Member(MemberExpr { obj, prop: MemberProp::Ident(name), .. }) = &**callee =>
            {
                self.seen.suspect |= matches!(&*name.sym, "sort" | "toSorted") && args.len() == 1;
                self.seen.shares |= matches!(&*name.sym, "push" | "test") && self.is_shared(obj.as_ident());
            }
            Expr::Call(_) => self.seen.suspect |= self.has_reporter,
            Expr::Assign(assignment) => {
                self.seen.shares |= self.is_shared(assignment.left.as_ident().map(|name| &name.id))
            }
            Expr::Update(update) => self.seen.shares |= self.is_shared(update.arg.as_ident()),
            Expr::Lit(Lit::Str(_)) | Expr::Tpl(_) if self.has_statuses => {
                self.seen.succeeds |= contradictory_status::may_report_success(self.checks.text(expression));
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
