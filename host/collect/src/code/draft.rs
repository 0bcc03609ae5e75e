//! The source around a file that is being edited. Only what has changed is read and parsed again.

use std::path::{Path, PathBuf};

use assay_model::{Collected, say};
use foldhash::HashMap;

use super::files::{self, File, Listing, Standing};
use super::{Expectation, MANIFESTS, NEARBY_DEPTH, Reading};
use crate::Draft;
use crate::problem::Problem;

/// An editor may be opened on a home folder, and waits for the walk.
const MOST_FILES: usize = 20_000;
/// Past this many files of a project's own code, following all of it for each key would keep the editor waiting.
const MOST_FOLLOWED: usize = 1_000;

/// The files of the projects that have been read, by their roots. Drop it when files on disk may have changed.
#[derive(Default)]
pub struct Projects(HashMap<(PathBuf, usize), Listed>);

struct Listed {
    /// Code and manifests. A parsed file holds its position, so none is ever taken out.
    files: Vec<File>,
    is_whole: bool,
}

/// The nearest folder with a manifest, or else the working folder if the file is in it.
fn root_of(path: &Path) -> Option<&Path> {
    let has_manifest = |folder: &&Path| MANIFESTS.iter().any(|name| folder.join(name).is_file());
    path.ancestors().skip(1).find(has_manifest).or(path.is_relative().then_some(Path::new("")))
}

impl Projects {
    /// Returns whether the file is a part of a server.
    pub(crate) fn read(&mut self, draft: Draft<'_>, collected: &mut Collected) -> bool {
        let whole = root_of(draft.path).filter(|root| self.listed(root, usize::MAX).is_whole);
        let root = whole.or(draft.path.parent()).unwrap_or(Path::new(""));
        let listed = self.listed(root, if whole.is_some() { usize::MAX } else { NEARBY_DEPTH });
        draft.others.iter().for_each(|(path, text)| _ = listed.overlay(root, path, text));
        let Some(edited) = listed.overlay(root, draft.path, draft.text) else { return false };

        let mut files: Vec<File> = listed.files.iter().map(File::again).collect();
        let is_small = files.iter().filter(|file| file.standing == Standing::Own).count() <= MOST_FOLLOWED;
        // A scan of the folder passes over a server among its examples, but whoever edits one means it.
        let is_apart = files[edited].standing != Standing::Own && files[edited].is_marked();
        if whole.is_none() || !is_small || is_apart {
            files.iter_mut().filter(|it| it.language.is_some()).for_each(|file| file.standing = Standing::Aside);
            files[edited].standing = Standing::Own;
        }
        let file = files[edited].again();
        let listing = Listing { files, passed_over: 0, problems: Vec::new() };
        let reading =
            Reading { prefix: root, expectation: Expectation::Unknown, is_server: false, edited: Some(edited as u32) };
        super::on_deep_stacks(collected, |collected| {
            let is_server = super::read_files(listing, reading, collected);
            // A mistake in the syntax can hide the very lines that make it a server.
            let module = (is_server || draft.was_recognised || file.is_marked()).then(|| file.module(edited as u32));
            let fault = module.flatten().and_then(|module| module.fault);
            if !is_server {
                collected.subjects.clear();
                collected.errors.clear();
            }
            if let Some(line) = fault {
                let cause = say!(
                    "there is syntax that was not understood at line {line}",
                    "hay sintaxis que no se entendió en la línea {line}"
                );
                Problem::Source(cause).add_to(collected);
            }
            is_server || fault.is_some()
        })
    }

    fn listed(&mut self, root: &Path, depth: usize) -> &mut Listed {
        self.0.entry((root.into(), depth)).or_insert_with(|| {
            let mut files = files::list(&Path::new(".").join(root), depth, MOST_FILES).files;
            let is_whole = files.len() < MOST_FILES;
            files.retain(|file| file.language.is_some() || MANIFESTS.iter().any(|name| file.path.ends_with(name)));
            Listed { files, is_whole }
        })
    }
}

impl Listed {
    /// Returns the file's position, unless it is no code of this project.
    fn overlay(&mut self, root: &Path, path: &Path, text: &str) -> Option<usize> {
        let within = path.strip_prefix(root).ok().filter(|within| within.is_relative())?;
        let file = Some(File::new(within, path)).filter(|file| file.language.is_some())?;
        let position = self.files.iter().position(|known| known.name == file.name).unwrap_or_else(|| {
            // It is not saved yet, or lies where the walk does not go, as among installed dependencies.
            let standing = if path.exists() { Standing::Aside } else { file.standing };
            self.files.push(file);
            self.files.last_mut().into_iter().for_each(|file| file.standing = standing);
            self.files.len() - 1
        });
        self.files[position].overlay(text);
        Some(position)
    }
}
