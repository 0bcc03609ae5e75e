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

/// Each `Mcp-Param-*` that the schema names with `x-mcp-header`, and its argument. An absent one is null.
pub fn mirrored<'a>(
    schema: &serde_json::Value,
    arguments: &'a serde_json::Value,
) -> Vec<(String, &'a serde_json::Value)> {
    let mut found = Vec::new();
    for (name, property) in schema["properties"].as_object().into_iter().flatten() {
        found.extend(property["x-mcp-header"].as_str().map(|header| (format!("Mcp-Param-{header}"), &arguments[name])));
        found.extend(mirrored(property, &arguments[name]));
    }
    found
}

/// None for an argument that gets no header.
pub fn param_text(argument: &serde_json::Value) -> Option<String> {
    use serde_json::Value::{Array, Null, Object, String};
    match argument {
        Null | Array(_) | Object(_) => None,
        String(text) => Some(text.clone()),
        // To JSON Schema `42.0` is an integer, and its header is `42`.
        other => Some(other.to_string().trim_end_matches(".0").to_owned()),
    }
}

/// The `Mcp-Param-*` headers of a call.
pub fn param_headers(schema: &serde_json::Value, arguments: &serde_json::Value) -> Vec<(String, String)> {
    mirrored(schema, arguments).into_iter().filter_map(|(name, argument)| Some((name, param_text(argument)?))).collect()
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
