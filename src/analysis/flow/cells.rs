//! Reading and writing single cells, and with them variables.

use std::rc::Rc;

use super::interpreter::{Interpreter, UNBOUNDED};
use super::lineage::Filling;
use super::log::*;
use super::state::{Cell, Key};
use super::value::{Carried, Ref, Table, Trail, Value, kinds, provenance};
use crate::base::check_result::Cause;
use crate::base::interval::Interval;
use crate::builtins::{Builtin, Owner, Shape};
use crate::frontend::ir::{Assignment, Atom, PROTO, Span, VarId, VarKind};

impl Interpreter<'_> {
    /// Whether the cell stands for one place, so that a write replaces what was there.
    pub fn is_strong(&self, object: ObjectId, key: &Key) -> bool {
        !self.log[object].many && !matches!(key, Key::Items | Key::Keys | Key::History(_))
    }

    pub fn load(&mut self, object: ObjectId, key: &Key, span: Span) -> Option<Value> {
        let mut value = self.peek(object, key, span);
        if self.log[object].escaped && self.is_exposed(object, key) {
            value = value.map(|value| self.after_unseen_code(key, value));
        }
        if !self.state.pending.is_empty() || self.is_delayed() {
            let stored = value.clone().unwrap_or_else(|| self.absent(object, key));
            let seen = self.read_among_tasks((object, key.clone()), stored);
            value = value.map(|_| Value { identity: None, ..seen });
        }
        value
    }

    /// A read that does not depend on when other code runs, as that of a length which is only counted on from.
    pub fn peek(&mut self, object: ObjectId, key: &Key, span: Span) -> Option<Value> {
        if !self.watched.is_empty() {
            self.notice_watched(&Value::object(object), span);
        }
        let makes_instance = self.phase == Origin::Instance && self.replay.is_none();
        if makes_instance && self.log[object].origin.is_shared() {
            let is_unset = self.is_callable(object) && self.state.get(object, key).is_none();
            self.touched_shared |= is_unset || self.may_have_changed(object, key);
        }
        if self.is_state_unknown
            && (self.phase == Origin::Fresh || makes_instance)
            && self.may_have_changed(object, key)
        {
            let name =
                if let Key::Var(var) = key { format!("`{}`", self.program[*var].name) } else { self.describe(object) };
            let what = format!("{name}, which too many other functions may change,");
            self.record(span, EventKind::Unknown { cause: Cause::AnalysisLimit, what, sees_input: true });
        }
        let info = &self.log[object];
        if self.phase == Origin::Fresh && info.origin.is_shared() && !info.frozen {
            let (is_frame, escaped) = (matches!(info.kind, ObjectKind::Frame { .. }), info.escaped);
            self.touched_shared |= !is_frame || matches!(key, Key::Var(var) if self.program[*var].assigned_in_function);
            self.shared_reads.insert(object);
            if escaped && !is_frame && !self.is_inherent(object, key) {
                let what = format!("{}, which unreadable code may change,", self.describe(object));
                self.record(span, EventKind::Unknown { cause: Cause::UnseenCode, what, sees_input: false });
            }
        }
        let is_constant = matches!(key, Key::Var(var) if self.lazy_constants.contains(var));
        self.mutable_uses += u32::from(self.changing.contains(&object) && !is_constant);
        let mut value = match self.state.get(object, key) {
            Some(value) => (**value).clone().or_unset(),
            None => self.defaults.get(&(object, key.clone()))?.clone(),
        };
        self.spend(value.refs.len() / 2);
        self.notice_parsed_state(&value, span);
        if let Some(Carried { write, branch }) = value.carried.take().filter(|_| self.phase == Origin::Fresh) {
            let (name, declared) = match key {
                Key::Var(var) => (self.program[*var].name.clone(), Some(self.program[*var].span)),
                _ => (self.log[object].name.clone(), self.log[object].span),
            };
            self.record(span, EventKind::ReadsCarried { object, key: key.clone(), name, declared, write, branch });
        }
        if value.measure.is_none() && !value.range.is_empty() && self.is_strong(object, key) && !value.is_constant() {
            // Later reads must see the same symbol.
            value = self.measured(value);
            let carried = self.state.get(object, key).and_then(|stored| stored.carried);
            self.state.set(object, key.clone(), Value { carried, ..value.clone() });
        }
        Some(value)
    }

    /// The parts of parsed data are not told apart, so a write to one may show in any use of another.
    fn notice_parsed_state(&mut self, value: &Value, span: Span) {
        let is_parsed = |object: ObjectId| self.is_untyped(object) && self.log[object].origin == Origin::Module;
        if self.phase == Origin::Fresh && value.objects().any(is_parsed) {
            if self.changing.iter().any(|object| is_parsed(*object)) {
                self.record(
                    span,
                    EventKind::MayLeak(
                        Cause::SharedState,
                        "calls write to this data from `JSON.parse`, whose shape is not known",
                    ),
                );
            }
            self.touched_shared = true;
        }
    }

    pub fn is_reassigned(&self, var: VarId) -> bool {
        self.program[var].assigned_in_function || self.program[var].assignments > 1
    }

    /// Whether unseen code that has been handed the object can change this cell.
    fn is_exposed(&self, object: ObjectId, key: &Key) -> bool {
        match key {
            Key::Var(var) => self.program[*var].captured && self.is_reassigned(*var),
            Key::Name(_) | Key::Index(_) | Key::Items | Key::Keys | Key::Rest | Key::Length => {
                !self.log[object].frozen && !self.is_inherent(object, key)
            }
            _ => false,
        }
    }

    /// Whether a cell of a function stays as it is when unseen code holds the function. That code writes to none, but
    /// may hand the function back to code of the program's that does.
    pub fn is_inherent(&self, object: ObjectId, key: &Key) -> bool {
        let writes = &self.program.patches().writes;
        self.is_callable(object)
            && match key {
                Key::Name(name) => {
                    let is_standard = matches!(&**name, "prototype" | "name" | "length" | "＠hasInstance")
                        || super::globals::is_of_every_object(name)
                        || Builtin::method(Owner::Function, name).is_some();
                    let is_set = self.state.get(object, key).is_some() && name != "prototype" && name != PROTO;
                    !writes.written.contains(name) && (!writes.has_computed || (is_standard && !is_set))
                }
                Key::Items | Key::Keys | Key::Length => !writes.has_computed && writes.written.is_empty(),
                _ => true,
            }
    }

    /// A replay takes unseen code to leave the links between objects as they are.
    fn after_unseen_code(&mut self, key: &Key, value: Value) -> Value {
        match key {
            Key::Length => self.measured(Value::number_in(Interval::LENGTHS).with_provenance(provenance::LOOSE)),
            _ if self.replay.is_some() && !value.refs.is_empty() => value,
            _ => value.join(&Value::foreign().flagged(provenance::UNSEEN)),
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

    /// The same for a value that goes into one place.
    pub fn initialise_one(&mut self, object: ObjectId, key: Key, value: Value, span: Span) {
        self.put_one(object, key, value, true, span);
    }

    /// Stores without noting a write. Unless it is `certain` to happen, the old value may survive.
    pub fn put(&mut self, object: ObjectId, key: Key, value: Value, certain: bool, span: Span) {
        self.note_put(object, &key, &value, Filling::Any, span);
        self.put_back(object, key, value, certain, span);
    }

    /// The same for a value that goes into one place, or for elements of a list that each do.
    pub fn put_one(&mut self, object: ObjectId, key: Key, value: Value, certain: bool, span: Span) {
        self.note_put(object, &key, &value, Filling::One, span);
        self.put_back(object, key, value, certain, span);
    }

    /// The same for what the object holds already, and will not hold more often for it.
    pub fn put_back(&mut self, object: ObjectId, key: Key, mut value: Value, mut certain: bool, span: Span) {
        if !self.state.live {
            return;
        }
        if self.replay.is_some() {
            // A replay keeps a cell for each element, and each store searches them.
            self.spend(self.state.cells(object).len() / 256);
            self.state.live &= self.fuel > 0;
        }
        self.note_store(object, &key, &value, span);
        self.note_relink(object, &key, &value, span);
        let may_outlast = !matches!(key, Key::Var(var) if !self.program[var].captured);
        if self.phase == Origin::Module && may_outlast && value.objects().any(|it| self.log[it].aliases_parameters) {
            self.changes_variables("the program keeps `arguments`, through which calls may change a parameter", span);
        }
        self.has_filled_untyped |= self.is_untyped(object) && value.objects().any(|it| !self.is_untyped(it));
        let is_callers = matches!(self.log[object].origin, Origin::Input(_)) && self.phase == Origin::Fresh;
        if is_callers && self.replay.is_none() && !self.stack.is_empty() {
            // The call may throw before it takes this out again.
            self.hand_out(&value, span);
        }
        let many = matches!(key, Key::Items | Key::Keys);
        if !matches!(key, Key::History(_)) {
            self.log.holdings.extend(value.held().map(|held| (object, held, many)));
        }
        let old = self.state.get(object, &key).map(|old| (**old).clone());
        self.place(object, &key, old.as_ref(), &value, certain);
        let is_strong = self.is_strong(object, &key);
        if !self.state.pending.is_empty() || self.is_delayed() {
            certain &= !self.write_among_tasks((object, key.clone()), &value, span);
        }
        certain &= self.phase != Origin::Module || !self.is_late(object, &key);
        // A replay must be sure that the value is the earlier call's, and still there.
        let is_vague = self.replay.is_some() && !(is_strong && certain && self.state.certain);
        if !is_vague && self.outlasts_call(object, &key, &value, is_strong && certain) {
            value.carried = Some(Carried { write: span, branch: None });
        }
        if self.replay.is_some() && old.is_none() && !certain {
            self.log.object_mut(object).is_inexact = true;
        }
        if self.log[object].escaped
            && self.phase == Origin::Fresh
            && !value.refs.is_empty()
            && self.is_exposed(object, &key)
        {
            let what = format!("{}, which has been handed to unreadable code,", self.describe(object));
            self.unknown(Cause::UnseenCode, what, &[&value], span);
        }
        if !is_strong {
            value = self.pooled(object, key.clone(), value, span);
        }
        if !is_strong || !certain {
            let sets_newest = certain && self.writes_older != Some(object);
            let is_alone = !matches!(key, Key::Name(_)) || (sets_newest && !self.made_again.contains(&object));
            let fresh = self.log[object].many && certain && !self.has_defaults(object) && is_alone;
            let old = old.map(|old| Value { may_be_unset: old.may_be_unset && !sets_newest, ..old });
            value =
                old.unwrap_or_else(|| if fresh { Value::default() } else { self.absent(object, &key) }).join(&value);
        }
        if !is_strong {
            value.measure = None;
        }
        value.carried = value.carried.filter(|_| !is_vague);
        self.state.set(object, key, value);
        self.count_held(object, None, span);
    }

    /// Whether a later call may find this value where the program, once loaded, had another.
    fn outlasts_call(&self, object: ObjectId, key: &Key, value: &Value, replaces: bool) -> bool {
        let is_shared = match self.phase {
            Origin::EarlierCall => self.log[object].origin == Origin::Module,
            Origin::Instance => self.log[object].origin == Origin::Module && self.replay.is_none(),
            // What starts as the program loads, and runs later, may go on among the calls.
            Origin::Module => return self.is_late(object, key),
            _ => false,
        };
        let first = || self.loaded.as_ref()?.get(object, key);
        let may_be_absent = matches!(key, Key::Name(_)) && value.may_be(kinds::UNDEFINED);
        // A property that is deleted and set again comes last.
        let is_moved =
            self.log[object].is_inexact && matches!(key, Key::Name(_)) && self.shape(object) == Some(Shape::Record);
        let restores =
            || replaces && !is_moved && !may_be_absent && first().is_some_and(|first| first.is_same_constant(value));
        is_shared && !restores() && !matches!(key, Key::Var(var) if self.lazy_constants.contains(var))
    }

    /// Whether code that was started as the program loaded, and has paused, writes to what was there before it.
    fn is_late(&self, object: ObjectId, key: &Key) -> bool {
        let is_older = self.running.iter().any(|task| task.is_delayed && object.0 < task.first_object);
        let is_visible = match key {
            Key::Var(var) => self.is_reassigned(*var) && self.stack.last().is_none_or(|call| call.frame != object),
            _ => self.shape(object).is_some_and(|shape| shape != Shape::Promise),
        };
        is_older && is_visible && !self.stack.iter().any(|call| call.yields.is_some())
    }

    /// Whether earlier calls that were not followed may have changed a cell. Code is taken to stay as it is.
    fn may_have_changed(&self, object: ObjectId, key: &Key) -> bool {
        let (info, stored) = (&self.log[object], self.state.get(object, key));
        let is_code = |value: &Rc<Value>| value.kinds == 0 && value.objects().all(|it| self.is_callable(it));
        let is_prototype = self.state.get(object, &Key::Name("constructor".into())).is_some_and(is_code);
        let is_open = match key {
            Key::Var(var) => self.program[*var].assigned_in_function,
            Key::Name(name) if name == PROTO || name == "prototype" => false,
            Key::Name(_) if is_prototype || self.is_callable(object) => stored.is_some_and(|it| !is_code(it)),
            _ => !is_prototype && self.shape(object).is_some(),
        };
        is_open && info.origin.is_shared() && !info.frozen
    }

    /// Unseen code may have called a function that it was handed in this call, and that sets this variable.
    fn may_be_reassigned_unseen(&self, var: VarId) -> bool {
        let is_handed_now = |closure: &ObjectId| self.log[*closure].origin == self.phase;
        let info = &self.program[var];
        info.owner.is_none()
            && info.assigned_in_function
            && self.phase != Origin::Module
            && self.escaped_closures.last().is_some_and(is_handed_now)
    }

    /// A value on its way into a cell that stands for many, where its measure lives on only as a bound.
    pub fn pooled(&mut self, object: ObjectId, key: Key, mut value: Value, span: Span) -> Value {
        value = Value { latch: None, ..value.detached() };
        let is_data =
            |this: &Self, symbol: crate::solver::linear::Symbol| matches!(this.log[symbol].source, Source::Data);
        match value.measure.take() {
            _ if value.range.is_finite() || value.range.is_empty() => {}
            Some(measure) => match (measure.terms(), measure.constant) {
                (&[(symbol, 1)], 0) if is_data(self, symbol) => value.pools = vec![UNBOUNDED],
                (&[(symbol, 1)], 0)
                    if matches!(self.log[symbol].source, Source::Drawn(_)) && !value.pools.is_empty() => {}
                _ => {
                    let pool = PoolId(self.pools.insert_full((object, key)).0 as u32);
                    self.record(span, EventKind::Pools(pool, measure));
                    value.pools = vec![pool];
                }
            },
            None if value.pools.is_empty() => value.pools = vec![UNBOUNDED],
            None => {}
        }
        value
    }

    /// Notes a write to an object.
    pub fn writes(&mut self, target: &Ref, span: Span) {
        if self.is_arguments(target.object) {
            self.changes_variables("the program writes to `arguments`", span);
        }
        self.note_alteration(target.object, span);
        let info = &self.log[target.object];
        let involves = |value: &Rc<Value>| {
            std::iter::successors(value.slot.as_ref(), |slot| slot.row.as_ref())
                .any(|slot| slot.table == Table::Object(target.object))
        };
        self.state.recent.retain(|value| !involves(value));
        self.touched_shared |= info.origin.is_shared() && self.phase == Origin::Fresh;
        if info.origin == Origin::Module && self.phase != Origin::Module {
            self.changing.insert(target.object);
            self.interruptions.has_written_shared = true;
            self.mutable_uses += 1;
        }
        if info.origin != Origin::Fresh && self.phase == Origin::Fresh {
            self.record(span, EventKind::Writes(target.clone()));
        }
        self.note_receivers(target.object);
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

    pub fn top_value(&self, var: VarId) -> Option<Value> {
        self.state.get(*self.top_frames.get(&Some(var))?, &Key::Var(var)).map(|value| (**value).clone())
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
                if self.replay.as_ref().is_some_and(|replay| replay.is_from_past_iteration(activation.closure)) {
                    return true;
                }
                let in_its_loop = closure.region == RegionId::ROOT
                    || self.log.enclosing(self.region).any(|found| found == closure.region);
                closure.origin == self.phase && (closure.many || !in_its_loop)
                    || closure.origin != self.phase && info.owner.is_none()
            })
        };
        (frame, if outlives_iteration { Key::History(var) } else { Key::Var(var) })
    }

    /// A cell that one path has set is there after a join, so a local may throw even where it has a value.
    fn notice_dead_zone(&mut self, var: VarId, frame: ObjectId, key: &Key) {
        let info = &self.program[var];
        if info.may_be_uninitialised && self.state.get(frame, key).is_none() {
            self.may_throw();
        } else if info.may_be_uninitialised && info.owner.is_some() {
            self.may_fail_unforeseen();
        }
    }

    pub fn variable(&mut self, var: VarId, span: Span) -> Value {
        let (frame, key) = self.locate(var);
        let name = &self.program[var].name;
        self.notice_dead_zone(var, frame, &key);
        match self.load(frame, &key, span) {
            Some(value) if self.may_be_reassigned_unseen(var) => value.join(&Value::foreign()),
            Some(value) if value.may_be(kinds::FOREIGN) && self.program[var].kind == VarKind::Undeclared => {
                self.may_throw();
                self.measured(value)
            }
            Some(value) if !value.is_never() => self.measured(value),
            _ if self.program[var].kind == VarKind::Undeclared => {
                self.touched_shared = true;
                // Unless some host declares it, the read throws.
                self.give_up();
                self.unknown(Cause::UnseenCode, format!("`{name}`, which is not declared here,"), &[], span)
            }
            _ => self.unmodelled(&format!("`{name}`, whose value is not known here,"), &[], span),
        }
    }

    pub fn assign(&mut self, var: VarId, mut value: Value, how: Assignment, span: Span) -> Value {
        if !self.state.live {
            return value;
        }
        let info = &self.program[var];
        value = self.measured(value);
        let is_constant = info.kind == VarKind::Const && how != Assignment::Declares;
        if is_constant || (info.kind == VarKind::Undeclared && info.assigned_strictly) {
            self.may_throw();
        }
        if info.kind != VarKind::Temporary && info.name != "this" {
            self.name(&mut value, &info.name, if how == Assignment::Declares { info.span } else { span });
        }
        self.watch_variable(var, &value);
        self.notice_annotation(var, &value);
        let (frame, key) = self.locate(var);
        if how != Assignment::Declares {
            self.notice_dead_zone(var, frame, &key);
            let uses = self.mutable_uses;
            self.writes(&Value::object(frame).refs[0], span);
            if self.lazy_constants.contains(&var) {
                self.mutable_uses = uses;
            }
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
            self.put(frame, Key::Var(var), value.clone().with_provenance(provenance::LOOSE), false, span);
        }
        value
    }

    /// Gives objects their first name, and notes a further name for those that came from elsewhere.
    pub fn name(&mut self, value: &mut Value, name: &Atom, span: Span) {
        for object in value.held() {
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
