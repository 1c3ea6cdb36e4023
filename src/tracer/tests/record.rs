//! What the events of one run of a test program come to.

use serde::Serialize;

use crate::tracer::protocol::{Progress, TestEvent};

/// A test that a program names.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct TestResult {
    /// With the names of its suites before it.
    pub name: String,
    /// `None` if it did not run to its end, or the tracer could not follow it.
    pub passed: Option<bool>,
    /// The name of what it threw, if it failed.
    #[serde(skip)]
    pub(crate) error: Option<String>,
    #[serde(skip)]
    pub(crate) assertions: usize,
}

#[derive(Clone, Default)]
pub struct Failure {
    pub test: Option<usize>,
    pub site: usize,
    pub candidate_site: usize,
    /// Whether the candidate was running.
    pub is_inside: bool,
    pub expected: Option<String>,
    pub actual: Option<String>,
    pub note: Option<String>,
    pub call: Option<Call>,
}

/// The last call of the tests in which the candidate ran.
#[derive(Clone)]
pub struct Call {
    pub id: u64,
    pub site: usize,
    /// `None` if the call may have changed them.
    pub args: Option<Vec<String>>,
    pub result: Option<String>,
    /// Whether the failed assertion is about the result.
    pub is_subject: bool,
}

/// Where a run stood when it had used all that it was allowed.
#[derive(Clone)]
pub struct Exhaustion {
    pub failure: Failure,
    pub ticks: u64,
    pub is_memory: bool,
}

pub struct Change {
    pub name: String,
    pub is_addition: bool,
    /// The candidate's last by then.
    pub site: usize,
}

#[derive(Default)]
pub struct Record {
    /// All that are listed, and whether each is skipped.
    pub tests: Vec<(TestResult, bool)>,
    /// Those that Node would have too.
    pub failures: Vec<Failure>,
    /// Where the tracer first fell short.
    pub limit: Option<String>,
    /// The first built-in that changed.
    pub changed: Option<Change>,
    pub is_timed: bool,
    pub has_overflowed: bool,
    pub exhaustion: Option<Exhaustion>,
    pub outlooks: Vec<Progress>,
    /// Those of the call that the run was asked to show.
    pub arguments: Vec<String>,
    pub has_ended: bool,
    pub assertions: usize,
    /// Whether code of the candidate's has run since it loaded.
    pub has_candidate_run: bool,
    pub is_candidate_loaded: bool,
    /// The site of a failed assertion whose error never reached the tests.
    pub lost: Option<usize>,
}

impl Record {
    pub fn of(events: Vec<TestEvent>) -> Self {
        let (mut record, mut open) = (Self::default(), Vec::new());
        // The failure that the next events describe, unless it does not count.
        let mut described = None;
        for event in events {
            match event {
                TestEvent::Listed { name } => {
                    record.tests.push((TestResult { name, passed: None, error: None, assertions: 0 }, false));
                }
                TestEvent::Skipped { test } => record.tests[test].1 = true,
                TestEvent::Began { test } => open.push(test),
                TestEvent::Done { test, assertions, limit } => {
                    open.retain(|other| *other != test);
                    record.limit = record.limit.or(limit);
                    let result = &mut record.tests[test].0;
                    result.assertions += assertions;
                    result.passed = result.passed.or(record.limit.is_none().then_some(true));
                }
                TestEvent::Failed { test, kind, site, candidate_site, is_inside, limit } => {
                    record.limit = record.limit.or(limit);
                    described = record.limit.is_none().then_some(record.failures.len());
                    if described.is_some() {
                        record.failures.push(Failure { test, site, candidate_site, is_inside, ..Failure::default() });
                        // A test fails with those within it.
                        for failed in test.iter().chain(&open) {
                            let result = &mut record.tests[*failed].0;
                            (result.passed, result.error) = (Some(false), Some(kind.clone()));
                        }
                    }
                }
                TestEvent::Account { expected, actual, note } => {
                    if let Some(failure) = described.map(|at| &mut record.failures[at]) {
                        (failure.expected, failure.actual, failure.note) = (expected, actual, note);
                    }
                }
                TestEvent::Call { id, site, result, is_subject, is_shown } => {
                    let call = Call { id, site, args: is_shown.then(Vec::new), result, is_subject };
                    described.into_iter().for_each(|at| record.failures[at].call = Some(call.clone()));
                }
                TestEvent::Argument { text, is_asked: true } => record.arguments.push(text),
                TestEvent::Argument { text, .. } => {
                    let args = described.and_then(|at| record.failures[at].call.as_mut()?.args.as_mut());
                    args.into_iter().for_each(|args| args.push(text.clone()));
                }
                TestEvent::Overflowed => record.has_overflowed = true,
                TestEvent::Timed => record.is_timed = true,
                TestEvent::Changed { name, is_addition, site } => {
                    record.changed.get_or_insert(Change { name, is_addition, site });
                }
                TestEvent::Outlook { progress } => record.outlooks.extend(serde_json::from_str(&progress).ok()),
                TestEvent::Exhausted { ticks, site, candidate_site, call, is_memory, limit } => {
                    record.limit = record.limit.or(limit);
                    let call = call.map(|id| Call { id, site, args: None, result: None, is_subject: false });
                    let (test, is_inside) = (open.last().copied(), candidate_site != 0);
                    let failure = Failure { test, site, candidate_site, is_inside, call, ..Failure::default() };
                    record.exhaustion = Some(Exhaustion { failure, ticks, is_memory });
                }
                TestEvent::Ended { assertions, has_candidate_run, is_candidate_loaded, lost, limit } => {
                    record.limit = record.limit.or(limit);
                    record =
                        Self { has_ended: true, assertions, has_candidate_run, is_candidate_loaded, lost, ..record };
                }
            }
        }
        record
    }

    /// Adds a failure that was found out afterwards.
    pub fn fail(&mut self, failure: Failure, note: impl Into<String>) {
        failure.test.into_iter().for_each(|test| self.tests[test].0.passed = Some(false));
        self.failures.push(Failure { note: Some(note.into()), ..failure });
    }

    /// Nothing is known of the tests after all.
    pub fn doubted(mut self, reason: String) -> Self {
        self.tests.iter_mut().for_each(|(result, _)| result.passed = None);
        Self { failures: Vec::new(), limit: Some(reason), ..self }
    }

    /// The tests that are not skipped.
    pub fn results(&self) -> Vec<TestResult> {
        self.tests
            .iter()
            .filter(|(result, is_skipped)| !is_skipped || result.passed == Some(false))
            .map(|it| it.0.clone())
            .collect()
    }
}
