//! The time from a key in the editor to the diagnostics of the new text.

use std::time::Instant;

use assay_tests::editor::{Editor, uri};
use assay_tests::sources;
use serde_json::{Value, json};

use crate::desk::Desk;
use crate::{Outcome, listings};

const KEYS: usize = 200;
const CONFIG: &str = include_str!("../../../../fixtures/configs/claude-desktop.json");
const SKILL: &str = include_str!("../../../../fixtures/skills/release-notes/SKILL.md");

#[expect(clippy::print_stdout, reason = "this is the result")]
pub(crate) fn run(desk: &Desk) -> Outcome {
    let listing = |count| Outcome::Ok(serde_json::to_string_pretty(&json!({"tools": listings::honest(count)?}))?);
    for (folder, parts) in [("small", 1), ("large", 100)] {
        sources::generate(&desk.path(folder), parts)?;
        desk.write(&format!("{folder}/package.json"), "{}")?;
    }
    let cases = [
        ("a config", ".mcp.json", CONFIG.to_owned(), "\"command\": \""),
        ("a skill", "release-notes/SKILL.md", SKILL.to_owned(), "description: "),
        ("a listing of 14 tools", "few.json", listing(14)?, "\"description\": \""),
        ("a listing of 100 tools", "some.json", listing(100)?, "\"description\": \""),
        ("a listing of 1000 tools", "many.json", listing(1_000)?, "\"description\": \""),
        ("source, in a project of 3 files", "small/part0/server.py", sources::PYTHON.to_owned(), "Finds "),
        ("source, in a project of 300 files", "large/part0/server.py", sources::PYTHON.to_owned(), "Finds "),
    ];
    let mut editor = Editor::start(desk.command().arg("lsp"), json!({"rootUri": uri(&desk.path(""))}));
    for (label, name, text, before_cursor) in cases {
        desk.write(name, &text)?;
        let file = uri(&desk.path(name));
        editor.open(&file, &text);
        editor.diagnostics();
        let (before, _) = text.split_once(before_cursor).ok_or("there is no place to type")?;
        let (line, column) = (before.matches('\n').count(), before.rsplit('\n').next().map_or(0, str::len));
        let cursor: Value = json!({"line": line, "character": column + before_cursor.len()});
        let mut times = Vec::new();
        for key in "some more words ".chars().cycle().take(KEYS) {
            let started = Instant::now();
            editor.edit(&file, Some(json!({"start": cursor, "end": cursor})), &key.to_string());
            let diagnostics = editor.diagnostics();
            times.push(started.elapsed().as_secs_f64() * 1e3);
            // A long listing has more findings than a file shows, which is no failure to check it.
            let is_failure = |it: &&Value| it["code"] == "scan/incomplete" && !it.to_string().contains("not shown");
            if let Some(failure) = diagnostics.iter().find(is_failure) {
                return Err(format!("{label}: {failure}").into());
            }
        }
        editor.tell("textDocument/didClose", json!({"textDocument": {"uri": file}}));
        times.sort_by(f64::total_cmp);
        println!("{:>9.1} ms, 99th percentile {:.1} ms  an edit of {label}", times[KEYS / 2], times[KEYS * 99 / 100]);
    }
    Ok(())
}
