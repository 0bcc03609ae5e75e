//! Unpacks an archive as plain files. No link is ever made, so no entry can be written or read through one.

use std::fs::{self, File};
use std::io::{self, Cursor, Read};
use std::path::{Path, PathBuf};

use assay_model::{Phrase, say};
use foldhash::HashSet;
use tar::EntryType;

use super::FetchError;

const UNPACKED_BYTES: usize = 1 << 30;
const ENTRIES: usize = 100_000;
const FOLDER_DEPTH: usize = 128;
const LINK_BYTES: u64 = 4 << 10;
/// The tar reader holds a long name or an extended header in memory, whatever its size.
const HEADER_BYTES: u64 = 1 << 20;
const LINK_HOPS: usize = 8;

pub(super) struct Tree {
    root: PathBuf,
    bytes: usize,
    entries: usize,
    folders: HashSet<PathBuf>,
    /// Each link, and what it points to if that is inside.
    links: Vec<(PathBuf, Option<PathBuf>)>,
}

/// A reader that gives as many bytes as it was last allowed.
struct Rationed<'a, R> {
    inner: R,
    allowed: &'a std::cell::Cell<u64>,
}

impl<R: Read> Read for Rationed<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.inner.read(buffer)?;
        let left = self.allowed.get().checked_sub(count as u64);
        self.allowed.set(left.ok_or_else(|| {
            io::Error::other(
                Phrase(
                    "an entry's header is past the limit of 1 MiB",
                    "la cabecera de una entrada supera el límite de 1 MiB",
                )
                .get(),
            )
        })?);
        Ok(count)
    }
}

/// `name` from the folder `from`. None when it is absolute or climbs out, on any system.
fn inside(from: &Path, name: &str) -> Option<PathBuf> {
    let mut path = Some(from.to_owned()).filter(|_| !name.starts_with(['/', '\\']))?;
    for step in name.split(['/', '\\']) {
        match step {
            "" | "." => {}
            ".." => path.pop().then_some(())?,
            // Windows reads a colon as a drive, and drops dots and spaces from the end.
            _ if cfg!(windows) && (step.contains(':') || step.ends_with(['.', ' '])) => return None,
            _ => path.push(step),
        }
    }
    Some(path)
}

impl Tree {
    pub(super) fn new(root: PathBuf) -> io::Result<Self> {
        fs::create_dir(&root)?;
        Ok(Self { root, bytes: 0, entries: 0, folders: HashSet::default(), links: Vec::new() })
    }

    /// `wrapping` is how many folders stand around the content.
    pub(super) fn add_tar(&mut self, stream: impl Read, wrapping: usize) -> Result<(), FetchError> {
        let allowed = std::cell::Cell::new(HEADER_BYTES);
        let mut archive = tar::Archive::new(Rationed { inner: stream, allowed: &allowed });
        for entry in archive.entries()? {
            let mut entry = entry?;
            let path = self.admit(&String::from_utf8_lossy(&entry.path_bytes()), entry.size(), wrapping)?;
            allowed.set(HEADER_BYTES + entry.size());
            let Some(path) = path else { continue };
            let target = String::from_utf8_lossy(&entry.link_name_bytes().unwrap_or_default()).into_owned();
            match entry.header().entry_type() {
                EntryType::Symlink => self.add_link(path, &target),
                EntryType::Link => {
                    let target = inside(Path::new(""), &target).map(|it| it.iter().skip(wrapping).collect());
                    self.links.push((path, target));
                }
                EntryType::Directory | EntryType::XGlobalHeader => {}
                EntryType::Char | EntryType::Block | EntryType::Fifo => self.links.push((path, None)),
                _ => self.write(&path, &mut entry)?,
            }
        }
        Ok(())
    }

    pub(super) fn add_zip(&mut self, bytes: &[u8], wrapping: usize) -> Result<(), FetchError> {
        let mut archive = zip::ZipArchive::new(Cursor::new(bytes)).map_err(io::Error::from)?;
        for index in 0..archive.len() {
            let mut entry = archive.by_index(index).map_err(io::Error::from)?;
            let size = entry.size();
            let Some(path) = self.admit(entry.name(), size, wrapping)?.filter(|_| !entry.is_dir()) else { continue };
            // pip writes an entry that is marked as a link as a file, so its bytes are what would run.
            self.write(&path, &mut entry.by_ref().take(size))?;
            if entry.read(&mut [0])? > 0 {
                return Err(io::Error::other(
                    Phrase("an entry is longer than it says", "una entrada es más larga de lo que declara").get(),
                )
                .into());
            }
        }
        Ok(())
    }

    fn count(&mut self, entries: usize, bytes: u64) -> Result<(), FetchError> {
        self.entries += entries;
        self.bytes = self.bytes.saturating_add(usize::try_from(bytes).unwrap_or(usize::MAX));
        match self {
            _ if self.entries > ENTRIES => {
                Err(FetchError::Limit(ENTRIES, Phrase("files and folders", "archivos y carpetas").get()))
            }
            _ if self.bytes > UNPACKED_BYTES => Err(FetchError::Limit(
                UNPACKED_BYTES >> 20,
                Phrase("MiB when unpacked", "MiB una vez descomprimido").get(),
            )),
            _ => Ok(()),
        }
    }

    /// Where an entry goes. None for the wrapping itself.
    fn admit(&mut self, name: &str, size: u64, wrapping: usize) -> Result<Option<PathBuf>, FetchError> {
        self.count(1, size)?;
        let path = inside(Path::new(""), name).filter(|_| name.split(['/', '\\']).all(|step| step != ".."));
        let path = path.ok_or_else(|| FetchError::Escapes(name.chars().take(200).collect()))?;
        if path.iter().count() > FOLDER_DEPTH {
            return Err(FetchError::Limit(FOLDER_DEPTH, Phrase("nested folders", "carpetas anidadas").get()));
        }
        Ok(Some(path.iter().skip(wrapping).collect::<PathBuf>()).filter(|path| path.file_name().is_some()))
    }

    fn add_link(&mut self, path: PathBuf, target: &str) {
        let target = inside(path.parent().unwrap_or(&path), target).filter(|_| target.len() as u64 <= LINK_BYTES);
        self.links.push((path, target));
    }

    /// A later entry replaces an earlier one, as when it is installed.
    fn write(&mut self, path: &Path, content: &mut impl Read) -> Result<(), FetchError> {
        let folders = path.ancestors().skip(1).filter(|it| it.file_name().is_some());
        let new: Vec<&Path> = folders.take_while(|folder| !self.folders.contains(*folder)).collect();
        self.count(new.len(), 0)?;
        // One at a time, so that a root that an interrupt removed is not made again.
        for folder in new.into_iter().rev() {
            fs::create_dir(self.root.join(folder)).or_else(|error| match error.kind() {
                io::ErrorKind::AlreadyExists => Ok(()),
                _ => Err(error),
            })?;
            self.folders.insert(folder.to_owned());
        }
        io::copy(content, &mut File::create(self.root.join(path))?)?;
        Ok(())
    }

    /// Gives the folder. A link to a file inside becomes a copy, so that the file is also read under the link's name.
    pub(super) fn finish(mut self, notes: &mut Vec<String>) -> Result<PathBuf, FetchError> {
        for _ in 0..LINK_HOPS {
            for (path, target) in std::mem::take(&mut self.links) {
                let file = target.as_ref().filter(|it| **it != path).map(|it| self.root.join(it));
                match file.filter(|file| file.is_file() && !self.root.join(&path).exists()) {
                    Some(file) => {
                        self.count(0, file.metadata()?.len())?;
                        self.write(&path, &mut File::open(file)?)?;
                    }
                    None => self.links.push((path, target)),
                }
            }
        }
        if let Some((first, _)) = self.links.first() {
            let (count, first) = (self.links.len(), first.display());
            notes.push(say!(
                "entries that are no file and link to no file inside were left out: {count}, first {first}",
                "se omitieron las entradas que no son archivos ni enlazan a un archivo interno: {count}, la primera \
                 {first}"
            ));
        }
        if self.root.join(".gitmodules").exists() {
            notes.push(say!("its submodules were not fetched", "no se descargaron sus submódulos"));
        }
        Ok(self.root)
    }
}
