//! The top level of one file: its imports, its exports, and the variables of CommonJS.

use rustc_hash::{FxHashMap, FxHashSet};
use swc_ecma_ast as ast;

use super::linker::{LateImport, View, whole};
use super::lower::{Lowering, This};
use super::typescript::Merged;
use super::*;
use crate::frontend::module_index::{self, Binding, FileId, Origin, Target};
use crate::frontend::parse::module_syntax::{self, DEFAULT, Exported, Item};
use crate::frontend::parse::{Function as Definition, Parsed};

/// The names of one file that are not plain variables.
#[derive(Default)]
pub(super) struct Names {
    pub aliases: FxHashMap<ast::Id, Alias>,
    imported: FxHashSet<ast::Id>,
    pub merged: Merged,
    pub unknown: Option<VarId>,
}

/// What each use of a name is replaced with.
#[derive(Clone)]
pub(super) enum Alias {
    /// A property of a variable, or a property of that.
    Path(VarId, Vec<Atom>),
    /// A value that is not known, and that may be what this variable holds, or a part of that.
    Opaque(String, Option<VarId>),
}

impl Lowering<'_, '_> {
    pub fn indexed(&self) -> &module_index::File {
        &self.linker.index[FileId::from(self.unit)]
    }

    /// Leaves the file's code with the linker, which decides when it runs.
    pub fn file(&mut self, parsed: &Parsed, is_root: bool) {
        let (file, items) = (FileId::from(self.unit), module_syntax::items(&parsed.program));
        let (mut hoisted, mut statements) = (Vec::new(), Vec::new());
        self.set_mode(&parsed.program);
        self.bind_own_exports();
        if self.unit_mut().commonjs.is_some() {
            self.use_commonjs();
        }
        self.names.merged = Merged::of(items.clone());
        self.bind_imports(&mut statements);
        items.clone().for_each(|item| self.hoist_item(item, &mut hoisted));
        items.for_each(|item| self.item(item, &mut statements));
        if is_root {
            self.list_passed_on(&mut statements);
        }
        let (hoisted, statements) = (self.with_hoisted_vars(hoisted), self.without_returns(statements));
        let linked = self.linker.file_mut(file);
        linked.hoisted.extend(hoisted);
        linked.statements = statements;
    }

    fn bind_own_exports(&mut self) {
        let file = FileId::from(self.unit);
        for (name, origin) in &self.linker.index[file].record.exports {
            if let (Origin::Local(local), Some(var)) = (origin, self.linker.file(file).own_exports.get(name)) {
                self.bindings.insert(local.clone(), *var);
            }
        }
    }

    fn bind_imports(&mut self, out: &mut Block) {
        let (file, index) = (FileId::from(self.unit), &self.linker.index);
        let imports = index[file].record.imports.iter();
        let bound =
            imports.map(|(local, it)| (local.clone(), index.import(file, &it.specifier, it.name.as_ref()), it.range));
        for (local, binding, range) in bound.collect::<Vec<_>>() {
            let var = self.variable_for(&binding, &local.0, Span { unit: self.unit, range }, out);
            self.names.aliases.extend(self.alias_for(&binding, &local).map(|alias| (local.clone(), alias)));
            self.unit_mut().top_level.insert(local.0.clone(), var);
            self.names.imported.insert(local.clone());
            self.bindings.insert(local, var);
        }
    }

    /// Adds the exports that come from other files to the unit's own, since an entry may be one of them.
    fn list_passed_on(&mut self, out: &mut Block) {
        let file = FileId::from(self.unit);
        if self.indexed().record.is_commonjs {
            return;
        }
        for (name, binding) in self.linker.index.exports(file) {
            let range = match self.indexed().record.exports.get(&name) {
                Some(Origin::Local(_) | Origin::Unnamed) => continue,
                Some(Origin::Import(import)) => import.range,
                _ => Range::default(),
            };
            let var = self.variable_for(&binding, &name, Span { unit: self.unit, range }, out);
            self.unit_mut().exports.push((name, var));
        }
    }

    /// The variable that holds an import, which is made if no file has one.
    fn variable_for(&mut self, binding: &Binding, local: &Atom, span: Span, out: &mut Block) -> VarId {
        self.linked_variable(binding, local).unwrap_or_else(|| {
            let (var, value) = (self.new_var(local.clone(), VarKind::Const, None, span), self.unlinked(binding, span));
            out.push(Stmt::Expr(self.initialise(var, value, span)));
            var
        })
    }

    pub fn linked_variable(&mut self, binding: &Binding, local: &Atom) -> Option<VarId> {
        match binding {
            Binding::Own(file, name) => self.linker.file(*file).own_exports.get(name).copied(),
            Binding::Namespace(file) => Some(self.linker.view(self.unit.into(), *file, View::Namespace)),
            Binding::Property(file, name) => {
                Some(self.linker.view(self.unit.into(), *file, View::Property(name.clone())))
            }
            Binding::External { name, .. } => {
                name.iter().chain([local]).find_map(|it| self.linker.prelude.get(it)).copied()
            }
            Binding::Type | Binding::Unknown(_) => None,
        }
    }

    /// The value of an import that no file declares.
    pub fn unlinked(&mut self, binding: &Binding, span: Span) -> ExprId {
        let (specifier, name) = match binding {
            Binding::External { specifier, name } => (specifier, name),
            Binding::Unknown(what) => return self.unseen(what, span),
            _ => return self.opaque("an import that has only a type", span),
        };
        let Some(module) = crate::builtins::node_module(specifier) else {
            let import = self.unseen(format!("the import of `{specifier}`"), span);
            self.program().imports.insert(import, (specifier.clone(), name.clone()));
            return import;
        };
        let module = self.add(Kind::Global(module.into()), span);
        name.clone().filter(|name| name != DEFAULT).map_or(module, |name| self.field(module, name, span))
    }

    /// Node copies what an ES module takes from CommonJS, while the code that `tsc` emits looks it up at each use.
    fn alias_for(&self, binding: &Binding, local: &ast::Id) -> Option<Alias> {
        let (file, name) = match binding {
            Binding::Unknown(what) => return Some(Alias::Opaque(what.clone(), None)),
            Binding::Property(file, name) => (*file, Some(name)),
            Binding::Namespace(file) if self.linker.index[*file].record.is_commonjs => (*file, None),
            _ => return None,
        };
        let module = self.linker.program[UnitId::from(file)].commonjs.filter(|_| self.indexed().may_be_compiled())?;
        let record = &self.linker.index[file].record;
        let depends_on_compiler = match name {
            Some(name) => name == DEFAULT && record.may_be_marked,
            None => self.indexed().record.used_whole.contains(local),
        };
        Some(match depends_on_compiler {
            true => Alias::Opaque(
                format!("`{}`, whose meaning depends on how the file is compiled,", local.0),
                Some(module),
            ),
            false => Alias::Path(
                module,
                ["exports".into()].into_iter().chain(name.filter(|it| *it != DEFAULT).cloned()).collect(),
            ),
        })
    }

    /// What a use of the name stands for, if that is not its variable.
    pub fn aliased(&mut self, name: &ast::Ident) -> Option<Kind> {
        let span = self.span(name);
        Some(match self.names.aliases.get(&name.to_id())?.clone() {
            Alias::Opaque(what, None) => Kind::Opaque(what),
            Alias::Opaque(what, Some(var)) => {
                Kind::Call { callee: self.opaque(what, span), args: vec![self.read(var, span).into()] }
            }
            Alias::Path(var, mut names) => {
                let (key, root) = (self.string(names.pop()?, span), self.read(var, span));
                let object = names.into_iter().fold(root, |object, name| self.field(object, name, span));
                let member = Kind::Member { object, key };
                // An imported function is called with no receiver.
                if self.names.imported.contains(&name.to_id()) {
                    Kind::Sequence(vec![self.add(member, span)])
                } else {
                    member
                }
            }
        })
    }

    /// An assignment to the name, if it is not one to its variable.
    pub fn assign_aliased(&mut self, name: &ast::Ident, value: ExprId, how: Assignment, span: Span) -> Option<ExprId> {
        let kind = match self.aliased(name) {
            _ if self.names.imported.contains(&name.to_id()) => Kind::Opaque("an assignment to an import".into()),
            Some(Kind::Member { object, key }) => {
                return Some(self.add(Kind::SetMember { object, key, value, how }, span));
            }
            other => other?,
        };
        let failure = self.add(kind, span);
        Some(self.sequence(vec![value, failure], span))
    }

    pub fn hoist_item(&mut self, item: Item, out: &mut Block) {
        if let Some(declaration) = item.declaration() {
            return self.hoist(declaration, out);
        }
        match default_definition(item) {
            Some((Some(name), Definition::Plain(function))) => {
                let (ident, function) = (name.clone(), Box::new(function.clone()));
                self.hoist(&ast::FnDecl { ident, declare: false, function }.into(), out);
            }
            Some((None, Definition::Plain(function))) if function.body.is_some() => {
                let value = self.plain_function(None, function);
                self.export_default(value, out);
            }
            _ => {}
        }
    }

    pub fn item(&mut self, item: Item, out: &mut Block) {
        let span = self.span(&item.span());
        match (item, default_definition(item)) {
            (Item::Statement(statement), _) => self.statement(statement, Vec::new(), out),
            (_, Some((Some(name), Definition::Class(class)))) => {
                let (ident, class) = (name.clone(), Box::new(class.clone()));
                self.declaration(&ast::ClassDecl { ident, declare: false, class }.into(), out);
            }
            (_, Some((None, Definition::Class(class)))) => {
                let value = self.class(None, None, class);
                self.export_default(value, out);
            }
            (Item::Module(ast::ModuleDecl::ExportDecl(export)), _) => self.declaration(&export.decl, out),
            (Item::Module(ast::ModuleDecl::ExportDefaultExpr(export)), _) => {
                let value = self.expression(&export.expr);
                self.export_default(value, out);
            }
            (Item::Module(ast::ModuleDecl::TsExportAssignment(export)), _) => {
                let (module, key) = (self.use_commonjs(), self.string("exports", span));
                let (object, value) = (self.read(module, span), self.expression(&export.expr));
                out.push(Stmt::Expr(self.set_field(object, key, value, span)));
            }
            (Item::Module(ast::ModuleDecl::TsImportEquals(alias)), _) if self.indexed().record.keeps(alias) => {
                self.import_equals(alias, out);
            }
            _ => {}
        }
    }

    fn export_default(&mut self, value: ExprId, out: &mut Block) {
        let span = self.linker.program[value].span;
        let var = self.linker.file(self.unit.into()).own_exports.get(&Atom::from(DEFAULT)).copied();
        if let Some(var) = var {
            self.program().vars[var.0 as usize].span = span;
        }
        out.push(Stmt::Expr(var.map_or(value, |var| self.initialise(var, value, span))));
    }

    pub fn import_equals(&mut self, alias: &ast::TsImportEqualsDecl, out: &mut Block) {
        let span = self.span(alias);
        let value = match &alias.module_ref {
            ast::TsModuleRef::TsExternalModuleRef(from) => {
                self.late_import(&module_syntax::text_of(&from.expr), false, span)
            }
            ast::TsModuleRef::TsEntityName(entity) => {
                let (root, names) = module_syntax::path_of(entity);
                let root = self.expression(&root.clone().into());
                names.into_iter().fold(root, |object, name| self.field(object, name.clone(), span))
            }
        };
        let var = self.declare(&alias.id, VarKind::Const, false);
        out.push(Stmt::Expr(self.initialise(var, value, span)));
    }

    /// The value of a call that loads a module, if it is `import(…)` or `require("…")`.
    pub fn loaded_module(&mut self, call: &ast::CallExpr) -> Option<ExprId> {
        let span = self.span(call);
        if let ast::Callee::Expr(callee) = &call.callee {
            callee.as_ident().filter(|name| name.ctxt == self.unresolved)?;
            return Some(self.late_import(&module_syntax::required(call)?, false, span));
        }
        call.callee.as_import()?;
        let specifier = module_syntax::named_module(&call.args).filter(|it| self.indexed().file(it).is_some());
        Some(match specifier {
            Some(specifier) => self.late_import(&specifier, true, span),
            None => {
                let (callee, args) = (self.unseen(DYNAMIC_IMPORT, span), self.arguments(&call.args));
                let steps = args.into_iter().map(|arg| arg.value).chain([callee]).collect();
                self.sequence(steps, span)
            }
        })
    }

    fn late_import(&mut self, specifier: &Atom, is_dynamic: bool, span: Span) -> ExprId {
        match self.indexed().target(specifier).clone() {
            Target::External => self.unlinked(&Binding::External { specifier: specifier.clone(), name: None }, span),
            Target::Unread(what) => self.unseen(what, span),
            Target::File(file) => {
                let late = || format!("the `require` of `{specifier}`, which may run at any time or never,");
                let id = self.unseen(if is_dynamic { DYNAMIC_IMPORT.to_owned() } else { late() }, span);
                let in_function_of = self.scope.function.map(|_| self.unit.into());
                self.linker.late_imports.insert(id, LateImport { file, is_dynamic, in_function_of });
                id
            }
        }
    }

    /// Declares `module` and `exports` if that is still to do, and gives the variable `module`.
    pub fn use_commonjs(&mut self) -> VarId {
        if let Some(module) = self.bindings.get(&("module".into(), self.unresolved)) {
            return *module;
        }
        let span = whole(self.unit.into());
        let [first, exports] = [("", VarKind::Temporary), ("exports", VarKind::Mutable)]
            .map(|(name, kind)| self.new_var(name.into(), kind, None, span));
        let module =
            self.unit_mut().commonjs.unwrap_or_else(|| self.new_var("module".into(), VarKind::Mutable, None, span));
        let mut properties = vec![Property::Value(self.string("exports", span), self.read(first, span))];
        for name in self.indexed().record.module_properties.clone() {
            properties
                .push(Property::Value(self.string(name.clone(), span), self.opaque(format!("`module.{name}`"), span)));
        }
        let values = [Kind::Object(Vec::new()), Kind::Var(first), Kind::Object(properties)];
        // An analysis tells objects apart by where they are made.
        let end = self.unit_mut().source.text.len() as u32;
        let sites = [span, span, Span { range: Range { start: end, end }, ..span }];
        for ((var, value), site) in [first, exports, module].into_iter().zip(values).zip(sites) {
            let value = self.add(value, site);
            let statement = Stmt::Expr(self.initialise(var, value, span));
            self.linker.file_mut(self.unit.into()).hoisted.push(statement);
        }
        self.bindings.extend(
            [("exports", exports), ("module", module)].map(|(name, var)| ((name.into(), self.unresolved), var)),
        );
        if self.unit_mut().commonjs.replace(module).is_some() && matches!(self.receiver.this, This::Global) {
            self.receiver.this = This::Class(first);
        }
        module
    }

    /// CommonJS allows `return` at the top level. It becomes a jump over the rest of the file.
    fn without_returns(&mut self, mut statements: Block) -> Block {
        let returns = |statement: &Stmt| {
            let mut found = false;
            each_statement(std::slice::from_ref(statement), &mut |inner| found |= matches!(inner, Stmt::Return(..)));
            found
        };
        let Some(first) = statements.iter().position(returns) else { return statements };
        let (end, mut rest) = (self.label(), statements.split_off(first));
        replace_returns(&mut rest, end);
        statements.push(Stmt::Labelled(end, rest));
        statements
    }
}

pub(super) const DYNAMIC_IMPORT: &str = "a dynamic `import`";

/// The function or class of `export default function …` or `export default class …`, and its name.
fn default_definition(item: Item<'_>) -> Option<(Option<&ast::Ident>, Definition<'_>)> {
    let Item::Module(ast::ModuleDecl::ExportDefaultDecl(_)) = item else { return None };
    match (item.named_default(), item.exports()?.pop()?.value) {
        (Some((name, definition)), _) => Some((Some(name), definition)),
        (None, Exported::Unnamed(definition)) => Some((None, definition)),
        _ => None,
    }
}

fn replace_returns(block: &mut Block, end: Label) {
    for mut statement in std::mem::take(block) {
        let inner = match &mut statement {
            Stmt::Return(value, _) => {
                block.extend([Stmt::Expr(*value), Stmt::Break(end)]);
                continue;
            }
            Stmt::If(_, then, otherwise) => vec![then, otherwise],
            Stmt::Loop(Loop { body, .. }) | Stmt::Each(Each { body, .. }) | Stmt::Labelled(_, body) => vec![body],
            Stmt::Try { body, handler, finalizer, .. } => {
                [body, finalizer].into_iter().chain(handler.as_mut().map(|it| &mut it.1)).collect()
            }
            Stmt::Expr(_) | Stmt::Break(_) | Stmt::Throw(..) => Vec::new(),
        };
        inner.into_iter().for_each(|inner| replace_returns(inner, end));
        block.push(statement);
    }
}
