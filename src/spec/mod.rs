//! YAML to a typed, validated spec.

pub mod arguments;
pub mod blame;
pub mod checks;
mod code;
mod derive;
pub mod documented;
mod domains;
pub mod fields;
pub mod inline;
mod model;
pub mod read;
pub mod schema;
mod value;

pub use code::Bound as BoundSpec;
pub use derive::narrowest;
pub use model::*;
pub use read::read;
pub use value::{Value, is_identifier};
