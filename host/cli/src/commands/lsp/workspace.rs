//! The editor's folders and open files, and which of those are due to be checked.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};

use assay_scan::{Draft, Projects};
use lsp_types::notification::PublishDiagnostics;
use lsp_types::{PublishDiagnosticsParams, Uri};

use super::buffer::Buffer;
use super::folder::{Choices, Folder, Outcome};
use super::review::Review;
use super::transport;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Due {
    No,
    /// Another file has changed, which it may import. It waits for a pause in the typing.
    AtRest,
    Soon,
    /// It has been edited.
    First,
}

pub(super) struct OpenFile {
    pub(super) path: PathBuf,
    pub(super) buffer: Buffer,
    pub(super) version: i32,
    pub(super) due: Due,
    /// None for a file that is none of ours.
    pub(super) review: Option<Review>,
}

pub(super) struct Workspace {
    pub(super) choices: Choices,
    /// The first also serves the files that are in none.
    pub(super) roots: Vec<PathBuf>,
    /// For an editor that names no folder.
    started_in: PathBuf,
    pub(super) files: BTreeMap<Uri, OpenFile>,
    folders: HashMap<PathBuf, Folder>,
}

/// One open file, in its folder.
pub(super) struct Desk<'a> {
    pub(super) uri: &'a Uri,
    pub(super) file: &'a OpenFile,
    /// As a scan in the folder would be given it.
    pub(super) path: &'a Path,
    pub(super) folder: &'a mut Folder,
    pub(super) files: &'a BTreeMap<Uri, OpenFile>,
    pub(super) choices: &'a Choices,
    pub(super) root: &'a Path,
}

impl Desk<'_> {
    /// Checks the file as if it had this text.
    pub(super) fn check(&mut self, text: &str) -> Option<Outcome> {
        let others = self.files.values().filter(|other| other.path != self.file.path);
        let others: Vec<_> = others.map(|other| (within(self.root, &other.path), other.buffer.text())).collect();
        self.folder.check(Draft { path: self.path, text, was_recognised: self.file.review.is_some(), others: &others })
    }
}

fn within<'a>(root: &Path, path: &'a Path) -> &'a Path {
    path.strip_prefix(root).unwrap_or(path)
}

fn publish(uri: &Uri, review: Option<&Review>, version: Option<i32>) {
    let diagnostics = review.map(Review::diagnostics).unwrap_or_default();
    transport::notify::<PublishDiagnostics>(PublishDiagnosticsParams::new(uri.clone(), diagnostics, version));
}

impl Workspace {
    pub(super) fn new(roots: Vec<PathBuf>, choices: Choices) -> std::io::Result<Self> {
        let started_in = std::env::current_dir()?;
        Ok(Self { choices, roots, started_in, files: BTreeMap::new(), folders: HashMap::new() })
    }

    pub(super) fn desk(&mut self, uri: &Uri) -> Option<Desk<'_>> {
        let (uri, file) = self.files.get_key_value(uri)?;
        let nearest =
            self.roots.iter().filter(|root| file.path.starts_with(root)).max_by_key(|it| it.as_os_str().len());
        let root = nearest.or(self.roots.first()).unwrap_or(&self.started_in);
        let folder = self.folders.entry(root.clone()).or_insert_with(|| Folder::open(root, &self.choices));
        folder.enter();
        Some(Desk {
            uri,
            file,
            path: within(root, &file.path),
            folder,
            files: &self.files,
            choices: &self.choices,
            root,
        })
    }

    /// Checks the file if it is due, and tells the editor.
    pub(super) fn update(&mut self, uri: &Uri) {
        let Some(mut desk) = self.desk(uri).filter(|desk| desk.file.due != Due::No) else { return };
        let buffer = &desk.file.buffer;
        let review = desk.check(buffer.text()).map(|outcome| Review::new(outcome, uri, buffer));
        let Some(file) = self.files.get_mut(uri) else { return };
        if review.is_some() || file.review.is_some() {
            publish(uri, review.as_ref(), Some(file.version));
        }
        (file.review, file.due) = (review, Due::No);
    }

    pub(super) fn close(&mut self, uri: &Uri) {
        if self.files.remove(uri).is_some_and(|file| file.review.is_some()) {
            publish(uri, None, None);
        }
    }

    pub(super) fn most_due(&self) -> Option<(&Uri, Due)> {
        self.files.iter().map(|(uri, file)| (uri, file.due)).max_by_key(|(_, due)| *due)
    }

    pub(super) fn hasten(&mut self, due: Due, is_meant: impl Fn(&OpenFile) -> bool) {
        self.files.values_mut().filter(|file| is_meant(file)).for_each(|file| file.due = file.due.max(due));
    }

    /// After a change to this file, on which other source may depend.
    pub(super) fn stir(&mut self, uri: &Uri) {
        if self.files.get(uri).is_some_and(|file| Draft::is_source(&file.path)) {
            self.hasten(Due::AtRest, |file| Draft::is_source(&file.path));
        }
    }

    pub(super) fn forget_disk(&mut self) {
        self.folders.values_mut().for_each(|folder| folder.projects = Projects::default());
    }

    pub(super) fn forget_folders(&mut self) {
        self.folders.retain(|root, _| self.roots.contains(root));
        self.hasten(Due::Soon, |_| true);
    }

    pub(super) fn refresh_settings(&mut self) {
        if self.folders.values_mut().filter_map(|folder| folder.refresh(&self.choices).then_some(())).count() > 0 {
            self.hasten(Due::Soon, |_| true);
        }
    }
}
