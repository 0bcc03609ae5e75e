//! A target with the flags that go with it.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{bail, ensure};
use assay_scan::Source;
use serde::{Deserialize, Serialize};

use super::{line, words};

pub(super) const PROFILE: &str = "profile";
pub(super) const LANGUAGE: &str = "lang";

#[derive(Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Context {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) target: Option<Target>,
    /// By the names of the flags of `scan`. A switch has no values.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub(super) settings: BTreeMap<String, Vec<String>>,
}

#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(untagged)]
pub(super) enum Target {
    /// A path, a URL, a package or a repository.
    Place(String),
    Command(Vec<String>),
}

impl Context {
    pub(super) fn value(&self, key: &str) -> Option<&str> {
        self.settings.get(key)?.last().map(String::as_str)
    }
}

/// One setting as arguments.
pub(super) fn flags(key: &str, values: &[String]) -> Vec<String> {
    match values {
        [] => vec![format!("--{key}")],
        _ => values.iter().map(|value| format!("--{key}={value}")).collect(),
    }
}

impl Target {
    pub(super) fn read(typed: &[String]) -> anyhow::Result<Self> {
        match typed {
            [dashes, command @ ..] if dashes == "--" => {
                ensure!(!command.is_empty(), words::usage_set_target());
                Ok(Self::Command(command.to_vec()))
            }
            [first, ..] if first.starts_with('-') => bail!(words::usage_set_target()),
            [word] if Path::new(word).exists() => Ok(Self::Place(word.clone())),
            [word] if word.contains(' ') => match Source::command_line(word)? {
                Source::Command(command) => Ok(Self::Command(command)),
                _ => bail!(words::usage_set_target()),
            },
            [word] if !matches!(Source::parse(word), Source::File(_)) => Ok(Self::Place(word.clone())),
            [word] if word.is_empty() || word.contains(['.', '/', '\\']) => bail!(words::no_such_path()),
            [] => bail!(words::usage_set_target()),
            [first, ..] if first.contains("://") || Path::new(first).is_dir() => bail!(words::one_target()),
            command => Ok(Self::Command(command.to_vec())),
        }
    }

    /// As arguments of a command.
    pub(super) fn words(&self) -> Vec<String> {
        match self {
            Self::Place(place) => vec![place.clone()],
            Self::Command(command) => [&["--".to_owned()], &command[..]].concat(),
        }
    }

    pub(super) fn is_url(&self) -> bool {
        matches!(self, Self::Place(place) if matches!(Source::parse(place), Source::Url(_)))
    }

    pub(super) fn is_server(&self) -> bool {
        self.is_url() || matches!(self, Self::Command(_))
    }
}

/// The words of a target, masked or not, for a prompt: a program needs no folder there.
pub(super) fn brief(target: &[String]) -> String {
    match target {
        [dashes, program, rest @ ..] if dashes == "--" => {
            let name = program.rsplit(['/', '\\']).next().unwrap_or_default().to_owned();
            line::join(&[&[name], rest].concat())
        }
        _ => target.concat(),
    }
}
