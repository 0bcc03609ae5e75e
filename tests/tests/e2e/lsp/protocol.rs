//! Positions, edits, and the life of a session.

use std::io::Write;

use assay_tests::editor::{Editor, uri};
use serde_json::json;

use super::{SECRET_RULE, TOKEN, bytes, config, editor_in, with_code};
use crate::workshop::Workshop;

#[test]
fn positions_are_in_the_encoding_that_the_editor_prefers() {
    let (shop, text) = (Workshop::new(), config());
    let before = text.split_once(TOKEN).unwrap().0;
    for (offered, chosen, column) in [
        (json!(null), "utf-16", before.encode_utf16().count()),
        (json!(["utf-8", "utf-16"]), "utf-8", before.len()),
        (json!(["ebcdic", "utf-32"]), "utf-32", before.chars().count()),
    ] {
        let params = json!({"capabilities": {"general": {"positionEncodings": offered}}});
        let mut editor = Editor::start(&mut shop.command("lsp"), params);
        assert_eq!(editor.offer["capabilities"]["positionEncoding"], chosen);
        let file = uri(&shop.path(".mcp.json"));
        editor.open(&file, &text);
        let at = |column| json!({"line": 0, "character": column});
        let range = json!({"start": at(column), "end": at(column + TOKEN.len())});
        assert_eq!(with_code(&editor.diagnostics(), SECRET_RULE)["range"], range, "{chosen}");
        editor.edit(&file, Some(range), "${GH_TOKEN}");
        assert_eq!(editor.diagnostics().len(), 0, "{chosen}");
    }
}

#[test]
fn a_mark_and_other_line_endings_do_not_move_a_finding() {
    let shop = Workshop::new();
    let mut editor = editor_in(&shop, "lsp");
    for (mark, ending) in [("\u{FEFF}", " "), ("", "\r\n"), ("\u{FEFF}", " // é\n")] {
        let text = format!("{mark}{}", config().replace(", ", &format!(",{ending}")));
        editor.open(&uri(&shop.path(".mcp.json")), &text);
        assert_eq!(&text[bytes(&text, &with_code(&editor.diagnostics(), SECRET_RULE)["range"])], TOKEN);
    }
}

#[test]
fn bad_messages_do_not_end_the_session() {
    let shop = Workshop::new();
    let (mut editor, file) = (editor_in(&shop, "lsp --stdio"), uri(&shop.path(".mcp.json")));
    assert_eq!(editor.ask("textDocument/rename", json!({}))["error"]["code"], -32601);
    assert_eq!(editor.ask("textDocument/hover", json!({"position": 1}))["error"]["code"], -32602);
    editor.tell("textDocument/didOpen", json!({"textDocument": 7}));
    editor.open("untitled:1", &config());
    editor.open(&file, &config());
    // Past the last line, and then inside the emoji and backwards.
    let inside = config().split_once('😀').unwrap().0.chars().count() + 1;
    for (line, start, end) in [(9, 0, 5), (0, inside, 0)] {
        let range = json!({"start": {"line": line, "character": start}, "end": {"line": line, "character": end}});
        editor.edit(&file, Some(range), " ");
        with_code(&editor.diagnostics(), SECRET_RULE);
    }
    let document = json!({"uri": file, "languageId": "json", "version": -1, "text": config()});
    let opening = json!({"jsonrpc": "2.0", "method": "textDocument/didOpen", "params": {"textDocument": document}});
    for body in ["{".to_owned(), opening.to_string().replace('😀', "\\ud83d")] {
        write!(editor.stdin, "content-length: {}\r\n\r\n{body}", body.len()).unwrap();
    }
    let published = editor.wait_for(|message| message["params"]["version"] == -1);
    with_code(published["params"]["diagnostics"].as_array().unwrap(), SECRET_RULE);
}

#[test]
fn the_exit_code_says_whether_it_was_shut_down() {
    let shop = Workshop::new();
    for (is_shut_down, code) in [(true, 0), (false, 1)] {
        let mut editor = editor_in(&shop, "lsp");
        if is_shut_down {
            assert_eq!(editor.ask("shutdown", json!(null)).get("result"), Some(&json!(null)));
            assert_eq!(editor.ask("textDocument/hover", json!({}))["error"]["code"], -32600);
        }
        editor.tell("exit", json!(null));
        assert_eq!(editor.server.wait().unwrap().code(), Some(code));
    }
    let typed = assert_cmd::Command::from_std(shop.command("lsp")).write_stdin("scan .\n").output().unwrap();
    assert_eq!(typed.status.code(), Some(2));
    assert!(String::from_utf8_lossy(&typed.stderr).contains("let an editor start this command"));
}
