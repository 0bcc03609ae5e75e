//! Reading a check file. An error names a line and a key, and never a value, which may be a secret.

use std::io;
use std::path::Path;

use assay_model::json::{Content, Placed};
use assay_registry::files;
use regex::Regex;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};
use url::Url;

use super::file::VERSION;
use super::{Assertions, Check, Expected, File, Server, Tool};

const MAX_BYTES: usize = 16 << 20;
const LONGEST_WAIT: f64 = 86_400.0;
const SECONDS: &str = "a number of seconds, above 0 and at most 86400";
/// A file can hold a million unknown keys.
const MOST_WARNINGS: usize = 20;

#[derive(Debug, thiserror::Error)]
pub enum FileError {
    #[error("it cannot be read: {0}")]
    Unreadable(io::Error),
    #[error("{0}")]
    Syntax(String),
    #[error("line {line}: {cause}")]
    Invalid { line: usize, cause: String },
    #[error("the check `{0}` has no `server`; give it one in the file, or name one on the command line")]
    NoServer(String),
    #[error("the check `{0}` has `expected_http_status`, which needs a server with a `url`")]
    NoUrl(String),
    #[error("it needs the environment variable `{0}`, which is unset or empty")]
    Unset(String),
}

#[derive(Debug)]
pub struct Parsed {
    pub file: File,
    /// About keys that mean nothing here.
    pub warnings: Vec<String>,
}

impl File {
    pub fn read(path: &Path) -> Result<Parsed, FileError> {
        Self::parse(&files::read_text_within(path, MAX_BYTES).map_err(FileError::Unreadable)?)
    }

    pub fn parse(text: &str) -> Result<Parsed, FileError> {
        let root = assay_collect::parse_yaml(text).map_err(FileError::Syntax)?;
        let mut reader = Reader { text, warnings: Vec::new() };
        Ok(Parsed { file: reader.file(&root)?, warnings: reader.warnings })
    }
}

struct Reader<'a> {
    text: &'a str,
    warnings: Vec<String>,
}

/// The members of a mapping that have not been read yet.
struct Mapping<'a> {
    text: &'a str,
    start: usize,
    /// Such as `server.`.
    prefix: &'static str,
    members: Vec<&'a (Placed, Placed)>,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Texts {
    One(String),
    Many(Vec<String>),
}

impl<'a> Reader<'a> {
    fn file(&mut self, root: &'a Placed) -> Result<File, FileError> {
        let mut top = self.mapping(root, "the file", "")?;
        top.value("version", "1, the one that this mcp-assay reads", |version: &u32| *version == VERSION)?;
        let server = self.server(&mut top)?;
        let checks = match top.take("checks") {
            None => vec![self.check(&mut top, "check".to_owned())?],
            Some(Placed { content: Content::Array(items), .. }) if !items.is_empty() => {
                items.iter().zip(1..).map(|(item, number)| self.listed_check(item, number)).collect::<Result<_, _>>()?
            }
            Some(other) => return Err(invalid(self.text, other.span.start, "`checks` must be a non-empty list")),
        };
        self.finish(top);
        Ok(File { server, checks })
    }

    fn listed_check(&mut self, item: &'a Placed, number: usize) -> Result<Check, FileError> {
        let mut keys = self.mapping(item, "each check", "")?;
        let name = keys.text("name")?.unwrap_or_else(|| format!("check-{number}"));
        let check = Check { server: self.server(&mut keys)?, ..self.check(&mut keys, name)? };
        self.finish(keys);
        Ok(check)
    }

    fn check(&mut self, keys: &mut Mapping<'a>, name: String) -> Result<Check, FileError> {
        let is_status = |status: &u16| (100..600).contains(status);
        let expected_http_status = keys.value("expected_http_status", "an integer from 100 to 599", is_status)?;
        let expected = keys.value("expected", "success, tool_error, rejected or any", |_: &Expected| true)?;
        let check = Check {
            name,
            server: None,
            canary: keys.value("canary", "true or false", |_| true)?.unwrap_or(false),
            tool: self.tool(keys, expected_http_status.is_none())?,
            raw: keys.value("raw", "one line of text, in quotes", |raw: &String| !raw.trim_end().contains('\n'))?,
            expected: expected.unwrap_or_default(),
            expected_http_status,
            timeout: keys.value("timeout", SECONDS, is_wait)?,
            assert: keys.take("assert").map(|node| self.assertions(node)).transpose()?.unwrap_or_default(),
        };
        let fault = match (&check.tool, &check.raw) {
            (_, raw) if expected_http_status.is_some() && (raw.is_some() || check.assert != Assertions::default()) => {
                "a check with `expected_http_status` reads only the status, so it cannot have `raw` or `assert`"
            }
            _ if expected_http_status.is_some() => return Ok(check),
            (Some(_), Some(_)) => "a check has either `tool` or `raw`, not both",
            (None, None) => "a check needs `tool`, `raw` or `expected_http_status`",
            _ if expected.is_none() => "`expected` is missing; give success, tool_error, rejected or any",
            _ => return Ok(check),
        };
        Err(keys.fault(fault))
    }

    fn tool(&mut self, check: &mut Mapping<'a>, is_called: bool) -> Result<Option<Tool>, FileError> {
        let Some(node) = check.take("tool") else { return Ok(None) };
        let mut keys = self.mapping(node, "`tool`", "tool.")?;
        let arguments = keys.value("arguments", "a mapping", |_| true)?.unwrap_or_default();
        let name = keys.text("name")?;
        if name.is_none() && is_called {
            return Err(keys.fault("`tool.name` is missing"));
        }
        self.finish(keys);
        Ok(name.map(|name| Tool { name, arguments }))
    }

    fn server(&mut self, owner: &mut Mapping<'a>) -> Result<Option<Server>, FileError> {
        const HTTP: &str = "streamable_http";
        let Some(node) = owner.take("server") else { return Ok(None) };
        let mut keys = self.mapping(node, "`server`", "server.")?;
        let is_transport = |transport: &String| transport == "stdio" || transport == HTTP;
        let server = if keys.value("transport", "stdio or streamable_http", is_transport)?.is_some_and(|it| it == HTTP)
        {
            let is_url = |url: &String| Url::parse(url).is_ok_and(|url| matches!(url.scheme(), "http" | "https"));
            let url = keys.value("url", "an http or https URL with a host", is_url)?;
            let auth_env = keys.value("auth_env", "the name of a variable", |name: &String| is_variable(name))?;
            Server::StreamableHttp { url: url.ok_or_else(|| keys.fault("`server.url` is missing"))?, auth_env }
        } else {
            let has_program = |words: &Vec<String>| words.first().is_some_and(|program| !program.is_empty());
            let command = keys.value("command", "a non-empty list of strings, with numbers in quotes", has_program)?;
            let missing = "`server.command` is missing; for a `url`, add `transport: streamable_http`";
            let are_names = |names: &Vec<String>| names.iter().all(|name| is_variable(name));
            let env = keys.value("env", "a list of the names of variables, without values", are_names)?;
            Server::Stdio { command: command.ok_or_else(|| keys.fault(missing))?, env: env.unwrap_or_default() }
        };
        self.finish(keys);
        Ok(Some(server))
    }

    fn assertions(&mut self, node: &'a Placed) -> Result<Assertions, FileError> {
        let mut keys = self.mapping(node, "`assert`", "assert.")?;
        let is_pointer = |pointer: &String| pointer.is_empty() || pointer.starts_with('/');
        let are_pointers = |pairs: &Map<String, Value>| pairs.keys().all(is_pointer);
        let equals =
            keys.value("equals", "a mapping whose keys are JSON Pointers, such as /content/0/text", are_pointers)?;
        let assertions = Assertions {
            contains: keys.texts("contains")?,
            not_contains: keys.texts("not_contains")?,
            matches: keys.patterns("matches")?,
            not_matches: keys.patterns("not_matches")?,
            equals: equals.unwrap_or_default(),
            max_seconds: keys.value("max_seconds", SECONDS, is_wait)?,
        };
        // Ignoring a misspelt one would pass a check that was never made.
        match keys.members.first() {
            None => Ok(assertions),
            Some((key, _)) => {
                let known = "contains, not_contains, matches, not_matches, equals and max_seconds";
                let cause = format!("`{}` is no assertion; they are {known}", name_of(key));
                Err(invalid(self.text, key.span.start, &cause))
            }
        }
    }

    fn mapping(&self, node: &'a Placed, what: &str, prefix: &'static str) -> Result<Mapping<'a>, FileError> {
        let (text, start) = (self.text, node.span.start);
        match &node.content {
            Content::Object(members) => Ok(Mapping { text, start, prefix, members: members.iter().collect() }),
            _ => Err(invalid(text, start, &format!("{what} must be a mapping"))),
        }
    }

    fn finish(&mut self, Mapping { prefix, members, .. }: Mapping<'a>) {
        for (key, _) in members.into_iter().take(MOST_WARNINGS + 1 - self.warnings.len()) {
            let (line, name) = (line_at(self.text, key.span.start), name_of(key));
            self.warnings.push(match self.warnings.len() {
                MOST_WARNINGS => "further unknown keys are not listed".to_owned(),
                _ => format!("line {line}: the key `{prefix}{name}` is unknown here, and is ignored"),
            });
        }
    }
}

impl<'a> Mapping<'a> {
    /// A key with no value counts as absent.
    fn take(&mut self, key: &str) -> Option<&'a Placed> {
        let position = self.members.iter().position(|(known, _)| name_of(known) == key)?;
        Some(&self.members.remove(position).1).filter(|value| !matches!(value.content, Content::Scalar(Value::Null)))
    }

    fn value<T: DeserializeOwned>(
        &mut self,
        key: &str,
        form: &str,
        is_valid: impl Fn(&T) -> bool,
    ) -> Result<Option<T>, FileError> {
        let Some(node) = self.take(key) else { return Ok(None) };
        match T::deserialize(plain(node, self.text)).ok().filter(is_valid) {
            None => Err(invalid(self.text, node.span.start, &format!("`{}{key}` must be {form}", self.prefix))),
            value => Ok(value),
        }
    }

    fn text(&mut self, key: &str) -> Result<Option<String>, FileError> {
        self.value(key, "a non-empty string", |text: &String| !text.trim().is_empty())
    }

    fn texts(&mut self, key: &str) -> Result<Vec<String>, FileError> {
        let form = "a string or a list of strings, with numbers in quotes";
        if self.members.iter().any(|(known, value)| name_of(known) == key && plain(value, self.text).is_null()) {
            return Err(self.fault(&format!("`{}{key}` must be {form}", self.prefix)));
        }
        Ok(match self.value(key, form, |_| true)? {
            Some(Texts::One(text)) => vec![text],
            Some(Texts::Many(texts)) => texts,
            None => Vec::new(),
        })
    }

    fn patterns(&mut self, key: &str) -> Result<Vec<String>, FileError> {
        let patterns = self.texts(key)?;
        let Some(error) = patterns.iter().find_map(|pattern| Regex::new(pattern).err()) else { return Ok(patterns) };
        let error = error.to_string();
        let cause = error.lines().last().unwrap_or_default().trim_start_matches("error: ");
        Err(self.fault(&format!("`{}{key}` has an invalid regular expression: {cause}", self.prefix)))
    }

    fn fault(&self, cause: &str) -> FileError {
        invalid(self.text, self.start, cause)
    }
}

fn plain(node: &Placed, source: &str) -> Value {
    match &node.content {
        Content::Scalar(scalar) => scalar.clone(),
        // mcp-verdict reads YAML 1.1, where these are booleans unless they are quoted.
        Content::Text(text) => match source.get(node.span.clone()).filter(|written| written == text) {
            Some("yes" | "Yes" | "YES" | "on" | "On" | "ON") => true.into(),
            Some("no" | "No" | "NO" | "off" | "Off" | "OFF") => false.into(),
            _ => text.as_str().into(),
        },
        Content::Array(items) => items.iter().map(|item| plain(item, source)).collect(),
        Content::Object(members) => members.iter().map(|(key, value)| (name_of(key), plain(value, source))).collect(),
    }
}

fn name_of(key: &Placed) -> &str {
    if let Content::Text(name) = &key.content { name } else { "" }
}

fn is_wait(seconds: &f64) -> bool {
    *seconds > 0.0 && *seconds <= LONGEST_WAIT
}

fn is_variable(name: &str) -> bool {
    !name.is_empty() && !name.contains(|character: char| "=\0".contains(character) || character.is_whitespace())
}

fn line_at(text: &str, offset: usize) -> usize {
    text[..text.floor_char_boundary(offset)].split('\n').count()
}

fn invalid(text: &str, offset: usize, cause: &str) -> FileError {
    FileError::Invalid { line: line_at(text, offset), cause: cause.to_owned() }
}
