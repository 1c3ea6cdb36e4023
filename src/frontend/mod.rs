//! From source text to the small language that the analyses read.

pub mod class_fields;
pub mod input;
pub mod ir;
pub mod module_index;
pub mod parse;
