//! Mends each of a file's many candidates in a text of its own, so that an edit does not cost a check of them all.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::{Edit, Fix, Step, apply, in_turn, is_proposed, is_sound, serves_only};
use crate::base::source::{Range, Source};
use crate::commands::compare::code::outline::Outline;
use crate::frontend::input;
use crate::frontend::parse::{self, Statements};
use crate::verdict::report::{Candidate, Report};
use crate::workspace::project::Checker;

/// The file with the edits of all slices, once it has been checked as a whole, and the candidates that a slice could
/// not settle. `None` if the file does not lend itself to this.
pub fn mend(checker: Checker, source: &Arc<Source>, report: &Report) -> Option<(Fix, FxHashSet<String>)> {
    let entries: FxHashSet<_> = report.candidates.iter().map(|candidate| &candidate.entry).collect();
    if entries.len() < report.candidates.len().max(2) || !Arc::ptr_eq(&input::without_fences(source), source) {
        return None;
    }
    let outline = Outline::of(source).ok()?;
    let statements = Statements::of(source, &outline.parsed.program);
    let accused: FxHashSet<&String> =
        report.findings.iter().filter(|it| is_proposed(it)).flat_map(|it| &it.candidate).collect();
    let candidates: Vec<&Candidate> = report.candidates.iter().filter(|it| accused.contains(&it.name)).collect();
    let mended: Vec<_> = candidates.par_iter().map(|it| mend_one(checker, source, &statements, it)).collect();
    let (mut edits, mut steps, mut left) = (BTreeSet::new(), Vec::new(), FxHashSet::default());
    for (candidate, mended) in candidates.into_iter().zip(mended) {
        // A slice does not show who else uses a helper.
        let is_own =
            |(range, _): &Edit| candidate.entry.as_ref().is_some_and(|entry| serves_only(entry, *range, &outline));
        match mended.filter(|(edits, _)| edits.iter().all(is_own)) {
            Some((own_edits, own_steps)) => {
                edits.extend(own_edits);
                steps.extend(own_steps);
            }
            None => _ = left.insert(candidate.name.clone()),
        }
    }
    let text = apply(&source.text, edits.into_iter().collect())?;
    let fix = Fix { steps, ..Fix::none(checker, Path::new(&source.path), text) };
    is_sound(report, &fix).then_some((fix, left))
}

/// The edits are at their places in the whole file.
fn mend_one(
    checker: Checker,
    source: &Source,
    statements: &Statements,
    candidate: &Candidate,
) -> Option<(Vec<Edit>, Vec<Step>)> {
    let kept = statements.slice_at(candidate.place.range.start);
    let text = statements.text(source, &kept, |gap| "\n".repeat(source.line_of(gap.end) - source.line_of(gap.start)));
    let start = Fix::none(checker, Path::new(&source.path), text.clone());
    // Its findings may rest on a function that the slice lacks.
    let own = start.report.candidates.iter().find(|it| it.entry == candidate.entry);
    own.filter(|own| own.constraints == candidate.constraints)?;
    let fix = in_turn(checker, start, &|finding| finding.entry == candidate.entry);
    let pieces = |text: &str| {
        let slice = Source::new(&source.path, text);
        let program = parse::parse_unresolved(&slice).ok()?;
        let (ranges, is_module) = (Statements::of(&slice, &program).ranges, program.is_module());
        (ranges.len() == kept.len() + usize::from(is_module))
            .then(|| ranges.into_iter().map(|it| slice.slice(it).to_owned()).collect::<Vec<_>>())
    };
    let pairs = pieces(&text)?.into_iter().zip(pieces(&fix.text)?).zip(&kept).filter(|((old, new), _)| old != new);
    let edits = pairs.map(|((old, new), at)| difference(&old, &new, statements.ranges[*at].end as usize));
    let steps = fix.steps.into_iter().map(|step| Step { candidate: candidate.name.clone(), ..step });
    Some((edits.collect(), steps.collect()))
}

/// The smallest edit that makes `new` of `old`, which ends at the offset `end`.
fn difference(old: &str, new: &str, end: usize) -> Edit {
    let shared = |pairs: &mut dyn Iterator<Item = (char, char)>| {
        pairs.take_while(|(a, b)| a == b).map(|it| it.0.len_utf8()).sum()
    };
    let head: usize = shared(&mut old.chars().zip(new.chars()));
    let (old, new) = (&old[head..], &new[head..]);
    let tail: usize = shared(&mut old.chars().rev().zip(new.chars().rev()));
    (Range::new(end - old.len(), end - tail), new[..new.len() - tail].to_owned())
}
