//! Reading and writing single cells, and with them variables.

use std::rc::Rc;

use super::log::*;
use super::machine::{Machine, UNBOUNDED};
use super::state::{Cell, Key};
use super::value::{Carried, Ref, Table, Trail, Value, kinds, taint};
use crate::ir::{Assignment, Atom, Span, VarId, VarKind};

impl Machine<'_> {
    /// Whether the cell stands for one place, so that a write replaces what was there.
    pub fn is_strong(&self, object: ObjectId, key: &Key) -> bool {
        !self.log[object].many && !matches!(key, Key::Items | Key::Keys | Key::History(_))
    }

    pub fn load(&mut self, object: ObjectId, key: &Key, span: Span) -> Option<Value> {
        let info = &self.log[object];
        if self.phase == Origin::Fresh && info.origin.is_shared() && !info.frozen {
            let (is_frame, escaped) = (matches!(info.kind, ObjectKind::Frame { .. }), info.escaped);
            self.touched_shared |= !is_frame || matches!(key, Key::Var(var) if self.program[*var].assigned_in_function);
            self.shared_reads.insert(object);
            if escaped && !is_frame && !self.is_callable(object) {
                let what = format!("{}, which unseen code can change", self.describe(object));
                self.record(span, What::Unknown { what, sees_input: false });
            }
        }
        let mut value = match self.state.get(object, key) {
            Some(value) => (**value).clone(),
            None => self.defaults.get(&(object, key.clone()))?.clone(),
        };
        self.spend(value.refs.len() / 2);
        if let Some(Carried { write, branch }) = value.carried.take().filter(|_| self.phase == Origin::Fresh) {
            let (name, declared) = match key {
                Key::Var(var) => (self.program[*var].name.clone(), Some(self.program[*var].span)),
                _ => (self.log[object].name.clone(), self.log[object].span),
            };
            let doubtful = matches!(key, Key::Items | Key::Index(_)) && self.overwritten.contains(&object)
                || self.hazards.may_interrupt(object, key);
            self.record(span, What::ReadsCarried { object, name, declared, write, doubtful, branch });
        }
        if value.measure.is_none()
            && !value.range.is_empty()
            && self.is_strong(object, key)
            && value.constant().is_none()
        {
            // Later reads must see the same symbol.
            value = self.measured(value);
            let carried = self.state.get(object, key).and_then(|stored| stored.carried);
            self.state.set(object, key.clone(), Value { carried, ..value.clone() });
        }
        Some(value)
    }

    /// Puts in doubt the reads of carried state since `first_event` that concern these objects.
    pub fn doubt_carried(&mut self, first_event: usize, is_concerned: impl Fn(&Self, ObjectId) -> bool) {
        for at in first_event..self.log.events.len() {
            if matches!(self.log.events[at].what, What::ReadsCarried { object, .. } if is_concerned(self, object))
                && let What::ReadsCarried { doubtful, .. } = &mut self.log.events[at].what
            {
                *doubtful = true;
            }
        }
    }

    pub fn describe(&self, object: ObjectId) -> String {
        let name = &self.log[object].name;
        if name.is_empty() { "an object".into() } else { format!("`{name}`") }
    }

    /// Fills a cell of an object that has just been made.
    pub fn initialise(&mut self, object: ObjectId, key: Key, value: Value, span: Span) {
        self.put(object, key, value, true, span);
    }

    /// Stores without noting a write. Unless it is `certain` to happen, the old value may survive.
    pub fn put(&mut self, object: ObjectId, key: Key, mut value: Value, certain: bool, span: Span) {
        if !self.state.live {
            return;
        }
        let many = matches!(key, Key::Items | Key::Keys);
        if !matches!(key, Key::History(_)) {
            self.log
                .holdings
                .extend(value.objects().chain(value.texts.iter().copied()).map(|held| (object, held, many)));
        }
        let old = self.state.get(object, &key).map(|old| (**old).clone());
        let is_strong = self.is_strong(object, &key);
        let restores = || {
            self.loaded
                .as_ref()
                .and_then(|state| state.get(object, &key))
                .is_some_and(|first| first.is_same_constant(&value))
        };
        let is_kept =
            is_strong && certain && restores() && !(matches!(key, Key::Name(_)) && value.may_be(kinds::UNDEFINED));
        // An async function that starts as the program loads goes on among the calls.
        let is_late = self.phase == Origin::Module
            && self.is_interleaved
            && self.stack.iter().any(|call| self.program[call.function].is_async)
            && matches!(key, Key::Var(var) if self.program[var].owner.is_none());
        let is_shared = self.phase == Origin::EarlierCall && self.log[object].origin == Origin::Module;
        let left = is_shared.then(|| self.hazards.write_left((object, key.clone()), is_kept, span)).flatten();
        if let Some(write) = left.or(is_late.then_some(span)) {
            value.carried = Some(Carried { write, branch: None });
        }
        if !is_strong {
            value = self.pooled(object, key.clone(), value, span);
        }
        if !is_strong || !certain {
            let fresh = self.log[object].many && certain && !self.has_defaults(object);
            value =
                old.unwrap_or_else(|| if fresh { Value::default() } else { self.absent(object, &key) }).join(&value);
        }
        if !is_strong {
            value.measure = None;
        }
        self.state.set(object, key, value);
    }

    /// A value on its way into a cell that stands for many, where its measure lives on only as a bound.
    pub fn pooled(&mut self, object: ObjectId, key: Key, mut value: Value, span: Span) -> Value {
        value = Value { latch: None, ..value.detached() };
        value.refs.iter_mut().for_each(|found| found.branches.clear());
        let is_data =
            |this: &Self, symbol: crate::analysis::linear::Symbol| matches!(this.log[symbol].source, Source::Data);
        match value.measure.take() {
            _ if value.range.is_finite() || value.range.is_empty() => {}
            Some(measure) => match (measure.terms(), measure.constant) {
                (&[(symbol, 1)], 0) if is_data(self, symbol) => value.pools = vec![UNBOUNDED],
                (&[(symbol, 1)], 0)
                    if matches!(self.log[symbol].source, Source::Drawn(_)) && !value.pools.is_empty() => {}
                _ => {
                    let pool = PoolId(self.pools.insert_full((object, key)).0 as u32);
                    self.record(span, What::Pools(pool, measure));
                    value.pools = vec![pool];
                }
            },
            None if value.pools.is_empty() => value.pools = vec![UNBOUNDED],
            None => {}
        }
        value
    }

    /// Notes a write to an object, and tells whether it takes effect.
    pub fn writes(&mut self, target: &Ref, span: Span) -> bool {
        let info = &self.log[target.object];
        if info.frozen {
            return false;
        }
        let involves = |value: &Rc<Value>| {
            std::iter::successors(value.slot.as_ref(), |slot| slot.row.as_ref())
                .any(|slot| slot.table == Table::Object(target.object))
        };
        self.state.recent.retain(|value| !involves(value));
        self.touched_shared |= info.origin.is_shared() && self.phase == Origin::Fresh;
        if info.origin == Origin::Module && self.phase != Origin::Module {
            self.changing.insert(target.object);
        }
        if info.origin != Origin::Fresh && info.origin != Origin::Instance && self.phase == Origin::Fresh {
            self.record(span, What::Writes(target.clone()));
        }
        true
    }

    pub fn frame(&mut self) -> ObjectId {
        match self.stack.last() {
            Some(activation) => activation.frame,
            None => self.top_frame(None),
        }
    }

    /// Each top-level variable has a frame to itself, so that writing one copies no others.
    fn top_frame(&mut self, var: Option<VarId>) -> ObjectId {
        if let Some(known) = self.top_frames.get(&var) {
            return *known;
        }
        let frame = self.add_object(ObjectKind::Frame { function: None, parent: None }, Origin::Module, None);
        Rc::make_mut(&mut self.top_frames).insert(var, frame);
        frame
    }

    pub fn locate(&mut self, var: VarId) -> Cell {
        let info = &self.program[var];
        let mut frame = self.stack.last().map(|activation| activation.frame).filter(|_| info.owner.is_some());
        while let Some(ObjectKind::Frame { function, parent }) = frame.map(|frame| &self.log[frame].kind)
            && *function != info.owner
        {
            frame = *parent;
        }
        let frame = frame.unwrap_or_else(|| self.top_frame(Some(var)));
        let outlives_iteration = info.per_iteration && info.captured && {
            let mut inner = self.stack.iter().rev().take_while(|activation| activation.frame != frame);
            inner.any(|activation| {
                let closure = &self.log[activation.closure];
                let in_its_loop = closure.region == RegionId::ROOT
                    || self.log.enclosing(self.region).any(|found| found == closure.region);
                closure.origin == self.phase && (closure.many || !in_its_loop)
                    || closure.origin != self.phase && info.owner.is_none()
            })
        };
        (frame, if outlives_iteration { Key::History(var) } else { Key::Var(var) })
    }

    pub fn variable(&mut self, var: VarId, span: Span) -> Value {
        let (frame, key) = self.locate(var);
        let name = &self.program[var].name;
        if self.unsettled.contains(&var) && self.phase == Origin::Fresh {
            let value = self.state.get(frame, &key).map(|value| (**value).clone()).unwrap_or_default();
            let is_fixed = value.objects().all(|object| self.is_callable(object) || self.log[object].frozen);
            if self.program[var].assigned_in_function || !is_fixed {
                return self.unknown(format!("`{name}`, which code that is not followed may change"), &[], span);
            }
        }
        match self.load(frame, &key, span) {
            Some(value) if value.constant().is_some() => value,
            Some(value) if !value.is_never() => self.measured(value),
            _ if self.program[var].kind == VarKind::Undeclared => {
                self.touched_shared = true;
                self.unknown(format!("`{name}`, which is not declared here"), &[], span)
            }
            _ => self.unknown(format!("`{name}`, whose value is not known here"), &[], span),
        }
    }

    pub fn assign(&mut self, var: VarId, mut value: Value, how: Assignment, span: Span) -> Value {
        if !self.state.live {
            return value;
        }
        let info = &self.program[var];
        if value.constant().is_none() {
            value = self.measured(value);
        }
        if info.kind != VarKind::Temporary && info.name != "this" {
            self.name(&mut value, &info.name, if how == Assignment::Declares { info.span } else { span });
        }
        let (frame, key) = self.locate(var);
        if how != Assignment::Declares {
            self.writes(&Value::object(frame).refs[0], span);
            self.relies_on_result(&value);
        }
        if self.log[frame].name.is_empty() {
            let frame = self.log.object_mut(frame);
            frame.name = info.name.clone();
        }
        if info.per_iteration && info.captured {
            self.put(frame, Key::History(var), value.clone(), true, span);
        }
        if key == Key::Var(var) {
            self.put(frame, key, value.clone(), true, span);
        } else if self.state.get(frame, &Key::Var(var)).is_some() {
            self.put(frame, Key::Var(var), value.clone().tainted(taint::LOOSE), false, span);
        }
        value
    }

    /// Gives objects their first name, and notes a further name for those that came from elsewhere.
    pub fn name(&mut self, value: &mut Value, name: &Atom, span: Span) {
        for object in value.objects().chain(value.texts.iter().copied()) {
            if self.log[object].name.is_empty() {
                self.log.object_mut(object).name = name.clone();
            }
        }
        for found in &mut value.refs {
            let is_new_name =
                found.trail.as_ref().map_or(self.log[found.object].name != *name, |last| last.span != span);
            if self.log[found.object].origin != self.phase && is_new_name {
                found.trail = Some(Rc::new(Trail { span, name: name.clone(), before: found.trail.take() }));
            }
        }
    }
}
