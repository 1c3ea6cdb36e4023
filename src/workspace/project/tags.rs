//! `@bbcheck` in a function's doc comment: the path of a spec, or checks written in place.

use std::path::Path;
use std::sync::{Arc, LazyLock};

use memchr::memmem::Finder;
use rustc_hash::FxHashSet;

use super::Project;
use crate::base::error::{Error, Result};
use crate::base::source::{Place, Range, Source};
use crate::check::{Spec, SpecBinding};
use crate::frontend::parse::{self, Commented, Entry, Function, Pattern};
use crate::spec::checks::{CHECKS, is_signature_file};
use crate::spec::inline::SETTINGS;
use crate::spec::signatures::Signatures;
use crate::workspace::files::{Importer, SpecLoader};

const NAME: &str = "bbcheck";
const SPEC_ENDINGS: [&str; 3] = [".yaml", ".yml", ".json"];

pub struct Tag {
    mark: Place,
    /// The path, or the checks with their braces.
    body: Range,
    comment: Range,
    /// What keeps it from being well formed, and how to mend that.
    flaw: Option<(String, &'static str)>,
}

/// The first tag in a file that cannot be parsed.
pub fn first_mark(source: &Arc<Source>) -> Option<Place> {
    let is_tag = |mark: &std::ops::Range<usize>| {
        let word = source.text[mark.end..].strip_prefix(' ').and_then(|rest| rest.split_whitespace().next());
        source.text[mark.clone()].starts_with('@')
            && word.is_some_and(|it| it.starts_with('{') || SPEC_ENDINGS.iter().any(|end| it.contains(end)))
    };
    let mark = marks(&source.text).into_iter().find(is_tag)?;
    Some(source.place(Range::new(mark.start, mark.end)))
}

/// Where the tool's name stands in a text, or after an `@`, a word that is a slip away from it.
fn marks(text: &str) -> Vec<std::ops::Range<usize>> {
    static FINDER: LazyLock<Finder> = LazyLock::new(|| Finder::new(NAME));
    let bytes = text.as_bytes();
    let slip = |at: usize| {
        let length = bytes[at + 1..].iter().take_while(|it| it.is_ascii_alphanumeric() || b"-_".contains(it)).count();
        let word = &text[at + 1..][..length];
        let is_like = (6..=9).contains(&length) && word.starts_with(['b', 'B']);
        (is_like && strsim::osa_distance(&word.to_ascii_lowercase(), NAME) <= 1).then_some(at..at + 1 + length)
    };
    let bare = FINDER.find_iter(bytes).filter(|at| !text[..*at].ends_with('@')).map(|at| at..at + NAME.len());
    let mut marks: Vec<_> = memchr::memchr_iter(b'@', bytes).filter_map(slip).chain(bare).collect();
    marks.sort_by_key(|mark| mark.start);
    marks
}

/// Whether a text may hold a tag or an ignore comment. Few do, and the rest are spared a second parse.
pub fn may_have_directive(text: &str) -> bool {
    memchr::memmem::find(text.as_bytes(), super::ignores::MARK.as_bytes()).is_some() || !marks(text).is_empty()
}

/// The tags, and what is nearly one.
pub fn find(source: &Arc<Source>, tree: &Commented) -> Vec<Tag> {
    let mut tags = Vec::new();
    for &comment in &tree.comments {
        let text = source.slice(comment);
        let text = text.strip_suffix("*/").filter(|_| text.starts_with("/*")).unwrap_or(text);
        tags.extend(marks(text).into_iter().filter_map(|mark| Tag::read(source, comment, text, mark)));
    }
    tags
}

/// Whether what follows a tag's braces is more checks, as opposed to prose or another tag.
fn has_more_checks(rest: &str) -> bool {
    let rest = rest.trim_start_matches(|it: char| it.is_whitespace() || ",;*&+".contains(it));
    let is_check = |text: &str| {
        let key = text.split_once(':').map_or("", |(key, _)| key).trim().trim_matches(['"', '\'']);
        CHECKS.contains(&key) || SETTINGS.contains(&key)
    };
    is_check(rest.strip_prefix("and ").unwrap_or(rest).trim_start_matches('{'))
}

impl Tag {
    /// `text` is the comment's. `None` if the mark is a word in a sentence.
    fn read(source: &Arc<Source>, comment: Range, text: &str, mark: std::ops::Range<usize>) -> Option<Self> {
        let (before, word, after) = (&text[..mark.start], &text[mark.clone()], &text[mark.end..]);
        let rest = after.trim_start_matches([' ', '\t', ':', '(', '=', ',']);
        let body = match rest.starts_with('{') {
            true => &rest[..parse::bracketed(rest).unwrap_or(rest.len())],
            false => rest.split(['\n', '\r']).next()?.split(" @").next()?.trim_end(),
        };
        let opens_line = before.rsplit(['\n', '\r']).next()?.trim_matches([' ', '\t', '*', '/', '!']).is_empty();
        let has_checks = has_more_checks(rest) || (body.starts_with('{') && !body.starts_with("{@"));
        let path = body.trim_end_matches([')', '"', '\'', ';']);
        let is_path = SPEC_ENDINGS.iter().any(|ending| path.ends_with(ending));
        let is_apart = after.starts_with(|it: char| it.is_whitespace() || "{:(=".contains(it)) || after.is_empty();
        let is_well_formed =
            word.strip_prefix('@') == Some(NAME) && rest.len() == after.trim_start_matches([' ', '\t']).len();
        let is_meant = match (is_well_formed, word.starts_with('@')) {
            (true, _) => opens_line || ((has_checks || is_path) && before.ends_with([' ', '\t'])),
            (false, true) => has_checks || (opens_line && (body.is_empty() || (is_path && !path.contains(' ')))),
            (false, false) => opens_line && has_more_checks(rest),
        };
        let flaw = match &rest[body.len()..] {
            _ if !is_well_formed => {
                let written = text[mark.start..text.len() - rest.len()].trim_end();
                Some((
                    format!("`{written}` starts no tag"),
                    "write `@bbcheck`, a space, and the checks in `{ }` or a path",
                ))
            }
            more if body.starts_with('{') && has_more_checks(more) => {
                Some(("the checks after this tag's `}` belong to nothing".into(), "put all of them within one `{ }`"))
            }
            _ if !body.starts_with('{') && !is_path && has_checks => {
                Some(("these checks lack their braces".into(), "put them within `{ }`"))
            }
            _ => None,
        };
        let (start, body_start) = (comment.start as usize, comment.start as usize + text.len() - rest.len());
        let mark = source.place(Range::new(start + mark.start, start + mark.end));
        (is_apart && is_meant).then(|| Self {
            mark,
            body: Range::new(body_start, body_start + body.len()),
            comment,
            flaw,
        })
    }

    /// The spec's path from the current folder, unless the checks are written in place.
    pub fn path(&self) -> Option<std::path::PathBuf> {
        let source = &self.mark.source;
        let written = source.slice(self.body).trim_matches(['"', '\'']);
        (!written.is_empty() && !written.starts_with('{')).then(|| self.beside(written))
    }

    /// The reference and the signatures that checks in place name, by their paths from the current folder.
    pub fn named_files(&self) -> Vec<std::path::PathBuf> {
        let Ok(checks) = crate::base::yaml::read(&self.inline()) else { return Vec::new() };
        let rules =
            checks.get("rules").into_iter().flat_map(|rules| rules.one_or_many()).filter(|it| is_signature_file(it));
        let files = checks.get("reference").and_then(|reference| reference.get("file")).into_iter().chain(rules);
        files.map(|file| self.beside(file.key())).collect()
    }

    fn beside(&self, written: &str) -> std::path::PathBuf {
        Path::new(&self.mark.source.path).with_file_name("").join(written)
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
    pub(super) fn tagged_bindings(&self, source: &Arc<Source>, tree: &Commented) -> Vec<Result<SpecBinding>> {
        let loader = Importer::new(self.files.clone());
        let (mut tagged, signatures) = (FxHashSet::default(), Signatures::of(source, &tree.program, &loader));
        let binding = |tag: Tag| {
            if let Some((message, help)) = &tag.flaw {
                return Err(tag.error(message).help(*help));
            }
            let entry = signatures.declarations.at(source, tree.next_token(source, tag.comment.end));
            let entry = entry.ok_or_else(|| {
                let help = "put it above a top-level function or class, or a method of such a class";
                tag.error("no function that bbcheck can check follows this tag").help(help)
            })?;
            if !tagged.insert(entry.range) {
                return Err(tag.error(format!("`{}` has a tag already", entry.name)).help("join the two in one spec"));
            }
            let spec = self.tagged_spec(&tag, &signatures, &entry)?;
            // A spec for `Class.method` keeps its method when a class carries the tag.
            let is_class = matches!(signatures.declarations.function_of(&entry), Some((Function::Class(_), _)));
            let methods = spec.0.entry.iter().filter(|_| is_class);
            let mut patterns: Vec<String> =
                methods.filter_map(|it| Some(format!("{}.{}", entry.pattern(), Pattern(it).method()?))).collect();
            patterns.extend(patterns.is_empty().then(|| entry.pattern()));
            Ok(SpecBinding::tagged(spec, patterns, entry.binding))
        };
        find(source, tree).into_iter().map(binding).collect()
    }

    fn tagged_spec(&self, tag: &Tag, signatures: &Signatures, entry: &Entry) -> Result<Spec> {
        let source = &tag.mark.source;
        match tag.path().map(|path| self.absolute(path)) {
            Some(path) if self.files.is_file(&path) => self.spec(&path),
            Some(path) => {
                Err(tag.error(format!("there is no file `{}`", source.slice(tag.body))).help(self.files.advice(&path)))
            }
            None if source.slice(tag.body).starts_with('{') => {
                Spec::inline(&tag.inline(), signatures.carrier(entry), &SpecLoader::new(self.files.clone()))
            }
            None => Err(tag.error("this tag names no spec").help("add a path, or checks such as `{ pure: true }`")),
        }
    }
}
