//! What one top-level statement imports or exports, in ES modules, in CommonJS and in TypeScript's own forms.

use swc_atoms::Atom;
use swc_common::{BytePos, Span, Spanned};
use swc_ecma_ast::*;

use super::Function;
use super::early_errors::each_binding;

pub const DEFAULT: &str = "default";
/// The property by which CommonJS says that its `default` is a default export.
pub const MARK: &str = "__esModule";

/// A statement or a declaration at the top level of a file or of a namespace.
#[derive(Clone, Copy)]
pub enum Item<'a> {
    Statement(&'a Stmt),
    Module(&'a ModuleDecl),
}

/// A name that stands for something of another module.
pub struct Import<'a> {
    pub local: &'a Ident,
    pub specifier: Atom,
    /// `None` for the whole module.
    pub name: Option<Atom>,
    pub is_type: bool,
    pub span: Span,
}

pub struct Export<'a> {
    pub name: Atom,
    pub value: Exported<'a>,
    pub is_type: bool,
    /// The name, or what stands for it, such as the words `export default`.
    pub name_span: Span,
    /// The statement, or its part that makes this export.
    pub span: Span,
    /// Whether it is a property of `module.exports = { … }`.
    pub is_property: bool,
    /// Whether it is `exports.name = value`.
    pub is_member: bool,
    /// Whether Node's lexer is sure to find it. In a literal, it stops at the first value that is more than a name.
    pub is_plain: bool,
}

pub enum Exported<'a> {
    Local(&'a Ident),
    /// `export default value`, or `exports.name = value`.
    Value(&'a Expr),
    /// A function, class or method that has no name of its own.
    Unnamed(Function<'a>),
    Interface,
    /// `name` is `None` for the whole module.
    From {
        specifier: Atom,
        name: Option<Atom>,
    },
}

/// The module that a declaration names after `from`, and whether only its types are wanted.
pub struct Request {
    pub specifier: Atom,
    pub is_type: bool,
}

pub fn items(program: &Program) -> impl Iterator<Item = Item<'_>> + Clone {
    let (statements, items): (&[Stmt], &[ModuleItem]) = match program {
        Program::Script(script) => (&script.body, &[]),
        Program::Module(module) => (&[], &module.body),
    };
    statements.iter().map(Item::Statement).chain(items.iter().map(Item::from))
}

impl<'a> From<&'a ModuleItem> for Item<'a> {
    fn from(item: &'a ModuleItem) -> Self {
        match item {
            ModuleItem::Stmt(statement) => Self::Statement(statement),
            ModuleItem::ModuleDecl(declaration) => Self::Module(declaration),
        }
    }
}

impl<'a> Item<'a> {
    pub fn span(self) -> Span {
        match self {
            Self::Statement(statement) => statement.span(),
            Self::Module(declaration) => declaration.span(),
        }
    }

    /// The declaration, with or without `export` before it.
    pub fn declaration(self) -> Option<&'a Decl> {
        match self {
            Self::Statement(statement) => statement.as_decl(),
            Self::Module(declaration) => declaration.as_export_decl().map(|export| &export.decl),
        }
    }

    /// The `f` of `export default function f() {}`, which is declared as well as exported.
    pub fn named_default(self) -> Option<(&'a Ident, Function<'a>)> {
        let Self::Module(ModuleDecl::ExportDefaultDecl(export)) = self else { return None };
        match &export.decl {
            DefaultDecl::Fn(named) => Some((named.ident.as_ref()?, Function::Plain(&named.function))),
            DefaultDecl::Class(named) => Some((named.ident.as_ref()?, Function::Class(&named.class))),
            DefaultDecl::TsInterfaceDecl(_) => None,
        }
    }

    /// The names that it declares, apart from imports and types.
    pub fn declared_names(self) -> Vec<&'a Ident> {
        match (self.declaration(), self.named_default()) {
            (Some(Decl::TsInterface(_) | Decl::TsTypeAlias(_)), _) => Vec::new(),
            (Some(declaration), _) => names_in(declaration),
            (None, named) => named.map(|(name, _)| name).into_iter().collect(),
        }
    }

    /// `import name = require("…")`, or `import name = Some.path`.
    pub fn import_equals(self) -> Option<&'a TsImportEqualsDecl> {
        if let Self::Module(ModuleDecl::TsImportEquals(import)) = self { Some(import) } else { None }
    }

    pub fn request(self) -> Option<Request> {
        let (from, is_type) = match self {
            Self::Module(ModuleDecl::Import(import)) => (&*import.src, import.type_only),
            Self::Module(ModuleDecl::ExportAll(export)) => (&*export.src, export.type_only),
            Self::Module(ModuleDecl::ExportNamed(export)) => (export.src.as_deref()?, export.type_only),
            _ => return None,
        };
        Some(Request { specifier: text_of(from), is_type })
    }

    /// The request of `export * from`.
    pub fn star(self) -> Option<Request> {
        self.request().filter(|_| matches!(self, Self::Module(ModuleDecl::ExportAll(_))))
    }

    /// Whether it takes names from a module, or has braces for none, as against `import "…"` and `export *`.
    pub fn lists_names(self, text: &str) -> bool {
        match self {
            Self::Module(ModuleDecl::Import(import)) => {
                let head = super::range_of(import.span).start as usize..super::range_of(import.src.span).start as usize;
                !import.specifiers.is_empty() || text.get(head).is_some_and(|head| head.contains('{'))
            }
            Self::Module(ModuleDecl::ExportNamed(list)) => !list.specifiers.iter().any(ExportSpecifier::is_namespace),
            _ => false,
        }
    }

    pub fn is_import(self) -> bool {
        matches!(self, Self::Module(ModuleDecl::Import(_)))
    }

    /// What an `import … from` declares.
    pub fn imports(self) -> Vec<Import<'a>> {
        let Self::Module(ModuleDecl::Import(import)) = self else { return Vec::new() };
        let one = |item: &'a ImportSpecifier| Import {
            local: item.local(),
            specifier: text_of(&import.src),
            name: match item {
                ImportSpecifier::Named(named) => Some(named.imported.as_ref().map_or(named.local.sym.clone(), name_of)),
                ImportSpecifier::Default(_) => Some(DEFAULT.into()),
                ImportSpecifier::Namespace(_) => None,
            },
            is_type: import.type_only || item.is_type_only(),
            span: item.span(),
        };
        import.specifiers.iter().map(one).collect()
    }

    /// `None` if it is not a statement that exports. `default` also stands for `module.exports` as a whole.
    pub fn exports(self) -> Option<Vec<Export<'a>>> {
        match self {
            Self::Module(declaration) => self.declared_exports(declaration),
            Self::Statement(statement) => {
                let assigned = assignments(statement).into_iter().filter_map(|(span, it)| assigned_exports(span, it));
                assigned.reduce(|all, more| all.into_iter().chain(more).collect())
            }
        }
    }

    fn declared_exports(self, declaration: &'a ModuleDecl) -> Option<Vec<Export<'a>>> {
        let span = declaration.span();
        let local =
            |name: &'a Ident, is_type| Export { is_type, ..Export::new(&name.sym, Exported::Local(name), span) };
        let default = |value, is_type| {
            let name_span = span.with_hi(span.hi.min(span.lo + BytePos("export default".len() as u32)));
            vec![Export { name_span, is_type, ..Export::new(DEFAULT, value, span) }]
        };
        Some(match declaration {
            ModuleDecl::ExportDecl(ExportDecl { decl, .. }) => {
                names_in(decl).into_iter().map(|name| local(name, is_erased(decl))).collect()
            }
            ModuleDecl::ExportDefaultDecl(ExportDefaultDecl { decl, .. }) => {
                let (value, is_type) = match decl {
                    DefaultDecl::Fn(it) => {
                        (Exported::Unnamed(Function::Plain(&it.function)), it.function.body.is_none())
                    }
                    DefaultDecl::Class(it) => (Exported::Unnamed(Function::Class(&it.class)), false),
                    DefaultDecl::TsInterfaceDecl(_) => (Exported::Interface, true),
                };
                default(self.named_default().map_or(value, |(name, _)| Exported::Local(name)), is_type)
            }
            ModuleDecl::ExportDefaultExpr(export) => default(Exported::Value(&export.expr), false),
            ModuleDecl::TsExportAssignment(export) => vec![Export::new(DEFAULT, Exported::Value(&export.expr), span)],
            ModuleDecl::TsImportEquals(import) if import.is_export => vec![local(&import.id, import.is_type_only)],
            ModuleDecl::ExportNamed(list) => list.specifiers.iter().filter_map(|item| listed(list, item)).collect(),
            _ => return None,
        })
    }
}

impl<'a> Export<'a> {
    fn new(name: &str, value: Exported<'a>, span: Span) -> Self {
        let (is_type, is_property, is_member) = Default::default();
        Self { name: name.into(), value, is_type, name_span: span, span, is_property, is_member, is_plain: true }
    }

    /// The name whose value it exports, if it is written as no more than that.
    pub fn local(&self) -> Option<&'a Ident> {
        match self.value {
            Exported::Local(name) => Some(name),
            Exported::Value(value) => value.unwrap_parens().as_ident(),
            _ => None,
        }
    }
}

fn listed<'a>(list: &'a NamedExport, item: &'a ExportSpecifier) -> Option<Export<'a>> {
    let (exported, original, is_type) = match item {
        ExportSpecifier::Named(it) => (it.exported.as_ref().unwrap_or(&it.orig), Some(&it.orig), it.is_type_only),
        ExportSpecifier::Namespace(all) => (&all.name, None, false),
        ExportSpecifier::Default(_) => return None,
    };
    let value = match (&list.src, original) {
        (Some(from), _) => Exported::From { specifier: text_of(from), name: original.map(name_of) },
        (None, Some(ModuleExportName::Ident(local))) => Exported::Local(local),
        (None, _) => return None,
    };
    let span = if original.is_some() { item.span() } else { list.span };
    Some(Export { is_type: is_type || list.type_only, ..Export::new(&name_of(exported), value, span) })
}

/// The plain assignments that a statement consists of, each with its own statement's place. They may be guarded, as in
/// `if (typeof module !== "undefined") module.exports = …`.
pub fn assignments(statement: &Stmt) -> Vec<(Span, &AssignExpr)> {
    match statement {
        Stmt::If(guarded) => assignments(&guarded.cons),
        Stmt::Block(block) => block.stmts.iter().flat_map(assignments).collect(),
        Stmt::Expr(it) => {
            Vec::from_iter(it.expr.as_assign().filter(|it| it.op == AssignOp::Assign).map(|a| (it.span, a)))
        }
        _ => Vec::new(),
    }
}

fn assigned_exports(span: Span, assignment: &AssignExpr) -> Option<Vec<Export<'_>>> {
    let target = assignment.left.as_simple()?.as_member()?;
    let is_member = !is_module_exports(target);
    let whole = |name, name_span| {
        vec![Export { name_span, is_member, ..Export::new(name, Exported::Value(&assignment.right), span) }]
    };
    if is_member {
        return exported_member(target).map(|name| whole(&name.sym, name.span));
    }
    Some(match assignment.right.unwrap_parens() {
        Expr::Object(object) => {
            let is_name = |property: &Prop| match property {
                Prop::KeyValue(pair) => pair.key.is_ident() && pair.value.is_ident(),
                other => other.is_shorthand(),
            };
            let is_plain = assignment.right.is_object()
                && object.props.iter().all(|it| it.as_prop().is_some_and(|it| is_name(it)));
            let exports = object.props.iter().filter_map(|it| exported_property(it.as_prop()?));
            exports.map(|export| Export { is_plain, ..export }).collect()
        }
        _ => whole(DEFAULT, target.span),
    })
}

fn exported_property(property: &Prop) -> Option<Export<'_>> {
    let (name, name_span, value) = match property {
        Prop::Shorthand(name) => (name.sym.to_string(), name.span, Exported::Local(name)),
        Prop::KeyValue(pair) => (key_name(&pair.key)?, pair.key.span(), Exported::Value(&pair.value)),
        Prop::Method(it) => (key_name(&it.key)?, it.key.span(), Exported::Unnamed(Function::Plain(&it.function))),
        _ => return None,
    };
    Some(Export { name_span, is_property: true, ..Export::new(&name, value, property.span()) })
}

fn is_module_exports(member: &MemberExpr) -> bool {
    member.obj.is_ident_ref_to("module") && member.prop.is_ident_with("exports")
}

/// The `name` of `exports.name` or `module.exports.name`.
pub fn exported_member(member: &MemberExpr) -> Option<&IdentName> {
    let is_exports = member.obj.is_ident_ref_to("exports") || member.obj.as_member().is_some_and(is_module_exports);
    member.prop.as_ident().filter(|_| is_exports)
}

/// The module that `require("…")` names.
pub fn required(call: &CallExpr) -> Option<Atom> {
    call.callee.as_expr().filter(|callee| callee.is_ident_ref_to("require")).and_then(|_| named_module(&call.args))
}

/// The first argument of `require` or `import`, if it is fixed text.
pub fn named_module(args: &[ExprOrSpread]) -> Option<Atom> {
    match args.first()?.expr.unwrap_parens() {
        Expr::Lit(Lit::Str(text)) => Some(text_of(text)),
        Expr::Tpl(template) if template.exprs.is_empty() => template.quasis[0].cooked.as_ref()?.as_atom().cloned(),
        _ => None,
    }
}

/// Every name that a declaration brings in, those of types included.
pub fn names_in(declaration: &Decl) -> Vec<&Ident> {
    let mut names = Vec::new();
    match declaration {
        Decl::Fn(FnDecl { ident, .. }) | Decl::Class(ClassDecl { ident, .. }) => names.push(ident),
        Decl::Var(variables) => {
            variables.decls.iter().for_each(|it| each_binding(&it.name, &mut |name| names.push(name)))
        }
        Decl::TsEnum(named) => names.push(&named.id),
        Decl::TsInterface(named) => names.push(&named.id),
        Decl::TsTypeAlias(named) => names.push(&named.id),
        Decl::TsModule(namespace) => names.extend(namespace.id.as_ident()),
        Decl::Using(_) => {}
    }
    names
}

/// Whether TypeScript emits nothing for a declaration.
pub fn is_erased(declaration: &Decl) -> bool {
    match declaration {
        Decl::Class(class) => class.declare,
        Decl::Fn(function) => function.function.body.is_none(),
        Decl::Var(variables) => variables.declare,
        Decl::TsEnum(named) => named.declare,
        Decl::TsInterface(_) | Decl::TsTypeAlias(_) => true,
        Decl::TsModule(namespace) => namespace.declare || !namespace.body.as_ref().is_some_and(has_values),
        Decl::Using(_) => false,
    }
}

/// Whether it is a `const enum`, or a namespace with one inside.
pub fn has_const_enum(declaration: &Decl) -> bool {
    let mut body = declaration.as_ts_module().and_then(|namespace| namespace.body.as_ref());
    while let Some(TsNamespaceBody::TsNamespaceDecl(inner)) = body {
        body = Some(&inner.body);
    }
    let items = body.and_then(TsNamespaceBody::as_ts_module_block).into_iter().flat_map(|block| &block.body);
    declaration.as_ts_enum().is_some_and(|it| it.is_const)
        || items.filter_map(|item| Item::from(item).declaration()).any(has_const_enum)
}

fn has_values(namespace: &TsNamespaceBody) -> bool {
    let is_value = |item: Item| match item.import_equals() {
        Some(alias) => alias.is_export,
        None => !item.declaration().is_some_and(is_erased),
    };
    match namespace {
        TsNamespaceBody::TsModuleBlock(block) => block.body.iter().map(Item::from).any(is_value),
        TsNamespaceBody::TsNamespaceDecl(inner) => has_values(&inner.body),
    }
}

/// `a.b.c` as its first name and the names after it.
pub fn path_of(entity: &TsEntityName) -> (&Ident, Vec<&Atom>) {
    let (mut entity, mut names) = (entity, Vec::new());
    loop {
        match entity {
            TsEntityName::Ident(root) => return (root, names.into_iter().rev().collect()),
            TsEntityName::TsQualifiedName(qualified) => {
                names.push(&qualified.right.sym);
                entity = &qualified.left;
            }
        }
    }
}

pub fn key_name(key: &PropName) -> Option<String> {
    match key {
        PropName::Ident(name) => Some(name.sym.to_string()),
        PropName::Str(text) => text.value.as_str().map(str::to_owned),
        _ => None,
    }
}

pub fn member_name(member: &TsEnumMember) -> Atom {
    match &member.id {
        TsEnumMemberId::Ident(name) => name.sym.clone(),
        TsEnumMemberId::Str(name) => text_of(name),
    }
}

pub fn text_of(text: &Str) -> Atom {
    Atom::from(&*text.value.to_string_lossy())
}

fn name_of(name: &ModuleExportName) -> Atom {
    name.atom().into_owned()
}
