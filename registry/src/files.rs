//! Reading packs, keys and settings within a limit, and replacing a file so that no reader finds a part of it.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Read, Write};
use std::path::Path;

use assay_model::{Phrase, say};

use crate::MAX_PACK_BYTES;

/// For keys, settings and the trust store.
const MAX_TEXT_BYTES: usize = 4 << 20;

pub fn read_pack(path: &Path) -> io::Result<Vec<u8>> {
    read(path, MAX_PACK_BYTES)
}

/// UTF-8, or whatever a byte order mark says, with Unix line ends.
pub fn read_text(path: &Path) -> io::Result<String> {
    read_text_within(path, MAX_TEXT_BYTES)
}

pub fn read_text_within(path: &Path, limit: usize) -> io::Result<String> {
    match encoding_rs::UTF_8.decode(&read(path, limit)?) {
        (text, _, false) => Ok(text.replace("\r\n", "\n")),
        (_, encoding, true) => Err(io::Error::new(
            ErrorKind::InvalidData,
            say!("it is not {} text; save it as UTF-8", "no es texto {}; guárdalo como UTF-8", encoding.name()),
        )),
    }
}

/// For a file that the user did not name, since opening a pipe or a terminal would wait for ever.
pub fn require_regular(path: &Path) -> io::Result<()> {
    if fs::metadata(path)?.is_file() {
        Ok(())
    } else {
        Err(io::Error::other(Phrase("it is not a regular file", "no es un archivo normal").get()))
    }
}

pub fn read_regular(path: &Path, limit: usize) -> io::Result<Vec<u8>> {
    require_regular(path).and_then(|()| read(path, limit))
}

/// A pipe has no size to go by, so the reading itself is bounded too.
pub fn read(path: &Path, limit: usize) -> io::Result<Vec<u8>> {
    let too_large = || {
        io::Error::new(
            ErrorKind::FileTooLarge,
            say!("it is larger than the limit of {} MiB", "supera el límite de {} MiB", limit >> 20),
        )
    };
    let file = File::open(path)?;
    let size = usize::try_from(file.metadata()?.len()).ok().filter(|size| *size <= limit).ok_or_else(too_large)?;
    let mut bytes = Vec::with_capacity(size);
    file.take(limit as u64 + 1).read_to_end(&mut bytes)?;
    if bytes.len() > limit { Err(too_large()) } else { Ok(bytes) }
}

pub fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    replace_with(path, |mut file| file.write_all(bytes))
}

pub fn replace_in_private_folder(path: &Path, bytes: &[u8]) -> io::Result<()> {
    path.parent().map(create_private_folder).transpose().and_then(|_| replace(path, bytes))
}

/// A link is followed and an old file's permissions are kept. A device or a pipe is written to, not replaced.
pub fn replace_with(path: &Path, fill: impl FnOnce(&File) -> io::Result<()>) -> io::Result<()> {
    let old = fs::metadata(path).ok();
    let path = match &old {
        Some(old) if !old.is_file() => return fill(&File::options().write(true).open(path)?),
        Some(_) => path.canonicalize()?,
        None => std::path::absolute(path)?,
    };
    let temporary = ordinary_in(path.parent().unwrap_or(&path))?;
    if let Some(old) = old {
        temporary.as_file().set_permissions(old.permissions())?;
    }
    fill(temporary.as_file())?;
    put_in_place(temporary, &path)
}

/// Fails with `AlreadyExists` rather than replace anything. On Windows a secret takes its folder's access list.
pub fn create(path: &Path, bytes: &[u8], is_secret: bool) -> io::Result<()> {
    let path = std::path::absolute(path)?;
    let folder = path.parent().unwrap_or(&path);
    let mut temporary = if is_secret { tempfile::NamedTempFile::new_in(folder)? } else { ordinary_in(folder)? };
    temporary.as_file_mut().write_all(bytes)?;
    temporary.as_file().sync_all()?;
    Ok(temporary.persist_noclobber(&path).map(drop)?)
}

/// Created like any other file, so that the user's umask decides who can read it.
fn ordinary_in(folder: &Path) -> io::Result<tempfile::NamedTempFile> {
    tempfile::Builder::new().make_in(folder, |path| File::create_new(path))
}

/// Only its owner can read the file, from its first byte, whatever was there before.
pub fn replace_secret(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let mut temporary = tempfile::NamedTempFile::new_in(path.parent().unwrap_or(path))?;
    temporary.write_all(bytes)?;
    put_in_place(temporary, path)
}

fn put_in_place(temporary: tempfile::NamedTempFile, path: &Path) -> io::Result<()> {
    temporary.as_file().sync_all()?;
    temporary.persist(path)?;
    // So that files reach the disk in the order of writing. Windows and some file systems cannot sync a folder.
    let _ = path.parent().map(|folder| File::open(folder).and_then(|folder| folder.sync_all()));
    Ok(())
}

/// With its parents, each for its owner alone.
pub fn create_private_folder(path: &Path) -> io::Result<()> {
    let mut folder = fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut folder, 0o700);
    folder.recursive(true).create(path)
}

/// Waits for other writers, and keeps them out until the result is dropped or the process ends. Files that are
/// replaced cannot hold a lock, so `path` is an empty one that stays.
pub fn take_turn(path: &Path) -> io::Result<File> {
    path.parent().map(create_private_folder).transpose()?;
    let file = File::options().create(true).append(true).read(true).open(path)?;
    file.lock()?;
    Ok(file)
}
