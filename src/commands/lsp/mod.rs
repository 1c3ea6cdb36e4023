//! The language server. It checks as `lint` does, on the editor's text, and never runs a candidate.

mod actions;
mod buffers;
mod client;
pub mod command;
mod completion;
mod dependents;
mod diagnostics;
mod hover;
mod positions;
mod transport;
mod workspace;

use std::path::Path;
use std::time::{Duration, Instant};

use lsp_server::{Connection, ErrorCode, Message, Notification, Request, Response};
use lsp_types::notification::{
    DidChangeTextDocument, DidCloseTextDocument, DidOpenTextDocument, Exit, Notification as Notice, PublishDiagnostics,
    ShowMessage,
};
use lsp_types::request::{
    ApplyWorkspaceEdit, CodeActionRequest, Completion, ExecuteCommand, HoverRequest, Initialize, Request as Question,
    Shutdown,
};
use lsp_types::{
    DidCloseTextDocumentParams, DidOpenTextDocumentParams, MessageType, PublishDiagnosticsParams, TextDocumentSyncKind,
    Url,
};
use serde_json::{from_value, json};

use self::client::Client;
use self::dependents::Dependents;
use self::workspace::Workspace;
use crate::base::error::{Error, Result};
use crate::base::threads::guarded;

/// Few clients watch files for a server, so it looks at those that it depends on this often.
const POLL: Duration = Duration::from_millis(500);

/// Closed files are checked only after this long without a message, so that they do not hold up typing.
const QUIET: Duration = Duration::from_millis(300);

struct Server {
    connection: Connection,
    workspace: Workspace,
    stage: Stage,
    /// How many requests the server has made.
    requests: i32,
}

#[derive(PartialEq)]
enum Stage {
    New,
    Running,
    ShutDown,
}

/// Serves one client, and gives the exit status.
pub fn serve(spec: Option<&Path>, baseline: Option<&Path>) -> Result<u8> {
    let workspace = Workspace::new(spec, baseline)?;
    let (connection, threads) = transport::connect();
    let is_shut_down = Server { connection, workspace, stage: Stage::New, requests: 0 }.run();
    threads.join().map_err(|error| Error::new(format!("cannot talk to the editor: {error}")))?;
    Ok(u8::from(!is_shut_down))
}

fn capabilities(client: Client) -> serde_json::Value {
    let kinds = json!({ "codeActionKinds": ["quickfix", actions::PIN, actions::FIX_ALL] });
    json!({
        "capabilities": {
            "positionEncoding": "utf-16",
            "textDocumentSync": { "openClose": true, "change": TextDocumentSyncKind::INCREMENTAL, "save": true },
            "hoverProvider": true,
            "completionProvider": { "triggerCharacters": completion::TRIGGERS },
            "codeActionProvider": if client.takes_action_literals { kinds } else { json!(client.applies_edits) },
            "executeCommandProvider": { "commands": Vec::from_iter((!client.takes_action_literals).then_some(actions::APPLY)) },
        },
        "serverInfo": { "name": "bbcheck", "version": env!("CARGO_PKG_VERSION") },
    })
}

impl Server {
    /// Messages come before checks, so a text that was edited again while it waited is never checked.
    fn run(mut self) -> bool {
        let (mut polled, mut heard) = (Instant::now(), Instant::now());
        loop {
            let patience = match self.workspace.has_news() {
                true => Duration::ZERO,
                false if self.workspace.has_closed_work() => QUIET.saturating_sub(heard.elapsed()),
                false => POLL,
            };
            let received = self.connection.receiver.recv_timeout(patience);
            heard = if received.is_ok() { Instant::now() } else { heard };
            match received {
                Ok(Message::Notification(notice)) if notice.method == Exit::METHOD => {
                    return self.stage == Stage::ShutDown;
                }
                Ok(Message::Notification(notice)) if self.stage == Stage::Running => self.heed(notice),
                Ok(Message::Request(request)) => self.answer(request),
                Ok(_) => {}
                Err(error) if error.is_disconnected() => return self.stage == Stage::ShutDown,
                Err(_) if polled.elapsed() >= POLL => {
                    self.workspace.look_at_disk();
                    polled = Instant::now();
                }
                Err(_) if self.workspace.has_news() => self.publish_next(),
                Err(_) => self.workspace.check_next_closed(),
            }
        }
    }

    fn send(&self, message: impl Into<Message>) {
        // If the client has gone, the loop learns of it when it next reads.
        let _ = self.connection.sender.send(message.into());
    }

    fn publish(&self, uri: Url, version: Option<i32>, diagnostics: Vec<lsp_types::Diagnostic>) {
        let params = PublishDiagnosticsParams { uri, diagnostics, version };
        self.send(Notification::new(PublishDiagnostics::METHOD.into(), params));
    }

    fn publish_next(&mut self) {
        let Some(uri) = self.workspace.next_unpublished() else { return };
        self.workspace.check(&uri);
        let client = self.workspace.client;
        // A message that came in meanwhile may outdate the result, which keeps until that is known.
        if self.connection.receiver.is_empty()
            && let Some(document) = self.workspace.take_news(&uri)
        {
            let (version, diagnostics) = (document.version, diagnostics::of_document(document, client));
            self.publish(uri, Some(version), diagnostics);
        }
    }

    fn heed(&mut self, Notification { method, params }: Notification) {
        let heeded = match method.as_str() {
            DidOpenTextDocument::METHOD => {
                from_value(params).map(|it: DidOpenTextDocumentParams| self.workspace.open(it.text_document))
            }
            DidChangeTextDocument::METHOD => from_value(params).map(|it| self.workspace.change(it)),
            DidCloseTextDocument::METHOD => from_value(params).map(|closed: DidCloseTextDocumentParams| {
                self.workspace.close(&closed.text_document.uri);
                self.publish(closed.text_document.uri, None, Vec::new());
            }),
            // Such as a save, or news of watched files.
            _ => return self.workspace.note_save(),
        };
        // A notification has no answer, and a file that goes unchecked must not look clean.
        if let Err(error) = heeded {
            let message = format!("bbcheck cannot read a `{method}`, so that file is not checked: {error}");
            self.send(Notification::new(
                ShowMessage::METHOD.into(),
                json!({ "type": MessageType::ERROR, "message": message }),
            ));
        }
    }

    fn answer(&mut self, request: Request) {
        let refusal = |code: ErrorCode, why: &str| Response::new_err(request.id.clone(), code as i32, why.to_owned());
        let response = match request.method.as_str() {
            Initialize::METHOD if self.stage == Stage::New => {
                (self.stage, self.workspace.client) = (Stage::Running, Client::of(&request.params));
                self.workspace.dependents = Dependents::within(&request.params);
                Response::new_ok(request.id, capabilities(self.workspace.client))
            }
            _ if self.stage == Stage::New => refusal(ErrorCode::ServerNotInitialized, "`initialize` comes first"),
            _ if self.stage == Stage::ShutDown => refusal(ErrorCode::InvalidRequest, "the server is shut down"),
            Initialize::METHOD => refusal(ErrorCode::InvalidRequest, "the server is initialized already"),
            ExecuteCommand::METHOD if request.params["command"] == actions::APPLY => {
                self.requests += 1;
                let edit = json!({ "edit": request.params["arguments"][0] });
                self.send(Request::new(self.requests.into(), ApplyWorkspaceEdit::METHOD.into(), edit));
                Response::new_ok(request.id, ())
            }
            Shutdown::METHOD => {
                self.stage = Stage::ShutDown;
                Response::new_ok(request.id, ())
            }
            HoverRequest::METHOD => self.respond::<HoverRequest>(request, hover::at),
            Completion::METHOD => self.respond::<Completion>(request, completion::at),
            CodeActionRequest::METHOD => self.respond::<CodeActionRequest>(request, actions::at),
            other => refusal(ErrorCode::MethodNotFound, &format!("unknown method `{other}`")),
        };
        self.send(response);
    }

    fn respond<Q: Question>(
        &mut self,
        request: Request,
        answer: fn(&mut Workspace, Q::Params) -> Q::Result,
    ) -> Response {
        match from_value(request.params).map(|params| guarded(|| answer(&mut self.workspace, params))) {
            Ok(Ok(result)) => Response::new_ok(request.id, result),
            Ok(Err(failure)) => Response::new_err(request.id, ErrorCode::InternalError as i32, failure),
            Err(error) => Response::new_err(request.id, ErrorCode::InvalidParams as i32, error.to_string()),
        }
    }
}
