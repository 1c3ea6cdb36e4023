//! What can be said of each function of a file, with no spec.

use std::sync::Arc;

use rayon::prelude::*;

use super::context::{RuleContext, subject};
use super::growth::{derivation, directions, plainest};
use super::{Cause, CheckResult, ambient, extra_pass, input_mutation, module_state, shared_result};
use crate::analysis::cost::passes::Passes;
use crate::analysis::cost::{Cost, Part, Upper};
use crate::analysis::effects::Effects;
use crate::analysis::flow::{Callable, Flow, Module, Obstacle, Replays, Signature, main_parameter_name};
use crate::analysis::summaries::{self, Answer, Summaries, Verdict};
use crate::base::complexity::Bound;
use crate::base::source::{Loader, Place, Range, Source};
use crate::base::threads::guarded;
use crate::frontend::ir::{Callee, Linker, Program, Project, Span, UnitId};
use crate::frontend::parse::{self, SyntaxError};

/// More passes than this are not counted.
const MOST_PASSES: usize = 8;

pub struct Inferred {
    /// `sum`, or `Queue.take` for a method.
    pub name: String,
    /// Where it is named.
    pub place: Place,
    /// The parameter whose size is `n`.
    pub main: Option<String>,
    /// A decision for each check on effects, under its name in a spec.
    pub effects: [(&'static str, CheckResult); 5],
    /// The functions of the caller's that it runs. Each call of one counts as a step.
    pub given: Vec<String>,
    pub passes: Estimate<PassCount>,
    pub time: Estimate<Growth>,
    pub space: Estimate<Growth>,
}

/// A bound for programs, with `n` for the main size. It is displayed as prose.
pub struct Growth {
    pub bound: Bound,
    prose: String,
}

impl std::fmt::Display for Growth {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.write_str(&self.prose)
    }
}

pub enum Failure {
    Syntax(SyntaxError),
    Internal(String),
}

#[derive(Clone, Copy, PartialEq)]
pub enum PassCount {
    AtMost(usize),
    /// A sort or a nested scan.
    Unlimited,
}

impl PassCount {
    pub fn count(self) -> Option<usize> {
        if let Self::AtMost(count) = self { Some(count) } else { None }
    }
}

impl std::fmt::Display for PassCount {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Self::AtMost(count) => write!(out, "{count}"),
            Self::Unlimited => out.write_str("many"),
        }
    }
}

pub struct Estimate<T> {
    /// An upper bound that holds for every input.
    pub value: Option<T>,
    /// Whether some input reaches it.
    pub is_tight: bool,
    /// How it was derived, or what stood in the way.
    pub reason: String,
}

impl<T> Estimate<T> {
    fn unknown(cx: &RuleContext, span: Span, reason: &str) -> Self {
        Self { value: None, is_tight: false, reason: cx.placed(span, reason) }
    }
}

impl Inferred {
    /// Takes what a walk has decided.
    fn refine(&mut self, walked: Self) {
        for ((_, own), (_, other)) in self.effects.iter_mut().zip(walked.effects) {
            if own.cause().is_some() && other.cause().is_none() {
                *own = other;
            }
        }
        if let Some(time) = &walked.time.value {
            if self.main.is_some() || !time.bound.is_constant() {
                self.main = walked.main;
            }
            (self.passes, self.time, self.space) = (walked.passes, walked.time, walked.space);
        }
    }

    /// Whether this part of its file is its name.
    pub fn is_named_at(&self, name: Range) -> bool {
        self.place.range.start < name.end && name.start < self.place.range.end
    }

    /// Whether some call is known to have an effect.
    pub fn is_impure(&self) -> bool {
        self.purity().any(|(_, decision)| matches!(decision, CheckResult::Violated(_)))
    }

    /// The checks that together make `pure`.
    fn purity(&self) -> impl Iterator<Item = &(&'static str, CheckResult)> {
        self.effects.iter().filter(|(check, _)| *check != "fresh-result")
    }

    /// `pure`, `unknown`, or what it does: `mutates input, I/O`.
    pub fn effects_in_words(&self) -> String {
        let word = |check| match check {
            "stateless" => "keeps state",
            "keeps-input" => "mutates input",
            "deterministic" => "clock or random",
            _ => "I/O",
        };
        let broken = self.purity().filter(|(_, decision)| matches!(decision, CheckResult::Violated(_)));
        match broken.map(|(check, _)| word(*check)).collect::<Vec<_>>()[..] {
            [] if self.open_effect().is_some() => "unknown".into(),
            [] if self.purity().any(|it| it.1.cause().is_some()) => format!("pure if {}", subject(&self.given)),
            [] => "pure".into(),
            ref words => words.join(", "),
        }
    }

    /// Why purity is not fully decided.
    pub fn open_effect(&self) -> Option<&str> {
        let is_open = |decision: &&CheckResult| decision.cause().is_some_and(|cause| cause != Cause::SuppliedCode);
        self.purity().map(|(_, decision)| decision).find(is_open).map(CheckResult::reason)
    }
}

/// For each file, every function that exists once it has loaded, in the order of the text.
pub fn infer(sources: &[Arc<Source>], loader: &dyn Loader) -> Vec<Result<Vec<Inferred>, Failure>> {
    let (project, units) = Project::link(sources, loader);
    let summaries = Summaries::of(&project, &units.iter().flatten().copied().collect::<Vec<_>>());
    let of_file = |(unit, source): (Result<UnitId, SyntaxError>, &Arc<Source>)| {
        let unit = unit.map_err(Failure::Syntax)?;
        let functions = summaries.functions(unit).map_err(Failure::Internal)?;
        guarded(|| describe_all(&project.program, source, loader, &functions)).map_err(Failure::Internal)
    };
    units.into_par_iter().zip(sources).with_max_len(1).map(of_file).collect()
}

/// The innermost such function around a byte offset.
pub fn infer_at(source: &Arc<Source>, loader: &dyn Loader, offset: u32) -> Option<Inferred> {
    let (project, mut units) = Project::link(std::slice::from_ref(source), loader);
    let unit = units.pop()?.ok()?;
    let is_around = |(_, answer): &(String, Answer)| {
        let code = &project.program[answer.function];
        [code.span, code.name_span].iter().any(|span| (span.range.start..=span.range.end).contains(&offset))
    };
    let innermost = Summaries::of(&project, &[unit]).functions(unit).ok()?.into_iter().rfind(is_around)?;
    describe_all(&project.program, source, loader, &[innermost]).pop()
}

/// The function that a call at a byte offset names, in whichever file it is, and where the call names it.
pub fn infer_callee(source: &Arc<Source>, loader: &dyn Loader, offset: u32) -> Option<(Inferred, Range)> {
    let (project, mut units) = Project::link(std::slice::from_ref(source), loader);
    let program = &project.program;
    let caller = units.pop()?.ok()?;
    let (callee, name) = program.callee_at(caller, offset)?;
    let unit = program[callee.function()].span.unit;
    let mut functions = Summaries::of(&project, &[unit]).functions(unit).ok()?;
    let found = match callee {
        Callee::Function(function) => functions.iter().position(|(_, it)| it.function == function)?,
        Callee::Member(function, key) => {
            let holder = functions.iter().find(|(_, it)| it.function == function).map(|(name, _)| name.as_str());
            let holder = holder.unwrap_or(&program[function].name).split('.').next()?;
            let mut namesakes = (0..functions.len()).filter(|at| functions[*at].0 == format!("{holder}.{key}"));
            namesakes.next().filter(|_| namesakes.next().is_none())?
        }
    };
    if program.may_call_another(caller, name, functions[found].1.function) {
        return None;
    }
    Some((describe_all(program, &program[unit].source, loader, &[functions.swap_remove(found)]).pop()?, name))
}

fn describe_all(
    program: &Program,
    source: &Arc<Source>,
    loader: &dyn Loader,
    functions: &[(String, Answer)],
) -> Vec<Inferred> {
    let mut all: Vec<Inferred> = functions.iter().map(|(name, answer)| of_summary(program, name, answer)).collect();
    let open: Vec<usize> = (0..all.len()).filter(|at| is_worth_a_walk(&functions[*at].1)).collect();
    let Some(Ok(parsed)) = (!open.is_empty()).then(|| parse::parse(source)) else { return all };
    let mut linker = Linker::new(loader);
    let unit = linker.add(source, &parsed);
    let module = Module::load(&linker.program, unit).for_survey();
    let callables = module.functions();
    for at in open {
        let range = program[functions[at].1.function].span.range;
        let callable = callables.iter().find(|it| linker.program[it.function].span.range == range);
        if let Some(callable) =
            callable.filter(|it| !module.seeks_witnesses(it) || all[at].purity().any(|it| it.1.cause().is_some()))
        {
            all[at].refine(of_flow(&linker.program, &module, callable));
        }
    }
    all
}

/// Whether following the function's paths may say more than its summary does.
fn is_worth_a_walk(answer: &Answer) -> bool {
    let verdicts = [&answer.state, &answer.input_writes, &answer.clock_or_random, &answer.io, &answer.stale_result];
    let is_tampered_with =
        verdicts.iter().all(|it| matches!(it, Verdict::Unknown(it) if it.cause == Cause::ChangedBuiltin));
    let is_settled =
        verdicts.into_iter().all(Verdict::is_decided) && answer.cost.total().is_some_and(|it| it.is_constant());
    !is_settled && !is_tampered_with
}

fn of_summary(program: &Program, name: &str, answer: &Answer) -> Inferred {
    let Span { unit, range } = program[answer.function].name_span;
    let cx = RuleContext::new(program, unit, range);
    let (total, main) = (answer.cost.total(), main_parameter_name(program, answer.function));
    let sizes: Vec<&str> = total.iter().flat_map(Bound::variables).collect();
    let main = match main {
        Some(main) if sizes.is_empty() || sizes.contains(&&*main) => Some(main),
        other => sizes.first().map(|it| it.to_string()).or(other),
    };
    let spell = |bound: &Bound| Growth {
        bound: super::growth::spelt_around(main.as_deref(), bound),
        prose: answer.prose(program, bound),
    };
    let (time, space, passes) = match (&answer.cost, &total) {
        (summaries::Cost::Bounded { parts, allocates }, Some(total)) => {
            let steps =
                parts.iter().filter(|(part, _)| parts.iter().all(|(other, _)| other == part || !part.within(other)));
            let steps: indexmap::IndexSet<String> =
                steps.map(|(part, at)| format!("{} takes {}", cx.quote(at.place()), spell(part))).collect();
            let reason = match Vec::from_iter(steps).join(", and ") {
                steps if steps.is_empty() => super::growth::CONSTANT.to_owned(),
                steps => format!("{}: {steps}", spell(total)),
            };
            let time = Estimate { value: Some(spell(total)), is_tight: total.is_constant(), reason };
            let space = match allocates {
                true => Estimate {
                    value: Some(spell(total)),
                    is_tight: false,
                    reason: "memory was not counted, but it cannot grow faster than the time".into(),
                },
                false => {
                    Estimate { value: Some(spell(&Bound::ONE)), is_tight: true, reason: super::growth::CONSTANT.into() }
                }
            };
            let passes = match total.is_constant() {
                true => Estimate {
                    value: Some(PassCount::AtMost(0)),
                    is_tight: true,
                    reason: "it traverses nothing".into(),
                },
                false => Estimate::unknown(&cx, cx.entry, "its traversals were not counted"),
            };
            (time, space, passes)
        }
        (cost, _) => {
            let (span, reason) =
                if let summaries::Cost::Unbounded(it) = cost { (it.span, &*it.reason) } else { (cx.entry, "") };
            (
                Estimate::unknown(&cx, span, reason),
                Estimate::unknown(&cx, span, reason),
                Estimate::unknown(&cx, span, reason),
            )
        }
    };
    Inferred {
        name: name.to_owned(),
        place: cx.place(cx.entry),
        effects: [
            ("stateless", module_state::of_summary(&cx, answer)),
            ("keeps-input", input_mutation::of_summary(&cx, answer)),
            ("deterministic", ambient::deterministic_of_summary(&cx, answer)),
            ("no-io", ambient::no_io_of_summary(&cx, answer)),
            ("fresh-result", shared_result::of_summary(&cx, answer)),
        ],
        given: answer.given.clone(),
        passes,
        time,
        space,
        main,
    }
}

fn of_flow(program: &Program, module: &Module, callable: &Callable) -> Inferred {
    let Span { unit, range } = program[callable.function].name_span;
    let cx = RuleContext::new(program, unit, range);
    let flow =
        module.analyse(callable, Signature { for_cost: !module.seeks_witnesses(callable), ..Signature::UNKNOWN });
    let replays = Replays::new(module, &flow);
    let effects = Effects::new(&flow, &replays);
    let cost = flow.obstacle_to_cost().map_or_else(|| Ok(Cost::new(&flow, &replays)), Err);
    fn or_blocked<'f, T>(
        cx: &RuleContext,
        cost: &Result<Cost<'f>, Obstacle>,
        estimate: impl Fn(&Cost<'f>) -> Estimate<T>,
    ) -> Estimate<T> {
        cost.as_ref().map_or_else(|it| Estimate::unknown(cx, it.span, &it.reason), estimate)
    }
    Inferred {
        name: String::new(),
        place: cx.place(cx.entry),
        effects: [
            ("stateless", module_state::decide_alone(&cx, &flow, &effects)),
            ("keeps-input", input_mutation::decide(&cx, &flow, &effects, None)),
            ("deterministic", ambient::deterministic(&cx, &flow, &effects)),
            ("no-io", ambient::no_io(&cx, &flow, &effects)),
            ("fresh-result", shared_result::decide(&cx, &flow, &effects)),
        ],
        given: Vec::new(),
        passes: or_blocked(&cx, &cost, |cost| passes(&cx, &flow, cost)),
        time: or_blocked(&cx, &cost, |cost| total(&cx, &flow, cost, &cost.time())),
        space: or_blocked(&cx, &cost, |cost| total(&cx, &flow, cost, &cost.space())),
        main: flow.main_size().map(String::from),
    }
}

fn passes(cx: &RuleContext, flow: &Flow, cost: &Cost) -> Estimate<PassCount> {
    let found = cost.passes(MOST_PASSES);
    let (value, is_tight) = match &found {
        Passes::AtMost(sweeps) => {
            let is_tight = sweeps.len() < 2 || matches!(cost.passes(sweeps.len() - 1), Passes::Several(_));
            (Some(PassCount::AtMost(sweeps.len())), is_tight)
        }
        Passes::Sorts(_) | Passes::Repeated(..) => (Some(PassCount::Unlimited), true),
        Passes::Several(_) | Passes::Unknown(..) => (None, false),
    };
    let reason = match extra_pass::word(cx, flow, found, MOST_PASSES) {
        CheckResult::Violated(mut findings) => findings.remove(0).message,
        other => other.reason().to_owned(),
    };
    Estimate { value, is_tight, reason }
}

fn total<'f>(cx: &RuleContext, flow: &Flow, cost: &Cost<'f>, parts: &[Part<'f>]) -> Estimate<Growth> {
    if let Some(part) = parts.iter().find(|part| !part.upper.is_known()) {
        return match part.upper {
            Upper::Unknown(span, reason) => Estimate::unknown(cx, span, reason),
            Upper::Known(_) => Estimate::unknown(cx, part.at.span, "no bound is known for this step"),
        };
    }
    let choose = |part: &Part| plainest(flow, &part.upper);
    let bound = parts.iter().filter_map(choose).fold(Bound::ONE, |sum, bound| sum.plus(&bound));
    let is_tight = directions(flow, &bound).last().is_some_and(|all| {
        let limit = bound.along(|_| true);
        let may_reach = |part: &&Part| choose(part).is_some_and(|own| limit.within(&own.along(|_| true)));
        limit.is_constant() || parts.iter().filter(may_reach).any(|part| limit.within(&cost.lower(part, all).0))
    });
    let growth = Growth { bound: super::growth::spelt(flow, &bound), prose: flow.prose(&bound) };
    Estimate { value: Some(growth), is_tight, reason: derivation(cx, flow, cost, parts, &choose) }
}
