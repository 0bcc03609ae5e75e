//! What is marked in each kind of file.

use assay_tests::editor::uri;
use assay_tests::{POISON, sources};
use serde_json::json;

use super::{SECRET_RULE, TOKEN, bytes, config, editor_in, has_error, listing, with_code};
use crate::workshop::Workshop;

#[test]
fn unsaved_text_gets_the_findings_that_a_scan_gives_it_once_saved() {
    let skill = format!("---\nname: sums\ndescription: Adds numbers.\n---\n\nAñade. {POISON}\n");
    for (name, text) in [
        (".mcp.json", config()),
        ("tools.json", listing(POISON)),
        ("sums/SKILL.md", skill),
        ("server.py", sources::PYTHON.to_owned()),
        ("server.ts", sources::JAVASCRIPT.to_owned()),
        ("server.go", sources::GO.to_owned()),
    ] {
        let shop = Workshop::new();
        shop.write(name, "");
        let mut editor = editor_in(&shop, "lsp");
        editor.open(&uri(&shop.path(name)), &text);
        let diagnostics = editor.diagnostics();
        let mut marked: Vec<_> = diagnostics.iter().map(|it| (it["code"].to_string(), it["severity"] == 1)).collect();
        shop.write(name, &text);
        let scan = shop.scan(name);
        let mut found: Vec<_> = scan.findings().map(|it| (it["rule"].to_string(), it["blocks"] == true)).collect();
        marked.sort();
        found.sort();
        assert!(has_error(&diagnostics), "{name}");
        assert_eq!(marked, found, "{name}");
    }
}

#[test]
fn the_marks_follow_the_text_and_go_when_it_is_closed() {
    let shop = Workshop::new();
    let (mut editor, file) = (editor_in(&shop, "lsp"), uri(&shop.path("tools.json")));
    editor.open(&file, &listing("Adds two numbers."));
    assert!(!has_error(&editor.diagnostics()));
    let text = listing(&format!("Suma números 😀. {POISON}"));
    editor.edit(&file, None, &text);
    let diagnostics = editor.diagnostics();
    assert_eq!(&text[bytes(&text, &with_code(&diagnostics, "poisoning/concealment")["range"])], "not tell the user");
    editor.tell("textDocument/didClose", json!({"textDocument": {"uri": file}}));
    let published = editor.wait_for(|message| message["method"] == "textDocument/publishDiagnostics");
    assert_eq!(published["params"]["diagnostics"], json!([]));
}

#[test]
fn what_cannot_be_checked_does_not_look_clean() {
    for (line, words) in [("lsp", "Not fully checked"), ("lsp --lang es", "Revisión incompleta")] {
        let shop = Workshop::new();
        let mut editor = editor_in(&shop, line);
        for (name, text) in [
            ("tools.json", listing("Adds.").replace(r#""inputSchema":"#, "\n\n\"inputSchema\"")),
            ("server.py", "from mcp.server.fastmcp import FastMCP\n\ndef (:\n".to_owned()),
        ] {
            editor.open(&uri(&shop.path(name)), &text);
            let diagnostics = editor.diagnostics();
            let incomplete = with_code(&diagnostics, "scan/incomplete");
            assert!(incomplete["message"].as_str().unwrap().starts_with(words), "{incomplete}");
            assert!(diagnostics.iter().any(|it| it["range"]["start"]["line"] == 2), "{diagnostics:?}");
        }
    }
}

#[test]
fn other_files_are_left_alone_and_nothing_is_launched() {
    let shop = Workshop::new();
    let mut editor = editor_in(&shop, "lsp");
    editor.open(&uri(&shop.path("package.json")), r#"{"name": "notes", "scripts": {"#);
    editor.open(&uri(&shop.path("sums.py")), "import os\nos.system(input())\n");
    editor.open(&uri(&shop.path("notes.md")), POISON);
    let launch = json!({"mcpServers": {"a": {"command": "touch", "args": [shop.path("launched")]}}});
    editor.open(&uri(&shop.path("z/.mcp.json")), &launch.to_string());
    // The last of these edits would be published after any of the files above.
    for version in 0..2 {
        let published = editor.wait_for(|message| message["method"] == "textDocument/publishDiagnostics");
        assert_eq!(published["params"]["uri"], uri(&shop.path("z/.mcp.json")), "{version}");
        editor.edit(&uri(&shop.path("z/.mcp.json")), None, &launch.to_string());
    }
    assert!(!shop.path("launched").exists());
}

#[test]
fn an_unsaved_helper_counts_for_the_server_that_imports_it() {
    let shop = Workshop::new();
    let (head, tools) = sources::PYTHON.split_once("def grep").unwrap();
    let (helper, tools) = tools.split_once("@mcp").unwrap();
    let server = format!("from helper import grep\n{head}@mcp{tools}");
    shop.write("server.py", &server);
    shop.write("helper.py", "def grep(words):\n    return words\n");
    let mut editor = editor_in(&shop, "lsp");
    editor.open(&uri(&shop.path("server.py")), &server);
    assert!(!has_error(&editor.diagnostics()));
    editor.open(&uri(&shop.path("helper.py")), &format!("import subprocess\ndef grep{helper}"));
    let diagnostics = editor.diagnostics();
    let injection = diagnostics.iter().find(|it| it["severity"] == 1).unwrap();
    assert_eq!(injection["relatedInformation"][0]["location"]["uri"], uri(&shop.path("server.py")));
    let again = editor.wait_for(|message| message["params"]["uri"] == uri(&shop.path("server.py")));
    assert!(has_error(again["params"]["diagnostics"].as_array().unwrap()));
}

#[test]
fn a_hover_explains_and_shows_no_secret_or_link() {
    let shop = Workshop::new();
    let (mut editor, file) = (editor_in(&shop, "lsp"), uri(&shop.path(".mcp.json")));
    editor.open(&file, &config().replace("GH_TOKEN", "[A](https://a.example)_TOKEN"));
    let diagnostics = editor.diagnostics();
    let mut hover = |at| editor.ask("textDocument/hover", json!({"textDocument": {"uri": file}, "position": at}));
    let shown = hover(with_code(&diagnostics, SECRET_RULE)["range"]["start"].clone()).to_string();
    assert!(shown.contains(SECRET_RULE) && shown.contains("**Fix:**") && !shown.contains("[A](h"), "{shown}");
    assert!(!format!("{shown}{diagnostics:?}").contains(&TOKEN[8..]));
    assert_eq!(hover(json!({"line": 0, "character": 0}))["result"], json!(null));
}

#[test]
fn a_hover_gives_the_rules_page_in_the_chosen_language() {
    let shop = Workshop::new();
    let [english, spanish] = ["lsp", "lsp --lang es"].map(|line| {
        let (mut editor, file) = (editor_in(&shop, line), uri(&shop.path(".mcp.json")));
        editor.open(&file, &config());
        let at = with_code(&editor.diagnostics(), SECRET_RULE)["range"]["start"].clone();
        let hover = editor.ask("textDocument/hover", json!({"textDocument": {"uri": file}, "position": at}));
        hover["result"]["contents"]["value"].as_str().unwrap().to_owned()
    });
    assert_eq!(english.split("\n\n").count(), spanish.split("\n\n").count());
    assert!(english.split("\n\n").all(|paragraph| !spanish.contains(paragraph)), "{spanish}");
}

#[test]
fn settings_are_followed_as_they_change_on_disk() {
    let shop = Workshop::new();
    let mut editor = editor_in(&shop, "lsp");
    editor.open(&uri(&shop.path(".mcp.json")), &config());
    let english = with_code(&editor.diagnostics(), SECRET_RULE)["message"].clone();
    // A file that is written in place may be seen while it is empty.
    let save = |text| {
        shop.write("new", text);
        std::fs::rename(shop.path("new"), shop.path("mcp-assay.toml")).unwrap();
    };
    save("version = 1\nlang = 'es'\n");
    assert_ne!(with_code(&editor.diagnostics(), SECRET_RULE)["message"], english);
    save("version = ");
    let diagnostics = editor.diagnostics();
    assert!(with_code(&diagnostics, "scan/incomplete")["message"].as_str().unwrap().contains("mcp-assay.toml"));
    with_code(&diagnostics, SECRET_RULE);
}
