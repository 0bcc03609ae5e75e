//! Ed25519 keys, in the PEM forms that OpenSSL reads and writes.

use ed25519_dalek::pkcs8::spki::der::pem::LineEnding;
use ed25519_dalek::pkcs8::{DecodePrivateKey, DecodePublicKey, EncodePublicKey};
use ed25519_dalek::{Signature, Signer, SigningKey, VerifyingKey};

/// None of these quotes the key.
#[derive(Debug, thiserror::Error)]
pub enum KeyError {
    #[error("this is not an unencrypted Ed25519 private key in PKCS#8 PEM form (`BEGIN PRIVATE KEY`)")]
    NotPrivate,
    #[error("this is not an Ed25519 public key in SPKI PEM form (`BEGIN PUBLIC KEY`)")]
    NotPublic,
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
        SigningKey::from_pkcs8_pem(trimmed(pem)).map(Self).map_err(|_| KeyError::NotPrivate)
    }

    pub fn public_key(&self) -> PublicKey {
        PublicKey(self.0.verifying_key())
    }

    pub(crate) fn sign(&self, message: &[u8]) -> [u8; 64] {
        self.0.sign(message).to_bytes()
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PublicKey(VerifyingKey);

impl PublicKey {
    pub fn from_pem(pem: &str) -> Result<Self, KeyError> {
        VerifyingKey::from_public_key_pem(trimmed(pem)).map(Self).map_err(|_| KeyError::NotPublic)
    }

    pub fn to_pem(&self) -> String {
        self.0.to_public_key_pem(LineEnding::LF).expect("32 bytes always fit in an SPKI document")
    }

    pub(crate) fn as_bytes(&self) -> &[u8; 32] {
        self.0.as_bytes()
    }

    /// Strictly: neither a weak key nor a second form of one signature passes.
    pub(crate) fn verifies(&self, message: &[u8], signature: &[u8]) -> bool {
        Signature::from_slice(signature).is_ok_and(|signature| self.0.verify_strict(message, &signature).is_ok())
    }
}

/// Editors add a byte order mark, and CI settings add or drop line ends.
fn trimmed(pem: &str) -> &str {
    pem.trim_start_matches('\u{feff}').trim()
}
