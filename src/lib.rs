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
mod check;
mod cli;
mod compare;
mod complexity;
mod draft;
mod error;
mod finding;
mod fix;
mod input;
mod ir;
mod lsp;
mod pages;
mod project;
mod report;
mod rules;
mod scan;
mod signatures;
mod source;
mod spec;
mod syntax;
mod threads;
mod trace;
mod verdict;
mod yaml;

pub use check::{Options, Spec, check};
#[doc(hidden)]
pub use cli::run;
pub use error::Error;
pub use input::Input;
pub use report::{Candidate, Examples, Finding, Location, Related, Report, Severity, Witness};
pub use trace::Tracing;
pub use verdict::{Status, Verdict};
