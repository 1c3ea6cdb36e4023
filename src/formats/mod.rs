//! One file for each way to print a report.

mod closing;
pub mod excerpt;
pub mod github;
pub mod gitlab;
pub mod json;
pub mod jsonl;
pub mod junit;
pub mod markdown;
pub mod outcomes;
pub mod pretty;
mod recognise;
pub mod review;
pub mod sarif;
pub mod short;
pub mod text;

pub use closing::{Strictness, Totals};
pub use recognise::is_report;
