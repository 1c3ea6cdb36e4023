//! What a row of the table can say.

use super::Owner;

#[derive(Clone, Copy, Debug)]
pub struct Row {
    pub subject: Subject,
    /// The kind of each argument. Later ones are ignored, unless there is a `rest`.
    pub takes: &'static [Argument],
    pub rest: Option<Argument>,
    pub writes: Writes,
    pub gives: Gives,
    pub cost: Cost,
    pub calls: Calls,
    pub effect: Option<Effect>,
    /// It does not throw, given arguments of its kinds.
    pub is_total: bool,
}

impl Row {
    pub fn argument(&self, at: usize) -> Option<Argument> {
        self.takes.get(at).copied().or(self.rest)
    }
}

/// The value that a built-in works on.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Subject {
    Receiver,
    FirstArgument,
}

/// What a built-in does with an argument before it uses it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Argument {
    /// Takes it as it is.
    Any,
    /// Converts it, which calls an object's `valueOf` or `toString`.
    Number,
    Text,
    /// Reads all that it holds, which calls its accessors and its `toString` or `toJSON`.
    Inspected,
    Callback,
    Iterable,
    /// A regex, or else text. Any other object may bring its own way of matching, which is not modelled.
    Pattern,
    /// The row holds only for a primitive. An object would be a set of options.
    Primitive,
    /// The row holds only if it is left out.
    Missing,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Writes {
    Nothing,
    /// Moves its elements, or changes an inner slot such as a date's time.
    InPlace,
    /// `push`.
    Appends,
    /// `pop`.
    RemovesOne,
    /// `map.delete(key)`, which may find nothing.
    RemovesKey,
    Clears,
    Splices,
    Fills,
    /// `map.set(key, value)`.
    SetsKey,
    /// `set.add(key)`.
    AddsKey,
    /// `Object.assign`.
    Assigns,
    /// `Reflect.set`, which takes a key and a value.
    SetsProperty,
    RemovesProperty,
    /// `Object.defineProperty`, which may install accessors.
    Defines,
    Freezes,
    /// `lastIndex`, on a regex with `g` or `y`.
    Advances,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Shape {
    Array,
    Typed,
    Record,
    Map,
    Set,
    Iterator,
    Promise,
    Date,
    Regex,
    Error,
    /// An object of the host's, such as a `URL`, that is modelled by its methods alone.
    Host(Owner),
}

impl Shape {
    /// Whether the language, or a built-in, may look up this name in such an object.
    pub fn is_asked_for(self, name: &str) -> bool {
        super::Builtin::method(self.owner(), name).is_some() || matches!(name, "constructor" | "next" | "return")
    }

    /// Whose prototype has its methods.
    pub fn owner(self) -> Owner {
        match self {
            Self::Array => Owner::Array,
            Self::Typed => Owner::TypedArray,
            Self::Record => Owner::Object,
            Self::Map => Owner::Map,
            Self::Set => Owner::Set,
            Self::Iterator => Owner::Iterator,
            Self::Promise => Owner::Promise,
            Self::Date => Owner::Date,
            Self::Regex => Owner::RegExp,
            Self::Error => Owner::Error,
            Self::Host(owner) => owner,
        }
    }
}

/// Which values a new container holds.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Holds {
    Nothing,
    /// Every element of the subject.
    All,
    /// Some elements of the subject.
    Some,
    /// Elements of the subject, and the arguments or their elements.
    Joined,
    Arguments,
    Flattened,
    Results,
    /// The subject's own properties.
    Own(Part),
    /// The keys and values of the subject's pairs.
    Pairs,
    /// Arrays of the subject's elements, under the callback's results.
    Groups,
    /// Pieces of the subject's text.
    Pieces,
    Numbers,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Part {
    Keys,
    Values,
    Entries,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Gives {
    Undefined,
    Bool,
    Number,
    BigInt,
    Symbol,
    /// A position in the subject, or -1.
    Position,
    Length,
    /// A string of at most one character, which engines keep ready.
    Character,
    /// A new string of bounded length.
    ShortText,
    /// A new string, about as long as the subject.
    Text,
    Subject,
    Element,
    /// The value under a key.
    Lookup,
    /// The last result of the callback.
    Accumulator,
    New(Shape, Holds),
    /// A new object of the subject's own shape.
    Like(Holds),
    /// An iterator that reads the subject as it goes.
    View(Part),
    /// A part of a typed array, which shares its memory.
    Window,
    /// A structure that shares nothing with its source.
    DeepCopy,
    /// A value from outside the program.
    Foreign,
    /// Whatever the function that it calls gives.
    Delegated,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Cost {
    Constant,
    /// Visits each element of the subject.
    Linear,
    /// Visits elements until it finds something.
    Search,
    /// Proportional to the result.
    Result,
    Sort,
    /// Visits all that the subject reaches.
    Deep,
    /// Runs a regex, or else searches for a string.
    Match,
    /// Not known.
    Unknown,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Calls {
    Never,
    /// With each element, its position and the subject.
    Each,
    /// Like `Each`, until the callback's answer stops it.
    Until,
    /// With an accumulator and each element.
    Reduce,
    /// With pairs of elements.
    Compare,
    /// With each match.
    Replace,
    /// Later, if at all.
    Later,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Effect {
    Clock,
    Random,
    InputOutput,
}
