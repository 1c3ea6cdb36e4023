//! Prints reports in the chosen format as they arrive, and keeps the totals.

use std::io::{self, BufWriter, Write};
use std::path::PathBuf;

use clap::ValueEnum;

use super::output::{self, Sink};
use crate::base::error::Result;
use crate::formats::text::{counted, passed_over, plain};
use crate::formats::{
    Strictness, Totals, github, gitlab, json, jsonl, junit, markdown, outcomes, pretty, review, sarif, short,
};
use crate::verdict::report::Report;

#[derive(Clone, Copy, Default, PartialEq, ValueEnum)]
pub enum Format {
    /// Diagnostics with the source drawn
    #[default]
    Pretty,
    /// One line per finding
    Short,
    /// One document
    Json,
    /// One line of JSON per record or candidate
    Jsonl,
    /// A SARIF 2.1.0 log, for code scanning
    Sarif,
    /// Annotations for GitHub Actions
    Github,
    /// A Code Quality report for GitLab
    Gitlab,
    /// JUnit XML, with a test case for each constraint
    Junit,
    /// A review that is ready to post
    Markdown,
}

impl Format {
    /// Whether a CI service shows it, and so nothing else of the run may be read.
    pub fn is_for_ci(self) -> bool {
        matches!(self, Self::Sarif | Self::Github | Self::Gitlab | Self::Junit)
    }
}

/// The flags that say how and where a report is printed.
#[derive(clap::Args)]
pub struct Destination {
    /// How to print the report
    #[arg(long, value_enum, default_value_t)]
    pub format: Format,
    /// Write the report to this file, in place of standard output
    #[arg(long, short, value_name = "FILE")]
    pub output: Option<PathBuf>,
}

impl Destination {
    pub fn sink(&self) -> Result<Sink> {
        Sink::open(self.output.as_deref())
    }

    /// `is_review` shows verdicts as well as findings.
    pub fn printer(&self, is_review: bool, strictness: Strictness) -> Result<Printer> {
        Ok(Printer::new(self.format, is_review, strictness, self.sink()?))
    }
}

pub struct Printer {
    format: Format,
    /// Whether verdicts are shown as well as findings.
    is_review: bool,
    strictness: Strictness,
    colour: bool,
    out: BufWriter<Sink>,
    document: json::Document,
    log: sarif::Log,
    code_quality: gitlab::CodeQuality,
    suites: junit::Suites,
    pub totals: Totals,
    /// Whether anything was checked. If not, the errors are all there is to say.
    has_results: bool,
    failure: Option<io::Error>,
    is_cut_short: bool,
}

impl Printer {
    fn new(format: Format, is_review: bool, strictness: Strictness, sink: Sink) -> Self {
        let (colour, out) = (sink.wants_colour(), BufWriter::new(sink));
        let (document, log, totals) = (json::Document::new(), sarif::Log::default(), Totals::default());
        Self {
            format,
            is_review,
            strictness,
            colour,
            out,
            document,
            log,
            code_quality: gitlab::CodeQuality::default(),
            suites: junit::Suites::new(),
            totals,
            // These are read by a service, to which a missing report would say nothing.
            has_results: matches!(format, Format::Sarif | Format::Gitlab | Format::Junit),
            failure: None,
            is_cut_short: false,
        }
    }

    /// Whether nobody is reading any more.
    pub fn is_closed(&self) -> bool {
        self.failure.is_some()
    }

    /// Records were given up on, so the run must not pass.
    pub fn note_unchecked(&mut self) {
        self.is_cut_short = true;
    }

    pub fn report(&mut self, report: &Report) {
        self.has_results |= report.errors.is_empty()
            || !report.candidates.is_empty()
            || !report.findings.is_empty()
            || !report.passed_over.is_empty()
            || report.files > report.errors.len().saturating_sub(report.unread);
        self.print(report, |this| match this.format {
            Format::Pretty if this.is_review && !report.candidates.is_empty() => {
                pretty::write_findings(&mut this.out, report, this.colour)?;
                review::write(&mut this.out, report, this.colour)?;
                pretty::write_open_points(&mut this.out, report, true)
            }
            Format::Pretty => pretty::write(&mut this.out, report, this.colour),
            Format::Short => {
                report.passed_over.iter().for_each(|file| output::remark(&format!("note: {}", passed_over(file))));
                short::write(&mut this.out, report)
            }
            Format::Json => this.document.add(&mut this.out, report),
            Format::Jsonl => jsonl::write(&mut this.out, report),
            Format::Sarif => this.log.add(&mut this.out, report),
            Format::Github => github::write(&mut this.out, report),
            Format::Gitlab => this.code_quality.add(&mut this.out, report),
            Format::Junit => this.suites.add(report, this.strictness),
            Format::Markdown if !this.has_results => Ok(()),
            Format::Markdown => markdown::write(&mut this.out, report, this.is_review)
                .and_then(|()| markdown::write_unchecked(&mut this.out, report)),
        });
    }

    /// The report on the record at `line` of a batch.
    pub fn record(&mut self, report: &Report, line: usize, name: &str) {
        self.has_results = true;
        match self.format {
            Format::Jsonl => self.print(report, |this| writeln!(this.out, "{}", jsonl::of_record(report, line, name))),
            Format::Pretty if self.is_review => self.print(report, |this| {
                pretty::write(&mut this.out, report, this.colour)?;
                if outcomes::are_asked_for(report) {
                    review::write_outcomes(&mut this.out, report, this.colour)?;
                }
                report
                    .candidates
                    .iter()
                    .try_for_each(|candidate| writeln!(this.out, "{}", review::verdict_line(candidate, &plain, &plain)))
            }),
            Format::Markdown => self.print(report, |this| {
                markdown::write_record(&mut this.out, report)
                    .and_then(|()| markdown::write_unchecked(&mut this.out, report))
            }),
            _ => self.report(report),
        }
    }

    fn print(&mut self, report: &Report, write: impl FnOnce(&mut Self) -> io::Result<()>) {
        self.totals.add(report);
        report.errors.iter().for_each(output::complain);
        if self.failure.is_none() {
            self.failure = write(self).and_then(|()| self.out.flush()).err();
        }
    }

    /// Says what was left open, and gives the exit status.
    pub fn finish(mut self) -> Result<u8> {
        let closing = self.totals.closing_line();
        if self.has_results {
            self.print(&Report::default(), |this| match this.format {
                Format::Pretty | Format::Markdown => writeln!(this.out, "{closing}"),
                Format::Json => this.document.finish(&mut this.out),
                Format::Sarif => this.log.finish(&mut this.out),
                Format::Gitlab => this.code_quality.finish(&mut this.out),
                Format::Junit => this.suites.finish(&mut this.out),
                Format::Short | Format::Jsonl | Format::Github => Ok(()),
            });
            if !matches!(self.format, Format::Pretty | Format::Markdown) || self.out.get_ref().is_file() {
                output::remark(&closing);
            }
            self.out.into_parts().0.close(self.failure.map_or(Ok(()), Err))?;
        }
        if self.strictness.warnings && self.totals.warnings() > 0 {
            output::remark(&format!(
                "error: {}, and `--deny-warnings` allows none",
                counted(self.totals.warnings(), "warning")
            ));
        }
        Ok(match self.totals.exit_status(self.strictness) {
            0 if self.is_cut_short => 3,
            status => status,
        })
    }
}
