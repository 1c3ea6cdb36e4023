//! `nondeterminism` and `io-access`: uses of the clock, of randomness and of the world outside.

use super::context::RuleContext;
use super::{CheckResult, Finding};
use crate::analysis::effects::Effects;
use crate::analysis::flow::Flow;
use crate::analysis::flow::log::EventKind;
use crate::analysis::summaries::{Answer, Deed, Verdict};
use crate::builtins::{Effect, display};

pub const IS_DETERMINISTIC: &str = "it uses no clock and no random source";
pub const DOES_NO_IO: &str = "it does no input or output";

pub fn deterministic(cx: &RuleContext, flow: &Flow, effects: &Effects) -> CheckResult {
    decide(cx, flow, effects, &[Effect::Clock, Effect::Random], IS_DETERMINISTIC)
}

pub fn no_io(cx: &RuleContext, flow: &Flow, effects: &Effects) -> CheckResult {
    decide(cx, flow, effects, &[Effect::InputOutput], DOES_NO_IO)
}

pub fn deterministic_of_summary(cx: &RuleContext, answer: &Answer) -> CheckResult {
    of_summary(cx, &answer.clock_or_random, answer, IS_DETERMINISTIC)
}

pub fn no_io_of_summary(cx: &RuleContext, answer: &Answer) -> CheckResult {
    of_summary(cx, &answer.io, answer, DOES_NO_IO)
}

fn decide(cx: &RuleContext, flow: &Flow, effects: &Effects, banned: &[Effect], proof: &str) -> CheckResult {
    cx.decide(effects.uses(banned), proof, |found| {
        let EventKind::Effect(effect, name) = &found.event.what else { return None };
        Some(word(*effect, name, |rule, message, label| cx.finding(rule, &flow.log, &found.event.at, message, label)))
    })
}

fn of_summary(cx: &RuleContext, verdict: &Verdict, answer: &Answer, proof: &str) -> CheckResult {
    cx.decide_by_summary(verdict, &answer.given, proof, |found| {
        let effect = if let Deed::Uses(effect) = found.what { effect } else { Effect::InputOutput };
        word(effect, &found.name, |rule, message, label| cx.finding_of(rule, found, message, label))
    })
}

fn word(effect: Effect, name: &str, place: impl Fn(&'static str, String, &str) -> Finding) -> Finding {
    let (rule, does, help) = match effect {
        Effect::Clock => ("nondeterminism", "reads the clock", "take the time as a parameter"),
        Effect::Random => ("nondeterminism", "draws a random value", "take a seed or a generator as a parameter"),
        Effect::InputOutput => ("io-access", "reaches outside the program", "leave this to the caller"),
    };
    place(rule, format!("`{}` {does}", display(name)), does).help(help)
}
