//! Chooses the inputs to run: the examples, static witnesses, small values, then random ones and mutations.

use std::hash::{Hash, Hasher};

use rustc_hash::{FxHashSet, FxHasher};

use super::charges::Assessor;
use super::program::{Linked, Site, SiteKind};
use super::protocol::{Ending, Observation, Probe};
use super::session::Session;
use super::{Charge, Target, Tracing};
use crate::base::check_result::CheckResult;
use crate::base::error::{Error, Result};
use crate::base::finding::Witness;
use crate::base::source::Source;
use crate::inputs::{self, Args, Generator, Hints};
use crate::spec::{Check, Domain, Value};

/// How many inputs go to the worker at once.
const BATCH: usize = 32;
/// What is already decided needs only a witness and a second opinion, and gets this fraction of the budget.
const DECIDED_SHARE: usize = 32;
/// Most wrong proofs would show on the smallest inputs, so even that fraction has this many of them.
const FEWEST_SMALL: usize = 20;
/// For each so many calls of the budget, 2 lists of one item are stretched, 4 of two and 8 of three.
const STRETCHED_SHARE: usize = 1000;
const MAX_SHRINKING_CALLS: usize = 400;
/// The search ends after this many inputs that ran out of fuel, stack or memory.
const MAX_SLOW: usize = 120;
const MAX_SUSPECTS: usize = 12;

pub struct Run {
    pub args: Args,
    pub text: String,
    /// The example that it is.
    pub row: Option<usize>,
    pub seen: Observation,
    /// Whether it is small and gave no answer with far more fuel.
    pub diverges: bool,
    /// Whether it showed something that no earlier run had.
    pub is_novel: bool,
}

impl Run {
    pub fn has_outcome(&self) -> bool {
        self.diverges || matches!(self.seen.ending, Ending::Returned | Ending::Threw)
    }

    /// Whether it reached the site at this position.
    pub fn hit(&self, site: usize) -> bool {
        self.seen.hits.get(site + 1).is_some_and(|count| *count > 0)
    }

    pub fn weight(&self) -> f64 {
        self.seen.shown.as_ref().map_or_else(|| inputs::weight(&self.args), |shown| shown.concat().len() as f64)
    }

    /// Whether any sensible program would be done with it at once.
    pub fn is_small(&self) -> bool {
        fn is_small(value: &Value) -> bool {
            match value {
                Value::Number(number) => !number.is_finite() || number.abs() <= 20.0,
                Value::BigInt(number) => number.abs() <= 20,
                Value::String(text) => text.len() <= 16,
                Value::Array(items) => items.len() <= 8 && items.iter().all(is_small),
                Value::Object(fields) => fields.iter().all(|(_, item)| is_small(item)),
                Value::Code(_) => false,
                _ => true,
            }
        }
        match &self.seen.shown {
            Some(shown) => shown.iter().all(|js| is_small(&Value::read(js))),
            None => self.args.iter().all(is_small),
        }
    }
}

pub struct Search<'a> {
    pub target: Target<'a>,
    pub session: Session,
    pub sites: &'a [Site],
    pub generator: Generator<'a>,
    /// Every input that reached the candidate, the examples first.
    pub runs: Vec<Run>,
    /// Why inputs beyond the examples were not tried.
    pub obstacle: Option<&'static str>,
    budget: usize,
    tried: FxHashSet<String>,
    features: FxHashSet<u64>,
    slow: usize,
    unanswered: usize,
    refused: usize,
}

impl<'a> Search<'a> {
    /// `sources` are all the candidates that are to face these inputs.
    pub fn new(
        target: Target<'a>,
        session: Session,
        linked: &'a Linked,
        sources: &[&Source],
        tracing: &Tracing,
    ) -> Self {
        let spec = &target.bound.spec;
        let params = spec.params.as_deref().unwrap_or_default();
        let hints = Hints::gather(target.bound, sources);
        let has_plain_table = hints.spec_has_plain_table;
        let mut generator = Generator::new(params, hints, tracing.seed);
        // A guessed domain is no licence for numbers and text that its author never had in mind.
        if spec.params_declared {
            generator.draws_foreign_text = true;
            // A reference that keeps a table in a plain object is itself wrong on these.
            generator.draws_inherited_keys = !has_plain_table;
        } else {
            generator.ceiling = 1e6;
        }
        let is_guess =
            !spec.params_declared && spec.examples.is_empty() && params.iter().any(|it| it.domain == Domain::Any);
        let obstacle = (spec.params.is_none() || is_guess || spec.why_no_fair_input().is_some())
            .then_some("the spec does not say what the inputs are; add `params` or `examples`");
        // A new realm for each input costs several times as much as the call.
        let budget = if linked.script.patches_realm { tracing.budget.div_ceil(4) } else { tracing.budget };
        let (runs, tried, features, slow, unanswered, refused) = Default::default();
        let sites = &linked.sites;
        Self { target, session, sites, generator, runs, obstacle, budget, tried, features, slow, unanswered, refused }
    }

    /// Why a check met no input.
    pub fn why_untried(&self) -> &'static str {
        self.obstacle.unwrap_or(match self.runs.iter().all(|run| run.row.is_some()) {
            true if self.unanswered > 0 => "the reference gives no answer on any input that was tried",
            true if self.refused > 0 => "no input was found that is in the domains and meets `requires`",
            _ => "no input was found that it applies to",
        })
    }

    /// The error is a row that the reference contradicts.
    pub fn run_examples(&mut self) -> Result<()> {
        let rows = &self.target.bound.spec.examples;
        let texts: Vec<String> = rows.iter().map(|row| format!("[{}]", row.args.join(", "))).collect();
        let probe = |row: usize, patient| Probe::Call { args: texts[row].clone(), row: Some(row), patient };
        let replies: Vec<Observation> =
            self.session.run(&(0..rows.len()).map(|row| probe(row, false)).collect::<Vec<_>>());
        let mut hopeless = 0;
        for (row, mut seen) in replies.into_iter().enumerate() {
            let is_retried = matches!(seen.ending, Ending::Pending) && hopeless < 2;
            if is_retried {
                seen = self.session.run_one(probe(row, true));
            }
            if let Some(actual) = seen.contradiction {
                let message = format!("the reference contradicts this example: it gives {actual}");
                return Err(Error { place: rows[row].place.clone(), ..Error::new(message) });
            }
            let args = rows[row].args.iter().map(|js| Value::read(js)).collect();
            let mut run =
                Run { args, text: texts[row].clone(), row: Some(row), seen, diverges: false, is_novel: false };
            hopeless += usize::from(is_retried && !run.has_outcome());
            run.diverges = is_retried && run.seen.ending == Ending::Pending && run.is_small();
            self.tried.insert(inputs::text_of(&run.args));
            self.record(run);
        }
        Ok(())
    }

    pub fn explore(&mut self) {
        self.explore_with(if self.has_open_question() { self.budget } else { self.budget.div_ceil(DECIDED_SHARE) });
    }

    /// Spends the whole budget even on what is decided, for outcomes that are to be held against another's.
    pub fn explore_fully(&mut self) {
        self.explore_with(self.budget);
    }

    /// Runs inputs that were found elsewhere. Once too many have been slow, it runs only the first `vital` ones.
    pub fn adopt(&mut self, inputs: &[Args], vital: usize) {
        let (vital, others) = inputs.split_at(vital);
        self.try_all(vital.to_vec());
        let limit = self.slow + MAX_SLOW;
        for batch in others.chunks(BATCH) {
            if self.slow < limit {
                self.try_all(batch.to_vec());
            }
        }
    }

    fn explore_with(&mut self, budget: usize) {
        if self.obstacle.is_some() {
            return;
        }
        let findings = self.target.decisions.iter().flatten().flat_map(|decision| match decision {
            CheckResult::Violated(findings) => &findings[..],
            _ => &[],
        });
        let witnesses = findings.filter_map(|finding| finding.witness.as_ref());
        self.try_all(witnesses.map(|witness| witness.args.iter().map(|js| Value::read(js)).collect()).collect());

        let small = self.generator.small_inputs(budget.div_ceil(5).clamp(FEWEST_SMALL.min(budget), 400));
        let mut spent = 0;
        for batch in small.chunks(BATCH / 4) {
            // Code that hangs on many small inputs still has to meet the larger ones.
            if self.slow < MAX_SLOW / 6 {
                spent += self.try_all(batch.to_vec());
            }
        }
        for base in self.deepest(3) {
            let near = self.generator.boundaries(&self.runs[base].args, budget / 10);
            for batch in near.chunks(BATCH / 4) {
                spent += if self.slow < MAX_SLOW / 4 { self.try_all(batch.to_vec()) } else { 0 };
            }
        }
        // Refused and repeated inputs cost little, so several times the budget may be drawn.
        for _ in 0..(4 * budget).div_ceil(BATCH) {
            if spent >= budget || self.slow >= MAX_SLOW || self.session.is_abandoned() {
                break;
            }
            let parents: Vec<usize> =
                (0..self.runs.len()).filter(|&at| self.runs[at].is_novel && self.runs[at].has_outcome()).collect();
            let deepest = self.deepest(6);
            let next = |_| match parents.len() {
                count if count > 0 && self.generator.below(5) == 0 => {
                    let pick = self.generator.below(deepest.len());
                    self.generator.mutate(&self.runs[deepest[pick]].args)
                }
                count if count > 0 && self.generator.below(2) == 0 => {
                    // Later finds lie deeper in the code, so they are picked more often.
                    let pick = self.generator.below(count).max(self.generator.below(2) * self.generator.below(count));
                    self.generator.mutate(&self.runs[parents[pick]].args)
                }
                _ => self.generator.draw(),
            };
            let batch = (0..BATCH.min(budget - spent + 2)).map(next).collect();
            spent += self.try_all(batch);
        }
        self.isolate_guards();
        if budget == self.budget && self.slow == 0 {
            self.outgrow_constants();
        }
    }

    /// Code that is right on every short list may be wrong once a buffer is full.
    fn outgrow_constants(&mut self) {
        let is_sound = |run: &Run| run.seen.row != Some(false) && !run.seen.checks.contains('f');
        if !self.runs.iter().all(is_sound) {
            return;
        }
        let bases = self.sample(self.runs.len());
        for count in 1..=3 {
            let all = bases.iter().map(|&at| self.generator.stretched(&self.runs[at].args, count));
            let most = (self.budget << count) / STRETCHED_SHARE;
            for batch in all.filter(|batch| !batch.is_empty()).take(most).collect::<Vec<_>>() {
                if self.slow == 0 {
                    self.try_all(batch);
                }
            }
        }
    }

    /// The novel runs that pass the most guards and reach the most code, from which the last checks can be reached.
    fn deepest(&self, count: usize) -> Vec<usize> {
        let mut novel: Vec<usize> =
            (0..self.runs.len()).filter(|&at| self.runs[at].is_novel && self.runs[at].has_outcome()).collect();
        novel.sort_by_cached_key(|&at| {
            let seen = &self.runs[at].seen;
            (seen.guards.matches('1').count(), seen.hits.iter().filter(|count| **count == 0).count())
        });
        novel.truncate(count);
        novel
    }

    /// Blame asks whether a guard works when it matches alone. So each part of an input on which the first of several
    /// guards was passed over is tried within an input that matches none.
    fn isolate_guards(&mut self) {
        let spec = &self.target.bound.spec;
        let assessor = Assessor::new(spec, &self.runs);
        let is_order = |charge: Charge| matches!(charge, Charge::Check(id) if matches!(spec.constraints[id.constraint].checks[id.check], Check::Order(_)));
        let is_suspect = |run: &&Run| {
            run.seen.guards.matches('1').count() > 1
                && run.has_outcome()
                && assessor.charges(run).broken.iter().any(|it| is_order(it.0))
        };
        let suspects: Vec<&Run> = self.runs.iter().filter(is_suspect).take(MAX_SUSPECTS).collect();
        let Some(&host) = self.deepest(1).first().filter(|_| !suspects.is_empty()) else { return };
        let mut batch: Vec<Args> =
            suspects.iter().flat_map(|run| inputs::grafts(&self.runs[host].args, &run.args)).collect();
        batch.extend(suspects.iter().flat_map(|run| inputs::simpler(&run.args).into_iter().rev().take(4)));
        self.try_all(batch);
    }

    /// Whether a check is undecided, or is violated with no input to show it yet.
    fn has_open_question(&self) -> bool {
        let spec = &self.target.bound.spec;
        let has_failure = self.runs.iter().any(|run| run.seen.row == Some(false) || run.seen.checks.contains('f'));
        // Without loops, the prover has already looked for an input for each way in which a guard can be blamed.
        let has_loop = self.sites.iter().any(|site| site.kind == SiteKind::Turn);
        crate::spec::blame::checks(spec).any(|(id, check)| match self.target.decision(id) {
            decision @ CheckResult::Unknown(..) => !decision.is_masked() || has_loop,
            CheckResult::Violated(findings) => {
                check.is_behavioural() && !has_failure && findings.iter().all(|it| it.witness.is_none())
            }
            CheckResult::Tested(_) | CheckResult::Proved(_) => false,
        })
    }

    /// Runs those of the inputs that are new, and says how many reached the candidate.
    fn try_all(&mut self, batch: Vec<Args>) -> usize {
        let texts = batch.into_iter().map(|args| (inputs::text_of(&args), args));
        let fresh: Vec<(String, Args)> = texts.filter(|(text, _)| self.tried.insert(text.clone())).collect();
        let probes: Vec<Probe> =
            fresh.iter().map(|(text, _)| Probe::Call { args: text.clone(), row: None, patient: false }).collect();
        let before = self.runs.len();
        for ((text, args), seen) in fresh.into_iter().zip(self.session.run::<Observation>(&probes)) {
            if seen.is_slow || matches!(seen.ending, Ending::Pending | Ending::Starved) {
                self.slow += 1;
                self.generator.ceiling =
                    self.generator.ceiling.min([1000.0, 130.0, 30.0, 12.0][(self.slow / 6).min(3)]);
            }
            self.unanswered += usize::from(seen.ending == Ending::Unanswered);
            self.refused += usize::from(seen.ending == Ending::Refused);
            if !matches!(seen.ending, Ending::Refused | Ending::Unanswered) {
                self.record(Run { args, text, row: None, seen, diverges: false, is_novel: false });
            }
        }
        self.runs.len() - before
    }

    fn record(&mut self, mut run: Run) {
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

    pub fn run(&mut self, args: Args, patient: bool) -> Run {
        let text = inputs::text_of(&args);
        let seen = self.session.run_one(Probe::Call { args: text.clone(), row: None, patient });
        Run { args, text, row: None, seen, diverges: false, is_novel: false }
    }

    /// Shrinks the run at `index` for as long as `still` holds, and gives the position of the result.
    pub fn shrink(&mut self, index: usize, still: &dyn Fn(&Run) -> bool) -> usize {
        let (mut best, mut calls) = (index, 0);
        let mut tried = FxHashSet::default();
        'simpler: while self.obstacle.is_none() {
            for args in inputs::simpler(&self.runs[best].args) {
                if !tried.insert(inputs::text_of(&args)) {
                    continue;
                }
                let run = self.run(args, false);
                calls += if run.has_outcome() || run.seen.ending == Ending::Refused { 1 } else { 8 };
                if still(&run) {
                    best = self.runs.len();
                    self.tried.insert(run.text.clone());
                    self.runs.push(run);
                    if calls < MAX_SHRINKING_CALLS {
                        continue 'simpler;
                    }
                }
                if calls >= MAX_SHRINKING_CALLS {
                    break;
                }
            }
            break;
        }
        best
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

    /// Some varied runs that have an outcome: the examples, those that showed something new, and then others.
    pub fn sample(&self, count: usize) -> Vec<usize> {
        let mut usable: Vec<usize> =
            (0..self.runs.len()).filter(|&at| self.runs[at].has_outcome() && !self.runs[at].diverges).collect();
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
