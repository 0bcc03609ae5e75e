//! A file that a report goes to. A reader finds the old content or the new, never a part.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, bail};
use assay_model::{Phrase, say};
use assay_registry::files;

use crate::console::BUFFER_BYTES;

pub(crate) struct ReportFile {
    /// As the user typed it.
    path: PathBuf,
    /// The real path, with links followed. None for a device or a pipe, which is written to and not replaced.
    replaces: Option<PathBuf>,
}

/// The working folder may be a stranger's clone, with a link to one of the user's files under a report's usual name.
fn is_link_out(path: &Path) -> bool {
    let is_inside = || Some(path.canonicalize().ok()?.starts_with(Path::new(".").canonicalize().ok()?));
    path.is_relative() && path.is_symlink() && is_inside() != Some(true)
}

impl ReportFile {
    /// Checks what can be checked before the work that the report is about.
    pub(crate) fn new(path: PathBuf) -> anyhow::Result<Self> {
        let resolve = || match fs::metadata(&path) {
            Ok(metadata) if metadata.is_dir() => bail!(say!("it is a folder", "es una carpeta")),
            Ok(_) if is_link_out(&path) => bail!(say!(
                "it is a link that leaves the working folder; name the file itself",
                "es un enlace que sale de la carpeta de trabajo; indica el propio archivo"
            )),
            Ok(metadata) if !metadata.is_file() => Ok(None),
            Ok(_) => Ok(Some(path.canonicalize()?)),
            Err(_) => {
                let absolute = std::path::absolute(&path)?;
                let (folder, name) = absolute
                    .parent()
                    .zip(absolute.file_name())
                    .context(Phrase("it is no file's name", "no es un nombre de archivo").get())?;
                Ok(Some(
                    folder
                        .canonicalize()
                        .context(Phrase("its folder could not be found", "no se encontró su carpeta").get())?
                        .join(name),
                ))
            }
        };
        let replaces = resolve().with_context(|| {
            say!("cannot write a report to {}", "no se puede escribir un informe en {}", path.display())
        })?;
        Ok(Self { path, replaces })
    }

    pub(crate) fn path(&self) -> &Path {
        &self.path
    }

    /// The real path of the file that is there now.
    pub(crate) fn replaced(&self) -> Option<&Path> {
        self.replaces.as_deref().filter(|path| path.exists())
    }

    /// Whether writing the report would replace the file at `other`.
    pub(crate) fn would_replace(&self, other: &Path) -> bool {
        self.replaces.is_some() && self.replaces == other.canonicalize().ok()
    }

    pub(crate) fn collides_with(&self, other: &Self) -> bool {
        self.replaces.is_some() && self.replaces == other.replaces
    }

    pub(crate) fn write(&self, render: impl FnOnce(&mut BufWriter<&File>) -> io::Result<()>) -> anyhow::Result<()> {
        let fill = |file: &File| {
            let mut out = BufWriter::with_capacity(BUFFER_BYTES, file);
            render(&mut out).and_then(|()| out.flush())
        };
        let written = files::replace_with(&self.path, fill);
        written.with_context(|| {
            say!("could not write the report to {}", "no se pudo escribir el informe en {}", self.path.display())
        })
    }
}
