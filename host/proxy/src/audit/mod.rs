//! The audit log: one JSON line for each event, each with a hash over itself and the line before.

mod line;
#[cfg(test)]
mod tests;
mod verify;

use std::fs::{File, Metadata, TryLockError};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::{Duration, Instant};

use serde::Serialize;

use self::line::{Line, Link};
pub use self::verify::{Break, Fault, Verified, verify};
use crate::clients::locked;
use crate::{Event, Sink};

/// Another proxy holds the file for microseconds, unless it was suspended just then.
const LONGEST_WAIT: Duration = Duration::from_secs(2);

#[derive(Debug, thiserror::Error)]
pub enum AuditError {
    #[error("{0}")]
    Io(#[from] io::Error),
    #[error("it is not a regular file")]
    NotAFile,
    #[error(
        "it does not end with an entry of an audit log; check it with `mcp-assay proxy verify`, or name a new file"
    )]
    ForeignEnd,
    #[error("it holds no entry of an audit log")]
    NoEntries,
    #[error("it has format version {0}, which needs a newer mcp-assay")]
    Newer(u64),
    #[error("another process has kept it locked for {} s", LONGEST_WAIT.as_secs())]
    Locked,
    #[error("a line is longer than the limit of {} MiB", line::LONGEST >> 20)]
    TooLong,
}

pub struct AuditLog {
    path: PathBuf,
    server: String,
    writer: Mutex<Writer>,
}

struct Writer {
    file: File,
    identity: Identity,
    /// The file's length when `last` was its last entry. Any other length means that someone else has written.
    length: Option<u64>,
    last: Link,
    /// Of a half-written line that was taken off, until an entry has said so.
    cut_bytes: Option<u64>,
    buffer: Vec<u8>,
}

#[derive(Serialize)]
struct Entry<'a> {
    server: &'a str,
    #[serde(flatten)]
    event: &'a Event,
    #[serde(skip_serializing_if = "Option::is_none")]
    cut_bytes: Option<u64>,
}

impl AuditLog {
    /// Continues the file's chain, or starts one. `server` tells this proxy's entries from those of others.
    pub fn open(path: &Path, server: &str) -> Result<Self, AuditError> {
        let path = std::path::absolute(path)?;
        let writer = Mutex::new(Writer::open(&path)?);
        Ok(Self { path, server: server.to_owned(), writer })
    }

    fn append(&self, event: &Event) -> Result<(), AuditError> {
        let mut writer = locked(&self.writer);
        loop {
            let appended = writer.in_turn(|writer| {
                // Writing to a file that was rotated or deleted would succeed, and be lost.
                let Some(now) = self.path.metadata().ok().filter(|now| identity(now) == writer.identity) else {
                    return Ok(false);
                };
                writer.catch_up(now.len())?;
                writer.write(&self.server, event).map(|()| true)
            })?;
            if appended {
                return Ok(());
            }
            *writer = Writer::open(&self.path)?;
        }
    }
}

impl Sink for AuditLog {
    fn record(&self, event: &Event) -> Result<(), String> {
        self.append(event).map_err(|cause| format!("the audit log cannot be written: {cause}"))
    }
}

impl Writer {
    fn open(path: &Path) -> Result<Self, AuditError> {
        if path.metadata().is_ok_and(|it| !it.is_file()) {
            return Err(AuditError::NotAFile);
        }
        let mut options = File::options();
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
        // Windows cannot shorten a file that is open for appending.
        let file = options.read(true).write(true).append(cfg!(unix)).create(true).truncate(false).open(path)?;
        let identity = identity(&path.metadata()?);
        let mut writer = Self { file, identity, length: None, last: Link::START, cut_bytes: None, buffer: Vec::new() };
        writer.in_turn(|writer| writer.catch_up(writer.file.metadata()?.len()))?;
        // Only now, since the name may have been that of some other file.
        #[cfg(unix)]
        {
            use std::os::unix::fs::PermissionsExt;
            if writer.file.metadata()?.permissions().mode() & 0o077 != 0 {
                writer.file.set_permissions(PermissionsExt::from_mode(0o600))?;
            }
        }
        Ok(writer)
    }

    /// Keeps other proxies out. The system lets go of the lock when a process is killed.
    fn in_turn<T>(&mut self, work: impl FnOnce(&mut Self) -> Result<T, AuditError>) -> Result<T, AuditError> {
        let mut since = None;
        loop {
            match self.file.try_lock() {
                Ok(()) => break,
                Err(TryLockError::Error(error)) => return Err(error.into()),
                Err(_) if since.get_or_insert_with(Instant::now).elapsed() > LONGEST_WAIT => {
                    return Err(AuditError::Locked);
                }
                Err(_) => std::thread::sleep(Duration::from_micros(20)),
            }
        }
        let outcome = work(self);
        self.file.unlock()?;
        outcome
    }

    /// Finds the last entry, and leaves the file ready for the next.
    fn catch_up(&mut self, mut length: u64) -> Result<(), AuditError> {
        if self.length == Some(length) {
            return Ok(());
        }
        let mut tail = self.last_line(length)?;
        // A proxy was killed, or the disk filled up, in mid-line. That line's message was not passed on.
        let torn = line::is_torn(&tail).then_some(tail.len() as u64);
        if let Some(bytes) = torn {
            length -= bytes;
            tail = self.last_line(length)?;
        }
        self.last = match Line::read(&tail)? {
            Some(line) => line.link,
            None if length == tail.len() as u64 && tail.trim_ascii().is_empty() => Link::START,
            None => return Err(AuditError::ForeignEnd),
        };
        if let Some(bytes) = torn {
            self.file.set_len(length)?;
            *self.cut_bytes.get_or_insert(0) += bytes;
        }
        self.file.seek(SeekFrom::Start(length))?;
        if tail.last().is_some_and(|last| *last != b'\n') {
            self.file.write_all(b"\n")?;
            length += 1;
        }
        self.length = Some(length);
        Ok(())
    }

    /// From the start of the last line before `end` that is not blank.
    fn last_line(&mut self, end: u64) -> Result<Vec<u8>, AuditError> {
        let mut window = 1 << 10;
        loop {
            let start = end.saturating_sub(window);
            let mut tail = vec![0; (end - start) as usize];
            self.file.seek(SeekFrom::Start(start))?;
            self.file.read_exact(&mut tail)?;
            match tail.trim_ascii_end().iter().rposition(|byte| *byte == b'\n') {
                Some(before) => return Ok(tail.split_off(before + 1)),
                None if start == 0 => return Ok(tail),
                None if window > line::LONGEST as u64 => return Err(AuditError::ForeignEnd),
                None => window *= 4,
            }
        }
    }

    fn write(&mut self, server: &str, event: &Event) -> Result<(), AuditError> {
        let link = line::write(self.last, &Entry { server, event, cut_bytes: self.cut_bytes }, &mut self.buffer)?;
        let length = self.length.take();
        self.file.write_all(&self.buffer)?;
        (self.length, self.last, self.cut_bytes) = (length.map(|it| it + self.buffer.len() as u64), link, None);
        Ok(())
    }
}

/// Tells a file from the one that took its name.
type Identity = Option<(u64, u64)>;

#[cfg(unix)]
fn identity(file: &Metadata) -> Identity {
    use std::os::unix::fs::MetadataExt;
    Some((file.dev(), file.ino()))
}

#[cfg(not(unix))]
fn identity(_: &Metadata) -> Identity {
    None
}
