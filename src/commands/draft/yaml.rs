//! Text, values and domains as a person would write them in YAML.

use crate::formats::text::plain;
use crate::spec::{Domain, Field, Limits, Value};

const WIDTH: usize = 110;

/// Bare where every YAML reader takes it for text, within `{ }` too, and otherwise quoted.
pub fn text(text: &str) -> String {
    let is_special = ["null", "true", "false", "yes", "no", "on", "off"].contains(&text.to_lowercase().as_str());
    let is_bare = text.starts_with(|first: char| first.is_ascii_alphabetic() || "_$".contains(first))
        && !text.ends_with(' ')
        && text.chars().all(|character| character.is_ascii_alphanumeric() || " _$-.()^*+/".contains(character));
    if is_bare && !is_special { text.to_owned() } else { Value::String(text.to_owned()).to_string() }
}

/// Prose, folded at `indent` if it is long or would need quotes.
pub fn paragraph(prose: &str, indent: usize) -> String {
    let prose = plain(prose);
    if prose.trim().is_empty() || (prose.len() + indent <= WIDTH && text(&prose) == prose) {
        return text(&prose);
    }
    let (mut out, mut width) = (String::from(">-"), WIDTH);
    for word in prose.split_whitespace() {
        if width + 1 + word.len() > WIDTH {
            (out, width) = (format!("{out}\n{:1$}", "", indent - 1), indent - 1);
        }
        (out, width) = (format!("{out} {word}"), width + 1 + word.len());
    }
    out
}

pub fn list(items: impl Iterator<Item = String>) -> String {
    format!("[{}]", items.collect::<Vec<_>>().join(", "))
}

fn map(pairs: impl Iterator<Item = (String, String)>) -> String {
    let pairs: Vec<String> = pairs.map(|(key, value)| format!("{}: {value}", text(&key))).collect();
    if pairs.is_empty() { "{}".into() } else { format!("{{ {} }}", pairs.join(", ")) }
}

pub fn value(given: &Value) -> String {
    match given {
        Value::Null | Value::Bool(_) | Value::String(_) => given.to_string(),
        Value::Number(number) if number.is_finite() => given.to_string(),
        Value::Array(items) => list(items.iter().map(value)),
        Value::Object(fields) => map(fields.iter().map(|(key, item)| (key.clone(), value(item)))),
        _ => format!("!js '{}'", given.to_string().replace('\'', "''")),
    }
}

pub fn domain(given: &Domain) -> String {
    let form = |name: &str, inner: String| format!("{{ {name}: {inner} }}");
    let bounds = |limits: &Limits| {
        list([limits.low, limits.high].iter().map(|it| value(&it.map_or(Value::Null, Value::Number))))
    };
    let bounded = |name: &str, limits: &Limits| {
        if *limits == Limits::default() { name.into() } else { form(name, bounds(limits)) }
    };
    let one_of = |options: &[String]| form("one-of", list(options.iter().map(|js| value(&Value::read(js)))));
    let field = |it: &Field| (format!("{}{}", it.name, if it.optional { "?" } else { "" }), domain(&it.domain));
    match given {
        Domain::Int(limits) => bounded("int", limits),
        Domain::Number(limits) => bounded("number", limits),
        Domain::Float => "float".into(),
        Domain::BigInt => "bigint".into(),
        Domain::Boolean => "boolean".into(),
        // A draft has only the domains that need no type to be named.
        Domain::Any | Domain::Unread | Domain::Opaque => "any".into(),
        Domain::Built(..) | Domain::Function(_) | Domain::Recursive(..) | Domain::Again(_) => "any".into(),
        Domain::String(pattern) => pattern.as_ref().map_or("string".into(), |it| form("string", text(it))),
        Domain::Generate(js) => form("generate", text(js)),
        Domain::OneOf(options) => one_of(options),
        Domain::AnyOf(options) => {
            let listed =
                options.iter().map(|it| if let Domain::OneOf(values) = it { Some(values.clone()) } else { None });
            let listed: Option<Vec<_>> = listed.collect();
            listed.map_or_else(|| form("any-of", list(options.iter().map(domain))), |all| one_of(&all.concat()))
        }
        Domain::Tuple(parts) => form("tuple", list(parts.iter().map(domain))),
        Domain::Object(fields) => form("object", map(fields.iter().map(field))),
        Domain::Array { item, length, sorted, unique } => {
            let pairs = [
                ("array", Some(domain(item))),
                ("length", (*length != Limits::default()).then(|| bounds(length))),
                ("sorted", sorted.then(|| "true".into())),
                ("unique", unique.then(|| "true".into())),
            ];
            map(pairs.into_iter().filter_map(|(key, value)| Some((key.to_owned(), value?))))
        }
    }
}
