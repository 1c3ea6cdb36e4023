//! What `judge` says of the candidates as a set: the matrix, the conformers, and how the violators do on the examples.

use std::io::{self, Write};

use anstyle::{AnsiColor, Style};

use super::text::{counted, painted, plain};
use crate::verdict::report::{Candidate, Report};
use crate::verdict::{Status, Verdict};

/// A heading row, and then a row per candidate.
pub fn matrix(report: &Report) -> Vec<Vec<String>> {
    let ids: indexmap::IndexSet<&str> =
        report.candidates.iter().flat_map(|it| &it.constraints).map(|(id, _)| id.as_str()).collect();
    let has_rows = report.candidates.iter().any(|candidate| candidate.examples.run > 0);
    let heading =
        ["candidate", "verdict"].into_iter().chain(ids.iter().copied()).chain(has_rows.then_some("rows passed"));
    let row = |candidate: &Candidate| {
        let status =
            |id: &&str| candidate.constraints.iter().find(|it| it.0 == *id).map_or("-", |it| it.1.word()).to_owned();
        let passed = has_rows.then(|| format!("{} of {}", candidate.examples.passed, candidate.examples.total));
        [candidate.name.clone(), candidate.verdict.word().to_owned()]
            .into_iter()
            .chain(ids.iter().map(status))
            .chain(passed)
            .collect()
    };
    std::iter::once(heading.map(str::to_owned).collect()).chain(report.candidates.iter().map(row)).collect()
}

/// The sentences under the matrix. `name` prints a candidate's name.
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
        lines.push(format!("Easiest to wave through: {}, which {verb} {most} of {rows}.", names.join(", ")));
    }
    lines
}

/// One candidate on one line, for a batch, which is too long for a matrix.
pub fn verdict_line(candidate: &Candidate, name: &dyn Fn(&str) -> String, id: &dyn Fn(&str) -> String) -> String {
    let ids =
        candidate.ids_with(if candidate.verdict == Verdict::Violates { Status::Violated } else { Status::Unknown });
    format!("{}: {} {}", name(&candidate.name), candidate.verdict.word(), id(&ids.join(", "))).trim_end().into()
}

pub fn write(out: &mut dyn Write, report: &Report, colour: bool) -> io::Result<()> {
    let rows: Vec<Vec<String>> =
        matrix(report).iter().map(|row| row.iter().map(|cell| plain(cell)).collect()).collect();
    let width = |column: usize| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0);
    let widths: Vec<usize> = (0..rows[0].len()).map(width).collect();
    for row in &rows {
        let cell = |(text, &width): (&String, &usize)| {
            let style = match text.as_str() {
                "violates" | "violated" => AnsiColor::Red.on_default(),
                "inconclusive" | "unknown" => AnsiColor::Yellow.on_default(),
                "conforms" => AnsiColor::Green.on_default(),
                _ => Style::new(),
            };
            painted(&format!("{text:width$}"), style, colour)
        };
        writeln!(out, "{}", row.iter().zip(&widths).map(cell).collect::<Vec<_>>().join("  ").trim_end())?;
    }
    writeln!(out, "\n{}", conclusions(report, &plain).join("\n"))
}
