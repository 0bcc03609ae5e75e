//! The files in a skill's folder. Nothing outside it is read.

use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};

use assay_model::{Collected, Phrase, say};
use walkdir::WalkDir;

use super::{Unread, contents, is_skill_md};

pub(super) const FILES: usize = 5_000;
pub(super) const TEXT_BYTES: usize = 64 << 20;
/// Tools put these there, with thousands of other people's files.
const INSTALLED: [&str; 4] = [".git", "node_modules", ".venv", "venv"];
/// Files that a note names.
const NAMED: usize = 5;

#[derive(Default)]
pub(super) struct Bundle {
    /// Each with its path within the folder.
    pub(super) texts: Vec<(String, String)>,
    pub(super) binaries: Vec<String>,
}

pub(super) struct Folder {
    pub(super) real: PathBuf,
    /// Dotfile managers link each file of a skill to a folder of their own.
    linked: Option<PathBuf>,
}

impl Folder {
    pub(super) fn of(skill_md: &Path) -> Result<Self, Unread> {
        let target = skill_md.canonicalize()?;
        let linked = target.parent().filter(|_| target.file_name() == skill_md.file_name()).map(Path::to_owned);
        Ok(Self { real: skill_md.with_file_name(".").canonicalize()?, linked })
    }

    pub(super) fn name(&self) -> Option<&OsStr> {
        self.real.file_name()
    }

    pub(super) fn resolve(&self, path: &Path) -> Result<PathBuf, Unread> {
        let target = path.canonicalize()?;
        let is_twin = |linked: &PathBuf| path.strip_prefix(&self.real).is_ok_and(|file| target == linked.join(file));
        let is_inside = target.starts_with(&self.real) || self.linked.iter().any(is_twin);
        if is_inside { Ok(target) } else { Err(Unread::LeadsOut) }
    }

    /// Every file but `skill_md`, whose text is `instructions`.
    pub(super) fn read(&self, skill_md: &Path, instructions: &str, collected: &mut Collected) -> Bundle {
        let (mut bundle, mut installed, mut nested) = (Bundle::default(), Vec::new(), Vec::new());
        let (mut files, mut text_bytes) = (0, 0);
        let mut entries = WalkDir::new(&self.real).min_depth(1).sort_by_file_name().into_iter();
        while let Some(entry) = entries.next() {
            let file = self.within(entry.as_ref().map_or_else(|it| it.path().unwrap_or(&self.real), |it| it.path()));
            files += 1;
            if files > FILES || text_bytes > TEXT_BYTES {
                Unread::TooMany.add_to(&file, collected);
                break;
            }
            let entry = match entry {
                Ok(entry) if entry.depth() == 1 && skill_md.file_name() == Some(entry.file_name()) => continue,
                Ok(entry) => entry,
                Err(error) => {
                    Unread::Io(error.into()).add_to(&file, collected);
                    continue;
                }
            };
            let is_folder = entry.file_type().is_dir();
            // What the instructions point at is read wherever it is.
            let installer =
                file.split('/').find(|step| INSTALLED.contains(step)).filter(|step| is_folder || *step != file);
            if let Some(installer) = installer.filter(|_| !instructions.contains(&file)) {
                installed.push(installer.to_owned());
            } else if is_folder && holds_skill(entry.path()) {
                nested.push(file);
            } else {
                match self.text_of(entry.path()) {
                    Ok(Entry::Text(text)) => {
                        text_bytes += text.len();
                        bundle.texts.push((file, text));
                    }
                    Ok(Entry::Binary) => bundle.binaries.push(file),
                    Ok(Entry::Folder) => {}
                    Err(cause) => cause.add_to(&file, collected),
                }
                continue;
            }
            if is_folder {
                entries.skip_current_dir();
            }
        }
        installed.sort_unstable();
        installed.dedup();
        note(
            Phrase("binary files were not read", "no se leyeron los archivos binarios").get(),
            &bundle.binaries,
            collected,
        );
        note(
            Phrase(
                "in these folders, only the files that the skill names were read",
                "en estas carpetas solo se leyeron los archivos que la skill menciona",
            )
            .get(),
            &installed,
            collected,
        );
        note(
            Phrase(
                "these folders are skills of their own, and no part of this one",
                "estas carpetas son skills independientes, y no forman parte de esta",
            )
            .get(),
            &nested,
            collected,
        );
        bundle
    }

    fn text_of(&self, path: &Path) -> Result<Entry, Unread> {
        let target = self.resolve(path)?;
        if target.is_dir() {
            // The walk follows no link, and reaches a folder inside this one by its own name.
            return if target.starts_with(&self.real) { Ok(Entry::Folder) } else { Err(Unread::LeadsOut) };
        }
        Ok(contents::read(&target, path)?.map_or(Entry::Binary, Entry::Text))
    }

    fn within(&self, path: &Path) -> String {
        let steps = path.strip_prefix(&self.real).unwrap_or(path).iter();
        steps.map(OsStr::to_string_lossy).collect::<Vec<_>>().join("/")
    }
}

enum Entry {
    Text(String),
    Binary,
    Folder,
}

fn holds_skill(folder: &Path) -> bool {
    let mut paths = fs::read_dir(folder).into_iter().flatten().flatten().take(FILES).map(|entry| entry.path());
    paths.any(|path| is_skill_md(&path) && path.is_file())
}

fn note(what: &str, files: &[String], collected: &mut Collected) {
    let (named, rest) = files.split_at(files.len().min(NAMED));
    let more = if rest.is_empty() { String::new() } else { say!(" and {} more", " y {} más", rest.len()) };
    collected.notes.extend((!files.is_empty()).then(|| format!("{what}: {}{more}", named.join(", "))));
}
