//! The counts behind the exit status and the closing line.

use super::text::counted;
use crate::verdict::report::{Report, Severity};
use crate::verdict::{Status, Verdict};

/// What fails a run, besides a violation and an input that could not be checked.
#[derive(Clone, Copy, Default)]
pub struct Strictness {
    pub undecided: bool,
    pub warnings: bool,
}

#[derive(Default)]
pub struct Totals {
    files: usize,
    traced: bool,
    /// Candidates by verdict.
    verdicts: [usize; 3],
    constraints: usize,
    undecided: usize,
    manual: usize,
    examples_not_run: usize,
    violations: usize,
    warnings: usize,
    errors: usize,
    ignored: usize,
    baselined: usize,
    passed_over: usize,
}

impl Totals {
    pub fn add(&mut self, report: &Report) {
        for candidate in &report.candidates {
            self.verdicts[candidate.verdict as usize] += 1;
            self.constraints += candidate.constraints.len();
            self.undecided += candidate.ids_with(Status::Unknown).len();
            self.manual = self.manual.max(candidate.manual.len());
            self.examples_not_run = self.examples_not_run.max(candidate.examples.total - candidate.examples.run);
        }
        let violations = report.findings.iter().filter(|finding| finding.severity == Severity::Error).count();
        self.violations += violations;
        self.warnings += report.findings.len() - violations;
        self.errors += report.errors.len();
        self.files += report.files;
        self.ignored += report.ignored;
        self.baselined += report.baselined;
        self.passed_over += report.passed_over.len();
        self.traced |= report.traced;
    }

    pub fn exit_status(&self, strictness: Strictness) -> u8 {
        match self {
            Self { errors: 1.., .. } => 2,
            Self { violations: 1.., .. } => 1,
            Self { warnings: 1.., .. } if strictness.warnings => 1,
            Self { undecided: 1.., .. } if strictness.undecided => 3,
            _ => 0,
        }
    }

    /// Whether files were checked without a mistake, and none of them had a contract.
    pub fn lacks_contracts(&self) -> bool {
        self.files > 0 && self.errors == 0 && self.verdicts == [0; 3]
    }

    pub fn warnings(&self) -> usize {
        self.warnings
    }

    /// What was found, and what was left open.
    pub fn closing_line(&self) -> String {
        let asides = [
            (self.ignored, "finding", "ignored"),
            (self.baselined, "finding", "in the baseline"),
            (self.passed_over, "file", "skipped"),
            (self.errors, "input", "not checked"),
        ];
        let aside = |&(count, noun, fate): &(usize, &str, &str)| format!("; {} {fate}", counted(count, noun));
        let failed: String = asides.iter().filter(|(count, ..)| *count > 0).map(aside).collect();
        let candidates: usize = self.verdicts.iter().sum();
        if candidates == 0 {
            let found = format!("{}, {}", counted(self.violations, "error"), counted(self.warnings, "warning"));
            return format!("{}: {found}{failed}; no constraints checked", counted(self.files, "file"));
        }
        let words =
            [(Verdict::Violates, "violate"), (Verdict::Conforms, "conform"), (Verdict::Inconclusive, "inconclusive")];
        let share = |(verdict, plural): (Verdict, &str)| match self.verdicts[verdict as usize] {
            0 => None,
            1 => Some(format!("1 {}", verdict.word())),
            count => Some(format!("{count} {plural}")),
        };
        let shares: Vec<String> = words.into_iter().filter_map(share).collect();
        let mut open = vec![format!("{} of {} undecided", self.undecided, counted(self.constraints, "constraint"))];
        open.extend(
            (self.examples_not_run > 0).then(|| format!("{} not run", counted(self.examples_not_run, "example"))),
        );
        open.extend((self.manual > 0).then(|| format!("{} to check by hand", self.manual)));
        let advice = if !self.traced && self.undecided + self.examples_not_run > 0 { "; use `--trace`" } else { "" };
        format!("{}: {}{failed}. {}{advice}", counted(candidates, "candidate"), shares.join(", "), open.join(", "))
    }
}
