//! The binary, end to end.

mod analysis;
mod answers;
mod bad_input;
mod batches;
mod compare;
mod discovery;
mod drafts;
mod editor;
mod fixes;
mod formats;
mod fuzz;
mod hooks;
mod inputs;
mod judging;
mod modules;
mod promises;
mod rule_pages;
mod sandbox;
mod scan;
mod soundness;
mod specs;
mod structure;
mod support;
mod tasks;
