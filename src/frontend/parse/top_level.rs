//! The functions and classes that a file declares or exports at its top level.

use rustc_hash::{FxHashMap, FxHashSet};
use swc_common::{Span, Spanned};
use swc_ecma_ast::*;

use super::module_syntax::{self, DEFAULT, Export, Exported, key_name};
use super::{Entry, EntryBinding, Method, range_of};
use crate::base::source::Range;

/// What a top-level name stands for.
#[derive(Clone, Copy)]
pub enum Function<'a> {
    Plain(&'a swc_ecma_ast::Function),
    Arrow(&'a ArrowExpr),
    Class(&'a Class),
    /// A value that may be a function, such as `memoize(f)`.
    Computed,
}

impl<'a> Function<'a> {
    fn of(value: &'a Expr) -> Option<Self> {
        match value {
            Expr::Fn(function) => Some(Self::Plain(&function.function)),
            Expr::Arrow(arrow) => Some(Self::Arrow(arrow)),
            Expr::Class(class) => Some(Self::Class(&class.class)),
            Expr::Paren(ParenExpr { expr, .. })
            | Expr::TsAs(TsAsExpr { expr, .. })
            | Expr::TsSatisfies(TsSatisfiesExpr { expr, .. }) => Self::of(expr),
            Expr::Call(_) | Expr::Ident(_) | Expr::Member(_) | Expr::Cond(_) | Expr::Assign(_) | Expr::Await(_) => {
                Some(Self::Computed)
            }
            _ => None,
        }
    }

    /// A decorated declaration stands for what its decorators give, wherever that is written.
    fn range(self) -> Option<Range> {
        Some(range_of(match self {
            Self::Plain(function) if function.decorators.is_empty() => function.span,
            Self::Class(class) if class.decorators.is_empty() => class.span,
            Self::Arrow(arrow) => arrow.span,
            _ => return None,
        }))
    }

    /// The parameters of a function. A class has none that a spec could name.
    pub fn params(self) -> Option<Vec<&'a Pat>> {
        match self {
            Self::Plain(function) => Some(function.params.iter().map(|param| &param.pat).collect()),
            Self::Arrow(arrow) => Some(arrow.params.iter().collect()),
            Self::Class(_) | Self::Computed => None,
        }
    }

    /// Whether its annotation says that it returns no object.
    pub fn returns_primitive(self) -> bool {
        use TsKeywordTypeKind::{TsAnyKeyword, TsObjectKeyword, TsUnknownKeyword};
        let annotation = match self {
            Self::Plain(function) => function.return_type.as_ref(),
            Self::Arrow(arrow) => arrow.return_type.as_ref(),
            Self::Class(_) | Self::Computed => None,
        };
        match annotation.map(|it| &*it.type_ann) {
            Some(TsType::TsKeywordType(it)) => !matches!(it.kind, TsAnyKeyword | TsObjectKeyword | TsUnknownKeyword),
            other => matches!(other, Some(TsType::TsTypePredicate(_))),
        }
    }

    pub fn methods(self) -> Vec<Member<'a>> {
        let Self::Class(class) = self else { return Vec::new() };
        let method = |member: &'a ClassMember| match member {
            ClassMember::Method(method) if method.function.body.is_some() && method.kind != MethodKind::Setter => {
                Member::new(member, &method.key, method.is_static, method.accessibility, Self::Plain(&method.function))
            }
            ClassMember::ClassProp(field) => {
                Member::new(member, &field.key, field.is_static, field.accessibility, Self::of(field.value.as_ref()?)?)
            }
            _ => None,
        };
        // Of namesakes, the last field is what a caller gets, or else the last method.
        let slot = |(at, member): (usize, &'a ClassMember)| match member {
            ClassMember::ClassProp(it) if it.value.is_some() => Some(((key_name(&it.key)?, it.is_static), (true, at))),
            _ => method(member).map(|it| ((it.name, it.is_static), (false, at))),
        };
        let mut slots: Vec<_> = class.body.iter().enumerate().filter_map(slot).collect();
        slots.sort_by_key(|(_, rank)| *rank);
        let mut kept: Vec<usize> = FxHashMap::from_iter(slots).into_values().map(|(_, at)| at).collect();
        kept.sort_unstable();
        let mut members: Vec<Member> = kept.into_iter().filter_map(|at| method(&class.body[at])).collect();
        let of_instances: FxHashSet<String> =
            members.iter().filter(|member| !member.is_static).map(|member| member.name.clone()).collect();
        for member in members.iter_mut().filter(|member| member.is_static && of_instances.contains(&member.name)) {
            member.label = format!("static {}", member.name);
        }
        members
    }
}

/// A method, or a field that holds a function.
pub struct Member<'a> {
    pub name: String,
    /// Its name in patterns and reports, which is `static name` if instances have one of that name too.
    pub label: String,
    pub is_static: bool,
    pub is_public: bool,
    /// Where its declaration starts, with any decorators and modifiers.
    pub start: u32,
    pub span: Span,
    pub function: Function<'a>,
}

impl<'a> Member<'a> {
    fn new(
        member: &ClassMember,
        key: &PropName,
        is_static: bool,
        access: Option<Accessibility>,
        function: Function<'a>,
    ) -> Option<Self> {
        let name = key_name(key)?;
        let (is_public, start) = (access.is_none_or(|it| it == Accessibility::Public), range_of(member.span()).start);
        Some(Self { label: name.clone(), name, is_static, is_public, start, span: key.span(), function })
    }
}

pub struct Item<'a> {
    pub name: String,
    pub binding: EntryBinding,
    pub function: Function<'a>,
    pub span: Span,
    /// The whole declaration.
    pub extent: Range,
    /// Where a comment on it would end, which in `module.exports = { … }` is at its property.
    pub start: u32,
    pub exported_as: Vec<String>,
}

impl Item<'_> {
    pub fn names(&self) -> impl Iterator<Item = &String> {
        std::iter::once(&self.name).chain(&self.exported_as)
    }

    pub fn entry(&self, name: &str) -> Entry {
        Entry { code: self.function.range(), ..Entry::named(name, self.binding.clone(), range_of(self.span)) }
    }

    pub fn member_entry(&self, name: &str, member: Member) -> Entry {
        Entry {
            name: format!("{name}.{}", member.label),
            method: Some(Method { name: member.name, is_static: Some(member.is_static) }),
            range: range_of(member.span),
            code: member.function.range(),
            ..self.entry(name)
        }
    }
}

#[derive(Default)]
pub struct TopLevel<'a> {
    /// `None` where a later declaration of the same name has replaced one.
    items: Vec<Option<Item<'a>>>,
    /// The position of each binding's item.
    positions: FxHashMap<EntryBinding, usize>,
    /// Exports of a local name: that name, and the name it is exported as.
    aliases: Vec<(String, String)>,
    extent: Range,
}

impl<'a> TopLevel<'a> {
    pub fn of(program: &'a Program) -> Vec<Item<'a>> {
        let mut top = Self::default();
        module_syntax::items(program).for_each(|item| top.item(item));
        for (local, exported) in top.aliases {
            if let Some(item) = top.positions.get(&EntryBinding::Local(local)).and_then(|&at| top.items[at].as_mut()) {
                item.exported_as.push(exported);
            }
        }
        top.items.into_iter().flatten().collect()
    }

    fn local(&mut self, name: &'a Ident, function: Function<'a>) {
        let binding = EntryBinding::Local(name.sym.to_string());
        let (span, extent) = (name.span, self.extent);
        let name = name.sym.to_string();
        self.add(Item { name, binding, function, span, extent, start: extent.start, exported_as: Vec::new() });
    }

    fn add(&mut self, item: Item<'a>) {
        if let Some(earlier) = self.positions.insert(item.binding.clone(), self.items.len()) {
            self.items[earlier] = None;
        }
        self.items.push(Some(item));
    }

    fn anonymous(&mut self, export: &Export, own_name: Option<&Ident>, function: Function<'a>) {
        let (exported, is_default) = (export.name.to_string(), export.name == DEFAULT);
        self.add(Item {
            name: own_name.filter(|_| is_default).map_or(&export.name, |name| &name.sym).to_string(),
            binding: match is_default && (export.is_member || export.is_property) {
                true => EntryBinding::DefaultProperty,
                false => EntryBinding::Export(exported.clone()),
            },
            function,
            span: own_name.map_or(export.name_span, |name| name.span),
            extent: self.extent,
            start: if export.is_property { range_of(export.span).start } else { self.extent.start },
            exported_as: vec![exported],
        });
    }

    fn item(&mut self, item: module_syntax::Item<'a>) {
        self.extent = range_of(item.span());
        item.declaration().into_iter().for_each(|declaration| self.declaration(declaration));
        match (item, item.named_default()) {
            (module_syntax::Item::Statement(statement), _) => {
                module_syntax::assignments(statement)
                    .into_iter()
                    .for_each(|(_, assignment)| self.assignment(assignment));
            }
            (_, Some((_, Function::Plain(overload)))) if overload.body.is_none() => {}
            (_, named) => named.into_iter().for_each(|(name, function)| self.local(name, function)),
        }
        item.exports().into_iter().flatten().filter(|export| !export.is_type).for_each(|export| self.export(export));
    }

    fn export(&mut self, export: Export<'a>) {
        if let Some(local) = export.local() {
            return self.aliases.push((local.sym.to_string(), export.name.to_string()));
        }
        let (own_name, function) = match export.value {
            Exported::Value(value) => match value.unwrap_parens() {
                Expr::Fn(FnExpr { ident, .. }) | Expr::Class(ClassExpr { ident, .. }) => {
                    (ident.as_ref(), Function::of(value))
                }
                _ => (None, Function::of(value)),
            },
            Exported::Unnamed(function) => (None, Some(function)),
            Exported::From { ref name, .. } => (None, name.as_ref().map(|_| Function::Computed)),
            Exported::Local(_) | Exported::Interface => return,
        };
        function.into_iter().for_each(|function| self.anonymous(&export, own_name, function));
    }

    fn declaration(&mut self, declaration: &'a Decl) {
        match declaration {
            Decl::Fn(named) if named.function.body.is_some() => {
                self.local(&named.ident, Function::Plain(&named.function))
            }
            Decl::Class(named) if !named.declare => self.local(&named.ident, Function::Class(&named.class)),
            Decl::Var(variables) => {
                for variable in &variables.decls {
                    if let (Pat::Ident(name), Some(function)) =
                        (&variable.name, variable.init.as_deref().and_then(Function::of))
                    {
                        self.local(&name.id, function);
                    }
                }
            }
            _ => {}
        }
    }

    /// `name = function () {}`.
    fn assignment(&mut self, assignment: &'a AssignExpr) {
        let function = Function::of(&assignment.right).filter(|function| !matches!(function, Function::Computed));
        if let Some((name, function)) = assignment.left.as_ident().zip(function) {
            self.local(&name.id, function);
        }
    }
}
