//! Code that runs later: the rest of an `async` call, a generator, a callback that waits.
//!
//! It is walked where it is started. That is right as long as it commutes with what runs in the meantime, which is so
//! if neither writes a cell that the other touches (Bernstein's conditions). Where one does, a reader gets every value
//! that the cell may have, and a write that the task was not walked with makes the answer unknown.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::interpreter::Interpreter;
use super::log::*;
use super::state::{Cell, Key, State};
use super::value::{Value, kinds, provenance};
use crate::base::check_result::Cause;
use crate::builtins::Shape;
use crate::frontend::ir::Span;

#[derive(Clone, Default)]
pub struct Footprint {
    /// It has paused, so what it does from now on is done later.
    pub is_delayed: bool,
    /// Objects from this one on were made after it had started.
    pub first_object: u32,
    reads: FxHashMap<Cell, Value>,
    /// All that each cell holds, before and after.
    writes: FxHashMap<Cell, Value>,
}

#[derive(Clone)]
pub struct Task {
    footprint: Footprint,
    /// The promise that settles, or the iterator that ends, when it is done.
    pub handle: Option<ObjectId>,
    span: Span,
    first_event: usize,
    /// Shared by the copies that different paths make of it.
    identity: Rc<()>,
}

impl State {
    /// The place that made this object makes another, which is nothing to the tasks that used the first.
    pub fn forget_in_tasks(&mut self, object: ObjectId) {
        for task in &mut self.pending {
            if task.footprint.reads.keys().chain(task.footprint.writes.keys()).any(|cell| cell.0 == object) {
                let footprint = &mut Rc::make_mut(task).footprint;
                footprint.reads.retain(|cell, _| cell.0 != object);
                footprint.writes.retain(|cell, _| cell.0 != object);
            }
        }
    }

    /// Takes on the tasks of another path. Two copies of one become one, or each branch would double them.
    pub fn join_tasks(&mut self, other: &State) {
        for task in &other.pending {
            let is_copy = |own: &&mut Rc<Task>| Rc::ptr_eq(&own.identity, &task.identity) && own.handle == task.handle;
            match self.pending.iter_mut().find(is_copy) {
                Some(own) if Rc::ptr_eq(own, task) => {}
                Some(own) => {
                    let (mine, theirs) = (&mut Rc::make_mut(own).footprint, &task.footprint);
                    for (all, more) in [(&mut mine.reads, &theirs.reads), (&mut mine.writes, &theirs.writes)] {
                        more.iter()
                            .for_each(|(cell, value)| _ = all.entry(cell.clone()).or_insert_with(|| value.clone()));
                    }
                }
                None => self.pending.push(task.clone()),
            }
        }
    }

    /// Takes on the tasks of a way back to the start of a loop, and tells whether any is from a new place.
    pub fn inherit_tasks(&mut self, back: &State) -> bool {
        let is_alike = |first: &Task, second: &Task| (first.span, first.handle) == (second.span, second.handle);
        let is_new = back.pending.iter().any(|task| !self.pending.iter().any(|own| is_alike(own, task)));
        for task in &back.pending {
            self.pending.retain(|own| !is_alike(own, task));
            self.pending.push(task.clone());
        }
        is_new
    }
}

impl Interpreter<'_> {
    /// Walks code that may run later, from the start if `is_delayed` and else from its first `await`. `walk` gives its
    /// promise or its iterator.
    pub fn task(&mut self, is_delayed: bool, span: Span, walk: impl FnOnce(&mut Self) -> Value) -> Value {
        let first_event = self.log.events.len();
        self.running.push(Footprint {
            is_delayed,
            first_object: self.log.objects.len() as u32,
            ..Footprint::default()
        });
        let result = walk(self);
        let footprint = self.running.pop().unwrap_or_default();
        if !footprint.reads.is_empty() || !footprint.writes.is_empty() {
            let (handle, identity) = (result.sure_object(), Rc::new(()));
            self.state.pending.push(Rc::new(Task { footprint, handle, span, first_event, identity }));
        }
        result
    }

    pub fn is_delayed(&self) -> bool {
        self.running.iter().any(|footprint| footprint.is_delayed)
    }

    /// The tasks behind this promise or iterator have ended.
    pub fn finish_tasks(&mut self, handle: &Value) {
        if let Some(handle) = handle.sure_object().filter(|handle| !self.log[*handle].many) {
            self.state.pending.retain(|task| task.handle != Some(handle));
        }
    }

    /// The tasks behind `earlier` will have ended once `later` has.
    pub fn chain_tasks(&mut self, earlier: &Value, later: &Value) {
        if let Some(earlier) = earlier.sure_object().filter(|earlier| !self.log[*earlier].many) {
            for task in self.state.pending.iter_mut().filter(|task| task.handle == Some(earlier)) {
                Rc::make_mut(task).handle = later.sure_object();
            }
        }
    }

    /// What a read gives, since tasks may or may not have run, and other code may run before this does.
    pub fn read_among_tasks(&mut self, cell: Cell, mut value: Value) -> Value {
        let writers =
            self.state.pending.iter().filter_map(|task| Some((task.first_event, task.footprint.writes.get(&cell)?)));
        let written =
            writers.map(|(first, value)| (first, value.clone())).reduce(|all, next| (all.0, all.1.join(&next.1)));
        if let Some((first_event, written)) = written.filter(|_| !self.is_channel(cell.0)) {
            self.lose_order(first_event);
            value = unsteady(&value.join(&written));
        }
        if self.is_delayed() {
            let is_shared_variable =
                matches!(cell.1, Key::Var(var) if self.program[var].captured && self.is_reassigned(var));
            if is_shared_variable && self.replay.is_none() && self.stack.last().is_some_and(|call| call.frame != cell.0)
            {
                value = unsteady(&value);
            }
            let last = self.running.iter().rposition(|footprint| footprint.is_delayed).unwrap_or_default();
            for footprint in &mut self.running[..=last] {
                footprint.reads.entry(cell.clone()).or_insert_with(|| value.clone());
            }
        }
        value
    }

    /// Notes a write, and tells whether a task may overwrite it.
    pub fn write_among_tasks(&mut self, cell: Cell, value: &Value, span: Span) -> bool {
        let mut is_contested = false;
        for task in self.state.pending.clone() {
            // Whatever lists an object's properties reads its keys, to which a new name is a change.
            let is_new = matches!(cell.1, Key::Name(_)) && self.state.get(cell.0, &cell.1).is_none();
            let listed = [Key::Keys, Key::Items]
                .into_iter()
                .find_map(|key| task.footprint.reads.get(&(cell.0, key)))
                .filter(|_| is_new);
            let seen = task.footprint.reads.get(&cell).filter(|seen| !self.allows_for(seen, value)).or(listed);
            let is_written = task.footprint.writes.contains_key(&cell) && !self.is_channel(cell.0);
            if seen.is_some() || is_written {
                self.lose_order(task.first_event);
            }
            if seen.is_some() {
                let name = if let Key::Var(var) = cell.1 {
                    format!("`{}`", self.program[var].name)
                } else {
                    self.describe(cell.0)
                };
                let what = format!("a change to {name} while code that reads it waits to run");
                self.record(span, EventKind::Unknown { cause: Cause::SharedState, what, sees_input: true });
            }
            is_contested |= is_written;
        }
        if let Some(last) = self.running.iter().rposition(|footprint| footprint.is_delayed) {
            let old =
                self.state.get(cell.0, &cell.1).map_or_else(|| self.absent(cell.0, &cell.1), |old| (**old).clone());
            for footprint in &mut self.running[..=last] {
                let all = footprint.writes.entry(cell.clone()).or_insert_with(|| old.clone());
                *all = all.join(value);
            }
        }
        is_contested
    }

    /// Whether code that was walked with `seen` has been walked with `value` as well.
    fn allows_for(&self, seen: &Value, value: &Value) -> bool {
        let is_free =
            |symbol: crate::solver::linear::Symbol| matches!(self.log[symbol].source, Source::LoopVariable(_));
        let is_untied = |own: &crate::solver::linear::Lin| own.as_constant().is_none() && own.symbols().all(is_free);
        let plain = Value {
            provenance: value.provenance & (provenance::OPEN | provenance::COPIED),
            pools: Vec::new(),
            texts: Vec::new(),
            carried: None,
            ..value.clone()
        };
        seen.covers(&plain) && (seen.measure == value.measure || seen.measure.as_ref().is_none_or(is_untied))
    }

    /// A task hands its results over through such an object, which keeps the order itself.
    fn is_channel(&self, object: ObjectId) -> bool {
        let is_part = |generator: &ObjectId| {
            *generator == object
                || self.state.get(*generator, &Key::Source).is_some_and(|list| list.sure_object() == Some(object))
        };
        self.shape(object) == Some(Shape::Promise)
            || self.replay.iter().flat_map(|it| it.generators.keys()).any(is_part)
    }

    /// A replay has taken things in an order that may not be the real one.
    fn lose_order(&mut self, first_event: usize) {
        if self.replay.is_some() && self.phase != Origin::Module {
            self.log.events.truncate(first_event);
            self.give_up();
        }
    }
}

/// Any value of the same kinds, or any of the same objects.
fn unsteady(value: &Value) -> Value {
    let mut any = Value {
        refs: value.refs.clone(),
        texts: value.texts.clone(),
        provenance: value.provenance,
        ..Value::of(value.kinds)
    };
    if value.is(kinds::NUMBER) && value.range.whole && value.range.low >= 0.0 && value.traits == 0 {
        // A count stays one, or else the write that makes it something else is not allowed for.
        (any.range, any.traits) = (crate::base::interval::Interval::LENGTHS, 0);
    }
    any.with_provenance(provenance::LOOSE)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::frontend::ir::UnitId;

    #[test]
    fn branches_that_each_change_a_task_leave_one_task() {
        let reads = (0..8).map(|id| ((ObjectId(id), Key::Length), Value::undefined())).collect();
        let (footprint, span) =
            (Footprint { reads, ..Footprint::default() }, Span { unit: UnitId(0), range: Default::default() });
        let mut state = State::default();
        state.pending.push(Rc::new(Task { footprint, handle: None, span, first_event: 0, identity: Rc::new(()) }));
        for id in 0..8 {
            let other = state.clone();
            state.forget_in_tasks(ObjectId(id));
            state.join_tasks(&other);
        }
        assert_eq!(state.pending.len(), 1);
        assert_eq!(state.pending[0].footprint.reads.len(), 8);
    }
}
