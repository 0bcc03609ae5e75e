//! Filling in an entry's variables, as its client would. Nothing is run, and no file is read but an `envFile`.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{MAIN_SEPARATOR_STR, Path, PathBuf};

use assay_model::{Phrase, say};

use super::Config;
use super::entry::{Entry, Setting};
use crate::group::Connection;
use crate::problem::Problem;
use crate::{Source, secrets, syntax};

/// Which references a client expands.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Syntax {
    /// None: Zed and Codex.
    Literal,
    /// `${NAME}`, `${NAME:-default}`, `${env:NAME}`, `${input:id}`, `${{ secrets.NAME }}` and `{env:NAME}`.
    Braced,
    /// Those, and `$NAME`.
    AlsoBare,
}

pub(super) struct Context {
    syntax: Syntax,
    pub(super) project: Option<PathBuf>,
    /// A plugin's or a bundle's own folder.
    folder: Option<PathBuf>,
    /// What the config gives for inputs that the user is asked for.
    defaults: BTreeMap<String, String>,
    /// Why the server cannot be started from here.
    pub(super) obstacle: Option<&'static str>,
}

impl Context {
    pub(super) const NONE: Self =
        Self { syntax: Syntax::Literal, project: None, folder: None, defaults: BTreeMap::new(), obstacle: None };

    pub(super) fn of(config: &Config<'_>, syntax: Syntax, defaults: Vec<(String, String)>) -> Self {
        let file = config.path().and_then(|path| std::path::absolute(path).ok());
        let folder = file
            .as_deref()
            .and_then(Path::parent)
            .map(|it| if it.ends_with(".claude-plugin") { it.with_file_name("") } else { it.into() });
        let project = config.place.project.clone().or(folder.clone().filter(|_| !config.place.is_users_own));
        Self {
            syntax,
            project: project.and_then(|it| std::path::absolute(it.join(".")).ok()),
            folder,
            defaults: defaults.into_iter().collect(),
            obstacle: None,
        }
    }

    /// What `written` becomes for a user who sets nothing. A reference with no default stays.
    pub(super) fn with_defaults(&self, written: &str) -> String {
        let default = |inner: &'_ str| match inner.split_once(":-") {
            Some((name, default)) => (!default.is_empty() && self.built_in(name).is_none()).then(|| default.to_owned()),
            None => self.input_default(inner).cloned(),
        };
        let parts = parts(written, self.syntax);
        parts.map(|(text, inner)| inner.and_then(default).map_or(Cow::Borrowed(text), Cow::Owned)).collect()
    }

    /// The defaults that [`Self::with_defaults`] takes from elsewhere in the config.
    pub(super) fn inputs_in<'a>(&'a self, written: &'a str) -> impl Iterator<Item = &'a String> {
        parts(written, self.syntax).filter_map(|(_, inner)| self.input_default(inner?))
    }

    fn input_default(&self, reference: &str) -> Option<&String> {
        /// One default can be referred to any number of times, and each is a copy.
        const LONGEST: usize = 256;
        self.defaults.get(reference).filter(|default| reference.starts_with("input:") && default.len() <= LONGEST)
    }

    fn built_in(&self, name: &str) -> Option<String> {
        let project = || self.project.clone().or_else(|| std::env::current_dir().ok());
        let path = match name {
            "/" | "pathSeparator" => MAIN_SEPARATOR_STR.into(),
            "userHome" | "HOME" => std::env::home_dir()?,
            "DESKTOP" | "DOCUMENTS" | "DOWNLOADS" => {
                std::env::home_dir()?.join(name[..1].to_owned() + &name[1..].to_lowercase())
            }
            "workspaceFolder" | "workspaceRoot" | "workspacePath" | "CLAUDE_PROJECT_DIR" | "cwd" => project()?,
            "workspaceFolderBasename" => project()?.file_name()?.into(),
            "CLAUDE_PLUGIN_ROOT" | "CURSOR_PLUGIN_ROOT" | "PLUGIN_ROOT" | "extensionPath" | "__dirname" => {
                self.folder.clone()?
            }
            _ => return None,
        };
        Some(path.to_string_lossy().into_owned())
    }
}

struct Expansion<'a> {
    context: &'a Context,
    /// From `--env`. They fill in references, and go to no server that does not ask for them.
    given: &'a [(String, String)],
    read: BTreeSet<String>,
    missing: BTreeSet<String>,
    secrets: Vec<String>,
}

/// The reference that `text` starts with, and what follows it.
fn reference(text: &str, syntax: Syntax) -> Option<(&str, &str)> {
    /// Keeps a text of many openings and no closing from costing quadratic time.
    const LONGEST: usize = 1 << 10;
    let enclosed = |open: usize, close: &str| {
        let end = text[..text.floor_char_boundary(LONGEST)].find(close)?;
        Some((text.get(open..end)?.trim(), &text[end + close.len()..]))
    };
    match text.as_bytes() {
        _ if syntax == Syntax::Literal => None,
        [b'$', b'{', b'{', ..] => enclosed(3, "}}"),
        [b'$', b'{', ..] => enclosed(2, "}"),
        _ if text.starts_with("{env:") || text.starts_with("{file:") => enclosed(1, "}"),
        [b'$', b'A'..=b'Z' | b'a'..=b'z' | b'_', ..] if syntax == Syntax::AlsoBare => {
            let length = text[1..].find(|it: char| !it.is_ascii_alphanumeric() && it != '_').unwrap_or(text.len() - 1);
            Some(text[1..].split_at(length))
        }
        _ => None,
    }
}

/// Each stretch of a text as it is written, and what is inside it if it is a reference.
fn parts(mut rest: &str, syntax: Syntax) -> impl Iterator<Item = (&str, Option<&str>)> {
    std::iter::from_fn(move || {
        let first = rest.chars().next()?.len_utf8();
        let (length, inner) = match reference(rest, syntax) {
            Some((inner, after)) => (rest.len() - after.len(), Some(inner)),
            None => (rest[first..].find(['$', '{']).map_or(rest.len(), |next| first + next), None),
        };
        let text;
        (text, rest) = rest.split_at(length);
        Some((text, inner))
    })
}

impl Expansion<'_> {
    fn text(&mut self, written: &str, syntax: Syntax) -> String {
        let home = written.strip_prefix('~').filter(|rest| rest.is_empty() || rest.starts_with(['/', '\\']));
        let (mut text, rest) = match home.zip(self.context.built_in("HOME")) {
            Some((rest, home)) => (home, rest),
            None => (String::new(), written),
        };
        for (part, inner) in parts(rest, syntax) {
            match inner {
                Some(inner) => text += &self.value(inner),
                None => text += part,
            }
        }
        text
    }

    fn value(&mut self, reference: &str) -> String {
        let (full, fallback) = reference.split_once(":-").map_or((reference, None), |(name, it)| (name, Some(it)));
        if let Some(value) = self.context.built_in(full) {
            return value;
        }
        let asked = ["input:", "inputs.", "user_config.", "file:"].iter().find_map(|prefix| full.strip_prefix(prefix));
        let name = asked.or(["env:", "secrets."].iter().find_map(|prefix| full.strip_prefix(prefix))).unwrap_or(full);
        let given = self.given.iter().rev().find(|(given, _)| given == name).map(|(_, value)| value.clone());
        let own =
            || std::env::var(name).ok().filter(|value| asked.is_none() && (!value.is_empty() || fallback.is_none()));
        if let Some(value) = given.or_else(own) {
            self.read.insert(name.to_owned());
            self.secrets.push(value.clone());
            return value;
        }
        let default = self.context.defaults.get(full).map(String::as_str);
        let default = default
            .or(fallback)
            .map(|default| default.replace("${HOME}", &self.context.built_in("HOME").unwrap_or_default()));
        self.missing.extend(default.is_none().then(|| name.to_owned()));
        default.unwrap_or_default()
    }

    fn settings(&mut self, settings: &[Setting]) -> Vec<(String, String)> {
        let mut filled = Vec::new();
        for Setting { name, value, is_passed_on } in settings {
            filled.push((
                name.clone(),
                self.text(&value.text, if *is_passed_on { Syntax::Braced } else { self.context.syntax }),
            ));
        }
        filled
    }
}

impl Entry {
    pub(crate) fn resolve(&self, given: &[(String, String)]) -> Result<Connection, Problem> {
        let context = &*self.context;
        if let Some(obstacle) = context.obstacle.or((self.words.is_empty() && self.url.is_none())
            .then_some(Phrase("its config does not say how", "su configuración no dice cómo").get()))
        {
            return Err(Problem::CannotStart(obstacle));
        }
        let mut expansion =
            Expansion { context, given, read: BTreeSet::new(), missing: BTreeSet::new(), secrets: Vec::new() };
        let in_project = |path: String| context.project.as_deref().unwrap_or(Path::new("")).join(path);
        let (mut env, mut headers, mut cwd) = (Vec::new(), Vec::new(), None);
        let (source, shown) = match &self.url {
            Some(url) if self.is_remote() => {
                headers = expansion.settings(&self.headers);
                (Source::Url(expansion.text(&url.text, context.syntax)), url.text.clone())
            }
            _ => {
                if let Some(file) = &self.env_file {
                    env = variables_in(&in_project(expansion.text(file, context.syntax)))?;
                    expansion.read.insert(say!("file {file}", "archivo {file}"));
                    expansion.secrets.extend(env.iter().map(|(_, value)| value.clone()));
                }
                env.extend(expansion.settings(&self.env));
                let own = self.cwd.as_ref().map(|cwd| in_project(expansion.text(&cwd.text, context.syntax)));
                cwd = own.or(context.project.clone().filter(|project| project.is_dir()));
                let words = self.words.iter().map(|word| expansion.text(&word.text, context.syntax)).collect();
                (
                    Source::Command(words),
                    Source::Command(self.words.iter().map(|word| word.text.clone()).collect()).to_string(),
                )
            }
        };
        if !expansion.missing.is_empty() {
            return Err(Problem::NeedsValues(expansion.missing.into_iter().collect()));
        }
        let mut secrets = expansion.secrets;
        secrets.extend(secrets::among(&source, &headers));
        let given = env.iter().chain(&headers).map(|(name, _)| name.clone()).collect();
        Ok(Connection { source, shown, given, read: expansion.read.into_iter().collect(), env, headers, cwd, secrets })
    }
}

/// Unlike in dotenv libraries, a `$NAME` in the file stays as it is, so that it cannot fetch a variable unseen.
fn variables_in(path: &Path) -> Result<Vec<(String, String)>, Problem> {
    let text = if path.is_file() {
        syntax::text::read(Some(path))
    } else {
        Err(std::io::Error::other(Phrase("there is no such file", "no existe ese archivo").get()).into())
    };
    let text = text.map_err(|problem| problem.during(Phrase("its `envFile`", "su `envFile`").get()))?;
    let assignments =
        text.lines().map(str::trim).filter(|line| !line.starts_with('#')).filter_map(|line| line.split_once('='));
    let pair = |(name, value): (&str, &str)| {
        (name.trim_start_matches("export ").trim().to_owned(), value.trim().trim_matches(['"', '\'']).to_owned())
    };
    Ok(assignments.map(pair).collect())
}
