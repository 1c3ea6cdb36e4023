//! Files become units, and imports become the variables that other units export.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use swc_common::SyntaxContext;
use swc_ecma_ast as ast;
use swc_ecma_visit::{Visit, VisitWith};

use super::lower::Lowering;
use super::*;
use crate::source::Loader;
use crate::syntax::{self, Parsed};

/// Imports beyond this many files are left unresolved.
const MOST_UNITS: usize = 64;

/// Builds a [`Program`].
pub struct Linker<'a> {
    pub program: Program,
    /// The names that every later unit can see.
    pub(super) prelude: FxHashMap<Atom, VarId>,
    loader: &'a dyn Loader,
    /// `None` while a file is still being read, which is how a cycle shows.
    loaded: FxHashMap<String, Option<UnitId>>,
    top_contexts: FxHashMap<UnitId, SyntaxContext>,
}

impl<'a> Linker<'a> {
    pub fn new(loader: &'a dyn Loader) -> Self {
        let (program, prelude, loaded, top_contexts) = Default::default();
        Self { program, prelude, loader, loaded, top_contexts }
    }

    pub fn add_prelude(&mut self, source: &Arc<Source>) {
        if let Some(unit) = self.add_source(source) {
            self.prelude.extend(self.program[unit].top_level.clone());
        }
    }

    /// `None` if the source does not parse.
    pub fn add_source(&mut self, source: &Arc<Source>) -> Option<UnitId> {
        Some(self.add(source, &syntax::parse(source).ok()?))
    }

    /// A variable that holds the value of an expression.
    pub fn add_value(&mut self, expression: &str) -> Option<VarId> {
        let unit = self.add_source(&Source::new("spec.js", format!("const $value = ({expression}\n);")))?;
        self.program[unit].top_level.get(&Atom::from("$value")).copied()
    }

    pub fn add(&mut self, source: &Arc<Source>, parsed: &Parsed) -> UnitId {
        let unit = UnitId(self.program.units.len() as u32);
        let (body, top_level, exports) = Default::default();
        self.program.units.push(Unit { source: source.clone(), body, top_level, exports, commonjs: None });
        self.loaded.insert(source.path.clone(), None);
        self.top_contexts.extend(top_context(&parsed.program).map(|context| (unit, context)));
        let mut lowering = Lowering::new(self, unit, parsed.unresolved);
        let mut body = Vec::new();
        match &parsed.program {
            ast::Program::Script(script) => lowering.statements(script.body.iter(), &mut body),
            ast::Program::Module(module) => lowering.module(module, &mut body),
        }
        let body = lowering.with_hoisted_vars(body);
        lowering.unit_mut().body.extend(body);
        self.program.load_order.push(unit);
        self.loaded.insert(source.path.clone(), Some(unit));
        unit
    }

    pub(super) fn top_context(&self, unit: UnitId) -> Option<SyntaxContext> {
        self.top_contexts.get(&unit).copied()
    }

    fn import(&mut self, importer: UnitId, specifier: &str) -> Option<UnitId> {
        let source = self.loader.load(&self.program[importer].source, specifier)?;
        match self.loaded.get(&source.path) {
            Some(unit) => *unit,
            None if self.program.units.len() < MOST_UNITS => self.add_source(&source),
            None => None,
        }
    }
}

/// The context that the resolver gave to the file's top-level declarations.
fn top_context(program: &ast::Program) -> Option<SyntaxContext> {
    let of_statement = |statement: &ast::Stmt| declared_names(statement.as_decl()?).first().map(|name| name.ctxt);
    match program {
        ast::Program::Script(script) => script.body.iter().find_map(of_statement),
        ast::Program::Module(module) => module.body.iter().find_map(|item| match item {
            ast::ModuleItem::Stmt(statement) => of_statement(statement),
            ast::ModuleItem::ModuleDecl(ast::ModuleDecl::ExportDecl(export)) => {
                declared_names(&export.decl).first().map(|name| name.ctxt)
            }
            ast::ModuleItem::ModuleDecl(_) => None,
        }),
    }
}

fn declared_names(declaration: &ast::Decl) -> Vec<ast::Ident> {
    struct Names(Vec<ast::Ident>);
    impl Visit for Names {
        fn visit_binding_ident(&mut self, name: &ast::BindingIdent) {
            self.0.push(name.id.clone());
        }
        fn visit_expr(&mut self, _: &ast::Expr) {}
    }
    match declaration {
        ast::Decl::Class(class) => vec![class.ident.clone()],
        ast::Decl::Fn(function) => vec![function.ident.clone()],
        ast::Decl::TsEnum(enumeration) => vec![enumeration.id.clone()],
        ast::Decl::Var(variables) => {
            let mut names = Names(Vec::new());
            variables.visit_with(&mut names);
            names.0
        }
        _ => Vec::new(),
    }
}

fn export_name(name: &ast::ModuleExportName) -> Atom {
    name.atom().into_owned()
}

impl Lowering<'_, '_> {
    fn module(&mut self, module: &ast::Module, out: &mut Block) {
        for import in module.body.iter().filter_map(|item| item.as_module_decl()?.as_import()) {
            self.import(import, out);
        }
        for item in &module.body {
            match item {
                ast::ModuleItem::Stmt(ast::Stmt::Decl(decl))
                | ast::ModuleItem::ModuleDecl(ast::ModuleDecl::ExportDecl(ast::ExportDecl { decl, .. })) => {
                    self.hoist(decl, out);
                }
                ast::ModuleItem::ModuleDecl(ast::ModuleDecl::ExportDefaultDecl(export)) => {
                    if let ast::DefaultDecl::Fn(function) = &export.decl {
                        self.export_default(function.ident.as_ref(), &ast::Expr::Fn(function.clone()), out);
                    }
                }
                _ => {}
            }
        }
        for item in &module.body {
            match item {
                ast::ModuleItem::Stmt(statement) => self.statement(statement, Vec::new(), out),
                ast::ModuleItem::ModuleDecl(declaration) => self.export(declaration, out),
            }
        }
    }

    fn import(&mut self, import: &ast::ImportDecl, out: &mut Block) {
        if import.type_only {
            return;
        }
        let specifier = import.src.value.to_string_lossy();
        self.linker.import(self.unit, &specifier);
        for item in &import.specifiers {
            let name = match item {
                ast::ImportSpecifier::Named(named) => {
                    Some(named.imported.as_ref().map_or(named.local.sym.clone(), export_name))
                }
                ast::ImportSpecifier::Default(_) => Some("default".into()),
                ast::ImportSpecifier::Namespace(_) => None,
            };
            let var = self.imported(&specifier, name, item.local().sym.clone(), self.span(item), out);
            self.bindings.insert(item.local().to_id(), var);
            self.unit_mut().top_level.insert(item.local().sym.clone(), var);
        }
    }

    /// The variable behind one export of another file, or behind all of them as an object.
    fn imported(&mut self, specifier: &str, name: Option<Atom>, local: Atom, span: Span, out: &mut Block) -> VarId {
        let linked = match self.linker.import(self.unit, specifier) {
            Some(unit) => {
                let mut exports = self.linker.program[unit].exports.iter();
                exports.find(|(exported, _)| Some(exported) == name.as_ref()).map(|(_, var)| *var)
            }
            None => name.iter().chain([&local]).find_map(|name| self.linker.prelude.get(name)).copied(),
        };
        linked.unwrap_or_else(|| {
            let mut value = self.namespace(specifier, span);
            if let Some(name) = name.filter(|name| name != "default")
                && !matches!(self.linker.program[value].kind, Kind::Opaque(_))
            {
                value = self.field(value, name, span);
            }
            let var = self.new_var(local, VarKind::Const, None, span);
            out.push(Stmt::Expr(self.initialise(var, value, span)));
            var
        })
    }

    fn namespace(&mut self, specifier: &str, span: Span) -> ExprId {
        let Some(unit) = self.linker.import(self.unit, specifier) else {
            return match globals::node_module(specifier) {
                Some(name) => self.add(Kind::Global(name.into()), span),
                None => self.opaque(format!("the import of `{specifier}`"), span),
            };
        };
        if let Some(module) = self.linker.program[unit].commonjs {
            let module = self.read(module, span);
            return self.field(module, "exports", span);
        }
        let exports = self.linker.program[unit].exports.clone();
        if exports.iter().any(|(_, var)| self.linker.program[*var].assigned_in_function) {
            return self.opaque(format!("the changing exports of `{specifier}`"), span);
        }
        let property = |(name, var)| Property::Value(self.string(name, span), self.read(var, span));
        let properties = exports.into_iter().map(property).collect();
        self.add(Kind::Object(properties), span)
    }

    /// `require("./file")`.
    pub fn required_module(&mut self, callee: &ast::Expr, args: &[ast::ExprOrSpread], span: Span) -> Option<ExprId> {
        callee.as_ident().filter(|name| name.sym == "require" && name.ctxt == self.unresolved)?;
        let specifier = args.first()?.expr.as_lit()?.as_str()?.value.as_str()?;
        Some(self.namespace(specifier, span))
    }

    /// Declares `module` and `exports` on their first use.
    pub fn use_commonjs(&mut self) {
        if self.unit_mut().commonjs.is_some() {
            return;
        }
        let span = Span { unit: self.unit, range: Range::default() };
        let declare = |this: &mut Self, name: &str, properties| {
            let var = this.new_var(name.into(), VarKind::Mutable, None, span);
            this.bindings.insert((name.into(), this.unresolved), var);
            let object = this.add(Kind::Object(properties), span);
            let statement = Stmt::Expr(this.initialise(var, object, span));
            this.unit_mut().body.push(statement);
            var
        };
        let exports = declare(self, "exports", Vec::new());
        let property = Property::Value(self.string("exports", span), self.read(exports, span));
        self.unit_mut().commonjs = Some(declare(self, "module", vec![property]));
    }

    fn export(&mut self, declaration: &ast::ModuleDecl, out: &mut Block) {
        match declaration {
            ast::ModuleDecl::ExportDecl(export) => {
                self.declaration(&export.decl, out);
                for name in declared_names(&export.decl) {
                    let var = self.resolve(&name);
                    self.unit_mut().exports.extend(var.map(|var| (name.sym, var)));
                }
            }
            ast::ModuleDecl::ExportNamed(export) if !export.type_only => self.export_list(export, out),
            ast::ModuleDecl::ExportDefaultDecl(ast::ExportDefaultDecl {
                decl: ast::DefaultDecl::Class(class), ..
            }) => {
                self.export_default(class.ident.as_ref(), &ast::Expr::Class(class.clone()), out);
            }
            ast::ModuleDecl::ExportDefaultExpr(ast::ExportDefaultExpr { expr, .. })
            | ast::ModuleDecl::TsExportAssignment(ast::TsExportAssignment { expr, .. }) => {
                self.export_default(None, expr, out)
            }
            ast::ModuleDecl::ExportAll(export) => {
                if let Some(unit) = self.linker.import(self.unit, &export.src.value.to_string_lossy()) {
                    let exports = self.linker.program[unit].exports.clone();
                    self.unit_mut().exports.extend(exports.into_iter().filter(|(name, _)| name != "default"));
                }
            }
            _ => {}
        }
    }

    fn export_list(&mut self, export: &ast::NamedExport, out: &mut Block) {
        for item in &export.specifiers {
            let (original, exported) = match item {
                ast::ExportSpecifier::Named(named) => {
                    (Some(&named.orig), named.exported.as_ref().unwrap_or(&named.orig))
                }
                ast::ExportSpecifier::Namespace(all) => (None, &all.name),
                ast::ExportSpecifier::Default(_) => continue,
            };
            let name = export_name(exported);
            let var = match (&export.src, original) {
                (Some(from), _) => {
                    let (specifier, span) = (from.value.to_string_lossy(), self.span(item));
                    Some(self.imported(&specifier, original.map(export_name), name.clone(), span, out))
                }
                (None, Some(ast::ModuleExportName::Ident(local))) => self.resolve(local),
                (None, _) => None,
            };
            if let Some(var) = var {
                // An own export hides one that `export *` brought.
                self.unit_mut().exports.insert(0, (name, var));
            }
        }
    }

    fn export_default(&mut self, name: Option<&ast::Ident>, value: &ast::Expr, out: &mut Block) {
        let span = self.span(value);
        let var = self.new_var("default".into(), VarKind::Const, None, span);
        let value = self.expression(value);
        out.push(Stmt::Expr(self.initialise(var, value, span)));
        let unit = self.unit_mut();
        unit.exports.push(("default".into(), var));
        unit.top_level.extend(name.map(|name| (name.sym.clone(), var)));
    }
}
