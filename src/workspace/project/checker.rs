//! Checks files with all that their project says: found specs, ignore comments, severities and the baseline.

use std::path::Path;
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::baseline::Baseline;
use super::silencing::Context;
use super::{Folder, Project, ignores, tags};
use crate::base::error::{Error, Result};
use crate::base::source::Source;
use crate::base::threads;
use crate::check::{self, CheckJob, Options, Spec, SpecBinding};
use crate::frontend::input::{Content, Input};
use crate::frontend::parse::{self, Entry};
use crate::verdict::report::Report;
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
    /// As `Lint` with no baseline, for writing one. It has the findings that stand behind others too.
    Record,
    /// A candidate has no say in how it is judged, and nothing is silenced.
    Judge,
}

impl Purpose<'_> {
    pub(super) fn is_lint(self) -> bool {
        !matches!(self, Self::Judge)
    }
}

impl Checker<'_> {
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
            (None, _) => None,
        }
    }

    fn assign(&self, input: Input, errors: &mut Vec<Error>) -> (CheckJob, Context) {
        let (name, is_lint) = (input.path().to_owned(), self.purpose.is_lint());
        let path = self.project.absolute(&name);
        let mut context = Context { folder: self.project.folder_of(&path), name, path, ignores: Vec::new() };
        let mut bindings: Vec<Result<SpecBinding>> = Vec::new();
        if let Content::Code { source, .. } = &input.content
            && is_lint
            && tags::may_have_directive(&source.text)
            && let Ok(tree) = parse::parse_commented(source)
        {
            context.ignores = ignores::find(source, &tree);
            bindings
                .extend(self.spec.is_none().then(|| self.project.tagged_bindings(source, &tree)).into_iter().flatten());
        }
        match self.spec {
            Some(spec) => bindings.push(Ok(SpecBinding::given(spec, &input))),
            None => bindings.extend(self.project.bindings(&context.path)),
        }
        let Folder { config, baseline, .. } = &*context.folder;
        errors.extend(config.clone().and_then(Result::err));
        errors.extend(baseline.clone().filter(|_| matches!(self.purpose, Purpose::Lint(None))).and_then(Result::err));
        let bindings = bindings.into_iter().filter_map(|binding| binding.map_err(|error| errors.push(error)).ok());
        let assumed = context.folder.config().map_or(&[][..], |config| &config.assume);
        let bindings =
            bindings.map(|binding| SpecBinding { spec: binding.spec.assuming(assumed), ..binding }).collect();
        let is_survey = is_lint && self.spec.is_none();
        // A hook or an editor names every file, the spec's own reference too.
        let named = input.named && !is_survey && (self.spec.is_some() || errors.is_empty());
        let is_thorough = !context.ignores.is_empty() || self.concerns_baseline(&context);
        let job = CheckJob { input: Input { named, ..input }, bindings, always_warns: is_survey, is_thorough };
        (if self.is_confined() { job.confined() } else { job }, context)
    }

    fn is_confined(&self) -> bool {
        !self.purpose.is_lint() || self.options.tracing.is_some()
    }

    fn run(&self, jobs: &[CheckJob], contexts: Vec<Context>) -> Report {
        let (importer, is_confined) = (Importer::new(self.project.files.clone()), self.is_confined());
        let mut report = check::check_each(jobs, self.options, (!is_confined).then_some(&importer));
        match self.purpose {
            Purpose::Lint(_) | Purpose::Record => self.settle(&mut report, contexts),
            Purpose::Judge if self.spec.is_none() && report.errors.is_empty() => {
                let judged: FxHashSet<&str> = report.candidates.iter().map(|it| it.file.as_str()).collect();
                let missed = jobs.iter().map(|it| &it.input).filter(|it| it.named && !judged.contains(it.path()));
                report.errors = missed.map(|it| no_spec(it.path(), matches!(it.content, Content::Task(_)))).collect();
            }
            Purpose::Judge => {}
        }
        report
    }

    /// Holds functions against specs as if each had its own in a tag. Nothing is silenced.
    pub fn check_as_tagged(&self, source: &Arc<Source>, specs: Vec<(Entry, Spec)>) -> Report {
        let folder = self.project.folder_of(&self.project.absolute(&source.path));
        let assumed = folder.config().map_or(&[][..], |config| &config.assume);
        let bind = |(entry, spec): (Entry, Spec)| {
            SpecBinding::tagged(spec.assuming(assumed), vec![entry.pattern()], entry.binding)
        };
        let bindings = specs.into_iter().map(bind).collect();
        let input = Input::from_source(source, Arc::new(Importer::new(self.project.files.clone())));
        check::check_each(&[CheckJob { input, bindings, always_warns: false, is_thorough: false }], self.options, None)
    }

    /// Checks other text in place of a file's, as a fix or an editor proposes it.
    pub fn check_text(&self, path: &Path, text: &str) -> Report {
        let source = Source::new(path.to_string_lossy(), text);
        match Input::of_file(&source, Arc::new(Importer::new(self.project.files.clone()))) {
            Ok(input) => self.finish(vec![self.start(Input { named: false, ..input })]),
            Err(error) => Report::of_error(error),
        }
    }
}

fn no_spec(what: &str, is_task: bool) -> Error {
    let draft = if is_task { format!("--from {what}") } else { "FILE".into() };
    Error::new(format!("there is no spec to judge {what} against")).help(format!(
        "give one with `--spec`, put a spec.yaml that names the `entry` beside it, or draft one with `bbcheck init {draft}`"
    ))
}
