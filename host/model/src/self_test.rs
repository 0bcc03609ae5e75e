//! The result of running the installed rules on their own examples.

use std::sync::Arc;

use crate::PackSummary;

#[derive(Clone, Debug)]
pub struct SelfTest {
    pub packs: Vec<PackTest>,
}

impl SelfTest {
    pub fn passed(&self) -> bool {
        self.packs.iter().all(|pack| pack.wrong.is_empty())
    }
}

/// A pack whose signature was verified.
#[derive(Clone, Debug)]
pub struct PackTest {
    pub pack: PackSummary,
    /// How many examples were run.
    pub examples: usize,
    /// Rules that have no example, and so were not tested.
    pub untested: Vec<Arc<str>>,
    /// By rule id.
    pub wrong: Vec<(Arc<str>, WrongAnswer)>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum WrongAnswer {
    /// The flagged example drew no finding.
    Missed,
    /// The quiet example drew one.
    FalseAlarm,
    /// The example could not be run, for this reason.
    Failed(String),
}
