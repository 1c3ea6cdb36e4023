//! Where a tag goes, and how it is laid out: in the function's own comment if it has one, and in that comment's style.

use crate::base::source::{Range, Source};
use crate::frontend::parse::{Commented, Definition};

/// JSDoc tags that make a comment speak of the file or of a type, and not of the code below it.
const OF_SOMETHING_ELSE: [&str; 11] = [
    "@license",
    "@preserve",
    "@copyright",
    "@file",
    "@fileoverview",
    "@overview",
    "@module",
    "@packageDocumentation",
    "@typedef",
    "@callback",
    "@import",
];
const OF_A_FUNCTION: [&str; 5] = ["@param", "@returns", "@return", "@type", "@template"];

/// The part of the text to replace, and what replaces it.
pub fn edit(source: &Source, tree: &Commented, definition: &Definition, tag: &str) -> (Range, String) {
    let (start, end_of_line) = (definition.start, line_ending(source, definition.start));
    let mut starts = [&start].into_iter().chain(definition.overloads.iter().rev());
    if let Some(doc) = starts.find_map(|start| doc_comment(source, tree, *start)) {
        return within(source, doc, tag, end_of_line);
    }
    let insert = |at: u32, text| (Range { start: at, end: at }, text);
    let (mut next, mut above) = (start, tree.leading(source, start));
    // Another tool's directive has to stay right above the line that it speaks of.
    while let [rest @ .., last] = above
        && touches(source, *last, next)
        && (is_directive(source.slice(*last)) || indent(source, next).is_none())
    {
        (next, above) = (last.start, rest);
    }
    let Some(indent) = indent(source, next) else { return insert(start, format!("/** {tag} */ ")) };
    // Plain comments may be for any tool, so a tag joins them only after a sentence, and else goes above them all.
    let is_line = |it: &Range| source.slice(*it).starts_with("//");
    if above.last().is_some_and(|it| touches(source, *it, next) && is_line(it) && is_prose(source.slice(*it))) {
        return insert(next, format!("// {tag}{end_of_line}{indent}"));
    }
    while let [rest @ .., last] = above
        && touches(source, *last, next)
        && self::indent(source, last.start).is_some()
        && !is_of_something_else(source.slice(*last))
        && !source.slice(*last).starts_with("/**")
        && !(opens_file(source, *last) && is_for_the_file(source.slice(*last)))
    {
        (next, above) = (last.start, rest);
    }
    let indent = self::indent(source, next).unwrap_or(indent);
    insert(next, format!("/** {tag} */{end_of_line}{indent}"))
}

/// Words, as opposed to a setting such as `nosemgrep` or `lgtm [js/xss]`.
fn is_prose(comment: &str) -> bool {
    let words: Vec<&str> = comment.trim_start_matches('/').split_whitespace().collect();
    let is_word = |word: &&str| word.trim_end_matches(['.', ',']).chars().all(char::is_alphabetic);
    let is_shouted = |word: &&str| word.len() > 1 && word.chars().all(char::is_uppercase);
    let opens = words.first().is_some_and(|it| is_word(it) && !is_shouted(it));
    let is_sentence = (opens && words.iter().copied().filter(is_word).count() > 1) || comment.trim_end().ends_with('.');
    is_sentence && !is_of_something_else(comment)
}

/// Of a comment that opens the file: a block is a licence or a setting, and a pragma may have to come first.
fn is_for_the_file(comment: &str) -> bool {
    comment.starts_with("/*") || comment.starts_with("///") || comment.contains('@')
}

fn opens_file(source: &Source, comment: Range) -> bool {
    source.text[..comment.start as usize].trim().is_empty()
}

fn doc_comment(source: &Source, tree: &Commented, start: u32) -> Option<Range> {
    let is_doc = |text: &str| text.starts_with("/**") && text != "/**/" && !is_directive(text);
    let doc = *tree.leading(source, start).iter().rfind(|it| is_doc(source.slice(**it)))?;
    let text = source.slice(doc);
    let next = source.text.len() - source.text[doc.end as usize..].trim_start().len();
    let is_apart = is_header(source, doc) && !touches(source, doc, next as u32);
    let is_typed = has_tag(text, &OF_A_FUNCTION)
        && !has_tag(text, &["@callback"])
        && (!has_tag(text, &["@typedef"]) || has_tag(text, &["@param", "@returns", "@return"]));
    (is_typed || !(is_apart || is_of_something_else(text))).then_some(doc)
}

fn has_tag(comment: &str, tags: &[&str]) -> bool {
    comment.split(|it: char| !it.is_alphanumeric() && it != '@').any(|word| tags.contains(&word))
}

fn is_of_something_else(comment: &str) -> bool {
    comment.starts_with("/*!") || has_tag(comment, &OF_SOMETHING_ELSE)
}

/// Whether a block comment opens the file, where it is more often a licence than a description.
fn is_header(source: &Source, comment: Range) -> bool {
    source.slice(comment).starts_with("/*") && opens_file(source, comment)
}

/// Such as `eslint-disable-next-line`, `@ts-expect-error`, `c8 ignore next` and `@__NO_SIDE_EFFECTS__`.
fn is_directive(comment: &str) -> bool {
    let mut words = comment.trim_matches(['/', '*']).split_whitespace();
    let is_mark = |word: &str| {
        ["-ignore", "-disable", ":ignore", ":disable", "-expect-error", "__", "noinspection", "$Flow"]
            .iter()
            .any(|it| word.contains(it))
    };
    words.next().is_some_and(is_mark) || words.next() == Some("ignore")
}

/// Whether no blank line stands between a comment and what follows it.
fn touches(source: &Source, comment: Range, next: u32) -> bool {
    source.line_of(next) <= source.line_of(comment.end) + 1
}

/// `None` if something else comes first on the line.
fn indent(source: &Source, at: u32) -> Option<&str> {
    let before = source.slice(Range { start: source.line_range(source.line_of(at)).start, end: at });
    before.trim().is_empty().then_some(before)
}

/// That of the line above, or else the file's first.
fn line_ending(source: &Source, at: u32) -> &'static str {
    let (before, after) = source.text.split_at(at as usize);
    let breaks = ['\n', '\r'];
    match before.rfind(breaks).map(|at| (&before[..=at], "")).or(after.find(breaks).map(|at| ("", &after[at..]))) {
        Some((above, below)) if above.ends_with("\r\n") || below.starts_with("\r\n") => "\r\n",
        Some((above, below)) if above.ends_with('\r') || below.starts_with('\r') => "\r",
        _ => "\n",
    }
}

/// Adds the tag as the last line of a doc comment, but for a line that TypeScript heeds only there.
fn within(source: &Source, comment: Range, tag: &str, end_of_line: &str) -> (Range, String) {
    let text = source.slice(comment);
    let opening = "/**";
    let inner = &text[opening.len()..text.len() - "*/".len()];
    let mut body = inner.trim_end_matches('*').trim_end();
    if let Some((above, last)) = body.rsplit_once(['\n', '\r'])
        && last.trim_start_matches([' ', '\t', '*']).starts_with("@ts-")
    {
        body = above.trim_end();
    }
    let end = comment.start + (opening.len() + body.len()) as u32;
    let is_alone =
        source.text[comment.end as usize..].split(['\n', '\r']).next().is_some_and(|rest| rest.trim().is_empty());
    let margin = match (inner.contains(['\n', '\r']), indent(source, comment.start)) {
        (true, indent) => {
            let mut lines =
                inner.trim_end_matches('*').split(['\n', '\r']).skip(1).filter(|line| !line.trim().is_empty());
            let margin = |line: &str| {
                let (space, rest) = line.split_at(line.len() - line.trim_start().len());
                format!("{space}{}", if rest.starts_with('*') { "* " } else { "" })
            };
            lines.next().map_or_else(|| format!("{} * ", indent.unwrap_or_default()), margin)
        }
        (false, Some(indent)) if is_alone && !body.trim().is_empty() => {
            let line = format!("{end_of_line}{indent} *");
            return (comment, format!("{opening}{line} {}{line} {tag}{line}/", body.trim()));
        }
        (false, _) => return (comment, format!("{opening}{body} {tag} */")),
    };
    let space = if source.text[end as usize..].starts_with('*') { " " } else { "" };
    (Range { start: end, end }, format!("{end_of_line}{margin}{tag}{space}"))
}
