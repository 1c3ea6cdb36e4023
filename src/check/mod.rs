//! The one call from sources and a spec to a report. It opens no file: imports come through each input's loader.

mod candidates;
mod confined;
mod kin;

use std::path::Path;
use std::sync::Arc;

pub use candidates::missing_entry;
use confined::Confined;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::base::assumption::Assumption;
use crate::base::error::{Error, Result};
use crate::base::source::{Loader, NoImports, Source};
use crate::base::threads;
use crate::frontend::input::{Content, Input};
use crate::frontend::parse::EntryBinding;
use crate::rules::{self, Batch};
use crate::spec::signatures::Carrier;
use crate::spec::{self, BoundSpec, schema};
use crate::tracer::{self, Target, Trace, Tracing};
use crate::verdict::report::{PassedOver, Report, Undecided};
use crate::verdict::{self, Subject};
use crate::workspace::files::{self, Disk, SpecLoader};

/// A validated spec.
#[derive(Clone, Debug)]
pub struct Spec(pub(crate) Arc<spec::Spec>);

impl Spec {
    /// Reads a spec from a YAML or JSON file.
    pub fn read(path: impl AsRef<Path>) -> Result<Self> {
        Self::from_source(&files::read_file(path.as_ref())?, &SpecLoader::new(Arc::new(Disk)))
    }

    /// Reads a spec held in memory. `path` is what errors call it. It can name no file.
    pub fn parse(path: &str, text: &str) -> Result<Self> {
        Self::from_source(&Source::of_text(path, text), &NoImports)
    }

    pub(crate) fn from_source(source: &Arc<Source>, loader: &dyn Loader) -> Result<Self> {
        let spec = threads::run(|| spec::read(source, loader, &schema::rule_ids()))?;
        spec.signatures.iter().try_for_each(|(_, source)| crate::signatures::Signature::read(source).map(drop))?;
        Ok(Self(Arc::new(spec)))
    }

    /// The same with further assumptions, which yield to its own.
    pub(crate) fn assuming(self, more: &[Assumption]) -> Self {
        let assume = self.0.assume.iter().chain(more).cloned().collect();
        if more.is_empty() { self } else { Self(Arc::new(spec::Spec { assume, ..spec::Spec::clone(&self.0) })) }
    }

    /// A spec, or nothing, together with a test program under the id `tests`.
    pub(crate) fn with_tests(spec: Option<&Self>, program: Arc<Source>) -> Result<Self> {
        let alone = || spec::Spec { path: program.path.clone(), ..spec::Spec::default() };
        let mut all = spec.map_or_else(alone, |spec| spec::Spec::clone(&spec.0));
        all.add_tests(spec::test_program(program)?);
        Ok(Self(Arc::new(all)))
    }

    /// Reads the checks in a doc tag.
    pub(crate) fn inline(source: &Arc<Source>, carrier: Carrier, loader: &dyn Loader) -> Result<Self> {
        spec::inline::read(source, carrier, loader, &schema::rule_ids()).map(|spec| Self(Arc::new(spec)))
    }
}

/// A spec that applies to one input.
pub struct SpecBinding {
    pub spec: Spec,
    /// The functions that it is for, in place of the spec's own `entry`.
    pub entry: Option<Vec<String>>,
    /// The one declaration that those names are for, since an export may have the name of another function.
    pub declaration: Option<EntryBinding>,
    /// Whether it is an error if the input holds none of them.
    pub is_required: bool,
    pub claim: Claim,
    /// The spec's path, if it was found and not given.
    pub path: String,
}

/// How a spec came to be for a file. A function is held against all the specs with the strongest claim to it.
#[derive(Clone, Copy, PartialEq)]
pub enum Claim {
    Given,
    Tag,
    Settings,
    Neighbour,
}

impl SpecBinding {
    pub fn tagged(spec: Spec, entry: Vec<String>, declaration: EntryBinding) -> Self {
        Self {
            spec,
            entry: Some(entry),
            declaration: Some(declaration),
            is_required: true,
            claim: Claim::Tag,
            path: String::new(),
        }
    }

    pub fn given(spec: &Spec, input: &Input) -> Self {
        let is_required = input.named || matches!(input.content, Content::Task(_));
        Self {
            spec: spec.clone(),
            entry: None,
            declaration: None,
            is_required,
            claim: Claim::Given,
            path: String::new(),
        }
    }
}

/// An input with its specs, the strongest claim first.
pub struct CheckJob {
    pub input: Input,
    pub bindings: Vec<SpecBinding>,
    /// Whether the rules that need no spec apply even if the input holds no candidate.
    pub always_warns: bool,
    /// Whether findings may be silenced, so that those behind them are needed.
    pub is_thorough: bool,
}

impl CheckJob {
    /// The same, for candidates that may import only their own project's files, and not the reference.
    pub fn confined(mut self) -> Self {
        let specs: Vec<&spec::Spec> = self.bindings.iter().map(|binding| &*binding.spec.0).collect();
        if !specs.is_empty() {
            self.input.loader = Arc::new(Confined::new(self.input.loader.clone(), self.input.path(), &specs));
        }
        self
    }
}

/// How to check. The default runs no candidate.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// Runs each candidate too, in the sealed tracer.
    pub tracing: Option<Tracing>,
    /// Which constraints go into [`Candidate::undecided`](crate::Candidate::undecided).
    pub undecided: Undecided,
    /// Leaves every check to the tracer, so that tests can hold its answers against those of static analysis.
    #[doc(hidden)]
    pub discards_static_results: bool,
    /// Walks no path, so that tests can hold summaries against what is known of a case.
    #[doc(hidden)]
    pub uses_only_summaries: bool,
    /// Whether a file is one program, whatever banners it has.
    pub(crate) keeps_files_whole: bool,
}

/// Checks each input against the spec. Without one, it applies the rules that need none.
///
/// An input that cannot be checked is listed in [`Report::errors`], and the others go on.
pub fn check(inputs: &[Input], spec: Option<&Spec>, options: &Options) -> Report {
    let assign = |input: &Input| CheckJob {
        input: input.clone(),
        bindings: spec.iter().map(|spec| SpecBinding::given(spec, input)).collect(),
        always_warns: spec.is_none(),
        is_thorough: false,
    };
    let jobs = inputs.iter().map(assign).map(|job| if options.tracing.is_some() { job.confined() } else { job });
    let mut report = check_each(&jobs.collect::<Vec<_>>(), options, None);
    if let Some(spec) = spec.filter(|_| report.candidates.is_empty() && report.errors.is_empty()) {
        report.errors.push(no_candidates(&spec.0));
    }
    report
}

/// The report on a source file that is not looked into, because of this finding.
pub(crate) fn refused(source: &Arc<Source>, name: &str, spec: &Spec, finding: rules::Finding) -> Result<Report> {
    let subject = Subject {
        name: name.to_owned(),
        artifact: None,
        source: source.clone(),
        bound: Arc::new(BoundSpec::new(&spec.0, &[])?),
        loader: Arc::new(NoImports),
        reading: verdict::Reading::Unparsed(finding),
        kin: verdict::Kin::default(),
    };
    let mut report = Report { files: 1, ..Report::default() };
    report.add_candidate(&subject, &verdict::assess(&subject, None), None);
    Ok(report)
}

/// `common` is a loader that serves every input as its own does.
pub fn check_each(inputs: &[CheckJob], options: &Options, common: Option<&dyn Loader>) -> Report {
    if let Some(tracing) = options.tracing.as_ref().filter(|_| inputs.iter().any(|input| !input.bindings.is_empty())) {
        tracing.prepare();
    }
    threads::run(|| {
        let identity = |binding: &SpecBinding| Arc::as_ptr(&binding.spec.0) as usize;
        let mut for_files = FxHashMap::default();
        for binding in inputs.iter().flat_map(|job| &job.bindings) {
            for_files.entry(identity(binding)).or_insert_with(|| BoundSpec::new(&binding.spec.0, &[]).map(Arc::new));
        }
        let examine = |job: &CheckJob, batch: Option<&Batch>| {
            let bind = |binding: &SpecBinding| match &job.input.content {
                Content::Task(task) => BoundSpec::new(&binding.spec.0, &task.artifacts).map(Arc::new),
                Content::Code { .. } => for_files[&identity(binding)].clone(),
            };
            match job.bindings.iter().map(bind).collect::<Result<Vec<_>>>() {
                Ok(bound) => candidates::examine(job, &bound, options, batch),
                Err(error) => candidates::Examined { errors: vec![error], ..Default::default() },
            }
        };
        let batched = inputs.iter().filter(|job| common.is_some() && !job.bindings.is_empty());
        let sources: Vec<Arc<Source>> = batched.filter_map(|job| job.input.source()).cloned().collect();
        let mut parts: Vec<_> = rules::with_batch(&sources, common.unwrap_or(&NoImports), |batch| {
            inputs.par_iter().map(|job| examine(job, batch)).collect()
        });
        kin::drop_reexports(&mut parts);
        let (mut all, mut passed_over) = (candidates::Examined::default(), Vec::new());
        for (part, job) in parts.into_iter().zip(inputs) {
            if part.subjects.is_empty() && part.errors.is_empty() && !part.is_spec_code && !job.always_warns {
                let reason = if job.bindings.is_empty() {
                    "no spec is for it"
                } else {
                    "it does not declare the function that `entry` names"
                };
                passed_over.push(PassedOver { file: job.input.path().to_owned(), reason: reason.into() });
            }
            all.absorb(part);
        }
        kin::join(&mut all.subjects);
        kin::make_names_distinct(&mut all.subjects);
        if options.discards_static_results {
            all.subjects.iter_mut().for_each(Subject::discard_static_results);
        }

        let traced = options.tracing.is_some();
        let mut report = Report { files: inputs.len(), errors: all.errors, passed_over, traced, ..Report::default() };
        for (subject, trace) in all.subjects.iter().zip(trace_all(&all.subjects, options.tracing.as_ref())) {
            match trace.transpose() {
                Ok(trace) => {
                    report.add_candidate(subject, &verdict::assess(subject, trace.as_ref()), trace.as_ref());
                    report.add_warnings_of(subject, trace.iter().flat_map(|trace| &trace.warnings));
                }
                Err(error) => report.errors.push(error),
            }
        }
        report.errors.dedup_by_key(|error| error.to_string());
        report.add_unasked(&all.findings);
        report.list_undecided(options.undecided);
        report
    })
}

/// `None` for a candidate that is not run.
fn trace_all(subjects: &[Subject], tracing: Option<&Tracing>) -> Vec<Option<Result<Trace>>> {
    let trace = |subject: &Subject| {
        let (target, tracing) = (subject.target()?, tracing?);
        let failed = |failure| Ok(tracer::outcomes::unrun(target, tracing, Trace::failed(failure)));
        let slice = kin::slice(subject);
        let target = Target { source: slice.as_ref().unwrap_or(target.source), ..target };
        Some(threads::guarded(|| tracer::trace(target, tracing)).unwrap_or_else(failed))
    };
    let mut traces: Vec<_> = subjects.par_iter().with_max_len(1).map(trace).collect();
    // Only candidates of one spec can show by their differences where a defect lies.
    let mut siblings: FxHashMap<_, Vec<_>> = FxHashMap::default();
    for (subject, trace) in subjects.iter().zip(&mut traces) {
        if let (Some(target), Some(Ok(trace))) = (subject.target(), trace) {
            siblings.entry(Arc::as_ptr(&subject.bound)).or_default().push((target, trace));
        }
    }
    siblings.into_values().for_each(|mut group| tracer::locate(&mut group));
    traces
}

pub fn no_candidates(spec: &spec::Spec) -> Error {
    match &spec.entry[..] {
        [] => Error::new("found no candidate").help("name the function to check with `entry` in the spec"),
        names => Error::new(format!("found no candidate: no file declares `{}`", names.join("` or `"))),
    }
}
