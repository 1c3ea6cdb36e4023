//! What each operator gives for plain values. `None` is for anything that is not certain to match JavaScript.

use std::cmp::Ordering;
use std::rc::Rc;

use super::term::{Op, Terms};
use super::types::{LONGEST, Type, kinds};
use crate::analysis::data::{self, Data, Text};
use crate::analysis::interval::Interval;
use crate::ir::BinaryOp;

/// Larger values are not built.
const LARGEST: usize = 20_000;
/// A regex that may backtrack badly is tried only on strings this short.
const SHORT_TEXT: usize = 16;

/// The methods of strings that become [`Op::Pure`].
pub const TEXT_METHODS: [&str; 18] = [
    "slice",
    "substring",
    "toLowerCase",
    "toUpperCase",
    "trim",
    "trimStart",
    "trimEnd",
    "repeat",
    "padStart",
    "padEnd",
    "split",
    "indexOf",
    "lastIndexOf",
    "includes",
    "startsWith",
    "endsWith",
    "concat",
    "replaceAll",
];

pub fn result_type(name: &str, subject: Option<Type>) -> Type {
    let number = |range, nan| Type { kinds: kinds::NUMBER, range, nan };
    match name {
        "part" => Type::of(u8::MAX),
        "slice" | "concat" => {
            Type::of(subject.map_or(u8::MAX, |subject| subject.kinds & (kinds::STRING | kinds::ARRAY)))
        }
        "split" | "codePoints" | "keys" | "toReversed" | "filled" => Type::of(kinds::ARRAY),
        "includes" | "startsWith" | "endsWith" | "isArray" => Type::of(kinds::BOOL),
        "indexOf" | "lastIndexOf" => number(Interval::whole(-1.0, LONGEST), false),
        "position" | "foundAt" => number(Interval::whole(0.0, LONGEST), false),
        "imul" => number(Interval::INT32, false),
        "round" => subject
            .filter(|subject| subject.is_ordered())
            .map_or(Type::of(kinds::NUMBER), |subject| number(subject.range.rounded(), false)),
        "sqrt" | "parseInt" => Type::of(kinds::NUMBER),
        _ => Type::of(kinds::STRING),
    }
}

/// How `<` ranks two values.
pub fn order(left: &Data, right: &Data) -> Option<Ordering> {
    let is_text = |value: &Data| matches!(value, Data::String(_)) || value.is_object();
    match is_text(left) && is_text(right) {
        true => Some(left.to_text().cmp(&right.to_text())),
        false => left.to_number().partial_cmp(&right.to_number()),
    }
}

impl Terms {
    pub fn evaluate(&self, op: &Op, args: &[Data]) -> Option<Data> {
        let number = |at: usize| args[at].to_number();
        Some(match (op, args) {
            (Op::View(_), [value]) => value.clone(),
            (Op::Is(sort), [value]) => Data::Bool(self.is_of(value, *sort)?),
            (Op::Truthy, [value]) => Data::Bool(value.is_truthy()),
            (Op::Less, [left, right]) => Data::Bool(order(left, right).is_some_and(Ordering::is_lt)),
            (Op::AtMost, [left, right]) => Data::Bool(order(left, right).is_some_and(Ordering::is_le)),
            (Op::Identical | Op::LooselyEqual, [left, right]) if left.is_object() && right.is_object() => return None,
            (Op::Identical | Op::LooselyEqual, [Data::Number(left), Data::Number(right)]) => Data::Bool(left == right),
            (Op::Identical | Op::Same, [left, right]) => Data::Bool(left.same(right, 0.0)),
            (Op::LooselyEqual, [left, right]) => {
                let nullish = [left, right].map(|side| matches!(side, Data::Null | Data::Undefined));
                Data::Bool(if nullish.contains(&true) {
                    nullish[0] == nullish[1]
                } else {
                    order(left, right).is_some_and(Ordering::is_eq)
                })
            }
            (Op::Arithmetic(BinaryOp::Add), [left, right])
                if args.iter().any(|side| side.is_object() || matches!(side, Data::String(_))) =>
            {
                string([left.to_text(), right.to_text()].concat())?
            }
            (Op::Arithmetic(op), _) => Data::Number(data::arithmetic(*op, number(0), number(1))?),
            (Op::Negate, _) => Data::Number(-number(0)),
            (Op::Floor, _) => Data::Number(number(0).floor()),
            (Op::Max | Op::Min, _) if number(0).is_nan() || number(1).is_nan() => Data::Number(f64::NAN),
            (Op::Max | Op::Min, _) => {
                Data::Number(number(usize::from(number(0).total_cmp(&number(1)).is_lt() == (*op == Op::Max))))
            }
            (Op::IsInteger, [value]) => Data::Bool(matches!(value, Data::Number(number) if number.fract() == 0.0)),
            (Op::ToNumber, _) => Data::Number(number(0)),
            (Op::ToText, [value]) => Data::String(value.to_text()),
            (Op::TypeOf, [value]) => Data::string(match value {
                Data::Undefined => "undefined",
                Data::Bool(_) => "boolean",
                Data::Number(_) => "number",
                Data::String(_) => "string",
                _ => "object",
            }),
            (Op::Array, items) => Data::array(items.iter().cloned()),
            (Op::Record(names), values) => {
                Data::Record(Rc::new(names.iter().cloned().zip(values.iter().cloned()).collect()))
            }
            (Op::Field(name), [record @ Data::Record(_)]) => record.field(name).cloned().unwrap_or_default(),
            (Op::Has(name), [record @ Data::Record(_)]) => Data::Bool(record.field(name).is_some()),
            (Op::Length, [Data::Array(items)]) => Data::Number(items.len() as f64),
            (Op::Length, [Data::String(text)]) => Data::Number(text.len() as f64),
            (Op::Element | Op::Pure("part"), [Data::Array(items), Data::Number(at)]) => {
                items.get(*at as usize).filter(|_| *at >= 0.0)?.clone()
            }
            (Op::Element, [Data::String(text), Data::Number(at)]) => {
                string(vec![*text.get(*at as usize).filter(|_| *at >= 0.0)?])?
            }
            (Op::Pure("part"), [record, Data::String(name)]) => record.field(name)?.clone(),
            (Op::Code, [Data::String(text)]) => Data::Number((*text.first()?).into()),
            (Op::Push, [Data::Array(items), item]) => array([&items[..], std::slice::from_ref(item)].concat())?,
            (Op::Store, [Data::Array(items), Data::Number(at), item]) => {
                let mut items = items.to_vec();
                *items.get_mut(*at as usize)? = item.clone();
                array(items)?
            }
            (Op::InLanguage(language), [value]) => {
                Data::Bool(self.languages.borrow_mut().accepts(*language, &value.to_text()))
            }
            (Op::Matches(regex), [value]) => {
                let (regex, text) = (self.regexes.borrow()[*regex].clone(), value.to_text());
                let is_tame = !regex.source.contains(['*', '+', '{'])
                    || regex.pattern.as_ref().is_some_and(|pattern| pattern.matches_in_linear_time(false));
                let engine = regex.engine.as_ref().filter(|_| is_tame || text.len() <= SHORT_TEXT)?;
                Data::Bool(if regex.flags.contains(['u', 'v']) {
                    engine.find_from_utf16(&text, 0).next().is_some()
                } else {
                    engine.find_from_ucs2(&text, 0).next().is_some()
                })
            }
            (Op::Pure("isArray"), [value]) => Data::Bool(matches!(value, Data::Array(_))),
            (Op::Pure("sqrt"), _) => Data::Number(number(0).sqrt()),
            (Op::Pure("round"), _) => {
                Data::Number(if number(0) - number(0).floor() >= 0.5 { number(0).ceil() } else { number(0).floor() })
            }
            (Op::Pure("imul"), _) => {
                Data::Number(data::to_int32(number(0)).wrapping_mul(data::to_int32(number(1))).into())
            }
            (Op::Pure("parseInt"), [value]) => parse_decimal(&value.to_text())?,
            (Op::Pure("fromCharCode"), codes) => {
                string(codes.iter().map(|code| data::to_int32(code.to_number()) as u16).collect())?
            }
            (Op::Pure("filled"), [Data::Number(count), item]) if (0.0..=LARGEST as f64).contains(count) => {
                array(vec![item.clone(); *count as usize])?
            }
            (Op::Pure(name), [Data::String(text), args @ ..]) => on_text(name, text, args)?,
            (Op::Pure(name), [Data::Array(items), args @ ..]) => match (*name, args) {
                ("slice", _) => array(items[bounds(items.len(), args)].to_vec())?,
                ("toReversed", []) => Data::array(items.iter().rev().cloned()),
                ("concat", [Data::Array(more)]) => array([&items[..], &more[..]].concat())?,
                ("join", [separator]) => string(data::join(items, &separator.to_text()).to_vec())?,
                _ => return None,
            },
            _ => return None,
        })
    }
}

fn string(units: Vec<u16>) -> Option<Data> {
    (units.len() <= LARGEST).then(|| Data::String(units.into()))
}

fn array(items: Vec<Data>) -> Option<Data> {
    (items.len() <= LARGEST).then(|| Data::array(items))
}

fn integer(args: &[Data], at: usize) -> Option<f64> {
    let number = args.get(at).filter(|arg| !matches!(arg, Data::Undefined))?.to_number();
    Some(if number.is_nan() { 0.0 } else { number.trunc() })
}

/// The range that `slice` takes.
fn bounds(length: usize, args: &[Data]) -> std::ops::Range<usize> {
    let edge = |at: f64| (if at < 0.0 { at + length as f64 } else { at }).clamp(0.0, length as f64) as usize;
    let start = integer(args, 0).map_or(0, edge);
    start..integer(args, 1).map_or(length, edge).max(start)
}

fn parse_decimal(text: &[u16]) -> Option<Data> {
    let text = String::from_utf16_lossy(data::trimmed(text));
    let digits = text.strip_prefix(['+', '-']).unwrap_or(&text);
    let end = digits.find(|c: char| !c.is_ascii_digit()).unwrap_or(digits.len());
    let number = text[..text.len() - digits.len() + end].parse().unwrap_or(f64::NAN);
    (end <= 15 && !digits[end..].starts_with(['x', 'X'])).then_some(Data::Number(number))
}

fn on_text(name: &str, text: &Text, args: &[Data]) -> Option<Data> {
    let needle = args.first().cloned().unwrap_or_default().to_text();
    let places = || (0..(text.len() + 1).saturating_sub(needle.len())).filter(|at| text[*at..].starts_with(&needle));
    let clamped = |at: f64| at.clamp(0.0, text.len() as f64) as usize;
    let position = |found: Option<usize>| Data::Number(found.map_or(-1.0, |at| at as f64));
    let pieces = || {
        let (mut pieces, mut start) = (Vec::new(), 0);
        for at in places() {
            if at >= start {
                pieces.push(text[start..at].to_vec());
                start = at + needle.len();
            }
        }
        [pieces, vec![text[start..].to_vec()]].concat()
    };
    let ascii = || String::from_utf16(text).ok().filter(|text| text.is_ascii());
    let inner = data::trimmed(text);
    let leading = text.iter().take_while(|unit| data::trimmed(&[**unit]).is_empty()).count();
    Some(match (name, args.len()) {
        ("slice", _) => string(text[bounds(text.len(), args)].to_vec())?,
        ("substring", _) => {
            let (from, to) = (integer(args, 0).map_or(0, clamped), integer(args, 1).map_or(text.len(), clamped));
            string(text[from.min(to)..from.max(to)].to_vec())?
        }
        ("toLowerCase", _) => Data::string(&ascii()?.to_ascii_lowercase()),
        ("toUpperCase", _) => Data::string(&ascii()?.to_ascii_uppercase()),
        ("trim", _) => string(inner.to_vec())?,
        ("trimStart", _) => string(text[leading..].to_vec())?,
        ("trimEnd", _) => string(text[..if inner.is_empty() { 0 } else { leading + inner.len() }].to_vec())?,
        ("repeat", 1) => {
            string(text.repeat(integer(args, 0).filter(|count| (0.0..=1000.0).contains(count))? as usize))?
        }
        ("padStart" | "padEnd", 1 | 2) => {
            let filler =
                args.get(1).filter(|arg| !matches!(arg, Data::Undefined)).map_or(data::text(" "), Data::to_text);
            let missing =
                (integer(args, 0).filter(|width| *width <= 1000.0)?.max(0.0) as usize).saturating_sub(text.len());
            let padding: Vec<u16> = filler.iter().copied().cycle().take(missing).collect();
            string(if name == "padEnd" { [&text[..], &padding].concat() } else { [&padding, &text[..]].concat() })?
        }
        ("concat", _) => string(args.iter().fold(text.to_vec(), |all, part| [all, part.to_text().to_vec()].concat()))?,
        ("indexOf" | "foundAt", _) => position(places().find(|at| *at >= integer(args, 1).map_or(0, clamped))),
        ("lastIndexOf", 1) => position(places().next_back()),
        ("includes", 1) => Data::Bool(places().next().is_some()),
        ("startsWith", 1) => Data::Bool(text.starts_with(&needle)),
        ("endsWith", 1) => Data::Bool(text.ends_with(&needle)),
        ("split", 1) if !matches!(args[0], Data::String(_)) => return None,
        ("split", 1) if needle.is_empty() => Data::array(text.iter().filter_map(|unit| string(vec![*unit]))),
        ("split", 1) => Data::array(pieces().into_iter().filter_map(string)),
        ("replaceAll", 2) if !needle.is_empty() && !args[1].to_text().contains(&36) => {
            string(pieces().join(&args[1].to_text()[..]))?
        }
        ("codePoints", 0) => Data::array(String::from_utf16(text).ok()?.chars().map(|c| Data::string(&c.to_string()))),
        _ => return None,
    })
}
