//! What an editor may send to the language server.

use std::io::{BufReader, Write};
use std::process::Stdio;

use lsp_server::Message;
use serde_json::{Value, json};

use super::{assert_refused, overrun};
use crate::support::{Project, assert_has, bbcheck};

fn framed(body: &str) -> String {
    format!("Content-Length: {}\r\n\r\n{body}", body.len())
}

fn greeting() -> String {
    framed(r#"{"id": 1, "method": "initialize", "params": {"capabilities": {}}}"#)
}

/// The diagnostics of a text, in which `HALF` stands for a lone surrogate.
fn diagnostics(text: &str) -> Vec<Value> {
    let project = Project::new(&[]);
    let mut server = bbcheck(project.path(), "lsp").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let uri = format!("file://{}/a.js", project.path().display());
    let document = json!({ "uri": uri, "languageId": "", "version": 1, "text": text });
    let open = json!({ "method": "textDocument/didOpen", "params": { "textDocument": document } }).to_string();
    let sent = greeting() + &framed(&open.replace("HALF", r"\ud83d"));
    server.stdin.as_mut().unwrap().write_all(sent.as_bytes()).unwrap();
    let mut output = BufReader::new(server.stdout.take().unwrap());
    let found = std::iter::from_fn(|| Message::read(&mut output).unwrap())
        .find_map(|message| json!(message)["params"]["diagnostics"].as_array().cloned());
    server.wait().unwrap();
    found.expect("the server ended")
}

#[test]
fn half_of_an_emoji_moves_no_column() {
    let columns = |lead: &str| diagnostics(&format!("'{lead}'; {}", overrun("total")))[0]["range"].clone();
    assert_eq!(columns("HALF"), columns("x"));
}

#[test]
fn code_that_is_too_deep_gets_a_diagnostic() {
    assert_has(diagnostics(&"[".repeat(100_000))[0]["message"].as_str().unwrap(), "levels deep");
}

#[test]
fn the_findings_of_a_minified_file_are_capped_and_the_rest_counted() {
    let found = diagnostics(&(0..600).map(|n| overrun(&format!("f{n}"))).collect::<String>());
    assert_eq!(found.len(), 501);
    assert_has(found[500]["message"].as_str().unwrap(), "100 more findings");
}

#[test]
fn a_broken_stream_ends_the_server_with_its_cause() {
    for (stream, cause) in [
        ("hello\r\n\r\n".to_owned(), "no Content-Length"),
        (greeting() + "Content-Length: 99999999999999\r\n\r\n", "malformed"),
    ] {
        assert_refused(&Project::new(&[]).pipe("lsp", &stream), cause);
    }
}

#[test]
fn a_bad_message_is_answered_and_the_server_goes_on() {
    let request = |id: u32, method: &str| framed(&format!(r#"{{"jsonrpc":"2.0","id":{id},"method":"{method}"}}"#));
    let notice = |method: &str| framed(&format!(r#"{{"jsonrpc":"2.0","method":"{method}","params":{{}}}}"#));
    let bad = framed("{]") + &framed("7") + &notice("textDocument/didOpen");
    let stream = request(8, "shutdown") + &greeting() + &bad + &request(9, "shutdown") + &notice("exit");
    let run = Project::new(&[]).pipe("lsp", &stream);
    assert_eq!(run.status, 0, "{}", run.stderr);
    ["-32002", "-32700", "-32600", "that file is not checked"].iter().for_each(|part| assert_has(&run.stdout, part));
    assert_eq!(Project::new(&[]).pipe("lsp", &notice("exit")).status, 1);
}
