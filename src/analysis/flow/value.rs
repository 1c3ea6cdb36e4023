//! What is known of a value: its kinds, the objects that it may be, and its size.

use std::rc::Rc;

pub use super::flags::{kinds, provenance, traits};
use super::forms::Form;
use super::log::{ObjectId, PoolId, RegionId};
use crate::base::interval::Interval;
use crate::base::js_value::Data;
use crate::frontend::ir::{Atom, SYMBOL_KEY, Span};
use crate::solver::linear::{Fact, Lin, Symbol};

/// A counter that starts below this cannot reach 2^53 in the time that a call has.
pub const SMALL: f64 = (1_u64 << 48) as f64;

#[derive(Clone, Debug, Default)]
pub struct Value {
    pub kinds: u8,
    pub refs: Vec<Ref>,
    /// A number's value, a boolean as 0 or 1, or the length of a string or of an array that is never resized.
    pub measure: Option<Lin>,
    /// Bounds on the measure, and empty if no alternative has one.
    pub range: Interval,
    pub traits: u8,
    /// If it is a number, it is NaN.
    pub is_nan: bool,
    /// If it is a string, it has one code point at most.
    pub is_character: bool,
    /// Where `measure` is unknown because the value was one of many: the stores that bound it.
    pub pools: Vec<PoolId>,
    /// The string, or the name that a symbol has as a key.
    pub text: Option<Atom>,
    /// All the strings that it may be, if they are few.
    pub options: Option<Rc<[Atom]>>,
    /// The code units of a string.
    pub alphabet: Interval,
    /// The places that built this string.
    pub texts: Vec<ObjectId>,
    pub provenance: u16,
    /// The loop that carries this flag from one iteration to the next.
    pub latch: Option<RegionId>,
    /// The numbers that alone determine this key, or this row of a table.
    pub determined_by: Option<Rc<[Symbol]>>,
    /// How this key is made, or the way to this row.
    pub form: Option<Form>,
    /// What names it, where it is no number. Two values with one identity are the same.
    pub identity: Option<Symbol>,
    pub lookup: Option<Rc<Lookup>>,
    /// Where it was read.
    pub slot: Option<Rc<Slot>>,
    /// Facts that hold unless it is undefined or NaN: the elements that it comes from exist.
    pub if_present: Option<Rc<[Fact]>>,
    /// In a stored value: that an earlier call may have left it there.
    pub carried: Option<Carried>,
    /// In a stored value: that the newest of the objects which share the cell may not have the property yet.
    pub may_be_unset: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct Carried {
    pub write: Span,
    /// The branch on which it has survived, where the other one overwrote it.
    pub branch: Option<(Symbol, bool)>,
}

/// The search that gave a value: `memo.has(key)`, `memo[i][j]`, `regex.exec(text)`.
#[derive(Clone, Debug, PartialEq)]
pub struct Lookup {
    pub table: ObjectId,
    pub key: Option<Rc<[Symbol]>>,
    pub path: Option<Form>,
    /// The region of the search, and how many recursive calls had been walked by then.
    pub read_in: (RegionId, u32),
    /// The value tells whether there is an entry, not what it is.
    pub presence: bool,
    /// The value is the name of the entry's type.
    pub is_type: bool,
    /// The value may be a null from elsewhere, which tells nothing of the entry.
    pub may_be_other: bool,
}

/// One element of one array or table.
#[derive(Debug, PartialEq)]
pub struct Slot {
    pub table: Table,
    pub index: Lin,
    /// Where the table itself was read, if it is one of many.
    pub row: Option<Rc<Slot>>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Table {
    Object(ObjectId),
    /// A string among the arguments, by its length.
    Text(Symbol),
}

/// One object that a value may be.
#[derive(Clone, Debug)]
pub struct Ref {
    pub object: ObjectId,
    /// Of the many objects that one place makes, it is the one made in this iteration.
    pub is_newest: bool,
    /// The branches that must have been taken for the value to be this object.
    pub branches: Vec<(Symbol, bool)>,
    pub trail: Option<Rc<Trail>>,
}

/// The names that an object went by, the latest first.
#[derive(Debug)]
pub struct Trail {
    pub span: Span,
    pub name: Atom,
    pub before: Option<Rc<Trail>>,
}

impl Value {
    pub fn of(kinds: u8) -> Self {
        let mut range = Interval::EMPTY;
        for (kind, possible) in [
            (kinds::BOOL, Interval::whole(0.0, 1.0)),
            (kinds::STRING, Interval::LENGTHS),
            (kinds::BIGINT, Interval::INTEGERS),
            (kinds::NUMBER | kinds::FOREIGN, Interval::ALL),
        ] {
            range = if kinds & kind != 0 { range.join(possible) } else { range };
        }
        let alphabet = if kinds & kinds::STRING != 0 { Interval::whole(0.0, 65535.0) } else { Interval::EMPTY };
        let traits = match kinds {
            _ if kinds & (kinds::NUMBER | kinds::FOREIGN) != 0 => traits::ANY,
            _ if kinds & kinds::BIGINT != 0 => traits::WIDE | traits::INEXACT,
            _ => 0,
        };
        Self { kinds, range, alphabet, traits, ..Self::default() }
    }

    pub fn undefined() -> Self {
        Self::of(kinds::UNDEFINED)
    }

    pub fn foreign() -> Self {
        Self::of(u8::MAX).with_provenance(provenance::LOOSE)
    }

    pub fn boolean(truth: bool) -> Self {
        Self { kinds: kinds::BOOL, ..Self::number(f64::from(u8::from(truth))) }
    }

    pub fn number(number: f64) -> Self {
        if number.is_nan() {
            return Self { is_nan: true, ..Self::of(kinds::NUMBER) };
        }
        let wide = if number.abs() > SMALL { traits::WIDE } else { 0 };
        let traits = if number.is_infinite() { traits::INFINITE | traits::WIDE } else { wide };
        Self { measure: Lin::exact(number), traits, ..Self::number_in(Interval::point(number)) }
    }

    /// `None` for an object, and for a string with a lone surrogate.
    pub fn primitive(data: &Data) -> Option<Self> {
        Some(match data {
            Data::Undefined => Self::undefined(),
            Data::Null => Self::of(kinds::NULL),
            Data::Bool(truth) => Self::boolean(*truth),
            Data::Number(number) => Self::number(*number),
            Data::String(text) => Self::string(String::from_utf16(text).ok()?.into()),
            _ => return None,
        })
    }

    pub fn symbol(name: &str) -> Self {
        Self { text: Some(format!("{SYMBOL_KEY}{name}").into()), ..Self::of(kinds::SYMBOL) }
    }

    /// A count, a position or a code: never NaN, and far too small to be rounded.
    pub fn number_in(range: Interval) -> Self {
        Self { kinds: kinds::NUMBER, range, ..Self::default() }
    }

    pub fn length(length: Lin) -> Self {
        match length.as_constant() {
            Some(constant) => Self::number(constant as f64),
            None => Self { measure: Some(length), ..Self::number_in(Interval::LENGTHS) },
        }
    }

    pub fn string(text: Atom) -> Self {
        let alphabet = text.encode_utf16().fold(Interval::EMPTY, |all, unit| all.join(Interval::point(unit.into())));
        let length = Self::number(text.encode_utf16().count() as f64);
        Self {
            kinds: kinds::STRING,
            options: Some([text.clone()].into()),
            text: Some(text),
            alphabet,
            determined_by: Some(Rc::new([])),
            ..length
        }
    }

    pub fn object(object: ObjectId) -> Self {
        Self { refs: vec![Ref { object, is_newest: false, branches: Vec::new(), trail: None }], ..Self::default() }
    }

    pub fn with_provenance(mut self, provenance: u16) -> Self {
        self.provenance |= provenance & provenance::DERIVED;
        self
    }

    /// With a flag of [`provenance`] that operations do not pass on.
    pub fn flagged(mut self, flag: u16) -> Self {
        self.provenance |= flag;
        self
    }

    pub fn with_traits(mut self, traits: u8) -> Self {
        self.traits |= traits;
        self
    }

    pub fn without(mut self, traits: u8) -> Self {
        self.traits &= !traits;
        self
    }

    pub fn has(&self, traits: u8) -> bool {
        self.traits & traits != 0
    }

    /// Its kinds may not be all that it can be.
    pub fn is_open(&self) -> bool {
        self.provenance & provenance::OPEN != 0
    }

    /// Whether it may be a string by what the program or a domain says, and not for lack of a type.
    pub fn may_be_text(&self) -> bool {
        self.may_be(kinds::STRING)
            && (!self.is_untyped() || self.provenance & (provenance::TEXT | provenance::PARSED) != 0)
    }

    /// The part of it that may be a string whose length counts towards cost.
    pub fn long_text(&self) -> Option<Value> {
        let counts = !self.is_untyped() || self.provenance & provenance::PARSED != 0;
        let text = (counts && self.may_be(kinds::STRING)).then(|| self.narrowed(kinds::STRING, false));
        text.filter(|text| text.range.high > 64.0)
    }

    /// Whether it may be a string, and nothing limits the length of that.
    pub fn may_be_unlimited_text(&self) -> bool {
        self.may_be(kinds::STRING) && !self.narrowed(kinds::STRING, false).range.is_finite()
    }

    /// The same number, known to lie in `range`.
    pub fn with_range(&self, range: Interval) -> Self {
        match range.is_empty() {
            true => Self { kinds: kinds::UNDEFINED, range: Interval::EMPTY, ..self.clone() },
            false => Self { range, ..self.clone() },
        }
    }

    /// Without what ties it to the numbers and the branches of one iteration.
    pub fn detached(mut self) -> Self {
        for found in &mut self.refs {
            found.is_newest = false;
            found.branches.clear();
        }
        Self { determined_by: None, form: None, identity: None, lookup: None, slot: None, if_present: None, ..self }
    }

    pub fn or_undefined(mut self) -> Self {
        (self.kinds, self.identity) = (self.kinds | kinds::UNDEFINED, None);
        self
    }

    /// What any of the objects that share a cell gives.
    pub fn or_unset(self) -> Self {
        if self.may_be_unset { Self { may_be_unset: false, ..self.or_undefined() } } else { self }
    }

    pub fn is_undefined(&self) -> bool {
        self.kinds == kinds::UNDEFINED && self.refs.is_empty()
    }

    /// No execution gives this value.
    pub fn is_never(&self) -> bool {
        self.kinds == 0 && self.refs.is_empty()
    }

    pub fn may_be(&self, kinds: u8) -> bool {
        self.kinds & kinds != 0
    }

    /// Whether the value is one of these primitives, or else null or undefined.
    pub fn is(&self, kinds: u8) -> bool {
        self.refs.is_empty() && self.may_be(kinds) && self.kinds & !(kinds | kinds::NULLISH) == 0
    }

    /// Nothing is known of its type, so its measure stands for its use as a number.
    pub fn is_untyped(&self) -> bool {
        self.may_be(kinds::NUMBER)
            && self.may_be(kinds::STRING)
            && (self.provenance & provenance::UNION == 0 || self.may_be(kinds::FOREIGN))
    }

    pub fn objects(&self) -> impl Iterator<Item = ObjectId> + '_ {
        self.refs.iter().map(|found| found.object)
    }

    pub fn only_object(&self) -> Option<ObjectId> {
        if let [only] = &self.refs[..] { Some(only.object) } else { None }
    }

    pub fn constant(&self) -> Option<f64> {
        (self.kinds == kinds::NUMBER && !self.is_nan && self.is_constant()).then_some(self.range.low)
    }

    /// Whether it is one primitive.
    pub fn is_constant(&self) -> bool {
        let is_fixed = match self.kinds {
            kinds::UNDEFINED | kinds::NULL => true,
            kinds::STRING => self.text.is_some(),
            kinds::BOOL => self.range.low == self.range.high,
            kinds::NUMBER => {
                self.is_nan || (self.range.low == self.range.high && !self.has(traits::NAN | traits::INEXACT))
            }
            _ => false,
        };
        is_fixed && self.refs.is_empty() && !self.is_open()
    }

    /// The one primitive that it is.
    pub fn exact(&self) -> Option<Data> {
        self.is_constant().then(|| match self.kinds {
            kinds::NULL => Data::Null,
            kinds::BOOL => Data::Bool(self.range.low == 1.0),
            kinds::NUMBER => Data::Number(if self.is_nan { f64::NAN } else { self.range.low }),
            kinds::STRING => Data::string(self.text.as_deref().unwrap_or_default()),
            _ => Data::Undefined,
        })
    }

    /// The one object that it is.
    pub fn sure_object(&self) -> Option<ObjectId> {
        self.only_object().filter(|_| self.kinds == 0 && !self.is_open())
    }

    /// NaN is the same as itself.
    pub fn is_same_constant(&self, other: &Value) -> bool {
        let is_alike = self.kinds == other.kinds && self.is_constant() && other.is_constant();
        is_alike
            && (self.may_be(kinds::NULLISH)
                || (self.range.low.to_bits(), self.is_nan, &self.text)
                    == (other.range.low.to_bits(), other.is_nan, &other.text))
    }

    /// Only this one of its objects.
    pub fn part(&self, found: &Ref) -> Value {
        let is_untyped = self.is_untyped();
        let kept = if is_untyped { self.clone() } else { self.narrowed(0, true) };
        Value { refs: vec![found.clone()], kinds: if is_untyped { self.kinds & kinds::PRIMITIVE } else { 0 }, ..kept }
    }

    /// Keeps only these kinds of primitive, and objects only if `objects`.
    pub fn narrowed(&self, kinds: u8, objects: bool) -> Value {
        let mut value = Value { kinds: self.kinds & (kinds | kinds::FOREIGN), ..self.clone() };
        if !objects {
            value.refs.clear();
        }
        if value.refs.is_empty() && value.kinds & !kinds::NULLISH == 0 {
            value = Value {
                kinds: value.kinds,
                provenance: value.provenance,
                latch: value.latch,
                carried: value.carried,
                lookup: value.lookup,
                ..Value::default()
            };
        }
        // A union has no one range, but its strings may be known.
        if let Some(options) = value.options.as_ref().filter(|_| self.provenance & provenance::UNION != 0)
            && value.is(kinds::STRING)
        {
            let lengths = options.iter().map(|text| Interval::point(text.encode_utf16().count() as f64));
            (value.range, value.measure) = (lengths.fold(Interval::EMPTY, Interval::join), None);
        }
        value
    }

    /// The objects and the built strings that it may be.
    pub fn held(&self) -> impl Iterator<Item = ObjectId> {
        self.objects().chain(self.texts.iter().copied())
    }
}

pub fn union<T: Copy + PartialEq>(left: &[T], right: &[T]) -> Vec<T> {
    left.iter().chain(right.iter().filter(|item| !left.contains(item))).copied().collect()
}
