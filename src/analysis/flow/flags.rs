//! The three sets of bits in a value.

pub mod kinds {
    pub use crate::analysis::primitives::*;

    pub const BIGINT: u8 = 32;
    pub const SYMBOL: u8 = 64;
    /// Anything at all, from code that cannot be seen.
    pub const FOREIGN: u8 = 128;
    pub const PRIMITIVE: u8 = !FOREIGN;
}

/// What a value was computed from, which tells whether an input can steer a test on it.
pub mod provenance {
    /// The contents of the input, which the caller chooses.
    pub const DATA: u16 = 1;
    /// A table that the call fills itself.
    pub const TABLE: u16 = 2;
    /// An operation whose results are known only roughly.
    pub const LOOSE: u16 = 4;
    /// The value may be the main parameter, or a copy of it. Operations do not pass this on.
    pub const MAIN: u16 = 8;
    /// A property that may be one that every object inherits, which its kinds do not allow for.
    pub const INHERITED: u16 = 16;
    /// Its kinds are only what it is meant to be, as for the `length` of an untyped value.
    pub const PRESUMED: u16 = 32;
    /// It comes from code that cannot be seen, so it may have accessors or change by itself.
    pub const UNSEEN: u16 = 64;
    /// A string that was appended to, and that the engine copies when it is first read.
    pub const ROPE: u16 = 128;

    /// Beside [`MAIN`]: it may also be some other sequence.
    pub const MIXED: u16 = 256;

    /// Beside [`UNSEEN`]: it comes from a construct that is not modelled, so any use of it may throw.
    pub const UNMODELLED: u16 = 512;

    /// On some path it is a string for a reason other than being of unknown type.
    pub const TEXT: u16 = 1024;
    /// It may be a number or a string, and is not of unknown type for that.
    pub const UNION: u16 = 2048;

    /// It is untyped but no argument, so no assumption keeps it from being a long string.
    pub const PARSED: u16 = 4096;

    /// A datum with few possible values.
    pub const FEW: u16 = 32768;
    /// An operation on a datum or a narrowed value, and on something else that varies.
    pub const RELATED: u16 = 8192;
    /// An operation that leaves few of the values that it is given, as `%` does.
    pub const NARROWED: u16 = 16384;

    /// What a copy takes over.
    pub const COPIED: u16 = MAIN | MIXED;
    /// No test is decided by the kinds of such a value.
    pub const OPEN: u16 = INHERITED | PRESUMED;
    /// What an operation passes on from its operands to its result.
    pub const DERIVED: u16 = DATA | TABLE | LOOSE | FEW | RELATED | NARROWED;
}

/// How a number may differ from what its measure and range say.
pub mod traits {
    pub const NAN: u8 = 1;
    pub const INFINITE: u8 = 2;
    /// It may be beyond 2^48, where counting on could lose digits.
    pub const WIDE: u8 = 4;
    /// Its measure ignores rounding and overflow, so it may feed a bound but decides no test.
    pub const INEXACT: u8 = 8;
    pub const ANY: u8 = NAN | INFINITE | WIDE | INEXACT;
}
