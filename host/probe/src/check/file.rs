//! What a check file says.

use assay_scan::{CollectOptions, Source};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::{Assertions, FileError};

pub(super) const VERSION: u32 = 1;

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct File {
    /// For the checks that have none of their own.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub server: Option<Server>,
    pub checks: Vec<Check>,
}

/// It has one of `tool` and `raw`, or else `expected_http_status`.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Check {
    pub name: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub server: Option<Server>,
    /// Whether a [`crate::Canary`] is planted, and its path put in place of `${canary}`.
    #[serde(skip_serializing_if = "is_default")]
    pub canary: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tool: Option<Tool>,
    /// One message, sent as it is.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub raw: Option<String>,
    pub expected: Expected,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub expected_http_status: Option<u16>,
    /// In seconds.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub timeout: Option<f64>,
    #[serde(skip_serializing_if = "is_default")]
    pub assert: Assertions,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Tool {
    pub name: String,
    pub arguments: Map<String, Value>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(tag = "transport", rename_all = "snake_case")]
pub enum Server {
    Stdio {
        command: Vec<String>,
        /// The names of the user's variables that it gets.
        #[serde(skip_serializing_if = "Vec::is_empty")]
        env: Vec<String>,
    },
    StreamableHttp {
        url: String,
        /// The name of the variable that holds a bearer token.
        #[serde(skip_serializing_if = "Option::is_none")]
        auth_env: Option<String>,
    },
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Expected {
    #[default]
    Success,
    ToolError,
    /// A tool error, a JSON-RPC error or an HTTP 4xx.
    Rejected,
    /// Any answer.
    Any,
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

impl Expected {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Success => "success",
            Self::ToolError => "tool_error",
            Self::Rejected => "rejected",
            Self::Any => "any",
        }
    }
}

impl File {
    /// The server of one of its checks. One that the user named replaces the address, and keeps the variables.
    pub fn server_of(&self, check: &Check, named: Option<&Source>) -> Result<Server, FileError> {
        let own = check.server.as_ref().or(self.server.as_ref());
        let server = match (named.and_then(Server::at), own) {
            (Some(Server::Stdio { command, .. }), Some(Server::Stdio { env, .. })) => {
                Server::Stdio { command, env: env.clone() }
            }
            (Some(Server::StreamableHttp { url, .. }), Some(Server::StreamableHttp { auth_env, .. })) => {
                Server::StreamableHttp { url, auth_env: auth_env.clone() }
            }
            (Some(named), _) => named,
            (None, own) => own.cloned().ok_or_else(|| FileError::NoServer(check.name.clone()))?,
        };
        match server {
            Server::Stdio { .. } if check.expected_http_status.is_some() => Err(FileError::NoUrl(check.name.clone())),
            server => Ok(server),
        }
    }
}

impl Server {
    /// None unless it is a URL or a command.
    pub fn at(source: &Source) -> Option<Self> {
        match source {
            Source::Command(words) => Some(Self::Stdio { command: words.clone(), env: Vec::new() }),
            Source::Url(url) => Some(Self::StreamableHttp { url: url.clone(), auth_env: None }),
            _ => None,
        }
    }

    pub fn source(&self) -> Source {
        match self {
            Self::Stdio { command, .. } => Source::Command(command.clone()),
            Self::StreamableHttp { url, .. } => Source::Url(url.clone()),
        }
    }

    /// Adds the values of the variables that it names, where the options give none already.
    pub fn supply(&self, options: &mut CollectOptions) -> Result<(), FileError> {
        let value = |name: &String| std::env::var(name).map_err(|_| FileError::Unset(name.clone()));
        match self {
            Self::Stdio { env, .. } => {
                for name in env {
                    if options.env.iter().all(|(given, _)| given != name) {
                        options.env.push((name.clone(), value(name)?));
                    }
                }
            }
            Self::StreamableHttp { auth_env: Some(name), .. }
                if !options.headers.iter().any(|(given, _)| given.eq_ignore_ascii_case("authorization")) =>
            {
                let token = Some(value(name)?).filter(|token| !token.trim().is_empty());
                let token = token.ok_or_else(|| FileError::Unset(name.clone()))?;
                options.headers.push(("Authorization".to_owned(), format!("Bearer {}", token.trim())));
            }
            Self::StreamableHttp { .. } => {}
        }
        Ok(())
    }
}
