//! The rows: owners, members, and what they do.

use super::Argument::{self, Any, Callback, Inspected, Iterable, Missing, Pattern, Primitive};
use super::Calls::{Compare, Each, Later, Until};
use super::Cost::{Constant, Deep, Linear, Search};
use super::Effect::{Clock, InputOutput};
use super::Gives::{Bool, Character, Element, Like, New, Position, ShortText, Undefined, View};
use super::Member::*;
use super::{Builtin, Calls, Cost, Effect, Gives, Holds, Member, Owner as O, Part, Row, Shape, Subject, Writes};

const NUMBER: Argument = Argument::Number;
const TEXT: Argument = Argument::Text;

const fn method(gives: Gives, cost: Cost, takes: &'static [Argument]) -> Row {
    let (subject, writes, calls) = (Subject::Receiver, Writes::Nothing, Calls::Never);
    Row { subject, takes, rest: None, writes, gives, cost, calls, effect: None, is_total: false }
}

const fn function(gives: Gives, cost: Cost, takes: &'static [Argument]) -> Row {
    Row { subject: Subject::FirstArgument, ..method(gives, cost, takes) }
}

/// A method that calls its first argument on its second.
const fn walk(gives: Gives, calls: Calls) -> Row {
    method(gives, Constant, &[Callback, Any]).calls(calls).total()
}

impl Row {
    const fn rest(self, rest: Argument) -> Self {
        Self { rest: Option::Some(rest), ..self }
    }

    const fn writes(self, writes: Writes) -> Self {
        Self { writes, ..self }
    }

    const fn calls(self, calls: Calls) -> Self {
        Self { calls, ..self }
    }

    const fn uses(self, effect: Effect) -> Self {
        Self { effect: Option::Some(effect), ..self }
    }

    const fn total(self) -> Self {
        Self { is_total: true, ..self }
    }
}

pub const HOST_CALL: Row =
    function(Gives::Foreign, Constant, &[]).rest(Inspected).calls(Later).uses(InputOutput).total();

const LISTS: &[O] = &[O::Array, O::TypedArray];
const SEQUENCES: &[O] = &[O::Array, O::TypedArray, O::Iterator];
const COLLECTIONS: &[O] = &[O::Array, O::TypedArray, O::Map, O::Set];

pub fn rows() -> impl Iterator<Item = (Builtin, Row)> {
    type Rows = &'static [(&'static [O], &'static [Member], Row)];
    let members = |rows: Rows, name: fn(O, Member) -> Builtin| {
        rows.iter().flat_map(move |(owners, members, row)| {
            owners.iter().flat_map(move |owner| members.iter().map(move |member| (name(*owner, *member), *row)))
        })
    };
    let globals = GLOBALS.iter().flat_map(|(owners, row)| owners.iter().map(|owner| (Builtin::Global(*owner), *row)));
    members(METHODS, Builtin::Method).chain(members(STATICS, Builtin::Static)).chain(globals)
}

#[rustfmt::skip]
const METHODS: &[(&[O], &[Member], Row)] = &[
    (LISTS, &[At], method(Element, Constant, &[NUMBER]).total()),
    (LISTS, &[Includes], method(Bool, Search, &[Any, NUMBER]).total()),
    (LISTS, &[IndexOf, LastIndexOf], method(Position, Search, &[Any, NUMBER]).total()),
    (LISTS, &[Join], method(Gives::Text, Deep, &[TEXT]).total()),
    (LISTS, &[ToString], method(Gives::Text, Deep, &[]).total()),
    (LISTS, &[ToLocaleString], method(Gives::Text, Deep, &[Primitive, Primitive])),
    (LISTS, &[Slice], method(Like(Holds::Some), Cost::Result, &[NUMBER, NUMBER]).total()),
    (LISTS, &[ToReversed], method(Like(Holds::All), Linear, &[]).total()),
    (LISTS, &[ToSorted], method(Like(Holds::All), Cost::Sort, &[Callback]).calls(Compare).total()),
    (LISTS, &[With], method(Like(Holds::Joined), Linear, &[NUMBER, Any])),
    (LISTS, &[Sort], method(Gives::Subject, Cost::Sort, &[Callback]).writes(Writes::InPlace).calls(Compare).total()),
    (LISTS, &[Reverse], method(Gives::Subject, Linear, &[]).writes(Writes::InPlace).total()),
    (LISTS, &[CopyWithin], method(Gives::Subject, Linear, &[NUMBER, NUMBER, NUMBER]).writes(Writes::InPlace).total()),
    (LISTS, &[Fill], method(Gives::Subject, Linear, &[Any, NUMBER, NUMBER]).writes(Writes::Fills).total()),
    (LISTS, &[FindIndex, FindLastIndex], walk(Position, Until)),
    (LISTS, &[FindLast], walk(Element, Until)),
    (LISTS, &[ReduceRight], method(Gives::Accumulator, Constant, &[Callback, Any]).calls(Calls::Reduce)),
    (SEQUENCES, &[Reduce], method(Gives::Accumulator, Constant, &[Callback, Any]).calls(Calls::Reduce)),
    (SEQUENCES, &[Find], walk(Element, Until)),
    (SEQUENCES, &[Member::Some, Every], walk(Bool, Until)),
    (SEQUENCES, &[Map], walk(Like(Holds::Results), Each)),
    (SEQUENCES, &[Filter], walk(Like(Holds::Some), Each)),
    (&[O::Array, O::Iterator], &[FlatMap], Row { cost: Cost::Result, ..walk(Like(Holds::Flattened), Each) }),
    (&[O::Array, O::TypedArray, O::Iterator, O::Map, O::Set], &[ForEach], walk(Undefined, Each)),
    (COLLECTIONS, &[Keys], method(View(Part::Keys), Constant, &[]).total()),
    (COLLECTIONS, &[Values], method(View(Part::Values), Constant, &[]).total()),
    (COLLECTIONS, &[Entries], method(View(Part::Entries), Constant, &[]).total()),
    (&[O::Array], &[Push], method(Gives::Length, Constant, &[]).rest(Any).writes(Writes::Appends).total()),
    (&[O::Array], &[Unshift], method(Gives::Length, Linear, &[]).rest(Any).writes(Writes::Appends).total()),
    (&[O::Array], &[Pop], method(Element, Constant, &[]).writes(Writes::RemovesOne).total()),
    (&[O::Array], &[Shift], method(Element, Linear, &[]).writes(Writes::RemovesOne).total()),
    (&[O::Array], &[Splice], method(Like(Holds::Some), Search, &[NUMBER, NUMBER]).rest(Any).writes(Writes::Splices).total()),
    (&[O::Array], &[ToSpliced], method(Like(Holds::Joined), Cost::Result, &[NUMBER, NUMBER]).rest(Any).total()),
    (&[O::Array], &[Concat], method(Like(Holds::Joined), Cost::Result, &[]).rest(Any).total()),
    (&[O::Array], &[Flat], method(Like(Holds::Flattened), Cost::Result, &[NUMBER]).total()),
    (&[O::TypedArray], &[Set], method(Undefined, Linear, &[Inspected, NUMBER]).writes(Writes::Fills)),
    (&[O::TypedArray], &[Subarray], method(Gives::Window, Constant, &[NUMBER, NUMBER]).total()),
    (&[O::Iterator], &[Next], method(New(Shape::Record, Holds::Some), Constant, &[Missing]).total()),
    (&[O::Iterator], &[Take, Drop], method(Like(Holds::Some), Constant, &[NUMBER])),
    (&[O::Iterator], &[ToArray], method(New(Shape::Array, Holds::All), Linear, &[]).total()),

    (&[O::Map], &[Get], method(Gives::Lookup, Constant, &[Any]).total()),
    (&[O::Map], &[Set], method(Gives::Subject, Constant, &[Any, Any]).writes(Writes::SetsKey).total()),
    (&[O::Set], &[Add], method(Gives::Subject, Constant, &[Any]).writes(Writes::AddsKey).total()),
    (&[O::Map, O::Set], &[Has], method(Bool, Constant, &[Any]).total()),
    (&[O::Map, O::Set], &[Delete], method(Bool, Constant, &[Any]).writes(Writes::RemovesKey).total()),
    (&[O::Map, O::Set], &[Clear], method(Undefined, Constant, &[]).writes(Writes::Clears).total()),
    (&[O::Set], &[Union, SymmetricDifference], method(Like(Holds::Joined), Cost::Result, &[Iterable])),
    (&[O::Set], &[Intersection, Difference], method(Like(Holds::Some), Search, &[Iterable])),
    (&[O::Set], &[IsSubsetOf, IsSupersetOf, IsDisjointFrom], method(Bool, Search, &[Iterable])),

    (&[O::Object], &[HasOwnProperty, PropertyIsEnumerable], method(Bool, Constant, &[TEXT]).total()),
    (&[O::Object], &[IsPrototypeOf], method(Bool, Constant, &[Any]).total()),
    (&[O::Object], &[ToString], method(ShortText, Constant, &[]).total()),
    (&[O::Object], &[ValueOf], method(Gives::Subject, Constant, &[]).total()),
    (&[O::Function], &[Call, Apply, Bind], method(Gives::Delegated, Constant, &[]).rest(Any).total()),

    (&[O::String], &[At, CharAt], method(Character, Constant, &[NUMBER]).total()),
    (&[O::String], &[CharCodeAt, CodePointAt], method(Gives::Number, Constant, &[NUMBER]).total()),
    (&[O::String], &[Includes], method(Bool, Search, &[TEXT, NUMBER]).total()),
    (&[O::String], &[IsWellFormed], method(Bool, Search, &[]).total()),
    (&[O::String], &[StartsWith, EndsWith], function(Bool, Search, &[TEXT, NUMBER]).total()),
    (&[O::String], &[IndexOf, LastIndexOf], method(Position, Search, &[TEXT, NUMBER]).total()),
    (&[O::String], &[LocaleCompare], method(Gives::Number, Search, &[TEXT, Inspected, Inspected])),
    (&[O::String], &[Slice, Substring, Substr], method(Gives::Text, Cost::Result, &[NUMBER, NUMBER]).total()),
    (&[O::String], &[Repeat], method(Gives::Text, Cost::Result, &[NUMBER])),
    (&[O::String], &[PadStart, PadEnd], method(Gives::Text, Cost::Result, &[NUMBER, Primitive])),
    (&[O::String], &[Concat], method(Gives::Text, Constant, &[]).rest(TEXT).total()),
    (&[O::String], &[ToLowerCase, ToUpperCase, ToWellFormed, Trim, TrimStart, TrimEnd, TrimLeft, TrimRight],
        method(Gives::Text, Linear, &[]).total()),
    (&[O::String], &[ToLocaleLowerCase, ToLocaleUpperCase, Normalize], method(Gives::Text, Linear, &[Primitive])),
    (&[O::String], &[ToString, ValueOf], method(Gives::Subject, Constant, &[]).total()),
    (&[O::String], &[Split], method(New(Shape::Array, Holds::Pieces), Cost::Match, &[Pattern, NUMBER]).total()),
    (&[O::String], &[Match], method(New(Shape::Array, Holds::Pieces), Cost::Match, &[Pattern])),
    (&[O::String], &[MatchAll], method(New(Shape::Iterator, Holds::Pieces), Cost::Match, &[Pattern])),
    (&[O::String], &[Member::Search], method(Position, Cost::Match, &[Pattern])),
    (&[O::String], &[Replace], method(Gives::Text, Cost::Match, &[Pattern, Any]).calls(Calls::Replace).total()),
    (&[O::String], &[ReplaceAll], method(Gives::Text, Cost::Match, &[Pattern, Any]).calls(Calls::Replace)),
    (&[O::RegExp], &[Test], function(Bool, Cost::Match, &[TEXT]).writes(Writes::Advances).total()),
    (&[O::RegExp], &[Exec], function(New(Shape::Array, Holds::Pieces), Cost::Match, &[TEXT]).writes(Writes::Advances).total()),

    (&[O::Number], &[ToString, ToFixed, ToPrecision, ToExponential], method(ShortText, Constant, &[NUMBER])),
    (&[O::Number], &[ToLocaleString], method(ShortText, Constant, &[Inspected, Inspected])),
    (&[O::Number], &[ValueOf], method(Gives::Subject, Constant, &[]).total()),

    (&[O::Date], &[GetFullYear, GetMonth, GetDate, GetDay, GetHours, GetMinutes, GetSeconds, GetMilliseconds,
        GetUtcFullYear, GetUtcMonth, GetUtcDate, GetUtcDay, GetUtcHours, GetUtcMinutes, GetUtcSeconds,
        GetUtcMilliseconds, GetTime, GetTimezoneOffset, ValueOf], method(Gives::Number, Constant, &[]).total()),
    (&[O::Date], &[SetFullYear, SetMonth, SetDate, SetHours, SetMinutes, SetSeconds, SetMilliseconds, SetUtcFullYear,
        SetUtcMonth, SetUtcDate, SetUtcHours, SetUtcMinutes, SetUtcSeconds, SetUtcMilliseconds, SetTime],
        method(Gives::Number, Constant, &[NUMBER, NUMBER, NUMBER, NUMBER]).writes(Writes::InPlace).total()),
    (&[O::Date], &[ToJson, ToString, ToUtcString, ToDateString, ToTimeString], method(ShortText, Constant, &[]).total()),
    (&[O::Date], &[ToIsoString], method(ShortText, Constant, &[])),
    (&[O::Date], &[ToLocaleString, ToLocaleDateString, ToLocaleTimeString], method(ShortText, Constant, &[Inspected, Inspected])),

    (&[O::Promise], &[Then, Catch, Finally], method(New(Shape::Promise, Holds::Results), Constant, &[Any, Any]).calls(Later).total()),
    (&[O::TextEncoder], &[Encode], function(New(Shape::Typed, Holds::Numbers), Linear, &[TEXT]).total()),
    (&[O::TextDecoder], &[Decode], function(Gives::Text, Linear, &[Any, Missing])),
    (&[O::Url, O::UrlSearchParams], &[ToString], method(Gives::Text, Cost::Unknown, &[]).total()),
    (&[O::UrlSearchParams], &[Get], method(Gives::Text, Cost::Unknown, &[TEXT])),
    (&[O::UrlSearchParams], &[Has], method(Bool, Cost::Unknown, &[TEXT, TEXT])),
    (&[O::UrlSearchParams], &[Set, Append, Delete, Sort], method(Undefined, Cost::Unknown, &[TEXT, TEXT]).writes(Writes::InPlace)),
];

#[rustfmt::skip]
const STATICS: &[(&[O], &[Member], Row)] = &[
    (&[O::Array], &[IsArray], function(Bool, Constant, &[Any]).total()),
    (&[O::Array], &[Of], function(New(Shape::Array, Holds::Arguments), Constant, &[]).rest(Any).total()),
    (&[O::Array], &[From], function(New(Shape::Array, Holds::All), Linear, &[Any, Callback, Any]).calls(Each)),
    (O::TYPED_ARRAYS, &[From], function(New(Shape::Typed, Holds::Numbers), Linear, &[Any, Callback, Any]).calls(Each)),
    (O::TYPED_ARRAYS, &[Of], function(New(Shape::Typed, Holds::Arguments), Constant, &[]).rest(NUMBER)),
    (&[O::Iterator], &[From], function(View(Part::Values), Constant, &[Iterable])),
    (&[O::Map], &[GroupBy], function(New(Shape::Map, Holds::Groups), Constant, &[Iterable, Callback]).calls(Each)),

    (&[O::Object], &[Keys, GetOwnPropertyNames, GetOwnPropertySymbols], function(New(Shape::Array, Holds::Own(Part::Keys)), Linear, &[Any])),
    (&[O::Object], &[Values], function(New(Shape::Array, Holds::Own(Part::Values)), Linear, &[Any])),
    (&[O::Object], &[Entries], function(New(Shape::Array, Holds::Own(Part::Entries)), Linear, &[Any])),
    (&[O::Object], &[FromEntries], function(New(Shape::Record, Holds::Pairs), Linear, &[Iterable])),
    (&[O::Object], &[GroupBy], function(New(Shape::Record, Holds::Groups), Constant, &[Iterable, Callback]).calls(Each)),
    (&[O::Object], &[Create], function(New(Shape::Record, Holds::Nothing), Constant, &[Any, Missing])),
    (&[O::Object], &[Assign], function(Gives::Subject, Constant, &[]).rest(Any).writes(Writes::Assigns)),
    (&[O::Object], &[Freeze, Seal, PreventExtensions], function(Gives::Subject, Constant, &[Any]).writes(Writes::Freezes)),
    (&[O::Object], &[DefineProperty, DefineProperties, SetPrototypeOf], function(Gives::Subject, Constant, &[Any, Any, Any]).writes(Writes::Defines)),
    (&[O::Object], &[Is, IsFrozen, IsSealed, IsExtensible], function(Bool, Constant, &[Any, Any]).total()),
    (&[O::Object], &[HasOwn], function(Bool, Constant, &[Any, TEXT])),
    (&[O::Reflect], &[Apply, Construct], function(Gives::Delegated, Constant, &[Any, Any, Any])),
    (&[O::Reflect], &[Get], function(Gives::Lookup, Constant, &[Any, Any, Missing])),
    (&[O::Reflect], &[Has, IsExtensible], function(Bool, Constant, &[Any, TEXT])),
    (&[O::Reflect], &[OwnKeys], function(New(Shape::Array, Holds::Own(Part::Keys)), Linear, &[Any])),
    (&[O::Reflect], &[Set], function(Bool, Constant, &[Any, Any, Any, Missing]).writes(Writes::SetsProperty).total()),
    (&[O::Reflect], &[DeleteProperty], function(Bool, Constant, &[Any, Any]).writes(Writes::RemovesProperty).total()),
    (&[O::Reflect], &[DefineProperty, SetPrototypeOf], function(Bool, Constant, &[Any, Any, Any]).writes(Writes::Defines)),
    (&[O::Reflect], &[PreventExtensions], function(Bool, Constant, &[Any]).writes(Writes::Freezes)),
    (&[O::Json], &[Parse], function(Gives::DeepCopy, Linear, &[TEXT, Primitive])),
    (&[O::Json], &[Stringify], function(Gives::Text, Deep, &[Inspected, Any, Primitive]).calls(Calls::Replace)),

    (&[O::String], &[FromCharCode], function(Character, Constant, &[]).rest(NUMBER).total()),
    (&[O::String], &[FromCodePoint], function(Character, Constant, &[]).rest(NUMBER)),
    (&[O::RegExp], &[Escape], function(Gives::Text, Linear, &[Primitive])),
    (&[O::Math], &[Abs, Acos, Acosh, Asin, Asinh, Atan, Atanh, Cbrt, Ceil, Clz32, Cos, Cosh, Exp, Expm1, Floor, Fround,
        F16round, Log, Log10, Log1p, Log2, Round, Sign, Sin, Sinh, Sqrt, Tan, Tanh, Trunc],
        function(Gives::Number, Constant, &[NUMBER]).total()),
    (&[O::Math], &[Atan2, Imul, Pow], function(Gives::Number, Constant, &[NUMBER, NUMBER]).total()),
    (&[O::Math], &[Hypot, Max, Min], function(Gives::Number, Constant, &[]).rest(NUMBER).total()),
    (&[O::Math], &[Random], function(Gives::Number, Constant, &[]).uses(Effect::Random).total()),
    (&[O::BigInt], &[AsIntN, AsUintN], function(Gives::BigInt, Constant, &[NUMBER, NUMBER])),
    (&[O::Symbol], &[For], function(Gives::Symbol, Constant, &[TEXT]).total()),
    (&[O::Number], &[IsInteger, IsSafeInteger, IsFinite, IsNaN], function(Bool, Constant, &[Any]).total()),

    (&[O::Date], &[Parse], function(Gives::Number, Search, &[TEXT]).total()),
    (&[O::Date], &[Utc], function(Gives::Number, Constant, &[]).rest(NUMBER).total()),
    (&[O::Date, O::Performance], &[Now], function(Gives::Number, Constant, &[]).uses(Clock).total()),
    (&[O::Process], &[Uptime], function(Gives::Number, Constant, &[]).uses(Clock).total()),
    (&[O::ProcessHrtime], &[Bigint], function(Gives::BigInt, Constant, &[]).uses(Clock).total()),
    (&[O::Crypto], &[RandomUuid], function(ShortText, Constant, &[Primitive]).uses(Effect::Random).total()),
    (&[O::Crypto], &[RandomInt], function(Gives::Number, Constant, &[Primitive, Primitive, Missing]).uses(Effect::Random)),
    (&[O::Crypto], &[RandomBytes], function(New(Shape::Typed, Holds::Numbers), Cost::Result, &[Primitive, Missing]).uses(Effect::Random)),
    (&[O::Crypto], &[GetRandomValues, RandomFillSync],
        function(Gives::Subject, Linear, &[Any, Primitive, Primitive]).writes(Writes::Fills).uses(Effect::Random).total()),

    (&[O::Promise], &[Resolve, Reject], function(New(Shape::Promise, Holds::Arguments), Constant, &[Any]).total()),
    (&[O::Promise], &[All, AllSettled, Race, Member::Any], function(New(Shape::Promise, Holds::All), Linear, &[Iterable]).total()),
    (&[O::NodeTimersPromises], &[SetTimeout, SetImmediate],
        function(New(Shape::Promise, Holds::Arguments), Constant, &[Any, Any, Missing]).uses(InputOutput).total()),
    (&[O::Console], &[Log, Info, Warn, Error, Debug, Trace, Table, Dir, Group, GroupEnd, Time, TimeEnd, Count, Assert],
        function(Undefined, Constant, &[]).rest(Inspected).uses(InputOutput).total()),
    (&[O::NodeHttp, O::NodeHttps], &[Get, Request, CreateServer], HOST_CALL),
    (&[O::NodeHttp2, O::NodeNet, O::NodeTls], &[Connect, CreateServer], HOST_CALL),
    (&[O::NodeNet], &[CreateConnection], HOST_CALL),
    (&[O::NodeNet], &[IsIpv4, IsIpv6], function(Bool, Linear, &[TEXT]).total()),
    (&[O::NodeNet], &[IsIp], function(Gives::Number, Linear, &[TEXT]).total()),

    (&[O::Error], &[CaptureStackTrace], function(Undefined, Constant, &[Any, Any]).writes(Writes::InPlace).total()),
    (&[O::Buffer], &[From], function(New(Shape::Typed, Holds::Numbers), Cost::Result, &[Inspected, Primitive, Missing])),
    (&[O::Buffer], &[Alloc], function(New(Shape::Typed, Holds::Numbers), Cost::Result, &[Primitive, Primitive, Primitive])),
    (&[O::Buffer], &[IsBuffer], function(Bool, Constant, &[Any]).total()),
    (&[O::Buffer], &[ByteLength], function(Gives::Number, Linear, &[Any, Primitive])),
    (&[O::ArrayBuffer], &[IsView], function(Bool, Constant, &[Any]).total()),
    (&[O::Url], &[CanParse], function(Bool, Linear, &[TEXT, TEXT]).total()),
    (&[O::NodePath], &[Basename, Dirname, Extname, Normalize], function(Gives::Text, Linear, &[Any, Any])),
    (&[O::NodePath], &[IsAbsolute], function(Bool, Constant, &[Any])),
    (&[O::NodeAssert], &[Member::Ok, Equal, StrictEqual, NotEqual, NotStrictEqual], function(Undefined, Constant, &[]).rest(Inspected)),
    (&[O::NodeAssert], &[DeepEqual, DeepStrictEqual], function(Undefined, Deep, &[]).rest(Inspected)),
    (&[O::NodeUtil], &[IsDeepStrictEqual], function(Bool, Deep, &[Inspected, Inspected]).total()),
];

#[rustfmt::skip]
const GLOBALS: &[(&[O], Row)] = &[
    (&[O::Array], function(New(Shape::Array, Holds::Arguments), Cost::Result, &[]).rest(Any)),
    (O::TYPED_ARRAYS, function(New(Shape::Typed, Holds::Numbers), Cost::Result, &[Inspected, Missing])),
    (&[O::Map, O::WeakMap], function(New(Shape::Map, Holds::Pairs), Linear, &[Iterable])),
    (&[O::Set, O::WeakSet], function(New(Shape::Set, Holds::Some), Linear, &[Iterable])),
    (&[O::StructuredClone], function(Gives::DeepCopy, Deep, &[Inspected, Missing])),
    (&[O::String, O::Escape, O::Unescape], function(Gives::Text, Linear, &[TEXT]).total()),
    (&[O::EncodeUri, O::EncodeUriComponent, O::DecodeUri, O::DecodeUriComponent, O::Atob, O::Btoa], function(Gives::Text, Linear, &[TEXT])),
    (&[O::RegExp], function(New(Shape::Regex, Holds::Nothing), Linear, &[Pattern, TEXT])),
    (&[O::Number], function(Gives::Number, Search, &[NUMBER]).total()),
    (&[O::ParseInt], function(Gives::Number, Search, &[TEXT, NUMBER]).total()),
    (&[O::ParseFloat], function(Gives::Number, Search, &[TEXT]).total()),
    (&[O::BigInt], function(Gives::BigInt, Search, &[NUMBER])),
    (&[O::Boolean], function(Bool, Constant, &[Any]).total()),
    (&[O::IsNaN, O::IsFinite], function(Bool, Constant, &[NUMBER]).total()),
    (&[O::Symbol], function(Gives::Symbol, Constant, &[TEXT]).total()),
    (&[O::Date], function(New(Shape::Date, Holds::Nothing), Constant, &[]).rest(NUMBER).total()),
    (&[O::ProcessHrtime], function(New(Shape::Array, Holds::Numbers), Constant, &[Inspected]).uses(Clock).total()),
    (&[O::Promise], function(New(Shape::Promise, Holds::Nothing), Constant, &[Callback])),
    (&[O::QueueMicrotask], function(Undefined, Constant, &[Callback]).calls(Later)),
    (&[O::SetTimeout, O::SetInterval], function(Gives::Foreign, Constant, &[Callback, NUMBER]).rest(Any).calls(Later).uses(InputOutput)),
    (&[O::SetImmediate, O::RequestAnimationFrame], function(Gives::Foreign, Constant, &[Callback]).rest(Any).calls(Later).uses(InputOutput)),
    (&[O::ClearTimeout, O::ClearInterval, O::ClearImmediate, O::CancelAnimationFrame], function(Undefined, Constant, &[Any]).uses(InputOutput).total()),
    (O::ERRORS, function(New(Shape::Error, Holds::Nothing), Constant, &[TEXT, Any]).total()),
    (&[O::AggregateError], function(New(Shape::Error, Holds::Nothing), Linear, &[Iterable, TEXT, Any])),
    (&[O::TextEncoder], function(New(Shape::Host(O::TextEncoder), Holds::Nothing), Constant, &[]).total()),
    (&[O::TextDecoder], function(New(Shape::Host(O::TextDecoder), Holds::Nothing), Constant, &[TEXT, Inspected])),
    (&[O::Url], function(New(Shape::Host(O::Url), Holds::Nothing), Cost::Unknown, &[TEXT, TEXT])),
    (&[O::UrlSearchParams], function(New(Shape::Host(O::UrlSearchParams), Holds::Nothing), Cost::Unknown, &[Inspected])),
    (&[O::NodeAssert], function(Undefined, Constant, &[]).rest(Inspected)),
];
