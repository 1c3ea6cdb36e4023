//! What becomes of each finding under ignore comments, severities and the baseline.

use std::collections::BTreeSet;
use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::baseline::Baseline;
use super::ignores::Ignore;
use super::{Checker, Folder, Purpose, digest};
use crate::base::pages;
use crate::verdict::report::{Candidate, Finding, Ignored, Report};
use crate::verdict::{DROPPED_CONTRACT, EXAMPLES, LOST_PROOF, SYNTAX, Status};
use crate::workspace::files::Importer;

/// How a rule's page says that static analysis never makes its findings.
const TRACER_ONLY: &str = "Only the tracer reports this rule";

/// What decides the fate of one file's findings.
pub struct Context {
    /// As reports show it.
    pub name: String,
    pub path: PathBuf,
    pub(super) folder: Arc<Folder>,
    pub ignores: Vec<Ignore>,
}

impl Context {
    fn on_line(&self, line: usize) -> Range<usize> {
        self.ignores.partition_point(|it| it.line < line)..self.ignores.partition_point(|it| it.line <= line)
    }

    /// Takes out the findings that comments silence.
    fn silence(&mut self, findings: &mut Vec<Finding>) -> Vec<Finding> {
        // A comment on a call is out of sight of those who edit the callee, so an id stands for one rule there.
        let key = |it: &Finding| it.elsewhere().next().map(|_| (it.location.line, it.constraint.clone()));
        let mut rules: FxHashMap<_, BTreeSet<&str>> = FxHashMap::default();
        for (key, rule) in findings.iter().filter_map(|it| Some((key(it)?, it.rule))) {
            rules.entry(key).or_default().insert(rule);
        }
        let is_silenced = |finding: &mut Finding| {
            let is_mixed = key(finding).is_some_and(|key| rules[&key].len() > 1);
            let on_line = self.on_line(finding.location.line);
            let covering: Vec<&mut Ignore> =
                self.ignores[on_line].iter_mut().filter(|ignore| ignore.covers(finding)).collect();
            let counts = covering.iter().any(|ignore| !is_mixed || ignore.name == finding.rule);
            if !counts && !covering.is_empty() {
                finding.is_further = false;
                finding.help = Some(format!(
                    "this call breaks several rules; to ignore this one, name `{}` in the comment",
                    finding.rule
                ));
            }
            covering.into_iter().for_each(|ignore| ignore.is_used = true);
            counts
        };
        findings.extract_if(.., is_silenced).collect()
    }
}

impl Checker<'_> {
    fn baseline<'c>(&'c self, context: &'c Context) -> Option<&'c Baseline> {
        let Purpose::Lint(given) = self.purpose else { return None };
        given.or(context.folder.baseline.as_ref().and_then(|found| found.as_deref().ok()))
    }

    /// Whether a baseline lists this file, or is about to.
    pub(super) fn concerns_baseline(&self, context: &Context) -> bool {
        matches!(self.purpose, Purpose::Record) || self.baseline(context).is_some_and(|it| it.lists(&context.path))
    }

    pub(super) fn settle(&self, report: &mut Report, contexts: Vec<Context>) {
        if report.findings.is_empty() && contexts.iter().all(|context| context.ignores.is_empty()) {
            return;
        }
        let mut findings: FxHashMap<String, Vec<Finding>> = FxHashMap::default();
        for finding in std::mem::take(&mut report.findings) {
            findings.entry(finding.location.file.clone()).or_default().push(finding);
        }
        let mut candidates: FxHashMap<String, Vec<&mut Candidate>> = FxHashMap::default();
        for candidate in &mut report.candidates {
            candidates.entry(candidate.file.clone()).or_default().push(candidate);
        }
        let shown = |findings: &[Finding]| findings.iter().filter(|finding| !finding.is_further).count();
        for mut context in contexts {
            let mut own = findings.remove(&context.name).unwrap_or_default();
            let mut candidates = candidates.remove(&context.name).unwrap_or_default();
            let ignored = context.silence(&mut own);
            own.extend(self.unused_ignores(&context, &candidates));
            own.retain_mut(|it| self.set_level(&context, it));
            if self.concerns_baseline(&context) {
                digest::add(&mut own, &candidates, &Importer::new(self.project.files.clone()));
            }
            let mut is_known = self.baseline(&context).map(|baseline| baseline.allowance(&context.path));
            let known: Vec<Finding> =
                own.extract_if(.., |it| it.rule != SYNTAX && is_known.as_mut().is_some_and(|test| test(it))).collect();
            (report.ignored, report.baselined) = (report.ignored + shown(&ignored), report.baselined + shown(&known));
            self.bring_forward(&mut own, ignored.iter().chain(&known), &mut candidates);
            report.findings.extend(own);
            report.comments.extend(context.ignores.iter().map(Ignore::identity));
            report.ignored_findings.extend(self.keep_ignored(&context, ignored, &candidates));
        }
        // What is left lies in a file that was not asked for, such as an import.
        let mut others: Vec<_> = findings.into_iter().collect();
        others.sort_by(|a, b| a.0.cmp(&b.0));
        report.findings.extend(others.into_iter().flat_map(|(_, findings)| findings));
    }

    /// Notes the comments and what they silence, to hold them against the other side of a change.
    fn keep_ignored(&self, context: &Context, mut findings: Vec<Finding>, all: &[&mut Candidate]) -> Vec<Ignored> {
        findings.retain_mut(|it| self.set_level(context, it));
        digest::add_out_of_sight(&mut findings, all, &Importer::new(self.project.files.clone()));
        let ignored = |finding: Finding| {
            let on_line = &context.ignores[context.on_line(finding.location.line)];
            Ignored { by: on_line.iter().filter(|it| it.covers(&finding)).map(Ignore::identity).collect(), finding }
        };
        findings.into_iter().map(ignored).collect()
    }

    /// Gives a rule's finding the level that the settings ask for, or says that the rule is off.
    fn set_level(&self, context: &Context, finding: &mut Finding) -> bool {
        finding.constraint.is_some()
            || self.project.severity(&context.path, finding.rule).map(|level| finding.severity = level).is_some()
    }

    /// Notes what is silenced, and shows the further findings of those constraints.
    fn bring_forward<'f>(
        &self,
        findings: &mut Vec<Finding>,
        silenced: impl Iterator<Item = &'f Finding>,
        candidates: &mut [&mut Candidate],
    ) {
        let mut ids: FxHashMap<&String, Vec<&String>> = FxHashMap::default();
        for (candidate, id) in silenced.filter_map(|it| it.candidate.as_ref().zip(it.constraint.as_ref())) {
            ids.entry(candidate).or_default().push(id);
        }
        for candidate in candidates {
            candidate.silenced = ids.get(&candidate.name).into_iter().flatten().map(|id| (*id).clone()).collect();
        }
        findings.retain_mut(|it| {
            let own = it.candidate.as_ref().and_then(|name| ids.get(name)).zip(it.constraint.as_ref());
            it.is_further &= !own.is_some_and(|(ids, id)| ids.contains(&id));
            !it.is_further || matches!(self.purpose, Purpose::Record)
        });
    }

    /// A comment is unused only if this run could have made its finding.
    fn unused_ignores(&self, context: &Context, candidates: &[&mut Candidate]) -> Vec<Finding> {
        let statuses = || candidates.iter().flat_map(|candidate| &candidate.constraints);
        let ids: Vec<&str> = statuses().map(|(id, _)| id.as_str()).collect();
        let is_untraced = self.options.tracing.is_none() && !candidates.is_empty();
        let may_be_needed = |name: &str| {
            let is_open = |(id, status): &(String, Status)| id == name && *status == Status::Unknown;
            let mut checks = candidates.iter().flat_map(|it| &it.demands).flat_map(|it| &it.results);
            let may_lose = name == LOST_PROOF
                && (checks.any(|it| it.0 == Status::Unknown) || statuses().any(|it| it.1 == Status::Unknown));
            let page = pages::PAGES.iter().find(|page| page.id == name);
            let needs_tracer = name == EXAMPLES || page.is_some_and(|page| page.text.contains(TRACER_ONLY));
            let is_for_other_spec = self.spec.is_some() && (candidates.is_empty() || !ids.contains(&name));
            name == DROPPED_CONTRACT
                || may_lose
                || is_for_other_spec
                || (is_untraced && (needs_tracer || statuses().any(is_open)))
        };
        let unused = context.ignores.iter().filter(|ignore| !ignore.is_used && !may_be_needed(&ignore.name));
        unused.map(|ignore| Finding::of(&ignore.unused(&ids))).collect()
    }
}
