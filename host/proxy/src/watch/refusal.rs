//! The replies that the proxy writes itself.

use serde_json::{Value, json};

use super::Request;
use crate::frame::reply_text;
use crate::{Flag, Frame};

/// Outside the range that JSON-RPC and MCP keep for themselves.
const REFUSED: i32 = -31_403;
pub(super) const INVALID_REQUEST: i32 = -32_600;
pub(super) const INTERNAL_ERROR: i32 = -32_603;

/// A tool's error reaches both the user and the model, while clients show a JSON-RPC error in fewer places.
pub(super) fn of(request: &Request, what: &str, flags: &[Flag]) -> Option<Frame> {
    let flag = flags.iter().find(|flag| flag.blocks)?;
    let (cwe, owasp): (Vec<_>, Vec<_>) = flag.tags.iter().partition(|tag| tag.starts_with("CWE-"));
    // A pack's message may quote the very text that is being kept from the model.
    let is_own = flag.rule.starts_with("policy/") || &*flag.rule == "host/unreadable-frame";
    let detail = if is_own { format!(" ({})", flag.message) } else { String::new() };
    let Flag { rule, title, severity, fix, tags, .. } = flag;
    let text = format!(
        "mcp-assay refused {what}: {title}{detail}.\nRule: {rule} ({severity}; {})\nFix: {fix}",
        tags.join(", ")
    );
    let data =
        json!({"mcp-assay/refusal": {"rule": rule, "severity": severity, "cwe": cwe, "owasp": owasp, "fix": fix}});
    if &*request.method != "tools/call" {
        return reply(&request.written_id, "error", &json!({"code": REFUSED, "message": text, "data": data}));
    }
    let mut result = json!({"content": [{"type": "text", "text": text}], "isError": true, "_meta": data});
    if request.is_modern {
        result["resultType"] = "complete".into();
    }
    reply(&request.written_id, "result", &result)
}

pub(super) fn error(written_id: &str, code: i32, message: &str) -> Option<Frame> {
    reply(written_id, "error", &json!({"code": code, "message": format!("mcp-assay: {message}")}))
}

fn reply(written_id: &str, key: &str, body: &Value) -> Option<Frame> {
    Frame::parse(reply_text(written_id, key, body)).ok()
}
