//! What can be said of each function of a file, with no spec.

use std::sync::Arc;

use super::context::RuleContext;
use super::growth::{derivation, directions, plainest};
use super::{CheckResult, ambient, extra_pass, input_mutation, module_state, shared_result};
use crate::analysis::cost::passes::Passes;
use crate::analysis::cost::{Cost, Part, Upper};
use crate::analysis::effects::Effects;
use crate::analysis::flow::{Callable, Flow, Module, Obstacle, Replays, Signature};
use crate::base::complexity::Bound;
use crate::base::source::{Loader, Place, Source};
use crate::frontend::ir::{Linker, Program, Span};
use crate::frontend::parse::Parsed;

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
    pub passes: Estimate<PassCount>,
    pub time: Estimate<Bound>,
    pub space: Estimate<Bound>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum PassCount {
    AtMost(usize),
    /// A sort or a nested scan.
    Unlimited,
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
        Self { value: None, is_tight: false, reason: format!("{reason} ({})", cx.locate(span)) }
    }
}

impl Inferred {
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
            [] => "pure".into(),
            ref words => words.join(", "),
        }
    }

    /// Why purity is not fully decided.
    pub fn open_effect(&self) -> Option<&str> {
        self.purity().find_map(
            |(_, decision)| if let CheckResult::Unknown(_, reason) = decision { Some(&**reason) } else { None },
        )
    }
}

/// Every function that exists once the file has loaded, in the order of the text.
pub fn infer(source: &Arc<Source>, parsed: &Parsed, loader: &dyn Loader) -> Vec<Inferred> {
    infer_some(source, parsed, loader, |_, _| {})
}

/// The innermost such function around a byte offset.
pub fn infer_at(source: &Arc<Source>, parsed: &Parsed, loader: &dyn Loader, offset: u32) -> Option<Inferred> {
    let innermost = |program: &Program, callables: &mut Vec<Callable>| {
        callables.retain(|callable| {
            let code = &program[callable.function];
            [code.span, code.name_span].iter().any(|span| (span.range.start..=span.range.end).contains(&offset))
        });
        callables.drain(..callables.len().saturating_sub(1));
    };
    infer_some(source, parsed, loader, innermost).pop()
}

fn infer_some(
    source: &Arc<Source>,
    parsed: &Parsed,
    loader: &dyn Loader,
    choose: impl FnOnce(&Program, &mut Vec<Callable>),
) -> Vec<Inferred> {
    let mut linker = Linker::new(loader);
    let unit = linker.add(source, parsed);
    let program = linker.program;
    let module = Module::load(&program, unit).for_survey();
    let mut callables = module.functions();
    choose(&program, &mut callables);
    let describe = |callable: &Callable| {
        let cx = RuleContext::new(&program, unit, program[callable.function].name_span.range);
        let flow = module.analyse(callable, Signature { for_cost: true, ..Signature::UNKNOWN });
        let replays = Replays::new(&module, &flow);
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
            name: module.name_of(callable),
            place: cx.place(cx.entry),
            effects: [
                ("stateless", module_state::decide_alone(&cx, &flow, &effects)),
                ("keeps-input", input_mutation::decide(&cx, &flow, &effects, None)),
                ("deterministic", ambient::deterministic(&cx, &flow, &effects)),
                ("no-io", ambient::no_io(&cx, &flow, &effects)),
                ("fresh-result", shared_result::decide(&cx, &flow, &effects)),
            ],
            passes: or_blocked(&cx, &cost, |cost| passes(&cx, &flow, cost)),
            time: or_blocked(&cx, &cost, |cost| total(&cx, &flow, cost, &cost.time())),
            space: or_blocked(&cx, &cost, |cost| total(&cx, &flow, cost, &cost.space())),
            main: flow.main_size().map(String::from),
        }
    };
    callables.iter().map(describe).collect()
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

fn total<'f>(cx: &RuleContext, flow: &Flow, cost: &Cost<'f>, parts: &[Part<'f>]) -> Estimate<Bound> {
    if let Some(part) = parts.iter().find(|part| !part.upper.is_known()) {
        return match part.upper {
            Upper::Unknown(span, reason) => Estimate::unknown(cx, span, reason),
            Upper::Known(_) => Estimate::unknown(cx, part.at.span, "no bound is known for this"),
        };
    }
    let choose = |part: &Part| plainest(flow, &part.upper);
    let bound = parts.iter().filter_map(choose).fold(Bound::ONE, |sum, bound| sum.plus(&bound));
    let is_tight = directions(flow, &bound).last().is_some_and(|all| {
        let limit = bound.along(|_| true);
        let may_reach = |part: &&Part| choose(part).is_some_and(|own| limit.within(&own.along(|_| true)));
        limit.is_constant() || parts.iter().filter(may_reach).any(|part| limit.within(&cost.lower(part, all).0))
    });
    Estimate { value: Some(super::growth::spelt(flow, &bound)), is_tight, reason: derivation(cx, flow, parts, &choose) }
}
