//! Reads the domain of a parameter or a result.

use super::types::{self, Scope, Typed};
use super::{Domain, Field, Limits, fields};
use crate::base::error::Result;
use crate::base::yaml::{Kind, Meaning, Node};

pub const WORDS: [&str; 7] = ["int", "number", "float", "bigint", "string", "boolean", "any"];
pub const FORMS: [&str; 10] =
    ["int", "number", "string", "one-of", "any-of", "tuple", "object", "array", "generate", "type"];

/// Inputs are built in memory, many at a time.
const MAX_ITEMS: f64 = 100_000.0;

/// Reads domains, in which types may be named.
#[derive(Clone, Copy)]
pub struct Domains<'a> {
    pub types: &'a Scope<'a>,
    /// Whether a name may be declared by code that is not there yet.
    pub is_early: bool,
}

/// Whether some part of a domain is given by a type.
pub fn has_type(node: &Node) -> bool {
    let inner = |key| node.get(key).into_iter().flat_map(Node::one_or_many);
    let fields = node.get("object").and_then(|it| fields::pairs(it, "").ok()).into_iter().flatten();
    let mut parts = ["any-of", "tuple", "array"].into_iter().flat_map(inner).chain(fields.map(|(_, value)| value));
    node.get("type").is_some() || parts.any(has_type)
}

impl Domains<'_> {
    pub fn read(self, node: &Node) -> Result<Typed> {
        Ok(Typed { likely: self.part(node, false)?, whole: self.part(node, true)? })
    }

    fn part(self, node: &Node, is_whole: bool) -> Result<Domain> {
        let domain = self.form(node, is_whole)?;
        if fewest_items(&domain) > MAX_ITEMS {
            let error = node.error(format!("the smallest value of this domain has more than {MAX_ITEMS} items"));
            return Err(error.help("lower the least `length`"));
        }
        Ok(domain)
    }

    fn of_type(self, node: &Node) -> Result<Typed> {
        let written = types::parse(&fields::text(node, "`type`")?)
            .map_err(|message| node.error(format!("`type` is not a TypeScript type: {message}")))?;
        match self.types.read(&written, &[]) {
            (_, Some(name)) if !self.is_early => Err(node
                .error(format!("no type `{name}` is declared"))
                .help("declare it in the `prelude`, or in the reference's file")
                .suggest(&name, self.types.names())),
            (typed, _) => Ok(typed),
        }
    }

    fn form(self, node: &Node, is_whole: bool) -> Result<Domain> {
        let Kind::Map(pairs) = &node.kind else { return word(node) };
        let Some((form, inner)) = pairs.iter().find(|(key, _)| FORMS.contains(&key.key())) else {
            fields::record(node, "a domain", &FORMS)?;
            return Err(node.error("a domain cannot be empty").help("write `any` to allow every value"));
        };
        let form = form.key();
        let keys: &[&str] = if form == "array" { &["array", "length", "sorted", "unique"] } else { &[form] };
        fields::record(node, &format!("this `{form}` domain"), keys)?;
        let what = &format!("`{form}`");
        let read = |node: &Node| self.part(node, is_whole);
        let field = |(key, value): &(Node, Node)| {
            let name = key.key().strip_suffix('?');
            Ok(Field { name: name.unwrap_or(key.key()).to_owned(), optional: name.is_some(), domain: read(value)? })
        };
        let all = |nodes: &[Node]| nodes.iter().map(read).collect::<Result<Vec<_>>>();
        Ok(match form {
            "int" => Domain::Int(whole_limits(inner, what)?),
            "number" => Domain::Number(limits(inner, what)?),
            "string" => Domain::String(Some(fields::regex(inner, "a pattern")?)),
            "one-of" => Domain::OneOf(fields::values(fields::filled_list(inner, what)?)?),
            "any-of" => Domain::AnyOf(all(fields::filled_list(inner, what)?)?),
            "tuple" => Domain::Tuple(all(fields::list(inner, what)?)?),
            "object" => Domain::Object(fields::pairs(inner, what)?.iter().map(field).collect::<Result<_>>()?),
            "generate" => Domain::Generate(fields::expression(inner, what)?),
            "type" => self.of_type(inner).map(|typed| if is_whole { typed.whole } else { typed.likely })?,
            _ => {
                let flag = |key| node.get(key).map_or(Ok(false), |value| fields::flag(value, &format!("`{key}`")));
                let length = node.get("length").map_or(Ok(Limits::default()), length)?;
                Domain::Array { item: Box::new(read(inner)?), length, sorted: flag("sorted")?, unique: flag("unique")? }
            }
        })
    }
}

/// Each choice of an `any-of` gets tried, so the largest counts.
fn fewest_items(domain: &Domain) -> f64 {
    match domain {
        Domain::Array { item, length, .. } => length.low.unwrap_or(0.0) * fewest_items(item).max(1.0),
        Domain::Tuple(items) => items.iter().map(fewest_items).sum(),
        Domain::Object(fields) => fields.iter().map(|field| fewest_items(&field.domain)).sum(),
        Domain::AnyOf(choices) => choices.iter().map(fewest_items).fold(0.0, f64::max),
        _ => 1.0,
    }
}

fn word(node: &Node) -> Result<Domain> {
    Ok(match node.text() {
        Some("int") => Domain::Int(Limits::default()),
        Some("number") => Domain::Number(Limits::default()),
        Some("float") => Domain::Float,
        Some("bigint") => Domain::BigInt,
        Some("string") => Domain::String(None),
        Some("boolean") => Domain::Boolean,
        Some("any") => Domain::Any,
        Some(other) => {
            let error = node.error(format!("unknown domain `{other}`"));
            return Err(match other.strip_suffix("[]").or((other == "array").then_some("any")) {
                Some(item) => error.help(format!("write `{{ array: {item} }}`")),
                None => error.suggest(other.trim_end_matches("eger"), WORDS),
            });
        }
        None => return Err(node.error("expected a domain").help("write one such as `int` or `{ array: string }`")),
    })
}

fn limits(node: &Node, what: &str) -> Result<Limits> {
    let [low, high] = node.one_or_many() else {
        return Err(node.error(format!("{what} takes `[LOW, HIGH]`")).help("`null` leaves a side open"));
    };
    let bound = |node: &Node, open: f64| match node.meaning() {
        Some(Meaning::Null) => Ok(None),
        _ => fields::number(node, "a bound").map(|bound| (bound != open).then_some(bound)),
    };
    let limits = Limits { low: bound(low, f64::NEG_INFINITY)?, high: bound(high, f64::INFINITY)? };
    if limits.low.unwrap_or(f64::MIN) > limits.high.unwrap_or(f64::MAX) {
        return Err(node.error("no value lies within these bounds").help("the lower bound comes first"));
    }
    Ok(limits)
}

fn whole_limits(node: &Node, what: &str) -> Result<Limits> {
    let limits = limits(node, what)?;
    if limits.low.iter().chain(&limits.high).any(|bound| bound.fract() != 0.0) {
        return Err(node.error(format!("the bounds of {what} must be whole numbers")));
    }
    Ok(limits)
}

fn length(node: &Node) -> Result<Limits> {
    let limits = whole_limits(node, "`length`")?;
    if limits.low.iter().chain(&limits.high).any(|bound| *bound < 0.0) {
        return Err(node.error("a length cannot be negative"));
    }
    Ok(limits)
}
