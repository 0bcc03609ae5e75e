//! Why a pack is refused.

use semver::Version;

use crate::{ABI, FORMAT_VERSION, MAX_PACK_BYTES, ManifestError};

/// Text that came from the file has been checked to be a plain name, or is shown escaped.
#[derive(Debug, thiserror::Error)]
pub enum PackError {
    #[error("the pack is larger than the limit of {} MiB", MAX_PACK_BYTES >> 20)]
    TooLarge,
    #[error("this is not a rule pack: {0}")]
    NotAPack(&'static str),
    #[error("the pack is damaged or was altered: {0}; get a fresh copy from its publisher")]
    Altered(&'static str),
    #[error("the pack is not signed; ask its publisher for a signed copy")]
    Unsigned,
    #[error("the pack is signed, so it cannot be admitted as unsigned; trust its publisher's key instead")]
    Signed,
    #[error(
        "the pack `{name}` is signed by no trusted key (it names {}); \
         get the key from the publisher by a route that you trust, and run `mcp-assay trust add {} FILE.pub`",
        keys.join(", "),
        name.split('/').next().unwrap_or_default()
    )]
    UntrustedKey { name: String, keys: Vec<String> },
    #[error(
        "the pack `{name}` is signed by a key that is trusted only for the publisher `{trusted_for}`; \
         it needs a signature from its own publisher"
    )]
    WrongPublisher { name: String, trusted_for: String },
    #[error("the pack `{0}` poses as a built-in one; its author must publish it under a name of their own")]
    PosesAsBuiltIn(String),
    #[error("the pack has format {0}, but this mcp-assay reads format {FORMAT_VERSION}; update mcp-assay")]
    FormatVersion(u32),
    #[error(
        "the pack was built for ABI {0}, but this mcp-assay offers ABI {ABI}; \
         update mcp-assay, or rebuild the pack against this ABI"
    )]
    Abi(Version),
    #[error("the pack already has {0} signatures, which is the limit")]
    TooManySignatures(usize),
    #[error(transparent)]
    Manifest(#[from] ManifestError),
}
