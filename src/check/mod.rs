//! The one call from sources and a spec to a report. It opens no file: imports come through each input's loader.

mod candidates;

use std::path::Path;
use std::sync::Arc;

use rayon::prelude::*;

use crate::error::{Error, Result};
use crate::input::{self, Content, Disk, Input, SpecLoader};
use crate::report::Report;
use crate::source::{Loader, NoImports, Source};
use crate::spec::{self, BoundSpec};
use crate::trace::{self, Trace, Tracing};
use crate::verdict::{self, Subject};
use crate::{rules, threads};

/// A validated spec.
#[derive(Clone, Debug)]
pub struct Spec(pub(crate) Arc<spec::Spec>);

impl Spec {
    /// Reads a spec from a YAML or JSON file.
    pub fn read(path: impl AsRef<Path>) -> Result<Self> {
        Self::from_source(&input::read_file(path.as_ref())?, &SpecLoader(&Disk))
    }

    /// Reads a spec held in memory. `path` is what errors call it. It can name no file.
    pub fn parse(path: &str, text: &str) -> Result<Self> {
        Self::from_source(&Source::new(path, text.trim_start_matches('\u{feff}')), &NoImports)
    }

    pub(crate) fn from_source(source: &Arc<Source>, loader: &dyn Loader) -> Result<Self> {
        let mut rules: Vec<&str> = rules::pages::ids().collect();
        rules.sort_unstable();
        rules.dedup();
        threads::run(|| spec::read(source, loader, &rules)).map(|spec| Self(Arc::new(spec)))
    }
}

/// How to check. The default runs no candidate.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// Runs each candidate too, in the sealed tracer.
    pub tracing: Option<Tracing>,
}

/// Checks each input against the spec. Without one, it applies the rules that need none.
///
/// An input that cannot be checked is listed in [`Report::errors`], and the others go on.
pub fn check(inputs: &[Input], spec: Option<&Spec>, options: &Options) -> Report {
    threads::run(|| {
        let for_files = spec.map(|spec| BoundSpec::new(&spec.0, &[]).map(Arc::new));
        let examine = |input: &Input| {
            let bound = match (&input.content, spec) {
                (Content::Task(task), Some(spec)) => Some(BoundSpec::new(&spec.0, &task.artifacts).map(Arc::new)),
                _ => for_files.clone(),
            };
            match bound.transpose() {
                Ok(bound) => candidates::examine(input, bound.as_ref()),
                Err(error) => candidates::Examined { errors: vec![error], ..Default::default() },
            }
        };
        let mut all = candidates::Examined::default();
        inputs.par_iter().map(examine).collect::<Vec<_>>().into_iter().for_each(|part| all.absorb(part));
        candidates::make_names_distinct(&mut all.subjects);

        let traced = options.tracing.is_some();
        let mut report = Report { files: inputs.len(), errors: all.errors, traced, ..Report::default() };
        for (subject, trace) in all.subjects.iter().zip(trace_all(&all.subjects, options.tracing.as_ref())) {
            match trace.transpose() {
                Ok(trace) => {
                    let rows = trace.as_ref().map(|trace| (trace.rows_run, trace.rows_passed));
                    report.add_candidate(subject, &verdict::assess(subject, trace.as_ref()), rows);
                }
                Err(error) => report.errors.push(error),
            }
        }
        report.errors.dedup_by_key(|error| error.to_string());
        report.add_unasked(&all.findings);
        if let Some(spec) = spec.filter(|_| report.candidates.is_empty() && report.errors.is_empty()) {
            report.errors.push(no_candidates(&spec.0));
        }
        report
    })
}

/// `None` for a candidate that is not run.
fn trace_all(subjects: &[Subject], tracing: Option<&Tracing>) -> Vec<Option<Result<Trace>>> {
    let trace = |subject: &Subject| {
        let (target, tracing) = (subject.target()?, tracing?);
        let failed = |failure| Ok(Trace::failed(failure));
        Some(candidates::guarded(|| trace::trace(target, tracing)).unwrap_or_else(failed))
    };
    let mut traces: Vec<_> = subjects.par_iter().with_max_len(1).map(trace).collect();
    let traced = subjects
        .iter()
        .zip(&mut traces)
        .filter_map(|(subject, trace)| Some((subject.target()?, trace.as_mut()?.as_mut().ok()?)));
    trace::locate(&mut traced.collect::<Vec<_>>());
    traces
}

fn no_candidates(spec: &spec::Spec) -> Error {
    match &spec.entry[..] {
        [] => Error::new("found no candidate").help("name the function to check with `entry` in the spec"),
        names => Error::new(format!("found no candidate: no file declares `{}`", names.join("` or `"))),
    }
}
