//! What is known of the function that a call names or a line declares: its effects and cost, and each constraint's status.

use std::fmt::Display;

use lsp_types::{Hover, HoverContents, HoverParams, MarkupContent, MarkupKind};

use super::positions;
use super::workspace::Workspace;
use crate::base::markdown;
use crate::base::source::Place;
use crate::formats::markdown::{code, escaped, prose};
use crate::frontend::parse;
use crate::rules::infer::{Estimate, Inferred, infer_at, infer_callee};
use crate::verdict::report::{Candidate, Report};
use crate::workspace::files::Importer;

pub fn at(workspace: &mut Workspace, params: HoverParams) -> Option<Hover> {
    let asked = params.text_document_position_params;
    workspace.check(&asked.text_document.uri);
    let document = workspace.document(&asked.text_document.uri)?;
    let (source, report, offset) = (&document.source, document.report.as_ref()?, document.offset(asked.position));
    // The rest of the body is left to the language's own server.
    let is_here = |place: &Place| source.line_of(place.range.start) == source.line_of(offset);
    let parsed = document.is_code.then(|| parse::parse(source).ok()).flatten();
    let loader = Importer::new(workspace.project.files.clone());
    let hover = |place: &Place, text: String| {
        let (kind, value) = match workspace.client.takes_markdown {
            true => (MarkupKind::Markdown, text),
            false => (MarkupKind::PlainText, markdown::as_plain_text(&text)),
        };
        Hover {
            contents: HoverContents::Markup(MarkupContent { kind, value }),
            range: Some(document.shift(positions::range(place))),
        }
    };
    if let Some((callee, name)) = parsed.as_ref().and_then(|_| infer_callee(source, &loader, offset)) {
        return Some(hover(&source.place(name), facts(&callee)));
    }
    let infer = |parsed: parse::Parsed| {
        // The cursor may be on `export` or `const`, which are outside the function.
        let line = source.line_range(source.line_of(offset));
        let first_token = line.end - source.slice(line).trim_start().len() as u32;
        let name = parse::Declarations::of(&parsed.program).at(source, first_token).map(|entry| entry.range.start);
        infer_at(source, &loader, offset).or_else(|| infer_at(source, &loader, name?))
    };
    let inferred = parsed.and_then(infer).filter(|it| is_here(&it.place));
    let candidates = report.candidates.iter().filter(|it| it.entry.is_some() && is_here(&it.place));
    let mut places = inferred.iter().map(|it| &it.place).chain(candidates.clone().map(|it| &it.place));
    let place = places.next()?;
    let sections: Vec<String> = inferred.iter().map(facts).chain(candidates.map(|it| statuses(it, report))).collect();
    Some(hover(place, sections.join("\n\n")))
}

fn facts(inferred: &Inferred) -> String {
    fn bound<T: Display>(estimate: &Estimate<T>) -> String {
        match &estimate.value {
            Some(value) if estimate.is_tight => code(&value.to_string()),
            Some(value) => format!("at most {}", code(&value.to_string())),
            None => format!("unknown, as {}", prose(&estimate.reason)),
        }
    }
    let doubt = inferred.open_effect().map(|reason| format!("; {}", prose(reason))).unwrap_or_default();
    format!(
        "{}\n\n- effects: {}{doubt}\n- passes: {}\n- time: {}\n- space: {}",
        code(&inferred.name),
        inferred.effects_in_words(),
        bound(&inferred.passes),
        bound(&inferred.time),
        bound(&inferred.space),
    )
}

fn statuses(candidate: &Candidate, report: &Report) -> String {
    let mut lines = vec![format!("Against its spec: **{}**\n", candidate.verdict.word())];
    for (id, status) in &candidate.constraints {
        let mut own = report.findings.iter().filter(|it| it.candidate.as_ref() == Some(&candidate.name));
        let why = match own.find(|finding| finding.constraint.as_ref() == Some(id)) {
            Some(finding) => &finding.message,
            None if candidate.silenced.contains(id) => "a comment or the baseline silences the finding",
            None => candidate.reason(id),
        };
        lines.push(format!("- {} **{}**: {}", escaped(id), status.word(), prose(why)));
    }
    lines.extend(
        candidate.manual.iter().map(|(id, text)| format!("- {} to check by hand: {}", escaped(id), prose(text))),
    );
    lines.join("\n")
}
