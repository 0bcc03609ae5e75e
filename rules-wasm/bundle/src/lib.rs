//! The built-in packs, built and signed. `scripts/bundle` writes this crate; do not edit it.

/// Each pack's file.
pub static PACKS: &[&[u8]] = &[];

/// The key that signed the packs, as SPKI PEM. It vouches for nothing else.
pub const PUBLIC_KEY: &str = "-----BEGIN PUBLIC KEY-----\nMCowBQYDK2VwAyEAXCraA1Io9thz7K01AIu6YyUM66R9vDzUuc4pSi/7Ii4=\n-----END PUBLIC KEY-----\n";

/// The digest of the sources that the packs were built from.
pub const SOURCE_DIGEST: &str = "";
