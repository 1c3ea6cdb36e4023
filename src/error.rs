//! A mistake in the call, a spec or a file, as opposed to a defect in a candidate.

use std::fmt;

use crate::source::Place;

/// Something that kept bbcheck from checking: a wrong spec, an unreadable file, a missing entry.
#[derive(Clone, Debug)]
pub struct Error {
    pub(crate) message: String,
    pub(crate) place: Option<Place>,
    pub(crate) help: Option<String>,
}

pub type Result<T> = std::result::Result<T, Error>;

impl Error {
    pub(crate) fn new(message: impl Into<String>) -> Self {
        Self { message: message.into(), place: None, help: None }
    }

    pub(crate) fn at(place: Place, message: impl Into<String>) -> Self {
        Self { place: Some(place), ..Self::new(message) }
    }

    pub(crate) fn help(self, help: impl Into<String>) -> Self {
        Self { help: Some(help.into()), ..self }
    }

    /// Names the nearest of `known` as what `written` may have meant, or else lists them.
    pub(crate) fn suggest<'a>(self, written: &str, known: impl IntoIterator<Item = &'a str>) -> Self {
        let known: Vec<&str> = known.into_iter().collect();
        match nearest(written, known.iter().copied()) {
            Some(word) => self.help(format!("did you mean `{word}`?")),
            None if known.is_empty() => self,
            None => self.help(format!("choose from `{}`", known[..known.len().min(40)].join("`, `"))),
        }
    }
}

/// The first of the words most like `written`, if it is near enough to be what was meant.
pub fn nearest<'a>(written: &str, known: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    let plain = |word: &str| word.to_lowercase().replace(['-', '_', ' '], "");
    let likeness = |word: &str| strsim::normalized_damerau_levenshtein(&plain(written), &plain(word));
    let near = known.map(|word| (likeness(word), word)).filter(|(likeness, _)| *likeness >= 0.55);
    near.min_by(|a, b| b.0.total_cmp(&a.0)).map(|(_, word)| word)
}

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        if let Some(place) = self.place.as_ref().map(Place::in_file) {
            let start = place.source.position(place.range.start);
            write!(out, "{}:{}:{}: ", place.source.path, start.line, start.column)?;
        }
        out.write_str(&self.message)?;
        self.help.iter().try_for_each(|help| write!(out, "; {help}"))
    }
}

impl std::error::Error for Error {}
