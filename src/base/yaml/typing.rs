//! The second pass: `serde_yaml` reads the text, and gives each scalar of the outline its meaning.

use std::fmt;
use std::sync::Arc;

use serde::de::{Deserialize, DeserializeSeed, Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor};

use super::{Kind, Meaning, Node, outline};
use crate::base::source::Source;

pub fn apply(source: &Arc<Source>, root: &mut Node) -> crate::base::error::Result<()> {
    Typing(root).deserialize(serde_yaml::Deserializer::from_str(&source.text)).map_err(|error| {
        let cause = error.to_string();
        // The reader gives no place for a character that it refuses, apart from this offset in its message.
        if let Some((cause, Ok(at))) = cause.rsplit_once(" at position ").map(|(cause, at)| (cause, at.parse())) {
            return outline::malformed(source, at, cause).help("remove it, or write it as an escape in double quotes");
        }
        let cause = cause.split(" at line ").next().unwrap_or_default();
        outline::malformed(source, error.location().map_or(0, |location| location.index()), cause)
    })
}

struct Typing<'a>(&'a mut Node);

impl Typing<'_> {
    fn mean<E>(self, found: Meaning) -> Result<(), E> {
        if let Kind::Scalar { meaning, text, .. } = &mut self.0.kind {
            *meaning =
                if found == Meaning::Number(0.0) && text.starts_with('-') { Meaning::Number(-0.0) } else { found };
        }
        Ok(())
    }
}

impl<'de> DeserializeSeed<'de> for Typing<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, reader: D) -> Result<(), D::Error> {
        // A tagged scalar is kept as it was written.
        if self.0.tag.is_some() { IgnoredAny::deserialize(reader).map(drop) } else { reader.deserialize_any(self) }
    }
}

macro_rules! visit_numbers {
    ($($method:ident: $kind:ty),*) => {$(
        fn $method<E>(self, number: $kind) -> Result<(), E> {
            self.mean(Meaning::Number(number as f64))
        }
    )*};
}

impl<'de> Visitor<'de> for Typing<'_> {
    type Value = ();

    fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("a YAML value")
    }

    visit_numbers!(visit_i64: i64, visit_u64: u64, visit_i128: i128, visit_u128: u128, visit_f64: f64);

    fn visit_bool<E>(self, value: bool) -> Result<(), E> {
        self.mean(Meaning::Bool(value))
    }

    fn visit_str<E>(self, _: &str) -> Result<(), E> {
        self.mean(Meaning::Text)
    }

    fn visit_unit<E>(self) -> Result<(), E> {
        self.mean(Meaning::Null)
    }

    fn visit_none<E>(self) -> Result<(), E> {
        self.mean(Meaning::Null)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut reader: A) -> Result<(), A::Error> {
        if let Kind::List(items) = &mut self.0.kind {
            for item in items {
                reader.next_element_seed(Typing(item))?;
            }
        }
        Ok(())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut reader: A) -> Result<(), A::Error> {
        if let Kind::Map(pairs) = &mut self.0.kind {
            for (key, value) in pairs {
                reader.next_entry_seed(Typing(key), Typing(value))?;
            }
        }
        Ok(())
    }
}
