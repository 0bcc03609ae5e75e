//! Listing the profiles that `--profile` takes, and writing one into a settings file.

use std::io::ErrorKind;
use std::path::Path;

use assay_model::say;
use assay_registry::files;
use toml::de::DeTable;

use super::{Choice, SettingsFile, VERSION};
use crate::{AddedPacks, Profile, ScanError};

impl AddedPacks {
    /// Each with the file that defines it, unless it is built in.
    pub fn profiles(&self) -> Vec<(&str, Profile, Option<&Path>)> {
        let mut all: Vec<_> = Profile::BUILT_IN.map(|(name, profile)| (name, profile, None)).into();
        let mut files: Vec<_> = self.settings_files.iter().rev().collect();
        // As in a scan, a found file does not redefine a name that the user means.
        files.sort_by_key(|file| file.is_found());
        for file in files {
            for (name, profile) in &file.options.profiles {
                if all.iter().all(|(known, ..)| !known.eq_ignore_ascii_case(name)) {
                    all.push((name, *profile, Some(file.path())));
                }
            }
        }
        all
    }
}

impl SettingsFile {
    /// Adds a profile to the file, or changes its values there. All other text stays, comments included.
    pub fn save_profile(path: &Path, name: &str, profile: Profile) -> Result<(), ScanError> {
        let refuse = |cause: String| ScanError::Settings { place: path.display().to_string(), cause };
        let (old, has_crlf) = match path.symlink_metadata() {
            Err(error) if error.kind() == ErrorKind::NotFound => (format!("version = {VERSION}\n"), false),
            _ => {
                let text = Self::read(path.to_owned(), Choice::Found)?.text;
                (text, std::fs::read(path).is_ok_and(|bytes| bytes.contains(&b'\r')))
            }
        };
        let profile = Profile { min_score: profile.min_score.or(Some(0)), ..profile };
        let new = with_profile(old, name, profile);
        let reread = Self::parse(path.to_owned(), new.clone(), Choice::Found).map(|file| file.options.profiles);
        if !reread.is_ok_and(|all| all.iter().any(|(own, it)| own.eq_ignore_ascii_case(name) && *it == profile)) {
            return Err(refuse(say!(
                "`{name}` cannot be saved; write each profile as a [profiles.NAME] table",
                "no se puede guardar `{name}`; escribe cada perfil como una tabla [profiles.NOMBRE]"
            )));
        }
        let new = if has_crlf { new.replace('\n', "\r\n") } else { new };
        files::replace(path, new.as_bytes())
            .map_err(|error| refuse(say!("it cannot be written: {error}", "no se puede escribir: {error}")))
    }
}

fn with_profile(mut text: String, name: &str, profile: Profile) -> String {
    let values = [
        ("fail_on", format!("\"{}\"", profile.fail_on)),
        ("min_score", profile.min_score.unwrap_or(0).to_string()),
        ("fuzz_payloads", profile.fuzz_payloads.to_string()),
        ("mutation_rounds", profile.mutation_rounds.to_string()),
    ];
    if !text.is_empty() && !text.ends_with('\n') {
        text.push('\n');
    }
    let root = DeTable::parse(&text).ok();
    let profiles = root.as_ref().and_then(|root| root.get_ref().get("profiles")?.get_ref().as_table());
    let old = profiles.into_iter().flatten().find(|(own, _)| own.get_ref().eq_ignore_ascii_case(name));
    let Some((header, table)) = old.and_then(|(own, item)| Some((own.span().end, item.get_ref().as_table()?))) else {
        let lines: String = values.iter().map(|(key, value)| format!("{key} = {value}\n")).collect();
        return format!("{text}\n[profiles.{name}]\n{lines}");
    };
    let below_header = text[header..].find('\n').map_or(text.len(), |at| header + at + 1);
    let mut edits = values.map(|(key, value)| match table.get(key) {
        Some(item) => (item.span(), value),
        None => (below_header..below_header, format!("{key} = {value}\n")),
    });
    edits.sort_by_key(|(span, _)| span.start);
    let mut edited = text.clone();
    edits.into_iter().rev().for_each(|(span, new)| edited.replace_range(span, &new));
    edited
}
