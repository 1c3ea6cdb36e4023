//! Texts on which a regex backtracks: a start, one part many times, and an end that fails.

use super::regex_strings::Pattern;
use crate::base::regex::{MatchTime, Matcher};

const MOST_PER_REGEX: usize = 2;
/// How many starts and how many parts are tried.
const MOST_OPTIONS: usize = 12;
/// The counts at which steps are compared, and the factor beyond which they grow faster than the text.
const COUNTS: [usize; 2] = [16, 64];
const FACTOR: u64 = 8;
const MOST_STEPS: u64 = 20_000;

#[derive(Clone)]
pub struct Pump {
    start: String,
    part: String,
    end: &'static str,
}

impl Pump {
    /// With about `length` characters.
    pub fn text(&self, length: usize) -> String {
        self.repeated((length / self.period()).max(1))
    }

    pub fn period(&self) -> usize {
        self.part.chars().count()
    }

    fn repeated(&self, count: usize) -> String {
        [&self.start, &self.part.repeat(count), self.end].concat()
    }

    pub fn describe(&self) -> String {
        format!("{:?}, many of {:?} and then {:?}", self.start, self.part, self.end).replace("\"\", many", "many")
    }

    /// Those that take the regex more than linear time, and whose texts `admits`.
    pub fn all(source: &str, flags: &str, admits: &dyn Fn(&str) -> bool) -> Vec<Self> {
        let Some(matcher) = Matcher::new(source, flags).filter(|_| MatchTime::of(source, flags) == MatchTime::Unknown)
        else {
            return Vec::new();
        };
        let pattern = Pattern::new(source);
        let (starts, mut parts): (Vec<String>, Vec<String>) = pattern.repeats().into_iter().unzip();
        let singles: Vec<String> = pattern.classes().iter().map(|class| class[0].to_string()).collect();
        parts.extend(singles.iter().cloned().chain(singles.windows(2).map(<[String]>::concat)));
        // With a letter in front, the run is not one that code trims before it matches.
        let starts = distinct(["x".to_owned()].into_iter().chain(starts).chain([String::new()]));
        let is_slow = |pump: &Self| {
            let [few, many] =
                COUNTS.map(|count| matcher.steps(&pump.repeated(count), 0, flags.contains('g'), MOST_STEPS));
            (many == MOST_STEPS || many > FACTOR * few) && [3, 12].iter().all(|count| admits(&pump.repeated(*count)))
        };
        let with = |part: &String| {
            let ends = |start: &String| {
                ["!", "x", "1", "", "\n!"].map(|end| Self { start: start.clone(), part: part.clone(), end })
            };
            starts.iter().flat_map(ends).find(is_slow)
        };
        distinct(parts.into_iter().filter(|part| !part.is_empty()))
            .iter()
            .filter_map(with)
            .take(MOST_PER_REGEX)
            .collect()
    }
}

fn distinct(texts: impl Iterator<Item = String>) -> Vec<String> {
    texts.collect::<indexmap::IndexSet<_>>().into_iter().take(MOST_OPTIONS).collect()
}
