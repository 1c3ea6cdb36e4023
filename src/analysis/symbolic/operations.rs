//! What each operator gives for plain values. `None` is for anything that is not certain to match JavaScript.

use std::cmp::Ordering;
use std::rc::Rc;

use super::evaluate::Evaluator;
use super::term::{Column, Finding, Op, Terms};
use crate::base::js_value::{self, Data, order};
use crate::builtins::{self, Builtin, Evaluated, Member as M, Owner};
use crate::frontend::ir::BinaryOp;

/// Larger values are not built.
const LARGEST: usize = 20_000;

impl Terms {
    pub fn evaluate(&self, op: &Op, args: &[Data]) -> Option<Data> {
        let number = |at: usize| args[at].to_number();
        if converts(op) && args.iter().any(Data::has_own_conversion) {
            return None;
        }
        Some(match (op, args) {
            (Op::View(_), [value]) => value.clone(),
            (Op::Is(sort), [value]) => Data::Bool(self.is_of(value, *sort)?),
            (Op::IsConvertible, [value]) => Data::Bool(!value.has_own_conversion()),
            (Op::IsJson, _) => {
                let parsed = builtins::evaluate(Builtin::Static(Owner::Json, M::Parse), &Data::Undefined, args)?;
                Data::Bool(matches!(parsed, Evaluated::Returns(_)))
            }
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
            (Op::Arithmetic(op), _) => Data::Number(js_value::arithmetic(*op, number(0), number(1))?),
            (Op::Remainder, _) => {
                Data::Number(js_value::arithmetic(BinaryOp::Mod, number(0), number(1)).filter(|it| !it.is_nan())?)
            }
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
            (Op::Element | Op::Part, [Data::Array(items), Data::Number(at)]) => items.get(index(*at)?)?.clone(),
            (Op::Element, [Data::String(text), Data::Number(at)]) => string(vec![*text.get(index(*at)?)?])?,
            (Op::Part, [record, Data::String(name)]) => record.field(name)?.clone(),
            (Op::Code, [Data::String(text)]) => Data::Number((*text.first()?).into()),
            (Op::Push, [Data::Array(items), item]) => array([&items[..], std::slice::from_ref(item)].concat())?,
            (Op::Store, [Data::Array(items), Data::Number(at), item]) => {
                let mut items = items.to_vec();
                *items.get_mut(index(*at)?)? = item.clone();
                array(items)?
            }
            (Op::InLanguage(language), [value]) => {
                Data::Bool(self.languages.borrow_mut().accepts(*language, &value.to_text()))
            }
            (Op::Matches(regex), [value]) => {
                let (regex, text) = (self.regexes.borrow()[*regex].clone(), value.to_text());
                let engine = regex.engine.as_ref().filter(|engine| engine.can_search(&text))?;
                Data::Bool(engine.find(&text, 0).is_some())
            }
            (Op::Searched(regex, finding), [Data::String(text), template @ ..]) => {
                let regex = self.regexes.borrow()[*regex].clone();
                searched(regex.engine.as_ref().filter(|engine| engine.can_search(text))?, *finding, text, template)?
            }
            (Op::Stretch { from, to, .. }, [Data::String(text)]) => {
                Data::String(text.get(*from as usize..*to as usize)?.into())
            }
            (Op::KeyAt { is_map }, [Data::Array(entries), key]) if !key.is_object() => {
                let is_it = |entry: &Data| match entry {
                    Data::Array(pair) if *is_map => pair.first().is_some_and(|own| own.same(key, 0.0)),
                    own => own.same(key, 0.0),
                };
                Data::Number(entries.iter().position(is_it).map_or(-1.0, |at| at as f64))
            }
            (Op::Rebind, [Data::Array(entries), Data::Number(at), value]) => {
                let mut entries = entries.to_vec();
                let entry = entries.get_mut(index(*at)?)?;
                *entry = Data::array([half(entry, 0)?, value.clone()]);
                array(entries)?
            }
            (Op::Without, [Data::Array(items), Data::Number(at)]) => {
                array([items.get(..index(*at)?)?, items.get(index(*at)? + 1..)?].concat())?
            }
            (Op::Sorted(order), [Data::Array(items)]) => {
                let compare =
                    |left: &Data, right: &Data| Evaluator::new(self, &[left.clone(), right.clone()]).value(*order);
                array(builtins::sorted(items, |left, right| Some(compare(left, right)?.to_number()))?)?
            }
            (Op::Table { .. } | Op::InPropertyOrder, [Data::Array(entries)]) => {
                let field = |pair: &Data| Some((half(pair, 0)?.to_text(), half(pair, 1)?));
                let mut fields: Vec<_> = entries.iter().map(field).collect::<Option<_>>()?;
                fields.sort_by_cached_key(|(name, _)| js_value::property_rank(name));
                match op {
                    Op::Table { .. } => Data::Record(Rc::new(fields)),
                    _ => Data::array(fields.into_iter().map(|(name, value)| Data::array([Data::String(name), value]))),
                }
            }
            (Op::Listed(Column::Both), [entries]) => entries.clone(),
            (Op::Listed(column), [Data::Array(entries)]) => array(
                entries.iter().map(|it| half(it, usize::from(*column == Column::Values))).collect::<Option<_>>()?,
            )?,
            (Op::Filled, [Data::Number(count), item]) => {
                array(vec![item.clone(); index(*count).filter(|count| *count <= LARGEST)?])?
            }
            (Op::CodePoints, [Data::String(text)]) => {
                Data::array(String::from_utf16(text).ok()?.chars().map(|c| Data::string(&c.to_string())))
            }
            (Op::FoundAt, _) => call(Builtin::Method(Owner::String, M::IndexOf), args)?,
            // The term stands for a call in base ten, whatever the text starts with.
            (Op::Call(parse @ Builtin::Global(Owner::ParseInt)), [text]) => {
                call(*parse, &[text.clone(), Data::Number(10.0)])?
            }
            (Op::Call(builtin), _) => call(*builtin, args)?,
            _ => return None,
        })
    }
}

/// Whether an operator may turn an object into a primitive.
fn converts(op: &Op) -> bool {
    use Op::*;
    matches!(op, Less | AtMost | LooselyEqual | Arithmetic(_) | Negate | Floor | Max | Min | ToNumber | ToText)
        || matches!(op, InLanguage(_) | Matches(_))
}

/// What a built-in gives. The receiver of a method comes first.
fn call(builtin: Builtin, operands: &[Data]) -> Option<Data> {
    let is_method = matches!(builtin, Builtin::Method(..));
    let (receiver, args) = if is_method { operands.split_first()? } else { (&Data::Undefined, operands) };
    if let (Builtin::Method(Owner::Array, member), Data::Array(items)) = (builtin, receiver)
        && let Some(items) = builtins::rearranged(member, items, args)
    {
        return array(items);
    }
    if operands.iter().any(Data::has_own_conversion) {
        return None;
    }
    match builtins::evaluate(builtin, receiver, args)? {
        Evaluated::Returns(value) => Some(value),
        Evaluated::Throws(_) => None,
    }
}

fn searched(engine: &builtins::Regex, finding: Finding, text: &[u16], template: &[Data]) -> Option<Data> {
    let group = |number: usize| engine.find(text, 0)?.parts(text).into_iter().nth(number);
    Some(match finding {
        Finding::Position => Data::Number(engine.find(text, 0)?.range.start as f64),
        Finding::Has(number) => Data::Bool(matches!(group(number)?, Data::String(_))),
        Finding::Group(number) | Finding::Numeral(number) => {
            group(number).filter(|it| matches!(it, Data::String(_)))?
        }
        Finding::All => Data::array(engine.find_all(text, 0).into_iter().map(|it| Data::String(text[it.range].into()))),
        Finding::Pieces => Data::array(engine.split(text)),
        Finding::Replaced => {
            string(builtins::Match::replace_all(&engine.find_each(text), text, &template.first()?.to_text())?)?
        }
    })
}

fn half(pair: &Data, at: usize) -> Option<Data> {
    if let Data::Array(pair) = pair { pair.get(at).cloned() } else { None }
}

fn index(number: f64) -> Option<usize> {
    (number >= 0.0 && number.fract() == 0.0).then_some(number as usize)
}

fn string(units: Vec<u16>) -> Option<Data> {
    (units.len() <= LARGEST).then(|| Data::String(units.into()))
}

fn array(items: Vec<Data>) -> Option<Data> {
    (items.len() <= LARGEST).then(|| Data::array(items))
}
