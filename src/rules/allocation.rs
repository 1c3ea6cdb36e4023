//! `allocation`: a call creates an array, object, string or closure.

use super::context::RuleContext;
use super::{Cause, CheckResult};
use crate::analysis::effects::{Answer, Effects};
use crate::analysis::flow::log::{EventKind, ObjectKind, Origin};
use crate::analysis::flow::{Flow, Obstacle};
use crate::builtins::Shape;

pub fn decide(cx: &RuleContext, flow: &Flow, effects: &Effects) -> CheckResult {
    let creates = |what: &EventKind| matches!(what, EventKind::Creates { object, .. } if flow.log[*object].origin == Origin::Fresh);
    let answer = match effects.occurrences(creates) {
        // No replay speaks of these, so the answer is never that they happen.
        Answer::Never => {
            match effects.occurrences(|what| matches!(what, EventKind::MayAllocate | EventKind::Grows { .. })) {
                Answer::Unknown(it) => Answer::Unknown(Obstacle::new(
                    it.span,
                    Cause::EngineDependent,
                    "whether this allocates depends on the engine",
                )),
                other => other,
            }
        }
        other => other,
    };
    cx.decide(answer, "it creates no array, object, string or closure", |found| {
        let EventKind::Creates { object, .. } = &found.event.what else { return None };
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
            cx.finding("allocation", &flow.log, at, format!("{} creates {what}", cx.quote(at.span)), "allocates")
                .help(help),
        )
    })
}
