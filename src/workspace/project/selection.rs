//! From the paths of a command line to what is checked, and to what is said of the rest.

use std::path::{Path, PathBuf};

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::audit::Audit;
use super::{Checker, commented, config, regressions};
use crate::base::error::Error;
use crate::formats;
use crate::frontend::{input, parse};
use crate::verdict::report::{PassedOver, Report};
use crate::workspace::files::{self, Found, Listing};
use crate::workspace::git::Repository;

/// What a command is to check.
#[derive(Default)]
pub struct Selection {
    pub files: Vec<Found>,
    pub batches: Vec<Found>,
    pub(super) errors: Vec<Error>,
    pub(super) audit: Audit,
    passed_over: Vec<PassedOver>,
    /// The report on the files as they were before a change, if this is the check of one.
    pub(super) before: Option<Report>,
}

impl Selection {
    pub fn of(paths: &[PathBuf], checker: Checker) -> Self {
        let (project, Listing { mut files, hidden, mut others, errors }) = (checker.project, files::find(paths));
        let folders: Vec<PathBuf> = paths.iter().filter(|path| path.is_dir()).cloned().collect();
        let aside = checker.unlisted(&folders, &files, hidden, &others);
        // A file that is named together with its spec, or named to be judged, is checked whatever the settings say.
        let seeks_candidates = checker.seeks_candidates();
        files.retain(|file| (file.named && seeks_candidates) || !project.is_ignored(&file.path));
        others.retain(|path| !project.is_ignored(path));
        let mut selection = Self { errors, ..Self::default() };
        let wanted = |path: &PathBuf| {
            !project.is_ignored(path)
                && (!files::may_hold_code(path) || (seeks_candidates && !formats::is_report(path)))
                && checker.has_contract(path)
        };
        for path in aside.into_par_iter().filter(wanted).collect::<Vec<_>>() {
            match seeks_candidates && !project.mappings(&project.absolute(&path)).iter().any(|it| it.is_exact) {
                true => selection.pass_over(&path, "it is hidden, or .gitignore lists it; name it to have it checked"),
                false => files.push(Found { path, named: false }),
            }
        }
        let is_report = |path: &Path| path.metadata().is_ok_and(|it| it.len() > 0) && formats::is_report(path);
        for path in others.iter().filter(|path| seeks_candidates && files::may_hold_code(path) && !is_report(path)) {
            match checker.is_answer(path) {
                true => files.push(Found { path: path.clone(), named: false }),
                false => selection.pass_over(path, "it is no source file; name it to have it checked"),
            }
        }
        if checker.spec.is_none() {
            let bearing = others.iter().filter(|path| input::may_hold_contract(path));
            let seen = files.iter().map(|file| &file.path).chain(bearing);
            let named = files.iter().filter(|file| file.named).map(|file| &file.path);
            selection.audit =
                checker.audit(seen, named, !folders.is_empty(), &|folder| project.sources_on_disk(folder));
        }
        (selection.batches, selection.files) = files.into_iter().partition(Found::is_batch);
        selection
    }

    fn pass_over(&mut self, path: &Path, reason: &str) {
        // An empty file may be the last run's report, and holds nothing to lose.
        path.metadata().iter().filter(|it| it.len() > 0).for_each(|_| files::reads::note(path));
        self.passed_over.push(PassedOver { file: files::normalise(path).display().to_string(), reason: reason.into() });
    }

    pub fn are_all_files(&self) -> bool {
        self.batches.is_empty() && !self.files.iter().any(Found::is_standard_input)
    }

    /// The report on all but the batches.
    pub fn check(&self, checker: Checker) -> Report {
        let mut report = checker.check_files(&self.files);
        let mut seen = FxHashSet::default();
        report.errors.splice(0..0, self.errors.iter().chain(&self.audit.errors).cloned());
        report.errors.retain(|error| seen.insert(error.to_string()));
        report.unread += self.errors.len();
        report.findings.extend(self.audit.findings());
        report.passed_over.extend(self.passed_over.iter().cloned());
        if let Some(before) = &self.before {
            report.passed_over.clear();
            commented::uncover(checker.project, before, &mut report);
            regressions::add(checker.project, &before.candidates, &mut report);
        } else if report.candidates.is_empty()
            && report.errors.is_empty()
            && (self.batches.is_empty() || !self.files.is_empty())
        {
            report.errors.extend(checker.no_candidates());
        }
        report
    }
}

impl Checker<'_> {
    /// Whether the files are submissions for a spec, as opposed to a project with its own contracts.
    fn seeks_candidates(&self) -> bool {
        self.spec.is_some() || !self.purpose.is_lint()
    }

    /// The files of these folders that count only if they have a contract: those that are hidden, and those that
    /// `.gitignore` lists though git tracks them, or the settings name them, or candidates are being sought.
    fn unlisted(
        &self,
        folders: &[PathBuf],
        listed: &[Found],
        mut found: Vec<PathBuf>,
        others: &[PathBuf],
    ) -> Vec<PathBuf> {
        if folders.is_empty() {
            return found;
        }
        let project = self.project;
        let roots: Vec<PathBuf> = folders.iter().map(|folder| project.absolute(folder)).collect();
        let mut seen: FxHashSet<PathBuf> = listed.iter().map(|file| project.absolute(&file.path)).collect();
        let is_new = |path: &Path| !seen.contains(path) && roots.iter().any(|root| path.starts_with(root));
        if self.seeks_candidates() {
            let known: FxHashSet<&PathBuf> = others.iter().collect();
            let all = files::find_all(folders);
            found.extend(all.others.into_iter().filter(|it| files::may_hold_code(it) && !known.contains(it)));
            found.extend(all.files.into_iter().map(|file| file.path).chain(all.hidden));
        } else {
            let is_in_repository = files::work_tree_around(&project.base).is_some();
            let tracked = is_in_repository.then(|| Repository::find().and_then(|it| it.tracked()).ok()).flatten();
            let tracked = tracked.into_iter().flatten().filter(|it| is_new(it) && input::is_source(it) && it.is_file());
            found.extend(tracked.map(|path| project.shown(&path)).filter(|path| !files::is_installed(path)));
        }
        let settings = others.iter().filter(|path| config::is_settings(path));
        let inside = settings.map(|path| project.absolute(path)).chain(roots.iter().map(|root| root.join("any")));
        let mut reached: Option<FxHashSet<&Path>> = None;
        for folder in inside.filter(|_| self.spec.is_none()).map(|path| project.folder_of(&path)) {
            for section in folder.config().iter().flat_map(|config| &config.sections.all) {
                let reached = reached.get_or_insert_with(|| seen.iter().flat_map(|path| path.ancestors()).collect());
                let start = if section.path.exists() { &section.path } else { &section.start };
                if is_new(start) && !reached.contains(&**start) {
                    found.extend(files::find(&[project.shown(start)]).sources());
                }
            }
        }
        found.retain(|path| seen.insert(project.absolute(path)));
        found
    }

    /// Whether a file is Markdown with code that is to be judged. A README shows the task, and is no answer to it.
    fn is_answer(&self, path: &Path) -> bool {
        let is_readme = path.file_stem().is_some_and(|stem| stem.eq_ignore_ascii_case("readme"));
        let holds_entry = |source| {
            let code = input::without_fences(&source);
            let is_for = |spec: &crate::check::Spec| parse::may_declare(&spec.0.entry, &code.text);
            let mut found =
                self.project.bindings(&self.project.absolute(path)).collect::<Vec<_>>().into_iter().flatten();
            !std::sync::Arc::ptr_eq(&code, &source)
                && self.spec.map_or_else(|| found.any(|it| is_for(&it.spec)), is_for)
        };
        !self.purpose.is_lint()
            && input::is_markdown(path)
            && !is_readme
            && files::read_file(path).map_or(true, holds_entry)
    }
}
