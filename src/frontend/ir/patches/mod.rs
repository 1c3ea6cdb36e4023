//! Which built-ins a program may change, in any of its functions, called or not.
//!
//! This is an escape analysis. Each reference to a built-in is followed through variables, lists, arguments and results.
//! One that reaches a write is a patch. One that gets out of sight, into an object or a call that cannot be resolved, may
//! be the target of any write whose object is not plainly the program's own.

mod calls;
mod def_use;
mod follow;
mod harm;
mod host;
mod keyed;
mod keys;
mod loaders;
mod reference;
mod sources;
mod spelling;
mod writes;

use rustc_hash::{FxHashMap, FxHashSet};

use self::host::HostWrites;
use self::writes::LooseWrites;
use super::{Extent, Program, Span, UnitId};
use crate::builtins;

/// What leaves nothing to be proved of a program, the surest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Harm {
    Patch,
    /// It may run text as code.
    Evaluation,
    /// The language itself calls the methods of a prototype, so a doubt about one bears on all code.
    EscapedPrototype,
    /// It may replace a method of what it has read under a computed key.
    KeyedPrototype,
    /// It writes to a prototype, and whose that is cannot be told.
    AnyPrototype,
}

impl Harm {
    pub fn reason(self) -> &'static str {
        match self {
            Self::Patch => "the program changes a built-in",
            Self::Evaluation => "the program may run text as code",
            Self::EscapedPrototype => {
                "what may be a built-in prototype is stored or passed on, and a write may reach it"
            }
            Self::KeyedPrototype => {
                "a computed key is not known to differ from `__proto__`, so this may write to what all objects inherit"
            }
            Self::AnyPrototype => "this writes to what may be a built-in prototype",
        }
    }
}

/// The path that stands for the `call`, `apply` and `bind` of a built-in method.
pub fn callers_of(method: &str) -> String {
    format!("{method}.call")
}

#[derive(Default)]
pub struct Patches {
    pub harm: Option<(Harm, Span)>,
    /// Every unit in which there is some.
    pub(super) harmful: FxHashSet<UnitId>,
    /// The paths, such as `Set` or `Math.abs`, of what may have been replaced, each with the place that allows it.
    doubtful: FxHashMap<String, Span>,
    host: HostWrites,
    pub writes: LooseWrites,
    /// A built-in prototype may be given a property by one of those writes.
    pub may_extend_prototype: bool,
    /// Its top level stores a function under a computed key, and only a walk of the load can tell where.
    pub is_left_to_load: bool,
}

impl Program {
    /// Only for a program that is fully linked.
    pub fn patches(&self) -> &Patches {
        self.patches.get_or_init(|| Patches::within(self, &self.whole_extent()))
    }

    /// A noun phrase for the built-in at `path`, if the program may have replaced it for the code at `used`.
    pub fn doubt_about(&self, path: &str, used: Span) -> Option<String> {
        // That is how a spec's `equal` is written.
        let is_ours = self[used.unit].is_of_spec && path.starts_with("node:util");
        self.patches().doubt_about(self, path).filter(|_| !is_ours)
    }
}

impl Patches {
    pub(super) fn within(program: &Program, extent: &Extent) -> Self {
        follow::all(program, extent)
    }

    /// A noun phrase for the built-in at `path`, if it may have been replaced.
    pub fn doubt_about(&self, program: &Program, path: &str) -> Option<String> {
        let Patches { doubtful, host, writes, .. } = self;
        if doubtful.is_empty() && host.is_empty() {
            return None;
        }
        let canonical = builtins::canonical(path);
        let at = doubtful.get(path).or(doubtful.get(&canonical)).copied();
        let place = program.place(at.or_else(|| host.reaching(&canonical, writes))?).in_file();
        let (name, line) = (builtins::display(path), place.source.position(place.range.start).line);
        Some(format!("`{name}`, which may be replaced once {}:{line} has run,", place.source.path))
    }
}
