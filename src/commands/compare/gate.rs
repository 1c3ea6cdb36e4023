//! Whether blue is a real alternative. Each field is decided from evidence about blue itself.

use super::criteria::{COMPATIBILITY, Criterion, scope};
use super::evaluation::{Aspect, Evaluation, INPUT_MUTATION, Participant, Score};
use super::report::Change;
use super::{BASE, BLUE, Case, giving, located};
use crate::formats::text::counted;
use crate::tracer::joint::Outcome;
use crate::verdict::Status;

#[derive(Clone)]
pub struct Answer {
    pub holds: bool,
    pub evidence: Vec<String>,
}

impl Answer {
    /// It holds on `grounds`, unless there are objections.
    fn of(objections: Vec<String>, grounds: Vec<String>) -> Self {
        let holds = objections.is_empty();
        Self { holds, evidence: if holds { grounds } else { objections } }
    }
}

pub fn decide(case: &Case, difference: &Answer, criteria: &[Criterion]) -> [(&'static str, Answer); 5] {
    let unparsed = case.unparsed[BLUE].as_ref().map(|why| Answer::of(vec![format!("blue {why}")], Vec::new()));
    let unless_unparsed = |decide: &dyn Fn() -> Answer| unparsed.clone().unwrap_or_else(decide);
    [
        ("sameProblem", unless_unparsed(&|| same_problem(case))),
        ("materiallyDifferent", difference.clone()),
        ("verified", unless_unparsed(&|| verified(case))),
        ("safeguardsPreserved", unless_unparsed(&|| safeguards(case, criteria))),
        ("scopeAppropriate", unless_unparsed(&|| in_scope(case))),
    ]
}

fn missing(evaluation: &Evaluation) -> Option<String> {
    if let Participant::Absent(why) | Participant::Unparsed(why) = &evaluation.seats[BLUE] {
        Some(format!("blue {why}"))
    } else {
        None
    }
}

fn said(evaluation: &Evaluation, mark: &Score) -> String {
    let subject = if mark.result.status() == Status::Unknown { "for blue," } else { "blue" };
    format!("{subject} {}", evaluation.describe(BLUE, mark))
}

fn or_else(grounds: Vec<String>, otherwise: &str) -> Vec<String> {
    if grounds.is_empty() { vec![otherwise.to_owned()] } else { grounds }
}

fn same_problem(case: &Case) -> Answer {
    let (mut objections, mut grounds) = (Vec::new(), Vec::new());
    for evaluation in &case.exams {
        objections.extend(missing(evaluation));
        let refused = evaluation.refusals(BLUE).find(|call| call.outcome == Outcome::Threw);
        objections.extend(refused.map(|call| {
            format!(
                "blue refuses an input that is accepted: {} {}",
                evaluation.written(BLUE, &call.args),
                giving(&call.actual)
            )
        }));
        grounds.extend(evaluation.judged(BLUE).map(|blue| {
            let runs = match blue.calls.len() {
                0 => "though no input could be run on it".into(),
                count => format!("and refuses nothing on {}", counted(count, "traced input")),
            };
            format!("blue offers `{}` ({}), {runs}", blue.entry.name, located(&blue.source.place(blue.entry.range)))
        }));
    }
    Answer::of(objections, or_else(grounds, "blue keeps every export as it is"))
}

fn verified(case: &Case) -> Answer {
    let (mut objections, mut grounds) = (Vec::new(), Vec::new());
    for evaluation in &case.exams {
        objections.extend(missing(evaluation));
        for mark in evaluation.marks(BLUE).filter(|mark| mark.aspect == Aspect::Behaviour) {
            if mark.is_met() { &mut grounds } else { &mut objections }.push(said(evaluation, mark));
        }
        for old in evaluation.marks(BASE).filter(|old| old.is_asked && old.is_broken() && case.change == Change::BugFix)
        {
            let Some(witness) = old.result.findings().iter().find_map(|finding| finding.witness.as_ref()) else {
                continue;
            };
            let call = evaluation.written(BASE, &witness.args);
            let is_run =
                evaluation.judged(BLUE).is_some_and(|blue| blue.calls.iter().any(|own| own.args == witness.args));
            match evaluation.counterpart(BLUE, old) {
                Some(own)
                    if own.is_met()
                        && (is_run || own.result.status() == Status::Proved || old.aspect != Aspect::Behaviour) =>
                {
                    grounds.push(format!("blue passes {call}, on which the base breaks {}", old.id));
                }
                Some(own) if !own.is_met() && own.aspect == Aspect::Behaviour => {}
                None if is_run => grounds.push(format!("blue passes {call}, which the base fails")),
                _ => objections.push(format!("blue is not shown to pass {call}, on which the base breaks {}", old.id)),
            }
        }
    }
    Answer::of(objections, or_else(grounds, "there is no behaviour to verify"))
}

fn safeguards(case: &Case, criteria: &[Criterion]) -> Answer {
    let (mut objections, mut grounds) = (Vec::new(), Vec::new());
    for evaluation in &case.exams {
        objections.extend(missing(evaluation).filter(|_| evaluation.judged(BASE).is_some()));
        for mark in evaluation.marks(BLUE) {
            let was_met = evaluation.counterpart(BASE, mark).map_or(evaluation.judged(BASE).is_some(), Score::is_met);
            let is_structural = mark.is_asked && mark.aspect != Aspect::Behaviour;
            if mark.is_broken() && (is_structural || (was_met && (mark.is_asked || mark.id == INPUT_MUTATION))) {
                objections.push(said(evaluation, mark));
            } else if is_structural {
                grounds.push(said(evaluation, mark));
            }
        }
        if objections.is_empty() {
            objections.extend(regression(evaluation));
        }
    }
    if let Some(compatibility) = criteria.iter().find(|criterion| criterion.name == COMPATIBILITY) {
        objections.extend(compatibility.standings[BLUE].with(Status::Violated).map(|fault| format!("blue {fault}")));
        grounds
            .push("blue keeps the base's exports and error handling, and fails no input that the base passes".into());
    }
    grounds.dedup();
    Answer::of(objections, or_else(grounds, "the spec has no structural constraint, and there is no base"))
}

/// An input that the base passes and blue fails.
fn regression(evaluation: &Evaluation) -> Option<String> {
    let base = evaluation.judged(BASE)?;
    let mut failing = evaluation.judged(BLUE)?.calls.iter().filter(|call| !call.broken.is_empty());
    let (new, old) = failing.find_map(|call| Some((call, base.on(call).filter(|old| old.is_approved)?)))?;
    let call = evaluation.written(BLUE, &new.args);
    Some(format!(
        "blue regresses on {}: {call} {}, where the base {}",
        new.broken[0],
        giving(&new.actual),
        giving(&old.actual)
    ))
}

fn in_scope(case: &Case) -> Answer {
    let objections =
        scope::trespasses(case, BLUE).with(Status::Violated).map(|fault| format!("blue {fault}")).collect();
    let reached: Vec<String> =
        case.reach[BLUE].iter().filter(|it| !it.name.is_empty()).map(|it| it.title()).take(8).collect();
    let within = if reached.is_empty() { "the code that the checked function uses".into() } else { reached.join(", ") };
    let ground = match case.base() {
        Some(_) => format!("blue changes nothing in the base beyond {within}, and adds no dead code"),
        None => format!("blue has no dead code in or beside {within}"),
    };
    Answer::of(objections, vec![ground])
}
