//! Messages on stdin and stdout.
//!
//! `lsp_server`'s own reader ends the session at a lone surrogate, which a JavaScript editor's buffer can hold, and
//! quotes the message in its error, with any secret in it. It also hands over one message at a time, which hides a burst.

use std::io::{self, BufRead, Read};
use std::sync::mpsc::{self, Receiver};

use anyhow::Context;
use assay_model::json::{Document, Syntax};
use lsp_server::{Message, Notification};
use lsp_types::notification::LogMessage;
use lsp_types::{LogMessageParams, MessageType};

const HEADER_BYTES: u64 = 1 << 10;

/// It ends with stdin, or after an error in the framing, from which there is no way back.
pub(super) type Inbox = Receiver<anyhow::Result<Message>>;

pub(super) fn listen() -> Inbox {
    let (sender, inbox) = mpsc::channel();
    std::thread::spawn(move || {
        let mut stdin = io::stdin().lock();
        while let Some(frame) = read_frame(&mut stdin).transpose() {
            match frame.map(parse).transpose() {
                None => log(MessageType::ERROR, "a message that is not JSON-RPC was ignored".to_owned()),
                Some(message) => {
                    let is_last = message.is_err();
                    if sender.send(message).is_err() || is_last {
                        return;
                    }
                }
            }
        }
    });
    inbox
}

fn read_frame(input: &mut impl BufRead) -> anyhow::Result<Option<Vec<u8>>> {
    const FAULT: &str = "stdin does not carry the Language Server Protocol; let an editor start this command";
    let mut length = None;
    loop {
        let mut line = String::new();
        if input.take(HEADER_BYTES).read_line(&mut line).context(FAULT)? == 0 {
            return Ok(None);
        }
        if line.trim_end().is_empty() {
            break;
        }
        let (name, value) = line.split_once(':').filter(|_| !line.starts_with('{')).context(FAULT)?;
        if name.eq_ignore_ascii_case("Content-Length") {
            length = value.trim().parse::<u64>().ok();
        }
    }
    let (length, mut body) = (length.context(FAULT)?, Vec::new());
    let read = input.take(length).read_to_end(&mut body)?;
    Ok((read as u64 == length).then_some(body))
}

/// A lone surrogate or a stray byte becomes U+FFFD.
fn parse(body: Vec<u8>) -> Option<Message> {
    serde_json::from_slice(&body).ok().or_else(|| {
        let document = Document::parse(String::from_utf8_lossy(&body).into_owned(), Syntax::Strict).ok()?;
        serde_json::from_value(document.root().to_serde()).ok()
    })
}

pub(super) fn send(message: impl Into<Message>) {
    // An editor that has stopped reading closes stdin too, and that ends the session.
    let _ = message.into().write(&mut io::stdout().lock());
}

pub(super) fn notify<Kind: lsp_types::notification::Notification>(params: Kind::Params) {
    send(Notification::new(Kind::METHOD.to_owned(), params));
}

pub(super) fn log(typ: MessageType, message: String) {
    notify::<LogMessage>(LogMessageParams { typ, message });
}
