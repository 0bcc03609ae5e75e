//! From a project's folder to a pack.

use std::path::Path;
use std::sync::Arc;

use assay_engine::{ActivePack, CacheFolder, Engine, Limits, Ruleset, check_patterns};
use assay_model::Manifest;
use assay_registry::{Pack, PrivateKey, Trust, assemble, parse_manifest, sign};
use tempfile::TempDir;

use crate::rust::Cargo;
use crate::{AuthorError, Suite, component};

/// Runs packs under the limits of a real scan.
pub struct Author {
    engine: Engine,
    /// Lets one compilation serve every case, and keeps drafts out of the user's own cache.
    _cache: TempDir,
}

/// A compiled component with its manifest, which is valid.
#[derive(Clone)]
pub struct Draft {
    pub component: Vec<u8>,
    pub manifest: Manifest,
}

impl Author {
    pub fn new() -> Result<Self, AuthorError> {
        let cache = TempDir::new().map_err(AuthorError::at(&std::env::temp_dir()))?;
        let engine = Engine::new(Limits::default(), Some(CacheFolder::new(cache.path().join("compiled"))))?;
        Ok(Self { engine, _cache: cache })
    }

    pub fn compile(&self, folder: &Path) -> Result<Draft, AuthorError> {
        let component = component::wrap(&Cargo::new(folder)?.build()?)?;
        let described = self.engine.describe(&component).map_err(AuthorError::Unusable)?;
        let manifest = parse_manifest(described.as_bytes())?;
        // A scan compiles a pattern only when it might match, so no case is sure to reach a bad one.
        check_patterns(&manifest).map_err(AuthorError::Unusable)?;
        Ok(Draft { component, manifest })
    }

    pub(crate) fn ruleset(&self, pack: &Arc<Pack>, rules: Vec<usize>, settings: &str) -> Ruleset {
        Ruleset::new(&self.engine, vec![ActivePack { pack: Arc::clone(pack), rules, settings: settings.to_owned() }])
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
