//! Reading packs, keys and settings within a limit, and replacing a file so that no reader finds a part of it.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Read, Write};
use std::path::Path;

use crate::MAX_PACK_BYTES;

/// For keys, settings and the trust store.
const MAX_TEXT_BYTES: usize = 4 << 20;

pub fn read_pack(path: &Path) -> io::Result<Vec<u8>> {
    read(path, MAX_PACK_BYTES)
}

/// UTF-8, or whatever a byte order mark says, with Unix line ends.
pub fn read_text(path: &Path) -> io::Result<String> {
    match encoding_rs::UTF_8.decode(&read(path, MAX_TEXT_BYTES)?) {
        (text, _, false) => Ok(text.replace("\r\n", "\n")),
        (_, encoding, true) => {
            Err(io::Error::new(ErrorKind::InvalidData, format!("it is not {} text; save it as UTF-8", encoding.name())))
        }
    }
}

/// A pipe has no size to go by, so the reading itself is bounded too.
fn read(path: &Path, limit: usize) -> io::Result<Vec<u8>> {
    let too_large =
        || io::Error::new(ErrorKind::FileTooLarge, format!("it is larger than the limit of {} MiB", limit >> 20));
    let file = File::open(path)?;
    let size = usize::try_from(file.metadata()?.len()).ok().filter(|size| *size <= limit).ok_or_else(too_large)?;
    let mut bytes = Vec::with_capacity(size);
    file.take(limit as u64 + 1).read_to_end(&mut bytes)?;
    if bytes.len() > limit { Err(too_large()) } else { Ok(bytes) }
}

pub fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    replace_with(path, |mut file| file.write_all(bytes))
}

/// A link is followed and an old file's permissions are kept. A device or a pipe is written to, not replaced.
pub fn replace_with(path: &Path, fill: impl FnOnce(&File) -> io::Result<()>) -> io::Result<()> {
    let old = fs::metadata(path).ok();
    let path = match &old {
        Some(old) if !old.is_file() => return fill(&File::options().write(true).open(path)?),
        Some(_) => path.canonicalize()?,
        None => std::path::absolute(path)?,
    };
    // Created like any other file, so that the user's umask decides who can read it.
    let temporary = tempfile::Builder::new().make_in(path.parent().unwrap_or(&path), |path| File::create_new(path))?;
    if let Some(old) = old {
        temporary.as_file().set_permissions(old.permissions())?;
    }
    fill(temporary.as_file())?;
    temporary.as_file().sync_all()?;
    temporary.persist(&path)?;
    Ok(())
}
