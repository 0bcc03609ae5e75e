//! What the editor says of itself, and what the server offers it.

use std::path::{Path, PathBuf};

use lsp_types::{
    CodeActionKind, CodeActionOptions, ExecuteCommandOptions, InitializeResult, OneOf, PositionEncodingKind,
    ServerCapabilities, ServerInfo, TextDocumentSyncKind, TextDocumentSyncOptions, Uri,
    WorkspaceFoldersServerCapabilities, WorkspaceServerCapabilities,
};
use serde_json::Value;
use url::Url;

use super::buffer::Encoding;

pub(super) const NAME: &str = "mcp-assay";

pub(super) struct Editor {
    pub(super) encoding: Encoding,
    /// As two letters, like the next.
    pub(super) chosen_language: Option<String>,
    pub(super) locale: Option<String>,
    pub(super) folders: Vec<PathBuf>,
    pub(super) shows_markdown: bool,
    pub(super) shows_documents: bool,
    pub(super) shows_disabled_actions: bool,
    pub(super) checks_versions: bool,
    pub(super) creates_files: bool,
    /// VS Code refuses a command that another server has registered, and may run one server for each folder.
    pub(super) command: String,
}

pub(super) fn path_of(uri: &str) -> Option<PathBuf> {
    Url::parse(uri).ok().filter(|url| url.scheme() == "file")?.to_file_path().ok()
}

pub(super) fn uri_of(path: &Path) -> Option<Uri> {
    let url = Url::from_file_path(std::path::absolute(path).ok()?).ok()?;
    // A URL may hold these as they are, and a URI may not.
    url.as_str().replace('[', "%5B").replace(']', "%5D").replace('|', "%7C").replace('^', "%5E").parse().ok()
}

impl Editor {
    /// Each field is read on its own, so that an odd one costs no others.
    pub(super) fn of(params: &Value) -> Self {
        let can = |pointer: &str| params["capabilities"].pointer(pointer).unwrap_or(&Value::Null);
        let words = |pointer: &str| can(pointer).as_array().into_iter().flatten().filter_map(Value::as_str);
        let encoding = words("/general/positionEncodings").find_map(|name| match name {
            "utf-8" => Some(Encoding::Utf8),
            "utf-16" => Some(Encoding::Utf16),
            "utf-32" => Some(Encoding::Utf32),
            _ => None,
        });
        let language = |locale: &Value| locale.as_str()?.split(['-', '_', '.']).next().map(str::to_owned);
        let listed = params["workspaceFolders"].as_array().into_iter().flatten().map(|folder| &folder["uri"]);
        let checks_versions = can("/workspace/workspaceEdit/documentChanges") == true;
        Self {
            encoding: encoding.unwrap_or(Encoding::Utf16),
            chosen_language: language(&params["initializationOptions"]["lang"]),
            locale: language(&params["locale"]),
            folders: listed.chain([&params["rootUri"]]).filter_map(|uri| path_of(uri.as_str()?)).collect(),
            shows_markdown: words("/textDocument/hover/contentFormat").any(|format| format == "markdown"),
            shows_documents: can("/window/showDocument/support") == true,
            shows_disabled_actions: can("/textDocument/codeAction/disabledSupport") == true,
            checks_versions,
            creates_files: checks_versions
                && words("/workspace/workspaceEdit/resourceOperations").any(|it| it == "create"),
            command: format!("{NAME}.followUp.{}", std::process::id()),
        }
    }

    pub(super) fn offer(&self) -> InitializeResult {
        let sync = TextDocumentSyncOptions {
            open_close: Some(true),
            change: Some(TextDocumentSyncKind::INCREMENTAL),
            save: Some(true.into()),
            ..Default::default()
        };
        let actions =
            CodeActionOptions { code_action_kinds: Some(vec![CodeActionKind::QUICKFIX]), ..Default::default() };
        let folders =
            WorkspaceFoldersServerCapabilities { supported: Some(true), change_notifications: Some(OneOf::Left(true)) };
        InitializeResult {
            capabilities: ServerCapabilities {
                position_encoding: Some(match self.encoding {
                    Encoding::Utf8 => PositionEncodingKind::UTF8,
                    Encoding::Utf16 => PositionEncodingKind::UTF16,
                    Encoding::Utf32 => PositionEncodingKind::UTF32,
                }),
                text_document_sync: Some(sync.into()),
                hover_provider: Some(true.into()),
                code_action_provider: Some(actions.into()),
                execute_command_provider: Some(ExecuteCommandOptions {
                    commands: vec![self.command.clone()],
                    ..Default::default()
                }),
                workspace: Some(WorkspaceServerCapabilities {
                    workspace_folders: Some(folders),
                    file_operations: None,
                }),
                ..Default::default()
            },
            server_info: Some(ServerInfo {
                name: NAME.to_owned(),
                version: Some(env!("CARGO_PKG_VERSION").to_owned()),
            }),
        }
    }
}
