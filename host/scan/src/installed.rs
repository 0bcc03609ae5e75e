//! The packs that this machine has.

use std::borrow::Cow;
use std::sync::Arc;

use assay_model::{Manifest, RuleSpec};
use assay_registry::{Pack, Trust};
use rayon::prelude::*;

use crate::ScanError;
use crate::catalog::{Catalog, Scope};

/// Packs whose signatures have been verified. Listing them runs none of their code.
pub struct Installed {
    pub(crate) packs: Vec<Arc<Pack>>,
}

impl Installed {
    pub fn load() -> Result<Self, ScanError> {
        let refused = |error: &dyn std::fmt::Display| ScanError::Bundle(error.to_string());
        let trust = Trust::for_bundle(assay_bundle::PUBLIC_KEY).map_err(|error| refused(&error))?;
        let verified = assay_bundle::PACKS.par_iter().map(|bytes| Pack::verify(Cow::Borrowed(bytes), &trust));
        let packs = verified.map(|pack| pack.map(Arc::new).map_err(|error| refused(&error)));
        Ok(Self { packs: packs.collect::<Result<_, _>>()? })
    }

    pub fn manifests(&self) -> Vec<&Manifest> {
        self.packs.iter().map(|pack| pack.manifest()).collect()
    }

    /// The rule with this id or alias, in any letter case.
    pub fn rule(&self, name: &str) -> Result<(&Manifest, &RuleSpec), ScanError> {
        let manifests = self.manifests();
        let catalog = Catalog::new(&manifests, "en");
        // A selection is never empty.
        let rule = &catalog.rules[catalog.select(name, Scope::Rule)?.rules[0]];
        Ok((manifests[rule.pack], &manifests[rule.pack].rules[rule.position]))
    }
}
