//! Code that has no reduction still reads and writes variables, which other functions may share.

use indexmap::IndexMap;
use rustc_hash::{FxHashMap, FxHashSet};
use swc_common::SyntaxContext;
use swc_ecma_ast as ast;
use swc_ecma_visit::{Visit, VisitWith, noop_visit_type};

use super::expressions::bare;
use super::lower::Lowering;
use super::*;

impl Lowering<'_, '_> {
    /// An opaque value in place of `node`. Unknown code gets a function that does the worst with each variable of the
    /// node's surroundings that it mentions, so that may happen at any later time.
    pub fn unreduced(&mut self, what: &str, node: &impl VisitWith<Mentions>, span: Span) -> ExprId {
        let mut mentions = Mentions::default();
        node.visit_with(&mut mentions);
        let Mentions { mut names, declared, has_this, has_super, mut patched, mut reflected, .. } = mentions;
        names.retain(|id, (_, is_assigned)| !declared.contains(id) && (id.1 != self.unresolved || *is_assigned));
        let is_global = |path: &ast::Expr| root_of(path).is_some_and(|root| root.ctxt == self.unresolved);
        // A variable of the surroundings may stand for a built-in.
        let is_outer = |path: &ast::Expr| root_of(path).is_some_and(|root| !declared.contains(&root.to_id()));
        patched.retain(is_outer);
        reflected.retain(|(callee, target)| match target {
            Some(target) if is_global(callee) => is_outer(target),
            Some(target) => is_outer(callee) && is_global(target),
            None => is_global(callee),
        });
        let callee = self.opaque(what, span);
        if names.is_empty() && !has_this && patched.is_empty() && reflected.is_empty() {
            return callee;
        }
        let worst = self.function_with(None, span, None, |this, _, body| {
            for target in &patched {
                let value = this.opaque(what, span);
                body.push(Stmt::Expr(this.assign(target, value, this.span(target))));
            }
            for (callee, target) in &reflected {
                let (callee, mut args) =
                    (this.expression(callee), Vec::from_iter(target.iter().map(|it| this.expression(it).into())));
                args.extend([(); 2].map(|()| Element::from(this.opaque(what, span))));
                body.push(Stmt::Expr(this.add(Kind::Call { callee, args }, span)));
            }
            let read = |(name, _): &(ast::Ident, bool)| this.expression(&name.clone().into()).into();
            let mut args: Vec<Element> = names.values().map(read).collect();
            args.extend(has_this.then(|| Element::from(this.this(span))));
            args.extend(this.receiver.parent_class.filter(|_| has_super).map(|it| Element::from(this.read(it, span))));
            let callee = this.opaque(what, span);
            body.push(Stmt::Expr(this.add(Kind::Call { callee, args }, span)));
            for (name, _) in names.values().filter(|(_, is_assigned)| *is_assigned) {
                let value = this.opaque(what, span);
                body.push(Stmt::Expr(this.assign_name(name, value, Assignment::Replaces, this.span(name))));
            }
        });
        self.add(Kind::Call { callee, args: vec![worst.into()] }, span)
    }

    /// The `value` of an object literal. If a method uses `super`, which is opaque, unknown code has its prototype.
    pub fn home_object(&mut self, literal: &ast::ObjectLit, value: ExprId, span: Span) -> ExprId {
        let (mut mentions, mut steps) = (Mentions::default(), Vec::new());
        let methods = literal.props.iter().filter_map(|it| it.as_prop()).filter(|it| !it.is_key_value());
        methods.for_each(|method| method.visit_with(&mut mentions));
        if !mentions.has_super {
            return value;
        }
        let (value, callee) = (self.reusable(value, &mut steps), self.opaque("`super` in an object", span));
        steps.extend([self.add(Kind::Call { callee, args: vec![value.into()] }, span), value]);
        self.sequence(steps, span)
    }

    /// What becomes of an element is not known, but its components, attributes and children are plain expressions.
    pub fn jsx(&mut self, element: &ast::Expr, span: Span) -> ExprId {
        let (callee, mut parts) = (self.opaque("JSX", span), JsxParts(Vec::new()));
        element.visit_children_with(&mut parts);
        let args = parts.0.iter().map(|part| self.expression(part).into()).collect();
        self.add(Kind::Call { callee, args }, span)
    }
}

struct JsxParts(Vec<ast::Expr>);

impl Visit for JsxParts {
    noop_visit_type!();

    fn visit_expr(&mut self, part: &ast::Expr) {
        self.0.push(part.clone());
    }

    fn visit_ident(&mut self, name: &ast::Ident) {
        // A built-in element has no variable.
        self.0.extend((name.ctxt != SyntaxContext::empty()).then(|| name.clone().into()));
    }

    fn visit_jsx_closing_element(&mut self, _: &ast::JSXClosingElement) {}
}

#[derive(Default)]
pub struct Mentions {
    /// Each variable, and whether it is assigned to.
    names: IndexMap<ast::Id, (ast::Ident, bool)>,
    declared: FxHashSet<ast::Id>,
    has_this: bool,
    has_super: bool,
    /// The members that it assigns to or deletes, which may be those of built-ins.
    patched: Vec<ast::Expr>,
    /// What each of its own variables starts as, where that is a chain of members.
    aliases: FxHashMap<ast::Id, ast::Expr>,
    /// Each call of `eval`, and of what may be a function such as `Object.defineProperty` with the object that it is for.
    reflected: Vec<(ast::Expr, Option<ast::Expr>)>,
    is_in_target: bool,
}

/// The name that a chain of members with fixed keys starts from.
fn root_of(path: &ast::Expr) -> Option<&ast::Ident> {
    match bare(path) {
        ast::Expr::Member(member) if member.prop.as_computed().is_none_or(|key| key.expr.is_lit()) => {
            root_of(&member.obj)
        }
        other => other.as_ident(),
    }
}

impl Mentions {
    fn unaliased(&self, path: &ast::Expr) -> ast::Expr {
        match bare(path) {
            ast::Expr::Member(member) => {
                ast::MemberExpr { obj: self.unaliased(&member.obj).into(), ..member.clone() }.into()
            }
            other => other.as_ident().and_then(|name| self.aliases.get(&name.to_id())).unwrap_or(other).clone(),
        }
    }

    fn within(&mut self, is_target: bool, visit: impl FnOnce(&mut Self)) {
        let outer = std::mem::replace(&mut self.is_in_target, is_target);
        visit(self);
        self.is_in_target = outer;
    }
}

impl Visit for Mentions {
    noop_visit_type!();

    fn visit_ident(&mut self, name: &ast::Ident) {
        // A label, or the name of a built-in element.
        if name.ctxt != SyntaxContext::empty() {
            self.names.entry(name.to_id()).or_insert_with(|| (name.clone(), false)).1 |= self.is_in_target;
        }
    }

    fn visit_binding_ident(&mut self, name: &ast::BindingIdent) {
        self.declared.extend((!self.is_in_target).then(|| name.to_id()));
        self.visit_ident(name);
    }

    fn visit_fn_decl(&mut self, declared: &ast::FnDecl) {
        self.declared.insert(declared.ident.to_id());
        declared.function.visit_with(self);
    }

    fn visit_var_declarator(&mut self, declarator: &ast::VarDeclarator) {
        let path = declarator.init.as_ref().filter(|init| root_of(init).is_some()).map(|init| self.unaliased(init));
        self.aliases.extend(declarator.name.as_ident().map(|name| name.to_id()).zip(path));
        declarator.visit_children_with(self);
    }

    fn visit_assign_target(&mut self, target: &ast::AssignTarget) {
        self.within(true, |this| target.visit_children_with(this));
    }

    fn visit_update_expr(&mut self, update: &ast::UpdateExpr) {
        self.within(true, |this| update.visit_children_with(this));
    }

    fn visit_for_head(&mut self, head: &ast::ForHead) {
        self.within(head.is_pat(), |this| head.visit_children_with(this));
    }

    fn visit_unary_expr(&mut self, unary: &ast::UnaryExpr) {
        self.within(unary.op == ast::UnaryOp::Delete, |this| unary.visit_children_with(this));
    }

    fn visit_this_expr(&mut self, _: &ast::ThisExpr) {
        self.has_this = true;
    }

    fn visit_super(&mut self, _: &ast::Super) {
        (self.has_this, self.has_super) = (true, true);
    }

    fn visit_call_expr(&mut self, call: &ast::CallExpr) {
        let path = |it: &ast::Expr| root_of(it).map(|_| self.unaliased(it));
        let target = call.args.first().and_then(|first| path(&first.expr));
        if let Some(callee) = call.callee.as_expr().and_then(|callee| path(callee)) {
            match root_of(&callee).map(|root| &*root.sym) {
                Some("eval") => self.reflected.push((callee, None)),
                root if target.is_some() && (callee.is_ident() || matches!(root, Some("Object" | "Reflect"))) => {
                    self.reflected.push((callee, target))
                }
                _ => {}
            }
        }
        call.visit_children_with(self);
    }

    fn visit_member_expr(&mut self, member: &ast::MemberExpr) {
        self.patched.extend(self.is_in_target.then(|| self.unaliased(&member.clone().into())));
        self.within(false, |this| member.visit_children_with(this));
    }
}
