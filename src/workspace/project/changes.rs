//! From the files that a commit changes to the files that have to be checked again.

use std::path::{Path, PathBuf};

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::{Project, config, is_spec, tags};
use crate::base::error::Error;
use crate::frontend::input;
use crate::frontend::parse;
use crate::spec;
use crate::workspace::files::{self, Found};

impl Project {
    /// The changed source files, and those of `all` whose spec or settings changed. The errors are the mistakes in
    /// changed specs and settings, which count even where no file is checked against them.
    pub fn affected(&self, changed: &[PathBuf], all: &[PathBuf]) -> (Vec<Found>, Vec<Error>) {
        let is_ours = |path: &&PathBuf| {
            !path.components().any(|part| part.as_os_str() == "node_modules") && !self.is_ignored(path)
        };
        let changed: Vec<&PathBuf> = changed.iter().filter(is_ours).collect();
        let is_data = |path: &Path| input::is_yaml(path) || path.extension().is_some_and(|it| it == "json");
        let data: Vec<_> = changed.iter().filter(|it| is_data(it)).filter_map(|it| self.files.read(it).ok()).collect();
        // Finding tags means reading every file, which is worth it only when a spec has changed.
        let reads_tags = data.iter().any(|source| is_spec("spec.yaml", source) || super::has_key(source, "examples"));
        let errors = data.iter().filter_map(|source| self.mistake_in(source)).collect();

        let absolute: FxHashSet<PathBuf> = changed.iter().map(|path| self.absolute(path)).collect();
        let depends = |path: &&PathBuf| is_ours(path) && self.depends_on(path, &absolute, reads_tags);
        let sources = changed.iter().copied().filter(|path| input::is_source(path));
        let mut paths: Vec<PathBuf> =
            sources.chain(all.par_iter().filter(depends).collect::<Vec<_>>()).map(|it| files::normalise(it)).collect();
        paths.sort();
        let mut seen = FxHashSet::default();
        paths.retain(|path| seen.insert(self.absolute(path)));
        (paths.into_iter().map(|path| Found { path, named: false }).collect(), errors)
    }

    fn depends_on(&self, file: &Path, changed: &FxHashSet<PathBuf>, reads_tags: bool) -> bool {
        let absolute = self.absolute(file);
        let folder = self.folder_of(&absolute);
        let mut specs: Vec<PathBuf> = folder.mappings(&absolute).into_iter().map(|it| it.spec).collect();
        let is_remapped =
            |config: &config::Config| changed.contains(&config.path) && !config.mappings(&absolute).is_empty();
        let source = std::cell::LazyCell::new(|| self.files.read(file).ok());
        let tagged = || source.as_ref().filter(|source| source.text.contains(tags::MARK));
        if let Some(source) = reads_tags.then(tagged).flatten()
            && let Ok(tree) = parse::parse_commented(source)
        {
            let paths: Vec<_> =
                tags::find(source, &tree).iter().filter_map(|it| Some(self.absolute(it.path()?))).collect();
            if paths.iter().any(|path| self.is_touched(path, changed)) {
                return true;
            }
        }
        specs.retain(|spec| folder.config().is_some_and(is_remapped) || self.is_touched(spec, changed));
        // A spec's other neighbours are no concern of this commit.
        let is_for_it = |path: &PathBuf| match (self.spec(path), &*source) {
            (Ok(spec), Some(source)) => parse::may_declare(&spec.0.entry, &source.text),
            _ => true,
        };
        specs.iter().any(is_for_it)
    }

    /// Whether a spec has changed, or a file that it names.
    fn is_touched(&self, path: &Path, changed: &FxHashSet<PathBuf>) -> bool {
        let names_one = |spec: &spec::Spec| {
            let code = spec.prelude.iter().chain(&spec.reference).chain(&spec.driver).flat_map(|code| &code.source);
            code.chain(spec.signatures.iter().map(|(_, source)| source))
                .any(|it| changed.contains(&self.absolute(&it.path)))
        };
        changed.contains(path) || self.spec(path).is_ok_and(|spec| names_one(&spec.0))
    }
}
