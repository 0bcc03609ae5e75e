//! How a scan differs from what was stored earlier: from pins, and from a baseline.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::grade::worded;
use crate::{Kind, Severity, SubjectKind};

/// A value as it was pinned and as it is now. A string is given as its text, and anything else as JSON.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Change {
    /// Null for what was added.
    pub old: Option<String>,
    /// Null for what was removed.
    pub new: Option<String>,
}

worded! {
    /// Whether the baseline has a finding.
    BaselineState {
        New = "new",
        Unchanged = "unchanged",
    }
}

/// A target beside its record in the baseline.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Comparison {
    /// False when the baseline does not have this target, so that all of its findings are new.
    pub known: bool,
    /// The score in the baseline.
    #[schemars(range(max = 100))]
    pub earlier_score: Option<u8>,
    pub new: usize,
    pub unchanged: usize,
    /// The baseline's findings that were looked for again, and are gone.
    pub fixed: Vec<EarlierFinding>,
    /// How many of the baseline's findings this scan did not look for.
    pub not_checked: usize,
}

/// What a baseline keeps of a finding.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct EarlierFinding {
    pub rule: String,
    pub title: String,
    pub kind: Kind,
    pub severity: Severity,
    pub subject_kind: SubjectKind,
    pub subject: String,
    pub pointer: String,
    pub fingerprint: String,
}
