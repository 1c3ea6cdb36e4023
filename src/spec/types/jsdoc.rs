//! The types in JSDoc comments, as TypeScript.

use swc_ecma_ast::Program;

use crate::base::source::Source;
use crate::frontend::parse::{bracketed, parse_unresolved};

/// What stands for a type that has no translation. Nothing declares it.
const UNREADABLE: &str = "$unreadable";

/// A tag such as `@param {number} [limit=5] …`.
pub struct Tag {
    pub word: String,
    /// The type, as TypeScript.
    pub written: Option<String>,
    pub name: String,
    pub is_optional: bool,
    /// All that follows the type.
    rest: String,
}

/// `comment` is what stands between `/**` and `*/`.
pub fn tags(comment: &str) -> Vec<Tag> {
    let lines: Vec<&str> = comment.lines().map(|line| line.trim_start().trim_start_matches('*')).collect();
    let text = format!(" {}", lines.join("\n ")).replace('\t', " ");
    let read = |tag: &str| {
        let (word, rest) = tag.split_at(tag.find(|it: char| !it.is_alphanumeric()).unwrap_or(tag.len()));
        let rest = rest.trim_start();
        let length = bracketed(rest).filter(|_| rest.starts_with('{') && word != "import");
        let (written, rest) = (length.map(|length| rest[1..length - 1].trim()), rest[length.unwrap_or(0)..].trim());
        let name = rest.split_whitespace().next().unwrap_or_default();
        Tag {
            word: word.to_owned(),
            written: written.map(|it| as_typescript(it.trim_end_matches('='))),
            name: name.trim_start_matches('[').split([']', '=']).next().unwrap_or_default().to_owned(),
            is_optional: name.starts_with('[') || written.is_some_and(|it| it.ends_with('=')),
            rest: rest.to_owned(),
        }
    };
    text.split(" @").skip(1).map(read).collect()
}

fn as_typescript(written: &str) -> String {
    let plain = written.trim_start_matches('!').replace(".<", "<");
    let plain = plain.strip_prefix("Object<").map_or(plain.clone(), |rest| format!("Record<{rest}"));
    match plain.strip_prefix('?') {
        _ if plain == "*" || plain == "?" => "any".into(),
        Some(inner) => format!("({inner}) | null"),
        None => plain,
    }
}

impl Tag {
    pub fn is_param(&self) -> bool {
        matches!(&*self.word, "param" | "arg" | "argument")
    }

    /// As it would stand in a list of parameters or of properties.
    fn annotated(&self) -> String {
        let mark = if self.is_optional { "?" } else { "" };
        format!("{}{mark}: {}", self.name, self.written.as_deref().unwrap_or(UNREADABLE))
    }
}

/// The name and the constraint of each type parameter that `@template` declares.
pub fn templates(tags: &[Tag]) -> Vec<(String, Option<String>)> {
    let mut all = Vec::new();
    for tag in tags.iter().filter(|tag| tag.word == "template") {
        let names = tag.rest.lines().next().unwrap_or_default().split(',');
        let names = names.filter_map(|it| it.trim_start_matches([' ', '[']).split([' ', '=', ']']).next());
        all.extend(names.enumerate().map(|(at, name)| (name.to_owned(), tag.written.clone().filter(|_| at == 0))));
    }
    all
}

/// What `@typedef`, `@callback` and `@import` declare in a file. TypeScript ignores them in its own files.
pub fn declarations(source: &Source) -> Vec<Program> {
    let comments = source.text.split("/**").skip(1).filter_map(|rest| Some(rest.split_once("*/")?.0));
    let declares = |comment: &&str| ["@typedef", "@callback", "@import"].iter().any(|word| comment.contains(word));
    let mut texts = Vec::new();
    for tags in comments.filter(|_| !source.is_typescript()).filter(declares).map(tags) {
        let names: Vec<String> = templates(&tags).into_iter().map(|(name, _)| name).collect();
        let params = if names.is_empty() { String::new() } else { format!("<{}>", names.join(", ")) };
        for group in tags.chunk_by(|_, next| !matches!(&*next.word, "typedef" | "callback" | "import")) {
            texts.extend(match &*group[0].word {
                "import" => Some(format!("import {}", group[0].rest)),
                _ => meaning(group).map(|it| format!("export type {}{params} = {it};", group[0].name)),
            });
        }
    }
    texts.into_iter().filter_map(|text| parse_unresolved(&Source::new("typedef.ts", text)).ok()).collect()
}

/// The type that a `@typedef` or a `@callback` makes with the tags that follow it.
fn meaning(group: &[Tag]) -> Option<String> {
    let listed = |is_meant: fn(&Tag) -> bool| group.iter().filter(|it| is_meant(it)).map(Tag::annotated).collect();
    let properties: Vec<String> = listed(|tag| matches!(&*tag.word, "property" | "prop"));
    Some(match (&*group[0].word, group[0].written.as_deref()) {
        ("typedef", None | Some("Object" | "object")) if !properties.is_empty() => {
            format!("{{ {} }}", properties.join("; "))
        }
        ("typedef", written) => written.unwrap_or(UNREADABLE).to_owned(),
        ("callback", _) => {
            let result = group.iter().find(|tag| tag.word.starts_with("return")).and_then(|tag| tag.written.as_deref());
            format!("({}) => {}", listed(Tag::is_param).join(", "), result.unwrap_or("any"))
        }
        _ => return None,
    })
}
