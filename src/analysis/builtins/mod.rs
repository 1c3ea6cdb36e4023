//! What each built-in does: what it writes, what its result holds, what it costs and how it calls its callback.
//!
//! `Math.max` names a static function and `Array#map` a method. A callee that is in neither this table nor the
//! program makes every answer that depends on it `unknown`.

mod table;

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

/// The value that a built-in works on.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Subject {
    Receiver,
    FirstArgument,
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
    /// `delete`, which may find nothing.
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
    Host(&'static str),
}

/// Which values a new container holds.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Holds {
    Nothing,
    /// Every element of the subject.
    All,
    /// Some elements of the subject.
    Some,
    /// The subject's elements and the arguments, or their elements.
    Joined,
    Arguments,
    Flattened,
    Results,
    Keys,
    Values,
    Entries,
    /// The keys and values of the subject's pairs.
    Pairs,
    /// Arrays of the subject's elements, under the callback's results.
    Groups,
    /// Pieces of the subject's text.
    Pieces,
    Numbers,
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
    /// A structure that shares nothing with its source.
    DeepCopy,
    /// A value from outside the program.
    Foreign,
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
    /// Later, if at all, with the subject's value.
    Later,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    Clock,
    Random,
    InputOutput,
}

#[derive(Clone, Copy, Debug)]
pub struct Builtin {
    pub subject: Subject,
    pub writes: Writes,
    pub gives: Gives,
    pub cost: Cost,
    pub calls: Calls,
    pub effect: Option<Effect>,
}

static TABLE: LazyLock<FxHashMap<String, Builtin>> = LazyLock::new(|| {
    let rows = table::ROWS.iter().flat_map(|(owners, names, builtin)| {
        let members = move |owner: &'static str| names.split(' ').map(move |name| (format!("{owner}{name}"), *builtin));
        owners.split(' ').flat_map(members)
    });
    rows.collect()
});

pub fn lookup(name: &str) -> Option<&'static Builtin> {
    TABLE.get(name).or_else(|| is_host_io(name).then_some(&table::HOST_CALL))
}

/// Whether touching this global or any part of it is input or output.
pub fn is_host_io(name: &str) -> bool {
    let root = name.split(['.', '#']).next().unwrap_or(name);
    table::HOST_IO.split(' ').any(|host| host == root) && !matches!(root.strip_prefix("node:"), Some("path" | "util"))
}

/// The one name for a built-in that has several.
pub fn canonical(name: &str) -> String {
    let name =
        ["globalThis.", "window.", "self.", "global."].iter().find_map(|root| name.strip_prefix(root)).unwrap_or(name);
    let name = name.replace(".prototype.", "#").replace(".webcrypto", "").replace("node:timers.", "");
    match name.split_once(['.', '#']) {
        Some(("Number", parser @ ("parseInt" | "parseFloat"))) => parser.to_owned(),
        Some((owner, member)) if is_typed_array(owner) => {
            format!("TypedArray{}{member}", &name[owner.len()..=owner.len()])
        }
        None if matches!(&*name, "window" | "self" | "global") => "globalThis".to_owned(),
        _ => name,
    }
}

pub fn is_typed_array(name: &str) -> bool {
    name.ends_with("Array") && ["Int", "Uint", "Float", "BigInt", "BigUint"].iter().any(|kind| name.starts_with(kind))
}

/// The value of a numeric constant such as `Math.PI`.
pub fn constant(name: &str) -> Option<f64> {
    use std::f64::consts;
    Some(match name {
        "Number.MAX_SAFE_INTEGER" => super::linear::MAX_SAFE,
        "Number.MIN_SAFE_INTEGER" => -super::linear::MAX_SAFE,
        "Number.MAX_VALUE" => f64::MAX,
        "Number.MIN_VALUE" => f64::from_bits(1),
        "Number.EPSILON" => f64::EPSILON,
        "Number.POSITIVE_INFINITY" => f64::INFINITY,
        "Number.NEGATIVE_INFINITY" => f64::NEG_INFINITY,
        "Number.NaN" => f64::NAN,
        "Math.PI" => consts::PI,
        "Math.E" => consts::E,
        "Math.LN2" => consts::LN_2,
        "Math.LN10" => consts::LN_10,
        "Math.LOG2E" => consts::LOG2_E,
        "Math.LOG10E" => consts::LOG10_E,
        "Math.SQRT2" => consts::SQRT_2,
        "Math.SQRT1_2" => consts::FRAC_1_SQRT_2,
        _ => return None,
    })
}

/// A name as users write it: `Math.max`, or `map` for a method.
pub fn display(name: &str) -> &str {
    name.rsplit('#').next().unwrap_or(name).trim_start_matches("node:")
}
