//! What built-ins write to their subject.

use super::library::Call;
use super::*;
use crate::builtins::{Member, Owner, Writes};

impl Solver<'_, '_> {
    pub(super) fn write_subject(&mut self, call: &Call) {
        let (subject, args, nothing) = (&call.subject, call.args, &Value::default());
        let append = |this: &mut Self, key: Key, value: &Value, count: &Count| {
            this.set_any(subject, &key.into(), value, Write::Append, count)
        };
        match call.row.writes {
            Writes::Nothing | Writes::Advances => {}
            Writes::InPlace if call.member() == Some(Member::CaptureStackTrace) => {
                self.set(subject, Key::of("stack"), &Kinds::TEXT.into(), Write::Define)
            }
            Writes::InPlace if call.owner() == Some(Owner::UrlSearchParams) => {
                append(self, Key::Index, &Kinds::TEXT.into(), &Count::One)
            }
            Writes::InPlace if call.owner() == Some(Owner::Date) => {
                self.set(subject, Key::Index, &Kinds::NUMBER.into(), Write::Overwrite)
            }
            Writes::InPlace | Writes::RemovesOne | Writes::RemovesKey | Writes::Clears => {
                self.set(subject, Key::Index, nothing, Write::Rearrange)
            }
            Writes::Appends => {
                self.branch(!args.fixed.is_empty(), |this| append(this, Key::Index, &args.any(), &args.count()))
            }
            Writes::Splices => self.branch(false, |this| append(this, Key::Index, &args.skip(2).any(), &args.count())),
            Writes::Fills => {
                let is_array = call.owner() == Some(Owner::Array);
                self.set(
                    subject,
                    Key::Index,
                    &if is_array { args.get(0) } else { Kinds::NUMBER.into() },
                    Write::Overwrite,
                )
            }
            Writes::SetsKey => {
                append(self, Key::Index, &args.get(1), &Count::One);
                self.branch(false, |this| this.set(subject, Key::Keys, &args.get(0), Write::Overwrite));
            }
            Writes::AddsKey => append(self, Key::Index, &args.get(0), &Count::One),
            Writes::Assigns => args.skip(1).each().for_each(|source| self.assign(subject, source)),
            Writes::SetsProperty | Writes::RemovesProperty => {
                let (keys, how) = (
                    self.keys_of(&args.get(1)),
                    if call.row.writes == Writes::SetsProperty { Write::Assign } else { Write::Delete },
                );
                self.set_any(subject, &keys, &args.get(2), how, &Count::UNKNOWN);
            }
            Writes::Defines => self.define(call),
            Writes::Freezes => {
                self.branch(call.member() == Some(Member::Freeze), |this| this.apply(Use::Freeze, subject))
            }
        }
    }

    fn define(&mut self, call: &Call) {
        let (subject, args) = (&call.subject, call.args);
        let mut descriptors = vec![];
        match call.member() {
            Some(Member::SetPrototypeOf) => return self.set(subject, Key::Prototype, &args.get(1), Write::Assign),
            Some(Member::DefineProperty) => descriptors.push((self.keys_of(&args.get(1)), args.get(2))),
            _ => {
                for node in args.get(1).ids {
                    let is_listed = self.object(node).is_some() && self.stored(node, &Key::Spread).is_empty();
                    for key in if is_listed { self.own_keys(node) } else { vec![Key::Any] } {
                        descriptors.push((key.clone().into(), self.get(&node.into(), key, Read::Own)));
                    }
                }
                self.work(&Count::UNKNOWN);
            }
        }
        for (keys, descriptor) in descriptors {
            for name in ["configurable", "enumerable", "writable"] {
                self.get(&descriptor, Key::of(name), Read::Plain);
            }
            for (name, how) in [("value", Write::Define), ("get", Write::Getter), ("set", Write::Setter)] {
                let value = self.get(&descriptor, Key::of(name), Read::Plain);
                if how == Write::Define || !value.ids.is_empty() {
                    self.branch(false, |this| {
                        this.set_any(subject, &keys, &value.clone().or(Kinds::NULLISH), how, &Count::UNKNOWN)
                    });
                }
            }
        }
        // The property may be read-only.
        subject.ids.iter().for_each(|it| _ = self.flag(*it, Flags::MAY_BE_FROZEN));
    }
}
