//! `lost-proof` and `dropped-contract`: what a change takes away without breaking anything.

use rustc_hash::{FxHashMap, FxHashSet};

use super::lineage::{self, Lineage};
use super::{Project, ignores};
use crate::base::check_result::Cause;
use crate::base::finding;
use crate::frontend::parse;
use crate::verdict::report::{Candidate, Demand, Finding, Report};
use crate::verdict::{DROPPED_CONTRACT, LOST_PROOF, SYNTAX, Status};

/// Holds the report's candidates against what they were `before`.
pub fn add(project: &Project, before: &[Candidate], report: &mut Report) {
    let accused: FxHashSet<&String> =
        report.findings.iter().filter(|it| it.is_breach()).flat_map(|it| &it.candidate).collect();
    let unparsed: FxHashSet<&String> =
        report.findings.iter().filter(|it| it.rule == SYNTAX).map(|it| &it.location.file).collect();
    let mut findings = Vec::new();
    for lineage in lineage::trace(project, before, &report.candidates) {
        let (Lineage { old, new, .. }, mut gone) = (&lineage, Vec::new());
        for ((id, was), (now, is_whole)) in old.constraints.iter().zip(successors(old, *new)) {
            gone.extend((!is_whole).then_some(id.as_str()));
            let (Status::Proved, Some(new), Some((id, Status::Unknown))) = (was, new, now) else { continue };
            // The constraint that masks this one has the finding.
            let is_masked = new.causes.contains(&(id.clone(), Cause::Masked)) && accused.contains(&new.name);
            findings.extend((!is_masked).then(|| lost(old, new, id)));
        }
        // What could not be checked may still be there.
        if !gone.is_empty() && report.errors.is_empty() && !unparsed.contains(&old.file) {
            findings.push(dropped(&lineage, &gone));
        }
    }
    let mut comments = FxHashMap::default();
    for mut finding in findings {
        let (source, file) = (&finding.location.place.source, project.absolute(&finding.location.file));
        let read = || parse::parse_commented(source).map(|tree| ignores::find(source, &tree)).unwrap_or_default();
        let comments = comments.entry(source.text.as_ptr()).or_insert_with(|| (source.clone(), read()));
        if comments.1.iter().any(|comment| comment.name == finding.rule && comment.covers(&finding)) {
            report.ignored += 1;
        } else if let Some(level) = project.severity(&file, finding.rule) {
            finding.severity = level;
            report.findings.push(finding);
        }
    }
}

/// For each old constraint, the new one of its id, and whether that still has every kind of check that it had.
fn successors<'c>(old: &Candidate, new: Option<&'c Candidate>) -> Vec<(Option<&'c (String, Status)>, bool)> {
    let mut left: Vec<_> = new.iter().flat_map(|new| new.demands.iter().zip(&new.constraints)).collect();
    let mut found = vec![(None, false); old.demands.len()];
    // Several specs may use one id.
    for is_whole in [true, false] {
        for (demand, slot) in old.demands.iter().zip(&mut found).filter(|(_, slot)| slot.0.is_none()) {
            let fits = |own: &Demand| {
                own.id == demand.id && (!is_whole || demand.kinds.iter().all(|it| own.kinds.contains(it)))
            };
            if let Some(at) = left.iter().position(|(own, _)| fits(own)) {
                *slot = (Some(left.remove(at).1), is_whole);
            }
        }
    }
    // Its checks may have gone into new constraints, as those of `deterministic` go into `pure`.
    for (demand, slot) in old.demands.iter().zip(&mut found).filter(|(_, slot)| slot.0.is_none()) {
        let heirs =
            demand.kinds.iter().map(|kind| left.iter().find(|(own, _)| own.kinds.contains(kind)).map(|it| it.1));
        let weakest =
            heirs.collect::<Option<Vec<_>>>().and_then(|all| all.into_iter().min_by_key(|(_, status)| *status));
        *slot = (weakest, weakest.is_some());
    }
    found
}

fn lost(old: &Candidate, new: &Candidate, id: &str) -> Finding {
    let entry = old.entry.as_deref().unwrap_or_default();
    let message =
        format!("`{id}` was proved of `{entry}` before this change, and is now undecided: {}", new.reason(id));
    let help = format!("to accept that, write `// {} {LOST_PROOF}: reason` above this line", ignores::MARK);
    let finding = finding::Finding::new(LOST_PROOF, new.place.clone(), message, "no longer proved").help(help);
    Finding { constraint: Some(id.to_owned()), candidate: Some(new.name.clone()), ..Finding::of(&finding) }
}

fn dropped(&Lineage { old, new, ref remains }: &Lineage, gone: &[&str]) -> Finding {
    let (entry, ids) = (old.entry.as_deref().unwrap_or_default(), gone.join("`, `"));
    let (place, message, label) = match new.map(|new| new.place.clone()).or(remains.clone()) {
        Some(place) => (
            place,
            format!("`{entry}` is no longer held to what `{ids}` asked"),
            "had that contract before this change",
        ),
        None => {
            (old.place.clone(), format!("`{entry}` has gone, and with it `{ids}`"), "as it stood before this change")
        }
    };
    let finding =
        finding::Finding::new(DROPPED_CONTRACT, place, message, label).help("if that was not meant, put it back");
    let constraint = if let [only] = gone { Some((*only).to_owned()) } else { None };
    Finding { constraint, candidate: Some(new.unwrap_or(old).name.clone()), ..Finding::of(&finding) }
}
