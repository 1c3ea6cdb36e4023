//! The binary, end to end.

mod inputs;
mod rule_pages;
mod specs;
mod support;
