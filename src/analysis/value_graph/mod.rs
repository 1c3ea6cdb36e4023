//! One function as a graph of values in gated single assignment form, with a log of what it does to them.
//!
//! Variables are gone: in `const a = order.address; a.city`, and in a helper that is given `order`, the object that is
//! read is the one value `order.address`. Small helpers and callbacks of built-ins are walked where they are called.
//!
//! It takes one pass, needs no entry and never gives up, so it is cheap enough for every file. It is hopeful where the
//! other analyses fail closed: unseen code changes only what it is given. So it leads to warnings, and proves nothing.

mod builder;
mod calls;
mod expressions;
mod linear;
mod loops;
mod memory;
mod queries;
mod statements;
mod uses;

use std::cell::Cell;
use std::ops::{Index, Range};

use smallvec::{SmallVec, smallvec};

pub use self::builder::LONGEST_HELPER;
pub use self::linear::Linear;
pub use self::uses::{Parent, Uses};
use crate::builtins::{Member, Owner, Row, Writes};
use crate::frontend::ir::{Atom, BinaryOp, ExprId, FnId, Literal, Program, Span, UnaryOp, VarId};

macro_rules! ids {
    ($($id:ident => $field:ident: $item:ty),*) => {$(
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub struct $id(u32);

        impl Index<$id> for Graph<'_> {
            type Output = $item;

            fn index(&self, id: $id) -> &$item {
                &self.$field[id.0 as usize]
            }
        }
    )*};
}

ids!(Value => nodes: Node, EventId => events: Event, GuardId => guards: Guard, LoopId => loops: Loop);

pub type Values = SmallVec<[Value; 16]>;

pub struct Graph<'p> {
    pub program: &'p Program,
    /// `None` for a file's top level.
    pub function: Option<FnId>,
    nodes: Vec<Node>,
    /// For each value, a hash of how it is computed, whenever that was.
    shapes: Vec<u64>,
    events: Vec<Event>,
    guards: Vec<Guard>,
    loops: Vec<Loop>,
    /// For each basic block, those that lead to it other than by repeating a loop.
    predecessors: Vec<[u32; 2]>,
    /// The helpers and callbacks that were walked.
    pub entered: Vec<FnId>,
    /// Whether a cap has kept something out of it, or out of an answer.
    pub is_cut_short: Cell<bool>,
}

#[derive(Clone)]
pub enum Node {
    Constant(Literal),
    /// A parameter of the function itself.
    Parameter(VarId),
    This,
    Global(Atom),
    Function(FnId),
    /// The object whose properties are the variables that other functions may assign.
    Scope,
    /// Such a variable, as a key of [`Node::Scope`], or else a constant of an outer scope whose value is not known.
    Variable(VarId),
    /// An object that is made once, outside the function, and the variable that holds it or holds what does.
    Shared(ExprId, Option<VarId>),
    /// An object that this call makes. `parts` are its properties, its elements, or the arguments of `new`.
    Made {
        site: ExprId,
        parts: Vec<Part>,
        within: Option<LoopId>,
    },
    Load {
        object: Value,
        key: Value,
    },
    Unary(UnaryOp, Value),
    Binary(BinaryOp, Value, Value),
    /// The second if the first holds, and otherwise the third.
    Choice(Value, Value, Value),
    /// What a call gives, if its callee was not walked.
    Result(EventId),
    /// What one of a loop's [`Carried`] values is as a step starts.
    Head(LoopId, usize),
    Item(LoopId),
    /// The position of the item.
    Position(LoopId),
    Unknown,
}

#[derive(Clone, Copy)]
pub struct Part {
    pub key: Option<Value>,
    pub value: Value,
    pub is_spread: bool,
}

pub struct Event {
    pub id: EventId,
    pub action: Action,
    pub at: ExprId,
    pub point: Point,
    pub within: Option<LoopId>,
    /// The function's own call of the helper in which it happens.
    pub through: Option<ExprId>,
    /// Whether a `catch` is waiting.
    pub is_caught: bool,
}

#[derive(Clone, Copy)]
pub struct Point {
    pub guard: GuardId,
    block: u32,
}

pub enum Action {
    Read {
        object: Value,
        key: Value,
        value: Value,
    },
    Write {
        object: Value,
        key: Value,
        value: Value,
    },
    /// A local variable takes a value.
    Bind(VarId, Value),
    Call(Call),
    Compute(BinaryOp, Value, Value),
    /// One operand of `!`, `&&`, `||` or `??`, or a condition that has none of these, decides which way to go.
    Test(Value),
    /// An `if`, a `?:` or the test of a loop, with how its arms end: first the one that runs if the condition holds.
    Branch(Value, [Ending; 2]),
    /// A value is put into a new object.
    Keep(Value),
    /// A value is spread, destructured as a list, or looped over.
    Iterate(Value),
    /// Other calls may run here.
    Await,
    /// Only the function's own.
    Return(Value),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Ending {
    GoesOn,
    Breaks,
    Returns(Value),
    Throws,
}

pub struct Call {
    pub callee: Value,
    pub receiver: Option<Value>,
    pub args: SmallVec<[Value; 4]>,
    pub result: Value,
    /// The built-in method or static function that has its name. The receiver's class is not known.
    pub member: Option<Member>,
    /// The global that it is, or that it is a member of.
    pub owner: Option<Owner>,
    pub row: Option<&'static Row>,
    pub is_walked: bool,
}

/// The last condition on the way to a point, with a link to those before.
pub struct Guard {
    parent: GuardId,
    depth: u32,
    pub test: Value,
    pub holds: bool,
    /// `None` where paths have joined, or where it stands for a step of a loop or an exception.
    pub at: Option<ExprId>,
}

pub struct Loop {
    pub span: Span,
    pub parent: Option<LoopId>,
    /// What `for…of` or a built-in goes through. `for…in` has the object.
    pub source: Option<Value>,
    pub position: Option<Value>,
    pub test: Option<Value>,
    pub carried: Vec<Carried>,
    /// Before the loop, as a step starts, and as it ends if it ever does.
    pub entry: Point,
    pub start: Point,
    pub end: Option<Point>,
    /// Where a `break` or a `return` leaves it.
    pub exits: Vec<Point>,
    pub is_built_in: bool,
    /// A built-in such as `some` may stop it.
    pub may_stop: bool,
    events: Range<usize>,
}

/// A variable that a loop assigns, or the accumulator of `reduce`.
pub struct Carried {
    pub var: VarId,
    pub head: Value,
    pub first: Value,
    pub next: Value,
}

impl Call {
    pub fn writes(&self) -> Writes {
        self.row.map_or(Writes::Nothing, |row| row.writes)
    }

    /// The object that a built-in works on.
    pub fn subject(&self) -> Option<Value> {
        if self.owner.is_some() { self.args.first().copied() } else { self.receiver }
    }

    /// The name of a built-in method that is called on an instance.
    pub fn method(&self) -> Option<Member> {
        self.member.filter(|_| self.owner.is_none())
    }
}

impl Event {
    pub fn as_call(&self) -> Option<&Call> {
        if let Action::Call(call) = &self.action { Some(call) } else { None }
    }

    /// The object, the key and the value of a read.
    pub fn read(&self) -> Option<(Value, Value, Value)> {
        if let Action::Read { object, key, value } = self.action { Some((object, key, value)) } else { None }
    }

    /// The same of a write.
    pub fn written(&self) -> Option<(Value, Value, Value)> {
        if let Action::Write { object, key, value } = self.action { Some((object, key, value)) } else { None }
    }

    pub fn tested(&self) -> Option<Value> {
        if let Action::Test(value) = self.action { Some(value) } else { None }
    }

    pub fn appends(&self) -> bool {
        self.as_call().is_some_and(|call| call.writes() == Writes::Appends)
    }

    /// The object that it changes.
    pub fn target(&self) -> Option<Value> {
        match &self.action {
            Action::Write { object, .. } => Some(*object),
            Action::Call(call) if !matches!(call.writes(), Writes::Nothing | Writes::Advances | Writes::Freezes) => {
                call.subject()
            }
            _ => None,
        }
    }

    /// The values that it uses. To bind a value or to hand it to a walked helper is no use.
    pub fn operands(&self) -> Values {
        match &self.action {
            Action::Read { object, key, .. } => smallvec![*object, *key],
            Action::Write { object, key, value } => smallvec![*object, *key, *value],
            Action::Call(call) if !call.is_walked => call.receiver.iter().chain(&call.args).copied().collect(),
            Action::Compute(_, left, right) => smallvec![*left, *right],
            Action::Test(value) | Action::Keep(value) | Action::Iterate(value) | Action::Return(value) => {
                smallvec![*value]
            }
            Action::Call(_) | Action::Bind(..) | Action::Branch(..) | Action::Await => Values::new(),
        }
    }
}
