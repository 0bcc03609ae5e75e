//! From a project's folder to a pack.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use assay_engine::{ActivePack, CacheFolder, Engine, Limits, Ruleset, SettingsError, check_patterns, checked_settings};
use assay_model::Manifest;
use assay_registry::{Pack, PrivateKey, Trust, assemble, parse_manifest, sign};
use tempfile::TempDir;

use crate::{AuthorError, Language, Suite, component};

/// Runs packs under the limits of a real scan.
pub struct Author {
    engine: Engine,
    /// A cache of its own, which lets one compilation serve every case.
    _scratch: Option<TempDir>,
}

/// A compiled component with its manifest, which is valid.
#[derive(Clone)]
pub struct Draft {
    pub component: Vec<u8>,
    pub manifest: Manifest,
}

impl Author {
    /// What it compiles is forgotten with it, so that drafts do not pile up in the user's cache.
    pub fn new() -> Result<Self, AuthorError> {
        let scratch = TempDir::new().map_err(AuthorError::at(&std::env::temp_dir()))?;
        let author = Self::with_cache(scratch.path().join("compiled"))?;
        Ok(Self { _scratch: Some(scratch), ..author })
    }

    /// A scan with the same cache need not compile the pack again, signed or not.
    pub fn with_cache(folder: PathBuf) -> Result<Self, AuthorError> {
        Ok(Self { engine: Engine::new(Limits::default(), Some(CacheFolder::new(folder)))?, _scratch: None })
    }

    pub fn compile(&self, folder: &Path) -> Result<Draft, AuthorError> {
        self.draft(&Language::of(folder)?.build(folder)?)
    }

    /// Takes what any toolchain wrote: a core module or a component.
    pub fn draft(&self, wasm: &[u8]) -> Result<Draft, AuthorError> {
        let component = component::lean(wasm)?;
        let described = self.engine.describe(&component).map_err(AuthorError::Unusable)?;
        let manifest = parse_manifest(described.as_bytes())?;
        // A scan compiles a pattern only when it might match, so no case is sure to reach a bad one.
        check_patterns(&manifest).map_err(AuthorError::Unusable)?;
        check_defaults(&manifest).map_err(AuthorError::Settings)?;
        Ok(Draft { component, manifest })
    }

    pub(crate) fn ruleset(&self, pack: &Arc<Pack>, rules: Vec<usize>, settings: &str) -> Ruleset {
        Ruleset::new(&self.engine, vec![ActivePack { pack: Arc::clone(pack), rules, settings: settings.to_owned() }])
    }
}

/// A setting may be required, so having none is no fault. A broken schema, or a default that it refuses, is.
fn check_defaults(manifest: &Manifest) -> Result<(), SettingsError> {
    match checked_settings(manifest, serde_json::Map::new()) {
        Err(SettingsError::Refused { pointer, .. }) if pointer.is_empty() => Ok(()),
        other => other.map(drop),
    }
}

impl Draft {
    /// The unsigned pack. Its examples come from `suite`, which must be free of problems.
    pub fn assemble(&self, suite: &Suite) -> Result<Vec<u8>, AuthorError> {
        if !suite.problems.is_empty() {
            return Err(AuthorError::Cases(suite.problems.clone()));
        }
        let mut manifest = self.manifest.clone();
        for file in &suite.files {
            manifest.rules[file.rule].example = file.example();
        }
        Ok(assemble(&self.component, &manifest)?)
    }

    /// A built-in pack is never admitted unsigned, so every draft is signed with a key that is then forgotten.
    pub(crate) fn load(&self) -> Result<Arc<Pack>, AuthorError> {
        let key = PrivateKey::generate()?;
        let signed = sign(&assemble(&self.component, &self.manifest)?, &key)?;
        let trust = Trust::default().with(self.manifest.publisher(), key.public_key());
        Ok(Arc::new(Pack::verify(signed.into(), &trust)?))
    }
}
