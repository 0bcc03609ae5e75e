//! Builds, tests and signs rule packs. Built-in and third-party packs take the same route:
//!
//! 0. [`scaffold`] writes a new project in some [`Language`].
//! 1. [`Author::compile`] drives the language's toolchain and asks the component for its manifest: a [`Draft`].
//! 2. [`Suite::load`] reads the case files, and [`Author::test`] runs them through the real engine.
//! 3. [`Draft::assemble`] makes the pack file, with an example for each rule taken from its cases.
//!
//! [`bundle`] does all that for the built-in packs, and [`Author::survey`] shows what a pack finds in honest tools.
//!
//! This crate must not depend on the bundle, or a broken bundle could not be rebuilt.

mod author;
pub mod bundle;
mod cases;
mod component;
mod error;
mod files;
mod language;
mod rust;
mod scaffold;
pub mod show;
mod survey;
mod test;
mod toolchain;

pub use author::{Author, Draft};
pub use cases::{CaseProblem, Suite};
pub use error::AuthorError;
pub use language::Language;
pub use scaffold::scaffold;
pub use survey::{RuleSurvey, Survey};
pub use test::{FailedCase, Found, RuleRun, TestRun};

/// Holds an author's private key, as PKCS#8 PEM. No toolchain is given it.
pub const SIGNING_KEY_VARIABLE: &str = "MCP_ASSAY_SIGNING_KEY";
