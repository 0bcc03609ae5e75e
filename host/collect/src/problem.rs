//! Why a target is incomplete.

use std::io;

use assay_model::json::{ParseError, Position};
use assay_model::{Collected, limits};

/// Problems for one target. A file can hold the same fault a million times.
const REPORTED: usize = 10;

const EXPECTED: &str = "expected {\"tools\": […]}, an array of tools, one tool or a JSON-RPC reply";

#[derive(Debug, thiserror::Error)]
pub(crate) enum Problem {
    #[error("nothing to scan: there are no tools, prompts, resources or instructions")]
    Nothing,
    #[error("there are more subjects than the limit of {}; the rest were not scanned", limits::SUBJECTS)]
    TooManySubjects,
    #[error("the listing is past the size limit of {} MiB", limits::LISTING_BYTES >> 20)]
    TooLarge,

    #[error("the file cannot be read: {0}")]
    Unreadable(#[from] io::Error),
    #[error("this is a folder; name a saved listing in it, or give the server's command after `--`")]
    Folder,
    #[error("the file is not valid {encoding} at line {line}; save it as UTF-8")]
    Encoding { encoding: &'static str, line: usize },
    #[error("the file is empty, so there is nothing to scan; {EXPECTED}")]
    Empty,
    #[error("the file is not valid JSON: {0}")]
    Syntax(ParseError),
    #[error("the file is not valid {syntax}: {cause} at line {line}")]
    OtherSyntax { syntax: &'static str, cause: String, line: usize },
    #[error("this is not an MCP listing or a client config: found {found} at {at}; {EXPECTED}")]
    Shape { found: &'static str, at: Position },
    #[error("nothing to scan: this config lists no server")]
    NoServers,
    #[error("nothing to scan: this folder holds no client config, no skill and no MCP server's source")]
    BareFolder,
    #[error("a client's config is one object, and what stands at {at} is not")]
    NotAConfig { at: Position },
    #[error("the entry at {at} {fault}")]
    Entry { fault: &'static str, at: Position },
    #[error("the bundle cannot be read: {0}")]
    Bundle(String),
    #[error("it could not be fetched: {0}")]
    Fetch(crate::fetch::FetchError),
    #[error("the source was not read in full: {0}")]
    Source(String),
    #[error(
        "no tool could be extracted from the source, which may be in a language that is not read, or build its tools \
         at run time; `mcp-assay scan {0} -- COMMAND` adds the running server's tools"
    )]
    NoToolsInSource(String),
    #[error("it cannot be started: {0}")]
    CannotStart(&'static str),
    #[error("it needs a value for {names}; give each with --env NAME=VALUE", names = .0.join(", "))]
    NeedsValues(Vec<String>),
    #[error("`{key}` should be an array of objects, but is {found} at {at}")]
    ListShape { key: &'static str, found: &'static str, at: Position },
    #[error("the saved reply at {at} is a failure, not a listing: {refusal}")]
    SavedError { refusal: assay_client::Refusal, at: Position },
    #[error(
        "only part of `{key}` was saved: there is a `nextCursor` at {at}; save every page, or scan the live server"
    )]
    MorePages { key: &'static str, at: Position },

    #[error("`{file}` {cause}")]
    SkillFile { file: String, cause: crate::skill::Unread },

    #[error("the scan could not start: {0}")]
    Runtime(io::Error),
    #[error(transparent)]
    Command(#[from] crate::CommandLineError),
    #[error(transparent)]
    Connection(#[from] assay_client::Error),
    #[error(transparent)]
    Login(#[from] assay_client::oauth::LoginError),
    #[error("the server needs authorization: {remedy}; {cause}")]
    Denied { remedy: String, cause: Box<Problem> },
    #[error("the result has no `{0}` array")]
    NoList(&'static str),
    #[error("the cursor does not advance: page {0} points back to a page that was already read")]
    CursorLoop(usize),
    #[error("there are more pages than the limit of {}", limits::PAGES)]
    TooManyPages,
    #[error("{step}: {cause}")]
    During { step: &'static str, cause: Box<Problem> },
}

impl Problem {
    pub(crate) fn during(self, step: &'static str) -> Self {
        Self::During { step, cause: Box::new(self) }
    }

    pub(crate) fn denial(&self) -> Option<&assay_client::Denial> {
        match self {
            Self::Connection(error) => error.denial(),
            Self::During { cause, .. } => cause.denial(),
            _ => None,
        }
    }

    /// Whether there is no room to report another.
    pub(crate) fn enough_in(collected: &Collected) -> bool {
        collected.errors.len() > REPORTED
    }

    pub(crate) fn add_to(self, collected: &mut Collected) {
        let is_last = collected.errors.len() == REPORTED;
        let message = if is_last { "further problems are not listed".to_owned() } else { self.to_string() };
        if !Self::enough_in(collected) && !collected.errors.contains(&message) {
            collected.errors.push(message);
        }
    }
}
