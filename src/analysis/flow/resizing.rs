//! The built-ins that change a container, and what they do to its length.

use super::interpreter::Interpreter;
use super::library::Use;
use super::lineage::Filling;
use super::log::*;
use super::mutation::any_element;
use super::state::Key;
use super::value::{Value, provenance};
use crate::base::interval::Interval;
use crate::builtins::{Member, Shape, Writes};
use crate::frontend::ir::{Assignment, Span};
use crate::solver::linear::Lin;

impl Interpreter<'_> {
    /// What a built-in does to its subject.
    pub fn mutate(&mut self, call: &Use) {
        let Use { subject, args, span, .. } = call;
        let (first, second, span) = (args.get(0), args.get(1), *span);
        match call.row.writes {
            Writes::Nothing | Writes::Advances => return,
            Writes::SetsProperty => return self.set_member(subject, &first, second, Assignment::Replaces, span),
            Writes::RemovesProperty => return drop(self.delete(subject, &first, span)),
            Writes::Freezes => return self.freeze(subject, call.is(Member::Freeze), span),
            // The mark that a compiler leaves on the exports of a module.
            Writes::Defines if first.text.as_deref() == Some("__esModule") => return,
            Writes::SetsKey => self.saves(subject, &first, Some(&second), true, span),
            Writes::AddsKey => self.saves(subject, &first, Some(&Value::default()), true, span),
            Writes::RemovesKey => self.saves(subject, &first, None, true, span),
            _ => {}
        }
        self.each_written(subject, &args.each().collect::<Vec<_>>(), span, |this, found, certain| {
            let object = found.object;
            if let ObjectKind::Builtin(global) = this.log[object].kind.clone() {
                return this.replaces_builtin(&global.path, span);
            }
            match call.row.writes {
                Writes::Assigns => {}
                Writes::Defines => {
                    if call.is(Member::SetPrototypeOf) {
                        this.notice_new_parent(object, span);
                    }
                    this.note_definition(object);
                    this.lock(object, span);
                    this.unmodelled("a property definition", &[subject, &first, &second], span);
                }
                Writes::SetsKey | Writes::AddsKey => {
                    this.forget_positions(object, span);
                    this.loads(object, &first, span);
                    if call.row.writes == Writes::SetsKey {
                        this.loads(object, &second, span);
                        this.displace(object, &first, &second, span);
                        this.put_one(object, Key::Items, second.clone(), true, span);
                    }
                    this.add_key(object, &first, certain, span);
                }
                Writes::RemovesKey => this.remove_key(object, certain, span),
                Writes::Clears => this.truncate(object, &Value::number(0.0), certain, span),
                Writes::Splices if args.count().as_constant() == Some(1) && first.constant() == Some(0.0) => {
                    this.truncate(object, &first, certain, span)
                }
                Writes::Fills => this.fill(call, object, certain),
                Writes::InPlace if call.is(Member::CopyWithin) => {
                    this.rearrange(object, span);
                    let copies = this.contents(object, span);
                    this.note_put(object, &Key::Items, &copies, Filling::Any, span);
                }
                Writes::InPlace => this.rearrange(object, span),
                _ => this.splice(call, object, certain),
            }
        });
        if call.row.writes == Writes::SetsKey {
            self.note_stored(subject, &first, &second, true);
        }
        if call.row.writes == Writes::Assigns {
            self.assign_all(call);
        }
    }

    fn assign_all(&mut self, Use { subject, args, span, .. }: &Use) {
        let mut target = subject.narrowed(0, true);
        target.refs.retain(|found| !matches!(self.log[found.object].kind, ObjectKind::Builtin(_)));
        args.fixed.iter().for_each(|source| self.copy_properties(&target, source, Assignment::Replaces, *span));
        if let Some((source, count)) = &args.more {
            let list = self.array(
                &super::expressions::Arguments {
                    more: Some((Value::undefined(), count.clone())),
                    ..Default::default()
                },
                *span,
                17,
            );
            self.log.events.pop();
            self.visit_each(&list, *span, &mut |this| {
                this.copy_properties(&target, source, Assignment::Replaces, *span)
            });
        }
    }

    fn freeze(&mut self, subject: &Value, is_deep: bool, span: Span) {
        for found in &subject.refs {
            let info = &self.log[found.object];
            let is_sure = subject.sure_object().is_some()
                && !info.many
                && !info.escaped
                && self.state.certain
                && !self.is_delayed();
            // A frozen `Map` still takes entries, and a call may freeze an object that it has written to.
            let is_plain = matches!(self.shape(found.object), Some(Shape::Record | Shape::Array));
            if is_deep && is_sure && is_plain && self.phase == Origin::Module {
                self.log.object_mut(found.object).frozen = true;
            } else if !info.frozen && !matches!(info.kind, ObjectKind::Builtin(_)) {
                if info.origin != self.phase {
                    self.writes(found, span);
                }
                self.lock(found.object, span);
            }
        }
    }

    /// A later write to the object may be refused, in a later call too.
    fn lock(&mut self, object: ObjectId, span: Span) {
        self.learn(object, |info| &mut info.locked);
        if self.phase == Origin::EarlierCall && self.replay.is_none() {
            self.put(object, Key::Lock, Value::boolean(true), false, span);
        }
    }

    pub fn set_length(&mut self, object: ObjectId, length: Value, certain: bool, span: Span) {
        self.learn(object, |info| &mut info.resized);
        let is_empty = length.constant() == Some(0.0) && certain && self.is_strong(object, &Key::Length);
        self.put(object, Key::Length, length, certain, span);
        if is_empty {
            self.record(span, EventKind::Discards(object));
        }
        if is_empty && self.state.pending.is_empty() && !self.is_untyped(object) && !self.log[object].has_non_indexes {
            let is_element =
                |key: &Key| matches!(key, Key::Items | Key::Keys | Key::Index(_) | Key::Entry(_) | Key::Rest);
            self.state.cells_mut(object).retain(|(key, _)| !is_element(key));
        }
    }

    /// The length that a write starts from. For a record it counts the computed keys alone.
    pub fn own_length(&mut self, object: ObjectId, span: Span) -> Lin {
        if self.is_untyped(object) || self.log[object].many {
            return self.stored_length(&Value::object(object), span).measure.unwrap_or_default();
        }
        self.peek(object, &Key::Length, span).and_then(|length| length.measure).unwrap_or_default()
    }

    /// The length, without counting as a read of it.
    pub fn size_quietly(&mut self, value: &Value, span: Span) -> Lin {
        let events = self.log.events.len();
        let length = self.size(value, span);
        self.log.events.truncate(events);
        length
    }

    /// Elements that were told apart by position no longer are.
    pub fn forget_positions(&mut self, object: ObjectId, span: Span) {
        let is_placed = |key: &Key| matches!(key, Key::Index(_) | Key::Entry(_) | Key::Rest);
        if !self.state.cells(object).iter().any(|(key, _)| is_placed(key)) || self.log[object].kind == ObjectKind::Bound
        {
            return;
        }
        let events = self.log.events.len();
        let (any, keys) = (self.contents(object, span), self.entry_keys(object, span));
        // A replay that loses the order of tasks takes events back.
        self.log
            .events
            .extract_if(events.min(self.log.events.len()).., |event| {
                matches!(event.what, EventKind::ReadsCarried { .. })
            })
            .for_each(drop);
        let carried =
            self.state.cells(object).iter().filter(|(key, _)| is_placed(key)).find_map(|(_, value)| value.carried);
        self.state.cells_mut(object).retain(|(key, _)| !is_placed(key));
        self.put_back(object, Key::Items, Value { carried, ..any }, true, span);
        if !keys.is_never() {
            self.put_back(object, Key::Keys, keys, true, span);
        }
    }

    pub fn truncate(&mut self, object: ObjectId, length: &Value, certain: bool, span: Span) {
        let number = self.number_of(length, span);
        if number.traits != 0 || !Interval::LENGTHS.contains(number.range) {
            self.may_throw();
        }
        let length = self.count_from(&number, span);
        if length.as_constant() != Some(0) {
            self.forget_positions(object, span);
            self.put(object, Key::Items, Value::undefined(), true, span);
            self.record(span, EventKind::Grows { object, length: length.clone(), growth: Growth::AtIndex });
        }
        self.shrinks(object, span);
        self.set_length(object, Value::length(length), certain, span);
    }

    fn shrinks(&mut self, object: ObjectId, span: Span) {
        self.learn(object, |info| &mut info.shrunk);
        self.record(span, EventKind::Shrinks(object));
    }

    pub fn add_key(&mut self, object: ObjectId, key: &Value, certain: bool, span: Span) {
        self.flatten(key, span);
        self.notice_new_key(object, key);
        let old = self.own_length(object, span);
        let length = self.derived(Interval::LENGTHS, &[&old], |new| vec![new.at_least(&old), new.at_most(&old + 1)]);
        self.record(
            span,
            EventKind::Grows { object, length: length.clone(), growth: Growth::ByKey(key.clone().into()) },
        );
        self.put_one(object, Key::Keys, key.clone(), true, span);
        self.set_length(object, Value::length(length), certain, span);
    }

    pub fn remove_key(&mut self, object: ObjectId, certain: bool, span: Span) {
        self.forget_positions(object, span);
        let old = self.own_length(object, span);
        let length = self.derived(Interval::LENGTHS, &[&old], |new| vec![new.at_most(&old), new.at_least(&old - 1)]);
        self.usually(&length, length.equals(&old - 1));
        self.shrinks(object, span);
        self.set_length(object, Value::length(length), certain, span);
    }

    fn fill(&mut self, call: &Use, object: ObjectId, certain: bool) {
        let (span, class) = (call.span, self.log[object].class);
        let value = match self.shape(object) {
            Some(Shape::Typed) if call.is(Member::Fill) => self.as_element(class, &call.args.get(0), span),
            _ if call.is(Member::Fill) => call.args.get(0),
            _ => any_element(class).with_provenance(call.args.get(0).provenance | provenance::LOOSE),
        };
        self.forget_positions(object, span);
        self.displace(object, &Value::undefined(), &value, span);
        let is_whole = call.is(Member::Fill) && matches!(call.args.count().as_constant(), Some(0 | 1));
        self.log.object_mut(object).filled |= is_whole;
        let Object { many, sparse, has_non_indexes, .. } = self.log[object];
        if is_whole && certain && self.state.pending.is_empty() && !(many || sparse || has_non_indexes) {
            self.state.remove(object, &Key::Items);
        } else if self.phase == Origin::Fresh {
            self.overwritten.insert(object);
        }
        self.loads_many(object, &value, span);
        self.put(object, Key::Items, value, true, span);
    }

    /// The same elements in another order, or a new value in an inner slot.
    pub fn rearrange(&mut self, object: ObjectId, span: Span) {
        self.forget_positions(object, span);
        self.state.remove(object, &Key::Result);
        let key = if self.is_list(object) { Key::Items } else { Key::Length };
        let same = self.load(object, &key, span).unwrap_or_default();
        self.note_reordering(object, span);
        self.put_back(object, key, same, false, span);
    }

    fn note_reordering(&mut self, object: ObjectId, span: Span) {
        if self.is_tracing() {
            self.record(span, EventKind::Reorders(object));
        }
    }

    /// How many elements `splice` takes from a list of this length.
    pub fn spliced_count(&mut self, call: &Use, length: &Lin) -> Lin {
        let args = &call.args;
        if args.more.is_some() && args.fixed.len() < 2 {
            return self.up_to(length);
        }
        if args.fixed.is_empty() {
            return Lin::default();
        }
        let rest = length - self.edge(&args.get(0), length, Lin::default(), true, call.span);
        let Some(count) = args.fixed.get(1) else { return rest };
        let count = self.count_from(count, call.span);
        let count = self.extreme(&count, &Lin::default(), true, Interval::LENGTHS);
        if count.as_constant() == Some(0) { count } else { self.extreme(&rest, &count, false, Interval::LENGTHS) }
    }

    /// Adds elements, removes them, or both.
    fn splice(&mut self, call: &Use, object: ObjectId, certain: bool) {
        let (span, writes) = (call.span, call.row.writes);
        self.forget_positions(object, span);
        let old = self.own_length(object, span);
        let (removed, added) = match writes {
            Writes::Appends => (Lin::default(), call.args.clone()),
            Writes::RemovesOne => {
                (self.extreme(&old, &Lin::from(1), false, Interval::whole(0.0, 1.0)), Default::default())
            }
            _ => (self.spliced_count(call, &old), self.after(&call.args, 2)),
        };
        let length = &old - &removed + added.count();
        if removed.as_constant() != Some(0) {
            self.shrinks(object, span);
        }
        if added.count().as_constant() != Some(0) {
            self.log.object_mut(object).appended = true;
            self.record(span, EventKind::Grows { object, length: length.clone(), growth: Growth::By(added.count()) });
        }
        self.loads_all(object, &added, span);
        if !call.is(Member::Push) && !call.is(Member::Pop) {
            self.note_reordering(object, span);
        }
        self.put_all(object, &added, span);
        let length = if length.is_small() {
            length
        } else {
            self.derived(Interval::LENGTHS, &[&length], |same| vec![same.equals(&length)])
        };
        self.set_length(object, Value::length(length), certain, span);
    }
}
