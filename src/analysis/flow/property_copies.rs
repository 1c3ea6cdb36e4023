//! Copies the properties of one object to another, as a spread and `Object.assign` do.

use super::interpreter::Interpreter;
use super::log::*;
use super::properties::may_be_a_word;
use super::state::Key;
use super::value::{Value, kinds};
use crate::base::interval::Interval;
use crate::builtins::Shape;
use crate::frontend::ir::{Assignment, Span};

impl Interpreter<'_> {
    /// `Object.assign(target, source)`, or with `Assignment::Declares` a spread in an object literal.
    pub fn copy_properties(&mut self, target: &Value, source: &Value, how: Assignment, span: Span) {
        self.note_use(source, Uses::RECORD);
        self.notice_unseen(source, span);
        if how != Assignment::Declares {
            target.objects().for_each(|object| self.note_any_name(object));
            self.unseen_accessor(target, &Value::of(kinds::STRING), Some(source), span);
        }
        if self.copy_exactly(target, source, how, span) {
            return;
        }
        source.objects().for_each(|object| _ = self.load(object, &Key::Keys, span));
        let has_setters = how != Assignment::Declares
            && target.objects().any(|object| self.has_accessors(object) || self.is_list(object));
        for found in &source.refs {
            self.notice_key_order(found.object, span);
            for name in self.own_names(found.object) {
                let copy = |this: &mut Self| {
                    let value = this.member(&source.part(found), &Value::string(name.clone()), span);
                    // A property that may be missing leaves the old one in place.
                    let is_sure = source.refs.len() == 1
                        && source.kinds == 0
                        && !value.may_be(kinds::UNDEFINED)
                        && this.is_enumerable(found.object);
                    if has_setters {
                        let set = |this: &mut Self| {
                            (this.set_member(target, &Value::string(name.clone()), value, how, span), Value::default())
                                .1
                        };
                        return if is_sure { set(this) } else { this.maybe(set) };
                    }
                    for object in target.objects().filter(|object| !this.log[*object].frozen).collect::<Vec<_>>() {
                        let certain = is_sure && target.refs.len() == 1 && !this.log[object].locked;
                        this.put_named(object, &name, value.clone(), certain, span);
                    }
                    Value::default()
                };
                if source.refs.len() > 1 && self.has_accessors(found.object) {
                    self.maybe(copy)
                } else {
                    copy(self)
                };
            }
        }
        self.copy_computed(target, source, has_setters, span);
    }

    /// The methods on a prototype, and the parts of a function or an error, are not copied.
    fn is_enumerable(&self, object: ObjectId) -> bool {
        self.shape(object) == Some(Shape::Record) && self.state.get(object, &Key::Name("constructor".into())).is_none()
    }

    fn copy_computed(&mut self, target: &Value, source: &Value, has_setters: bool, span: Span) {
        let mut indexed = source.narrowed(kinds::STRING, true);
        indexed.refs.retain(|found| {
            self.shape(found.object) != Some(Shape::Record)
                || self.log[found.object].escaped
                || self.state.get(found.object, &Key::Items).is_some()
        });
        if indexed.is_never() {
            return;
        }
        let (values, keys) = (self.computed_values(&indexed, span), self.computed_keys(&indexed, span));
        let count = self.own_count(&indexed, span);
        self.work("...", source, count.clone(), Work::Scan, span);
        if has_setters && !target.objects().all(|object| self.is_list(object) && !may_be_a_word(&keys)) {
            self.record(span, EventKind::UnknownCost("a copy that may call setters".into()));
            return self.any_sequence(span, 1, &mut |this, _| {
                this.set_member(target, &keys, values.clone(), Assignment::Replaces, span)
            });
        }
        for object in target.objects().filter(|object| !self.log[*object].frozen).collect::<Vec<_>>() {
            self.forget_positions(object, span);
            if self.is_list(object) && !indexed.objects().all(|it| self.is_list(it) && !self.log[it].sparse) {
                self.learn(object, |info| &mut info.sparse);
            }
            let old = self.own_length(object, span);
            let length = self.derived(Interval::LENGTHS, &[&old, &count], |new| {
                vec![new.at_least(&old), new.at_most(&old + &count)]
            });
            self.record(span, EventKind::Grows { object, length: length.clone(), growth: Growth::By(count.clone()) });
            self.loads_many(object, &values, span);
            self.put_under_any_name(object, &keys, &values, span);
            self.put(object, Key::Items, values.clone(), true, span);
            self.put(object, Key::Keys, keys.clone(), true, span);
            self.set_length(object, Value::length(length), target.refs.len() == 1, span);
        }
    }
}
