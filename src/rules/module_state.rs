//! `module-state`: something survives from one call to the next.

use super::scene::Scene;
use super::{Decision, Finding};
use crate::analysis::builtins::Shape;
use crate::analysis::effects::{Effects, Occurrence};
use crate::analysis::flow::Flow;
use crate::analysis::flow::log::{ObjectKind, What};

pub fn decide(scene: &Scene, flow: &Flow, effects: &Effects) -> Decision {
    scene.decide(effects.carried_state(), "it reads nothing that an earlier call can change", |found| {
        word(scene, flow, found)
    })
}

pub fn word(scene: &Scene, flow: &Flow, found: &Occurrence) -> Option<Finding> {
    let What::ReadsCarried { object, name, write, declared, .. } = &found.event.what else { return None };
    let (at, name) = (&found.event.at, if name.is_empty() { "a shared object".into() } else { format!("`{name}`") });
    let is_regex = flow.log[*object].kind == ObjectKind::Data(Shape::Regex);
    let (message, help) = match is_regex {
        true => (
            format!("{name} has the `g` or `y` flag, so each search starts where the last one stopped"),
            "drop the flag, create the regex in the function, or set `lastIndex = 0` before each search".to_owned(),
        ),
        false => (
            format!("{name} keeps its value from one call to the next"),
            format!("create {name} inside the function, or reset it before anything reads it"),
        ),
    };
    // Where one construct both reads and writes, it is the whole story.
    let is_update = write.contains(at.span);
    let at = &crate::analysis::flow::log::Point { span: if is_update { *write } else { at.span }, ..at.clone() };
    let label =
        if is_update { "changes it, starting from what the last call left" } else { "reads what an earlier call left" };
    let mut finding = scene.finding("module-state", &flow.log, at, message, label).help(help);
    if !is_update {
        finding = finding.related(scene.place(*write), "written here");
    }
    finding.related.splice(0..0, declared.map(|span| (scene.place(span), "lives as long as the module".to_owned())));
    Some(finding)
}
