//! What a walk through a function leaves behind: objects, symbols, repeated regions and events.

use std::ops::Index;
use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::shared_list::SharedList;
use super::state::{Cell, Facts};
use super::value::{Lookup, Ref, Value};
use crate::analysis::builtins::{Effect, Shape};
use crate::analysis::interval::Interval;
use crate::analysis::linear::{Fact, Lin, Symbol};
use crate::ir::{Atom, FnId, Span};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ObjectId(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct RegionId(pub u32);

/// A chain of calls.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ContextId(pub u32);

/// The values ever stored in one cell that stands for many.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct PoolId(pub u32);

impl RegionId {
    /// The call as a whole, which runs once.
    pub const ROOT: Self = Self(0);
}

#[derive(Clone, Default)]
pub struct Log {
    pub objects: SharedList<Object>,
    pub symbols: SharedList<SymbolInfo>,
    pub regions: Vec<Region>,
    /// For each chain of calls but the empty one: the shorter chain, and the call that extends it.
    pub contexts: Vec<Option<(ContextId, Span)>>,
    pub events: Vec<Event>,
    /// Holder, held, and whether the holder may keep many of them.
    pub holdings: FxHashSet<(ObjectId, ObjectId, bool)>,
}

/// All the objects that one place creates under one chain of calls.
#[derive(Clone, Debug)]
pub struct Object {
    pub kind: ObjectKind,
    pub origin: Origin,
    pub span: Option<Span>,
    pub region: RegionId,
    /// The first name that it was given.
    pub name: Atom,
    /// Several may be alive at once, so a write does not replace what was known.
    pub many: bool,
    pub resized: bool,
    pub appended: bool,
    /// It may be written to after the iteration that made it.
    pub revisited: bool,
    /// One of them may be in several places of a container.
    pub repeated: bool,
    /// An array that is stored into at any index, so that its length is not its number of elements.
    pub sparse: bool,
    /// A store under a computed key may have replaced one of its named properties.
    pub is_keyed: bool,
    pub frozen: bool,
    /// A typed array whose elements are too narrow for a count.
    pub wraps: bool,
    /// Code that cannot be seen has been handed it.
    pub escaped: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub enum ObjectKind {
    Data(Shape),
    /// An input of unknown type, with how far it lies below a parameter.
    Untyped(u8),
    Closure {
        function: FnId,
        scope: Option<ObjectId>,
    },
    Bound,
    Builtin(Atom),
    /// The variables of one call, or one variable of the top level.
    Frame {
        function: Option<FnId>,
        parent: Option<ObjectId>,
    },
    /// A string that is built at run time.
    Text,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Origin {
    /// Made while the program loads.
    Module,
    /// Made by an earlier call.
    EarlierCall,
    /// The instance whose methods are checked.
    Instance,
    /// Reachable from the parameter at this position.
    Input(usize),
    Fresh,
}

impl Origin {
    pub fn is_shared(self) -> bool {
        matches!(self, Self::Module | Self::EarlierCall)
    }
}

#[derive(Clone, Debug)]
pub struct SymbolInfo {
    pub source: Source,
    pub whole: bool,
    /// Its facts allow values that no execution gives, or fail where JavaScript gives NaN.
    pub loose: bool,
    /// What is true of it wherever it exists.
    pub facts: Vec<Fact>,
    /// What an input cannot be counted on to avoid, such as a `delete` finding its key. Lower bounds assume it.
    pub usually: Option<Fact>,
}

#[derive(Clone, Debug)]
pub enum Source {
    /// The size of an input, by name.
    Size(Atom),
    /// A number in the input.
    Data,
    /// Known only by its facts.
    Derived,
    /// Its facts tie it to other symbols, so it is as rough as they are and no more.
    Defined,
    /// 1 where the test holds, else 0.
    Test(Test, RegionId),
    /// The value of a cell at the start of some iteration or recursive call.
    Head(RegionId),
    Product(Lin, Lin),
    Remainder(Lin, Lin),
    Root(Lin),
    Logarithm(Lin),
    Drawn(Vec<PoolId>),
    LengthOf(Vec<ObjectId>),
}

#[derive(Clone, Debug, Default)]
pub struct Test {
    /// No input is known to steer it: it reads a flag or table that the call sets itself.
    pub doubtful: bool,
    /// It reads the contents of the input.
    pub on_data: bool,
    /// An outcome that no input is known to give, such as the one that takes a read outside an array.
    pub unlikely: Option<bool>,
    /// The outcome for equal operands, where they have few possible values.
    pub on_tie: Option<bool>,
    /// The text of a call that is tested, which likely has the same outcome wherever it is repeated.
    pub call: Option<Atom>,
    /// The outcome that two counters give when they meet, which they seldom do again.
    pub rare: Option<bool>,
    pub probe: Option<Probe>,
}

/// A test of whether a table has an entry yet.
#[derive(Clone, Debug)]
pub struct Probe {
    pub lookup: Rc<Lookup>,
    /// The test's outcome when there is no entry.
    pub on_miss: bool,
    /// The stored numbers that would be taken for no entry.
    pub sentinels: Interval,
}

/// Code that repeats: the body of a loop, a callback run for each element, or a recursive function.
#[derive(Clone)]
pub struct Region {
    pub kind: RegionKind,
    pub span: Option<Span>,
    pub parent: RegionId,
    pub entry: Facts,
    pub heads: Vec<Head>,
    /// The ways back to the start: one for a loop, and one per recursive call.
    pub edges: Vec<Edge>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum RegionKind {
    Once,
    Loop,
    /// The calls of a sort's comparator.
    Comparisons,
    Recursion {
        /// The most recursive calls on one path.
        branching: u32,
        /// Whether each path that recurses then stores under a key.
        saves: bool,
    },
}

#[derive(Clone, Debug)]
pub struct Head {
    pub cell: Cell,
    pub symbol: Symbol,
    pub entry: Option<Lin>,
    /// The measure is the length of a string or container.
    pub is_length: bool,
}

#[derive(Clone)]
pub struct Edge {
    pub at: Point,
    /// The next value of each head.
    pub next: Vec<Option<Lin>>,
}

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
    pub what: What,
}

#[derive(Clone)]
pub enum What {
    Enters(RegionId),
    /// Writes to something that the call did not create.
    Writes(Ref),
    /// Reads what an earlier call may have written.
    ReadsCarried {
        object: ObjectId,
        name: Atom,
        declared: Option<Span>,
        write: Span,
        doubtful: bool,
        /// The branch that must have been taken for it to be there still.
        branch: Option<(Symbol, bool)>,
    },
    Effect(Effect, Atom),
    UsesBuiltin(Atom),
    CallsFunction(FnId),
    /// Something that is not followed, as a noun phrase, and whether it can reach the inputs.
    Unknown {
        what: String,
        sees_input: bool,
    },
    /// Something whose effects are known, but not its cost.
    UnknownCost(String),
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
    /// Takes one character of a string, which most engines do without allocating.
    TakesCharacter,
    Grows {
        object: ObjectId,
        length: Lin,
        growth: Growth,
    },
    Shrinks(ObjectId),
    /// The walk goes on as if `room` were not negative.
    Claims {
        room: Lin,
        is_presumed: bool,
    },
    /// Stores under a key that numbers determine, as a memo does.
    Saves {
        lookup: Lookup,
        range: Interval,
        /// The value is null or undefined.
        erases: bool,
    },
    Pools(PoolId, Lin),
    /// Adds to the lengths of all the strings in a container, taken together.
    Loads(ObjectId, Load),
    /// `length` is that of the element at `index`.
    Takes {
        length: Symbol,
        index: Lin,
        from: ObjectId,
    },
    /// A product that stands for the lengths of all the elements, taken together.
    Totals(Symbol, ObjectId),
    /// A built-in that takes time in proportion to `size`.
    Work {
        name: Atom,
        size: Lin,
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
        /// The value is a constant, or empty.
        gives_up: bool,
    },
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
}

#[derive(Clone, Copy, PartialEq)]
pub enum Sequence {
    /// The main parameter, or a copy of it.
    Main,
    /// Something that the call built from the input.
    Built(Option<ObjectId>),
    Other,
}

impl Index<ObjectId> for Log {
    type Output = Object;

    fn index(&self, id: ObjectId) -> &Object {
        &self.objects[id.0 as usize]
    }
}

impl Index<RegionId> for Log {
    type Output = Region;

    fn index(&self, id: RegionId) -> &Region {
        &self.regions[id.0 as usize]
    }
}

impl Index<Symbol> for Log {
    type Output = SymbolInfo;

    fn index(&self, symbol: Symbol) -> &SymbolInfo {
        &self.symbols[symbol as usize]
    }
}

impl Log {
    pub fn object_mut(&mut self, id: ObjectId) -> &mut Object {
        &mut self.objects[id.0 as usize]
    }

    /// The regions of the last walk, outer ones first, each with the point where it is entered.
    pub fn entered(&self) -> impl Iterator<Item = (&Point, RegionId)> {
        self.events
            .iter()
            .filter_map(|event| if let What::Enters(id) = event.what { Some((&event.at, id)) } else { None })
    }

    /// `region` and those around it, innermost first, without the root.
    pub fn enclosing(&self, region: RegionId) -> impl Iterator<Item = RegionId> + '_ {
        std::iter::successors(Some(region), |inner| Some(self[*inner].parent))
            .take_while(|found| *found != RegionId::ROOT)
    }

    /// The calls that led to a point, innermost first.
    pub fn calls(&self, context: ContextId) -> impl Iterator<Item = Span> + '_ {
        let step = |context: ContextId| self.contexts[context.0 as usize];
        std::iter::successors(step(context), move |(outer, _)| step(*outer)).map(|(_, call)| call)
    }
}
