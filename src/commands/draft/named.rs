//! The checks that prose names in the spec's own words. The schema says which there are, and what each takes.
//!
//! A wrong guess is worse than none, so a name counts only where nothing around it qualifies it.

use std::sync::LazyLock;

use serde_json::Value;

use super::{Line, clauses, yaml};
use crate::builtins;
use crate::commands::proved::PURITY;
use crate::frontend::parse::bracketed;
use crate::rules::{input_mutation, module_state};
use crate::spec::checks::CHECKS;
use crate::spec::{is_identifier, schema};

const NEGATIONS: [&str; 8] = ["not", "never", "no", "non", "nor", "without", "cannot", "zero"];
/// What holds only in some cases, or is merely allowed, is not a plain demand.
const HEDGES: [&str; 7] = ["if", "when", "unless", "except", "may", "need", "optional"];
/// These make a figure a floor, or the share of one part.
const QUALIFIERS: [&str; 4] = ["than", "least", "per", "each"];
const CONJUNCTIONS: [&str; 3] = ["and", "or", "but"];
const DETERMINERS: [&str; 5] = ["a", "an", "the", "its", "any"];
const NUMBERS: [(&str, u32); 5] = [("single", 1), ("one", 1), ("two", 2), ("three", 3), ("four", 4)];
const GROWTHS: [(&str, &str); 6] = [
    ("constant", "O(1)"),
    ("logarithmic", "O(log n)"),
    ("linear", "O(n)"),
    ("linearithmic", "O(n log n)"),
    ("quadratic", "O(n^2)"),
    ("cubic", "O(n^3)"),
];
/// How many words a bound may stand from what it bounds.
const REACH: usize = 3;

/// What a check takes.
#[derive(Clone, Copy)]
enum Form {
    Switch(bool),
    Count,
    Bound,
}

impl Form {
    fn of(schema: &Value) -> Option<Self> {
        let options = || schema["anyOf"].as_array().into_iter().flatten();
        match schema["const"].as_bool().or_else(|| options().find_map(|it| it["const"].as_bool())) {
            Some(setting) => Some(Self::Switch(setting)),
            None if schema["type"] == "integer" => Some(Self::Count),
            None => schema["examples"][0].as_str().is_some_and(is_big_o).then_some(Self::Bound),
        }
    }

    fn value(self, key: &str, phrase: &[&str], params: &[&str]) -> Option<String> {
        match self {
            Self::Switch(setting) => (is_switched(key, setting, &words(phrase))
                || denies_defect(key, &words(phrase), params))
            .then(|| setting.to_string()),
            _ if words(phrase).iter().any(|word| is_among(&NEGATIONS, word) || is_among(&QUALIFIERS, word)) => None,
            Self::Count => count(key, &words(phrase)).map(|count| count.to_string()),
            Self::Bound => bound(key, phrase).map(yaml::text),
        }
    }
}

static FORMS: LazyLock<Vec<(&str, Form)>> = LazyLock::new(|| {
    let keys = &schema::of_spec()["definitions"]["constraint"]["properties"];
    CHECKS.into_iter().filter_map(|key| Some((key, Form::of(&keys[key])?))).collect()
});

/// The checks that a text names and that the spec `takes`, each marked with the words that it rests on.
pub fn checks(text: &str, params: &[&str], takes: &dyn Fn(&Line) -> bool) -> Vec<Line> {
    let mut found: Vec<Line> = Vec::new();
    for line in clauses::sentences(text).iter().flat_map(|sentence| in_sentence(sentence, params)) {
        if found.iter().all(|known| known.key != line.key) && takes(&line) {
            found.push(line);
        }
    }
    let is_pure = found.iter().any(|line| line.key == "pure");
    found.retain(|line| !is_pure || !PURITY.contains(&line.key.as_str()));
    found
}

fn in_sentence(sentence: &str, params: &[&str]) -> Vec<Line> {
    let (tokens, mut found) = (tokens(sentence), Vec::new());
    if tokens.iter().any(|token| is_among(&HEDGES, token)) {
        return found;
    }
    let line = |key, value, phrase: &[&str]| Line::new(key, value).guessed(format!("from \"{}\"", phrase.join(" ")));
    for statement in tokens.split(|token| [";", ":", "—", "(", ")"].contains(token)) {
        let phrases: Vec<&[&str]> =
            statement.split(|it| *it == "," || is_among(&CONJUNCTIONS, it)).filter(|it| !it.is_empty()).collect();
        // Of two things that are joined by "or", neither is demanded.
        let is_choice = statement.iter().any(|token| token.eq_ignore_ascii_case("or"));
        for (at, phrase) in phrases.iter().enumerate() {
            let forms = FORMS.iter().filter(|_| !is_choice || phrase.iter().any(|it| is_among(&NEGATIONS, it)));
            found.extend(forms.filter_map(|(key, form)| Some(line(*key, form.value(key, phrase, params)?, phrase))));
            found.extend(forbidden(phrase, &phrases[at + 1..], params).map(|names| line("forbid", names, phrase)));
        }
    }
    found
}

/// Words and marks. Brackets that follow a word belong to it, as in `O(n log n)` or `parseInt(text, 10)`.
fn tokens(sentence: &str) -> Vec<&str> {
    let (mut tokens, mut rest) = (Vec::new(), sentence.trim().trim_end_matches('.'));
    let is_mark = |character: char| character.is_whitespace() || ",;:—()*\"".contains(character);
    while let Some(first) = rest.chars().next() {
        let mut end = rest.find(is_mark).unwrap_or(rest.len());
        if end > 0 && rest[end..].starts_with('(') {
            end += bracketed(&rest[end..]).unwrap_or(0);
            end += usize::from(rest[end..].starts_with('`'));
        }
        let (token, after) = rest.split_at(end.max(first.len_utf8()));
        tokens.extend(Some(token).filter(|it| !["*", "\""].contains(it)));
        rest = after.trim_start();
    }
    tokens
}

/// In lower case and without determiners, so that "keeps its input" and "no I/O" read as their keys do.
fn words(phrase: &[&str]) -> Vec<String> {
    let words =
        phrase.iter().flat_map(|token| token.split('-')).map(|word| word.to_lowercase().replace(['/', '`'], ""));
    let words = words.map(|word| if word.ends_with("n't") { "not".to_owned() } else { word });
    words.filter(|word| !word.is_empty() && !is_among(&DETERMINERS, word)).collect()
}

fn is_among(list: &[&str], word: &str) -> bool {
    list.iter().any(|listed| listed.eq_ignore_ascii_case(word))
}

/// What "allocates", "allocating" and "allocation" share.
fn stem(word: &str) -> &str {
    let bare = ["ions", "ion", "ing", "ity", "ed", "es", "s", "e"].iter().find_map(|ending| word.strip_suffix(ending));
    bare.filter(|bare| bare.len() > 1 && !word.ends_with("ss")).unwrap_or(word)
}

/// The key has to end its phrase: "allocates no copy" and "keeps the input order" ask for something else.
fn is_switched(key: &str, setting: bool, words: &[String]) -> bool {
    let (denials, wanted): (Vec<&str>, Vec<&str>) = key.split('-').partition(|word| is_among(&NEGATIONS, word));
    let words = words.strip_suffix(&["function".to_owned()]).unwrap_or(words);
    let Some((before, last)) = words.len().checked_sub(wanted.len()).map(|at| words.split_at(at)) else { return false };
    let is_named = last.iter().zip(&wanted).all(|(word, wanted)| stem(word) == stem(wanted));
    let denial = before.iter().rev().position(|word| is_among(&NEGATIONS, word));
    is_named && if setting && denials.is_empty() { denial.is_none() } else { denial.is_some_and(|gap| gap <= 1) }
}

/// Whether a phrase ends by denying what the rule behind a check is named for, as "must not mutate `items`" does.
fn denies_defect(key: &str, words: &[String], params: &[&str]) -> bool {
    let rule =
        [("keeps-input", input_mutation::ID), ("stateless", module_state::ID)].into_iter().find(|it| it.0 == key);
    let (Some((_, rule)), [before @ .., first, second]) = (rule, words) else { return false };
    let said = [first, second].map(|word| if is_among(params, word) { "input" } else { stem(word) });
    rule.split('-').all(|word| said.contains(&stem(word)))
        && before.iter().rev().take(2).any(|word| is_among(&NEGATIONS, word))
}

/// A number, and the key as the noun that agrees with it.
fn count(key: &str, words: &[String]) -> Option<u32> {
    words.windows(2).find_map(|pair| {
        let count = NUMBERS.iter().find(|it| it.0 == pair[0]).map(|it| it.1).or_else(|| pair[0].parse().ok())?;
        (pair[1] == if count == 1 { stem(key) } else { key }).then_some(count)
    })
}

fn is_big_o(text: &str) -> bool {
    text.starts_with("O(") && text.ends_with(')')
}

/// The bound that is nearest to the key. A name of growth is an ordinary word too, so it has to be nearer.
fn bound<'a>(key: &str, phrase: &[&'a str]) -> Option<&'a str> {
    let is_key =
        |word: &&str| word.eq_ignore_ascii_case(key) || (key == "space" && word.eq_ignore_ascii_case("memory"));
    let at = phrase.iter().rposition(is_key)?;
    let growth = |(other, word): (usize, &&'a str)| {
        let gap = at.abs_diff(other);
        let named = GROWTHS.iter().find(|it| gap < REACH && it.0.eq_ignore_ascii_case(word)).map(|it| it.1);
        Some((gap, Some(word.trim_matches('`')).filter(|it| gap <= REACH && is_big_o(it)).or(named)?))
    };
    phrase.iter().enumerate().filter_map(growth).min_by_key(|(gap, _)| *gap).map(|(_, bound)| bound)
}

/// A list of names in code, whose first ends a phrase such as "no", "must not use" or "forbids".
fn forbidden(phrase: &[&str], later: &[&[&str]], params: &[&str]) -> Option<String> {
    let (first, lead) = phrase.split_last()?;
    let lead = words(lead);
    let (last, before) = lead.split_last()?;
    let is_denied = before.iter().rev().take(2).any(|word| is_among(&NEGATIONS, word));
    // After any other verb, as in "never returns `NaN`", the name is a value.
    let is_ban = match stem(last) {
        "us" | "call" => is_denied,
        "forbid" => !is_denied,
        _ => ["no", "without"].contains(&last.as_str()),
    };
    let others = later.iter().map_while(|phrase| if let [only] = phrase { code_name(only, params) } else { None });
    is_ban.then_some(yaml::list([code_name(first, params)?].into_iter().chain(others)))
}

/// A call, a method, or a built-in that has backticks or a dot. Any other name may well be a field or a value.
fn code_name(token: &str, params: &[&str]) -> Option<String> {
    let name = token.trim_matches('`').split('(').next()?;
    let is_builtin = builtins::lookup(name).is_some() || builtins::is_global(name);
    let is_code = token.contains('(') || name.starts_with('.') || (is_builtin && token.contains(['`', '.']));
    let is_name = name.trim_start_matches('.').split('.').all(is_identifier) && !is_big_o(token.trim_matches('`'));
    // Without its dot, the name of a method would stand for a function of the program's.
    let dot = if !is_builtin && builtins::method_named(name).is_some() { "." } else { "" };
    (is_code && is_name && !params.contains(&name)).then(|| yaml::text(&format!("{dot}{name}")))
}
