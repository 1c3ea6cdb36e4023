//! Expressions.

use swc_ecma_ast as ast;

use super::lower::{Lowering, Receiver};
use super::patterns::Binds;
use super::*;

/// An expression without its parentheses and type assertions.
pub fn bare(expression: &ast::Expr) -> &ast::Expr {
    match expression {
        ast::Expr::Paren(ast::ParenExpr { expr, .. })
        | ast::Expr::TsAs(ast::TsAsExpr { expr, .. })
        | ast::Expr::TsNonNull(ast::TsNonNullExpr { expr, .. })
        | ast::Expr::TsSatisfies(ast::TsSatisfiesExpr { expr, .. })
        | ast::Expr::TsTypeAssertion(ast::TsTypeAssertion { expr, .. })
        | ast::Expr::TsConstAssertion(ast::TsConstAssertion { expr, .. })
        | ast::Expr::TsInstantiation(ast::TsInstantiation { expr, .. }) => bare(expr),
        other => other,
    }
}

/// Something that can be assigned to.
enum Target<'s> {
    Name(&'s ast::Ident),
    Member(&'s ast::MemberExpr),
    Super(&'s ast::SuperPropExpr),
    Other,
}

impl<'s> Target<'s> {
    fn of(expression: &'s ast::Expr) -> Self {
        match bare(expression) {
            ast::Expr::Ident(name) => Self::Name(name),
            ast::Expr::Member(member) => Self::Member(member),
            ast::Expr::SuperProp(member) => Self::Super(member),
            _ => Self::Other,
        }
    }

    fn of_simple(target: &'s ast::SimpleAssignTarget) -> Self {
        use ast::SimpleAssignTarget::*;
        match target {
            Ident(name) => Self::Name(&name.id),
            Member(member) => Self::Member(member),
            SuperProp(member) => Self::Super(member),
            Paren(ast::ParenExpr { expr, .. })
            | TsAs(ast::TsAsExpr { expr, .. })
            | TsNonNull(ast::TsNonNullExpr { expr, .. })
            | TsSatisfies(ast::TsSatisfiesExpr { expr, .. })
            | TsTypeAssertion(ast::TsTypeAssertion { expr, .. }) => Self::of(expr),
            _ => Self::Other,
        }
    }
}

impl Lowering<'_, '_> {
    /// An expression whose value nothing uses.
    pub fn effect(&mut self, expression: &ast::Expr) -> ExprId {
        match bare(expression) {
            ast::Expr::Update(update) => self.update(update, false),
            ast::Expr::Seq(sequence) => {
                let steps = sequence.exprs.iter().map(|step| self.effect(step)).collect();
                self.sequence(steps, self.span(sequence))
            }
            other => self.expression(other),
        }
    }

    /// A value that takes `name` if it is an anonymous function or class.
    pub fn named_value(&mut self, name: Option<(Atom, Span)>, value: &ast::Expr) -> ExprId {
        match bare(value) {
            ast::Expr::Arrow(arrow) => self.arrow(name, arrow),
            ast::Expr::Fn(ast::FnExpr { ident: None, function }) => self.plain_function(name, function),
            ast::Expr::Fn(ast::FnExpr { ident: Some(own), function }) => {
                let var = self.declare_own_name(own, VarKind::Const);
                let function = self.plain_function(name.or(self.named(own)), function);
                self.initialise(var, function, self.span(value))
            }
            ast::Expr::Class(ast::ClassExpr { ident, class }) => {
                let var = ident.as_ref().map(|own| self.declare_own_name(own, VarKind::Const));
                self.class(name.or(ident.as_ref().and_then(|own| self.named(own))), var, class)
            }
            _ => self.expression(value),
        }
    }

    pub fn expression(&mut self, expression: &ast::Expr) -> ExprId {
        let (asserted, expression) = (Outline::of_assertion(expression), bare(expression));
        if asserted.is_some() {
            let value = self.expression(expression);
            return self.typed(value, asserted);
        }
        let span = self.span(expression);
        let kind = match expression {
            ast::Expr::Arrow(_) | ast::Expr::Fn(_) | ast::Expr::Class(_) => return self.named_value(None, expression),
            ast::Expr::This(_) => return self.this(span),
            ast::Expr::Unary(unary) => return self.unary(unary),
            ast::Expr::Update(update) => return self.update(update, !update.prefix),
            ast::Expr::Assign(assignment) => return self.assignment(assignment),
            ast::Expr::Call(call) => return self.call(call),
            ast::Expr::Tpl(template) => return self.template(template),
            ast::Expr::SuperProp(member) => return self.read_super(super::SUPER_READ, member, span),
            ast::Expr::OptChain(_) => return self.optional_chain(expression),
            ast::Expr::Ident(name) => self.name(name),
            ast::Expr::Lit(literal) => constant(literal),
            ast::Expr::Array(array) => {
                let mut element = |element: &Option<ast::ExprOrSpread>| match element {
                    Some(element) => self.element(element),
                    None => self.opaque("a hole in an array", span).into(),
                };
                Kind::Array(array.elems.iter().map(&mut element).collect())
            }
            ast::Expr::Object(object) => {
                let properties = object.props.iter().map(|item| self.property(item)).collect();
                let value = self.add(Kind::Object(properties), span);
                return self.home_object(object, value, span);
            }
            ast::Expr::Bin(binary) => {
                Kind::Binary(binary.op, self.expression(&binary.left), self.expression(&binary.right))
            }
            ast::Expr::Member(member) => {
                Kind::Member { object: self.expression(&member.obj), key: self.member_key(member) }
            }
            ast::Expr::Cond(choice) => Kind::Conditional(
                self.expression(&choice.test),
                self.expression(&choice.cons),
                self.expression(&choice.alt),
            ),
            ast::Expr::New(new) => Kind::New {
                callee: self.expression(&new.callee),
                args: self.arguments(new.args.as_deref().unwrap_or(&[])),
            },
            ast::Expr::Seq(sequence) => {
                Kind::Sequence(sequence.exprs.iter().map(|step| self.expression(step)).collect())
            }
            ast::Expr::Await(promise) => Kind::Await(self.expression(&promise.arg)),
            ast::Expr::Yield(yielded) => {
                let value = match &yielded.arg {
                    Some(value) => self.expression(value),
                    None => self.literal(Literal::Undefined, span),
                };
                Kind::Yield(Element { value, spread: yielded.delegate })
            }
            ast::Expr::TaggedTpl(tagged) => {
                let callee = self.expression(bare(&tagged.tag));
                let parts = tagged.tpl.quasis.iter().map(|part| self.template_part(part).into()).collect();
                let mut args = vec![self.add(Kind::Array(parts), span).into()];
                args.extend(tagged.tpl.exprs.iter().map(|value| Element::from(self.expression(value))));
                Kind::Sequence(vec![
                    self.opaque("a tagged template", span),
                    self.add(Kind::Call { callee, args }, span),
                ])
            }
            ast::Expr::PrivateName(private) => return self.private_key(private),
            ast::Expr::MetaProp(meta) if meta.kind == ast::MetaPropKind::NewTarget => {
                Kind::Opaque(super::NEW_TARGET.into())
            }
            ast::Expr::MetaProp(_) => Kind::Opaque(self.program().quote(span)),
            _ => return self.jsx(expression, span),
        };
        self.add(kind, span)
    }

    fn name(&mut self, name: &ast::Ident) -> Kind {
        if let Some(meaning) = self.aliased(name) {
            return meaning;
        }
        if name.ctxt == self.unresolved {
            match &*name.sym {
                "undefined" => return Kind::Literal(Literal::Undefined),
                "NaN" => return Kind::Literal(Literal::Number(f64::NAN)),
                "Infinity" => return Kind::Literal(Literal::Number(f64::INFINITY)),
                "module" | "exports" if !self.indexed().is_es_module() => _ = self.use_commonjs(),
                _ => {}
            }
        }
        self.resolve(name).map_or_else(|| Kind::Global(name.sym.clone()), Kind::Var)
    }

    fn element(&mut self, element: &ast::ExprOrSpread) -> Element {
        Element { value: self.expression(&element.expr), spread: element.spread.is_some() }
    }

    pub fn arguments(&mut self, args: &[ast::ExprOrSpread]) -> Vec<Element> {
        args.iter().map(|arg| self.element(arg)).collect()
    }

    pub fn member_key(&mut self, member: &ast::MemberExpr) -> ExprId {
        match &member.prop {
            ast::MemberProp::Ident(name) => self.string(name.sym.clone(), self.span(name)),
            ast::MemberProp::PrivateName(private) => self.private_key(private),
            ast::MemberProp::Computed(computed) => self.expression(&computed.expr),
        }
    }

    pub fn property_key(&mut self, key: &ast::PropName) -> ExprId {
        let span = self.span(key);
        match key {
            ast::PropName::Ident(name) => self.string(name.sym.clone(), span),
            ast::PropName::Str(text) => self.add(string(&text.value), span),
            ast::PropName::Num(number) => self.literal(Literal::Number(number.value), span),
            ast::PropName::BigInt(number) => self.string(number.value.to_string(), span),
            ast::PropName::Computed(computed) => self.expression(&computed.expr),
        }
    }

    /// The key of a definition. Only `__proto__: value` sets the prototype, and other spellings make a property.
    pub fn own_key(&mut self, key: ExprId) -> ExprId {
        if self.linker.program.key_name(key).is_some_and(|name| name == PROTO) {
            self.obscure(key, "an own property named `__proto__`");
        }
        key
    }

    pub fn key_as_name(&self, key: ExprId) -> Option<(Atom, Span)> {
        let program = &self.linker.program;
        Some((program.key_name(key)?.clone(), program[key].span))
    }

    fn property(&mut self, property: &ast::PropOrSpread) -> Property {
        let property = match property {
            ast::PropOrSpread::Spread(spread) => return Property::Spread(self.expression(&spread.expr)),
            ast::PropOrSpread::Prop(property) => &**property,
        };
        let mut method = |key, function, kind| {
            let key = self.property_key(key);
            self.method(key, function, kind, Receiver::default())
        };
        match property {
            ast::Prop::Method(ast::MethodProp { key, function }) => method(key, function, ast::MethodKind::Method),
            ast::Prop::Getter(getter) => method(&getter.key, &getter.function, ast::MethodKind::Getter),
            ast::Prop::Setter(setter) => method(&setter.key, &setter.function, ast::MethodKind::Setter),
            ast::Prop::Shorthand(name) | ast::Prop::Assign(ast::AssignProp { key: name, .. }) => {
                let (span, value) = (self.span(name), self.name(name));
                let key = self.string(name.sym.clone(), span);
                Property::Value(self.own_key(key), self.add(value, span))
            }
            ast::Prop::KeyValue(pair) => {
                let key = self.property_key(&pair.key);
                let key = if pair.key.is_computed() { self.own_key(key) } else { key };
                Property::Value(key, self.named_value(self.key_as_name(key), &pair.value))
            }
        }
    }

    fn template_part(&mut self, part: &ast::TplElement) -> ExprId {
        let kind = part.cooked.as_ref().map_or(Kind::Literal(Literal::Undefined), string);
        self.add(kind, self.span(part))
    }

    fn template(&mut self, template: &ast::Tpl) -> ExprId {
        let span = self.span(template);
        let mut text = self.template_part(&template.quasis[0]);
        for (value, part) in template.exprs.iter().zip(&template.quasis[1..]) {
            let value = self.expression(value);
            text = self.add(Kind::Binary(BinaryOp::Add, text, value), span);
            if !part.raw.is_empty() {
                let part = self.template_part(part);
                text = self.add(Kind::Binary(BinaryOp::Add, text, part), span);
            }
        }
        text
    }

    fn unary(&mut self, unary: &ast::UnaryExpr) -> ExprId {
        let span = self.span(unary);
        let takes_reference = matches!(unary.op, ast::UnaryOp::Delete | ast::UnaryOp::TypeOf);
        let operand = self.expression(if takes_reference { bare(&unary.arg) } else { &unary.arg });
        let kind = match (unary.op, &self.linker.program[operand].kind) {
            (ast::UnaryOp::Minus, Kind::Literal(Literal::Number(number))) => Kind::Literal(Literal::Number(-number)),
            (ast::UnaryOp::Minus, _) => Kind::Unary(UnaryOp::Negate, operand),
            (ast::UnaryOp::Plus, _) => Kind::Unary(UnaryOp::Plus, operand),
            (ast::UnaryOp::Bang, _) => Kind::Unary(UnaryOp::Not, operand),
            (ast::UnaryOp::Tilde, _) => Kind::Unary(UnaryOp::BitNot, operand),
            (ast::UnaryOp::TypeOf, _) => Kind::Unary(UnaryOp::TypeOf, operand),
            (ast::UnaryOp::Void, _) => Kind::Sequence(vec![operand, self.literal(Literal::Undefined, span)]),
            (ast::UnaryOp::Delete, &Kind::Member { object, key }) => Kind::Delete { object, key },
            (ast::UnaryOp::Delete, _) => Kind::Sequence(vec![operand, self.opaque("this form of `delete`", span)]),
        };
        self.add(kind, span)
    }

    pub fn assign(&mut self, target: &ast::Expr, value: ExprId, span: Span) -> ExprId {
        self.assign_target(Target::of(target), value, span)
    }

    fn assign_target(&mut self, target: Target, value: ExprId, span: Span) -> ExprId {
        let how = Assignment::Replaces;
        match target {
            Target::Name(name) => {
                self.name(name);
                self.assign_name(name, value, how, span)
            }
            Target::Member(member) => {
                let (object, key) = (self.expression(&member.obj), self.member_key(member));
                self.add(Kind::SetMember { object, key, value, how }, span)
            }
            Target::Super(member) => self.write_super(member, value, span),
            Target::Other => {
                let callee = self.opaque("this assignment", span);
                self.add(Kind::Call { callee, args: vec![value.into()] }, span)
            }
        }
    }

    /// Reads and writes one target, whose parts are evaluated once. `build` gets the old value and a way to write.
    fn modify(
        &mut self,
        target: Target,
        how: Assignment,
        span: Span,
        build: impl FnOnce(&mut Self, ExprId, &dyn Fn(&mut Self, ExprId) -> ExprId) -> ExprId,
    ) -> ExprId {
        match target {
            Target::Name(name) => {
                let old = self.name(name);
                let old = self.add(old, self.span(name));
                build(self, old, &|this, value| this.assign_name(name, value, how, span))
            }
            Target::Member(member) => {
                let mut steps = Vec::new();
                let object = self.expression(&member.obj);
                let object = self.reusable(object, &mut steps);
                let key = self.member_key(member);
                let key = self.reusable(key, &mut steps);
                let old = self.add(Kind::Member { object, key }, self.span(member));
                steps
                    .push(build(self, old, &|this, value| this.add(Kind::SetMember { object, key, value, how }, span)));
                self.sequence(steps, span)
            }
            Target::Super(_) | Target::Other => {
                let old = self.opaque("this assignment", span);
                let value = build(self, old, &|_, value| value);
                self.assign_target(target, value, span)
            }
        }
    }

    fn update(&mut self, update: &ast::UpdateExpr, gives_old: bool) -> ExprId {
        let span = self.span(update);
        let op = if update.op == ast::UpdateOp::PlusPlus { BinaryOp::Add } else { BinaryOp::Sub };
        self.modify(Target::of(&update.arg), Assignment::Updates, span, |this, old, write| {
            let mut steps = Vec::new();
            let mut old = this.add(Kind::Unary(UnaryOp::Numeric, old), span);
            if gives_old {
                old = this.reusable(old, &mut steps);
            }
            let one = this.literal(Literal::Number(1.0), span);
            let new = this.add(Kind::Binary(op, old, one), span);
            steps.push(write(this, new));
            steps.extend(gives_old.then_some(old));
            this.sequence(steps, span)
        })
    }

    fn assignment(&mut self, assignment: &ast::AssignExpr) -> ExprId {
        let span = self.span(assignment);
        let target = match &assignment.left {
            ast::AssignTarget::Simple(target) => Target::of_simple(target),
            ast::AssignTarget::Pat(pattern) => {
                let mut steps = Vec::new();
                let value = self.expression(&assignment.right);
                let value = self.reusable(value, &mut steps);
                match pattern {
                    ast::AssignTargetPat::Array(array) => {
                        self.bind_array(array, value, Binds::Assignment, span, &mut steps)
                    }
                    ast::AssignTargetPat::Object(object) => {
                        self.bind_object(object, value, Binds::Assignment, span, &mut steps)
                    }
                    ast::AssignTargetPat::Invalid(_) => steps.push(self.opaque("this pattern", span)),
                }
                steps.push(value);
                return self.sequence(steps, span);
            }
        };
        let name = match target {
            Target::Name(name) => self.named(name),
            Target::Member(member) => member.prop.as_ident().map(|name| (name.sym.clone(), self.span(name))),
            Target::Super(_) | Target::Other => None,
        };
        let right = self.named_value(name, &assignment.right);
        match assignment.op.to_update() {
            None => self.assign_target(target, right, span),
            Some(op) if op.may_short_circuit() => {
                self.modify(target, Assignment::Replaces, span, |this, old, write| {
                    let written = write(this, right);
                    this.add(Kind::Binary(op, old, written), span)
                })
            }
            Some(op) => self.modify(target, Assignment::Updates, span, |this, old, write| {
                let new = this.add(Kind::Binary(op, old, right), span);
                write(this, new)
            }),
        }
    }

    fn call(&mut self, call: &ast::CallExpr) -> ExprId {
        let span = self.span(call);
        if let Some(module) = self.loaded_module(call) {
            return module;
        }
        let ast::Callee::Expr(callee) = &call.callee else { return self.super_constructor(&call.args, span) };
        let callee = bare(callee);
        if let ast::Expr::SuperProp(member) = callee {
            let method = self.super_method(member);
            return self.call_on_this(method, &call.args, span);
        }
        let lowered = self.callee(callee);
        let args = self.arguments(&call.args);
        self.add(Kind::Call { callee: lowered, args }, span)
    }

    fn callee(&mut self, callee: &ast::Expr) -> ExprId {
        let lowered = self.expression(bare(callee));
        // `(a?.b)()` keeps its receiver, which the reduced chain does not.
        if bare(callee).as_opt_chain().is_some_and(|chain| chain.base.is_member()) {
            self.obscure(lowered, "the call of an optional chain in parentheses");
        }
        lowered
    }

    fn optional_chain(&mut self, chain: &ast::Expr) -> ExprId {
        let (span, mut guards) = (self.span(chain), Vec::new());
        let mut result = self.chain_link(chain, &mut guards);
        for missing in guards.into_iter().rev() {
            let undefined = self.literal(Literal::Undefined, span);
            result = self.add(Kind::Conditional(missing, undefined, result), span);
        }
        result
    }

    /// Adds a test to `guards` for each `?.`, in the order in which they run.
    fn chain_link(&mut self, link: &ast::Expr, guards: &mut Vec<ExprId>) -> ExprId {
        let chain = match link {
            ast::Expr::OptChain(chain) => chain,
            ast::Expr::TsNonNull(asserted) => return self.chain_link(&asserted.expr, guards),
            _ => return self.expression(link),
        };
        let span = self.span(link);
        let mut base = match &*chain.base {
            ast::OptChainBase::Member(member) => self.chain_link(&member.obj, guards),
            ast::OptChainBase::Call(call) => match bare(&call.callee) {
                ast::Expr::SuperProp(member) => {
                    let method = self.super_method(member);
                    guards.push(self.add(Kind::Unary(UnaryOp::IsNullish, method), span));
                    return self.call_on_this(method, &call.args, span);
                }
                _ if call.callee.is_paren() || Outline::of_assertion(&call.callee).is_some() => {
                    self.callee(&call.callee)
                }
                _ => self.chain_link(&call.callee, guards),
            },
        };
        if chain.optional {
            let mut steps = Vec::new();
            base = match self.linker.program[base].kind {
                // A method keeps its receiver.
                Kind::Member { object, key } if chain.base.is_call() => {
                    let (object, key) = (self.reusable(object, &mut steps), self.reusable(key, &mut steps));
                    self.add(Kind::Member { object, key }, span)
                }
                Kind::Var(_) if chain.base.is_member() => base,
                _ => self.reusable(base, &mut steps),
            };
            steps.push(self.add(Kind::Unary(UnaryOp::IsNullish, base), span));
            guards.push(self.sequence(steps, span));
        }
        let kind = match &*chain.base {
            ast::OptChainBase::Member(member) => Kind::Member { object: base, key: self.member_key(member) },
            ast::OptChainBase::Call(call) => Kind::Call { callee: base, args: self.arguments(&call.args) },
        };
        self.add(kind, span)
    }
}

fn string(text: &swc_atoms::Wtf8Atom) -> Kind {
    match text.as_atom() {
        Some(text) => Kind::Literal(Literal::String(text.clone())),
        None => Kind::Opaque("a string with a lone surrogate".into()),
    }
}

fn constant(literal: &ast::Lit) -> Kind {
    Kind::Literal(match literal {
        ast::Lit::Str(text) => return string(&text.value),
        ast::Lit::Regex(regex) => return Kind::Regex { pattern: regex.exp.clone(), flags: regex.flags.clone() },
        ast::Lit::JSXText(_) => return Kind::Opaque("JSX".into()),
        ast::Lit::Bool(flag) => Literal::Bool(flag.value),
        ast::Lit::Null(_) => Literal::Null,
        ast::Lit::Num(number) => Literal::Number(number.value),
        ast::Lit::BigInt(number) => Literal::BigInt(number.value.to_string().parse().unwrap_or(f64::INFINITY)),
    })
}
