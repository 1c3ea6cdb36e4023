//! What the size of a parameter, or of a part of one, is.

use super::{Domain, Maker, Param};
use crate::base::complexity::Measure;

/// For a path such as `order.lines[]`. `None` if the domains do not say.
pub fn measure_of(params: &[Param], path: &str) -> Option<Measure> {
    params.iter().find_map(|param| param.domain.measure_at(path.strip_prefix(&param.name)?))
}

impl Param {
    /// Its size as code would write it.
    pub fn size(&self) -> String {
        self.domain.measure_at("").unwrap_or(Measure::Other).of(&self.name)
    }
}

impl Domain {
    fn measure_at(&self, path: &str) -> Option<Measure> {
        match (self, path) {
            (Self::AnyOf(options), _) => {
                let mut measures = options.iter().filter_map(|option| option.measure_at(path));
                measures.next().map(|first| if measures.all(|it| it == first) { first } else { Measure::Other })
            }
            (Self::Recursive(..), "") => Some(Measure::Other),
            (Self::Recursive(_, body), _) => body.measure_at(path),
            (Self::Array { .. } | Self::String(_) | Self::Built(Maker::Typed(_), _), "") => Some(Measure::Length),
            (Self::Built(Maker::Map | Maker::Set, _), "") => Some(Measure::Size),
            (Self::Built(Maker::Table, _), "") => Some(Measure::Other),
            (_, "") => self.is_number().then_some(Measure::Value),
            (Self::Array { item, .. }, _) => item.measure_at(path.strip_prefix("[]")?),
            (Self::Built(Maker::Map | Maker::Table, pairs), _) => match path.strip_prefix(".keys()[]") {
                Some(rest) => pairs.measure_at(&format!("[][0]{rest}")),
                None => pairs.measure_at(&format!("[][1]{}", path.strip_prefix("[]")?)),
            },
            (Self::Built(_, items), _) => items.measure_at(path),
            (Self::Tuple(parts), _) => {
                (0..).zip(parts).find_map(|(at, part)| part.measure_at(path.strip_prefix(&format!("[{at}]"))?))
            }
            (Self::Object(fields), _) => {
                fields.iter().find_map(|it| it.domain.measure_at(path.strip_prefix('.')?.strip_prefix(&it.name)?))
            }
            _ => None,
        }
    }
}
