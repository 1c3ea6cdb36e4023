//! The names of built-ins, as types.

use std::fmt;

use strum::{EnumIter, EnumString, IntoStaticStr};

use crate::solver::linear::MAX_SAFE;

/// A global, or a module of Node's.
#[rustfmt::skip]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, EnumIter, EnumString, IntoStaticStr)]
#[strum(use_phf)]
pub enum Owner {
    AbortController, AggregateError, Array, ArrayBuffer, Atomics, BigInt, BigInt64Array, BigUint64Array, Boolean,
    Buffer, Bun, DataView, Date, Deno, Error, EvalError, EventSource, Float16Array, Float32Array, Float64Array,
    Function, Int16Array, Int32Array, Int8Array, Intl, Iterator, Map, Math, Number, Object, Promise, Proxy,
    RangeError, ReferenceError, Reflect, RegExp, Set, String, Symbol, SyntaxError, TextDecoder, TextEncoder,
    TypedArray, TypeError, Uint16Array, Uint32Array, Uint8Array, Uint8ClampedArray, WeakMap, WeakRef, WeakSet,
    WebSocket, Worker,
    #[strum(serialize = "JSON")] Json,
    #[strum(serialize = "URIError")] UriError,
    #[strum(serialize = "URL")] Url,
    #[strum(serialize = "URLSearchParams")] UrlSearchParams,
    #[strum(serialize = "XMLHttpRequest")] XmlHttpRequest,
    #[strum(serialize = "alert")] Alert,
    #[strum(serialize = "atob")] Atob,
    #[strum(serialize = "btoa")] Btoa,
    #[strum(serialize = "cancelAnimationFrame")] CancelAnimationFrame,
    #[strum(serialize = "clearImmediate")] ClearImmediate,
    #[strum(serialize = "clearInterval")] ClearInterval,
    #[strum(serialize = "clearTimeout")] ClearTimeout,
    #[strum(serialize = "confirm")] Confirm,
    #[strum(serialize = "console")] Console,
    #[strum(serialize = "crypto")] Crypto,
    #[strum(serialize = "decodeURI")] DecodeUri,
    #[strum(serialize = "decodeURIComponent")] DecodeUriComponent,
    #[strum(serialize = "document")] Document,
    #[strum(serialize = "encodeURI")] EncodeUri,
    #[strum(serialize = "encodeURIComponent")] EncodeUriComponent,
    #[strum(serialize = "escape")] Escape,
    #[strum(serialize = "eval")] Eval,
    #[strum(serialize = "fetch")] Fetch,
    #[strum(serialize = "globalThis")] GlobalThis,
    #[strum(serialize = "indexedDB")] IndexedDb,
    #[strum(serialize = "isFinite")] IsFinite,
    #[strum(serialize = "isNaN")] IsNaN,
    #[strum(serialize = "localStorage")] LocalStorage,
    #[strum(serialize = "navigator")] Navigator,
    #[strum(serialize = "parseFloat")] ParseFloat,
    #[strum(serialize = "parseInt")] ParseInt,
    #[strum(serialize = "performance")] Performance,
    #[strum(serialize = "process")] Process,
    #[strum(serialize = "process.hrtime")] ProcessHrtime,
    #[strum(serialize = "prompt")] Prompt,
    #[strum(serialize = "queueMicrotask")] QueueMicrotask,
    #[strum(serialize = "requestAnimationFrame")] RequestAnimationFrame,
    #[strum(serialize = "require")] Require,
    #[strum(serialize = "sessionStorage")] SessionStorage,
    #[strum(serialize = "setImmediate")] SetImmediate,
    #[strum(serialize = "setInterval")] SetInterval,
    #[strum(serialize = "setTimeout")] SetTimeout,
    #[strum(serialize = "structuredClone")] StructuredClone,
    #[strum(serialize = "unescape")] Unescape,
    #[strum(serialize = "node:assert")] NodeAssert,
    #[strum(serialize = "node:child_process")] NodeChildProcess,
    #[strum(serialize = "node:dgram")] NodeDgram,
    #[strum(serialize = "node:dns")] NodeDns,
    #[strum(serialize = "node:fs")] NodeFs,
    #[strum(serialize = "node:http")] NodeHttp,
    #[strum(serialize = "node:http2")] NodeHttp2,
    #[strum(serialize = "node:https")] NodeHttps,
    #[strum(serialize = "node:net")] NodeNet,
    #[strum(serialize = "node:os")] NodeOs,
    #[strum(serialize = "node:path")] NodePath,
    #[strum(serialize = "node:readline")] NodeReadline,
    #[strum(serialize = "node:timers")] NodeTimers,
    #[strum(serialize = "node:timers/promises")] NodeTimersPromises,
    #[strum(serialize = "node:tls")] NodeTls,
    #[strum(serialize = "node:util")] NodeUtil,
    #[strum(serialize = "node:worker_threads")] NodeWorkerThreads,
}

/// The name of a method or of a static function.
#[rustfmt::skip]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, EnumString, IntoStaticStr)]
#[strum(serialize_all = "camelCase", use_phf)]
pub enum Member {
    Abs, Acos, Acosh, Add, All, AllSettled, Alloc, Any, Append, Apply, AsIntN, AsUintN, Asin, Asinh, Assert, Assign,
    At, Atan, Atan2, Atanh, Basename, Bigint, Bind, ByteLength, Call, CanParse, CaptureStackTrace, Catch, Cbrt,
    Ceil, CharAt, CharCodeAt, Clear, Clz32, CodePointAt, Concat, Connect, Construct, CopyWithin, Cos, Cosh, Count,
    Create, CreateConnection, CreateServer, Debug, Decode, DeepEqual, DeepStrictEqual, DefineProperties,
    DefineProperty, Delete, DeleteProperty, Difference, Dir, Dirname, Drop, Encode, EndsWith, Entries, Equal, Error,
    Escape, Every, Exec, Exp, Expm1, Extname, F16round, Fill, Filter, Finally, Find, FindIndex, FindLast,
    FindLastIndex, Flat, FlatMap, Floor, For, ForEach, Freeze, From, FromCharCode, FromCodePoint, FromEntries,
    Fround, Get, GetDate, GetDay, GetFullYear, GetHours, GetMilliseconds, GetMinutes, GetMonth, GetOwnPropertyNames,
    GetOwnPropertySymbols, GetRandomValues, GetSeconds, GetTime, GetTimezoneOffset, Group, GroupBy, GroupEnd, Has,
    HasOwn, HasOwnProperty, Hypot, Imul, Includes, IndexOf, Info, Intersection, Is, IsAbsolute, IsArray, IsBuffer,
    IsDeepStrictEqual, IsDisjointFrom, IsExtensible, IsFinite, IsFrozen, IsInteger, IsNaN, IsPrototypeOf,
    IsSafeInteger, IsSealed, IsSubsetOf, IsSupersetOf, IsView, IsWellFormed, Join, Keys, LastIndexOf, LocaleCompare,
    Log, Log10, Log1p, Log2, Map, Match, MatchAll, Max, Min, Next, Normalize, NotEqual, NotStrictEqual, Now, Of, Ok,
    OwnKeys, PadEnd, PadStart, Parse, Pop, Pow, PreventExtensions, PropertyIsEnumerable, Push, Race, Random,
    RandomBytes, RandomFillSync, RandomInt, Reduce, ReduceRight, Reject, Repeat, Replace, ReplaceAll, Request,
    Resolve, Reverse, Round, Seal, Search, Set, SetDate, SetFullYear, SetHours, SetImmediate, SetMilliseconds,
    SetMinutes, SetMonth, SetPrototypeOf, SetSeconds, SetTime, SetTimeout, Shift, Sign, Sin, Sinh, Slice, Some,
    Sort, Splice, Split, Sqrt, StartsWith, StrictEqual, Stringify, Subarray, Substr, Substring, SymmetricDifference,
    Table, Take, Tan, Tanh, Test, Then, Time, TimeEnd, ToArray, ToDateString, ToExponential, ToFixed,
    ToLocaleDateString, ToLocaleLowerCase, ToLocaleString, ToLocaleTimeString, ToLocaleUpperCase, ToLowerCase,
    ToPrecision, ToReversed, ToSorted, ToSpliced, ToString, ToTimeString, ToUpperCase, ToWellFormed, Trace, Trim,
    TrimEnd, TrimLeft, TrimRight, TrimStart, Trunc, Union, Unshift, Uptime, ValueOf, Values, Warn, With, Exit,
    #[strum(serialize = "getUTCDate")] GetUtcDate,
    #[strum(serialize = "getUTCDay")] GetUtcDay,
    #[strum(serialize = "getUTCFullYear")] GetUtcFullYear,
    #[strum(serialize = "getUTCHours")] GetUtcHours,
    #[strum(serialize = "getUTCMilliseconds")] GetUtcMilliseconds,
    #[strum(serialize = "getUTCMinutes")] GetUtcMinutes,
    #[strum(serialize = "getUTCMonth")] GetUtcMonth,
    #[strum(serialize = "getUTCSeconds")] GetUtcSeconds,
    #[strum(serialize = "setUTCDate")] SetUtcDate,
    #[strum(serialize = "setUTCFullYear")] SetUtcFullYear,
    #[strum(serialize = "setUTCHours")] SetUtcHours,
    #[strum(serialize = "setUTCMilliseconds")] SetUtcMilliseconds,
    #[strum(serialize = "setUTCMinutes")] SetUtcMinutes,
    #[strum(serialize = "setUTCMonth")] SetUtcMonth,
    #[strum(serialize = "setUTCSeconds")] SetUtcSeconds,
    #[strum(serialize = "toISOString")] ToIsoString,
    #[strum(serialize = "toJSON")] ToJson,
    #[strum(serialize = "toUTCString")] ToUtcString,
    #[strum(serialize = "UTC")] Utc,
    #[strum(serialize = "randomUUID")] RandomUuid,
    #[strum(serialize = "isIP")] IsIp,
    #[strum(serialize = "isIPv4")] IsIpv4,
    #[strum(serialize = "isIPv6")] IsIpv6,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Builtin {
    /// `parseInt`, `Map`, `Math`.
    Global(Owner),
    /// `Array.prototype`.
    Prototype(Owner),
    /// `Math.max`.
    Static(Owner, Member),
    /// `Array.prototype.map`, which is written `Array#map`.
    Method(Owner, Member),
}

pub(super) const ALIASES_OF_GLOBAL: [&str; 3] = ["window", "self", "global"];

impl Builtin {
    /// From a path in any of its spellings.
    pub fn parse(path: &str) -> Option<Self> {
        Self::at(&canonical(path))
    }

    /// From the one path that it has.
    pub fn at(path: &str) -> Option<Self> {
        if let Ok(owner) = path.parse() {
            return Some(Self::Global(owner));
        }
        Some(match (path.rsplit_once('#'), path.rsplit_once('.')) {
            (Some((owner, member)), _) => Self::Method(owner.parse().ok()?, member.parse().ok()?),
            (_, Some((owner, "prototype"))) => Self::Prototype(owner.parse().ok()?),
            (_, Some((owner, member))) => Self::Static(owner.parse().ok()?, member.parse().ok()?),
            _ => return None,
        })
    }

    pub fn owner(self) -> Owner {
        let (Self::Global(owner) | Self::Prototype(owner) | Self::Static(owner, _) | Self::Method(owner, _)) = self;
        owner
    }

    pub fn member(self) -> Option<Member> {
        if let Self::Static(_, member) | Self::Method(_, member) = self { Some(member) } else { None }
    }

    /// Whether Node 20 lacks it, so that a program may well ask whether it is there.
    pub fn is_recent(self) -> bool {
        let is_of_sets =
            self.owner() == Owner::Set && self.row().is_some_and(|row| row.takes == [super::Argument::Iterable]);
        match self.member() {
            Some(Member::GroupBy | Member::F16round | Member::Escape) => true,
            Some(Member::Next) => false,
            member => (is_of_sets && member.is_some()) || matches!(self.owner(), Owner::Iterator | Owner::Float16Array),
        }
    }

    /// Whether V8 gives its result in one step, as a view. Other engines copy, so a proof counts the length.
    pub fn gives_view_of_text(self) -> bool {
        matches!(self, Self::Method(Owner::String, Member::Slice | Member::Substring | Member::Substr))
    }

    /// The name without its owner: `slice`, `max`, `parseInt`.
    pub fn short_name(self) -> &'static str {
        self.member().map_or(self.owner().into(), Into::into)
    }
}

impl fmt::Display for Builtin {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let owner: &str = self.owner().into();
        match self {
            Self::Global(_) => out.write_str(owner),
            Self::Prototype(_) => write!(out, "{owner}.prototype"),
            Self::Static(..) => write!(out, "{owner}.{}", self.short_name()),
            Self::Method(..) => write!(out, "{owner}#{}", self.short_name()),
        }
    }
}

impl Owner {
    #[rustfmt::skip]
    pub const TYPED_ARRAYS: &[Self] = &[
        Self::Int8Array, Self::Uint8Array, Self::Uint8ClampedArray, Self::Int16Array, Self::Uint16Array,
        Self::Int32Array, Self::Uint32Array, Self::Float16Array, Self::Float32Array, Self::Float64Array,
        Self::BigInt64Array, Self::BigUint64Array,
    ];

    #[rustfmt::skip]
    pub const ERRORS: &[Self] = &[
        Self::Error, Self::TypeError, Self::RangeError, Self::SyntaxError, Self::ReferenceError, Self::EvalError,
        Self::UriError,
    ];

    /// The global or module with which a path starts.
    pub fn at_root_of(path: &str) -> Option<Self> {
        path.split(['.', '#']).next()?.parse().ok()
    }

    /// Whether its static methods, such as `from`, construct their receiver.
    pub fn has_factories(self) -> bool {
        matches!(self, Self::Array | Self::Promise) || Self::TYPED_ARRAYS.contains(&self)
    }

    pub fn is_error(self) -> bool {
        Self::ERRORS.contains(&self) || self == Self::AggregateError
    }

    pub fn is_module(self) -> bool {
        <&str>::from(self).starts_with("node:")
    }

    /// Whether calling it, or any function under it, is input or output.
    #[rustfmt::skip]
    pub fn is_outside_world(self) -> bool {
        use Owner::*;
        matches!(
            self,
            Console | Process | Fetch | Document | Navigator | LocalStorage | SessionStorage | IndexedDb | Alert
                | Confirm | Prompt | XmlHttpRequest | WebSocket | EventSource | Worker | Deno | Bun | NodeFs
                | NodeChildProcess | NodeDgram | NodeDns | NodeOs | NodeReadline
        )
    }

    /// The numbers that a typed array of this kind holds unchanged, if they are whole.
    pub fn element_range(self) -> Option<(f64, f64)> {
        let signed = |bits: i32| Some((-2_f64.powi(bits - 1), 2_f64.powi(bits - 1) - 1.0));
        let unsigned = |bits: i32| Some((0.0, 2_f64.powi(bits) - 1.0));
        match self {
            Self::Int8Array => signed(8),
            Self::Int16Array => signed(16),
            Self::Int32Array => signed(32),
            Self::Uint8Array | Self::Uint8ClampedArray | Self::Buffer => unsigned(8),
            Self::Uint16Array => unsigned(16),
            Self::Uint32Array => unsigned(32),
            _ => None,
        }
    }
}

/// The one path for a built-in that has several.
pub fn canonical(path: &str) -> String {
    let is_global = |root: &str| root == "globalThis" || root == "node:timers" || ALIASES_OF_GLOBAL.contains(&root);
    let path = path.split_once('.').filter(|(root, _)| is_global(root)).map_or(path, |(_, rest)| rest);
    let path = path.strip_prefix("node:util.").filter(|rest| rest.starts_with("Text")).unwrap_or(path);
    let path = path.replace(".prototype.", "#").replace(".webcrypto", "");
    match (path.split_once('.'), path.split_once('#')) {
        (Some(("Number", parser @ ("parseInt" | "parseFloat"))), _) => parser.to_owned(),
        (_, Some((owner, member))) if owner.parse().is_ok_and(|owner| Owner::TYPED_ARRAYS.contains(&owner)) => {
            format!("TypedArray#{member}")
        }
        _ if ALIASES_OF_GLOBAL.contains(&&*path) => "globalThis".to_owned(),
        _ => path,
    }
}

/// The path of what importing a module of Node's gives, if it is modelled.
pub fn node_module(specifier: &str) -> Option<String> {
    let name = specifier.strip_prefix("node:").unwrap_or(specifier);
    Some(match name {
        "process" | "console" | "crypto" => name.to_owned(),
        "perf_hooks" | "buffer" | "url" => "globalThis".to_owned(),
        "assert/strict" => "node:assert".to_owned(),
        "path/posix" | "path/win32" => "node:path".to_owned(),
        "fs/promises" | "dns/promises" | "readline/promises" => format!("node:{}", name.replace('/', ".")),
        _ => Some(format!("node:{name}")).filter(|path| path.parse::<Owner>().is_ok())?,
    })
}

/// The value of a numeric constant such as `Math.PI`.
pub fn constant(path: &str) -> Option<f64> {
    use std::f64::consts;
    Some(match path {
        "Number.MAX_SAFE_INTEGER" => MAX_SAFE,
        "Number.MIN_SAFE_INTEGER" => -MAX_SAFE,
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

/// A path as users write it: `Math.max`, or `map` for a method.
pub fn display(path: &str) -> &str {
    path.rsplit('#').next().unwrap_or(path).trim_start_matches("node:")
}
