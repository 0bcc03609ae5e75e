//! Builds, tests and signs rule packs. Built-in and third-party packs take the same route:
//!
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
mod rust;
mod survey;
mod test;

pub use author::{Author, Draft};
pub use cases::{CaseProblem, Suite};
pub use error::AuthorError;
pub use survey::{RuleSurvey, Survey};
pub use test::{FailedCase, Found, TestRun};
