//! A review that is ready to post.

use std::io::{self, Write};

use super::review;
use super::text::{passed_over_by_reason, plain, visible, witness_rows};
use crate::verdict::Status;
use crate::verdict::report::{Finding, Report};

/// How many characters of a line of source are quoted.
const LINE_WIDTH: usize = 200;

pub fn write(out: &mut dyn Write, report: &Report) -> io::Result<()> {
    if !report.candidates.is_empty() {
        let rows = review::matrix(report);
        for (index, row) in rows.iter().enumerate() {
            let cell = |text: &String| {
                if index > 0 && text.starts_with("violate") { format!("**{}**", escaped(text)) } else { escaped(text) }
            };
            writeln!(out, "| {} |", row.iter().map(cell).collect::<Vec<_>>().join(" | "))?;
            if index == 0 {
                writeln!(out, "|{}", "---|".repeat(row.len()))?;
            }
        }
        writeln!(out, "\n{}\n", review::conclusions(report, &code).join("\n\n"))?;
    }
    write_details(out, report)
}

/// One record of a batch, which is too long for a matrix.
pub fn write_record(out: &mut dyn Write, report: &Report) -> io::Result<()> {
    for candidate in &report.candidates {
        writeln!(out, "## {}\n", review::verdict_line(candidate, &code, &escaped))?;
    }
    write_details(out, report)
}

pub fn write_unchecked(out: &mut dyn Write, report: &Report) -> io::Result<()> {
    passed_over_by_reason(report, &code).iter().try_for_each(|line| writeln!(out, "{line}\n"))?;
    report.errors.iter().try_for_each(|error| writeln!(out, "**Not checked:** {}\n", prose(&error.to_string())))
}

fn write_details(out: &mut dyn Write, report: &Report) -> io::Result<()> {
    report.findings.iter().try_for_each(|finding| write_finding(out, finding))?;
    let mut open = Vec::new();
    for candidate in report.open_candidates() {
        let point =
            |id: &&str| format!("- {}, {}: {}", code(&candidate.name), escaped(id), prose(candidate.reason(id)));
        open.extend(candidate.ids_with(Status::Unknown).iter().map(point));
    }
    let manual = report.candidates.iter().take(1).flat_map(|candidate| &candidate.manual);
    open.extend(manual.map(|(id, text)| format!("- [ ] {}, to check by hand: {}", escaped(id), prose(text))));
    if open.is_empty() { Ok(()) } else { writeln!(out, "### Left open\n\n{}\n", open.join("\n")) }
}

fn write_finding(out: &mut dyn Write, finding: &Finding) -> io::Result<()> {
    let at = &finding.location;
    match (&finding.candidate, &finding.constraint) {
        (Some(candidate), Some(id)) if finding.is_breach() => {
            writeln!(out, "### {} breaks {}\n", code(candidate), escaped(id))?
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
