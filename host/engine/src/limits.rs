//! What a pack may use.

use std::time::Duration;

#[derive(Clone, Copy, Debug)]
pub struct Limits {
    /// For one call into a pack, and for its patterns on one batch. Each further MiB of text adds as much again.
    pub deadline: Duration,
    /// Linear memory and tables of one instance. Python and JavaScript runtimes start at tens of MiB.
    pub memory_bytes: usize,
    /// A pack may report this many findings for each subject of a target, one for each 32 bytes, and 256 more.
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

    /// It grows with the text, so that one large subject is judged, and does not silence a pack.
    pub(crate) fn findings_for(&self, subjects: usize, text_bytes: usize) -> usize {
        self.findings_per_subject.saturating_mul(subjects).saturating_add(256 + text_bytes / 32)
    }

    /// For one batch. A pack needs room for its hits, an index of them and the text.
    pub(crate) fn hits(&self) -> usize {
        self.memory_bytes / 3 / size_of::<crate::sandbox::wit::Hit>()
    }
}

/// Well under the 2 MiB of a spawned thread, which also holds the host's frames.
pub(crate) const STACK_BYTES: usize = 512 << 10;
/// What a pack may hand over in one call.
pub(crate) const OUTPUT_BYTES: usize = 64 << 20;
/// The arguments, pointers and secrets that a pack reports for one target.
pub(crate) const REPORTED_BYTES: usize = 256 << 20;
/// As many as the largest listing could hold.
pub(crate) const SECRETS: usize = assay_model::limits::LISTING_BYTES / 16;
pub(crate) const ARGUMENTS: usize = 8;
/// The tail of a pack's log that is kept.
pub(crate) const LOG_BYTES: usize = 1 << 10;

pub(crate) const PATTERNS: usize = 2_048;
pub(crate) const PHRASES: usize = 200_000;
pub(crate) const PHRASE_WORDS: usize = 32;
/// How many of a pack's patterns may have the same phrase. Each is work at every word that matches it.
pub(crate) const PHRASE_REPEATS: usize = 128;
pub(crate) const REGEX_SOURCE_BYTES: usize = 4 << 10;
/// Admits ordinary patterns, and refuses nested counted repeats that take seconds on a page of text.
pub(crate) const REGEX_COMPILED_BYTES: usize = 32 << 10;
