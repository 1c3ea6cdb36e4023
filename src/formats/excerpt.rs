//! Draws labelled source with miette, which is given only a clipped and harmless copy of the lines involved.

use std::fmt;

use miette::{
    Diagnostic, GraphicalReportHandler, GraphicalTheme, LabeledSpan, MietteError, MietteSpanContents, SourceCode,
    SourceSpan, SpanContents,
};

use super::text::{plain, visible};
use crate::verdict::report::Location;

/// How many characters of a line are shown, and how many of them before its first label.
const LINE_WIDTH: usize = 200;
const LEAD_IN: usize = 60;
/// A gap of so many lines between the context of two labels is drawn. A longer one starts a new excerpt.
const BRIDGED: usize = 2;

pub struct Drawing<'a> {
    pub code: String,
    pub severity: miette::Severity,
    pub message: String,
    /// The first is the primary one. All lie in one file.
    pub labels: Vec<(&'a Location, &'a str)>,
    pub help: Option<String>,
}

impl Drawing<'_> {
    pub fn render(&self, colour: bool) -> String {
        let theme = if colour { GraphicalTheme::unicode() } else { GraphicalTheme::unicode_nocolor() };
        let handler = GraphicalReportHandler::new_themed(theme).with_links(false).with_wrap_lines(false);
        let mut out = String::new();
        let shown = Shown { drawing: self, excerpt: Excerpt::of(&self.labels) };
        match handler.render_report(&mut out, &shown) {
            Ok(()) => out,
            Err(_) => format!("{}: {}\n", self.code, self.message),
        }
    }
}

struct Excerpt {
    name: String,
    text: String,
    first_line: usize,
    spans: Vec<SourceSpan>,
    /// The true column of the primary label, from 0.
    column: usize,
}

impl Excerpt {
    fn of(labels: &[(&Location, &str)]) -> Option<Self> {
        let primary = labels.first()?.0;
        let source = &primary.place.source;
        let first_line = labels.iter().map(|(at, _)| at.line).min()?.saturating_sub(1).max(1);
        let last_line = (labels.iter().map(|(at, _)| at.end_line).max()? + 1).min(source.line_count());
        let mut text = String::new();
        let mut ends = vec![(0, 0); labels.len()];
        for line in first_line..=last_line {
            if labels.iter().any(|(at, _)| at.line <= line + BRIDGED && line <= at.end_line + BRIDGED) {
                let whole = source.slice(source.line_range(line));
                let focus = labels.iter().find(|(at, _)| at.line == line).map_or(0, |(at, _)| at.column - 1);
                let skipped = if whole.len() > LINE_WIDTH && focus > 2 * LEAD_IN { focus - LEAD_IN } else { 0 };
                text.push_str(if skipped > 0 { "…" } else { "" });
                let start = text.len();
                let mut rest = whole.chars().skip(skipped);
                text.extend(rest.by_ref().take(LINE_WIDTH).map(visible));
                let offset = |column: usize| {
                    let found = text[start..].char_indices().nth((column - 1).saturating_sub(skipped));
                    found.map_or(text.len(), |(at, _)| start + at)
                };
                for ((at, _), end) in labels.iter().zip(&mut ends) {
                    end.0 = if at.line == line { offset(at.column) } else { end.0 };
                    end.1 = if at.end_line == line { offset(at.end_column) } else { end.1 };
                }
                text.push_str(if rest.next().is_some() { "…" } else { "" });
            }
            text.push('\n');
        }
        if text.ends_with("\n\n") && ends.iter().all(|(_, end)| *end < text.len() - 1) {
            text.pop();
        }
        let spans = ends.into_iter().map(|(start, end)| SourceSpan::from(start..end.max(start))).collect();
        Some(Self { name: plain(&primary.file), text, first_line, spans, column: primary.column - 1 })
    }
}

/// Lines read from an excerpt, with the name and the position that they have in its file.
pub fn placed<'a>(
    read: &(dyn SpanContents<'a> + 'a),
    name: &str,
    first_line: usize,
    column: usize,
) -> Box<dyn SpanContents<'a> + 'a> {
    let line = first_line - 1 + read.line();
    Box::new(MietteSpanContents::new_named(name.into(), read.data(), *read.span(), line, column, read.line_count()))
}

impl SourceCode for Excerpt {
    fn read_span<'a>(
        &'a self,
        span: &SourceSpan,
        before: usize,
        after: usize,
    ) -> Result<Box<dyn SpanContents<'a> + 'a>, MietteError> {
        let inner = self.text.read_span(span, before, after)?;
        // miette reads the primary label without context for its header, and would count bytes.
        let column = if (before, after) == (0, 0) && *span == self.spans[0] { self.column } else { inner.column() };
        // miette joins excerpts by their length, which it counts from the start of the text. It would then draw the
        // lines that were left out of the copy.
        let length = inner.data().split_inclusive(|byte| *byte == b'\n').count() + BRIDGED;
        let inner = MietteSpanContents::new(inner.data(), *inner.span(), inner.line(), column, length);
        Ok(placed(&inner, &self.name, self.first_line, column))
    }
}

struct Shown<'a> {
    drawing: &'a Drawing<'a>,
    excerpt: Option<Excerpt>,
}

impl fmt::Display for Shown<'_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&self.drawing.message)
    }
}

impl fmt::Debug for Shown<'_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, out)
    }
}

impl std::error::Error for Shown<'_> {}

impl Diagnostic for Shown<'_> {
    fn code<'a>(&'a self) -> Option<Box<dyn fmt::Display + 'a>> {
        Some(Box::new(&self.drawing.code))
    }

    fn severity(&self) -> Option<miette::Severity> {
        Some(self.drawing.severity)
    }

    fn help<'a>(&'a self) -> Option<Box<dyn fmt::Display + 'a>> {
        Some(Box::new(self.drawing.help.as_ref()?))
    }

    fn source_code(&self) -> Option<&dyn SourceCode> {
        Some(self.excerpt.as_ref()?)
    }

    fn labels(&self) -> Option<Box<dyn Iterator<Item = LabeledSpan> + '_>> {
        let labelled = self.drawing.labels.iter().zip(&self.excerpt.as_ref()?.spans).enumerate();
        Some(Box::new(labelled.map(|(index, ((_, label), span))| {
            let label = Some(plain(label)).filter(|label| !label.is_empty());
            if index == 0 {
                LabeledSpan::new_primary_with_span(label, *span)
            } else {
                LabeledSpan::new_with_span(label, *span)
            }
        })))
    }
}
