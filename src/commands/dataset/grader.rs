//! Judges one sample, and makes its line of the results.

use std::path::Path;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use serde_json::{Value, json};

use super::packages::Packages;
use super::problem::{self, Problem, digest};
use super::sample::{self, Sample};
use super::summary::Run;
use crate::base::check_result::Cause;
use crate::base::error::{Error, Result};
use crate::base::finding::Finding;
use crate::base::source::{Range, Source};
use crate::check::{self, Options, Spec};
use crate::commands::batch::Specs;
use crate::formats::jsonl;
use crate::frontend::input::{self, Content, Input};
use crate::frontend::parse;
use crate::tracer::tests::FAILED_TEST;
use crate::verdict::report::{Candidate, Report};
use crate::verdict::{NO_ANSWER, SYNTAX, Status, score};

const NO_CODE: &str = "the sample has no code";
/// The name of a sample that has no id.
const UNNAMED: &str = "sample";

pub struct Grader<'a> {
    pub problems: FxHashMap<String, Arc<Problem>>,
    common: Option<&'a Spec>,
    options: &'a Options,
    uses_reference: bool,
    packages: Arc<Packages>,
    pub run: Run,
    /// By the digest of their problem.
    specs: Specs<String>,
}

pub struct Graded {
    pub name: String,
    pub report: Report,
    pub line: Value,
}

impl<'a> Grader<'a> {
    /// Packages resolve from the folder of `anchor`.
    pub fn new(
        problems: Option<&Path>,
        anchor: &Path,
        common: Option<&'a Spec>,
        options: &'a Options,
        uses_reference: bool,
    ) -> Result<Self> {
        let mut all = FxHashMap::default();
        for Sample { file, line, record, .. } in
            sample::files(&Vec::from_iter(problems.map(Into::into))).into_iter().flat_map(sample::records)
        {
            let at = |error: Error| {
                if line == 0 { error } else { Error::new(format!("{file}:{line}: cannot read this problem: {error}")) }
            };
            let record = record.map_err(at)?;
            let id = problem::id_of(&record).ok_or_else(|| at(Error::new("it has no `task_id`")))?;
            let problem = Arc::new(Problem::read(id.clone(), &record));
            if all.insert(id.clone(), problem.clone()).is_some_and(|other: Arc<Problem>| other.digest != problem.digest)
            {
                return Err(at(Error::new(format!("another problem has the id `{id}`"))));
            }
        }
        if let Some(path) = problems.filter(|_| all.is_empty()) {
            return Err(Error::new(format!("{} holds no problem", path.display())));
        }
        let (seed, budget) = options.tracing.as_ref().map(|it| (it.seed, it.budget)).unzip();
        let run =
            Run::new(seed.unwrap_or_default(), digest(&(common.map(|spec| spec.0.texts()), uses_reference, budget)));
        let packages = Arc::new(Packages::beside(anchor));
        Ok(Self { problems: all, common, options, uses_reference, packages, run, specs: Specs::default() })
    }

    fn problem(&self, record: &Value) -> Result<Arc<Problem>> {
        let id = problem::id_of(record);
        match (id.as_ref().and_then(|id| self.problems.get(id)), id) {
            (Some(problem), _) => Ok(problem.clone()),
            (None, id) if self.problems.is_empty() => Ok(Arc::new(Problem::read(id.unwrap_or(UNNAMED.into()), record))),
            (None, Some(id)) => Err(Error::new(format!("there is no problem `{id}`"))),
            (None, None) => Err(Error::new("it has no `task_id`")),
        }
    }

    /// Tells a sample, together with its problem, from any other.
    pub fn digest(&self, sample: &Sample) -> String {
        let record = sample.record.as_ref().ok();
        digest(&(record, record.and_then(|record| self.problem(record).ok()).as_ref().map(|it| &it.digest)))
    }

    pub fn grade(&self, sample: &Sample) -> Graded {
        let judged = sample.record.as_ref().map_err(Error::clone).and_then(|record| self.judge(record));
        let (mut report, spec) =
            judged.map_or_else(|error| (Report::of_error(error), None), |(report, spec)| (report, Some(spec)));
        let mut line = sample.record.clone().unwrap_or(json!({}));
        let id = problem::id_of(&line);
        let name = line["name"].as_str().map(str::to_owned).or(id.clone()).unwrap_or(UNNAMED.into());
        let mut own = jsonl::of_record(&report, sample.line, &name);
        let candidate = report
            .candidates
            .first()
            .filter(|it| report.errors.is_empty() && it.causes.iter().all(|(_, cause)| *cause != Cause::Internal));
        let passed = candidate.zip(spec).and_then(|(candidate, spec)| passed(candidate, &spec));
        own["passed"] = json!(passed);
        own["score"] = json!(candidate.map(|it| it.score.unwrap_or(f64::from(u8::from(passed == Some(true))))));
        own["tests"] = json!(candidate.and_then(|it| it.tests.as_deref()).unwrap_or_default());
        own["failure"] = json!(candidate.filter(|_| passed == Some(false)).map(|it| failure(it, &report)));
        (own["run"], own["digest"]) = (json!(self.run), json!(self.digest(sample)));
        if let Some((fields, own)) = line.as_object_mut().zip(own.as_object_mut()) {
            // What an earlier run has said of it no longer holds.
            fields.shift_remove("error");
            fields.entry("task_id").or_insert(json!(id));
            fields.append(own);
        }
        for error in report.errors.iter_mut().filter(|_| sample.line > 0) {
            *error = Error::new(format!("{}:{}: cannot judge this sample: {error}", sample.file, sample.line));
        }
        Graded { name, report, line }
    }

    fn judge(&self, record: &Value) -> Result<(Report, Spec)> {
        let problem = self.problem(record)?;
        let spec = self.specs.get(problem.digest.clone(), || problem.spec(self.common, self.uses_reference));
        let spec = spec.map_err(|error| Error::new(format!("the problem `{}` cannot be used: {error}", problem.id)))?;
        let source = input::for_entries(&sample::code(record, &problem)?, &spec.0.entry);
        if let Some(finding) = refusal(&source, &problem, &spec.0.entry) {
            return Ok((check::refused(&source, &problem.id, &spec, finding)?, spec));
        }
        let content = Content::Code { source, name: problem.id.clone() };
        let input = Input { content, named: true, loader: self.packages.clone() };
        Ok((check::check(&[input], Some(&spec), self.options), spec))
    }
}

/// What is wrong with an answer that there is no point in running.
fn refusal(source: &Arc<Source>, problem: &Problem, entry: &[String]) -> Option<Finding> {
    let start = source.place(Range::default());
    if source.text.trim().is_empty() {
        return Some(Finding::new(NO_ANSWER, start, NO_CODE, "there is nothing here"));
    }
    // A syntax error, or a limit, is reported as for any file.
    let parsed = parse::parse(source).ok()?;
    if parsed.is_typescript && !problem.is_typescript() {
        return Some(Finding::new(
            SYNTAX,
            start,
            "this is TypeScript, and the problem is in JavaScript",
            "Node cannot run it",
        ));
    }
    let message = format!("the sample does not declare `{}`", entry.join("` or `"));
    (!entry.is_empty() && parse::find_entries(&parsed, entry).is_empty())
        .then(|| Finding::new(NO_ANSWER, start, message, "it is missing"))
}

/// Whether all that is required holds, or else all that there is.
fn passed(candidate: &Candidate, spec: &Spec) -> Option<bool> {
    let constraints = &spec.0.constraints;
    let is_optional = |id: &String| {
        constraints.iter().any(score::is_required)
            && constraints.iter().any(|it| it.id == *id && !score::is_required(it))
    };
    match candidate.constraints.iter().filter(|(id, _)| !is_optional(id)).map(|(_, status)| *status).min() {
        Some(Status::Violated) => Some(false),
        Some(Status::Unknown) | None => None,
        Some(_) => Some(true),
    }
}

/// The kind of a model's failure.
fn failure(candidate: &Candidate, report: &Report) -> &'static str {
    let has = |rule: &str| report.findings.iter().find(|it| it.rule == rule && it.is_breach());
    match has(NO_ANSWER) {
        Some(finding) if finding.message == NO_CODE => "no-code",
        Some(_) => "no-entry",
        None if candidate.entry.is_none() => "syntax",
        None if has(FAILED_TEST).is_some() => "tests",
        None => "constraint",
    }
}
