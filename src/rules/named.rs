//! `rules: [RULE…]`: the candidate draws no finding from these rules or signatures.

use std::cell::OnceCell;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::context::RuleContext;
use super::structural::{check_behind, meanings};
use super::warnings::Doubt;
use super::{Case, Cause, CheckResult, Finding, warnings};
use super::{behaviour, boolean_comparator, check_order, endless_loop, loop_bound, sentinel_return};
use crate::base::error::Result;
use crate::base::source::Source;
use crate::frontend::parse::{self, Entry, Parsed, Pattern};
use crate::signatures;
use crate::spec::blame::{CheckId, checks};
use crate::spec::{Check, Spec};

/// Adds the findings that the named rules make for other constraints, or with no spec at all.
pub fn decide(
    case: &Case,
    cx: &RuleContext,
    unasked: &OnceCell<Vec<Finding>>,
    decisions: &mut FxHashMap<CheckId, CheckResult>,
) {
    let drawn = OnceCell::new();
    for (id, check) in checks(case.spec) {
        let Check::Rules(rules) = check else { continue };
        let drawn: &Vec<Finding> = drawn.get_or_init(|| {
            let mut others: Vec<_> =
                decisions
                    .iter()
                    .filter_map(|(id, decision)| {
                        if let CheckResult::Violated(findings) = decision { Some((id, findings)) } else { None }
                    })
                    .collect();
            others.sort_by_key(|(id, _)| **id);
            others
                .into_iter()
                .flat_map(|(_, findings)| findings.clone())
                .chain(unasked.get_or_init(|| warnings(case.source, case.parsed)).clone())
                .collect()
        });
        // A rule that stands for a check is decided as that, which looks at the entry alone.
        let has_check = |rule: &str| rule == loop_bound::ID || check_behind(rule).is_some();
        let is_named = |finding: &&Finding| rules.iter().any(|rule| rule == finding.rule) && !has_check(finding.rule);
        let (mut findings, mut obstacle) = (drawn.iter().filter(is_named).cloned().collect::<Vec<_>>(), None);
        for named in rules.iter().filter_map(|rule| signatures::named(rule, case.spec)) {
            match named.and_then(|all| {
                all.iter().map(|it| signatures::scan_source(case.source, it)).collect::<Result<Vec<_>>>()
            }) {
                Ok(hits) => findings.extend(hits.into_iter().flatten()),
                Err(error) => obstacle = Some(error.to_string()),
            }
        }
        findings.retain(|finding| !belongs_to_a_rival(case, finding));
        // Where a rule reports on a check, only a failing input breaks it.
        let is_hint = |it: &mut Finding| match it.rule {
            sentinel_return::ID | check_order::ID => it.witness.is_none(),
            boolean_comparator::ID => boolean_comparator::has_own_sort(cx.program),
            _ => false,
        };
        let hints: Vec<Finding> = findings.extract_if(.., is_hint).collect();
        let own = match obstacle {
            _ if !findings.is_empty() => CheckResult::Violated(findings),
            Some(reason) => CheckResult::Unknown(Cause::AnalysisLimit, reason),
            None => rules
                .iter()
                .find_map(|rule| lacks_grounds(rule, case.spec, decisions))
                .or_else(|| hints.first().map(unconfirmed))
                .or_else(|| rules.iter().filter(|rule| !has_check(rule)).find_map(|rule| unexamined(rule, case, cx)))
                .unwrap_or_else(|| CheckResult::Proved("these rules find none of the mistakes that they know".into())),
        };
        match decisions.remove(&id) {
            Some(earlier) => decisions.insert(id, earlier.and(own)),
            // The entry could not be followed, so the rules that look at it did not run.
            None if own.findings().is_empty() && (loop_bound::is_named(check) || !meanings(check).is_empty()) => None,
            None => decisions.insert(id, own),
        };
    }
}

fn unconfirmed(warning: &Finding) -> CheckResult {
    let place = warning.place.in_file();
    let (path, line) = (&place.source.path, place.source.line_of(place.range.start));
    let reason = format!("`{}` warns of {path}:{line}, but no failing input is known", warning.rule);
    CheckResult::unknown(Cause::NoProof, reason)
}

/// Warnings look at one file, and only where a quick survey leads them, which is too little for a proof.
fn unexamined(rule: &str, case: &Case, cx: &RuleContext) -> Option<CheckResult> {
    let within = |source: &Arc<Source>, parsed: &Parsed| {
        Some(match warnings::doubt(rule, source, parsed, |it| !belongs_to_a_rival(case, it))? {
            Doubt::Finding(finding) => unconfirmed(&finding),
            Doubt::CutShort(range) => {
                let place = source.place(range).in_file();
                let (path, line) = (&place.source.path, place.source.line_of(place.range.start));
                let reason = format!("the code at {path}:{line} is too long or intricate for `{rule}` to examine");
                CheckResult::unknown(Cause::AnalysisLimit, reason)
            }
        })
    };
    // A file's imports are linked straight after it.
    let mut imported = cx.program.units.iter().skip(cx.entry.unit.0 as usize + 1).map(|unit| &unit.source);
    within(case.source, case.parsed).or_else(|| imported.find_map(|it| within(it, &parse::parse(it).ok()?)))
}

/// The checks whose violations a rule words, if it finds nothing without them.
fn grounds(rule: &str) -> Option<fn(&Check) -> bool> {
    Some(match rule {
        "time-bound" => |check| matches!(check, Check::Time(_)),
        "measured-growth" => |check| matches!(check, Check::Time(_) | Check::Space(_)),
        "forbidden-call" => |check| matches!(check, Check::Forbid(_)),
        check_order::ID => |check| matches!(check, Check::Order(_)),
        "check-boundary" | "missing-check" | "extra-check" => {
            |check| matches!(check, Check::Guards(_) | Check::Otherwise(_))
        }
        "unlisted-result" => |check| matches!(check, Check::ResultOneOf(_)),
        sentinel_return::ID => behaviour::forbids_sentinels,
        "wrong-result" | "update-order" | "counterexample" | "divergence" => Check::is_behavioural,
        endless_loop::ID => implies_an_end,
        "load" | "unknown-name" | "outside-examples" | "unused-ignore" | "unused-spec" | "lost-proof"
        | "dropped-contract" => |_| false,
        _ => return None,
    })
}

/// Whether only a function that ends on every input meets a check. A bound on time does not show that, since it counts
/// steps as if no counter were rounded, and nor does a reference, which may not end either.
fn implies_an_end(check: &Check) -> bool {
    use Check::*;
    matches!(check, Ensures(_) | FirstIndex { .. })
        || matches!(check, ResultRange { .. } | ResultOneOf(_) | ResultNever(_) | ResultType(_))
}

/// Why the silence of a rule shows nothing: no check puts it to work, or one that does is undecided.
fn lacks_grounds(rule: &str, spec: &Spec, decisions: &FxHashMap<CheckId, CheckResult>) -> Option<CheckResult> {
    let is_ground = grounds(rule)?;
    let mut ids = checks(spec).filter(|(_, check)| is_ground(check)).map(|(id, _)| id).peekable();
    if ids.peek().is_none() {
        let reason = format!(
            "`{rule}` reports on a kind of check that this spec lacks; `bbcheck explain {rule}` shows what to add"
        );
        return Some(CheckResult::unknown(Cause::IncompleteSpec, reason));
    }
    // A loop may run for ever in ways that the warning does not know.
    if rule == endless_loop::ID {
        let is_shown =
            spec.driver.is_none() && ids.any(|id| matches!(decisions.get(&id), Some(CheckResult::Proved(_))));
        let reason = "no check on every result of the entry is proved, so a loop may not end";
        return (!is_shown).then(|| CheckResult::unknown(Cause::NoProof, reason));
    }
    ids.find_map(|id| {
        let cause = decisions.get(&id).map_or(Some(Cause::UnseenCode), CheckResult::cause)?;
        let reason = format!("`{rule}` reports on {}, which is undecided", spec.constraints[id.constraint].id);
        Some(CheckResult::unknown(if cause == Cause::Masked { Cause::NoProof } else { cause }, reason))
    })
}

/// Whether it lies in another candidate of the same file, which this one does not mention.
fn belongs_to_a_rival(case: &Case, finding: &Finding) -> bool {
    let extent = |entry: &Entry| parse::function_of(&case.parsed.program, entry).map(|(_, extent)| extent);
    let own = extent(case.entry).unwrap_or_default();
    let is_rival = |entry: &Entry| {
        extent(entry).is_some_and(|other| other != own && other.contains(finding.place.range))
            && !Pattern(&entry.name).is_mentioned(case.source.slice(own))
    };
    Arc::ptr_eq(&finding.place.source, case.source)
        && parse::find_entries(case.parsed, &case.spec.entry).iter().any(is_rival)
}
