//! Edits that a spec or a warning determines. One for a constraint is kept only if that is then proved.

mod near_misses;
mod reorder;
mod slices;
mod warnings;

use std::path::Path;
use std::sync::Arc;

use rustc_hash::FxHashSet;

use crate::base::error;
use crate::base::source::{Place, Range, Source};
use crate::check::Options;
use crate::commands::compare::code::outline::{Item, Outline};
use crate::frontend::input;
use crate::frontend::parse;
use crate::rules::{check_order, endless_loop, loop_bound};
use crate::verdict::Status;
use crate::verdict::report::{Finding, Report};
use crate::workspace::project::Checker;

/// How many edited texts are analysed for one finding. It may take several edits, as when one defect hides another.
const MAX_TRIES: usize = 24;
/// How many edits are made one after another.
const MAX_EDITS: usize = 100;
/// The rules whose findings may come of a comparison that is off by one.
const BOUNDARY_RULES: [&str; 4] = [loop_bound::ID, "check-boundary", "wrong-result", endless_loop::ID];

type Edit = (Range, String);

pub struct Fix {
    /// The whole file, edited.
    pub text: String,
    pub steps: Vec<Step>,
    report: Report,
}

#[derive(Clone)]
pub struct Step {
    candidate: String,
    pub line: usize,
    pub constraint: String,
    pub advice: String,
    /// The texts with the numbers next to the one that it writes for a constant.
    rivals: Vec<String>,
}

impl Fix {
    fn none(checker: Checker, path: &Path, text: String) -> Self {
        Self { report: checker.check_text(path, &text), text, steps: Vec::new() }
    }
}

/// Mends one finding of `report`, which is the report on the finding's file.
pub fn one(checker: Checker, report: &Report, finding: &Finding) -> Option<Fix> {
    let checker = Checker { options: &Options::default(), ..checker };
    if finding.constraint.is_none() {
        return warnings::mend(checker, report, finding);
    }
    let file = &finding.location.place.source;
    let (mut seen, mut open) = (FxHashSet::from_iter([file.text.clone()]), Vec::<Fix>::new());
    let symptoms = |report: &Report| {
        let broken = report.findings.iter().filter(|it| it.candidate == finding.candidate);
        broken
            .map(|it| (it.constraint.clone(), it.witness.as_ref().map(|it| (it.args.clone(), it.actual.clone()))))
            .collect::<Vec<_>>()
    };
    let (mut steps, mut known, mut next) = (Vec::new(), symptoms(report), proposals(report, finding));
    loop {
        for (text, step) in next {
            if seen.len() > MAX_TRIES || !seen.insert(text.clone()) {
                continue;
            }
            let (after, steps) = (checker.check_text(Path::new(&file.path), &text), [&steps[..], &[step]].concat());
            let fix = Fix { text, steps, report: after };
            if is_sound(report, &fix) {
                // The spec does not determine a number if it is as content with the next.
                let mends = |text: &String| {
                    let after = checker.check_text(Path::new(&file.path), text);
                    is_sound(report, &Fix { text: text.clone(), steps: fix.steps.clone(), report: after })
                };
                return (!fix.steps.last()?.rivals.iter().any(mends)).then_some(fix);
            }
            // An edit that changes no symptom has no place in a fix.
            open.extend((symptoms(&fix.report) != known).then_some(fix));
        }
        let best = (0..open.len()).min_by_key(|&at| open[at].report.findings.len() + open[at].steps.len())?;
        let Fix { steps: taken, report: after, .. } = open.remove(best);
        let own = after.findings.iter().filter(|it| it.candidate == finding.candidate);
        (steps, known, next) = (taken, symptoms(&after), own.flat_map(|it| proposals(&after, it)).collect());
    }
}

/// Mends all that can be mended in one file.
pub fn all(checker: Checker, source: &Arc<Source>) -> Option<Fix> {
    let checker = Checker { options: &Options::default(), ..checker };
    let mut done = Fix::none(checker, Path::new(&source.path), source.text.clone());
    let mut left = None;
    if let Some((merged, others)) = slices::mend(checker, source, &done.report) {
        (done, left) = (merged, Some(others));
    }
    let is_left = |it: &Finding| {
        it.constraint.is_none() || left.as_ref().is_none_or(|left| it.candidate.iter().any(|name| left.contains(name)))
    };
    Some(in_turn(checker, done, &is_left)).filter(|done| !done.steps.is_empty())
}

/// Mends the findings that are wanted one after another, and checks the whole text for each.
fn in_turn(checker: Checker, mut done: Fix, is_wanted: &dyn Fn(&Finding) -> bool) -> Fix {
    let most = done.steps.len() + MAX_EDITS;
    while done.steps.len() < most
        && let Some(next) =
            done.report.findings.iter().filter(|it| is_wanted(it)).find_map(|it| one(checker, &done.report, it))
    {
        done = Fix { steps: [done.steps, next.steps].concat(), ..next };
    }
    done
}

/// Whether there may be a fix. This is cheap, and finding out is not.
pub fn is_proposed(finding: &Finding) -> bool {
    let has_own = finding.rule == check_order::ID || BOUNDARY_RULES.contains(&finding.rule);
    !finding.edits.is_empty() || (finding.is_breach() && has_own)
}

/// Each text that the finding suggests, the likeliest first.
fn proposals(report: &Report, finding: &Finding) -> Vec<(String, Step)> {
    let (true, Some(id)) = (is_proposed(finding), &finding.constraint) else { return Vec::new() };
    let file = &finding.location.place.source;
    let code = input::without_fences(file);
    let Ok(tree) = parse::parse_commented(&code) else { return Vec::new() };
    let in_file = |place: &Place| Some(place.in_file()).filter(|it| it.source.text == file.text).map(|it| it.range);
    let own: Vec<Vec<Edit>> = match &finding.edits[..] {
        [] => reorder::edits(&code, &tree, finding),
        [(place, new)] if is_accident(place.source.slice(place.range), new, finding) => Vec::new(),
        edits => Vec::from_iter(
            edits.iter().map(|(place, text)| Some((in_file(place)?, text.clone()))).collect::<Option<_>>(),
        ),
    };
    let advice = finding.help.as_ref().unwrap_or(&finding.message);
    let mut all: Vec<_> = own.into_iter().map(|edits| (edits, finding.location.line, advice.clone())).collect();

    let warnings = report.findings.iter().filter(|it| it.constraint.is_none() && BOUNDARY_RULES.contains(&it.rule));
    let near = warnings.chain(BOUNDARY_RULES.contains(&finding.rule).then_some(finding));
    let places = near.flat_map(|it| it.related.iter().map(|related| &related.location).chain([&it.location]));
    let suspects: Vec<Range> = places.filter_map(|location| in_file(&location.place)).collect();
    let values = finding.witness.iter().flat_map(|witness| witness.args.iter().chain(&witness.expected));
    let tokens: Vec<&str> = values.flat_map(|value| value.split('"').skip(1).step_by(2)).collect();
    for (range, new) in near_misses::edits(&code, &tree, &suspects, &tokens) {
        let advice = format!("write `{new}` for `{}`", code.slice(range));
        all.push((vec![(range, new)], code.line_of(range.start), advice));
    }
    let entry = report
        .candidates
        .iter()
        .find(|it| Some(&it.name) == finding.candidate.as_ref())
        .and_then(|it| it.entry.as_ref());
    let (Some(entry), Ok(outline)) = (entry, Outline::of(&code)) else { return Vec::new() };
    all.retain(|(edits, ..)| edits.iter().all(|(range, _)| serves_only(entry, *range, &outline)));
    let proposal = |(edits, line, advice): (Vec<Edit>, _, _)| {
        let rivals = match &edits[..] {
            [(range, new)] if is_constant(file.slice(*range)) => {
                let beside = |sign| apply(&file.text, vec![(*range, format!("(({new}) {sign} 1)"))]);
                ['+', '-'].into_iter().filter_map(beside).collect()
            }
            _ => Vec::new(),
        };
        Some((
            apply(&file.text, edits)?,
            Step { candidate: finding.candidate.clone()?, line, constraint: id.clone(), advice, rivals },
        ))
    };
    all.into_iter().filter_map(proposal).collect()
}

fn is_constant(code: &str) -> bool {
    code.parse::<f64>().is_ok() || ["null", "undefined"].contains(&code)
}

/// Whether no other code depends on this place. The spec says nothing of what such code needs.
fn serves_only(entry: &str, place: Range, file: &Outline) -> bool {
    let name = entry.split('.').next().unwrap_or(entry);
    let exports = |item: &Item| file.exports.iter().filter(|it| it.local == item.name).collect::<Vec<_>>();
    let is_entry = |item: &Item| {
        item.name == name
            || item.extends.as_deref() == Some(name)
            || exports(item).iter().any(|it| it.name == name || it.name == "default")
    };
    let Some(edited) = file.items.iter().position(|item| item.range.contains(place)) else { return false };
    let is_private = |item: &Item| exports(item).is_empty() && !file.users(item).is_empty();
    // What nothing else mentions is the entry, by whatever name.
    file.users(&file.items[edited]).is_empty()
        || file.dependents(edited, is_entry).iter().map(|at| &file.items[*at]).all(|it| is_entry(it) || is_private(it))
}

/// Whether an edit could only work by luck, as when it disables a check with a string that never matches, or puts
/// names in alphabetical order. A string is the spec's if it is the wanted outcome, or what the old one misspelt.
fn is_accident(old: &str, new: &str, finding: &Finding) -> bool {
    let (quotes, at) = (['"', '\''], &finding.location.place);
    // A condition on the result refuses this one, and names no other.
    if is_constant(old)
        && finding.witness.as_ref().is_some_and(|it| it.expected.is_none() && it.actual.as_deref() == Some(old))
    {
        return true;
    }
    if old.contains("==") && new.starts_with(['<', '>']) {
        return at.source.slice(at.range).contains(quotes);
    }
    let (token, wanted) = (new.trim_matches(quotes), finding.witness.as_ref().and_then(|it| it.expected.as_ref()));
    new.starts_with(quotes)
        && !wanted.is_some_and(|wanted| wanted.contains(token))
        && error::nearest(old.trim_matches(quotes), [token].into_iter()).is_none()
}

/// `None` if the edits overlap.
fn apply(text: &str, mut edits: Vec<Edit>) -> Option<String> {
    edits.sort();
    let (mut edited, mut copied) = (String::new(), 0);
    for (range, new) in edits {
        edited += text.get(copied..range.start as usize)?;
        edited += &new;
        copied = range.end as usize;
    }
    Some(edited + text.get(copied..)?)
}

/// What the steps aim at is proved, no proof is lost, and nothing new is violated.
fn is_sound(before: &Report, Fix { report: after, steps, .. }: &Fix) -> bool {
    let targets: FxHashSet<(&String, &String)> = steps.iter().map(|it| (&it.candidate, &it.constraint)).collect();
    let is_alike = before.candidates.len() == after.candidates.len() && before.errors.len() == after.errors.len();
    is_alike
        && before.candidates.iter().zip(&after.candidates).all(|(old, new)| {
            let is_target = |id: &String| targets.contains(&(&old.name, id));
            let is_fine = |((id, was), (_, is)): (&(String, Status), &(String, Status))| match (was, is) {
                (_, Status::Proved) => true,
                (Status::Proved, _) => false,
                _ => !is_target(id) && (*is != Status::Violated || *was == Status::Violated),
            };
            old.entry == new.entry && old.constraints.iter().zip(&new.constraints).all(is_fine)
        })
}
