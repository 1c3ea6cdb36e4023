//! Shows a hit with its lines, from the excerpt that it carries.

use std::sync::Arc;

use miette::{
    GraphicalReportHandler, GraphicalTheme, LabeledSpan, MietteDiagnostic, MietteError, SourceCode, SourceSpan,
    SpanContents,
};

use crate::formats::excerpt::placed;
use crate::formats::text::{plain, visible};
use crate::verdict::report::{Finding, Related, Severity};

/// A stretch of a line that is longer than this loses its middle.
const LONGEST_STRETCH: usize = 100;

/// The lines of a hit, short and harmless to a terminal, with its labels.
pub struct Lines {
    path: String,
    pub text: String,
    pub first_line: usize,
    first_column: usize,
    labels: Vec<LabeledSpan>,
}

fn shortened(stretch: &str) -> String {
    let line = |line: &str| {
        let characters: Vec<char> = line.chars().map(visible).collect();
        let kept = LONGEST_STRETCH / 2;
        match characters.len() > LONGEST_STRETCH {
            true => characters[..kept].iter().chain(&['…']).chain(&characters[characters.len() - kept..]).collect(),
            false => String::from_iter(characters),
        }
    };
    stretch.split('\n').map(line).collect::<Vec<String>>().join("\n")
}

fn is_near(finding: &Finding, related: &Related) -> bool {
    Arc::ptr_eq(&finding.location.place.source, &related.location.place.source)
}

impl Lines {
    pub fn of(finding: &Finding) -> Self {
        let at = &finding.location;
        let related = finding
            .related
            .iter()
            .filter(|related| is_near(finding, related))
            .map(|related| (&related.location, &related.message));
        let (excerpt, mut text, mut labels, mut done) = (&at.place.source.text, String::new(), Vec::new(), 0);
        for (location, label) in [(at, &finding.label)].into_iter().chain(related) {
            let (start, end) = (location.place.range.start as usize, location.place.range.end as usize);
            text += &shortened(&excerpt[done..start]);
            let half = shortened(&excerpt[start..end]);
            labels.push(LabeledSpan::new(Some(plain(label)), text.len(), half.len()));
            (text, done) = (text + &half, end);
        }
        text += &shortened(&excerpt[done..]);
        Self { path: plain(&at.file), text, first_line: at.line, first_column: at.column, labels }
    }
}

impl SourceCode for Lines {
    fn read_span<'a>(
        &'a self,
        span: &SourceSpan,
        before: usize,
        after: usize,
    ) -> Result<Box<dyn SpanContents<'a> + 'a>, MietteError> {
        let found = self.text.read_span(span, before, after)?;
        let column = if found.line() == 0 { self.first_column - 1 } else { found.column() };
        Ok(placed(&*found, &self.path, self.first_line, column))
    }
}

pub fn pretty(finding: &Finding, colour: bool) -> String {
    let lines = Lines::of(finding);
    let asked =
        finding.constraint.iter().zip(&finding.constraint_text).map(|(id, text)| format!("it breaks {id}: {text}"));
    let message: Vec<String> = [finding.message.clone()].into_iter().chain(asked).map(|line| plain(&line)).collect();
    let diagnostic = MietteDiagnostic {
        code: Some(plain(&format!("{} {}", finding.heading(), finding.rule))),
        severity: Some(if finding.severity == Severity::Error {
            miette::Severity::Error
        } else {
            miette::Severity::Warning
        }),
        help: finding.help.as_deref().map(plain),
        labels: Some(lines.labels.clone()),
        ..MietteDiagnostic::new(message.join("\n"))
    };
    let theme = if colour { GraphicalTheme::unicode() } else { GraphicalTheme::unicode_nocolor() };
    let handler =
        GraphicalReportHandler::new_themed(theme).with_links(false).with_wrap_lines(false).with_context_lines(2);
    let mut out = String::new();
    match handler.render_report(&mut out, &*miette::Report::new(diagnostic).with_source_code(lines)) {
        Ok(()) => finding.related.iter().filter(|related| !is_near(finding, related)).fold(
            out,
            |out, Related { location: at, message }| {
                format!("{out}  note: {}\n", plain(&format!("{}:{}:{}: {message}", at.file, at.line, at.column)))
            },
        ),
        Err(_) => plain(&finding.message),
    }
}
