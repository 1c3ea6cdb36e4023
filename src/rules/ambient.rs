//! `nondeterminism` and `io-access`: uses of the clock, of randomness and of the world outside.

use super::CheckResult;
use super::context::RuleContext;
use crate::analysis::effects::Effects;
use crate::analysis::flow::Flow;
use crate::analysis::flow::log::EventKind;
use crate::builtins::{Effect, display};

pub fn deterministic(cx: &RuleContext, flow: &Flow, effects: &Effects) -> CheckResult {
    decide(cx, flow, effects, &[Effect::Clock, Effect::Random], "it uses no clock and no random source")
}

pub fn no_io(cx: &RuleContext, flow: &Flow, effects: &Effects) -> CheckResult {
    decide(cx, flow, effects, &[Effect::InputOutput], "it does no input or output")
}

fn decide(cx: &RuleContext, flow: &Flow, effects: &Effects, banned: &[Effect], proof: &str) -> CheckResult {
    cx.decide(effects.uses(banned), proof, |found| {
        let EventKind::Effect(effect, name) = &found.event.what else { return None };
        let (rule, does, help) = match effect {
            Effect::Clock => ("nondeterminism", "reads the clock", "take the time as a parameter"),
            Effect::Random => ("nondeterminism", "draws a random value", "take a seed or a generator as a parameter"),
            Effect::InputOutput => ("io-access", "reaches outside the program", "leave this to the caller"),
        };
        Some(cx.finding(rule, &flow.log, &found.event.at, format!("`{}` {does}", display(name)), does).help(help))
    })
}
