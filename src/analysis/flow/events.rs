//! What a walk notes as it goes, and where.

use std::rc::Rc;

use super::lineage::Filling;
use super::links::Hope;
use super::log::{ContextId, ObjectId, PoolId, RegionId};
use super::marks::Store;
use super::sizes::Order;
use super::state::{Facts, Key};
use super::value::{Ref, Value};
use crate::base::check_result::Cause;
use crate::builtins::Effect;
use crate::frontend::ir::{Atom, FnId, Span};
use crate::solver::linear::{Lin, Symbol};

#[derive(Clone)]
pub struct Point {
    pub span: Span,
    pub facts: Facts,
    pub region: RegionId,
    pub context: ContextId,
}

#[derive(Clone)]
pub struct Event {
    pub at: Point,
    pub what: EventKind,
}

#[derive(Clone)]
pub enum EventKind {
    /// A store that may take the place of one of these objects in a container.
    MayOverwrite {
        object: ObjectId,
        index: Option<Lin>,
    },
    /// A store into an array under one of so many `keys`, which may be negative or, with no `index`, fractions.
    MayMissIndexes {
        object: ObjectId,
        keys: f64,
        index: Option<Lin>,
    },
    Enters(RegionId),
    /// Writes to something that the call did not create.
    Writes(Ref),
    /// Reads what an earlier call may have written.
    ReadsCarried {
        object: ObjectId,
        key: Key,
        name: Atom,
        declared: Option<Span>,
        write: Span,
        /// The branch that must have been taken for it to be there still.
        branch: Option<(Symbol, bool)>,
    },
    Effect(Effect, Atom),
    UsesBuiltin(Atom),
    /// Calls what goes by one of the watched names, or reads a member of it.
    UsesObject(Atom),
    CallsFunction(FnId),
    /// Calls a function whose code is not there, and which may do all that it is not trusted not to.
    Trusts(Rc<super::Supply>),
    /// Something that is not followed, as a noun phrase, and whether it can reach the inputs.
    Unknown {
        cause: Cause,
        what: String,
        sees_input: bool,
    },
    /// A built-in may read through the main parameter, or a copy of it, other than as its subject.
    ScansOperand {
        name: Atom,
        is_once: bool,
    },
    /// Something whose effects are known, but not its cost.
    UnknownCost(String),
    /// Code that runs only as far as an iterator is read, so that not even a lower bound can be trusted.
    RunsLazily(&'static str),
    /// Something that may pass from one call to another, though no read of it is known.
    MayLeak(Cause, &'static str),
    /// In a replay: how a test came out.
    Decides(bool),
    Creates {
        object: ObjectId,
        length: Lin,
    },
    /// Leaves a callback, or the rest of an `async` call, waiting with all that it holds.
    Pends {
        task: ObjectId,
        /// The promise that settles once it has run.
        settles: Option<ObjectId>,
    },
    /// Allocates on some engines or some inputs, as taking one character of a string does.
    MayAllocate,
    Grows {
        object: ObjectId,
        length: Lin,
        growth: Growth,
    },
    Shrinks(ObjectId),
    /// Empties a container, or deletes a property.
    Discards(ObjectId),
    /// The walk goes on as if `room` were not negative.
    Claims {
        room: Lin,
        claim: Claim,
    },
    /// A number that may well never be negative, as it is near a claim that has failed.
    Suggests(Lin),
    /// Stores under a key, in a loop or a recursion.
    Saves(Rc<Store>),
    /// Writes to an object in any way, in a loop or a recursion. It has the identity of the one that is written to.
    Alters(ObjectId, Option<Symbol>),
    /// Writes to a node of a tree among the arguments.
    Relinks {
        node: Option<Symbol>,
        key: Key,
    },
    Hopes(Rc<Hope>),
    /// The measure of what a recursion returns.
    Gives(Lin),
    /// A step ends, and has not stored the entry that this test read.
    LeavesUnanswered(Symbol),
    /// A recursive call may come to this test again before its entry is stored.
    Reenters(Symbol),
    Puts {
        object: ObjectId,
        key: Key,
        value: Rc<Value>,
        filling: Filling,
    },
    /// Moves the elements of a list to other positions.
    Reorders(ObjectId),
    Pools(PoolId, Lin),
    /// Adds to the lengths of all the strings in a container, taken together.
    Loads(ObjectId, Load),
    /// `length` is that of the element at `index`.
    Takes {
        length: Symbol,
        index: Lin,
        from: ObjectId,
        /// What the element may be, unless it is a string.
        rows: Vec<ObjectId>,
    },
    /// A product that stands for the lengths of all the elements, taken together.
    Totals(Symbol, ObjectId),
    /// A built-in that takes time in proportion to `size`.
    Work {
        name: Atom,
        size: Order,
        kind: Work,
        over: Sequence,
    },
    ReadsElement {
        index: Lin,
        length: Lin,
        over: Sequence,
    },
    Returns {
        value: Rc<Value>,
        /// All that the value reaches.
        holds: Vec<ObjectId>,
        state: Rc<super::state::State>,
    },
}

#[derive(Clone, Copy, PartialEq)]
pub enum Claim {
    Always,
    /// It need hold only for sizes below 2^30, unless their domains declare larger ones.
    ForUsualSizes,
}

#[derive(Clone)]
pub enum Load {
    Of(Lin),
    /// At most each element of this other container, once.
    From(ObjectId),
    Unknown,
}

#[derive(Clone)]
pub enum Growth {
    By(Lin),
    /// A store at an index, which grows an array only if it lies past the end.
    AtIndex,
    ByKey(Rc<Value>),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Work {
    Scan,
    /// May end early, as the input decides.
    Search,
    Sort,
    /// Costs at most this much, and often less: a comparison of strings.
    AtMost,
    /// A regex that may backtrack. Only a replay can show that it does.
    Backtracking,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Sequence {
    /// The main parameter, or a copy of it.
    Main,
    /// That, or some other sequence.
    PerhapsMain,
    /// A list within the main parameter.
    Row,
    /// Something that the call built from the input.
    Built(Option<ObjectId>),
    Other,
}

impl Sequence {
    /// Whether a scan of it may be a pass over the main parameter.
    pub fn is_counted(self) -> bool {
        !matches!(self, Self::Other | Self::Row)
    }
}
