//! Narrows a file's entries to the few that may match, so that not each is compared with each finding.

use aho_corasick::{AhoCorasick, AhoCorasickKind};
use foldhash::HashMap;

use crate::settings_file::Entry;

/// Something that is true of whatever an entry matches.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Clue<'a> {
    Fingerprint(&'a str),
    InSubject(&'a str),
    InServer(&'a str),
    Path(&'a str),
}

/// Each entry is filed under the clue that the fewest others have.
pub(super) struct Index {
    by_fingerprint: HashMap<String, Vec<usize>>,
    by_subject: Pieces,
    by_server: Pieces,
    is_by_path: Vec<bool>,
    /// The entries with no clue.
    pub(super) general: Vec<usize>,
}

/// Entries by a piece of text that a name must hold.
struct Pieces {
    /// None if it would be too large, and then every piece counts as found.
    finder: Option<AhoCorasick>,
    entries: Vec<Vec<usize>>,
}

fn pieces(pattern: Option<&str>) -> impl Iterator<Item = &str> {
    pattern.into_iter().flat_map(|pattern| pattern.split('*')).filter(|piece| !piece.is_empty())
}

fn clues_to_place(entry: &Entry) -> impl Iterator<Item = Clue<'_>> {
    pieces(entry.server.as_deref()).map(Clue::InServer).chain(entry.path.as_deref().map(Clue::Path))
}

impl Index {
    /// By `server` and `path` alone.
    pub(super) fn for_targets(entries: &[Entry]) -> Self {
        Self::new(entries.iter().map(|entry| clues_to_place(entry).collect()).collect())
    }

    pub(super) fn for_findings(entries: &[Entry]) -> Self {
        let is_either = |entry: &Entry| entry.is_listed && entry.subject.is_some();
        let clues = entries.iter().map(|entry| {
            let fingerprint = entry.fingerprint.as_deref().map(Clue::Fingerprint);
            let own = fingerprint.into_iter().chain(pieces(entry.subject.as_deref()).map(Clue::InSubject));
            own.chain(clues_to_place(entry).filter(|_| !is_either(entry))).collect()
        });
        let mut index = Self::new(clues.collect());
        // In an ignore list, the path is enough without the subject.
        index.is_by_path.iter_mut().zip(entries).for_each(|(is_by_path, entry)| *is_by_path |= is_either(entry));
        index
    }

    fn new(clues: Vec<Vec<Clue<'_>>>) -> Self {
        let mut counts = HashMap::<Clue<'_>, usize>::default();
        clues.iter().flatten().for_each(|clue| *counts.entry(*clue).or_default() += 1);
        let mut by_fingerprint = HashMap::<String, Vec<usize>>::default();
        let [mut by_subject, mut by_server] = <[HashMap<&str, Vec<usize>>; 2]>::default();
        let (mut is_by_path, mut general) = (vec![false; clues.len()], Vec::new());
        for (entry, clues) in clues.iter().enumerate() {
            match clues.iter().copied().min_by_key(|clue| counts[clue]) {
                Some(Clue::Fingerprint(hex)) => by_fingerprint.entry(hex.to_owned()).or_default().push(entry),
                Some(Clue::InSubject(piece)) => by_subject.entry(piece).or_default().push(entry),
                Some(Clue::InServer(piece)) => by_server.entry(piece).or_default().push(entry),
                Some(Clue::Path(_)) => is_by_path[entry] = true,
                None => general.push(entry),
            }
        }
        Self {
            by_fingerprint,
            by_subject: Pieces::new(by_subject),
            by_server: Pieces::new(by_server),
            is_by_path,
            general,
        }
    }

    /// `covering` has the entries whose `path` covers the file.
    pub(super) fn at(&self, server: &str, covering: &[usize]) -> Vec<usize> {
        let by_path = covering.iter().copied().filter(|entry| self.is_by_path[*entry]);
        by_path.chain(self.by_server.within(server)).collect()
    }

    pub(super) fn about(&self, subject: &str, fingerprint: &str) -> Vec<usize> {
        let by_fingerprint = self.by_fingerprint.get(fingerprint).into_iter().flatten().copied();
        by_fingerprint.chain(self.by_subject.within(subject)).collect()
    }
}

impl Pieces {
    fn new(filed: HashMap<&str, Vec<usize>>) -> Self {
        let (pieces, entries): (Vec<&str>, _) = filed.into_iter().unzip();
        // The other kinds take far more memory or time to build.
        let finder = AhoCorasick::builder().kind(Some(AhoCorasickKind::NoncontiguousNFA)).build(pieces).ok();
        Self { finder, entries }
    }

    fn within(&self, name: &str) -> impl Iterator<Item = usize> {
        let mut found: Vec<usize> = match &self.finder {
            Some(finder) => finder.find_overlapping_iter(name).map(|hit| hit.pattern().as_usize()).collect(),
            None => (0..self.entries.len()).collect(),
        };
        found.sort_unstable();
        found.dedup();
        found.into_iter().flat_map(|piece| &self.entries[piece]).copied()
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::policy::glob;

    proptest! {
        #[test]
        fn no_entry_that_matches_is_left_out(
            patterns in prop::collection::vec((prop::option::of("[ab*]{0,4}"), prop::option::of("[ab*]{0,4}")), 0..12),
            (subject, server) in ("[ab]{0,4}", "[ab]{0,4}"),
        ) {
            let entries: Vec<_> =
                patterns.into_iter().map(|(subject, server)| Entry { subject, server, ..Entry::default() }).collect();
            let index = Index::for_findings(&entries);
            let found = [index.at(&server, &[]), index.about(&subject, ""), index.general.clone()].concat();
            for (position, entry) in entries.iter().enumerate() {
                let matches = entry.subject.as_ref().is_none_or(|it| glob(it, &subject))
                    && entry.server.as_ref().is_none_or(|it| glob(it, &server));
                prop_assert!(!matches || found.contains(&position));
            }
        }
    }

    #[test]
    fn what_all_entries_share_narrows_nothing() {
        let entry = |number| Entry {
            subject: Some(format!("tool*-{number}-*")),
            server: Some("notes".into()),
            ..Entry::default()
        };
        let index = Index::for_findings(&(0..100).map(entry).collect::<Vec<_>>());
        assert_eq!((index.at("notes", &[]), index.about("tool-7-", "")), (vec![], vec![7]));
    }
}
