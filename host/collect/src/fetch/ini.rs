//! What the settings of npm, pip and uv have in common.

use std::path::{Path, PathBuf};

use assay_model::say;
use base64::prelude::{BASE64_STANDARD, Engine};
use percent_encoding::percent_decode_str;
use url::Url;

use super::FetchError;
use crate::problem::Problem;

pub(super) struct Setting {
    pub(super) section: String,
    pub(super) key: String,
    pub(super) value: String,
}

pub(super) fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.is_empty())
}

pub(super) fn in_home(name: &str) -> Option<PathBuf> {
    Some(std::env::home_dir()?.join(name))
}

pub(super) fn path_of(written: &str) -> PathBuf {
    written.strip_prefix("~/").and_then(in_home).unwrap_or_else(|| written.into())
}

/// Empty if there is no such file. One that cannot be read may name a private registry, so it is not passed over.
pub(super) fn text_of(path: &Path) -> Result<String, FetchError> {
    match path.is_file().then(|| crate::syntax::text::read(Some(path))) {
        None | Some(Err(Problem::Empty)) => Ok(String::new()),
        Some(text) => text.map_err(|problem| FetchError::Settings(format!("{}: {problem}", path.display()))),
    }
}

/// For pip, a colon ends a key too, and an indented line continues a value.
pub(super) fn parse(text: &str, is_pips: bool) -> Vec<Setting> {
    let (mut settings, mut section, mut indent) = (Vec::<Setting>::new(), "", usize::MAX);
    for line in text.lines().filter(|line| !line.trim().is_empty() && !line.trim_start().starts_with(['#', ';'])) {
        let depth = line.len() - line.trim_start().len();
        if let Some(last) = settings.last_mut().filter(|_| is_pips && depth > indent) {
            last.value = format!("{} {}", last.value, line.trim());
        } else if let Some(name) = line.trim().strip_prefix('[').and_then(|it| it.strip_suffix(']')) {
            (section, indent) = (name, usize::MAX);
        } else if let Some((key, value)) = line.split_once(|it| it == '=' || is_pips && it == ':') {
            settings.push(Setting { section: section.into(), key: key.trim().into(), value: value.trim().into() });
            indent = depth;
        }
    }
    settings
}

/// A registry's address, ending in a slash. The error leaves it out, since it may hold a password.
pub(super) fn registry(written: &str) -> Result<Url, FetchError> {
    let url = Url::parse(&format!("{}/", written.trim().trim_end_matches('/'))).ok();
    let url = url.filter(|url| matches!(url.scheme(), "http" | "https"));
    url.ok_or_else(|| {
        FetchError::Settings(say!(
            "a registry's address is not an HTTP or HTTPS URL",
            "la dirección de un registro no es una URL HTTP o HTTPS"
        ))
    })
}

pub(super) fn basic(user: &str, password: &str) -> String {
    format!("Basic {}", BASE64_STANDARD.encode(format!("{user}:{password}")))
}

pub(super) fn login_in(url: &Url) -> Option<String> {
    let plain = |text| percent_decode_str(text).decode_utf8_lossy();
    let (user, password) = (plain(url.username()), plain(url.password().unwrap_or_default()));
    (!user.is_empty() || !password.is_empty()).then(|| basic(&user, &password))
}

/// The text of each of these files of certificates.
pub(super) fn authorities(files: impl IntoIterator<Item = Option<String>>) -> Result<String, FetchError> {
    files.into_iter().flatten().map(|file| Ok(text_of(&path_of(&file))? + "\n")).collect()
}
