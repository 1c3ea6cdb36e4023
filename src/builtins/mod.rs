//! The one model of built-ins: which there are, what each takes, writes, gives and costs, and, for those that depend
//! on their arguments alone, the exact result.
//!
//! A built-in without a row, or a use outside its row's kinds of argument, makes every answer that depends on it
//! `unknown`.

mod evaluate;
mod json;
mod model;
mod names;
mod patterns;
mod table;

use std::sync::LazyLock;

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};

pub use self::evaluate::{Evaluated, evaluate, rearranged, slice_range};
pub use self::model::*;
pub use self::names::{Builtin, Member, Owner, canonical, constant, display, node_module};
pub use self::patterns::{Match, Regex};

static TABLE: LazyLock<IndexMap<Builtin, Row, FxBuildHasher>> = LazyLock::new(|| table::rows().collect());

static METHODS: LazyLock<FxHashMap<Member, Vec<(Builtin, &Row)>>> = LazyLock::new(|| {
    let mut all = FxHashMap::<_, Vec<_>>::default();
    for (builtin, row) in Builtin::all() {
        if let Builtin::Method(_, member) = builtin {
            all.entry(member).or_default().push((builtin, row));
        }
    }
    all
});

impl Builtin {
    pub fn row(self) -> Option<&'static Row> {
        TABLE.get(&self)
    }

    /// Every built-in that has a row.
    pub fn all() -> impl Iterator<Item = (Self, &'static Row)> {
        TABLE.iter().map(|(builtin, row)| (*builtin, row))
    }

    /// The method of this name that the prototype of `owner` has itself, if it has a row.
    pub fn method(owner: Owner, name: &str) -> Option<Self> {
        Some(Self::Method(owner, name.parse().ok()?)).filter(|method| method.row().is_some())
    }
}

/// The member of this name, if some prototype has a row for it.
pub fn method_named(name: &str) -> Option<Member> {
    name.parse().ok().filter(|member| METHODS.contains_key(member))
}

/// The methods of all prototypes that have this name.
pub fn methods(member: Member) -> &'static [(Builtin, &'static Row)] {
    METHODS.get(&member).map_or(&[], Vec::as_slice)
}

/// The row for a path such as `Math.max`, `Array#map` or `process.stdout.write`.
pub fn lookup(path: &str) -> Option<&'static Row> {
    let is_host_call = || Owner::at_root_of(path).is_some_and(Owner::is_outside_world);
    Builtin::parse(path).and_then(Builtin::row).or_else(|| is_host_call().then_some(&table::HOST_CALL))
}

/// Whether a function of the host's may read a clock or a random source, as `os.uptime` does, though no row says so.
pub fn may_vary(path: &str) -> bool {
    let is_of_machine =
        matches!(Owner::at_root_of(path), Some(Owner::Process | Owner::NodeOs | Owner::Deno | Owner::Bun));
    let is_output = path.ends_with(".write") || path.ends_with(".exit");
    let is_unlisted = Builtin::parse(path).and_then(Builtin::row).is_none();
    (is_unlisted && is_of_machine && !is_output) || path.contains(".mkdtemp") || path.starts_with("console.time")
}

/// Whether a function of the host's may run the program's listeners, as `process.emit` does. `may_listen` tells whether
/// the program may have one for an event.
pub fn may_dispatch(path: &str, may_listen: impl Fn(&str) -> bool) -> bool {
    use Owner::{Bun, Console, Deno, Document, Navigator, Process};
    let name = path.rsplit('.').next().unwrap_or(path);
    let only_reads =
        |member: Member| methods(member).iter().all(|it| it.1.writes == Writes::Nothing && it.1.calls == Calls::Never);
    let has_row = Builtin::parse(path).and_then(Builtin::row).is_some();
    match (Owner::at_root_of(path), name) {
        (Some(Process), "exit") => may_listen("exit"),
        (Some(Console), _) if has_row => may_listen("newListener") || may_listen("removeListener"),
        (Some(Process), "cwd" | "nextTick" | "cpuUsage" | "memoryUsage" | "resourceUsage" | "write") => false,
        (Some(Document), _) if name.starts_with("getElement") || name.starts_with("querySelector") => false,
        (Some(Process | Console | Document | Navigator | Deno | Bun), _) => {
            !has_row && !method_named(name).is_some_and(only_reads)
        }
        _ => false,
    }
}

/// Whether an undeclared name belongs to the language or to a usual host.
pub fn is_global(name: &str) -> bool {
    name.parse::<Owner>().is_ok_and(|owner| owner != Owner::TypedArray) || names::ALIASES_OF_GLOBAL.contains(&name)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_built_in_has_one_row_and_is_found_by_its_name() {
        assert_eq!(table::rows().count(), TABLE.len());
        for (builtin, _) in Builtin::all() {
            assert_eq!(Builtin::parse(&builtin.to_string()), Some(builtin));
        }
    }

    #[test]
    fn aliases_name_the_same_built_in() {
        let same = [
            ("globalThis.Number.parseInt", "parseInt"),
            ("Array.prototype.map", "Array#map"),
            ("Uint8Array.prototype.fill", "TypedArray#fill"),
            ("node:timers.setTimeout", "setTimeout"),
        ];
        for (alias, name) in same {
            assert_eq!(Builtin::parse(alias).map(|builtin| builtin.to_string()).as_deref(), Some(name));
        }
    }
}
