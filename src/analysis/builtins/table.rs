//! The rows: owners, member names, and what they do.

use super::Calls::{Compare, Each, Later, Reduce, Replace, Until};
use super::Cost::{Constant, Deep, Linear, Match, Search, Sort};
use super::Gives::*;
use super::Shape::{Array, Host, Iterator, Map, Promise, Record, Set, Typed};
use super::Writes::*;
use super::{Builtin, Calls, Cost, Effect, Gives, Holds, Shape, Subject, Writes};

const fn method(gives: Gives, cost: Cost) -> Builtin {
    Builtin { subject: Subject::Receiver, writes: Nothing, gives, cost, calls: Calls::Never, effect: None }
}

const fn function(gives: Gives, cost: Cost) -> Builtin {
    Builtin { subject: Subject::FirstArgument, ..method(gives, cost) }
}

impl Builtin {
    const fn writes(self, writes: Writes) -> Self {
        Self { writes, ..self }
    }

    const fn calls(self, calls: Calls) -> Self {
        Self { calls, ..self }
    }

    const fn uses(self, effect: Effect) -> Self {
        Self { effect: Some(effect), ..self }
    }
}

pub const HOST_IO: &str = "console process fetch document navigator localStorage sessionStorage indexedDB alert \
    confirm prompt XMLHttpRequest WebSocket EventSource Worker Deno Bun node:fs node:child_process node:dgram node:dns \
    node:http node:http2 node:https node:net node:os node:readline node:tls node:worker_threads";

pub const HOST_CALL: Builtin = function(Foreign, Constant).calls(Later).uses(Effect::InputOutput);

const LISTS: &str = "Array# TypedArray#";
const SEQUENCES: &str = "Array# TypedArray# Iterator#";
const ERRORS: &str = "Error TypeError RangeError SyntaxError ReferenceError EvalError URIError AggregateError";

#[rustfmt::skip]
pub const ROWS: &[(&str, &str, Builtin)] = &[
    (LISTS, "at", method(Element, Constant)),
    (LISTS, "includes", method(Bool, Search)),
    (LISTS, "indexOf lastIndexOf", method(Position, Search)),
    (LISTS, "join toString toLocaleString", method(Text, Linear)),
    (LISTS, "slice", method(Like(Holds::Some), Cost::Result)),
    (LISTS, "toReversed", method(Like(Holds::All), Linear)),
    (LISTS, "toSorted", method(Like(Holds::All), Sort).calls(Compare)),
    (LISTS, "with", method(Like(Holds::Joined), Linear)),
    (LISTS, "sort", method(Gives::Subject, Sort).writes(InPlace).calls(Compare)),
    (LISTS, "reverse copyWithin", method(Gives::Subject, Linear).writes(InPlace)),
    (LISTS, "fill", method(Gives::Subject, Linear).writes(Fills)),
    (LISTS, "findIndex findLastIndex", method(Position, Constant).calls(Until)),
    (LISTS, "findLast", method(Element, Constant).calls(Until)),
    (LISTS, "reduceRight", method(Accumulator, Constant).calls(Reduce)),
    (SEQUENCES, "reduce", method(Accumulator, Constant).calls(Reduce)),
    (SEQUENCES, "find", method(Element, Constant).calls(Until)),
    (SEQUENCES, "some every", method(Bool, Constant).calls(Until)),
    (SEQUENCES, "map", method(Like(Holds::Results), Constant).calls(Each)),
    (SEQUENCES, "filter", method(Like(Holds::Some), Constant).calls(Each)),
    ("Array# Iterator#", "flatMap", method(Like(Holds::Flattened), Cost::Result).calls(Each)),
    ("Array# TypedArray# Iterator# Map# Set#", "forEach", method(Undefined, Constant).calls(Each)),
    ("Array# TypedArray# Map# Set#", "keys", method(New(Iterator, Holds::Keys), Constant)),
    ("Array# TypedArray# Map# Set#", "values", method(New(Iterator, Holds::Values), Constant)),
    ("Array# TypedArray# Map# Set#", "entries", method(New(Iterator, Holds::Entries), Constant)),
    ("Array#", "push", method(Length, Constant).writes(Appends)),
    ("Array#", "unshift", method(Length, Linear).writes(Appends)),
    ("Array#", "pop", method(Element, Constant).writes(RemovesOne)),
    ("Array#", "shift", method(Element, Linear).writes(RemovesOne)),
    ("Array#", "splice", method(Like(Holds::Some), Search).writes(Splices)),
    ("Array#", "concat toSpliced", method(Like(Holds::Joined), Cost::Result)),
    ("Array#", "flat", method(Like(Holds::Flattened), Cost::Result)),
    ("TypedArray#", "set", method(Undefined, Linear).writes(InPlace)),
    ("TypedArray#", "subarray", method(Gives::Subject, Constant)),
    ("Array.", "isArray", function(Bool, Constant)),
    ("Array.", "of", function(New(Array, Holds::Arguments), Constant)),
    ("Array.", "from", function(New(Array, Holds::All), Linear).calls(Each)),
    ("TypedArray.", "from", function(New(Typed, Holds::Numbers), Linear).calls(Each)),
    ("TypedArray.", "of", function(New(Typed, Holds::Arguments), Constant)),
    ("", "Array", function(New(Array, Holds::Arguments), Cost::Result)),
    ("", "Int8Array Uint8Array Uint8ClampedArray Int16Array Uint16Array Int32Array Uint32Array Float16Array \
          Float32Array Float64Array BigInt64Array BigUint64Array", function(New(Typed, Holds::Numbers), Cost::Result)),
    ("Iterator#", "next", method(New(Record, Holds::Some), Constant).writes(InPlace)),
    ("Iterator#", "take drop", method(Like(Holds::Some), Constant)),
    ("Iterator#", "toArray", method(New(Array, Holds::All), Linear)),
    ("Iterator.", "from", function(New(Iterator, Holds::All), Constant)),

    ("", "Map WeakMap", function(New(Map, Holds::Pairs), Linear)),
    ("", "Set WeakSet", function(New(Set, Holds::Some), Linear)),
    ("Map#", "get", method(Lookup, Constant)),
    ("Map#", "set", method(Gives::Subject, Constant).writes(SetsKey)),
    ("Set#", "add", method(Gives::Subject, Constant).writes(AddsKey)),
    ("Map# Set#", "has", method(Bool, Constant)),
    ("Map# Set#", "delete", method(Bool, Constant).writes(RemovesKey)),
    ("Map# Set#", "clear", method(Undefined, Constant).writes(Clears)),
    ("Set#", "union symmetricDifference", method(Like(Holds::Joined), Cost::Result)),
    ("Set#", "intersection difference", method(Like(Holds::Some), Search)),
    ("Set#", "isSubsetOf isSupersetOf isDisjointFrom", method(Bool, Search)),
    ("Map.", "groupBy", function(New(Map, Holds::Groups), Constant).calls(Each)),

    ("Object.", "keys getOwnPropertyNames getOwnPropertySymbols", function(New(Array, Holds::Keys), Linear)),
    ("Object.", "values", function(New(Array, Holds::Values), Linear)),
    ("Object.", "entries", function(New(Array, Holds::Entries), Linear)),
    ("Object.", "fromEntries", function(New(Record, Holds::Pairs), Linear)),
    ("Object.", "groupBy", function(New(Record, Holds::Groups), Constant).calls(Each)),
    ("Object.", "create", function(New(Record, Holds::Nothing), Constant)),
    ("Object.", "assign", function(Gives::Subject, Constant).writes(Assigns)),
    ("Object.", "freeze seal preventExtensions", function(Gives::Subject, Constant).writes(Freezes)),
    ("Object.", "defineProperty defineProperties setPrototypeOf", function(Gives::Subject, Constant).writes(Defines)),
    ("Object.", "is hasOwn isFrozen isSealed isExtensible", function(Bool, Constant)),
    ("Object#", "hasOwnProperty isPrototypeOf propertyIsEnumerable", method(Bool, Constant)),
    ("Object#", "toString toLocaleString", method(ShortText, Constant)),
    ("Object#", "valueOf", method(Gives::Subject, Constant)),
    ("Reflect.", "get", function(Lookup, Constant)),
    ("Reflect.", "has isExtensible", function(Bool, Constant)),
    ("Reflect.", "ownKeys", function(New(Array, Holds::Keys), Linear)),
    ("Reflect.", "set", function(Bool, Constant).writes(SetsProperty)),
    ("Reflect.", "deleteProperty", function(Bool, Constant).writes(RemovesKey)),
    ("Reflect.", "defineProperty setPrototypeOf", function(Bool, Constant).writes(Defines)),
    ("Reflect.", "preventExtensions", function(Bool, Constant).writes(Freezes)),
    ("", "structuredClone", function(DeepCopy, Deep)),
    ("JSON.", "parse", function(DeepCopy, Linear)),
    ("JSON.", "stringify", function(Text, Deep).calls(Replace)),

    ("String#", "at charAt", method(Character, Constant)),
    ("String#", "charCodeAt codePointAt", method(Number, Constant)),
    ("String#", "includes isWellFormed", method(Bool, Search)),
    ("String#", "startsWith endsWith", Builtin { subject: Subject::FirstArgument, ..method(Bool, Search) }),
    ("String#", "indexOf lastIndexOf", method(Position, Search)),
    ("String#", "localeCompare", method(Number, Search)),
    ("String#", "slice substring substr repeat padStart padEnd", method(Text, Cost::Result)),
    ("String#", "concat", method(Text, Constant)),
    ("String#", "toLowerCase toUpperCase toLocaleLowerCase toLocaleUpperCase normalize toWellFormed trim trimStart \
                 trimEnd trimLeft trimRight", method(Text, Linear)),
    ("String#", "toString valueOf", method(Gives::Subject, Constant)),
    ("String#", "split match", method(New(Array, Holds::Pieces), Match)),
    ("String#", "matchAll", method(New(Iterator, Holds::Pieces), Match)),
    ("String#", "search", method(Position, Match)),
    ("String#", "replace replaceAll", method(Text, Match).calls(Replace)),
    ("String.", "fromCharCode fromCodePoint", function(Character, Constant)),
    ("", "String encodeURI encodeURIComponent decodeURI decodeURIComponent escape unescape atob btoa", function(Text, Linear)),
    ("", "RegExp", function(New(Shape::Regex, Holds::Nothing), Linear)),
    ("RegExp.", "escape", function(Text, Linear)),
    ("RegExp#", "test", function(Bool, Match).writes(Advances)),
    ("RegExp#", "exec", function(New(Array, Holds::Pieces), Match).writes(Advances)),

    ("Math.", "abs acos acosh asin asinh atan atan2 atanh cbrt ceil clz32 cos cosh exp expm1 floor fround f16round hypot imul \
               log log10 log1p log2 max min pow round sign sin sinh sqrt tan tanh trunc", function(Number, Constant)),
    ("Math.", "random", function(Number, Constant).uses(Effect::Random)),
    ("", "Number parseInt parseFloat", function(Number, Search)),
    ("", "BigInt BigInt.asIntN BigInt.asUintN", function(BigInt, Search)),
    ("", "Boolean isNaN isFinite", function(Bool, Constant)),
    ("", "Symbol Symbol.for", function(Symbol, Constant)),
    ("Number.", "isInteger isSafeInteger isFinite isNaN", function(Bool, Constant)),
    ("Number#", "toString toFixed toPrecision toExponential toLocaleString", method(ShortText, Constant)),
    ("Number#", "valueOf", method(Gives::Subject, Constant)),

    ("", "Date", function(New(Shape::Date, Holds::Nothing), Constant)),
    ("Date.", "parse UTC", function(Number, Constant)),
    ("", "Date.now performance.now process.hrtime.bigint process.uptime", function(Number, Constant).uses(Effect::Clock)),
    ("process.", "hrtime", function(New(Array, Holds::Numbers), Constant).uses(Effect::Clock)),
    ("Date#get Date#getUTC", "FullYear Month Date Day Hours Minutes Seconds Milliseconds", method(Number, Constant)),
    ("Date#set Date#setUTC", "FullYear Month Date Hours Minutes Seconds Milliseconds", method(Number, Constant).writes(InPlace)),
    ("Date#", "getTime getTimezoneOffset valueOf", method(Number, Constant)),
    ("Date#", "setTime", method(Number, Constant).writes(InPlace)),
    ("Date#", "toISOString toJSON toString toUTCString toDateString toTimeString toLocaleString toLocaleDateString \
               toLocaleTimeString", method(ShortText, Constant)),
    ("crypto.", "randomUUID", function(ShortText, Constant).uses(Effect::Random)),
    ("crypto.", "randomInt", function(Number, Constant).uses(Effect::Random)),
    ("crypto.", "randomBytes", function(New(Typed, Holds::Numbers), Cost::Result).uses(Effect::Random)),
    ("crypto.", "getRandomValues randomFillSync", function(Gives::Subject, Linear).writes(InPlace).uses(Effect::Random)),

    ("", "Promise", function(New(Promise, Holds::Nothing), Constant)),
    ("Promise.", "resolve reject", function(New(Promise, Holds::Arguments), Constant)),
    ("Promise.", "all race any", function(New(Promise, Holds::All), Linear)),
    ("Promise#", "then catch finally", method(New(Promise, Holds::Results), Constant).calls(Later)),
    ("", "queueMicrotask", function(Undefined, Constant).calls(Later)),
    ("", "setTimeout setInterval setImmediate requestAnimationFrame clearTimeout clearInterval clearImmediate \
          cancelAnimationFrame", function(Number, Constant).calls(Later).uses(Effect::InputOutput)),
    ("console.", "log info warn error debug trace table dir group groupEnd time timeEnd count assert",
        function(Undefined, Constant).uses(Effect::InputOutput)),

    (ERRORS, "", function(New(Shape::Error, Holds::Nothing), Constant)),
    ("Error.", "captureStackTrace", function(Undefined, Constant).writes(InPlace)),
    ("", "TextEncoder", function(New(Host("TextEncoder"), Holds::Nothing), Constant)),
    ("", "TextDecoder", function(New(Host("TextDecoder"), Holds::Nothing), Constant)),
    ("TextEncoder#", "encode", function(New(Typed, Holds::Numbers), Linear)),
    ("TextDecoder#", "decode", function(Text, Linear)),
    ("", "URL", function(New(Host("URL"), Holds::Nothing), Linear)),
    ("", "URLSearchParams", function(New(Host("URLSearchParams"), Holds::Nothing), Linear)),
    ("URL# URLSearchParams#", "toString", method(Text, Linear)),
    ("URLSearchParams#", "get", method(Text, Search)),
    ("URLSearchParams#", "has", method(Bool, Search)),
    ("URLSearchParams#", "set append delete sort", method(Undefined, Linear).writes(InPlace)),
    ("Buffer.", "from alloc allocUnsafe", function(New(Typed, Holds::Numbers), Cost::Result)),
    ("", "URL.canParse", function(Bool, Linear)),
    ("", "Buffer.isBuffer ArrayBuffer.isView", function(Bool, Constant)),
    ("Buffer.", "byteLength", function(Number, Linear)),
    ("node:path.", "basename dirname extname normalize", function(Text, Linear)),
    ("node:path.", "isAbsolute", function(Bool, Constant)),
    ("node:assert", " .ok .equal .strictEqual .notEqual .notStrictEqual", function(Undefined, Constant)),
    ("", "node:assert.deepEqual node:assert.deepStrictEqual node:util.isDeepStrictEqual", function(Bool, Deep)),
];
