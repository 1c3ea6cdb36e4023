//! Where paths meet.

use std::rc::Rc;

use super::log::{ObjectId, Origin, Source};
use super::machine::{Machine, Target};
use super::state::{Key, Known, State};
use super::value::{Value, taint};
use crate::analysis::interval::Interval;
use crate::analysis::linear::{Lin, Symbol};

/// What each of two paths knows beyond what they share.
struct Meeting {
    arms: [Vec<Known>; 2],
    /// 0 on the first path and 1 on the second.
    selector: Option<Symbol>,
    /// The tests that parted the paths read the input, so whatever differs between them does too.
    taint: u8,
}

impl Machine<'_> {
    /// Joins another path into the current one, and gives the join of the values that they bring.
    pub fn merge(&mut self, mine: Value, other: State, theirs: Value) -> Value {
        if !other.live {
            return mine;
        }
        if !self.state.live {
            self.state = other;
            return theirs;
        }
        let (shared, arms) = self.state.facts.split(&other.facts);
        let mut meeting = Meeting { taint: self.steering(&arms), arms, selector: None };
        let before = meeting.arms[0].len() + meeting.arms[1].len();
        self.join_heaps(&other, |this, left, right| this.meet(left, right, &mut meeting));
        let value = self.meet(&mine, &theirs, &mut meeting);
        self.state.facts = shared;
        let [first, second] = &meeting.arms;
        let says_nothing = first.len() + second.len() == before && self.are_opposite(first, second);
        if !says_nothing && !first.is_empty() && !second.is_empty() {
            self.state.facts.push(Known::Either(Rc::new(meeting.arms)));
        }
        value
    }

    /// Joins the paths that jumped to `target` since `mark`.
    pub fn land(&mut self, target: Target, mark: usize, mut value: Value) -> Value {
        let arrived: Vec<_> = self.jumps.extract_if(mark.., |jump| jump.target == target).collect();
        for jump in arrived.into_iter().rev() {
            value = self.merge(value, jump.state, jump.value);
        }
        value
    }

    /// Runs `walk` from the current state once per option, and joins the results.
    pub fn alternatives<T>(&mut self, options: Vec<T>, mut walk: impl FnMut(&mut Self, T) -> Value) -> Value {
        let (start, several) = (self.state.clone(), options.len() > 1);
        let (mut joined, mut value) = (State::default(), Value::default());
        for (position, option) in (0..).zip(options) {
            self.state = start.clone();
            if several {
                let choice = self.symbol(Source::Derived, Interval::LENGTHS, false);
                self.state.assume(choice.equals(position));
            }
            let result = walk(self, option);
            value = self.merge(result, joined, value);
            joined = std::mem::take(&mut self.state);
        }
        self.state = if joined.live { joined } else { start.ended() };
        value
    }

    /// Joins without relating the two paths, for states that may lie far apart.
    pub fn blur(&mut self, other: &State) {
        self.state.facts = self.state.facts.split(&other.facts).0;
        self.join_heaps(other, |_, left, right| {
            let mut value = left.join(right).tainted(taint::LOOSE);
            value.refs.iter_mut().for_each(|found| found.doubtful |= left.refs.len() != right.refs.len());
            value
        });
    }

    fn join_heaps(&mut self, other: &State, mut join: impl FnMut(&mut Self, &Value, &Value) -> Value) {
        self.state.calls = self.state.calls.max(other.calls);
        self.state.unsaved |= other.unsaved;
        self.state.recent.retain(|mine| other.recent.iter().any(|theirs| Rc::ptr_eq(mine, theirs)));
        for object in self.state.differing(other) {
            if !other.has(object) && !self.has_defaults(object) {
                continue;
            }
            if !self.state.has(object) && !self.has_defaults(object) {
                self.state.adopt(object, other);
                continue;
            }
            let (mine, theirs) = (self.state.cells(object), other.cells(object));
            // Cells are added at the end, so two paths mostly have the same ones in the same order.
            let shared = mine.iter().zip(theirs).take_while(|(left, right)| left.0 == right.0).count();
            let changed = mine.iter().zip(&theirs[..shared]).filter(|(left, right)| !Rc::ptr_eq(&left.1, &right.1));
            let extra =
                theirs[shared..].iter().filter(|(key, _)| !mine[shared..].iter().any(|(found, _)| found == key));
            let keys: Vec<Key> =
                changed.map(|(cell, _)| cell).chain(&mine[shared..]).chain(extra).map(|(key, _)| key.clone()).collect();
            self.spend(keys.len() * mine.len() / 256);
            for key in &keys {
                let (left, right) = (self.state.get(object, key).cloned(), other.get(object, key).cloned());
                if left.as_ref().map(Rc::as_ptr) != right.as_ref().map(Rc::as_ptr) {
                    let [left, right] =
                        [left, right].map(|side| side.unwrap_or_else(|| Rc::new(self.absent(object, key))));
                    let joined = join(self, &left, &right);
                    self.spend(joined.refs.len() / 2);
                    self.state.set(object, key.clone(), joined);
                }
            }
        }
    }

    /// What a cell holds on a path that has not set it.
    pub fn absent(&self, object: ObjectId, key: &Key) -> Value {
        match self.defaults.get(&(object, key.clone())) {
            Some(default) => default.clone(),
            None if matches!(key, Key::Name(_) | Key::Index(_)) => Value::undefined(),
            None => Value::default(),
        }
    }

    fn meet(&mut self, left: &Value, right: &Value, meeting: &mut Meeting) -> Value {
        let mut value = left.join(right);
        if left.is_never() || right.is_never() {
            return value;
        }
        if let Some(carried) = value.carried.as_mut().filter(|_| left.carried.is_none() || right.carried.is_none()) {
            carried.branch = Some((self.selector(meeting), right.carried.is_some()));
        }
        if let (None, Some(first), Some(second)) = (&value.measure, &left.measure, &right.measure) {
            let either = self.derived(value.range, &[first, second], |_| Vec::new());
            meeting.arms[0].push(Known::Linear(either.equals(first)));
            meeting.arms[1].push(Known::Linear(either.equals(second)));
            value.measure = Some(either);
            value.pools.clear();
        }
        let is_flag = value.is(super::value::kinds::BOOL) || left.kinds != right.kinds;
        if is_flag {
            value.taint |= meeting.taint;
        }
        // A flag may say just which of the two it is, as it does for a copy that is made on the first write.
        let is_latched = meeting.taint == taint::TABLE && value.refs.len() > 1;
        for found in &mut value.refs {
            let sides = [left, right].map(|side| side.objects().any(|object| object == found.object));
            if sides[0] != sides[1] {
                found.branches.push((self.selector(meeting), sides[1]));
                found.doubtful |= is_latched && matches!(self.log[found.object].origin, Origin::Input(_));
            }
        }
        value
    }

    fn selector(&mut self, meeting: &mut Meeting) -> Symbol {
        *meeting.selector.get_or_insert_with(|| {
            let selector = self.symbol(Source::Derived, Interval::whole(0.0, 1.0), false);
            for (side, arm) in (0..).zip(&mut meeting.arms) {
                arm.push(Known::Linear(selector.equals(Lin::from(side))));
            }
            self.log.symbols.len() as Symbol - 1
        })
    }

    fn steering(&self, arms: &[Vec<Known>; 2]) -> u8 {
        let doubtful = |known: &Known| match known {
            Known::Test(test, _) => matches!(&self.log[*test].source, Source::Test(test, _) if test.doubtful),
            _ => false,
        };
        if arms.iter().flatten().any(doubtful) { taint::TABLE } else { taint::DATA }
    }

    /// `if (x < y) … else …` teaches nothing once both arms have ended.
    fn are_opposite(&self, first: &[Known], second: &[Known]) -> bool {
        only_test(first).is_some() && only_test(first) == only_test(second)
    }
}

fn only_test(arm: &[Known]) -> Option<Symbol> {
    match arm {
        [Known::Test(test, _)] | [Known::Linear(_), Known::Test(test, _)] => Some(*test),
        [Known::Presumed(..), rest @ ..] => only_test(rest),
        _ => None,
    }
}

impl State {
    pub fn ended(mut self) -> Self {
        self.live = false;
        self
    }
}
