//! How far a TypeScript annotation vouches that a value is plain data. A type that is not understood vouches for nothing.

use std::collections::VecDeque;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use swc_ecma_ast as ast;
use swc_ecma_visit::{Visit, VisitWith};

use super::Atom;
use crate::frontend::parse::module_syntax::{self, DEFAULT};

/// Types of the standard library, apart from the arrays: those that hold their arguments, and those that are them in part.
const HOLDERS: &str = "ArrayLike Map ReadonlyMap WeakMap Set ReadonlySet WeakSet Promise Date RegExp String Number \
    Boolean Object BigInt Symbol PropertyKey Error TypeError RangeError SyntaxError ArrayBuffer Buffer";
const VARIANTS: &str = "Partial Required Readonly Pick Omit NonNullable Exclude Extract Awaited NoInfer \
    Uppercase Lowercase Capitalize Uncapitalize";

/// What a type says of the code that a value may carry.
#[derive(Clone, Default)]
pub enum Outline {
    #[default]
    Plain,
    /// It may have a method or an accessor by any name.
    Open,
    /// A function, with its parameters.
    Callable(Arc<Outline>),
    /// A name, with its type arguments.
    Named(Atom, Arc<[Outline]>),
    Any(Arc<[Outline]>),
    /// It has this in an element, or in a property whose name is written out.
    Holds(Arc<Outline>),
    /// It has this under any name.
    Table(Arc<Outline>),
    /// A parameter with no annotation, somewhere in a value of this type.
    Inferred(Arc<Outline>),
}

impl Outline {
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

    fn of(written: &ast::TsType) -> Self {
        use ast::{TsFnOrConstructorType as F, TsType as T, TsUnionOrIntersectionType as U};
        match written {
            T::TsKeywordType(_) | T::TsLitType(_) | T::TsThisType(_) | T::TsTypePredicate(_) => Self::Plain,
            T::TsTypeOperator(it) if it.op == ast::TsTypeOperatorOp::ReadOnly => Self::of(&it.type_ann),
            T::TsTypeOperator(_) => Self::Plain,
            T::TsFnOrConstructorType(F::TsFnType(it)) => Self::callable(&it.params),
            T::TsFnOrConstructorType(F::TsConstructorType(it)) => Self::callable(&it.params),
            T::TsTypeRef(it) => Self::reference(&it.type_name, &it.type_params),
            T::TsImportType(it) => {
                it.qualifier.as_ref().map_or(Self::Open, |name| Self::reference(name, &it.type_args))
            }
            T::TsTypeLit(it) => Self::any(it.members.iter().map(Self::of_member)),
            T::TsArrayType(it) => Self::of(&it.elem_type).held(),
            T::TsTupleType(it) => Self::any(it.elem_types.iter().map(|it| Self::of(&it.ty))).held(),
            T::TsOptionalType(it) => Self::of(&it.type_ann),
            T::TsRestType(it) => Self::any([Self::of(&it.type_ann), Self::Inferred(Self::of(&it.type_ann).into())]),
            T::TsParenthesizedType(it) => Self::of(&it.type_ann),
            T::TsUnionOrIntersectionType(U::TsUnionType(it)) => Self::any(it.types.iter().map(|it| Self::of(it))),
            T::TsUnionOrIntersectionType(U::TsIntersectionType(it)) => {
                Self::any(it.types.iter().map(|it| Self::of(it)))
            }
            T::TsConditionalType(it) => Self::any([Self::of(&it.true_type), Self::of(&it.false_type)]),
            T::TsMappedType(it) => Self::Table(it.type_ann.as_deref().map(Self::of).unwrap_or_default().into()),
            T::TsIndexedAccessType(it) => {
                Self::any([Self::Inferred(Self::of(&it.obj_type).into()), Self::Callable(Arc::default())])
            }
            T::TsTypeQuery(_) | T::TsInferType(_) => Self::Open,
        }
    }

    /// A method whose name is written out is found by that name, so it adds nothing here.
    fn of_member(member: &ast::TsTypeElement) -> Self {
        use ast::TsTypeElement as E;
        match member {
            E::TsCallSignatureDecl(it) => Self::callable(&it.params),
            E::TsConstructSignatureDecl(it) => Self::callable(&it.params),
            E::TsIndexSignature(it) => Self::Table(Self::of_annotation(&it.type_ann).into()),
            E::TsPropertySignature(it) if it.computed => Self::Table(Self::of_annotation(&it.type_ann).into()),
            E::TsPropertySignature(it) => Self::of_annotation(&it.type_ann).held(),
            E::TsMethodSignature(it) if !it.computed => Self::callable(&it.params).held(),
            E::TsGetterSignature(it) if !it.computed => Self::Plain,
            E::TsSetterSignature(it) if !it.computed => Self::Plain,
            _ => Self::Open,
        }
    }

    fn of_class(class: &ast::Class) -> Self {
        let members = class.body.iter().map(|member| match member {
            ast::ClassMember::ClassProp(it) => Self::of_annotation(&it.type_ann).held(),
            ast::ClassMember::PrivateProp(it) => Self::of_annotation(&it.type_ann).held(),
            ast::ClassMember::TsIndexSignature(it) => Self::Table(Self::of_annotation(&it.type_ann).into()),
            ast::ClassMember::Method(it) if it.key.is_computed() && it.kind == ast::MethodKind::Method => Self::Open,
            ast::ClassMember::Constructor(it) => {
                let properties = it.params.iter().filter_map(|it| it.as_ts_param_prop()).map(|it| match &it.param {
                    ast::TsParamPropParam::Ident(name) => Self::of_annotation(&name.type_ann),
                    ast::TsParamPropParam::Assign(default) => Self::of_pattern(&default.left).unwrap_or_default(),
                });
                Self::any(properties).held()
            }
            _ => Self::Plain,
        });
        Self::any(members.chain(class.super_class.iter().map(|it| Self::parent(it, &class.super_type_params))))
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

    fn parent(parent: &ast::Expr, args: &Option<Box<ast::TsTypeParamInstantiation>>) -> Self {
        parent.as_ident().map_or(Self::Open, |name| Self::named(&name.sym, args))
    }

    fn named(name: &Atom, args: &Option<Box<ast::TsTypeParamInstantiation>>) -> Self {
        Self::Named(name.clone(), args.iter().flat_map(|it| &it.params).map(|it| Self::of(it)).collect())
    }

    fn any(options: impl IntoIterator<Item = Self>) -> Self {
        Self::Any(options.into_iter().collect())
    }

    fn held(self) -> Self {
        Self::Holds(self.into())
    }
}

/// The types of a program, by name. Two files may use one name, which then stands for both.
#[derive(Default)]
pub struct TypeNames {
    definitions: FxHashMap<Atom, Vec<Outline>>,
    /// The names that each specifier gives.
    imports: FxHashMap<Atom, Vec<Atom>>,
}

impl TypeNames {
    pub fn add(&mut self, program: &ast::Program) {
        for import in module_syntax::items(program).flat_map(|item| item.imports()) {
            let local = &import.local.sym;
            match import.name {
                Some(name) if name == *local => {}
                Some(name) => self.alias(local, &name),
                None => self.define(local, Outline::Plain),
            }
            self.imports.entry(import.specifier).or_default().push(local.clone());
        }
        program.visit_with(self);
    }

    /// This module cannot be read, so its types may be anything.
    pub fn lack(&mut self, specifier: &Atom) {
        self.imports.remove(specifier).iter().flatten().for_each(|name| self.define(name, Outline::Open));
    }

    /// How many levels of a value are plain data, if it is not so throughout.
    pub fn plain_levels(&self, outline: &Outline) -> Option<u8> {
        // Breadth first by level. Within what is inferred, every level counts as the first.
        let (mut open, mut seen) = (VecDeque::from([(outline.clone(), 0_u8, false)]), FxHashSet::default());
        while let Some((outline, level, is_inferred)) = open.pop_front() {
            let mut beside = |outline: &Outline| open.push_front((outline.clone(), level, is_inferred));
            match outline {
                Outline::Open => return Some(level),
                Outline::Table(part) if self.may_be_callable(&part) => return Some(level),
                Outline::Holds(part) | Outline::Table(part) | Outline::Callable(part) if is_inferred => beside(&part),
                Outline::Holds(part) | Outline::Table(part) => {
                    open.push_back((Outline::clone(&part), level.saturating_add(1), false))
                }
                Outline::Inferred(whole) => open.push_front((Outline::clone(&whole), level, true)),
                Outline::Any(options) => options.iter().for_each(beside),
                Outline::Named(name, args) => {
                    self.meanings(&name, &args, seen.insert((name.clone(), is_inferred))).iter().for_each(beside)
                }
                Outline::Plain | Outline::Callable(_) => {}
            }
        }
        None
    }

    pub fn may_be_callable(&self, outline: &Outline) -> bool {
        let (mut open, mut seen) = (vec![outline.clone()], FxHashSet::default());
        while let Some(outline) = open.pop() {
            match outline {
                Outline::Open | Outline::Callable(_) => return true,
                Outline::Any(options) => open.extend(options.iter().cloned()),
                Outline::Named(name, args) => open.extend(self.meanings(&name, &args, seen.insert(name.clone()))),
                _ => {}
            }
        }
        false
    }

    /// What a name may stand for. Its definitions are left out unless it `is_new`.
    fn meanings(&self, name: &Atom, args: &Arc<[Outline]>, is_new: bool) -> Vec<Outline> {
        let (given, is_in) = (Outline::Any(args.clone()), |names: &str| names.split(' ').any(|it| it == name.as_str()));
        let standard = match name.as_str() {
            "Function" => Some(Outline::Callable(Arc::default())),
            "Record" => Some(Outline::Table(given.clone().into())),
            _ if is_in(VARIANTS) => Some(given.clone()),
            _ if is_in(HOLDERS) || is_standard_array(name) => Some(given.clone().held()),
            _ => None,
        };
        let Some(own) = self.definitions.get(name) else { return vec![standard.unwrap_or(Outline::Open)] };
        // An argument may be the value itself, or lie under any name.
        let mut all = vec![given.clone(), Outline::Table(given.into())];
        all.extend(standard.into_iter().chain(own.iter().filter(|_| is_new).cloned()));
        all
    }

    fn define(&mut self, name: &Atom, outline: Outline) {
        self.definitions.entry(name.clone()).or_default().push(outline);
    }

    fn alias(&mut self, name: &Atom, original: &Atom) {
        self.define(name, Outline::named(original, &None));
    }
}

fn is_standard_array(name: &str) -> bool {
    name.strip_suffix("Array").is_some_and(|kind| {
        matches!(kind, "" | "Readonly" | "Uint8Clamped" | "RegExpMatch" | "RegExpExec" | "TemplateStrings")
            || kind.ends_with(|it: char| it.is_ascii_digit())
    })
}

impl Visit for TypeNames {
    fn visit_ts_type_alias_decl(&mut self, alias: &ast::TsTypeAliasDecl) {
        self.define(&alias.id.sym, Outline::of(&alias.type_ann));
        alias.visit_children_with(self);
    }

    fn visit_ts_interface_decl(&mut self, interface: &ast::TsInterfaceDecl) {
        let parents = interface.extends.iter().map(|it| Outline::parent(&it.expr, &it.type_args));
        self.define(&interface.id.sym, Outline::any(interface.body.body.iter().map(Outline::of_member).chain(parents)));
        interface.visit_children_with(self);
    }

    fn visit_class_decl(&mut self, class: &ast::ClassDecl) {
        self.define(&class.ident.sym, Outline::of_class(&class.class));
        class.visit_children_with(self);
    }

    fn visit_class_expr(&mut self, class: &ast::ClassExpr) {
        class.ident.iter().for_each(|name| self.define(&name.sym, Outline::of_class(&class.class)));
        class.visit_children_with(self);
    }

    fn visit_ts_enum_decl(&mut self, enumeration: &ast::TsEnumDecl) {
        self.define(&enumeration.id.sym, Outline::Plain);
        enumeration
            .members
            .iter()
            .filter_map(|it| it.id.as_ident())
            .for_each(|it| self.define(&it.sym, Outline::Plain));
    }

    fn visit_ts_module_decl(&mut self, namespace: &ast::TsModuleDecl) {
        namespace.id.as_ident().iter().for_each(|name| self.define(&name.sym, Outline::Plain));
        namespace.visit_children_with(self);
    }

    fn visit_ts_type_param(&mut self, param: &ast::TsTypeParam) {
        let written = [&param.constraint, &param.default].into_iter().flatten();
        self.define(&param.name.sym, Outline::any(written.map(|it| Outline::of(it))));
        param.visit_children_with(self);
    }

    fn visit_export_default_decl(&mut self, export: &ast::ExportDefaultDecl) {
        match &export.decl {
            ast::DefaultDecl::Class(it) => self.define(&DEFAULT.into(), Outline::of_class(&it.class)),
            ast::DefaultDecl::TsInterfaceDecl(it) => self.alias(&DEFAULT.into(), &it.id.sym),
            ast::DefaultDecl::Fn(_) => {}
        }
        export.visit_children_with(self);
    }

    fn visit_export_default_expr(&mut self, export: &ast::ExportDefaultExpr) {
        export.expr.as_ident().iter().for_each(|name| self.alias(&DEFAULT.into(), &name.sym));
        export.visit_children_with(self);
    }

    fn visit_named_export(&mut self, export: &ast::NamedExport) {
        for named in export.specifiers.iter().filter_map(|it| it.as_named()) {
            let name = named.exported.as_ref().unwrap_or(&named.orig).atom().into_owned();
            named.exported.iter().for_each(|_| self.alias(&name, &named.orig.atom()));
            export
                .src
                .iter()
                .for_each(|it| self.imports.entry(module_syntax::text_of(it)).or_default().push(name.clone()));
        }
    }
}
