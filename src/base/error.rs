//! A mistake in the call, a spec or a file, as opposed to a defect in a candidate.

use std::fmt;

use crate::base::source::Place;

/// A message quotes what users wrote, which may be megabytes. Its middle is cut to keep it to this many bytes.
const MAX_MESSAGE: usize = 2000;
/// Nothing longer is a slip of the keyboard, and comparing two words takes the product of their lengths.
const MAX_WORD: usize = 100;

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
        Self { message: abridged(message.into()), place: None, help: None }
    }

    pub(crate) fn at(place: Place, message: impl Into<String>) -> Self {
        Self { place: Some(place), ..Self::new(message) }
    }

    pub(crate) fn placed(self, place: Place) -> Self {
        Self { place: Some(place), ..self }
    }

    pub(crate) fn help(self, help: impl Into<String>) -> Self {
        Self { help: Some(abridged(help.into())), ..self }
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

fn abridged(text: String) -> String {
    if text.len() <= MAX_MESSAGE {
        return text;
    }
    let (head, tail) =
        (text.floor_char_boundary(MAX_MESSAGE / 2), text.ceil_char_boundary(text.len() - MAX_MESSAGE / 2));
    format!("{}…{}", &text[..head], &text[tail..])
}

/// The first of the words most like `written`, if it is near enough to be what was meant.
pub fn nearest<'a>(written: &str, known: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    let plain = |word: &str| word.to_lowercase().replace(['-', '_', ' '], "");
    let likeness = |word: &str| strsim::normalized_damerau_levenshtein(&plain(written), &plain(word));
    let known = known.filter(|word| written.len().max(word.len()) <= MAX_WORD);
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
