//! Completion within a tag: its name, the checks, and their usual values.

use lsp_types::{
    CompletionItem, CompletionItemKind, CompletionParams, CompletionResponse, CompletionTextEdit, Documentation,
    TextEdit,
};
use serde_json::Value;

use super::positions;
use super::workspace::Workspace;
use crate::base::source::Range;
use crate::commands::proved::SHAPES;
use crate::frontend::parse;
use crate::spec::signatures::Signatures;
use crate::spec::{checks, inline, schema};
use crate::workspace::files::Importer;

pub const TRIGGERS: [&str; 4] = ["@", "{", ",", ":"];
const TAG: &str = "@bbcheck";

/// What is being typed, and the part of it that is there.
#[derive(Debug, PartialEq)]
enum Slot<'t> {
    Tag(&'t str),
    Key(&'t str),
    Value { key: &'t str, typed: &'t str },
}

struct Offer {
    label: String,
    text: String,
    kind: CompletionItemKind,
    meaning: Option<String>,
}

pub fn at(workspace: &mut Workspace, params: CompletionParams) -> Option<CompletionResponse> {
    let asked = params.text_document_position;
    let document = workspace.document(&asked.text_document.uri).filter(|it| it.is_code)?;
    let (source, offset) = (&document.source, document.offset(asked.position));
    // Most requests come from code, and are spared a parse.
    let recent = &source.text[..offset as usize];
    slot(recent)?;
    let tree = parse::parse_commented(source).ok()?;
    let is_around =
        |it: &&Range| it.start < offset && offset + u32::from(source.slice(**it).starts_with("/*")) * 2 <= it.end;
    let comment = *tree.comments.iter().find(is_around)?;
    let before = source.slice(Range { start: comment.start, end: offset });
    let (typed, offers) = match slot(before)? {
        Slot::Tag(typed) => {
            let meaning = Some("A contract: checks in `{ }`, or the path of a spec.".into());
            (typed, vec![Offer { label: TAG.into(), text: TAG.into(), kind: CompletionItemKind::KEYWORD, meaning }])
        }
        Slot::Key(typed) => {
            let body = &source.slice(comment)[before.rfind(TAG)?..];
            (
                typed,
                keys(|key| {
                    body.split(['{', ',', '*']).any(|it| it.split_once(':').is_some_and(|it| it.0.trim() == key))
                }),
            )
        }
        Slot::Value { key, typed } => {
            let loader = Importer::new(workspace.project.files.clone());
            let signatures = Signatures::of(source, &tree.program, &loader);
            let entry = signatures.declarations.at(source, tree.next_token(source, comment.end));
            let params = entry.and_then(|entry| signatures.get(&entry)).into_iter().flatten().map(|(name, _)| name);
            let offer =
                |label: String| Offer { text: label.clone(), label, kind: CompletionItemKind::VALUE, meaning: None };
            (typed, values(key, params.collect()).into_iter().map(offer).collect())
        }
    };
    let start = offset - typed.len() as u32;
    let range = document.shift(positions::range(&source.place(Range { start, end: offset })));
    // YAML needs a space after a colon.
    let space = if source.text[..start as usize].ends_with([':', ',', '{']) { " " } else { "" };
    let item = |(rank, offer): (usize, Offer)| CompletionItem {
        text_edit: Some(CompletionTextEdit::Edit(TextEdit::new(range, format!("{space}{}", offer.text)))),
        label: offer.label,
        kind: Some(offer.kind),
        documentation: offer.meaning.map(Documentation::String),
        sort_text: Some(format!("{rank:03}")),
        ..CompletionItem::default()
    };
    Some(CompletionResponse::Array(offers.into_iter().enumerate().map(item).collect()))
}

/// `before` is the text up to the cursor.
fn slot(before: &str) -> Option<Slot<'_>> {
    let word = before.rsplit(|it: char| it.is_whitespace() || it == '*' || it == '/').next()?;
    if !word.is_empty() && TAG.starts_with(word) {
        return Some(Slot::Tag(word));
    }
    let mut rest = before.rsplit_once(TAG)?.1.trim_start().strip_prefix('{')?;
    let (mut pair, mut key) = (rest, None);
    while let Some(next) = rest.chars().next() {
        let is_quote = matches!(next, '"' | '\'') && pair[..pair.len() - rest.len()].trim().is_empty();
        let length = match next {
            '}' => return None,
            '{' | '[' => parse::bracketed(rest).or_else(|| (next == '[' && !rest.contains(']')).then_some(1))?,
            _ if is_quote => rest[1..].find(next)? + 2,
            _ => next.len_utf8(),
        };
        let (done, is_listing) = (&pair[..pair.len() - rest.len()], key.is_some_and(|(_, is_list)| is_list));
        rest = &rest[length..];
        match next {
            ':' if key.is_none() => (key, pair) = (Some((done, false)), rest),
            '[' if length == 1 => (key, pair) = (key.map(|(key, _)| (key, true)), rest),
            ',' if is_listing => pair = rest,
            ',' => (key, pair) = (None, rest),
            _ => {}
        }
    }
    let is_margin = |it: char| it.is_whitespace() || it == '*';
    let typed = pair.trim_start_matches(is_margin);
    // An edit has to stay within one line.
    (!typed.contains(['\n', '\r'])).then_some(())?;
    Some(key.map_or(Slot::Key(typed), |(key, _)| Slot::Value { key: key.trim_matches(is_margin), typed }))
}

/// The part of the schema that is for a key of a tag.
fn entry<'s>(schema: &'s Value, key: &str) -> &'s Value {
    let holder = if inline::SETTINGS.contains(&key) { schema } else { &schema["definitions"]["constraint"] };
    &holder["properties"][key]
}

fn keys(is_present: impl Fn(&str) -> bool) -> Vec<Offer> {
    let schema = schema::of_spec();
    let offer = |key: &str| {
        let entry = entry(&schema, key);
        let switch = entry["examples"][0].as_bool().map(|it| it.to_string()).unwrap_or_default();
        let meaning = entry["description"].as_str().map(str::to_owned);
        Offer { label: key.into(), text: format!("{key}: {switch}"), kind: CompletionItemKind::PROPERTY, meaning }
    };
    // It orders the constraints of a spec by their ids, which a tag lacks.
    checks::CHECKS
        .into_iter()
        .chain(inline::SETTINGS)
        .filter(|key| *key != "order" && !is_present(key))
        .map(offer)
        .collect()
}

fn values(key: &str, params: Vec<String>) -> Vec<String> {
    match key {
        "time" | "space" => {
            let sums = params.iter().skip(1).flat_map(|name| [format!("n + {name}"), format!("n * {name}")]);
            SHAPES.iter().map(|shape| shape.replace('_', "n")).chain(sums).map(|it| format!("O({it})")).collect()
        }
        "passes" => vec!["1".into(), "2".into()],
        "covers" => params,
        "keeps-input" => ["true".into()].into_iter().chain(params).collect(),
        "rules" => schema::rule_ids().into_iter().map(String::from).collect(),
        _ => Vec::from_iter(entry(&schema::of_spec(), key)["examples"][0].as_bool().map(|it| it.to_string())),
    }
}
