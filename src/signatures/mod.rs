//! Text signatures: regexes that mark a known failure in a log or a source, with the contexts that excuse it.

mod matched;
mod naming;
mod nest;
mod regex;
mod search;
mod signature;
mod statuses;

pub use self::matched::Match;
pub use self::search::{Cursor, REACH, Window, advanced, gave_up, scan_source};
pub use self::signature::{Signature, bundled, named};
pub use self::statuses::STATUSES;
