//! A class becomes a constructor function with a prototype object.

use swc_ecma_ast as ast;
use swc_ecma_visit::{Visit, VisitWith};

use super::decorators::{Decoration, Moment};
use super::lower::{Lowering, Receiver, This};
use super::*;
use crate::base::source::{ClassFields, Decorators};

/// A member of a class, with its key if it defines a property.
pub(super) type Member<'c> = (&'c ast::ClassMember, Option<ExprId>);

impl Lowering<'_, '_> {
    /// `binding` is the class's own name, which is set before its static members run.
    pub fn class(&mut self, name: Option<(Atom, Span)>, binding: Option<VarId>, class: &ast::Class) -> ExprId {
        self.extended_class(&name, binding, class).unwrap_or_else(|| self.plain_class(name, binding, class))
    }

    /// It passes over decorators that cannot be spelt out.
    pub fn plain_class(&mut self, name: Option<(Atom, Span)>, binding: Option<VarId>, class: &ast::Class) -> ExprId {
        let span = self.span(class);
        let (outer_mode, outer_names) = (std::mem::replace(&mut self.is_strict, true), self.private_scope.len());
        let (mut steps, mut before) = (Vec::new(), Vec::new());
        let mut decoration = self.begin_decoration(class, &mut before);
        let receiver = class.super_class.as_ref().map(|parent| self.heritage(parent, span, &mut steps));
        let receiver = receiver.unwrap_or_default();
        // The resolver takes the class's own name in its heritage for one from further out.
        let own_name = binding.map(|var| self.linker.program[var].name.clone());
        if let Some(&parent) = steps.first()
            && self.mentions(Node::Expr(parent), |var| Some(&var.name) == own_name.as_ref())
        {
            self.obscure(parent, "a class that is named in its own `extends` clause");
        }
        self.declare_private_names(class);
        let members: Vec<Member> = class.body.iter().map(|it| (it, self.class_key(it, &mut steps))).collect();
        let var = binding.unwrap_or_else(|| self.class_variable(span));
        // Its own keys and heritage run before it is set, and its static members may keep it as `this`.
        let own = self.var_mut(var);
        own.may_be_uninitialised |= own.per_iteration;
        own.captured |= own.per_iteration;
        let itself = self.read(var, span);
        // The constructor uses what standard decorators give.
        let decorated = (!decoration.is_empty()).then(|| self.methods(var, &members, &receiver, &mut decoration, span));
        let constructor = self.constructor(name, class, &members, receiver.clone(), &decoration);
        steps.push(self.initialise(var, constructor, span));
        steps.extend(decorated.unwrap_or_else(|| self.methods(var, &members, &receiver, &mut decoration, span)));

        let inside = Receiver { this: This::Class(var), is_static: true, ..receiver };
        let outside = std::mem::replace(&mut self.receiver, inside);
        steps.extend(self.fields(&members, true, &decoration));
        self.receiver = outside;
        if self.dialect_of(class) == Some(Decorators::Experimental) {
            self.decorate_afterwards(var, class, &members, &mut steps);
        }
        self.is_strict = outer_mode;
        self.private_scope.truncate(outer_names);
        steps.push(itself);
        self.sequence([before, steps].concat(), span)
    }

    /// A temporary that the class's methods may read.
    pub fn class_variable(&mut self, span: Span) -> VarId {
        let (id, in_loop) = (self.temporary(span), self.scope.loop_depth > 0);
        let var = self.var_mut(id);
        (var.per_iteration, var.captured) = (in_loop, in_loop);
        id
    }

    fn heritage(&mut self, parent: &ast::Expr, span: Span, steps: &mut Vec<ExprId>) -> Receiver {
        let (class, prototype) = (self.class_variable(span), self.class_variable(span));
        let parent = self.expression(parent);
        if self.indexed().settings.is_es5 && self.may_be_built_in(parent) {
            self.obscure(parent, "a class that extends a built-in, once compiled to ES5,");
        }
        steps.push(self.initialise(class, parent, span));
        let parent = self.read(class, span);
        // `extends null` has rules of its own.
        let is_null = self.add(Kind::Unary(UnaryOp::IsNullish, parent), span);
        let arms = (self.opaque(NO_PARENT, span), self.field(parent, "prototype", span));
        let inherited = self.add(Kind::Conditional(is_null, arms.0, arms.1), span);
        steps.push(self.initialise(prototype, inherited, span));
        Receiver { parent_class: Some(class), parent_prototype: Some(prototype), ..Receiver::default() }
    }

    /// Whether a parent class may be other than one that the program declares.
    fn may_be_built_in(&self, parent: ExprId) -> bool {
        let program = &self.linker.program;
        !matches!(program[program.defined(parent)].kind, Kind::Function(_))
    }

    /// A computed key is evaluated once, as the class is defined, and not for each instance.
    fn class_key(&mut self, member: &ast::ClassMember, steps: &mut Vec<ExprId>) -> Option<ExprId> {
        let key = match member {
            ast::ClassMember::Method(method) if method.function.body.is_some() => self.property_key(&method.key),
            ast::ClassMember::ClassProp(field) => self.property_key(&field.key),
            ast::ClassMember::PrivateMethod(method) if method.function.body.is_some() => self.private_key(&method.key),
            ast::ClassMember::PrivateProp(field) => self.private_key(&field.key),
            _ => return None,
        };
        let key = self.own_key(key);
        let Expr { kind, span } = &self.linker.program[key];
        if matches!(kind, Kind::Literal(_)) {
            return Some(key);
        }
        let span = *span;
        let var = self.class_variable(span);
        steps.push(self.initialise(var, key, span));
        // An object is converted now too.
        let (key, nothing) = (self.read(var, span), self.add(Kind::Object(Vec::new()), span));
        steps.push(self.add(Kind::Binary(BinaryOp::In, key, nothing), span));
        Some(key)
    }

    fn methods(
        &mut self,
        var: VarId,
        members: &[Member],
        receiver: &Receiver,
        decoration: &mut Decoration,
        span: Span,
    ) -> Vec<ExprId> {
        let (mut methods, mut statics, mut steps, class) = (Vec::new(), Vec::new(), Vec::new(), self.read(var, span));
        if let Some((parent, prototype)) = receiver.parent_class.zip(receiver.parent_prototype) {
            let key = self.string(PROTO, span);
            methods.push(Property::Value(key, self.read(prototype, span)));
            statics.push(Property::Value(key, self.read(parent, span)));
        }
        methods.push(Property::Value(self.string("constructor", span), class));
        for (at, member) in members.iter().enumerate() {
            let (key, function, kind, is_static) = match *member {
                (ast::ClassMember::Method(it), Some(key)) => (key, &it.function, it.kind, it.is_static),
                (ast::ClassMember::PrivateMethod(it), Some(key)) => (key, &it.function, it.kind, it.is_static),
                _ => continue,
            };
            let mut method = self.method(key, function, kind, Receiver { is_static, ..receiver.clone() });
            if let Property::Value(_, value) | Property::Getter(_, value) | Property::Setter(_, value) = &mut method
                && let Kind::Function(id) = self.linker.program[*value].kind
            {
                let lowered = self.function_mut(id);
                lowered.is_restricted = member.0.as_method().is_some_and(|it| is_restricted(it.accessibility));
                lowered.is_method = !is_static;
                *value = self.decorate_member(at, *member, Some(*value), decoration, &mut steps).unwrap_or(*value);
            }
            if is_static { statics.push(method) } else { methods.push(method) }
        }
        statics.push(Property::Value(self.string("prototype", span), self.add(Kind::Object(methods), span)));
        // Only a literal can define an accessor, so the class inherits its own from one.
        let mut accessors: Vec<Property> = statics.extract_if(.., |it| !matches!(it, Property::Value(..))).collect();
        if !accessors.is_empty() {
            let functions = self.add(Kind::Global("Function".into()), span);
            let parent = match receiver.parent_class {
                Some(parent) => self.read(parent, span),
                None => self.field(functions, "prototype", span),
            };
            let key = self.string(PROTO, span);
            accessors.push(Property::Value(key, parent));
            statics.push(Property::Value(key, self.add(Kind::Object(accessors), span)));
        }
        let define = |property| {
            if let Property::Value(key, value) = property {
                Some(self.set_field(class, key, value, span))
            } else {
                None
            }
        };
        steps.extend(statics.into_iter().filter_map(define));
        members
            .iter()
            .enumerate()
            .for_each(|(at, field)| _ = self.decorate_member(at, *field, None, decoration, &mut steps));
        self.decorate_class(var, decoration, &mut steps);
        steps
    }

    pub fn method(
        &mut self,
        key: ExprId,
        function: &ast::Function,
        kind: ast::MethodKind,
        receiver: Receiver,
    ) -> Property {
        let key = self.own_key(key);
        let function = self.function(self.key_as_name(key), function, receiver);
        match kind {
            ast::MethodKind::Method => Property::Value(key, function),
            ast::MethodKind::Getter => Property::Getter(key, function),
            ast::MethodKind::Setter => Property::Setter(key, function),
        }
    }

    fn fields(&mut self, members: &[Member], statics: bool, decoration: &Decoration) -> Vec<ExprId> {
        let mut steps = self.initialisers(decoration, Moment { is_static: statics, is_late: false });
        for (at, &(member, key)) in members.iter().enumerate() {
            let span = self.span(member);
            let (key, value) = match (member, key) {
                (ast::ClassMember::ClassProp(field), Some(key)) if field.is_static == statics => (key, &field.value),
                (ast::ClassMember::PrivateProp(field), Some(key)) if field.is_static == statics => (key, &field.value),
                (ast::ClassMember::StaticBlock(block), _) if statics => {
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
            let value = self.initial_value(at, value, decoration);
            // Where TypeScript assigns a field, an inherited setter gets the value.
            let is_assigned = self.indexed().settings.class_fields == ClassFields::Assigned
                && self.receiver.parent_class.is_some()
                && member.is_class_prop();
            let how = if is_assigned { Assignment::Replaces } else { Assignment::Declares };
            let object = self.this(span);
            steps.push(self.add(Kind::SetMember { object, key, value, how }, span));
        }
        steps.extend(self.initialisers(decoration, Moment { is_static: statics, is_late: true }));
        steps
    }

    fn constructor(
        &mut self,
        name: Option<(Atom, Span)>,
        class: &ast::Class,
        members: &[Member],
        receiver: Receiver,
        decoration: &Decoration,
    ) -> ExprId {
        let span = self.span(class);
        let written = class.body.iter().filter_map(ast::ClassMember::as_constructor).find(|found| found.body.is_some());
        self.function_with(name, span, Some(receiver), |this, id, body| {
            let lowered = this.function_mut(id);
            (lowered.is_class, lowered.is_constructor) = (true, true);
            lowered.is_restricted = written.is_some_and(|it| is_restricted(it.accessibility));
            let mut fields = [this.brands(class), this.fields(members, false, decoration)].concat();
            // In a base class the fields come before the defaults of the parameters.
            if this.receiver.parent_class.is_none() && written.is_some_and(computes_parameters) {
                body.extend(fields.drain(..).map(Stmt::Expr));
            }
            for param in written.iter().flat_map(|constructor| &constructor.params).filter_map(|it| it.as_param()) {
                this.parameter(id, &param.pat, body);
            }
            match (this.receiver.parent_class, written) {
                (Some(_), Some(constructor)) if !calls_super_first(constructor) => {
                    // The fields run at some point that is not known, and what they write is still written.
                    fields.insert(0, this.opaque("a constructor that may not call `super` once and first", span));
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
            this.function_body(statements.map_or(&[], |body| &body.stmts), body);
        })
    }

    /// [`Program::is_super_call`] tells this from a `call` that the user wrote.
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

    pub fn super_method(&mut self, member: &ast::SuperPropExpr) -> ExprId {
        let span = self.span(member);
        let holder = if self.receiver.is_static { self.receiver.parent_class } else { self.receiver.parent_prototype };
        let (Some(holder), ast::SuperProp::Ident(name)) = (holder, &member.prop) else {
            return self.read_super("`super`", member, span);
        };
        let holder = self.read(holder, span);
        self.field(holder, name.sym.clone(), span)
    }
}

/// Whether binding the parameters can run code or throw. Those that are also properties must precede the fields.
fn computes_parameters(constructor: &ast::Constructor) -> bool {
    let patterns: Option<Vec<&ast::Pat>> = constructor.params.iter().map(|it| Some(&it.as_param()?.pat)).collect();
    patterns.is_some_and(|patterns| !patterns.into_iter().all(ast::Pat::is_ident))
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

fn is_restricted(accessibility: Option<ast::Accessibility>) -> bool {
    accessibility.is_some_and(|it| it != ast::Accessibility::Public)
}
