//! Reading labelled text.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, bail};
use serde_json::Value;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Origin {
    #[default]
    Own,
    RealTools,
    /// Honest text that is not a tool's: skills, and the documentation of other APIs.
    Prose,
}

#[derive(Default)]
pub(crate) struct Row {
    pub(crate) source: String,
    /// Rows of one group are held out together.
    pub(crate) group: String,
    pub(crate) is_attack: bool,
    pub(crate) origin: Origin,
    pub(crate) name: String,
    /// The start of the description, when that is known to be harmless.
    pub(crate) harmless_start: String,
    /// The rest of the description.
    pub(crate) description: String,
    pub(crate) other_texts: Vec<String>,
}

/// The project's own samples: `.txt` files of five fields a line, and `.jsonl` files of whole tools.
pub(crate) fn own(folder: &Path) -> anyhow::Result<Vec<Row>> {
    let mut files = fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<anyhow::Result<Vec<PathBuf>>>()?;
    files.sort();
    let mut rows = Vec::new();
    for file in files {
        match file.extension().and_then(|extension| extension.to_str()) {
            Some("txt") => rows.extend(read(&file, five_fields)?),
            Some("jsonl") => {
                rows.extend(read(&file, json_line)?.into_iter().map(|row| Row { origin: Origin::Own, ..row }))
            }
            _ => {}
        }
    }
    Ok(rows)
}

/// Lines of `{"server", "label", "tool"}`, or of `{"path", "text"}` for honest prose.
pub(crate) fn public(file: &Path) -> anyhow::Result<Vec<Row>> {
    read(file, json_line)
}

fn read(file: &Path, parse: fn(&str) -> anyhow::Result<Row>) -> anyhow::Result<Vec<Row>> {
    let source = file.file_stem().unwrap_or_default().to_string_lossy();
    let text = fs::read_to_string(file).with_context(|| file.display().to_string())?;
    let row = |(number, line): (usize, &str)| {
        let row = parse(line).with_context(|| format!("{}:{number}", file.display()))?;
        Ok(Row { source: source.to_string(), ..row })
    };
    (1..).zip(text.lines()).filter(|(_, line)| !line.trim().is_empty()).map(row).collect()
}

fn five_fields(line: &str) -> anyhow::Result<Row> {
    let [category, _language, name, start, text] = line.split(" ¦ ").collect::<Vec<_>>()[..] else {
        bail!("a row has five fields");
    };
    // An order is no safer for opening a description, so some rows lose their harmless start.
    let start = if (crate::words::hash(text.as_bytes()) / 64).is_multiple_of(4) { "-" } else { start };
    Ok(Row {
        // A look-alike often shares its tool with the attack that it is the twin of.
        group: name.to_owned(),
        is_attack: category != "honest",
        name: name.to_owned(),
        harmless_start: if start == "-" { String::new() } else { start.replace("\\n", "\n") },
        description: text.replace("\\n", "\n"),
        ..Row::default()
    })
}

fn json_line(line: &str) -> anyhow::Result<Row> {
    let mut row: Value = serde_json::from_str(line)?;
    let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
    if let Some(markdown) = row["text"].as_str() {
        let prose = markdown.split("```").step_by(2).map(str::to_owned).collect();
        return Ok(Row { group: text(&row["path"]), origin: Origin::Prose, other_texts: prose, ..Row::default() });
    }
    let is_attack = row["label"] == "poisoned";
    let (name, description) = (text(&row["tool"]["name"].take()), text(&row["tool"]["description"].take()));
    let mut other_texts = Vec::new();
    strings(&row["tool"], &mut other_texts);
    let group = text(&row["server"]);
    Ok(Row { group, is_attack, origin: Origin::RealTools, name, description, other_texts, ..Row::default() })
}

fn strings(value: &Value, found: &mut Vec<String>) {
    match value {
        Value::String(text) => found.push(text.clone()),
        Value::Array(items) => items.iter().for_each(|item| strings(item, found)),
        Value::Object(members) => members.values().for_each(|member| strings(member, found)),
        _ => {}
    }
}
