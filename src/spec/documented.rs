//! The parameters of a function as its author declared them, in annotations or in JSDoc.

use swc_ecma_ast::Program;

use super::derive::NamedTypes;
pub use super::derive::takes_more;
use super::{Domain, derive};
use crate::base::source::{Range, Source};
use crate::frontend::parse::{self, Declarations, Entry};

pub type Signature = Vec<(String, Option<Domain>)>;

/// Reads the signatures of one file.
pub struct Signatures<'a> {
    source: &'a Source,
    pub declarations: Declarations<'a>,
    types: NamedTypes,
}

impl<'a> Signatures<'a> {
    pub fn of(source: &'a Source, program: &'a Program) -> Self {
        Self { source, declarations: Declarations::of(program), types: NamedTypes::of(program) }
    }

    /// `None` if the entry has no parameter list, as a class has not.
    pub fn get(&self, entry: &Entry) -> Option<Signature> {
        let (function, extent) = self.declarations.function_of(entry)?;
        Some(with_doc_comment(derive::signature_of(function, &self.types)?, self.source, entry, extent))
    }
}

fn with_doc_comment(mut params: Signature, source: &Source, entry: &Entry, extent: Range) -> Signature {
    let start = if entry.method.is_some() { entry.range.start } else { extent.start };
    // Modifiers and line comments may come between the comment and the name.
    let mut before =
        source.text[..start as usize].trim_end_matches(|it: char| it.is_alphabetic() || it == ' ').trim_end();
    while let Some((above, _)) = before.rsplit_once('\n').filter(|(_, line)| line.trim_start().starts_with("//")) {
        before = above.trim_end();
    }
    let comment = before.strip_suffix("*/").and_then(|before| before.rsplit_once("/**")).map_or("", |parts| parts.1);
    for (name, written) in comment.split("@param").skip(1).filter_map(param_tag) {
        let own = params.iter_mut().find(|(own, _)| own == name.trim_start_matches('['));
        if let Some((_, domain @ (None | Some(Domain::Unread)))) = own.filter(|_| written != "*") {
            let mark = if name.starts_with('[') { "?" } else { "" };
            let typed = of_list(&format!("it{mark}: {}", written.replace(".<", "<")), "");
            *domain = typed.map_or(Some(Domain::Unread), |mut typed| typed.pop()?.1).or(domain.take());
        }
    }
    // A type for the whole function gives its parameters theirs, and a pattern has no name for its `@param` to use.
    let is_annotated = source.is_typescript() && source.text[entry.range.end as usize..].trim_start().starts_with(':');
    let is_nameless = |at: usize, name: &str| comment.contains("@param") && name == format!("arg{at}");
    for (at, (name, domain)) in params.iter_mut().enumerate() {
        if is_annotated || comment.contains("@type") || is_nameless(at, name) {
            domain.get_or_insert(Domain::Unread);
        }
    }
    params
}

/// Reads a parameter list that is written in TypeScript. `types` declares the names that it uses.
pub fn of_list(list: &str, types: &str) -> Option<Signature> {
    let parsed = parse::parse(&Source::new("list.ts", format!("{types}\nfunction listed({list}) {{}}"))).ok()?;
    derive::signature_in(&parsed.program, &parse::find_entries(&parsed, &["listed".into()]).pop()?)
}

/// The name and the type in ` {number[]} prices …`. An optional name keeps its `[`.
fn param_tag(tag: &str) -> Option<(&str, &str)> {
    let tag = tag.trim_start();
    let length = parse::bracketed(tag).filter(|_| tag.starts_with('{'))?;
    let name = tag[length..].split_whitespace().next()?.split([']', '=']).next()?;
    Some((name, &tag[1..length - 1]))
}
