//! A defect in a candidate, and the input that shows it.

use crate::base::complexity::Bound;
use crate::base::source::Place;

#[derive(Clone, Debug)]
pub struct Finding {
    pub rule: &'static str,
    pub place: Place,
    pub message: String,
    /// A few words to print under `place`.
    pub label: String,
    pub help: Option<String>,
    pub related: Vec<(Place, String)>,
    /// The construct to blame, if it lies in another file and `place` is the call that leads there.
    pub culprit: Option<Place>,
    pub witness: Option<Witness>,
    /// Replacements that together may mend the defect. They are checked before they are applied.
    pub edits: Vec<(Place, String)>,
    /// Whether it is worth showing only once another finding of its constraint is silenced.
    pub is_further: bool,
    /// Whether a run showed it.
    pub is_confirmed: bool,
    /// The growth that it finds, such as `O(n^2)`.
    pub cost: Option<Bound>,
}

impl Finding {
    pub fn new(rule: &'static str, place: Place, message: impl Into<String>, label: impl Into<String>) -> Self {
        Self {
            rule,
            place,
            message: message.into(),
            label: label.into(),
            help: None,
            related: Vec::new(),
            culprit: None,
            witness: None,
            edits: Vec::new(),
            is_further: false,
            is_confirmed: false,
            cost: None,
        }
    }

    pub fn help(mut self, help: impl Into<String>) -> Self {
        self.help = Some(help.into());
        self
    }

    pub fn confirmed(self) -> Self {
        Self { is_confirmed: true, ..self }
    }

    pub fn further(self) -> Self {
        Self { is_further: true, ..self }
    }

    /// Whether both have the same rule and the same places, their related ones included.
    pub fn repeats(&self, other: &Self) -> bool {
        let place = |(place, _): &(Place, String)| (place.source.path.clone(), place.range);
        (self.rule, self.place.range) == (other.rule, other.place.range)
            && self.related.iter().map(place).eq(other.related.iter().map(place))
    }

    pub fn related(mut self, place: Place, message: impl Into<String>) -> Self {
        self.related.push((place, message.into()));
        self
    }
}

/// An input that shows a violation. Values are JavaScript source text.
#[derive(Clone, Debug, Default)]
pub struct Witness {
    /// What a test calls, as it is written there.
    pub callee: Option<String>,
    pub args: Vec<String>,
    pub expected: Option<String>,
    pub actual: Option<String>,
    /// The argument lists of earlier calls.
    pub before: Vec<Vec<String>>,
    /// Whether those calls begin after this one, while it waits.
    pub overlaps: bool,
    pub example: Option<String>,
}
