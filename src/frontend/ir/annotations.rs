//! TypeScript annotations, cut down to what they say of a value's code and of its size.

use std::sync::Arc;

use swc_ecma_ast as ast;

use super::Atom;
use super::declared::{key_name, signature_name};

/// A type that is not understood is [`Outline::Open`].
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub enum Outline {
    #[default]
    Plain,
    /// A primitive that is no string, or a literal.
    Scalar,
    Text,
    List,
    /// It may have a method or an accessor by any name.
    Open,
    /// A function, with its parameters.
    Callable(Arc<Outline>),
    /// A name, with its type arguments.
    Named(Atom, Arc<[Outline]>),
    Any(Arc<[Outline]>),
    /// It has this in the property of that name, or else in its elements.
    Holds(Option<Atom>, Arc<Outline>),
    /// It has this under any name.
    Table(Arc<Outline>),
    /// Some part of this type, or a parameter in it.
    Inferred(Arc<Outline>),
}

impl Outline {
    pub fn is_list(&self) -> bool {
        match self {
            Self::Any(all) => all.iter().any(Self::is_list) && !all.contains(&Self::Text),
            other => *other == Self::List,
        }
    }

    pub fn of_pattern(pattern: &ast::Pat) -> Option<Self> {
        let annotation = match pattern {
            ast::Pat::Ident(it) => &it.type_ann,
            ast::Pat::Array(it) => &it.type_ann,
            ast::Pat::Object(it) => &it.type_ann,
            ast::Pat::Rest(it) => &it.type_ann,
            ast::Pat::Assign(it) => return Self::of_pattern(&it.left),
            ast::Pat::Expr(_) | ast::Pat::Invalid(_) => &None,
        };
        annotation.as_ref().map(|it| Self::of(&it.type_ann))
    }

    pub fn of_annotation(annotation: &Option<Box<ast::TsTypeAnn>>) -> Self {
        annotation.as_ref().map(|it| Self::of(&it.type_ann)).unwrap_or_default()
    }

    pub(super) fn of(written: &ast::TsType) -> Self {
        use ast::{TsFnOrConstructorType as F, TsKeywordTypeKind as K, TsType as T, TsUnionOrIntersectionType as U};
        match written {
            T::TsKeywordType(it) if it.kind == K::TsStringKeyword => Self::Text,
            T::TsKeywordType(it) if matches!(it.kind, K::TsAnyKeyword | K::TsUnknownKeyword | K::TsObjectKeyword) => {
                Self::Plain
            }
            T::TsKeywordType(_) | T::TsLitType(_) => Self::Scalar,
            T::TsThisType(_) | T::TsTypePredicate(_) => Self::Plain,
            T::TsTypeOperator(it) if it.op == ast::TsTypeOperatorOp::ReadOnly => Self::of(&it.type_ann),
            T::TsTypeOperator(_) => Self::Plain,
            T::TsFnOrConstructorType(F::TsFnType(it)) => Self::callable(&it.params),
            T::TsFnOrConstructorType(F::TsConstructorType(it)) => Self::callable(&it.params),
            T::TsTypeRef(it) => Self::reference(&it.type_name, &it.type_params),
            T::TsImportType(it) => {
                it.qualifier.as_ref().map_or(Self::Open, |name| Self::reference(name, &it.type_args))
            }
            T::TsTypeLit(it) => Self::any(it.members.iter().map(Self::of_member)),
            T::TsArrayType(it) => Self::of(&it.elem_type).listed(),
            T::TsTupleType(it) => Self::any(it.elem_types.iter().map(|it| Self::of(&it.ty))).listed(),
            T::TsOptionalType(it) => Self::of(&it.type_ann),
            T::TsRestType(it) => Self::Inferred(Self::of(&it.type_ann).into()),
            T::TsParenthesizedType(it) => Self::of(&it.type_ann),
            T::TsUnionOrIntersectionType(U::TsUnionType(it)) => Self::any(it.types.iter().map(|it| Self::of(it))),
            T::TsUnionOrIntersectionType(U::TsIntersectionType(it)) => {
                Self::any(it.types.iter().map(|it| Self::of(it)))
            }
            T::TsConditionalType(it) => Self::any([Self::of(&it.true_type), Self::of(&it.false_type)]),
            T::TsMappedType(it) => Self::Table(it.type_ann.as_deref().map(Self::of).unwrap_or_default().into()),
            T::TsIndexedAccessType(it) => Self::Inferred(Self::of(&it.obj_type).into()),
            T::TsTypeQuery(_) | T::TsInferType(_) => Self::Open,
        }
    }

    /// A method whose name is written out is found by that name, so it adds nothing here.
    pub(super) fn of_member(member: &ast::TsTypeElement) -> Self {
        use ast::TsTypeElement as E;
        match member {
            E::TsCallSignatureDecl(it) => Self::callable(&it.params),
            E::TsConstructSignatureDecl(it) => Self::callable(&it.params),
            E::TsIndexSignature(it) => Self::Table(Self::of_annotation(&it.type_ann).into()),
            E::TsPropertySignature(it) if it.computed => Self::Table(Self::of_annotation(&it.type_ann).into()),
            E::TsPropertySignature(it) => Self::of_annotation(&it.type_ann).held(signature_name(&it.key)),
            E::TsMethodSignature(it) if !it.computed => Self::callable(&it.params).held(signature_name(&it.key)),
            E::TsGetterSignature(it) if !it.computed => Self::Plain,
            E::TsSetterSignature(it) if !it.computed => Self::Plain,
            _ => Self::Open,
        }
    }

    pub(super) fn of_class(class: &ast::Class) -> Self {
        let members = class.body.iter().map(|member| match member {
            ast::ClassMember::ClassProp(it) => Self::of_field(&it.type_ann, &it.value).held(key_name(&it.key)),
            ast::ClassMember::PrivateProp(it) => {
                Self::of_field(&it.type_ann, &it.value).held(Some(it.key.name.clone()))
            }
            ast::ClassMember::TsIndexSignature(it) => Self::Table(Self::of_annotation(&it.type_ann).into()),
            ast::ClassMember::Method(it) if it.key.is_computed() && it.kind == ast::MethodKind::Method => Self::Open,
            ast::ClassMember::Constructor(it) => {
                Self::any(it.params.iter().filter_map(|it| it.as_ts_param_prop()).map(|it| match &it.param {
                    ast::TsParamPropParam::Ident(name) => {
                        Self::of_annotation(&name.type_ann).held(Some(name.sym.clone()))
                    }
                    ast::TsParamPropParam::Assign(it) => {
                        let own = Self::of_pattern(&it.left).unwrap_or_else(|| Self::of_value(&it.right));
                        own.held(it.left.as_ident().map(|name| name.sym.clone()))
                    }
                }))
            }
            _ => Self::Plain,
        });
        Self::any(members.chain(class.super_class.iter().map(|it| Self::parent(it, &class.super_type_params))))
    }

    fn of_field(annotation: &Option<Box<ast::TsTypeAnn>>, value: &Option<Box<ast::Expr>>) -> Self {
        let inferred = || value.as_deref().map_or(Self::Open, Self::of_value);
        annotation.as_ref().map_or_else(inferred, |it| Self::of(&it.type_ann))
    }

    /// The type that is inferred from a first value.
    pub fn of_value(value: &ast::Expr) -> Self {
        match value {
            ast::Expr::Lit(ast::Lit::Str(_)) | ast::Expr::Tpl(_) => Self::Text,
            ast::Expr::Lit(_) | ast::Expr::Unary(_) | ast::Expr::Arrow(_) | ast::Expr::Fn(_) => Self::Plain,
            ast::Expr::Array(it) if it.elems.is_empty() => Self::List,
            ast::Expr::Object(it) if it.props.is_empty() => Self::Plain,
            ast::Expr::New(it) => Self::parent(&it.callee, &it.type_args),
            _ => Self::of_assertion(value).unwrap_or(Self::Open),
        }
    }

    /// The type in `value as Type` or `<Type>value`.
    pub fn of_assertion(value: &ast::Expr) -> Option<Self> {
        match value {
            ast::Expr::Paren(ast::ParenExpr { expr, .. }) | ast::Expr::TsNonNull(ast::TsNonNullExpr { expr, .. }) => {
                Self::of_assertion(expr)
            }
            ast::Expr::TsAs(it) => Some(Self::of(&it.type_ann)),
            ast::Expr::TsTypeAssertion(it) => Some(Self::of(&it.type_ann)),
            _ => None,
        }
    }

    fn callable(params: &[ast::TsFnParam]) -> Self {
        let annotations = params.iter().map(|param| match param {
            ast::TsFnParam::Ident(it) => &it.type_ann,
            ast::TsFnParam::Array(it) => &it.type_ann,
            ast::TsFnParam::Object(it) => &it.type_ann,
            ast::TsFnParam::Rest(it) => &it.type_ann,
        });
        Self::Callable(Self::any(annotations.map(Self::of_annotation)).into())
    }

    fn reference(name: &ast::TsEntityName, args: &Option<Box<ast::TsTypeParamInstantiation>>) -> Self {
        match name {
            ast::TsEntityName::Ident(name) => Self::named(&name.sym, args),
            // The namespace counts too, since it may be a package.
            ast::TsEntityName::TsQualifiedName(it) => {
                Self::any([Self::named(&it.right.sym, args), Self::reference(&it.left, &None)])
            }
        }
    }

    pub(super) fn parent(parent: &ast::Expr, args: &Option<Box<ast::TsTypeParamInstantiation>>) -> Self {
        parent.as_ident().map_or(Self::Open, |name| Self::named(&name.sym, args))
    }

    pub(super) fn named(name: &Atom, args: &Option<Box<ast::TsTypeParamInstantiation>>) -> Self {
        Self::Named(name.clone(), args.iter().flat_map(|it| &it.params).map(|it| Self::of(it)).collect())
    }

    pub fn any(options: impl IntoIterator<Item = Self>) -> Self {
        Self::Any(options.into_iter().collect())
    }

    pub(super) fn held(self, name: Option<Atom>) -> Self {
        Self::Holds(name, self.into())
    }

    pub(super) fn listed(self) -> Self {
        Self::any([Self::List, self.held(None)])
    }
}
