//! A review that is ready to post.

use std::io::{self, Write};

use indexmap::IndexMap;
use rustc_hash::FxHashMap;

use super::outcomes::{self, Row};
use super::review;
use super::text::{brief, passed_over_by_reason, plain, visible, witness_rows};
use crate::verdict::report::{Candidate, Finding, Outcome, Report};
use crate::verdict::{Status, Verdict};

/// How many characters of a line of source are quoted.
const LINE_WIDTH: usize = 200;

/// `is_review` adds each candidate's outcomes, and the grounds for what holds.
pub fn write(out: &mut dyn Write, report: &Report, is_review: bool) -> io::Result<()> {
    if !report.candidates.is_empty() {
        let cell = |index: usize, text: &String| {
            if index > 0 && text.starts_with("violate") { format!("**{}**", escaped(text)) } else { escaped(text) }
        };
        let matrix = review::matrix(report);
        write_table(out, matrix.iter().enumerate().map(|(at, row)| row.iter().map(|it| cell(at, it)).collect()))?;
        writeln!(out, "{}\n", review::conclusions(report, &code).join("\n\n"))?;
    }
    if is_review {
        write_outcomes(out, report)?;
    }
    write_findings(out, report)?;
    if is_review {
        write_grounds(out, report)?;
    }
    write_open_points(out, report)
}

/// One record of a batch, which is too long for a matrix.
pub fn write_record(out: &mut dyn Write, report: &Report) -> io::Result<()> {
    for candidate in &report.candidates {
        writeln!(out, "## {}\n", review::verdict_line(candidate, &code, &escaped))?;
    }
    if outcomes::are_asked_for(report) {
        write_outcomes(out, report)?;
    }
    write_findings(out, report)?;
    write_open_points(out, report)
}

pub fn write_unchecked(out: &mut dyn Write, report: &Report) -> io::Result<()> {
    passed_over_by_reason(report, &code).iter().try_for_each(|line| writeln!(out, "{line}\n"))?;
    report.errors.iter().try_for_each(|error| writeln!(out, "**Not checked:** {}\n", prose(&error.to_string())))
}

/// The first row is the heading. The cells are Markdown already.
fn write_table(out: &mut dyn Write, rows: impl Iterator<Item = Vec<String>>) -> io::Result<()> {
    for (index, row) in rows.enumerate() {
        writeln!(out, "| {} |", row.join(" | "))?;
        if index == 0 {
            writeln!(out, "|{}", "---|".repeat(row.len()))?;
        }
    }
    writeln!(out)
}

fn write_outcomes(out: &mut dyn Write, report: &Report) -> io::Result<()> {
    // A bar ends a cell even within code, and readers differ on how it is escaped there.
    let value = |text: &str| if text.contains('|') { escaped(&brief(text)) } else { code(&brief(text)) };
    let cell = |row: &Row, it: &Outcome| match (it.actual.as_deref(), it.passed, row.own_expectation(it)) {
        (None, ..) => "unknown".into(),
        (Some(actual), _, Some(expected)) => format!("**fails:** {}, not {}", value(actual), value(expected)),
        (Some(actual), Some(false), _) => format!("**fails:** {}", value(actual)),
        (Some(actual), ..) => value(actual),
    };
    let line = |row: &Row| {
        let fixed = [escaped(row.id), value(&row.args), row.expected.map_or("-".into(), value)];
        fixed.into_iter().chain(row.cells.iter().map(|it| cell(row, it))).collect()
    };
    for table in outcomes::tables(report) {
        writeln!(out, "### Outcomes\n")?;
        if !table.rows.is_empty() {
            let heading = ["row", "input", "expected"].into_iter().chain(table.candidates.iter().map(|it| &*it.name));
            write_table(out, [heading.map(escaped).collect()].into_iter().chain(table.rows.iter().map(line)))?;
        }
        table.notes(&code, &prose).iter().try_for_each(|note| writeln!(out, "{note}\n"))?;
    }
    Ok(())
}

/// The ids with this status, by the reason that they share.
fn by_reason(candidate: &Candidate, status: Status) -> impl Iterator<Item = (String, String)> {
    let mut ids: IndexMap<&str, Vec<String>> = IndexMap::new();
    candidate
        .ids_with(status)
        .into_iter()
        .for_each(|id| ids.entry(candidate.reason(id)).or_default().push(escaped(id)));
    ids.into_iter().map(|(reason, ids)| (ids.join(", "), prose(reason)))
}

/// A candidate's name, and its artifact if that has another. A file's name says less than its function's.
fn cited(candidate: &Candidate) -> String {
    match (candidate.artifact.as_ref().filter(|id| **id != candidate.name), candidate.function()) {
        (Some(id), _) => format!("{} (in {})", code(&candidate.name), code(id)),
        (_, Some(name)) if candidate.is_named_after_file() => format!("{} (in {})", code(name), code(&candidate.file)),
        _ => code(&candidate.name),
    }
}

/// Why each constraint is proved, or on what it was tested. The conformers come first.
fn write_grounds(out: &mut dyn Write, report: &Report) -> io::Result<()> {
    let (conformers, others): (Vec<_>, Vec<_>) =
        report.candidates.iter().partition(|candidate| candidate.verdict == Verdict::Conforms);
    for candidate in conformers.into_iter().chain(others) {
        let points = |status: Status| {
            by_reason(candidate, status).map(move |(ids, reason)| format!("- {ids} {}: {reason}", status.word()))
        };
        let points: Vec<String> = points(Status::Proved).chain(points(Status::Tested)).collect();
        let heading = match candidate.verdict {
            _ if points.is_empty() => continue,
            Verdict::Conforms => format!("Why {} conforms", cited(candidate)),
            _ => format!("What holds of {}", cited(candidate)),
        };
        writeln!(out, "### {heading}\n\n{}\n", points.join("\n"))?;
    }
    Ok(())
}

fn write_open_points(out: &mut dyn Write, report: &Report) -> io::Result<()> {
    let mut open = Vec::new();
    for candidate in report.open_candidates() {
        let place = candidate.undecided.first().map(|it| format!(" at {}", code(&it.location.to_string())));
        let point =
            |(ids, reason)| format!("- {}{}, {ids}: {reason}", cited(candidate), place.as_deref().unwrap_or(""));
        open.extend(by_reason(candidate, Status::Unknown).map(point));
    }
    let manual = report.candidates.iter().take(1).flat_map(|candidate| &candidate.manual);
    open.extend(manual.map(|(id, text)| format!("- [ ] {}, to check by hand: {}", escaped(id), prose(text))));
    if !open.is_empty() {
        writeln!(out, "### Left open\n\n{}\n", open.join("\n"))?;
    }
    Ok(())
}

fn write_findings(out: &mut dyn Write, report: &Report) -> io::Result<()> {
    let names: FxHashMap<&String, String> = report.candidates.iter().map(|it| (&it.name, cited(it))).collect();
    report.findings.iter().try_for_each(|it| write_finding(out, it, it.candidate.as_ref().and_then(|it| names.get(it))))
}

fn write_finding(out: &mut dyn Write, finding: &Finding, candidate: Option<&String>) -> io::Result<()> {
    let at = &finding.location;
    match (candidate, &finding.constraint) {
        (Some(candidate), Some(id)) if finding.is_breach() => {
            writeln!(out, "### {candidate} breaks {}\n", escaped(id))?
        }
        _ => writeln!(out, "### {} in {}\n", escaped(&finding.heading()), code(&at.file))?,
    }
    if let Some(text) = &finding.constraint_text {
        writeln!(out, "> {}\n", prose(text))?;
    }
    let hedge = if finding.label.starts_with("likely") { "Likely at " } else { "At " };
    writeln!(
        out,
        "{hedge}{} ({}): {}\n",
        code(&format!("{}:{}", at.file, at.line)),
        finding.rule,
        prose(&finding.message)
    )?;
    let source = &at.place.source;
    let line =
        |number| source.slice(source.line_range(number)).chars().take(LINE_WIDTH).map(visible).collect::<String>();
    let lines: Vec<String> = (at.line..=at.end_line).map(line).collect();
    let indent = lines
        .iter()
        .filter(|it| !it.trim().is_empty())
        .map(|it| it.len() - it.trim_start_matches([' ', '\t']).len())
        .min();
    let quoted =
        lines.iter().map(|it| it.get(indent.unwrap_or(0)..).unwrap_or_default()).collect::<Vec<_>>().join("\n");
    let fence = "`".repeat(longest_run_of_backticks(&quoted).max(2) + 1);
    writeln!(out, "{fence}js\n{quoted}\n{fence}\n")?;
    let related = finding
        .related
        .iter()
        .map(|it| format!("{}: {}", code(&format!("{}:{}", it.location.file, it.location.line)), prose(&it.message)));
    let witness = witness_rows(finding).into_iter().map(|(label, value)| format!("{label}: {}", code(&value)));
    let points: Vec<String> =
        related.chain(witness).chain(finding.help.iter().map(|help| format!("help: {}", prose(help)))).collect();
    if points.is_empty() { Ok(()) } else { writeln!(out, "- {}\n", points.join("\n- ")) }
}

fn longest_run_of_backticks(text: &str) -> usize {
    text.split(|character| character != '`').map(str::len).max().unwrap_or(0)
}

pub fn code(text: &str) -> String {
    let fence = "`".repeat(longest_run_of_backticks(text) + 1);
    let padding = if fence.len() > 1 || text.is_empty() { " " } else { "" };
    format!("{fence}{padding}{}{padding}{fence}", plain(text))
}

/// Text that stays text: no markup, link, mention or table cell can come of it.
pub fn escaped(text: &str) -> String {
    let mut out = String::new();
    let text = plain(text);
    for (at, character) in text.char_indices() {
        let (before, after) = (&text[..at], &text[at + character.len_utf8()..]);
        match character {
            // The first two would open a list, and the next two make a link or an emoji.
            '+' | '-' if before.is_empty() && after.starts_with([' ', '-']) => out.extend(['\\', character]),
            '.' | ')'
                if after.starts_with(' ') && !before.is_empty() && before.bytes().all(|it| it.is_ascii_digit()) =>
            {
                out.extend(['\\', character])
            }
            ':' if after.starts_with("//") || names_emoji(after) => out.push_str(":\u{200b}"),
            '.' if before.ends_with("www") => out.push_str("\u{200b}."),
            '\\' | '`' | '*' | '_' | '[' | ']' | '<' | '>' | '|' | '#' | '&' | '~' | '$' => {
                out.extend(['\\', character])
            }
            '@' => out.push_str("@\u{200b}"),
            _ => out.push(character),
        }
    }
    out
}

fn names_emoji(after_colon: &str) -> bool {
    let rest =
        after_colon.trim_start_matches(|it: char| it.is_ascii_lowercase() || it.is_ascii_digit() || "_+-".contains(it));
    rest.starts_with(':') && after_colon.starts_with(|first: char| first.is_ascii_lowercase())
}

/// As `escaped`, but what stands between a pair of backticks is kept as code.
pub fn prose(text: &str) -> String {
    let parts: Vec<&str> = text.split('`').collect();
    if parts.len().is_multiple_of(2) || parts[1..parts.len().max(2) - 1].iter().any(|part| part.is_empty()) {
        return escaped(text);
    }
    let part = |(index, part): (usize, &&str)| {
        let space = if part.ends_with(' ') { " " } else { "" };
        if index % 2 == 1 { code(part) } else { escaped(part) + space }
    };
    parts.iter().enumerate().map(part).collect()
}
