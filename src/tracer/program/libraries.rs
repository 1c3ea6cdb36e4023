//! What an import leads to outside the project: a module of Node's, an installed package, or JSON.

use std::collections::BTreeMap;
use std::hash::BuildHasher;
use std::sync::{Arc, LazyLock, Mutex};

use rustc_hash::{FxBuildHasher, FxHashMap};
use serde_json::{Value as Json, json};
use swc_atoms::Atom;

use super::edits::Edits;
use super::{Linker, Role, node_modules, quoted};
use crate::base::source::{Loader, NoImports, Source};
use crate::base::threads::lock;
use crate::builtins::{self, Builtin, Effect, Owner};
use crate::frontend::module_index::{FileId, Target};
use crate::frontend::parse;
use crate::tracer::protocol::{Build, Script};

/// How many files of libraries one program may have.
const MOST_FILES: usize = 1024;

const LARGE_FILE: usize = 200_000;
/// How many packages are kept ready for the next program.
const MOST_KEPT: usize = 256;

/// The packages and modules of Node's that have been linked, by their main file and a hash of its text. Most programs
/// of a run use the same few, and one of them takes longer to prepare than a candidate takes to run.
static PACKAGES: LazyLock<Mutex<Packages>> = LazyLock::new(Mutex::default);
type Packages = FxHashMap<(String, u64), Option<Arc<Package>>>;

#[derive(Default)]
pub struct Libraries {
    files: BTreeMap<u64, Arc<Library>>,
    /// The library behind each global, and whether the global is all of that or a member of its name.
    globals: BTreeMap<String, (u64, bool)>,
    /// How many have been begun.
    count: usize,
}

struct Library {
    /// As `modules.js` reads it.
    json: String,
    key: String,
    text: Arc<str>,
}

/// A library with all that it imports, and what they ask of a program.
struct Package {
    id: u64,
    libraries: Libraries,
    script: Script,
}

impl Libraries {
    /// [`Script::libraries`] and [`Script::texts`].
    pub fn into_parts(self) -> (String, BTreeMap<String, Arc<str>>) {
        let files = Vec::from_iter(self.files.iter().map(|(id, file)| format!("\"{id}\":{}", file.json))).join(",");
        let texts = self.files.values().map(|file| (file.key.clone(), file.text.clone())).collect();
        (format!("{{\"libraries\":{{{files}}},\"globals\":{}}}", json!(self.globals)), texts)
    }

    /// Makes a global of a whole library.
    pub fn lend(&mut self, name: &str, id: u64) {
        self.globals.insert(name.to_owned(), (id, true));
    }
}

/// A large library without its comments. Each function keeps a copy of its text, which every new realm has to load.
fn lightened(text: String) -> String {
    let source = Source::new("library.cjs", text);
    let mut edits = Edits::default();
    let commented = (source.text.len() > LARGE_FILE).then(|| parse::parse_commented(&source).ok()).flatten();
    for comment in commented.into_iter().flat_map(|it| it.comments) {
        edits.replace(comment, if source.slice(comment).contains(['\n', '\r']) { "\n" } else { " " });
    }
    edits.apply(&source.text)
}

/// A number that JavaScript holds exactly, and that no file of a project has.
pub fn id_of(path: &str) -> u64 {
    let hash = blake3::hash(path.as_bytes());
    hash.as_bytes()[..6].iter().fold(1, |id, byte| id << 8 | u64::from(*byte))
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
                self.libraries.globals.insert(name.to_owned(), (file, false));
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
            "imported": imported,
            "required": required,
            "isShadowed": is_shadowed,
            "isNodes": nodejs_built_in_modules::is_nodejs_builtin_module(specifier),
            "io": Json::from_iter(Builtin::all().filter(does_io).map(|(builtin, _)| builtin.short_name())),
            // What the machine is called varies, but to ask is no I/O.
            "isAllIo": owner.is_some_and(|owner| owner.is_outside_world() && owner != Owner::NodeOs),
        })
    }

    /// The id of a library. A file that cannot be prepared is left out, so that only a run which needs it falls short.
    pub(super) fn library(&mut self, source: &Arc<Source>) -> Option<u64> {
        let loader = if node_modules::holds(source) { &NoImports } else { self.loader };
        let settings = loader.settings(source);
        // The other builds number the places of all files together.
        let is_uncounted = self.testing.is_some() || matches!(self.build, Build::Plain | Build::Covered);
        if self.is_for_package || !is_uncounted || !(settings.is_installed || node_modules::holds(source)) {
            return self.link_library(source, loader);
        }
        let key = (settings.identity(source).to_owned(), FxBuildHasher.hash_one(&source.text));
        let known = lock(&PACKAGES).get(&key).cloned();
        let package = known.unwrap_or_else(|| {
            let mut own = Linker { is_for_package: true, ..Linker::new(self.loader, Build::Plain, &[]) };
            let id = own.link_library(source, loader);
            let package = id.map(|id| Arc::new(Package { id, libraries: own.libraries, script: own.linked.script }));
            let mut all = lock(&PACKAGES);
            if all.len() == MOST_KEPT {
                all.clear();
            }
            all.insert(key, package.clone());
            package
        })?;
        self.libraries.files.extend(package.libraries.files.clone());
        self.libraries.globals.extend(package.libraries.globals.clone());
        self.linked.script.shims.add(package.script.shims);
        self.linked.script.lacking.extend(package.script.lacking.iter().cloned());
        Some(package.id)
    }

    fn link_library(&mut self, source: &Arc<Source>, loader: &dyn Loader) -> Option<u64> {
        let as_code = || format!("module.exports = JSON.parse({});", quoted(&source.text));
        let source = match source.path.ends_with(".json") {
            true => &Source::new(format!("{}.cjs", source.path), as_code()),
            false => source,
        };
        if let Some(known) = self.index.find(source, loader) {
            return Some(self.id(known));
        }
        let parsed = parse::parse(source).ok().filter(|_| self.libraries.count < MOST_FILES)?;
        let (root, imported) = self.index.add(source, &parsed, loader);
        self.libraries.count += 1 + imported.len();
        for (file, parsed) in [(root, parsed)].into_iter().chain(imported) {
            if let Ok((facts, function)) = self.unit(file, &parsed, "undefined", Role::Library) {
                let text = lightened(super::with_linker(&format!("return {function};")));
                let key = blake3::hash(text.as_bytes()).to_hex()[..24].to_owned();
                let json = json!({ "name": self.index[file].source.path, "facts": facts, "key": key }).to_string();
                self.libraries.files.insert(self.id(file), Arc::new(Library { json, key, text: text.into() }));
            }
        }
        Some(self.id(root))
    }
}
