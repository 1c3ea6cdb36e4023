//! Tries each structural check, also those that static analysis has decided.

use std::collections::BTreeMap;

use super::program::Linked;
use super::protocol::{Build, Ending, Measurement, Mode, Probe};
use super::run::Run;
use super::search::Search;
use super::session::{self, Session};
use super::{Charge, Evidence, Target, Trace, Tracing, behaviour, effects, glance, growth, reads};
use crate::base::check_result::{CheckResult, Status};
use crate::base::finding::Finding;
use crate::base::source::Place;
use crate::spec::Check;
use crate::spec::blame::checks;

pub fn watch(search: &mut Search, linked: &Linked, mut meter: Meter, trace: &mut Trace) {
    let target = search.target;
    for (id, check) in
        checks(&target.bound.spec).filter(|(_, check)| !check.is_behavioural() && !matches!(check, Check::Tests(_)))
    {
        let decision = target.decision(id);
        let evidence = match linked.is_class {
            true => effects::of_class(search, check),
            false => evidence(search, &mut meter, trace, check, decision),
        };
        let is_cut_short = search.session.is_abandoned() || meter.is_abandoned();
        let evidence = evidence.map(|evidence| match evidence {
            Evidence::Held(_) if is_cut_short => Evidence::Open(session::ABANDONED.into()),
            Evidence::Held(_) if is_contradicted(search, check, decision) => Evidence::Contradicts,
            other => other,
        });
        trace.evidence.extend(evidence.map(|evidence| (Charge::Check(id), evidence)));
    }
    let is_reached = |index: usize| search.runs.iter().any(|run| run.hit(index));
    trace.reached =
        linked.sites.iter().enumerate().filter(|(index, _)| is_reached(*index)).map(|(_, site)| site.clone()).collect();
}

fn is_measured(check: &Check) -> bool {
    matches!(check, Check::Time(_) | Check::Space(_) | Check::Passes(_) | Check::Covers(_) | Check::Rules(_))
}

fn evidence(
    search: &mut Search,
    meter: &mut Meter,
    trace: &Trace,
    check: &Check,
    decision: &CheckResult,
) -> Option<Evidence> {
    let is_proved = decision.status() == Status::Proved;
    let is_measured = is_measured(check);
    if let Some(index) = search.best(|_, run| run.no_answer.is_some()).filter(|_| is_measured) {
        // One defect is charged once.
        let is_charged = trace.evidence.values().any(|evidence| matches!(evidence, Evidence::Broken(_)));
        return Some(match check {
            Check::Time(_) if !is_charged && let Some(finding) = behaviour::endless(search, index) => {
                Evidence::Broken(Box::new(finding))
            }
            _ => Evidence::Open("it gives no answer on some inputs, so it was not measured".into()),
        });
    }
    if is_measured && is_proved && glance::agrees(search, meter, check) {
        return None;
    }
    match check {
        Check::Time(bound) => Some(growth::time(search, meter, bound)),
        Check::Space(bound) => Some(growth::space(search, meter, bound)),
        Check::Passes(most) => Some(reads::passes(search, meter, *most)),
        Check::Covers(param) => Some(reads::covers(search, meter, *param)),
        Check::Rules(rules) => reads::rules(search, meter, rules),
        _ => effects::check(search, meter, check, !is_proved),
    }
}

/// Whether runs in which an effect would have been seen went through every place that static analysis accuses.
/// State may pass between calls and change no result, and a cost needs its worst case, so runs contradict neither.
fn is_contradicted(search: &Search, check: &Check, decision: &CheckResult) -> bool {
    let site_of = |place: &Place| {
        let is_own = place.source.path == search.target.source.path;
        search.sites.iter().rposition(|site| is_own && site.range.contains(place.range))
    };
    let is_passed = |finding: &Finding| {
        let related = finding.related.iter().filter_map(|(place, _)| site_of(place));
        let Some(sites) = site_of(&finding.place).map(|site| related.chain([site]).collect::<Vec<_>>()) else {
            return false;
        };
        search
            .runs
            .iter()
            .any(|run: &Run| run.seen.ending == Ending::Returned && sites.iter().all(|site| run.hit(*site)))
    };
    matches!(check, Check::NoIo | Check::Deterministic | Check::KeepsInput(_))
        && search.target.bound.driver.is_none()
        && !decision.findings().is_empty()
        && decision.findings().iter().all(is_passed)
}

/// The build that measures. Its sites are those of the other.
pub struct Meter<'a> {
    target: Target<'a>,
    tracing: &'a Tracing,
    /// Where a check is sure to ask for it, it loads in another worker during the search.
    begun: Option<Session>,
    opened: Option<Option<Session>>,
    /// Several checks ask for the same calls.
    measured: BTreeMap<(String, Mode, u32), Measurement>,
    /// The runs that were watched, by position, with what was seen.
    watched: Option<Vec<(usize, Measurement)>>,
}

impl<'a> Meter<'a> {
    const WATCHED_RUNS: usize = 48;
    /// Where a measured call is stopped.
    const STEPS: u32 = 300_000;

    pub fn new(target: Target<'a>, tracing: &'a Tracing) -> Self {
        let mut meter = Self { target, tracing, begun: None, opened: None, measured: BTreeMap::new(), watched: None };
        if checks(&target.bound.spec).any(|(_, check)| is_measured(check)) {
            meter.begun = meter.begin();
        }
        meter
    }

    fn begin(&self) -> Option<Session> {
        let (setup, _) = self.target.setup(self.tracing, Build::Metered).ok()?;
        Some(Session::begin(&self.tracing.worker, setup, self.tracing.time_per_program()))
    }

    fn is_abandoned(&self) -> bool {
        self.opened.iter().flatten().any(Session::is_abandoned)
    }

    pub fn measure(&mut self, args: String, mode: Mode) -> Measurement {
        self.measure_up_to(args, mode, Self::STEPS)
    }

    pub fn measure_up_to(&mut self, args: String, mode: Mode, steps: u32) -> Measurement {
        if self.opened.is_none() {
            self.opened = Some(self.begun.take().or_else(|| self.begin()).and_then(|session| session.loaded().ok()));
        }
        let session = self.opened.iter_mut().flatten().find(|it| it.loading.can_be_called());
        let run = |(args, ..): &(String, Mode, u32)| {
            session
                .map(|session| session.run_one(Probe::Measure { args: args.clone(), mode, steps }))
                .unwrap_or_default()
        };
        self.measured.entry((args, mode, steps)).or_insert_with_key(run).clone()
    }

    /// Why what has been measured so far says little.
    pub fn obstacle(&self) -> Option<&'static str> {
        let count = |test: fn(&Measurement) -> bool| self.measured.values().filter(|seen| test(seen)).count();
        match count(|seen| seen.unpriced) {
            0 if count(|seen| seen.limited) <= count(|seen| seen.returned) => None,
            0 => Some("the cost of most calls could not be measured"),
            _ => Some("it runs a regex whose cost is not known"),
        }
    }

    /// How the entry treats its arguments, on a sample of the inputs.
    pub fn watch(&mut self, search: &Search) -> &[(usize, Measurement)] {
        if self.watched.is_none() {
            let watch = |index: usize| (index, self.measure(search.runs[index].text.clone(), Mode::Watch));
            let watched =
                search.sample(Self::WATCHED_RUNS).into_iter().map(watch).filter(|(_, seen)| seen.calls > 0).collect();
            self.watched = Some(watched);
        }
        self.watched.as_deref().unwrap_or_default()
    }
}
