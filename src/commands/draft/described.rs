//! The domain that prose gives a parameter, as in "`votes` is a non-empty array of integers, each in 0..9".

use crate::spec::{Domain, Limits};

/// How many words may stand between the name and its kind.
const LEAD_IN: usize = 4;

/// From the first line or sentence that opens with the parameter's name and goes on to a kind of value.
pub fn domain(prose: &str, name: &str) -> Option<Domain> {
    prose.lines().flat_map(|line| line.split(". ")).find_map(|sentence| {
        let mut words =
            sentence.split(|it: char| it.is_whitespace() || "`,:()".contains(it)).filter(|it| !it.is_empty());
        words.find(|word| *word != "-").filter(|first| *first == name)?;
        let words: Vec<String> = words.map(|word| word.trim_end_matches('.').to_lowercase()).collect();
        kind(&words.iter().map(String::as_str).collect::<Vec<_>>(), &words)
    })
}

fn kind(words: &[&str], sentence: &[String]) -> Option<Domain> {
    let has = |wanted: &str| sentence.iter().any(|word| word == wanted);
    let range = |word: &&str| word.split_once("..").and_then(|(low, high)| low.parse().ok().zip(high.parse().ok()));
    let limits = words
        .iter()
        .find_map(range)
        .map_or_else(Limits::default, |(low, high)| Limits { low: Some(low), high: Some(high) });
    words.iter().take(LEAD_IN).enumerate().find_map(|(at, word)| match word.trim_end_matches('s') {
        "integer" => Some(Domain::Int(limits)),
        "number" => Some(Domain::Number(limits)),
        "string" => Some(Domain::String(None)),
        "boolean" => Some(Domain::Boolean),
        "array" | "list" => Some(Domain::Array {
            item: Box::new(kind(&words[at + 1..], &[])?),
            length: Limits { low: has("non-empty").then_some(1.0), high: None },
            sorted: has("sorted") && !has("not") && !has("descending"),
            unique: has("distinct") || has("unique"),
        }),
        _ => None,
    })
}
