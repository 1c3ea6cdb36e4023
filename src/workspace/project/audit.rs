//! Finds the contracts that apply to nothing, since a check of nothing would pass.

use std::cell::LazyCell;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use indexmap::IndexSet;
use rustc_hash::{FxHashMap, FxHashSet};

use super::config::Config;
use super::sections::Section;
use super::{Checker, Project, tags};
use crate::base::error::{Error, Result};
use crate::base::finding::Finding;
use crate::base::source::Place;
use crate::base::yaml;
use crate::check::Spec;
use crate::frontend::{input, parse};
use crate::verdict::report::{self, Severity};
use crate::workspace::files;

pub const UNUSED_SPEC: &str = "unused-spec";

/// The absolute path of each source file at or below a path.
pub type Sources<'a> = &'a dyn Fn(&Path) -> Vec<PathBuf>;

#[derive(Default)]
pub struct Audit {
    pub errors: Vec<Error>,
    warnings: Vec<(Finding, Severity)>,
}

impl Audit {
    pub fn findings(&self) -> impl Iterator<Item = report::Finding> {
        self.warnings
            .iter()
            .map(|(finding, severity)| report::Finding { severity: *severity, ..report::Finding::of(finding) })
    }
}

struct Auditor<'a> {
    project: &'a Project,
    sources: Sources<'a>,
    /// What `sources` has given so far.
    listings: FxHashMap<PathBuf, Vec<PathBuf>>,
    audit: Audit,
}

impl Checker<'_> {
    /// Audits the settings and the specs that are in force for the `seen` files. Unless `is_broad`, that leaves out
    /// the globs which match none of them. A `named` file that is no source file may be what a spec is for.
    pub fn audit<'p>(
        &self,
        seen: impl Iterator<Item = &'p PathBuf>,
        named: impl Iterator<Item = &'p PathBuf>,
        is_broad: bool,
        sources: Sources,
    ) -> Audit {
        let project = self.project;
        let mut auditor = Auditor { project, sources, listings: FxHashMap::default(), audit: Audit::default() };
        let named: FxHashSet<PathBuf> =
            named.filter(|it| !input::is_source(it)).map(|it| project.absolute(it)).collect();
        let (mut configs, mut specs) = (BTreeMap::new(), IndexSet::new());
        for path in seen.map(|path| project.absolute(path)) {
            if input::is_component(&path) && !named.contains(&path) && self.purpose.is_lint() {
                auditor.component(&path);
                continue;
            }
            let folder = project.folder_of(&path);
            specs.extend(folder.specs.iter().cloned());
            match &folder.config {
                Some(Ok(config)) => {
                    let (_, matches) =
                        configs.entry(config.path.clone()).or_insert((config.clone(), FxHashMap::default()));
                    config
                        .matching(&path)
                        .into_iter()
                        .for_each(|at| matches.entry(at).or_insert_with(Vec::new).push(path.clone()));
                }
                Some(Err(error)) => auditor.audit.errors.push(error.clone()),
                None => {}
            }
        }
        let mut listing = specs.clone();
        for (config, mut matches) in configs.into_values() {
            for (at, section) in config.sections.all.iter().enumerate() {
                let mut matched = matches.remove(&at).unwrap_or_default();
                matched.retain(|path| (input::is_source(path) || named.contains(path)) && project.files.is_file(path));
                if is_broad || !matched.is_empty() || !section.has_wildcard() {
                    auditor.section(&config, at, &matched);
                }
            }
            listing.extend(config.sections.all.iter().flat_map(|it| it.specs.iter().cloned()));
        }
        // `judge` names each file without the entry, and fails if it finds no candidate.
        let is_for_other_input = |spec: &PathBuf| named.iter().any(|path| path.parent() == spec.parent());
        specs
            .iter()
            .filter(|spec| self.purpose.is_lint() && !is_for_other_input(spec))
            .for_each(|it| auditor.neighbour(it));
        listing.iter().filter(|_| is_broad && self.purpose.is_lint()).for_each(|it| auditor.entries(it));
        auditor.audit
    }
}

impl Auditor<'_> {
    fn below(&mut self, start: &Path) -> &[PathBuf] {
        self.listings.entry(start.to_owned()).or_insert_with(|| (self.sources)(start))
    }

    fn warn(&mut self, place: Place, message: String, help: &str) {
        let level = self.project.severity(&self.project.absolute(&place.source.path), UNUSED_SPEC);
        let finding = Finding::new(UNUSED_SPEC, place, message, "applies to nothing").help(help);
        self.audit.warnings.extend(level.map(|level| (finding, level)));
    }

    fn component(&mut self, path: &Path) {
        let source = self.project.files.read(&self.project.shown(path));
        if let Some(place) = source.ok().as_ref().and_then(tags::first_mark) {
            let message =
                format!("bbcheck reads no `.{}` file, so this tag applies to nothing", input::extension(path));
            self.warn(place, message, "move the function to a module of its own, and import it here");
        }
    }

    /// The entries of a spec that none of its files has, where they have another.
    fn entries(&mut self, path: &Path) {
        let project = self.project;
        let Some(spec) = project.spec(path).ok().filter(|it| it.0.entry.len() > 1) else { return };
        let is_mapped = |file: &&PathBuf| project.mappings(file).iter().any(|it| it.spec == path);
        let (mapped, others): (Vec<_>, Vec<_>) = self.around(path).iter().partition(is_mapped);
        // Finding the tags means reading every file.
        let tagged =
            LazyCell::new(|| Vec::from_iter(others.into_iter().filter(|file| project.has_tag_for(file, path))));
        let is_in =
            |files: &[&PathBuf], name| files.iter().any(|it| project.may_have(it, &spec, std::slice::from_ref(name)));
        let lacking =
            Vec::from_iter(spec.0.entry.iter().filter(|name| !is_in(&mapped, *name) && !is_in(&tagged, *name)));
        if lacking.is_empty() || lacking.len() == spec.0.entry.len() {
            return;
        }
        let Ok(root) = project.tree_of(path) else { return };
        for node in root.get("entry").into_iter().flat_map(|it| it.one_or_many()) {
            if lacking.iter().any(|name| *name == node.key()) {
                let message = format!("no file that this spec is for declares `{}`", node.key());
                self.warn(node.place.clone(), message, "correct the name, or remove it");
            }
        }
    }

    /// `seen` are some of the files that it matches.
    fn section(&mut self, config: &Config, at: usize, seen: &[PathBuf]) {
        let (project, Section { place, pattern, start, path, specs, .. }) = (self.project, &config.sections.all[at]);
        let is_governed = |file: &PathBuf| {
            project.folder_of(file).config().is_some_and(|nearest| nearest.path == config.path) && !config.ignores(file)
        };
        // The check of a file that is named says so if it lacks the entry. A generated one is in no commit.
        let is_exact = project.files.is_file(path) || path.is_file();
        let is_unmet = |spec: &&PathBuf| !seen.iter().any(|file| project.may_hold(file, spec));
        let unmet: Vec<&PathBuf> = specs.iter().filter(|spec| !is_exact && is_unmet(spec)).collect();
        if unmet.is_empty() && (!is_exact || is_governed(path)) {
            return;
        }
        let mut matched = if is_exact { vec![path.clone()] } else { self.below(start).to_vec() };
        matched.retain(|it| config.matching(it).contains(&at));
        let is_overruled = !matched.is_empty() && !matched.iter().any(is_governed);
        matched.retain(is_governed);
        if is_overruled {
            let message = format!("each file that `{pattern}` matches is ignored, or has a nearer bbcheck.yaml");
            self.warn(place.clone(), message, "correct `ignore`, or move this line to the nearest settings");
        } else if matched.is_empty() && (config.sections.all[at].has_wildcard() || project.files.is_folder(path)) {
            self.warn(
                place.clone(),
                format!("`{pattern}` matches no source file"),
                "correct the pattern, or remove it",
            );
        } else if matched.is_empty() {
            let error =
                Error::at(place.clone(), format!("there is no file `{pattern}`, so its spec applies to nothing"));
            self.audit.errors.push(error.help("if the file has moved, give its new path"));
        }
        for spec in
            unmet.into_iter().filter(|spec| !matched.is_empty() && !matched.iter().any(|it| project.may_hold(it, spec)))
        {
            let (wanted, spec) = (project.spec(spec).map(|it| wanted(&it)).unwrap_or_default(), project.shown(spec));
            let message =
                format!("no file that `{pattern}` matches declares {wanted}, so {} applies to nothing", spec.display());
            self.audit.errors.push(Error::at(place.clone(), message).help(RENAMED));
        }
    }

    /// A spec that is for the files beside it.
    fn neighbour(&mut self, path: &Path) {
        let (project, folder) = (self.project, path.parent().unwrap_or(path));
        let spec = match project.spec(path) {
            Ok(spec) => spec,
            Err(error) => return self.audit.errors.push(error),
        };
        let own: Vec<PathBuf> = project.named_by(&spec).collect();
        let mut beside = project.files.list(folder);
        beside.retain(|file| input::is_source(file) && !own.contains(file));
        let has_entry = !spec.0.entry.is_empty();
        if (has_entry && beside.iter().any(|file| project.may_hold(file, path))) || self.is_named_elsewhere(path) {
            return;
        }
        let Ok(root) = project.tree_of(path) else { return };
        let place = root.get("entry").unwrap_or(&root).place.clipped(1);
        if !has_entry {
            let help = "name the function with `entry`, or give the spec with `--spec`";
            self.warn(place, "this spec has no `entry`, so it is for no file beside it".into(), help);
        } else if beside.is_empty() {
            let help = "map it to its files in bbcheck.yaml, or give it with `--spec`";
            self.warn(place, format!("there is no source file beside this spec for {}", wanted(&spec)), help);
        } else {
            let message =
                format!("no source file beside this spec declares {}, so it applies to nothing", wanted(&spec));
            self.audit.errors.push(Error::at(place, message).help(RENAMED));
        }
    }

    /// The source files of the project in which a spec lies.
    fn around(&mut self, spec: &Path) -> &[PathBuf] {
        let project = self.project;
        let outermost =
            spec.ancestors().filter_map(|it| Some(project.folder_of(it).config()?.folder().to_owned())).last();
        let top = files::work_tree_around(spec)
            .or(outermost.as_deref())
            .or(Some(&*project.base).filter(|it| spec.starts_with(it)));
        self.below(top.filter(|top| top.is_absolute()).or(spec.parent()).unwrap_or(spec))
    }

    /// Whether the settings or a tag name a spec.
    fn is_named_elsewhere(&mut self, spec: &Path) -> bool {
        let project = self.project;
        let folders: Vec<_> = spec.ancestors().map(|path| project.folder_of(path)).collect();
        let mut sections = folders.iter().filter_map(|folder| folder.config()).flat_map(|config| &config.sections.all);
        let names_it = |file: &PathBuf| {
            project.mappings(file).iter().any(|it| it.claim != crate::check::Claim::Neighbour && it.spec == spec)
                || project.has_tag_for(file, spec)
        };
        sections.any(|section| section.specs.iter().any(|it| it == spec)) || self.around(spec).iter().any(names_it)
    }
}

const RENAMED: &str = "if the function was renamed or moved, change `entry` or map its file in bbcheck.yaml";

fn wanted(spec: &Spec) -> String {
    if spec.0.entry.is_empty() { "one function to check".into() } else { format!("`{}`", spec.0.entry.join("` or `")) }
}

impl Project {
    pub fn sources_on_disk(&self, start: &Path) -> Vec<PathBuf> {
        files::find(&[start.to_owned()]).sources().collect()
    }

    fn tree_of(&self, spec: &Path) -> Result<yaml::Node> {
        yaml::read(&self.files.read(&self.shown(spec))?)
    }

    fn has_tag_for(&self, file: &Path, spec: &Path) -> bool {
        let name = spec.file_name().unwrap_or_default().to_string_lossy();
        let source = self.files.read(&self.shown(file)).ok().filter(|source| source.text.contains(&*name));
        source.and_then(|source| self.tagged_paths(&source)).is_some_and(|all| all.iter().any(|it| it == spec))
    }

    /// Whether a file declares a spec's entry. Where either cannot be read, checking the file says so.
    fn may_hold(&self, file: &Path, spec: &Path) -> bool {
        self.spec(spec).map_or(true, |spec| self.may_have(file, &spec, &spec.0.entry))
    }

    /// The same for some of its entries.
    fn may_have(&self, file: &Path, spec: &Spec, entries: &[String]) -> bool {
        let (Ok(source), true) = (self.files.read(&self.shown(file)), input::is_source(file)) else { return true };
        let declares = |parsed| match entries {
            [] => parse::default_entry(&parsed).is_ok(),
            patterns => !parse::find_entries(&parsed, patterns).is_empty(),
        };
        parse::may_declare(entries, &source.text)
            && !self.named_by(spec).any(|own| own == file)
            && parse::parse(&input::without_fences(&source)).map_or(true, declares)
    }
}
