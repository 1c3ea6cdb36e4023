//! Checks JavaScript and TypeScript against the numbered constraints of a spec.
//!
//! ```
//! use bbcheck::{Input, Options, Spec, Verdict, check};
//!
//! let spec = Spec::parse("spec.yaml", "constraints: { C1: { pure: true } }")?;
//! let report = check(&[Input::code("half.js", "const half = (n) => n /;")], Some(&spec), &Options::default());
//! assert_eq!(report.candidates[0].verdict, Verdict::Violates);
//! assert_eq!(report.findings[0].rule, "syntax");
//! # Ok::<(), bbcheck::Error>(())
//! ```

mod analysis;
mod base;
mod builtins;
mod check;
mod commands;
mod formats;
mod frontend;
mod inputs;
mod rules;
mod signatures;
mod solver;
mod spec;
mod tracer;
mod verdict;
mod workspace;

pub use base::check_result::Cause;
pub use base::error::Error;
pub use check::{Options, Spec, check};
#[doc(hidden)]
pub use commands::run;
pub use frontend::input::Input;
pub use tracer::Tracing;
#[doc(hidden)]
pub use tracer::worker::pow;
pub use verdict::report::{
    Candidate, Examples, Finding, Location, Outcome, Related, Report, Severity, TestResult, Undecided, Witness,
};
pub use verdict::{Status, Verdict};
