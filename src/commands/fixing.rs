//! `lint --fix` and `lint --diff`

use std::io::{self, IsTerminal};
use std::path::{MAIN_SEPARATOR, Path};
use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::FxHashSet;
use similar::TextDiff;

use super::output::{self, Sink};
use crate::base::error::{Error, Result};
use crate::base::source::Source;
use crate::commands::fix::{self, Fix, Step};
use crate::formats::text::{counted, plain, visible};
use crate::formats::{Strictness, Totals};
use crate::frontend::input;
use crate::verdict::report::Report;
use crate::workspace::files::{self, Disk, Files};
use crate::workspace::project::{Checker, Selection};

/// Edits the files, and reports on what is left.
pub fn fix(checker: Checker, selection: &Selection) -> Result<Report> {
    if !selection.are_all_files() {
        return Err(Error::new("`--fix` edits files, not standard input or a batch").help("`--diff` prints the edits"));
    }
    let report = selection.check(checker);
    let fixes = fixes(checker, &report);
    if fixes.is_empty() {
        return Ok(report);
    }
    let mut errors = Vec::new();
    for (source, mut fix) in fixes {
        // One edit may mend several candidates.
        let mut seen = FxHashSet::default();
        fix.steps.retain(|step| seen.insert((step.line, step.constraint.clone(), step.advice.clone())));
        match files::rewrite(&source, &fix.text) {
            Ok(()) => fix.steps.iter().for_each(|Step { line, constraint, advice, .. }| {
                output::remark(&plain(&format!("fixed {}:{line} for {constraint}: {advice}", source.path)));
            }),
            Err(error) => errors.push(error),
        }
    }
    let mut report = selection.check(checker);
    report.errors.extend(errors);
    Ok(report)
}

pub fn diff(checker: Checker, selection: &Selection, sink: Sink, strictness: Strictness) -> Result<u8> {
    if !selection.batches.is_empty() {
        return Err(Error::new("`--diff` cannot edit the records of a batch"));
    }
    let report = selection.check(checker);
    let fixes = fixes(checker, &report);
    print_patch(sink, fixes.iter().map(|(source, fix)| (&**source, fix.text.as_str())))?;
    report.errors.iter().for_each(output::complain);
    let edits = fixes.iter().map(|(_, fix)| fix.steps.len()).sum();
    output::remark(&format!("`--fix` would make {} in {}", counted(edits, "edit"), counted(fixes.len(), "file")));
    let mut totals = Totals::default();
    totals.add(&report);
    Ok(totals.exit_status(strictness))
}

/// Prints how each file would change, for `git apply`.
pub fn print_patch<'a>(sink: Sink, edits: impl Iterator<Item = (&'a Source, &'a str)>) -> Result<()> {
    let mut patch: String = edits.filter(|(old, new)| old.text != *new).map(|(old, new)| patch(old, new)).collect();
    if !sink.is_file() && io::stdout().is_terminal() {
        patch = patch.lines().flat_map(|line| line.chars().map(visible).chain(['\n'])).collect();
    }
    sink.print(|out| out.write_all(patch.as_bytes()))
}

fn patch(source: &Source, new: &str) -> String {
    // A patch applies only if its first line is as the file has it.
    let mark = if files::has_utf8_mark(Path::new(&source.path)) { "\u{feff}" } else { "" };
    let (old, new) = (format!("{mark}{}", source.text), format!("{mark}{new}"));
    // Git takes the way from the current folder, and none that goes through a link.
    let real = |path: &str| Disk.real_path(&std::path::absolute(path).unwrap_or_default());
    let way = real(&source.path).strip_prefix(real(".")).map(|way| way.to_string_lossy().replace(MAIN_SEPARATOR, "/"));
    let name = plain(way.as_ref().unwrap_or(&source.path));
    let name = name.trim_start_matches('/');
    TextDiff::from_lines(&old, &new).unified_diff().header(&format!("a/{name}"), &format!("b/{name}")).to_string()
}

/// The code in a task file is a record of what was submitted, so it is left alone.
fn fixes(checker: Checker, report: &Report) -> Vec<(Arc<Source>, Fix)> {
    let proposed = report.findings.iter().filter(|finding| fix::is_proposed(finding));
    let mut sources: Vec<Arc<Source>> = proposed.map(|finding| finding.location.place.source.clone()).collect();
    let mut seen = FxHashSet::default();
    sources.retain(|source| !input::is_yaml(Path::new(&source.path)) && seen.insert(source.path.clone()));
    let mend = |source: Arc<Source>| fix::all(checker, &source).map(|fix| (source, fix));
    sources.into_par_iter().filter_map(mend).collect()
}
