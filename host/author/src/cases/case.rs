//! One case: some subjects, and what the rule must make of them.

use assay_engine::checked_settings;
use assay_model::json::Value as Json;
use assay_model::{Confidence, Manifest, RuleSpec, Sample, Severity, SubjectKind};
use serde::de::DeserializeOwned;
use toml::{Table, Value};

use super::subjects;

const KEYS: &str = "$settings, evidence, severity, confidence, count, masked, shown";

pub(crate) struct Case {
    /// The subjects, as [`Sample::parse`] reads them.
    pub(crate) json: String,
    pub(crate) sample: Sample,
    /// A JSON object: the case's own, and the pack's defaults.
    pub(crate) settings: String,
    pub(crate) has_own_settings: bool,
    /// None for a quiet case.
    pub(crate) wanted: Option<Wanted>,
    pub(crate) masked: Option<String>,
    pub(crate) shown: Option<String>,
}

#[derive(Default, PartialEq)]
pub(crate) struct Wanted {
    pub(crate) evidence: Option<String>,
    pub(crate) severity: Option<Severity>,
    pub(crate) confidence: Option<Confidence>,
    pub(crate) count: Option<std::num::NonZeroUsize>,
}

impl Case {
    pub(super) fn parse(entry: Value, flagged: bool, rule: &RuleSpec, manifest: &Manifest) -> Result<Self, String> {
        let mut table = match entry {
            Value::Table(table) => table,
            Value::String(description) => {
                let tool = toml::toml! { name = (subjects::DEFAULT_NAME) description = description };
                Table::from_iter([("tool".to_owned(), tool.into())])
            }
            other => return Err(format!("a case is a string or a table, but this is of type {}", other.type_str())),
        };
        let wanted = Wanted {
            evidence: take_text(&mut table, "evidence")?,
            severity: take(&mut table, "severity")?,
            confidence: take(&mut table, "confidence")?,
            count: take(&mut table, "count")?,
        };
        if !flagged && wanted != Wanted::default() {
            return Err("a quiet case has no finding, so no `evidence`, `severity`, `confidence` or `count`".into());
        }
        let (masked, shown) = (take_text(&mut table, "masked")?, take_text(&mut table, "shown")?);
        let given = subjects::to_object(take(&mut table, "$settings")?.unwrap_or_default())?;
        let has_own_settings = !given.is_empty();
        let settings =
            checked_settings(manifest, given).map_err(|error| format!("in `$settings`: the pack {error}"))?;

        let mut entries = Vec::new();
        for (key, value) in table {
            let kind: SubjectKind = key.parse().map_err(|error| format!("the key {error}, {KEYS}"))?;
            entries.extend(subjects::entries(kind, value)?);
        }
        let json = format!("[{}]", entries.join(","));
        let sample = Sample::parse(&json).map_err(|error| error.to_string())?;
        let (settings, wanted) = (settings.to_string(), flagged.then_some(wanted));
        let case = Self { json, sample, settings, has_own_settings, wanted, masked, shown };
        case.check_that_it_can_fail(rule)?;
        Ok(case)
    }

    fn check_that_it_can_fail(&self, rule: &RuleSpec) -> Result<(), String> {
        let mut kinds = self.sample.subjects.iter().map(|subject| subject.kind.as_str());
        let seen = kinds.any(|kind| rule.subjects.iter().any(|asked| asked == kind));
        if !seen && self.masked.is_none() && self.shown.is_none() {
            return Err(format!("the case has no subject that the rule looks at: {}", rule.subjects.join(", ")));
        }
        if self.shown.as_ref().is_some_and(|shown| self.strings_with(shown).is_empty()) {
            return Err("the text of `shown` is in none of the case's subjects".into());
        }
        Ok(())
    }

    /// The subjects' strings and keys that contain `text`.
    pub(crate) fn strings_with(&self, text: &str) -> Vec<String> {
        let mut found = Vec::new();
        let mut pending: Vec<Json<'_>> = self.sample.subjects.iter().map(|subject| subject.body()).collect();
        while let Some(value) = pending.pop() {
            found.extend(value.as_str().filter(|string| string.contains(text)).map(String::from));
            pending.extend(value.items().chain(value.members().flat_map(<[_; 2]>::from)));
        }
        found
    }
}

fn take<T: DeserializeOwned>(table: &mut Table, key: &str) -> Result<Option<T>, String> {
    let value = table.remove(key).map(Value::try_into).transpose();
    value.map_err(|error| format!("in `{key}`: {}", error.message()))
}

fn take_text(table: &mut Table, key: &str) -> Result<Option<String>, String> {
    match take::<String>(table, key)? {
        Some(text) if text.is_empty() => Err(format!("`{key}` is empty")),
        text => Ok(text),
    }
}
