//! What a candidate gives on each example, and on each input that the user chose.

use serde::Serialize;

use super::behaviour::obstacle_of;
use super::charges::Assessor;
use super::protocol::{Effort, Probe};
use super::run::Run;
use super::search::Search;
use super::unfinished::Inquest;
use super::{Target, Trace, Tracing};
use crate::solver::linear::MAX_SAFE;
use crate::spec::{Check, Domain, Js, Spec, Value, blame};

/// One call of a candidate. Values are JavaScript source text.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Outcome {
    /// The example's id, or `input-1` for the first chosen input.
    pub id: String,
    pub args: Vec<String>,
    /// `None` if the call could not be followed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub actual: Option<String>,
    /// The outcome that the spec asks for, where that is one value. For a call that is not judged, the reference's.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub expected: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub passed: Option<bool>,
    /// Why `passed` is not known.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    #[serde(skip)]
    pub(crate) is_chosen: bool,
}

/// The examples, and then the chosen inputs. Each comes with the example that says what it must give.
fn calls(spec: &Spec, tracing: &Tracing) -> Vec<(Outcome, Option<usize>)> {
    let call = |id: String, args: &[Js], row: Option<usize>, is_chosen| {
        let expected = row.map(|row| spec.examples[row].outcome.to_string());
        (Outcome { id, args: args.to_vec(), expected, is_chosen, ..Outcome::default() }, row)
    };
    let rows = spec.examples.iter().enumerate().map(|(row, it)| call(it.name(row), &it.args, Some(row), false));
    let chosen = tracing.inputs.iter().enumerate().map(|(at, args)| {
        let row = spec.examples.iter().position(|example| example.args == *args);
        call(format!("input-{}", at + 1), args, row, true)
    });
    rows.chain(chosen).collect()
}

/// Adds the calls to the trace of a candidate that could not be run.
pub fn unrun(target: Target, tracing: &Tracing, trace: Trace) -> Trace {
    let unrun = |(call, _)| Outcome { reason: trace.failure.clone(), ..call };
    Trace { outcomes: calls(&target.bound.spec, tracing).into_iter().map(unrun).collect(), ..trace }
}

/// Call this once the examples have run. A chosen input that the spec speaks of joins the runs of the search.
pub(super) fn gather(search: &mut Search, tracing: &Tracing) -> Vec<Outcome> {
    let spec = &search.target.bound.spec;
    let answer = |(call, row): (Outcome, Option<usize>)| {
        if let Some(run) = search.runs.iter().find(|run| row.is_some() && run.row == row) {
            return Outcome { passed: run.seen.row.filter(|_| run.has_outcome()), ..observed(call, run) };
        }
        let run = match run_alone(search.target, tracing, &call.args) {
            Ok(run) if run.has_outcome() => run,
            Ok(run) => return observed(call, &run),
            Err(failure) => return Outcome { reason: Some(failure), ..call },
        };
        let call = observed(call, &run);
        if let Some(reason) = why_not_judged(search, &run) {
            return Outcome { reason: Some(reason), expected: reference_outcome(spec, &run), ..call };
        }
        let call = judged(call, spec, &run);
        search.runs.push(run);
        call
    };
    calls(spec, tracing).into_iter().map(answer).collect()
}

/// The call has a session of its own, so that whatever it costs or breaks is not taken from the search.
fn run_alone(target: Target, tracing: &Tracing, args: &[Js]) -> Result<Run, String> {
    let (mut session, _) = target.start(tracing).map_err(|untraced| untraced.reason)?;
    let (text, row) = (format!("[{}]", args.join(", ")), Some(target.bound.spec.examples.len()));
    let seen = session.run_one(Probe::Call { args: text.clone(), row, effort: Effort::Usual });
    let run = Run::new(args.iter().map(|js| Value::read(js)).collect(), text, None, seen);
    let mut run = Inquest::new(target, tracing).settle(&mut session, run, row, Effort::Usual);
    // An expression stands for its value where that is plain data, which can be held against a domain and shrunk.
    for (arg, shown) in run.args.iter_mut().zip(run.seen.shown.take().unwrap_or_default()) {
        let value = Value::read(&shown);
        if !shown.contains("/*") && !matches!(value, Value::Code(_)) {
            *arg = value;
        }
    }
    Ok(Run { is_novel: true, ..run })
}

fn observed(call: Outcome, run: &Run) -> Outcome {
    match run.has_outcome() {
        true => Outcome { actual: Some(run.seen.actual.clone()), ..call },
        false => Outcome { reason: Some(obstacle_of(run).to_owned()), ..call },
    }
}

/// It is worth seeing even where the spec asks for nothing, unless the spec holds results to it only in part.
fn reference_outcome(spec: &Spec, run: &Run) -> Option<String> {
    let is_model = blame::checks(spec).any(|(_, check)| matches!(check, Check::MatchesReference(None)));
    run.seen.expected.clone().filter(|_| is_model)
}

fn why_not_judged(search: &Search, run: &Run) -> Option<String> {
    let spec = &search.target.bound.spec;
    let params = spec.params.as_deref().unwrap_or_default();
    let reason = match (search.obstacle, &run.seen.doubt) {
        (Some(obstacle), _) => obstacle,
        _ if run.args.len() > params.len() => "the spec has fewer parameters",
        _ if params.iter().zip(&run.args).any(|(param, arg)| is_doubtful(&param.domain, arg)) => {
            "`params` is not known to allow it"
        }
        _ if spec.constraints.iter().all(|constraint| constraint.checks.is_empty()) => UNCHECKED,
        _ if !run.seen.checks.is_empty() => return None,
        (_, Some(doubt)) => doubt,
        _ if spec.reference.is_some() && run.seen.expected.is_none() => "the reference gives no answer for it",
        _ if !spec.params_declared => "it is unlike the inputs of the examples and the reference; declare `params`",
        _ if spec.requires.is_some() => "`params` or `requires` does not allow it",
        _ => "`params` does not allow it",
    };
    Some(reason.to_owned())
}

const UNCHECKED: &str = "no check says what its outcome should be";

/// Whether the oracle admits a value on trust: it cannot ask a generator, and it lets through more than a proof covers.
fn is_doubtful(domain: &Domain, value: &Value) -> bool {
    match (domain, value) {
        (Domain::Generate(_), _) => true,
        (Domain::Int(_), Value::Number(number)) => number.abs() > MAX_SAFE,
        (Domain::AnyOf(options), _) => options.iter().any(|option| is_doubtful(option, value)),
        (Domain::Tuple(parts), Value::Array(items)) => parts.iter().zip(items).any(|(part, it)| is_doubtful(part, it)),
        (Domain::Array { item, .. }, Value::Array(items)) => items.iter().any(|it| is_doubtful(item, it)),
        (Domain::Object(fields), Value::Object(own)) => own.iter().any(|(name, it)| {
            fields.iter().find(|field| field.name == *name).is_none_or(|field| is_doubtful(&field.domain, it))
        }),
        (Domain::Tuple(_) | Domain::Array { .. } | Domain::Object(_), Value::Code(_)) => true,
        (Domain::Function(_) | Domain::Opaque, _) => true,
        (Domain::Recursive(..), _) => is_doubtful(&domain.unfolded(), value),
        _ => false,
    }
}

fn judged(call: Outcome, spec: &Spec, run: &Run) -> Outcome {
    let assessor = Assessor::new(spec, &[]);
    let charges = assessor.charges(run);
    let call = Outcome { expected: assessor.required(run), ..call };
    match (&charges.broken[..], &charges.doubtful[..], &charges.held[..]) {
        ([_, ..], ..) => Outcome { passed: Some(false), ..call },
        (_, [_, ..], _) => Outcome { reason: run.seen.doubt.clone(), ..call },
        (.., []) => Outcome { reason: Some(UNCHECKED.into()), ..call },
        _ => Outcome { passed: Some(true), ..call },
    }
}
