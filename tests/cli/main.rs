//! The binary, end to end.

mod analysis;
mod answers;
mod bad_input;
mod batches;
mod changes;
mod compare;
mod contracts;
mod discovery;
mod drafts;
mod editor;
mod equality;
mod fixes;
mod folders;
mod formats;
mod fuzz;
mod hooks;
mod inputs;
mod judging;
mod modules;
#[cfg(unix)]
mod overwriting;
mod portability;
mod promises;
mod rule_pages;
mod sandbox;
mod scan;
mod silencing;
mod soundness;
mod specs;
mod structure;
mod support;
mod tasks;
