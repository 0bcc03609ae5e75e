//! Writes the suppression for one finding, and says in which file a scan would honour it.

use std::path::{Path, PathBuf};

use assay_model::{Finding, Kind, SubjectKind, Target, is_hidden};

use crate::settings_file::{Choice, NAME, USERS_NAME, is_ignore_list};
use crate::{AddedPacks, SettingsFile};

pub struct Proposal {
    /// The settings file to add it to, which may not exist yet.
    pub file: PathBuf,
    pub is_users_own: bool,
    /// Whether it accepts all of the rule's findings in the file, and not just this one.
    pub is_for_whole_file: bool,
    keys: Vec<(&'static str, String)>,
}

/// A `path` that matches no other file.
pub(super) fn exact_pattern(path: &Path) -> String {
    let path: PathBuf = path.components().collect();
    let slashed = globset::escape(&path.to_string_lossy().replace('\\', "/"));
    if path.is_absolute() { slashed } else { format!("./{slashed}") }
}

/// A TOML string in which no character is hidden.
fn quoted(text: &str) -> String {
    let escaped = text.chars().map(|character| match character {
        '"' | '\\' => format!("\\{character}"),
        _ if is_hidden(character) => format!("\\U{:08X}", u32::from(character)),
        _ => character.to_string(),
    });
    format!("\"{}\"", escaped.collect::<String>())
}

impl Proposal {
    /// `path` is the finding's file, relative if it is in the working folder. `reads_found` is whether that folder's
    /// settings are read. None when no file may suppress the finding.
    pub fn new(target: &Target, finding: &Finding, path: &Path, packs: &AddedPacks, reads_found: bool) -> Option<Self> {
        let is_named =
            |file: &&std::sync::Arc<SettingsFile>| file.choice == Choice::Named && !is_ignore_list(file.path());
        let named = packs.settings_files.iter().rfind(is_named).map(|file| file.path().to_owned());
        let found = (reads_found && finding.kind != Kind::Threat).then(|| PathBuf::from(NAME));
        let of_project = named.or(found).filter(|_| path.is_relative());
        let is_users_own = of_project.is_none();
        let file = of_project.or_else(|| Some(packs.library.as_ref()?.settings.join(USERS_NAME)))?;

        // Such a subject is named from where the scan starts, and the fingerprint holds the name.
        let is_for_whole_file = finding.subject.kind == SubjectKind::Code && path.ends_with(&*finding.subject.name);
        let pattern = exact_pattern(&if is_users_own { std::path::absolute(path).ok()? } else { path.into() });
        let place = if finding.location.is_some() { ("path", pattern) } else { ("server", target.name.clone()) };
        let mut keys = vec![("rule", finding.rule.to_string()), place];
        keys.extend((!is_for_whole_file).then(|| ("fingerprint", finding.fingerprint.clone())));
        (!finding.is_held).then_some(Self { file, is_users_own, is_for_whole_file, keys })
    }

    /// The lines of the table. The last has the reason.
    pub fn lines(&self, reason: &str) -> Vec<String> {
        let keys = self.keys.iter().map(|(key, value)| (*key, value.as_str())).chain([("reason", reason)]);
        ["[[suppress]]".to_owned()]
            .into_iter()
            .chain(keys.map(|(key, value)| format!("{key} = {}", quoted(value))))
            .collect()
    }

    /// Whether the file would be valid with this text.
    pub fn is_valid(&self, text: String) -> bool {
        SettingsFile::parse(self.file.clone(), text, Choice::Named).is_ok()
    }
}
