//! Writing a check file. Its strings are payloads, so each is quoted, and no character in it is out of sight.

use std::fmt::Write;

use assay_model::is_hidden;
use serde_json::{Value, json};

use super::File;
use super::file::VERSION;

/// YAML allows a key of 1024 characters, and a longer one only after `?`.
const LONGEST_KEY: usize = 1000;
const NOT_STRINGS: [&str; 9] = ["true", "false", "null", "yes", "no", "on", "off", "y", "n"];

impl File {
    pub fn to_yaml(&self) -> String {
        let mut out = format!("version: {VERSION}\n");
        block(&json!(self), 0, &mut out);
        out
    }
}

/// The first line is indented already.
fn block(value: &Value, indent: usize, out: &mut String) {
    let margin = |index: usize| " ".repeat(if index == 0 { 0 } else { indent });
    match value {
        Value::Object(members) if is_block(value) => {
            for (index, (key, member)) in members.iter().enumerate() {
                let key = match key_of(key) {
                    long if long.len() > LONGEST_KEY => format!("? {long}\n{:indent$}", ""),
                    key => key,
                };
                let gap = if is_block(member) { format!("\n{:indent$}  ", "") } else { " ".to_owned() };
                let _ = write!(out, "{}{key}:{gap}", margin(index));
                block(member, indent + 2, out);
            }
        }
        Value::Array(items) if is_block(value) => {
            for (index, item) in items.iter().enumerate() {
                let _ = write!(out, "{}- ", margin(index));
                block(item, indent + 2, out);
            }
        }
        Value::String(text) => _ = writeln!(out, "{}", quoted(text)),
        other => _ = writeln!(out, "{other}"),
    }
}

fn is_block(value: &Value) -> bool {
    value.as_object().is_some_and(|members| !members.is_empty()) || value.as_array().is_some_and(|it| !it.is_empty())
}

fn key_of(key: &str) -> String {
    let is_word = key.starts_with(|first: char| first.is_ascii_alphabetic())
        && key.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
        && !NOT_STRINGS.iter().any(|word| key.eq_ignore_ascii_case(word));
    if is_word { key.to_owned() } else { quoted(key) }
}

fn quoted(text: &str) -> String {
    let mut out = String::from('"');
    for character in text.chars() {
        match character {
            '"' | '\\' => out.extend(['\\', character]),
            '\n' => out.push_str(r"\n"),
            _ if !is_hidden(character) => out.push(character),
            ..='\u{ffff}' => _ = write!(out, "\\u{:04x}", u32::from(character)),
            _ => _ = write!(out, "\\U{:08x}", u32::from(character)),
        }
    }
    out + "\""
}
