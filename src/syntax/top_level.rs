//! The functions and classes that a file declares or exports at its top level.

use rustc_hash::{FxHashMap, FxHashSet};
use swc_common::{Span, Spanned};
use swc_ecma_ast::*;

use super::{Entry, EntryBinding, Method, names_in, range_of};
use crate::source::Range;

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

    /// The parameters of a function. A class has none that a spec could name.
    pub fn params(self) -> Option<Vec<&'a Pat>> {
        match self {
            Self::Plain(function) => Some(function.params.iter().map(|param| &param.pat).collect()),
            Self::Arrow(arrow) => Some(arrow.params.iter().collect()),
            Self::Class(_) | Self::Computed => None,
        }
    }

    pub fn methods(self) -> Vec<Member<'a>> {
        let Self::Class(class) = self else { return Vec::new() };
        let method = |member: &'a ClassMember| match member {
            ClassMember::Method(method) if method.function.body.is_some() && method.kind != MethodKind::Setter => {
                Member::new(&method.key, method.is_static, Self::Plain(&method.function))
            }
            ClassMember::ClassProp(field) => Member::new(&field.key, field.is_static, Self::of(field.value.as_ref()?)?),
            _ => None,
        };
        let mut members: Vec<Member> = class.body.iter().filter_map(method).collect();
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
    pub span: Span,
    pub function: Function<'a>,
}

impl<'a> Member<'a> {
    fn new(key: &PropName, is_static: bool, function: Function<'a>) -> Option<Self> {
        let name = key_name(key)?;
        Some(Self { label: name.clone(), name, is_static, span: key.span(), function })
    }
}

pub struct Item<'a> {
    pub name: String,
    pub binding: EntryBinding,
    pub function: Function<'a>,
    pub span: Span,
    /// The whole declaration.
    pub extent: Range,
    pub exported_as: Vec<String>,
}

impl Item<'_> {
    pub fn entry(&self, name: &str) -> Entry {
        Entry { name: name.to_owned(), binding: self.binding.clone(), method: None, range: range_of(self.span) }
    }

    pub fn member_entry(&self, name: &str, member: Member) -> Entry {
        Entry {
            name: format!("{name}.{}", member.label),
            method: Some(Method { name: member.name, is_static: Some(member.is_static) }),
            range: range_of(member.span),
            ..self.entry(name)
        }
    }
}

#[derive(Default)]
pub struct TopLevel<'a> {
    /// `None` where a later declaration of the same name has replaced one.
    items: Vec<Option<Item<'a>>>,
    /// The position of each local name's item.
    locals: FxHashMap<&'a str, usize>,
    /// Exports of a local name: that name, and the name it is exported as.
    aliases: Vec<(String, String)>,
    extent: Range,
}

impl<'a> TopLevel<'a> {
    pub fn of(program: &'a Program) -> Vec<Item<'a>> {
        let mut top = Self::default();
        match program {
            Program::Script(script) => script.body.iter().for_each(|statement| top.statement(statement)),
            Program::Module(module) => module.body.iter().for_each(|item| match item {
                ModuleItem::Stmt(statement) => top.statement(statement),
                ModuleItem::ModuleDecl(declaration) => top.module_declaration(declaration),
            }),
        }
        for (local, exported) in top.aliases {
            if let Some(item) = top.locals.get(local.as_str()).and_then(|&at| top.items[at].as_mut()) {
                item.exported_as.push(exported);
            }
        }
        top.items.into_iter().flatten().collect()
    }

    fn local(&mut self, name: &'a Ident, function: Function<'a>) {
        let binding = EntryBinding::Local(name.sym.to_string());
        if let Some(earlier) = self.locals.insert(&name.sym, self.items.len()) {
            self.items[earlier] = None;
        }
        let (span, extent) = (name.span, self.extent);
        let name = name.sym.to_string();
        self.items.push(Some(Item { name, binding, function, span, extent, exported_as: Vec::new() }));
    }

    fn anonymous(&mut self, exported: &str, own_name: Option<&Ident>, span: Span, function: Function<'a>) {
        self.items.push(Some(Item {
            name: own_name.filter(|_| exported == "default").map_or(exported, |name| &name.sym).to_owned(),
            binding: EntryBinding::Export(exported.to_owned()),
            function,
            span: own_name.map_or(span, |name| name.span),
            extent: self.extent,
            exported_as: vec![exported.to_owned()],
        }));
    }

    fn export_value(&mut self, exported: &str, span: Span, value: &'a Expr) {
        match value.unwrap_parens() {
            Expr::Ident(local) => self.aliases.push((local.sym.to_string(), exported.to_owned())),
            Expr::Fn(named) => self.anonymous(exported, named.ident.as_ref(), span, Function::Plain(&named.function)),
            Expr::Class(named) => self.anonymous(exported, named.ident.as_ref(), span, Function::Class(&named.class)),
            other => {
                Function::of(other).into_iter().for_each(|function| self.anonymous(exported, None, span, function))
            }
        }
    }

    fn statement(&mut self, statement: &'a Stmt) {
        self.extent = range_of(statement.span());
        match statement {
            Stmt::Decl(declaration) => self.declaration(declaration),
            Stmt::Expr(ExprStmt { expr, .. }) => self.assignment(expr),
            // `if (typeof module !== "undefined") module.exports = …`
            Stmt::If(guarded) => match &*guarded.cons {
                Stmt::Block(block) => {
                    block.stmts.iter().filter_map(Stmt::as_expr).for_each(|inner| self.assignment(&inner.expr));
                }
                Stmt::Expr(inner) => self.assignment(&inner.expr),
                _ => {}
            },
            _ => {}
        }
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

    fn assignment(&mut self, expression: &'a Expr) {
        let Expr::Assign(AssignExpr { op: AssignOp::Assign, left: AssignTarget::Simple(target), right, .. }) =
            expression
        else {
            return;
        };
        match target {
            SimpleAssignTarget::Ident(name) => match Function::of(right) {
                None | Some(Function::Computed) => {}
                Some(function) => self.local(&name.id, function),
            },
            SimpleAssignTarget::Member(member) if is_module_exports(member) => match right.unwrap_parens() {
                Expr::Object(object) => {
                    object.props.iter().filter_map(PropOrSpread::as_prop).for_each(|p| self.property(p))
                }
                value => self.export_value("default", member.span, value),
            },
            SimpleAssignTarget::Member(MemberExpr { obj, prop: MemberProp::Ident(name), .. })
                if obj.is_ident_ref_to("exports") || obj.as_member().is_some_and(is_module_exports) =>
            {
                self.export_value(&name.sym, name.span, right);
            }
            _ => {}
        }
    }

    fn property(&mut self, property: &'a Prop) {
        match property {
            Prop::Shorthand(name) => self.aliases.push((name.sym.to_string(), name.sym.to_string())),
            Prop::KeyValue(pair) => {
                key_name(&pair.key).iter().for_each(|name| self.export_value(name, pair.key.span(), &pair.value));
            }
            Prop::Method(method) => key_name(&method.key).iter().for_each(|name| {
                self.anonymous(name, None, method.key.span(), Function::Plain(&method.function));
            }),
            _ => {}
        }
    }

    fn module_declaration(&mut self, declaration: &'a ModuleDecl) {
        self.extent = range_of(declaration.span());
        // The words `export default`.
        let keywords = declaration.span().with_hi(declaration.span_lo() + swc_common::BytePos(14));
        match declaration {
            ModuleDecl::ExportDecl(export) => {
                self.declaration(&export.decl);
                self.aliases.extend(names_in(&export.decl).into_iter().map(|name| (name.clone(), name)));
            }
            ModuleDecl::ExportDefaultDecl(export) => {
                let (name, function) = match &export.decl {
                    DefaultDecl::Fn(named) if named.function.body.is_some() => {
                        (&named.ident, Function::Plain(&named.function))
                    }
                    DefaultDecl::Class(named) => (&named.ident, Function::Class(&named.class)),
                    _ => return,
                };
                match name {
                    Some(name) => {
                        self.local(name, function);
                        self.aliases.push((name.sym.to_string(), "default".into()));
                    }
                    None => self.anonymous("default", None, keywords, function),
                }
            }
            ModuleDecl::ExportDefaultExpr(export) => self.export_value("default", keywords, &export.expr),
            ModuleDecl::TsExportAssignment(export) => self.export_value("default", export.span, &export.expr),
            ModuleDecl::ExportNamed(export) if !export.type_only => {
                for named in export.specifiers.iter().filter_map(ExportSpecifier::as_named) {
                    let exported = named.exported.as_ref().unwrap_or(&named.orig).atom().to_string();
                    match export.src {
                        Some(_) => self.anonymous(&exported, None, named.span, Function::Computed),
                        None => self.aliases.push((named.orig.atom().to_string(), exported)),
                    }
                }
            }
            _ => {}
        }
    }
}

fn is_module_exports(member: &MemberExpr) -> bool {
    member.obj.is_ident_ref_to("module") && member.prop.is_ident_with("exports")
}

fn key_name(key: &PropName) -> Option<String> {
    match key {
        PropName::Ident(name) => Some(name.sym.to_string()),
        PropName::Str(text) => text.value.as_str().map(str::to_owned),
        _ => None,
    }
}
