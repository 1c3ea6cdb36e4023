//! `// bbcheck-ignore RULE_OR_ID: reason`, which silences a finding on the next line.

use std::sync::Arc;

use super::digest::unformatted;
use crate::base::source::{Place, Range, Source};
use crate::frontend::parse::Commented;
use crate::rules;
use crate::verdict::report::{Comment, Finding};

pub const MARK: &str = "bbcheck-ignore";
pub const UNUSED: &str = "unused-ignore";

/// One name in one comment.
pub struct Ignore {
    /// A rule or a constraint's id. It is empty if the comment names nothing.
    pub name: String,
    place: Place,
    /// All that follows the mark, without its spaces.
    pub comment: String,
    /// The line that it speaks of.
    pub line: usize,
    pub is_used: bool,
}

pub fn find(source: &Arc<Source>, tree: &Commented) -> Vec<Ignore> {
    let mut ignores: Vec<Ignore> = Vec::new();
    for &comment in tree.comments.iter().rev() {
        let text = source.slice(comment).trim_end_matches("*/").trim_start_matches(['/', '*']).trim();
        let Some(rest) = text.strip_prefix(MARK).filter(|rest| rest.is_empty() || rest.starts_with([' ', '\t', ':']))
        else {
            continue;
        };
        // Comments on neighbouring lines all speak of the line below the last.
        let next = source.line_of(comment.end) + 1;
        let below = ignores.last().filter(|below| {
            source.slice(source.line_range(next)).trim_start().starts_with('/')
                && source.line_of(below.place.range.start) == next
        });
        let line = below.map_or(next, |below| below.line);
        for name in rest.split(':').next().unwrap_or_default().split(',').map(str::trim).rev() {
            let start = name.as_ptr() as usize - source.text.as_ptr() as usize;
            let range = if name.is_empty() { comment } else { Range::new(start, start + name.len()) };
            ignores.push(Ignore {
                name: name.to_owned(),
                place: source.place(range),
                comment: rest.split_whitespace().collect(),
                line,
                is_used: false,
            });
        }
    }
    ignores.reverse();
    ignores
}

impl Ignore {
    pub fn covers(&self, finding: &Finding) -> bool {
        finding.location.line == self.line
            && (finding.rule == self.name || finding.constraint.as_ref() == Some(&self.name))
    }

    pub fn identity(&self) -> Comment {
        let source = &self.place.source;
        Comment(format!("{}\n{}", self.comment, unformatted(source.slice(source.line_range(self.line)))))
    }

    /// `ids` are those of the file's constraints.
    pub fn unused(&self, ids: &[&str]) -> rules::Finding {
        let (name, known) =
            (self.name.as_str(), || ids.iter().copied().chain(crate::base::pages::ids().collect::<Vec<&str>>()));
        let (message, help) = match name {
            "" => ("this comment names nothing to ignore".into(), format!("write `// {MARK} RULE_OR_ID: reason`")),
            _ if known().any(|id| id == name) => {
                (format!("the next line has no finding of `{name}` to ignore"), "remove the comment".into())
            }
            _ => (
                format!("`{name}` is neither a rule nor a constraint of this file"),
                crate::base::error::nearest(name, known())
                    .map_or_else(|| "remove the comment".into(), |id| format!("did you mean `{id}`?")),
            ),
        };
        rules::Finding::new(UNUSED, self.place.clone(), message, "silences nothing").help(help)
    }
}
