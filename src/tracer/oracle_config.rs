//! The spec as the oracle reads it.

use serde_json::{Value as Json, json};

use super::program;
use super::shims::Shims;
use crate::spec::blame::{checks, guards, otherwise};
use crate::spec::{Check, Domain, Expected, Spec};

/// Every outcome that blame may ask about. An observation marks those that it is.
pub fn outcomes(spec: &Spec) -> Vec<Expected> {
    if guards(spec).next().is_none() && otherwise(spec).is_none() {
        return Vec::new();
    }
    let mut all = vec![Expected::ANY_THROW];
    all.extend(guards(spec).map(|(_, guard)| guard.outcome.clone()));
    for (_, check) in checks(spec) {
        match check {
            Check::Otherwise(value) => all.push(Expected::Returns(value.clone())),
            Check::ResultOneOf(values) => all.extend(values.iter().cloned().map(Expected::Returns)),
            _ => {}
        }
    }
    let mut distinct = Vec::new();
    all.into_iter().for_each(|outcome| {
        if !distinct.contains(&outcome) {
            distinct.push(outcome)
        }
    });
    distinct
}

pub fn write(spec: &Spec) -> String {
    let params = spec.params.as_deref().unwrap_or_default();
    let domains = Json::from_iter(params.iter().map(|param| domain(&param.domain)));
    let watches = |check: &Check| matches!(check, Check::KeepsInput(_) | Check::FreshResult);
    let mut config = json!({
        "names": Json::from_iter(params.iter().map(|param| param.name.as_str())),
        "showsArgs": domains.to_string().contains(r#""generated":true"#),
        "domains": domains,
        "declared": spec.has_stated_domains(),
        "hasDriver": spec.driver.is_some(),
        "requires": spec.requires,
        "tolerance": spec.tolerance.unwrap_or(0.0),
        "tellsZeros": spec.signed_zero,
        "showsMessages": spec.reads_messages(),
        "checks": Json::from_iter(checks(spec).map(|(_, it)| check(it))),
        "guards": Json::from_iter(guards(spec).map(|(_, it)| json!({ "when": it.when, "outcome": outcome(&it.outcome) }))),
        "outcomes": Json::from_iter(outcomes(spec).iter().map(outcome)),
        "rows": Json::from_iter(spec.examples.iter().map(|example| outcome(&example.outcome))),
        "watchesArgs": checks(spec).any(|(_, check)| watches(check)),
    });
    let mut shims = Shims::default();
    shims.add_for(&config.to_string());
    let conditions = spec.conditions().filter(|_| shims.orders_bigints());
    config["rewritten"] = conditions.map(|text| (text.clone(), json!(program::with_exact_order(text)))).collect();
    config.to_string()
}

fn outcome(expected: &Expected) -> Json {
    match expected {
        Expected::Returns(value) => json!({ "returns": value }),
        Expected::Throws { name, message } => json!({ "throws": name, "message": message }),
    }
}

fn check(check: &Check) -> Json {
    match check {
        Check::ResultRange { low, high } => json!({ "kind": "range", "low": low, "high": high }),
        Check::ResultOneOf(values) => json!({ "kind": "one-of", "values": values }),
        Check::ResultNever(values) => json!({ "kind": "never", "values": values }),
        Check::ResultType(inner) => json!({ "kind": "type", "domain": domain(inner) }),
        Check::FirstIndex { param, condition } => {
            json!({ "kind": "first-index", "param": param, "condition": condition })
        }
        Check::Ensures(condition) => json!({ "kind": "ensures", "condition": condition }),
        Check::MatchesReference(condition) => json!({ "kind": "reference", "condition": condition }),
        Check::SameEffects => json!({ "kind": "same-effects" }),
        _ => json!({ "kind": "other" }),
    }
}

fn domain(given: &Domain) -> Json {
    let all = |domains: &[Domain]| Json::from_iter(domains.iter().map(domain));
    match given {
        Domain::Int(limits) => json!({ "kind": "int", "low": limits.low, "high": limits.high }),
        Domain::Number(limits) => json!({ "kind": "number", "low": limits.low, "high": limits.high }),
        Domain::Float => json!({ "kind": "float" }),
        Domain::BigInt => json!({ "kind": "bigint" }),
        Domain::Boolean => json!({ "kind": "boolean" }),
        Domain::Any | Domain::Unread | Domain::Opaque => json!({ "kind": "any" }),
        Domain::Built(maker, contents) => {
            json!({ "kind": "built", "class": <&str>::from(maker.class()), "contents": domain(contents) })
        }
        Domain::Function(_) => json!({ "kind": "function" }),
        Domain::Recursive(id, body) => json!({ "kind": "recursive", "id": id, "body": domain(body) }),
        Domain::Again(id) => json!({ "kind": "again", "id": id }),
        Domain::Generate(_) => json!({ "kind": "any", "generated": true }),
        Domain::String(pattern) => json!({ "kind": "string", "pattern": pattern }),
        Domain::OneOf(values) => json!({ "kind": "one-of", "values": values }),
        Domain::AnyOf(options) => json!({ "kind": "any-of", "items": all(options) }),
        Domain::Tuple(items) => json!({ "kind": "tuple", "items": all(items) }),
        Domain::Object(fields) => {
            let fields = fields
                .iter()
                .map(|it| json!({ "name": it.name, "optional": it.optional, "domain": domain(&it.domain) }));
            json!({ "kind": "object", "fields": Json::from_iter(fields) })
        }
        Domain::Array { item, length, sorted, unique } => json!({
            "kind": "array", "item": domain(item), "low": length.low, "high": length.high, "sorted": sorted, "unique": unique,
        }),
    }
}
