//! What is known of a value: its kinds, the objects that it may be, and its size.

use std::rc::Rc;

use super::log::{ObjectId, PoolId, RegionId};
use crate::analysis::interval::Interval;
use crate::analysis::linear::{Fact, Lin, Symbol};
use crate::ir::{Atom, Span};

const MOST_OPTIONS: usize = 12;

pub mod kinds {
    pub use crate::analysis::primitives::*;

    pub const BIGINT: u8 = 32;
    pub const SYMBOL: u8 = 64;
    /// Anything at all, from code that cannot be seen.
    pub const FOREIGN: u8 = 128;
    pub const PRIMITIVE: u8 = !FOREIGN;
}

/// What a value was computed from, which tells whether an input can steer a test on it.
pub mod taint {
    /// The contents of the input, which the caller chooses.
    pub const DATA: u8 = 1;
    /// A table that the call fills itself.
    pub const TABLE: u8 = 2;
    /// An operation whose results are known only roughly.
    pub const LOOSE: u8 = 4;
    /// The value is the main parameter, or a copy of it. Operations do not pass this on.
    pub const MAIN: u8 = 8;
    /// A property that may be one that every object inherits, which its kinds do not allow for.
    pub const INHERITED: u8 = 16;
}

#[derive(Clone, Debug, Default)]
pub struct Value {
    pub kinds: u8,
    pub refs: Vec<Ref>,
    /// A number's value, a boolean as 0 or 1, or the length of a string or of an array that is never resized.
    pub measure: Option<Lin>,
    /// Bounds on the measure, and empty if no alternative has one.
    pub range: Interval,
    /// Where `measure` is unknown because the value was one of many: the stores that bound it.
    pub pools: Vec<PoolId>,
    pub text: Option<Atom>,
    /// All the strings that it may be, if they are few.
    pub options: Option<Rc<[Atom]>>,
    /// The code units of a string.
    pub alphabet: Interval,
    /// The places that built this string.
    pub texts: Vec<ObjectId>,
    pub taint: u8,
    /// The loop that carries this flag from one iteration to the next.
    pub latch: Option<RegionId>,
    /// The numbers that alone determine this key, or this row of a table.
    pub determined_by: Option<Rc<[Symbol]>>,
    pub lookup: Option<Rc<Lookup>>,
    /// Where it was read.
    pub slot: Option<Rc<Slot>>,
    /// Facts that hold unless it is undefined or NaN: the elements that it comes from exist.
    pub if_present: Option<Rc<[Fact]>>,
    /// In a stored value: that an earlier call may have left it there.
    pub carried: Option<Carried>,
}

#[derive(Clone, Copy, Debug)]
pub struct Carried {
    pub write: Span,
    /// The branch on which it has survived, where the other one overwrote it.
    pub branch: Option<(Symbol, bool)>,
}

impl Carried {
    fn join(mine: Option<Self>, theirs: Option<Self>) -> Option<Self> {
        match mine.zip(theirs) {
            Some((mine, theirs)) => Some(Self { branch: mine.branch.filter(|_| mine.branch == theirs.branch), ..mine }),
            None => mine.or(theirs),
        }
    }
}

/// The search that gave a value: `memo.has(key)`, `memo[i][j]`, `regex.exec(text)`.
#[derive(Clone, Debug, PartialEq)]
pub struct Lookup {
    pub table: ObjectId,
    pub key: Option<Rc<[Symbol]>>,
    /// The value tells whether there is an entry, not what it is.
    pub presence: bool,
    /// A `Map` tells the key 1 from "1", and both from a property.
    pub key_kinds: u8,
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
    /// The value may well never be this object: it has perhaps been overwritten.
    pub doubtful: bool,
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
        Self { kinds, range, alphabet, ..Self::default() }
    }

    pub fn undefined() -> Self {
        Self::of(kinds::UNDEFINED)
    }

    pub fn foreign() -> Self {
        Self::of(u8::MAX).tainted(taint::LOOSE)
    }

    pub fn boolean(truth: bool) -> Self {
        Self { kinds: kinds::BOOL, ..Self::number(f64::from(u8::from(truth))) }
    }

    pub fn number(number: f64) -> Self {
        let range = if number.is_nan() { Interval::ALL } else { Interval::point(number) };
        Self { kinds: kinds::NUMBER, measure: Lin::exact(number), range, ..Self::default() }
    }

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
        Self {
            refs: vec![Ref { object, doubtful: false, is_newest: false, branches: Vec::new(), trail: None }],
            ..Self::default()
        }
    }

    pub fn tainted(mut self, taint: u8) -> Self {
        self.taint |= taint & !taint::MAIN;
        self
    }

    /// The same number, known to lie in `range`.
    pub fn with_range(&self, range: Interval) -> Self {
        match range.is_empty() {
            true => Self { kinds: kinds::UNDEFINED, range: Interval::EMPTY, ..self.clone() },
            false => Self { range, ..self.clone() },
        }
    }

    /// Without what ties it to the numbers of one iteration.
    pub fn detached(mut self) -> Self {
        self.refs.iter_mut().for_each(|found| found.is_newest = false);
        Self { determined_by: None, lookup: None, slot: None, if_present: None, ..self }
    }

    /// The same, where it may well never be any of its objects.
    pub fn doubted(mut self) -> Self {
        self.refs.iter_mut().for_each(|found| found.doubtful = true);
        self
    }

    pub fn or_undefined(mut self) -> Self {
        self.kinds |= kinds::UNDEFINED;
        self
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
        self.may_be(kinds::NUMBER) && self.may_be(kinds::STRING)
    }

    pub fn objects(&self) -> impl Iterator<Item = ObjectId> + '_ {
        self.refs.iter().map(|found| found.object)
    }

    pub fn only_object(&self) -> Option<ObjectId> {
        if let [only] = &self.refs[..] { Some(only.object) } else { None }
    }

    pub fn constant(&self) -> Option<f64> {
        let known =
            self.measure.as_ref().map_or(Lin::exact(self.range.low).is_none(), |lin| lin.as_constant().is_some());
        let is_number = self.kinds == kinds::NUMBER && self.refs.is_empty();
        (is_number && known && self.range.low == self.range.high).then_some(self.range.low)
    }

    pub fn is_same_constant(&self, other: &Value) -> bool {
        let fixed = |value: &Value| match value.kinds {
            kinds::UNDEFINED | kinds::NULL => true,
            kinds::STRING => value.text.is_some(),
            kinds::BOOL | kinds::NUMBER => value.range.low == value.range.high,
            _ => false,
        };
        let plain = fixed(self) && self.refs.is_empty() && other.refs.is_empty();
        plain && (self.kinds, self.range, &self.text) == (other.kinds, other.range, &other.text)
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
                taint: value.taint,
                latch: value.latch,
                carried: value.carried,
                ..Value::default()
            };
        }
        value
    }

    /// Either value. The measure survives only where the two agree on it.
    pub fn join(&self, other: &Value) -> Value {
        if self.is_never() || other.is_never() {
            let known = if self.is_never() { other } else { self };
            return Value { carried: Carried::join(self.carried, other.carried), ..known.clone() };
        }
        let mut refs = self.refs.clone();
        for theirs in &other.refs {
            match refs.iter_mut().find(|mine| mine.object == theirs.object) {
                Some(mine) => {
                    mine.doubtful &= theirs.doubtful;
                    mine.is_newest &= theirs.is_newest;
                    mine.branches.retain(|branch| theirs.branches.contains(branch));
                }
                None => refs.push(theirs.clone()),
            }
        }
        let (mine, theirs) = (!self.range.is_empty(), !other.range.is_empty());
        let strings = (self.may_be(kinds::STRING), other.may_be(kinds::STRING));
        let present = |value: &Value| value.kinds & !kinds::NULLISH != 0 || !value.refs.is_empty();
        Value {
            kinds: self.kinds | other.kinds,
            refs,
            measure: agreed((mine, theirs), &self.measure, &other.measure),
            range: self.range.join(other.range),
            pools: union(&self.pools, &other.pools),
            text: agreed(strings, &self.text, &other.text),
            options: match (strings, &self.options, &other.options) {
                ((true, true), Some(mine), Some(theirs)) if mine != theirs => {
                    let all: Rc<[Atom]> =
                        mine.iter().chain(theirs.iter().filter(|text| !mine.contains(text))).cloned().collect();
                    (all.len() <= MOST_OPTIONS).then_some(all)
                }
                _ => agreed(strings, &self.options, &other.options),
            },
            alphabet: self.alphabet.join(other.alphabet),
            texts: union(&self.texts, &other.texts),
            taint: self.taint | other.taint,
            latch: self.latch.or(other.latch),
            determined_by: agreed((present(self), present(other)), &self.determined_by, &other.determined_by),
            lookup: agreed((present(self), present(other)), &self.lookup, &other.lookup),
            slot: agreed((true, true), &self.slot, &other.slot),
            if_present: agreed((true, true), &self.if_present, &other.if_present),
            carried: Carried::join(self.carried, other.carried),
        }
    }

    /// Whether joining `other` would add nothing, measures apart.
    pub fn covers(&self, other: &Value) -> bool {
        other.kinds & !self.kinds == 0
            && other.taint & !self.taint == 0
            && other.objects().all(|object| self.objects().any(|mine| mine == object))
            && self.range.contains(other.range)
            && self.alphabet.contains(other.alphabet)
            && (self.text.is_none() || !other.may_be(kinds::STRING) || self.text == other.text)
            && (!other.may_be(kinds::STRING)
                || self.options.as_ref().is_none_or(|mine| {
                    other.options.as_ref().is_some_and(|theirs| theirs.iter().all(|text| mine.contains(text)))
                }))
            && other.texts.iter().all(|text| self.texts.contains(text))
            && other.pools.iter().all(|pool| self.pools.contains(pool))
            && (self.carried.is_some() || other.carried.is_none())
    }
}

/// What both sides say, where a side that it does not apply to has no say.
fn agreed<T: Clone + PartialEq>(applies: (bool, bool), left: &Option<T>, right: &Option<T>) -> Option<T> {
    match applies {
        (true, false) => left.clone(),
        (false, true) => right.clone(),
        _ => left.clone().filter(|_| left == right),
    }
}

pub fn union<T: Copy + PartialEq>(left: &[T], right: &[T]) -> Vec<T> {
    left.iter().chain(right.iter().filter(|item| !left.contains(item))).copied().collect()
}
