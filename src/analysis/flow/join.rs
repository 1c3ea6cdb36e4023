//! Where paths meet.

use std::rc::Rc;

use super::interpreter::{Interpreter, Target};
use super::lineage::Lineage;
use super::log::{ObjectId, RegionId, Source, Test};
use super::state::{Facts, Key, PathCondition, State};
use super::value::{Value, kinds, provenance};
use crate::base::interval::Interval;
use crate::frontend::ir::VarKind;
use crate::solver::linear::{Lin, Symbol};

/// What each of two paths knows beyond what they share.
struct JoinPoint {
    arms: [Vec<PathCondition>; 2],
    /// All that each knows.
    sides: [Facts; 2],
    /// 0 on the first path and 1 on the second.
    selector: Option<Symbol>,
    /// The tests that parted the paths read the input, so whatever differs between them does too.
    provenance: u16,
    /// What both paths have made, and not put in a container.
    unplaced: Vec<ObjectId>,
}

impl Interpreter<'_> {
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
        let unplaced = self.state.unplaced.iter().filter(|it| other.unplaced.contains(it)).copied().collect();
        let sides = [self.state.facts.clone(), other.facts.clone()];
        let mut join_point = JoinPoint { provenance: self.steering(&arms), unplaced, arms, sides, selector: None };
        let before = join_point.arms[0].len() + join_point.arms[1].len();
        self.join_heaps(&other, |this, left, right| this.join_values(left, right, &mut join_point));
        let value = self.join_values(&mine, &theirs, &mut join_point);
        self.state.facts = shared;
        let [first, second] = &join_point.arms;
        let says_nothing = first.len() + second.len() == before && self.are_opposite(first, second);
        if !says_nothing && !first.is_empty() && !second.is_empty() {
            self.state.facts.push(PathCondition::Either(Rc::new(join_point.arms)));
        }
        value
    }

    /// Joins the paths that jumped to `target` since `mark`.
    pub fn join_jumps(&mut self, target: Target, mark: usize, mut value: Value) -> Value {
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
        let choice = several.then(|| self.symbol(Source::Derived, Interval::LENGTHS, false));
        for (position, option) in (0..).zip(options) {
            self.state = start.clone();
            if let Some(choice) = &choice {
                self.state.assume(choice.equals(position));
                self.state.certain = false;
            }
            let result = walk(self, option);
            value = self.merge(result, joined, value);
            joined = std::mem::take(&mut self.state);
        }
        self.state = if joined.live { joined } else { start.ended() };
        value
    }

    /// Joins without relating the two paths, for states that may lie far apart.
    pub fn weak_join(&mut self, other: &State) {
        self.join_heaps(other, |_, left, right| left.join(right).with_provenance(provenance::LOOSE));
        self.state.facts = self.state.facts.split(&other.facts).0;
    }

    fn join_heaps(&mut self, other: &State, mut join: impl FnMut(&mut Self, &Value, &Value) -> Value) {
        self.state.calls = self.state.calls.max(other.calls);
        self.state.join_marks(other);
        self.state.join_links(other);
        self.state.unplaced = super::value::union(&self.state.unplaced, &other.unplaced);
        self.state.certain = false;
        self.state.join_tasks(other);
        self.spend(self.state.pending.len() / 4);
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
            let (fuel, has_other_cells) = (keys.len() * mine.len() / 256, shared < mine.len().max(theirs.len()));
            self.spend(fuel);
            if has_other_cells && self.replay.is_some() {
                self.log.object_mut(object).is_inexact = true;
            }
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
            None if matches!(key, Key::Name(_) | Key::Index(_) | Key::Getter(_) | Key::Setter(_)) => Value::undefined(),
            None if matches!(key, Key::Var(var) if self.program[*var].kind == VarKind::Undeclared) => Value::foreign(),
            None => Value::default(),
        }
    }

    fn join_values(&mut self, left: &Value, right: &Value, join_point: &mut JoinPoint) -> Value {
        self.choose_text(left, right, &join_point.unplaced);
        let mut value = left.join(right);
        if left.is_never() || right.is_never() {
            return value;
        }
        if let Some(carried) = value.carried.as_mut().filter(|_| left.carried.is_none() || right.carried.is_none()) {
            carried.branch = Some((self.selector(join_point), right.carried.is_some()));
        }
        if let (None, Some(first), Some(second)) = (&value.measure, &left.measure, &right.measure)
            && !left.is_unlike(right)
        {
            let either = self.derived(value.range, &[first, second], |_| Vec::new());
            join_point.arms[0].push(PathCondition::Linear(either.equals(first)));
            join_point.arms[1].push(PathCondition::Linear(either.equals(second)));
            if let Some(either) = either.as_symbol().filter(|_| self.is_tracing()) {
                let [mine, theirs] = join_point.sides.clone();
                let sides = [(Some(first.clone()), mine), (Some(second.clone()), theirs)];
                self.log.lineages.insert(either, Lineage::Either(Rc::new(sides)));
            }
            value.measure = Some(either);
            value.pools.clear();
        }
        if value.identity.is_none() {
            value.identity =
                self.either_identity(&value, [(left, &join_point.sides[0]), (right, &join_point.sides[1])]);
            let node = value.identity.filter(|it| self.log[*it].is_node && self.region != RegionId::ROOT);
            for (arm, side) in join_point.arms.iter_mut().zip([left, right]) {
                let own = side.identity_or_zero().filter(|it| it.symbols().all(|it| self.log[it].is_node));
                let same = node.zip(own).map(|(node, own)| Lin::symbol(node).equals(own));
                arm.extend(same.map(PathCondition::Idealised));
            }
        }
        let is_flag = value.is(kinds::BOOL) || left.kinds != right.kinds;
        if is_flag {
            // No fact ties a later test of it to the size that chose it.
            let is_untied = value.measure.is_none() && self.tests_in(&join_point.arms).any(|test| test.limits_size);
            value.provenance |= join_point.provenance | if is_untied { provenance::TABLE } else { 0 };
        }
        for found in &mut value.refs {
            let sides = [left, right].map(|side| side.objects().any(|object| object == found.object));
            if sides[0] != sides[1] {
                found.branches.push((self.selector(join_point), sides[1]));
            }
        }
        value
    }

    fn selector(&mut self, join_point: &mut JoinPoint) -> Symbol {
        *join_point.selector.get_or_insert_with(|| {
            let selector = self.symbol(Source::Derived, Interval::whole(0.0, 1.0), false);
            for (side, arm) in (0..).zip(&mut join_point.arms) {
                arm.push(PathCondition::Linear(selector.equals(Lin::from(side))));
            }
            self.log.symbols.len() as Symbol - 1
        })
    }

    fn steering(&self, arms: &[Vec<PathCondition>; 2]) -> u16 {
        if self.tests_in(arms).any(|test| test.doubtful) { provenance::TABLE } else { provenance::DATA }
    }

    fn tests_in<'a>(&'a self, arms: &'a [Vec<PathCondition>; 2]) -> impl Iterator<Item = &'a Test> {
        arms.iter().flatten().filter_map(|known| match known {
            PathCondition::Test(symbol, _) if let Source::Test(test, _) = &self.log[*symbol].source => Some(test),
            _ => None,
        })
    }

    /// `if (x < y) … else …` teaches nothing once both arms have ended.
    fn are_opposite(&self, first: &[PathCondition], second: &[PathCondition]) -> bool {
        only_test(first).is_some() && only_test(first) == only_test(second)
    }
}

fn only_test(arm: &[PathCondition]) -> Option<Symbol> {
    match arm {
        [PathCondition::Test(test, _)]
        | [PathCondition::Linear(_) | PathCondition::Idealised(_), PathCondition::Test(test, _)] => Some(*test),
        [PathCondition::Exists(..), rest @ ..] => only_test(rest),
        _ => None,
    }
}

impl State {
    pub fn ended(mut self) -> Self {
        self.live = false;
        self
    }
}
