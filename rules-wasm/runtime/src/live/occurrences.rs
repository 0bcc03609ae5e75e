//! Each place where sensitive text stands, once.

use assay_sdk::prelude::*;

use super::memory::digest;

#[derive(Default)]
pub(super) struct Occurrences<'a>(Vec<(Text<'a>, &'static str)>);

impl<'a> Occurrences<'a> {
    /// Of two that start together, the first to be added names the finding.
    pub(super) fn add(&mut self, text: Text<'a>, what: &'static str) {
        // Undoing wordplay scrambles honest text into things that nobody wrote.
        if !matches!(text.disguise(), Some("reversed text" | "ROT13" | "digits for letters" | "spaced letters")) {
            self.0.push((text, what));
        }
    }

    pub(super) fn report(mut self, report: &mut Report) {
        self.0.sort_by_key(|(text, _)| text.position());
        self.0
            .dedup_by(|(later, _), (earlier, _)| later.position() + later.len() <= earlier.position() + earlier.len());
        // One escape makes a decoding of its whole sentence, and a finding there would have all of that replaced.
        let written = self.0.iter().filter(|(text, _)| text.disguise().is_none());
        let mut written: Vec<u64> = written.map(|(text, _)| digest(text.as_bytes())).collect();
        written.sort_unstable();
        for (text, what) in self.0 {
            if text.disguise().is_none() || written.binary_search(&digest(text.as_bytes())).is_err() {
                report.flag(text).arg(what);
            }
        }
    }
}
