//! From the runs of a search to evidence on each behavioural check and on the examples.

use super::charges::{Assessor, Charges};
use super::program::SiteKind;
use super::protocol::Ending;
use super::search::{Run, Search};
use super::session::ABANDONED;
use super::{Charge, Evidence, Trace, inputs_counted, locate};
use crate::base::check_result::CheckResult;
use crate::base::finding::{Finding, Witness};
use crate::inputs;
use crate::spec::blame::checks;
use crate::spec::{Check, Spec, Value};

/// How many inputs that ran out of fuel are followed up.
const MAX_RETRIES: usize = 3;
/// How much of a value goes into a message. The witness has the rest.
const MAX_QUOTED: usize = 60;

pub fn conclude(search: &mut Search, trace: &mut Trace) {
    let spec = &search.target.bound.spec;
    let unfinished = follow_up_slow_runs(search);
    let assessor = Assessor::new(spec, &search.runs);
    // Shrinking adds runs, which all fail. They are left out of the counts.
    let assessed: Vec<Charges> = search.runs.iter().map(|run| assessor.charges(run)).collect();
    let rows = search.runs.iter().filter(|run| run.row.is_some() && run.has_outcome());
    (trace.rows_run, trace.rows_passed) = (rows.clone().count(), rows.filter(|run| run.seen.row == Some(true)).count());
    trace.refuted = refuted(search, &assessed);

    let of_checks = checks(spec).filter(|(_, check)| check.is_behavioural()).map(|(id, _)| Charge::Check(id));
    let has_rows =
        |position: &usize| spec.examples.iter().any(|row| row.constraints.contains(&spec.constraints[*position].id));
    for charge in
        of_checks.chain((0..spec.constraints.len()).filter(has_rows).map(Charge::Rows)).chain([Charge::Examples])
    {
        let fails =
            |index: usize, run: &Run| run.has_outcome() && assessed.get(index).is_some_and(|it| it.breaks(charge));
        let Some(mut shown) = search.best(fails) else {
            trace.evidence.insert(charge, unbroken(search, &assessed, charge, unfinished));
            continue;
        };
        if search.runs[shown].row.is_none() && !search.runs[shown].diverges {
            shown = search.shrink(shown, &|run| run.has_outcome() && assessor.charges(run).breaks(charge));
        }
        let run = &search.runs[shown];
        let expected = assessor.charges(run).broken.into_iter().find(|it| it.0 == charge).and_then(|it| it.1);
        trace.evidence.insert(charge, Evidence::Broken(Box::new(finding(search, shown, charge, expected))));
        if run.seen.ending == Ending::Returned || run.seen.ending == Ending::Threw && run.seen.hits.first() == Some(&0)
        {
            let with_outcome = search.runs.iter().zip(&assessed).filter(|(run, _)| run.has_outcome());
            let failing: Vec<&Run> =
                with_outcome.clone().filter(|(_, it)| it.breaks(charge)).map(|(run, _)| run).collect();
            let passing: Vec<&Run> = with_outcome.filter(|(_, it)| it.broken.is_empty()).map(|(run, _)| run).collect();
            trace.suspicion.insert(charge, locate::spectrum(search.sites, run, &failing, &passing));
        }
    }
}

/// Tells code that is slow from code that never ends. The result is a run that stays without an answer, if one does.
fn follow_up_slow_runs(search: &mut Search) -> Option<usize> {
    let mut explained: Vec<(String, String)> = Vec::new();
    let kind = |run: &Run| (run.seen.checks.clone(), run.seen.guards.clone());
    explained.extend(search.runs.iter().filter(|run| run.diverges).map(kind));
    for _ in 0..MAX_RETRIES {
        let is_open =
            |run: &Run| run.seen.ending == Ending::Pending && run.row.is_none() && !explained.contains(&kind(run));
        let smallest = search.best(|_, run| is_open(run))?;
        let wanted = kind(&search.runs[smallest]);
        let shrunk = search.shrink(smallest, &|run| run.seen.ending == Ending::Pending && kind(run) == wanted);
        let mut retried = search.run(search.runs[shrunk].args.clone(), true);
        retried.diverges = retried.seen.ending == Ending::Pending && retried.is_small();
        if !retried.has_outcome() {
            return Some(shrunk);
        }
        search.runs.push(retried);
        explained.push(wanted);
    }
    None
}

/// The static witnesses that were run, and on which all went well.
fn refuted(search: &Search, assessed: &[Charges]) -> Vec<Vec<String>> {
    let behavioural = checks(&search.target.bound.spec).filter(|(_, check)| check.is_behavioural());
    let findings = behavioural.flat_map(|(id, _)| match search.target.decision(id) {
        CheckResult::Violated(findings) => &findings[..],
        _ => &[],
    });
    let is_refuted = |witness: &&Witness| {
        let text = inputs::text_of(&witness.args.iter().map(|js| Value::read(js)).collect::<Vec<_>>());
        let is_fine = |it: &Charges| it.broken.is_empty() && it.doubtful.is_empty() && !it.held.is_empty();
        witness.before.is_empty()
            && search.runs.iter().zip(assessed).any(|(run, it)| run.text == text && run.has_outcome() && is_fine(it))
    };
    findings
        .filter_map(|finding| finding.witness.as_ref())
        .filter(is_refuted)
        .map(|witness| witness.args.clone())
        .collect()
}

fn unbroken(search: &Search, assessed: &[Charges], charge: Charge, unfinished: Option<usize>) -> Evidence {
    let spec = &search.target.bound.spec;
    let mut held = 0;
    let mut obstacle = None;
    for (index, (run, charges)) in search.runs.iter().zip(assessed).enumerate() {
        if run.has_outcome() {
            if let Some((culprit, _)) = charges.broken.first().filter(|_| charges.masked.contains(&charge)) {
                return Evidence::Masked(id_of(spec, *culprit).to_owned());
            }
            held += usize::from(charges.held.contains(&charge));
            obstacle = obstacle.or(run.seen.doubt.clone().filter(|_| charges.doubtful.contains(&charge)));
        } else if run.seen.checks.is_empty() && matches!(charge, Charge::Check(_))
            || charges.all().any(|it| it == charge)
        {
            // A large input may need more than the tracer gives. A small one should not.
            let counts = run.seen.ending == Ending::Limited
                || run.row.is_some() && !matches!(charge, Charge::Check(_))
                || run.seen.ending == Ending::Starved && run.is_small()
                || unfinished == Some(index);
            obstacle = obstacle.or_else(|| counts.then(|| why_no_outcome(run)));
        }
    }
    if let Some(index) = unfinished.filter(|_| matches!(charge, Charge::Check(_))) {
        obstacle = obstacle.or_else(|| Some(why_no_outcome(&search.runs[index])));
    }
    if search.session.is_abandoned() {
        obstacle = Some(ABANDONED.into());
    }
    match (obstacle, held, charge) {
        (Some(reason), ..) => Evidence::Open(reason),
        (None, 0, _) => Evidence::Open(search.why_untried().into()),
        (None, _, Charge::Check(_)) => Evidence::Held(format!("held on {}", inputs_counted(held))),
        (None, ..) => Evidence::Held(format!("held on {held} of the examples")),
    }
}

pub fn why_no_outcome(run: &Run) -> String {
    let input = quoted(&run.text[1..run.text.len() - 1]);
    format!("on ({input}) {}", obstacle_of(run))
}

pub fn obstacle_of(run: &Run) -> &str {
    match (&run.seen.limit, run.seen.ending) {
        (Some(limit), _) => limit,
        (None, Ending::Pending) => "it runs out of the tracer's fuel",
        (None, _) => "it exceeds the tracer's time or memory",
    }
}

pub fn id_of(spec: &Spec, charge: Charge) -> &str {
    match charge {
        Charge::Check(id) => &spec.constraints[id.constraint].id,
        Charge::Rows(position) => &spec.constraints[position].id,
        Charge::Examples => "examples",
    }
}

pub fn quoted(value: &str) -> String {
    value.char_indices().nth(MAX_QUOTED).map_or(value.to_owned(), |(cut, _)| format!("{}…", &value[..cut]))
}

fn finding(search: &Search, index: usize, charge: Charge, expected: Option<String>) -> Finding {
    let (run, target) = (&search.runs[index], search.target);
    let witness = Witness { expected, actual: Some(run.seen.actual.clone()), ..search.witness(index) };
    let input = quoted(&witness.args.join(", "));
    let found = if run.diverges {
        let loops = search.sites.iter().enumerate().filter(|(_, site)| site.kind == SiteKind::Turn);
        let busiest = loops.max_by_key(|(at, _)| run.seen.hits.get(at + 1)).filter(|(at, _)| run.hit(*at));
        let place = target.place_of(search.sites, busiest.map_or(0, |(at, _)| at + 1));
        let label = if busiest.is_some() { "this loop is still going round" } else { "its promise never settles" };
        Finding::new("divergence", place, format!("gives no answer for ({input})"), label)
    } else {
        let check = if let Charge::Check(id) = charge {
            Some(&target.bound.spec.constraints[id.constraint].checks[id.check])
        } else {
            None
        };
        let complaint = match (&witness.expected, check) {
            (Some(expected), _) if expected.starts_with("throws ") => format!("where the spec {}", quoted(expected)),
            (Some(expected), _) => format!("where {} is required", quoted(expected)),
            _ if run.seen.ending == Ending::Threw => "where a result is required".to_owned(),
            (None, Some(Check::ResultRange { .. })) => "which is out of range".to_owned(),
            (None, Some(Check::ResultType(_))) => "which is not of the required type".to_owned(),
            (None, Some(Check::Ensures(condition))) => format!("of which `{}` is false", quoted(condition)),
            (None, _) => "which the spec does not allow".to_owned(),
        };
        let (outcome, probe, label) = match run.seen.ending {
            Ending::Threw => (
                quoted(&run.seen.actual),
                run.seen.hits.first().map_or(0, |last| *last as usize),
                "the last step before the throw",
            ),
            _ => (format!("gives {}", quoted(&run.seen.actual)), 0, "the cause lies in this function"),
        };
        Finding::new(
            "counterexample",
            target.place_of(search.sites, probe),
            format!("{outcome} for ({input}), {complaint}"),
            label,
        )
    };
    Finding { witness: Some(witness), ..found }
}
