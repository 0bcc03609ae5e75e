//! Marks the findings that settings files accept. `review` then says what each file hid, and which entries are stale.
//!
//! Entries are matched against what the report shows, so whatever is copied from a report works in one.

mod index;
mod proposal;
mod review;

use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use assay_model::{Finding, Kind, Phrase, Setting, SubjectKind, Suppression, say};
use foldhash::HashMap;
use jiff::Timestamp;

use self::index::Index;
pub use self::proposal::Proposal;
pub(crate) use self::review::{effects, review};
use crate::SettingsFile;
use crate::catalog::{Catalog, Scope};
use crate::overlap::Candidate;
use crate::policy::glob;
use crate::settings_file::{Choice, Entry};

/// Of one kind of warning about one file's entries.
const MOST_WARNINGS: usize = 20;

/// By file, in the order of the settings.
#[derive(Default)]
pub(crate) struct Suppressions(Vec<List>);

/// One file's entries, resolved against the installed rules.
struct List {
    file: Arc<SettingsFile>,
    acceptances: Vec<Acceptance>,
    index: Index,
    /// Paths are relative to it.
    working_folder: PathBuf,
}

struct Acceptance {
    /// The ids of the rules that it is narrowed to. Empty for a rule that is not installed.
    rules: Option<Vec<Arc<str>>>,
    suppression: Arc<Suppression>,
}

/// Finds the entries of one list that match the findings of one target.
struct Matcher<'a> {
    list: &'a List,
    target: &'a str,
    now: Timestamp,
    by_file: HashMap<Option<Arc<str>>, InFile>,
}

/// Positions of entries.
struct InFile {
    /// Those whose `path` covers the file, ascending.
    covering: Vec<usize>,
    /// Those that may match any finding in it.
    likely: Vec<usize>,
}

impl Suppressions {
    pub(crate) fn new(files: &[Arc<SettingsFile>], catalog: &Catalog) -> Self {
        let lists = files.iter().map(|file| {
            let acceptances = file.accepted.entries.iter().map(|entry| Acceptance {
                rules: entry.rule.as_ref().map(|name| {
                    let rules = catalog.select(name, Scope::Kind).map(|it| it.rules).unwrap_or_default();
                    rules.into_iter().map(|rule| Arc::clone(&catalog.rules[rule].id)).collect()
                }),
                suppression: Arc::new(Suppression {
                    origin: file.origin(),
                    owner: entry.owner.clone(),
                    reason: entry.reason.clone(),
                    expires: entry.expires.map(|moment| moment.to_string()),
                }),
            });
            let working_folder = std::env::current_dir().unwrap_or_default();
            let index = Index::for_findings(&file.accepted.entries);
            List { file: Arc::clone(file), acceptances: acceptances.collect(), index, working_folder }
        });
        Self(lists.collect())
    }

    /// Marks each finding that is accepted and not `held`, and its candidate, and moves both behind those that decide.
    pub(crate) fn apply(
        &self,
        target: &str,
        findings: &mut [Finding],
        candidates: &mut [Candidate],
        held: impl Fn(&Candidate) -> bool,
    ) {
        let (now, mut is_changed) = (Timestamp::now(), false);
        for list in self.0.iter().rev().filter(|list| !list.acceptances.is_empty()) {
            let mut matcher = list.matcher(target, now);
            for (finding, candidate) in findings.iter_mut().zip(candidates.iter_mut()) {
                if !finding.decides() || held(candidate) || (list.file.is_found() && finding.kind == Kind::Threat) {
                    continue;
                }
                let Some(entry) = matcher.matching(finding).min() else { continue };
                finding.suppressed = Some(Arc::clone(&list.acceptances[entry].suppression));
                candidate.suppressed.clone_from(&finding.suppressed);
                is_changed = true;
            }
        }
        if is_changed {
            findings.sort_by_key(|finding| !finding.decides());
            candidates.sort_by_key(|candidate| !candidate.decides());
        }
    }

    /// About the entries that can match nothing, whatever is scanned.
    pub(crate) fn warnings(&self, now: Timestamp) -> Vec<String> {
        let warnings = self.0.iter().flat_map(|list| {
            list.warn(|entry, acceptance| match entry.expires {
                Some(end) if end < now => Some(say!(
                    "this suppression expired at {end}, and no longer applies",
                    "esta supresión caducó el {end}, y ya no se aplica"
                )),
                _ if acceptance.rules.as_ref().is_some_and(Vec::is_empty) => Some(say!(
                    "this suppression names no installed rule; `mcp-assay rules list` shows them",
                    "esta supresión no menciona ninguna regla instalada; `mcp-assay rules list` las muestra"
                )),
                _ => None,
            })
        });
        warnings.collect()
    }

    /// For `policy explain`.
    pub(crate) fn rows(&self, now: Timestamp) -> impl Iterator<Item = Setting> {
        self.0.iter().filter_map(move |List { file, .. }| {
            let count = file.accepted.entries.iter().filter(|entry| is_current(entry, now)).count();
            let value = say!(
                "{count} in {}{}",
                "{count} en {}{}",
                file.name(),
                if file.is_found() { Phrase(", not for threats", ", salvo para amenazas").get() } else { "" }
            );
            (count > 0).then(|| Setting {
                name: "suppress".to_owned(),
                value,
                origin: file.origin(),
                overridden: false,
            })
        })
    }
}

impl List {
    fn entries(&self) -> &[Entry] {
        &self.file.accepted.entries
    }

    fn matcher<'a>(&'a self, target: &'a str, now: Timestamp) -> Matcher<'a> {
        Matcher { list: self, target, now, by_file: HashMap::default() }
    }

    /// The entries whose `path` covers this file, ascending.
    fn covering(&self, file: &str) -> Vec<usize> {
        let file = Path::new(file);
        let mut plain = PathBuf::new();
        for step in file.strip_prefix(&self.working_folder).unwrap_or(file).components() {
            match step {
                Component::ParentDir if plain.file_name().is_some() => _ = plain.pop(),
                Component::CurDir | Component::RootDir => {}
                step => plain.push(step),
            }
        }
        let mut covering = self.file.accepted.covering(&plain);
        // The user's own file holds in every working folder, so there a whole path names its file from any of them.
        if self.file.choice == Choice::User {
            let whole = Some(proposal::exact_pattern(&self.working_folder.join(file)));
            covering.extend(self.entries().iter().enumerate().filter(|(_, it)| it.path == whole).map(|(at, _)| at));
            covering.sort_unstable();
        }
        covering
    }

    /// Only an entry's place is given: the file may be a link to any other, and each line of that an entry.
    fn warn(&self, mut cause: impl FnMut(&Entry, &Acceptance) -> Option<String>) -> Vec<String> {
        let entries = self.entries().iter().zip(&self.acceptances);
        let mut causes = entries.filter_map(|(entry, acceptance)| Some((entry.offset, cause(entry, acceptance)?)));
        let placed = causes.by_ref().take(MOST_WARNINGS).map(|(at, cause)| format!("{}: {cause}", self.file.place(at)));
        let mut warnings: Vec<String> = placed.collect();
        let rest = causes.count();
        warnings.extend(
            (rest > 0).then(|| say!("{}: and {rest} more like these", "{}: y {rest} más como estos", self.file.name())),
        );
        warnings
    }
}

impl Matcher<'_> {
    /// In no order, and an entry may come twice.
    fn matching<'a>(&'a mut self, finding: &'a Finding) -> impl Iterator<Item = usize> + 'a {
        let (list, target, now): (&'a List, &'a str, _) = (self.list, self.target, self.now);
        let file = finding.location.as_ref().map(|at| Arc::clone(&at.file));
        let InFile { covering, likely } = &*self.by_file.entry(file).or_insert_with_key(|file| {
            let covering = file.as_ref().map(|file| list.covering(file)).unwrap_or_default();
            InFile { likely: list.index.at(target, &covering), covering }
        });
        let about = list.index.about(&finding.subject.name, &finding.fingerprint);
        likely.iter().chain(&list.index.general).copied().chain(about).filter(move |index| {
            let entry = &list.entries()[*index];
            holds_for(entry, target, now)
                && entry.fingerprint.as_ref().is_none_or(|it| *it == finding.fingerprint)
                && is_in_place(entry, finding, covering.binary_search(index).is_ok())
                && list.acceptances[*index].rules.as_ref().is_none_or(|rules| rules.contains(&finding.rule))
        })
    }
}

fn is_current(entry: &Entry, now: Timestamp) -> bool {
    entry.expires.is_none_or(|end| now <= end)
}

fn holds_for(entry: &Entry, target: &str, now: Timestamp) -> bool {
    is_current(entry, now) && entry.server.as_ref().is_none_or(|pattern| glob(pattern, target))
}

fn is_in_place(entry: &Entry, finding: &Finding, is_in_path: bool) -> bool {
    let is_named = entry.subject.as_ref().is_none_or(|pattern| glob(pattern, &finding.subject.name));
    if !entry.is_listed || entry.subject.is_none() {
        return is_named && (is_in_path || entry.path.is_none());
    }
    let is_on_line = entry.line.is_none_or(|line| finding.location.as_ref().is_some_and(|at| at.line == line));
    let is_in_tool = match finding.subject.kind {
        SubjectKind::Tool => is_named,
        SubjectKind::Code => is_named && is_on_line,
        _ => false,
    };
    is_in_path || is_in_tool
}
