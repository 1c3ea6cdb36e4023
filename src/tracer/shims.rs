//! The scripts that bring the engine closer to Node, and the words for which each is loaded.
//!
//! A shim changes nothing for code that does not use it, so a word in a comment or a name does no harm.

use memchr::memmem;
use serde::{Deserialize, Serialize};

/// What a shim gets from the worker, after the sandbox and the tools of `portability.js`.
#[derive(Clone, Copy)]
pub enum Native {
    Nothing,
    Math,
    Urls,
}

pub struct Shim {
    pub bytecode: &'static [u8],
    pub native: Native,
    /// It is loaded for a text that has a word of each of these lists.
    words: &'static [&'static str],
}

/// What `build.rs` makes of a script of the harness.
macro_rules! bytecode {
    ($file:literal) => {
        include_bytes!(concat!(env!("OUT_DIR"), "/", $file, ".bytecode"))
    };
}
pub(super) use bytecode;

macro_rules! shim {
    ($file:literal, $native:ident, $($words:literal),+) => {
        Shim { bytecode: bytecode!($file), native: Native::$native, words: &[$($words),+] }
    };
}

/// In the order of loading.
static SHIMS: [Shim; 13] = [
    shim!("portability/bigints", Nothing, "BigInt bigint BigInt64Array 0n 1n 2n 3n 4n 5n 6n 7n 8n 9n"),
    // Code gets hold of an error that the engine threw only by catching it.
    shim!("portability/errors", Nothing, "catch then allSettled stack StackTrace"),
    shim!("portability/json", Nothing, "JSON"),
    shim!("portability/sorting", Nothing, "sort toSorted"),
    shim!("portability/radix", Nothing, "toString"),
    shim!("portability/dates", Nothing, "Date"),
    shim!(
        "portability/locale",
        Nothing,
        "localeCompare LocaleString DateString TimeString LocaleLowerCase LocaleUpperCase"
    ),
    shim!("portability/exceptions", Nothing, "DOMException atob btoa structuredClone"),
    shim!("portability/cloning", Nothing, "structuredClone"),
    shim!("portability/encoding", Nothing, "TextEncoder TextDecoder"),
    shim!("portability/math", Math, "sin cos tan sinh cosh tanh atan2 exp expm1 log log2 log10 log1p pow cbrt hypot"),
    shim!("urls", Urls, "URL URLSearchParams"),
    shim!(
        "portability/last-match",
        Nothing,
        "RegExp",
        "$1 $2 $3 $4 $5 $6 $7 $8 $9 $_ $& $+ $` $' .input lastMatch lastParen Context"
    ),
];

/// A word of each shim that mends a member of a value, of `Math` or of `RegExp`.
const MEMBERS: &str = "then sort toString localeCompare pow $1";

/// A set of shims.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Shims(u32);

impl Shims {
    /// Adds those that code or a spec may need.
    pub fn add_for(&mut self, text: &str) {
        let needs_all = mentions(text, "eval");
        let has_one_of = |words: &&str| words.split(' ').any(|word| mentions(text, word));
        for (at, shim) in SHIMS.iter().enumerate() {
            self.0 |= u32::from(needs_all || shim.words.iter().all(has_one_of)) << at;
        }
    }

    /// For code that may make a name as it runs. That reaches any method of a value, and from the global object all else.
    pub fn add_for_any_key(&mut self, text: &str) {
        let has_globals = ["globalThis", "global", "Function"].iter().any(|word| mentions(text, word));
        self.add_for(&format!("{text} {}", if has_globals { "eval" } else { MEMBERS }));
    }

    pub fn add(&mut self, more: Self) {
        self.0 |= more.0;
    }

    /// Whether `bigints.js` is among them.
    pub fn orders_bigints(self) -> bool {
        self.0 & 1 != 0
    }

    pub fn iter(self) -> impl Iterator<Item = &'static Shim> {
        SHIMS.iter().enumerate().filter(move |(at, _)| self.0 & (1 << at) != 0).map(|(_, shim)| shim)
    }
}

/// Whether a name in the text ends in `word`. Its start is left open, as an escape such as `\n` may come before it.
fn mentions(text: &str, word: &str) -> bool {
    let bytes = text.as_bytes();
    memmem::find_iter(bytes, word).any(|at| !bytes.get(at + word.len()).is_some_and(u8::is_ascii_alphanumeric))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn code_that_names_nothing_gets_no_shim() {
        let count = |text| {
            let mut shims = Shims::default();
            shims.add_for(text);
            shims.iter().count()
        };
        assert_eq!(count("export const evaluate = (sorted) => sorted.map((using) => Math.max(using, 0));"), 0);
        assert_eq!(count("xs['sort']"), 1);
        assert_eq!(count("eval(text)"), SHIMS.len());
    }
}
