//! Decorators become the calls that `tsc` emits for them, in the standard's way or in TypeScript's older one.

use swc_ecma_ast as ast;

use super::classes::Member;
use super::lower::Lowering;
use super::*;
use crate::base::source::Decorators;
use crate::frontend::class_fields;

/// The standard decorators of one class, once their expressions have run.
#[derive(Default)]
pub(super) struct Decoration {
    of_class: Vec<ExprId>,
    /// By the position of the member.
    of_members: FxHashMap<usize, Vec<ExprId>>,
    /// What each decorator of a field gives, which may turn its first value into another.
    of_fields: FxHashMap<usize, Vec<ExprId>>,
    /// For each decorator, the variable that gets what `addInitializer` is given.
    initialisers: Vec<(VarId, Moment)>,
}

/// When an initialiser runs: whether on the class, and whether after the fields.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Moment {
    pub is_static: bool,
    pub is_late: bool,
}

/// What a decorator is put on.
struct Target<'c> {
    kind: &'static str,
    is_static: bool,
    is_private: bool,
    decorators: &'c [ast::Decorator],
    params: &'c [ast::Param],
}

fn target_of(member: &ast::ClassMember) -> Option<Target<'_>> {
    let method = |function, kind, is_static, is_private| {
        let kind = match kind {
            ast::MethodKind::Method => "method",
            ast::MethodKind::Getter => "getter",
            ast::MethodKind::Setter => "setter",
        };
        let ast::Function { decorators, params, .. }: &ast::Function = function;
        Target { kind, is_static, is_private, decorators, params }
    };
    let field =
        |decorators, is_static, is_private| Target { kind: "field", is_static, is_private, decorators, params: &[] };
    Some(match member {
        ast::ClassMember::Method(it) => method(&*it.function, it.kind, it.is_static, false),
        ast::ClassMember::PrivateMethod(it) => method(&*it.function, it.kind, it.is_static, true),
        ast::ClassMember::ClassProp(it) => field(&it.decorators[..], it.is_static, false),
        ast::ClassMember::PrivateProp(it) => field(&it.decorators[..], it.is_static, true),
        _ => return None,
    })
}

impl Decoration {
    pub fn is_empty(&self) -> bool {
        self.of_class.is_empty() && self.of_members.is_empty()
    }
}

impl Lowering<'_, '_> {
    /// Which kind the decorators of a class are, if it has any and they can be spelt out.
    pub fn dialect_of(&self, class: &ast::Class) -> Option<Decorators> {
        let (all, dialect) = (class_fields::decorators(class), self.indexed().settings.decorators);
        let targets = || class.body.iter().filter_map(target_of).filter(|it| !it.decorators.is_empty());
        let is_plain = match dialect {
            Decorators::Standard => {
                all.len() == class.decorators.len() + targets().map(|it| it.decorators.len()).sum::<usize>()
            }
            Decorators::Experimental => targets().all(|it| !it.is_private && matches!(it.kind, "method" | "field")),
            Decorators::Unstated => false,
        };
        // These have no key to decorate.
        let is_erased = |member: &ast::ClassMember| {
            member.as_class_prop().is_some_and(|it| (it.declare || it.is_abstract) && !it.decorators.is_empty())
                || member.is_auto_accessor()
        };
        (is_plain && !all.is_empty() && !class.body.iter().any(is_erased)).then_some(dialect)
    }

    /// Each decorator as a value that can be read again.
    fn evaluated(&mut self, decorators: &[ast::Decorator], steps: &mut Vec<ExprId>) -> Vec<ExprId> {
        let evaluate = |decorator: &ast::Decorator| {
            let value = match decorator.expr.unwrap_parens() {
                // The standard calls it on its object.
                ast::Expr::Member(member) if self.indexed().settings.decorators == Decorators::Standard => {
                    let (span, object) = (self.span(decorator), self.expression(&member.obj));
                    let (object, key) = (self.reusable(object, steps), self.member_key(member));
                    let function = self.add(Kind::Member { object, key }, span);
                    let callee = self.field(function, "bind", span);
                    self.add(Kind::Call { callee, args: vec![object.into()] }, span)
                }
                other => self.expression(other),
            };
            self.kept(value, self.span(decorator), steps)
        };
        decorators.iter().map(evaluate).collect()
    }

    /// A value in a variable that the constructor may read.
    fn kept(&mut self, value: ExprId, span: Span, steps: &mut Vec<ExprId>) -> ExprId {
        let var = self.class_variable(span);
        steps.push(self.initialise(var, value, span));
        self.read(var, span)
    }

    fn apply(&mut self, decorator: ExprId, args: &[ExprId]) -> ExprId {
        let args = args.iter().map(|arg| Element::from(*arg)).collect();
        self.add(Kind::Call { callee: decorator, args }, self.linker.program[decorator].span)
    }

    /// What the decorators make of a value, the last one first. One that gives nothing leaves it as it is.
    fn decorated(
        &mut self,
        mut value: ExprId,
        decorators: &[ExprId],
        steps: &mut Vec<ExprId>,
        mut args: impl FnMut(&mut Self, ExprId, Span, &mut Vec<ExprId>) -> Vec<ExprId>,
    ) -> ExprId {
        for decorator in decorators.iter().rev() {
            let (span, before) = (self.linker.program[*decorator].span, self.reusable(value, steps));
            let args = args(self, before, span, steps);
            let result = self.apply(*decorator, &args);
            let result = self.add(Kind::Binary(BinaryOp::LogicalOr, result, before), span);
            value = self.kept(result, span, steps);
        }
        value
    }

    /// Runs the expressions of standard decorators, and leaves experimental ones for later.
    pub(super) fn begin_decoration(&mut self, class: &ast::Class, steps: &mut Vec<ExprId>) -> Decoration {
        let mut decoration = Decoration::default();
        if self.dialect_of(class) == Some(Decorators::Standard) {
            decoration.of_class = self.evaluated(&class.decorators, steps);
            let targets = class.body.iter().enumerate().filter_map(|(at, member)| Some((at, target_of(member)?)));
            for (at, target) in targets.filter(|(_, target)| !target.decorators.is_empty()) {
                decoration.of_members.insert(at, self.evaluated(target.decorators, steps));
            }
        }
        decoration
    }

    /// The second argument of a standard decorator.
    fn context(
        &mut self,
        target: &Target,
        name: ExprId,
        span: Span,
        decoration: &mut Decoration,
        steps: &mut Vec<ExprId>,
    ) -> ExprId {
        let (var, nothing) = (self.class_variable(span), self.literal(Literal::Undefined, span));
        steps.push(self.initialise(var, nothing, span));
        decoration
            .initialisers
            .push((var, Moment { is_static: target.is_static, is_late: matches!(target.kind, "field" | "class") }));
        (self.var_mut(var).kind, self.var_mut(var).captured, self.var_mut(var).assigned_in_function) =
            (VarKind::Mutable, true, true);
        let add = self.function_with(None, span, None, |this, id, body| {
            let param = this.temporary(span);
            this.function_mut(id).params.push(param);
            let (first, value) = (this.read(var, span), this.read(param, span));
            let callee = this.hiding("a second `addInitializer`", span);
            let second = this.add(Kind::Call { callee, args: vec![value.into()] }, span);
            body.push(Stmt::If(first, vec![Stmt::Expr(second)], Vec::new()));
            body.push(Stmt::Expr(this.add(Kind::SetVar { var, value, how: Assignment::Replaces }, span)));
        });
        let name = match self.linker.program.key_name(name).filter(|_| target.is_private) {
            Some(key) => self.string(as_declared(key).replace(PRIVATE, "#"), span),
            None => name,
        };
        let flags = [("static", target.is_static), ("private", target.is_private)]
            .into_iter()
            .filter(|_| target.kind != "class");
        let mut parts: Vec<(&str, ExprId)> =
            flags.map(|(key, it)| (key, self.literal(Literal::Bool(it), span))).collect();
        parts.extend([("kind", self.string(target.kind, span)), ("name", name), ("addInitializer", add)]);
        parts.push((PROTO, self.unknown_value(span)));
        let properties = parts.into_iter().map(|(key, value)| Property::Value(self.string(key, span), value)).collect();
        self.add(Kind::Object(properties), span)
    }

    /// Runs the standard decorators of a member. It gives what becomes of `value`, which a field has not yet.
    pub(super) fn decorate_member(
        &mut self,
        at: usize,
        (member, key): Member,
        value: Option<ExprId>,
        decoration: &mut Decoration,
        steps: &mut Vec<ExprId>,
    ) -> Option<ExprId> {
        let (Some(decorators), Some(target), Some(key)) = (decoration.of_members.remove(&at), target_of(member), key)
        else {
            return value;
        };
        if let Some(value) = value {
            let args = |this: &mut Self, value, span, steps: &mut _| {
                vec![value, this.context(&target, key, span, decoration, steps)]
            };
            return Some(self.decorated(value, &decorators, steps, args));
        }
        for decorator in decorators.into_iter().rev() {
            let span = self.linker.program[decorator].span;
            let args = [self.literal(Literal::Undefined, span), self.context(&target, key, span, decoration, steps)];
            let result = self.apply(decorator, &args);
            decoration.of_fields.entry(at).or_default().insert(0, self.kept(result, span, steps));
        }
        None
    }

    /// The first value of a field, through what its decorators have given.
    pub(super) fn initial_value(&mut self, at: usize, mut value: ExprId, decoration: &Decoration) -> ExprId {
        for change in decoration.of_fields.get(&at).into_iter().flatten() {
            let (span, mut steps) = (self.linker.program[*change].span, Vec::new());
            let (before, callee) = (self.reusable(value, &mut steps), self.field(*change, "call", span));
            let args = vec![self.this(span).into(), before.into()];
            let changed = self.add(Kind::Call { callee, args }, span);
            steps.push(self.add(Kind::Conditional(*change, changed, before), span));
            value = self.sequence(steps, span);
        }
        value
    }

    /// Calls what `addInitializer` was given, on `this`.
    pub(super) fn initialisers(&mut self, decoration: &Decoration, moment: Moment) -> Vec<ExprId> {
        let call = |&(var, _): &(VarId, Moment)| {
            let span = self.linker.program[var].span;
            let (function, args) = (self.read(var, span), vec![self.this(span).into()]);
            let callee = self.field(function, "call", span);
            let call = self.add(Kind::Call { callee, args }, span);
            self.add(Kind::Binary(BinaryOp::LogicalAnd, function, call), span)
        };
        decoration.initialisers.iter().filter(|(_, own)| *own == moment).map(call).collect()
    }

    /// Runs the standard decorators of the class itself, which may put another in its place.
    pub(super) fn decorate_class(&mut self, var: VarId, decoration: &mut Decoration, steps: &mut Vec<ExprId>) {
        let (name, span) = (self.linker.program[var].name.clone(), self.linker.program[var].span);
        let target = Target { kind: "class", is_static: true, is_private: false, decorators: &[], params: &[] };
        let decorators = std::mem::take(&mut decoration.of_class);
        if !decorators.is_empty() {
            let (class, name) = (self.read(var, span), self.string(name, span));
            let args = |this: &mut Self, class, span, steps: &mut _| {
                vec![class, this.context(&target, name, span, decoration, steps)]
            };
            let class = self.decorated(class, &decorators, steps, args);
            steps.push(self.initialise(var, class, span));
        }
    }

    /// Runs the experimental decorators of a class that is complete: those of its instances' members, of its own, and of itself.
    pub(super) fn decorate_afterwards(
        &mut self,
        var: VarId,
        class: &ast::Class,
        members: &[Member],
        steps: &mut Vec<ExprId>,
    ) {
        let span = self.span(class);
        let itself = self.read(var, span);
        for statics in [false, true] {
            for (target, key) in members.iter().filter_map(|(member, key)| Some((target_of(member)?, (*key)?))) {
                if target.is_static == statics {
                    let holder = if statics { itself } else { self.field(itself, "prototype", span) };
                    self.decorate_property(&target, holder, key, steps);
                }
            }
        }
        let decorators = self.evaluated(&class.decorators, steps);
        let params = class.body.iter().filter_map(ast::ClassMember::as_constructor).flat_map(|it| &it.params);
        let nothing = self.literal(Literal::Undefined, span);
        self.decorate_params(params.map(class_fields::decorators_of_param).collect(), itself, nothing, steps);
        if !decorators.is_empty() {
            let class = self.decorated(itself, &decorators, steps, |_, class, _, _| vec![class]);
            steps.push(self.initialise(var, class, span));
        }
    }

    fn decorate_property(&mut self, target: &Target, holder: ExprId, key: ExprId, steps: &mut Vec<ExprId>) {
        let decorators = self.evaluated(target.decorators, steps);
        self.decorate_params(target.params.iter().map(|it| &it.decorators[..]).collect(), holder, key, steps);
        let Some(span) = decorators.first().map(|it| self.linker.program[*it].span) else { return };
        let descriptor = if target.kind == "field" {
            self.literal(Literal::Undefined, span)
        } else {
            let mut parts =
                vec![Property::Value(self.string("value", span), self.add(Kind::Member { object: holder, key }, span))];
            for (name, is_set) in [("writable", true), ("enumerable", false), ("configurable", true)] {
                parts.push(self.constant_property(name, Literal::Bool(is_set), span));
            }
            self.add(Kind::Object(parts), span)
        };
        let descriptor =
            self.decorated(descriptor, &decorators, steps, |_, descriptor, _, _| vec![holder, key, descriptor]);
        let (callee, args) =
            (self.hiding("an accessor that a decorator defines", span), vec![holder.into(), descriptor.into()]);
        let (unusual, value) = (self.add(Kind::Call { callee, args }, span), self.field(descriptor, "value", span));
        let define = self.set_field(holder, key, value, span);
        let define = self.add(Kind::Conditional(value, define, unusual), span);
        steps.push(self.add(Kind::Binary(BinaryOp::LogicalAnd, descriptor, define), span));
    }

    fn decorate_params(
        &mut self,
        params: Vec<&[ast::Decorator]>,
        holder: ExprId,
        key: ExprId,
        steps: &mut Vec<ExprId>,
    ) {
        let all: Vec<Vec<ExprId>> = params.into_iter().map(|decorators| self.evaluated(decorators, steps)).collect();
        for (position, decorator) in
            all.iter().enumerate().flat_map(|(at, all)| all.iter().map(move |it| (at, *it))).rev()
        {
            let position = self.literal(Literal::Number(position as f64), self.linker.program[decorator].span);
            steps.push(self.apply(decorator, &[holder, key, position]));
        }
    }
}
