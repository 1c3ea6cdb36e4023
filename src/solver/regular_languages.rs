//! Sets of strings, closed under union, intersection and complement, and searched by Brzozowski derivatives.

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use crate::base::regex::{Pattern, Units};

const MOST_NODES: usize = 50_000;
const LONGEST_MEMBER: usize = 5000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Language(u32);

impl Language {
    pub const NOTHING: Self = Self(0);
    pub const EVERYTHING: Self = Self(1);
    const EMPTY_STRING: Self = Self(2);
}

#[derive(Clone, PartialEq, Eq, Hash)]
enum Node {
    EmptyString,
    Unit(Units),
    Then(Language, Language),
    Star(Language),
    Any(Vec<Language>),
    Not(Language),
}

/// The search ran out of room.
#[derive(Debug, PartialEq)]
pub struct TooLarge;

pub struct Languages {
    nodes: IndexSet<Node, FxBuildHasher>,
    accepts_empty: Vec<bool>,
    derivatives: FxHashMap<(Language, u16), Language>,
}

impl Default for Languages {
    fn default() -> Self {
        let nodes = [Node::Any(Vec::new()), Node::Not(Language::NOTHING), Node::EmptyString].into_iter().collect();
        Self { nodes, accepts_empty: vec![false, true, true], derivatives: FxHashMap::default() }
    }
}

impl Languages {
    fn add(&mut self, node: Node) -> Language {
        let accepts = |language: &Language| self.accepts_empty[language.0 as usize];
        let accepts_empty = match &node {
            Node::EmptyString | Node::Star(_) => true,
            Node::Unit(_) => false,
            Node::Then(first, second) => accepts(first) && accepts(second),
            Node::Any(options) => options.iter().any(accepts),
            Node::Not(inner) => !accepts(inner),
        };
        let (index, is_new) = self.nodes.insert_full(node);
        self.accepts_empty.extend(is_new.then_some(accepts_empty));
        Language(index as u32)
    }

    fn node(&self, language: Language) -> &Node {
        &self.nodes[language.0 as usize]
    }

    pub fn not(&mut self, language: Language) -> Language {
        match self.node(language) {
            Node::Not(inner) => *inner,
            _ => self.add(Node::Not(language)),
        }
    }

    pub fn or(&mut self, left: Language, right: Language) -> Language {
        let options = |language| match self.node(language) {
            Node::Any(options) => options.clone(),
            _ => vec![language],
        };
        let mut options = [options(left), options(right)].concat();
        options.sort_unstable();
        options.dedup();
        match options[..] {
            [only] | [only @ Language::EVERYTHING, ..] => only,
            _ => self.add(Node::Any(options)),
        }
    }

    pub fn and(&mut self, left: Language, right: Language) -> Language {
        let (left, right) = (self.not(left), self.not(right));
        let neither = self.or(left, right);
        self.not(neither)
    }

    fn then(&mut self, first: Language, second: Language) -> Language {
        match (first, second) {
            (Language::NOTHING, _) | (_, Language::NOTHING) => Language::NOTHING,
            (Language::EMPTY_STRING, only) | (only, Language::EMPTY_STRING) => only,
            _ => self.add(Node::Then(first, second)),
        }
    }

    /// The strings in which `pattern` finds a match, unless it has back-references or anchors in odd places.
    pub fn matched_by(&mut self, pattern: &Pattern) -> Option<Language> {
        let at_start = self.translate(pattern, Language::EVERYTHING, Some(true))?;
        let later = self.translate(pattern, Language::EVERYTHING, Some(false))?;
        let later = self.then(Language::EVERYTHING, later);
        let unit = self.add(Node::Unit(Units::all()));
        let later = self.then(unit, later);
        Some(self.or(at_start, later))
    }

    /// `pattern` followed by `rest`, where `at_start` tells, if it is known, whether nothing comes before.
    fn translate(&mut self, pattern: &Pattern, rest: Language, at_start: Option<bool>) -> Option<Language> {
        if self.nodes.len() > MOST_NODES {
            return None;
        }
        Some(match pattern {
            Pattern::BackReference(_) => return None,
            Pattern::Start => {
                if at_start? {
                    rest
                } else {
                    Language::NOTHING
                }
            }
            Pattern::End => self.and(rest, Language::EMPTY_STRING),
            Pattern::Group(_, body) => self.translate(body, rest, at_start)?,
            Pattern::Unit(units) => {
                let unit = self.add(Node::Unit(units.clone()));
                self.then(unit, rest)
            }
            Pattern::Ahead { body, negated } => {
                let ahead = self.translate(body, Language::EVERYTHING, at_start)?;
                let ahead = if *negated { self.not(ahead) } else { ahead };
                self.and(ahead, rest)
            }
            Pattern::Choice(options) => options.iter().try_fold(Language::NOTHING, |all, option| {
                let option = self.translate(option, rest, at_start)?;
                Some(self.or(all, option))
            })?,
            Pattern::Sequence(parts) => {
                let consumes = parts.iter().position(|part| part.lengths().1 > 0.0).unwrap_or(parts.len());
                let mut backwards = parts.iter().enumerate().rev();
                backwards.try_fold(rest, |rest, (at, part)| {
                    self.translate(part, rest, at_start.filter(|_| at <= consumes))
                })?
            }
            Pattern::Repeat { body, min, max } => {
                if looks_around(body) {
                    return None;
                }
                let once = self.translate(body, Language::EMPTY_STRING, None)?;
                let mut repeated = if max.is_none() { self.add(Node::Star(once)) } else { Language::EMPTY_STRING };
                for _ in *min..max.unwrap_or(0) {
                    let more = self.then(once, repeated);
                    repeated = self.or(Language::EMPTY_STRING, more);
                }
                let repeated = (0..*min).fold(repeated, |repeated, _| self.then(once, repeated));
                self.then(repeated, rest)
            }
        })
    }

    /// What may follow `unit`.
    fn after(&mut self, language: Language, unit: u16) -> Language {
        if let Some(known) = self.derivatives.get(&(language, unit)) {
            return *known;
        }
        let derivative = match self.node(language).clone() {
            Node::Unit(units) if units.contains(unit) => Language::EMPTY_STRING,
            Node::Unit(_) | Node::EmptyString => Language::NOTHING,
            Node::Not(inner) => {
                let inner = self.after(inner, unit);
                self.not(inner)
            }
            Node::Star(body) => {
                let body = self.after(body, unit);
                self.then(body, language)
            }
            Node::Any(options) => options.into_iter().fold(Language::NOTHING, |all, option| {
                let option = self.after(option, unit);
                self.or(all, option)
            }),
            Node::Then(first, second) => {
                let within = self.after(first, unit);
                let within = self.then(within, second);
                let past =
                    if self.accepts_empty[first.0 as usize] { self.after(second, unit) } else { Language::NOTHING };
                self.or(within, past)
            }
        };
        self.derivatives.insert((language, unit), derivative);
        derivative
    }

    pub fn accepts(&mut self, language: Language, text: &[u16]) -> bool {
        let end = text.iter().fold(language, |state, unit| self.after(state, *unit));
        self.accepts_empty[end.0 as usize]
    }

    /// The members that are one unit long.
    pub fn single_units(&mut self, language: Language) -> Units {
        let members = self.classes(language).into_iter().filter(|class| self.accepts(language, &[class.ranges()[0].0]));
        members.fold(Units::default(), |all, class| all.union(&class))
    }

    /// The classes of units that a language does not tell apart.
    fn classes(&self, language: Language) -> Vec<Units> {
        let (mut classes, mut seen, mut pending) = (vec![Units::all()], FxHashSet::default(), vec![language]);
        while let Some(language) = pending.pop() {
            match self.node(language) {
                _ if !seen.insert(language) => {}
                Node::EmptyString => {}
                Node::Then(first, second) => pending.extend([first, second]),
                Node::Star(inner) | Node::Not(inner) => pending.push(*inner),
                Node::Any(options) => pending.extend(options),
                Node::Unit(units) => {
                    let without = |class: &Units, removed: &Units| class.complement().union(removed).complement();
                    let halves =
                        classes.iter().flat_map(|class| [without(class, units), without(class, &units.complement())]);
                    classes = halves.filter(|half| !half.ranges().is_empty()).collect();
                }
            }
        }
        classes
    }

    /// A few samples of each class, the plainest first.
    fn alphabet(&self, language: Language) -> Vec<Vec<u16>> {
        let mut samples: Vec<Vec<u16>> = self.classes(language).iter().map(Units::samples).collect();
        let plainness = Units::all().samples();
        samples.sort_by_key(|class| plainness.iter().take(13).position(|unit| *unit == class[0]).unwrap_or(usize::MAX));
        samples
    }

    /// A shortest member whose length passes `fits`, which must give one answer for all lengths from `settled` on.
    pub fn member(
        &mut self,
        language: Language,
        fits: &dyn Fn(usize) -> bool,
        settled: usize,
    ) -> Result<Option<Vec<u16>>, TooLarge> {
        let alphabet = self.alphabet(language);
        // Each state remembers the one before it and the class that led here.
        let mut states = vec![(language, 0, 0, 0)];
        let mut seen = FxHashSet::default();
        let mut at = 0;
        while let Some(&(state, length, ..)) = states.get(at) {
            if self.accepts_empty[state.0 as usize] && fits(length) {
                let mut text = vec![0; length];
                while let (_, length @ 1.., before, class) = states[at] {
                    // Neighbours differ where they can, which keeps clear of checks for repeats.
                    let samples: &Vec<u16> = &alphabet[class];
                    text[length - 1] = samples[(length - 1) % samples.len().min(2)];
                    at = before;
                }
                return Ok(Some(text));
            }
            if length > LONGEST_MEMBER || self.nodes.len() > MOST_NODES || states.len() > 4 * MOST_NODES {
                return Err(TooLarge);
            }
            for (class, samples) in alphabet.iter().enumerate() {
                let next = self.after(state, samples[0]);
                if next != Language::NOTHING && seen.insert((next, settled.min(length + 1))) {
                    states.push((next, length + 1, at, class));
                }
            }
            at += 1;
        }
        Ok(None)
    }
}

fn looks_around(pattern: &Pattern) -> bool {
    matches!(pattern, Pattern::Start | Pattern::End | Pattern::Ahead { .. })
        || pattern.children().iter().any(looks_around)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A string that only one of the two regexes accepts.
    fn difference(left: (&str, &str), right: (&str, &str)) -> Option<String> {
        let mut languages = Languages::default();
        let [left, right] =
            [left, right].map(|(source, flags)| languages.matched_by(&Pattern::parse(source, flags).unwrap()).unwrap());
        let (either, both) = (languages.or(left, right), languages.and(left, right));
        let not_both = languages.not(both);
        let only_one = languages.and(either, not_both);
        languages.member(only_one, &|_| true, 0).unwrap().map(|text| String::from_utf16_lossy(&text))
    }

    #[test]
    fn equal_regexes_have_no_difference() {
        assert_eq!(difference((r"\d", ""), ("[0-9]+", "")), None);
        assert_eq!(difference(("^[a-f]+$", "i"), ("^[A-Fa-f][a-fA-F]*$", "")), None);
        assert_eq!(difference((r"^(?=[^]*\d)(?=[^]*x)", ""), (r"\d[^]*x|x[^]*\d", "")), None);
    }

    #[test]
    fn unequal_regexes_give_a_shortest_difference() {
        assert_eq!(difference(("^on|off$", ""), ("^(on|off)$", "")).unwrap().len(), 3);
        assert_eq!(difference((r"^\w+$", ""), ("^[a-zA-Z0-9]+$", "")).unwrap(), "_");
    }
}
