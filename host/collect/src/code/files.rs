//! The files of a project, and which of them are its own code.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};

use assay_model::say;
use walkdir::WalkDir;

use super::ir::{Language, Module};
use super::lower::{self, NotUnderstood};

pub(super) const FILE_BYTES: usize = 8 << 20;
pub(super) const MOST_FILES: usize = 200_000;

/// Installed dependencies and tools' own folders. They are not entered.
const CLOSED: [&str; 12] = [
    ".git",
    ".hg",
    "node_modules",
    "site-packages",
    "__pycache__",
    ".tox",
    ".mypy_cache",
    ".pytest_cache",
    ".ruff_cache",
    ".next",
    ".yarn",
    ".pnpm-store",
];
/// Read only as far as the server imports them.
const ASIDE: [&str; 19] = [
    "test",
    "tests",
    "__tests__",
    "__mocks__",
    "spec",
    "e2e",
    "fixtures",
    "__fixtures__",
    "testdata",
    "testing",
    "example",
    "examples",
    "samples",
    "benchmarks",
    "coverage",
    "vendor",
    "vendored",
    "_vendor",
    "third_party",
];
const BUILT: [&str; 3] = ["dist", "build", "out"];

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Standing {
    Own,
    /// A compiler's output.
    Built,
    Aside,
}

pub(super) struct File {
    /// From the project's root, with forward slashes.
    pub(super) name: String,
    pub(super) path: PathBuf,
    pub(super) language: Option<Language>,
    pub(super) standing: Standing,
    known: Arc<Known>,
    is_asked_for: AtomicBool,
}

/// What is worked out from a file's bytes. An editor's readings of one project share it.
#[derive(Default)]
struct Known {
    /// None for a file that is not text.
    text: OnceLock<Result<Option<Arc<str>>, NotUnderstood>>,
    module: OnceLock<Result<Module, NotUnderstood>>,
    is_marked: OnceLock<bool>,
}

pub(super) struct Listing {
    pub(super) files: Vec<File>,
    /// Folders of dependencies, and links.
    pub(super) passed_over: usize,
    pub(super) problems: Vec<String>,
}

pub(super) fn language_of(name: &str) -> Option<Language> {
    match name.rsplit_once('.')?.1.to_ascii_lowercase().as_str() {
        "py" | "pyw" => Some(Language::Python),
        "js" | "mjs" | "cjs" | "jsx" | "ts" | "mts" | "cts" | "tsx" => Some(Language::JavaScript),
        "go" => Some(Language::Go),
        _ => None,
    }
}

fn standing_of(name: &str) -> Standing {
    let (folders, file) = name.rsplit_once('/').unwrap_or(("", name));
    let is_test = [".test.", ".spec.", "_test.", ".d.ts", ".d.mts", ".d.cts"].iter().any(|mark| file.contains(mark))
        || file.starts_with("test_") && file.ends_with(".py")
        || file == "conftest.py"
        || file.ends_with(".map");
    match folders.split('/') {
        steps if is_test || steps.clone().any(|step| ASIDE.contains(&step)) => Standing::Aside,
        steps if steps.clone().any(|step| BUILT.contains(&step)) => Standing::Built,
        _ => Standing::Own,
    }
}

/// A link is followed only to a file inside the project, so no loop and no other folder is ever read.
pub(super) fn list(root: &Path, depth: usize, most: usize) -> Listing {
    let real_root = root.canonicalize().unwrap_or_default();
    let mut listing = Listing { files: Vec::new(), passed_over: 0, problems: Vec::new() };
    let mut walk = WalkDir::new(root).min_depth(1).max_depth(depth).sort_by_file_name().into_iter();
    while let Some(entry) = walk.next() {
        let entry = match entry {
            Ok(entry) => entry,
            Err(error) => {
                listing.problems.push(error.to_string());
                continue;
            }
        };
        let (path, kind) = (entry.path(), entry.file_type());
        let is_linked_file = || path.canonicalize().is_ok_and(|real| real.starts_with(&real_root) && real.is_file());
        if kind.is_dir() {
            let is_environment =
                ["pyvenv.cfg", "conda-meta", "CACHEDIR.TAG"].iter().any(|mark| path.join(mark).exists());
            // A marker file must not hide a package that the server can import.
            if CLOSED.iter().any(|name| entry.file_name() == *name) || is_environment && !holds_code(path) {
                listing.passed_over += usize::from(entry.file_name() != ".git");
                walk.skip_current_dir();
            }
        } else if listing.files.len() == most {
            listing.problems.push(say!(
                "there are more files than the limit of {most}",
                "el número de archivos supera el límite de {most}"
            ));
            break;
        } else if kind.is_file() || kind.is_symlink() && is_linked_file() {
            listing.files.push(File::new(path.strip_prefix(root).unwrap_or(path), path));
        } else {
            listing.passed_over += 1;
        }
    }
    listing
}

fn holds_code(folder: &Path) -> bool {
    folder
        .read_dir()
        .into_iter()
        .flatten()
        .flatten()
        .any(|entry| language_of(&entry.file_name().to_string_lossy()).is_some())
}

impl File {
    /// `within` is its path from the project's root.
    pub(super) fn new(within: &Path, path: &Path) -> Self {
        let name = within.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
        let (language, standing) = (language_of(&name), standing_of(&name));
        Self { name, path: path.into(), language, standing, known: Arc::default(), is_asked_for: false.into() }
    }

    /// For another reading of the project, in which the file has the same position.
    pub(super) fn again(&self) -> Self {
        let (name, path, known) = (self.name.clone(), self.path.clone(), Arc::clone(&self.known));
        Self { name, path, known, is_asked_for: false.into(), ..*self }
    }

    /// Puts this text in the place of what is on disk.
    pub(super) fn overlay(&mut self, text: &str) {
        if !matches!(self.known.text.get(), Some(Ok(Some(known))) if **known == *text) {
            let text = if text.len() > FILE_BYTES { Err(NotUnderstood::TooLarge) } else { Ok(Some(text.into())) };
            self.known = Arc::new(Known { text: text.into(), ..Known::default() });
        }
    }

    /// Whether it holds one of the words that code which makes a server has.
    pub(super) fn is_marked(&self) -> bool {
        *self.known.is_marked.get_or_init(|| super::MARKS.iter().any(|mark| self.source().contains(mark)))
    }

    /// Bytes that are not UTF-8 are replaced, since a runtime may well accept them in a comment.
    pub(super) fn text(&self) -> Result<Option<&Arc<str>>, &NotUnderstood> {
        let read = || {
            let unreadable = |error: std::io::Error| NotUnderstood::Unreadable(error.to_string());
            if self.path.metadata().map_err(unreadable)?.len() > FILE_BYTES as u64 {
                return Err(NotUnderstood::TooLarge);
            }
            let bytes = std::fs::read(&self.path).map_err(unreadable)?;
            let text = encoding_rs::UTF_8.decode(&bytes).0;
            Ok((self.language.is_some() || !text.as_bytes().iter().take(8 << 10).any(|byte| *byte == 0))
                .then(|| text.into()))
        };
        self.known.text.get_or_init(read).as_ref().map(Option::as_ref)
    }

    pub(super) fn source(&self) -> &str {
        self.text().ok().flatten().map_or("", |text| text)
    }

    /// `id` is this file's position in its project.
    pub(super) fn module(&self, id: u32) -> Option<&Module> {
        let language = self.language?;
        let parse =
            || self.text().map_err(Clone::clone).and_then(|_| lower::module(self.source(), id, language, &self.name));
        if !self.is_asked_for.load(Ordering::Relaxed) {
            self.is_asked_for.store(true, Ordering::Relaxed);
        }
        self.known.module.get_or_init(parse).as_ref().ok()
    }

    /// None when nothing asked for its code.
    pub(super) fn outcome(&self) -> Option<Result<&Module, &NotUnderstood>> {
        self.known.module.get().filter(|_| self.is_asked_for.load(Ordering::Relaxed)).map(Result::as_ref)
    }
}
