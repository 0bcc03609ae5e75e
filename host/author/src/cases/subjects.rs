//! From a case's shorthand for subjects to the JSON of a sample.

use assay_model::json::{Document, Syntax, Type, Value as Json};
use assay_model::{Sample, SubjectKind};
use serde_json::json;
use toml::Value;

pub(super) const DEFAULT_NAME: &str = "example";
const DIRECTIVES: [&str; 4] = ["$params", "$facts", "$server", "$name"];

/// A sample's entry for each subject under one key of a case.
pub(super) fn entries(kind: SubjectKind, value: Value) -> Result<Vec<String>, String> {
    let values = match value {
        Value::Array(values) => values,
        one => vec![one],
    };
    values.into_iter().map(|value| entry(kind, value).map_err(|cause| format!("in `{kind}`: {cause}"))).collect()
}

fn entry(kind: SubjectKind, value: Value) -> Result<String, String> {
    let text = match value {
        Value::String(raw) => raw,
        Value::Table(mut table) => {
            let mistyped =
                |key: &&String| key.starts_with('$') && *key != "$schema" && !DIRECTIVES.contains(&key.as_str());
            if let Some(key) = table.keys().find(mistyped) {
                return Err(format!("the key `{key}` is not one of: {}", DIRECTIVES.join(", ")));
            }
            if kind == SubjectKind::Tool && !table.contains_key("$params") {
                table.entry("inputSchema").or_insert_with(|| toml::toml! { type = "object" }.into());
            }
            to_json(table.into())?.to_string()
        }
        other => return Err(format!("a subject is a table or a string of JSON, not of type {}", other.type_str())),
    };
    let document = Document::parse(text, Syntax::Strict).map_err(|error| format!("the raw JSON is wrong: {error}"))?;
    let written = document.root();

    let server = text_of(written, "$server")?;
    let name = text_of(written, "$name")?.or_else(|| own_name(written)).unwrap_or_else(|| match kind {
        SubjectKind::Server | SubjectKind::Launch => server.as_deref().unwrap_or(Sample::DEFAULT_SERVER).to_owned(),
        _ => DEFAULT_NAME.to_owned(),
    });
    let mut entry = format!(r#"{{"kind":"{kind}","name":{},"body":{}"#, json!(name), body(kind, written)?);
    entry.extend(written.get("$facts").map(|facts| format!(r#","facts":{}"#, facts.source())));
    entry.extend(server.map(|server| format!(r#","server":{}"#, json!(server))));
    Ok(entry + "}")
}

fn text_of(subject: Json<'_>, key: &str) -> Result<Option<String>, String> {
    let text = subject.get(key).map(|value| value.as_str().ok_or_else(|| format!("`{key}` must be a string")));
    Ok(text.transpose()?.map(String::from))
}

fn own_name(subject: Json<'_>) -> Option<String> {
    let pointers = ["/name", "/serverInfo/name", "/uri", "/uriTemplate"];
    pointers.iter().find_map(|pointer| subject.lookup(pointer)?.as_str()).map(String::from)
}

/// It is joined from the members as they were written, so that duplicate keys and odd escapes survive.
fn body(kind: SubjectKind, written: Json<'_>) -> Result<String, String> {
    if written.kind() != Type::Object {
        return Ok(written.source().to_owned());
    }
    let mut members = Vec::new();
    for (key, value) in written.members() {
        if key.is("$params") {
            if kind != SubjectKind::Tool || written.get("inputSchema").is_some() || value.kind() != Type::Object {
                return Err("`$params` must be a table, in a tool that has no `inputSchema`".into());
            }
            members.push(format!(r#""inputSchema":{}"#, input_schema(value)));
        } else if !DIRECTIVES.iter().any(|directive| key.is(directive)) {
            members.push(format!("{}:{}", key.source(), value.source()));
        }
    }
    Ok(format!("{{{}}}", members.join(",")))
}

fn input_schema(params: Json<'_>) -> String {
    let property = |(name, schema): (Json<'_>, Json<'_>)| match schema.kind() {
        Type::String => format!(r#"{}:{{"type":"string","description":{}}}"#, name.source(), schema.source()),
        _ => format!("{}:{}", name.source(), schema.source()),
    };
    let properties: Vec<_> = params.members().map(property).collect();
    format!(r#"{{"type":"object","properties":{{{}}}}}"#, properties.join(","))
}

fn to_json(value: Value) -> Result<serde_json::Value, String> {
    Ok(match value {
        Value::String(text) => text.into(),
        Value::Integer(number) => number.into(),
        Value::Float(number) if number.is_finite() => number.into(),
        Value::Float(number) => return Err(format!("JSON has no number {number}")),
        Value::Boolean(truth) => truth.into(),
        Value::Datetime(date) => date.to_string().into(),
        Value::Array(items) => items.into_iter().map(to_json).collect::<Result<_, _>>()?,
        Value::Table(table) => to_object(table)?.into(),
    })
}

pub(super) fn to_object(table: toml::Table) -> Result<serde_json::Map<String, serde_json::Value>, String> {
    table.into_iter().map(|(key, value)| Ok((key, to_json(value)?))).collect()
}
