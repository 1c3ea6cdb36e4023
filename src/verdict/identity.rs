//! What a finding is known by from one run to the next: its code, and not its line number.

use rustc_hash::FxHashMap;

use super::report::Finding;
use crate::workspace::files::portable;

/// How many characters of a line are kept, spaces apart.
const MAX_CODE: usize = 200;

pub fn first_line(finding: &Finding) -> String {
    let source = &finding.location.place.source;
    shortened(source.slice(source.line_range(finding.location.line)))
}

/// Without what a formatter may change: spaces, semicolons and the kind of quotes.
pub fn without_layout(line: &str) -> String {
    line.replace([' ', ';'], "").replace('\'', "\"")
}

pub fn shortened(line: &str) -> String {
    // A minified line is long, and has many findings, so it is read no further than it is kept.
    let mut last = ' ';
    let spaced = line.trim().chars().map(|it| if it.is_whitespace() { ' ' } else { it });
    let spaced = spaced.filter(|it| (std::mem::replace(&mut last, *it), *it) != (' ', ' '));
    let mut kept = 0;
    let is_kept = |character: &char| {
        kept += usize::from(*character != ' ');
        kept <= MAX_CODE
    };
    spaced.take_while(is_kept).collect()
}

/// Gives out fingerprints, and numbers those that would be alike so that each is unique.
#[derive(Default)]
pub struct Fingerprints(FxHashMap<[u8; 16], u32>);

impl Fingerprints {
    pub fn of(&mut self, finding: &Finding) -> String {
        let [entry, constraint] = [&finding.entry, &finding.constraint].map(|it| it.as_deref().unwrap_or_default());
        // A broken constraint stays the same finding when a later release explains it by another rule.
        let rule = if finding.is_breach() { "" } else { finding.rule };
        self.of_parts(&[
            &portable(&finding.location.file),
            entry,
            constraint,
            rule,
            &without_layout(&first_line(finding)),
        ])
    }

    pub fn of_parts(&mut self, parts: &[&str]) -> String {
        let hash = blake3::hash(parts.join("\0").as_bytes());
        let count = self.0.entry(std::array::from_fn(|at| hash.as_bytes()[at])).or_default();
        *count += 1;
        format!("{}:{count}", &hash.to_hex()[..32])
    }
}
