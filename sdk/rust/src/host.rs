//! Neutral work that the host does for a pack. Each call costs a fraction of a microsecond before its work.

use std::ops::Range;

use crate::bindings::mcp_assay::pack::host;
pub use crate::bindings::mcp_assay::pack::host::{fold, log, parse_regex, scripts, skeleton};
pub use crate::wit::{RegexNode, SchemaProblem};
use crate::{Pattern, Subject, subject, wit};

/// Checks the JSON Schema at `pointer` against its declared dialect, or else 2020-12. Nothing is fetched.
pub fn check_schema(subject: &Subject, pointer: &str) -> Vec<SchemaProblem> {
    host::check_schema(subject.id(), pointer)
}

/// Matches the pack's patterns in text that is not one of a subject's fields, such as a fact.
pub fn search(text: &str) -> Matches {
    Matches(host::search(text))
}

pub struct Matches(Vec<wit::Hit>);

impl Matches {
    /// Where the pattern's hits are, in bytes of the text.
    pub fn all(&self, pattern: &Pattern) -> impl Iterator<Item = Range<usize>> {
        let number = pattern.number();
        self.0.iter().filter(move |hit| hit.pattern == number).map(|hit| subject::rows(hit.span))
    }

    pub fn has(&self, pattern: &Pattern) -> bool {
        self.all(pattern).next().is_some()
    }
}
