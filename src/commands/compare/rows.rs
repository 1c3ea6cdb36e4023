//! Writes an example row as YAML.

use crate::spec::Value;

/// `outcome` is a value as JavaScript, or `throws NAME`.
pub fn row(args: &[String], outcome: &str, constraint: Option<&str>) -> String {
    let args: Vec<String> = args.iter().map(|js| yaml(&Value::read(js))).collect();
    let outcome = match outcome.strip_prefix("throws ") {
        Some(name) if name.ends_with("Error") && is_word(name) => format!("throws: {name}"),
        Some(_) => "throws: true".into(),
        None => format!("returns: {}", yaml(&Value::read(outcome))),
    };
    let constraint = constraint.map_or(String::new(), |id| format!(", for: {}", word(id)));
    format!("- {{ args: [{}], {outcome}{constraint} }}", args.join(", "))
}

fn is_word(text: &str) -> bool {
    let is_reserved = ["null", "true", "false"].contains(&&*text.to_lowercase());
    text.starts_with(|first: char| first.is_ascii_alphabetic())
        && text.chars().all(|it| it.is_ascii_alphanumeric())
        && !is_reserved
}

fn word(text: &str) -> String {
    if is_word(text) { text.to_owned() } else { Value::String(text.to_owned()).to_string() }
}

fn yaml(value: &Value) -> String {
    match value {
        Value::Array(items) => format!("[{}]", items.iter().map(yaml).collect::<Vec<_>>().join(", ")),
        Value::Object(fields) if fields.is_empty() => "{}".into(),
        Value::Object(fields) => {
            let fields: Vec<String> =
                fields.iter().map(|(key, item)| format!("{}: {}", word(key), yaml(item))).collect();
            format!("{{ {} }}", fields.join(", "))
        }
        Value::Number(number) if number.is_finite() && value.to_string() != "-0" => value.to_string(),
        Value::Null | Value::Bool(_) | Value::String(_) => value.to_string(),
        _ => format!("!js '{}'", value.to_string().replace('\'', "''")),
    }
}
