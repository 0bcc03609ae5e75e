//! `mcp-assay lsp`, through the protocol and in Neovim.

mod actions;
mod diagnostics;
mod neovim;
mod protocol;

use assay_tests::editor::{Editor, uri};
use serde_json::{Value, json};

use crate::workshop::Workshop;

const TOKEN: &str = "ghp_R7mQ2xVb9LkT4sWn8ZcY1dHf5JgA3uEp6NoK";
const SECRET_RULE: &str = "mcp/plaintext-credential";

/// An editor that can do all that the server may ask of it, and counts in UTF-16.
fn editor_in(shop: &Workshop, line: &str) -> Editor {
    let capabilities = json!({
        "workspace": {"workspaceEdit": {"documentChanges": true, "resourceOperations": ["create"]}},
        "textDocument": {"hover": {"contentFormat": ["markdown"]}, "codeAction": {"disabledSupport": true}},
    });
    let params = json!({"rootUri": uri(&shop.path("")), "capabilities": capabilities});
    Editor::start(shop.command(line).env("HOME", shop.path("me")), params)
}

/// A client config whose one line has letters of two, three and four bytes before the secret.
fn config() -> String {
    format!(
        r#"{{"mcpServers": {{"notes": {{"command": "notes", "args": ["ñ€😀"], "env": {{"GH_TOKEN": "{TOKEN}"}}}}}}}}"#
    )
}

fn listing(description: &str) -> String {
    format!(r#"{{"tools": [{{"name": "add", "description": "{description}", "inputSchema": {{"type": "object"}}}}]}}"#)
}

#[track_caller]
fn with_code<'a>(diagnostics: &'a [Value], code: &str) -> &'a Value {
    let found = diagnostics.iter().find(|it| it["code"].as_str().unwrap().starts_with(code));
    found.unwrap_or_else(|| panic!("no {code} in {diagnostics:#?}"))
}

fn has_error(diagnostics: &[Value]) -> bool {
    diagnostics.iter().any(|it| it["severity"] == 1)
}

/// The bytes of a range in UTF-16.
fn bytes(text: &str, range: &Value) -> std::ops::Range<usize> {
    let offset = |position: &Value| {
        let [line, column] = ["line", "character"].map(|key| position[key].as_u64().unwrap() as usize);
        let start: usize = text.split_inclusive('\n').take(line).map(str::len).sum();
        start + String::from_utf16(&text[start..].encode_utf16().take(column).collect::<Vec<_>>()).unwrap().len()
    };
    offset(&range["start"])..offset(&range["end"])
}
