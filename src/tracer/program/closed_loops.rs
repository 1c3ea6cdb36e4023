//! Finds the loops that nothing can end: there is no jump out, and each write moves the test further from false.

use rustc_hash::{FxHashMap, FxHashSet};
use swc_common::{Spanned, SyntaxContext};
use swc_ecma_ast::*;
use swc_ecma_visit::{Visit, VisitWith};

use crate::base::source::Range;
use crate::frontend::parse::{Parsed, range_of};

#[derive(Clone, Copy, PartialEq)]
enum Change {
    Rises,
    Falls,
    /// `+=` of anything, which never shortens a string.
    Lengthens,
    Other,
}

/// What a whole file says of its loops.
#[derive(Default)]
pub struct Facts {
    unresolved: SyntaxContext,
    imports: FxHashSet<Id>,
    functions: Vec<Range>,
    /// The names that are declared as functions.
    own_functions: FxHashSet<Id>,
    /// The place of each write, apart from a declaration's.
    writes: FxHashMap<Id, Vec<(Range, Change)>>,
    declarations: FxHashMap<Id, Vec<Range>>,
    throws: Vec<Range>,
    /// Whether it catches errors, or has a way to change a value that no write shows.
    is_opaque: bool,
    shortens_lists: bool,
}

impl Facts {
    pub fn of(parsed: &Parsed) -> Self {
        let mut facts = Self { unresolved: parsed.unresolved, ..Self::default() };
        parsed.program.visit_with(&mut facts);
        facts
    }

    /// The name of the variable that an expression is, if it can be read a second time.
    pub fn variable<'e>(&self, expression: &'e Expr) -> Option<&'e str> {
        let name = expression.as_ident()?;
        (name.ctxt != self.unresolved && !self.imports.contains(&name.to_id())).then_some(&name.sym)
    }

    /// The same, if the variable keeps its value and its name throughout a loop.
    pub fn constant<'e>(&self, expression: &'e Expr, repeat: Range) -> Option<&'e str> {
        let name = self.variable(expression)?;
        let is_hidden =
            |(other, places): (&Id, &Vec<Range>)| other.0 == name && places.iter().any(|it| repeat.contains(*it));
        (self.only(expression, None, repeat) && !self.declarations.iter().any(is_hidden)).then_some(name)
    }

    /// Whether a name is sure to be a function of this file, and so is logged itself.
    pub fn is_own_function(&self, name: &Ident) -> bool {
        self.own_functions.contains(&name.to_id()) && !self.writes.contains_key(&name.to_id())
    }

    pub fn is_closed(&self, repeat: &Stmt, body: &Stmt) -> bool {
        let range = range_of(repeat.span());
        let test = match repeat {
            Stmt::While(WhileStmt { test, .. }) | Stmt::DoWhile(DoWhileStmt { test, .. }) => Some(test),
            Stmt::For(counted) => counted.test.as_ref(),
            _ => return false,
        };
        // What comes before the test runs only once.
        let start = repeat.as_for_stmt().and_then(|it| it.init.as_ref()).map(|init| range_of(init.span()).end);
        let turns = Range { start: start.unwrap_or(range.start), ..range };
        !self.is_opaque
            && !Jumps::of(body).leaves
            && self.throws.iter().all(|throw| !self.may_run_during(*throw, turns))
            && test.is_none_or(|test| self.stays_true(test, turns))
    }

    fn function_at(&self, place: Range) -> Option<&Range> {
        self.functions.iter().rfind(|function| function.contains(place))
    }

    fn may_run_during(&self, place: Range, turns: Range) -> bool {
        let function = self.function_at(place);
        turns.contains(place) || (function.is_some() && function != self.function_at(turns))
    }

    fn stays_true(&self, test: &Expr, turns: Range) -> bool {
        let apart = |less: &Expr, greater: &Expr| {
            self.only(less, Some(Change::Falls), turns) && self.only(greater, Some(Change::Rises), turns)
        };
        match test.unwrap_parens() {
            Expr::Bin(both) => match both.op {
                BinaryOp::LogicalAnd | BinaryOp::LogicalOr => {
                    self.stays_true(&both.left, turns) && self.stays_true(&both.right, turns)
                }
                BinaryOp::Lt | BinaryOp::LtEq => apart(&both.left, &both.right),
                BinaryOp::Gt | BinaryOp::GtEq => apart(&both.right, &both.left),
                _ => self.only(test, None, turns),
            },
            Expr::Member(_) => self.only(test, Some(Change::Rises), turns),
            _ => self.only(test, None, turns),
        }
    }

    /// Whether a value changes in no way but the one that is allowed.
    fn only(&self, value: &Expr, allowed: Option<Change>, turns: Range) -> bool {
        match value.unwrap_parens() {
            Expr::Lit(literal) => !literal.is_regex(),
            inner @ Expr::Ident(name) => {
                let mut writes = self.writes.get(&name.to_id()).into_iter().flatten();
                let mut declared = self.declarations.get(&name.to_id()).into_iter().flatten();
                self.variable(inner).is_some()
                    && declared.all(|place| !turns.contains(*place))
                    && writes.all(|(place, change)| {
                        !self.may_run_during(*place, turns) || (turns.contains(*place) && Some(*change) == allowed)
                    })
            }
            Expr::Member(member) if member.prop.is_ident_with("length") => {
                allowed == Some(Change::Rises)
                    && !self.shortens_lists
                    && member.obj.is_ident()
                    && self.only(&member.obj, Some(Change::Lengthens), turns)
            }
            Expr::Unary(unary) => unary.op != UnaryOp::Delete && self.only(&unary.arg, None, turns),
            Expr::Bin(both) if matches!(both.op, BinaryOp::In | BinaryOp::InstanceOf) => false,
            Expr::Bin(both) => {
                let is_offset = matches!(both.op, BinaryOp::Add | BinaryOp::Sub) && positive(&both.right);
                self.only(&both.left, allowed.filter(|_| is_offset), turns) && self.only(&both.right, None, turns)
            }
            _ => false,
        }
    }

    fn write(&mut self, name: &Ident, change: Change) {
        self.writes.entry(name.to_id()).or_default().push((range_of(name.span), change));
    }

    /// Every name in a target counts as written, also one that is only read there.
    fn write_all(&mut self, target: &impl VisitWith<Names>) {
        let mut names = Names(Vec::new());
        target.visit_with(&mut names);
        names.0.iter().for_each(|name| self.write(name, Change::Other));
    }
}

struct Names(Vec<Ident>);

impl Visit for Names {
    fn visit_ident(&mut self, name: &Ident) {
        self.0.push(name.clone());
    }
}

fn positive(step: &Expr) -> bool {
    matches!(step, Expr::Lit(Lit::Num(number)) if number.value > 0.0)
}

impl Visit for Facts {
    fn visit_update_expr(&mut self, update: &UpdateExpr) {
        let change = if update.op == UpdateOp::PlusPlus { Change::Rises } else { Change::Falls };
        match &*update.arg {
            Expr::Ident(name) => self.write(name, change),
            Expr::Member(member) => self.shortens_lists |= member.prop.is_ident_with("length"),
            other => self.write_all(other),
        }
        update.visit_children_with(self);
    }

    fn visit_assign_expr(&mut self, assign: &AssignExpr) {
        match (&assign.left, assign.op) {
            (AssignTarget::Simple(SimpleAssignTarget::Member(member)), _) => {
                self.shortens_lists |= member.prop.is_ident_with("length")
            }
            (target, op @ (AssignOp::AddAssign | AssignOp::SubAssign))
                if let Some(name) = target.as_ident().filter(|_| positive(&assign.right)) =>
            {
                self.write(name, if op == AssignOp::AddAssign { Change::Rises } else { Change::Falls })
            }
            (target, AssignOp::AddAssign) if let Some(name) = target.as_ident() => self.write(name, Change::Lengthens),
            (target, _) => self.write_all(target),
        }
        assign.visit_children_with(self);
    }

    fn visit_for_head(&mut self, head: &ForHead) {
        head.as_pat().into_iter().for_each(|target| self.write_all(target));
        head.visit_children_with(self);
    }

    fn visit_binding_ident(&mut self, name: &BindingIdent) {
        self.declarations.entry(name.to_id()).or_default().push(range_of(name.span));
    }

    /// The target of an assignment declares nothing.
    fn visit_simple_assign_target(&mut self, target: &SimpleAssignTarget) {
        if !target.is_ident() {
            target.visit_children_with(self);
        }
    }

    fn visit_fn_decl(&mut self, declared: &FnDecl) {
        self.own_functions.insert(declared.ident.to_id());
        declared.visit_children_with(self);
    }

    fn visit_var_declarator(&mut self, declared: &VarDeclarator) {
        let is_function = declared.init.as_ref().is_some_and(|value| value.is_arrow() || value.is_fn_expr());
        self.own_functions.extend(declared.name.as_ident().filter(|_| is_function).map(|name| name.to_id()));
        declared.visit_children_with(self);
    }

    fn visit_import_specifier(&mut self, import: &ImportSpecifier) {
        self.imports.insert(import.local().to_id());
    }

    fn visit_ident(&mut self, name: &Ident) {
        self.is_opaque |= name.ctxt == self.unresolved && matches!(&*name.sym, "eval" | "arguments");
    }

    fn visit_ident_name(&mut self, name: &IdentName) {
        self.shortens_lists |= matches!(&*name.sym, "pop" | "shift" | "splice");
        // A date is compared by its time, which its setters change.
        self.is_opaque |=
            matches!(&*name.sym, "valueOf" | "toPrimitive") || (name.sym.starts_with("set") && name.sym != "set");
    }

    fn visit_throw_stmt(&mut self, throw: &ThrowStmt) {
        self.throws.push(range_of(throw.span));
        throw.visit_children_with(self);
    }

    fn visit_catch_clause(&mut self, _: &CatchClause) {
        self.is_opaque = true;
    }

    fn visit_with_stmt(&mut self, _: &WithStmt) {
        self.is_opaque = true;
    }

    fn visit_function_body(&mut self, body: &FunctionBody) {
        self.functions.push(range_of(body.span));
        body.visit_children_with(self);
    }

    fn visit_arrow_expr(&mut self, arrow: &ArrowExpr) {
        self.functions.push(range_of(arrow.span));
        arrow.visit_children_with(self);
    }
}

pub fn yields(body: &Stmt) -> bool {
    Jumps::of(body).yields
}

#[derive(Default)]
struct Jumps {
    /// How many inner statements a plain `break` would leave first.
    depth: usize,
    leaves: bool,
    yields: bool,
}

impl Jumps {
    fn of(body: &Stmt) -> Self {
        let mut jumps = Self::default();
        body.visit_with(&mut jumps);
        jumps
    }
}

impl Visit for Jumps {
    fn visit_stmt(&mut self, statement: &Stmt) {
        use Stmt::*;
        self.leaves |= match statement {
            Break(jump) => jump.label.is_some() || self.depth == 0,
            Continue(jump) => jump.label.is_some(),
            other => other.is_return_stmt(),
        };
        let is_target = matches!(statement, While(_) | DoWhile(_) | For(_) | ForIn(_) | ForOf(_) | Switch(_));
        self.depth += usize::from(is_target);
        statement.visit_children_with(self);
        self.depth -= usize::from(is_target);
    }

    fn visit_yield_expr(&mut self, _: &YieldExpr) {
        self.yields = true;
    }

    fn visit_function_body(&mut self, _: &FunctionBody) {}
}
