//! The binary, end to end.

mod batches;
mod inputs;
mod judging;
mod rule_pages;
mod sandbox;
mod soundness;
mod specs;
mod structure;
mod support;
mod tasks;
