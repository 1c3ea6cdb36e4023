//! What an import leads to outside the project: a module of Node's, an installed package, or JSON.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde_json::{Value as Json, json};
use swc_atoms::Atom;

use super::{Linker, Role, node_modules, quoted};
use crate::base::source::{NoImports, Source};
use crate::builtins::{self, Builtin, Effect, Owner};
use crate::frontend::module_index::{FileId, Target};
use crate::frontend::parse;

/// How many files of libraries one program may have.
const MOST_FILES: usize = 1024;

#[derive(Default)]
pub struct Libraries {
    /// By id, as `modules.js` reads them.
    files: BTreeMap<u32, Json>,
    /// The library that has each global of Node's.
    globals: BTreeMap<&'static str, u32>,
    /// How many have been begun.
    count: usize,
}

impl Libraries {
    pub fn to_json(&self) -> String {
        json!({ "libraries": self.files, "globals": self.globals }).to_string()
    }
}

impl Linker<'_> {
    /// Offers the globals that are part of a module of Node's, if `text` may use them.
    pub(super) fn offer_globals(&mut self, text: &str) {
        // `ArrayBuffer` is the language's own.
        let mentions = |name: &str| text.match_indices(name).any(|(at, _)| !text[..at].ends_with("Array"));
        for (name, module) in node_modules::GLOBALS {
            if !self.libraries.globals.contains_key(name)
                && mentions(name)
                && let Some(file) = node_modules::source(module, false).and_then(|source| self.library(&source))
            {
                self.libraries.globals.insert(name, file.0);
            }
        }
    }

    /// The `Outside` of `types.d.ts` for a specifier that `file` names, or that a file names whose exports it takes.
    pub(super) fn outside(&mut self, file: FileId, specifier: &Atom, role: Role) -> Json {
        let names_it = |other: &FileId| {
            let other = &self.index[*other];
            matches!(other.target(specifier), Target::External) && other.record.specifiers().any(|it| it == specifier)
        };
        let importers = self.index.reachable(file).into_iter().filter(names_it);
        let importers: Vec<_> = importers.map(|other| self.index[other].source.clone()).collect();
        let own = self.index[file].source.clone();
        let importers = if importers.is_empty() { vec![own.clone()] } else { importers };
        let is_own = Arc::ptr_eq(&importers[0], &own);
        let [imported, required] = [false, true].map(|is_required| {
            let mut found = importers.iter().take(if is_own { 1 } else { usize::MAX }).map(|importer| {
                node_modules::source(specifier, node_modules::holds(importer))
                    .or_else(|| self.loader.load_outside(importer, specifier, is_required))
            });
            let first = found.next().flatten()?;
            found.all(|other| other.is_some_and(|other| other.path == first.path)).then_some(first)
        });
        let is_same = imported.as_ref().map(|it| &it.path) == required.as_ref().map(|it| &it.path);
        // Whether an `import` stays one depends on the compiler. The two builds of a package are meant to agree.
        let is_settled = |source: &Arc<Source>| {
            is_same || !self.index[file].may_be_compiled() || source.path.contains("node_modules")
        };
        let imported = imported.filter(is_settled).and_then(|source| self.library(&source));
        let required = if is_same { imported } else { required.and_then(|source| self.library(&source)) };
        let text = &self.index[file].source.text;
        let is_shadowed = role != Role::Library && self.prelude_names.iter().any(|name| text.contains(name));
        let owner = builtins::node_module(specifier).and_then(|path| Owner::at_root_of(&path));
        let does_io = |(builtin, row): &(Builtin, &builtins::Row)| {
            Some(builtin.owner()) == owner && row.effect == Some(Effect::InputOutput)
        };
        json!({
            "imported": imported.map(|it| it.0),
            "required": required.map(|it| it.0),
            "isShadowed": is_shadowed,
            "isNodes": nodejs_built_in_modules::is_nodejs_builtin_module(specifier),
            "io": Json::from_iter(Builtin::all().filter(does_io).map(|(builtin, _)| builtin.short_name())),
            // What the machine is called varies, but to ask is no I/O.
            "isAllIo": owner.is_some_and(|owner| owner.is_outside_world() && owner != Owner::NodeOs),
        })
    }

    /// A file that cannot be prepared is left out, so that only a run which needs it falls short.
    fn library(&mut self, source: &Arc<Source>) -> Option<FileId> {
        let loader = if node_modules::holds(source) { &NoImports } else { self.loader };
        let as_code = || format!("module.exports = JSON.parse({});", quoted(&source.text));
        let source = match source.path.ends_with(".json") {
            true => &Source::new(format!("{}.cjs", source.path), as_code()),
            false => source,
        };
        if let known @ Some(_) = self.index.find(source, loader) {
            return known;
        }
        let parsed = parse::parse(source).ok().filter(|_| self.libraries.count < MOST_FILES)?;
        let (root, imported) = self.index.add(source, &parsed, loader);
        self.libraries.count += 1 + imported.len();
        for (file, parsed) in [(root, parsed)].into_iter().chain(imported) {
            if let Ok((facts, function)) = self.unit(file, &parsed, "undefined", Role::Library) {
                let text = super::with_linker(&format!("return {function};"));
                let name = &self.index[file].source.path;
                self.libraries.files.insert(file.0, json!({ "name": name, "facts": facts, "text": text }));
            }
        }
        Some(root)
    }
}
