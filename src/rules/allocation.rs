//! `allocation`: a call creates an array, object, string or closure.

use super::Decision;
use super::scene::Scene;
use crate::analysis::builtins::Shape;
use crate::analysis::effects::{Answer, Effects};
use crate::analysis::flow::Flow;
use crate::analysis::flow::log::{ObjectKind, Origin, What};

pub fn decide(scene: &Scene, flow: &Flow, effects: &Effects) -> Decision {
    let creates =
        |what: &What| matches!(what, What::Creates { object, .. } if flow.log[*object].origin == Origin::Fresh);
    let answer = match effects.occurrences(creates) {
        Answer::Never => match effects.occurrences(|what| matches!(what, What::TakesCharacter | What::Grows { .. })) {
            Answer::Happens(found) => {
                Answer::Unknown(found[0].event.at.span, "whether this allocates depends on the engine".into())
            }
            other => other,
        },
        other => other,
    };
    scene.decide(answer, "it creates no array, object, string or closure", |found| {
        let What::Creates { object, .. } = &found.event.what else { return None };
        let (what, help) = match flow.log[*object].kind {
            ObjectKind::Text => ("a string", "work on positions and `charCodeAt` instead"),
            ObjectKind::Closure { .. } | ObjectKind::Bound => {
                ("a closure", "move the function to the top level, or use a plain loop")
            }
            ObjectKind::Data(Shape::Array | Shape::Typed) => {
                ("an array", "use plain variables, or a table at the top level")
            }
            ObjectKind::Data(Shape::Regex) => ("a regex object", "move the regex to the top level"),
            _ => ("an object", "use plain variables, or an object that the caller supplies"),
        };
        let at = &found.event.at;
        Some(
            scene
                .finding("allocation", &flow.log, at, format!("{} creates {what}", scene.quote(at.span)), "allocates")
                .help(help),
        )
    })
}
