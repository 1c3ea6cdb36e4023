//! The numbered clauses of a spec in prose, and the structural checks that their words plainly state.

use super::{Line, yaml};
use crate::base::complexity::Bound;
use crate::frontend::parse::bracketed;
use crate::spec::is_identifier;

/// A check, its value, and the phrases that state it.
const STATED: [(&str, &str, &[&str]); 9] = [
    ("passes", "1", &["single pass", "one pass", "single linear scan", "single scan", "one-pass", "single-pass"]),
    ("pure", "true", &["pure", "purity"]),
    ("stateless", "true", &["stateless", "reentrant", "no shared state", "no module-level state", "no global state"]),
    ("deterministic", "true", &["deterministic"]),
    ("no-io", "true", &["no i/o", "no io"]),
    ("fresh-result", "true", &["a new array", "a new object", "a fresh array", "a fresh object", "a distinct object"]),
    ("allocates", "false", &["no allocation", "no allocations", "allocation-free", "zero allocations"]),
    ("space", "O(1)", &["constant space", "constant memory", "constant working memory", "constant extra space"]),
    ("time", "O(n)", &["linear time"]),
];
const NEGATIONS: [&str; 5] = ["not", "never", "no", "without", "cannot"];
const WRITES: [&str; 6] = ["mutate", "mutated", "mutating", "mutation", "modify", "modified"];
const BANS: [&str; 5] = ["disallow ", "must not use ", "must not call ", "do not use ", "forbid "];

/// Whether a word is an id such as `C2`, `PV10` or `BV-E1`.
pub fn is_id(word: &str) -> bool {
    let letters = word.trim_end_matches(|character: char| character.is_ascii_digit());
    (1..=5).contains(&letters.len())
        && letters.len() < word.len()
        && letters.starts_with(|first: char| first.is_ascii_uppercase())
        && letters.chars().all(|character| character.is_ascii_uppercase() || character == '-')
}

/// Each clause's id and text. A clause starts a line with its id, and goes on while the lines are indented further.
pub fn numbered(prose: &str) -> Vec<(String, String)> {
    let mut clauses: Vec<(String, String)> = Vec::new();
    let mut open: Option<usize> = None;
    for line in prose.lines().filter(|line| !line.trim().is_empty()) {
        let indent = line.len() - line.trim_start().len();
        let mut words = line.split_whitespace().skip_while(|word| ["-", "*"].contains(word));
        let id = words.next().unwrap_or_default().trim_matches(['*', '(', ')', '[', ']', '.', ':']);
        let is_new = is_id(id) && clauses.iter().all(|(other, _)| other != id);
        match clauses.last_mut() {
            Some((_, text)) if open.is_some_and(|start| indent > start) => *text += &format!(" {}", line.trim()),
            _ if is_new => {
                clauses.push((id.to_owned(), words.collect::<Vec<_>>().join(" ")));
                open = Some(indent);
            }
            _ => open = None,
        }
    }
    clauses
}

pub fn sentences(prose: &str) -> Vec<String> {
    let paragraphs = prose.split("\n\n").map(|it| it.split_whitespace().collect::<Vec<_>>().join(" "));
    let paragraphs = paragraphs.map(|it| it.replace("i.e. ", "that is, ").replace("e.g. ", "such as "));
    paragraphs.flat_map(|it| it.split_inclusive(". ").map(|it| it.trim().to_owned()).collect::<Vec<_>>()).collect()
}

/// The checks that a text asks for, each marked with the words that it rests on.
pub fn checks(text: &str, params: &[&str]) -> Vec<Line> {
    let mut found: Vec<Line> = Vec::new();
    for line in sentences(text).iter().flat_map(|sentence| in_sentence(sentence, params)) {
        if found.iter().all(|known| known.key != line.key) {
            found.push(line);
        }
    }
    let is_pure = found.iter().any(|line| line.key == "pure");
    found.retain(|line| {
        !is_pure || !["stateless", "keeps-input", "deterministic", "no-io"].contains(&line.key.as_str())
    });
    found
}

fn words(text: &str) -> Vec<&str> {
    text.split(|it: char| !it.is_alphanumeric() && !"-/_$".contains(it)).filter(|word| !word.is_empty()).collect()
}

fn in_sentence(sentence: &str, params: &[&str]) -> Vec<Line> {
    let lower = sentence.to_ascii_lowercase();
    let all = words(&lower);
    let has = |wanted: &[&str]| all.iter().any(|word| wanted.contains(word));
    // What holds only in some cases, or is merely allowed, is not a plain demand.
    if all.first().is_some_and(|first| ["if", "when", "unless"].contains(first)) || has(&["may", "need", "optional"]) {
        return Vec::new();
    }
    let is_denied = |at: usize| all[at.saturating_sub(3)..at].iter().any(|word| NEGATIONS.contains(word));
    let from = |check: &str, value: &str, said: &str| Line::new(check, value).guessed(format!("from \"{said}\""));
    let mut found = Vec::new();
    for (at, _) in sentence.match_indices("O(").filter(|(at, _)| !sentence[..*at].ends_with(char::is_alphanumeric)) {
        let Some(bound) = bracketed(&sentence[at + 1..]).map(|length| &sentence[at..=at + length]) else { continue };
        let (before, after) = (words(&lower[..at]), words(&lower[at + bound.len()..]));
        let kind = |word: &&str| match *word {
            "space" | "memory" | "storage" => Some("space"),
            "time" | "runtime" | "runs" | "steps" => Some("time"),
            _ => None,
        };
        let check = after.iter().take(3).find_map(kind).or_else(|| before.iter().rev().find_map(kind));
        if let Some(check) =
            check.filter(|_| !is_denied(before.len().min(all.len())) && Bound::parse(bound, params).is_ok())
        {
            found.push(from(check, &yaml::text(bound), bound));
        }
    }
    for (check, value, phrases) in STATED {
        let is_said = |phrase: &&&str| {
            let wanted = words(phrase);
            all.windows(wanted.len()).position(|run| run == wanted).is_some_and(|at| !is_denied(at))
        };
        found.extend(phrases.iter().find(is_said).map(|phrase| from(check, value, phrase)));
    }
    if lower.contains("exactly once") && has(&["element", "item", "record", "records", "iterator", "character"]) {
        found.push(from("passes", "1", "exactly once"));
    }
    let names_input =
        has(&["input", "inputs", "argument", "arguments"]) || words(sentence).iter().any(|it| params.contains(it));
    if let Some(at) = (0..all.len()).find(|&at| WRITES.contains(&all[at]) && is_denied(at) && names_input) {
        found.push(from("keeps-input", "true", &all[at.saturating_sub(3)..=at].join(" ")));
    }
    if let Some((ban, at)) = BANS.iter().find_map(|ban| Some((ban, lower.find(ban)? + ban.len()))) {
        let end = lower[at..].find("must ").map_or(lower.len(), |length| at + length);
        let names = banned(&sentence[at..end], params);
        found.extend((!names.is_empty()).then(|| from("forbid", &yaml::list(names.into_iter()), ban.trim())));
    }
    found
}

/// The names that are written as code: with brackets, a dot or backticks.
fn banned(list: &str, params: &[&str]) -> Vec<String> {
    let name = |word: &str| {
        let word = word.trim_end_matches(['.', ';']);
        let name = word.trim_matches('`').split('(').next()?;
        let is_code = word.contains(['(', '`']) || name.split('.').skip(1).any(|part| part.len() > 1);
        let is_name = name.trim_start_matches('.').split('.').all(is_identifier);
        (is_code && is_name && !params.contains(&name)).then(|| yaml::text(name))
    };
    let unary = list.contains("unary plus").then(|| "unary+".to_owned());
    list.split([' ', ',', '/']).filter_map(name).chain(unary).collect()
}
