//! What each size in a bound is the size of, going by the domains or else by how the code uses the value.

use super::Flow;
use super::log::Uses;
use crate::base::complexity::{Bound, Measure};
use crate::frontend::ir::Outline;
use crate::spec::measure_of;

impl Flow {
    /// A bound over the flow's own names for sizes, as a message spells it.
    pub fn prose(&self, bound: &Bound) -> String {
        bound.in_prose(|path| self.size_in_prose(path))
    }

    pub fn size_in_prose(&self, path: &str) -> String {
        let declared = self.declared.as_deref().and_then(|params| measure_of(params, path));
        declared.unwrap_or_else(|| self.measure_by_use(path)).of(path)
    }

    fn measure_by_use(&self, path: &str) -> Measure {
        let given = Vec::from_iter(self.log.objects.iter().filter(|it| it.is_given && it.name == path));
        // With no input at all, `n` names nothing.
        if given.is_empty() && path == "n" {
            return Measure::Value;
        }
        if given.iter().flat_map(|it| &it.outline).any(is_map_or_set) {
            return Measure::Size;
        }
        match given.iter().fold(Uses::empty(), |all, object| all | object.uses) {
            uses if uses.intersects(Uses::MAP | Uses::SET) => Measure::Size,
            uses if uses.intersects(Uses::LIST | Uses::SEQUENCE | Uses::ONLY_TEXT) => Measure::Length,
            uses if uses.contains(Uses::NUMBER) => Measure::Value,
            uses if uses.contains(Uses::TEXT) => Measure::Length,
            _ => Measure::Other,
        }
    }
}

/// A loop alone does not tell one from an array.
fn is_map_or_set(outline: &Outline) -> bool {
    match outline {
        Outline::Any(options) => options.iter().any(is_map_or_set),
        Outline::Named(name, _) => matches!(name.trim_start_matches("Readonly"), "Map" | "Set"),
        _ => false,
    }
}
