//! The language server. It checks as `lint` does, on the editor's text, and never runs a candidate.

mod actions;
mod buffers;
pub mod command;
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
};
use lsp_types::request::{CodeActionRequest, HoverRequest, Request as Question, Shutdown};
use lsp_types::{PublishDiagnosticsParams, TextDocumentSyncKind, Uri};
use serde_json::json;

use self::workspace::Workspace;
use crate::base::error::{Error, Result};
use crate::base::threads::guarded;

/// Few clients watch files for a server, so it looks at those that it depends on this often.
const POLL: Duration = Duration::from_millis(500);

struct Server {
    connection: Connection,
    workspace: Workspace,
    is_shut_down: bool,
}

/// Serves one client, and gives the exit status.
pub fn serve(spec: Option<&Path>, baseline: Option<&Path>) -> Result<u8> {
    let workspace = Workspace::new(spec, baseline)?;
    let (connection, threads) = transport::connect();
    let broken = |error: &dyn std::fmt::Display| Error::new(format!("cannot talk to the editor: {error}"));
    let id = match connection.initialize_start() {
        Ok((id, _)) => id,
        Err(error) if error.channel_is_disconnected() => {
            drop(connection);
            return Err(threads.join().map_or_else(|cause| broken(&cause), |()| broken(&"it has gone")));
        }
        Err(error) => return Err(broken(&error)),
    };
    let answer = json!({
        "capabilities": {
            "positionEncoding": "utf-16",
            "textDocumentSync": { "openClose": true, "change": TextDocumentSyncKind::INCREMENTAL, "save": true },
            "hoverProvider": true,
            "codeActionProvider": { "codeActionKinds": ["quickfix", actions::FIX_ALL] },
        },
        "serverInfo": { "name": "bbcheck", "version": env!("CARGO_PKG_VERSION") },
    });
    let server = Server { connection, workspace, is_shut_down: false };
    server.send(Response::new_ok(id, answer));
    let is_shut_down = server.run();
    threads.join().map_err(|error| broken(&error))?;
    Ok(u8::from(!is_shut_down))
}

impl Server {
    /// Messages come before checks, so a text that was edited again while it waited is never checked.
    fn run(mut self) -> bool {
        let mut polled = Instant::now();
        loop {
            let patience = if self.workspace.has_news() { Duration::ZERO } else { POLL };
            match self.connection.receiver.recv_timeout(patience) {
                Ok(Message::Notification(notice)) if notice.method == Exit::METHOD => return self.is_shut_down,
                Ok(Message::Notification(notice)) => self.heed(notice),
                Ok(Message::Request(request)) => self.answer(request),
                Ok(Message::Response(_)) => {}
                Err(error) if error.is_disconnected() => return self.is_shut_down,
                Err(_) if polled.elapsed() >= POLL => {
                    self.workspace.look_at_disk();
                    polled = Instant::now();
                }
                Err(_) => self.publish_next(),
            }
        }
    }

    fn send(&self, message: impl Into<Message>) {
        // If the client has gone, the loop learns of it when it next reads.
        let _ = self.connection.sender.send(message.into());
    }

    fn publish(&self, uri: Uri, version: Option<i32>, diagnostics: Vec<lsp_types::Diagnostic>) {
        let params = PublishDiagnosticsParams { uri, diagnostics, version };
        self.send(Notification::new(PublishDiagnostics::METHOD.into(), params));
    }

    fn publish_next(&mut self) {
        let Some(uri) = self.workspace.next_unpublished() else { return };
        self.workspace.check(&uri);
        // A message that came in meanwhile may outdate the result, which keeps until that is known.
        if self.connection.receiver.is_empty()
            && let Some(document) = self.workspace.take_news(&uri)
        {
            let (version, diagnostics) = (document.version, diagnostics::of_document(document));
            self.publish(uri, Some(version), diagnostics);
        }
    }

    fn heed(&mut self, notice: Notification) {
        fn params<N: Notice>(notice: Notification) -> Option<N::Params> {
            serde_json::from_value(notice.params).ok()
        }
        match notice.method.as_str() {
            DidOpenTextDocument::METHOD => {
                params::<DidOpenTextDocument>(notice).into_iter().for_each(|it| self.workspace.open(it.text_document));
            }
            DidChangeTextDocument::METHOD => {
                params::<DidChangeTextDocument>(notice).into_iter().for_each(|it| self.workspace.change(it));
            }
            DidCloseTextDocument::METHOD => {
                if let Some(closed) = params::<DidCloseTextDocument>(notice) {
                    self.workspace.close(&closed.text_document.uri);
                    self.publish(closed.text_document.uri, None, Vec::new());
                }
            }
            // Such as a save, or news of watched files.
            _ => self.workspace.look_at_disk(),
        }
    }

    fn answer(&mut self, request: Request) {
        let refusal = |code: ErrorCode, why: &str| Response::new_err(request.id.clone(), code as i32, why.to_owned());
        let response = match request.method.as_str() {
            _ if self.is_shut_down => refusal(ErrorCode::InvalidRequest, "the server is shut down"),
            Shutdown::METHOD => {
                self.is_shut_down = true;
                Response::new_ok(request.id, ())
            }
            HoverRequest::METHOD => self.respond::<HoverRequest>(request, hover::at),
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
        match serde_json::from_value(request.params).map(|params| guarded(|| answer(&mut self.workspace, params))) {
            Ok(Ok(result)) => Response::new_ok(request.id, result),
            Ok(Err(failure)) => Response::new_err(request.id, ErrorCode::InternalError as i32, failure),
            Err(error) => Response::new_err(request.id, ErrorCode::InvalidParams as i32, error.to_string()),
        }
    }
}
