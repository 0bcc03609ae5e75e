//! A file as a document, whichever syntax it is written in.

pub(crate) mod text;
mod toml;
pub(crate) mod yaml;

use std::path::Path;

use assay_model::json::{self, Document, Placed, Syntax};

use crate::problem::Problem;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialect {
    Json,
    Toml,
    Yaml,
}

/// The file at `path`, or else stdin.
pub(crate) fn load(path: Option<&Path>) -> Result<Document, Problem> {
    let document = parse(text::read(path)?, path.and_then(ending).as_deref())?;
    Ok(document.in_file(&path.map_or("<stdin>".into(), Path::to_string_lossy)))
}

pub(crate) fn ending(path: &Path) -> Option<String> {
    Some(path.extension()?.to_str()?.to_ascii_lowercase())
}

pub(crate) fn parse(text: String, ending: Option<&str>) -> Result<Document, Problem> {
    document(tree(&text, ending)?.as_ref().map(|(_, tree)| tree), text)
}

/// None for JSON. The file's ending decides. Without a known one, text that does not begin as JSON may be TOML or YAML.
pub(crate) fn tree(text: &str, ending: Option<&str>) -> Result<Option<(Dialect, Placed)>, Problem> {
    let as_toml = || toml::parse(text).map(|tree| (Dialect::Toml, tree));
    let as_yaml = || yaml::parse(text, 0).map(|tree| (Dialect::Yaml, tree));
    match ending {
        Some("toml") => as_toml().map(Some),
        Some("yaml" | "yml") => as_yaml().map(Some),
        Some("json" | "jsonc" | "jsonl") => Ok(None),
        _ => {
            let is_json = text.trim_start().starts_with(['{', '/']);
            let other = (!is_json).then(|| as_toml().or_else(|_| as_yaml()).ok()).flatten();
            Ok(other.filter(|(_, tree)| matches!(&tree.content, json::Content::Object(members) if !members.is_empty())))
        }
    }
}

pub(crate) fn document(tree: Option<&Placed>, text: String) -> Result<Document, Problem> {
    match tree {
        Some(tree) => Document::transcribe(tree, text).map_err(Problem::Syntax),
        None => parse_json(text),
    }
}

fn parse_json(text: String) -> Result<Document, Problem> {
    Document::parse_sequence(text, Syntax::Relaxed).map_err(|error| match error.problem {
        json::Problem::Empty => Problem::Empty,
        _ => Problem::Syntax(error),
    })
}
