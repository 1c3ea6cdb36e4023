//! Chooses the inputs of a search: static witnesses, small values, boundaries, random ones, and then long ones.

use super::Charge;
use super::charges::Assessor;
use super::program::SiteKind;
use super::protocol::{Effort, Ending, Observation};
use super::run::{NoAnswer, Run};
use super::search::Search;
use crate::base::check_result::CheckResult;
use crate::inputs::{self, Args, Family};
use crate::spec::blame::checks;
use crate::spec::{Check, Value};

/// How many inputs go to the worker at once.
const BATCH: usize = 32;
/// What is already decided needs only a witness and a second opinion, and gets this fraction of the budget.
const DECIDED_SHARE: usize = 32;
/// Most wrong proofs would show on the smallest inputs, so even that fraction has this many of them.
const FEWEST_SMALL: usize = 20;
/// For each so many calls of the budget, 2 lists of one item are stretched, 4 of two and 8 of three.
const STRETCHED_SHARE: usize = 1000;
/// For each so many calls of the budget there is one long list of extreme values, and one input whose comparisons are read.
const RARE_SHARE: usize = 30;
/// The search ends after this many inputs that ran out of fuel, stack or memory.
const MAX_SLOW: usize = 120;
/// The same, once one of them is known to get no answer.
const MAX_SLOW_IF_ENDLESS: usize = 8;
/// It also ends once its calls have taken this many steps for each one of the budget.
const STEPS_PER_INPUT: u64 = 30_000;
const MAX_SUSPECTS: usize = 12;
/// How many runs are repeated to see which costs the most, and to what size.
const MODELS_TRIED: usize = 32;
const MODEL_SIZE: usize = 48;

impl Search<'_> {
    pub fn explore(&mut self) {
        if !self.has_open_question() {
            self.explore_with(self.budget.div_ceil(DECIDED_SHARE));
        }
        if self.has_open_question() || self.has_unconfirmed_effect() {
            self.explore_fully();
        }
    }

    /// Spends the whole budget even on what is decided, for outcomes that are to be held against another's.
    pub fn explore_fully(&mut self) {
        self.explore_with(self.budget);
    }

    /// Runs inputs that were found elsewhere. Once too many have been slow, it runs only the first `vital` ones.
    pub fn adopt(&mut self, inputs: &[Args], vital: usize) {
        let (vital, others) = inputs.split_at(vital);
        self.try_all(vital.to_vec());
        let limit = self.misses.slow + MAX_SLOW;
        for batch in others.chunks(BATCH) {
            if self.misses.slow < limit {
                self.try_all(batch.to_vec());
            }
        }
    }

    /// Whether the search may go on, if its current part may take only one `share` of the slow inputs.
    fn may_go_on(&self, share: usize) -> bool {
        let most = if self.inquest.has_found_one { MAX_SLOW_IF_ENDLESS / share.min(2) } else { MAX_SLOW / share };
        let steps = STEPS_PER_INPUT * self.budget.max(super::Tracing::DEFAULT_BUDGET) as u64;
        self.misses.slow < most && self.session.steps < steps / share as u64 && !self.session.is_abandoned()
    }

    /// Says how many reached the candidate.
    fn try_while(&mut self, mut inputs: &[Args], share: usize) -> usize {
        let mut reached = 0;
        while !inputs.is_empty() && self.may_go_on(share) {
            // Few slow inputs are left to code that does not end, so its batches are as long as its run of quick ones.
            let quick = self.runs.iter().rev().take(BATCH).take_while(|run| !run.is_exhausted()).count();
            let size = if self.inquest.has_found_one { (quick / 2).max(1) } else { BATCH / 4 };
            let batch = inputs.split_off(..size.min(inputs.len())).unwrap_or_default();
            reached += self.try_all(batch.to_vec());
        }
        reached
    }

    fn explore_with(&mut self, budget: usize) {
        if self.obstacle.is_some() {
            return;
        }
        let findings = self.target.decisions.iter().flatten().flat_map(CheckResult::findings);
        let witnesses = findings.filter_map(|finding| finding.witness.as_ref());
        self.try_all(witnesses.map(|witness| witness.args.iter().map(|js| Value::read(js)).collect()).collect());

        let small = self.generator.small_inputs(budget.div_ceil(5).clamp(FEWEST_SMALL.min(budget), 400));
        // Code that hangs on many small inputs still has to meet the larger ones.
        let mut spent = self.try_while(&small, 6);
        for base in self.deepest(3) {
            let near = self.generator.boundaries(&self.runs[base].args, budget / 10);
            spent += self.try_while(&near, 4);
            let misses = self.generator.near_misses(&self.runs[base].args, budget / 20);
            self.try_while(&misses, 4);
        }
        let is_thorough = budget == self.budget;
        let mut logged = Vec::new();
        for goal in [budget / 2, budget] {
            self.try_at_random(goal, &mut spent);
            if is_thorough {
                self.follow_comparisons(&mut logged, goal / RARE_SHARE);
            }
        }
        self.isolate_guards();
        self.try_long_lists(budget.div_ceil(RARE_SHARE));
        if is_thorough {
            self.outgrow_constants();
            self.try_longest();
            self.try_vast_numbers();
        }
    }

    fn try_at_random(&mut self, goal: usize, spent: &mut usize) {
        // Refused and repeated inputs cost little, so several times the budget may be drawn.
        for _ in 0..(2 * goal).div_ceil(BATCH) {
            if *spent >= goal || !self.may_go_on(1) {
                break;
            }
            let (parents, deepest) = (self.novel(), self.deepest(6));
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
            let batch: Vec<Args> = (0..BATCH.min(goal - *spent + 2)).map(next).collect();
            *spent += if self.misses.slow > 0 { self.try_while(&batch, 1) } else { self.try_all(batch) };
        }
    }

    /// Whether there is still a first failure to find.
    fn is_unbroken(&self) -> bool {
        !self.runs.iter().any(Run::fails)
    }

    /// Where a value of an input is compared with another, tries the input with that other in its place. What this
    /// reaches is followed in turn, until `most` runs are among the `logged`.
    fn follow_comparisons(&mut self, logged: &mut Vec<usize>, most: usize) {
        while logged.len() < most && self.is_unbroken() && self.may_go_on(1) {
            let is_next = |at: &usize| !logged.contains(at);
            // Code without branches makes few runs novel, and those the smallest.
            let plain =
                (0..self.runs.len()).rev().step_by(BATCH).filter(|at| self.runs[*at].seen.ending == Ending::Returned);
            let Some(base) = self.deepest(usize::MAX).into_iter().chain(plain.take(8)).find(is_next) else { return };
            logged.push(base);
            let pairs = self.inquest.operands(&self.runs[base].text);
            let nearer = self.generator.towards(&self.runs[base].args, &pairs, 2 * BATCH);
            self.try_while(&nearer, 1);
        }
    }

    /// Sums and products overflow only on many large items.
    fn try_long_lists(&mut self, count: usize) {
        for turn in 0..count {
            let Some(args) = self.generator.long_and_extreme(turn).filter(|_| self.may_go_on(1)) else { return };
            if !self.try_long(args) {
                return;
            }
        }
    }

    /// Says whether both sides came to an end. Neither is blamed for being slow on an input that is meant to be long.
    fn try_long(&mut self, args: Args) -> bool {
        let run = self.run(args, self.effort());
        let is_slow = run.is_exhausted() || run.seen.is_slow;
        if run.has_outcome() && !run.seen.expected.as_deref().is_some_and(is_rounded) {
            self.record(run);
        }
        !is_slow
    }

    /// Code that is right on every short list may be wrong once a buffer is full.
    fn outgrow_constants(&mut self) {
        if self.misses.slow > 0 || !self.is_unbroken() {
            return;
        }
        let bases = self.sample(self.runs.len());
        let mut long = Vec::new();
        for count in 1..=3 {
            let all = bases.iter().map(|&at| self.generator.stretched(&self.runs[at].args, count));
            long.extend(all.filter(|batch| !batch.is_empty()).take((self.budget << count) / STRETCHED_SHARE).flatten());
        }
        long.extend(self.generator.far_repeat());
        long.extend(self.generator.past_large_constant());
        let _ = long.into_iter().all(|args| self.try_long(args));
    }

    /// A declared length is a promise that such a list fits, so here it counts even if the stack overflows.
    fn try_longest(&mut self) {
        for turn in 0..2 {
            let is_due = self.misses.slow == 0 && self.is_unbroken() && self.may_go_on(1);
            let Some(args) = self.generator.longest(turn).filter(|_| is_due) else { return };
            let run = self.run(args, Effort::Usual);
            match run.seen.ending {
                Ending::Overflowed => self.record(Run { no_answer: Some(NoAnswer::OverflowsStack), ..run }),
                _ if run.has_outcome() && !run.seen.expected.as_deref().is_some_and(is_rounded) => self.record(run),
                _ => return,
            }
        }
    }

    /// No result is held against numbers that no one means, but an effect on them is still one.
    fn try_vast_numbers(&mut self) {
        let spec = &self.target.bound.spec;
        let is_effect = |check: &Check| matches!(check, Check::NoIo | Check::Deterministic | Check::KeepsInput(_));
        let is_asked = spec.params_declared && checks(spec).any(|(_, check)| is_effect(check));
        let Some(&base) = self.deepest(1).first().filter(|_| is_asked) else { return };
        for args in self.generator.vast(&self.runs[base].args) {
            let run = self.run(args, Effort::Brief);
            if !run.seen.effects.is_empty() || !run.seen.changed.is_empty() {
                let Observation { effects, changed, hits, .. } = run.seen;
                let seen = Observation { ending: Ending::Returned, effects, changed, hits, ..Observation::default() };
                self.runs.push(Run::new(run.args, run.text, None, seen));
            }
        }
    }

    /// The families that cost the most of those modelled on novel runs. They get past checks that stop the usual ones.
    pub fn costliest_families(&mut self) -> Vec<Family> {
        if self.costliest.is_none() {
            let mut weighed = Vec::new();
            for index in self.deepest(MODELS_TRIED) {
                let Some(family) = self.generator.family_like(&self.runs[index].args) else { continue };
                let args = self.generator.sized(MODEL_SIZE, family);
                let run = self.run(args, Effort::Brief);
                let steps: u64 = run.seen.hits.iter().skip(1).map(|count| u64::from(*count)).sum();
                weighed.extend((steps > 0).then_some((std::cmp::Reverse(steps), family)));
            }
            weighed.sort_by_key(|(steps, _)| *steps);
            weighed.dedup_by_key(|(steps, _)| *steps);
            self.costliest = Some(weighed.into_iter().take(2).map(|(_, family)| family).collect());
        }
        self.costliest.clone().unwrap_or_default()
    }

    fn novel(&self) -> Vec<usize> {
        let is_parent = |run: &Run| run.is_novel && run.has_outcome() && run.no_answer.is_none();
        (0..self.runs.len()).filter(|&at| is_parent(&self.runs[at])).collect()
    }

    /// The novel runs that pass the most guards and reach the most code, from which the last checks can be reached.
    fn deepest(&self, count: usize) -> Vec<usize> {
        let mut novel = self.novel();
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
        // Without loops, the prover has already looked for an input for each way in which a guard can be blamed.
        let has_loop = self.sites.iter().any(|site| site.kind == SiteKind::Turn);
        checks(&self.target.bound.spec).any(|(id, check)| match self.target.decision(id) {
            decision @ CheckResult::Unknown(..) => !decision.is_masked() || has_loop,
            CheckResult::Violated(findings) => {
                check.is_behavioural() && self.is_unbroken() && findings.iter().all(|it| it.witness.is_none())
            }
            CheckResult::Tested(_) | CheckResult::Proved(_) => false,
        })
    }

    /// Whether static analysis has found an effect that a run could show, and none has.
    fn has_unconfirmed_effect(&self) -> bool {
        let is_shown = |check: &Check, run: &Run| match check {
            Check::NoIo => run.seen.effects.contains_key("io"),
            Check::Deterministic => run.seen.effects.contains_key("clock"),
            Check::KeepsInput(_) => !run.seen.changed.is_empty(),
            _ => true,
        };
        let mut accused =
            checks(&self.target.bound.spec).filter(|(id, _)| !self.target.decision(*id).findings().is_empty());
        accused.any(|(_, check)| !self.runs.iter().any(|run| is_shown(check, run)))
    }
}

/// Whether a value holds a number whose last digits depend on the order in which it was worked out.
fn is_rounded(shown: &str) -> bool {
    let has_many_digits = |word: &str| !word.ends_with('n') && word.bytes().filter(u8::is_ascii_digit).count() >= 16;
    let mut words = shown.split(|it: char| !it.is_ascii_alphanumeric() && it != '.' && it != '+');
    words.any(|word| has_many_digits(word) || word.contains("e+") || word == "Infinity" || word == "NaN")
}
