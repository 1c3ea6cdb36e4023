//! Finds the functions and classes of a file that a spec speaks of.

use rustc_hash::FxHashMap;
use swc_common::{Span, Spanned};
use swc_ecma_ast::*;
use swc_ecma_visit::{Visit, VisitWith};

use super::early_errors::each_binding;
use super::{Entry, EntryBinding, Parsed, range_of};
use crate::source::Range;

/// A name or a glob, with a method after a dot if it is `Class.method`.
pub struct Pattern<'a>(pub &'a str);

impl Pattern<'_> {
    pub fn method(&self) -> Option<&str> {
        self.0.split_once('.').map(|(_, method)| method)
    }

    /// The part before any dot.
    fn head(&self) -> &str {
        self.0.split('.').next().unwrap_or_default()
    }

    /// Whether some word of the text matches, which is all that can be known of a file that does not parse.
    pub fn is_mentioned(&self, text: &str) -> bool {
        let glob = self.head();
        if !text.contains(glob.split(WILDCARDS).next().unwrap_or_default()) {
            return false;
        }
        let matches = matcher(glob);
        let code = text.lines().filter(|line| !line.trim_start().starts_with("//"));
        code.flat_map(|line| line.split(|c: char| !c.is_alphanumeric() && c != '_' && c != '$'))
            .any(|word| !word.is_empty() && matches(word))
    }
}

const WILDCARDS: [char; 4] = ['*', '?', '[', '{'];

fn matcher(glob: &str) -> impl Fn(&str) -> bool {
    let compiled = glob.contains(WILDCARDS).then(|| globset::Glob::new(glob).ok()).flatten();
    let compiled = compiled.map(|glob| glob.compile_matcher());
    move |name| compiled.as_ref().map_or(glob == name, |compiled| compiled.is_match(name))
}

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

    fn methods(self) -> Vec<(String, Span, Self)> {
        let Self::Class(class) = self else { return Vec::new() };
        let method = |member: &'a ClassMember| match member {
            ClassMember::Method(method) if method.function.body.is_some() => {
                Some((key_name(&method.key)?, method.key.span(), Self::Plain(&method.function)))
            }
            ClassMember::ClassProp(field) => {
                Some((key_name(&field.key)?, field.key.span(), Self::of(field.value.as_ref()?)?))
            }
            _ => None,
        };
        class.body.iter().filter_map(method).collect()
    }
}

struct Item<'a> {
    name: String,
    binding: EntryBinding,
    function: Function<'a>,
    span: Span,
    /// The whole declaration.
    extent: Range,
    exported_as: Vec<String>,
}

impl Item<'_> {
    fn entry(&self, name: &str) -> Entry {
        Entry { name: name.to_owned(), binding: self.binding.clone(), method: None, range: range_of(self.span) }
    }
}

#[derive(Default)]
struct TopLevel<'a> {
    /// `None` where a later declaration of the same name has replaced one.
    items: Vec<Option<Item<'a>>>,
    /// The position of each local name's item.
    locals: FxHashMap<&'a str, usize>,
    /// Exports of a local name: that name, and the name it is exported as.
    aliases: Vec<(String, String)>,
    extent: Range,
}

impl<'a> TopLevel<'a> {
    fn of(program: &'a Program) -> Vec<Item<'a>> {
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

pub fn names_in(declaration: &Decl) -> Vec<String> {
    let mut names = Vec::new();
    let mut add = |name: &Ident| names.push(name.sym.to_string());
    match declaration {
        Decl::Fn(FnDecl { ident, .. }) | Decl::Class(ClassDecl { ident, .. }) => add(ident),
        Decl::Var(variables) => variables.decls.iter().for_each(|variable| each_binding(&variable.name, &mut add)),
        Decl::TsEnum(declaration) => add(&declaration.id),
        Decl::TsModule(namespace) => namespace.id.as_ident().into_iter().for_each(add),
        _ => {}
    }
    names
}

/// Each top-level statement with the names that it declares. `None` marks an import.
pub fn declarations(program: &Program) -> Vec<(Range, Option<Vec<String>>)> {
    let of_statement = |statement: &Stmt| Some(statement.as_decl().map(names_in).unwrap_or_default());
    let of_item = |item: &ModuleItem| match item {
        ModuleItem::Stmt(statement) => of_statement(statement),
        ModuleItem::ModuleDecl(ModuleDecl::Import(_)) => None,
        ModuleItem::ModuleDecl(ModuleDecl::ExportDecl(export)) => Some(names_in(&export.decl)),
        ModuleItem::ModuleDecl(ModuleDecl::ExportDefaultDecl(export)) => Some(match &export.decl {
            DefaultDecl::Fn(FnExpr { ident, .. }) | DefaultDecl::Class(ClassExpr { ident, .. }) => {
                ident.iter().map(|name| name.sym.to_string()).collect()
            }
            DefaultDecl::TsInterfaceDecl(_) => Vec::new(),
        }),
        ModuleItem::ModuleDecl(_) => Some(Vec::new()),
    };
    match program {
        Program::Script(script) => script.body.iter().map(|it| (range_of(it.span()), of_statement(it))).collect(),
        Program::Module(module) => module.body.iter().map(|it| (range_of(it.span()), of_item(it))).collect(),
    }
}

/// Every function, class and method that could be an entry, each with where its declaration starts.
pub(super) fn all_entries(program: &Program) -> Vec<(Entry, u32)> {
    let mut entries = Vec::new();
    for item in TopLevel::of(program) {
        entries.push((item.entry(&item.name), item.extent.start));
        for (method, span, _) in item.function.methods() {
            let (name, range) = (format!("{}.{method}", item.name), range_of(span));
            entries.push((Entry { name, method: Some(method), range, ..item.entry("") }, range.start));
        }
    }
    entries
}

/// The names that an `entry` could have meant.
pub fn top_level_names(parsed: &Parsed) -> Vec<String> {
    let mut names = Vec::new();
    for item in TopLevel::of(&parsed.program).into_iter().filter(|item| !matches!(item.function, Function::Computed)) {
        names.extend(item.function.methods().iter().map(|(method, ..)| format!("{}.{method}", item.name)));
        names.push(item.name);
    }
    names
}

/// Every match of the patterns, in the order of the file.
pub fn find_entries(parsed: &Parsed, patterns: &[String]) -> Vec<Entry> {
    let mut entries: Vec<Entry> = Vec::new();
    let patterns: Vec<Pattern> = patterns.iter().map(|pattern| Pattern(pattern)).collect();
    let matchers: Vec<_> = patterns.iter().map(|pattern| matcher(pattern.head())).collect();
    for item in TopLevel::of(&parsed.program) {
        for (pattern, matches) in patterns.iter().zip(&matchers) {
            let names = std::iter::once(&item.name).chain(&item.exported_as);
            let Some(name) = names.into_iter().find(|name| matches(name)) else { continue };
            let Some(wanted) = pattern.method() else {
                entries.push(item.entry(name));
                continue;
            };
            let mut methods: Vec<_> = item.function.methods().into_iter().map(|(name, span, _)| (name, span)).collect();
            let is_wanted = matcher(wanted);
            methods.retain(|(method, _)| is_wanted(method));
            // The method may be inherited, or set on the prototype.
            let is_open = !matches!(item.function, Function::Class(class) if class.super_class.is_none());
            if methods.is_empty() && is_open && !wanted.contains(['*', '?']) {
                methods.push((wanted.to_owned(), item.span));
            }
            entries.extend(methods.into_iter().map(|(method, span)| Entry {
                name: format!("{name}.{method}"),
                method: Some(method),
                range: range_of(span),
                ..item.entry(name)
            }));
        }
    }
    let mut seen = rustc_hash::FxHashSet::default();
    entries.retain(|entry| seen.insert((entry.range, entry.method.clone())));
    entries
}

/// The file's one export, else its one top-level function that nothing else calls. The error lists the rivals.
pub fn default_entry(parsed: &Parsed) -> Result<Entry, Vec<String>> {
    let items = TopLevel::of(&parsed.program);
    let exported: Vec<&Item> = items.iter().filter(|item| !item.exported_as.is_empty()).collect();
    if let [only] = exported[..] {
        return Ok(only.entry(&only.name));
    }
    let mut mentions = Mentions::default();
    parsed.program.visit_with(&mut mentions);
    let functions: Vec<&Item> = items.iter().filter(|item| !matches!(item.function, Function::Computed)).collect();
    // A call at the top level, such as a line that tries the function out, does not make it a helper.
    let is_helper = |item: &Item| {
        let places = mentions.0.get(item.name.as_str()).map_or(&[][..], Vec::as_slice);
        let others = || functions.iter().filter(|other| other.span != item.span);
        places.iter().any(|place| others().any(|other| other.extent.contains(*place) && *place != range_of(item.span)))
    };
    let roots: Vec<&&Item> = functions.iter().filter(|item| !is_helper(item)).collect();
    match (&roots[..], &items[..]) {
        ([only], _) => Ok(only.entry(&only.name)),
        ([], [only]) => Ok(only.entry(&only.name)),
        _ => Err(roots.iter().map(|item| item.name.clone()).collect()),
    }
}

#[derive(Default)]
struct Mentions(FxHashMap<String, Vec<Range>>);

impl Visit for Mentions {
    fn visit_ident(&mut self, name: &Ident) {
        self.0.entry(name.sym.to_string()).or_default().push(range_of(name.span));
    }
}

/// The function, class or method that an entry names, and the whole statement that declares it.
pub fn function_of<'a>(program: &'a Program, entry: &Entry) -> Option<(Function<'a>, Range)> {
    let item = TopLevel::of(program).into_iter().find(|item| item.binding == entry.binding)?;
    let function = match &entry.method {
        Some(method) => {
            item.function.methods().into_iter().find(|(name, ..)| name == method).map_or(Function::Computed, |it| it.2)
        }
        None => item.function,
    };
    Some((function, item.extent))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::source::Source;

    fn names(text: &str, pattern: &str) -> String {
        let parsed = crate::syntax::parse(&Source::new("a.js", text)).unwrap();
        let entries = match pattern {
            "" => default_entry(&parsed).into_iter().collect(),
            _ => find_entries(&parsed, &[pattern.to_owned()]),
        };
        entries.iter().map(|entry| entry.name.as_str()).collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn every_way_to_declare_an_entry_is_found() {
        for text in [
            "function go() {}",
            "export const go = (() => 1) as Fn;",
            "const inner = () => 1; export { inner as go };",
            "export default function go() {}",
            "module.exports = function go() {};",
            "module.exports = { go() {} };",
            "exports.go = () => 1;",
            "var go = remember(() => 1);",
            "export function go(a: 1): 1; export function go(a) {}",
        ] {
            assert_eq!(names(text, "go"), "go", "{text}");
        }
    }

    #[test]
    fn globs_match_functions_and_methods() {
        assert_eq!(
            names("const tryCount = 3; function tryA() {} class tryB {} function other() {}", "try*"),
            "tryA tryB"
        );
        assert_eq!(names("class A { run() {} } class B { walk() {} }", "*.run"), "A.run");
    }

    #[test]
    fn the_default_entry_is_the_export_or_the_root() {
        assert_eq!(names("function a() {} export function b() {}", ""), "b");
        assert_eq!(names("const a = () => a(); function b() { a(); b(); } console.log(b());", ""), "b");
        assert_eq!(names("function a() {} function b() {}", ""), "");
    }
}
