//! `mcp-assay lsp`: the scanner as a language server. It starts no program and contacts no host.
//!
//! `transport` carries messages, and `session` answers them as the `editor` is able to take. Each open file of the
//! `workspace` is a `buffer`, which is checked with the settings of its `folder`. `review` places the findings, and
//! `actions` mends them.

mod actions;
mod buffer;
mod editor;
mod folder;
mod review;
mod session;
mod transport;
mod workspace;

use lsp_server::{ErrorCode, Message, Response};
use lsp_types::notification::{Exit as ExitNotification, Notification};
use lsp_types::request::{Initialize, Request};

use self::editor::Editor;
use self::folder::Choices;
use self::session::Session;
use super::Exit;
use crate::added_packs::PackOptions;
use crate::gates::GateOptions;
use crate::language::LanguageOption;

/// Show findings in an editor as you type, as a language server on stdio
#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// Has no effect. Some editors pass it to every language server
    #[arg(long)]
    stdio: bool,
    #[command(flatten)]
    language: LanguageOption,
    #[command(flatten)]
    gates: GateOptions,
    #[command(flatten)]
    packs: PackOptions,
}

pub(super) fn run(arguments: Arguments) -> anyhow::Result<Exit> {
    let inbox = transport::listen();
    let (id, params) = loop {
        match inbox.recv().ok().transpose()? {
            Some(Message::Request(request)) if request.method == Initialize::METHOD => {
                break (request.id, request.params);
            }
            Some(Message::Request(request)) => {
                let cause = "the first request must be `initialize`".to_owned();
                transport::send(Response::new_err(request.id, ErrorCode::ServerNotInitialized as i32, cause));
            }
            Some(Message::Notification(notice)) if notice.method == ExitNotification::METHOD => {
                return Ok(Exit::Failed);
            }
            Some(_) => {}
            None => return Ok(Exit::Failed),
        }
    };
    let editor = Editor::of(&params);
    let language = arguments.language.or(editor.chosen_language.as_deref());
    let choices = Choices { language, locale: editor.locale.clone(), gates: arguments.gates, packs: arguments.packs };
    transport::send(Response::new_ok(id, editor.offer()));
    Session::new(editor, choices)?.serve(&inbox)
}
