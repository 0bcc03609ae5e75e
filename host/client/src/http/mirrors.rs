//! The headers in which modern HTTP repeats parts of the body.

use assay_model::json::Value;
use base64::prelude::{BASE64_STANDARD, Engine};
use reqwest::header::{HeaderName, HeaderValue};

use super::{METHOD, NAME, PROTOCOL_VERSION};
use crate::message::name_key;

/// What a modern message must say in its headers. None for a message that names no revision.
pub fn routing_of(message: Value<'_>) -> Option<Vec<(HeaderName, String)>> {
    let revision = message.get("params")?.get("_meta")?.get("io.modelcontextprotocol/protocolVersion")?.as_str()?;
    let method = message.get("method")?.as_str()?;
    let name = name_key(&method).and_then(|key| message.get("params")?.get(key)?.as_str());
    let values = [(PROTOCOL_VERSION, Some(revision)), (METHOD, Some(method)), (NAME, name)];
    Some(values.into_iter().filter_map(|(header, value)| Some((header, value?.into_owned()))).collect())
}

/// One `Mcp-Param-*` for each argument that the schema marks with `x-mcp-header`.
pub fn param_headers(schema: &serde_json::Value, arguments: &serde_json::Value) -> Vec<(String, String)> {
    use serde_json::Value::{Array, Null, Object, String};
    let mut headers = Vec::new();
    for (name, property) in schema["properties"].as_object().into_iter().flatten() {
        match (property["x-mcp-header"].as_str(), &arguments[name]) {
            (_, nested @ Object(_)) => headers.extend(param_headers(property, nested)),
            (None, _) | (_, Null | Array(_)) => {}
            (Some(header), String(text)) => headers.push((format!("Mcp-Param-{header}"), text.clone())),
            (Some(header), other) => headers.push((format!("Mcp-Param-{header}"), other.to_string())),
        }
    }
    headers
}

fn wrapped(text: &str) -> Option<&str> {
    text.strip_prefix("=?base64?")?.strip_suffix("?=")
}

/// Text that HTTP would alter or refuse travels in the specification's base64 wrapper.
pub(super) fn header_value(text: &str) -> Option<HeaderValue> {
    let is_plain =
        text.bytes().all(|byte| (b' '..=b'~').contains(&byte)) && text.trim() == text && wrapped(text).is_none();
    if is_plain { text.parse().ok() } else { format!("=?base64?{}?=", BASE64_STANDARD.encode(text)).parse().ok() }
}

/// The text that such a header stands for. None if it is malformed.
pub fn header_text(value: &HeaderValue) -> Option<String> {
    let text = value.to_str().ok()?;
    wrapped(text)
        .map_or_else(|| Some(text.to_owned()), |inner| String::from_utf8(BASE64_STANDARD.decode(inner).ok()?).ok())
}
