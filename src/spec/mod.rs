//! YAML to a typed, validated spec.

mod model;

pub use model::*;
