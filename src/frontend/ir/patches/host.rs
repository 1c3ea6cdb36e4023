//! Writes to the host's objects, which programs set and pass around as a matter of course. Their members are not all
//! known, so a write is kept with the object that it reaches, and bears on everything under that.

use rustc_hash::FxHashMap;

use super::writes::LooseWrites;
use crate::builtins::Owner;
use crate::frontend::ir::{Atom, Span};

/// The names that a write may be under.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Names {
    One(Atom),
    /// Those of the `LooseWrites`.
    Loose,
    Any,
}

/// The properties of `process` that Node never calls.
const SETTINGS: [&str; 4] = ["exitCode", "title", "argv", "env"];

#[derive(Default)]
pub struct HostWrites {
    by_holder: FxHashMap<(String, Names), Span>,
    /// Node's functions call one another, so a function that is stored on one of its objects bears on them all.
    into_node: Option<Span>,
}

pub fn is_of_host(owner: Owner) -> bool {
    owner.is_outside_world() || owner.is_module() || matches!(owner, Owner::Crypto | Owner::Performance)
}

fn is_of_node(path: &str) -> bool {
    Owner::at_root_of(path).is_some_and(|it| it.is_module() || matches!(it, Owner::Process | Owner::Console))
}

impl HostWrites {
    pub fn is_empty(&self) -> bool {
        self.by_holder.is_empty()
    }

    pub fn add(&mut self, holder: String, names: Names, at: Span) {
        self.by_holder.entry((holder, names)).or_insert(at);
    }

    /// A write whose object is in sight.
    pub fn add_direct(&mut self, holder: String, name: Option<&str>, writes: &LooseWrites, at: Span) {
        let is_setting = holder.split('.').chain(name).nth(1).is_some_and(|it| SETTINGS.contains(&it));
        if is_of_node(&holder) && !is_setting && name.is_none_or(|it| writes.is_spelt(it)) {
            self.into_node.get_or_insert(at);
        }
        self.add(holder, name.map_or(Names::Any, |it| Names::One(it.into())), at);
    }

    /// A write that may replace what is at `path`, or a function that it calls.
    pub fn reaching(&self, path: &str, writes: &LooseWrites) -> Option<Span> {
        let (holder, name) = path.rsplit_once('.').filter(|(holder, _)| *holder != "process.env")?;
        let called: &[&str] = match holder {
            "console" => &["process.stdout.write", "process.stderr.write"],
            "node:path" => &["process.cwd"],
            _ => &[],
        };
        let names = [Some(Names::One(name.into())), writes.has_name(name).then_some(Names::Loose), Some(Names::Any)];
        let holders = path.match_indices('.').map(|(end, _)| &path[..end]);
        let mut keys = holders.flat_map(|it| names.iter().flatten().map(|names| (it.to_owned(), names.clone())));
        keys.find_map(|key| self.by_holder.get(&key).copied())
            .or(self.into_node.filter(|_| is_of_node(path) && !SETTINGS.contains(&name)))
            .or_else(|| called.iter().find_map(|it| self.reaching(it, writes)))
    }
}
