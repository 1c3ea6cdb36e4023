//! `forbidden-call`: a use of something that the spec bans, under any name.

use super::Decision;
use super::scene::Scene;
use crate::analysis::builtins::canonical;
use crate::analysis::effects::Effects;
use crate::analysis::flow::Flow;
use crate::analysis::flow::log::What;

pub fn decide(scene: &Scene, flow: &Flow, effects: &Effects, names: &[String]) -> Decision {
    let banned = |what: &What| {
        names.iter().find(|name| match what {
            What::UsesBuiltin(used) | What::Effect(_, used) => is_named(used, name),
            What::CallsFunction(function) if *function != flow.function => {
                let own = &scene.program[*function].name;
                !own.is_empty()
                    && name.rsplit('.').next() == Some(own)
                    && !crate::ir::is_builtin_global(name.split('.').next().unwrap_or_default())
            }
            _ => false,
        })
    };
    scene.decide(effects.occurrences(|what| banned(what).is_some()), "it uses none of them", |found| {
        let (at, name) = (&found.event.at, banned(&found.event.what)?);
        let message = format!("{} uses `{name}`, which is forbidden", scene.quote(at.span));
        Some(
            scene
                .finding("forbidden-call", &flow.log, at, message, &format!("`{name}`"))
                .help("write this step without it"),
        )
    })
}

/// `.sort` is any method of that name. `console` and `Math`, which cannot be called, stand for all their members.
fn is_named(used: &str, name: &str) -> bool {
    let name = name.trim_end_matches("()");
    match name.strip_prefix('.') {
        Some(method) => used.rsplit(['.', '#']).next() == Some(method) && used != method,
        None if crate::analysis::builtins::lookup(name).is_none() && used.split('.').next() == Some(name) => true,
        None => used == canonical(name) || used.split_once('#').is_some_and(|(_, method)| method == name),
    }
}
