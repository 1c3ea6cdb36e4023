//! Plain JavaScript values, and the conversions between them.

use std::cmp::Ordering;
use std::fmt;
use std::rc::Rc;

use super::regex::Units;
use swc_ecma_ast::BinaryOp;

/// A string, as UTF-16 code units.
pub type Text = Rc<[u16]>;

#[derive(Clone, Debug, Default)]
pub enum Data {
    #[default]
    Undefined,
    Null,
    Bool(bool),
    Number(f64),
    String(Text),
    Array(Rc<Vec<Data>>),
    Record(Rc<Vec<(Text, Data)>>),
}

pub fn text(string: &str) -> Text {
    string.encode_utf16().collect()
}

/// Whether a property of this name takes part in converting its object to a primitive.
pub fn is_conversion_method(name: &[u16]) -> bool {
    ["toString", "valueOf"].iter().any(|method| method.encode_utf16().eq(name.iter().copied()))
}

/// An object lists its indices first, from the least, and then its other keys, which all have one rank.
pub fn property_rank(name: &[u16]) -> u32 {
    let index = String::from_utf16_lossy(name).parse::<u32>().ok();
    index.filter(|index| *text(&index.to_string()) == *name).unwrap_or(u32::MAX)
}

impl Data {
    pub fn string(string: &str) -> Self {
        Self::String(text(string))
    }

    pub fn array(items: impl IntoIterator<Item = Data>) -> Self {
        Self::Array(Rc::new(items.into_iter().collect()))
    }

    pub fn is_object(&self) -> bool {
        matches!(self, Self::Array(_) | Self::Record(_))
    }

    pub fn is_truthy(&self) -> bool {
        match self {
            Self::Undefined | Self::Null => false,
            Self::Bool(truth) => *truth,
            Self::Number(number) => *number != 0.0 && !number.is_nan(),
            Self::String(text) => !text.is_empty(),
            Self::Array(_) | Self::Record(_) => true,
        }
    }

    /// Whether it hides a method that conversions call, so that [`Self::to_number`] and [`Self::to_text`] do not apply.
    pub fn has_own_conversion(&self) -> bool {
        match self {
            Self::Array(items) => items.iter().any(Self::has_own_conversion),
            Self::Record(fields) => fields.iter().any(|(name, _)| is_conversion_method(name)),
            _ => false,
        }
    }

    pub fn to_number(&self) -> f64 {
        match self {
            Self::Undefined | Self::Record(_) => f64::NAN,
            Self::Null => 0.0,
            Self::Bool(truth) => f64::from(u8::from(*truth)),
            Self::Number(number) => *number,
            Self::String(_) | Self::Array(_) => parse_number(&self.to_text()),
        }
    }

    pub fn to_text(&self) -> Text {
        match self {
            Self::String(text) => text.clone(),
            Self::Number(number) => text(&number_to_string(*number)),
            Self::Array(items) => join(items, &text(",")),
            Self::Record(_) => text("[object Object]"),
            other => text(&other.to_string()),
        }
    }

    pub fn field(&self, name: &[u16]) -> Option<&Data> {
        let Self::Record(fields) = self else { return None };
        fields.iter().find(|(found, _)| **found == *name).map(|(_, value)| value)
    }

    /// Equality in depth, with NaN equal to itself, 0 equal to -0, and numbers within `tolerance`.
    pub fn same(&self, other: &Data, tolerance: f64) -> bool {
        match (self, other) {
            (Self::Undefined, Self::Undefined) | (Self::Null, Self::Null) => true,
            (Self::Bool(left), Self::Bool(right)) => left == right,
            (Self::String(left), Self::String(right)) => left == right,
            (Self::Number(left), Self::Number(right)) => {
                let allowed = tolerance * left.abs().max(right.abs()).max(1.0);
                left == right
                    || (left.is_nan() && right.is_nan())
                    || ((left - right).abs() <= allowed && allowed.is_finite())
            }
            (Self::Array(left), Self::Array(right)) => {
                left.len() == right.len() && left.iter().zip(right.iter()).all(|(a, b)| a.same(b, tolerance))
            }
            (Self::Record(left), Self::Record(right)) => {
                let is_matched = |(name, value): &(Text, Data)| {
                    other.field(name).is_some_and(|theirs| value.same(theirs, tolerance))
                };
                left.len() == right.len() && left.iter().all(is_matched)
            }
            _ => false,
        }
    }

    pub fn holds_negative_zero(&self) -> bool {
        match self {
            Self::Number(number) => *number == 0.0 && number.is_sign_negative(),
            Self::Array(items) => items.iter().any(Self::holds_negative_zero),
            Self::Record(fields) => fields.iter().any(|(_, value)| value.holds_negative_zero()),
            _ => false,
        }
    }

    /// A measure of how hard the value is to read.
    pub fn weight(&self) -> f64 {
        match self {
            Self::Number(number) if number.is_finite() => {
                (number.abs() + 1.0).log2() + number_to_string(*number).len() as f64
            }
            Self::String(text) => text.iter().map(|unit| if (32..127).contains(unit) { 2.0 } else { 5.0 }).sum(),
            Self::Array(items) => items.iter().map(|item| 8.0 + item.weight()).sum(),
            Self::Record(fields) => fields.iter().map(|(_, value)| 1.0 + value.weight()).sum(),
            Self::Number(_) => 20.0,
            other => f64::from(u8::from(other.is_truthy())),
        }
    }
}

/// As JavaScript source text.
impl fmt::Display for Data {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Undefined => write!(out, "undefined"),
            Self::Null => write!(out, "null"),
            Self::Bool(truth) => write!(out, "{truth}"),
            Self::Number(number) if *number == 0.0 && number.is_sign_negative() => write!(out, "-0"),
            Self::Number(number) => write!(out, "{}", number_to_string(*number)),
            Self::String(text) => write!(out, "{}", quoted(text)),
            Self::Array(items) => write!(out, "[{}]", items.iter().map(Data::to_string).collect::<Vec<_>>().join(", ")),
            Self::Record(fields) if fields.is_empty() => write!(out, "{{}}"),
            Self::Record(fields) => {
                let field = |(name, value): &(Text, Data)| {
                    let plain = String::from_utf16_lossy(name);
                    let is_word = plain.starts_with(|c: char| c.is_ascii_alphabetic())
                        && plain.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
                    format!("{}: {value}", if is_word { plain } else { quoted(name) })
                };
                write!(out, "{{ {} }}", fields.iter().map(field).collect::<Vec<_>>().join(", "))
            }
        }
    }
}

fn quoted(text: &[u16]) -> String {
    let escape = |unit: &u16| match *unit {
        0x22 => "\\\"".into(),
        0x5c => "\\\\".into(),
        0x0a => "\\n".into(),
        0x09 => "\\t".into(),
        0x20..0x7f => char::from(*unit as u8).to_string(),
        other => format!("\\u{other:04x}"),
    };
    format!("\"{}\"", text.iter().map(escape).collect::<String>())
}

/// How `<` ranks two values.
pub fn order(left: &Data, right: &Data) -> Option<Ordering> {
    let is_text = |value: &Data| matches!(value, Data::String(_)) || value.is_object();
    match is_text(left) && is_text(right) {
        true => Some(left.to_text().cmp(&right.to_text())),
        false => left.to_number().partial_cmp(&right.to_number()),
    }
}

pub fn join(items: &[Data], separator: &[u16]) -> Text {
    let piece =
        |item: &Data| if matches!(item, Data::Undefined | Data::Null) { Vec::new() } else { item.to_text().to_vec() };
    items.iter().map(piece).collect::<Vec<_>>().join(separator).into()
}

pub fn number_to_string(number: f64) -> String {
    ryu_js::Buffer::new().format(number).to_owned()
}

pub fn trimmed(text: &[u16]) -> &[u16] {
    let spaces = Units::spaces();
    let start = text.iter().position(|unit| !spaces.contains(*unit)).unwrap_or(text.len());
    &text[start..text.iter().rposition(|unit| !spaces.contains(*unit)).map_or(start, |last| last + 1)]
}

fn parse_number(text: &[u16]) -> f64 {
    let text = String::from_utf16_lossy(trimmed(text));
    let radix = [("0x", 16), ("0o", 8), ("0b", 2)]
        .into_iter()
        .find(|(prefix, _)| text.to_ascii_lowercase().starts_with(prefix));
    match (radix, text.trim_start_matches(['+', '-'])) {
        _ if text.is_empty() => 0.0,
        (Some((_, radix)), _) => parse_digits(&text[2..], radix).unwrap_or(f64::NAN),
        (_, digits) if digits == "Infinity" || digits.starts_with(|c: char| c.is_ascii_digit() || c == '.') => {
            text.parse().unwrap_or(f64::NAN)
        }
        _ => f64::NAN,
    }
}

/// `radix` is a power of two.
fn parse_digits(digits: &str, radix: u32) -> Option<f64> {
    let (mut leading, mut scale) = (0_u128, 1.0);
    for digit in digits.chars().map(|digit| digit.to_digit(radix)) {
        if leading < 1 << 120 {
            leading = leading * u128::from(radix) + u128::from(digit?);
        } else {
            // The digits that no longer fit can only break a tie in the rounding.
            (leading, scale) = (leading | u128::from(digit? != 0), scale * f64::from(radix));
        }
    }
    (!digits.is_empty()).then_some(leading as f64 * scale)
}

pub fn to_int32(number: f64) -> i32 {
    match number.abs() {
        ..9e18 => number as i64 as i32,
        ..f64::INFINITY => number.rem_euclid(4_294_967_296.0) as u32 as i32,
        _ => 0,
    }
}

/// `None` for an operator that is not arithmetic, and for a power that engines may round differently.
pub fn arithmetic(op: BinaryOp, left: f64, right: f64) -> Option<f64> {
    let (bits, other) = (to_int32(left), to_int32(right));
    Some(match op {
        BinaryOp::Add => left + right,
        BinaryOp::Sub => left - right,
        BinaryOp::Mul => left * right,
        BinaryOp::Div => left / right,
        // Whole numbers divide many times faster.
        BinaryOp::Mod if bits > 0 && other > 0 && (left, right) == (bits.into(), other.into()) => (bits % other).into(),
        BinaryOp::Mod => left % right,
        BinaryOp::BitAnd => (bits & other).into(),
        BinaryOp::BitOr => (bits | other).into(),
        BinaryOp::BitXor => (bits ^ other).into(),
        BinaryOp::LShift => bits.wrapping_shl(other as u32).into(),
        BinaryOp::RShift => bits.wrapping_shr(other as u32).into(),
        BinaryOp::ZeroFillRShift => (bits as u32).wrapping_shr(other as u32).into(),
        BinaryOp::Exp => {
            let power = left.powf(right);
            let is_exact =
                left.fract() == 0.0 && right.fract() == 0.0 && (left == 2.0 || (right >= 0.0 && power.abs() < 9e15));
            return is_exact.then_some(power).or((right == 2.0).then_some(left * left));
        }
        _ => return None,
    })
}
