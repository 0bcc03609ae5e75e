//! What a manifest must satisfy. Every scan runs this over every built-in pack, so it is one linear pass.

use std::collections::HashSet;

use assay_model::{BUILT_IN_PUBLISHER, MANIFEST_VERSION, Manifest, RuleSpec};
use serde::Deserialize;

use crate::name::{self, MAX_WORD_BYTES};

const MAX_MANIFEST_BYTES: usize = 8 << 20;
const MAX_RULES: usize = 1_000;
/// Aliases, tags, languages, subject kinds or superseded rules of one rule.
const MAX_ITEMS: usize = 64;
const MAX_LABEL_BYTES: usize = 200;
const MAX_SENTENCE_BYTES: usize = 2 << 10;
const MAX_PAGE_BYTES: usize = 64 << 10;

/// Text from the manifest is shown escaped and cut short.
#[derive(Debug, thiserror::Error)]
pub enum ManifestError {
    #[error("the manifest cannot be read: {}", shown(&.0.to_string(), 300))]
    Json(serde_json::Error),
    #[error("the manifest has version {0}, but this mcp-assay reads version {MANIFEST_VERSION}; update mcp-assay")]
    Version(u32),
    #[error("the manifest is not valid: {0}")]
    Invalid(String),
}

/// Not as a source, which would be shown a second time, and unescaped.
impl From<serde_json::Error> for ManifestError {
    fn from(error: serde_json::Error) -> Self {
        Self::Json(error)
    }
}

pub fn parse_manifest(json: &[u8]) -> Result<Manifest, ManifestError> {
    #[derive(Deserialize)]
    struct Versioned {
        manifest_version: u32,
    }
    let supported = |version| if version == MANIFEST_VERSION { Ok(()) } else { Err(ManifestError::Version(version)) };

    at_most("it", json.len(), MAX_MANIFEST_BYTES, "bytes").map_err(ManifestError::Invalid)?;
    // One check of the whole text is quicker than one for each of its many short strings.
    let json = str::from_utf8(json).map_err(|_| ManifestError::Invalid("it is not UTF-8".to_owned()))?;
    let manifest: Manifest = serde_json::from_str(json).or_else(|error| {
        // A later version may have any shape, and its number is then the real cause.
        supported(serde_json::from_str::<Versioned>(json)?.manifest_version)?;
        Err(ManifestError::Json(error))
    })?;
    supported(manifest.manifest_version)?;
    check_pack(&manifest).map_err(ManifestError::Invalid)?;
    Ok(manifest)
}

/// For a manifest that [`parse_manifest`] has checked.
pub fn version_of(manifest: &Manifest) -> semver::Version {
    manifest.version.parse().unwrap_or(semver::Version::new(0, 0, 0))
}

type Check = Result<(), String>;

macro_rules! require {
    ($condition:expr, $($problem:tt)+) => {
        if !$condition {
            return Err(format!($($problem)+));
        }
    };
}

fn check_pack(manifest: &Manifest) -> Check {
    let built_in = name::split_pack(&manifest.name).is_some_and(|(publisher, _)| publisher == BUILT_IN_PUBLISHER);
    if !built_in {
        name::check_pack_name(&manifest.name).map_err(|error| error.to_string())?;
    }
    require!(
        manifest.version.len() <= MAX_WORD_BYTES && semver::Version::parse(&manifest.version).is_ok(),
        "the version `{}` must be a semantic version such as 1.0.0",
        quoted(&manifest.version)
    );
    at_most("the description", manifest.description.len(), MAX_SENTENCE_BYTES, "bytes")?;
    require!(manifest.settings.as_ref().is_none_or(|it| it.is_object()), "`settings` must be a JSON Schema object");
    at_most("the pack", manifest.rules.len(), MAX_RULES, "rules")?;

    let mut taken = HashSet::with_capacity(manifest.rules.len() * 2);
    for rule in &manifest.rules {
        require!(name::is_word(&rule.id), "the rule id `{}` must be {}", quoted(&rule.id), word_shape());
        check_rule(rule, built_in).map_err(|problem| format!("in the rule `{}`, {problem}", rule.id))?;
        for id in std::iter::once(&rule.id).chain(&rule.aliases) {
            require!(taken.insert(id), "`{id}` is given twice as a rule's id or alias");
        }
    }
    Ok(())
}

fn check_rule(rule: &RuleSpec, built_in: bool) -> Check {
    for (list, length) in [
        ("`aliases`", rule.aliases.len()),
        ("`subjects`", rule.subjects.len()),
        ("`supersedes`", rule.supersedes.len()),
        ("`tags`", rule.tags.len()),
        ("`text`", rule.text.len()),
    ] {
        at_most(list, length, MAX_ITEMS, "entries")?;
    }
    for alias in &rule.aliases {
        require!(name::is_alias(alias), "the alias `{}` must be capitals and a number, like ACME-001", quoted(alias));
        require!(built_in || !name::is_built_in_alias(alias), "the alias `{alias}` is kept for built-in rules");
    }
    require!(!rule.subjects.is_empty(), "`subjects` must name at least one kind");
    for kind in &rule.subjects {
        require!(name::is_word(kind), "the subject kind `{}` must be {}", quoted(kind), word_shape());
    }
    for other in &rule.supersedes {
        require!(name::split_pack(other).is_some(), "`{}` in `supersedes` must be `pack/rule`", quoted(other));
    }
    for tag in &rule.tags {
        require!(is_label(tag), "the tag `{}` must be 1 to {MAX_WORD_BYTES} printable ASCII characters", quoted(tag));
    }
    require!(rule.text.contains_key("en"), "the English wording (`en`) is missing");
    for (language, wording) in &rule.text {
        require!(
            name::is_word(&language.to_ascii_lowercase()),
            "`{}` must be a language tag such as `es` or `pt-BR`",
            quoted(language)
        );
        for (part, text, limit) in [
            ("the title", &wording.title, MAX_LABEL_BYTES),
            ("the message", &wording.message, MAX_SENTENCE_BYTES),
            ("the fix", &wording.fix, MAX_SENTENCE_BYTES),
        ] {
            require!(!text.trim().is_empty(), "{part} in `{language}` is empty");
            at_most(part, text.len(), limit, "bytes")?;
        }
        at_most("`about`", wording.about.len(), MAX_PAGE_BYTES, "bytes")?;
        at_most("`terms`", wording.terms.len(), MAX_ITEMS, "entries")?;
        for (term, translation) in &wording.terms {
            at_most("a term", term.len().max(translation.len()), MAX_LABEL_BYTES, "bytes")?;
        }
    }
    at_most("`about`", rule.about.len(), MAX_PAGE_BYTES, "bytes")?;
    let mut examples = rule.example.iter().flat_map(|example| [&example.flagged, &example.quiet]);
    examples.try_for_each(|example| at_most("an example", example.len(), MAX_PAGE_BYTES, "bytes"))
}

fn is_label(text: &str) -> bool {
    (1..=MAX_WORD_BYTES).contains(&text.len()) && text.bytes().all(|byte| matches!(byte, b' '..=b'~'))
}

fn at_most(what: &str, size: usize, limit: usize, unit: &str) -> Check {
    require!(size <= limit, "{what} has {size} {unit}, past the limit of {limit}");
    Ok(())
}

pub(crate) fn word_shape() -> String {
    format!("up to {MAX_WORD_BYTES} lower-case ASCII letters and digits, joined by single hyphens")
}

pub(crate) fn quoted(text: &str) -> String {
    shown(text, 2 * MAX_WORD_BYTES)
}

pub(crate) fn shown(text: &str, limit: usize) -> String {
    let plain = |character| matches!(character, ' '..='~');
    let escaped = |it: char| if plain(it) { it.to_string() } else { it.escape_unicode().to_string() };
    text.chars().take(limit).map(escaped).collect()
}
