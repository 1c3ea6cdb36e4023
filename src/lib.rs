//! Checks JavaScript and TypeScript against the numbered constraints of a spec.

mod complexity;
mod rules;
mod source;
mod spec;
mod syntax;
