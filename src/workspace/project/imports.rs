//! Follows imports backwards: from the files that a change touches to those whose verdicts rest on them.

use std::path::{Path, PathBuf};

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Project;
use crate::base::source::Loader;
use crate::frontend::{input, ir, parse};
use crate::workspace::files::Importer;

/// Of the `roots` and all that they import, the files that are touched or lead to one that is. So is a file whose
/// imports led elsewhere `before`, or whose `tsconfig.json` said something else. All paths are absolute.
pub fn reaching(
    project: &Project,
    before: Option<&Project>,
    roots: impl Iterator<Item = PathBuf>,
    is_touched: &(dyn Fn(&Path) -> bool + Sync),
) -> FxHashSet<PathBuf> {
    let (now, then) = (Importer::new(project.files.clone()), before.map(|it| Importer::new(it.files.clone())));
    // `None` for a file that has changed.
    let imports = |file: &PathBuf| {
        if is_touched(file) {
            return None;
        }
        let source = project.files.read(file).ok().filter(|_| input::is_source(file));
        let Some((parsed, source)) = source.and_then(|it| parse::parse(&it).ok().zip(Some(it))) else {
            return Some(Vec::new());
        };
        let specifiers = ir::specifiers(&source, &parsed, &now.settings(&source));
        let view = |importer: &Importer| {
            (specifiers.iter().map(|it| importer.locate(&source, it)).collect::<Vec<_>>(), importer.settings(&source))
        };
        let own = view(&now);
        then.as_ref().is_none_or(|then| view(then) == own).then(|| own.0.into_iter().flatten().collect())
    };
    let mut importers: FxHashMap<PathBuf, Vec<PathBuf>> = roots.map(|root| (root, Vec::new())).collect();
    let (mut level, mut open): (Vec<PathBuf>, _) = (importers.keys().cloned().collect(), Vec::new());
    while !level.is_empty() {
        let found: Vec<Option<Vec<PathBuf>>> = level.par_iter().map(imports).collect();
        for (file, imported) in std::mem::take(&mut level).into_iter().zip(found) {
            open.extend(imported.is_none().then(|| file.clone()));
            for target in imported.into_iter().flatten() {
                level.extend((!importers.contains_key(&target)).then(|| target.clone()));
                importers.entry(target).or_default().push(file.clone());
            }
        }
    }
    let mut reaching = FxHashSet::default();
    while let Some(file) = open.pop() {
        open.extend(importers.remove(&file).into_iter().flatten());
        reaching.insert(file);
    }
    reaching
}

impl Project {
    /// Those of some files that import another, directly or not. All paths are absolute.
    pub fn importers_among(&self, files: &[PathBuf], imported: &Path) -> Vec<PathBuf> {
        let real = self.files.real_path(imported);
        let reaching = reaching(self, None, files.iter().cloned(), &|path| path == imported || path == real);
        files.iter().filter(|file| *file != imported && reaching.contains(*file)).cloned().collect()
    }
}
