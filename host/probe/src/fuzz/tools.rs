//! Which tools may be called.

use assay_model::say;
use serde_json::Value;

use super::Options;

/// A tool that the user may allow. Its text is masked, and not escaped.
pub struct Offer {
    pub name: String,
    pub description: String,
}

pub(super) fn name(tool: &Value) -> &str {
    tool["name"].as_str().unwrap_or_default()
}

/// For a listed tool. A name that two definitions share is read-only if both say so.
pub fn is_read_only(tools: &[Value], wanted: &str) -> bool {
    tools.iter().filter(|tool| name(tool) == wanted).all(|tool| tool["annotations"]["readOnlyHint"] == true)
}

/// The tools that the options allow, and the rest. The error is a cause for the user.
pub(super) fn allowed<'a>(tools: &'a [Value], options: &Options) -> Result<(Vec<&'a Value>, Vec<&'a Value>), String> {
    let mut named = options.tools.iter().chain(options.arguments.iter().map(|(name, _)| name));
    if let Some(unknown) = named.find(|wanted| tools.iter().all(|tool| name(tool) != *wanted)) {
        return Err(say!(
            "the server has no tool `{unknown}`; it has {}",
            "el servidor no tiene la herramienta `{unknown}`; tiene {}",
            listed(tools.iter().map(name))
        ));
    }
    Ok(tools.iter().filter(|tool| !name(tool).is_empty()).partition(|tool| match options.tools.as_slice() {
        [] => options.all_tools || is_read_only(tools, name(tool)),
        named => named.iter().any(|wanted| wanted == name(tool)),
    }))
}

pub(super) fn listed<'a>(names: impl ExactSizeIterator<Item = &'a str>) -> String {
    const SHOWN: usize = 12;
    match names.len() {
        0 => "none".to_owned(),
        count => {
            let more = (count > SHOWN).then(|| say!(" and {} more", " y {} más", count - SHOWN));
            names.take(SHOWN).collect::<Vec<_>>().join(", ") + &more.unwrap_or_default()
        }
    }
}
