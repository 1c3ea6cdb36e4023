//! What a walk through a function leaves behind: objects, symbols, repeated regions and events.

use std::ops::Index;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

pub use super::events::*;
use super::forms::Form;
use super::lineage::Lineage;
use super::questions::Question;
use super::saturation::Saturation;
use super::shared_list::SharedList;
use super::sizes::Order;
use super::state::{Cell, Facts, Key, PathCondition};
use super::value::Lookup;
use crate::builtins::{Builtin, Owner, Part, Shape};
use crate::frontend::ir::{Atom, FnId, Span};
use crate::solver::linear::{Fact, Lin, Symbol};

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
    pub saturation: Saturation,
    pub lineages: FxHashMap<Symbol, Lineage>,
    pub accepted: Vec<Accepted>,
    /// Some code may wait while other code runs.
    pub overlaps: bool,
}

/// What a precondition says of each number in one field of some objects, or with no key of each of their elements.
#[derive(Clone)]
pub struct Accepted {
    pub cell: (ObjectId, Option<Key>),
    pub number: Symbol,
    pub facts: Facts,
}

/// All the objects that one place creates under one chain of calls.
#[derive(Clone, Debug)]
pub struct Object {
    pub kind: ObjectKind,
    pub origin: Origin,
    pub span: Option<Span>,
    pub region: RegionId,
    pub context: ContextId,
    /// The first name that it was given.
    pub name: Atom,
    /// Several may be alive at once, so a write does not replace what was known.
    pub many: bool,
    pub resized: bool,
    pub shrunk: bool,
    pub appended: bool,
    /// It has been filled from end to end, so an undefined element is as a rule no hole.
    pub filled: bool,
    /// It may be written to after the iteration that made it.
    pub revisited: bool,
    /// One of them may be left out of the container that holds the others.
    pub may_stray: bool,
    /// Some path puts a value of another origin in its place.
    pub is_passed_over: bool,
    /// An array that is stored into under a key such as -1, which neither `fill` nor a new length clears.
    pub has_non_indexes: bool,
    /// It is an argument of some call, or a part of one.
    pub is_given: bool,
    /// Of an untyped argument: its type, and the variables whose annotations have been added to that.
    pub outline: Option<crate::frontend::ir::Outline>,
    pub annotated_by: Vec<crate::frontend::ir::VarId>,
    /// Its type allows a method or an accessor by any name.
    pub carries_code: bool,
    /// Of a record whose type allows it more: the names that it lists.
    pub listed: Option<Rc<[Atom]>>,
    pub supply: Option<Rc<super::Supply>>,
    /// The function of the program that `new` made it with.
    pub constructor: Option<ObjectId>,
    /// An `arguments` object whose elements are the parameters, as in sloppy code.
    pub aliases_parameters: bool,
    /// Where an untyped value was made a primitive before any use showed that it may be a list.
    pub converted_at: Option<Span>,
    /// One of them may be in several places of a container.
    pub repeated: bool,
    /// An array that is stored into at any index, so that its length is not its number of elements.
    pub sparse: bool,
    pub frozen: bool,
    /// It may be frozen, sealed or closed to new properties, so a write may do nothing.
    pub locked: bool,
    /// Its class, where its shape has several: a kind of typed array, a weak collection, `Object` for `arguments`.
    pub class: Option<Owner>,
    /// A typed array that also stands for its windows, so neither its length nor its positions are known.
    pub has_windows: bool,
    /// What an iterator gives of the collection that it reads.
    pub view: Option<Part>,
    /// An iterator that runs code of the program as it is read.
    pub is_lazy: bool,
    /// In a replay: its cells no longer tell exactly which properties or entries it has.
    pub is_inexact: bool,
    /// What the code does with an untyped value.
    pub uses: Uses,
    /// Code that cannot be seen has been handed it.
    pub escaped: bool,
    /// The call writes to it in a loop or a recursion.
    pub is_altered: bool,
    /// Of a part of an argument: how many elements it came with.
    pub given_length: Option<Lin>,
    /// Of a node of a tree among the arguments: the size of that tree.
    pub tree: Option<Symbol>,
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default)]
    pub struct Uses: u16 {
        const NUMBER = 1;
        const TEXT = 1 << 1;
        const LIST = 1 << 2;
        /// As a list or a string would be.
        const SEQUENCE = 1 << 3;
        const RECORD = 1 << 4;
        const MAP = 1 << 5;
        const SET = 1 << 6;
        const DATE = 1 << 7;
        const REGEX = 1 << 8;
        const FUNCTION = 1 << 9;
        /// It is tested for being there, or for its type.
        const TESTED = 1 << 10;
        /// As nothing but a string can be.
        const ONLY_TEXT = 1 << 11;
    }
}

impl Uses {
    pub fn may_be_list(self) -> bool {
        self.intersects(Self::LIST | Self::SEQUENCE) && !self.contains(Self::ONLY_TEXT)
    }
}

/// A global or a member of one, whether or not it is modelled.
#[derive(Clone, Debug, PartialEq)]
pub struct Global {
    pub path: Atom,
    pub known: Option<Builtin>,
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
    Builtin(Global),
    /// One of the two functions that settle a promise.
    Settler {
        rejects: bool,
    },
    /// A function that its `supply` describes. One that is drawn for a replay gives one value, or else its first argument.
    Supplied,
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
    /// Each run of this region's body gives it a value of its own.
    pub region: RegionId,
    pub whole: bool,
    /// It names a value that is no number, and perhaps a node of a tree.
    pub is_identity: bool,
    pub is_node: bool,
    /// Its facts allow values that no execution gives.
    pub loose: bool,
    /// It is the size that an untyped value is meant to have, or follows from an inexact number.
    pub is_presumed: bool,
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
    LoopVariable(RegionId),
    Product(Lin, Lin),
    Remainder(Lin, Lin),
    /// What is left of a number when a factor is divided out.
    Cofactor,
    /// `x & (x - 1)`.
    LowestBitCleared(Lin),
    Root(Lin),
    Logarithm(Lin),
    Drawn(Vec<PoolId>),
    LengthOf(Vec<ObjectId>),
    /// The length of an array that has gaps, which is that of its highest index.
    ExtentOf(Vec<ObjectId>),
    /// A length of which only the order of growth is known. No fact ties it down, so it decides no test.
    Grows(Order),
}

#[derive(Clone, Debug, Default)]
pub struct Test {
    /// No input is known to steer it: it reads a flag or table that the call sets itself.
    pub doubtful: bool,
    /// It reads the contents of the input.
    pub on_data: bool,
    /// Where it is written, and its outcome when that expression is true.
    pub site: Option<(Span, bool)>,
    /// The facts of both outcomes say all that there is to know of it.
    pub is_linear: bool,
    /// It holds the size of an input against a constant, or against one of a few.
    pub limits_size: bool,
    /// The outcome for equal operands, where they have few possible values.
    pub on_tie: Option<bool>,
    /// The outcome that two counters give when they meet, which they seldom do again.
    pub rare: Option<bool>,
    pub probe: Option<Probe>,
    /// It reads only the input, constants and whether a key is new, so no longer run can change how it comes out.
    pub is_timeless: bool,
    /// The numbers that decide it, where the contents of the input have no part in that.
    pub reads: Vec<Symbol>,
    /// The two numbers that it holds for if they are equal.
    pub equates: Option<(Lin, Lin)>,
}

/// A test of one entry of a table.
#[derive(Clone, Debug)]
pub struct Probe {
    pub lookup: Rc<Lookup>,
    pub question: Question,
    /// The outcome that as a rule means that there is no entry yet.
    pub on_miss: Option<bool>,
    /// The way to the entry, if the test is sure to see what it holds now.
    pub path: Option<Form>,
}

/// Code that repeats: the body of a loop, a callback run for each element, or a recursive function.
#[derive(Clone)]
pub struct Region {
    pub kind: RegionKind,
    pub span: Option<Span>,
    pub parent: RegionId,
    pub entry: Facts,
    pub heads: Vec<LoopVariable>,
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
    },
}

#[derive(Clone, Debug)]
pub struct LoopVariable {
    pub cell: Cell,
    pub symbol: Symbol,
    pub entry: Option<Lin>,
    /// The measure is the length of a string or container.
    pub is_length: bool,
    pub role: Role,
}

/// What a variable's symbol stands for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Role {
    Measure,
    Identity,
    /// The identity of a node that moves down its tree, which counts as a number too.
    Cursor,
}

#[derive(Clone)]
pub struct Edge {
    pub at: Point,
    /// The next value of each head.
    pub next: Vec<Option<Lin>>,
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
            .filter_map(|event| if let EventKind::Enters(id) = event.what { Some((&event.at, id)) } else { None })
    }

    /// `region` and those around it, innermost first, without the root.
    pub fn enclosing(&self, region: RegionId) -> impl Iterator<Item = RegionId> + '_ {
        std::iter::successors(Some(region), |inner| Some(self[*inner].parent))
            .take_while(|found| *found != RegionId::ROOT)
    }

    /// Whether a region is `outer`, or lies in it.
    pub fn is_within(&self, region: RegionId, outer: RegionId) -> bool {
        outer == RegionId::ROOT || self.enclosing(region).any(|found| found == outer)
    }

    /// Whether two paths differ on a test that is made once in each run of a region's body.
    pub fn exclude_each_other(&self, first: &Facts, second: &Facts, region: RegionId) -> bool {
        fn denies(tests: &[(Symbol, bool)], known: &mut dyn Iterator<Item = &PathCondition>) -> bool {
            for known in known {
                let is_denied = match known {
                    PathCondition::Test(test, outcome) => tests.contains(&(*test, !outcome)),
                    PathCondition::Either(arms) => arms.iter().all(|arm| denies(tests, &mut arm.iter())),
                    _ => false,
                };
                if is_denied {
                    return true;
                }
            }
            false
        }
        [(first, second), (second, first)].into_iter().any(|(own, other)| {
            let tests: Vec<_> = own.tests().filter(|(test, _)| self.is_within(region, self[*test].region)).collect();
            denies(&tests, &mut other.iter())
        })
    }

    /// The calls that led to a point, innermost first.
    pub fn calls(&self, context: ContextId) -> impl Iterator<Item = Span> + '_ {
        let step = |context: ContextId| self.contexts[context.0 as usize];
        std::iter::successors(step(context), move |(outer, _)| step(*outer)).map(|(_, call)| call)
    }
}
