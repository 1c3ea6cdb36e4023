//! `lost-proof` and `dropped-contract`: what a change takes away without breaking anything.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::ignores::Ignore;
use super::lineage::{self, Lineage};
use super::{Project, ignores};
use crate::base::check_result::Cause;
use crate::base::finding;
use crate::base::source::{Place, Source};
use crate::frontend::parse;
use crate::verdict::report::{Candidate, Demand, Finding, Report};
use crate::verdict::{DROPPED_CONTRACT, LOST_PROOF, SYNTAX, Status};

/// Holds the report's candidates against what they were `before`.
pub fn add(project: &Project, before: &[Candidate], report: &mut Report) {
    let accused: FxHashSet<&String> =
        report.findings.iter().filter(|it| it.is_breach()).flat_map(|it| &it.candidate).collect();
    let unparsed: FxHashSet<&String> =
        report.findings.iter().filter(|it| it.rule == SYNTAX).map(|it| &it.location.file).collect();
    let (mut findings, mut comments) = (Vec::new(), Comments::default());
    for lineage in lineage::trace(project, before, &report.candidates) {
        let (Lineage { old, new, .. }, mut gone) = (&lineage, Vec::new());
        for (((id, was), demand), (now, is_whole)) in
            old.constraints.iter().zip(&old.demands).zip(successors(old, *new))
        {
            gone.extend((!is_whole).then_some(id.as_str()));
            let (Some(new), Some((id, status))) = (new, now) else { continue };
            let is_accused = accused.contains(&new.name);
            let loss = match (was, status) {
                // The constraint that masks this one has the finding.
                _ if is_accused && new.causes.contains(&(id.clone(), Cause::Masked)) => None,
                (Status::Proved, Status::Unknown) => Some((format!("`{id}`"), new.reason(id))),
                // A finding that is put up with must not switch off the other checks of its constraint.
                (_, Status::Violated) if !is_accused => {
                    lost_part(demand, new, id).map(|it| (format!("a part of `{id}`"), it))
                }
                _ => None,
            };
            findings.extend(
                loss.map(|(what, reason)| (lost(old, new, id, &what, reason), comments.above(&old.place, LOST_PROOF))),
            );
        }
        // What could not be checked may still be there.
        if !gone.is_empty() && report.errors.is_empty() && !unparsed.contains(&old.file) {
            findings.push((dropped(&lineage, &gone), None));
        }
    }
    for (mut finding, earlier) in findings {
        let file = project.absolute(&finding.location.file);
        // A comment accepts the change that brings it, and no later one.
        let comment = comments.above(&finding.location.place, finding.rule);
        if comment.is_some() && comment == earlier {
            finding.help = Some(format!("to accept that too, add it to the reason in the `{}` comment", ignores::MARK));
        }
        if comment.is_some() && comment != earlier {
            report.ignored += 1;
        } else if let Some(level) = project.severity(&file, finding.rule) {
            finding.severity = level;
            report.findings.push(finding);
        }
    }
}

/// The ignore comments of each text, by its address.
#[derive(Default)]
struct Comments(FxHashMap<*const u8, (Arc<Source>, Vec<Ignore>)>);

impl Comments {
    /// The text of those that name a rule for the line of a place.
    fn above(&mut self, Place { source, range }: &Place, rule: &str) -> Option<Vec<String>> {
        let read = || parse::parse_commented(source).map(|tree| ignores::find(source, &tree)).unwrap_or_default();
        let (_, all) = self.0.entry(source.text.as_ptr()).or_insert_with(|| (source.clone(), read()));
        let own = all.iter().filter(|it| it.name == rule && it.line == source.line_of(range.start));
        Some(Vec::from_iter(own.map(|it| it.comment.clone()))).filter(|texts| !texts.is_empty())
    }
}

/// Why a check of the constraint `id` is undecided, if one of its kind was proved.
fn lost_part<'c>(old: &Demand, new: &'c Candidate, id: &str) -> Option<&'c str> {
    let (demand, _) = new.demands.iter().zip(&new.constraints).find(|(_, own)| own.0 == id)?;
    let was_proved = |kind| old.kinds.iter().zip(&old.results).any(|(own, it)| own == kind && it.0 == Status::Proved);
    let mut checks = demand.kinds.iter().zip(&demand.results);
    checks.find_map(|(kind, (_, reason))| reason.as_deref().filter(|_| was_proved(kind)))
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

fn lost(old: &Candidate, new: &Candidate, id: &str, what: &str, reason: &str) -> Finding {
    let entry = old.entry.as_deref().unwrap_or_default();
    let message = format!("{what} was proved of `{entry}` before this change, and is now undecided: {reason}");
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
