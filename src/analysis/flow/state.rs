//! The heap and the facts at one point of a walk. Variables are cells of frames, so there is one kind of storage.

use std::rc::Rc;

use super::forms::Form;
use super::links::Relink;
use super::log::{ObjectId, RegionId};
use super::marks::Unanswered;
use super::passed::Passed;
use super::tasks::Task;
use super::value::Value;
use crate::frontend::ir::{Atom, Span, VarId};
use crate::solver::linear::{Fact, Lin, Symbol};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Key {
    Var(VarId),
    /// Every value of a per-iteration variable, for closures that outlive their iteration.
    History(VarId),
    /// The hidden counter, and accumulator, of a loop over elements.
    Counter(Span),
    Accumulator(Span),
    Name(Atom),
    Getter(Atom),
    Setter(Atom),
    /// One element of a short array, until the array is rearranged.
    Index(u32),
    /// In a replay: each element of a list that has no cell of its own.
    Rest,
    /// In a replay: one key of a `Map` or a `Set`. Its value is under the same `Index`.
    Entry(u32),
    /// In a replay: how far an iterator has got, or the number of the next entry.
    Position,
    /// What an iterator reads, a bound function calls or a settler settles, or a regex's pattern.
    Source,
    /// What a promise is fulfilled with, a regex's flags, or a date's time.
    Result,
    /// What a promise is rejected with, or what a generator throws.
    Reason,
    /// Every element, or every value under a computed key.
    Items,
    Keys,
    Length,
    /// That a call has frozen or sealed the object, or defined one of its properties.
    Lock,
}

pub type Cell = (ObjectId, Key);
pub type Cells = Vec<(Key, Rc<Value>)>;

const CHUNK: usize = 32;
type Chunk = [Option<Rc<Cells>>; CHUNK];

/// Cheap to copy and to compare, because unchanged parts are shared.
#[derive(Clone, Default)]
pub struct State {
    chunks: Vec<Rc<Chunk>>,
    pub facts: Facts,
    /// Whether any execution gets here.
    pub live: bool,
    /// Every execution gets here, if nothing throws that was not foreseen.
    pub certain: bool,
    /// Code that was walked when it was started, and may not have run yet.
    pub pending: Vec<Rc<Task>>,
    /// The most recursive calls made so far by the current activation.
    pub calls: u32,
    pub unanswered: Vec<Unanswered>,
    pub relinked: Vec<Relink>,
    /// What every path has stored in this step under a link of a node.
    pub links: Vec<(Symbol, Key, Lin)>,
    /// The entries of tables that were last read or stored, each with the way to it.
    pub entries: Vec<(Form, Rc<Value>)>,
    /// The elements last read or stored, each with its slot.
    pub recent: Vec<Rc<Value>>,
    /// The objects that the call has made, and that some path has not yet put in a container.
    pub unplaced: Vec<ObjectId>,
}

impl State {
    fn shared_cells(&self, object: ObjectId) -> Option<&Rc<Cells>> {
        self.chunks.get(object.0 as usize / CHUNK)?[object.0 as usize % CHUNK].as_ref()
    }

    fn slot(&mut self, object: ObjectId) -> &mut Option<Rc<Cells>> {
        let chunk = object.0 as usize / CHUNK;
        if self.chunks.len() <= chunk {
            self.chunks.resize(chunk + 1, Rc::default());
        }
        &mut Rc::make_mut(&mut self.chunks[chunk])[object.0 as usize % CHUNK]
    }

    pub fn has(&self, object: ObjectId) -> bool {
        self.shared_cells(object).is_some()
    }

    pub fn cells(&self, object: ObjectId) -> &[(Key, Rc<Value>)] {
        self.shared_cells(object).map_or(&[], |cells| cells)
    }

    pub fn cells_mut(&mut self, object: ObjectId) -> &mut Cells {
        Rc::make_mut(self.slot(object).get_or_insert_default())
    }

    pub fn get(&self, object: ObjectId, key: &Key) -> Option<&Rc<Value>> {
        self.cells(object).iter().find(|(found, _)| found == key).map(|(_, value)| value)
    }

    pub fn set(&mut self, object: ObjectId, key: Key, value: Value) {
        let cells = self.cells_mut(object);
        match cells.iter_mut().find(|(found, _)| *found == key) {
            Some((_, slot)) => *slot = Rc::new(value),
            None => cells.push((key, Rc::new(value))),
        }
    }

    pub fn remove(&mut self, object: ObjectId, key: &Key) {
        if self.get(object, key).is_some() {
            self.cells_mut(object).retain(|(found, _)| found != key);
        }
    }

    pub fn forget(&mut self, object: ObjectId) {
        *self.slot(object) = None;
    }

    pub fn adopt(&mut self, object: ObjectId, from: &State) {
        *self.slot(object) = from.shared_cells(object).cloned();
    }

    /// The objects whose cells may differ between the two states.
    pub fn differing(&self, other: &State) -> Vec<ObjectId> {
        let mut objects = Vec::new();
        for chunk in 0..self.chunks.len().max(other.chunks.len()) {
            if self.chunks.get(chunk).map(Rc::as_ptr) != other.chunks.get(chunk).map(Rc::as_ptr) {
                let ids = (chunk * CHUNK..(chunk + 1) * CHUNK).map(|id| ObjectId(id as u32));
                objects.extend(
                    ids.filter(|id| self.shared_cells(*id).map(Rc::as_ptr) != other.shared_cells(*id).map(Rc::as_ptr)),
                );
            }
        }
        objects
    }

    /// For where any element may have changed.
    pub fn forget_elements(&mut self) {
        self.recent.clear();
        self.entries.clear();
    }

    pub fn assume(&mut self, fact: Fact) {
        self.facts.push(PathCondition::Linear(fact));
    }
}

/// One thing that holds at a point.
#[derive(Clone)]
pub enum PathCondition {
    Linear(Fact),
    /// Holds of numbers that are never rounded. Only bounds on cost lean on it.
    Idealised(Fact),
    Test(Symbol, bool),
    /// An element that this region has tested exists. Such facts are many, so they are read only where needed.
    Exists(RegionId, Fact),
    /// Two paths met here.
    Either(Rc<[Vec<PathCondition>; 2]>),
    /// Stands for a region's invariants, which are worked out after the walk, and only if they are needed.
    Invariants(RegionId),
}

impl PathCondition {
    pub fn fact(&self) -> Option<&Fact> {
        if let Self::Linear(fact) | Self::Idealised(fact) = self { Some(fact) } else { None }
    }
}

/// A list that paths share up to where they part.
#[derive(Clone, Default)]
pub struct Facts {
    latest: Option<Rc<(PathCondition, Facts, usize)>>,
    pub passed: Passed,
}

impl Facts {
    pub fn push(&mut self, known: PathCondition) {
        self.latest = Some(Rc::new((known, self.clone(), self.len() + 1)));
    }

    pub fn len(&self) -> usize {
        self.latest.as_ref().map_or(0, |link| link.2)
    }

    /// The latest first.
    pub fn iter(&self) -> impl Iterator<Item = &PathCondition> {
        std::iter::successors(self.latest.as_deref(), |link| link.1.latest.as_deref()).map(|link| &link.0)
    }

    /// The same for two copies, as long as both last.
    pub fn key(&self) -> [usize; 2] {
        [self.latest.as_ref().map_or(0, |link| Rc::as_ptr(link) as usize), self.passed.clauses().as_ptr() as usize]
    }

    /// Whether the two are one list.
    pub fn is(&self, other: &Facts) -> bool {
        self.latest.as_ref().map(Rc::as_ptr) == other.latest.as_ref().map(Rc::as_ptr)
    }

    /// The tests that every path here has made, with their outcomes.
    pub fn tests(&self) -> impl Iterator<Item = (Symbol, bool)> {
        self.iter()
            .filter_map(|known| if let PathCondition::Test(test, is) = known { Some((*test, *is)) } else { None })
    }

    pub fn has_elements_in(&self, region: RegionId) -> bool {
        fn is_within(known: &PathCondition, region: RegionId) -> bool {
            match known {
                PathCondition::Exists(own, _) => *own == region,
                PathCondition::Either(arms) => arms.iter().flatten().any(|known| is_within(known, region)),
                _ => false,
            }
        }
        self.iter().any(|known| is_within(known, region))
    }

    /// What the two have in common, and what each has beyond that.
    pub fn split(&self, other: &Facts) -> (Facts, [Vec<PathCondition>; 2]) {
        let (mut sides, mut beyond) = ([self, other], [Vec::new(), Vec::new()]);
        while !sides[0].is(sides[1]) {
            let longer = usize::from(sides[1].len() > sides[0].len());
            let Some(link) = &sides[longer].latest else { break };
            beyond[longer].push(link.0.clone());
            sides[longer] = &link.1;
        }
        (Facts { latest: sides[0].latest.clone(), passed: self.passed.join(&other.passed) }, beyond)
    }
}
