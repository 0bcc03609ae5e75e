//! Behaviour checks: a YAML file of calls and what must come of them. `docs/checks.md` describes it.
//!
//! - `file` holds its types, which `read` and `write` turn from and into YAML.
//! - `run` makes one call, `judge` and `assertions` decide on its answer, and `results` is the report.

mod assertions;
mod file;
mod judge;
mod read;
mod results;
mod run;
#[cfg(test)]
mod tests;
mod write;

pub use assertions::Assertions;
pub use file::{Check, Expected, File, Server, Tool};
pub use read::{FileError, Parsed};
pub use results::{CheckResult, Code, Results, Status, failure_document};
pub use run::{Patience, run};
