//! The loop that answers the editor. A file is checked only when no message waits, so a burst of edits costs one check.

use std::sync::mpsc::RecvTimeoutError;
use std::time::Duration;

use assay_report::editor as words;
use lsp_server::{ErrorCode, Message, Notification, Request, Response};
use lsp_types::notification::{
    DidChangeTextDocument, DidChangeWatchedFiles, DidChangeWorkspaceFolders, DidCloseTextDocument, DidOpenTextDocument,
    DidSaveTextDocument, Exit as ExitNotification, Notification as _, ShowMessage,
};
use lsp_types::request::{CodeActionRequest, ExecuteCommand, HoverRequest, Request as _, ShowDocument, Shutdown};
use lsp_types::{
    CodeActionParams, DidChangeTextDocumentParams, DidChangeWorkspaceFoldersParams, DidCloseTextDocumentParams,
    DidOpenTextDocumentParams, ExecuteCommandParams, Hover, HoverContents, HoverParams, MarkupContent, MarkupKind,
    MessageType, ShowMessageParams,
};
use serde_json::{Value, from_value, to_value};

use super::actions::{self, FollowUp};
use super::buffer::Buffer;
use super::editor::{Editor, path_of};
use super::folder::Choices;
use super::transport::{self, Inbox};
use super::workspace::{Due, OpenFile, Workspace};
use crate::commands::Exit;

/// Longer than the time between two keys.
const PAUSE: Duration = Duration::from_millis(300);
/// How often the settings files are looked at. Not every editor can watch files, and few watch outside the workspace.
const POLL: Duration = Duration::from_secs(1);
const MOST_IN_A_HOVER: usize = 5;

pub(super) struct Session {
    editor: Editor,
    workspace: Workspace,
    is_shut_down: bool,
    requests_sent: i32,
}

impl Session {
    pub(super) fn new(editor: Editor, choices: Choices) -> anyhow::Result<Self> {
        let workspace = Workspace::new(editor.folders.clone(), choices)?;
        Ok(Self { editor, workspace, is_shut_down: false, requests_sent: 0 })
    }

    pub(super) fn serve(&mut self, inbox: &Inbox) -> anyhow::Result<Exit> {
        loop {
            let next = self.workspace.most_due().map(|(uri, due)| (uri.clone(), due));
            let patience = match next {
                Some((_, Due::First | Due::Soon)) => Duration::ZERO,
                Some((_, Due::AtRest)) => PAUSE,
                _ => POLL,
            };
            match (inbox.recv_timeout(patience), next) {
                (Ok(message), _) => match message? {
                    Message::Notification(notice) if notice.method == ExitNotification::METHOD => break,
                    Message::Notification(_) if self.is_shut_down => {}
                    Message::Notification(Notification { method, params }) => {
                        // The cause may quote the buffer.
                        if self.heed(&method, params).is_err() {
                            transport::log(MessageType::ERROR, format!("{method} has invalid parameters"));
                        }
                    }
                    Message::Request(request) => transport::send(self.respond(request)),
                    Message::Response(_) => {}
                },
                (Err(RecvTimeoutError::Disconnected), _) => break,
                (_, Some((uri, Due::First | Due::Soon))) => self.workspace.update(&uri),
                (_, Some((_, Due::AtRest))) => self.workspace.hasten(Due::Soon, |file| file.due == Due::AtRest),
                _ => self.workspace.refresh_settings(),
            }
        }
        // The protocol sets these codes.
        Ok(if self.is_shut_down { Exit::Passed } else { Exit::Failed })
    }

    fn heed(&mut self, method: &str, params: Value) -> serde_json::Result<()> {
        let workspace = &mut self.workspace;
        match method {
            DidOpenTextDocument::METHOD => {
                let DidOpenTextDocumentParams { text_document: opened } = from_value(params)?;
                let Some(path) = path_of(opened.uri.as_str()) else { return Ok(()) };
                let buffer = Buffer::new(opened.text, self.editor.encoding);
                workspace.close(&opened.uri);
                let file = OpenFile { path, buffer, version: opened.version, due: Due::First, review: None };
                workspace.files.insert(opened.uri.clone(), file);
                workspace.stir(&opened.uri);
                workspace.forget_disk();
                workspace.refresh_settings();
            }
            DidChangeTextDocument::METHOD => {
                let DidChangeTextDocumentParams { text_document: changed, content_changes } = from_value(params)?;
                let Some(file) = workspace.files.get_mut(&changed.uri) else { return Ok(()) };
                content_changes.into_iter().for_each(|change| file.buffer.apply(change));
                (file.version, file.due) = (changed.version, Due::First);
                workspace.stir(&changed.uri);
            }
            DidCloseTextDocument::METHOD => {
                let DidCloseTextDocumentParams { text_document: closed } = from_value(params)?;
                workspace.stir(&closed.uri);
                workspace.close(&closed.uri);
                workspace.forget_disk();
            }
            DidSaveTextDocument::METHOD | DidChangeWatchedFiles::METHOD => {
                workspace.forget_disk();
                workspace.hasten(Due::AtRest, |file| assay_scan::Draft::is_source(&file.path));
                workspace.refresh_settings();
            }
            DidChangeWorkspaceFolders::METHOD => {
                let DidChangeWorkspaceFoldersParams { event } = from_value(params)?;
                let removed: Vec<_> = event.removed.iter().filter_map(|folder| path_of(folder.uri.as_str())).collect();
                workspace.roots.retain(|root| !removed.contains(root));
                workspace.roots.extend(event.added.iter().filter_map(|folder| path_of(folder.uri.as_str())));
                workspace.forget_folders();
            }
            _ => {}
        }
        Ok(())
    }

    fn respond(&mut self, Request { id, method, params }: Request) -> Response {
        let result = match &*method {
            _ if self.is_shut_down => {
                return Response::new_err(id, ErrorCode::InvalidRequest as i32, "the server is shut down".to_owned());
            }
            Shutdown::METHOD => {
                self.is_shut_down = true;
                self.workspace.files.clear();
                Ok(Value::Null)
            }
            HoverRequest::METHOD => from_value(params).and_then(|params| to_value(self.hover(params))),
            CodeActionRequest::METHOD => from_value(params).and_then(|params: CodeActionParams| {
                self.workspace.update(&params.text_document.uri);
                let desk = self.workspace.desk(&params.text_document.uri);
                to_value(desk.map(|desk| actions::offer(desk, &self.editor, &params)).unwrap_or_default())
            }),
            ExecuteCommand::METHOD => from_value(params).and_then(|params| self.follow_up(params)),
            _ => return Response::new_err(id, ErrorCode::MethodNotFound as i32, format!("{method} is not supported")),
        };
        match result {
            Ok(result) => Response::new_ok(id, result),
            Err(_) => {
                Response::new_err(id, ErrorCode::InvalidParams as i32, format!("{method} has invalid parameters"))
            }
        }
    }

    fn hover(&mut self, HoverParams { text_document_position_params: at, .. }: HoverParams) -> Option<Hover> {
        self.workspace.update(&at.text_document.uri);
        let desk = self.workspace.desk(&at.text_document.uri)?;
        let (review, offset) = (desk.file.review.as_ref()?, desk.file.buffer.offset(at.position));
        let mut marks: Vec<_> = review.marks.iter().filter(|mark| mark.bytes.contains(&offset)).collect();
        marks.sort_by_key(|mark| mark.diagnostic.severity);
        let is_markdown = self.editor.shows_markdown;
        let pages = marks.iter().take(MOST_IN_A_HOVER).map(|mark| {
            let (_, finding) = review.finding(mark);
            words::hover(finding, desk.folder.rule(&finding.rule), is_markdown)
        });
        let value = pages.collect::<Vec<_>>().join("\n\n---\n\n");
        let kind = if is_markdown { MarkupKind::Markdown } else { MarkupKind::PlainText };
        let range = Some(marks.first()?.diagnostic.range);
        Some(Hover { contents: HoverContents::Markup(MarkupContent { kind, value }), range })
    }

    fn follow_up(&mut self, params: ExecuteCommandParams) -> serde_json::Result<Value> {
        let argument = params.arguments.into_iter().next().filter(|_| params.command == self.editor.command);
        let FollowUp { message, show } = from_value(argument.unwrap_or_default())?;
        if let Some(show) = show.filter(|_| self.editor.shows_documents) {
            self.requests_sent += 1;
            transport::send(Request::new(self.requests_sent.into(), ShowDocument::METHOD.to_owned(), show));
        }
        transport::notify::<ShowMessage>(ShowMessageParams { typ: MessageType::WARNING, message });
        Ok(Value::Null)
    }
}
