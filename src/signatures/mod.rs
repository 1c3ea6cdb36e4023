//! Text signatures: regexes that mark a known failure in a log or a source, with the contexts that excuse it.

mod clean;
pub mod draw;
mod hit;
mod naming;
mod regex;
mod search;
mod signature;
pub mod walk;

pub use self::hit::Hit;
pub use self::search::{scan, scan_source};
pub use self::signature::{Signature, bundled, named};
