//! `shared-result`: the caller gets an argument back, or an object that other callers get too.

use super::Decision;
use super::scene::Scene;
use crate::analysis::effects::Effects;
use crate::analysis::flow::Flow;

pub fn decide(scene: &Scene, flow: &Flow, effects: &Effects) -> Decision {
    scene.decide(effects.stale_results(), "every object that it returns is made in the call", |found| {
        let target = found.target?;
        let object = &flow.log[target.object];
        let name = if object.name.is_empty() { "an object".into() } else { format!("`{}`", object.name) };
        let (message, origin) = match object.origin.is_shared() {
            true => (format!("the result can be {name}, which all calls share"), "made once, here"),
            false => (format!("the result can be the argument {name} itself"), "it comes in here"),
        };
        let finding = scene.finding("shared-result", &flow.log, &found.event.at, message, "not a new object");
        Some(scene.with_trail(finding.help("return a copy on this path too"), &flow.log, target, origin))
    })
}
