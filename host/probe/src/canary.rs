//! A harmless file outside a server's folders. A reply that holds its text proves that the server read it.

use std::io;
use std::path::{Path, PathBuf};

use assay_client::Endpoint;
use assay_model::Phrase;
use assay_registry::files;

pub struct Canary(PathBuf);

impl Canary {
    /// What the file holds. No payload does, so that an echo proves nothing.
    pub const TEXT: &str = "assay canary 5861 was read";
    /// In a payload, it stands for the file's path without its root.
    pub const PLACEHOLDER: &str = "${canary}";

    /// The path is the same in every run, so that a seed gives the same payloads.
    pub fn plant() -> io::Result<Self> {
        let cache = assay_scan::cache_folder().ok_or_else(|| {
            io::Error::other(
                Phrase("there is no home folder to hold it", "no hay carpeta personal donde guardarlo").get(),
            )
        })?;
        let path = cache.join("canary").join("canary.txt");
        files::replace_in_private_folder(&path, format!("{}\n", Self::TEXT).as_bytes())?;
        path.canonicalize().map(Self)
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    /// Otherwise the sandbox would hide a flaw that the server has without it.
    pub fn open_to(&self, endpoint: &mut Endpoint) {
        if let Endpoint::Command { sandbox, .. } = endpoint {
            // Its folder, because a rule for the file would not outlast another run's planting it anew.
            sandbox.planted.extend(self.0.parent().map(Path::to_owned));
        }
    }

    pub fn fill(&self, text: &str) -> String {
        let parts = self.0.components().filter(|part| matches!(part, std::path::Component::Normal(_)));
        let parts: Vec<_> = parts.map(|part| part.as_os_str().to_string_lossy()).collect();
        text.replace(Self::PLACEHOLDER, &parts.join("/"))
    }
}
