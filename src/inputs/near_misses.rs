//! Strings that a regex, or a test on words, only just takes or only just refuses.

use super::Args;
use super::draw::Generator;
use super::regex_strings::Style;
use super::vary::each_argument;
use crate::spec::Value;

/// How many of the code's regexes are sampled for one input.
const MAX_PATTERNS: usize = 6;
/// One character that is two code units, a capital and a digit outside ASCII, and a space that is not U+0020.
const FOREIGN: [&str; 4] = ["😀", "É", "٣", "\u{a0}"];

impl Generator<'_> {
    /// `base` with one string changed a little. At most `limit` of them.
    pub fn near_misses(&mut self, base: &[Value], limit: usize) -> Vec<Args> {
        let style = Style { repeats: 1, favourites: &[], length: None };
        let matches =
            self.hints.patterns.iter().take(MAX_PATTERNS).map(|pattern| pattern.sample(&mut self.random, &style));
        let matches: Vec<String> = matches.collect();
        let foreign = if self.draws_foreign_text { &FOREIGN[..] } else { &[] };
        let constants: Vec<f64> =
            self.hints.numbers.iter().copied().filter(|it| it.fract() == 0.0).take(8).chain([10.0, 100.0]).collect();
        let records = joined(&self.hints.strings, &matches);
        let at_edges = |own: &String| {
            let texts = || std::iter::once(own).chain(&matches);
            let numbers = texts().flat_map(|text| [renumbered(text, &constants), edge_dates(text)].concat());
            texts()
                .flat_map(|text| surrounded(text))
                .chain(foreign.iter().map(|it| it.to_string()))
                .chain(numbers)
                .collect()
        };
        let within = |own: &String| {
            let edits = std::iter::once(own).chain(&matches).flat_map(|text| edited(text, foreign));
            edits.chain(reordered(own, &self.hints.strings)).chain(records.iter().cloned()).collect()
        };
        // What gets past an anchor comes first, as it is the likeliest and there is little of it.
        let (mut all, mut others) = (each_string(base, &at_edges), each_string(base, &within));
        self.thin(&mut all, limit / 2);
        self.thin(&mut others, limit - all.len());
        all.extend(others);
        all
    }

    /// `base` with one run of digits in a string at 0, or at or just past a constant of the code. At most `limit` of them.
    pub fn numerals(&mut self, base: &[Value], limit: usize) -> Vec<Args> {
        let whole = self.hints.numbers.iter().filter(|it| it.fract() == 0.0 && (2.0..1e15).contains(*it));
        let near: Vec<u64> = whole.flat_map(|it| [*it as u64, *it as u64 + 1]).chain([0]).collect();
        let mut all = each_string(base, &|own| {
            let pieces = words(own);
            let places = (0..pieces.len()).filter(|at| pieces[*at].parse::<u64>().is_ok());
            let with = |at: usize, new: u64| {
                format!("{}{new:0width$}{}", pieces[..at].concat(), pieces[at + 1..].concat(), width = pieces[at].len())
            };
            places.take(6).flat_map(|at| near.iter().map(move |new| with(at, *new))).collect()
        });
        self.thin(&mut all, limit);
        all
    }
}

fn each_string(base: &[Value], changes: &dyn Fn(&String) -> Vec<String>) -> Vec<Args> {
    each_argument(base, 1, &|part| match part {
        Value::String(own) => changes(own).into_iter().map(Value::String).collect(),
        _ => Vec::new(),
    })
}

fn surrounded(text: &str) -> Vec<String> {
    let around = [("", ""), ("", "\n"), ("\n", ""), ("x\n", ""), ("", " "), (" ", ""), ("x", ""), ("", "x")];
    around.iter().map(|(before, after)| [before, text, after].concat()).collect()
}

/// With one or two of the numbers in it one higher, as the fields of a date depend on each other, or with all at a constant.
fn renumbered(text: &str, constants: &[f64]) -> Vec<String> {
    let pieces = words(text);
    let places: Vec<usize> = (0..pieces.len()).filter(|at| pieces[*at].parse::<u32>().is_ok()).take(4).collect();
    let with = |new: &dyn Fn(usize, u64) -> u64| {
        let piece = |(at, old): (usize, &String)| match old.parse().ok().filter(|_| places.contains(&at)) {
            Some(number) => format!("{:01$}", new(at, number), old.len()),
            None => old.clone(),
        };
        pieces.iter().enumerate().map(piece).collect::<String>()
    };
    let pairs = places
        .iter()
        .flat_map(|first| places.iter().filter(move |second| first <= second).map(move |second| [*first, *second]));
    let raised = pairs.map(|pair| with(&|at, number| number + u64::from(pair.contains(&at))));
    raised.chain(constants.iter().filter(|_| places.len() > 1).map(|constant| with(&|_, _| *constant as u64))).collect()
}

/// The days on which calendars go wrong, if a text has the form of a date. Its year may come first or last.
fn edge_dates(text: &str) -> Vec<String> {
    const DAYS: [[&str; 3]; 5] =
        [["2024", "02", "29"], ["2023", "02", "29"], ["1900", "02", "29"], ["2000", "02", "29"], ["2023", "04", "31"]];
    let pieces = words(text);
    let widths: Vec<usize> =
        pieces.iter().step_by(2).take(3).filter(|it| it.parse::<u32>().is_ok()).map(String::len).collect();
    let orders: &[[usize; 3]] = match widths[..] {
        [4, 1..=2, 1..=2] => &[[0, 1, 2]],
        [1..=2, 1..=2, 4] => &[[2, 1, 0], [1, 2, 0]],
        _ => &[],
    };
    let with = |day: [&str; 3], order: [usize; 3]| {
        [day[order[0]], &pieces[1], day[order[1]], &pieces[3], day[order[2]], &pieces[5..].concat()].concat()
    };
    orders.iter().flat_map(|order| DAYS.map(|day| with(day, *order))).collect()
}

/// Equal fields between the marks that the code names, since it may split at one and count the parts.
fn joined(strings: &[String], matches: &[String]) -> Vec<String> {
    let marks = strings.iter().filter(|it| it.len() <= 2 && !is_word(it)).take(3);
    let fields = || ["1", "100", "ab"].into_iter().chain(matches.iter().take(2).map(String::as_str));
    marks
        .flat_map(|mark| fields().flat_map(move |field| [2, 3, 4].map(|count| vec![field; count].join(mark))))
        .collect()
}

/// With one character left out, doubled, in the other case, or replaced.
fn edited(text: &str, foreign: &[&str]) -> Vec<String> {
    let at_each = text.char_indices().take(24).flat_map(|(at, own)| {
        let flipped = if own.is_ascii_uppercase() { own.to_ascii_lowercase() } else { own.to_ascii_uppercase() };
        let other = if own.is_alphanumeric() { "_" } else { "x" };
        let foreign = foreign.get(at % FOREIGN.len()).unwrap_or(&"\n");
        let news = [String::new(), format!("{own}{own}"), flipped.into(), other.into(), foreign.to_string()];
        news.map(|new| [&text[..at], &new, &text[at + own.len_utf8()..]].concat())
    });
    at_each.filter(|new| new != text).collect()
}

/// The words of a text, and what stands between them.
pub(super) fn words(text: &str) -> Vec<String> {
    let characters: Vec<char> = text.chars().collect();
    characters.chunk_by(|a, b| a.is_alphanumeric() == b.is_alphanumeric()).map(String::from_iter).collect()
}

pub(super) fn is_word(piece: &str) -> bool {
    piece.starts_with(char::is_alphanumeric)
}

/// With two words exchanged, or with one of `others` in place of one.
fn reordered(text: &str, others: &[String]) -> Vec<String> {
    let pieces = words(text);
    let places: Vec<usize> = (0..pieces.len()).filter(|at| is_word(&pieces[*at])).take(6).collect();
    let mut all = Vec::new();
    for (count, &first) in places.iter().enumerate().filter(|_| places.len() > 1) {
        for &second in &places[count + 1..] {
            let mut swapped = pieces.clone();
            swapped.swap(first, second);
            all.push(swapped.concat());
        }
        let with = |word: &String| [pieces[..first].concat(), word.clone(), pieces[first + 1..].concat()].concat();
        all.extend(others.iter().filter(|it| is_word(it)).take(6).map(with));
    }
    all
}
