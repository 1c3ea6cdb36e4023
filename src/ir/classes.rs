//! A class becomes a constructor function with a prototype object.

use swc_ecma_ast as ast;
use swc_ecma_visit::{Visit, VisitWith};

use super::expressions::private_name;
use super::lower::{Lowering, Receiver, This};
use super::*;

impl Lowering<'_, '_> {
    /// `binding` is the class's own name, which is set before its static members run.
    pub fn class(&mut self, name: Option<(Atom, Span)>, binding: Option<VarId>, class: &ast::Class) -> ExprId {
        let span = self.span(class);
        let mut steps = Vec::new();
        let decorated = |member: &ast::ClassMember| match member {
            ast::ClassMember::Method(method) => !method.function.decorators.is_empty(),
            ast::ClassMember::ClassProp(field) => !field.decorators.is_empty(),
            other => other.is_auto_accessor(),
        };
        if !class.decorators.is_empty() || class.body.iter().any(decorated) {
            let unknown = self.opaque("a decorated class", span);
            return binding.map_or(unknown, |var| self.initialise(var, unknown, span));
        }
        let parent_class = class.super_class.as_ref().map(|parent| {
            let (var, parent) = (self.temporary(span), self.expression(parent));
            steps.push(self.initialise(var, parent, span));
            var
        });
        let receiver = Receiver { parent_class, ..Receiver::default() };
        let var = binding.unwrap_or_else(|| self.temporary(span));
        let constructor = self.constructor(name, class, receiver.clone());
        steps.push(self.initialise(var, constructor, span));
        let itself = self.read(var, span);

        let (mut methods, mut statics) = (Vec::new(), Vec::new());
        if let Some(parent) = parent_class {
            let (key, parent) = (self.string(PROTO, span), self.read(parent, span));
            methods.push(Property::Value(key, self.field(parent, "prototype", span)));
            statics.push(Property::Value(key, parent));
        }
        methods.push(Property::Value(self.string("constructor", span), itself));
        for member in &class.body {
            let (key, function, kind, is_static) = match member {
                ast::ClassMember::Method(method) if method.function.body.is_some() => {
                    (self.property_key(&method.key), &method.function, method.kind, method.is_static)
                }
                ast::ClassMember::PrivateMethod(method) => {
                    let key = self.string(private_name(&method.key), self.span(&method.key));
                    (key, &method.function, method.kind, method.is_static)
                }
                _ => continue,
            };
            let method = self.method(key, function, kind, Receiver { is_static, ..receiver.clone() });
            if is_static { statics.push(method) } else { methods.push(method) }
        }
        statics.push(Property::Value(self.string("prototype", span), self.add(Kind::Object(methods), span)));
        for property in statics {
            steps.push(match property {
                Property::Value(key, value) => self.set_field(itself, key, value, span),
                _ => self.opaque("a static accessor", span),
            });
        }

        let inside = Receiver { this: This::Class(var), is_static: true, ..receiver };
        let outside = std::mem::replace(&mut self.receiver, inside);
        steps.extend(self.fields(class, true));
        self.receiver = outside;
        steps.push(itself);
        self.sequence(steps, span)
    }

    pub fn method(
        &mut self,
        key: ExprId,
        function: &ast::Function,
        kind: ast::MethodKind,
        receiver: Receiver,
    ) -> Property {
        let function = self.function(self.key_as_name(key), function, receiver);
        match kind {
            ast::MethodKind::Method => Property::Value(key, function),
            ast::MethodKind::Getter => Property::Getter(key, function),
            ast::MethodKind::Setter => Property::Setter(key, function),
        }
    }

    fn fields(&mut self, class: &ast::Class, statics: bool) -> Vec<ExprId> {
        let mut steps = Vec::new();
        for member in &class.body {
            let span = self.span(member);
            let (key, value) = match member {
                ast::ClassMember::ClassProp(field) if field.is_static == statics && !field.declare => {
                    (self.property_key(&field.key), &field.value)
                }
                ast::ClassMember::PrivateProp(field) if field.is_static == statics => {
                    (self.string(private_name(&field.key), self.span(&field.key)), &field.value)
                }
                ast::ClassMember::StaticBlock(block) if statics => {
                    let callee = self.function_with(None, span, None, |this, _, body| {
                        this.statements(block.body.stmts.iter(), body);
                    });
                    steps.push(self.add(Kind::Call { callee, args: Vec::new() }, span));
                    continue;
                }
                _ => continue,
            };
            let value = match value {
                Some(value) => self.named_value(self.key_as_name(key), value),
                None => self.literal(Literal::Undefined, span),
            };
            let object = self.this(span);
            steps.push(self.set_field(object, key, value, span));
        }
        steps
    }

    fn constructor(&mut self, name: Option<(Atom, Span)>, class: &ast::Class, receiver: Receiver) -> ExprId {
        let span = self.span(class);
        let written = class.body.iter().filter_map(ast::ClassMember::as_constructor).find(|found| found.body.is_some());
        self.function_with(name, span, Some(receiver), |this, id, body| {
            this.function_mut(id).is_class = true;
            let mut fields = this.fields(class, false);
            for param in written.iter().flat_map(|constructor| &constructor.params) {
                let property = match param {
                    ast::ParamOrTsParamProp::TsParamProp(property) => property,
                    ast::ParamOrTsParamProp::Param(param) => {
                        this.parameter(id, &param.pat, body);
                        continue;
                    }
                };
                let (pattern, name) = match &property.param {
                    ast::TsParamPropParam::Ident(name) => (ast::Pat::Ident(name.clone()), Some(name)),
                    ast::TsParamPropParam::Assign(default) => {
                        (ast::Pat::Assign(default.clone()), default.left.as_ident())
                    }
                };
                this.parameter(id, &pattern, body);
                if let Some(name) = name {
                    let at = this.span(name);
                    let (object, key) = (this.this(at), this.string(name.sym.clone(), at));
                    let value = this.expression(&ast::Expr::Ident(name.id.clone()));
                    fields.insert(0, this.set_field(object, key, value, at));
                }
            }
            match (this.receiver.parent_class, written) {
                (Some(_), Some(constructor)) if !calls_super_first(constructor) => {
                    fields = vec![this.opaque("a constructor that may not call `super` once and first", span)];
                }
                (Some(_), Some(_)) => this.receiver.pending_fields = std::mem::take(&mut fields),
                (Some(parent), None) => {
                    let rest = this.temporary(span);
                    this.function_mut(id).rest = Some(rest);
                    let parent = this.read(parent, span);
                    let callee = this.field(parent, "call", span);
                    let args = vec![this.this(span).into(), Element { value: this.read(rest, span), spread: true }];
                    fields.insert(0, this.add(Kind::Call { callee, args }, span));
                }
                (None, _) => {}
            }
            body.extend(fields.into_iter().map(Stmt::Expr));
            let statements = written.and_then(|constructor| constructor.body.as_ref());
            this.statements(statements.iter().flat_map(|body| &body.stmts), body);
        })
    }

    pub fn call_on_this(&mut self, function: ExprId, args: &[ast::ExprOrSpread], span: Span) -> ExprId {
        let callee = self.field(function, "call", span);
        let args = [self.this(span).into()].into_iter().chain(self.arguments(args)).collect();
        self.add(Kind::Call { callee, args }, span)
    }

    pub fn super_constructor(&mut self, args: &[ast::ExprOrSpread], span: Span) -> ExprId {
        let Some(parent) = self.receiver.parent_class else { return self.opaque("`super`", span) };
        let parent = self.read(parent, span);
        let mut steps = vec![self.call_on_this(parent, args, span)];
        steps.extend(&self.receiver.pending_fields);
        self.sequence(steps, span)
    }

    pub fn super_member(&mut self, member: &ast::SuperPropExpr) -> ExprId {
        let span = self.span(member);
        let (Some(parent), ast::SuperProp::Ident(name)) = (self.receiver.parent_class, &member.prop) else {
            return self.opaque("`super`", span);
        };
        let parent = self.read(parent, span);
        let holder = if self.receiver.is_static { parent } else { self.field(parent, "prototype", span) };
        self.field(holder, name.sym.clone(), span)
    }
}

/// A derived class has no `this` until `super()` has returned, and throws if that is called twice or never.
fn calls_super_first(constructor: &ast::Constructor) -> bool {
    let statements = constructor.body.as_ref().map_or(&[][..], |body| &body.stmts);
    let Some((at, call)) = statements.iter().enumerate().find_map(|(at, statement)| {
        Some((at, statement.as_expr()?.expr.as_call().filter(|call| call.callee.is_super_())?))
    }) else {
        return false;
    };
    let (mut before, mut after) = (InstanceUses::default(), InstanceUses::default());
    constructor.params.visit_with(&mut before);
    statements[..at].visit_with(&mut before);
    call.args.visit_with(&mut before);
    statements[at + 1..].visit_with(&mut after);
    !before.needs_instance && !after.calls_super
}

#[derive(Default)]
struct InstanceUses {
    needs_instance: bool,
    calls_super: bool,
}

impl Visit for InstanceUses {
    fn visit_this_expr(&mut self, _: &ast::ThisExpr) {
        self.needs_instance = true;
    }

    fn visit_super(&mut self, _: &ast::Super) {
        self.needs_instance = true;
    }

    fn visit_return_stmt(&mut self, _: &ast::ReturnStmt) {
        self.needs_instance = true;
    }

    fn visit_callee(&mut self, callee: &ast::Callee) {
        self.calls_super |= callee.is_super_();
        callee.visit_children_with(self);
    }

    fn visit_function(&mut self, _: &ast::Function) {}

    fn visit_constructor(&mut self, _: &ast::Constructor) {}
}
