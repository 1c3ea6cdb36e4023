//! Objects, and the changes that calls make to those that are shared.

use indexmap::{IndexMap, IndexSet};
use rustc_hash::FxBuildHasher;

use super::code::Read;
use super::code::{Constant, Key, Kinds, ObjectKind, Root, Shared, Site, Value};
use super::count::Count;
use super::types::Typing;
use crate::builtins::Shape;
use crate::frontend::ir::{Atom, FnId, PRIVATE, Span, VarId};

pub type Map<K, V> = IndexMap<K, V, FxBuildHasher>;
pub type Set<T> = IndexSet<T, FxBuildHasher>;

#[derive(Clone)]
pub enum Node {
    Constant(Constant),
    Object(Box<Object>),
    Symbol(Box<Symbol>),
}

/// All the objects that one step makes, under one chain of calls.
#[derive(Clone)]
pub struct Object {
    pub kind: ObjectKind,
    pub site: Site,
    /// The first name that it was given.
    pub name: Atom,
    /// The number of the call from outside that made it.
    pub owner: u32,
    pub cells: Map<Key, Cell>,
    pub size: Count,
    pub flags: Flags,
    /// Where code that is not followed gets it.
    pub lost: Option<Span>,
    /// The last pass in which it was read.
    pub read: u32,
}

impl Object {
    /// Whether it is frozen, and has no inner storage.
    pub fn is_frozen(&self) -> bool {
        self.flags.contains(Flags::FROZEN) && (self.kind.is_record() || self.kind.shape() == Some(Shape::Array))
    }
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Default, PartialEq)]
    pub struct Flags: u8 {
        /// In a summary: the caller's code may get hold of it during the call.
        const ESCAPED = 1;
        /// A shared object may hold it.
        const KEPT = 1 << 1;
        /// Code that is not followed has it.
        const LOST = 1 << 2;
        /// The caller has it, and so may the program's other functions.
        const HANDED = 1 << 3;
        const MAY_BE_FROZEN = 1 << 4;
        const FROZEN = 1 << 5;
        const GROWN = 1 << 6;
        /// It is the default of a parameter.
        const DEFAULT = 1 << 7;
    }
}

#[derive(Clone, Default)]
pub struct Cell {
    pub data: Value,
    /// The getters and the setters.
    pub accessors: Option<Box<[Value; 2]>>,
    /// The object has it from the start, so it hides what a prototype has.
    pub is_definite: bool,
    /// The program's loading is sure to set it.
    pub is_set_at_load: bool,
}

impl Cell {
    pub fn values(&self) -> impl Iterator<Item = &Value> {
        [&self.data].into_iter().chain(self.accessors.iter().flat_map(|both| both.iter()))
    }
}

/// A value that comes from the caller.
#[derive(Clone, Default)]
pub struct Symbol {
    pub root: Option<Root>,
    /// The ways by which it is reached. One that has several stands for many values.
    pub sources: Vec<(u32, Link)>,
    /// How many links lead to it at first.
    pub depth: u32,
    /// The activation and the step that first reached it.
    pub made_by: (u32, u32),
    pub owner: u32,
    /// It is part of the receiver.
    pub is_state: bool,
    /// It may be an argument that an earlier call has stored there.
    pub is_argument: bool,
    /// For a parameter: its variable.
    pub var: Option<VarId>,
    /// The typed variables that it comes to.
    pub annotated_by: Vec<VarId>,
    /// For a field of an instance: the type of what other calls have stored there.
    pub typing: Option<Typing>,
    /// The other symbols that the call may have stored in its place.
    pub moved: Value,
    /// By how much the call adds to it.
    pub growth: Count,
    /// It is sure to be this function, which closes over this scope.
    pub known: Option<(FnId, u32)>,
}

/// How one value from the caller leads to another.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Link {
    Get(Key, Read),
    Invoke(Key),
    Call,
    New,
    Iterate,
    Await,
}

/// What a group of files has made once it has loaded.
#[derive(Default)]
pub struct Heap {
    pub nodes: Vec<Node>,
}

impl Heap {
    pub fn object(&self, index: u32) -> Option<&Object> {
        if let Node::Object(object) = &self.nodes[index as usize] { Some(object) } else { None }
    }
}

/// Stands for all the built-ins, on which a program may keep properties of its own.
pub const BUILTINS: Shared = Shared { group: u32::MAX, index: 0 };

/// On a prototype, a change under this key says that code outside the class may give an instance any property.
pub const RESHAPED: Key = Key::Inner(0);

/// On a function with no properties, a change under this key says that code which is not followed may give it some.
pub const PASSED: Key = Key::Inner(1);

/// On a prototype, a change under this key says what the program may put in this field of an instance.
pub fn key_of_supply(field: &Atom) -> Key {
    Key::Name(format!("{PRIVATE} {field}").into())
}

/// Whether a change under a key is one of these three, which leave what the object holds as it is.
pub fn is_mark(key: &Key) -> bool {
    [RESHAPED, PASSED].contains(key)
        || matches!(key, Key::Name(name) if name.strip_prefix(PRIVATE).is_some_and(|it| it.starts_with(' ')))
}

/// What may become of shared objects after they were made.
#[derive(Clone, Default)]
pub struct Changes(pub Map<Shared, Change>);

#[derive(Clone, Default)]
pub struct Change {
    pub cells: Map<Key, Stored>,
    /// Where code that is not followed gets the object.
    pub lost: Option<Span>,
    /// Code gets it that is followed only on other values, or that the caller supplies.
    pub is_lent: bool,
}

#[derive(Clone, Default, PartialEq)]
pub struct Stored {
    pub kinds: Kinds,
    pub constants: Vec<Constant>,
    pub is_accessor: bool,
    /// Otherwise it is only another file's loading that stores it, before any call.
    pub is_by_call: bool,
}

impl Stored {
    pub fn covers(&self, other: &Self) -> bool {
        let has = |constant: &Constant| self.constants.contains(constant);
        self.kinds.contains(other.kinds)
            && other.constants.iter().all(has)
            && self.is_accessor >= other.is_accessor
            && self.is_by_call >= other.is_by_call
    }

    fn join(&mut self, other: &Self) {
        self.kinds |= other.kinds;
        self.is_accessor |= other.is_accessor;
        self.is_by_call |= other.is_by_call;
        for constant in &other.constants {
            if !self.constants.contains(constant) {
                self.constants.push(constant.clone());
            }
        }
    }
}

impl Change {
    /// Whether the object's contents differ from what they were.
    pub fn is_real(&self) -> bool {
        self.lost.is_some() || self.cells.keys().any(|key| !is_mark(key))
    }
}

impl Changes {
    pub fn store(&mut self, object: Shared, key: Key, stored: &Stored) {
        self.0.entry(object).or_default().cells.entry(key).or_default().join(stored);
    }

    pub fn lose(&mut self, object: Shared, at: Span) {
        self.0.entry(object).or_default().lost.get_or_insert(at);
    }

    /// With `is_late`, what was stored at load is taken to be stored by a call.
    pub fn add(&mut self, object: Shared, change: &Change, is_late: bool) {
        change.lost.into_iter().for_each(|at| self.lose(object, at));
        self.0.entry(object).or_default().is_lent |= change.is_lent;
        for (key, stored) in &change.cells {
            self.store(object, key.clone(), &Stored { is_by_call: stored.is_by_call || is_late, ..stored.clone() });
        }
    }
}
