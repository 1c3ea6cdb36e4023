//! An ignore comment that a change leaves alone covers only what it covered before.

use rustc_hash::{FxHashMap, FxHashSet};

use super::baseline::is_on_same_way;
use super::ignores::MARK;
use super::{Project, lineage};
use crate::verdict::report::{Candidate, Comment, Finding, Ignored, Report};

/// Brings back the silenced findings that are new, as one is that an edit of a callee adds.
pub fn uncover(project: &Project, before: &Report, report: &mut Report) {
    if report.ignored_findings.is_empty() {
        return;
    }
    let by_name: FxHashMap<&String, &Candidate> = before.candidates.iter().map(|it| (&it.name, it)).collect();
    let lineages = lineage::trace(project, &before.candidates, &report.candidates);
    let earlier: FxHashMap<String, &Candidate> =
        lineages.iter().filter_map(|it| Some((it.new?.name.clone(), *by_name.get(&it.old.name)?))).collect();
    let mut past = Past::of(before, &report.comments);
    for Ignored { mut finding, by } in std::mem::take(&mut report.ignored_findings) {
        let owner = finding.candidate.as_ref().and_then(|name| earlier.get(name).copied());
        if by.iter().any(|comment| past.accepts(comment, owner, &finding)) {
            continue;
        }
        report.ignored -= usize::from(!finding.is_further);
        finding.is_further = false;
        finding.help = Some(format!(
            "the code behind this line has changed; if the `{MARK}` comment should cover this too, edit its reason"
        ));
        let is_owner = |it: &&mut Candidate| finding.candidate.as_ref() == Some(&it.name);
        if let Some(Candidate { silenced, .. }) = report.candidates.iter_mut().find(is_owner)
            && let Some(at) = silenced.iter().position(|id| finding.constraint.as_ref() == Some(id))
        {
            silenced.remove(at);
        }
        report.findings.push(finding);
    }
}

/// What the comments silenced before the change. A comment is known by its text, since its file may have moved.
struct Past<'r> {
    findings: FxHashMap<&'r Comment, Vec<&'r Finding>>,
    /// The comments of which there are more now.
    copied: FxHashSet<Comment>,
    /// For each candidate and constraint, the earlier findings that none has been matched with yet.
    left: FxHashMap<(Comment, [Option<String>; 2]), Vec<&'r Finding>>,
}

impl<'r> Past<'r> {
    fn of(before: &'r Report, now: &[Comment]) -> Self {
        let mut findings: FxHashMap<_, Vec<_>> = before.comments.iter().map(|it| (it, Vec::new())).collect();
        for Ignored { finding, by } in &before.ignored_findings {
            by.iter().for_each(|comment| findings.entry(comment).or_default().push(finding));
        }
        let mut gain: FxHashMap<&Comment, isize> = FxHashMap::default();
        now.iter().for_each(|it| *gain.entry(it).or_default() += 1);
        before.comments.iter().for_each(|it| *gain.entry(it).or_default() -= 1);
        let copied = gain.into_iter().filter(|it| it.1 > 0).map(|it| it.0.clone()).collect();
        Self { findings, copied, left: FxHashMap::default() }
    }

    fn accepts(&mut self, comment: &Comment, owner: Option<&Candidate>, new: &Finding) -> bool {
        let Some(all) = self.findings.get(comment) else { return true };
        let own = || all.iter().copied().filter(|it| it.candidate.as_ref() == owner.map(|it| &it.name));
        let was_asked = |id: &String| owner.is_some_and(|it| it.constraints.iter().any(|own| own.0 == *id));
        let is_first_use = all.is_empty() && !new.constraint.as_ref().is_none_or(was_asked);
        if is_first_use || (self.copied.contains(comment) && own().next().is_none()) {
            return true;
        }
        // A candidate or a constraint that is new is held against the findings of the others.
        let known =
            self.left.entry((comment.clone(), [new.candidate.clone(), new.constraint.clone()])).or_insert_with(|| {
                let alike = own().filter(|it| it.constraint == new.constraint).collect();
                [alike, own().collect()].into_iter().find(|it: &Vec<_>| !it.is_empty()).unwrap_or_else(|| all.clone())
            });
        known.iter().position(|old| is_no_worse(old, new)).map(|at| known.remove(at)).is_some()
    }
}

fn is_no_worse(old: &Finding, new: &Finding) -> bool {
    match (&old.cost, &new.cost) {
        _ if old.rule != new.rule => false,
        (Some(old), Some(new)) => new.within(old),
        _ if old.digest.is_some() || new.digest.is_some() => old.digest == new.digest,
        _ => old.message == new.message || is_on_same_way(old, new),
    }
}
