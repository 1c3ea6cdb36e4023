//! `@bbcheck` in a function's doc comment: the path of a spec, or checks written in place.

use std::path::Path;
use std::sync::Arc;

use super::Project;
use crate::base::error::{Error, Result};
use crate::base::source::{Place, Range, Source};
use crate::check::{Spec, SpecBinding};
use crate::frontend::parse::{self, Commented, Entry, Pattern};
use crate::spec::documented;
use crate::workspace::files::SpecLoader;

pub const MARK: &str = "@bbcheck";

pub struct Tag {
    mark: Place,
    /// The path, or the checks with their braces.
    body: Range,
    comment: Range,
}

pub fn find(source: &Arc<Source>, tree: &Commented) -> Vec<Tag> {
    let mut tags = Vec::new();
    for &comment in &tree.comments {
        let text = source.slice(comment);
        let text = text.strip_suffix("*/").filter(|_| text.starts_with("/*")).unwrap_or(text);
        for (at, _) in text.match_indices(MARK) {
            let (before, after) = (&text[..at], &text[at + MARK.len()..]);
            let rest = after.trim_start_matches([' ', '\t']);
            let body = match rest.starts_with('{') {
                true => &rest[..parse::bracketed(rest).unwrap_or(rest.len())],
                false => rest.lines().next().unwrap_or_default().split(" @").next().unwrap_or_default().trim_end(),
            };
            let opens_line =
                before.rsplit('\n').next().unwrap_or_default().trim_matches([' ', '\t', '*', '/']).is_empty();
            // Within a sentence, the word may be prose.
            let is_plainly_tag =
                body.starts_with('{') || [".yaml", ".yml", ".json"].iter().any(|it| body.ends_with(it));
            let is_word = after.starts_with(char::is_whitespace) || after.starts_with('{') || after.is_empty();
            if is_word && (opens_line || (is_plainly_tag && before.ends_with([' ', '\t']))) {
                let start = comment.start as usize + text.len() - rest.len();
                let mark = comment.start as usize + at;
                let mark = source.place(Range::new(mark, mark + MARK.len()));
                tags.push(Tag { mark, body: Range::new(start, start + body.len()), comment });
            }
        }
    }
    tags
}

impl Tag {
    /// The spec's path from the current folder, unless the checks are written in place.
    pub fn path(&self) -> Option<std::path::PathBuf> {
        let source = &self.mark.source;
        let written = source.slice(self.body).trim_matches(['"', '\'']);
        (!written.is_empty() && !written.starts_with('{'))
            .then(|| Path::new(&source.path).with_file_name("").join(written))
    }

    fn error(&self, message: impl Into<String>) -> Error {
        Error::at(self.mark.source.place(Range { start: self.mark.range.start, end: self.body.end }), message)
    }

    /// The checks, without the `*` that starts each line of a comment.
    fn inline(&self) -> Arc<Source> {
        let unstarred = |line: &str| match line.trim_start().starts_with('*') {
            true => line.replacen('*', " ", 1),
            false => line.to_owned(),
        };
        let source = &self.mark.source;
        let text = source.slice(self.body).split_inclusive('\n').map(unstarred).collect::<String>().replace('\t', " ");
        Source::embedded(source, text, vec![(0, self.body.start)])
    }
}

impl Project {
    pub(super) fn tagged_duties(&self, source: &Arc<Source>, tree: &Commented) -> Vec<Result<SpecBinding>> {
        let mut tagged = Vec::new();
        let binding = |tag: Tag| {
            let entry = parse::declared_at(&tree.program, source, tree.next_token(source, tag.comment.end));
            let entry = entry.ok_or_else(|| {
                let help = "put it above a top-level function or class, or a method of such a class";
                tag.error("no function that bbcheck can check follows this tag").help(help)
            })?;
            if tagged.contains(&entry.range) {
                return Err(tag.error(format!("`{}` has a tag already", entry.name)).help("join the two in one spec"));
            }
            tagged.push(entry.range);
            let spec = self.tagged_spec(&tag, tree, &entry)?;
            // A spec for `Class.method` keeps its method when a class carries the tag.
            let methods = spec.0.entry.iter().filter(|_| parse::is_class(&tree.program, &entry));
            let mut patterns: Vec<String> =
                methods.filter_map(|it| Some(format!("{}.{}", entry.name, Pattern(it).method()?))).collect();
            patterns.extend(patterns.is_empty().then_some(entry.name));
            Ok(SpecBinding { spec, entry: Some(patterns), is_required: true })
        };
        find(source, tree).into_iter().map(binding).collect()
    }

    fn tagged_spec(&self, tag: &Tag, tree: &Commented, entry: &Entry) -> Result<Spec> {
        let source = &tag.mark.source;
        match tag.path().map(|path| self.absolute(path)) {
            Some(path) if self.files.is_file(&path) => self.spec(&path),
            Some(_) => {
                Err(tag.error(format!("there is no file `{}`", source.slice(tag.body))).help(self.files.advice()))
            }
            None if source.slice(tag.body).starts_with('{') => {
                let signature = documented::signature(source, &tree.program, entry);
                Spec::inline(
                    &tag.inline(),
                    signature,
                    documented::takes_more(&tree.program, entry),
                    &SpecLoader(&*self.files),
                )
            }
            None => Err(tag.error("this tag names no spec").help("add a path, or checks such as `{ pure: true }`")),
        }
    }
}
