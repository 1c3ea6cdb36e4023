//! The two criteria that rest on the spec: `contract` and `architecture`.

use nodejs_built_in_modules::is_nodejs_builtin_module;

use super::{Criterion, Standing};
use crate::commands::compare::code::outline::Kind;
use crate::commands::compare::evaluation::{Aspect, Evaluation, Participant};
use crate::commands::compare::{BASE, BLUE, Case, RED, Side, giving, located};
use crate::tracer::joint::Outcome;
use crate::verdict::{SYNTAX, Status};

pub fn contract(case: &Case) -> Criterion {
    let mut standings = [RED, BLUE].map(|side| of_marks(case, side, |aspect| aspect != Aspect::Structure));
    for (side, standing) in standings.iter_mut().enumerate() {
        case.unparsed[side].iter().for_each(|why| standing.fault(SYNTAX, why));
        for evaluation in &case.exams {
            match &evaluation.seats[side] {
                Participant::Absent(why) => standing.fault(why, why),
                Participant::Unparsed(why) => standing.fault(SYNTAX, why),
                Participant::Judged(_) => {
                    unasked_refusal(evaluation, side).into_iter().for_each(|why| standing.fault("answering", why))
                }
            }
        }
    }
    // Code that cannot be loaded meets nothing, so it loses to any that can. Two such cannot be told apart.
    let is_out = |side: Side| {
        case.unparsed[side].is_some()
            || case.exams.iter().any(|evaluation| !evaluation.is_against_base && evaluation.judged(side).is_none())
    };
    for side in [RED, BLUE].into_iter().filter(|side| is_out(*side)) {
        if is_out(1 - side) {
            standings[side].add("the rest", Status::Unknown, "cannot be judged");
        } else {
            let keys: Vec<String> = standings[1 - side].0.keys().cloned().collect();
            keys.into_iter().for_each(|key| standings[side].fault(key, ""));
        }
    }
    let clear =
        if case.exams.is_empty() { "neither changes an export" } else { "the spec has no behavioural constraint" };
    let mut criterion = Criterion { is_of_constraints: true, ..Criterion::new("contract", standings, clear) };
    for evaluation in &case.exams {
        let broken =
            evaluation.marks(BASE).filter(|mark| mark.is_asked && mark.is_broken() && !evaluation.is_against_base);
        criterion.notes.extend(broken.map(|mark| format!("the base: {}", evaluation.describe(BASE, mark))));
        criterion.notes.extend(left_open(evaluation));
    }
    criterion
}

pub fn architecture(case: &Case) -> Criterion {
    let standing = |side: Side| {
        let mut standing = of_marks(case, side, |aspect| aspect == Aspect::Structure);
        for declaration in &case.reach[side] {
            let module = match &declaration.kind {
                Kind::Import { specifier, .. } if is_nodejs_builtin_module(specifier) => {
                    Some((specifier.clone(), declaration.range))
                }
                _ => None,
            };
            if let Some((name, range)) = module.as_ref().or(declaration.body.hosts.first()) {
                let place = located(&declaration.file.source.place(*range));
                standing.fault("portability", format!("needs `{name}`, which only some runtimes have ({place})"));
            }
        }
        standing
    };
    let clear = "neither is seen to keep shared state or to need a particular runtime";
    Criterion { is_of_constraints: true, ..Criterion::new("architecture", [RED, BLUE].map(standing), clear) }
}

fn of_marks(case: &Case, side: Side, concerns: fn(Aspect) -> bool) -> Standing {
    let mut standing = Standing::default();
    for evaluation in &case.exams {
        for mark in evaluation.marks(side).filter(|mark| concerns(mark.aspect)) {
            let is_contested = || evaluation.counterpart(1 - side, mark).is_some_and(|other| other.is_broken());
            // A masked constraint's failures are already counted, against the one that they are blamed on.
            if (mark.is_asked || mark.is_broken() || is_contested()) && !mark.result.is_masked() {
                standing.add(&mark.id, mark.result.status(), evaluation.describe(side, mark));
            }
        }
    }
    standing
}

/// An input on which no constraint speaks, and on which only this side throws or hangs.
fn unasked_refusal(evaluation: &Evaluation, side: Side) -> Option<String> {
    let other = evaluation.judged(1 - side)?;
    let call = evaluation
        .refusals(side)
        .find(|call| call.broken.is_empty() && other.on(call).is_some_and(|it| it.outcome == Outcome::Returned))?;
    Some(format!("is not safe on every input: {} {}", evaluation.written(side, &call.args), giving(&call.actual)))
}

/// An input on which the two differ, and the spec takes no side.
fn left_open(evaluation: &Evaluation) -> Option<String> {
    let (red, blue) = (evaluation.judged(RED)?, evaluation.judged(BLUE)?);
    let mut pairs = red.calls.iter().filter_map(|call| Some((call, blue.on(call)?)));
    let (own, other) = pairs.find(|(own, other)| {
        own.actual != other.actual && [own, other].iter().all(|it| it.broken.is_empty() && !it.is_approved)
    })?;
    let call = evaluation.written(RED, &own.args);
    Some(format!(
        "the spec is silent on {call}, which {} in red and {} in blue",
        giving(&own.actual),
        giving(&other.actual)
    ))
}
