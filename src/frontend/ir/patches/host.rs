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

/// Stands for the holder of a write to a prototype that any of the Web's objects may have.
pub const INHERITED: &str = "";

/// The properties of Node's objects that programs set, and that Node never calls.
#[rustfmt::skip]
const SETTINGS: [&str; 13] = [
    "exitCode", "title", "argv", "env", "noDeprecation", "columns", "rows", "isTTY", "maxSockets", "keepAlive",
    "defaultOptions", "defaultMaxListeners", "captureRejections",
];

/// The functions of Node's that others call, by the start of the callers' paths.
#[rustfmt::skip]
const CALLED: [(&str, &[&str]); 4] = [
    ("console.", &["console.log", "console.warn", "console.error", "process.stdout.write", "process.stderr.write"]),
    ("process.std", &["process.stdout._write", "process.stderr._write", "process.stdout.once", "process.stderr.once"]),
    ("node:fs.", &["node:fs.openSync", "node:fs.readSync", "node:fs.writeSync", "node:fs.closeSync"]),
    ("node:path.", &["process.cwd"]),
];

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
        self.by_holder.is_empty() && self.into_node.is_none()
    }

    pub fn add(&mut self, holder: String, names: Names, at: Span) {
        self.by_holder.entry((holder, names)).or_insert(at);
    }

    /// A write whose object is in sight.
    pub fn add_direct(&mut self, holder: String, name: Option<&str>, writes: &LooseWrites, at: Span) {
        if is_of_node(&holder) && !holder.split('.').any(|it| SETTINGS.contains(&it)) {
            self.add_to_node(name, writes, at);
        }
        self.add(holder, name.map_or(Names::Any, |it| Names::One(it.into())), at);
    }

    pub fn add_to_node(&mut self, name: Option<&str>, writes: &LooseWrites, at: Span) {
        if name.is_none_or(|it| writes.is_spelt(it) && !SETTINGS.contains(&it)) {
            self.into_node.get_or_insert(at);
        }
    }

    /// A write that may replace what is at `path`, or change what it does.
    pub fn reaching(&self, path: &str, writes: &LooseWrites) -> Option<Span> {
        if path == "Date" {
            return self.under("process.env.TZ", writes).filter(|_| writes.has_name("TZ"));
        }
        // It turns whatever it is given into a string.
        if path.starts_with("process.env.") {
            return None;
        }
        let called_by = |caller: &str| CALLED.iter().find(|it| caller.starts_with(it.0)).map_or(&[][..], |it| it.1);
        let called = called_by(path).iter().flat_map(|it| called_by(it).iter().chain([it]));
        [path].iter().chain(called).find_map(|it| self.under(it, writes)).or_else(|| {
            self.into_node.filter(|_| is_of_node(path) && !path.split('.').any(|it| SETTINGS.contains(&it)))
        })
    }

    fn under(&self, path: &str, writes: &LooseWrites) -> Option<Span> {
        let (_, name) = path.rsplit_once('.')?;
        let names = [Some(Names::One(name.into())), writes.has_name(name).then_some(Names::Loose), Some(Names::Any)];
        let holders = path.match_indices('.').map(|(end, _)| &path[..end]);
        let is_of_web = Owner::at_root_of(path).is_some_and(is_of_host) && !is_of_node(path);
        let holders = holders.chain(is_of_web.then_some(INHERITED));
        let mut keys = holders.flat_map(|it| names.iter().flatten().map(|names| (it.to_owned(), names.clone())));
        keys.find_map(|key| self.by_holder.get(&key).copied())
    }
}
