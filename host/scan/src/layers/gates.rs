//! The profile, `fail_on` and `min_score`.

use std::sync::Arc;

use assay_model::{FailOn, Gates, Kind, Origin, Phrase, Severity, say};

use super::{Layers, Provenance, origin};
use crate::gate::grade_reaches;
use crate::{Profile, ScanError, SettingsFile};

/// A value, with the found file that had a say in it, if any.
#[derive(Clone, Copy)]
struct Chosen<'a, T> {
    value: T,
    origin: Origin,
    found: Option<&'a SettingsFile>,
}

impl<'a> Layers<'a> {
    /// The gates without their denials, whether they block, and the level that stays in force for threats.
    pub(super) fn gates(&self, provenance: &mut Provenance) -> Result<(Gates, bool, Option<FailOn>), ScanError> {
        let default = self.imposed.map_or(Profile::UNNAMED.fail_on, |imposed| imposed.gates.fail_on);
        let mut fail_on = Chosen { value: default, origin: Origin::Default, found: None };
        let mut min_score = Chosen { value: None, origin: Origin::Default, found: None };
        let mut named = None;
        for file in self.files.iter().map(|file| Some(&**file)).chain([None]) {
            let (name, level, minimum) = match file.map(|file| &file.options) {
                Some(it) => (it.profile.as_ref().map(|word| &word.text), it.fail_on, it.min_score),
                None => (self.settings.profile.as_ref(), self.settings.fail_on, self.settings.min_score),
            };
            let (origin, found) = (origin(file), file.filter(|file| file.is_found()));
            if let Some(name) = name
                && let Some((profile, author)) = self.profile(name, file)?
            {
                let found = found.or(author.filter(|author| author.is_found()));
                fail_on = Chosen { value: profile.fail_on, origin: Origin::Profile, found };
                min_score = Chosen { value: profile.min_score, origin: Origin::Profile, found };
                provenance.profile = Some(profile);
                named = Some((name.to_ascii_lowercase(), origin));
            }
            fail_on = level.map_or(fail_on, |value| Chosen { value, origin, found });
            min_score = minimum.map_or(min_score, |value| Chosen { value: Some(value), origin, found });
        }
        named.iter().for_each(|(name, origin)| provenance.chose("profile", name, *origin));
        (provenance.fail_on, provenance.min_score) = (fail_on.origin, min_score.origin);

        // A policy's `fail_on = "none"` leaves the user's other gates standing.
        let mut blocks = fail_on.value != FailOn::Never || fail_on.origin == Origin::Default;
        let mut threat_level = None;
        if let Some((file, own)) = fail_on.found.zip(self.without_found) {
            blocks |= own.blocks;
            if spares_threats(fail_on.value, own.gates.fail_on) {
                threat_level = Some(own.gates.fail_on);
                let what = say!(
                    "change `fail_on` from {} to {} for threats",
                    "cambiar `fail_on` de {} a {} para las amenazas",
                    own.gates.fail_on,
                    fail_on.value
                );
                provenance.warnings.push(file.refusal(what));
            }
        }
        // A score does not tell a threat's points from others.
        if let Some((file, own)) = min_score.found.zip(self.without_found)
            && own.gates.min_score > min_score.value
        {
            (min_score.value, provenance.min_score) = (own.gates.min_score, own.provenance.min_score);
            provenance.warnings.push(file.refusal(Phrase("lower your `min_score`", "rebajar tu `min_score`").get()));
        }
        let profile = named.map(|(name, _)| name);
        Ok((
            Gates { profile, fail_on: fail_on.value, min_score: min_score.value, deny: Vec::new() },
            blocks,
            threat_level,
        ))
    }

    /// The profile that `chooser` names, and the file that defines it. None if that file is being left out.
    fn profile(
        &self,
        name: &str,
        chooser: Option<&SettingsFile>,
    ) -> Result<Option<(Profile, Option<&'a SettingsFile>)>, ScanError> {
        if let Some(profile) = Profile::built_in(name) {
            return Ok(Some((profile, None)));
        }
        let defined = |file: &SettingsFile| {
            file.options.profiles.iter().find(|(own, _)| own.eq_ignore_ascii_case(name)).map(|(_, profile)| *profile)
        };
        // A found file does not redefine a name that the user means.
        let is_users_choice = chooser.is_none_or(|file| !file.is_found());
        let authors = self.files.iter().rev().map(Arc::as_ref).filter(|file| defined(file).is_some());
        if let Some(author) = authors.min_by_key(|file| is_users_choice && file.is_found()) {
            return Ok(defined(author).map(|profile| (profile, Some(author))));
        }
        let all = &self.settings.packs.settings_files;
        if all.iter().any(|file| defined(file).is_some()) {
            return Ok(None);
        }
        let custom = all.iter().flat_map(|file| &file.options.profiles).map(|(name, _)| name.as_str());
        let mut known: Vec<&str> = Profile::BUILT_IN.map(|(name, _)| name).into();
        known.extend(custom);
        let error = ScanError::UnknownProfile { name: name.to_owned(), known: known.join(", ") };
        Err(match chooser.and_then(|file| Some((file, file.options.profile.as_ref()?))) {
            Some((file, word)) => file.error(word.offset, error),
            None => error,
        })
    }
}

/// Whether some threat passes `level` and fails `own`.
fn spares_threats(level: FailOn, own: FailOn) -> bool {
    Severity::ALL.iter().any(|it| grade_reaches(Kind::Threat, *it, own) && !grade_reaches(Kind::Threat, *it, level))
}
