//! The scanning library. Every front end of mcp-assay is a thin layer over it.
//!
//! ```no_run
//! use assay_scan::{Scanner, Settings, Source};
//!
//! let scanner = Scanner::new(Settings::default());
//! let report = scanner.scan(&[Source::parse("tools.json")], &|_progress| {})?;
//! assert!(report.complete);
//! # Ok::<(), assay_scan::ScanError>(())
//! ```
//!
//! `examples/gate.rs` is a whole program. A [`Scanner`] keeps its packs loaded, and any number of threads can share it.
//! Its calls block, so async code makes them on a thread of their own. [`Settings`] has the gates, packs, pins and
//! limits; no settings file or policy applies unless you put it there, as [`AddedPacks::of_this_machine`] does for the
//! user's trust and policy. A [`model::Report`] is the JSON report as types, and the crate `assay-report` renders it.
//!
//! # Inside
//!
//! - `pending` schedules the work, and `scanner` runs the packs and hands each outcome to `judge`.
//! - `admitted` hands one server, whose launch has passed, to a caller that talks to it and brings back subjects.
//! - `draft` judges a file from an editor's unsaved text.
//! - `traffic` judges such a server's listings and messages as they pass.
//! - `typed` masks a command line that is to be stored.
//! - `installed` verifies the built-in packs and those that the user or a `settings_file` adds, and `distributed`
//!   those of the lock file and the policy.
//! - `catalog` lists the installed rules, and `plan` says which of them run and which block.
//! - `layers` lays the flags over the settings files, and `suppressions` marks the findings that those accept.
//! - `judge` turns detections into a target's report, through `overlap`, `score`, `quality` and `gate`.
//! - `pins` and `baseline` compare a scan with what is `stored` of an earlier one, under paths from `place`.
//! - `shards` deals a scan out to several machines, and merges their reports.
//! - `review` asks a language model, if the user named one.
//! - `policy` judges each target a second time, as the organisation demands.
//!
//! This crate never prints, and knows no rule: phrases and patterns live in the packs.

mod admitted;
mod baseline;
mod catalog;
mod distributed;
mod draft;
mod error;
mod fingerprint;
mod gate;
mod health;
mod installed;
mod judge;
mod layers;
mod overlap;
mod pending;
mod pins;
mod place;
mod plan;
mod policy;
mod protocol;
mod quality;
mod review;
mod scanner;
mod score;
mod self_test;
mod settings;
mod settings_file;
mod shards;
mod spelling;
mod state;
mod stored;
mod suppressions;
#[cfg(test)]
mod tests;
mod traffic;
mod typed;

pub use admitted::{Admitted, Hit};
pub use assay_bundle::PACKS as BUNDLED_PACKS;
pub use assay_collect::{
    Draft, Options as CollectOptions, Projects, Sandbox, SandboxMode, Source, oauth, stop_all_servers,
};
pub use assay_engine::{MASKED, REDACT_TAG, Stream};
pub use assay_model as model;
pub use baseline::Baseline;
pub use draft::Checked;
pub use error::ScanError;
pub use installed::{AddedPacks, Installed};
pub use pending::{Launch, Pending};
pub use pins::{Pinned, Pins};
pub use review::{Llm, LlmError};
pub use scanner::{Progress, Scanner};
pub use settings::{Profile, Settings};
pub use settings_file::SettingsFile;
pub use shards::{Merged, Shards};
pub use state::{cache_folder, data_folder, library, logins};
pub use suppressions::Proposal;
pub use traffic::Ruling;
