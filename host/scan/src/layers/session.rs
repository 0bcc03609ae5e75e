//! The timeout, `repeat` and the language, which a front end asks for wherever it was given no flag.

use std::sync::Arc;
use std::time::Duration;

use assay_model::{Phrase, say};

use super::Provenance;
use crate::settings_file::Options;
use crate::{AddedPacks, CollectOptions, SettingsFile};

/// A found file that could ask for any more would stall the scan.
const LONGEST_FOUND_TIMEOUT: Duration = Duration::from_secs(300);

struct Outcome<'a, T> {
    value: T,
    /// None for the default.
    file: Option<&'a SettingsFile>,
    refused: Option<&'a SettingsFile>,
}

impl AddedPacks {
    /// How long the settings files say to wait for a live server, or else the default.
    pub fn timeout(&self) -> Duration {
        timeout(&self.settings_files).value
    }

    /// How many times the settings files say to list a live server, or else the default.
    pub fn repeat(&self) -> u32 {
        repeat(&self.settings_files).value
    }

    /// The language that the settings files choose, if any does.
    pub fn language(&self) -> Option<&'static str> {
        let chosen = language(&self.settings_files);
        chosen.file.map(|_| chosen.value)
    }
}

pub(super) fn account(files: &[Arc<SettingsFile>], provenance: &mut Provenance) {
    let (timeout, repeat, language) = (timeout(files), repeat(files), language(files));
    for (name, value, file) in [
        ("timeout", timeout.value.as_secs_f64().to_string(), timeout.file),
        ("repeat", repeat.value.to_string(), repeat.file),
        ("lang", language.value.to_owned(), language.file),
    ] {
        file.into_iter().for_each(|file| provenance.chose(name, &value, file.origin()));
    }
    let what = say!(
        "shorten `timeout`, or raise it past {} seconds",
        "acortar `timeout`, ni subirlo a más de {} segundos",
        LONGEST_FOUND_TIMEOUT.as_secs()
    );
    provenance.warnings.extend(timeout.refused.map(|file| file.refusal(what)));
    provenance
        .warnings
        .extend(repeat.refused.map(|file| file.refusal(Phrase("lower `repeat`", "reducir `repeat`").get())));
}

/// With less time, a server's threats would go unread.
fn timeout(files: &[Arc<SettingsFile>]) -> Outcome<'_, Duration> {
    let is_harmless = |own, found| own == found || (own..=LONGEST_FOUND_TIMEOUT).contains(&found);
    topmost(files, CollectOptions::default().timeout, |options| options.timeout, is_harmless)
}

fn repeat(files: &[Arc<SettingsFile>]) -> Outcome<'_, u32> {
    topmost(files, CollectOptions::default().repeat, |options| options.repeat, |own, found| found >= own)
}

fn language(files: &[Arc<SettingsFile>]) -> Outcome<'_, &'static str> {
    topmost(files, "en", |options| options.language, |_, _| true)
}

fn topmost<T: Copy>(
    files: &[Arc<SettingsFile>],
    default: T,
    written: impl Fn(&Options) -> Option<T>,
    is_harmless: impl Fn(T, T) -> bool,
) -> Outcome<'_, T> {
    let mut outcome = Outcome { value: default, file: None, refused: None };
    for file in files.iter().map(Arc::as_ref) {
        match written(&file.options) {
            Some(value) if file.is_found() && !is_harmless(outcome.value, value) => outcome.refused = Some(file),
            Some(value) => (outcome.value, outcome.file) = (value, Some(file)),
            None => {}
        }
    }
    outcome
}
