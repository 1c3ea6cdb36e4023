//! The function that a doc comment is about.

use swc_ecma_ast::Program;

use super::entry::all_entries;
use super::{Entry, Function, function_of};
use crate::base::source::Source;

/// What may stand between a doc comment and the name that it documents.
const MODIFIERS: [&str; 14] = [
    "",
    "export",
    "default",
    "async",
    "function",
    "const",
    "let",
    "var",
    "static",
    "public",
    "private",
    "protected",
    "readonly",
    "override",
];

/// The entry whose declaration starts at `offset`.
pub fn declared_at(program: &Program, source: &Source, offset: u32) -> Option<Entry> {
    let later = all_entries(program).into_iter().filter(|(entry, _)| entry.range.start >= offset);
    let (entry, start) = later.min_by_key(|(entry, _)| entry.range.start)?;
    // The comment may be on an overload, which comes before the declaration that has the body.
    let mut words = source.text[offset as usize..].split(|it: char| !it.is_alphanumeric() && it != '_' && it != '$');
    (start == offset || words.find(|word| !MODIFIERS.contains(word)) == Some(source.slice(entry.range)))
        .then_some(entry)
}

pub fn is_class(program: &Program, entry: &Entry) -> bool {
    matches!(function_of(program, entry), Some((Function::Class(_), _)))
}
