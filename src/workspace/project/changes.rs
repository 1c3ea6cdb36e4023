//! From the files that a change touches to the files that have to be checked again.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::baseline::Baseline;
use super::{Checker, Mapping, Project, Purpose, Selection, config, ignores, imports, tags};
use crate::base::error::{Error, Result};
use crate::base::source::Source;
use crate::check::{Claim, Options, Spec};
use crate::frontend::{input, parse};
use crate::verdict::report::Severity;
use crate::workspace::files::{self, Found};
use crate::workspace::git::{Repository, Snapshot};

/// The extensions of files on which no verdict rests.
const INERT: &str = "md mdx txt css scss html svg png jpg gif lock";

/// All paths here are absolute.
pub struct Change {
    /// The project as it was. Outside a repository, that is not known.
    before: Option<Project>,
    /// The files, links and submodules that were added, edited or removed.
    paths: FxHashSet<PathBuf>,
    /// Every source file that the project has now.
    sources: BTreeSet<PathBuf>,
    /// Those that it had within a submodule which has changed.
    earlier: BTreeSet<PathBuf>,
}

/// What the verdicts on a file rest on, apart from the code that it imports.
#[derive(PartialEq)]
struct Contract {
    /// Its specs, settings and baseline.
    data: Vec<PathBuf>,
    /// The files that its specs name.
    named: Vec<PathBuf>,
}

impl Change {
    /// What the next commit changes.
    pub fn staged(repository: &Repository, index: &Snapshot) -> Result<Self> {
        let head = Snapshot::of_tree(repository, &repository.head()?)?;
        Self::new(index.differences(&head), index.paths().into_iter(), Some(head))
    }

    /// What the disk has changed since the merge base with a revision.
    pub fn since(project: &Project, revision: &str) -> Result<Self> {
        let repository = Repository::find()?;
        let base = repository.merge_base(revision)?;
        Self::on_disk(project, &repository, &base, repository.changed_on_disk(&base)?)
    }

    /// The files that a hook lists. No such tool lists one that was removed, so git is asked for those.
    pub fn listed(project: &Project, paths: &[PathBuf]) -> Result<Self> {
        let real =
            |path: &PathBuf| Some(project.files.real_path(project.absolute(path).parent()?).join(path.file_name()?));
        let mut paths: Vec<PathBuf> =
            paths.iter().map(|path| real(path).unwrap_or_else(|| project.absolute(path))).collect();
        let Ok(repository) = Repository::find() else {
            return Self::new(paths, project.sources_on_disk(&project.base).into_iter(), None);
        };
        let head = repository.head()?;
        paths.extend(repository.removed_or_moved(&head)?);
        Self::on_disk(project, &repository, &head, paths)
    }

    fn on_disk(project: &Project, repository: &Repository, tree: &str, paths: Vec<PathBuf>) -> Result<Self> {
        let (mut before, changed) = (Snapshot::of_tree(repository, tree)?, FxHashSet::from_iter(&paths));
        let mut tracked = repository.tracked()?;
        tracked.retain(|path| path.is_file() || !changed.contains(path));
        // What a sparse checkout leaves out is lacking on both sides alike.
        tracked.iter().filter(|path| path.symlink_metadata().is_err()).for_each(|path| before.forget(path));
        let all = project.sources_on_disk(&repository.top).into_iter().chain(tracked);
        Self::new(paths, all, Some(before))
    }

    fn new(paths: Vec<PathBuf>, all: impl Iterator<Item = PathBuf>, before: Option<Snapshot>) -> Result<Self> {
        let (paths, sources) = (FxHashSet::from_iter(paths), all.filter(|it| input::is_source(it)).collect());
        let is_below_change =
            |path: &PathBuf| input::is_source(path) && path.ancestors().skip(1).any(|it| paths.contains(it));
        let earlier = before.iter().flat_map(Snapshot::paths).filter(is_below_change).collect();
        let before = before.map(|snapshot| Project::here(Arc::new(snapshot))).transpose()?;
        Ok(Self { before, paths, sources, earlier })
    }

    /// The paths by which settings reach the changed files through a link to a folder.
    fn aliases(&self, project: &Project) -> BTreeSet<PathBuf> {
        let mut seen = FxHashSet::default();
        let folders = self.paths.iter().map(|path| project.folder_of(path));
        let folders: Vec<_> = folders.filter(|it| it.config().is_some_and(|it| seen.insert(it.path.clone()))).collect();
        let starts = folders.iter().flat_map(|it| it.config()).flat_map(|it| &it.sections.all).map(|it| &it.start);
        let linked = starts.map(|start| (start, project.files.real_path(start))).filter(|(start, real)| *start != real);
        let below = |(start, real): (&PathBuf, PathBuf)| {
            let inner = self.paths.iter().filter_map(|path| path.strip_prefix(&real).ok());
            inner.map(|inner| files::normalise(&start.join(inner))).collect::<Vec<_>>()
        };
        linked.flat_map(below).filter(|path| input::is_source(path)).collect()
    }

    /// Whether a path, or what it leads to in this project, is among those changed or lies below one.
    fn touches(&self, project: &Project, path: &Path) -> bool {
        [path, &project.files.real_path(path)].iter().any(|it| it.ancestors().any(|outer| self.paths.contains(outer)))
    }

    /// `given` is the path of the checker's own spec. Only files `within` these paths count, if there are any.
    pub fn select(&self, checker: Checker, given: Option<&Path>, within: &[PathBuf]) -> Result<Selection> {
        let (project, empty) = (checker.project, Baseline::empty(PathBuf::new()));
        let existed =
            |path: &Path| self.before.as_ref().is_some_and(|it| it.files.is_file(path) || it.files.is_folder(path));
        if let Some(unknown) = within.iter().find(|it| !it.exists() && !project.files.is_file(it) && !existed(it)) {
            return Err(Error::new(format!("there is no file or folder {}", unknown.display())));
        }
        let within: Vec<PathBuf> =
            within.iter().map(|it| project.absolute(it)).flat_map(|it| [project.files.real_path(&it), it]).collect();
        let counts = |path: &&PathBuf| {
            (within.is_empty() || within.iter().any(|it| path.starts_with(it)))
                && !files::is_installed(&project.shown(path))
        };
        let changed: BTreeSet<&PathBuf> = self.paths.iter().filter(counts).collect();

        let aliases = self.aliases(project);
        let old_spec = given.zip(self.before.as_ref()).and_then(|(path, before)| before.read_spec(path).ok());
        let (options, purpose) = (&Options::default(), Purpose::Lint(Some(&empty)));
        let old = self.before.as_ref().map(|project| Checker {
            project,
            spec: old_spec.as_ref().or(checker.spec),
            options,
            purpose,
        });
        let given = given.map(|path| project.absolute(path));
        let is_code = |path: &Path| input::is_source(path) || project.mappings(path).iter().any(|it| it.is_exact);
        let mut affected: BTreeSet<&PathBuf> = changed.iter().copied().filter(|path| is_code(path)).collect();
        affected.extend(self.dependents(
            checker,
            old,
            given.as_ref(),
            self.sources.union(&self.earlier).chain(&aliases).filter(counts).collect(),
        ));

        affected.extend(self.with_new_errors(project).filter(counts));

        let found = |path: &&PathBuf| Found { path: project.shown(path), named: false };
        let mut selection = Selection::default();
        let is_there = |path: &&&PathBuf| !project.is_ignored(path) && (project.files.is_file(path) || !existed(path));
        selection.files = affected.iter().filter(is_there).map(found).collect();
        let is_compared = |old: Checker, path: &Path| {
            let has_comment = || old.project.files.read(path).is_ok_and(|it| it.text.contains(ignores::MARK));
            old.project.files.is_file(path)
                && !old.project.is_ignored(path)
                && (old.has_contract(path) || has_comment())
        };
        let report = |old: Checker| {
            let files: Vec<Found> = affected.iter().filter(|path| is_compared(old, path)).map(found).collect();
            old.check_files(&files)
        };
        selection.before = Some(old.map(report).unwrap_or_default());

        // A mistake in a changed spec counts even where no file is checked against it.
        let ours = || changed.iter().copied().filter(|path| !project.is_ignored(path));
        let data = ours().filter(|path| is_data(path)).filter_map(|path| project.files.read(&project.shown(path)).ok());
        selection.errors = data.filter_map(|source| project.mistake_in(&source)).collect();
        if checker.spec.is_none() {
            let seen = ours()
                .filter(|path| is_data(path) || input::is_component(path))
                .chain(affected.iter().copied().filter(|it| !project.is_ignored(it)));
            let below = |start: &Path| {
                self.sources.range(start.to_owned()..).take_while(|path| path.starts_with(start)).cloned().collect()
            };
            selection.audit = checker.audit(seen, std::iter::empty(), true, &below);
        }
        Ok(selection)
    }

    /// The files in which the change makes errors of a rule's warnings.
    fn with_new_errors(&self, project: &Project) -> impl Iterator<Item = &PathBuf> {
        let is_raised = move |file: &&PathBuf| {
            let was_error =
                |rule| self.before.as_ref().is_some_and(|it| it.severity(file, rule) == Some(Severity::Error));
            let folder = project.folder_of(file);
            let config = folder.config().filter(|it| !files::is_hidden(file, it.folder()));
            config.is_some_and(|it| it.errors().any(|rule| !was_error(rule)))
        };
        let has_settings = self.paths.iter().any(|path| config::is_settings(path));
        self.sources.iter().filter(move |_| has_settings).filter(is_raised)
    }

    /// Those of the `files` that have or had a contract, and whose verdicts the change can affect.
    fn dependents<'p>(
        &self,
        now: Checker,
        old: Option<Checker>,
        given: Option<&PathBuf>,
        files: Vec<&'p PathBuf>,
    ) -> Vec<&'p PathBuf> {
        let project = now.project;
        // Finding the tags means reading every file.
        if self.paths.iter().all(|path| INERT.split(' ').any(|ending| input::extension(path) == ending)) {
            return Vec::new();
        }
        let contracts = |file: &'p PathBuf| {
            let read = |project: &Project| project.files.read(&project.shown(file)).ok();
            let source = read(project);
            let contract = |checker: Checker, source: Option<&Arc<Source>>| {
                (!checker.project.is_ignored(file)).then(|| checker.contract(file, source)).flatten()
            };
            let then = old.and_then(|old| match self.touches(project, file) {
                true => contract(old, Some(&read(old.project)?)),
                false => contract(old, Some(source.as_ref()?)),
            });
            let is_there = source.is_some() || project.files.is_file(file);
            let now = is_there.then(|| contract(now, source.as_ref())).flatten();
            (now.is_some() || then.is_some()).then_some((file, now, then))
        };
        let bound: Vec<_> = files.into_par_iter().filter_map(contracts).collect();
        let package = |path: &Path| {
            let has_sources =
                |it: &Path| self.sources.range(it.to_owned()..).next().is_some_and(|next| next.starts_with(it));
            let is_package = |it: &&Path| project.files.is_file(&it.join("package.json")) && has_sources(it);
            path.ancestors().skip(1).find(is_package).map(Path::to_owned)
        };
        let rebuilt: FxHashSet<_> = self.paths.iter().filter(|it| input::is_source(it)).map(|it| package(it)).collect();
        // Code that git ignores is built from the sources of its package, and no diff shows that it has changed.
        let is_built = |path: &Path| {
            input::is_source(path)
                && !self.sources.contains(path)
                && !files::is_installed(&project.shown(path))
                && rebuilt.contains(&package(path))
        };
        let is_touched = |path: &Path| self.touches(project, path) || is_built(path);
        let roots = bound.iter().flat_map(|(file, now, _)| now.iter().flat_map(|it| it.named.iter().chain([*file])));
        let reaching = imports::reaching(project, self.before.as_ref(), roots.cloned(), &is_touched);
        let is_affected = |(file, now, then): &(&PathBuf, Option<Contract>, Option<Contract>)| {
            (old.is_some() && now != then)
                || now.iter().any(|Contract { data, named }| {
                    data.iter().chain(given).any(|path| is_touched(path))
                        || named.iter().chain([*file]).any(|path| reaching.contains(path))
                })
        };
        bound.into_iter().filter(is_affected).map(|(file, ..)| file).collect()
    }
}

fn is_data(path: &Path) -> bool {
    input::is_yaml(path) || input::extension(path) == "json"
}

impl Checker<'_> {
    /// The source files below a folder that a tag or a spec may be for.
    pub fn files_with_contracts(&self, folder: &Path) -> Vec<PathBuf> {
        let sources = self.project.sources_on_disk(folder).into_par_iter();
        sources.filter(|path| !self.project.is_ignored(path) && self.has_contract(path)).collect()
    }

    /// Whether a tag or a spec may be for something in this file.
    pub(super) fn has_contract(&self, path: &Path) -> bool {
        let file = self.project.absolute(path);
        let source = self.project.files.read(&self.project.shown(&file)).ok();
        // Checking a file that cannot be decoded gives the error.
        let may_be_tagged =
            || std::fs::read(&file).is_ok_and(|it| tags::may_have_directive(&String::from_utf8_lossy(&it)));
        self.contract(&file, source.as_ref()).is_some() || (source.is_none() && may_be_tagged())
    }

    /// `source` is the file's text, if it can be read.
    fn contract(&self, file: &Path, source: Option<&Arc<Source>>) -> Option<Contract> {
        let (project, folder) = (self.project, self.project.folder_of(file));
        let is_for_it = |spec: &Spec| source.is_none_or(|source| parse::may_declare(&spec.0.entry, &source.text));
        if let Some(spec) = self.spec {
            return is_for_it(spec).then(|| Contract { data: Vec::new(), named: project.named_by(spec).collect() });
        }
        let mut mappings = project.mappings(file);
        mappings.retain(|it| it.is_exact || project.spec(&it.spec).map_or(true, |spec| is_for_it(&spec)));
        let tagged = source.filter(|_| self.purpose.is_lint()).and_then(|source| project.tagged_paths(source));
        if tagged.is_none() && mappings.is_empty() {
            return None;
        }
        let is_mapped = mappings.iter().any(|it| it.claim == Claim::Settings);
        let paths = tagged.into_iter().flatten().chain(mappings.into_iter().map(|Mapping { spec, .. }| spec));
        let (mut named, mut data): (Vec<_>, Vec<_>) = paths.partition(|path| input::is_source(path));
        data.iter().filter_map(|path| project.spec(path).ok()).for_each(|spec| named.extend(project.named_by(&spec)));
        data.extend(folder.config().filter(|_| is_mapped).map(|config| config.path.clone()));
        data.extend(folder.baseline.iter().flatten().filter(|it| it.lists(file)).map(|it| it.path.clone()));
        // A link on the way may lead elsewhere now.
        data.extend(data.clone().iter().map(|path| project.files.real_path(path)));
        Some(Contract { data, named })
    }
}

impl Project {
    /// The files that a spec takes its code and its signatures from.
    pub(super) fn named_by(&self, Spec(spec): &Spec) -> impl Iterator<Item = PathBuf> {
        let code = spec.prelude.iter().chain(&spec.reference).chain(&spec.driver).flat_map(|code| &code.source);
        code.chain(spec.signatures.iter().map(|(_, source)| source)).map(|source| self.absolute(&source.path))
    }

    /// The files that a file's tags name, if it has a tag.
    pub(super) fn tagged_paths(&self, source: &Arc<Source>) -> Option<Vec<PathBuf>> {
        let tree = tags::may_have_directive(&source.text).then(|| parse::parse_commented(source).ok())??;
        let tags = tags::find(source, &tree);
        let named = |tag: &tags::Tag| match tag.path() {
            Some(path) => vec![self.absolute(path)],
            None => tag.named_files().into_iter().map(|path| self.absolute(path)).collect(),
        };
        (!tags.is_empty()).then(|| tags.iter().flat_map(named).collect())
    }
}
