//! The exact results of the built-ins that depend on their arguments alone.

use std::cmp::Ordering;
use std::ops::Range;

use swc_ecma_ast::BinaryOp;

use super::{Builtin, Member as M, Owner, json};
use crate::base::js_value::{self, Data, Text};
use crate::solver::linear::MAX_SAFE;

/// Longer strings are not built.
const LONGEST: usize = 20_000;

pub enum Evaluated {
    Returns(Data),
    /// An error of this class.
    Throws(Owner),
}

/// `None` for anything that is not certain to match Node.
pub fn evaluate(builtin: Builtin, receiver: &Data, args: &[Data]) -> Option<Evaluated> {
    let first = args.first().unwrap_or(&Data::Undefined);
    let out_of_range = Some(Evaluated::Throws(Owner::RangeError));
    let value = match (builtin, receiver) {
        (Builtin::Method(Owner::String, M::Repeat), Data::String(_))
            if integer(args, 0).is_some_and(|count| count < 0.0 || count.is_infinite()) =>
        {
            return out_of_range;
        }
        (Builtin::Method(Owner::String, member), Data::String(text)) => on_text(member, text, args)?,
        (Builtin::Method(Owner::Number, member), Data::Number(number)) => on_number(member, *number, args)?,
        (Builtin::Method(Owner::Array, M::Join), Data::Array(items)) => {
            string(js_value::join(items, &given(args, 0).map_or(js_value::text(","), Data::to_text)).to_vec())?
        }
        (Builtin::Method(Owner::Array, M::ToString), Data::Array(_)) => Data::String(receiver.to_text()),
        (Builtin::Static(Owner::Array, M::IsArray), _) => Data::Bool(matches!(first, Data::Array(_))),
        (Builtin::Static(Owner::Math, member), _) => {
            Data::Number(math(member, &args.iter().map(Data::to_number).collect::<Vec<_>>())?)
        }
        (Builtin::Static(Owner::Number, member), _) => {
            Data::Bool(matches!(first, Data::Number(number) if is_of_class(member, *number)?))
        }
        (Builtin::Static(Owner::String, M::FromCharCode), _) => {
            string(args.iter().map(|code| js_value::to_int32(code.to_number()) as u16).collect())?
        }
        (Builtin::Static(Owner::String, M::FromCodePoint), _) => {
            let point = |code: f64| char::from_u32(code as u32).filter(|point| f64::from(*point as u32) == code);
            Data::string(&args.iter().map(|code| point(code.to_number())).collect::<Option<String>>()?)
        }
        (Builtin::Static(Owner::Json, M::Stringify), _) if args.len() == 1 => match first {
            Data::Undefined => Data::Undefined,
            value => Data::string(&json::stringify(value)?),
        },
        (Builtin::Static(Owner::Json, M::Parse), _) => match json::parse(&String::from_utf16(&first.to_text()).ok()?) {
            Ok(value) => value,
            Err(is_malformed) => return is_malformed.then_some(Evaluated::Throws(Owner::SyntaxError)),
        },
        (Builtin::Global(Owner::Url), _) if args.len() == 1 => {
            let url = url::Url::parse(&String::from_utf16(&first.to_text()).ok()?);
            return (url == Err(url::ParseError::RelativeUrlWithoutBase))
                .then_some(Evaluated::Throws(Owner::TypeError));
        }
        (Builtin::Global(owner), _) => global(owner, args)?,
        _ => return None,
    };
    Some(Evaluated::Returns(value))
}

/// The elements of the array that a method makes from those of its receiver.
///
/// This is apart from [`evaluate`] because the result shares objects with the receiver, which [`Data`] cannot say.
pub fn rearranged(member: M, items: &[Data], args: &[Data]) -> Option<Vec<Data>> {
    Some(match (member, args) {
        (M::Slice, _) if !args.iter().any(Data::has_own_conversion) => items[slice_range(items.len(), args)].to_vec(),
        (M::ToReversed, _) => items.iter().rev().cloned().collect(),
        (M::Concat, [Data::Array(more)]) => [items, &more[..]].concat(),
        _ => return None,
    })
}

/// What `sort` gives. Engines agree on that only if `compare` ranks the items consistently, so every pair is tried.
pub fn sorted<T: Clone>(items: &[T], mut compare: impl FnMut(&T, &T) -> Option<f64>) -> Option<Vec<T>> {
    const MOST_ITEMS: usize = 24;
    (items.len() <= MOST_ITEMS).then_some(())?;
    let (mut signs, mut ranks) = (Vec::new(), vec![0; items.len()]);
    for (at, left) in items.iter().enumerate() {
        for (other, right) in items.iter().enumerate() {
            let answer = if at == other { 0.0 } else { compare(left, right)? };
            signs.push(answer.partial_cmp(&0.0).unwrap_or(Ordering::Equal));
            ranks[at] += usize::from(answer > 0.0);
        }
    }
    ranks.iter().flat_map(|left| ranks.iter().map(move |right| left.cmp(right))).eq(signs).then_some(())?;
    let mut ranked: Vec<(usize, &T)> = ranks.into_iter().zip(items).collect();
    ranked.sort_by_key(|(rank, _)| *rank);
    Some(ranked.into_iter().map(|(_, item)| item.clone()).collect())
}

fn global(owner: Owner, args: &[Data]) -> Option<Data> {
    let first = args.first().unwrap_or(&Data::Undefined);
    let is_plain = |unit: &u16| u8::try_from(*unit).is_ok_and(|unit| unit.is_ascii_alphanumeric());
    Some(match owner {
        Owner::String => Data::String(args.first().map_or(Text::default(), Data::to_text)),
        Owner::Number => Data::Number(args.first().map_or(0.0, Data::to_number)),
        Owner::Boolean => Data::Bool(first.is_truthy()),
        Owner::IsNaN => Data::Bool(first.to_number().is_nan()),
        Owner::IsFinite => Data::Bool(first.to_number().is_finite()),
        Owner::ParseInt => Data::Number(parse_int(
            &first.to_text(),
            given(args, 1).map_or(0, |it| js_value::to_int32(it.to_number())),
        )?),
        Owner::ParseFloat => Data::Number(parse_float(&first.to_text())),
        Owner::EncodeUri | Owner::EncodeUriComponent => {
            Data::String(Some(first.to_text()).filter(|text| text.iter().all(is_plain))?)
        }
        Owner::DecodeUri | Owner::DecodeUriComponent => {
            Data::String(Some(first.to_text()).filter(|text| !text.contains(&u16::from(b'%')))?)
        }
        _ => return None,
    })
}

fn is_of_class(test: M, number: f64) -> Option<bool> {
    Some(match test {
        M::IsInteger => number.fract() == 0.0,
        M::IsSafeInteger => number.fract() == 0.0 && number.abs() <= MAX_SAFE,
        M::IsFinite => number.is_finite(),
        M::IsNaN => number.is_nan(),
        _ => return None,
    })
}

fn math(member: M, numbers: &[f64]) -> Option<f64> {
    let at = |at: usize| numbers.get(at).copied().unwrap_or(f64::NAN);
    let first = at(0);
    Some(match member {
        M::Max | M::Min if numbers.iter().any(|number| number.is_nan()) => f64::NAN,
        M::Max => numbers.iter().copied().max_by(f64::total_cmp).unwrap_or(f64::NEG_INFINITY),
        M::Min => numbers.iter().copied().min_by(f64::total_cmp).unwrap_or(f64::INFINITY),
        M::Abs => first.abs(),
        M::Floor => first.floor(),
        M::Ceil => first.ceil(),
        M::Trunc => first.trunc(),
        M::Round if first - first.floor() >= 0.5 => first.ceil(),
        M::Round => first.floor(),
        M::Sign if first == 0.0 => first,
        M::Sign => first.signum(),
        M::Sqrt => first.sqrt(),
        M::Fround => f64::from(first as f32),
        M::Clz32 => js_value::to_int32(first).leading_zeros().into(),
        M::Imul => js_value::to_int32(first).wrapping_mul(js_value::to_int32(at(1))).into(),
        M::Pow => js_value::arithmetic(BinaryOp::Exp, first, at(1))?,
        // Engines round the rest in their own ways.
        M::Log2 if first.log2().fract() == 0.0 && first.log2().exp2() == first => first.log2(),
        M::Log | M::Log2 | M::Log10 if first <= 0.0 || first == 1.0 || !first.is_finite() => first.ln(),
        _ => return None,
    })
}

fn on_number(member: M, number: f64, args: &[Data]) -> Option<Data> {
    let is_safe = is_of_class(M::IsSafeInteger, number)?;
    Some(match (member, integer(args, 0)) {
        (M::ValueOf, _) => Data::Number(number),
        (M::ToString, None | Some(10.0)) => Data::string(&js_value::number_to_string(number)),
        (M::ToString, Some(radix @ 2.0..=36.0)) if is_safe => {
            let quotients =
                std::iter::successors(Some(number.abs() as u64), |rest| Some(rest / radix as u64).filter(|it| *it > 0));
            let digits = quotients.map(|rest| char::from_digit((rest % radix as u64) as u32, radix as u32));
            let digits: Vec<char> = digits.chain((number < 0.0).then_some(Some('-'))).collect::<Option<_>>()?;
            Data::string(&digits.into_iter().rev().collect::<String>())
        }
        (M::ToFixed, digits @ (None | Some(0.0..=20.0))) if is_safe => {
            Data::string(&format!("{:.*}", digits.unwrap_or(0.0) as usize, number + 0.0))
        }
        _ => return None,
    })
}

fn string(units: Vec<u16>) -> Option<Data> {
    (units.len() <= LONGEST).then(|| Data::String(units.into()))
}

fn given(args: &[Data], at: usize) -> Option<&Data> {
    args.get(at).filter(|arg| !matches!(arg, Data::Undefined))
}

/// An argument as a whole number or an infinity, unless it is left out.
fn integer(args: &[Data], at: usize) -> Option<f64> {
    let number = given(args, at)?.to_number();
    Some(if number.is_nan() { 0.0 } else { number.trunc() })
}

/// The range that `slice` takes of something this long.
pub fn slice_range(length: usize, args: &[Data]) -> Range<usize> {
    let edge = |at: f64| (if at < 0.0 { at + length as f64 } else { at }).clamp(0.0, length as f64) as usize;
    let start = integer(args, 0).map_or(0, edge);
    start..integer(args, 1).map_or(length, edge).max(start)
}

fn parse_int(text: &[u16], radix: i32) -> Option<f64> {
    let text = String::from_utf16_lossy(js_value::trimmed(text)).to_ascii_lowercase();
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(&text);
    let (digits, radix) = match (unsigned.strip_prefix("0x"), radix) {
        (Some(digits), 0 | 16) => (digits, 16),
        (_, 0) => (unsigned, 10),
        (_, 2..=36) => (unsigned, radix as u32),
        _ => return Some(f64::NAN),
    };
    let values = digits.chars().map_while(|digit| digit.to_digit(radix)).map(f64::from);
    let number = values.reduce(|number, digit| number * f64::from(radix) + digit).unwrap_or(f64::NAN);
    (number.is_nan() || number <= MAX_SAFE).then_some(if text.starts_with('-') { -number } else { number })
}

/// The longest start of the text that is a decimal number.
fn parse_float(text: &[u16]) -> f64 {
    let text = js_value::trimmed(text);
    let may_belong = |unit: &&u16| u8::try_from(**unit).is_ok_and(|unit| b"0123456789+-.eEInfity".contains(&unit));
    let starts = (1..=text.iter().take_while(may_belong).count()).rev();
    starts.map(|end| Data::String(text[..end].into()).to_number()).find(|number| !number.is_nan()).unwrap_or(f64::NAN)
}

fn on_text(member: M, text: &Text, args: &[Data]) -> Option<Data> {
    let clamped = |at: f64| at.clamp(0.0, text.len() as f64) as usize;
    let index = integer(args, 0).unwrap_or(0.0);
    let unit_at = |at: f64| text.get(at as usize).copied().filter(|_| at >= 0.0);
    let valid = || String::from_utf16(text).ok();
    // Beyond this, the case of a letter depends on the version of Unicode.
    let settled = || valid().filter(|text| text.chars().all(|letter| !('\u{180}'..='\u{1f300}').contains(&letter)));
    let inner = js_value::trimmed(text);
    let leading = text.iter().take_while(|unit| js_value::trimmed(&[**unit]).is_empty()).count();
    Some(match member {
        M::ToString | M::ValueOf => Data::String(text.clone()),
        M::At => unit_at(if index < 0.0 { index + text.len() as f64 } else { index })
            .map_or(Data::Undefined, |unit| Data::String([unit].into())),
        M::CharAt => string(Vec::from_iter(unit_at(index)))?,
        M::CharCodeAt => Data::Number(unit_at(index).map_or(f64::NAN, f64::from)),
        M::CodePointAt => unit_at(index).map_or(Data::Undefined, |unit| {
            let point = char::decode_utf16(text[index as usize..].iter().copied()).next().and_then(Result::ok);
            Data::Number(point.map_or(unit.into(), u32::from).into())
        }),
        M::Slice => string(text[slice_range(text.len(), args)].to_vec())?,
        M::Substring => {
            let (from, to) = (clamped(index), integer(args, 1).map_or(text.len(), clamped));
            string(text[from.min(to)..from.max(to)].to_vec())?
        }
        M::Substr => {
            let rest = &text[slice_range(text.len(), &[Data::Number(index)])];
            string(rest[..integer(args, 1).map_or(rest.len(), clamped).min(rest.len())].to_vec())?
        }
        M::ToLowerCase => Data::string(&settled()?.to_lowercase()),
        M::ToUpperCase => Data::string(&settled()?.to_uppercase()),
        M::Normalize if args.is_empty() => Data::string(&valid().filter(|text| text.is_ascii())?),
        M::Trim => string(inner.to_vec())?,
        M::TrimStart | M::TrimLeft => string(text[leading..].to_vec())?,
        M::TrimEnd | M::TrimRight => string(text[..if inner.is_empty() { 0 } else { leading + inner.len() }].to_vec())?,
        M::Repeat if index <= 1000.0 => string(text.repeat(index as usize))?,
        M::PadStart | M::PadEnd if index <= 1000.0 => {
            let filler = given(args, 1).map_or(js_value::text(" "), Data::to_text);
            let padding: Vec<u16> =
                filler.iter().copied().cycle().take((index as usize).saturating_sub(text.len())).collect();
            string(if member == M::PadEnd { [&text[..], &padding].concat() } else { [&padding, &text[..]].concat() })?
        }
        M::Concat => string(args.iter().fold(text.to_vec(), |all, part| [all, part.to_text().to_vec()].concat()))?,
        _ => search_text(member, text, args)?,
    })
}

/// The methods that look for one string in another.
fn search_text(member: M, text: &Text, args: &[Data]) -> Option<Data> {
    let needle = args.first().unwrap_or(&Data::Undefined).to_text();
    let places = || (0..(text.len() + 1).saturating_sub(needle.len())).filter(|at| text[*at..].starts_with(&needle));
    let limit = integer(args, 1).map(|at| at.clamp(0.0, text.len() as f64) as usize);
    let position = |found: Option<usize>| Data::Number(found.map_or(-1.0, |at| at as f64));
    let pieces = |most: usize| {
        let (mut pieces, mut start) = (Vec::new(), 0);
        for at in places() {
            if at >= start && pieces.len() < most {
                pieces.push(text[start..at].to_vec());
                start = at + needle.len();
            }
        }
        [pieces, vec![text[start..].to_vec()]].concat()
    };
    Some(match member {
        M::IndexOf => position(places().find(|at| *at >= limit.unwrap_or(0))),
        M::LastIndexOf if limit.is_none() => position(places().next_back()),
        M::Includes => Data::Bool(places().any(|at| at >= limit.unwrap_or(0))),
        M::StartsWith => Data::Bool(text[limit.unwrap_or(0)..].starts_with(&needle)),
        M::EndsWith => Data::Bool(text[..limit.unwrap_or(text.len())].ends_with(&needle)),
        M::LocaleCompare if args.len() == 1 => {
            let is_plain = |unit: &u16| matches!(u8::try_from(*unit), Ok(b'a'..=b'z' | b'0'..=b'9'));
            let is_known = *text == needle || text.iter().chain(&*needle).all(is_plain);
            Data::Number(is_known.then(|| text.cmp(&needle) as i8)?.into())
        }
        M::Split => {
            let most = given(args, 1).map_or(u32::MAX, |most| js_value::to_int32(most.to_number()) as u32);
            let all = match given(args, 0) {
                None => vec![text.to_vec()],
                Some(_) if needle.is_empty() => text.iter().map(|unit| vec![*unit]).collect(),
                Some(_) => pieces(usize::MAX),
            };
            Data::array(all.into_iter().take(most as usize).filter_map(string))
        }
        M::Replace | M::ReplaceAll => {
            let inserted = args.get(1).unwrap_or(&Data::Undefined).to_text();
            let is_literal = !inserted.contains(&u16::from(b'$')) && (!needle.is_empty() || member != M::ReplaceAll);
            let most = is_literal.then_some(if member == M::Replace { 1 } else { usize::MAX })?;
            string(pieces(most).join(&inserted[..]))?
        }
        _ => return None,
    })
}
