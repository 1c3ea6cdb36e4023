//! The language in which a function's body and its summary are both written.
//!
//! It says what is done to which objects, and leaves out the arithmetic and the tests. A body still has its calls. A
//! summary has only what depends on the caller: the steps that it takes on its arguments, and its effects.

use std::sync::Arc;

use super::count::Count;
pub use super::trace::Trace;
pub use super::value::{Args, Kinds, Value};
use crate::base::check_result::Cause;
use crate::builtins::{self, Shape};
use crate::frontend::ir::{Atom, ExprId, FnId, PRIVATE, PROTO, SYMBOL_KEY, Span, UnitId, VarId};

#[derive(Default)]
pub struct Code {
    pub ops: Vec<Op>,
    pub registers: u32,
    pub result: Value,
    /// The shared objects on whose contents it rests, sorted.
    pub reads: Vec<Shared>,
}

pub struct Op {
    pub step: Step,
    /// The register that gets its result.
    pub to: u32,
    pub at: Trace,
    pub when: When,
    /// How often it runs in one call.
    pub times: Count,
    /// It stands for several steps, of which one may undo another.
    pub is_repeated: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum When {
    /// In every call that its arguments do not make throw.
    #[default]
    Always,
    Maybe,
    /// Perhaps after the call has returned.
    Later,
}

pub enum Step {
    Input(Root),
    Constant(Constant),
    /// The object that holds the top-level variables of a unit.
    TopLevel(UnitId),
    /// Adds to a register, as the end of a loop does.
    Join(Value),
    New {
        kind: ObjectKind,
        site: Site,
    },
    /// Gives an object of a summary what it had in the function.
    Restore {
        object: u32,
        key: Key,
        value: Value,
        how: Write,
    },
    /// The summary has read these keys of an object that has escaped.
    Watch(u32, Arc<[Key]>),
    Grow(Value, Count),
    Get {
        object: Value,
        key: Selector,
        how: Read,
    },
    Set {
        object: Value,
        key: Selector,
        value: Value,
        how: Write,
        reach: Count,
    },
    /// No `receiver` means `new`.
    Call {
        callee: Value,
        receiver: Option<Value>,
        args: Args,
    },
    /// Calls a method.
    Invoke {
        receiver: Value,
        key: Selector,
        args: Args,
    },
    Iterate(Value),
    Await(Value),
    Catch,
    /// `+`, on any number of operands.
    Add(Vec<Value>, Site),
    Compare(Value, Value),
    Use(Value, Use),
    Effect(Effect),
    Work(Count),
    /// Some call may not get past here.
    Stop,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Root {
    This,
    Param(u32),
    /// A list of the arguments from this position on.
    Rest(u32),
    /// The variables of the function around.
    Scope,
    /// What [`Constant::Left`] stands for.
    Left,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Constant {
    Shared(Shared),
    /// By its path, such as `Math.max`.
    Builtin(Atom),
    /// A string that may be used as a key, or a symbol.
    Word(Atom),
    /// Any object that an earlier call has left in a shared one.
    Left,
    /// Data that the host has given.
    Host,
    /// What a record may inherit under a key that the program has made.
    Inherited,
    Unknown,
}

/// An object that is made as a group of files loads.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Shared {
    pub group: u32,
    pub index: u32,
}

/// Where objects are made. The number tells apart those of one construct.
pub type Site = (Span, u32);

#[derive(Clone, Debug, PartialEq)]
pub enum ObjectKind {
    Data(Shape),
    /// A record whose spreads cannot give it the names that this literal defines after them.
    Literal(ExprId),
    /// With its source and flags, as far as they are known.
    Regex(Option<Atom>, Option<Atom>),
    /// Plain data of any shape, with all its parts, as `JSON.parse` gives.
    Parsed,
    Closure(FnId),
    Bound,
    /// A function that settles a promise.
    Settler,
    /// The variables of one call that its closures use.
    Frame,
    /// A string or a number that is worked out. It is an object here only to have a size.
    Primitive(Derived),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Derived {
    /// What `+` gives, and whether that is sure to be a string.
    Sum(bool),
    Text,
    /// A part of a string, which V8 need not flatten.
    Piece,
    Length,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Key {
    Name(Atom),
    /// Any element of a list, a value of a `Map` or a promise, or a property under a number.
    Index,
    /// One element. Only a write keeps it apart from the others, to tell whether another write may undo it.
    At(u8),
    /// Any property.
    Any,
    /// The keys of a `Map`.
    Keys,
    Prototype,
    /// The objects of unknown shape whose properties were copied in.
    Spread,
    Var(VarId),
    Scope,
    /// What a bound function or a settler works on, and then the arguments that it was bound to.
    Inner(u8),
}

#[derive(Clone)]
pub enum Selector {
    Fixed(Key),
    Computed(Value),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Read {
    Plain,
    /// On behalf of an object that inherits from this one, which a getter would have to run on.
    Inherited,
    /// It does not look at the prototypes.
    Own,
    /// Nor does it run a getter. That is how a built-in reads its own storage.
    Stored,
    /// It asks only whether the property is there.
    Presence,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Write {
    /// A property that the object has from its creation.
    Initial,
    /// Like `Assign`, but it runs no setter.
    Define,
    Assign,
    /// An assignment to an element that is there.
    Overwrite,
    /// A built-in adds to the object.
    Append,
    /// A built-in moves or removes what it has.
    Rearrange,
    Delete,
    Getter,
    Setter,
    /// Copies the properties of the value.
    Spread,
}

/// What is done with a value, where no result comes of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Use {
    Convert,
    /// Reads all that it holds.
    Inspect,
    /// The model holds only if it is a primitive.
    Primitive,
    /// The model holds only if it is no string, which could name a method of the list that it is a key of.
    Index,
    /// As the pattern of a string's method.
    Pattern,
    /// As the receiver of `test` or `exec`.
    Search,
    /// Calls it if it is a function, with pieces of text.
    Replacer,
    Freeze,
    /// It is made only where an argument is left out.
    Default,
    Throw,
    /// Hands it to code that is not followed.
    Lose,
    /// Code that is not followed calls it, and does nothing else with it.
    Call,
    /// A parent's constructor gives it. The model holds only if it is no object, which would take the place of `this`.
    Instead,
    /// It comes to a variable whose type allows it code of its own.
    Annotate(VarId),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Effect {
    World(builtins::Effect, Atom),
    /// Uses what is at this path, and whether it calls that.
    Builtin(Atom, bool),
    /// Reads something by this name that calls change.
    ReadsState(Atom),
    /// Reads something by this name that some call hands to code of the caller's.
    ReadsLent(Atom),
    /// Reads a member of a built-in class that it is not known to have.
    Unlisted(Atom),
    /// With a clause that says what is not known.
    Unknown(Cause, Arc<str>),
}

impl Key {
    /// The key that a string is. Those that values of one kind could spell are one.
    pub fn named(name: &Atom) -> Self {
        let is_number = name.starts_with(|it: char| it.is_ascii_digit() || it == '-') && name.parse::<f64>().is_ok();
        match name.as_str() {
            PROTO => Self::Prototype,
            "null" => Self::of("undefined"),
            "true" | "false" | "NaN" | "Infinity" => Self::Index,
            _ if is_number => Self::Index,
            _ => Self::Name(name.clone()),
        }
    }

    pub fn of(name: &str) -> Self {
        Self::Name(name.into())
    }

    /// The key of a well-known symbol.
    pub fn symbol(name: &str) -> Self {
        Self::Name(format!("{SYMBOL_KEY}{name}").into())
    }

    /// Whether any code that holds the object can get at it.
    pub fn is_public(&self) -> bool {
        match self {
            Self::Name(name) => !name.starts_with(PRIVATE),
            Self::Index | Self::At(_) | Self::Any | Self::Keys => true,
            Self::Prototype | Self::Spread | Self::Var(_) | Self::Scope | Self::Inner(_) => false,
        }
    }

    pub fn may_be(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Any, key) | (key, Self::Any) => key.is_public() && *key != Self::Keys,
            (Self::Index, Self::At(_)) | (Self::At(_), Self::Index) => true,
            _ => self == other,
        }
    }
}

impl ObjectKind {
    pub fn shape(&self) -> Option<Shape> {
        match self {
            Self::Data(shape) => Some(*shape),
            Self::Literal(_) => Some(Shape::Record),
            Self::Regex(..) => Some(Shape::Regex),
            _ => None,
        }
    }

    pub fn is_callable(&self) -> bool {
        matches!(self, Self::Closure(_) | Self::Bound | Self::Settler)
    }

    /// Whether the language gives it no elements, so that a key only ever names a property.
    pub fn is_record(&self) -> bool {
        self.is_callable() || matches!(self.shape(), Some(Shape::Record | Shape::Error))
    }
}
