//! The one model of built-ins: which there are, what each takes, writes, gives and costs, and, for those that depend
//! on their arguments alone, the exact result.
//!
//! A built-in without a row, or a use outside its row's kinds of argument, makes every answer that depends on it
//! `unknown`.

mod evaluate;
mod host;
mod json;
mod model;
mod names;
mod patterns;
mod table;

use std::sync::LazyLock;

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};

pub use self::evaluate::{Evaluated, evaluate, rearranged, slice_range, sorted};
pub use self::host::{may_dispatch, may_vary};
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

/// The prototypes in which a method of an untyped input is looked for.
pub const USUAL_OWNERS: [Owner; 9] = {
    use Owner::*;
    [Array, String, Map, Set, RegExp, Number, Date, Promise, Object]
};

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

/// Whether a prototype has a method of this name that has no row. It is known for those that have rows for the rest.
pub fn lacks_row(owner: Owner, name: &str) -> bool {
    const MARKUP: &str = "anchor big blink bold fixed fontcolor fontsize italics link small strike sub sup";
    let is_of_all = name.starts_with("__define") || name.starts_with("__lookup") || name == "toLocaleString";
    is_of_all
        || match owner {
            Owner::String => MARKUP.split(' ').any(|it| it == name),
            Owner::Map => name.starts_with("getOrInsert"),
            _ => name == "toString" && (owner == Owner::Function || owner.is_error()),
        }
}

/// A method that every built-in function inherits, and that none has of its own.
pub fn of_any_function(name: &str) -> Option<Builtin> {
    Builtin::method(Owner::Function, name).or(Builtin::method(Owner::Object, name).filter(|_| name == "hasOwnProperty"))
}

pub fn writes_to_array(method: &str) -> bool {
    Builtin::method(Owner::Array, method).and_then(Builtin::row).is_some_and(|row| row.writes != Writes::Nothing)
}

/// The methods of all prototypes that have this name.
pub fn methods(member: Member) -> &'static [(Builtin, &'static Row)] {
    METHODS.get(&member).map_or(&[], Vec::as_slice)
}

/// The row of a method whose receiver's class is not known.
pub fn usual_row(member: Member) -> Option<&'static Row> {
    let of = |owner: &Owner| methods(member).iter().find(|(builtin, _)| *builtin == Builtin::Method(*owner, member));
    USUAL_OWNERS.iter().find_map(of).map(|(_, row)| *row)
}

/// How a method of this name calls its callback for the elements of a list, if it does.
pub fn calls_back(name: &str) -> Calls {
    let calls = Builtin::method(Owner::Array, name).and_then(Builtin::row).map(|row| row.calls);
    calls.filter(|calls| matches!(calls, Calls::Each | Calls::Until | Calls::Reduce)).unwrap_or(Calls::Never)
}

/// The row for a path such as `Math.max`, `Array#map` or `process.stdout.write`.
pub fn lookup(path: &str) -> Option<&'static Row> {
    let is_host_call = || Owner::at_root_of(path).is_some_and(Owner::is_outside_world);
    Builtin::parse(path).and_then(Builtin::row).or_else(|| is_host_call().then_some(&table::HOST_CALL))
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
