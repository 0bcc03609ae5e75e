//! Write mcp-assay rules in Rust.
//!
//! A rule is a [`Rule`] and a function. The host has already read every string of a [`Subject`], undone its
//! disguises, cut it into sentences and matched the rule's [`Pattern`]s. The function decides what that means.
//!
//! ```
//! use assay_sdk::prelude::*;
//!
//! patterns! {
//!     PATTERNS;
//!     INTERNAL_HOST = regex(r"[a-z0-9-]+\.corp\.example");
//! }
//!
//! pub static RULE: Rule = Rule {
//!     id: "internal-host",
//!     kind: Kind::Weakness,
//!     severity: Severity::Medium,
//!     subjects: &[TOOL],
//!     wording: &[Wording {
//!         language: "en",
//!         title: "Names an internal host",
//!         message: "the tool names the internal host {0}",
//!         fix: "Take the host out of the definition.",
//!     }],
//!     patterns: &[PATTERNS],
//!     check: Check::Each(check),
//!     ..Rule::DEFAULT
//! };
//!
//! fn check(tool: &Subject, report: &mut Report) {
//!     if let Some(host) = tool.find(&INTERNAL_HOST) {
//!         report.flag(host).arg(host.as_str());
//!     }
//! }
//! ```
//!
//! List the rules in a [`Pack`], and pass it to [`export_pack!`]. This crate knows nothing of the host but the
//! WIT world.

mod describe;
pub mod host;
mod json;
mod param;
mod pattern;
mod report;
mod rule;
#[doc(hidden)]
pub mod runtime;
mod subject;
mod text;

#[doc(hidden)]
pub mod bindings {
    wit_bindgen::generate!({
        path: "../../wit",
        world: "pack",
        pub_export_macro: true,
        default_bindings_module: "::assay_sdk::bindings",
    });
}
use bindings::mcp_assay::pack::types as wit;

pub use json::{Json, settings};
pub use param::Param;
pub use pattern::{Pattern, Patterns};
pub use report::{Flag, Place, Report};
pub use rule::{Across, Check, Kind, Masking, Pack, Rule, Translation, Wording, kinds};
pub use subject::{Hits, Subject};
pub use text::{Role, Text};
pub use wit::{Confidence, JsonType, Severity, Traits};

/// Everything that a rule's file needs.
pub mod prelude {
    pub use crate::kinds::*;
    pub use crate::{
        Across, Check, Confidence, Json, JsonType, Kind, Param, Pattern, Place, Report, Role, Rule, Severity, Subject,
        Text, Traits, Translation, Wording, host, patterns, settings,
    };
}
