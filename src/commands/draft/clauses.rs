//! Splits a spec in prose into its numbered clauses, or into sentences.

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
