//! The vocabulary that every other host crate shares.
//!
//! - [`json`] keeps a document exactly as it was sent: every key, duplicates included, with positions.
//! - A [`Subject`] is one thing that a rule can look at, and a [`Collected`] target is a list of them.
//! - A [`Manifest`] is what a pack says about itself.
//! - A [`Report`] is the result of a scan, and the source of the published JSON format.
//! - A [`Phrase`] or [`say!`] gives the words of a report in each [`Language`].
//!
//! This crate does no I/O and knows no rule.

mod drift;
mod grade;
mod hidden;
pub mod json;
mod language;
pub mod limits;
mod manifest;
mod policy;
mod protocol;
mod report;
mod sample;
mod self_test;
mod shard;
mod subject;

pub use drift::{BaselineState, Change, Comparison, EarlierFinding};
pub use grade::{Confidence, Kind, Severity, UnknownWord, Verdict};
pub use hidden::is_hidden;
pub use language::{Language, Phrase};
pub use manifest::{
    BUILT_IN_PUBLISHER, Example, MANIFEST_VERSION, Manifest, PatternSpec, RuleSpec, Terms, Wording, fill_message,
};
pub use policy::{Explanation, Origin, PolicySummary, Setting, SettingsEffect, Suppression};
pub use protocol::{CheckStatus, Exemption, ProtocolCheck};
pub use report::{
    Counts, Excerpt, FailOn, FailedGate, FileCounts, Finding, Gates, Location, PackSummary, Report, SCHEMA_VERSION,
    Step, SubjectName, Target, TargetKind,
};
pub use sample::{Sample, SampleError};
pub use self_test::{PackTest, SelfTest, WrongAnswer};
pub use shard::{Shard, ShardRecord, Slot};
pub use subject::{Collected, Proven, Subject, SubjectKind};
