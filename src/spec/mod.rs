//! YAML to a typed, validated spec.

pub mod arguments;
pub mod assume;
pub mod blame;
pub mod checks;
mod code;
mod derive;
mod domain;
mod domains;
pub mod fields;
pub mod inline;
pub mod manual;
mod model;
mod problem;
pub mod read;
pub mod schema;
pub mod signatures;
mod sizes;
pub mod types;
mod value;
mod wording;

pub use code::{Bound as BoundSpec, test_program};
pub use derive::narrowest;
pub use domain::*;
pub use model::*;
pub use read::read;
pub use sizes::measure_of;
pub use value::{Value, is_identifier};
