//! The one walk of a syntax tree, which notes each mention of a name and shows constructs to the rules.

use swc_common::{Span, Spanned};
use swc_ecma_ast::*;
use swc_ecma_visit::{Visit, VisitWith};

use super::mentions::{Mention, Name, Path, Role};
use super::survey::{Scope, Survey};
use super::{Rule, Rules};
use crate::base::source::{Range, Source};
use crate::builtins::{self, Calls, Member, Writes};
pub use crate::frontend::ir::bare;
use crate::frontend::parse::range_of;

pub struct Method<'a> {
    pub member: Member,
    pub receiver: &'a Expr,
    pub args: &'a [ExprOrSpread],
    /// What is done with the result.
    pub role: Role,
    pub end: u32,
}

/// The head of a loop, or a call of a built-in that is one.
#[derive(Default)]
pub struct Header<'a> {
    pub init: Option<&'a VarDeclOrExpr>,
    pub test: Option<&'a Expr>,
    pub update: Option<&'a Expr>,
    pub source: Option<&'a Expr>,
    /// The name that is given the position of each element.
    pub position: Option<&'a Pat>,
    pub end: u32,
}

/// `everywhere` are the rules that examine all the code, whether they ask to or not.
pub(super) fn survey<'s>(source: &'s Source, tree: &Program, everywhere: u16) -> (Rules, Survey<'s>) {
    let rules = Rules::default();
    let mut walk =
        Walk { rules, survey: Survey::new(source), name: None, binding: Role::Declared, block_end: u32::MAX };
    tree.visit_with(&mut walk);
    walk.survey.scopes[0].mentions.end = walk.survey.mentions.len();
    walk.show(|rule, survey| rule.on_end(survey));
    if everywhere != 0 {
        walk.survey.rule = everywhere;
        (0..walk.survey.scopes.len()).for_each(|scope| walk.survey.examine_scope(scope));
    }
    walk.survey.close();
    (walk.rules, walk.survey)
}

struct Walk<'s> {
    rules: Rules,
    survey: Survey<'s>,
    /// What the function that comes next is known by.
    name: Option<Name>,
    /// What a pattern does to its names.
    binding: Role,
    block_end: u32,
}

impl Walk<'_> {
    #[inline(always)]
    fn show(&mut self, to: impl Fn(&mut dyn Rule, &mut Survey)) {
        let survey = &mut self.survey;
        self.rules.each(
            #[inline(always)]
            |rule, bit| {
                survey.rule = bit;
                to(rule, survey);
            },
        );
    }

    fn mention(&mut self, path: Path, role: Role, span: Span) {
        let writes = match role {
            Role::Called(member) => member.is_some_and(|it| {
                it == Member::Assign || builtins::usual_row(it).is_some_and(|row| row.writes != Writes::Nothing)
            }),
            _ => role == Role::Assigned && path.tail() > 0,
        };
        self.survey.scopes[self.survey.scope].writes |= writes;
        let is_in_loop = self.survey.loop_depth > 0;
        self.survey.mentions.push(Mention {
            path,
            role,
            is_argument: false,
            is_in_loop,
            at: span.lo.0.saturating_sub(1),
            scope: self.survey.scope as u32,
        });
    }

    fn identifier(&mut self, name: &Ident, role: Role) {
        self.mention(Path::of_name(&name.sym), role, name.span);
    }

    fn scope(&mut self, span: Span, is_class: bool, visit: impl FnOnce(&mut Self)) {
        let (survey, name) = (&mut self.survey, self.name.take());
        let (id, parent, first) = (survey.scopes.len(), survey.scope, survey.mentions.len());
        let mut scope = Scope::default();
        (scope.range, scope.parent, scope.name, scope.is_class, scope.mentions) =
            (range_of(span), parent, name, is_class, first..first);
        survey.scopes.push(scope);
        survey.scope = id;
        let outer = (std::mem::take(&mut survey.loop_depth), std::mem::replace(&mut self.binding, Role::Declared));
        visit(self);
        self.survey.scopes[id].mentions.end = self.survey.mentions.len();
        (self.survey.scope, (self.survey.loop_depth, self.binding)) = (parent, outer);
    }

    fn repeat(&mut self, header: Header, visit: impl FnOnce(&mut Self)) {
        header.init.into_iter().for_each(|init| init.visit_with(self));
        self.show(|rule, survey| rule.on_loop(&header, survey));
        self.survey.loop_depth += 1;
        header.test.into_iter().for_each(|test| self.condition(test, Range::default()));
        visit(self);
        header.update.into_iter().for_each(|update| self.value(update, Role::Read));
        self.survey.loop_depth -= 1;
    }

    fn named(&mut self, name: Option<Name>, value: &Expr) {
        self.name = name.filter(|_| matches!(bare(value), Expr::Fn(_) | Expr::Arrow(_)));
        self.value(value, Role::Handed);
    }

    fn value(&mut self, expression: &Expr, role: Role) {
        self.part(expression, Path::default(), role);
    }

    /// `path` has the properties that are read from the expression.
    fn part(&mut self, expression: &Expr, path: Path, role: Role) {
        match bare(expression) {
            Expr::Ident(name) => self.mention(path.from(Name::of(&name.sym)), role, name.span),
            Expr::This(this) => self.mention(path.from(Name::THIS), role, this.span),
            Expr::Member(member) => self.member(member, path, role),
            Expr::Call(CallExpr { callee: Callee::Expr(callee), args, span, .. }) => {
                self.call(callee, args, *span, role)
            }
            Expr::OptChain(chain) => match &*chain.base {
                OptChainBase::Member(member) if chain.optional => self.member_of(member, Path::default(), Role::Tested),
                OptChainBase::Member(member) => self.member(member, path, role),
                OptChainBase::Call(call) => self.call(&call.callee, &call.args, call.span, role),
            },
            Expr::Bin(both) => self.binary(both, role),
            Expr::Unary(unary) => self.value(
                &unary.arg,
                match unary.op {
                    UnaryOp::Bang | UnaryOp::TypeOf => Role::Tested,
                    UnaryOp::Tilde => Role::Compared,
                    _ => Role::Read,
                },
            ),
            Expr::Update(update) => self.value(&update.arg, Role::Assigned),
            Expr::Assign(assignment) => self.assignment(assignment),
            Expr::Cond(choice) => {
                // This is how compilers write `?.`.
                match choice.cons.as_unary().filter(|it| it.op == UnaryOp::Void) {
                    Some(_) => self.value(&choice.test, Role::Tested),
                    None => self.condition(&choice.test, range_of(choice.alt.span())),
                }
                [&choice.cons, &choice.alt].into_iter().for_each(|arm| self.value(arm, Role::Handed));
            }
            text @ (Expr::Lit(Lit::Str(_)) | Expr::Tpl(_)) => {
                let written = self.survey.text(text);
                self.show(|rule, survey| rule.on_text(written, survey));
                text.as_tpl().into_iter().for_each(|template| template.exprs.visit_with(self));
            }
            Expr::Lit(_) => {}
            other => {
                let scope = &mut self.survey.scopes[self.survey.scope];
                scope.waits |= other.is_await_expr();
                scope.has_jsx |= matches!(other, Expr::JSXElement(_) | Expr::JSXFragment(_));
                other.visit_children_with(self);
            }
        }
    }

    fn member(&mut self, member: &MemberExpr, path: Path, role: Role) {
        self.member_of(member, path.under(&member.prop), role);
    }

    fn member_of(&mut self, member: &MemberExpr, path: Path, role: Role) {
        self.part(&member.obj, path, role);
        if let Some(name) =
            member.prop.as_ident().filter(|it| it.sym.starts_with(|first: char| first.is_ascii_uppercase()))
        {
            self.show(|rule, survey| rule.on_text(&name.sym, survey));
        } else if let MemberProp::Computed(key) = &member.prop {
            self.survey.is_assigning = role == Role::Assigned;
            self.show(|rule, survey| rule.on_index(&member.obj, &key.expr, survey));
            self.value(&key.expr, Role::Read);
        }
    }

    fn binary(&mut self, both: &BinExpr, role: Role) {
        use BinaryOp::*;
        let is_nullish = |side: &Expr| matches!(side, Expr::Lit(Lit::Null(_))) || side.is_ident_ref_to("undefined");
        let roles = match both.op {
            LogicalAnd | LogicalOr | NullishCoalescing => {
                [Role::Tested, if role == Role::Tested { role } else { Role::Handed }]
            }
            EqEq | EqEqEq | NotEq | NotEqEq if is_nullish(&both.right) || is_nullish(&both.left) => [Role::Tested; 2],
            EqEq | EqEqEq | NotEq | NotEqEq | Lt | LtEq | Gt | GtEq => [Role::Compared; 2],
            Add | ZeroFillRShift if both.left.is_call() => [Role::Compared, Role::Read],
            _ => [Role::Read; 2],
        };
        self.value(&both.left, roles[0]);
        self.value(&both.right, roles[1]);
    }

    fn assignment(&mut self, assignment: &AssignExpr) {
        let target = match &assignment.left {
            AssignTarget::Simple(SimpleAssignTarget::Ident(name)) => Some(Path::of_name(&name.sym)),
            AssignTarget::Simple(SimpleAssignTarget::Member(member)) => Path::of_member(member),
            _ => None,
        };
        if let Some(target) = target.filter(|_| assignment.op == AssignOp::Assign) {
            self.show(|rule, survey| rule.on_value(target, &assignment.right, false, survey));
        }
        self.value(&assignment.right, Role::Handed);
        if let AssignTarget::Simple(SimpleAssignTarget::Member(member)) = &assignment.left {
            return self.member(member, Path::default(), Role::Assigned);
        }
        let outer = std::mem::replace(&mut self.binding, Role::Assigned);
        assignment.left.visit_with(self);
        self.binding = outer;
    }

    fn call(&mut self, callee: &Expr, args: &[ExprOrSpread], span: Span, role: Role) {
        let read = match bare(callee) {
            Expr::OptChain(chain) => chain.base.as_member(),
            other => other.as_member(),
        };
        let named = read.and_then(|read| Some((&*read.obj, &read.prop.as_ident()?.sym)));
        let method = named.and_then(|(receiver, name)| {
            Some(Method { member: name.parse().ok()?, receiver, args, role, end: range_of(span).end })
        });
        let member = method.as_ref().map(|it| it.member);
        if let Some(method) = &method {
            self.show(|rule, survey| rule.on_method(method, survey));
        } else if let Some(owner) = callee.as_ident().and_then(|name| name.sym.parse().ok()) {
            self.show(|rule, survey| rule.on_global(owner, args, survey));
        }
        self.value(callee, Role::Called(member));
        let role = match member {
            Some(Member::IsArray) => Role::Tested,
            Some(Member::Assign | Member::Sort | Member::ToSorted) => Role::Handed,
            None if read.is_none_or(|it| it.obj.is_this()) => Role::Handed,
            _ => Role::Read,
        };
        for arg in args {
            let calls =
                || named.filter(|_| member.is_some()).map_or(Calls::Never, |(_, name)| builtins::calls_back(name));
            let header = |position| Header {
                source: named.map(|it| it.0),
                position,
                end: range_of(span).end,
                ..Header::default()
            };
            let position = || 1 + usize::from(calls() == Calls::Reduce);
            match bare(&arg.expr) {
                Expr::Arrow(arrow) if calls() != Calls::Never => {
                    self.repeat(header(arrow.params.get(position())), |this| this.arrow(arrow));
                }
                Expr::Fn(FnExpr { function, .. }) if calls() != Calls::Never => {
                    let position = function.params.get(position()).map(|it| &it.pat);
                    self.repeat(header(position), |this| function.visit_children_with(this));
                }
                other => {
                    let is_later = member == Some(Member::Then) || callee.is_ident_ref_to("setTimeout");
                    self.survey.scopes[self.survey.scope].waits |= is_later;
                    self.value(other, if other.is_ident() && calls() != Calls::Never { Role::Handed } else { role });
                    self.survey
                        .mentions
                        .last_mut()
                        .into_iter()
                        .for_each(|it| it.is_argument |= callee.is_ident() && it.role == Role::Handed);
                }
            }
        }
    }

    fn arrow(&mut self, arrow: &ArrowExpr) {
        arrow.params.visit_with(self);
        match &*arrow.body {
            ArrowFunctionBody::Expr(result) => self.result(result),
            ArrowFunctionBody::FunctionBody(body) => body.visit_with(self),
        }
    }

    fn result(&mut self, result: &Expr) {
        self.show(|rule, survey| rule.on_return(result, survey));
        self.value(result, Role::Handed);
    }

    fn condition(&mut self, test: &Expr, otherwise: Range) {
        self.show(|rule, survey| rule.on_condition(test, otherwise, survey));
        self.value(test, Role::Tested);
    }

    fn field(&mut self, name: Option<&swc_atoms::Atom>, value: Option<&Expr>) {
        let Some(value) = value else { return };
        let target = Path::default().under_name(name).from(Name::THIS);
        self.show(|rule, survey| rule.on_value(target, value, true, survey));
        self.mention(target, Role::Declared, value.span());
        self.named(name.map(Name::of_member), value);
    }
}

fn leaves(statement: &Stmt) -> bool {
    match statement {
        Stmt::Block(block) => block.stmts.last().is_some_and(leaves),
        other => matches!(other, Stmt::Return(_) | Stmt::Throw(_) | Stmt::Break(_) | Stmt::Continue(_)),
    }
}

impl Visit for Walk<'_> {
    fn visit_expr(&mut self, expression: &Expr) {
        self.value(expression, Role::Read);
    }

    fn visit_ident(&mut self, name: &Ident) {
        self.identifier(name, Role::Read);
    }

    fn visit_binding_ident(&mut self, name: &BindingIdent) {
        self.identifier(name, self.binding);
    }

    fn visit_assign_pat(&mut self, pattern: &AssignPat) {
        self.value(&pattern.right, Role::Handed);
        pattern.left.visit_with(self);
    }

    fn visit_assign_pat_prop(&mut self, property: &AssignPatProp) {
        property.value.iter().for_each(|default| self.value(default, Role::Handed));
        property.key.visit_with(self);
    }

    fn visit_spread_element(&mut self, spread: &SpreadElement) {
        self.value(&spread.expr, Role::Handed);
    }

    fn visit_expr_or_spread(&mut self, element: &ExprOrSpread) {
        self.value(&element.expr, if element.spread.is_some() { Role::Handed } else { Role::Read });
    }

    fn visit_var_declarator(&mut self, variable: &VarDeclarator) {
        let name = variable.name.as_ident().map(|name| Name::of(&name.sym));
        if let Some(value) = &variable.init {
            name.into_iter().for_each(|name| {
                self.show(|rule, survey| rule.on_value(Path::default().from(name), value, true, survey))
            });
            // A pattern reads from its value.
            match variable.name.is_object() {
                true => self.part(value, Path::default().under_name(Some(&Default::default())), Role::Handed),
                false => self.named(name, value),
            }
        }
        variable.name.visit_with(self);
    }

    fn visit_export_decl(&mut self, export: &ExportDecl) {
        let item = crate::frontend::parse::module_syntax::names_in(&export.decl);
        item.into_iter().for_each(|name| self.identifier(name, Role::Read));
        export.decl.visit_with(self);
    }

    fn visit_fn_decl(&mut self, declared: &FnDecl) {
        self.name = Some(Name::of(&declared.ident.sym));
        declared.function.visit_with(self);
    }

    fn visit_class_method(&mut self, method: &ClassMethod) {
        self.name = method.key.as_ident().map(|name| Name::of_member(&name.sym));
        method.function.visit_with(self);
    }

    fn visit_private_method(&mut self, method: &PrivateMethod) {
        self.name = Some(Name::of_member(&method.key.name));
        method.function.visit_with(self);
    }

    fn visit_method_prop(&mut self, method: &MethodProp) {
        self.name = method.key.as_ident().map(|name| Name::of_member(&name.sym));
        method.function.visit_with(self);
    }

    fn visit_class_prop(&mut self, field: &ClassProp) {
        self.field(field.key.as_ident().map(|name| &name.sym), field.value.as_deref());
    }

    fn visit_private_prop(&mut self, field: &PrivateProp) {
        self.field(Some(&field.key.name), field.value.as_deref());
    }

    fn visit_function(&mut self, function: &Function) {
        self.scope(function.span, false, |this| function.visit_children_with(this));
    }

    fn visit_arrow_expr(&mut self, arrow: &ArrowExpr) {
        self.scope(arrow.span, false, |this| this.arrow(arrow));
    }

    fn visit_class(&mut self, class: &Class) {
        self.scope(class.span, true, |this| {
            this.show(|rule, survey| rule.on_class(class, survey));
            class.visit_children_with(this);
        });
    }

    fn visit_stmts(&mut self, block: &[Stmt]) {
        let outer = std::mem::replace(&mut self.block_end, block.last().map_or(0, |last| range_of(last.span()).end));
        block.iter().for_each(|statement| self.visit_stmt(statement));
        self.block_end = outer;
    }

    fn visit_stmt(&mut self, statement: &Stmt) {
        let header = || Header { end: range_of(statement.span()).end, ..Header::default() };
        match statement {
            Stmt::If(branch) => {
                let start = range_of(branch.cons.span()).end;
                self.condition(
                    &branch.test,
                    Range {
                        start,
                        end: if leaves(&branch.cons) {
                            self.block_end.max(start + 1)
                        } else {
                            range_of(branch.span).end
                        },
                    },
                );
                [&branch.cons].into_iter().chain(&branch.alt).for_each(|arm| self.visit_stmt(arm));
            }
            Stmt::For(ForStmt { init, test, update, body, .. }) => {
                let header =
                    Header { init: init.as_ref(), test: test.as_deref(), update: update.as_deref(), ..header() };
                self.repeat(header, |this| this.visit_stmt(body));
            }
            Stmt::While(WhileStmt { test, body, .. }) | Stmt::DoWhile(DoWhileStmt { test, body, .. }) => {
                self.repeat(Header { test: Some(test), ..header() }, |this| this.visit_stmt(body));
            }
            Stmt::ForOf(ForOfStmt { left, right, body, .. }) | Stmt::ForIn(ForInStmt { left, right, body, .. }) => {
                self.value(right, Role::Read);
                let pattern = left.as_var_decl().and_then(|it| it.decls.first()?.name.as_array());
                let header = Header {
                    source: Some(right),
                    position: pattern.and_then(|it| it.elems.first()?.as_ref()),
                    ..header()
                };
                self.repeat(header, |this| {
                    left.visit_with(this);
                    this.visit_stmt(body);
                });
            }
            Stmt::Switch(switch) if switch.discriminant.is_lit() => {
                for case in &switch.cases {
                    case.test.iter().for_each(|test| {
                        self.condition(test, Range { start: range_of(case.span).end, end: header().end })
                    });
                    case.cons.visit_with(self);
                }
            }
            Stmt::Switch(switch) => {
                self.value(&switch.discriminant, Role::Compared);
                switch.cases.visit_with(self);
            }
            Stmt::Return(ReturnStmt { arg: Some(result), .. }) => self.result(result),
            Stmt::Expr(ExprStmt { expr, .. }) => self.value(expr, Role::Discarded),
            other => other.visit_children_with(self),
        }
    }

    fn visit_import_decl(&mut self, _: &ImportDecl) {}

    fn visit_ts_type(&mut self, _: &TsType) {}

    fn visit_ts_interface_decl(&mut self, _: &TsInterfaceDecl) {}
}
