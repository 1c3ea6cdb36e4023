//! One file's imports and exports, apart from its tree. The language's standard calls this a module record.

use indexmap::{IndexMap, IndexSet};
use rustc_hash::FxHashSet;
use swc_atoms::Atom;
use swc_common::SyntaxContext;
use swc_ecma_ast::*;
use swc_ecma_visit::{Visit, VisitWith};

use crate::base::source::{FileSettings, Range, Source};
use crate::frontend::parse::module_syntax::{self, DEFAULT, Export, Exported, Item, MARK, Request};
use crate::frontend::parse::{Parsed, range_of};

#[derive(Default)]
pub struct Record {
    /// The modules that run before it, in order.
    pub requests: IndexSet<Atom>,
    /// Those that every compiler loads, whatever they export.
    pub(super) sure_requests: FxHashSet<Atom>,
    /// The modules that it may load as it runs, by `require` or `import()`.
    pub late_requests: IndexSet<Atom>,
    /// The imports that are left once types are erased.
    pub imports: IndexMap<Id, Import>,
    pub exports: IndexMap<Atom, Origin>,
    pub stars: Vec<Request>,
    /// Whether importers get its `module.exports`.
    pub is_commonjs: bool,
    /// The properties of `module.exports` that Node is sure to find in its text, and to offer to ES modules.
    pub plain_exports: IndexSet<Atom>,
    /// The properties of `module` that it names, apart from `exports`.
    pub module_properties: IndexSet<Atom>,
    /// The names that it uses other than to read a fixed property, or whose `default` it reads. A compiler may put a
    /// copy, with a `default`, in place of a module that is imported whole. Only TypeScript files list them.
    pub used_whole: FxHashSet<Id>,
    /// Whether it names `__esModule`, with which compiled code says that its `default` is a default export.
    pub may_be_marked: bool,
    /// Whether it may load a module whose name is not fixed text, or reach in another way what has been loaded.
    pub has_computed_requests: bool,
    /// The word `import` of each `import()`.
    pub dynamic_imports: Vec<Range>,
    /// The program's own code that JSX is compiled for, and whether the file declares that.
    pub own_jsx_factory: Option<(Atom, bool)>,
    /// Each `import name = …` that TypeScript emits code for.
    kept_aliases: FxHashSet<Id>,
    /// Each top-level `const enum`, and each namespace that has one.
    const_enums: FxHashSet<Id>,
}

pub struct Import {
    pub specifier: Atom,
    /// `None` for the whole module.
    pub name: Option<Atom>,
    pub range: Range,
}

/// What stands behind one of a file's own exports.
pub enum Origin {
    Local(Id),
    /// `export default` of something that has no name.
    Unnamed,
    Import(Import),
    /// A property of `module.exports`.
    Assigned,
    Type,
}

impl Record {
    pub fn of(source: &Source, parsed: &Parsed, settings: &FileSettings) -> Self {
        // An import that is never used as a value loads nothing in what `tsc` emits.
        let elides = source.is_typescript() && !settings.keeps_unused_imports;
        let items = || module_syntax::items(&parsed.program);
        let mut uses = Uses {
            record: Self::default(),
            values: source.is_typescript().then(FxHashSet::default),
            unresolved: parsed.unresolved,
            has_module: false,
            functions: 0,
        };
        parsed.program.visit_with(&mut uses);
        let Uses { mut record, values, has_module, .. } = uses;
        let values = values.filter(|_| elides);
        let is_used = |name: &Ident| values.as_ref().is_none_or(|values| values.contains(&name.to_id()));
        items().for_each(|item| record.add_imports(item, &is_used, !elides || !item.lists_names(&source.text)));
        let with_enums = items().filter_map(Item::declaration).filter(|it| module_syntax::has_const_enum(it));
        record.const_enums = with_enums.flat_map(module_syntax::names_in).map(Ident::to_id).collect();
        record.own_jsx_factory = super::jsx_factory::find(source, parsed, settings);
        let has_loader = record.specifiers().any(|it| it.trim_start_matches("node:") == "module");
        record.has_computed_requests |= has_loader;
        let types = type_names(items());
        let (mut assigned, mut is_declared) = (Vec::new(), false);
        for item in items() {
            let exports = item.exports();
            if matches!(item, Item::Statement(_) | Item::Module(ModuleDecl::TsExportAssignment(_))) {
                assigned.extend(exports);
                continue;
            }
            record.stars.extend(item.star());
            exports.into_iter().flatten().for_each(|export| record.add_export(export, &types));
            is_declared |= item.star().is_some_and(|star| !star.is_type);
        }
        is_declared |= record.exports.values().any(|origin| !matches!(origin, Origin::Type));
        record.is_commonjs = !is_declared && (parsed.program.is_script() || has_module || !assigned.is_empty());
        if record.is_commonjs {
            for export in assigned.into_iter().flatten() {
                record.plain_exports.extend((export.is_plain && export.name != DEFAULT).then(|| export.name.clone()));
                record.exports.insert(export.name, Origin::Assigned);
            }
        }
        record
    }

    /// What it exports straight from another module.
    pub fn passed_on(&self) -> impl Iterator<Item = &Import> {
        self.exports.values().filter_map(|it| if let Origin::Import(it) = it { Some(it) } else { None })
    }

    /// Every module that it can make run.
    pub fn specifiers(&self) -> impl Iterator<Item = &Atom> {
        self.requests.iter().chain(self.late_requests.difference(&self.requests))
    }

    pub fn keeps(&self, alias: &TsImportEqualsDecl) -> bool {
        self.kept_aliases.contains(&alias.id.to_id())
    }

    pub(super) fn has_const_enum(&self, export: &Atom) -> bool {
        matches!(self.exports.get(export), Some(Origin::Local(local)) if self.const_enums.contains(local))
    }

    fn add_imports(&mut self, item: Item, is_used: &dyn Fn(&Ident) -> bool, is_sure: bool) {
        if let Some(alias) = item.import_equals().filter(|it| !it.is_type_only && (it.is_export || is_used(&it.id))) {
            self.kept_aliases.insert(alias.id.to_id());
            let external = alias.module_ref.as_ts_external_module_ref();
            self.late_requests.extend(external.map(|it| module_syntax::text_of(&it.expr)));
        }
        let Some(request) = item.request().filter(|request| !request.is_type) else { return };
        let (imports, exports) = (item.imports(), item.exports().unwrap_or_default());
        let (named, known) = (imports.len() + exports.len(), self.imports.len());
        for import in imports.into_iter().filter(|import| !import.is_type && is_used(import.local)) {
            let (specifier, name, range) = (import.specifier, import.name, range_of(import.span));
            self.imports.insert(import.local.to_id(), Import { specifier, name, range });
        }
        self.sure_requests.extend(is_sure.then(|| request.specifier.clone()));
        if is_sure || named == 0 || self.imports.len() > known || exports.iter().any(|export| !export.is_type) {
            self.requests.insert(request.specifier);
        }
    }

    fn add_export(&mut self, export: Export, types: &FxHashSet<&Atom>) {
        let range = range_of(export.span);
        let origin = match export.value {
            _ if export.is_type => Origin::Type,
            _ if export.local().is_some_and(|name| types.contains(&name.sym)) => Origin::Type,
            Exported::Local(name) => match self.imports.get(&name.to_id()) {
                Some(it) => Origin::Import(Import { specifier: it.specifier.clone(), name: it.name.clone(), range }),
                None => Origin::Local(name.to_id()),
            },
            Exported::From { specifier, name } => Origin::Import(Import { specifier, name, range }),
            Exported::Value(_) | Exported::Unnamed(_) => Origin::Unnamed,
            Exported::Interface => Origin::Type,
        };
        // A type and a value may share a name.
        if !matches!(origin, Origin::Type) || !self.exports.contains_key(&export.name) {
            self.exports.insert(export.name, origin);
        }
    }
}

/// The top-level names that stand for no value once types are erased.
fn type_names<'a>(items: impl Iterator<Item = Item<'a>>) -> FxHashSet<&'a Atom> {
    let (mut types, mut values) = (FxHashSet::default(), FxHashSet::default());
    for item in items {
        let imported = item.imports().into_iter().map(|import| (import.local, import.is_type));
        let aliased = item.import_equals().map(|alias| (&alias.id, alias.is_type_only));
        let declared = item.declaration().into_iter().flat_map(|declaration| {
            let is_type = module_syntax::is_erased(declaration);
            module_syntax::names_in(declaration).into_iter().map(move |name| (name, is_type))
        });
        let default = item.named_default().map(|(name, _)| (name, false));
        for (name, is_type) in imported.chain(aliased).chain(declared).chain(default) {
            if is_type { &mut types } else { &mut values }.insert(&name.sym);
        }
    }
    &types - &values
}

/// The properties of a module's object that are known to lead to no other module. `hot` is a bundler's.
const LEAVES: [&str; 6] = ["id", "filename", "path", "paths", "loaded", "hot"];
/// The property of `process` that is `require.main`.
const MAIN_MODULE: &str = "mainModule";

/// Looks through all the code that runs.
struct Uses {
    record: Record,
    /// The names that are used as values, if that matters.
    values: Option<FxHashSet<Id>>,
    unresolved: SyntaxContext,
    /// Whether it uses the variables of CommonJS.
    has_module: bool,
    /// How many functions with `arguments` of their own enclose the place being visited.
    functions: usize,
}

impl Uses {
    fn is_global(&self, expr: &Expr, name: &str) -> bool {
        expr.as_ident().is_some_and(|it| it.sym == name && it.ctxt == self.unresolved)
    }

    /// Whether it is the `module` of this file or of another.
    fn is_module_object(&self, expr: &Expr) -> bool {
        let member = expr.as_member().or_else(|| expr.as_opt_chain()?.base.as_member());
        self.is_global(expr, "module") || member.is_some_and(|it| self.names_module_object(it))
    }

    fn names_module_object(&self, member: &MemberExpr) -> bool {
        let is = |object, name| self.is_global(&member.obj, object) && member.prop.is_ident_with(name);
        is("module", "parent") || is("require", "main") || member.prop.is_ident_with(MAIN_MODULE)
    }

    /// Visits a value that goes no further. To test or compare a module's object reaches no other module.
    fn visit_test(&mut self, test: &Expr) {
        match test.unwrap_parens() {
            Expr::Bin(both) if both.op.may_short_circuit() => {
                self.visit_test(&both.left);
                self.visit_test(&both.right);
            }
            test if self.is_module_object(test) => {
                let before = self.record.has_computed_requests;
                test.visit_with(self);
                self.record.has_computed_requests = before;
            }
            test => test.visit_with(self),
        }
    }

    fn note(&mut self, name: &Ident) {
        self.has_module |= name.ctxt == self.unresolved && matches!(&*name.sym, "module" | "exports");
        // At the top level, `arguments` holds `require` and the other variables of CommonJS.
        let can_require = name.sym == "require" || (name.sym == "arguments" && self.functions == 0);
        self.record.has_computed_requests |= name.ctxt == self.unresolved && can_require;
        self.values.iter_mut().for_each(|values| values.extend([name.to_id()]));
    }
}

impl Visit for Uses {
    fn visit_ident(&mut self, name: &Ident) {
        self.note(name);
        self.record.has_computed_requests |= name.ctxt == self.unresolved && name.sym == "module";
        self.record.used_whole.extend(self.values.is_some().then(|| name.to_id()));
    }

    fn visit_function(&mut self, function: &Function) {
        self.functions += 1;
        function.visit_children_with(self);
        self.functions -= 1;
    }

    fn visit_constructor(&mut self, constructor: &Constructor) {
        self.functions += 1;
        constructor.visit_children_with(self);
        self.functions -= 1;
    }

    fn visit_ident_name(&mut self, name: &IdentName) {
        self.record.may_be_marked |= name.sym == MARK;
        self.record.has_computed_requests |= name.sym == MAIN_MODULE;
    }

    fn visit_str(&mut self, text: &Str) {
        self.record.may_be_marked |= text.value == MARK;
        self.record.has_computed_requests |= text.value == MAIN_MODULE;
    }

    fn visit_call_expr(&mut self, call: &CallExpr) {
        let named = module_syntax::named_module(&call.args);
        if let Callee::Import(word) = &call.callee {
            self.record.dynamic_imports.push(range_of(word.span));
            self.record.has_computed_requests |= named.is_none();
        } else if module_syntax::required(call).is_none() {
            return call.visit_children_with(self);
        }
        self.record.late_requests.extend(named);
        call.args.visit_with(self);
    }

    fn visit_member_expr(&mut self, member: &MemberExpr) {
        let name = member.prop.as_ident().map(|name| &name.sym);
        if member.obj.is_ident_ref_to("module") {
            self.record.module_properties.extend(name.filter(|name| *name != "exports").cloned());
        }
        if self.is_module_object(&member.obj) {
            let spelt = || member.prop.as_computed()?.expr.as_lit()?.as_str()?.value.as_str();
            let is_leaf = |key| LEAVES.contains(&key) || (key == "exports" && self.is_global(&member.obj, "module"));
            self.record.has_computed_requests |= !name.map(|it| it.as_str()).or_else(spelt).is_some_and(is_leaf);
            self.visit_test(&member.obj);
            return member.prop.visit_with(self);
        }
        self.record.has_computed_requests |= self.names_module_object(member);
        match (member.obj.as_ident(), name.map(|name| &**name)) {
            (Some(object), Some("main" | "resolve")) if object.sym == "require" => {}
            (Some(object), Some(name)) if name != DEFAULT => {
                self.note(object);
                member.prop.visit_with(self);
            }
            _ => member.visit_children_with(self),
        }
    }

    fn visit_assign_pat_prop(&mut self, property: &AssignPatProp) {
        self.record.has_computed_requests |= property.key.sym == MAIN_MODULE;
        property.visit_children_with(self);
    }

    fn visit_unary_expr(&mut self, unary: &UnaryExpr) {
        if unary.op != UnaryOp::TypeOf || !unary.arg.is_ident_ref_to("require") {
            self.visit_test(&unary.arg);
        }
    }

    fn visit_bin_expr(&mut self, binary: &BinExpr) {
        match binary.op {
            op!("==") | op!("!=") | op!("===") | op!("!==") => {
                self.visit_test(&binary.left);
                self.visit_test(&binary.right);
            }
            op!("&&") => {
                self.visit_test(&binary.left);
                binary.right.visit_with(self);
            }
            _ => binary.visit_children_with(self),
        }
    }

    fn visit_cond_expr(&mut self, choice: &CondExpr) {
        self.visit_test(&choice.test);
        choice.cons.visit_with(self);
        choice.alt.visit_with(self);
    }

    fn visit_if_stmt(&mut self, statement: &IfStmt) {
        self.visit_test(&statement.test);
        statement.cons.visit_with(self);
        statement.alt.visit_with(self);
    }

    fn visit_ts_import_equals_decl(&mut self, alias: &TsImportEqualsDecl) {
        alias.module_ref.visit_with(self);
    }

    fn visit_named_export(&mut self, export: &NamedExport) {
        if export.src.is_none() && !export.type_only {
            export
                .specifiers
                .iter()
                .filter_map(|it| it.as_named().filter(|it| !it.is_type_only))
                .for_each(|it| it.orig.visit_with(self));
        }
    }

    fn visit_import_decl(&mut self, _: &ImportDecl) {}

    fn visit_ts_type(&mut self, _: &TsType) {}

    fn visit_ts_interface_decl(&mut self, _: &TsInterfaceDecl) {}

    /// What a class `implements`.
    fn visit_ts_expr_with_type_args(&mut self, _: &TsExprWithTypeArgs) {}
}
