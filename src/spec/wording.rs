//! What a check asks, and how a result falls short of it, in the words of a message.

use super::{Check, Js, Spec};
use crate::base::source::shortened;

/// A longer expression is cut short, and a longer list is left to the spec.
const LONGEST: usize = 160;

impl Check {
    /// What follows the function's name: `must not change its arguments`.
    pub fn demand(&self, spec: &Spec) -> String {
        let asked = match self {
            Self::Stateless => "carry nothing from one call to the next".into(),
            Self::KeepsInput(None) => "not change its arguments".into(),
            Self::KeepsInput(Some(kept)) => {
                format!("not change {}", Vec::from_iter(kept.iter().map(|at| param(spec, *at))).join(" or "))
            }
            Self::Deterministic => "not read the clock or draw a random value".into(),
            Self::NoIo => "not do input or output".into(),
            Self::FreshResult => "not return an argument or a shared object".into(),
            Self::Passes(0) => "not traverse its input".into(),
            Self::Passes(1) => "not traverse its input more than once".into(),
            Self::Passes(count) => format!("not traverse its input more than {count} times"),
            Self::Covers(at) => format!("read every element of {}", param(spec, *at)),
            Self::Time(_) => "stay within its bound on time".into(),
            Self::Space(_) => "stay within its bound on working memory".into(),
            Self::NoAllocation => "not create an array, an object, a string or a closure".into(),
            Self::Forbid(names) => format!("not use {}", listed(names, " or ", "what `forbid` lists")),
            Self::Rules(rules) => format!("pass {}", listed(rules, " and ", "what `rules` lists")),
            Self::ResultRange { low, high } => format!("give a number {}", range(low, high)),
            Self::ResultOneOf(values) => format!("give {}", listed(values, " or ", "what `result-one-of` lists")),
            Self::ResultNever(values) => format!("never give {}", listed(values, " or ", "what `result-never` lists")),
            Self::ResultType(_) => "give a value of the type under `result-type`".into(),
            Self::FirstIndex { param: at, condition: test } => {
                format!("give the first index in {} where {}, or else the length", param(spec, *at), holds(test))
            }
            Self::Guards(_) => "give each guard's outcome when that guard matches, and only then".into(),
            Self::Order(ids) => format!("let the first of {} that matches decide", ids.join(", ")),
            Self::Otherwise(value) => format!("give {} when no guard matches", one(value)),
            Self::Ensures(test) => format!("give a result for which {}", holds(test)),
            Self::MatchesReference(None) => "give what the reference gives".into(),
            Self::MatchesReference(Some(test)) => format!("give what the reference gives where {}", holds(test)),
            Self::SameEffects => "change its arguments and make its calls as the reference does".into(),
            Self::Tests(_) => "pass the tests".into(),
        };
        format!("must {asked}")
    }

    /// What follows a wrong result, where no one result is the right one.
    pub fn shortfall(&self) -> String {
        match self {
            Self::ResultRange { low, high } => format!("which is not a number {}", range(low, high)),
            Self::ResultType(_) => "which is not of the type under `result-type`".into(),
            Self::ResultOneOf(_) => "which `result-one-of` does not list".into(),
            Self::ResultNever(_) => "which `result-never` forbids".into(),
            Self::Ensures(test) => format!("for which {} is false", one(test)),
            _ => "which the spec does not allow".into(),
        }
    }
}

fn param(spec: &Spec, at: usize) -> String {
    // Under a driver, `params` are not the function's own.
    let own = spec.params.iter().flatten().nth(at).filter(|_| spec.driver.is_none());
    own.map_or(format!("argument {}", at + 1), |param| format!("`{}`", param.name))
}

fn range(low: &Option<Js>, high: &Option<Js>) -> String {
    match [low, high].map(|edge| edge.as_deref().map(one)) {
        [Some(low), Some(high)] => format!("from {low} to {high}"),
        [Some(low), None] => format!("of at least {low}"),
        [None, Some(high)] => format!("of at most {high}"),
        [None, None] => "of any size".into(),
    }
}

fn holds(test: &str) -> String {
    format!("{} is true", one(test))
}

fn one(text: &str) -> String {
    let text = text.trim();
    format!("`{}`", shortened(text, LONGEST))
}

fn listed(texts: &[String], between: &str, instead: &str) -> String {
    let all = Vec::from_iter(texts.iter().map(|text| one(text))).join(between);
    if all.len() > LONGEST { instead.to_owned() } else { all }
}
