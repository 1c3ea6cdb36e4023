//! Candidates among each other: one function under several specs or several names, and many in one file.

use std::cell::LazyCell;
use std::path::Path;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::candidates::Examined;
use crate::base::source::{Loader, Range, Source};
use crate::frontend::module_index::{Binding, Follow, ModuleIndex, Origin};
use crate::frontend::parse::{Entry, EntryBinding, Parsed, Statements};
use crate::verdict::{Kin, Subject};

/// What the imports and the statements of a file say of each of its entries. `slices` asks for [`Kin::statements`].
pub fn of_file<'a>(
    source: &'a Arc<Source>,
    parsed: &'a Parsed,
    loader: &'a dyn Loader,
    slices: bool,
) -> impl Fn(&Entry) -> Kin {
    let linked = LazyCell::new(|| {
        let mut index = ModuleIndex::new(Follow::Code);
        let (root, _) = index.add(source, parsed, loader);
        let exports: FxHashMap<_, _> =
            index.exports(root).into_iter().map(|(name, it)| (name.to_string(), it)).collect();
        (index, root, exports)
    });
    // A file that imports this one may call any of its functions.
    let statements =
        (slices && !linked.0[linked.1].is_imported).then(|| Arc::new(Statements::of(source, &parsed.program)));
    let passes_on = crate::frontend::parse::module_syntax::items(&parsed.program).any(|item| item.request().is_some());
    move |entry| {
        let origin = || {
            let EntryBinding::Export(name) = &entry.binding else { return None };
            let (index, root, exports) = passes_on.then(|| &*linked)?;
            let (Binding::Own(file, name) | Binding::Property(file, name)) = exports.get(name)? else { return None };
            let local = match index[*file].record.exports.get(name) {
                Some(Origin::Local((local, _))) => local,
                _ => name,
            };
            let names = vec![EntryBinding::Local(local.to_string()), EntryBinding::Export(name.to_string())];
            index[*file].settings.real_path.clone().filter(|_| file != root).map(|path| (path, names))
        };
        Kin { origin: origin(), statements: statements.clone(), ..Kin::default() }
    }
}

/// A function is one candidate, however many files pass it on.
pub fn drop_reexports(parts: &mut [Examined]) {
    let subjects = || parts.iter().flat_map(|part| &part.subjects);
    if subjects().all(|subject| subject.kin.origin.is_none()) {
        return;
    }
    let identity = |it: &Subject| {
        let (entry, path) = (it.entry()?, it.loader.settings(&it.source).real_path?);
        Some((path, entry.binding.clone(), it.kin.spec.clone()))
    };
    let declared: FxHashSet<_> = subjects().filter_map(identity).collect();
    let is_there = |Kin { origin, spec, .. }: &Kin| {
        origin
            .iter()
            .any(|(path, names)| names.iter().any(|it| declared.contains(&(path.clone(), it.clone(), spec.clone()))))
    };
    parts.iter_mut().for_each(|part| part.subjects.retain(|subject| !is_there(&subject.kin)));
}

/// Marks each candidate that is the one before it under another spec.
pub fn join(subjects: &mut [Subject]) {
    let identity = |it: &Subject| it.entry().map(|entry| (Arc::as_ptr(&it.source), entry.identity()));
    for at in 1..subjects.len() {
        subjects[at].kin.is_joined =
            identity(&subjects[at]).is_some_and(|own| Some(own) == identity(&subjects[at - 1]));
    }
}

/// A candidate's file without the functions that it cannot call, at the same offsets. Each run loads the file anew.
pub fn slice(subject: &Subject) -> Option<Arc<Source>> {
    let statements = subject.kin.statements.as_ref().filter(|_| subject.bound.driver.is_none())?;
    let (source, kept) = (&subject.source, statements.slice_at(subject.entry()?.range.start));
    // The semicolon keeps the neighbours from reading as one statement.
    let gap = |range: Range| {
        let blank = |byte| if matches!(byte, b'\n' | b'\r') { char::from(byte) } else { ' ' };
        source.slice(range).bytes().skip(1).map(blank).chain([';']).collect()
    };
    (kept.len() < statements.ranges.len())
        .then(|| Source::embedded(source, statements.text(source, &kept, gap), vec![(0, 0)]))
}

/// Tells apart candidates of the same name by their files, and failing that by their lines.
pub fn make_names_distinct(subjects: &mut [Subject]) {
    let by_file = |subject: &Subject| {
        let path = Path::new(&subject.source.path);
        match path.file_stem() {
            Some(stem) if *stem == *subject.name => subject.source.path.clone(),
            _ => format!("{}:{}", subject.source.path, subject.name),
        }
    };
    let by_line = |subject: &Subject| {
        let place = subject.place().in_file();
        format!("{}:{}", subject.name, place.source.line_of(place.range.start))
    };
    for longer in [&by_file as &dyn Fn(&Subject) -> String, &by_line] {
        let mut counts: FxHashMap<String, usize> = FxHashMap::default();
        subjects.iter().for_each(|it| *counts.entry(it.name.clone()).or_default() += usize::from(!it.kin.is_joined));
        for subject in subjects.iter_mut().filter(|subject| counts[&subject.name] > 1) {
            subject.name = longer(subject);
        }
    }
}
