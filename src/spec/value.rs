//! JavaScript values as data, and their source text.

use std::fmt::{self, Write};

use swc_ecma_ast::{Expr, Lit, Prop, PropName, UnaryOp};

use super::Maker;
use crate::frontend::parse::parse_expression;

#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    Undefined,
    Null,
    Bool(bool),
    Number(f64),
    BigInt(i128),
    String(String),
    Array(Vec<Value>),
    Object(Vec<(String, Value)>),
    Built(Maker, Box<Value>),
    /// A function that gives this value, or with `None` its first argument.
    Function(Option<Box<Value>>),
    /// An expression that is not a plain literal.
    Code(String),
}

impl Value {
    /// The value that `js` writes out. Anything but a literal stays as code.
    pub fn read(js: &str) -> Self {
        parse_expression(js).ok().as_ref().and_then(Self::of).unwrap_or_else(|| Self::Code(js.to_owned()))
    }

    pub(super) fn of(expression: &Expr) -> Option<Self> {
        Some(match expression.unwrap_parens() {
            Expr::Lit(Lit::Null(_)) => Self::Null,
            Expr::Lit(Lit::Bool(literal)) => Self::Bool(literal.value),
            Expr::Lit(Lit::Num(literal)) => Self::Number(literal.value),
            Expr::Lit(Lit::BigInt(literal)) => Self::BigInt(literal.value.to_string().parse().ok()?),
            Expr::Lit(Lit::Str(literal)) => Self::String(literal.value.as_str()?.to_owned()),
            Expr::Ident(name) => match name.sym.as_str() {
                "undefined" => Self::Undefined,
                "NaN" => Self::Number(f64::NAN),
                "Infinity" => Self::Number(f64::INFINITY),
                _ => return None,
            },
            Expr::Unary(unary) if unary.op == UnaryOp::Minus => match Self::of(&unary.arg)? {
                Self::Number(number) => Self::Number(-number),
                Self::BigInt(number) => Self::BigInt(-number),
                _ => return None,
            },
            Expr::Array(array) => {
                let items =
                    array.elems.iter().map(|item| Self::of(&item.as_ref().filter(|it| it.spread.is_none())?.expr));
                Self::Array(items.collect::<Option<_>>()?)
            }
            Expr::Object(object) => {
                let fields = object.props.iter().map(|property| {
                    let Prop::KeyValue(pair) = &**property.as_prop()? else { return None };
                    let key = match &pair.key {
                        PropName::Ident(name) => name.sym.as_str(),
                        PropName::Str(text) => text.value.as_str()?,
                        _ => return None,
                    };
                    (key != "__proto__").then_some((key.to_owned(), Self::of(&pair.value)?))
                });
                Self::Object(fields.collect::<Option<_>>()?)
            }
            _ => return None,
        })
    }
}

pub fn is_identifier(name: &str) -> bool {
    name.starts_with(|first: char| !first.is_numeric())
        && name.chars().all(|character| character.is_alphanumeric() || character == '_' || character == '$')
}

fn write_string(out: &mut fmt::Formatter, text: &str) -> fmt::Result {
    out.write_char('"')?;
    for character in text.chars() {
        match character {
            '"' | '\\' => write!(out, "\\{character}")?,
            '\n' => out.write_str("\\n")?,
            '\r' => out.write_str("\\r")?,
            '\t' => out.write_str("\\t")?,
            // What cannot be seen is spelt out.
            '\0'..='\x1f' | '\x7f'..='\u{a0}' | '\u{2000}'..='\u{200f}' | '\u{2028}'..='\u{202f}' | '\u{feff}' => {
                write!(out, "\\u{:04x}", character as u32)?;
            }
            _ => out.write_char(character)?,
        }
    }
    out.write_char('"')
}

impl fmt::Display for Value {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Undefined => out.write_str("undefined"),
            Self::Null => out.write_str("null"),
            Self::Bool(value) => write!(out, "{value}"),
            Self::Number(number) if *number == 0.0 && number.is_sign_negative() => out.write_str("-0"),
            Self::Number(number) => out.write_str(ryu_js::Buffer::new().format(*number)),
            Self::BigInt(number) => write!(out, "{number}n"),
            Self::String(text) => write_string(out, text),
            Self::Code(code) => out.write_str(code),
            Self::Built(maker, contents) => write!(out, "new {}({contents})", <&str>::from(maker.class())),
            Self::Function(None) => out.write_str("(a) => a"),
            Self::Function(Some(result)) if matches!(**result, Self::Object(_)) => write!(out, "() => ({result})"),
            Self::Function(Some(result)) => write!(out, "() => {result}"),
            Self::Array(items) => {
                out.write_char('[')?;
                for (index, item) in items.iter().enumerate() {
                    out.write_str(if index == 0 { "" } else { ", " })?;
                    item.fmt(out)?;
                }
                out.write_char(']')
            }
            Self::Object(fields) if fields.is_empty() => out.write_str("{}"),
            Self::Object(fields) => {
                for (index, (key, value)) in fields.iter().enumerate() {
                    out.write_str(if index == 0 { "{ " } else { ", " })?;
                    match key.as_str() {
                        // Written any other way, this key would set the prototype.
                        "__proto__" => out.write_str("[\"__proto__\"]")?,
                        key if key.is_ascii() && is_identifier(key) => out.write_str(key)?,
                        key => write_string(out, key)?,
                    }
                    write!(out, ": {value}")?;
                }
                out.write_str(" }")
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Value;

    #[test]
    fn source_text_reads_back() {
        for js in [r#"[1, -0, 1e+21, NaN, -Infinity, -5n, "a\n\u2028"]"#, r#"{ a: undefined, "b c": {} }"#, "f(1)"] {
            assert_eq!(Value::read(js).to_string(), js);
        }
    }
}
