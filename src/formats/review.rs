//! What `judge` says of the candidates as a set: the matrix, the conformers, and how the violators do on the examples.

use std::io::{self, Write};

use anstyle::{AnsiColor, Style};

use super::outcomes::{self, Row, Table};
use super::text::{brief, counted, painted, plain};
use crate::base::source::shortened;
use crate::verdict::report::{Candidate, Finding, Outcome, Report};
use crate::verdict::{Status, Verdict};

/// On a terminal: how many characters of a value are shown, and the width beyond which candidates go to a further table.
const CELL_WIDTH: usize = 48;
const TABLE_WIDTH: usize = 120;
const FAILS: &str = "fails: ";
/// For how many of the violators that are easiest to wave through an input is named.
const MAX_DISPROVED: usize = 5;

/// A heading row, and then a row per candidate.
pub fn matrix(report: &Report) -> Vec<Vec<String>> {
    let ids: indexmap::IndexSet<&str> =
        report.candidates.iter().flat_map(|it| &it.constraints).map(|(id, _)| id.as_str()).collect();
    let has_rows = report.candidates.iter().any(|candidate| candidate.examples.run > 0);
    let has_artifacts = report.candidates.iter().any(|candidate| candidate.artifact.is_some());
    // Files that solve one task are told apart by their names. Files of a project are not.
    let mut functions = report.candidates.iter().filter(|it| it.is_named_after_file()).flat_map(|it| &it.entry);
    let has_functions = functions.next().is_some_and(|first| functions.any(|other| other != first));
    let last = [(has_rows, "rows passed"), (has_artifacts, "artifact"), (has_functions, "function")];
    let last = last.into_iter().filter_map(|(is_shown, heading)| is_shown.then_some(heading));
    let heading = ["candidate", "verdict"].into_iter().chain(ids.iter().copied()).chain(last);
    let row = |candidate: &Candidate| {
        let status =
            |id: &&str| candidate.constraints.iter().find(|it| it.0 == *id).map_or("-", |it| it.1.word()).to_owned();
        let passed = has_rows.then(|| format!("{} of {}", candidate.examples.passed, candidate.examples.total));
        [candidate.name.clone(), candidate.verdict.word().to_owned()]
            .into_iter()
            .chain(ids.iter().map(status))
            .chain(passed)
            .chain(has_artifacts.then(|| candidate.artifact.clone().unwrap_or("-".into())))
            .chain(has_functions.then(|| candidate.entry.clone().unwrap_or("-".into())))
            .collect()
    };
    std::iter::once(heading.map(str::to_owned).collect()).chain(report.candidates.iter().map(row)).collect()
}

/// The sentences under the matrix. `name` prints a name or a value.
pub fn conclusions(report: &Report, name: &dyn Fn(&str) -> String) -> Vec<String> {
    let with = |verdict| report.candidates.iter().filter(move |candidate| candidate.verdict == verdict);
    let conforming: Vec<String> = with(Verdict::Conforms).map(|candidate| name(&candidate.name)).collect();
    let mut lines =
        vec![format!("Conforming: {}.", if conforming.is_empty() { "none".into() } else { conforming.join(", ") })];
    let most = with(Verdict::Violates).map(|candidate| candidate.examples.passed).max().unwrap_or(0);
    let easiest: Vec<&Candidate> =
        with(Verdict::Violates).filter(|candidate| candidate.examples.passed == most).collect();
    if let Some(first) = easiest.first().filter(|_| most > 0) {
        let names: Vec<String> = easiest.iter().map(|candidate| name(&candidate.name)).collect();
        let verb = if names.len() == 1 { "passes" } else { "each pass" };
        let rows = counted(first.examples.total, "example");
        lines.push(format!("Easiest to miss: {}, which {verb} {most} of {rows}.", names.join(", ")));
        lines.extend(easiest.iter().take(MAX_DISPROVED).filter_map(|candidate| disproof(candidate, report, name)));
    }
    lines
}

/// The first example that a violator fails, or else what the examples cannot show.
fn disproof(candidate: &Candidate, report: &Report, name: &dyn Fn(&str) -> String) -> Option<String> {
    let who = name(&candidate.name);
    let value = |text: &str| name(&brief(text));
    if let Some(failed) = candidate.outcomes.iter().find(|it| it.passed == Some(false) && !it.is_chosen) {
        let (actual, expected) = (value(failed.actual.as_ref()?), value(failed.expected.as_ref()?));
        let input = value(&format!("({})", failed.args.join(", ")));
        return Some(format!(
            "{who} fails row {}: on {input} the outcome is {actual}, not {expected}.",
            name(&failed.id)
        ));
    }
    let is_its_own = |it: &&Finding| it.is_breach() && it.candidate.as_ref() == Some(&candidate.name);
    let finding = report.findings.iter().find(is_its_own)?;
    let (id, at) = (name(finding.constraint.as_ref()?), &finding.location);
    Some(format!("{who} fails no example, but breaks {id} at {}.", name(&format!("{}:{}", at.file, at.line))))
}

/// One candidate on one line, for a batch, which is too long for a matrix.
pub fn verdict_line(candidate: &Candidate, name: &dyn Fn(&str) -> String, id: &dyn Fn(&str) -> String) -> String {
    let ids =
        candidate.ids_with(if candidate.verdict == Verdict::Violates { Status::Violated } else { Status::Unknown });
    format!("{}: {} {}", name(&candidate.name), candidate.verdict.word(), id(&ids.join(", "))).trim_end().into()
}

pub fn write(out: &mut dyn Write, report: &Report, colour: bool) -> io::Result<()> {
    write_outcomes(out, report, colour)?;
    write_table(out, &matrix(report), colour)?;
    writeln!(out, "\n{}", conclusions(report, &plain).join("\n"))
}

pub fn write_outcomes(out: &mut dyn Write, report: &Report, colour: bool) -> io::Result<()> {
    for table in outcomes::tables(report) {
        let columns = columns(&table);
        let width = |column: &Vec<String>| 2 + column.iter().map(|cell| cell.chars().count()).max().unwrap_or(0);
        let (mut fixed, mut rest) = columns.split_at(3);
        while !rest.is_empty() && !table.rows.is_empty() {
            let mut used: usize = fixed.iter().map(width).sum();
            let count = rest.iter().take_while(|column| (used += width(column), used <= TABLE_WIDTH).1).count().max(1);
            let row = |at: usize| fixed.iter().chain(&rest[..count]).map(|column| column[at].clone()).collect();
            write_table(out, &(0..=table.rows.len()).map(row).collect::<Vec<_>>(), colour)?;
            writeln!(out)?;
            (fixed, rest) = (&fixed[..2], &rest[count..]);
        }
        let notes = table.notes(&plain, &plain);
        if !notes.is_empty() {
            writeln!(out, "{}\n", notes.join("\n"))?;
        }
    }
    Ok(())
}

/// The id, the input and the expected outcome, and then a column per candidate. Each starts with its heading.
fn columns(table: &Table) -> Vec<Vec<String>> {
    let value = |text: &str| shortened(text, CELL_WIDTH);
    let cell = |row: &Row, it: &Outcome| match (it.actual.as_deref(), it.passed, row.own_expectation(it)) {
        (None, ..) => "unknown".into(),
        (Some(actual), _, Some(expected)) => format!("{FAILS}{}, not {}", value(actual), value(expected)),
        (Some(actual), Some(false), _) => format!("{FAILS}{}", value(actual)),
        (actual, Some(true), _) if actual == row.expected => "ok".into(),
        (Some(actual), ..) => value(actual),
    };
    let column = |heading: &str, cell: &dyn Fn(&Row) -> String| {
        std::iter::once(heading.to_owned()).chain(table.rows.iter().map(cell)).collect()
    };
    let mut columns = vec![
        column("row", &|row| row.id.to_owned()),
        column("input", &|row| value(&row.args)),
        column("expected", &|row| row.expected.map_or("-".into(), value)),
    ];
    let own = |(at, candidate): (usize, &&Candidate)| column(&candidate.name, &|row| cell(row, row.cells[at]));
    columns.extend(table.candidates.iter().enumerate().map(own));
    columns
}

pub fn write_table(out: &mut dyn Write, rows: &[Vec<String>], colour: bool) -> io::Result<()> {
    let rows: Vec<Vec<String>> = rows.iter().map(|row| row.iter().map(|cell| plain(cell)).collect()).collect();
    let width = |column: usize| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0);
    let widths: Vec<usize> = (0..rows[0].len()).map(width).collect();
    for row in &rows {
        let cell = |(text, &width): (&String, &usize)| {
            let style = match text.as_str() {
                "violates" | "violated" => AnsiColor::Red.on_default(),
                "inconclusive" | "unknown" => AnsiColor::Yellow.on_default(),
                "conforms" => AnsiColor::Green.on_default(),
                _ if text.starts_with(FAILS) => AnsiColor::Red.on_default(),
                _ => Style::new(),
            };
            painted(&format!("{text:width$}"), style, colour)
        };
        writeln!(out, "{}", row.iter().zip(&widths).map(cell).collect::<Vec<_>>().join("  ").trim_end())?;
    }
    Ok(())
}
