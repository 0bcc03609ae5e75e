//! The result of a scan. All text in it is masked, and none of it is escaped.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::grade::worded;
use crate::{
    BaselineState, Change, Comparison, Confidence, Kind, PolicySummary, ProtocolCheck, SettingsEffect, Severity,
    ShardRecord, SubjectKind, Suppression, Verdict,
};

pub const SCHEMA_VERSION: u32 = 1;

/// What `mcp-assay scan --format json` prints.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Report {
    /// Rises only when a field is removed or changes its meaning.
    #[schemars(extend("const" = SCHEMA_VERSION))]
    pub schema_version: u32,
    /// Whether everything that was asked for was checked.
    pub complete: bool,
    pub verdict: Verdict,
    /// Null when the scan did not start.
    pub gates: Option<Gates>,
    /// The organisation's policy. Null when there is none, or the scan did not start.
    pub policy: Option<PolicySummary>,
    /// The built-in packs, and then those that were added.
    pub packs: Vec<PackSummary>,
    /// Each settings file that was applied.
    pub settings_files: Vec<String>,
    /// What each of those hid, in the same order.
    pub settings_effects: Vec<SettingsEffect>,
    /// The pins that the targets were compared with.
    pub pins_file: Option<String>,
    /// The baseline that the targets were compared with.
    pub baseline_file: Option<String>,
    /// The rules that `--select` and `--ignore` switched off.
    pub rules_off: Vec<Arc<str>>,
    /// In the order that they were given.
    pub targets: Vec<Target>,
    /// Failures that belong to no target.
    pub errors: Vec<String>,
    /// What needs attention, and changes no verdict.
    pub warnings: Vec<String>,
    /// The command that also checks the tools, when some servers were only read from a config.
    pub live_command: Option<String>,
    /// Present when servers were left alone for want of `--yes`: each as the question on a terminal shows it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub awaiting_consent: Vec<String>,
    /// Present with `--shard`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub shard: Option<ShardRecord>,
}

impl Report {
    /// The report of a scan that could not start.
    pub fn not_started(error: String) -> Self {
        Self {
            schema_version: SCHEMA_VERSION,
            complete: false,
            verdict: Verdict::Incomplete,
            gates: None,
            policy: None,
            packs: Vec::new(),
            settings_files: Vec::new(),
            settings_effects: Vec::new(),
            pins_file: None,
            baseline_file: None,
            rules_off: Vec::new(),
            targets: Vec::new(),
            errors: vec![error],
            warnings: Vec::new(),
            live_command: None,
            awaiting_consent: Vec::new(),
            shard: None,
        }
    }

    /// Records a failure that belongs to no target.
    pub fn fail(&mut self, error: String) {
        self.complete = false;
        self.verdict = self.verdict.max(Verdict::Incomplete);
        self.errors.push(error);
    }
}

worded! {
    /// The least severity at which a threat or weakness blocks.
    FailOn {
        Critical = "critical",
        High = "high",
        Medium = "medium",
        Low = "low",
        Info = "info",
        /// Whatever would earn `warn` blocks.
        Warn = "warn",
        /// Nothing blocks.
        Never = "none",
    }
}

/// What blocks a target in this scan.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Gates {
    /// Null when none was named.
    pub profile: Option<String>,
    pub fail_on: FailOn,
    pub min_score: Option<u8>,
    /// Rule ids, pack names and kinds.
    pub deny: Vec<String>,
}

/// A reason to block a target.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "gate", rename_all = "snake_case")]
pub enum FailedGate {
    /// This many findings reach the level of `--fail-on`.
    FailOn { level: FailOn, findings: usize },
    /// This many findings are of a rule, pack or kind that `--deny` names.
    Deny { selector: String, findings: usize },
    /// The score is under this minimum.
    MinScore { minimum: u8 },
    /// These gates of the organisation's policy failed. In audit mode they are not enforced.
    Policy { enforced: bool, failed: Vec<FailedGate> },
    /// The server matches this pattern of the policy's deny-list.
    ServerDenied { pattern: String },
    /// The server is not on the policy's allow-list.
    ServerNotAllowed,
    /// This many things differ from their pins.
    Pins { changes: usize },
    /// Under `--fail-on-degradation`, this many findings that would earn `warn` or worse are not in the baseline.
    NewFindings { findings: usize },
    /// Under `--fail-on-degradation`, the score fell by more than is allowed.
    ScoreDrop { from: u8, to: u8, allowed: u8 },
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct PackSummary {
    pub name: String,
    pub version: String,
    pub digest: String,
    pub built_in: bool,
    /// False for a pack that `--allow-unsigned` admitted.
    pub signed: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Target {
    pub name: String,
    /// The target as it was typed, or the file that it was found in. With `name`, it tells targets apart.
    pub origin: String,
    pub kind: TargetKind,
    /// The client whose config or folder holds it, where that is known.
    pub client: Option<String>,
    /// Where a config's entry or a skill begins.
    pub location: Option<Location>,
    pub complete: bool,
    pub verdict: Verdict,
    /// Why the verdict is `block`. Under `--fail-on none` they are listed and not enforced.
    pub failed_gates: Vec<FailedGate>,
    /// From 0 to 100. Null when the verdict is `incomplete`, or the policy kept the target from being read.
    #[schemars(range(max = 100))]
    pub score: Option<u8>,
    /// How well the definitions are written, from 0 to 100. Null when the target is incomplete or no rule measured it.
    #[schemars(range(max = 100))]
    pub quality_score: Option<u8>,
    /// From 0 to 100. Present when `validate` checked the whole target.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(range(max = 100))]
    pub protocol_score: Option<u8>,
    /// Present when `validate` started or contacted the server.
    #[serde(skip_deserializing, skip_serializing_if = "Vec::is_empty")]
    pub protocol_checks: Vec<ProtocolCheck>,
    pub counts: Counts,
    /// The names of the tools that were read, sorted and without repeats. Present when there are any.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub tool_names: Vec<String>,
    /// Present when source was read.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub files: Option<FileCounts>,
    /// `launch`, `definitions`, `source`, `behaviour`, `settings` or `skill`. With `launch` alone, the server's tools were not checked.
    pub checked: Vec<String>,
    /// What else to know, such as that an entry is disabled, or why it was not started.
    pub notes: Vec<String>,
    /// Why the target is not complete.
    pub errors: Vec<String>,
    /// How many findings have low confidence. They are in `findings` only with `--verbose`.
    pub low_confidence: usize,
    /// Present with `--compare-baseline`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub baseline: Option<Comparison>,
    /// Worst first.
    pub findings: Vec<Finding>,
}

impl Target {
    /// Whether only the way to start or reach the server was read.
    pub fn is_launch_only(&self) -> bool {
        self.checked == [SubjectKind::Launch.as_str()]
    }
}

worded! {
    #[derive(Default)]
    TargetKind {
        #[default]
        Server = "server",
        /// What a client's config holds besides its servers.
        Settings = "settings",
        Skill = "skill",
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Counts {
    pub tools: usize,
    pub prompts: usize,
    pub resources: usize,
    pub resource_templates: usize,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Finding {
    pub rule: Arc<str>,
    pub aliases: Arc<[String]>,
    pub title: Arc<str>,
    pub kind: Kind,
    pub severity: Severity,
    pub confidence: Confidence,
    /// Whether this finding alone blocks its target.
    pub blocks: bool,
    /// Present when the finding was accepted, so that it costs no points and blocks nothing.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub suppressed: Option<Arc<Suppression>>,
    /// What it cost the score. A target's points add up to 100 minus its score.
    #[schemars(range(max = 100))]
    pub points: u8,
    pub subject: SubjectName,
    /// A JSON Pointer into the subject.
    pub pointer: String,
    #[serde(flatten)]
    pub excerpt: Excerpt,
    pub message: String,
    pub fix: Arc<str>,
    /// Unique within the target. It stays the same when lines move and tools are reordered.
    pub fingerprint: String,
    /// Null for a live server.
    pub location: Option<Location>,
    /// Its bytes in that file's text, after any byte order mark. Where a string has escapes, it may fall short.
    #[serde(skip)]
    pub extent: Option<Range<usize>>,
    /// Whether the policy keeps every settings file from suppressing it.
    #[serde(skip)]
    pub is_held: bool,
    /// In source, the way from a tool's input to the finding.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub trace: Vec<Step>,
    /// From `fuzz`, the file that `check --config` replays it with.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub replay: Option<String>,
    /// Present when the finding is a difference from the pins.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub change: Option<Box<Change>>,
    /// Present with `--compare-baseline`, unless the finding has low confidence or is a difference from the pins.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub baseline: Option<BaselineState>,
}

impl Finding {
    /// Whether it counts towards the verdict and the scores.
    pub fn decides(&self) -> bool {
        self.confidence > Confidence::Low && self.suppressed.is_none()
    }
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct SubjectName {
    pub kind: SubjectKind,
    pub name: Arc<str>,
}

/// The words that a finding rests on, with their surroundings.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Excerpt {
    #[serde(skip)]
    pub before: String,
    pub evidence: String,
    #[serde(skip)]
    pub after: String,
    /// The disguise that the evidence was decoded from, such as `base64`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub decoded_from: Option<Cow<'static, str>>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct FileCounts {
    pub read: usize,
    /// Tests, examples, vendored code, links and files that are not text. A folder of dependencies counts once.
    pub skipped: usize,
    /// Code that could be parsed only in part, or not at all.
    pub not_understood: usize,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Step {
    pub location: Location,
    pub code: String,
}

/// Lines and columns start at 1, and columns count characters.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Location {
    pub file: Arc<str>,
    pub line: usize,
    pub column: usize,
}
