//! Reads the small pieces that a spec is made of, with an error that points at the piece.

use super::value::Value;
use super::{Expected, Js};
use crate::base::error::Result;
use crate::base::yaml::{Kind, Meaning, Node};
use crate::frontend::parse::parse_expression;

/// Refuses every tag but `!js`, which is all too easily written by accident: YAML reads `!done` as a tag.
pub fn check_tags(node: &Node) -> Result<()> {
    let is_scalar = matches!(node.kind, Kind::Scalar { .. });
    match node.tag.as_deref() {
        None => {}
        Some("!js" | "!!str") if is_scalar => {}
        Some("!js") => return Err(node.error("`!js` takes text").help("put the expression in quotes")),
        Some(tag) => {
            let help = "did you mean `!js`? An expression that starts with `!` needs quotes";
            return Err(node.error(format!("unknown tag `{tag}`")).help(help));
        }
    }
    match &node.kind {
        Kind::Scalar { .. } => Ok(()),
        Kind::List(items) => items.iter().try_for_each(check_tags),
        Kind::Map(pairs) => pairs.iter().try_for_each(|(key, value)| check_tags(key).and_then(|()| check_tags(value))),
    }
}

pub fn pairs<'a>(node: &'a Node, what: &str) -> Result<&'a [(Node, Node)]> {
    match &node.kind {
        Kind::Map(pairs) => Ok(pairs),
        _ => Err(node.error(format!("{what} must be a mapping of keys to values"))),
    }
}

/// The pairs of a mapping that may hold only the `known` keys.
pub fn record<'a>(node: &'a Node, what: &str, known: &[&str]) -> Result<&'a [(Node, Node)]> {
    let pairs = pairs(node, what)?;
    let Some((key, value)) = pairs.iter().find(|(key, _)| !known.contains(&key.key())) else { return Ok(pairs) };
    let error = key.error(format!("unknown key `{}` in {what}", key.key()));
    if value.place.source.slice(value.place.range).trim_matches([',', '}', ' ']).is_empty() && pairs.len() > 1 {
        return Err(error.help("within `{ }` a comma ends the value; put quotes around text that holds one"));
    }
    Err(error.suggest(key.key(), known.iter().copied()))
}

pub fn required<'a>(node: &'a Node, what: &str, key: &str) -> Result<&'a Node> {
    node.get(key).ok_or_else(|| node.error(format!("{what} needs `{key}`")))
}

pub fn list<'a>(node: &'a Node, what: &str) -> Result<&'a [Node]> {
    match &node.kind {
        Kind::List(items) => Ok(items),
        _ => Err(node.error(format!("{what} must be a list")).help("write `[a, b]`")),
    }
}

pub fn filled_list<'a>(node: &'a Node, what: &str) -> Result<&'a [Node]> {
    Some(list(node, what)?).filter(|items| !items.is_empty()).ok_or_else(|| node.error(format!("{what} is empty")))
}

pub fn text(node: &Node, what: &str) -> Result<String> {
    let error =
        || node.error(format!("{what} must be text")).help("put quotes around text that starts with `[` or `{`");
    if node.meaning() == Some(Meaning::Null) {
        return Err(node.error(format!("{what} must be text, and has no value")));
    }
    node.text().map(str::to_owned).ok_or_else(error)
}

/// One name or a list of them.
pub fn names(node: &Node, what: &str) -> Result<Vec<String>> {
    if node.one_or_many().is_empty() {
        return Err(node.error(format!("{what} is empty")));
    }
    node.one_or_many().iter().map(|item| text(item, what)).collect()
}

pub fn flag(node: &Node, what: &str) -> Result<bool> {
    match node.meaning() {
        Some(Meaning::Bool(value)) => Ok(value),
        _ => Err(node.error(format!("{what} must be `true` or `false`"))),
    }
}

pub fn number(node: &Node, what: &str) -> Result<f64> {
    match value(node)? {
        Value::Number(number) if !number.is_nan() => Ok(number),
        Value::String(text) if text.trim().parse().is_ok_and(f64::is_finite) => {
            Err(node.error(format!("{what} must be a number")).help("remove the quotes"))
        }
        _ => Err(node.error(format!("{what} must be a number"))),
    }
}

pub fn expression(node: &Node, what: &str) -> Result<Js> {
    let js = text(node, what)?.trim().trim_end_matches(';').to_owned();
    match parse_expression(&js) {
        // A line comment would swallow whatever is put after the expression.
        Ok(_) if js.lines().last().is_some_and(|line| line.contains("//")) => Ok(js + "\n"),
        Ok(_) => Ok(js),
        Err(error) => Err(node.error(format!("{what} is not a JavaScript expression: {}", error.message))),
    }
}

/// The source of a regex without flags.
pub fn regex(node: &Node, what: &str) -> Result<String> {
    let pattern = text(node, what)?;
    regress::Regex::new(&pattern).map_err(|error| node.error(format!("invalid regular expression: {error}")))?;
    Ok(pattern)
}

pub fn value(node: &Node) -> Result<Value> {
    Ok(match &node.kind {
        Kind::Scalar { .. } if node.tag.as_deref() == Some("!js") => {
            let js = expression(node, "the text after `!js`")?;
            match parse_expression(&js) {
                Ok(swc_ecma_ast::Expr::Seq(_)) => Value::Code(format!("({js})")),
                _ => Value::read(&js),
            }
        }
        Kind::Scalar { text, .. } if node.has_leading_zero() => {
            let error = node.error(format!("`{text}` could be a number or text"));
            return Err(error.help("drop the leading zeros for a number, or put it in quotes for text"));
        }
        Kind::Scalar { text, meaning, .. } => match *meaning {
            Meaning::Null => Value::Null,
            Meaning::Bool(value) => Value::Bool(value),
            Meaning::Number(number) => Value::Number(number),
            Meaning::Text => Value::String(text.clone()),
        },
        Kind::List(items) => Value::Array(items.iter().map(value).collect::<Result<_>>()?),
        Kind::Map(pairs) => {
            let field = |(key, item): &(Node, Node)| Ok((key.key().to_owned(), value(item)?));
            Value::Object(pairs.iter().map(field).collect::<Result<_>>()?)
        }
    })
}

pub fn values(nodes: &[Node]) -> Result<Vec<Js>> {
    nodes.iter().map(|node| Ok(value(node)?.to_string())).collect()
}

/// The `returns` or `throws` of a guard or an example.
pub fn outcome(node: &Node, what: &str) -> Result<Expected> {
    match (node.get("returns"), node.get("throws")) {
        (Some(returns), None) => Ok(Expected::Returns(value(returns)?.to_string())),
        (None, Some(throws)) => match throws.meaning() {
            Some(Meaning::Bool(true)) => Ok(Expected::ANY_THROW),
            Some(Meaning::Text) => Ok(Expected::Throws { name: throws.text().map(str::to_owned), message: None }),
            _ if matches!(throws.kind, Kind::Map(_)) => {
                record(throws, "`throws`", &["name", "message"])?;
                let name = throws.get("name").map(|name| text(name, "`name`")).transpose()?;
                let message = throws.get("message").map(|message| regex(message, "`message`")).transpose()?;
                Ok(Expected::Throws { name, message })
            }
            _ => Err(throws.error("`throws` takes the name of an error, `{ name, message }`, or `true` for any")),
        },
        _ => Err(node.error(format!("{what} needs either `returns` or `throws`"))),
    }
}
