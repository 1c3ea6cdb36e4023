//! An ignore comment that a change leaves alone covers only what it covered before.

use rustc_hash::FxHashMap;

use super::baseline::is_same_defect;
use super::ignores::MARK;
use crate::verdict::report::{CommentedLine, Finding, Report};

/// Brings back the silenced findings that are new, as one is that an edit of a callee adds.
pub fn uncover(before: &[CommentedLine], report: &mut Report) {
    let mut earlier: FxHashMap<_, Vec<&CommentedLine>> = FxHashMap::default();
    before.iter().rev().for_each(|line| earlier.entry((line.file.clone(), line.text.clone())).or_default().push(line));
    for CommentedLine { file, text, findings } in std::mem::take(&mut report.commented) {
        let Some(old) = earlier.get_mut(&(file, text)).and_then(Vec::pop) else { continue };
        for mut finding in added(&old.findings, findings) {
            report.ignored -= usize::from(!finding.is_further);
            finding.is_further = false;
            finding.help = Some(format!("this is new; to ignore it too, add it to the reason in the `{MARK}` comment"));
            report.findings.push(finding);
        }
    }
}

/// Constraints may be renamed or added, so one that is new is held against the findings of all the others.
fn added(old: &[Finding], mut new: Vec<Finding>) -> Vec<Finding> {
    let mut left: FxHashMap<_, Vec<&Finding>> = FxHashMap::default();
    new.retain(|finding| {
        let owner = |it: &Finding| (it.entry.clone(), it.constraint.clone());
        let known = left.entry(owner(finding)).or_insert_with(|| {
            let own: Vec<&Finding> = old.iter().filter(|it| owner(it) == owner(finding)).collect();
            if own.is_empty() { old.iter().collect() } else { own }
        });
        known.iter().position(|it| is_same_defect(it, finding)).map(|at| known.remove(at)).is_none()
    });
    new
}
