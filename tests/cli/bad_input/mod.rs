//! Files that are huge, deep, oddly saved or unreadable, and runs that are cut short.

#[cfg(target_os = "linux")]
mod endings;
mod limits;
mod saved;
mod server;
mod volume;

use crate::support::{Run, assert_has};

const SPEC: (&str, &str) = ("given.yaml", "params: { xs: { array: int } }\nconstraints:\n  A: { pure: true }\n");
const GOOD: (&str, &str) = ("good.js", "function total(xs) { return xs.length; }\n");

/// A function that draws one warning with no spec.
fn overrun(name: &str) -> String {
    format!("function {name}(xs) {{ let sum = 0; for (let i = 0; i <= xs.length; i++) sum += xs[i]; return sum; }}")
}

#[track_caller]
fn assert_refused(run: &Run, cause: &str) {
    assert_has(&run.stderr, cause);
    assert_eq!(run.status, 2, "{}", run.stderr);
}
