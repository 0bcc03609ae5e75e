//! The `Mcp-Param-*` headers of modern calls. Those that the server gets are always made from the checked body.

use assay_client::{header_text, mirrored, param_headers, param_text};
use assay_model::json::Value;
use assay_model::limits;
use axum::http::{HeaderMap, HeaderName, HeaderValue};
use foldhash::HashMap;

use crate::Frame;

/// The input schemas that ask for any, by tool.
#[derive(Default)]
pub(super) struct Params(HashMap<String, serde_json::Value>);

impl Params {
    pub(super) fn learn(&mut self, listing: &Frame) {
        for tool in listing.root().lookup("/result/tools").into_iter().flat_map(Value::items) {
            let Some(name) = tool.get("name").and_then(Value::as_str) else { continue };
            self.0.remove(&*name);
            let schema = tool.get("inputSchema").filter(|schema| schema.source().contains("x-mcp-header"));
            if let Some(schema) = schema.filter(|_| self.0.len() < limits::SUBJECTS) {
                self.0.insert(name.into_owned(), schema.to_serde());
            }
        }
    }

    /// The schema and the arguments of a call to such a tool.
    fn of_call(&self, frame: &Frame) -> Option<(&serde_json::Value, serde_json::Value)> {
        if self.0.is_empty() || frame.method()? != "tools/call" {
            return None;
        }
        let params = frame.root().get("params")?;
        let schema = self.0.get(&*params.get("name")?.as_str()?)?;
        Some((schema, params.get("arguments").map(Value::to_serde).unwrap_or_default()))
    }

    pub(super) fn headers(&self, frame: &Frame) -> Vec<(String, String)> {
        self.of_call(frame).map(|(schema, arguments)| param_headers(schema, &arguments)).unwrap_or_default()
    }

    /// Whether each header that the tool names says what its argument does, and is absent when that is.
    pub(super) fn agree(&self, call: &Frame, given: &HeaderMap) -> bool {
        let Some((schema, arguments)) = self.of_call(call) else { return true };
        let whole = |text: &str| text.strip_suffix(".0").unwrap_or(text).parse::<i64>().ok();
        mirrored(schema, &arguments).into_iter().all(|(name, argument)| match param_text(argument) {
            None => !given.contains_key(&name),
            Some(expected) => sole(given, &name).and_then(header_text).is_some_and(|text| {
                let number = whole(&expected).filter(|_| argument.is_number());
                text == expected || (number.is_some() && number == whole(&text))
            }),
        })
    }
}

/// Of these headers only `Mcp-Name` may come in base64, so a gateway would decode no other.
pub(super) fn routing_agrees(routing: &[(HeaderName, String)], given: &HeaderMap) -> bool {
    routing.iter().all(|(name, expected)| {
        sole(given, name.as_str()).is_some_and(|value| match name.as_str() {
            "mcp-name" => header_text(value).as_ref() == Some(expected),
            _ => value == expected,
        })
    })
}

/// None for a header that is missing or repeated.
fn sole<'a>(given: &'a HeaderMap, name: &str) -> Option<&'a HeaderValue> {
    given.get(name).filter(|_| given.get_all(name).iter().count() == 1)
}
