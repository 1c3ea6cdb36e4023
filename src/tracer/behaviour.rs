//! From the runs of a search to evidence on each behavioural check and on the examples.

use super::charges::{Assessor, Charges};
use super::program::SiteKind;
use super::protocol::Ending;
use super::run::{NoAnswer, Run};
use super::search::Search;
use super::session::ABANDONED;
use super::{Charge, Evidence, Trace, inputs_counted, locate, unfinished};
use crate::base::finding::{Finding, Witness};
use crate::base::source::shortened;
use crate::inputs;
use crate::spec::blame::checks;
use crate::spec::{Check, Spec, Value};

/// How much of a value goes into a message. The witness has the rest.
const MAX_QUOTED: usize = 60;

pub fn conclude(search: &mut Search, trace: &mut Trace) {
    let spec = &search.target.bound.spec;
    let unfinished = unfinished::follow_up(search);
    let assessor = Assessor::new(spec, &search.runs);
    // Shrinking adds runs, which all fail. They are left out of the counts.
    let assessed: Vec<Charges> = search.runs.iter().map(|run| assessor.charges(run)).collect();
    let rows = search.runs.iter().filter(|run| run.row.is_some() && run.has_outcome());
    (trace.rows_run, trace.rows_passed) = (rows.clone().count(), rows.filter(|run| run.seen.row == Some(true)).count());
    try_witnesses(search, &assessed, trace);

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
        if search.runs[shown].row.is_none() && search.runs[shown].no_answer.is_none() {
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

/// Sorts the static witnesses that were run into those on which all went well, and those on which something failed.
fn try_witnesses(search: &Search, assessed: &[Charges], trace: &mut Trace) {
    (trace.refuted, trace.confirmed) = Default::default();
    let behavioural = checks(&search.target.bound.spec).filter(|(_, check)| check.is_behavioural());
    let findings = behavioural.flat_map(|(id, _)| search.target.decision(id).findings());
    for witness in findings.filter_map(|finding| finding.witness.as_ref()).filter(|it| it.before.is_empty()) {
        let text = inputs::text_of(&witness.args.iter().map(|js| Value::read(js)).collect::<Vec<_>>());
        match search.runs.iter().zip(assessed).find(|(run, _)| run.text == text && run.has_outcome()) {
            Some((_, it)) if !it.broken.is_empty() => trace.confirmed.push(witness.args.clone()),
            Some((_, it)) if it.doubtful.is_empty() && !it.held.is_empty() => trace.refuted.push(witness.args.clone()),
            _ => {}
        }
    }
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
                || run.is_exhausted()
                    && run.is_small()
                    && (run.seen.ending != Ending::Pending || search.inquest.has_found_one)
                || unfinished == Some(index);
            obstacle = obstacle.or_else(|| counts.then(|| why_no_outcome(run)));
        }
    }
    if let Some(index) = unfinished.filter(|_| matches!(charge, Charge::Check(_))) {
        obstacle = obstacle.or_else(|| Some(why_no_outcome(&search.runs[index])));
    }
    if let (count, Some(reason)) = &search.misses.unfollowed
        && *count > search.runs.len()
        && matches!(charge, Charge::Check(_))
    {
        obstacle = Some(format!("the reference could not be followed on most inputs: {reason}"));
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
        (None, Ending::Pending) => "it takes more steps than the tracer allows",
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
    shortened(value, MAX_QUOTED)
}

/// The finding on a run that gets no answer, if that is for taking steps without end.
pub fn endless(search: &Search, index: usize) -> Option<Finding> {
    let run = &search.runs[index];
    let is_endless = match run.no_answer? {
        NoAnswer::Endless(_) | NoAnswer::FillsMemory(_) => true,
        NoAnswer::OverflowsStack => run.is_small(),
        _ => false,
    };
    is_endless.then(|| finding(search, index, Charge::Examples, None))
}

pub fn finding(search: &Search, index: usize, charge: Charge, expected: Option<String>) -> Finding {
    let (run, target) = (&search.runs[index], search.target);
    let mut witness = Witness { expected, actual: Some(run.seen.actual.clone()), ..search.witness(index) };
    let input = quoted(&witness.args.join(", "));
    let check = match charge {
        Charge::Check(id) => Some(&target.bound.spec.constraints[id.constraint].checks[id.check]),
        _ => None,
    };
    let last_step = || target.place_of(search.sites, run.last_probe());
    let found = match (run.no_answer, &run.seen.other_effect, check) {
        (Some(why), ..) => divergence(search, run, why, &input),
        (None, Some((wanted, own)), Some(Check::SameEffects)) => {
            (witness.expected, witness.actual) = (Some(wanted.clone()), Some(own.clone()));
            let message = format!("{} for ({input}), where the reference {}", quoted(own), quoted(wanted));
            Finding::new("counterexample", target.place_of(search.sites, 0), message, "the cause lies in this function")
        }
        _ => {
            let (outcome, place, label) = match run.seen.ending {
                Ending::Threw => (quoted(&run.seen.actual), last_step(), "the last step before the throw"),
                Ending::Exited if search.session.loading.ending == Ending::Exited => {
                    let place = target.source.place(search.exit.unwrap_or(target.entry.range));
                    let found = Finding::new("counterexample", place, &run.seen.actual, "no call is made after this");
                    return Finding { witness: Some(witness), ..found.confirmed() };
                }
                Ending::Exited => (run.seen.actual.clone(), last_step(), "the last step before that"),
                _ => {
                    let outcome = format!("gives {}", quoted(&run.seen.actual));
                    (outcome, target.place_of(search.sites, 0), "the cause lies in this function")
                }
            };
            let message = format!("{outcome} for ({input}), {}", complaint(run, witness.expected.as_deref(), check));
            Finding::new("counterexample", place, message, label)
        }
    };
    Finding { witness: Some(witness), ..found.confirmed() }
}

fn complaint(run: &Run, expected: Option<&str>, check: Option<&Check>) -> String {
    match (expected, check) {
        (Some(expected), _) if expected.starts_with("throws ") => format!("where the spec {}", quoted(expected)),
        (Some(expected), _) => format!("where {} is required", quoted(expected)),
        _ if run.seen.ending != Ending::Returned => "where a result is required".to_owned(),
        (None, Some(check)) => check.shortfall(),
        (None, None) => "which the spec does not allow".to_owned(),
    }
}

fn divergence(search: &Search, run: &Run, why: NoAnswer, input: &str) -> Finding {
    let (target, limits) = (search.target, search.target.bound.spec.limits);
    let busiest = |is_wanted: &dyn Fn(SiteKind) -> bool| {
        let sites = search.sites.iter().enumerate().filter(|(at, site)| is_wanted(site.kind) && run.hit(*at));
        target.place_of(search.sites, sites.max_by_key(|(at, _)| run.seen.hits.get(at + 1)).map_or(0, |(at, _)| at + 1))
    };
    let of_loop = |head: Option<_>| match head {
        Some(head) => {
            let site = search.sites.iter().position(|site| {
                site.kind == SiteKind::Turn && site.range.contains(head) && site.range.start == head.start
            });
            site.map_or_else(|| target.source.place(head), |at| target.place_of(search.sites, at + 1))
        }
        None => target.place_of(search.sites, run.last_probe()),
    };
    let seconds = limits.seconds.filter(|_| run.row.is_some()).unwrap_or(1.0);
    let (what, place, label) = match why {
        NoAnswer::NeverSettles => {
            ("gives no answer".into(), target.place_of(search.sites, 0), "its promise never settles")
        }
        NoAnswer::Endless(head) => ("never ends".into(), of_loop(head), "this keeps going round"),
        NoAnswer::FillsMemory(head) => ("fills all memory".into(), of_loop(head), "this keeps going round"),
        NoAnswer::OverflowsStack => ("overflows the stack".into(), busiest(&|_| true), "this is run at every level"),
        NoAnswer::TooSlow => (
            format!("takes more steps than Node does in {seconds} s"),
            busiest(&|_| true),
            "most of them are taken here",
        ),
        NoAnswer::TooBig => {
            let what = format!("takes more than {} MB", limits.megabytes.unwrap_or_default());
            (what, target.place_of(search.sites, run.last_probe()), "it runs out here")
        }
    };
    Finding::new("divergence", place, format!("{what} for ({input})"), label)
}
