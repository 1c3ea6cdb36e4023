//! `scan`, signatures, and the rule `contradictory-status`.

mod logs;
mod rule;
mod signatures;
mod sources;

use crate::support::{Project, Run};

const PAIR: &str = "OK: saved\nFAIL on reading back\n";

/// The line of each finding, with spaces between.
fn lines(run: &Run) -> String {
    run.column("findings", "line").join(" ")
}

/// Scans one file with the bundled signature.
fn scan(name: &str, content: impl AsRef<[u8]>) -> Run {
    let project = Project::new(&[]);
    project.write(name, content);
    project.run(&format!("scan {name} --format json"))
}
