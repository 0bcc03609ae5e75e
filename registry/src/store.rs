//! The keys that the user trusts, on disk.

use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::{NameError, PublicKey, Trust, check_publisher, files};

const VERSION: u32 = 1;

#[derive(Debug, thiserror::Error)]
pub enum TrustError {
    #[error("the trust store {} cannot be used: {cause}", path.display())]
    File { path: PathBuf, cause: io::Error },
    #[error(
        "the trust store {} is damaged: {cause}; correct it, or delete it and add the keys again",
        path.display()
    )]
    Damaged { path: PathBuf, cause: String },
    #[error(
        "the trust store {} has version {version}, but this mcp-assay reads version {VERSION}; update mcp-assay",
        path.display()
    )]
    Version { path: PathBuf, version: u32 },
    #[error(transparent)]
    Publisher(#[from] NameError),
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct TrustedKey {
    pub publisher: String,
    pub key: PublicKey,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Stored {
    version: u32,
    keys: Vec<TrustedKey>,
}

/// A file that does not exist yet trusts nobody.
#[derive(Clone, Debug)]
pub struct TrustStore {
    path: PathBuf,
}

impl TrustStore {
    pub fn new(path: PathBuf) -> Self {
        Self { path }
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// In the order that they were added.
    pub fn keys(&self) -> Result<Vec<TrustedKey>, TrustError> {
        #[derive(Deserialize)]
        struct Versioned {
            version: u32,
        }
        let damaged = |cause: &dyn ToString| TrustError::Damaged { path: self.path.clone(), cause: cause.to_string() };

        let text = match files::read_text(&self.path) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Vec::new()),
            other => other.map_err(|cause| self.unusable(cause))?,
        };
        let Versioned { version } = serde_json::from_str(&text).map_err(|error| damaged(&error))?;
        if version != VERSION {
            return Err(TrustError::Version { path: self.path.clone(), version });
        }
        let Stored { keys, .. } = serde_json::from_str(&text).map_err(|error| damaged(&error))?;
        keys.iter().try_for_each(|entry| check_publisher(&entry.publisher)).map_err(|error| damaged(&error))?;
        Ok(keys)
    }

    pub fn trust(&self) -> Result<Trust, TrustError> {
        Ok(self.keys()?.into_iter().fold(Trust::default(), |trust, entry| trust.with(&entry.publisher, entry.key)))
    }

    /// Whether the key is new to this publisher.
    pub fn add(&self, entry: TrustedKey) -> Result<bool, TrustError> {
        check_publisher(&entry.publisher)?;
        self.change(|keys| (!keys.contains(&entry)).then(|| keys.push(entry)).is_some())
    }

    /// Takes out one of a publisher's keys, or all of them, and returns those that were there.
    pub fn remove(&self, publisher: &str, key: Option<&PublicKey>) -> Result<Vec<TrustedKey>, TrustError> {
        let is_meant = |entry: &mut TrustedKey| entry.publisher == publisher && key.is_none_or(|key| *key == entry.key);
        self.change(|keys| keys.extract_if(.., is_meant).collect())
    }

    /// Writers take turns, so that none undoes another's change. Readers need no lock.
    fn change<T>(&self, edit: impl FnOnce(&mut Vec<TrustedKey>) -> T) -> Result<T, TrustError> {
        let _turn = self.lock().map_err(|cause| self.unusable(cause))?;
        let mut keys = self.keys()?;
        let result = edit(&mut keys);
        let json = serde_json::to_string_pretty(&Stored { version: VERSION, keys }).map_err(io::Error::from);
        json.and_then(|json| files::replace(&self.path, (json + "\n").as_bytes()))
            .map_err(|cause| self.unusable(cause))?;
        Ok(result)
    }

    /// The store itself is replaced on each change, so the lock is on a file that stays.
    fn lock(&self) -> io::Result<File> {
        let mut folder = fs::DirBuilder::new();
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut folder, 0o700);
        self.path.parent().map(|parent| folder.recursive(true).create(parent)).transpose()?;
        let file = File::options().create(true).append(true).read(true).open(self.path.with_extension("lock"))?;
        file.lock()?;
        Ok(file)
    }

    fn unusable(&self, cause: io::Error) -> TrustError {
        TrustError::File { path: self.path.clone(), cause }
    }
}
