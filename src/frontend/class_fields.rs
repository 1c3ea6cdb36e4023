//! A TypeScript class as the JavaScript class that `tsc` makes of it. The analysis and the tracer both go by this.

use swc_common::{Span, Spanned};
use swc_ecma_ast::*;

use crate::base::source::ClassFields;

/// Those on the class, on its members and on their parameters.
pub fn decorators(class: &Class) -> Vec<&Decorator> {
    fn of_function(function: &Function) -> Vec<&Decorator> {
        function.decorators.iter().chain(function.params.iter().flat_map(|param| &param.decorators)).collect()
    }
    let of_members = class.body.iter().flat_map(|member| match member {
        ClassMember::Constructor(constructor) => constructor.params.iter().flat_map(decorators_of_param).collect(),
        ClassMember::Method(ClassMethod { function, .. })
        | ClassMember::PrivateMethod(PrivateMethod { function, .. }) => of_function(function),
        ClassMember::ClassProp(ClassProp { decorators, .. })
        | ClassMember::PrivateProp(PrivateProp { decorators, .. })
        | ClassMember::AutoAccessor(AutoAccessor { decorators, .. }) => decorators.iter().collect(),
        ClassMember::TsIndexSignature(_) | ClassMember::Empty(_) | ClassMember::StaticBlock(_) => Vec::new(),
    });
    class.decorators.iter().chain(of_members).collect()
}

pub fn decorators_of_param(param: &ParamOrTsParamProp) -> &[Decorator] {
    match param {
        ParamOrTsParamProp::Param(param) => &param.decorators,
        ParamOrTsParamProp::TsParamProp(property) => &property.decorators,
    }
}

pub fn needs_rewriting(class: &Class, fields: ClassFields) -> bool {
    class.body.iter().any(|member| is_erased(member, fields) || has_properties(member))
}

/// Drops the fields that only declare a type, and turns parameter properties into assignments. They stay as they are
/// if there is no one place after `super(…)` to put them.
pub fn rewrite(class: &mut Class, fields: ClassFields) {
    class.body.retain(|member| !is_erased(member, fields));
    let Some(at) = class.body.iter().position(has_properties) else { return };
    let ClassMember::Constructor(mut constructor) = class.body[at].clone() else { return };
    let Some(start) = first_use_of_this(&constructor, class.super_class.is_some()) else { return };
    let names: Vec<Ident> = constructor.params.iter_mut().filter_map(make_plain).collect();
    let property = |name: &Ident| assignment(MemberProp::Ident(name.clone().into()), name.clone().into(), name.span);
    let mut setup: Vec<Stmt> = names.iter().map(property).collect();
    class.body.remove(at);
    if fields == ClassFields::Defined {
        let field =
            |name: Ident| ClassProp { span: name.span, key: PropName::Ident(name.into()), ..Default::default() };
        class.body.splice(..0, names.into_iter().map(|name| ClassMember::ClassProp(field(name))));
    } else {
        // The other fields come after the parameter properties, which they may read.
        class.body.retain_mut(|member| {
            let moved = take_initialiser(member);
            let stays = moved.is_none() || member.is_private_prop();
            setup.extend(moved);
            stays
        });
    }
    constructor.body.iter_mut().for_each(|body| drop(body.stmts.splice(start..start, setup.drain(..))));
    class.body.push(constructor.into());
}

/// Has each public field assigned and not defined, so that an inherited setter gets it. A private field keeps its turn.
pub fn assign_in_place(class: &mut Class) {
    for (at, member) in class.body.iter_mut().enumerate().filter(|(_, member)| member.is_class_prop()) {
        if let Some(Stmt::Expr(ExprStmt { span, expr })) = take_initialiser(member) {
            let key = PrivateName { span, name: format!("$bb$field{at}").into() };
            *member = PrivateProp { span, key, value: Some(expr), ..Default::default() }.into();
        }
    }
}

/// A class of plain members that has all the code of this one, though it may not behave the same.
pub fn roughly_plain(class: &Class) -> Class {
    let mut plain = Class { super_class: None, ..class.clone() };
    rewrite(&mut plain, ClassFields::Defined);
    for member in &mut plain.body {
        if let ClassMember::AutoAccessor(AutoAccessor { span, key, value, is_static, .. }) = member.clone() {
            *member = match key {
                Key::Public(key) => ClassProp { span, key, value, is_static, ..Default::default() }.into(),
                Key::Private(key) => PrivateProp { span, key, value, is_static, ..Default::default() }.into(),
            };
        }
    }
    Class { super_class: class.super_class.clone(), ..plain }
}

fn is_erased(member: &ClassMember, fields: ClassFields) -> bool {
    let is_bare = |field: &ClassProp| field.value.is_none() && field.decorators.is_empty();
    member
        .as_class_prop()
        .is_some_and(|it| it.declare || it.is_abstract || (is_bare(it) && fields == ClassFields::Assigned))
}

fn has_properties(member: &ClassMember) -> bool {
    member
        .as_constructor()
        .is_some_and(|it| it.body.is_some() && it.params.iter().any(ParamOrTsParamProp::is_ts_param_prop))
}

/// The position of the first statement at which the instance exists.
fn first_use_of_this(constructor: &Constructor, is_derived: bool) -> Option<usize> {
    let is_super =
        |statement: &Stmt| statement.as_expr().and_then(|it| it.expr.as_call()).is_some_and(|it| it.callee.is_super_());
    if is_derived { Some(constructor.body.as_ref()?.stmts.iter().position(is_super)? + 1) } else { Some(0) }
}

/// Turns a parameter property into a parameter, and gives its name.
fn make_plain(param: &mut ParamOrTsParamProp) -> Option<Ident> {
    let TsParamProp { span, decorators, param: declared, .. } = param.as_ts_param_prop()?.clone();
    let (name, pat) = match declared {
        TsParamPropParam::Ident(name) => (name.id.clone(), Pat::Ident(name)),
        TsParamPropParam::Assign(default) => (default.left.as_ident()?.id.clone(), Pat::Assign(default)),
    };
    *param = ParamOrTsParamProp::Param(Param { span, decorators, pat });
    Some(Ident { optional: false, ..name })
}

/// The assignment that gives a field of the instance its first value, which the field then no longer has.
fn take_initialiser(member: &mut ClassMember) -> Option<Stmt> {
    let span = member.span();
    let (key, value) = match member {
        ClassMember::PrivateProp(field) if !field.is_static => {
            (MemberProp::PrivateName(field.key.clone()), field.value.take()?)
        }
        ClassMember::ClassProp(field) if !field.is_static && field.decorators.is_empty() => {
            (field.key.clone().into(), field.value.take().unwrap_or_else(|| Expr::undefined(span)))
        }
        _ => return None,
    };
    Some(assignment(key, *value, span))
}

fn assignment(prop: MemberProp, value: Expr, span: Span) -> Stmt {
    let target = MemberExpr { span, obj: ThisExpr { span }.into(), prop };
    let expr = AssignExpr { span, op: AssignOp::Assign, left: target.into(), right: value.into() }.into();
    ExprStmt { span, expr }.into()
}
