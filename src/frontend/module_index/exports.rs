//! Follows an imported name to its declaration, as the standard's `ResolveExport` does.

use rustc_hash::{FxBuildHasher, FxHashSet};
use swc_atoms::Atom;

use super::{FileId, Follow, ModuleIndex, Origin, Target};
use crate::frontend::parse::module_syntax::DEFAULT;

type IndexSet<T> = indexmap::IndexSet<T, FxBuildHasher>;
type IndexMap<K, V> = indexmap::IndexMap<K, V, FxBuildHasher>;

/// How many times one name may be passed on.
const MOST_HOPS: usize = 10_000;

/// What an imported name stands for.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Binding {
    /// An export that this file declares itself.
    Own(FileId, Atom),
    /// All of a file's exports, as an object.
    Namespace(FileId),
    /// A property of a file's `module.exports`, or with `default`, that value itself.
    Property(FileId, Atom),
    /// Part or all of something that is no code of the project's.
    External {
        specifier: Atom,
        name: Option<Atom>,
    },
    Type,
    /// With a noun phrase that says why.
    Unknown(String),
}

/// The files that `export *` leads to from one file, that one included.
#[derive(Default)]
struct Stars {
    files: IndexSet<FileId>,
    /// Those that lead to a module whose names cannot be listed: the file that has the star, and its specifier.
    open: Vec<(FileId, Atom)>,
}

/// The exports that are being followed, or have been.
type Seen = FxHashSet<(FileId, Atom)>;

impl ModuleIndex {
    /// What `importer` gets when it asks a module for `name`, or with `None`, for all of it.
    pub fn import(&self, importer: FileId, specifier: &Atom, name: Option<&Atom>) -> Binding {
        self.follow_import(importer, specifier, name, &mut Seen::default()).unwrap_or_else(|| {
            Binding::Unknown(format!("`{}`, which `{specifier}` does not export,", name.map_or("*", |name| name)))
        })
    }

    /// Every value that a file exports, in the order of a namespace's keys.
    pub fn exports(&self, file: FileId) -> Vec<(Atom, Binding)> {
        let mut declarers = self.declarers(file);
        declarers.sort_by(|first, _, second, _| first.encode_utf16().cmp(second.encode_utf16()));
        let bound = |(name, files): (&Atom, Vec<FileId>)| {
            // Nothing can hide or rival a name that only one file has, which spares a search for each name of a barrel.
            let only = if let [only] = files[..] { self.follow_own(only, name, &mut Seen::default()) } else { None };
            Some((name.clone(), only.or_else(|| self.follow_export(file, name, &mut Seen::default()))?))
        };
        declarers.into_iter().filter_map(bound).filter(|(_, binding)| *binding != Binding::Type).collect()
    }

    /// Whether [`Self::exports`] has all that the file exports, and no more.
    pub fn lists_all_exports(&self, file: FileId) -> bool {
        self.stars(file, None).open.is_empty()
            && self.exports(file).iter().all(|(_, it)| !matches!(it, Binding::Unknown(_)))
    }

    /// The files of which `importer` takes only types and `const enum`s, without saying so. `tsc` drops such an import,
    /// and a compiler that sees one file at a time keeps it.
    pub fn droppable(&self, importer: FileId) -> Vec<FileId> {
        let record = &self[importer].record;
        let mut left: IndexSet<&Atom> =
            record.requests.iter().filter(|it| !record.sure_requests.contains(*it)).collect();
        for import in record.imports.values().chain(record.passed_on()) {
            if left.contains(&import.specifier)
                && !self.may_be_inlined(&self.import(importer, &import.specifier, import.name.as_ref()), true)
            {
                left.swap_remove(&import.specifier);
            }
        }
        left.into_iter().filter_map(|specifier| self[importer].file(specifier)).collect()
    }

    /// Whether a use of it may leave no trace in compiled code.
    fn may_be_inlined(&self, binding: &Binding, is_whole: bool) -> bool {
        match binding {
            Binding::Type => true,
            Binding::Own(file, name) => self[*file].record.has_const_enum(name),
            Binding::Namespace(file) => {
                is_whole && self.exports(*file).iter().any(|it| self.may_be_inlined(&it.1, false))
            }
            _ => false,
        }
    }

    /// The names that a file exports, types included, as far as they are known.
    pub fn names(&self, file: FileId) -> Vec<&Atom> {
        self.declarers(file).into_keys().collect()
    }

    /// For each such name, the files that have an export of their own by it.
    fn declarers(&self, file: FileId) -> IndexMap<&Atom, Vec<FileId>> {
        let mut declarers = IndexMap::<_, Vec<_>>::default();
        for other in self.stars(file, None).files {
            let names = self[other].record.exports.keys().filter(|name| other == file || *name != DEFAULT);
            names.for_each(|name| declarers.entry(name).or_default().push(other));
        }
        declarers
    }

    /// The files whose own export of `name` is seen from `file`. A file's own export hides any behind its stars.
    pub fn providers(&self, file: FileId, name: &Atom) -> Vec<FileId> {
        self.stars(file, Some(name))
            .files
            .into_iter()
            .filter(|it| self[*it].record.exports.contains_key(name))
            .collect()
    }

    /// With a name, the search stops at each file that exports it.
    fn stars(&self, file: FileId, name: Option<&Atom>) -> Stars {
        let (mut stars, mut at) = (Stars { files: IndexSet::from_iter([file]), open: Vec::new() }, 0);
        while let Some(&next) = stars.files.get_index(at) {
            at += 1;
            let record = &self[next].record;
            if name.is_some_and(|name| name == DEFAULT || record.exports.contains_key(name)) {
                continue;
            }
            for star in record.stars.iter().filter(|star| !star.is_type || self.follow == Follow::Stars) {
                let target = self[next].file(&star.specifier);
                stars.files.extend(target);
                if target.is_none_or(|target| self[target].record.is_commonjs) {
                    stars.open.push((next, star.specifier.clone()));
                }
            }
        }
        stars
    }

    fn follow_import(
        &self,
        importer: FileId,
        specifier: &Atom,
        name: Option<&Atom>,
        seen: &mut Seen,
    ) -> Option<Binding> {
        match (self[importer].target(specifier), name) {
            (Target::External, _) => Some(Binding::External { specifier: specifier.clone(), name: name.cloned() }),
            (Target::Unread(what), _) => Some(Binding::Unknown(what.clone())),
            (Target::File(file), None) => Some(Binding::Namespace(*file)),
            (Target::File(file), Some(name)) => self.follow_export(*file, name, seen),
        }
    }

    /// `None` if there is no such export, or the search has come round in a circle.
    fn follow_export(&self, file: FileId, name: &Atom, seen: &mut Seen) -> Option<Binding> {
        if self[file].record.is_commonjs {
            return Some(Binding::Property(file, name.clone()));
        }
        let providers = self.providers(file, name);
        let mut found: IndexSet<Binding> =
            providers.into_iter().filter_map(|it| self.follow_own(it, name, seen)).collect();
        let has_type = found.shift_remove(&Binding::Type);
        if found.is_empty() {
            // The program loads only if exactly one module has the name.
            let open = self.stars(file, Some(name)).open;
            found.extend(
                open.iter().filter_map(|(from, specifier)| self.follow_import(*from, specifier, Some(name), seen)),
            );
        }
        let unknown = found.iter().find(|binding| matches!(binding, Binding::Unknown(_))).cloned();
        match found.len() {
            0 => has_type.then_some(Binding::Type),
            1 => found.pop(),
            _ => unknown.or(Some(Binding::Unknown(format!("`{name}`, which more than one `export *` may supply,")))),
        }
    }

    fn follow_own(&self, file: FileId, name: &Atom, seen: &mut Seen) -> Option<Binding> {
        if seen.len() > MOST_HOPS {
            return Some(Binding::Unknown(format!("`{name}`, which is passed on more than {MOST_HOPS} times,")));
        }
        if !seen.insert((file, name.clone())) {
            return None;
        }
        match self[file].record.exports.get(name)? {
            Origin::Local(_) | Origin::Unnamed => Some(Binding::Own(file, name.clone())),
            Origin::Assigned => Some(Binding::Property(file, name.clone())),
            Origin::Type => Some(Binding::Type),
            Origin::Import(import) => self.follow_import(file, &import.specifier, import.name.as_ref(), seen),
        }
    }
}
