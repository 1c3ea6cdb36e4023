//! Patterns and parameters become plain assignments.

use swc_ecma_ast as ast;

use super::expressions::bare;
use super::lower::Lowering;
use super::*;

/// What a pattern does with the names in it.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Binds {
    Declaration(ast::VarDeclKind),
    Assignment,
}

pub(super) const LET: Binds = Binds::Declaration(ast::VarDeclKind::Let);

impl Lowering<'_, '_> {
    pub fn parameter(&mut self, function: FnId, pattern: &ast::Pat, body: &mut Block) {
        let program = &self.linker.program;
        let default = pattern
            .as_assign()
            .map(|it| &*it.right)
            .filter(|it| it.is_lit() || it.is_array() || it.is_object() || it.is_unary());
        let own = Outline::of_pattern(pattern).or(default.map(|_| Outline::Plain));
        let overloads = program.declared.types.overloaded(&program[function].name, program[function].params.len());
        let outline = own.into_iter().chain(overloads).reduce(|all, next| Outline::any([all, next]));
        let (pattern, is_rest) = match pattern {
            ast::Pat::Rest(rest) => (&*rest.arg, true),
            other => (other, false),
        };
        let span = self.span(pattern);
        let var = match pattern {
            ast::Pat::Ident(name) => self.declare(&name.id, VarKind::Mutable, false),
            _ => {
                let name = match pattern {
                    ast::Pat::Assign(default) => default.left.as_ident().map(|name| name.sym.clone()),
                    _ => None,
                };
                let is_default = name.is_some();
                let var = self.new_var(name.unwrap_or_default(), VarKind::Temporary, Some(function), span);
                let (value, mut steps) = (self.read(var, span), Vec::new());
                self.bind(pattern, value, LET, span, &mut steps);
                if is_default && self.function_mut(function).prologue == body.len() {
                    self.function_mut(function).prologue += steps.len();
                }
                body.extend(steps.into_iter().map(Stmt::Expr));
                var
            }
        };
        self.var_mut(var).outline = outline;
        let function = self.function_mut(function);
        if is_rest { function.rest = Some(var) } else { function.params.push(var) }
    }

    /// A value passes through a variable of this type, if the type allows it code of its own.
    pub fn typed(&mut self, value: ExprId, outline: Option<Outline>) -> ExprId {
        if !outline.as_ref().is_some_and(|it| self.linker.program.declared.types.holds_code(it)) {
            return value;
        }
        let span = self.linker.program[value].span;
        let var = self.temporary(span);
        self.var_mut(var).outline = outline;
        self.initialise(var, value, span)
    }

    pub fn bind(&mut self, pattern: &ast::Pat, value: ExprId, binds: Binds, span: Span, steps: &mut Vec<ExprId>) {
        match pattern {
            ast::Pat::Ident(name) => steps.push(self.bind_name(&name.id, value, binds, span)),
            ast::Pat::Array(array) => self.bind_array(array, value, binds, span, steps),
            ast::Pat::Object(object) => self.bind_object(object, value, binds, span, steps),
            ast::Pat::Assign(default) => {
                // A member that is assigned to is evaluated before its value is read.
                let mut later = Vec::new();
                let value = self.or_default(value, &default.right, if is_member(pattern) { &mut later } else { steps });
                let value = self.sequence([later, vec![value]].concat(), self.span(default));
                self.bind(&default.left, value, binds, span, steps);
            }
            ast::Pat::Expr(target) => steps.push(self.assign(target, value, span)),
            ast::Pat::Rest(_) | ast::Pat::Invalid(_) => steps.push(self.opaque("this pattern", span)),
        }
    }

    pub fn bind_name(&mut self, name: &ast::Ident, value: ExprId, binds: Binds, span: Span) -> ExprId {
        let in_loop = self.scope.loop_depth > 0;
        let var = match binds {
            Binds::Assignment => return self.assign_name(name, value, Assignment::Replaces, span),
            Binds::Declaration(ast::VarDeclKind::Const) => self.declare(name, VarKind::Const, in_loop),
            Binds::Declaration(ast::VarDeclKind::Let) => self.declare(name, VarKind::Mutable, in_loop),
            Binds::Declaration(ast::VarDeclKind::Var) => self.declare_hoisted(name),
        };
        self.initialise(var, value, span)
    }

    pub fn declare_hoisted(&mut self, name: &ast::Ident) -> VarId {
        let found = self.resolve(name);
        let is_new = found.is_some_and(|var| self.linker.program[var].kind == VarKind::Undeclared);
        found.and_then(|var| self.early_uses.remove(&var));
        let var = self.declare(name, VarKind::Mutable, false);
        if is_new {
            self.scope.hoisted.push(var);
        }
        var
    }

    fn or_default(&mut self, value: ExprId, default: &ast::Expr, steps: &mut Vec<ExprId>) -> ExprId {
        let span = self.span(default);
        let value = self.reusable(value, steps);
        let undefined = self.literal(Literal::Undefined, span);
        let missing = self.add(Kind::Binary(BinaryOp::EqEqEq, value, undefined), span);
        let default = self.expression(default);
        self.add(Kind::Conditional(missing, default, value), span)
    }

    pub fn bind_array(
        &mut self,
        array: &ast::ArrayPat,
        value: ExprId,
        binds: Binds,
        span: Span,
        steps: &mut Vec<ExprId>,
    ) {
        let source = self.reusable(value, steps);
        // The iteration starts before any member is evaluated, and even for a pattern without names.
        if array.elems.iter().flatten().next().is_none_or(is_member) {
            steps.push(self.add(Kind::Item { source, position: 0 }, self.span(array)));
        }
        for (position, element) in (0..).zip(&array.elems) {
            match element {
                None => {}
                Some(ast::Pat::Rest(rest)) => {
                    let at = self.span(rest);
                    // Both steps lie at the pattern, as they are one pass.
                    let value = self.add(Kind::Sequence(vec![source]), at);
                    let all = self.add(Kind::Array(vec![Element { value, spread: true }]), at);
                    let callee = self.field(all, "slice", at);
                    let from = self.literal(Literal::Number(position.into()), at);
                    let tail = self.add(Kind::Call { callee, args: vec![from.into()] }, at);
                    self.bind(&rest.arg, tail, binds, span, steps);
                }
                Some(element) => {
                    let item = self.add(Kind::Item { source, position }, self.span(element));
                    self.bind(element, item, binds, span, steps);
                }
            }
        }
    }

    pub fn bind_object(
        &mut self,
        pattern: &ast::ObjectPat,
        value: ExprId,
        binds: Binds,
        span: Span,
        steps: &mut Vec<ExprId>,
    ) {
        let object = self.reusable(value, steps);
        let reads_at_once = pattern.props.first().is_some_and(|property| match property {
            ast::ObjectPatProp::KeyValue(pair) => !pair.key.is_computed() && !is_member(&pair.value),
            other => other.is_assign(),
        });
        if !reads_at_once {
            steps.push(self.require_present(object, self.span(pattern)));
        }
        let mut taken = Vec::new();
        for property in &pattern.props {
            let at = self.span(property);
            match property {
                ast::ObjectPatProp::KeyValue(pair) => {
                    let key = self.property_key(&pair.key);
                    let key = self.reusable(key, steps);
                    taken.push(key);
                    let member = self.add(Kind::Member { object, key }, at);
                    self.bind(&pair.value, member, binds, span, steps);
                }
                ast::ObjectPatProp::Assign(short) => {
                    let key = self.string(short.key.sym.clone(), at);
                    taken.push(key);
                    let mut member = self.add(Kind::Member { object, key }, at);
                    if let Some(default) = &short.value {
                        member = self.or_default(member, default, steps);
                    }
                    steps.push(self.bind_name(&short.key.id, member, binds, span));
                }
                ast::ObjectPatProp::Rest(rest) => {
                    let copy = self.add(Kind::Object(vec![Property::Spread(object)]), at);
                    let copy = self.reusable(copy, steps);
                    for &key in &taken {
                        steps.push(self.add(Kind::Delete { object: copy, key }, at));
                    }
                    self.bind(&rest.arg, copy, binds, span, steps);
                }
            }
        }
    }

    /// Throws a `TypeError` on null or undefined, by reading from it.
    fn require_present(&mut self, value: ExprId, span: Span) -> ExprId {
        let (missing, undefined) =
            (self.add(Kind::Unary(UnaryOp::IsNullish, value), span), self.literal(Literal::Undefined, span));
        let failure = self.field(undefined, "", span);
        self.add(Kind::Conditional(missing, failure, undefined), span)
    }
}

/// Whether a pattern assigns to `object.key`, whose parts have effects of their own.
fn is_member(pattern: &ast::Pat) -> bool {
    match pattern {
        ast::Pat::Assign(default) => is_member(&default.left),
        ast::Pat::Rest(rest) => is_member(&rest.arg),
        ast::Pat::Expr(target) => !bare(target).is_ident(),
        _ => false,
    }
}
