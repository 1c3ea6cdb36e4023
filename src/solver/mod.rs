//! Decision procedures. They know nothing of programs.

pub mod linear;
pub mod regular_languages;
#[cfg(test)]
mod tests;
