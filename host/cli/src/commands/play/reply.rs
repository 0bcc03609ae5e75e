//! Showing what came of a call.

use assay_probe::{Answer, Outcome};
use assay_report::escape::clipped;
use assay_report::terminal;
use assay_scan::Admitted;
use serde_json::Value;

use super::words;
use crate::console;

const SHOWN_CHARACTERS: usize = 8_000;

pub(super) fn render(answer: &Answer, admitted: &Admitted<'_>, is_raw: bool) -> String {
    let milliseconds = answer.elapsed.as_millis();
    let heading = match answer.outcome() {
        Outcome::Result if answer.is_tool_error() => words::tool_error(milliseconds),
        Outcome::Result => words::result(milliseconds),
        Outcome::Error | Outcome::Status => words::refusal(milliseconds),
        Outcome::Silence | Outcome::Crash => words::no_reply(milliseconds),
    };
    let body = match (&answer.reply, answer.written()) {
        (_, Some(written)) if is_raw => written.to_owned(),
        (Ok(reply), _) => readable(&reply.result().to_serde()),
        (Err(error), _) => error.to_string(),
    };
    let body = admitted.mask(&[&body]).concat();
    let most = if is_raw { usize::MAX } else { SHOWN_CHARACTERS };
    let left = body.chars().count().saturating_sub(most);
    let note = if left > 0 { terminal::lines(&words::more_text(left)) } else { String::new() };
    terminal::lines(&heading) + &terminal::quoted(&clipped(&body, most), console::stdout_width()) + &note
}

fn readable(result: &Value) -> String {
    let blocks = result["content"].as_array().into_iter().flatten();
    let mut parts: Vec<String> = blocks.map(block).collect();
    // A server should repeat its structured result as text, and once is enough to read.
    let is_repeated =
        |it: &&Value| parts.iter().any(|part| serde_json::from_str(part).is_ok_and(|own: Value| own == **it));
    let structured = result.get("structuredContent").filter(|it| !is_repeated(it));
    parts.extend(structured.or(parts.is_empty().then_some(result)).map(|value| format!("{value:#}")));
    parts.join("\n")
}

fn block(block: &Value) -> String {
    let text = |key: &str| block[key].as_str();
    match (text("type"), text("text"), text("data")) {
        (Some("text"), Some(text), _) => text.to_owned(),
        (Some(kind @ ("image" | "audio")), _, Some(data)) => {
            words::media(kind, text("mimeType").unwrap_or("?"), data.len())
        }
        _ => format!("{block:#}"),
    }
}
