//! YAML to a typed, validated spec.

pub mod blame;
mod checks;
mod code;
mod derive;
mod domains;
mod fields;
mod model;
mod read;
mod value;

pub use code::Bound as BoundSpec;
pub use model::*;
pub use read::read;
pub use value::Value;
