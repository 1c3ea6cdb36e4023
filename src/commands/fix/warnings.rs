//! The edit that a warning comes with, where there is only one way to mend it.

use std::path::Path;

use super::{Fix, Step, apply, is_sound};
use crate::verdict::report::{Finding, Report};
use crate::workspace::project::Checker;

/// The edit is kept if the warning then goes, no other comes, and no constraint is the worse for it.
pub fn mend(checker: Checker, report: &Report, finding: &Finding) -> Option<Fix> {
    let file = &finding.location.place.source;
    let edits: Vec<_> = finding.edits.iter().map(|(place, text)| (place.in_file().range, text.clone())).collect();
    let text = apply(&file.text, Some(edits).filter(|edits| !edits.is_empty())?)?;
    let (advice, line) = (finding.help.clone()?, finding.location.line);
    let step = Step { candidate: String::new(), line, constraint: finding.rule.into(), advice, rivals: Vec::new() };
    let fix = Fix { steps: vec![step], ..Fix::none(checker, Path::new(&file.path), text) };
    let warnings = |report: &Report| report.findings.iter().filter(|it| it.constraint.is_none()).count();
    (warnings(&fix.report) < warnings(report) && is_sound(report, &fix)).then_some(fix)
}
