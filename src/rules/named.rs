//! `rules: [RULE…]`: the candidate draws no finding from these rules or signatures.

use std::cell::OnceCell;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::{Case, Decision, Finding, warnings};
use crate::error::Result;
use crate::signatures;
use crate::spec::Check;
use crate::spec::blame::{CheckId, checks};
use crate::syntax::{self, Entry, Pattern};

/// Adds the findings that the named rules make for other constraints, or with no spec at all.
pub fn decide(case: &Case, unasked: &OnceCell<Vec<Finding>>, decisions: &mut FxHashMap<CheckId, Decision>) {
    let drawn = OnceCell::new();
    for (id, check) in checks(case.spec) {
        let Check::Rules(rules) = check else { continue };
        let drawn: &Vec<Finding> = drawn.get_or_init(|| {
            let mut others: Vec<_> = decisions
                .iter()
                .filter_map(
                    |(id, decision)| {
                        if let Decision::Violated(findings) = decision { Some((id, findings)) } else { None }
                    },
                )
                .collect();
            others.sort_by_key(|(id, _)| **id);
            others
                .into_iter()
                .flat_map(|(_, findings)| findings.clone())
                .chain(unasked.get_or_init(|| warnings(case.source, case.parsed)).clone())
                .collect()
        });
        // These two have a check of their own, which looks at the entry alone.
        let is_named = |finding: &&Finding| {
            rules.iter().any(|rule| rule == finding.rule) && !matches!(finding.rule, "loop-bound" | "module-state")
        };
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
        let own = match obstacle {
            _ if !findings.is_empty() => Decision::Violated(findings),
            Some(reason) => Decision::Unknown(reason),
            None => Decision::Proved("these rules find nothing".into()),
        };
        match decisions.remove(&id) {
            Some(earlier) => decisions.insert(id, earlier.and(own)),
            None if rules.iter().any(|rule| rule == "loop-bound" || rule == "module-state") => None,
            None => decisions.insert(id, own),
        };
    }
}

/// Whether it lies in another candidate of the same file, which this one does not mention.
fn belongs_to_a_rival(case: &Case, finding: &Finding) -> bool {
    let extent = |entry: &Entry| syntax::function_of(&case.parsed.program, entry).map(|(_, extent)| extent);
    let own = extent(case.entry).unwrap_or_default();
    let is_rival = |entry: &Entry| {
        extent(entry).is_some_and(|other| other != own && other.contains(finding.place.range))
            && !Pattern(&entry.name).is_mentioned(case.source.slice(own))
    };
    Arc::ptr_eq(&finding.place.source, case.source)
        && syntax::find_entries(case.parsed, &case.spec.entry).iter().any(is_rival)
}
