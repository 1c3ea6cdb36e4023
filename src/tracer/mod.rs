//! The tracer: runs a candidate in a sealed engine, to show what static analysis found and to test what it could not.

mod behaviour;
mod charges;
mod effects;
mod growth;
pub mod joint;
mod locate;
mod oracle_config;
mod program;
mod protocol;
mod reads;
mod search;
mod session;
mod shims;
pub mod suite;
mod trend;
pub mod worker;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

pub use locate::locate;

use crate::base::check_result::CheckResult;
use crate::base::error::Result;
use crate::base::finding::Finding;
use crate::base::source::{Loader, Place, Source};
use crate::frontend::parse::Entry;
use crate::spec::blame::{CheckId, checks};
use crate::spec::{BoundSpec, Check};
use program::{Build, Linked, Site};
use protocol::Setup;
use search::Search;
use session::Session;

/// How to run candidates.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Tracing {
    /// The `bbcheck` binary, which is started as the process that candidates run in.
    pub worker: PathBuf,
    /// The same seed gives the same report.
    pub seed: u64,
    /// How many inputs to try on a candidate, beyond the examples.
    pub budget: usize,
}

/// Fuel limits each call. This is for code whose every call is slow, and is many times what other code takes.
const TIME_PER_PROGRAM: Duration = Duration::from_secs(11);
/// What measuring gets on top of the time that the search has left.
const TIME_TO_MEASURE: Duration = Duration::from_secs(3);

impl Tracing {
    fn time_per_program(&self) -> Duration {
        TIME_PER_PROGRAM.mul_f64((self.budget as f64 / Self::DEFAULT_BUDGET as f64).clamp(1.0, 1e6))
    }

    pub const DEFAULT_BUDGET: usize = 1500;

    pub fn new(worker: impl Into<PathBuf>) -> Self {
        Self { worker: worker.into(), seed: 0, budget: Self::DEFAULT_BUDGET }
    }

    /// Says that a candidate is about to be run.
    pub(crate) fn prepare(&self) {
        session::start_early(&self.worker);
    }
}

/// A candidate, with what static analysis made of it.
#[derive(Clone, Copy)]
pub struct Target<'a> {
    pub source: &'a Arc<Source>,
    pub entry: &'a Entry,
    pub bound: &'a BoundSpec,
    pub loader: &'a dyn Loader,
    pub decisions: &'a [Vec<CheckResult>],
}

/// What a failing input counts against.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Charge {
    Check(CheckId),
    /// The example rows that are `for` the constraint at this position.
    Rows(usize),
    /// The rows that no constraint answers for.
    Examples,
}

pub enum Evidence {
    /// It held, on what the text says.
    Held(String),
    /// The tracer cannot tell, for this reason.
    Open(String),
    /// It failed only on inputs that are blamed on the constraint with this id.
    Masked(String),
    Broken(Box<Finding>),
}

#[derive(Default)]
pub struct Trace {
    pub evidence: BTreeMap<Charge, Evidence>,
    /// Why the candidate could not be run at all.
    pub failure: Option<String>,
    pub rows_run: usize,
    pub rows_passed: usize,
    /// The arguments of static witnesses on which, when run, nothing failed.
    pub refuted: Vec<Vec<String>>,
    /// The sites that some input reached.
    reached: Vec<Site>,
    /// For each failure that is yet to be located, how strongly the runs point at each site.
    suspicion: BTreeMap<Charge, Vec<(Site, f64)>>,
}

impl Trace {
    pub fn failed(reason: String) -> Self {
        Self { failure: Some(reason), ..Self::default() }
    }
}

/// The error is a mistake in the spec. Whatever goes wrong with the candidate is part of the trace.
pub fn trace(target: Target, tracing: &Tracing) -> Result<Trace> {
    let (session, linked) = match target.start(tracing) {
        Ok(started) => started,
        Err(failure) => return Ok(Trace::failed(failure)),
    };
    let mut search = Search::new(target, session, &linked, &[target.source], tracing);
    search.run_examples()?;
    search.explore();
    let mut trace = Trace::default();
    behaviour::conclude(&mut search, &mut trace);
    watch_structure(&mut search, &linked, tracing, &mut trace);
    Ok(trace)
}

fn watch_structure(search: &mut Search, linked: &Linked, tracing: &Tracing, trace: &mut Trace) {
    let target = search.target;
    let time = search.session.time_left + TIME_TO_MEASURE;
    let mut meter = Meter { target, tracing, time, opened: None, watched: None, measured: BTreeMap::new() };
    for (id, check) in checks(&target.bound.spec).filter(|(_, check)| !check.is_behavioural()) {
        let evidence = match (check, target.decision(id)) {
            _ if linked.is_class => effects::of_class(search, check),
            // A measurement is weaker than a proof or a named construct, and takes long.
            (
                Check::Time(_) | Check::Space(_) | Check::Passes(_) | Check::Covers(_),
                CheckResult::Proved(_) | CheckResult::Violated(_),
            ) => None,
            (Check::Time(bound), _) => Some(growth::time(search, &mut meter, bound)),
            (Check::Space(bound), _) => Some(growth::space(search, &mut meter, bound)),
            (Check::Passes(most), _) => Some(reads::passes(search, &mut meter, *most)),
            (Check::Covers(param), _) => Some(reads::covers(search, &mut meter, *param)),
            (Check::Rules(_), CheckResult::Proved(_)) => None,
            (Check::Rules(rules), _) => reads::rules(search, &mut meter, rules),
            (_, decision) => effects::check(search, &mut meter, check, matches!(decision, CheckResult::Unknown(..))),
        };
        let is_cut_short = search.session.is_abandoned() || meter.is_abandoned();
        let evidence = evidence.map(|evidence| match evidence {
            Evidence::Held(_) if is_cut_short => Evidence::Open(session::ABANDONED.into()),
            other => other,
        });
        trace.evidence.extend(evidence.map(|evidence| (Charge::Check(id), evidence)));
    }
    let is_reached = |index: usize| search.runs.iter().any(|run| run.hit(index));
    trace.reached =
        linked.sites.iter().enumerate().filter(|(index, _)| is_reached(*index)).map(|(_, site)| site.clone()).collect();
}

impl Target<'_> {
    fn decision(&self, id: CheckId) -> &CheckResult {
        &self.decisions[id.constraint][id.check]
    }

    /// Loads the build that is searched. The error says why the code cannot be run.
    fn start(&self, tracing: &Tracing) -> std::result::Result<(Session, Linked), String> {
        let (session, linked) = self.open(tracing, Build::Covered, tracing.time_per_program())?;
        if linked.is_class && self.bound.driver.is_none() {
            return Err("a class can be run only through a `driver`, or with `Class.method` as the entry".into());
        }
        Ok((session, linked))
    }

    fn open(&self, tracing: &Tracing, build: Build, time: Duration) -> std::result::Result<(Session, Linked), String> {
        let link = |subject, build| program::link(subject, self.bound, self.loader, build);
        let linked = link(Some((self.source, self.entry)), build)?;
        let metered = build == Build::Metered;
        let reference = self.bound.reference.as_ref().filter(|_| !metered);
        let mut setup = Setup {
            spec: oracle_config::write(&self.bound.spec),
            prelude: link(None, Build::Plain)?.script,
            reference: reference
                .map(|(source, entry)| link(Some((source, entry)), Build::Plain))
                .transpose()?
                .map(|it| it.script),
            subject: linked.script.clone(),
            metered,
            seed: 1 + (tracing.seed.wrapping_mul(48_271).wrapping_add(1_234_567) % 2_147_483_646) as u32,
        };
        // Each realm builds the arguments for itself, from the text of the spec's examples and domains.
        let examples: String = self.bound.spec.examples.iter().map(|example| example.args.join(",") + ",").collect();
        for script in [&mut setup.prelude, &mut setup.subject].into_iter().chain(&mut setup.reference) {
            script.shims.add_for(&setup.spec);
            script.shims.add_for(&examples);
        }
        Ok((Session::open(&tracing.worker, setup, time)?, linked))
    }

    /// The site that a probe stands at, or else the entry's name.
    fn place_of(&self, sites: &[Site], probe: usize) -> Place {
        let site = probe.checked_sub(1).and_then(|index| sites.get(index));
        self.source.place(site.map_or(self.entry.range, |site| locate::shown_range(self.source, site)))
    }
}

/// The build that measures, which is loaded only once something asks for it. Its sites are those of the other.
struct Meter<'a> {
    target: Target<'a>,
    tracing: &'a Tracing,
    time: Duration,
    opened: Option<Option<Session>>,
    /// `time` and `space` ask for the same calls.
    measured: BTreeMap<(String, protocol::Mode), protocol::Measurement>,
    /// The runs that were watched, by position, with what was seen.
    watched: Option<Vec<(usize, protocol::Measurement)>>,
}

impl Meter<'_> {
    const WATCHED_RUNS: usize = 48;

    fn is_abandoned(&self) -> bool {
        self.opened.iter().flatten().any(Session::is_abandoned)
    }

    fn measure(&mut self, args: String, mode: protocol::Mode) -> protocol::Measurement {
        let open = || self.target.open(self.tracing, Build::Metered, self.time).ok().map(|(session, _)| session);
        let session = self.opened.get_or_insert_with(open).as_mut();
        let run = |(args, mode): &(String, protocol::Mode)| {
            let probe = protocol::Probe::Measure { args: args.clone(), mode: *mode };
            session.map(|session| session.run_one(probe)).unwrap_or_default()
        };
        self.measured.entry((args, mode)).or_insert_with_key(run).clone()
    }

    /// How the entry treats its arguments, on a sample of the inputs.
    fn watch(&mut self, search: &Search) -> &[(usize, protocol::Measurement)] {
        if self.watched.is_none() {
            let watch = |index: usize| (index, self.measure(search.runs[index].text.clone(), protocol::Mode::Watch));
            let watched =
                search.sample(Self::WATCHED_RUNS).into_iter().map(watch).filter(|(_, seen)| seen.calls > 0).collect();
            self.watched = Some(watched);
        }
        self.watched.as_deref().unwrap_or_default()
    }
}

fn inputs_counted(count: usize) -> String {
    format!("{count} input{}", if count == 1 { "" } else { "s" })
}
