//! The JSON Schema of a spec, for editors. The tests below hold it against the reader.

use serde_json::{Value, json};

use super::domains;
use crate::base::pages;

pub const DIALECT: &str = "http://json-schema.org/draft-07/schema#";

/// A key's schema, what it means, and a value that an editor may offer.
pub fn key(mut schema: Value, description: &str, example: Value) -> Value {
    // In this draft, whatever stands beside a `$ref` is ignored.
    if schema.get("$ref").is_some() {
        schema = json!({ "allOf": [schema] });
    }
    schema["description"] = json!(description);
    schema["examples"] = json!([example]);
    schema
}

pub fn record(properties: Value, required: &[&str]) -> Value {
    json!({ "type": "object", "properties": properties, "required": required, "additionalProperties": false })
}

pub fn one_or_many(item: Value) -> Value {
    json!({ "anyOf": [item, { "type": "array", "items": item }] })
}

pub fn rule_ids() -> Vec<&'static str> {
    pages::ids().collect::<std::collections::BTreeSet<_>>().into_iter().collect()
}

fn named(definition: &str) -> Value {
    json!({ "$ref": format!("#/definitions/{definition}") })
}

fn list(item: Value) -> Value {
    json!({ "type": "array", "items": item, "minItems": 1 })
}

fn pair(item: Value) -> Value {
    json!({ "type": "array", "items": item, "minItems": 2, "maxItems": 2 })
}

fn with_outcome(mut properties: Value, required: &str) -> Value {
    properties["returns"] = json!({ "description": "The result. `!js EXPR` gives a value that YAML lacks." });
    let parts = json!({
        "name": key(named("text"), "The error's name.", json!("RangeError")),
        "message": key(named("text"), "A regex that is found in its message.", json!("^too long")),
    });
    let forms = json!([{ "type": "string" }, { "const": true }, record(parts, &[])]);
    properties["throws"] =
        json!({ "description": "The error's name, its name and message, or `true` for any.", "anyOf": forms });
    let mut schema = record(properties, &[required]);
    schema["oneOf"] = json!([{ "required": ["returns"] }, { "required": ["throws"] }]);
    schema
}

pub fn of_spec() -> Value {
    let (text, names) = (|| named("text"), || one_or_many(named("text")));
    let row = with_outcome(json!({ "id": text(), "args": { "type": "array" }, "for": names() }), "args");
    let amount = json!({ "type": "number", "exclusiveMinimum": 0 });
    let map = |value: Value| json!({ "type": "object", "additionalProperties": value });
    let mut schema = record(
        json!({
            "name": key(text(), "A title.", json!("Adding up a basket")),
            "entry": key(names(), "A name, a glob, `Class.method`, or a list. Each match is a candidate.", json!("total")),
            "params": key(map(named("domain")), "Each parameter's domain, in call order.", json!({ "items": { "array": "int" } })),
            "requires": key(text(), "An expression over the parameters. Other inputs are outside the spec.", json!("items.length > 0")),
            "assume": assume(),
            "reference": key(named("code"), "Code that gives the right answer.", json!("(items) => items.length")),
            "prelude": key(one_or_many(named("code")), "Helpers and stubs that all code can see.", json!("const LIMIT = 10;")),
            "driver": key(named("code"), "Code that uses the entry, in place of a plain call.", json!("(subject, items) => subject(items)")),
            "tolerance": key(json!({ "type": "number", "minimum": 0 }), "How far equal numbers may differ.", json!(1e-9)),
            "signed-zero": key(json!({ "type": "boolean" }), "Results tell 0 from -0.", json!(true)),
            "limits": key(record(json!({ "seconds": amount, "megabytes": amount }), &[]), "What Node may use on one example.", json!({ "seconds": 2 })),
            "constraints": key(map(json!({ "anyOf": [text(), named("constraint")] })), "The constraints, by id.", json!({ "C1": { "pure": true } })),
            "examples": key(json!({ "type": "array", "items": row }), "Inputs with their outcomes.", json!([{ "args": [[1]], "returns": 1 }])),
        }),
        &[],
    );
    let piece = |origin: &str| record(json!({ origin: text(), "only": names() }), &[origin]);
    schema["$schema"] = json!(DIALECT);
    schema["title"] = json!("bbcheck spec");
    schema["definitions"] = json!({
        "text": { "type": ["string", "number", "boolean"] },
        "code": { "anyOf": [text(), piece("file"), piece("artifact")] },
        "domain": domain(),
        "constraint": constraint(),
    });
    schema
}

pub fn assume() -> Value {
    let flags = super::assume::flags().map(|key| (key, json!({ "type": "boolean" })));
    let checks =
        record(flags.chain(super::assume::BOUNDS.map(|key| (key, json!({ "type": "string" })))).collect(), &[]);
    let schema = json!({ "type": "object", "additionalProperties": checks });
    key(schema, "What to take on trust of code that cannot be read.", json!({ "some-package#clamp": { "pure": true } }))
}

fn domain() -> Value {
    let (inner, limits) = (|| named("domain"), |kind: &str| pair(json!({ "type": [kind, "null"] })));
    let forms = [
        ("int", key(limits("integer"), "Whole numbers within bounds. `null` leaves a side open.", json!([0, 255]))),
        ("number", key(limits("number"), "Finite numbers within bounds.", json!([0, null]))),
        ("string", key(named("text"), "Strings that match this regex as a whole.", json!("[a-z]+"))),
        ("one-of", key(list(json!({})), "These values.", json!(["red", "green"]))),
        ("any-of", key(list(inner()), "A value of any of these domains.", json!(["int", "string"]))),
        (
            "tuple",
            key(
                json!({ "type": "array", "items": inner() }),
                "An array with one item from each.",
                json!(["int", "int"]),
            ),
        ),
        (
            "object",
            key(
                json!({ "type": "object", "additionalProperties": inner() }),
                "A record. `key?` may be missing.",
                json!({ "id": "int" }),
            ),
        ),
        ("array", key(inner(), "An array of this domain.", json!("int"))),
        ("generate", key(named("text"), "`(random, size) => value`", json!("(random) => new Set([random()])"))),
        ("type", key(named("text"), "The values of a TypeScript type.", json!("Map<string, number[]>"))),
    ];
    let option = |(form, schema): (&str, Value)| {
        let mut properties = json!({ form: schema });
        if form == "array" {
            properties["length"] = key(limits("integer"), "Bounds on the length.", json!([1, null]));
            properties["sorted"] = key(json!({ "type": "boolean" }), "The items ascend.", json!(true));
            properties["unique"] = key(json!({ "type": "boolean" }), "No two items are equal.", json!(true));
        }
        record(properties, &[form])
    };
    json!({ "anyOf": forms.into_iter().map(option).chain([json!({ "enum": domains::WORDS })]).collect::<Vec<_>>() })
}

fn constraint() -> Value {
    let (text, names) = (|| named("text"), || one_or_many(named("text")));
    let switch = |description: &str| key(json!({ "const": true }), description, json!(true));
    let flag = |description: &str| key(json!({ "type": "boolean" }), description, json!(true));
    let bound =
        |description: &str| key(json!({ "type": "string", "pattern": r"^\s*[OoΘ]\s*\(" }), description, json!("O(n)"));
    let true_or = |other: Value| json!({ "anyOf": [{ "const": true }, other] });
    let rule = json!({ "anyOf": [{ "enum": rule_ids() }, { "type": "string", "pattern": r"\.json$" }] });
    let keys = [
        ("text", key(text(), "The requirement in words, quoted in diagnostics.", json!("Reads the input once."))),
        ("in", key(text(), "On a class, the one method that the structural checks speak of.", json!("get"))),
        ("manual", flag("Leaves the constraint to a person, and out of the verdict.")),
        ("fallback", flag("Blames the constraint only for inputs that break no other.")),
        (
            "weight",
            key(json!({ "type": "number", "minimum": 0 }), "Its share of the score. The default is 1.", json!(2)),
        ),
        ("required", flag("The score is 0 unless the constraint holds.")),
        ("stateless", switch("Nothing passes from one call to the next.")),
        (
            "keeps-input",
            key(
                true_or(one_or_many(json!({ "type": "string" }))),
                "No write to the arguments, or to those listed.",
                json!(true),
            ),
        ),
        ("deterministic", switch("No clock and no randomness.")),
        ("no-io", switch("No console, network, files, `process` or timers.")),
        ("pure", switch("`stateless`, `keeps-input`, `deterministic` and `no-io`.")),
        ("fresh-result", switch("The result is never an argument itself or a shared object.")),
        (
            "passes",
            key(json!({ "type": "integer", "minimum": 0 }), "At most this many traversals of the input.", json!(1)),
        ),
        (
            "covers",
            key(text(), "A loop that runs to its end has read every element of this parameter.", json!("items")),
        ),
        ("time", bound("A bound on the running time.")),
        ("space", bound("A bound on working memory. Recursion depth counts, and the result does not.")),
        (
            "allocates",
            key(json!({ "const": false }), "A call creates no array, object, string or closure.", json!(false)),
        ),
        ("forbid", key(names(), "None of these is used, under any alias.", json!(["parseInt", ".sort"]))),
        ("rules", key(one_or_many(rule), "These rules and signatures find nothing.", json!(["loop-bound"]))),
        (
            "result-range",
            key(
                pair(json!({ "type": ["number", "string", "null"] })),
                "Closed bounds on the result.",
                json!([0, "items.length"]),
            ),
        ),
        ("result-one-of", key(list(json!({})), "The result is one of these.", json!([-1, 0, 1]))),
        ("result-never", key(list(json!({})), "The result is none of these.", json!([-1]))),
        ("result-type", key(named("domain"), "The result is in this domain.", json!("int"))),
        (
            "first-index",
            key(
                record(json!({ "in": text(), "where": text() }), &["in", "where"]),
                "The result is the first index whose `item` satisfies `where`, or else the length.",
                json!({ "in": "items", "where": "item > 0" }),
            ),
        ),
        (
            "guards",
            key(
                list(with_outcome(json!({ "when": text() }), "when")),
                "Each condition leads to its outcome. The first match decides.",
                json!([{ "when": "items.length === 0", "returns": 0 }]),
            ),
        ),
        (
            "order",
            key(
                list(text()),
                "When guards of several of these constraints match, the earliest decides.",
                json!(["C1"]),
            ),
        ),
        ("otherwise", key(json!({}), "The result when no guard matches.", json!("ok"))),
        ("ensures", key(text(), "An expression that is true of every `result`.", json!("result >= 0"))),
        (
            "matches-reference",
            key(
                true_or(json!({ "type": "string" })),
                "The outcome is the reference's, always or where this expression is true.",
                json!(true),
            ),
        ),
        ("same-effects", switch("The arguments end up as the reference leaves them, and the same calls are made.")),
        (
            "tests",
            key(
                json!({ "anyOf": [text(), record(json!({ "file": text() }), &["file"])] }),
                "This test program passes on the candidate.",
                json!("console.assert(total([]) === 0);"),
            ),
        ),
    ];
    record(keys.into_iter().collect(), &[])
}

#[cfg(test)]
mod tests {
    use super::super::{checks, read};
    use super::*;
    use crate::check::Spec;

    fn keys(schema: &Value) -> Vec<&str> {
        schema["properties"].as_object().into_iter().flat_map(|map| map.keys()).map(String::as_str).collect()
    }

    #[test]
    fn the_schema_has_the_keys_of_the_reader() {
        assert_eq!(keys(&of_spec()), read::KEYS);
        assert_eq!(keys(&constraint()), [checks::SETTINGS.as_slice(), &checks::CHECKS].concat());
        let domain = domain();
        let forms: Vec<&str> =
            domain["anyOf"].as_array().unwrap().iter().filter_map(|it| keys(it).first().copied()).collect();
        assert_eq!(forms, domains::FORMS);
    }

    #[test]
    fn the_reader_takes_every_example_of_the_schema() {
        let examples = |schema: &Value| -> Value {
            keys(schema).into_iter().map(|key| (key, schema["properties"][key]["examples"][0].clone())).collect()
        };
        let mut spec = examples(&of_spec());
        spec["constraints"] =
            json!({ "C1": { "guards": [{ "when": "true", "throws": true }] }, "C2": examples(&constraint()) });
        for (index, form) in domain()["anyOf"].as_array().unwrap().iter().filter(|it| !keys(it).is_empty()).enumerate()
        {
            spec["params"][format!("p{index}")] = examples(form);
        }
        domains::WORDS.iter().for_each(|word| spec["params"][format!("a_{word}")] = json!(word));
        Spec::parse("spec.json", &format!("{spec:#}")).unwrap();
    }
}
