//! `rules: [RULE…]`: the candidate draws no finding from these rules.

use std::cell::OnceCell;

use rustc_hash::FxHashMap;

use super::{Case, Decision, Finding, warnings};
use crate::spec::Check;
use crate::spec::blame::{CheckId, checks};

/// Adds the findings that the named rules make for other constraints, or with no spec at all.
pub fn decide(case: &Case, decisions: &mut FxHashMap<CheckId, Decision>) {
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
                .chain(warnings(case.source, case.parsed))
                .collect()
        });
        // These two have a check of their own, which looks at the entry alone.
        let is_named = |finding: &&Finding| {
            rules.iter().any(|rule| rule == finding.rule) && !matches!(finding.rule, "loop-bound" | "module-state")
        };
        let findings: Vec<Finding> = drawn.iter().filter(is_named).cloned().collect();
        let own = if findings.is_empty() {
            Decision::Proved("these rules find nothing".into())
        } else {
            Decision::Violated(findings)
        };
        match decisions.remove(&id) {
            Some(earlier) => decisions.insert(id, earlier.and(own)),
            None if rules.iter().any(|rule| rule == "loop-bound" || rule == "module-state") => None,
            None => decisions.insert(id, own),
        };
    }
}
