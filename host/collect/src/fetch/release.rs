//! One downloadable file of a package, and the check of its digest.

use assay_model::say;
use assay_registry::transport::Downloader;
use flate2::read::MultiGzDecoder;
use ring::digest;
use url::Url;

use super::archive::Tree;
use super::{DOWNLOAD_BYTES, FetchError};

/// Strongest first.
static ALGORITHMS: [(&str, &digest::Algorithm); 4] = [
    ("sha512", &digest::SHA512),
    ("sha384", &digest::SHA384),
    ("sha256", &digest::SHA256),
    ("sha1", &digest::SHA1_FOR_LEGACY_USE_ONLY),
];

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Packing {
    Wheel,
    /// This and the next hold one folder.
    Zip,
    Tarball,
}

pub(super) struct Release {
    pub(super) version: String,
    pub(super) url: Url,
    pub(super) packing: Packing,
    /// By the algorithm's name.
    pub(super) digests: Vec<(String, Vec<u8>)>,
    pub(super) downloader: Downloader,
    pub(super) authorization: Option<String>,
}

impl Release {
    /// Says what was fetched.
    pub(super) fn unpack(&self, tree: &mut Tree) -> Result<String, FetchError> {
        let strongest = ALGORITHMS.iter().find(|(name, _)| self.digests.iter().any(|(given, _)| given == name));
        let &(name, algorithm) = strongest.ok_or(FetchError::NoDigest)?;
        let bytes = self.downloader.get(&self.url, "*/*", self.authorization.as_deref(), DOWNLOAD_BYTES)?.body;
        let found = digest::digest(algorithm, &bytes);
        if !self.digests.iter().any(|(given, expected)| given == name && expected == found.as_ref()) {
            return Err(FetchError::Digest(name));
        }
        match self.packing {
            Packing::Wheel => tree.add_zip(&bytes, 0),
            Packing::Zip => tree.add_zip(&bytes, 1),
            Packing::Tarball => tree.add_tar(MultiGzDecoder::new(&bytes[..]), 1),
        }?;
        let file = self.url.path().rsplit('/').next().unwrap_or_default();
        Ok(say!(
            "{file} was fetched from {}, and its {name} digest checked",
            "{file} se descargó de {}, y se comprobó su resumen {name}",
            self.url.host_str().unwrap_or_default()
        ))
    }
}
