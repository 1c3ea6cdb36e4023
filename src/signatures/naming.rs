//! The parts of a program that name statuses without reporting one after the other.

use swc_common::{Span, Spanned};
use swc_ecma_ast::*;
use swc_ecma_visit::{Visit, VisitWith};

use super::nest::Nest;
use crate::base::source::Range;
use crate::frontend::parse::range_of;

#[derive(Clone, Copy, PartialEq)]
pub enum Construct {
    UnionType,
    ConstantList,
    Ternary,
    Branches,
}

impl Construct {
    pub const ALL: [(&str, Self); 4] = [
        ("union-type", Self::UnionType),
        ("constant-list", Self::ConstantList),
        ("ternary", Self::Ternary),
        ("branches", Self::Branches),
    ];

    pub fn named(word: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|(name, _)| *name == word).map(|(_, construct)| construct)
    }
}

#[derive(Default)]
pub struct Naming {
    /// Text that reports nothing.
    inert: Nest<Construct>,
    /// Tests, which read a status. A match cannot start in one, though it may end there.
    tests: Nest<Construct>,
    /// Pieces of which only one applies at a time, in order, and where each piece stands among them.
    alternatives: Vec<(Construct, Vec<Range>)>,
    pieces: Nest<(usize, usize)>,
    /// Statements and declarations, and with `false` the blocks, whose comments belong to none.
    statements: Nest<bool>,
}

impl Naming {
    pub fn of(program: &Program) -> Self {
        let mut naming = Self::default();
        program.visit_with(&mut naming);
        naming.inert.arrange();
        naming.tests.arrange();
        naming.pieces.arrange();
        naming.statements.arrange();
        naming
    }

    /// The innermost statement or declaration around a position.
    pub fn statement_at(&self, at: usize) -> Option<Range> {
        self.statements.around(at).next().filter(|(_, is_own)| *is_own).map(|(range, _)| range)
    }

    pub fn reports_nothing_at(&self, construct: Construct, at: usize) -> bool {
        self.inert.around(at).chain(self.tests.around(at)).any(|(_, own)| own == construct)
    }

    /// The text that starts within a match and cannot follow a report at its start, as far as this construct goes.
    pub fn apart_from(&self, construct: Construct, found: std::ops::Range<usize>) -> impl Iterator<Item = Range> {
        let (start, end) = (found.start, found.end);
        let around = self.pieces.around(start).filter(move |(_, (group, _))| self.alternatives[*group].0 == construct);
        let later = around.flat_map(move |(_, (group, piece))| {
            self.alternatives[group].1[piece + 1..].iter().copied().take_while(move |it| (it.start as usize) < end)
        });
        let inert = self.inert.starting_in(start + 1..end).filter(move |(_, own)| *own == construct);
        inert.map(|(range, _)| range).chain(later)
    }

    fn mark(&mut self, construct: Construct, span: Span) {
        self.inert.add(range_of(span), construct);
    }

    fn one_of(&mut self, construct: Construct, pieces: impl IntoIterator<Item = Span>) {
        let mut pieces: Vec<Range> = pieces.into_iter().map(range_of).collect();
        pieces.sort();
        pieces.iter().enumerate().for_each(|(at, piece)| self.pieces.add(*piece, (self.alternatives.len(), at)));
        self.alternatives.push((construct, pieces));
    }
}

fn bare(value: &Expr) -> &Expr {
    match value {
        Expr::Paren(ParenExpr { expr, .. })
        | Expr::TsAs(TsAsExpr { expr, .. })
        | Expr::TsSatisfies(TsSatisfiesExpr { expr, .. })
        | Expr::TsConstAssertion(TsConstAssertion { expr, .. }) => bare(expr),
        other => other,
    }
}

fn is_constant(value: &Expr) -> bool {
    match bare(value) {
        Expr::Lit(_) | Expr::Ident(_) => true,
        Expr::Member(MemberExpr { obj: inner, .. }) | Expr::Unary(UnaryExpr { arg: inner, .. }) => is_constant(inner),
        Expr::Tpl(template) => template.exprs.is_empty(),
        Expr::Array(list) => list.elems.iter().flatten().all(|item| is_constant(&item.expr)),
        Expr::Object(record) => record.props.iter().all(|property| match property {
            PropOrSpread::Prop(property) => {
                property.is_shorthand() || property.as_key_value().is_some_and(|it| is_constant(&it.value))
            }
            PropOrSpread::Spread(spread) => is_constant(&spread.expr),
        }),
        _ => false,
    }
}

/// Whether an arm of a ternary is a status written out, as opposed to something that is done.
fn is_written(value: &Expr) -> bool {
    match bare(value) {
        Expr::Cond(inner) => is_written(&inner.cons) && is_written(&inner.alt),
        Expr::Tpl(_) => true,
        Expr::Bin(sum) => is_written(&sum.left) || is_written(&sum.right),
        other => is_constant(other),
    }
}

fn leaves(statement: &Stmt) -> bool {
    match statement {
        Stmt::Block(block) => block.stmts.last().is_some_and(leaves),
        Stmt::Expr(only) => {
            let callee = only.expr.as_call().and_then(|call| call.callee.as_expr()?.as_member());
            callee.is_some_and(|it| it.obj.is_ident_ref_to("process") && it.prop.is_ident_with("exit"))
        }
        other => matches!(other, Stmt::Return(_) | Stmt::Throw(_) | Stmt::Continue(_)),
    }
}

impl Visit for Naming {
    fn visit_module_decl(&mut self, declaration: &ModuleDecl) {
        self.statements.add(range_of(declaration.span()), true);
        declaration.visit_children_with(self);
    }

    fn visit_stmt(&mut self, statement: &Stmt) {
        self.statements.add(range_of(statement.span()), true);
        statement.visit_children_with(self);
    }

    fn visit_block_stmt(&mut self, block: &BlockStmt) {
        self.statements.add(range_of(block.span), false);
        block.visit_children_with(self);
    }

    fn visit_function_body(&mut self, body: &FunctionBody) {
        self.statements.add(range_of(body.span), false);
        body.visit_children_with(self);
    }

    fn visit_stmts(&mut self, statements: &[Stmt]) {
        // What follows an `if` that leaves is its `else`.
        for (at, statement) in statements.iter().enumerate() {
            if let (Stmt::If(branch), [next, ..], Some(last)) = (statement, &statements[at + 1..], statements.last())
                && leaves(&branch.cons)
            {
                self.one_of(Construct::Branches, [branch.cons.span(), next.span().with_hi(last.span_hi())]);
            }
            statement.visit_with(self);
        }
    }

    fn visit_if_stmt(&mut self, branch: &IfStmt) {
        self.tests.add(range_of(branch.test.span()), Construct::Branches);
        self.one_of(Construct::Branches, branch.alt.iter().flat_map(|alt| [branch.cons.span(), alt.span()]));
        branch.visit_children_with(self);
    }

    fn visit_switch_stmt(&mut self, switch: &SwitchStmt) {
        switch.cases.iter().flat_map(|case| &case.test).for_each(|test| self.mark(Construct::Branches, test.span()));
        self.one_of(Construct::Branches, switch.cases.iter().map(|case| case.span));
        switch.visit_children_with(self);
    }

    fn visit_cond_expr(&mut self, choice: &CondExpr) {
        // A ternary writes the status itself only if each arm has one. Otherwise it chooses between two messages.
        let is_token = |arm: &Expr| {
            bare(arm).as_lit().and_then(Lit::as_str).and_then(|it| it.value.as_str()).is_some_and(|it| {
                !it.is_empty() && it.chars().all(|letter| letter.is_ascii_uppercase() || letter == '_')
            })
        };
        if is_token(&choice.cons) && is_token(&choice.alt) {
            self.mark(Construct::Ternary, choice.span);
        }
        let construct =
            if is_written(&choice.cons) && is_written(&choice.alt) { Construct::Ternary } else { Construct::Branches };
        self.tests.add(range_of(choice.test.span()), construct);
        self.one_of(construct, [choice.cons.span(), choice.alt.span()]);
        choice.visit_children_with(self);
    }

    fn visit_ts_type(&mut self, annotation: &TsType) {
        self.mark(Construct::UnionType, annotation.span());
    }

    fn visit_ts_interface_body(&mut self, body: &TsInterfaceBody) {
        self.mark(Construct::UnionType, body.span);
    }

    fn visit_ts_enum_decl(&mut self, declaration: &TsEnumDecl) {
        self.mark(Construct::ConstantList, declaration.span);
    }

    fn visit_ts_const_assertion(&mut self, assertion: &TsConstAssertion) {
        if is_constant(&assertion.expr) {
            self.mark(Construct::ConstantList, assertion.span);
        }
        assertion.visit_children_with(self);
    }

    fn visit_var_declarator(&mut self, variable: &VarDeclarator) {
        if let Some(list) = variable.init.as_deref().filter(|value| bare(value).is_array() && is_constant(value)) {
            self.mark(Construct::ConstantList, list.span());
        }
        variable.visit_children_with(self);
    }

    fn visit_array_lit(&mut self, list: &ArrayLit) {
        if list.elems.len() > 1 && list.elems.iter().flatten().all(|item| is_constant(&item.expr)) {
            self.mark(Construct::ConstantList, list.span);
        }
        list.visit_children_with(self);
    }

    fn visit_object_lit(&mut self, record: &ObjectLit) {
        // A record may be a report by itself. A table of statuses has them as its keys, or as values under their names.
        let entry = |property: &PropOrSpread| {
            let pair = property.as_prop()?.as_key_value().filter(|pair| is_constant(&pair.value))?;
            let key =
                pair.key.as_ident().map(|name| name.sym.as_str()).or_else(|| pair.key.as_str()?.value.as_str())?;
            let value = pair.value.as_lit().and_then(Lit::as_str).and_then(|it| it.value.as_str());
            Some(!key.contains(char::is_lowercase) || value.is_some_and(|value| value.eq_ignore_ascii_case(key)))
        };
        let entries: Option<Vec<bool>> = record.props.iter().map(entry).collect();
        match entries {
            Some(entries) if entries.len() > 1 && !entries.contains(&false) => {
                self.mark(Construct::ConstantList, record.span)
            }
            Some(_) => self.one_of(Construct::ConstantList, record.props.iter().map(Spanned::span)),
            None => {}
        }
        record.visit_children_with(self);
    }
}
