//! What the user named as a target.

use std::path::{Path, PathBuf};

use assay_model::say;
use url::Url;

use crate::Remote;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Source {
    File(PathBuf),
    Stdin,
    Url(String),
    /// A program and its arguments. No shell is involved.
    Command(Vec<String>),
    /// A package or a git repository, whose source is read.
    Remote(Remote),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum CommandLineError {
    #[error("{}", say!(
        "the command is empty; give the program that starts the server",
        "el comando está vacío; indica el programa que inicia el servidor"
    ))]
    Empty,
    #[error("{}", say!(
        "the command has an unclosed quote or ends in a backslash; fix it, or put the command after `--`",
        "el comando tiene comillas sin cerrar o termina en una barra invertida; corrígelo o ponlo después de `--`"
    ))]
    Unclosed,
}

impl Source {
    pub fn parse(target: &str) -> Self {
        // A single letter before the colon is a Windows drive.
        let is_scheme = |scheme: &str| scheme.len() > 1 && scheme.bytes().all(|byte| byte.is_ascii_alphanumeric());
        match target.split_once("://") {
            _ if let Some(remote) = Remote::parse(target) => Self::Remote(remote),
            Some((scheme, _)) if is_scheme(scheme) => Self::Url(target.to_owned()),
            _ if target == "-" => Self::Stdin,
            _ => Self::File(target.into()),
        }
    }

    /// Splits a command into words as a POSIX shell would, without expanding anything.
    pub fn command_line(line: &str) -> Result<Self, CommandLineError> {
        let words = shlex::split(line).ok_or(CommandLineError::Unclosed)?;
        if words.is_empty() { Err(CommandLineError::Empty) } else { Ok(Self::Command(words)) }
    }

    pub fn is_live(&self) -> bool {
        matches!(self, Self::Url(_) | Self::Command(_))
    }

    /// Whether the file with this real path is a part of the source that this target reads or may import.
    pub fn holds_code_at(&self, file: &Path) -> bool {
        let Self::File(path) = self else { return false };
        let Ok(real) = path.canonicalize() else { return false };
        let root = if real.is_dir() { Some(&*real) } else { real.parent().filter(|_| crate::code::is_code(path)) };
        root.is_some_and(|root| file.starts_with(root)) && crate::code::is_code_or_manifest(file)
    }

    /// For a server that does not name itself.
    pub(crate) fn short_name(&self) -> String {
        let name = match self {
            Self::File(path) => path.file_stem().map(|stem| stem.to_string_lossy().into_owned()),
            Self::Remote(remote) => Some(remote.name()),
            Self::Stdin => Some("stdin".to_owned()),
            Self::Url(url) => Url::parse(url).ok().and_then(|url| url.host_str().map(str::to_owned)),
            Self::Command(words) => {
                words.first().and_then(|program| Path::new(program).file_name()?.to_str()).map(str::to_owned)
            }
        };
        name.unwrap_or_else(|| self.to_string())
    }
}

/// The target as it was typed.
impl std::fmt::Display for Source {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::File(path) => path.display().fmt(formatter),
            Self::Stdin => formatter.write_str("-"),
            Self::Remote(remote) => formatter.write_str(&remote.typed),
            Self::Url(url) => formatter.write_str(url),
            Self::Command(words) => {
                // Nothing inside a word is escaped, because masking must still find a secret in it.
                let needs_quotes = |word: &str| word.is_empty() || word.contains(char::is_whitespace);
                let quoted =
                    words.iter().map(|word| if needs_quotes(word) { format!("'{word}'") } else { word.clone() });
                formatter.write_str(&quoted.collect::<Vec<_>>().join(" "))
            }
        }
    }
}
