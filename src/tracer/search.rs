//! Runs inputs on one candidate, and keeps what each showed. `explore.rs` chooses them.

use std::hash::{Hash, Hasher};

use rustc_hash::{FxHashSet, FxHasher};

use super::program::{Linked, Site};
use super::protocol::{Effort, Ending, Observation, Probe};
use super::run::Run;
use super::session::Session;
use super::unfinished::Inquest;
use super::{Target, Tracing};
use crate::base::error::{Error, Result};
use crate::base::finding::Witness;
use crate::base::source::{Range, Source};
use crate::inputs::{self, Args, Family, Generator, Hints};
use crate::spec::{Domain, Value};

const MAX_SHRINKING_CALLS: usize = 400;
/// An input whose text is longer is left as it is.
pub const LONGEST_SHRUNK: usize = 20_000;
/// So much text of libraries takes as long to load as a call and its checks do, several times over.
const LIBRARY_BYTES: usize = 150_000;
/// How many of the first inputs that run out of something are looked into at once.
const EARLY_INQUESTS: usize = 2;

/// The inputs that came to no outcome.
#[derive(Default)]
pub struct Misses {
    /// Either side ran out of fuel, stack or memory.
    pub slow: usize,
    unanswered: usize,
    refused: usize,
    /// The tracer could not follow the reference, and for the first of them, why.
    pub unfollowed: (usize, Option<String>),
}

pub struct Search<'a> {
    pub target: Target<'a>,
    pub session: Session,
    pub sites: &'a [Site],
    /// The top-level statement that ran last.
    pub exit: Option<Range>,
    pub generator: Generator<'a>,
    pub inquest: Inquest<'a>,
    /// Every input that reached the candidate, the examples first.
    pub runs: Vec<Run>,
    /// Why inputs beyond the examples were not tried.
    pub obstacle: Option<&'static str>,
    pub budget: usize,
    pub misses: Misses,
    /// Found when they are first asked for.
    pub costliest: Option<Vec<Family>>,
    tried: FxHashSet<String>,
    features: FxHashSet<u64>,
}

impl<'a> Search<'a> {
    /// `sources` are all the candidates that are to face these inputs.
    pub fn new(
        target: Target<'a>,
        session: Session,
        linked: &'a Linked,
        sources: &[&Source],
        tracing: &'a Tracing,
    ) -> Self {
        let spec = &target.bound.spec;
        let params = spec.params.as_deref().unwrap_or_default();
        // Inputs that are shared must not depend on whose turn it is.
        let imported = linked.imported.iter().map(|source| &**source).filter(|_| sources.len() == 1);
        let hints = Hints::gather(target.bound, &sources.iter().copied().chain(imported).collect::<Vec<_>>());
        let has_plain_table = hints.spec_has_plain_table;
        let mut generator = Generator::new(params, hints, tracing.seed);
        // A guessed domain is no licence for numbers and text that its author never had in mind.
        generator.draws_foreign_text = spec.has_stated_domains();
        // A reference that keeps a table in a plain object is itself wrong on these.
        generator.draws_inherited_keys = spec.params_declared && !has_plain_table;
        if !spec.params_declared {
            generator.ceiling = 1e6;
        }
        let is_guess =
            !spec.params_declared && spec.examples.is_empty() && params.iter().any(|it| it.domain == Domain::Any);
        let obstacle = (spec.params.is_none() || is_guess || spec.why_no_fair_input().is_some())
            .then_some("the spec does not say what the inputs are; add `params` or `examples`");
        // A new realm for each input costs several times as much as the call.
        let budget = if linked.script.patches_realm { tracing.budget.div_ceil(4) } else { tracing.budget };
        // Each input loads the libraries again.
        let budget = budget.div_ceil(1 + linked.script.libraries.len() / LIBRARY_BYTES);
        let (runs, misses, costliest, tried, features) = Default::default();
        let (sites, inquest) = (&linked.sites, Inquest::new(target, tracing));
        let exit = session.loading.statement.and_then(|at| linked.statements.get(at).copied());
        Self {
            target,
            session,
            sites,
            exit,
            generator,
            inquest,
            runs,
            obstacle,
            budget,
            misses,
            costliest,
            tried,
            features,
        }
    }

    /// Why a check met no input.
    pub fn why_untried(&self) -> &'static str {
        self.obstacle.unwrap_or(match self.runs.iter().all(|run| run.row.is_some()) {
            true if self.misses.unanswered > 0 => "the reference gives no answer on any input that was tried",
            true if self.misses.refused > 0 => "no input was found that `params` and `requires` allow",
            _ => "no input was found that it applies to",
        })
    }

    /// Code that is known not to end is not waited for again.
    pub fn effort(&self) -> Effort {
        if self.inquest.has_found_one { Effort::Brief } else { Effort::Usual }
    }

    /// The error is a row that the reference contradicts.
    pub fn run_examples(&mut self) -> Result<()> {
        let rows = &self.target.bound.spec.examples;
        let texts: Vec<String> = rows.iter().map(|row| format!("[{}]", row.args.join(", "))).collect();
        while self.runs.len() < rows.len() {
            let (first, effort) = (self.runs.len(), self.effort());
            let probe = |row: usize| Probe::Call { args: texts[row].clone(), row: Some(row), effort };
            let replies: Vec<Observation> =
                self.session.run_until(&Vec::from_iter((first..rows.len()).map(probe)), true);
            for (row, seen) in (first..).zip(replies).take_while(|(_, seen)| seen.ending != Ending::Skipped) {
                let args = rows[row].args.iter().map(|js| Value::read(js)).collect();
                let run = Run::new(args, texts[row].clone(), Some(row), seen);
                let run = self.inquest.settle(&mut self.session, run, Some(row), effort);
                if let Some(actual) = run.seen.contradiction {
                    let message = format!("the reference contradicts this example: it gives {actual}");
                    return Err(Error { place: rows[row].place.clone(), ..Error::new(message) });
                }
                self.tried.insert(inputs::text_of(&run.args));
                self.record(run);
            }
        }
        Ok(())
    }

    /// Runs those of the inputs that are new, and says how many reached the candidate.
    pub fn try_all(&mut self, batch: Vec<Args>) -> usize {
        let texts = batch.into_iter().map(|args| (inputs::text_of(&args), args));
        let mut fresh: Vec<(String, Args)> = texts.filter(|(text, _)| self.tried.insert(text.clone())).collect();
        let before = self.runs.len();
        while !fresh.is_empty() {
            let effort = self.effort();
            let is_early = effort == Effort::Usual && self.misses.slow < EARLY_INQUESTS;
            let probe = |(text, _): &(String, Args)| Probe::Call { args: text.clone(), row: None, effort };
            let mut replies: Vec<Observation> =
                self.session.run_until(&Vec::from_iter(fresh.iter().map(probe)), is_early);
            replies.truncate(replies.iter().take_while(|seen| seen.ending != Ending::Skipped).count());
            for ((text, args), seen) in fresh.drain(..replies.len()).zip(replies) {
                let mut run = Run::new(args, text, None, seen);
                if is_early && run.is_exhausted() {
                    self.inquest.look_into(&mut run, effort);
                }
                self.count_miss(&run);
                if !matches!(run.seen.ending, Ending::Refused | Ending::Unanswered) {
                    self.record(run);
                }
            }
        }
        self.runs.len() - before
    }

    fn count_miss(&mut self, run: &Run) {
        let (misses, seen) = (&mut self.misses, &run.seen);
        if seen.is_slow || run.is_exhausted() || run.no_answer.is_some() {
            misses.slow += 1;
            self.generator.ceiling = self.generator.ceiling.min([1000.0, 130.0, 30.0, 12.0][(misses.slow / 6).min(3)]);
        } else if seen.ending == Ending::Unanswered && seen.limit.is_some() {
            misses.unfollowed = (misses.unfollowed.0 + 1, misses.unfollowed.1.take().or(seen.limit.clone()));
        }
        misses.unanswered += usize::from(seen.ending == Ending::Unanswered);
        misses.refused += usize::from(seen.ending == Ending::Refused);
    }

    pub fn record(&mut self, mut run: Run) {
        self.inquest.has_found_one |= run.no_answer.is_some();
        let mut is_new = |feature: &dyn Fn(&mut FxHasher)| {
            let mut hasher = FxHasher::default();
            feature(&mut hasher);
            self.features.insert(hasher.finish())
        };
        let seen = &run.seen;
        let brief_outcome = Some(&seen.actual).filter(|actual| actual.len() <= 5 && actual.parse::<f64>().is_err());
        let mut is_novel =
            is_new(&|hasher| (&seen.checks, &seen.guards, &seen.outcomes, seen.ending, brief_outcome).hash(hasher));
        for (site, count) in seen.hits.iter().enumerate().skip(1).filter(|(_, count)| **count > 0) {
            is_novel |= is_new(&|hasher| (site, count.min(&3), count.min(&32).ilog2()).hash(hasher));
        }
        run.is_novel = is_novel || run.row.is_some();
        self.runs.push(run);
    }

    /// The run is not kept.
    pub fn run(&mut self, args: Args, effort: Effort) -> Run {
        let text = inputs::text_of(&args);
        let seen = self.session.run_one(Probe::Call { args: text.clone(), row: None, effort });
        Run::new(args, text, None, seen)
    }

    /// The simplest run that is found from the one at `index` while `still` holds, if there is a simpler one.
    pub fn simplest(&mut self, index: usize, still: &dyn Fn(&Run) -> bool) -> Option<Run> {
        if self.obstacle.is_some() || self.runs[index].text.len() > LONGEST_SHRUNK {
            return None;
        }
        let (mut best, mut calls, mut tried) = (None, 0, FxHashSet::default());
        let mut args = self.runs[index].args.clone();
        let mut holds = |args: &Args| {
            if calls >= MAX_SHRINKING_CALLS || !tried.insert(inputs::text_of(args)) {
                return false;
            }
            let run = self.run(args.clone(), self.effort());
            calls += if run.is_exhausted() || run.seen.is_slow { 16 } else { 1 };
            still(&run).then(|| best = Some(run)).is_some()
        };
        while let Some(simpler) = inputs::simpler(&args).into_iter().find(&mut holds) {
            args = simpler;
        }
        inputs::make_readable(args, &mut holds);
        best
    }

    /// Shrinks the run at `index` for as long as `still` holds, and gives the position of the result.
    pub fn shrink(&mut self, index: usize, still: &dyn Fn(&Run) -> bool) -> usize {
        let Some(run) = self.simplest(index, still) else { return index };
        self.tried.insert(run.text.clone());
        self.runs.push(run);
        self.runs.len() - 1
    }

    /// The first example row that passes `test`, and otherwise the smallest such input.
    pub fn best(&self, test: impl Fn(usize, &Run) -> bool) -> Option<usize> {
        let passing = || self.runs.iter().enumerate().filter(|(index, run)| test(*index, run));
        let smallest = || passing().map(|(index, run)| (index, run.weight())).min_by(|a, b| a.1.total_cmp(&b.1));
        passing()
            .find(|(_, run)| run.row.is_some())
            .map(|(index, _)| index)
            .or_else(|| smallest().map(|(index, _)| index))
    }

    /// Some varied runs that came to an end: the examples, those that showed something new, and then others.
    pub fn sample(&self, count: usize) -> Vec<usize> {
        let is_usable = |run: &Run| run.has_outcome() && run.no_answer.is_none() && run.text.len() <= LONGEST_SHRUNK;
        let mut usable: Vec<usize> = (0..self.runs.len()).filter(|&at| is_usable(&self.runs[at])).collect();
        // The first runs are the examples and the smallest inputs, where edges lie that take no new branch.
        let is_favoured = |at: usize| at < count / 3 || self.runs[at].is_novel;
        usable.sort_by_key(|&at| (!is_favoured(at), if is_favoured(at) { at } else { at % 17 }));
        usable.truncate(count);
        usable
    }

    pub fn witness(&self, index: usize) -> Witness {
        let run = &self.runs[index];
        let row = run.row.map(|row| (row, &self.target.bound.spec.examples[row]));
        let printed = || run.seen.shown.clone().unwrap_or_else(|| run.args.iter().map(Value::to_string).collect());
        Witness {
            args: row.map_or_else(printed, |(_, example)| example.args.clone()),
            example: row.map(|(position, example)| example.name(position)),
            ..Witness::default()
        }
    }
}
