//! Which built-ins a program may change, in any of its functions, called or not.
//!
//! This is an escape analysis. Each reference to a built-in is followed through variables, lists, arguments and results.
//! One that reaches a write is a patch. One that gets out of sight, into an object or a call that cannot be resolved, may
//! be the target of any write whose object is not plainly the program's own.

mod calls;
mod def_use;
mod follow;
mod harm;
mod reference;
mod sources;
mod writes;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Atom, Program, Span};
use crate::builtins;

/// What leaves nothing to be proved of a program, the surest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Harm {
    Patch,
    /// It may run text as code.
    Evaluation,
    /// The language itself calls the methods of a prototype, so a doubt about one bears on all code.
    EscapedPrototype,
}

#[derive(Default)]
pub struct Patches {
    pub harm: Option<(Harm, Span)>,
    /// The paths, such as `Set` or `Math.abs`, of what may have been replaced, each with the place that allows it.
    doubtful: FxHashMap<String, Span>,
    /// The names that it writes under on objects that are not plainly its own.
    pub written: FxHashSet<Atom>,
    /// It also writes to such an object under a name that is not known.
    pub has_computed_write: bool,
    /// A built-in prototype may be given a property under one of those names.
    pub may_extend_prototype: bool,
}

impl Program {
    /// Only for a program that is fully linked.
    pub fn patches(&self) -> &Patches {
        self.patches.get_or_init(|| follow::all(self))
    }

    /// A noun phrase for the built-in at `path`, if the program may have replaced it.
    pub fn doubt_about(&self, path: &str) -> Option<String> {
        let doubtful = Some(&self.patches().doubtful).filter(|all| !all.is_empty())?;
        let place = self.place(*doubtful.get(path).or_else(|| doubtful.get(&builtins::canonical(path)))?).in_file();
        let (name, line) = (builtins::display(path), place.source.position(place.range.start).line);
        Some(format!("`{name}`, which may be replaced once {}:{line} has run,", place.source.path))
    }
}
