//! Messages over standard input and output. The library's own reader gives up on text that editors really send.

use std::io::{self, BufRead, Read, Write};
use std::thread::{self, JoinHandle};

use lsp_server::{Connection, ErrorCode, Message};
use lsp_types::notification::{Exit, Notification};
use serde_json::{Value, json};

/// The threads that carry a connection's messages.
pub struct Carriers([JoinHandle<io::Result<()>>; 2]);

pub fn connect() -> (Connection, Carriers) {
    let (connection, Connection { sender, receiver }) = Connection::memory();
    let writer = thread::spawn(move || receiver.iter().try_for_each(|it| it.write(&mut io::stdout().lock())));
    let reader = thread::spawn(move || {
        while let Some(body) = read(&mut io::stdin().lock())? {
            let message = match serde_json::from_slice(&body) {
                Ok(message) => message,
                Err(error) => {
                    refuse(&body, &error)?;
                    continue;
                }
            };
            let is_last = matches!(&message, Message::Notification(notice) if notice.method == Exit::METHOD);
            if sender.send(message).is_err() || is_last {
                break;
            }
        }
        Ok(())
    });
    (connection, Carriers([writer, reader]))
}

impl Carriers {
    /// Call this once the connection is dropped.
    pub fn join(self) -> io::Result<()> {
        self.0.into_iter().try_for_each(|thread| thread.join().map_err(|_| io::Error::other("a thread failed"))?)
    }
}

/// Answers what is no message. The library cannot write the null id that this may take.
fn refuse(body: &[u8], error: &serde_json::Error) -> io::Result<()> {
    let (code, id) = match serde_json::from_slice::<Value>(body) {
        Ok(json) => (ErrorCode::InvalidRequest, json["id"].clone()),
        Err(_) => (ErrorCode::ParseError, Value::Null),
    };
    let error = json!({ "code": code as i32, "message": format!("a message is malformed: {error}") });
    let (answer, mut out) = (json!({ "jsonrpc": "2.0", "id": id, "error": error }).to_string(), io::stdout().lock());
    write!(out, "Content-Length: {}\r\n\r\n{answer}", answer.len()).and_then(|()| out.flush())
}

/// The body of the next message.
fn read(input: &mut impl BufRead) -> io::Result<Option<Vec<u8>>> {
    let mut length = None;
    for line in input.by_ref().lines() {
        let line = line?;
        if let Some((name, value)) = line.split_once(':') {
            length = length.or(value.trim().parse().ok().filter(|_| name.eq_ignore_ascii_case("Content-Length")));
            continue;
        }
        let length = length.ok_or_else(|| io::Error::other("a message has no Content-Length"))?;
        // The buffer grows with what arrives, not with what was announced.
        let mut body = Vec::new();
        if (input.take(length).read_to_end(&mut body)? as u64) < length {
            return Err(io::Error::other("a message is malformed: it ends early"));
        }
        mend_surrogates(&mut body);
        return Ok(Some(body));
    }
    Ok(None)
}

/// A buffer may hold half of an emoji. U+FFFD takes its place, and is one UTF-16 unit too.
fn mend_surrogates(json: &mut [u8]) {
    let unit = |json: &[u8], at: usize| {
        let digits = json.get(at..at + 6)?.strip_prefix(b"\\u")?;
        u16::from_str_radix(std::str::from_utf8(digits).ok()?, 16).ok()
    };
    let mut at = 0;
    while let Some(skipped) = json.get(at..).and_then(|rest| memchr::memchr(b'\\', rest)) {
        at += skipped;
        match (unit(json, at), unit(json, at + 6)) {
            (Some(0xd800..=0xdbff), Some(0xdc00..=0xdfff)) => at += 6,
            (Some(0xd800..=0xdfff), _) => json[at..at + 6].copy_from_slice(b"\\ufffd"),
            _ => {}
        }
        at += 2;
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_lone_surrogates_are_replaced() {
        let mut json = br#""\ud83d\ude00 \ud83d \\ud83d \ude00\ud83d\ud83d\ude00 \"#.to_vec();
        super::mend_surrogates(&mut json);
        assert_eq!(json, br#""\ud83d\ude00 \ufffd \\ud83d \ufffd\ufffd\ud83d\ude00 \"#);
    }
}
