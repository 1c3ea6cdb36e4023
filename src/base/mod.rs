//! Values and plumbing that every layer shares.

pub mod assumption;
pub mod check_result;
pub mod complexity;
pub mod error;
pub mod finding;
pub mod graph;
pub mod interval;
pub mod js_value;
pub mod markdown;
pub mod pages;
pub mod regex;
pub mod source;
pub mod threads;
pub mod yaml;
