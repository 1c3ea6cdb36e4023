//! The tracer: runs a candidate in a sealed engine, to show what static analysis found and to test what it could not.

mod behaviour;
mod beyond;
mod charges;
mod effects;
mod explore;
mod glance;
mod growth;
pub mod joint;
mod loading;
mod locate;
mod oracle_config;
pub mod outcomes;
mod program;
mod protocol;
mod reads;
mod run;
mod search;
mod session;
mod shims;
mod structure;
pub mod tests;
mod trend;
mod unfinished;
pub mod worker;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

pub use locate::locate;

use crate::base::check_result::{Cause, CheckResult};
use crate::base::error::Result;
use crate::base::finding::Finding;
use crate::base::source::{Loader, Place, Source};
use crate::frontend::parse::Entry;
use crate::spec::BoundSpec;
use crate::spec::blame::{CheckId, checks};
use program::{Linked, Site, Unlinked};
use protocol::{Build, Ending, Setup};
use search::Search;
use session::Session;

/// What follows the import that keeps a candidate from being run.
pub const UNLOADABLE: &str = " cannot be loaded";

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
    /// Further calls whose outcomes are reported. Each argument is JavaScript source text.
    pub inputs: Vec<Vec<String>>,
}

/// Steps limit each call and the search. This much of the processor's time is for built-ins, which take no steps.
const TIME_PER_PROGRAM: Duration = Duration::from_secs(11);

impl Tracing {
    fn time_per_program(&self) -> Duration {
        TIME_PER_PROGRAM.mul_f64((self.budget as f64 / Self::DEFAULT_BUDGET as f64).clamp(1.0, 1e6))
    }

    fn seed_of_engine(&self) -> u32 {
        1 + (self.seed.wrapping_mul(48_271).wrapping_add(1_234_567) % 2_147_483_646) as u32
    }

    pub const DEFAULT_BUDGET: usize = 1500;

    pub fn new(worker: impl Into<PathBuf>) -> Self {
        Self { worker: worker.into(), seed: 0, budget: Self::DEFAULT_BUDGET, inputs: Vec::new() }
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
    /// Runs went down the path that static analysis accuses, and nothing came of it.
    Contradicts,
    Broken(Box<Finding>),
}

#[derive(Default)]
pub struct Trace {
    pub evidence: BTreeMap<Charge, Evidence>,
    /// Why the candidate could not be run at all.
    pub failure: Option<String>,
    /// The result on the id `load`, unless loading went well or was not tried.
    pub load: Option<CheckResult>,
    pub warnings: Vec<Finding>,
    pub rows_run: usize,
    pub rows_passed: usize,
    pub outcomes: Vec<outcomes::Outcome>,
    pub tests: Vec<tests::TestResult>,
    /// The arguments of static witnesses on which, when run, nothing failed.
    pub refuted: Vec<Vec<String>>,
    /// Those on which something did fail.
    pub confirmed: Vec<Vec<String>>,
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

/// Why code cannot be run.
struct Untraced {
    reason: String,
    load: Option<CheckResult>,
}

type Opened<T> = std::result::Result<(T, Linked), Untraced>;

impl Untraced {
    fn because(reason: impl Into<String>) -> Self {
        Self { reason: reason.into(), load: None }
    }

    fn trace(self) -> Trace {
        Trace { load: self.load, ..Trace::failed(self.reason) }
    }
}

/// The error is a mistake in the spec. Whatever goes wrong with the candidate is part of the trace.
pub fn trace(target: Target, tracing: &Tracing) -> Result<Trace> {
    let is_called = !target.bound.spec.has_only_tests() || !(tracing.inputs.is_empty() || target.entry.is_whole_file());
    let mut trace = if is_called { trace_calls(target, tracing)? } else { Trace::default() };
    tests::add_to(&mut trace, target, tracing);
    Ok(trace)
}

fn trace_calls(target: Target, tracing: &Tracing) -> Result<Trace> {
    let meter = structure::Meter::new(target, tracing);
    let (session, linked) = match target.start(tracing) {
        Ok(started) => started,
        Err(untraced) => return Ok(outcomes::unrun(target, tracing, untraced.trace())),
    };
    let mut search = Search::new(target, session, &linked, &[target.source], tracing);
    search.run_examples()?;
    search.explore();
    let mut trace = Trace { outcomes: outcomes::gather(&mut search, tracing), ..Trace::default() };
    behaviour::conclude(&mut search, &mut trace);
    let is_broken = trace.evidence.values().any(|evidence| matches!(evidence, Evidence::Broken(_)));
    if search.session.loading.ending == Ending::Exited && !is_broken {
        trace.load = loading::result(target, tracing, &linked, &search.session.loading);
    }
    structure::watch(&mut search, &linked, meter, &mut trace);
    let is_tested =
        |(id, check): (CheckId, &crate::spec::Check)| check.is_behavioural() && target.decision(id).cause().is_some();
    if !is_broken && search.obstacle.is_none() && checks(&target.bound.spec).any(is_tested) {
        drop(search);
        trace.warnings.extend(beyond::warning(target, tracing));
    }
    Ok(trace)
}

impl Target<'_> {
    fn decision(&self, id: CheckId) -> &CheckResult {
        &self.decisions[id.constraint][id.check]
    }

    /// Loads the build that is searched.
    fn start(&self, tracing: &Tracing) -> Opened<Session> {
        let (session, linked) = self.open(tracing, Build::Covered, tracing.time_per_program())?;
        if !session.loading.can_be_called() {
            let load = loading::result(*self, tracing, &linked, &session.loading);
            let reason = if load.is_some() {
                session.loading.trouble()
            } else {
                "it takes too long to load for each input".into()
            };
            return Err(Untraced { reason, load });
        }
        if linked.is_class && self.bound.driver.is_none() {
            return Err(Untraced::because("a class can be run only through a `driver`, or with `entry: Class.method`"));
        }
        Ok((session, linked))
    }

    fn open(&self, tracing: &Tracing, build: Build, time: Duration) -> Opened<Session> {
        let (setup, linked) = self.setup(tracing, build)?;
        Ok((Session::begin(&tracing.worker, setup, time).loaded().map_err(Untraced::because)?, linked))
    }

    fn setup(&self, tracing: &Tracing, build: Build) -> Opened<Setup> {
        let spec = oracle_config::write(&self.bound.spec);
        let arguments = self.bound.spec.examples.iter().map(|row| &row.args).chain(&tracing.inputs).flatten();
        let spec_text: String = arguments.chain([&spec]).flat_map(|text| [text, ","]).collect();
        let link = |subject, build| program::link(subject, self.bound, &spec_text, self.loader, build);
        let linked = link(Some((self.source, self.entry)), build).map_err(|unlinked| match unlinked {
            Unlinked::Unsupported(reason) => Untraced::because(reason),
            Unlinked::Import(reason) => Untraced { load: Some(CheckResult::unknown(Cause::NotRun, &reason)), reason },
        })?;
        let of_spec = |subject, build| {
            let linked = link(subject, build);
            linked
                .map(|it| it.script)
                .map_err(|(Unlinked::Unsupported(why) | Unlinked::Import(why))| Untraced::because(why))
        };
        let prelude = of_spec(None, Build::Plain)?;
        let reference = self.bound.reference.as_ref().filter(|_| build != Build::Metered);
        let reference_build = if build == Build::Compared { build } else { Build::Plain };
        let setup = Setup {
            spec,
            prelude,
            reference: reference.map(|(source, entry)| of_spec(Some((source, entry)), reference_build)).transpose()?,
            subject: linked.script.clone(),
            limits: self.bound.spec.limits,
            is_only_loaded: false,
            seed: tracing.seed_of_engine(),
        };
        Ok((setup, linked))
    }

    /// The site that a probe stands at, or else the entry's name.
    fn place_of(&self, sites: &[Site], probe: usize) -> Place {
        let site = probe.checked_sub(1).and_then(|index| sites.get(index));
        self.source.place(site.map_or(self.entry.range, |site| locate::shown_range(self.source, site)))
    }
}

fn inputs_counted(count: usize) -> String {
    format!("{count} input{}", if count == 1 { "" } else { "s" })
}
