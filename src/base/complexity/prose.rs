//! Bounds as messages spell them: `O(a.length × b.size)`. Specs and JSON keep the shorter notation.

use super::notation::factors;
use super::{Bound, Product};

/// What counts as the size of a value.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Measure {
    Length,
    /// That of a `Map` or a `Set`.
    Size,
    /// A number is its own size.
    Value,
    /// No property gives it, or the value's type is not known.
    Other,
}

impl Measure {
    /// The size of the value at a path such as `grid[]`, as code would write it: `grid[i].length`.
    pub fn of(self, path: &str) -> String {
        let mut parts = path.split("[]");
        let root = parts.next().unwrap_or_default().to_owned();
        let value = parts.zip('i'..).fold(root, |value, (rest, index)| format!("{value}[{index}]{rest}"));
        match self {
            Self::Length => format!("{value}.length"),
            Self::Size => format!("{value}.size"),
            Self::Value => value,
            Self::Other => format!("size({value})"),
        }
    }
}

impl Bound {
    /// `size` spells each variable.
    pub fn in_prose(&self, size: impl Fn(&str) -> String) -> String {
        let spell = |product: &Product| {
            factors(&Vec::from_iter(product.iter().map(|(name, growth)| (size(name), *growth)))).join(" × ")
        };
        let products: Vec<String> = self.0.iter().map(spell).collect();
        format!("O({})", if products.is_empty() { "1".into() } else { products.join(" + ") })
    }
}
