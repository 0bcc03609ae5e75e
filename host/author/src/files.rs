//! Finding and reading an author's files.

use std::fs;
use std::path::{Path, PathBuf};

use crate::AuthorError;

/// A folder's entries, in order.
pub(crate) fn entries(folder: &Path) -> Result<Vec<PathBuf>, AuthorError> {
    let list = fs::read_dir(folder).and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    let mut paths: Vec<_> = list.map_err(AuthorError::at(folder))?;
    paths.sort();
    Ok(paths)
}

/// Every file under `folder` that a person wrote: no build output, hidden file or editor's backup.
pub(crate) fn sources(folder: &Path) -> Result<Vec<PathBuf>, AuthorError> {
    let mut files = Vec::new();
    for path in entries(folder)? {
        let name = file_name(&path);
        // Cargo's settings change what is built.
        if name.starts_with('.') && name != ".cargo" || name.ends_with('~') {
            continue;
        }
        if path.is_file() {
            files.push(path);
        } else if !path.is_symlink() && !is_build_output(&path) {
            files.extend(sources(&path)?);
        }
    }
    Ok(files)
}

fn is_build_output(folder: &Path) -> bool {
    match file_name(folder).as_str() {
        "node_modules" | "__pycache__" => true,
        "target" if folder.with_file_name("Cargo.toml").exists() => true,
        _ => ["CACHEDIR.TAG", "pyvenv.cfg"].iter().any(|mark| folder.join(mark).exists()),
    }
}

pub(crate) fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

/// The same text whichever system's editor saved it.
pub(crate) fn normalised(text: &str) -> String {
    text.trim_start_matches('\u{feff}').replace("\r\n", "\n")
}

pub(crate) fn read_text(path: &Path) -> Result<String, AuthorError> {
    fs::read_to_string(path).map(|text| normalised(&text)).map_err(AuthorError::at(path))
}
