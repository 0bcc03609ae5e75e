//! Compiled packs on disk.
//!
//! An entry is native code, so it is used only when it carries a valid MAC. The key is in a file that only its
//! owner can read, and the MAC also covers that file's identity on disk. So a cache that came inside a clone or
//! an archive, key and all, is worthless. Any failure here costs a compilation and nothing else.

use std::fs::{self, File, TryLockError};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::time::{Duration, Instant, UNIX_EPOCH};

use hmac::{Hmac, KeyInit, Mac};
use sha2::Sha256;
use tempfile::NamedTempFile;

const FORMAT: &[u8] = b"mcp-assay compile cache 1";
const KEY_FILE: &str = "key";
const UNFINISHED: &str = "unfinished-";
const KEY_BYTES: usize = 32;
const MAC_BYTES: usize = 32;
const PIECE_BYTES: usize = 32 << 10;
/// Entries older than this are deleted when another is written, so those of past releases do not pile up.
const LIFETIME: Duration = Duration::from_secs(90 * 24 * 60 * 60);
const LONGEST_TURN: Duration = Duration::from_secs(10);
const TURN_POLL: Duration = Duration::from_millis(10);

#[derive(Debug)]
pub struct CacheFolder {
    path: PathBuf,
    keyed: OnceLock<Option<Hmac<Sha256>>>,
}

pub(crate) struct Turn {
    path: PathBuf,
    _locked: File,
}

impl Drop for Turn {
    fn drop(&mut self) {
        drop(fs::remove_file(&self.path));
    }
}

#[derive(Debug, Default)]
pub struct CacheAudit {
    pub sound: usize,
    pub damaged: Vec<PathBuf>,
}

impl CacheFolder {
    /// The folder is made when it is first needed.
    pub fn new(path: PathBuf) -> Self {
        Self { path, keyed: OnceLock::new() }
    }

    /// Verifies every entry. The error says why the folder cannot be used at all.
    pub fn audit(&self) -> io::Result<CacheAudit> {
        open(&self.path)?;
        let mut audit = CacheAudit::default();
        for entry in fs::read_dir(&self.path)? {
            let entry = entry?;
            match entry.file_name().to_str().filter(|name| is_entry(name)).map(|name| self.verified(name)) {
                Some(Some(_)) => audit.sound += 1,
                Some(None) => audit.damaged.push(entry.path()),
                None => {}
            }
        }
        Ok(audit)
    }

    fn mac(&self, name: &str) -> Option<Hmac<Sha256>> {
        let keyed = self.keyed.get_or_init(|| open(&self.path).ok());
        Some(keyed.clone()?.chain_update(name))
    }

    /// The entry's file, if its MAC is right. It is read in pieces, since fresh memory costs more than the hash.
    pub(crate) fn verified(&self, name: &str) -> Option<PathBuf> {
        // A folder that cannot be trusted is not even read.
        let (mut mac, path) = (self.mac(name)?, self.path.join(name));
        let file = File::open(&path).ok()?;
        let mut code = (&file).take(file.metadata().ok()?.len().checked_sub(MAC_BYTES as u64)?);
        let mut piece = [0; PIECE_BYTES];
        while let length @ 1.. = code.read(&mut piece).ok()? {
            mac.update(&piece[..length]);
        }
        (&file).read_exact(&mut piece[..MAC_BYTES]).ok()?;
        mac.verify_slice(&piece[..MAC_BYTES]).ok().map(|()| path)
    }

    /// Waits while another scan makes this entry, and then keeps others waiting until the result is dropped.
    pub(crate) fn take_turn(&self, name: &str) -> Option<Turn> {
        self.mac(name)?;
        let path = self.path.join(format!("{UNFINISHED}{name}"));
        let (file, began) = (File::options().create(true).append(true).read(true).open(&path).ok()?, Instant::now());
        // The other scan may have been suspended.
        while matches!(file.try_lock(), Err(TryLockError::WouldBlock)) && began.elapsed() < LONGEST_TURN {
            std::thread::sleep(TURN_POLL);
        }
        Some(Turn { path, _locked: file })
    }

    pub(crate) fn write(&self, name: &str, code: &[u8]) {
        if let Some(mac) = self.mac(name).map(|mac| mac.chain_update(code)) {
            // No sync is needed: an entry that a crash cut short fails its MAC.
            let written = temporary(&self.path, &[code, &mac.finalize().into_bytes()]);
            drop(written.and_then(|file| Ok(file.persist(self.path.join(name))?)));
            drop(self.prune());
        }
    }

    fn prune(&self) -> io::Result<()> {
        for entry in fs::read_dir(&self.path)? {
            let entry = entry?;
            let is_old = entry.metadata()?.modified()?.elapsed().is_ok_and(|age| age > LIFETIME);
            // The folder is the caller's choice, and may hold other things.
            let is_ours = |name: &str| name.starts_with(UNFINISHED) || is_entry(name);
            if is_old && entry.file_name().to_str().is_some_and(is_ours) {
                fs::remove_file(entry.path())?;
            }
        }
        Ok(())
    }
}

fn is_entry(name: &str) -> bool {
    hex::decode_to_slice(name, &mut [0; 32]).is_ok()
}

fn temporary(folder: &Path, parts: &[&[u8]]) -> io::Result<NamedTempFile> {
    let mut file = NamedTempFile::with_prefix_in(UNFINISHED, folder)?;
    parts.iter().try_for_each(|part| file.write_all(part))?;
    Ok(file)
}

fn open(folder: &Path) -> io::Result<Hmac<Sha256>> {
    let mut builder = fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(folder)?;
    private_identity(&fs::metadata(folder)?)?;

    let path = folder.join(KEY_FILE);
    read_key(&path).or_else(|error| {
        let mut key = [0; KEY_BYTES];
        getrandom::fill(&mut key).map_err(|error| io::Error::other(error.to_string()))?;
        let file = temporary(folder, &[&key])?;
        // When scans start together on an empty cache, the first key stands. A damaged one is replaced.
        drop(if error.kind() == io::ErrorKind::NotFound { file.persist_noclobber(&path) } else { file.persist(&path) });
        read_key(&path)
    })
}

fn read_key(path: &Path) -> io::Result<Hmac<Sha256>> {
    let mut file = File::open(path)?;
    let metadata = file.metadata()?;
    let mut key = [0; KEY_BYTES];
    file.read_exact(&mut key)?;
    // Unlike its modification time, a file's creation time is not restored by git, tar or zip.
    let born = metadata.created().ok().and_then(|time| time.duration_since(UNIX_EPOCH).ok()).unwrap_or_default();
    let mac = Hmac::new_from_slice(&key).map_err(io::Error::other)?;
    Ok(mac.chain_update(FORMAT).chain_update(private_identity(&metadata)?).chain_update(born.as_nanos().to_le_bytes()))
}

/// The inode of something that is this user's alone.
#[cfg(unix)]
fn private_identity(metadata: &fs::Metadata) -> io::Result<[u8; 8]> {
    use std::os::unix::fs::MetadataExt;
    let is_private = metadata.uid() == rustix::process::geteuid().as_raw() && metadata.mode() & 0o077 == 0;
    if is_private { Ok(metadata.ino().to_le_bytes()) } else { Err(io::ErrorKind::PermissionDenied.into()) }
}

/// Windows gives a user's own folders an owner-only access list, which new files inherit.
#[cfg(not(unix))]
fn private_identity(_: &fs::Metadata) -> io::Result<[u8; 8]> {
    Ok([0; 8])
}
