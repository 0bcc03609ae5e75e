//! Ed25519 keys, in the PEM forms that OpenSSL reads and writes.

use std::fmt;
use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use ed25519_dalek::pkcs8::spki::der::pem::LineEnding;
use ed25519_dalek::pkcs8::{DecodePrivateKey, DecodePublicKey, EncodePrivateKey, EncodePublicKey, KeypairBytes};
use ed25519_dalek::{Signature, Signer, SigningKey, VerifyingKey};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// None of these quotes the key.
#[derive(Debug, thiserror::Error)]
pub enum KeyError {
    #[error("this is not an unencrypted Ed25519 private key in PKCS#8 PEM form (`BEGIN PRIVATE KEY`)")]
    NotPrivate,
    #[error("this is not an Ed25519 public key in SPKI PEM form (`BEGIN PUBLIC KEY`)")]
    NotPublic,
    #[error("this is not a key's id, which is 64 hexadecimal digits")]
    NotAnId,
    #[error("{} exists already, and a key is never overwritten; choose another name", .0.display())]
    Exists(PathBuf),
    #[error("cannot write {}: {cause}", path.display())]
    Unwritable { path: PathBuf, cause: io::Error },
    #[error("the system gave no random bytes for a new key: {0}")]
    Random(getrandom::Error),
}

pub struct PrivateKey(SigningKey);

impl PrivateKey {
    pub fn generate() -> Result<Self, KeyError> {
        let mut seed = [0; 32];
        getrandom::fill(&mut seed).map_err(KeyError::Random)?;
        Ok(Self(SigningKey::from_bytes(&seed)))
    }

    pub fn from_pem(pem: &str) -> Result<Self, KeyError> {
        SigningKey::from_pkcs8_pem(&trimmed(pem)).map(Self).map_err(|_| KeyError::NotPrivate)
    }

    pub fn public_key(&self) -> PublicKey {
        PublicKey(self.0.verifying_key())
    }

    /// Writes the key to `path`, for its owner alone, and the public key beside it, whose path it returns.
    /// Either both files are new, or nothing is written.
    pub fn save(&self, path: &Path) -> Result<PathBuf, KeyError> {
        // With the public key inside, it would be PKCS#8 version 2, which OpenSSL 3.0 cannot read.
        let seed = KeypairBytes { secret_key: self.0.to_bytes(), public_key: None };
        let pem = seed.to_pkcs8_pem(LineEnding::LF).expect("32 bytes always fit in a PKCS#8 document");
        let public = path.with_added_extension("pub");
        create(path, &pem, true)?;
        create(&public, &self.public_key().to_pem(), false).inspect_err(|_| drop(fs::remove_file(path)))?;
        Ok(public)
    }

    pub(crate) fn sign(&self, message: &[u8]) -> [u8; 64] {
        self.0.sign(message).to_bytes()
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PublicKey(VerifyingKey);

impl PublicKey {
    pub fn from_pem(pem: &str) -> Result<Self, KeyError> {
        VerifyingKey::from_public_key_pem(&trimmed(pem)).map(Self).map_err(|_| KeyError::NotPublic)
    }

    /// One key's PEM text, or a list of key ids and paths of PEM files with commas between them.
    pub(crate) fn parse_all(text: &str, folder: &Path) -> Result<Vec<Self>, String> {
        if text.contains("-----") {
            return Self::from_pem(text).map(|key| vec![key]).map_err(|error| error.to_string());
        }
        let one = |given: &str| {
            given.parse().or_else(|_| {
                let pem = crate::files::read_text(&folder.join(given))
                    .map_err(|cause| format!("it is no key's id or PEM text, and cannot be read as a file: {cause}"))?;
                Self::from_pem(&pem).map_err(|error| error.to_string())
            })
        };
        text.split(',').map(str::trim).map(one).collect()
    }

    pub fn to_pem(&self) -> String {
        self.0.to_public_key_pem(LineEnding::LF).expect("32 bytes always fit in an SPKI document")
    }

    pub(crate) fn from_bytes(bytes: &[u8; 32]) -> Option<Self> {
        VerifyingKey::from_bytes(bytes).ok().map(Self)
    }

    pub(crate) fn as_bytes(&self) -> &[u8; 32] {
        self.0.as_bytes()
    }

    /// Strictly: neither a weak key nor a second form of one signature passes.
    pub(crate) fn verifies(&self, message: &[u8], signature: &[u8]) -> bool {
        Signature::from_slice(signature).is_ok_and(|signature| self.0.verify_strict(message, &signature).is_ok())
    }
}

/// The key's id, which is the key itself in hex.
impl fmt::Display for PublicKey {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&hex::encode(self.as_bytes()))
    }
}

impl FromStr for PublicKey {
    type Err = KeyError;

    fn from_str(id: &str) -> Result<Self, KeyError> {
        hex::FromHex::from_hex(id).ok().as_ref().and_then(Self::from_bytes).ok_or(KeyError::NotAnId)
    }
}

impl Serialize for PublicKey {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for PublicKey {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer)?.parse().map_err(serde::de::Error::custom)
    }
}

fn create(path: &Path, text: &str, is_secret: bool) -> Result<(), KeyError> {
    crate::files::create(path, text.as_bytes(), is_secret).map_err(|cause| match cause.kind() {
        io::ErrorKind::AlreadyExists => KeyError::Exists(path.to_owned()),
        _ => KeyError::Unwritable { path: path.to_owned(), cause },
    })
}

/// Editors add a byte order mark, and pasting into CI settings adds or drops white space.
fn trimmed(pem: &str) -> String {
    let lines = pem.trim_start_matches('\u{feff}').lines().map(str::trim).filter(|line| !line.is_empty());
    lines.collect::<Vec<_>>().join("\n")
}
