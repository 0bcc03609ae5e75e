//! What a pack says about itself: its rules, their wording and the patterns that it wants matched.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::{Kind, Severity};

pub const MANIFEST_VERSION: u32 = 1;
/// The publisher of the bundled packs. Their ids are shown without it.
pub const BUILT_IN_PUBLISHER: &str = "mcp-assay";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Manifest {
    pub manifest_version: u32,
    /// `publisher/name`.
    pub name: String,
    pub version: String,
    #[serde(default)]
    pub description: String,
    /// Whether the pack reports secrets. Such a pack sees every subject, whichever rules are on.
    #[serde(default)]
    pub masks: bool,
    /// A JSON Schema for the pack's settings.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub settings: Option<serde_json::Value>,
    /// A hit names its pattern by position in this list.
    #[serde(default)]
    pub patterns: Vec<PatternSpec>,
    /// A finding names its rule by position in this list.
    pub rules: Vec<RuleSpec>,
}

impl Manifest {
    pub fn publisher(&self) -> &str {
        self.name.split_once('/').map_or("", |(publisher, _)| publisher)
    }

    /// The pack's name as users see it.
    pub fn short_name(&self) -> &str {
        match self.name.split_once('/') {
            Some((BUILT_IN_PUBLISHER, name)) => name,
            _ => &self.name,
        }
    }

    /// A rule's id as users see it.
    pub fn rule_id(&self, rule: &RuleSpec) -> String {
        format!("{}/{}", self.short_name(), rule.id)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum PatternSpec {
    /// Whole words and phrases, matched on folded text. A word that ends in `*` is a stem.
    Words(Vec<String>),
    /// Like `Words`, with the list taken from the pack's settings at this JSON Pointer.
    Setting(String),
    /// A regular expression, matched on folded (so lower-case) text.
    Regex(String),
    /// A regular expression, matched on the text as written.
    ExactRegex(String),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RuleSpec {
    /// Unique within the pack.
    pub id: String,
    #[serde(default)]
    pub aliases: Vec<String>,
    pub kind: Kind,
    /// The most that the rule reports.
    pub severity: Severity,
    /// Subject kinds, as words, so that a pack may name a kind that this host does not have yet.
    pub subjects: Vec<String>,
    /// Whether each subject is judged alone. Only such rules are split over cores.
    #[serde(default)]
    pub stateless: bool,
    /// Rules of the same publisher, as `pack/rule`, that this one replaces where their spans overlap.
    #[serde(default)]
    pub supersedes: Vec<String>,
    /// CWE and OWASP ids. The tag `quality` makes a rule count towards the quality score, and `check:NAME`
    /// makes it judge that protocol check.
    #[serde(default)]
    pub tags: Vec<String>,
    /// By language. `en` is required.
    pub text: BTreeMap<String, Wording>,
    /// The rule's page: what it looks for and why that matters.
    #[serde(default)]
    pub about: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub example: Option<Example>,
}

impl RuleSpec {
    /// The wording in `language`, or else in English.
    pub fn wording(&self, language: &str) -> Option<&Wording> {
        self.text.get(language).or_else(|| self.text.get("en"))
    }

    /// The rule's page in `language`, or else as it was first written.
    pub fn page(&self, language: &str) -> &str {
        self.text.get(language).map(|wording| &wording.about).filter(|about| !about.is_empty()).unwrap_or(&self.about)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Wording {
    /// A few words. For a capability, what the server can do: "Runs commands".
    pub title: String,
    /// `{0}`, `{1}` and so on stand for a finding's arguments.
    pub message: String,
    pub fix: String,
    /// The rule's page in this language.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub about: String,
    #[serde(default, skip_serializing_if = "Terms::is_empty")]
    pub terms: Terms,
}

/// The rule's own words that it gives as arguments, each with its translation. One that ends in a space also stands
/// for the start of an argument.
pub type Terms = BTreeMap<String, String>;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Example {
    pub flagged: String,
    pub quiet: String,
}

/// A rule's message with `{0}`, `{1}` and so on filled in. An argument is never read as a template, and one
/// between backticks is a quotation, which `terms` leave alone.
pub fn fill_message(template: &str, args: &[String], terms: &Terms) -> String {
    let mut message = String::with_capacity(template.len() + args.iter().map(String::len).sum::<usize>());
    let mut pieces = template.split('{');
    message.extend(pieces.next());
    for piece in pieces {
        let slot = piece.split_once('}').and_then(|(index, rest)| Some((index.parse::<usize>().ok()?, rest)));
        match slot {
            Some((index, rest)) => {
                let argument = args.get(index).map_or("?", String::as_str);
                let is_quoted = message.ends_with('`') && rest.starts_with('`');
                message.extend(translated(argument, terms).filter(|_| !is_quoted).unwrap_or([argument, ""]));
                message.push_str(rest);
            }
            None => message.extend(["{", piece]),
        }
    }
    message
}

/// The translation of an argument's term, and what follows that term.
fn translated<'a>(argument: &'a str, terms: &'a Terms) -> Option<[&'a str; 2]> {
    terms.iter().find_map(|(term, translation)| {
        let rest = argument.strip_prefix(term.as_str()).filter(|rest| rest.is_empty() || term.ends_with(' '))?;
        Some([translation.as_str(), rest])
    })
}
