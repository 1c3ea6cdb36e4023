//! Rewrites `import` and `export`, so that a module can be the body of a function.

use std::fmt::Write;

use indexmap::IndexSet;
use rustc_hash::FxHashMap;
use swc_atoms::Atom;
use swc_common::Spanned;
use swc_ecma_ast::*;

use super::edits::Edits;
use super::{LINKS, quoted};
use crate::base::source::Range;
use crate::frontend::module_index::{Binding, FileId, Import, ModuleIndex, Origin};
use crate::frontend::parse::module_syntax::{self, Item};
use crate::frontend::parse::{Parsed, range_of};

/// The variable behind an `export default` that has no name.
const UNNAMED: &str = "$bb$default";

#[derive(Default)]
pub struct Linkage {
    /// Statements that offer the exports and take the imports.
    pub header: String,
    /// Statements that run the imported files.
    pub loads: String,
    /// The expression that stands for each imported name. It is read at each use, so that the binding is live.
    pub imports: FxHashMap<Id, String>,
    /// The modules outside the project that names come from, also by way of other files.
    pub outside: IndexSet<Atom>,
}

struct Rewriter<'a> {
    index: &'a ModuleIndex,
    file: FileId,
    id: &'a dyn Fn(FileId) -> u64,
    /// The expression for each module that names are read from. Each is kept in a constant.
    modules: IndexSet<String>,
    outside: IndexSet<Atom>,
}

/// With `is_lenient`, a name that a file does not export is `undefined`, as under a test runner.
pub fn rewrite(
    index: &ModuleIndex,
    file: FileId,
    parsed: &Parsed,
    id: &dyn Fn(FileId) -> u64,
    is_lenient: bool,
    edits: &mut Edits,
) -> Linkage {
    let (modules, outside) = Default::default();
    let (mut rewriter, record) = (Rewriter { index, file, id, modules, outside }, &index[file].record);
    let mut linkage = Linkage::default();
    for (local, import) in &record.imports {
        let binding = index.import(file, &import.specifier, import.name.as_ref());
        let is_absent = |other: FileId, name: &Atom| {
            !index[other].record.is_commonjs && index.lists_all_exports(other) && !index.names(other).contains(&name)
        };
        if let (Binding::Unknown(_), Some(other), Some(name)) =
            (&binding, index[file].file(&import.specifier), &import.name)
            && (is_lenient || !parsed.is_typescript)
            && is_absent(other, name)
        {
            if is_lenient {
                linkage.imports.insert(local.clone(), format!("{}[{}]", rewriter.namespace(other), quoted(name)));
                continue;
            }
            let message = format!("{} does not export `{name}`", import.specifier);
            let _ = write!(linkage.header, "throw new SyntaxError({});", quoted(&message));
        }
        linkage.imports.insert(local.clone(), rewriter.value(&binding, &local.0));
    }
    let offer = if record.is_commonjs { String::new() } else { rewriter.offer() };
    for (at, module) in rewriter.modules.iter().enumerate() {
        let _ = write!(linkage.header, "const $bb$module{at} = {module};");
    }
    linkage.header += &offer;
    // `tsc` drops an import that gives only types. One that gives a `const enum` has to run, as nothing is inlined here.
    let is_type = |import: &Import| index.import(file, &import.specifier, import.name.as_ref()) == Binding::Type;
    let (droppable, taken) = (index.droppable(file), || record.imports.values().chain(record.passed_on()));
    for specifier in &record.requests {
        let gives_types = || taken().filter(|import| import.specifier == *specifier).all(is_type);
        let _ = match index[file].file(specifier) {
            Some(other) if droppable.contains(&other) && gives_types() => Ok(()),
            Some(other) => write!(linkage.loads, "{LINKS}.evaluate({});", id(other)),
            None => write!(linkage.loads, "{LINKS}.external({});", quoted(specifier)),
        };
    }
    record.dynamic_imports.iter().for_each(|word| edits.replace(*word, format!("{LINKS}.load")));
    module_syntax::items(&parsed.program).for_each(|item| rewriter.edit(item, &linkage.imports, edits));
    Linkage { outside: rewriter.outside, ..linkage }
}

impl Rewriter<'_> {
    fn module(&mut self, value: String) -> String {
        format!("$bb$module{}", self.modules.insert_full(value).0)
    }

    fn is_compiled(&self, imported: FileId) -> bool {
        self.index[imported].record.is_commonjs && self.index[self.file].may_be_compiled()
    }

    fn namespace(&mut self, file: FileId) -> String {
        self.module(format!("{LINKS}.namespace({}, {})", (self.id)(file), self.is_compiled(file)))
    }

    /// The expression for an import that the file calls `local`.
    fn value(&mut self, binding: &Binding, local: &str) -> String {
        let missing = |what: &str| format!("{LINKS}.missing[{}]", quoted(what.trim_end_matches(',')));
        match binding {
            Binding::Own(file, name) | Binding::Property(file, name) => {
                format!("{}[{}]", self.namespace(*file), quoted(name))
            }
            Binding::Namespace(file) if self.is_compiled(*file) => self.namespace(*file),
            Binding::Namespace(file) => self.module(format!("{LINKS}.whole({})", (self.id)(*file))),
            Binding::External { specifier, name } => {
                self.outside.insert(specifier.clone());
                let is_default = name.as_deref() == Some(module_syntax::DEFAULT);
                let local = quoted(if is_default { local } else { "" });
                let module = self.module(format!("{LINKS}.outer({}, {local})", quoted(specifier)));
                match name {
                    _ if is_default => format!("{module}.default"),
                    Some(name) => format!("{module}.all[{}]", quoted(name)),
                    None => format!("{module}.all"),
                }
            }
            Binding::Type => missing(&format!("`{local}`, which has only a type")),
            Binding::Unknown(what) => missing(what),
        }
    }

    fn offer(&mut self) -> String {
        let (index, mut getters) = (self.index, String::new());
        for (name, binding) in index.exports(self.file) {
            let value = match index[self.file].record.exports.get(&name) {
                Some(Origin::Local(local)) => local.0.to_string(),
                Some(Origin::Unnamed) => format!("{LINKS}.named({UNNAMED})"),
                _ => self.value(&binding, &name),
            };
            let _ = write!(getters, "[{}, () => {value}],", quoted(&name));
        }
        format!("{LINKS}.offer([{getters}], {});", index.lists_all_exports(self.file))
    }

    fn edit(&self, item: Item, imports: &FxHashMap<Id, String>, edits: &mut Edits) {
        let Item::Module(declaration) = item else { return };
        let whole = range_of(declaration.span());
        let up_to = |inner: swc_common::Span| Range { start: whole.start, end: range_of(inner).start };
        match declaration {
            ModuleDecl::ExportDecl(_) => {
                edits.replace(Range { end: whole.start + "export".len() as u32, ..whole }, ";")
            }
            ModuleDecl::ExportDefaultDecl(export)
                if item.exports().is_some_and(|all| all.iter().all(|it| !it.is_type)) =>
            {
                let is_named = item.named_default().is_some();
                edits.replace(
                    up_to(export.decl.span()),
                    if is_named { ";".into() } else { format!(";var {UNNAMED} = ") },
                );
                edits.insert(whole.end, ";");
            }
            ModuleDecl::ExportDefaultExpr(export) if !self.exports_only_type(module_syntax::DEFAULT) => {
                edits.replace(up_to(export.expr.span()), format!(";var {UNNAMED} = "));
            }
            ModuleDecl::TsExportAssignment(export) => edits.replace(up_to(export.expr.span()), ";module.exports = "),
            ModuleDecl::TsImportEquals(alias) if self.index[self.file].record.keeps(alias) => {
                edits.replace(whole, format!(";var {} = {};", alias.id.sym, aliased(&alias.module_ref, imports)));
            }
            _ => edits.replace(whole, ";"),
        }
    }

    fn exports_only_type(&self, name: &str) -> bool {
        matches!(self.index[self.file].record.exports.get(&Atom::from(name)), Some(Origin::Type))
    }
}

/// The right side of `import name = …`.
fn aliased(reference: &TsModuleRef, imports: &FxHashMap<Id, String>) -> String {
    match reference {
        TsModuleRef::TsExternalModuleRef(from) => format!("require({})", quoted(&module_syntax::text_of(&from.expr))),
        TsModuleRef::TsEntityName(entity) => {
            let (root, names) = module_syntax::path_of(entity);
            let root = imports.get(&root.to_id()).cloned().unwrap_or_else(|| root.sym.to_string());
            names.into_iter().fold(root, |path, name| format!("{path}.{name}"))
        }
    }
}
