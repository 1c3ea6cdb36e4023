//! Wording that the formats share.

use indexmap::IndexMap;

use crate::base::source::shortened;
use crate::verdict::report::{Finding, PassedOver, Report};

/// Values longer than this are cut short in print. JSON has them as they are.
const MAX_VALUE: usize = 300;
const MAX_PASSED_OVER: usize = 10;

pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// A stand-in for a character that would steer a terminal or reorder the text around it.
pub fn visible(character: char) -> char {
    match character {
        '\t' => '\t',
        '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => '\u{fffd}',
        _ if character.is_control() => '\u{fffd}',
        _ => character,
    }
}

/// Users' text on one line, and harmless to a terminal.
pub fn plain(text: &str) -> String {
    let lines: Vec<&str> = text.lines().map(str::trim_end).collect();
    lines.join(" ").chars().map(visible).collect()
}

pub fn painted(text: &str, style: anstyle::Style, has_colour: bool) -> String {
    if has_colour { format!("{style}{text}{style:#}") } else { text.to_owned() }
}

pub fn passed_over(PassedOver { file, reason }: &PassedOver) -> String {
    plain(&format!("skipped {file}: {reason}"))
}

/// The files that were passed over for each reason, as far as a person would read. `name` prints a file's name.
pub fn passed_over_by_reason(report: &Report, name: &dyn Fn(&str) -> String) -> Vec<String> {
    let mut by_reason: IndexMap<&str, Vec<&str>> = IndexMap::new();
    report.passed_over.iter().for_each(|it| by_reason.entry(&it.reason).or_default().push(&it.file));
    let sentence = |(reason, files): (&str, Vec<&str>)| {
        let names: Vec<String> = files.iter().take(MAX_PASSED_OVER).map(|file| name(file)).collect();
        let rest =
            if files.len() > names.len() { format!(" and {} more", files.len() - names.len()) } else { String::new() };
        format!("Skipped ({reason}): {}{rest}.", names.join(", "))
    };
    by_reason.into_iter().map(sentence).collect()
}

pub fn brief(value: &str) -> String {
    shortened(value, MAX_VALUE)
}

/// The witness as labelled rows.
pub fn witness_rows(finding: &Finding) -> Vec<(&'static str, String)> {
    let Some(witness) = &finding.witness else { return Vec::new() };
    let call = |args: &[String]| {
        format!("{}({})", witness.callee.as_ref().unwrap_or(&finding.callee), brief(&args.join(", ")))
    };
    let when = if witness.overlaps { "meanwhile" } else { "after" };
    let mut rows: Vec<_> = witness.before.iter().map(|args| (when, call(args))).collect();
    rows.insert(if witness.overlaps { 0 } else { rows.len() }, ("input", call(&witness.args)));
    rows.extend(witness.example.iter().map(|id| ("example", id.clone())));
    let [expected, actual] =
        if finding.rule == crate::rules::input_mutation::ID { ["before", "after"] } else { ["expected", "actual"] };
    rows.extend(witness.expected.iter().map(|value| (expected, brief(value))));
    rows.extend(witness.actual.iter().map(|value| (actual, brief(value))));
    rows
}

/// Which constraint is broken, by which function, and what it asks.
pub fn breach(finding: &Finding) -> Option<String> {
    let (who, id) = (finding.title.as_ref()?, finding.constraint.as_ref().filter(|_| finding.is_breach())?);
    let text = finding.constraint_text.clone().or(finding.demand.as_ref().map(|demand| format!("it {demand}")));
    Some(format!("{who} breaks {id}{}", text.map(|text| format!(": {text}")).unwrap_or_default()))
}

/// The whole of a finding in a few lines, for a reader that draws the source itself.
pub fn summary(finding: &Finding) -> String {
    let rows = witness_rows(finding).into_iter().chain(finding.help.clone().map(|help| ("help", help)));
    let lines = [finding.message.clone()].into_iter().chain(breach(finding));
    let lines = lines.chain(rows.map(|(label, value)| format!("{label}: {value}")));
    lines.map(|line| plain(&line)).collect::<Vec<_>>().join("\n")
}
