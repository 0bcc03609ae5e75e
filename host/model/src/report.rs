//! The result of a scan. All text in it is masked, and none of it is escaped.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::Serialize;

use crate::{Confidence, Kind, Severity, SubjectKind, Verdict};

pub const SCHEMA_VERSION: u32 = 1;

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Report {
    pub schema_version: u32,
    /// Whether everything that was asked for was checked.
    pub complete: bool,
    pub verdict: Verdict,
    pub packs: Vec<PackSummary>,
    pub targets: Vec<Target>,
    /// Failures that belong to no target.
    pub errors: Vec<String>,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct PackSummary {
    pub name: String,
    pub version: String,
    pub digest: String,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Target {
    pub name: String,
    /// The target as it was typed.
    pub origin: String,
    pub complete: bool,
    pub verdict: Verdict,
    /// From 0 to 100. Null when the verdict is `incomplete`.
    pub score: Option<u8>,
    pub quality_score: Option<u8>,
    pub counts: Counts,
    pub checked: Vec<String>,
    pub errors: Vec<String>,
    pub findings: Vec<Finding>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Counts {
    pub tools: usize,
    pub prompts: usize,
    pub resources: usize,
    pub resource_templates: usize,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Finding {
    pub rule: Arc<str>,
    pub aliases: Arc<[String]>,
    pub title: Arc<str>,
    pub kind: Kind,
    pub severity: Severity,
    pub confidence: Confidence,
    pub subject: SubjectName,
    /// A JSON Pointer into the subject.
    pub pointer: String,
    #[serde(flatten)]
    pub excerpt: Excerpt,
    pub message: String,
    pub fix: Arc<str>,
    /// Stays the same when lines move.
    pub fingerprint: String,
    /// Null for a live server.
    pub location: Option<Location>,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct SubjectName {
    pub kind: SubjectKind,
    pub name: String,
}

/// The words that a finding rests on, with their surroundings.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Excerpt {
    #[serde(skip)]
    pub before: String,
    pub evidence: String,
    #[serde(skip)]
    pub after: String,
    /// The disguise that the evidence was decoded from, such as `base64`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub decoded_from: Option<&'static str>,
}

/// Lines and columns start at 1, and columns count characters.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Location {
    pub file: Arc<str>,
    pub line: usize,
    pub column: usize,
}
