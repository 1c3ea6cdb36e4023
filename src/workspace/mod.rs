//! The user's files: where they come from, and what their project says about them.

pub mod cache;
pub mod files;
pub mod git;
pub mod project;
