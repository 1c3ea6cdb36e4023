//! From the record of a run to evidence, and the words for a failed test.

use super::Trial;
use super::record::{Failure, Record};
use crate::base::finding::{Finding, Witness};
use crate::base::source::{Place, shortened};
use crate::tracer::{Evidence, Target};

pub const FAILED_TEST: &str = "failed-test";
/// How many characters of a value a message has. The witness has more.
const LONGEST_VALUE: usize = 200;
/// How many further failures are pointed at.
const MOST_OTHERS: usize = 5;

pub(super) fn evidence(trial: &Trial, target: Target, record: &Record) -> Evidence {
    let open = |reason: &str| Evidence::Open(reason.to_owned());
    let broken = |failure: &Failure| match &trial.settings.unread {
        Some(why) => Evidence::Open(format!("{}, but {why}", message(record, failure))),
        None => Evidence::Broken(Box::new(finding(trial, target, record, failure))),
    };
    let passed = record.results().len();
    let checks_by_hand = trial.linked.checks_by_hand && record.has_candidate_run;
    let is_used = record.has_candidate_run || (record.is_candidate_loaded && trial.linked.is_direct);
    let place = trial.linked.replaced.as_ref().map(|it| format!(", in place of `{it}`")).unwrap_or_default();
    match (record.failures.first(), &record.limit, record.lost) {
        (Some(failure), ..) => broken(failure),
        (_, Some(limit), _) => open(limit),
        _ if !record.has_ended => open("the tests do not end within the tracer's limits"),
        (.., Some(site)) => {
            let at = test_place(trial, site).map(|it| it.in_file());
            let at = at.map(|it| format!(" at {}:{}", it.source.path, it.source.line_of(it.range.start)));
            Evidence::Open(format!("an assertion{} fails, and its error is swallowed", at.unwrap_or_default()))
        }
        _ if !is_used => open("no test runs any code of it"),
        _ if passed == 1 => Evidence::Held(format!("passes the one test{place}")),
        _ if passed > 1 => Evidence::Held(format!("passes all {passed} tests{place}")),
        _ if !record.tests.is_empty() => open("every test is skipped"),
        _ if record.assertions > 0 || checks_by_hand => Evidence::Held(format!("the test program passes{place}")),
        _ if record.has_candidate_run && trial.linked.has_assertions => broken(&Failure {
            note: Some("the program ends before any assertion is reached".into()),
            ..Failure::default()
        }),
        _ => open("the test program makes no assertion"),
    }
}

fn test_place(trial: &Trial, probe: usize) -> Option<Place> {
    let (source, site) = trial.linked.testing.sites.get(probe.checked_sub(1)?)?;
    Some(source.place(if site.kind == crate::tracer::program::SiteKind::Call { site.range } else { site.head }))
}

/// What went wrong.
pub(super) fn account(failure: &Failure) -> String {
    let brief = |text: &String| shortened(text, LONGEST_VALUE);
    let values = failure.expected.as_ref().zip(failure.actual.as_ref());
    let values = values.map(|(expected, actual)| format!("expected {}, got {}", brief(expected), brief(actual)));
    let parts: Vec<String> = failure.note.iter().map(brief).chain(values).collect();
    if parts.is_empty() { "something is thrown".into() } else { parts.join(": ") }
}

fn message(record: &Record, failure: &Failure) -> String {
    let subject = failure
        .test
        .map_or("the tests fail".into(), |test| format!("the test \"{}\" fails", record.tests[test].0.name));
    let condition = record.changed.as_ref().map(|it| format!(" once its change to `{}` is undone", it.name));
    format!("{subject}{}: {}", condition.unwrap_or_default(), account(failure))
}

fn finding(trial: &Trial, target: Target, record: &Record, failure: &Failure) -> Finding {
    let sites = &trial.linked.linked.sites;
    let (probe, label) = match &record.changed {
        Some(change) => (change.site, "by here the built-in has changed"),
        None if failure.is_inside => (failure.candidate_site, "it gets this far"),
        None => (failure.candidate_site, "this runs last before the failure"),
    };
    let label = if (1..=sites.len()).contains(&probe) { label } else { "this is what is tested" };
    let mut finding =
        Finding::new(FAILED_TEST, target.place_of(sites, probe), message(record, failure), label).confirmed();
    finding.related.extend(test_place(trial, failure.site).map(|place| (place, "the test fails here".into())));
    for other in record.failures.iter().skip(1).take(MOST_OTHERS) {
        finding.related.extend(test_place(trial, other.site).map(|place| (place, message(record, other))));
    }
    finding.witness = failure.call.as_ref().and_then(|call| {
        let (source, site) = trial.linked.testing.sites.get(call.site.checked_sub(1)?)?;
        // What a chain such as `expect(job).toThrow()` hands the candidate is not known.
        let callee = Some(source.slice(site.head)).filter(|it| site.head != site.range && !it.contains(['(', '\n']))?;
        Some(Witness {
            callee: Some(callee.to_owned()),
            args: call.args.clone().or_else(|| trial.arguments(call.id))?,
            expected: failure.expected.clone().filter(|_| call.is_subject),
            actual: call.result.clone(),
            ..Witness::default()
        })
    });
    finding
}
