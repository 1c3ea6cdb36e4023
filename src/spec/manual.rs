//! The page of a check, put together from its row in docs/spec.md.

use super::checks::CHECKS;
use crate::base::pages::PAGES;

const TEXT: &str = include_str!("../../docs/spec.md");

/// The cells of a check's row, and the paragraph that introduces its table.
struct Row {
    syntax: &'static str,
    meaning: &'static str,
    rules: &'static str,
    introduction: &'static str,
}

fn row(key: &str) -> Option<Row> {
    let start = format!("| `{key}: ");
    let mut sections =
        TEXT.split("\n### ").filter_map(|it| it.split_once('\n')).filter(|it| it.0.trim().ends_with(" checks"));
    sections.find_map(|(_, section)| {
        let line = section.lines().find(|line| line.starts_with(&start))?;
        let mut cells = line.split('|').skip(1).map(str::trim);
        let introduction = section.split("\n|").next()?.trim();
        Some(Row { syntax: cells.next()?, meaning: cells.next()?, rules: cells.next()?, introduction })
    })
}

pub fn page(key: &str) -> Option<String> {
    let Row { syntax, meaning, rules, introduction } = row(key)?;
    let is_named = |text: &str, name: &str| text.contains(&format!("`{name}`"));
    let parts = CHECKS.into_iter().filter(|it| is_named(meaning, it)).filter_map(|it| Some((it, row(it)?.meaning)));
    let rules = PAGES.iter().filter(|page| is_named(rules, page.id)).map(|page| (page.id, page.summary()));
    Some(format!(
        "# {key}\n\n{meaning}\n{}\nThis is a check. Write it in a constraint of a spec, or in a `@bbcheck \
         {{ … }}` tag, as {syntax}.\n\n\
         {introduction}\n{}",
        list("", parts),
        list("A violation is reported by one of these rules, which `bbcheck explain RULE` describes:\n\n", rules),
    ))
}

fn list(heading: &str, items: impl Iterator<Item = (&'static str, impl std::fmt::Display)>) -> String {
    let lines: String = items.map(|(name, text)| format!("- `{name}`: {text}\n")).collect();
    if lines.is_empty() { lines } else { format!("\n{heading}{lines}") }
}
