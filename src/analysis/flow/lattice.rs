//! The join of two values, and the order that goes with it.

use std::rc::Rc;

use super::value::{Carried, Lookup, Ref, Value, kinds, provenance, traits, union};
use crate::base::interval::Interval;
use crate::frontend::ir::Atom;

const MOST_OPTIONS: usize = 12;

impl Value {
    /// Either value. The measure survives only where the two agree on it.
    pub fn join(&self, other: &Value) -> Value {
        if self.is_never() || other.is_never() {
            let known = if self.is_never() { other } else { self };
            return Value { carried: Carried::join(self.carried, other.carried), ..known.clone() };
        }
        // NaN has no size, so it leaves that of the other number as it is.
        let (nan, number) = if self.is_nan { (self, other) } else { (other, self) };
        if nan.is_nan && nan.kinds & !kinds::NULLISH == kinds::NUMBER && number.is(kinds::NUMBER) && !number.is_nan {
            let rest = Value {
                kinds: nan.kinds,
                refs: nan.refs.clone(),
                provenance: nan.provenance,
                carried: nan.carried,
                may_be_unset: nan.may_be_unset,
                ..Value::default()
            };
            return Value { slot: None, if_present: None, ..number.join(&rest.with_traits(traits::NAN)) };
        }
        let mut refs = self.refs.clone();
        for theirs in &other.refs {
            match refs.iter_mut().find(|mine| mine.object == theirs.object) {
                Some(mine) => {
                    mine.is_newest &= theirs.is_newest;
                    mine.branches.retain(|branch| theirs.branches.contains(branch));
                }
                None => refs.push(theirs.clone()),
            }
        }
        let (mine, theirs) = (!self.range.is_empty(), !other.range.is_empty());
        let strings = (self.may_be(kinds::STRING), other.may_be(kinds::STRING));
        let named = kinds::STRING | kinds::SYMBOL;
        let present = |value: &Value| value.kinds & !kinds::NULLISH != 0 || !value.refs.is_empty();
        let numbers = (self.may_be(kinds::NUMBER), other.may_be(kinds::NUMBER));
        let is_mixed = self.is_unlike(other);
        let zeros_differ =
            self.constant().zip(other.constant()).is_some_and(|(a, b)| a == b && a.to_bits() != b.to_bits());
        Value {
            kinds: self.kinds | other.kinds,
            refs,
            measure: agreed((mine, theirs), &self.measure, &other.measure).filter(|_| !is_mixed),
            range: if is_mixed { Interval::ALL } else { self.range.join(other.range) },
            traits: self.traits | other.traits | if is_mixed || zeros_differ { traits::ANY } else { 0 },
            is_nan: agreed(numbers, &Some(self.is_nan), &Some(other.is_nan)) == Some(true),
            is_character: agreed(strings, &Some(self.is_character), &Some(other.is_character)) == Some(true),
            pools: union(&self.pools, &other.pools),
            text: agreed((self.may_be(named), other.may_be(named)), &self.text, &other.text),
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
            provenance: self.provenance | other.provenance | self.flags_of_join(other),
            latch: self.latch.or(other.latch),
            determined_by: agreed((present(self), present(other)), &self.determined_by, &other.determined_by),
            form: agreed((present(self), present(other)), &self.form, &other.form),
            identity: agreed((true, true), &self.identity, &other.identity),
            lookup: agreed((present(self), present(other)), &self.lookup, &other.lookup).map(|lookup| {
                if self.lookup == other.lookup {
                    lookup
                } else {
                    Rc::new(Lookup { may_be_other: true, ..(*lookup).clone() })
                }
            }),
            slot: agreed((true, true), &self.slot, &other.slot),
            if_present: agreed((!self.is_undefined(), !other.is_undefined()), &self.if_present, &other.if_present),
            carried: Carried::join(self.carried, other.carried),
            may_be_unset: self.may_be_unset || other.may_be_unset,
        }
    }

    /// One is measured as a number and the other as a string. A short string beside an untyped value is only its default.
    pub fn is_unlike(&self, other: &Value) -> bool {
        [(self, other), (other, self)].into_iter().any(|(text, number)| {
            let is_default = number.is_untyped() && text.range.is_finite();
            text.may_be(kinds::STRING) && !text.is_untyped() && number.may_be(kinds::NUMBER) && !is_default
        })
    }

    /// What the kinds of a join would not tell of its two sides.
    fn flags_of_join(&self, other: &Value) -> u16 {
        let is_either = self.may_be(kinds::NUMBER) || other.may_be(kinds::NUMBER);
        let flags = [
            (provenance::MIXED, self.is_other_sequence(other)),
            (provenance::UNION, self.is_unlike(other)),
            (provenance::TEXT, is_either && (self.may_be_text() || other.may_be_text())),
        ];
        flags.into_iter().filter(|(_, holds)| *holds).fold(0, |all, (flag, _)| all | flag)
    }

    /// Whether one of the two is the main parameter, and the other a sequence that is not.
    fn is_other_sequence(&self, other: &Value) -> bool {
        let is_main = |value: &Value| value.provenance & provenance::MAIN != 0;
        let is_rival = |value: &Value| !is_main(value) && (!value.refs.is_empty() || value.may_be(kinds::STRING));
        (is_main(self) && is_rival(other)) || (is_rival(self) && is_main(other))
    }

    /// Whether joining `other` would add nothing, measures apart.
    pub fn covers(&self, other: &Value) -> bool {
        let is_just_nan = other.is_nan && other.is(kinds::NUMBER) && self.has(traits::NAN);
        other.kinds & !self.kinds == 0
            && (other.provenance | self.flags_of_join(other)) & !self.provenance == 0
            && other.refs.iter().all(|theirs| self.refs.iter().any(|mine| mine.covers(theirs)))
            && (is_just_nan || (self.range.contains(other.range) && other.traits & !self.traits == 0))
            && (!self.is_nan || other.is_nan || !other.may_be(kinds::NUMBER))
            && (!self.is_character || other.is_character || !other.may_be(kinds::STRING))
            && self.alphabet.contains(other.alphabet)
            && (self.text.is_none() || !other.may_be(kinds::STRING | kinds::SYMBOL) || self.text == other.text)
            && (!other.may_be(kinds::STRING)
                || self.options.as_ref().is_none_or(|mine| {
                    other.options.as_ref().is_some_and(|theirs| theirs.iter().all(|text| mine.contains(text)))
                }))
            && other.texts.iter().all(|text| self.texts.contains(text))
            && other.pools.iter().all(|pool| self.pools.contains(pool))
            && (self.carried.is_some() || other.carried.is_none())
            && (self.may_be_unset || !other.may_be_unset)
    }
}

impl Carried {
    fn join(mine: Option<Self>, theirs: Option<Self>) -> Option<Self> {
        match mine.zip(theirs) {
            Some((mine, theirs)) => Some(Self { branch: mine.branch.filter(|_| mine.branch == theirs.branch), ..mine }),
            None => mine.or(theirs),
        }
    }
}

impl Ref {
    fn covers(&self, other: &Ref) -> bool {
        self.object == other.object
            && (!self.is_newest || other.is_newest)
            && self.branches.iter().all(|branch| other.branches.contains(branch))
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
