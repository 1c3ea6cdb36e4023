//! Code actions: the edits of `lint --fix` and `init --tags`, and a comment that ignores a finding.

use lsp_types::{CodeAction, CodeActionKind, CodeActionOrCommand, CodeActionParams, Command, WorkspaceEdit};

use super::client::Client;
use super::workspace::{Document, Workspace};
use super::{diagnostics, positions};
use crate::base::source::Source;
use crate::commands::{fix, pin};
use crate::formats::text::plain;
use crate::frontend::parse;
use crate::rules::infer::infer;
use crate::verdict::SYNTAX;
use crate::verdict::report::Finding;
use crate::workspace::files::Importer;
use crate::workspace::project::{Checker, ignores};

pub const FIX_ALL: &str = "source.fixAll.bbcheck";
pub const PIN: &str = "refactor.rewrite.bbcheck.pin";
pub const APPLY: &str = "bbcheck.applyEdit";

pub fn at(workspace: &mut Workspace, params: CodeActionParams) -> Option<Vec<CodeActionOrCommand>> {
    workspace.check(&params.text_document.uri);
    let document = workspace.document(&params.text_document.uri).filter(|it| it.is_code)?;
    let is_asked = |kind: &str| params.context.only.iter().flatten().any(|asked| kind.starts_with(asked.as_str()));
    let gather = |checker: Checker| {
        let mut actions = Vec::new();
        if params.context.only.is_none() || is_asked("quickfix") {
            actions.extend(quick_fixes(checker, document, params.range));
        }
        if (params.context.only.is_none() || is_asked(PIN)) && checker.spec.is_none() {
            actions.extend(pin(checker, document, params.range));
        }
        if is_asked(FIX_ALL) {
            let all = fix::all(checker, &document.source);
            actions.extend(all.map(|fix| action(document, FIX_ALL, "bbcheck: make every proved fix", &fix.text)));
        }
        actions
    };
    Some(workspace.with_checker(gather).ok()?.into_iter().filter_map(|it| fitted(it, workspace.client)).collect())
}

/// A client that takes no literals gets a command, on which the server asks it to make the edit.
fn fitted(action: CodeAction, client: Client) -> Option<CodeActionOrCommand> {
    if !client.takes_action_literals {
        let command = Command::new(action.title, APPLY.into(), Some(vec![serde_json::json!(action.edit)]));
        return client.applies_edits.then_some(command.into());
    }
    let diagnostics = action.diagnostics.map(|all| all.into_iter().map(|it| diagnostics::fitted(it, client)).collect());
    let is_preferred = action.is_preferred.filter(|_| client.takes_preferred_actions);
    Some(CodeAction { diagnostics, is_preferred, ..action }.into())
}

/// For the findings on the lines of `range`: the fixes, and then the comments.
fn quick_fixes(checker: Checker, document: &Document, range: lsp_types::Range) -> Vec<CodeAction> {
    let Some(report) = &document.report else { return Vec::new() };
    let (mut fixes, mut comments) = (Vec::new(), Vec::<CodeAction>::new());
    for finding in report.findings.iter().filter(|finding| finding.location.file == document.source.path) {
        let diagnostic = diagnostics::of_finding(document, finding);
        if diagnostic.range.end.line < range.start.line || range.end.line < diagnostic.range.start.line {
            continue;
        }
        let quick = |title: String, text: &str| CodeAction {
            diagnostics: Some(vec![diagnostic.clone()]),
            ..action(document, "quickfix", &title, text)
        };
        let name = finding.constraint.as_deref().unwrap_or(finding.rule);
        if let Some(fix) = fix::one(checker, report, finding) {
            let advice: Vec<&str> = fix.steps.iter().map(|step| step.advice.as_str()).collect();
            let title = format!("Fix {name}: {}", advice.join(", then "));
            fixes.push(CodeAction { is_preferred: Some(true), ..quick(title, &fix.text) });
        }
        if let Some(text) = with_ignore(&document.source, finding, name) {
            let comment = quick(format!("Ignore {name} on this line"), &text);
            comments.extend(comments.iter().all(|other| other.edit != comment.edit).then_some(comment));
        }
    }
    [fixes, comments].concat()
}

/// For the functions without a contract that are named on the lines of `range`.
fn pin(checker: Checker, document: &Document, range: lsp_types::Range) -> Option<CodeAction> {
    let (source, lines) = (&document.source, range.start.line as usize + 1..=range.end.line as usize + 1);
    let is_wanted = |it: &parse::Definition| lines.contains(&source.line_of(it.entry.range.start));
    let loader = Importer::new(checker.project.files.clone());
    let inferred = || infer(std::slice::from_ref(source), &loader).remove(0).unwrap_or_default();
    let is_checked = !checker.project.is_ignored(document.path());
    let pinned = is_checked.then(|| pin::pin(checker, source, is_wanted, inferred).ok())??;
    (pinned.text != source.text).then(|| action(document, PIN, "Pin what is proved", &pinned.text))
}

/// `None` where a comment would not be one, as in a template literal.
fn with_ignore(source: &Source, finding: &Finding, name: &str) -> Option<String> {
    if [SYNTAX, ignores::UNUSED].contains(&finding.rule) {
        return None;
    }
    let (before, rest) = source.text.split_at(source.line_range(finding.location.line).start as usize);
    let indent = &rest[..rest.len() - rest.trim_start_matches([' ', '\t']).len()];
    let ending = if source.text.contains("\r\n") { "\r\n" } else { "\n" };
    let edited =
        Source::new(&source.path, format!("{before}{indent}// {} {name}: TODO say why{ending}{rest}", ignores::MARK));
    let ignores = ignores::find(&edited, &parse::parse_commented(&edited).ok()?);
    ignores.iter().any(|it| it.name == name && it.line == finding.location.line + 1).then(|| edited.text.clone())
}

fn action(document: &Document, kind: &'static str, title: &str, text: &str) -> CodeAction {
    let edit = positions::edit(&document.as_edited(&document.source.text), &document.as_edited(text).text);
    CodeAction {
        title: plain(title),
        kind: Some(CodeActionKind::new(kind)),
        edit: Some(WorkspaceEdit::new([(document.uri.clone(), vec![edit])].into())),
        ..CodeAction::default()
    }
}
