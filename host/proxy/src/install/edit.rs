//! Small edits of JSON, TOML and YAML text, in the manner of what stands around them.

use std::ops::Range;

use assay_collect::Dialect;
use assay_collect::layout::{Field, Launch, Layout};

pub(super) type Edit = (Range<usize>, String);

/// None if two overlap.
pub(super) fn apply(text: &str, mut edits: Vec<Edit>) -> Option<String> {
    edits.sort_by_key(|(range, _)| (range.start, range.end));
    let (mut edited, mut done) = (String::with_capacity(text.len()), 0);
    for (range, new) in &edits {
        edited.extend([text.get(done..range.start)?, new]);
        done = range.end;
    }
    Some(edited + text.get(done..)?)
}

/// With the byte order mark of `original`, and so in its encoding.
pub(super) fn encode_like(original: &[u8], text: &str) -> Vec<u8> {
    let units = || [0xFEFF].into_iter().chain(text.encode_utf16());
    match original {
        [0xFF, 0xFE, ..] => units().flat_map(u16::to_le_bytes).collect(),
        [0xFE, 0xFF, ..] => units().flat_map(u16::to_be_bytes).collect(),
        [0xEF, 0xBB, 0xBF, ..] => format!("\u{feff}{text}").into(),
        _ => text.into(),
    }
}

/// A JSON string is one in TOML and YAML too.
pub(super) fn quoted(word: &str) -> String {
    serde_json::Value::from(word).to_string()
}

pub(super) fn list(items: &[String]) -> String {
    format!("[{}]", items.join(", "))
}

pub(super) struct Pen<'a> {
    text: &'a str,
    dialect: Dialect,
    line_end: &'static str,
}

impl<'a> Pen<'a> {
    pub(super) fn new(layout: &'a Layout) -> Self {
        let line_end = ["\r\n", "\n", "\r"].into_iter().find(|end| layout.text.contains(end)).unwrap_or("\n");
        Self { text: &layout.text, dialect: layout.dialect, line_end }
    }

    pub(super) fn at(&self, range: &Range<usize>) -> &'a str {
        self.text.get(range.clone()).unwrap_or_default()
    }

    /// What stands before this byte on its line. Of a very long line, only the end.
    fn lead(&self, at: usize) -> &'a str {
        let before = self.at(&(self.text.floor_char_boundary(at.saturating_sub(1 << 10))..at));
        before.rsplit(['\n', '\r']).next().unwrap_or_default()
    }

    /// The string as it is written, if it could stand in any list, or as any value, like that.
    pub(super) fn movable(&self, range: &Range<usize>, text: &str) -> String {
        let written = self.at(range);
        let is_bare = self.dialect == Dialect::Yaml && !written.starts_with(['"', '\'']);
        let is_bound = is_bare && (written != text || written.contains([',', '[', ']', '{', '}']));
        if is_bound || written.contains(['\n', '\r']) { quoted(text) } else { written.to_owned() }
    }

    /// Another key, quoted as this field's is.
    pub(super) fn key(&self, like: &Field, name: &str) -> String {
        if self.at(&like.key).starts_with('"') { quoted(name) } else { name.to_owned() }
    }

    /// Puts `items` first in a list.
    pub(super) fn prepend(&self, field: &Field, items: &[String]) -> Edit {
        let Some(first) = field.items.iter().flatten().next() else {
            return (field.value.start + 1..field.value.start + 1, items.join(", "));
        };
        let lead = self.lead(first.start);
        let separator = match lead.trim() {
            "" => format!(",{}{lead}", self.line_end),
            "-" => format!("{}{lead}", self.line_end),
            _ => ", ".to_owned(),
        };
        (first.start..first.start, items.join(&separator) + &separator)
    }

    /// Adds `args` after this field.
    pub(super) fn add_arguments(&self, launch: &Launch, after: &Field, items: &[String]) -> Edit {
        let (lead, line_end) = (self.lead(after.key.start), self.line_end);
        let separator = match self.dialect {
            _ if launch.is_braced && lead.trim().is_empty() => format!(",{line_end}{lead}"),
            _ if launch.is_braced => ", ".to_owned(),
            // The entry may begin on this line, after the dash of a list.
            Dialect::Yaml => format!("{line_end}{}", " ".repeat(lead.len())),
            // It may be the start of a dotted key.
            Dialect::Toml | Dialect::Json => format!("{line_end}{lead}"),
        };
        let sign = if self.dialect == Dialect::Toml { " = " } else { ": " };
        (after.value.end..after.value.end, format!("{separator}{}{sign}{}", self.key(after, "args"), list(items)))
    }

    /// Where a list ends, with any trailing comma and its bracket. YAML's lines of dashes have neither.
    pub(super) fn end_of_list(&self, field: &Field) -> Option<usize> {
        let last = field.items.as_ref()?.last()?.end;
        if !self.text.get(field.value.start..)?.starts_with('[') {
            return Some(last);
        }
        let rest = self.text.get(last..)?.trim_start_matches([' ', '\t', '\r', '\n', ',']).strip_prefix(']')?;
        Some(self.text.len() - rest.len())
    }

    /// Takes the first `count` items from a list.
    pub(super) fn remove_first(&self, field: &Field, count: usize) -> Option<Edit> {
        let items = field.items.as_ref()?;
        let (start, last) = (items.first()?.start, items.last()?.end);
        Some(match items.get(count) {
            Some(kept) => (start..kept.start, String::new()),
            None if self.end_of_list(field) == Some(last) => (field.key.end..last, ": []".to_owned()),
            None => {
                let comma = self.text.get(last..)?.trim_start().strip_prefix(',');
                (start..comma.map_or(last, |rest| self.text.len() - rest.len()), String::new())
            }
        })
    }

    /// Undoes [`Self::add_arguments`], unless a comment or another key has come between the two.
    pub(super) fn remove_arguments(&self, after: &Field, arguments: &Field) -> Option<Edit> {
        let between = self.text.get(after.value.end..arguments.key.start)?.trim_matches([' ', '\t', '\r', '\n', ',']);
        let is_adjacent = between.is_empty() || between == self.lead(after.key.start).trim();
        is_adjacent.then_some((after.value.end..self.end_of_list(arguments)?, String::new()))
    }
}
