//! Code that has no reduction still reads and writes variables, which other functions may share.

use indexmap::IndexMap;
use rustc_hash::FxHashSet;
use swc_common::SyntaxContext;
use swc_ecma_ast as ast;
use swc_ecma_visit::{Visit, VisitWith, noop_visit_type};

use super::lower::Lowering;
use super::patterns::Binds;
use super::*;
use crate::frontend::class_fields;

impl Lowering<'_, '_> {
    pub fn hiding(&mut self, what: &str, span: Span) -> ExprId {
        let id = self.opaque(what, span);
        self.program().hiding.insert(id);
        id
    }

    /// An opaque value in place of a class. Unknown code gets a function that does the worst with each variable of the
    /// class's surroundings that it mentions, and then gives the class as it is written. That may be at any later time.
    pub fn unreduced_class(&mut self, what: &str, class: &ast::Class, span: Span) -> ExprId {
        let mut mentions = Mentions::default();
        class.visit_with(&mut mentions);
        let Mentions { mut names, declared, has_this, has_super, .. } = mentions;
        names.retain(|id, (_, is_assigned)| !declared.contains(id) && (id.1 != self.unresolved || *is_assigned));
        let callee = self.hiding(what, span);
        let worst = self.function_with(None, span, None, |this, _, body| {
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
            let class = this.plain_class(None, None, &class_fields::roughly_plain(class));
            body.push(Stmt::Return(class, span));
        });
        self.add(Kind::Call { callee, args: vec![worst.into()] }, span)
    }

    /// An accessor would run on `this`, which a plain read cannot say.
    pub fn read_super(&mut self, what: &str, member: &ast::SuperPropExpr, span: Span) -> ExprId {
        let key = self.super_key(member);
        let read = self.through_super(what, &[key], span);
        let is_link = self.linker.program.key_name(key).is_some_and(|name| LINKS.contains(&name.as_str()));
        // A link is plain data, and may be a built-in.
        let Some(parent) = self.receiver.parent_class.filter(|_| is_link) else { return read };
        let object = self.read(parent, span);
        let link = self.add(Kind::Member { object, key }, span);
        self.add(Kind::Binary(BinaryOp::LogicalOr, read, link), span)
    }

    /// Unless a setter of the parent's takes the value, it is stored on `this`.
    pub fn write_super(&mut self, member: &ast::SuperPropExpr, value: ExprId, span: Span) -> ExprId {
        let (key, mut steps) = (self.super_key(member), Vec::new());
        let (key, value) = (self.reusable(key, &mut steps), self.reusable(value, &mut steps));
        let (is_plain, object) = (self.through_super("this assignment", &[key, value], span), self.this(span));
        let store = self.set_field(object, key, value, span);
        steps.push(self.add(Kind::Conditional(is_plain, store, value), span));
        self.sequence(steps, span)
    }

    fn super_key(&mut self, member: &ast::SuperPropExpr) -> ExprId {
        match &member.prop {
            ast::SuperProp::Ident(name) => self.string(name.sym.clone(), self.span(name)),
            ast::SuperProp::Computed(key) => self.expression(&key.expr),
        }
    }

    fn through_super(&mut self, what: &str, operands: &[ExprId], span: Span) -> ExprId {
        let (callee, mut args) = (self.hiding(what, span), vec![self.this(span)]);
        args.extend(self.receiver.parent_class.map(|parent| self.read(parent, span)));
        self.add(Kind::Call { callee, args: args.iter().chain(operands).map(|it| Element::from(*it)).collect() }, span)
    }

    /// What `using` declares, which unknown code disposes of.
    pub fn resource(&mut self, pattern: &ast::Pat, value: ExprId, span: Span, steps: &mut Vec<ExprId>) {
        let (value, callee) = (self.reusable(value, steps), self.hiding("`using`", span));
        steps.push(self.add(Kind::Call { callee, args: vec![value.into()] }, span));
        self.bind(pattern, value, Binds::Declaration(ast::VarDeclKind::Const), span, steps);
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

    /// A value of which nothing is known, and which it is no step to get.
    pub fn unknown_value(&mut self, span: Span) -> ExprId {
        let var = self.names.unknown.unwrap_or_else(|| {
            let whole = super::linker::whole(self.unit.into());
            let (var, value) = (
                self.new_var(Atom::default(), VarKind::Const, None, whole),
                self.unseen("the library behind JSX or a decorator", whole),
            );
            let statement = Stmt::Expr(self.initialise(var, value, whole));
            self.linker.file_mut(self.unit.into()).hoisted.push(statement);
            var
        });
        self.names.unknown = Some(var);
        self.read(var, span)
    }
}

#[derive(Default)]
struct Mentions {
    /// Each variable, and whether it is assigned to.
    names: IndexMap<ast::Id, (ast::Ident, bool)>,
    declared: FxHashSet<ast::Id>,
    has_this: bool,
    has_super: bool,
    is_in_target: bool,
}

impl Mentions {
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

    fn visit_assign_target(&mut self, target: &ast::AssignTarget) {
        self.within(true, |this| target.visit_children_with(this));
    }

    fn visit_update_expr(&mut self, update: &ast::UpdateExpr) {
        self.within(true, |this| update.visit_children_with(this));
    }

    fn visit_for_head(&mut self, head: &ast::ForHead) {
        self.within(head.is_pat(), |this| head.visit_children_with(this));
    }

    fn visit_this_expr(&mut self, _: &ast::ThisExpr) {
        self.has_this = true;
    }

    fn visit_super(&mut self, _: &ast::Super) {
        (self.has_this, self.has_super) = (true, true);
    }

    fn visit_member_expr(&mut self, member: &ast::MemberExpr) {
        self.within(false, |this| member.visit_children_with(this));
    }
}
