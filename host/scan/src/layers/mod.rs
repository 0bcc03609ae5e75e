//! Lays the flags over the settings files: the user's at the bottom, then the project's.
//!
//! A file that was found in the working folder may be a stranger's. So the settings are resolved without it first, and
//! whatever it then changes is held to that result wherever a threat is concerned.
//!
//! - `gates` resolves the profile, `fail_on` and `min_score`.
//! - `rules` resolves `select`, `ignore` and `deny`.
//! - `session` resolves what is needed before there is a plan: the timeout, `repeat` and the language.

mod gates;
mod rules;
mod session;

use std::sync::Arc;

use assay_model::{FailOn, Gates, Origin, Setting};

use crate::catalog::{Catalog, Selection};
use crate::plan::Plan;
use crate::{ScanError, Settings, SettingsFile};

pub(crate) struct Layers<'a> {
    pub(crate) catalog: &'a Catalog,
    pub(crate) settings: &'a Settings,
    /// Each wins over those before it.
    pub(crate) files: &'a [Arc<SettingsFile>],
    /// The plan of an enforced policy.
    pub(crate) imposed: Option<&'a Plan>,
    pub(crate) without_found: Option<&'a Plan>,
}

/// The fields of a [`Plan`] that the layers decide.
pub(crate) struct Resolved {
    pub(crate) gates: Gates,
    pub(crate) blocks: bool,
    pub(crate) threat_level: Option<FailOn>,
    pub(crate) denials: Vec<Selection>,
    pub(crate) enabled: Vec<bool>,
    pub(crate) provenance: Provenance,
}

/// Who chose what.
pub(crate) struct Provenance {
    /// The profile that was named, if any.
    pub(crate) profile: Option<crate::Profile>,
    pub(crate) fail_on: Origin,
    pub(crate) min_score: Origin,
    /// Everything else that was chosen.
    pub(crate) choices: Vec<Setting>,
    /// For each rule that is off because of a file, that file's position.
    pub(crate) switched_off_by: Vec<usize>,
    /// Such as what a found file was not allowed to do.
    pub(crate) warnings: Vec<String>,
}

impl Default for Provenance {
    fn default() -> Self {
        let (choices, switched_off_by, warnings) = Default::default();
        Self { profile: None, fail_on: Origin::Default, min_score: Origin::Default, choices, switched_off_by, warnings }
    }
}

impl Provenance {
    fn chose(&mut self, name: &str, value: impl ToString, origin: Origin) {
        self.choices.push(Setting { name: name.to_owned(), value: value.to_string(), origin, overridden: false });
    }
}

impl Layers<'_> {
    pub(crate) fn resolve(&self) -> Result<Resolved, ScanError> {
        let mut provenance = Provenance::default();
        let (mut gates, blocks, threat_level) = self.gates(&mut provenance)?;
        let (enabled, denials) = self.rules(&mut provenance)?;
        gates.deny = denials.iter().map(|denial| denial.name.clone()).collect();
        session::account(self.files, &mut provenance);
        Ok(Resolved { gates, blocks, threat_level, denials, enabled, provenance })
    }
}

/// `None` stands for the flags.
fn origin(file: Option<&SettingsFile>) -> Origin {
    file.map_or(Origin::Flag, SettingsFile::origin)
}
