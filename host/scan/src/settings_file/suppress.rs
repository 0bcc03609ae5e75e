//! The `[[suppress]]` tables.

use std::path::Path;

use assay_registry::policy::parse_moment;
use globset::{Glob, GlobBuilder, GlobSet, GlobSetBuilder};
use jiff::Timestamp;
use toml::de::{DeTable, DeValue};

use super::SettingsFile;
use super::values::Item;
use crate::ScanError;

const KEYS: [&str; 8] = ["rule", "subject", "server", "path", "fingerprint", "reason", "owner", "expires"];
/// Entries that are alike are all compared with each finding that one of them may match.
const MOST_ENTRIES: usize = 5_000;

/// One suppression, as written. A finding must meet all that it sets.
#[derive(Debug, Default)]
pub(crate) struct Entry {
    pub(crate) offset: usize,
    pub(crate) rule: Option<String>,
    pub(crate) subject: Option<String>,
    pub(crate) server: Option<String>,
    pub(crate) path: Option<String>,
    pub(crate) fingerprint: Option<String>,
    /// From an ignore list, where `subject` names only tools, and either it or `path` is enough.
    pub(crate) is_listed: bool,
    /// For findings in source.
    pub(crate) line: Option<usize>,
    pub(crate) reason: String,
    pub(crate) owner: Option<String>,
    pub(crate) expires: Option<Timestamp>,
}

/// A file's suppressions.
#[derive(Debug, Default)]
pub(crate) struct Accepted {
    pub(crate) entries: Vec<Entry>,
    paths: GlobSet,
    /// By pattern of `paths`: the position of its entry.
    owners: Vec<usize>,
}

impl Accepted {
    /// The positions of the entries whose `path` matches this file or a folder above it, ascending.
    pub(crate) fn covering(&self, file: &Path) -> Vec<usize> {
        let matched = file.ancestors().flat_map(|path| self.paths.matches(path));
        let mut entries: Vec<usize> = matched.map(|pattern| self.owners[pattern]).collect();
        entries.sort_unstable();
        entries
    }
}

impl SettingsFile {
    pub(super) fn suppress_entries(&self, root: &DeTable<'_>) -> Result<Vec<Entry>, ScanError> {
        let Some(list) = root.get("suppress") else { return Ok(Vec::new()) };
        match list.get_ref() {
            DeValue::Array(items) => items.iter().map(|item| self.suppress_entry(item)).collect(),
            _ => Err(self.error(list.span().start, "write each suppression as [[suppress]], with two brackets")),
        }
    }

    fn suppress_entry(&self, item: &Item<'_>) -> Result<Entry, ScanError> {
        let offset = item.span().start;
        let fields = self.fields(self.table(item, "a suppression must be a table, as in [[suppress]]")?, &KEYS)?;
        let text = |key: &str| fields.word(key).map(|word| word.map(|word| word.text));
        let entry = Entry {
            offset,
            rule: text("rule")?,
            subject: text("subject")?,
            server: text("server")?,
            path: text("path")?,
            fingerprint: text("fingerprint")?.map(|hex| hex.to_ascii_lowercase()),
            reason: text("reason")?.ok_or_else(|| self.error(offset, "a suppression needs a `reason`"))?,
            owner: text("owner")?,
            expires: fields.get("expires", "a date such as 2030-06-30", |item| match item.get_ref() {
                DeValue::Datetime(moment) => parse_moment(&moment.to_string()),
                other => parse_moment(other.as_str()?.trim()),
            })?,
            ..Entry::default()
        };
        if [&entry.rule, &entry.subject, &entry.server, &entry.path, &entry.fingerprint].iter().all(|it| it.is_none()) {
            return Err(
                self.error(offset, "a suppression needs a `rule`, `subject`, `server`, `path` or `fingerprint`")
            );
        }
        Ok(entry)
    }

    pub(super) fn accept(&self, entries: Vec<Entry>) -> Result<Accepted, ScanError> {
        if let Some(extra) = entries.get(MOST_ENTRIES) {
            return Err(self.error(extra.offset, format!("a file may hold {MOST_ENTRIES} suppressions at most")));
        }
        let (mut paths, mut owners) = (GlobSetBuilder::new(), Vec::new());
        for (index, entry) in entries.iter().enumerate() {
            let Some(pattern) = &entry.path else { continue };
            let refuse = |error: globset::Error| format!("the path's pattern is not valid: {}", error.kind());
            paths.add(path_pattern(pattern).map_err(|error| self.error(entry.offset, refuse(error)))?);
            owners.push(index);
        }
        let paths = paths.build().map_err(|_| self.error(0, "the paths' patterns are too large to compile"))?;
        Ok(Accepted { entries, paths, owners })
    }
}

/// As in `.gitignore`, a pattern with no slash before its end matches at any depth.
fn path_pattern(written: &str) -> Result<Glob, globset::Error> {
    let slashed = written.replace('\\', "/");
    let pattern = slashed.trim_end_matches('/');
    let anchored = match pattern.contains('/') {
        true => pattern.trim_start_matches("./").trim_start_matches('/').to_owned(),
        false => format!("**/{pattern}"),
    };
    GlobBuilder::new(&anchored).literal_separator(true).build()
}
