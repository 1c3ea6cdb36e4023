//! Checks files with all that their project says: found specs, ignore comments, severities and the baseline.

use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};

use memchr::memmem::Finder;
use rustc_hash::{FxHashMap, FxHashSet};

use super::baseline::Baseline;
use super::ignores::{self, Ignore};
use super::{Folder, Project, tags};
use crate::base::error::{Error, Result};
use crate::base::pages;
use crate::base::threads;
use crate::check::{self, CheckJob, Options, Spec, SpecBinding};
use crate::frontend::input::{Content, Input};
use crate::frontend::parse;
use crate::verdict::report::{Candidate, Finding, Report};
use crate::verdict::{EXAMPLES, SYNTAX, Status};
use crate::workspace::files::{Found, Importer};

#[derive(Clone, Copy)]
pub struct Checker<'a> {
    pub project: &'a Project,
    /// A spec for every file, in place of those that would be found.
    pub spec: Option<&'a Spec>,
    pub options: &'a Options,
    pub purpose: Purpose<'a>,
}

#[derive(Clone, Copy)]
pub enum Purpose<'a> {
    /// Tags and comments count. The baseline is the one given, or else the nearest.
    Lint(Option<&'a Baseline>),
    /// A candidate has no say in how it is judged, and nothing is silenced.
    Judge,
}

/// What decides the fate of one file's findings.
struct Context {
    /// As reports show it.
    name: String,
    path: PathBuf,
    folder: Arc<Folder>,
    ignores: Vec<Ignore>,
}

impl Checker<'_> {
    /// Drops what the settings ignore. A file that is named together with its spec, or named to be judged, stays.
    pub fn select(&self, found: &mut Vec<Found>) {
        let heeds_names = self.spec.is_some() || matches!(self.purpose, Purpose::Judge);
        found.retain(|file| (file.named && heeds_names) || !self.project.is_ignored(&file.path));
    }

    pub fn check_files(&self, found: &[Found]) -> Report {
        let size = |file: &Found| file.path.metadata().map_or(0, |metadata| metadata.len());
        self.finish(threads::largest_first(found, size, |file| match file.read_from(&self.project.files) {
            Ok(input) => self.start(input),
            Err(error) => (Report::of_error(error), None),
        }))
    }

    /// A file without a spec has no bearing on the others, so it is checked at once and need not be kept.
    fn start(&self, input: Input) -> (Report, Option<(CheckJob, Context)>) {
        let mut report = Report::default();
        let (job, context) = self.assign(input, &mut report.errors);
        if !job.bindings.is_empty() {
            return (report, Some((job, context)));
        }
        report.absorb(self.run(&[job], vec![context]));
        (report, None)
    }

    fn finish(&self, parts: Vec<(Report, Option<(CheckJob, Context)>)>) -> Report {
        let (done, waiting): (Vec<_>, Vec<_>) = parts.into_iter().unzip();
        let (jobs, contexts): (Vec<_>, Vec<_>) = waiting.into_iter().flatten().unzip();
        let mut report = self.run(&jobs, contexts);
        done.into_iter().for_each(|part| report.absorb(part));
        // A mistake in a spec or the settings is met once for every file that they are for.
        let mut seen = FxHashSet::default();
        report.errors.retain(|error| seen.insert(error.to_string()));
        report
    }

    /// The error for a run that was meant to find candidates, and found none.
    pub fn no_candidates(&self) -> Option<Error> {
        match (self.spec, self.purpose) {
            (Some(spec), _) => Some(check::no_candidates(&spec.0)),
            (None, Purpose::Judge) => Some(no_spec("these files", false)),
            (None, Purpose::Lint(_)) => None,
        }
    }

    fn assign(&self, input: Input, errors: &mut Vec<Error>) -> (CheckJob, Context) {
        let (name, is_lint) = (input.path().to_owned(), matches!(self.purpose, Purpose::Lint(_)));
        let path = self.project.absolute(&name);
        let mut context = Context { folder: self.project.folder_of(&path), name, path, ignores: Vec::new() };
        let mut bindings: Vec<Result<SpecBinding>> = Vec::new();
        if let Content::Code { source, .. } = &input.content
            && is_lint
            && has_directive(&source.text)
            && let Ok(tree) = parse::parse_commented(source)
        {
            context.ignores = ignores::find(source, &tree);
            bindings
                .extend(self.spec.is_none().then(|| self.project.tagged_duties(source, &tree)).into_iter().flatten());
        }
        match self.spec {
            Some(spec) => bindings.push(Ok(SpecBinding::given(spec, &input))),
            None => bindings.extend(self.project.bindings(&context.path, &context.folder)),
        }
        let Folder { config, baseline, .. } = &*context.folder;
        errors.extend(config.clone().and_then(Result::err));
        errors.extend(baseline.clone().filter(|_| matches!(self.purpose, Purpose::Lint(None))).and_then(Result::err));
        let bindings =
            bindings.into_iter().filter_map(|binding| binding.map_err(|error| errors.push(error)).ok()).collect();
        let is_survey = is_lint && self.spec.is_none();
        // A hook or an editor names every file, the spec's own reference too.
        let named = input.named && !is_survey && (self.spec.is_some() || errors.is_empty());
        (CheckJob { input: Input { named, ..input }, bindings, always_warns: is_survey }, context)
    }

    fn run(&self, jobs: &[CheckJob], contexts: Vec<Context>) -> Report {
        let mut report = check::check_each(jobs, self.options);
        match self.purpose {
            Purpose::Lint(baseline) => self.settle(&mut report, contexts, baseline),
            Purpose::Judge if self.spec.is_none() && report.errors.is_empty() => {
                let judged: FxHashSet<&str> = report.candidates.iter().map(|it| it.file.as_str()).collect();
                let missed = jobs.iter().map(|it| &it.input).filter(|it| it.named && !judged.contains(it.path()));
                report.errors = missed.map(|it| no_spec(it.path(), matches!(it.content, Content::Task(_)))).collect();
            }
            Purpose::Judge => {}
        }
        report
    }

    fn settle(&self, report: &mut Report, contexts: Vec<Context>, given: Option<&Baseline>) {
        if report.findings.is_empty() && contexts.iter().all(|context| context.ignores.is_empty()) {
            return;
        }
        let mut findings: FxHashMap<String, Vec<Finding>> = FxHashMap::default();
        for finding in std::mem::take(&mut report.findings) {
            findings.entry(finding.location.file.clone()).or_default().push(finding);
        }
        let mut candidates: FxHashMap<String, Vec<&mut Candidate>> = FxHashMap::default();
        for candidate in &mut report.candidates {
            candidates.entry(candidate.file.clone()).or_default().push(candidate);
        }
        for mut context in contexts {
            let mut own = findings.remove(&context.name).unwrap_or_default();
            let mut candidates = candidates.remove(&context.name).unwrap_or_default();
            let mut silenced: Vec<Finding> = own.extract_if(.., |finding| context.silences(finding)).collect();
            report.ignored += silenced.len();
            own.extend(self.unused_ignores(&context, &candidates));
            if let Some(config) = context.folder.config() {
                own.retain_mut(|it| {
                    it.constraint.is_some() || config.severity(it.rule).map(|level| it.severity = level).is_some()
                });
            }
            if let Some(baseline) = given.or(context.folder.baseline.as_ref().and_then(|found| found.as_deref().ok())) {
                let (mut is_known, before) = (baseline.allowance(&context.path), silenced.len());
                silenced.extend(own.extract_if(.., |finding| finding.rule != SYNTAX && is_known(finding)));
                report.baselined += silenced.len() - before;
            }
            candidates.iter_mut().for_each(|candidate| candidate.note_silenced(&silenced));
            report.findings.extend(own);
        }
        // What is left lies in a file that was not asked for, such as an import.
        let mut others: Vec<_> = findings.into_iter().collect();
        others.sort_by(|a, b| a.0.cmp(&b.0));
        report.findings.extend(others.into_iter().flat_map(|(_, findings)| findings));
    }

    /// A comment is unused only if this run could have made its finding.
    fn unused_ignores(&self, context: &Context, candidates: &[&mut Candidate]) -> Vec<Finding> {
        let statuses = || candidates.iter().flat_map(|candidate| &candidate.constraints);
        let ids: Vec<&str> = statuses().map(|(id, _)| id.as_str()).collect();
        let is_untraced = self.options.tracing.is_none() && !candidates.is_empty();
        let may_be_needed = |name: &str| {
            let is_open = |(id, status): &(String, Status)| id == name && *status == Status::Unknown;
            let page = pages::PAGES.iter().find(|page| page.id == name);
            let needs_tracer = name == EXAMPLES || page.is_some_and(|page| page.text.contains(TRACER_ONLY));
            let is_for_other_spec = self.spec.is_some() && (candidates.is_empty() || !ids.contains(&name));
            is_for_other_spec || (is_untraced && (needs_tracer || statuses().any(is_open)))
        };
        let unused = context.ignores.iter().filter(|ignore| !ignore.is_used && !may_be_needed(&ignore.name));
        unused.map(|ignore| Finding::of(&ignore.unused(&ids))).collect()
    }

    /// Checks other text in place of a file's, as a fix or an editor proposes it.
    pub fn check_text(&self, path: &Path, text: &str) -> Report {
        let source = crate::base::source::Source::new(path.to_string_lossy(), text);
        match Input::of_file(&source, Arc::new(Importer::new(self.project.files.clone()))) {
            Ok(input) => self.finish(vec![self.start(Input { named: false, ..input })]),
            Err(error) => Report::of_error(error),
        }
    }
}

/// How a rule's page says that static analysis never makes its findings.
const TRACER_ONLY: &str = "Only the tracer reports this rule";

impl Context {
    fn silences(&mut self, finding: &Finding) -> bool {
        let covering = self.ignores.iter_mut().filter(|ignore| ignore.covers(finding));
        covering.map(|ignore| ignore.is_used = true).count() > 0
    }
}

/// Few files have one, and the rest are spared a second parse.
fn has_directive(text: &str) -> bool {
    static FINDERS: LazyLock<[Finder; 2]> = LazyLock::new(|| [tags::MARK, ignores::MARK].map(Finder::new));
    FINDERS.iter().any(|finder| finder.find(text.as_bytes()).is_some())
}

fn no_spec(what: &str, is_task: bool) -> Error {
    let draft = if is_task { format!("--from {what}") } else { "FILE".into() };
    Error::new(format!("there is no spec to judge {what} against")).help(format!(
        "give one with `--spec`, put a spec.yaml that names the `entry` beside it, or draft one with `bbcheck init {draft}`"
    ))
}
