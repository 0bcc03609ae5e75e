//! What a report says about the organisation's policy, and about where settings came from.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Gates;
use crate::grade::worded;

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct PolicySummary {
    pub name: String,
    pub serial: u64,
    /// In RFC 3339.
    pub expires: String,
    /// False in audit mode.
    pub enforced: bool,
    /// They apply beside the scan's own.
    pub gates: Gates,
    /// The flags and project settings that it overrode, or in audit mode would have.
    pub overridden: Vec<Setting>,
}

worded! {
    /// Who chose something.
    Origin {
        Default = "default",
        Profile = "profile",
        Flag = "flag",
        /// The settings file in the user's state folder.
        User = "user",
        /// A file in the working folder, or one named with `--settings`.
        Project = "project",
        Policy = "policy",
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Setting {
    pub name: String,
    pub value: String,
    pub origin: Origin,
    /// Whether the policy overrides it, or in audit mode would.
    pub overridden: bool,
}

/// Why a finding costs no points and blocks nothing.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Suppression {
    pub origin: Origin,
    pub owner: Option<String>,
    pub reason: String,
    /// In RFC 3339.
    pub expires: Option<String>,
}

/// What one settings file hid. What it was not allowed to do is among the report's warnings.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct SettingsEffect {
    pub file: String,
    pub origin: Origin,
    /// Whether it was merely found in the working folder, so that it could hide no threat.
    pub found: bool,
    /// How many findings it suppressed. They are still listed.
    pub suppressed: usize,
    /// How many rules it switched off.
    pub rules_off: usize,
}

/// What `mcp-assay policy explain --format json` prints.
#[derive(Clone, Debug, Serialize)]
pub struct Explanation {
    pub schema_version: u32,
    pub policy: Option<PolicySummary>,
    pub settings_files: Vec<String>,
    pub settings: Vec<Setting>,
    pub warnings: Vec<String>,
}
