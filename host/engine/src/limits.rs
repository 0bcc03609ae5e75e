//! What a pack may use.

use std::time::Duration;

#[derive(Clone, Copy, Debug)]
pub struct Limits {
    /// For one call into a pack, and for its patterns on one batch. Each further MiB of text adds as much again.
    pub deadline: Duration,
    /// Linear memory and tables of one instance. Python and JavaScript runtimes start at tens of MiB.
    pub memory_bytes: usize,
    /// A pack may report this many findings for each subject of a target, and 256 more.
    pub findings_per_subject: usize,
}

impl Default for Limits {
    fn default() -> Self {
        Self { deadline: Duration::from_secs(5), memory_bytes: 512 << 20, findings_per_subject: 32 }
    }
}

impl Limits {
    pub(crate) fn deadline_for(&self, text_bytes: usize) -> Duration {
        self.deadline.saturating_mul(1 + (text_bytes >> 20) as u32)
    }

    pub(crate) fn findings_for(&self, subjects: usize) -> usize {
        256 + self.findings_per_subject.saturating_mul(subjects)
    }
}

/// Well under the 2 MiB of a spawned thread, which also holds the host's frames.
pub(crate) const STACK_BYTES: usize = 512 << 10;
/// What a pack may hand over in one call.
pub(crate) const OUTPUT_BYTES: usize = 64 << 20;
pub(crate) const SECRETS: usize = 100_000;
pub(crate) const ARGUMENTS: usize = 8;
/// The tail of a pack's log that is kept.
pub(crate) const LOG_BYTES: usize = 1 << 10;

pub(crate) const PATTERNS: usize = 2_048;
pub(crate) const PHRASES: usize = 200_000;
pub(crate) const PHRASE_WORDS: usize = 32;
pub(crate) const REGEX_SOURCE_BYTES: usize = 4 << 10;
/// Admits ordinary patterns, and refuses nested counted repeats that take seconds on a page of text.
pub(crate) const REGEX_COMPILED_BYTES: usize = 32 << 10;
