//! A file as its top-level declarations and its exports.

use std::sync::Arc;

use indexmap::IndexSet;
use rustc_hash::{FxHashMap, FxHashSet};
use swc_common::{Span, Spanned};
use swc_ecma_ast::*;
use swc_ecma_visit::{Visit, VisitWith};

use super::body::Body;
use crate::base::source::{Place, Range, Source};
use crate::frontend::parse::module_syntax::{self, Exported, key_name};
use crate::frontend::parse::{self, Parsed, SyntaxError, each_binding, range_of};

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
        let parsed = parse::parse(source)?;
        let mut reader = Reader::default();
        module_syntax::items(&parsed.program).for_each(|item| reader.item(item));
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
        _ => value.as_call().and_then(module_syntax::required).map_or(Kind::Value, |from| import(&from, None)),
    }
}

fn import(specifier: &str, name: Option<&str>) -> Kind {
    Kind::Import { specifier: specifier.to_owned(), name: name.map(str::to_owned) }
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

    fn item(&mut self, item: module_syntax::Item) {
        let (span, imports, exports) = (item.span(), item.imports(), item.exports());
        self.start = range_of(span).start;
        if let Some(declaration) = item.declaration() {
            self.declaration(declaration);
        } else if let Some((name, _)) = item.named_default() {
            self.declare(name, Kind::Function, span);
        } else if let Some(alias) = item.import_equals() {
            let from = alias.module_ref.as_ts_external_module_ref().map(|from| module_syntax::text_of(&from.expr));
            self.declare(&alias.id, from.map_or(Kind::Value, |from| import(&from, None)), span);
        } else if let Some(star) = item.star() {
            self.passed_on.push(star.specifier.to_string());
        } else if exports.is_none() && imports.is_empty() {
            self.statement(item);
        }
        imports.iter().for_each(|it| self.declare(it.local, import(&it.specifier, it.name.as_deref()), it.span));
        exports.into_iter().flatten().for_each(|export| self.export(export));
    }

    fn export(&mut self, export: module_syntax::Export) {
        let name = export.name.to_string();
        let local = export.local().map_or_else(|| format!("exports.{name}"), |local| local.sym.to_string());
        if export.local().is_none() {
            let kind = match &export.value {
                Exported::Value(value) => kind_of(value),
                Exported::From { specifier, name } => import(specifier, name.as_deref()),
                Exported::Interface => Kind::Type,
                Exported::Unnamed(_) | Exported::Local(_) => Kind::Function,
            };
            if export.is_property {
                self.start = range_of(export.span).start;
            }
            self.add(local.clone(), kind, export.span);
        }
        if !self.exports.iter().any(|known| known.name == name) {
            self.exports.push(Export { name, local });
        }
    }

    /// An item that neither declares nor exports anything.
    fn statement(&mut self, item: module_syntax::Item) {
        let expression = match item {
            module_syntax::Item::Statement(Stmt::Empty(_)) => return,
            module_syntax::Item::Statement(Stmt::Expr(directive)) if directive.expr.is_lit() => return,
            module_syntax::Item::Statement(Stmt::Expr(statement)) => Some(&statement.expr),
            _ => None,
        };
        self.add(String::new(), item.request().map_or(Kind::Statement, |it| import(&it.specifier, None)), item.span());
        let target = expression.and_then(|it| it.as_assign()?.left.as_simple()?.as_member());
        let root = std::iter::successors(target, |member| member.obj.as_member()).last();
        if let Some(item) = self.items.last_mut() {
            item.extends = root.and_then(|member| Some(member.obj.as_ident()?.sym.to_string()));
        }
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
                ObjectPatProp::KeyValue(pair) if pair.value.as_ident()?.sym == local.sym => key_name(&pair.key),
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
        if let Some(name) = module_syntax::exported_member(member) {
            self.found.push((range_of(member.span).start, format!("exports.{}", name.sym)));
        }
        member.visit_children_with(self);
    }
}
