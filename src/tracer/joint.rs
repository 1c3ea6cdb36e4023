//! Runs whose outcomes are held against each other: several candidates on the same inputs, or one on given inputs.

use rustc_hash::FxHashSet;

use super::charges::Assessor;
use super::protocol::Ending;
use super::run::Run;
use super::search::Search;
use super::{Target, Trace, Tracing, behaviour, locate, structure, tests};
use crate::base::error::Result;
use crate::base::source::{Range, Source};
use crate::inputs::{self, Args};

/// How often the candidates hand each other the failing inputs that shrinking has made.
const ROUNDS: usize = 3;

#[derive(Clone, Copy, PartialEq)]
pub enum Outcome {
    Returned,
    Threw,
    Diverged,
}

/// A call that came to an outcome.
pub struct Call {
    pub input: Args,
    /// The input as text, which is the same for every candidate.
    pub key: String,
    /// The arguments as a witness shows them.
    pub args: Vec<String>,
    pub outcome: Outcome,
    pub actual: String,
    /// The outcome that it fails to give, or else the reference's.
    pub expected: Option<String>,
    pub reference: Option<String>,
    /// Whether it is an example row, and if so whether it passes.
    pub passes_row: Option<bool>,
    /// The ids of the constraints that it is blamed on.
    pub broken: Vec<String>,
    /// Whether some check applies to it and holds.
    pub is_approved: bool,
    /// The statements and branches of the candidate's own file that ran.
    pub path: Vec<Range>,
}

/// The error says why the code cannot be run.
pub type Calls = std::result::Result<Vec<Call>, String>;

/// Traces every target on the inputs of all. The result does not depend on their order. Calls come smallest first.
pub fn together(targets: &[Target], tracing: &Tracing) -> Result<Vec<(Trace, Vec<Call>)>> {
    let mut sources: Vec<&Source> = targets.iter().map(|target| &**target.source).collect();
    sources.sort_by_key(|source| &source.text);
    let mut traces: Vec<Trace> = targets.iter().map(|_| Trace::default()).collect();
    let (mut sessions, mut programs) = (Vec::new(), Vec::new());
    for (at, target) in targets.iter().enumerate() {
        match target.start(tracing) {
            Ok((session, linked)) => {
                sessions.push((at, session));
                programs.push(linked);
            }
            Err(untraced) => traces[at] = untraced.trace(),
        }
    }
    let mut searches = Vec::new();
    for ((at, session), linked) in sessions.into_iter().zip(&programs) {
        let mut search = Search::new(targets[at], session, linked, &sources, tracing);
        search.run_examples()?;
        search.explore_fully();
        searches.push((at, search));
    }
    exchange(&mut searches);
    let mut concluded = vec![None; searches.len()];
    for _ in 0..ROUNDS {
        for ((at, search), failures) in searches.iter_mut().zip(&mut concluded) {
            if *failures != Some(failing(search).len()) {
                behaviour::conclude(search, &mut traces[*at]);
                *failures = Some(failing(search).len());
            }
        }
        exchange(&mut searches);
    }
    let mut calls: Vec<Vec<Call>> = targets.iter().map(|_| Vec::new()).collect();
    for ((at, search), linked) in searches.iter_mut().zip(&programs) {
        structure::watch(search, linked, structure::Meter::new(search.target, tracing), &mut traces[*at]);
        calls[*at] = calls_of(search);
    }
    targets.iter().zip(&mut traces).for_each(|(target, trace)| tests::add_to(trace, *target, tracing));
    locate(&mut targets.iter().copied().zip(&mut traces).collect::<Vec<_>>());
    Ok(traces.into_iter().zip(calls).collect())
}

/// The calls on the examples and on those of `inputs` that the spec admits.
pub fn replay(target: Target, inputs: &[Args], tracing: &Tracing) -> Result<Calls> {
    run(target, tracing, |search| search.adopt(inputs, inputs.len()))
}

/// The calls of a search, with nothing shrunk and nothing concluded.
pub fn survey(target: Target, tracing: &Tracing) -> Result<Calls> {
    run(target, tracing, |search| search.explore_fully())
}

fn run(target: Target, tracing: &Tracing, choose: impl FnOnce(&mut Search)) -> Result<Calls> {
    let (session, linked) = match target.start(tracing) {
        Ok(started) => started,
        Err(untraced) => return Ok(Err(untraced.reason)),
    };
    let mut search = Search::new(target, session, &linked, &[target.source], tracing);
    search.run_examples()?;
    choose(&mut search);
    Ok(Ok(calls_of(&search)))
}

fn failing<'s>(search: &'s Search) -> Vec<&'s Run> {
    let assessor = Assessor::new(&search.target.bound.spec, &search.runs);
    search.runs.iter().filter(|run| run.has_outcome() && !assessor.charges(run).broken.is_empty()).collect()
}

/// Gives each search the inputs of the others, those that broke one first.
fn exchange(searches: &mut [(usize, Search)]) {
    /// How many failing inputs are tried even on code that is slow on most.
    const VITAL: usize = 64;
    let mut pool = Vec::new();
    for (_, search) in searches.iter() {
        let failed: FxHashSet<&str> = failing(search).into_iter().map(|run| &*run.text).collect();
        let ranked = |run: &Run| ((!failed.contains(&*run.text), run.text.len(), run.text.clone()), run.args.clone());
        pool.extend(search.runs.iter().filter(|run| run.has_outcome()).map(ranked));
    }
    pool.sort_by(|a, b| a.0.cmp(&b.0));
    let vital = pool.iter().take(VITAL).filter(|((passed, ..), _)| !passed).count();
    let pool: Vec<Args> = pool.into_iter().map(|(_, args)| args).collect();
    searches.iter_mut().for_each(|(_, search)| search.adopt(&pool, vital));
}

fn calls_of(search: &Search) -> Vec<Call> {
    let spec = &search.target.bound.spec;
    let assessor = Assessor::new(spec, &search.runs);
    let call = |(index, run): (usize, &Run)| {
        let charges = assessor.charges(run);
        let outcome = match run.seen.ending {
            Ending::Returned => Outcome::Returned,
            Ending::Threw => Outcome::Threw,
            _ => Outcome::Diverged,
        };
        let call = Call {
            input: run.args.clone(),
            key: inputs::text_of(&run.args),
            args: search.witness(index).args,
            outcome,
            actual: run.seen.actual.clone(),
            expected: charges.broken.iter().find_map(|(_, wanted)| wanted.clone()).or(run.seen.expected.clone()),
            reference: run.seen.expected.clone(),
            passes_row: run.seen.row,
            broken: charges.broken.iter().map(|(charge, _)| behaviour::id_of(spec, *charge).to_owned()).collect(),
            is_approved: charges.broken.is_empty() && !charges.held.is_empty(),
            path: search.sites.iter().enumerate().filter(|(at, _)| run.hit(*at)).map(|(_, site)| site.range).collect(),
        };
        (run.weight(), call)
    };
    let mut calls: Vec<_> = search.runs.iter().enumerate().filter(|(_, run)| run.has_outcome()).map(call).collect();
    calls.sort_by(|a, b| a.0.total_cmp(&b.0).then_with(|| a.1.key.cmp(&b.1.key)));
    calls.into_iter().map(|(_, call)| call).collect()
}
