//! What a function of the host's may do beyond what its row says.

use super::{Builtin, Calls, Member, Owner, Writes, method_named, methods};

/// Whether a function of the host's may read a clock or a random source, as `os.uptime` does, though no row says so.
pub fn may_vary(path: &str) -> bool {
    let is_of_machine =
        matches!(Owner::at_root_of(path), Some(Owner::Process | Owner::NodeOs | Owner::Deno | Owner::Bun));
    let is_output = path.ends_with(".write") || path.ends_with(".exit");
    (is_of_machine && !is_output && !has_row(path)) || path.contains(".mkdtemp") || path.starts_with("console.time")
}

/// Whether a function of the host's may run the program's listeners, as `process.emit` does. `may_listen` tells whether
/// the program may have one for an event.
pub fn may_dispatch(path: &str, may_listen: impl Fn(&str) -> bool) -> bool {
    use Owner::{Bun, Console, Deno, Document, Navigator, Process};
    let name = path.rsplit('.').next().unwrap_or(path);
    let only_reads =
        |member: Member| methods(member).iter().all(|it| it.1.writes == Writes::Nothing && it.1.calls == Calls::Never);
    match (Owner::at_root_of(path), name) {
        (Some(Process), "exit") => may_listen("exit"),
        (Some(Console), _) if has_row(path) => may_listen("newListener") || may_listen("removeListener"),
        (Some(Process), "cwd" | "nextTick" | "cpuUsage" | "memoryUsage" | "resourceUsage" | "write") => false,
        (Some(Document), _) if name.starts_with("getElement") || name.starts_with("querySelector") => false,
        (Some(Process | Console | Document | Navigator | Deno | Bun), _) => {
            !has_row(path) && !method_named(name).is_some_and(only_reads)
        }
        _ => false,
    }
}

fn has_row(path: &str) -> bool {
    Builtin::parse(path).and_then(Builtin::row).is_some()
}
