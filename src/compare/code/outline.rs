//! A file as its top-level declarations and its exports.

use std::sync::Arc;

use indexmap::IndexSet;
use rustc_hash::{FxHashMap, FxHashSet};
use swc_common::{Span, Spanned};
use swc_ecma_ast::*;
use swc_ecma_visit::{Visit, VisitWith};

use super::body::Body;
use crate::source::{Place, Range, Source};
use crate::syntax::{self, Parsed, SyntaxError, each_binding, range_of};

pub struct Outline {
    pub source: Arc<Source>,
    pub parsed: Parsed,
    pub items: Vec<Item>,
    pub exports: Vec<Export>,
    /// What `export * from` names.
    pub passed_on: Vec<String>,
    /// For each top-level name, the other items that mention it.
    users: FxHashMap<String, Vec<usize>>,
}

pub struct Item {
    /// Empty for a statement. A value that is exported with no name of its own is `exports.NAME`.
    pub name: String,
    pub kind: Kind,
    pub range: Range,
    /// Where its statement starts, above which its documentation stands.
    pub start: u32,
    /// The top-level names that it mentions.
    pub uses: Vec<String>,
    /// The name whose property it sets, as `Table.prototype.get = …` does.
    pub extends: Option<String>,
    /// Whether it is declared with `const`.
    pub is_constant: bool,
    /// Whether it holds a class with a block that runs as the class is made.
    pub has_static_block: bool,
    pub body: Body,
}

#[derive(Clone, PartialEq)]
pub enum Kind {
    Function,
    Value,
    Type,
    /// `name` is `None` for the whole module.
    Import {
        specifier: String,
        name: Option<String>,
    },
    Statement,
}

pub struct Export {
    pub name: String,
    /// The item that it is.
    pub local: String,
}

impl Outline {
    pub fn of(source: &Arc<Source>) -> Result<Self, SyntaxError> {
        let parsed = syntax::parse(source)?;
        let mut reader = Reader::default();
        match &parsed.program {
            Program::Script(script) => script.body.iter().for_each(|statement| reader.statement(statement)),
            Program::Module(module) => module.body.iter().for_each(|item| match item {
                ModuleItem::Stmt(statement) => reader.statement(statement),
                ModuleItem::ModuleDecl(declaration) => reader.module_declaration(declaration),
            }),
        }
        let Reader { mut items, exports, passed_on, declared, .. } = reader;
        let mut mentions = Mentions { declared, found: Vec::new(), static_blocks: Vec::new() };
        parsed.program.visit_with(&mut mentions);
        mentions.found.sort();
        for item in items.iter_mut().filter(|item| !matches!(item.kind, Kind::Import { .. })) {
            let from = mentions.found.partition_point(|(at, _)| *at < item.range.start);
            let within = mentions.found[from..].iter().take_while(|(at, _)| *at < item.range.end);
            item.uses = within.map(|(_, name)| name.clone()).collect::<IndexSet<_>>().into_iter().collect();
            item.has_static_block = mentions.static_blocks.iter().any(|block| item.range.contains(*block));
        }
        Body::fill(&mut items, source, &parsed);
        let mut users = FxHashMap::<String, Vec<usize>>::default();
        for (index, item) in items.iter().enumerate() {
            for name in item.uses.iter().filter(|name| **name != item.name) {
                users.entry(name.clone()).or_default().push(index);
            }
        }
        Ok(Self { source: source.clone(), parsed, items, exports, passed_on, users })
    }

    pub fn users(&self, item: &Item) -> &[usize] {
        self.users.get(&item.name).map_or(&[], Vec::as_slice)
    }

    /// An item, and all that lead to it without passing through a `barrier`.
    pub fn dependents(&self, index: usize, barrier: impl Fn(&Item) -> bool) -> IndexSet<usize> {
        let (mut found, mut at) = (IndexSet::from([index]), 0);
        while let Some(item) = found.get_index(at).map(|index| &self.items[*index]) {
            found.extend(if barrier(item) { &[] } else { self.users(item) });
            at += 1;
        }
        found
    }

    pub fn place(&self, item: &Item) -> Place {
        self.source.place(item.range)
    }

    /// A script that exports nothing, whose functions are globals for others to call.
    pub fn is_bare(&self) -> bool {
        self.exports.is_empty() && self.passed_on.is_empty() && !self.parsed.program.is_module()
    }

    /// Each name that the file offers, with its item's name. A bare script offers the functions that it does not call.
    pub fn offered(&self) -> Vec<(&str, &str)> {
        if !self.is_bare() {
            return self.exports.iter().map(|export| (&*export.name, &*export.local)).collect();
        }
        let is_called = |item: &Item| {
            self.items
                .iter()
                .any(|it| it.kind != Kind::Statement && it.name != item.name && it.uses.contains(&item.name))
        };
        let roots = self.items.iter().filter(|item| item.kind == Kind::Function && !is_called(item));
        roots.map(|item| (&*item.name, &*item.name)).collect()
    }

    /// The `/** … */` comment right above an item, if it says anything.
    pub fn documentation(&self, item: &Item) -> Option<&str> {
        let above = self.source.text[..item.start as usize].trim_end().strip_suffix("*/")?;
        let comment = above[above.rfind("/*")?..].strip_prefix("/**")?;
        comment.contains(char::is_alphabetic).then_some(comment)
    }
}

#[derive(Default)]
struct Reader {
    items: Vec<Item>,
    exports: Vec<Export>,
    passed_on: Vec<String>,
    declared: FxHashSet<Id>,
    /// The start of the statement being read.
    start: u32,
}

fn kind_of(value: &Expr) -> Kind {
    match value {
        Expr::Fn(_) | Expr::Arrow(_) | Expr::Class(_) => Kind::Function,
        Expr::Paren(ParenExpr { expr, .. }) | Expr::TsAs(TsAsExpr { expr, .. }) => kind_of(expr),
        _ => required(value).map_or(Kind::Value, |specifier| Kind::Import { specifier, name: None }),
    }
}

/// The module that `require("…")` names.
fn required(value: &Expr) -> Option<String> {
    let call = value.as_call().filter(|call| call.callee.as_expr().is_some_and(|it| it.is_ident_ref_to("require")))?;
    Some(call.args.first()?.expr.as_lit()?.as_str()?.value.as_str()?.to_owned())
}

fn is_exports(value: &Expr) -> bool {
    value.is_ident_ref_to("exports") || value.as_member().is_some_and(is_module_exports)
}

fn is_module_exports(member: &MemberExpr) -> bool {
    member.obj.is_ident_ref_to("module") && member.prop.is_ident_with("exports")
}

fn key_text(key: &PropName) -> Option<String> {
    key.as_ident().map(|name| name.sym.to_string()).or_else(|| Some(key.as_str()?.value.as_str()?.to_owned()))
}

impl Reader {
    fn add(&mut self, name: String, kind: Kind, span: Span) {
        let (uses, extends, is_constant, has_static_block, body) = Default::default();
        let (range, start) = (range_of(span), self.start);
        let item = Item { name, kind, range, start, uses, extends, is_constant, has_static_block, body };
        match self.items.last_mut() {
            // The signatures of an overloaded function come before its body, and make one item with it.
            Some(last) if last.kind == Kind::Function && item.kind == Kind::Function && last.name == item.name => {
                last.range.end = item.range.end;
            }
            _ => self.items.push(item),
        }
    }

    fn declare(&mut self, name: &Ident, kind: Kind, span: Span) {
        self.declared.insert(name.to_id());
        self.add(name.sym.to_string(), kind, span);
    }

    fn export(&mut self, name: &str, local: &str) {
        if !self.exports.iter().any(|export| export.name == name) {
            self.exports.push(Export { name: name.to_owned(), local: local.to_owned() });
        }
    }

    fn export_unnamed(&mut self, name: &str, kind: Kind, span: Span) {
        self.export(name, &format!("exports.{name}"));
        self.add(format!("exports.{name}"), kind, span);
    }

    fn export_value(&mut self, name: &str, value: &Expr, span: Span) {
        match value.unwrap_parens() {
            Expr::Ident(local) => self.export(name, &local.sym),
            other => self.export_unnamed(name, kind_of(other), span),
        }
    }

    fn statement(&mut self, statement: &Stmt) {
        self.start = range_of(statement.span()).start;
        match statement {
            Stmt::Decl(declaration) => self.declaration(declaration),
            Stmt::Empty(_) => {}
            Stmt::Expr(directive) if directive.expr.is_lit() => {}
            _ if self.commonjs(statement) => {}
            _ => {
                self.add(String::new(), Kind::Statement, statement.span());
                let target = statement.as_expr().and_then(|it| it.expr.as_assign()?.left.as_simple()?.as_member());
                let root = std::iter::successors(target, |member| member.obj.as_member()).last();
                if let Some(item) = self.items.last_mut() {
                    item.extends = root.and_then(|member| Some(member.obj.as_ident()?.sym.to_string()));
                }
            }
        }
    }

    /// Reads a statement that exports, and says whether it is one.
    fn commonjs(&mut self, statement: &Stmt) -> bool {
        let assignment = match statement {
            // `if (typeof module !== "undefined") module.exports = …`
            Stmt::If(guarded) => return self.commonjs(&guarded.cons),
            Stmt::Block(block) => return block.stmts.iter().filter(|inner| self.commonjs(inner)).count() > 0,
            other => other.as_expr().and_then(|it| it.expr.as_assign()),
        };
        let Some((target, value)) = assignment.and_then(|it| Some((it.left.as_simple()?.as_member()?, &*it.right)))
        else {
            return false;
        };
        match (value.unwrap_parens(), &target.prop) {
            (Expr::Object(object), _) if is_module_exports(target) => {
                for property in object.props.iter().filter_map(PropOrSpread::as_prop) {
                    self.start = range_of(property.span()).start;
                    match &**property {
                        Prop::Shorthand(name) => self.export(&name.sym, &name.sym),
                        Prop::KeyValue(pair) => key_text(&pair.key)
                            .iter()
                            .for_each(|it| self.export_value(it, &pair.value, property.span())),
                        Prop::Method(method) => key_text(&method.key)
                            .iter()
                            .for_each(|it| self.export_unnamed(it, Kind::Function, property.span())),
                        _ => {}
                    }
                }
            }
            _ if is_module_exports(target) => self.export_value("default", value, statement.span()),
            (_, MemberProp::Ident(name)) if is_exports(&target.obj) => {
                self.export_value(&name.sym, value, statement.span())
            }
            _ => return false,
        }
        true
    }

    fn declaration(&mut self, declaration: &Decl) {
        let span = declaration.span();
        match declaration {
            Decl::Fn(FnDecl { ident, .. }) | Decl::Class(ClassDecl { ident, .. }) => {
                self.declare(ident, Kind::Function, span)
            }
            Decl::Var(variables) => {
                let first = self.items.len();
                variables.decls.iter().for_each(|variable| self.variable(variable));
                self.items[first..].iter_mut().for_each(|item| item.is_constant = variables.kind == VarDeclKind::Const);
            }
            Decl::TsEnum(named) => self.declare(&named.id, Kind::Value, span),
            Decl::TsInterface(named) => self.declare(&named.id, Kind::Type, span),
            Decl::TsTypeAlias(named) => self.declare(&named.id, Kind::Type, span),
            Decl::TsModule(named) => {
                named.id.as_ident().into_iter().for_each(|name| self.declare(name, Kind::Value, span))
            }
            Decl::Using(_) => self.add(String::new(), Kind::Statement, span),
        }
    }

    fn variable(&mut self, variable: &VarDeclarator) {
        let kind = variable.init.as_deref().map_or(Kind::Value, kind_of);
        let taken = |local: &Ident| {
            variable.name.as_object()?.props.iter().find_map(|property| match property {
                ObjectPatProp::Assign(same) if same.key.sym == local.sym => Some(local.sym.to_string()),
                ObjectPatProp::KeyValue(pair) if pair.value.as_ident()?.sym == local.sym => key_text(&pair.key),
                _ => None,
            })
        };
        each_binding(&variable.name, &mut |local| {
            let kind = match kind.clone() {
                Kind::Import { specifier, .. } => Kind::Import { specifier, name: taken(local) },
                other => other,
            };
            self.declare(local, kind, variable.span);
        });
    }

    fn module_declaration(&mut self, declaration: &ModuleDecl) {
        let span = declaration.span();
        self.start = range_of(span).start;
        let import =
            |from: &Str, name: Option<String>| Kind::Import { specifier: from.value.to_string_lossy().into(), name };
        match declaration {
            ModuleDecl::Import(list) if list.specifiers.is_empty() => {
                self.add(String::new(), import(&list.src, None), span)
            }
            ModuleDecl::Import(list) => list.specifiers.iter().for_each(|item| {
                let name = match item {
                    ImportSpecifier::Named(it) => {
                        Some(it.imported.as_ref().map_or(it.local.sym.to_string(), |it| it.atom().to_string()))
                    }
                    ImportSpecifier::Default(_) => Some("default".into()),
                    ImportSpecifier::Namespace(_) => None,
                };
                self.declare(item.local(), import(&list.src, name), item.span());
            }),
            ModuleDecl::ExportDecl(export) => {
                self.declaration(&export.decl);
                let own = self.items.iter().rev().take_while(|item| item.start == self.start);
                let names: Vec<String> = own.map(|item| item.name.clone()).collect();
                names.iter().rev().for_each(|name| self.export(name, name));
            }
            ModuleDecl::ExportDefaultDecl(export) => match &export.decl {
                DefaultDecl::Fn(FnExpr { ident: Some(name), .. })
                | DefaultDecl::Class(ClassExpr { ident: Some(name), .. }) => {
                    self.declare(name, Kind::Function, span);
                    self.export("default", &name.sym);
                }
                DefaultDecl::TsInterfaceDecl(_) => self.export_unnamed("default", Kind::Type, span),
                _ => self.export_unnamed("default", Kind::Function, span),
            },
            ModuleDecl::ExportDefaultExpr(ExportDefaultExpr { expr, .. })
            | ModuleDecl::TsExportAssignment(TsExportAssignment { expr, .. }) => {
                self.export_value("default", expr, span)
            }
            ModuleDecl::ExportNamed(list) => list.specifiers.iter().for_each(|item| match (item, &list.src) {
                (ExportSpecifier::Named(named), from) => {
                    let (name, original) = (named.exported.as_ref().unwrap_or(&named.orig).atom(), named.orig.atom());
                    match from {
                        Some(from) => self.export_unnamed(&name, import(from, Some(original.to_string())), item.span()),
                        None => self.export(&name, &original),
                    }
                }
                (ExportSpecifier::Namespace(all), Some(from)) => {
                    self.export_unnamed(&all.name.atom(), import(from, None), span)
                }
                _ => {}
            }),
            ModuleDecl::ExportAll(all) => self.passed_on.push(all.src.value.to_string_lossy().into()),
            _ => self.add(String::new(), Kind::Statement, span),
        }
    }
}

/// Where each top-level name is mentioned, and where the static blocks are.
struct Mentions {
    declared: FxHashSet<Id>,
    found: Vec<(u32, String)>,
    static_blocks: Vec<Range>,
}

impl Visit for Mentions {
    fn visit_ident(&mut self, name: &Ident) {
        if self.declared.contains(&name.to_id()) {
            self.found.push((range_of(name.span).start, name.sym.to_string()));
        }
    }

    fn visit_static_block(&mut self, block: &StaticBlock) {
        self.static_blocks.push(range_of(block.span));
        block.visit_children_with(self);
    }

    fn visit_member_expr(&mut self, member: &MemberExpr) {
        if let Some(name) = member.prop.as_ident().filter(|_| is_exports(&member.obj)) {
            self.found.push((range_of(member.span).start, format!("exports.{}", name.sym)));
        }
        member.visit_children_with(self);
    }
}
