//! Makes the strings of a witness look typed by a person, in so far as it stays a witness.

use std::rc::Rc;

use crate::base::js_value::Data;
use crate::spec::Value;

/// How many strings of an input are changed, and how long they may be.
const MAX_STRINGS: usize = 4;
const LONGEST: usize = 100;

type Change<'a> = &'a mut dyn FnMut(&str) -> Option<String>;

pub trait HoldsStrings: Sized {
    /// A copy in which each string is what `change` gives for it, if anything.
    fn with_strings(&self, change: Change) -> Self;
}

/// `holds` hears of each input that is tried, and the last that it accepts is the result. Equal strings stay equal.
pub fn make_readable<T: HoldsStrings>(mut args: Vec<T>, holds: &mut dyn FnMut(&Vec<T>) -> bool) {
    let mut strings = indexmap::IndexSet::new();
    for arg in &args {
        arg.with_strings(&mut |text| {
            strings.insert(text.to_owned());
            None
        });
    }
    for old in strings.into_iter().take(MAX_STRINGS) {
        let with = |new: &str| {
            args.iter().map(|arg| arg.with_strings(&mut |text| (text == old).then(|| new.to_owned()))).collect()
        };
        args = with(&readable(&old, &mut |new| holds(&with(new))));
    }
}

impl HoldsStrings for Value {
    fn with_strings(&self, change: Change) -> Self {
        match self {
            Self::String(text) => Self::String(change(text).unwrap_or_else(|| text.clone())),
            Self::Array(items) => Self::Array(items.iter().map(|item| item.with_strings(change)).collect()),
            Self::Object(fields) => {
                Self::Object(fields.iter().map(|(key, it)| (key.clone(), it.with_strings(change))).collect())
            }
            other => other.clone(),
        }
    }
}

impl HoldsStrings for Data {
    fn with_strings(&self, change: Change) -> Self {
        match self {
            Self::String(units) if let Some(new) = String::from_utf16(units).ok().and_then(|it| change(&it)) => {
                Self::string(&new)
            }
            Self::Array(items) => Self::array(items.iter().map(|item| item.with_strings(change))),
            Self::Record(fields) => {
                Self::Record(Rc::new(fields.iter().map(|(key, it)| (key.clone(), it.with_strings(change))).collect()))
            }
            other => other.clone(),
        }
    }
}

/// Small letters, capitals, digits, marks, and all else.
fn class(character: char) -> usize {
    let tests = [char::is_ascii_lowercase, char::is_ascii_uppercase, char::is_ascii_digit, char::is_ascii_punctuation];
    tests.iter().position(|test| test(&character)).unwrap_or(tests.len())
}

/// Letters run through the alphabet, and digits count up. `count` is how many of its kind come before.
fn plain(character: char, count: usize) -> char {
    match class(character) {
        0 => char::from(b'a' + (count % 26) as u8),
        1 => char::from(b'A' + (count % 26) as u8),
        2 => char::from(b'0' + ((count + 1) % 10) as u8),
        3 => '!',
        _ => character,
    }
}

fn all_plain(characters: &[char]) -> String {
    let count =
        |at: usize| characters[..at].iter().filter(|it| it.is_ascii_digit() == characters[at].is_ascii_digit()).count();
    (0..characters.len()).map(|at| plain(characters[at], count(at))).collect()
}

/// A text of the same length of which `holds` is true, as like `Abcdefg1!` as it can be.
fn readable(text: &str, holds: &mut dyn FnMut(&str) -> bool) -> String {
    let mut characters: Vec<char> = text.chars().collect();
    if !(4..=LONGEST).contains(&characters.len()) {
        return text.to_owned();
    }
    let mut take = |characters: &mut Vec<char>, new: String| {
        let is_taken = new.chars().eq(characters.iter().copied()) || holds(&new);
        if is_taken {
            *characters = new.chars().collect();
        }
        is_taken
    };
    // What need not be a capital, a digit or a mark becomes a letter.
    let all_at_once = all_plain(&characters);
    let is_free = take(&mut characters, all_at_once);
    for at in 0..characters.len().min(24) {
        for like in ['a', characters[at]]
            .into_iter()
            .filter(|like| !is_free || (*like == 'a' && class(characters[at]) > 0))
            .collect::<Vec<_>>()
        {
            let new = [&characters[..at], &[plain(like, at)], &characters[at + 1..]].concat();
            if take(&mut characters, String::from_iter(new)) {
                break;
            }
        }
    }
    let mut sorted = characters.clone();
    sorted.sort_by_key(|character| [1, 0, 2, 3, 4][class(*character)]);
    if !take(&mut characters, all_plain(&sorted)) {
        let in_place = all_plain(&characters);
        take(&mut characters, in_place);
    }
    String::from_iter(characters)
}

#[cfg(test)]
mod tests {
    use super::readable;

    #[test]
    fn only_what_the_failure_needs_is_kept() {
        let has = |text: &str, test: fn(&char) -> bool| text.chars().any(|it| test(&it));
        assert_eq!(
            readable("x_z9Q%", &mut |it| has(it, char::is_ascii_uppercase) && has(it, char::is_ascii_digit)),
            "Abcde1"
        );
        assert_eq!(readable("q~~~k", &mut |it| it.contains("~~~")), "a~~~e");
        assert_eq!(readable("admin", &mut |it| it == "admin"), "admin");
    }
}
