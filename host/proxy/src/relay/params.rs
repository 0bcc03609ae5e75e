//! The `Mcp-Param-*` headers of modern calls. Those that the server gets are always made from the checked body.

use assay_client::{header_text, param_headers};
use assay_model::json::Value;
use assay_model::limits;
use axum::http::HeaderMap;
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

    pub(super) fn headers(&self, frame: &Frame) -> Vec<(String, String)> {
        let of_call = || {
            let params = frame.root().get("params").filter(|_| frame.method().is_some_and(|it| it == "tools/call"))?;
            Some(param_headers(self.0.get(&*params.get("name")?.as_str()?)?, &params.get("arguments")?.to_serde()))
        };
        if self.0.is_empty() { Vec::new() } else { of_call().unwrap_or_default() }
    }
}

/// The first header that is missing, repeated, or not what the body says.
pub(super) fn disagreement<'a>(
    given: &HeaderMap,
    mut expected: impl Iterator<Item = (&'a str, &'a str)>,
) -> Option<&'a str> {
    let differs = |(name, value): &(&str, &str)| {
        let whole =
            |text: &str| text.strip_suffix(".0").and_then(|it| it.parse::<i64>().ok()).or_else(|| text.parse().ok());
        let agrees = |text: String| text == *value || whole(&text).is_some_and(|number| whole(value) == Some(number));
        given.get_all(*name).iter().count() != 1 || !given.get(*name).and_then(header_text).is_some_and(agrees)
    };
    expected.find(differs).map(|(name, _)| name)
}
