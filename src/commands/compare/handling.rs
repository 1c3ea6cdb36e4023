//! Whether a side still deals with the bad input that the base deals with.

use super::evaluation::{self, Evaluation, Judged};
use super::{BASE, BLUE, Case, RED, giving, located};
use crate::base::error::Result;
use crate::base::source::Range;
use crate::spec::{BoundSpec, Domain, Limits, Spec};
use crate::tracer::joint::{self, Call, Outcome};
use crate::tracer::{Target, Tracing};

const STRAYS: [&str; 11] = ["null", "undefined", "NaN", "Infinity", "-1", "0.5", "\"\"", "\"a\"", "true", "[]", "{}"];
const MAX_REPLAYED: usize = 200;

/// For red and blue, an input that the base handles and that side does not.
pub fn lost(case: &Case, evaluation: &Evaluation) -> Result<[Option<String>; 2]> {
    let Some(base) = evaluation.judged(BASE).filter(|base| !base.calls.is_empty()) else { return Ok([None, None]) };
    let loader = case.library.loader;
    let tracing = Tracing { budget: case.tracing.budget.div_ceil(2), ..case.tracing.clone() };
    let run = |judged: &Judged, bound: &BoundSpec, inputs: Option<&[&Call]>| -> Result<Vec<Call>> {
        let decisions = &evaluation::undecided(bound, "");
        let target = Target { source: &judged.source, entry: &judged.entry, bound, loader, decisions };
        let inputs: Option<Vec<_>> = inputs.map(|calls| calls.iter().map(|call| call.input.clone()).collect());
        let calls =
            inputs.map_or_else(|| joint::survey(target, &tracing), |inputs| joint::replay(target, &inputs, &tracing));
        Ok(calls?.unwrap_or_default())
    };
    let loose = BoundSpec { reference: None, ..evaluation::altered(&evaluation.bound, loosen) };
    let strays = run(base, &loose, None)?;
    let mut handled: Vec<&Call> =
        strays.iter().filter(|call| handler(base, call).is_some()).take(MAX_REPLAYED).collect();
    // On an input that the spec admits, the spec has the last word.
    let admitted = run(base, &evaluation.bound, Some(&handled))?;
    let wrong: Vec<&Call> = base.calls.iter().chain(&admitted).filter(|call| !call.broken.is_empty()).collect();
    let is_the_bug = |call: &Call| {
        wrong.iter().any(|bug| {
            handler(base, bug) == handler(base, call) && bug.path.iter().all(|site| call.path.contains(site))
        })
    };
    handled.retain(|call| !is_the_bug(call) && !admitted.iter().any(|it| it.key == call.key && it.is_approved));

    let mut lost = [None, None];
    for side in [RED, BLUE] {
        let Some(judged) = evaluation.judged(side).filter(|_| !handled.is_empty()) else { continue };
        let calls = run(judged, &loose, Some(&handled))?;
        let pairs = handled.iter().filter_map(|old| Some((old, calls.iter().find(|new| new.key == old.key)?)));
        let is_lost = |(old, new): &(&&Call, &Call)| {
            let is_narrower = old.actual == "throws Error" && new.outcome == Outcome::Threw;
            old.actual != new.actual && !is_narrower
        };
        lost[side] = pairs.filter(is_lost).min_by_key(|(old, new)| old.outcome == new.outcome).map(|(old, new)| {
            let place = located(&base.source.place(handler(base, old).unwrap_or(base.entry.range)));
            let (call, now, before) = (evaluation.written(side, &new.args), giving(&new.actual), giving(&old.actual));
            format!("drops the base's error handling: {call} {now}, where the base {before} ({place})")
        });
    }
    Ok(lost)
}

/// The statement with which the base deals with this input: a `throw`, or a `return` that no admitted input reaches.
fn handler(base: &Judged, call: &Call) -> Option<Range> {
    let starts = |site: &&Range, word: &str| {
        let rest = base.source.slice(**site).strip_prefix(word);
        rest.is_some_and(|rest| !rest.starts_with(|next: char| next.is_alphanumeric() || next == '_'))
    };
    let is_defensive = |site: &&Range| !base.calls.iter().any(|admitted| admitted.path.contains(site));
    let is_the_engines = ["Type", "Range", "Reference", "Syntax", "Internal"]
        .iter()
        .any(|kind| call.actual == format!("throws {kind}Error"));
    match call.outcome {
        // An error of another name may come from a helper in another file.
        Outcome::Threw => call
            .path
            .iter()
            .find(|site| starts(site, "throw"))
            .or(call.path.last().filter(|_| !is_the_engines))
            .copied(),
        Outcome::Returned => {
            let is_fallback = |site: &&Range| !base.source.slice(**site).contains('(');
            call.path.iter().filter(|site| starts(site, "return")).filter(is_fallback).find(is_defensive).copied()
        }
        Outcome::Diverged => None,
    }
}

/// Leaves a spec that asks nothing, of inputs both in and around its domains.
fn loosen(spec: &mut Spec) {
    (spec.requires, spec.constraints, spec.examples) = Default::default();
    spec.params_declared = true;
    spec.params.iter_mut().flatten().for_each(|param| param.domain = widened(&param.domain));
}

fn widened(domain: &Domain) -> Domain {
    let near = match domain {
        Domain::Generate(_) | Domain::Any | Domain::Unread => return domain.clone(),
        _ if domain.is_exotic() => return domain.clone(),
        Domain::Int(_) | Domain::Number(_) => Domain::Number(Limits::default()),
        Domain::String(_) => Domain::String(None),
        Domain::Tuple(items) => Domain::Tuple(items.iter().map(widened).collect()),
        Domain::Object(fields) => Domain::Object(
            fields.iter().map(|field| crate::spec::Field { domain: widened(&field.domain), ..field.clone() }).collect(),
        ),
        Domain::Array { item, .. } => {
            Domain::Array { item: Box::new(widened(item)), length: Limits::default(), sorted: false, unique: false }
        }
        other => other.clone(),
    };
    Domain::AnyOf(vec![domain.clone(), near, Domain::OneOf(STRAYS.map(String::from).to_vec())])
}
